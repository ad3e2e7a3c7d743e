//! The objects of a Cargo build, kept under a hash of the bitcode, the flags and this program, so that an edit
//! recompiles only the codegen units that it changed. An object is never changed in place.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128, xxh3_128_with_seed};

use super::recipe::Recipe;
use crate::Error;
use crate::cli::builds::{compile, fingerprint, keep};
use crate::cli::files;
use crate::driver::{Source, guarded};

pub struct Cache {
    folder: PathBuf,
    /// That of the crate at hand.
    recipe: Recipe,
}

impl Cache {
    pub fn open(build_folder: &Path, recipe: Recipe) -> Result<Self, Error> {
        let folder = build_folder.join("objects");
        files::create_folder(&folder)?;
        Ok(Self { folder, recipe })
    }

    /// The object for one of this crate's own modules.
    pub fn object(&self, name: &OsStr, bitcode: &[u8]) -> Result<PathBuf, Error> {
        self.compile(name, bitcode, &self.recipe)
    }

    /// The object for a module in an archive, which an earlier crate may have left for later.
    pub fn member(&self, name: &OsStr, bitcode: &[u8]) -> Result<PathBuf, Error> {
        let deferred = std::fs::read_to_string(self.note(name, bitcode)).ok().and_then(|text| Recipe::from_text(&text));
        self.compile(name, bitcode, deferred.as_ref().unwrap_or(&self.recipe))
    }

    /// Notes how a module of this crate is to be compiled, whichever crate comes to do that.
    pub fn defer(&self, name: &OsStr, bitcode: &[u8]) -> Result<(), Error> {
        files::write(&self.note(name, bitcode), self.recipe.to_text().as_bytes())
    }

    fn note(&self, name: &OsStr, bitcode: &[u8]) -> PathBuf {
        self.folder.join(format!("{:032x}.recipe", xxh3_128(name.as_encoded_bytes()) ^ xxh3_128(bitcode)))
    }

    fn compile(&self, name: &OsStr, bitcode: &[u8], recipe: &Recipe) -> Result<PathBuf, Error> {
        keep(name, bitcode)?;
        let seed = xxh3_64_with_seed(recipe.to_text().as_bytes(), fingerprint()?);
        let mut by_contents = None;
        let make = |path: &Path| {
            let source = Source::read(bitcode)?;
            let fresh = path.with_extension("new");
            let cannot_keep = |error| Error::io(format_args!("keep {}", fresh.display()), &error);
            if !compile(recipe.flags(source.module())?, source, &fresh)? {
                return std::fs::rename(&fresh, path).map_err(cannot_keep);
            }
            // The files that its assembly includes may change, so the bitcode is no key to it.
            by_contents = Some(self.store(&std::fs::read(&fresh).map_err(cannot_keep)?, "o")?);
            std::fs::remove_file(&fresh).map_err(cannot_keep)
        };
        let entry = self.entry(xxh3_128_with_seed(bitcode, seed), "o", make);
        Ok(by_contents.unwrap_or(entry.map_err(|error| error.in_file(name.display()))?))
    }

    /// A file that holds `contents`.
    pub fn store(&self, contents: &[u8], ending: &str) -> Result<PathBuf, Error> {
        self.entry(xxh3_128(contents), ending, |path| files::write(path, contents))
    }

    /// The entry for `key`, which `make` writes if it is missing. Other processes wait for it.
    pub fn entry(
        &self,
        key: u128,
        ending: &str,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let path = self.folder.join(format!("{key:032x}.{ending}"));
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
        Ok(path)
    }
}

/// Maps `items` on every core, in order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let mut results: Vec<Option<Result<R, Error>>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from).min(items.len()) {
            scope.spawn(|| {
                while let Some((item, result)) = next() {
                    *result = Some(guarded(|| work(item)));
                }
            });
        }
    });
    results.into_iter().map(|result| result.expect("the queue was emptied")).collect()
}
