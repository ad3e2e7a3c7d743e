//! The per-thread collector that every stage reports to. When nobody listens, each call is a test or an add.

use std::time::Instant;

use crate::events::fast::Miss;
use crate::events::{Event, Topic};
use crate::statistics::Family;
use crate::{Counter, Statistics, Timings};

const WORKS: bool = !cfg!(feature = "inert");

/// What is wanted of the function that is being compiled.
#[derive(Clone, Debug, Default)]
pub struct Interest {
    pub topics: Topic,
    /// The passes after which [`Topic::MACHINE`] applies. Empty means all.
    pub after_passes: Vec<String>,
    /// `-print-changed`: [`Topic::IR`] applies at the start, and then only after passes that change something.
    pub only_changes: bool,
    /// `-dump-sorted-dags`.
    pub sorted_dags: bool,
    /// Whether `FunctionCode::origins` is to be filled, for line tables or the explorer.
    pub origins: bool,
    pub timings: bool,
}

/// Collects counters, timings and events until the driver takes them.
#[derive(Default)]
pub struct Observer {
    pub interest: Interest,
    pub statistics: Statistics,
    pub timings: Timings,
    pub events: Vec<Box<dyn Event>>,
    running: Option<(&'static str, Instant)>,
}

impl Observer {
    #[inline]
    pub fn count(&mut self, counter: Counter) {
        self.add(counter, 1);
    }

    #[inline]
    pub fn add(&mut self, counter: Counter, amount: u64) {
        if WORKS {
            self.statistics.add(counter, amount);
        }
    }

    /// Whether any of `topics` is wanted. Ask before building an event.
    #[inline]
    pub fn wants(&self, topics: Topic) -> bool {
        WORKS && self.interest.topics.intersects(topics)
    }

    /// Whether a snapshot of the machine IR is wanted after `pass`.
    #[inline]
    pub fn wants_after(&self, pass: &str) -> bool {
        let passes = &self.interest.after_passes;
        self.wants(Topic::MACHINE) && (passes.is_empty() || passes.iter().any(|name| name == pass))
    }

    #[inline]
    pub fn wants_origins(&self) -> bool {
        self.interest.origins
    }

    #[inline]
    pub fn wants_sorted_dags(&self) -> bool {
        self.interest.sorted_dags
    }

    pub fn emit(&mut self, event: impl Event) {
        self.events.push(Box::new(event));
    }

    /// Books one miss of the fast selector in all its counters, and emits its event.
    ///
    /// `opcode` is spelt as in the counter's name (`ShuffleVector`), `intrinsic` has no type suffix (`llvm.ctpop`), and
    /// `cause` is a few words joined by dashes (`vector-type`).
    pub fn miss(&mut self, inst: u32, opcode: &'static str, intrinsic: Option<&str>, cause: &'static str) {
        if !WORKS {
            return;
        }
        self.count(Counter::NumFastIselFailures);
        self.statistics.count_keyed(Family::MissedOpcode, opcode.into());
        self.statistics.count_keyed(Family::MissCause, cause.into());
        if let Some(name) = intrinsic {
            self.statistics.count_keyed(Family::MissedIntrinsic, name.to_owned().into());
        }
        if self.wants(Topic::MISSES) {
            let intrinsic = intrinsic.map(str::to_owned);
            self.emit(Miss { inst, opcode, intrinsic, cause, text: String::new(), location: None });
        }
    }

    /// Charges the time from now on to `pass`, and returns the pass that had it, to enter again after a nested one.
    #[inline]
    pub fn enter(&mut self, pass: &'static str) -> &'static str {
        if WORKS && self.interest.timings { self.switch_clock(Some(pass)).unwrap_or(pass) } else { pass }
    }

    /// Charges the time from now on to no pass.
    #[inline]
    pub fn stop_clock(&mut self) {
        if WORKS && self.running.is_some() {
            self.switch_clock(None);
        }
    }

    fn switch_clock(&mut self, pass: Option<&'static str>) -> Option<&'static str> {
        let now = Instant::now();
        let (previous, since) = std::mem::replace(&mut self.running, pass.map(|pass| (pass, now)))?;
        self.timings.add(previous, now - since);
        Some(previous)
    }
}
