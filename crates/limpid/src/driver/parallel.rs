//! Shares a module's functions among threads, in batches.
//!
//! Whoever finishes the oldest batch merges it, and any later ones that wait. No thread runs more than a window ahead
//! of that batch, which bounds memory. Threads sleep rather than spin, and a small module starts none.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use limpid_codegen::Options;
use limpid_ir::GlobalId;
use limpid_observe::{Statistics, Timings};

use super::merge::Merger;
use super::worker::{Unit, Worker};
use super::{Job, Source, guarded};
use crate::{Error, ErrorKind};

/// A batch ends at this many bytes of bitcode, or this many functions.
const BATCH_BYTES: usize = 16 << 10;
const BATCH_FUNCTIONS: usize = 32;
/// The window, in batches for each thread.
const BATCHES_AHEAD: usize = 8;
/// The bytes of bitcode that pay for a thread, in the fast tier and in the optimizing one.
const FAST_BYTES_PER_THREAD: usize = 1 << 20;
const OPTIMIZING_BYTES_PER_THREAD: usize = 32 << 10;
/// As large as a main thread's, so that what compiles on one thread compiles on any.
const STACK_SIZE: usize = 8 << 20;

#[derive(Default)]
pub struct Totals {
    pub statistics: Statistics,
    pub timings: Timings,
}

pub fn compile_functions(
    source: &Source,
    job: &Job,
    options: &Options,
    functions: &[GlobalId],
    merger: &mut Merger,
) -> Result<Totals, Error> {
    let threads = match job.threads {
        0 => {
            let share = if options.uses_fast_isel(false) { FAST_BYTES_PER_THREAD } else { OPTIMIZING_BYTES_PER_THREAD };
            match functions.iter().map(|&id| source.body_size(id)).sum::<usize>() / share {
                0 | 1 => 1,
                useful => useful.min(std::thread::available_parallelism().map_or(1, usize::from)),
            }
        }
        count => count,
    };
    // One thread merges each function at once, while its code is in the cache.
    let batches = split(source, functions, if threads == 1 { 1 } else { BATCH_FUNCTIONS });
    let threads = threads.min(batches.len());
    let (finished, spare, error, totals) = Default::default();
    let state = Mutex::new(State { merger, next: 0, oldest: 0, sleepers: 0, finished, spare, error, totals });
    let pool = Pool { source, job, options, batches, window: threads * BATCHES_AHEAD, state, progress: Condvar::new() };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, those that we have do its share.
            let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || pool.work());
        }
        if threads > 0 {
            pool.work();
        }
    });
    let state = pool.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    state.error.map_or(Ok(state.totals), Err)
}

fn split<'a>(source: &Source, mut functions: &'a [GlobalId], most: usize) -> Vec<&'a [GlobalId]> {
    let mut batches = Vec::new();
    while !functions.is_empty() {
        let mut bytes = 0;
        let mut count = 0;
        while count < most.min(functions.len()) && bytes < BATCH_BYTES {
            bytes += source.body_size(functions[count]);
            count += 1;
        }
        batches.extend(functions.split_off(..count));
    }
    batches
}

struct Pool<'a, 'm, 'l> {
    source: &'a Source<'a>,
    job: &'a Job,
    options: &'a Options,
    batches: Vec<&'a [GlobalId]>,
    window: usize,
    state: Mutex<State<'a, 'm, 'l>>,
    progress: Condvar,
}

struct State<'a, 'm, 'l> {
    merger: &'a mut Merger<'m, 'l>,
    /// The first batch that nobody has taken, and the first that is not merged.
    next: usize,
    oldest: usize,
    sleepers: usize,
    /// Batches that wait for their turn, and buffers that can be used again.
    finished: BTreeMap<usize, Vec<Unit>>,
    spare: Vec<Vec<Unit>>,
    error: Option<Error>,
    totals: Totals,
}

impl<'a, 'm, 'l> Pool<'a, 'm, 'l> {
    fn lock(&self) -> MutexGuard<'_, State<'a, 'm, 'l>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        if let Err(error) = guarded(|| self.take_batches()) {
            self.lock().error.get_or_insert(error);
            self.progress.notify_all();
        }
    }

    fn take_batches(&self) -> Result<(), Error> {
        let mut worker = Worker::new(self.source, self.job, self.options)?;
        let mut units: Vec<Unit> = Vec::new();
        let mut state = self.lock();
        while state.error.is_none() && state.next < self.batches.len() {
            if state.next >= state.oldest + self.window {
                state.sleepers += 1;
                state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.sleepers -= 1;
                continue;
            }
            let index = state.next;
            state.next += 1;
            drop(state);
            let batch = self.batches[index];
            units.resize_with(units.len().max(batch.len()), Unit::default);
            let sound = batch.iter().zip(&mut units).all(|(&id, unit)| {
                worker.compile(id, unit);
                unit.error.is_none()
            });
            state = self.lock();
            self.hand_in(&mut state, index, &mut units);
            if !sound {
                break;
            }
        }
        state.totals.statistics.merge(&worker.observer.statistics);
        state.totals.timings.merge(&worker.observer.timings);
        Ok(())
    }

    /// Merges a batch or leaves it to wait. Either way, `units` can then be filled again.
    fn hand_in(&self, state: &mut State, index: usize, units: &mut Vec<Unit>) {
        if index != state.oldest {
            let empty = state.spare.pop().unwrap_or_default();
            state.finished.insert(index, std::mem::replace(units, empty));
            return;
        }
        let start = self.job.watch.interest.timings.then(Instant::now);
        self.merge_oldest(state, units);
        while let Some(mut waiting) = state.finished.remove(&state.oldest) {
            self.merge_oldest(state, &mut waiting);
            state.spare.push(waiting);
        }
        if let Some(start) = start {
            state.totals.timings.add("object", start.elapsed());
        }
        if state.sleepers > 0 {
            self.progress.notify_all();
        }
    }

    fn merge_oldest(&self, state: &mut State, units: &mut [Unit]) {
        if state.error.is_none() {
            let mut functions = self.batches[state.oldest].iter().zip(units);
            let add = |(&id, unit)| {
                guarded(|| state.merger.add(id, unit, &mut state.totals.timings)).map_err(|error| match error.kind() {
                    ErrorKind::Internal => error.in_function(self.source.module().name(id)),
                    _ => error,
                })
            };
            state.error = functions.try_for_each(add).err();
        }
        state.oldest += 1;
    }
}
