//! Shares numbered jobs among threads, lowest first. Finishing one may make others ready.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex, PoisonError};

/// As large as a main thread's, so that what compiles on one thread compiles on any.
const STACK_SIZE: usize = 8 << 20;

pub(super) type Ready = BinaryHeap<Reverse<u32>>;

pub(super) struct Queue<S> {
    state: Mutex<State<S>>,
    progress: Condvar,
}

struct State<S> {
    ready: Ready,
    running: usize,
    sleepers: usize,
    shared: S,
}

impl<S: Send> Queue<S> {
    pub fn new(ready: Ready, shared: S) -> Queue<S> {
        Queue { state: Mutex::new(State { ready, running: 0, sleepers: 0, shared }), progress: Condvar::new() }
    }

    pub fn with_shared(&self, change: impl FnOnce(&mut S)) {
        change(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner).shared);
    }

    /// Runs `work` on this thread and on `threads - 1` more, and returns what they shared.
    pub fn run(self, threads: usize, work: impl Fn(&Queue<S>) + Sync) -> S {
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // If the system refuses a thread, those that we have do its share.
                let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || work(&self));
            }
            work(&self);
        });
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).shared
    }

    /// Takes jobs until none is left. `run` is called without the lock, and must not panic. `finish` is called with it.
    pub fn serve<R>(&self, mut run: impl FnMut(u32) -> R, mut finish: impl FnMut(u32, R, &mut S, &mut Ready)) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let Some(Reverse(job)) = state.ready.pop() else {
                if state.running == 0 {
                    return self.progress.notify_all();
                }
                state.sleepers += 1;
                state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.sleepers -= 1;
                continue;
            };
            state.running += 1;
            if state.sleepers > 0 && !state.ready.is_empty() {
                self.progress.notify_one();
            }
            drop(state);
            let result = run(job);
            state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let State { ready, shared, running, .. } = &mut *state;
            finish(job, result, shared, ready);
            *running -= 1;
        }
    }
}
