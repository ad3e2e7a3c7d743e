//! Finds the files under some paths, and the members of archives, in the order of their names.
//!
//! A path that was asked for is always read. Of what is found in a folder or an archive, only files that are bitcode or
//! have one of [`EXTENSIONS`] are. Links to folders are not followed.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::embedded::BITCODE_MAGIC;
use super::{Failure, Source};

const EXTENSIONS: &[&str] = &[".bc", ".ll", ".o", ".a", ".rlib", ".tar", ".tgz", ".tar.gz", ".bc.gz", ".ll.gz"];

/// Enough of a file to tell its kind: a tar file's mark ends here.
const HEAD: u64 = 262;
/// How many archives may be inside each other. Compression counts as one.
const MAX_DEPTH: u32 = 8;
/// No more of one file is read. The reader refuses a module this large.
const MAX_FILE: u64 = (1 << 31) + 1;

/// A file that may hold modules.
pub(super) struct Unit<'a> {
    pub name: String,
    pub contents: Result<Contents<'a>, Failure>,
    pub files_seen: u64,
}

pub(super) enum Contents<'a> {
    Bytes(Cow<'a, [u8]>),
    /// The start of a file, and the rest, which a worker reads.
    Open(Vec<u8>, File),
}

impl<'a> Contents<'a> {
    pub fn read(self) -> Result<Cow<'a, [u8]>, Failure> {
        match self {
            Contents::Bytes(bytes) => Ok(bytes),
            Contents::Open(mut bytes, file) => {
                bytes.reserve_exact(file.metadata().map_or(0, |metadata| metadata.len().min(MAX_FILE) as usize));
                file.take(MAX_FILE).read_to_end(&mut bytes).map_err(unreadable)?;
                Ok(bytes.into())
            }
        }
    }
}

fn unreadable(error: io::Error) -> Failure {
    Failure::new(format_args!("cannot read it: {error}"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Ar,
    Tar,
    Gzip,
}

fn container(head: &[u8]) -> Option<Container> {
    match head {
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', b'\n', ..] => Some(Container::Ar),
        [0x1f, 0x8b, ..] => Some(Container::Gzip),
        _ => head.get(257..).is_some_and(|mark| mark.starts_with(b"ustar")).then_some(Container::Tar),
    }
}

fn read_head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    reader.take(HEAD).read_to_end(&mut head).map(|_| head)
}

fn has_known_extension(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// Why a walk through an archive ends early.
enum Stop<E> {
    Damaged(io::Error),
    Delivery(E),
}

impl<E> From<io::Error> for Stop<E> {
    fn from(error: io::Error) -> Self {
        Stop::Damaged(error)
    }
}

struct Walker<'a, 'v, E> {
    visit: &'v mut dyn FnMut(Unit<'a>) -> Result<(), E>,
    files_seen: u64,
}

/// Gives `visit` each unit, and a failed one for whatever cannot be read.
pub(super) fn units<'a, E>(
    mut sources: impl Iterator<Item = Source<'a>>,
    visit: &mut dyn FnMut(Unit<'a>) -> Result<(), E>,
) -> Result<(), E> {
    let mut walker = Walker { visit, files_seen: 0 };
    sources.try_for_each(|source| match source {
        Source::Path(path) => files(path, |found, problem| walker.file(found, problem, found == path)),
        Source::Bytes(name, mut bytes) => {
            walker.files_seen += 1;
            match container(bytes) {
                Some(kind) => walker.container(name, kind, &mut bytes, 0),
                None => walker.unit(name, Ok(Contents::Bytes(bytes.into()))),
            }
        }
    })
}

impl<'a, E> Walker<'a, '_, E> {
    fn unit(&mut self, name: &str, contents: Result<Contents<'a>, Failure>) -> Result<(), E> {
        (self.visit)(Unit { name: name.into(), contents, files_seen: self.files_seen })
    }

    fn file(&mut self, path: &Path, problem: Option<io::Error>, was_asked_for: bool) -> Result<(), E> {
        self.files_seen += 1;
        let name = path.to_string_lossy();
        let is_wanted = was_asked_for || problem.is_some() || has_known_extension(&name);
        let opened =
            problem.map_or_else(|| File::open(path), Err).and_then(|mut file| Ok((read_head(&mut file)?, file)));
        match opened {
            Ok((head, file)) if is_wanted || head.starts_with(BITCODE_MAGIC) => match container(&head) {
                Some(kind) => self.container(&name, kind, &mut head.chain(BufReader::new(file)), 0),
                None => self.unit(&name, Ok(Contents::Open(head, file))),
            },
            Err(error) if is_wanted => self.unit(&name, Err(unreadable(error))),
            _ => Ok(()),
        }
    }

    fn container(&mut self, name: &str, kind: Container, reader: &mut dyn Read, depth: u32) -> Result<(), E> {
        if depth >= MAX_DEPTH {
            return self
                .unit(name, Err(Failure::new(format_args!("archives nest deeper than the limit of {MAX_DEPTH}"))));
        }
        match self.members(name, kind, reader, depth + 1) {
            Ok(()) => Ok(()),
            Err(Stop::Damaged(error)) => {
                self.unit(name, Err(Failure::new(format_args!("the archive is damaged: {error}"))))
            }
            Err(Stop::Delivery(error)) => Err(error),
        }
    }

    fn members(&mut self, name: &str, kind: Container, reader: &mut dyn Read, depth: u32) -> Result<(), Stop<E>> {
        let mut member = |own: &[u8], reader: &mut dyn Read| {
            let own = String::from_utf8_lossy(own);
            self.member(&format!("{name}({own})"), has_known_extension(&own), reader, depth)
        };
        match kind {
            Container::Gzip => return self.member(name, true, &mut flate2::read::MultiGzDecoder::new(reader), depth),
            Container::Ar => {
                let mut archive = ar::Archive::new(reader);
                while let Some(mut entry) = archive.next_entry().transpose()? {
                    let own = entry.header().identifier().to_vec();
                    member(&own, &mut entry)?;
                }
            }
            Container::Tar => {
                for entry in tar::Archive::new(reader).entries()? {
                    let mut entry = entry?;
                    if entry.header().entry_type().is_file() {
                        let own = entry.path_bytes().into_owned();
                        member(&own, &mut entry)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn member(&mut self, name: &str, is_wanted: bool, reader: &mut dyn Read, depth: u32) -> Result<(), Stop<E>> {
        let mut bytes = read_head(reader)?;
        let delivered = match container(&bytes) {
            _ if !is_wanted && !bytes.starts_with(BITCODE_MAGIC) => Ok(()),
            Some(kind) => self.container(name, kind, &mut bytes.chain(reader), depth),
            None => {
                reader.take(MAX_FILE).read_to_end(&mut bytes)?;
                self.unit(name, Ok(Contents::Bytes(bytes.into())))
            }
        };
        delivered.map_err(Stop::Delivery)
    }
}

/// How many files there are at or under a path, for a progress bar.
pub fn count_files(path: &Path) -> u64 {
    let mut count = 0;
    let Ok::<(), std::convert::Infallible>(()) = files(path, |_, _| {
        count += 1;
        Ok(())
    });
    count
}

/// A folder's names, packed so that even a huge folder takes little memory.
struct Listing {
    folder: PathBuf,
    /// Each name ends with a zero byte.
    names: Vec<u8>,
    /// Where the names that are left start, in descending order of name.
    starts: Vec<u32>,
}

impl Listing {
    fn read(folder: &Path) -> io::Result<Listing> {
        let mut names = Vec::new();
        let mut starts = Vec::new();
        for entry in folder.read_dir()? {
            starts.push(u32::try_from(names.len()).map_err(io::Error::other)?);
            names.extend_from_slice(entry?.file_name().as_bytes());
            names.push(0);
        }
        starts.sort_unstable_by(|&a, &b| names[b as usize..].cmp(&names[a as usize..]));
        Ok(Listing { folder: folder.into(), names, starts })
    }

    fn pop(&mut self) -> Option<PathBuf> {
        let name = self.names[self.starts.pop()? as usize..].split(|&byte| byte == 0).next()?;
        Some(self.folder.join(OsStr::from_bytes(name)))
    }
}

/// Visits `root` if it is no folder, and else each file under it. A folder that cannot be listed comes with the error.
fn files<E>(root: &Path, mut visit: impl FnMut(&Path, Option<io::Error>) -> Result<(), E>) -> Result<(), E> {
    let mut open = Vec::new();
    let mut next = Some(root.to_owned());
    loop {
        match next {
            Some(path) if path.is_dir() && (open.is_empty() || !path.is_symlink()) => match Listing::read(&path) {
                Ok(listing) => open.push(listing),
                Err(error) => visit(&path, Some(error))?,
            },
            // A pipe that merely lies in a folder would block.
            Some(path) if open.is_empty() || path.is_file() || !path.exists() => visit(&path, None)?,
            Some(_) => {}
            None => drop(open.pop()),
        }
        let Some(listing) = open.last_mut() else { return Ok(()) };
        next = listing.pop();
    }
}
