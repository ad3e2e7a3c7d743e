//! Shares a module's functions among threads, in batches.
//!
//! Whoever finishes the oldest batch merges it, and any later ones that wait, while the others go on compiling. So the
//! object and its debug info grow beside the functions. No thread runs more than a window ahead of the oldest batch,
//! which bounds memory. Threads sleep rather than spin, and a small module starts none.
//!
//! Inline assembly may define macros and symbols for that of later functions. Such a module starts again on one thread.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use limpid_ir::GlobalId;
use limpid_observe::{Statistics, Timings};
use limpid_target::Options;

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

impl Totals {
    fn add(&mut self, worker: &Worker) {
        self.statistics.merge(&worker.observer.statistics);
        self.timings.merge(&worker.observer.timings);
    }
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
    let mut sink = Sink { source, job, merger, totals: Totals::default(), needs_one_thread: false };
    if threads == 1 {
        // Each function is merged at once, while its code is in the cache.
        let mut worker = Worker::new(source, job, options)?;
        let mut unit = Unit::default();
        for &id in functions {
            worker.compile(id, &mut unit);
            sink.merge(&[id], std::slice::from_mut(&mut unit))?;
        }
        sink.totals.add(&worker);
        return Ok(sink.totals);
    }
    let batches = split(source, functions);
    let threads = threads.min(batches.len());
    let state = Mutex::default();
    let progress = Condvar::new();
    let sink = Mutex::new(sink);
    let pool = Pool { source, job, options, batches, window: threads * BATCHES_AHEAD, state, progress, sink };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, those that we have do its share.
            let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || pool.work());
        }
        if threads > 0 {
            pool.work();
        }
    });
    let error = lock(&pool.state).error.take();
    let Sink { merger, totals, needs_one_thread, .. } = pool.sink.into_inner().unwrap_or_else(PoisonError::into_inner);
    if needs_one_thread {
        merger.restart(job, options)?;
        return compile_functions(source, &Job { threads: 1, ..job.clone() }, options, functions, merger);
    }
    error.map_or(Ok(totals), Err)
}

fn split<'a>(source: &Source, mut functions: &'a [GlobalId]) -> Vec<&'a [GlobalId]> {
    let mut batches = Vec::new();
    while !functions.is_empty() {
        let mut bytes = 0;
        let mut count = 0;
        while count < BATCH_FUNCTIONS.min(functions.len()) && bytes < BATCH_BYTES {
            bytes += source.body_size(functions[count]);
            count += 1;
        }
        batches.extend(functions.split_off(..count));
    }
    batches
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where compiled functions go, in order.
struct Sink<'a, 'm, 'l> {
    source: &'a Source<'a>,
    job: &'a Job,
    merger: &'a mut Merger<'m, 'l>,
    totals: Totals,
    needs_one_thread: bool,
}

impl Sink<'_, '_, '_> {
    /// Merges a batch of one of several threads.
    fn merge_batch(&mut self, functions: &[GlobalId], units: &mut [Unit]) -> Result<(), Error> {
        if units[..functions.len()].iter().any(|unit| unit.code.defines_for_assembler) {
            self.needs_one_thread = true;
            return Err(Error::new(ErrorKind::Internal, "the threads must stop"));
        }
        self.merge(functions, units)
    }

    fn merge(&mut self, functions: &[GlobalId], units: &mut [Unit]) -> Result<(), Error> {
        let start = self.job.watch.interest.timings.then(Instant::now);
        for (&id, unit) in functions.iter().zip(units) {
            guarded(|| self.merger.add(id, unit, &mut self.totals.timings)).map_err(|error| match error.kind() {
                ErrorKind::Internal => error.in_function(self.source.module().name(id)),
                _ => error,
            })?;
        }
        if let Some(start) = start {
            self.totals.timings.add("object", start.elapsed());
        }
        Ok(())
    }
}

struct Pool<'a, 'm, 'l> {
    source: &'a Source<'a>,
    job: &'a Job,
    options: &'a Options,
    batches: Vec<&'a [GlobalId]>,
    window: usize,
    state: Mutex<State>,
    progress: Condvar,
    /// Never locked together with `state`.
    sink: Mutex<Sink<'a, 'm, 'l>>,
}

#[derive(Default)]
struct State {
    /// The first batch that nobody has taken, and the first that is not merged.
    next: usize,
    oldest: usize,
    sleepers: usize,
    /// Batches that wait for their turn, and buffers that can be used again.
    finished: BTreeMap<usize, Vec<Unit>>,
    spare: Vec<Vec<Unit>>,
    error: Option<Error>,
}

impl Pool<'_, '_, '_> {
    fn work(&self) {
        if let Err(error) = guarded(|| self.take_batches()) {
            lock(&self.state).error.get_or_insert(error);
            self.progress.notify_all();
        }
    }

    fn take_batches(&self) -> Result<(), Error> {
        let mut worker = Worker::new(self.source, self.job, self.options)?;
        let mut units: Vec<Unit> = Vec::new();
        while let Some(index) = self.next_batch() {
            let batch = self.batches[index];
            units.resize_with(units.len().max(batch.len()), Unit::default);
            let sound = batch.iter().zip(&mut units).all(|(&id, unit)| {
                worker.compile(id, unit);
                unit.error.is_none()
            });
            self.hand_in(index, &mut units)?;
            if !sound {
                break;
            }
        }
        lock(&self.sink).totals.add(&worker);
        Ok(())
    }

    /// Waits until a batch is within the window. `None` if the work is over.
    fn next_batch(&self) -> Option<usize> {
        let mut state = lock(&self.state);
        while state.error.is_none() && state.next < self.batches.len() {
            if state.next < state.oldest + self.window {
                state.next += 1;
                return Some(state.next - 1);
            }
            state.sleepers += 1;
            state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        None
    }

    /// Merges a batch or leaves it to wait. Either way, `units` can then be filled again.
    fn hand_in(&self, mut index: usize, units: &mut Vec<Unit>) -> Result<(), Error> {
        let mut state = lock(&self.state);
        if index != state.oldest {
            let empty = state.spare.pop().unwrap_or_default();
            state.finished.insert(index, std::mem::replace(units, empty));
            return Ok(());
        }
        loop {
            drop(state);
            lock(&self.sink).merge_batch(self.batches[index], units)?;
            index += 1;
            state = lock(&self.state);
            state.oldest = index;
            // Waking a thread costs as much as a small batch, so it gets half a window of them.
            if state.sleepers > 0 && state.next <= index + self.window / 2 {
                self.progress.notify_all();
            }
            let Some(waiting) = state.finished.remove(&index) else { return Ok(()) };
            state.spare.push(std::mem::replace(units, waiting));
        }
    }
}
