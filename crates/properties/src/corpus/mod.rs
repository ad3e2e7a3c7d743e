//! The properties of every module under some paths: on all cores, in a fixed order, and in constant memory.
//!
//! The calling thread finds the files and hands them to workers. It takes the results back in the same order, and
//! never has more than a few for each worker on their way.

mod embedded;
mod walk;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use crate::{Rows, Set, Thresholds};
use walk::{Contents, Unit};

pub use walk::count_files;

/// How many files each worker may be ahead of the output.
const WINDOW: usize = 8;

/// What to work out, and with how many threads.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub set: Set,
    pub thresholds: Thresholds,
    pub threads: usize,
}

/// Where modules come from.
pub enum Source<'a> {
    /// A file or a folder.
    Path(&'a Path),
    /// The contents of a file, and its name.
    Bytes(&'a str, &'a [u8]),
}

/// What became of one module, or of a file that has none.
pub struct Outcome {
    /// The file, or `archive(member)`.
    pub name: String,
    pub rows: Result<Rows, Failure>,
    /// How many files of those that [`count_files`] counts have been started.
    pub files_seen: u64,
}

/// Why there are no rows.
#[derive(Clone, Debug)]
pub enum Failure {
    Input(limpid_reader::Error),
    /// A bug of ours.
    Panic,
}

impl Failure {
    fn new(message: impl std::fmt::Display) -> Failure {
        Failure::Input(limpid_reader::Error::new(message.to_string()))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Input(error) => error.fmt(formatter),
            Failure::Panic => formatter.write_str("internal error"),
        }
    }
}

/// Gives `deliver` the outcome of every module in `sources`, until it fails.
pub fn analyse<'a, E>(
    sources: impl Iterator<Item = Source<'a>>,
    request: &Request,
    deliver: &mut dyn FnMut(Outcome) -> Result<(), E>,
) -> Result<(), E> {
    let (jobs, queue) = channel::<(Unit<'a>, SyncSender<Vec<Outcome>>)>();
    let queue = Mutex::new(queue);
    let next_job = || queue.lock().ok()?.recv().ok();
    std::thread::scope(|scope| {
        let jobs = jobs;
        let mut pending = VecDeque::<Receiver<Vec<Outcome>>>::new();
        let mut drain = |pending: &mut VecDeque<Receiver<Vec<Outcome>>>, keep: usize| {
            let due = pending.drain(..pending.len().saturating_sub(keep));
            due.flat_map(|results| results.recv().expect("a worker answers every job")).try_for_each(&mut *deliver)
        };
        let mut workers = 0;
        let mut submit = |unit: Unit<'a>, pending: &mut VecDeque<_>| {
            if workers < request.threads.max(1) {
                workers += 1;
                scope.spawn(|| {
                    while let Some((unit, answer)) = next_job() {
                        // No one listens once `deliver` has failed.
                        let _ = answer.send(analyse_unit(unit, request, 1));
                    }
                });
            }
            let (answer, results) = sync_channel(1);
            jobs.send((unit, answer)).expect("the queue outlives the jobs");
            pending.push_back(results);
        };
        // Each unit is held back until the next is found, so that a lone module can have every thread.
        let mut held = None;
        walk::units(sources, &mut |unit| {
            held.replace(unit).into_iter().for_each(|previous| submit(previous, &mut pending));
            drain(&mut pending, WINDOW * request.threads)
        })?;
        let last = held.map(|unit| analyse_unit(unit, request, if pending.is_empty() { request.threads } else { 1 }));
        drain(&mut pending, 0)?;
        last.into_iter().flatten().try_for_each(deliver)
    })
}

fn analyse_unit(unit: Unit<'_>, request: &Request, threads: usize) -> Vec<Outcome> {
    let Unit { name, contents, files_seen } = unit;
    let outcome = |rows| Outcome { name: name.clone(), rows, files_seen };
    let analyse_module = |bytes: &[u8]| {
        let work = || crate::analyse(&limpid_reader::read(bytes)?, request.set, &request.thresholds, threads);
        catch_unwind(AssertUnwindSafe(work)).map_or(Err(Failure::Panic), |rows| rows.map_err(Failure::Input))
    };
    let results = contents.and_then(Contents::read).and_then(|bytes| {
        Ok(embedded::modules(&bytes)?.into_iter().map(|module| outcome(analyse_module(module))).collect())
    });
    results.unwrap_or_else(|failure| vec![outcome(Err(failure))])
}
