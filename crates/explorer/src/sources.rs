//! The source lines that a page embeds.
//!
//! Debug info can name any file on this machine, and pages get shared. So a file is used only if its checksum shows that
//! the module was built from it or, where debug info has none, if it lies in a folder that the user is working in.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use limpid_ir::Md;
use limpid_ir::metadata::{Field, Node};
use md5::Md5;
use rustc_hash::FxHashMap;
use sha1::Sha1;
use sha2::{Digest, Sha256};

/// Larger files are not source that anyone reads.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// Why a line is not shown, as the page says it.
type Missing = &'static str;

const NOT_FOUND: Missing = "the file was not found";
const OUTSIDE: Missing =
    "debug info has no checksum for the file, and it is outside the working folder; see --source-root";
const CHANGED: Missing = "the file does not match its checksum in the debug info";
const TOO_SHORT: Missing = "the file has no such line";

/// The source files that debug info names, each read once.
pub struct Sources {
    /// The working folder and each `--source-root`, with links resolved.
    roots: Vec<PathBuf>,
    files: FxHashMap<Md, Result<Vec<String>, Missing>>,
}

/// The path in a `DIFile`.
pub(crate) fn path_of(file: Node) -> PathBuf {
    part(file, Field::Directory).join(part(file, Field::Filename))
}

/// For each of `paths`, as much of its end as no other has.
pub(crate) fn short_names<'a>(paths: impl IntoIterator<Item = &'a Path>) -> BTreeMap<&'a Path, String> {
    let paths = BTreeSet::from_iter(paths);
    let short_name = |path: &Path| {
        let mut ends = path.ancestors().skip(1).filter_map(|folder| path.strip_prefix(folder).ok());
        let own_end = ends.find(|end| paths.iter().all(|&other| other == path || !other.ends_with(end)));
        own_end.unwrap_or(path).to_string_lossy().into_owned()
    };
    paths.iter().map(|&path| (path, short_name(path))).collect()
}

fn part(file: Node<'_>, field: Field) -> &Path {
    Path::new(OsStr::from_bytes(file.string(field)))
}

impl Sources {
    /// `roots` are the folders, besides the working one, whose files need no checksum.
    pub fn new(roots: &[PathBuf]) -> Self {
        let roots = [Path::new(".")].into_iter().chain(roots.iter().map(PathBuf::as_path));
        Self { roots: roots.filter_map(|root| root.canonicalize().ok()).collect(), files: FxHashMap::default() }
    }

    /// A line of a `DIFile`, counted from 1.
    pub(crate) fn line(&mut self, file: Node, number: u32) -> Result<&str, Missing> {
        let lines = self.files.entry(file.id()).or_insert_with(|| {
            let bytes = contents(file, &self.roots)?;
            Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
        });
        let lines = lines.as_ref().map_err(|missing| *missing)?;
        lines.get(number as usize - 1).map(String::as_str).ok_or(TOO_SHORT)
    }
}

fn contents(file: Node, roots: &[PathBuf]) -> Result<Vec<u8>, Missing> {
    // `-gembed-source` puts the text into the module itself.
    if !file.string(Field::Source).is_empty() {
        return Ok(file.string(Field::Source).to_vec());
    }
    // A tree that has moved, or whose paths were remapped, is looked for under each root.
    let moved = roots.iter().map(|root| root.join(part(file, Field::Filename)));
    let mut why = NOT_FOUND;
    for path in [path_of(file)].into_iter().chain(moved) {
        match read(&path, file, roots) {
            Ok(bytes) => return Ok(bytes),
            Err(missing) if why == NOT_FOUND => why = missing,
            Err(_) => {}
        }
    }
    Err(why)
}

fn read(path: &Path, file: Node, roots: &[PathBuf]) -> Result<Vec<u8>, Missing> {
    let path = path.canonicalize().map_err(|_| NOT_FOUND)?;
    let checksum = file.string(Field::Checksum);
    if checksum.is_empty() && !roots.iter().any(|root| path.starts_with(root)) {
        return Err(OUTSIDE);
    }
    let is_source = path.metadata().is_ok_and(|it| it.is_file() && (1..=MAX_SOURCE_BYTES).contains(&it.len()));
    let bytes = is_source.then(|| std::fs::read(path).ok()).flatten().ok_or(NOT_FOUND)?;
    let digest = match file.int(Field::ChecksumKind) {
        _ if checksum.is_empty() => return Ok(bytes),
        1 => format!("{:x}", Md5::digest(&bytes)),
        2 => format!("{:x}", Sha1::digest(&bytes)),
        _ => format!("{:x}", Sha256::digest(&bytes)),
    };
    if digest.as_bytes().eq_ignore_ascii_case(checksum) { Ok(bytes) } else { Err(CHANGED) }
}
