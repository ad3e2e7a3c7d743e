//! One file of a log, as UTF-8 lines that can be read again from any offset.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const BUFFER_BYTES: usize = 256 << 10;

pub struct LogFile {
    /// What messages call it.
    pub name: String,
    text: Mutex<File>,
    /// Whether it is compressed, and the stream stops before its end.
    pub(crate) is_truncated: bool,
}

/// A line without its ending and its colours.
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub offset: u64,
    pub is_terminated: bool,
}

impl LogFile {
    /// Plain text is read in place.
    pub fn open(path: &Path) -> io::Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path)?;
        let is_seekable = file.metadata()?.is_file();
        let mut reader = BufReader::new(file);
        let start = reader.fill_buf()?;
        if is_seekable && start.first().is_none_or(u8::is_ascii) && !start.starts_with(GZIP_MAGIC) {
            return Ok(Self::of_text(name, reader.into_inner()));
        }
        Self::from_stream(name, reader)
    }

    /// The text goes to a temporary file, decompressed, and decoded as its byte order mark says.
    pub fn from_stream(name: String, mut stream: impl BufRead) -> io::Result<Self> {
        let is_compressed = stream.fill_buf()?.starts_with(GZIP_MAGIC);
        let bytes: Box<dyn Read> = if is_compressed { Box::new(MultiGzDecoder::new(stream)) } else { Box::new(stream) };
        let mut decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut text = tempfile::tempfile()?;
        let is_truncated = match io::copy(&mut decoded, &mut text) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
            other => other.map(|_| false)?,
        };
        Ok(Self { is_truncated, ..Self::of_text(name, text) })
    }

    /// `text` holds UTF-8.
    pub fn of_text(name: String, text: File) -> Self {
        Self { name, text: Mutex::new(text), is_truncated: false }
    }

    pub(crate) fn for_each_line(&self, range: Range<u64>, mut visit: impl FnMut(Line)) -> io::Result<()> {
        let mut file = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(range.start))?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file.by_ref().take(range.end - range.start));
        let mut bytes = Vec::new();
        let mut offset = range.start;
        while reader.read_until(b'\n', &mut bytes).map_err(|error| self.failure(&error))? > 0 {
            let length = bytes.len() as u64;
            let is_terminated = bytes.ends_with(b"\n");
            if bytes.contains(&0x1b) {
                bytes = anstream::adapter::strip_bytes(&bytes).into_vec();
            }
            visit(Line { text: String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']), offset, is_terminated });
            offset += length;
            bytes.clear();
        }
        Ok(())
    }

    fn failure(&self, cause: &io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("{}: {cause}", self.name))
    }
}
