//! Events: what a stage did, as plain data. Each stage has a file here, with the ways in which its events print.
//!
//! An event owns its data and borrows nothing from the compiler, so looking cannot change the code.

pub mod dag;
pub mod fast;
pub mod machine;
pub mod optimizer;
pub mod registers;
pub mod schedule;

use serde_json::Value;

bitflags::bitflags! {
    /// The kinds of event that someone may ask for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Topic: u16 {
        /// Instructions that the fast selector missed: `-pass-remarks-missed`.
        const MISSES = 1;
        /// The DAG at each stage: `-debug-only=isel-dump`, and `-debug-only=isel`.
        const DAG = 2;
        /// The rule that matched each node: `-debug-only=isel`.
        const RULES = 4;
        /// Machine IR after a pass: `-print-after`. Ask `Observer::wants_after`, which knows the passes.
        const MACHINE = 8;
        /// Regions and picks in LLVM's format: `-debug-only=machine-scheduler`.
        const SCHEDULER = 16;
        /// The compact register-pressure trace: `-debug-only=misched`.
        const PRESSURE = 32;
        /// Spills and reloads: `-debug-only=regalloc`.
        const REGALLOC = 64;
        /// What the optimizer did, and what it declined and why: `-pass-remarks`, `-pass-remarks-missed` and the like.
        const REMARKS = 128;
        /// IR after a pass of the optimizer: `-print-after`, `-print-changed`.
        const IR = 256;
        /// The IR value in each virtual register, and the places of its spill code: `-debug-only=reg-values`.
        const VALUES = 512;
    }
}

/// What an event needs to know to print itself.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle<'a> {
    /// The topics to print. An event that belongs to none of them prints nothing.
    pub topics: Topic,
    /// The function that the event is about.
    pub function: &'a str,
}

/// Something that a stage did.
pub trait Event: std::any::Any + Send {
    /// Appends whole lines, in LLVM's format where LLVM has one.
    fn write_text(&self, style: TextStyle, out: &mut String);

    /// An object whose `"event"` member names the kind. The sink adds `"function"`.
    fn to_json(&self) -> Value;

    /// For `-dump-dir`: a part of a file name (letters, digits, `-` and `.`), and a Graphviz graph.
    fn to_graphviz(&self, _function: &str) -> Option<(String, String)> {
        None
    }

    /// The pass after which this is a snapshot, so that `-print-after` can choose among snapshots.
    fn after_pass(&self) -> Option<&str> {
        None
    }
}
