//! The linker that `limpid cargo` gives rustc. It compiles the bitcode among its inputs, then runs the real one.
//!
//! Objects are cached under a hash of the bitcode, the flags and this program, so an edit recompiles only what
//! changed. A library becomes a thin archive of cached objects. Nothing in the cache is ever changed in place.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::{compile, keep, setting, with_user_flags};
use crate::cli::files::{self, Input};
use crate::cli::process::{self, exit_code};
use crate::cli::request::expand_response_files;
use crate::driver::Source;
use crate::{Error, ErrorKind};

/// The cache's folder.
pub const CACHE: &str = "LIMPID_OBJECT_CACHE";
/// The real linker driver, if it is not `cc`.
pub const INNER_LINKER: &str = "LIMPID_LINKER";

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let folder = setting(CACHE).ok_or_else(|| Error::option("only `limpid cargo` runs this"))?;
    let mut words = expand_response_files(words, 0)?;
    let mut flags = ["-O0", "-filetype=obj", "-function-sections", "-data-sections"].map(String::from).to_vec();
    // rustc tells LLVM's linker plugin the level, as in `-Wl,-plugin-opt=O2,-plugin-opt=mcpu=x86-64`.
    for word in words.extract_if(.., |word| word.as_bytes().starts_with(b"-Wl,-plugin-opt=")) {
        let options = word.to_string_lossy();
        let options = options.split(',').filter_map(|option| option.strip_prefix("-plugin-opt="));
        flags.extend(options.filter(|it| it.starts_with('O') || it.starts_with("mcpu=")).map(|it| format!("-{it}")));
    }
    let cache = Cache::open(folder.into(), with_user_flags(flags)?)?;
    cache.replace_inputs(&mut words)?;
    let mut linker = Command::new(setting(INNER_LINKER).unwrap_or("cc".into()));
    Ok(exit_code(process::status(linker.args(words), "install a C compiler to link with")?))
}

struct Cache {
    folder: PathBuf,
    flags: Vec<OsString>,
    /// Stands for the flags and for this program.
    seed: u64,
}

impl Cache {
    fn open(folder: PathBuf, flags: Vec<OsString>) -> Result<Self, Error> {
        files::create_folder(&folder)?;
        let program = std::env::current_exe().and_then(std::fs::metadata).and_then(|it| Ok((it.len(), it.modified()?)));
        let program = program.map_err(|error| Error::io("find limpid's own file", &error))?;
        Ok(Self { folder, seed: xxh3_64(format!("{program:?} {flags:?}").as_bytes()), flags })
    }

    /// Replaces each word that names bitcode, or an archive with some, by the name of its machine code.
    fn replace_inputs(&self, words: &mut [OsString]) -> Result<(), Error> {
        let is_input = |word: &OsStr| {
            let path = Path::new(word);
            path.extension().is_some_and(|ending| ending == "o" || ending == "rlib" || ending == "a") && path.is_file()
        };
        let queue = Mutex::new(words.iter_mut().filter(|word| is_input(word)));
        let next = || queue.lock().ok()?.next();
        let work = || {
            while let Some(word) = next() {
                let input = Input::open(word.as_ref())?;
                let replacement = match input.bytes() {
                    bitcode if Source::is_bitcode(bitcode) => Some(self.object(word, bitcode)?),
                    archive if archive.starts_with(b"!<arch>\n") => self.archive(&input)?,
                    _ => None,
                };
                if let Some(name) = replacement {
                    *word = self.folder.join(name).into();
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let count = std::thread::available_parallelism().map_or(1, usize::from);
            let threads: Vec<_> = (0..count).map(|_| scope.spawn(|| crate::driver::guarded(work))).collect();
            threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
        })
    }

    /// The name of the entry for `contents`, which `make` writes if it is missing. Other links wait for it.
    fn entry(
        &self,
        contents: &[u8],
        ending: &str,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let name = format!("{:032x}.{ending}", xxh3_128_with_seed(contents, self.seed));
        let path = self.folder.join(&name);
        if !path.exists() {
            let lock_path = path.with_extension("lock");
            let lock = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
            let _lock = lock.map_err(|error| Error::io(format_args!("lock {}", lock_path.display()), &error))?;
            if !path.exists() {
                make(&path)?;
            }
            // Whoever still waits for the lock then finds the entry.
            let _ = std::fs::remove_file(lock_path);
        }
        Ok(name)
    }

    fn object(&self, name: &OsStr, contents: &[u8]) -> Result<String, Error> {
        if !Source::is_bitcode(contents) {
            return self.entry(contents, "o", |path| files::write(path, contents));
        }
        keep(name, contents)?;
        self.entry(contents, "o", |path| {
            compile(&self.flags, contents, path).map_err(|error| error.in_file(name.display()))
        })
    }

    fn archive(&self, input: &Input) -> Result<Option<String>, Error> {
        let members = members(input.bytes()).map_err(|error| Error::io(format_args!("read {}", input.name), &error))?;
        if !members.iter().any(|(_, contents)| Source::is_bitcode(contents)) {
            return Ok(None);
        }
        let objects = members.iter().map(|(name, contents)| self.object(name, contents));
        let objects = objects.collect::<Result<Vec<String>, Error>>()?;
        let make = |path: &Path| {
            let partial = path.with_extension("partial");
            let _ = std::fs::remove_file(&partial);
            let mut ar = Command::new("ar");
            ar.current_dir(&self.folder).arg("qcsTD").arg(partial.file_name().unwrap_or_default()).args(&objects);
            if !process::status(&mut ar, "install binutils")?.success() {
                return Err(Error::new(ErrorKind::Io, "ar failed").in_file(&input.name));
            }
            std::fs::rename(&partial, path).map_err(|error| Error::io(format_args!("write {}", path.display()), &error))
        };
        self.entry(objects.concat().as_bytes(), "a", make).map(Some)
    }
}

/// An archive's members, apart from rustc's own metadata.
fn members(archive: &[u8]) -> std::io::Result<Vec<(OsString, Vec<u8>)>> {
    let (mut archive, mut members) = (ar::Archive::new(archive), Vec::new());
    while let Some(mut member) = archive.next_entry().transpose()? {
        let name = OsStr::from_bytes(member.header().identifier()).to_owned();
        if !name.as_bytes().starts_with(b"lib.rmeta") {
            let mut contents = Vec::new();
            member.read_to_end(&mut contents)?;
            members.push((name, contents));
        }
    }
    Ok(members)
}
