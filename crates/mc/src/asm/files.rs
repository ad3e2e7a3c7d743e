//! `.incbin` and `.include`. A name is sought in each of the context's folders, so with none, no file is read.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::source::split;
use super::{AsmError, Assembler, Cursor, limits};

/// A regular file. A device or a pipe could not be read again in the next pass, and may never end.
struct Found {
    path: PathBuf,
    size: u64,
}

impl Found {
    fn read(&self, start: u64, out: &mut [u8]) -> Result<(), AsmError> {
        let result = File::open(&self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(out)
        });
        result.map_err(|error| format!("cannot read {}: {error}", self.path.display()))
    }
}

impl Assembler<'_> {
    fn find_file(&mut self, cursor: &mut Cursor) -> Result<Found, AsmError> {
        self.main.code.reads_files = true;
        let name = cursor.string()?;
        let folders = &self.context.include_folders;
        let mut paths = folders.iter().map(|folder| folder.join(OsStr::from_bytes(&name)));
        match paths.find_map(|path| Some((path.metadata().ok().filter(|it| !it.is_dir())?, path))) {
            Some((metadata, path)) if metadata.is_file() => Ok(Found { path, size: metadata.len() }),
            Some((_, path)) => Err(format!("{} is not a regular file", path.display())),
            None if folders.is_empty() => Err("assembly may read files only if -I names a folder".into()),
            None => Err("there is no such file; -I adds a folder to look in".into()),
        }
    }

    /// `.incbin "file", skip, count`
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let file = self.find_file(cursor)?;
        let skip = u64::try_from(self.optional(cursor)?.unwrap_or(0)).map_err(|_| "the skip is negative")?;
        let rest = file.size.checked_sub(skip).ok_or("the skip is past the end of the file")?;
        let count = self.optional(cursor)?.unwrap_or(i64::MAX).min(rest as i64);
        let is_final = self.is_final;
        let bytes = self.reserve(count)?;
        if is_final { file.read(skip, bytes) } else { Ok(()) }
    }

    pub(super) fn include_text(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let file = self.find_file(cursor)?;
        if file.size > limits::EXPANDED_BYTES as u64 {
            return Err(format!("the file is larger than {} MiB", limits::EXPANDED_BYTES >> 20));
        }
        let mut text = vec![0; file.size as usize];
        file.read(0, &mut text)?;
        if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
            return Err("the file is UTF-16; save it as UTF-8".into());
        }
        let name = file.path.display().to_string();
        self.source.include(split(&text, self.dialect.comment, Some(name.into())), text.len());
        Ok(())
    }
}
