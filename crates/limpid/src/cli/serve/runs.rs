//! The results that the server holds. Each lives on a thread of its own, which owns its input and answers questions.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use limpid_explorer::diff;

use crate::driver::guarded;
use crate::{Error, ErrorKind};

/// Enough for two pages, each with its result and the last.
const KEPT_RUNS: usize = 4;
/// As large as a main thread's.
const STACK_SIZE: usize = 8 << 20;

/// One result. Its answers are the JSON text of the types in the explorer's `types.js`.
pub trait Subject {
    /// The functions' symbols. A function is known by its index here.
    fn symbols(&self) -> Vec<String>;

    fn warnings(&self) -> Vec<String>;

    fn overview(&self) -> String;

    /// A `LiveFunction`.
    fn function(&mut self, index: usize) -> Result<String, Error>;

    /// A `History`, or null.
    fn history(&mut self, index: usize) -> Result<String, Error>;

    /// What a comparison needs of the whole, and of these functions.
    fn compared(&mut self, indices: &[usize]) -> diff::Run;
}

/// What results are made of.
pub trait Watched: Send + Sync + 'static {
    /// What the page is titled.
    fn name(&self) -> String;

    /// A change of any of them calls for a new result.
    fn files(&self) -> Vec<PathBuf>;

    /// Makes the result for the flags of the page, and lends it to `work`.
    fn load(&self, flags: &str, work: &mut dyn FnMut(&mut dyn Subject)) -> Result<(), Error>;
}

type Question = Box<dyn FnOnce(&mut dyn Subject) + Send>;

pub struct Run {
    pub number: u64,
    /// Of the files, as they were read.
    pub version: String,
    flags: String,
    indices: HashMap<String, usize>,
    questions: Sender<Question>,
    whole: OnceLock<diff::Run>,
}

fn thread_is_gone<E>(_: E) -> Error {
    Error::new(ErrorKind::Internal, "the thread of a result has ended")
}

impl Run {
    pub fn ask<R: Send + 'static>(
        &self,
        question: impl FnOnce(&mut dyn Subject) -> Result<R, Error> + Send + 'static,
    ) -> Result<R, Error> {
        let (sender, answer) = channel();
        let question: Question = Box::new(move |subject| drop(sender.send(guarded(|| question(subject)))));
        self.questions.send(question).map_err(thread_is_gone)?;
        answer.recv().map_err(thread_is_gone)?
    }

    pub fn index_of(&self, symbol: &str) -> Option<usize> {
        self.indices.get(symbol).copied()
    }

    pub fn ask_of(
        &self,
        symbol: String,
        question: fn(&mut dyn Subject, usize) -> Result<String, Error>,
    ) -> Result<String, Error> {
        let index = self.index_of(&symbol).ok_or_else(|| Error::option(format!("no function is named {symbol:?}")))?;
        self.ask(move |subject| question(subject, index))
    }

    /// What a comparison needs of every function.
    pub fn whole(&self) -> Result<&diff::Run, Error> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let all = Vec::from_iter(0..self.indices.len());
        let whole = self.ask(move |subject| Ok(subject.compared(&all)))?;
        Ok(self.whole.get_or_init(|| whole))
    }
}

pub struct Runs {
    watched: Arc<dyn Watched>,
    /// The last that was used comes last.
    kept: Mutex<Vec<Arc<Run>>>,
    /// How many were made. It is locked while one is.
    count: Mutex<u64>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It changes when the file is written, replaced or removed.
pub(super) fn version_of(path: &Path) -> String {
    let stamp = |it: std::fs::Metadata| format!("{}.{}.{}.{}", it.ino(), it.len(), it.ctime(), it.ctime_nsec());
    path.metadata().map(stamp).unwrap_or_default()
}

impl Runs {
    pub fn new(watched: impl Watched) -> Runs {
        Runs { watched: Arc::new(watched), kept: Mutex::default(), count: Mutex::default() }
    }

    pub fn version(&self) -> String {
        Vec::from_iter(self.watched.files().iter().map(|path| version_of(path))).join(" ")
    }

    pub fn find(&self, number: u64) -> Option<Arc<Run>> {
        self.find_by(|run| run.number == number)
    }

    fn find_by(&self, is_wanted: impl Fn(&Run) -> bool) -> Option<Arc<Run>> {
        let mut kept = lock(&self.kept);
        let at = kept.iter().position(|run| is_wanted(run))?;
        kept[at..].rotate_left(1);
        kept.last().cloned()
    }

    /// The result of the files as they are now, with these flags.
    pub fn current(&self, flags: &str) -> Result<Arc<Run>, Error> {
        let mut count = lock(&self.count);
        let version = self.version();
        if let Some(run) = self.find_by(|run| run.version == version && run.flags == flags) {
            return Ok(run);
        }
        let started = self.start(flags.to_owned());
        if self.version() != version {
            return Err(Error::new(ErrorKind::Io, "the file changed while it was read"));
        }
        let (symbols, questions) = started?;
        *count += 1;
        let indices = symbols.into_iter().zip(0..).collect();
        let flags = flags.to_owned();
        let run = Arc::new(Run { number: *count, version, flags, indices, questions, whole: OnceLock::new() });
        let mut kept = lock(&self.kept);
        kept.push(run.clone());
        if kept.len() > KEPT_RUNS {
            kept.remove(0);
        }
        Ok(run)
    }

    /// The thread ends when its questions' sender is dropped.
    fn start(&self, flags: String) -> Result<(Vec<String>, Sender<Question>), Error> {
        let (sender, questions) = channel::<Question>();
        let (announce, outcome) = channel();
        let watched = self.watched.clone();
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let mut serve = |subject: &mut dyn Subject| {
                let _ = announce.send(Ok(subject.symbols()));
                questions.iter().for_each(|question| question(subject));
            };
            if let Err(error) = guarded(|| watched.load(&flags, &mut serve)) {
                let _ = announce.send(Err(error));
            }
        });
        thread.map_err(|error| Error::io("start a thread", &error))?;
        Ok((outcome.recv().map_err(thread_is_gone)??, sender))
    }
}
