//! A module that is served: how it is read and compiled, and which flags a page may choose.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use limpid_explorer::diff;
use limpid_explorer::heat::Profile;

use super::runs::{Subject, Watched, lock, version_of};
use crate::Error;
use crate::cli::request::flag_rows;
use crate::driver::Job;
use crate::explorer::{Compilation, Setting};
use crate::flags::{JOB_FLAGS, Spelling};

pub struct Module {
    path: PathBuf,
    /// The page's flags apply to it.
    job: Job,
    source_roots: Vec<PathBuf>,
    profile_path: Option<PathBuf>,
    /// With the version of its file. It keeps the code that it is of, so it outlasts a new build of the program.
    profile: Mutex<Option<(String, Arc<Profile>)>>,
}

pub fn read_profile(path: &Path) -> Result<Profile, Error> {
    Profile::read(path).map_err(|why| Error::invalid(why).in_file(path.display()))
}

impl Module {
    pub fn new(path: PathBuf, job: Job, source_roots: Vec<PathBuf>, profile: Option<PathBuf>) -> Result<Module, Error> {
        if crate::cli::files::is_standard(&path) || path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(Error::option("--serve needs a file that it can read again"));
        }
        Ok(Module { path, job, source_roots, profile_path: profile, profile: Mutex::default() })
    }

    fn profile(&self) -> Result<Option<Arc<Profile>>, Error> {
        let Some(path) = &self.profile_path else { return Ok(None) };
        let mut known = lock(&self.profile);
        let version = version_of(path);
        if known.as_ref().is_none_or(|known| known.0 != version) {
            *known = Some((version, Arc::new(read_profile(path)?)));
        }
        Ok(known.as_ref().map(|known| known.1.clone()))
    }

    /// A page may give the flags of the library, which touches no file but in the folders of `-I`.
    fn job_for(&self, flags: &str) -> Result<Job, Error> {
        let words = shlex::split(flags).ok_or_else(|| Error::option("a quote in the flags is not closed"))?;
        let mut words = words.into_iter().map(OsString::from);
        let mut job = self.job.clone();
        while let Some(word) = words.next() {
            let refusal = |why: &str| Error::option(format!("{} {why}", word.display()));
            let flag = Spelling::of(&word).ok_or_else(|| refusal("is not a flag"))?;
            let is_applied = flag.apply(JOB_FLAGS, &mut job, &mut words)?;
            if !is_applied && flag_rows().all(|row| row.name.as_bytes() != flag.name) {
                return Err(flag.unknown(JOB_FLAGS.iter().map(|flag| flag.name)));
            }
            if !is_applied || job.codegen.include_folders != self.job.codegen.include_folders {
                return Err(refusal("cannot be given in the page, which takes only flags that shape the code"));
            }
            if job.codegen.passes.stops_early() {
                return Err(refusal("leaves no code to explain"));
            }
        }
        if let Some(loading) = job.loading {
            job.set_loading(loading);
        }
        Ok(job)
    }
}

impl Watched for Module {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn files(&self) -> Vec<PathBuf> {
        [&self.path].into_iter().chain(&self.profile_path).cloned().collect()
    }

    fn load(&self, flags: &str, work: &mut dyn FnMut(&mut dyn Subject)) -> Result<(), Error> {
        let job = self.job_for(flags)?;
        let path = self.path.display();
        // A copy, since the file may be written anew while its result is in use.
        let input = std::fs::read(&self.path).map_err(|error| Error::io(format_args!("read {path}"), &error))?;
        if input.is_empty() {
            return Err(Error::invalid("the file is empty").in_file(path));
        }
        let profile = self.profile()?;
        let source_roots = &self.source_roots;
        let setting = Setting { name: &self.name(), flags, job: &job, source_roots, profile: profile.as_deref() };
        let lend = |compilation: &mut Compilation| {
            work(compilation);
            Ok(())
        };
        Compilation::with(&input, setting, lend).map_err(|error| error.in_file(path))
    }
}

impl Subject for Compilation<'_> {
    fn symbols(&self) -> Vec<String> {
        self.functions.iter().map(|function| function.name.clone()).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.notices.iter().map(|notice| notice.text.clone()).collect()
    }

    fn overview(&self) -> String {
        self.report(&[], None).to_json(true)
    }

    fn function(&mut self, index: usize) -> Result<String, Error> {
        let detail = self.detail(index)?;
        Ok(format!(r#"{{"summary":{},"detail":{detail}}}"#, self.functions[index].to_json(true)))
    }

    fn history(&mut self, index: usize) -> Result<String, Error> {
        Ok(self.histories(&[index])?.pop().flatten().unwrap_or_else(|| "null".to_owned()))
    }

    fn compared(&mut self, indices: &[usize]) -> diff::Run {
        self.run(indices.iter().copied())
    }
}
