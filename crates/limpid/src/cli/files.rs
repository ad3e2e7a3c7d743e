//! Input and output files. An output appears whole or not at all, and until then any earlier file stays as it was.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use limpid_object::Destination;

use super::{interrupt, mapping};
use crate::Error;

/// Below this size, reading a file is quicker than mapping it.
const MAP_FROM: u64 = 256 << 10;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub struct Input {
    /// What messages call it.
    pub name: String,
    contents: Box<dyn AsRef<[u8]>>,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        let contents = Self::read(path, &name).map_err(|error| Error::io(format_args!("read {name}"), &error))?;
        Ok(Self { name, contents })
    }

    fn read(path: &Path, name: &str) -> std::io::Result<Box<dyn AsRef<[u8]>>> {
        let mut bytes = Vec::new();
        if is_standard(path) {
            std::io::stdin().read_to_end(&mut bytes)?;
        } else {
            let mut file = File::open(path)?;
            if file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() >= MAP_FROM) {
                return Ok(Box::new(mapping::map(file, name)?));
            }
            file.read_to_end(&mut bytes)?;
        }
        Ok(Box::new(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.contents).as_ref()
    }
}

/// A file that is being written. Dropped without [`OutputFile::commit`], it leaves nothing behind.
pub struct OutputFile {
    name: String,
    sink: Sink,
}

enum Sink {
    /// Standard output, a device or a pipe.
    Stream(Box<dyn Write + Send>),
    /// The guard is last, so that the file is gone before an interrupt takes effect.
    Temporary(tempfile::NamedTempFile, PathBuf, interrupt::Deferred),
}

impl OutputFile {
    /// `-` is standard output.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let name = if is_standard(path) { "to stdout".to_owned() } else { path.display().to_string() };
        let sink = Self::open(path).map_err(|error| Error::io(format_args!("write {name}"), &error))?;
        Ok(Self { name, sink })
    }

    fn open(path: &Path) -> std::io::Result<Sink> {
        if is_standard(path) {
            return Ok(Sink::Stream(Box::new(std::io::stdout())));
        }
        if path.starts_with("/dev/fd") || path == "/dev/stdout" || path == "/dev/stderr" {
            return Ok(Sink::Stream(Box::new(File::options().append(true).open(path)?)));
        }
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Sink::Stream(Box::new(File::create(path)?)));
        }
        // A link stays a link, and its target is replaced.
        let path = if path.is_symlink() { fs::canonicalize(path).unwrap_or(path.into()) } else { path.into() };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let guard = interrupt::defer();
        let file =
            tempfile::Builder::new().prefix(".limpid").permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
        // The library's own message would name the temporary file.
        Ok(Sink::Temporary(file.map_err(|error| error.kind())?, path, guard))
    }

    pub fn failure(&self, cause: &std::io::Error) -> Error {
        Error::io(format_args!("write {}", self.name), cause)
    }

    pub fn commit(mut self) -> Result<(), Error> {
        mapping::check()?;
        self.flush().map_err(|error| self.failure(&error))?;
        if let Sink::Temporary(file, path, guard) = self.sink {
            let result = file.persist(path).map(drop).map_err(|failed| failed.error);
            drop(guard);
            result.map_err(|error| Error::io(format_args!("write {}", self.name), &error))?;
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        match &mut self.sink {
            Sink::Stream(stream) => stream.write(bytes),
            Sink::Temporary(..) if interrupt::is_pending() => Err(std::io::Error::other("interrupted")),
            Sink::Temporary(file, ..) => file.as_file_mut().write(bytes),
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        if let Sink::Stream(stream) = &mut self.sink { stream.flush() } else { Ok(()) }
    }
}

impl Destination for OutputFile {
    /// With its blocks in place, a file is written in two thirds of the time. Any fault shows again at a write.
    fn expect(&mut self, size: u64) {
        if let Sink::Temporary(file, ..) = &self.sink {
            let _ = rustix::fs::fallocate(file.as_file(), rustix::fs::FallocateFlags::empty(), 0, size);
        }
    }
}

pub fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| Error::io(format_args!("make the folder {}", path.display()), &error))
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| file.failure(&error))?;
    file.commit()
}
