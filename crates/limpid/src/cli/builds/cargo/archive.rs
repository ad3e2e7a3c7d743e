//! Rlibs and static libraries: the bitcode members become objects, and every other member stays as it is.

use std::ffi::{OsStr, OsString};
use std::io::{Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{Cache, in_parallel};
use crate::Error;
use crate::cli::files::{self, Input};
use crate::driver::Source;

struct Member {
    name: OsString,
    contents: Vec<u8>,
}

impl Member {
    fn is_bitcode(&self) -> bool {
        Source::is_bitcode(&self.contents)
    }
}

/// Replaces the archive at `path` by one that holds machine code.
pub fn compile_in_place(cache: &Cache, path: &Path) -> Result<(), Error> {
    let members = read(&Input::open(path)?)?;
    let compile =
        |member: &Member| member.is_bitcode().then(|| cache.member(&member.name, &member.contents)).transpose();
    let objects = in_parallel(&members, compile)?;
    let mut compiled = Vec::new();
    for (member, object) in members.into_iter().zip(objects) {
        let contents = object.map_or(Ok(member.contents), |object| contents_of(&object))?;
        compiled.push(Member { name: member.name, contents });
    }
    write(path, &compiled, false)
}

/// Leaves the archive at `path` as it is, and notes how its bitcode is to be compiled.
pub fn defer(cache: &Cache, path: &Path) -> Result<(), Error> {
    let members = read(&Input::open(path)?)?;
    members.iter().filter(|member| member.is_bitcode()).try_for_each(|it| cache.defer(&it.name, &it.contents))
}

/// For a link: a thin archive of cached objects, if `input` holds any bitcode.
pub fn compile_to_thin(cache: &Cache, input: &Input) -> Result<Option<PathBuf>, Error> {
    let mut members = read(input)?;
    if !members.iter().any(Member::is_bitcode) {
        return Ok(None);
    }
    members.retain(|member| !member.name.as_bytes().starts_with(b"lib.rmeta"));
    let objects = in_parallel(&members, |member| match member.is_bitcode() {
        true => cache.member(&member.name, &member.contents),
        false => cache.store(&member.contents, "o"),
    })?;
    let key = xxh3_128(objects.iter().map(|path| path.as_os_str()).collect::<OsString>().as_bytes());
    let make = |path: &Path| {
        let member = |object: &PathBuf| {
            Ok(Member { name: object.file_name().unwrap_or_default().into(), contents: contents_of(object)? })
        };
        write(path, &objects.iter().map(member).collect::<Result<Vec<_>, Error>>()?, true)
    };
    cache.entry(key, "a", make).map(Some)
}

fn read(input: &Input) -> Result<Vec<Member>, Error> {
    let mut archive = ar::Archive::new(input.bytes());
    let mut members = Vec::new();
    while let Some(mut entry) = archive.next_entry().transpose().map_err(|error| cannot_read(input, &error))? {
        let mut contents = Vec::new();
        entry.read_to_end(&mut contents).map_err(|error| cannot_read(input, &error))?;
        members.push(Member { name: OsStr::from_bytes(entry.header().identifier()).into(), contents });
    }
    Ok(members)
}

fn cannot_read(input: &Input, cause: &std::io::Error) -> Error {
    Error::io(format_args!("read {}", input.name), cause)
}

fn contents_of(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|error| Error::io(format_args!("read {}", path.display()), &error))
}

/// A thin archive holds only its members' names, which are paths from its own folder.
fn write(path: &Path, members: &[Member], is_thin: bool) -> Result<(), Error> {
    let members: Vec<NewArchiveMember> = members
        .iter()
        .map(|it| NewArchiveMember::new(&it.contents, &DEFAULT_OBJECT_READER, it.name.to_string_lossy().into_owned()))
        .collect();
    let mut bytes = Cursor::new(Vec::new());
    write_archive_to_stream(&mut bytes, &members, ArchiveKind::Gnu, is_thin, None)
        .map_err(|error| Error::io(format_args!("write {}", path.display()), &error))?;
    files::write(path, bytes.get_ref())
}
