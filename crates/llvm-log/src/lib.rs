//! Reads what LLVM's `llc` prints: DAG dumps, the scheduler's trace, code after each pass, counters and remarks.
//!
//! A log is streamed once, into a [`Log`]: counts for every function, and where in the files its records lie. One
//! function's records are then read again on demand, as a [`Body`]. So memory follows the largest function.
//!
//! Nothing here knows a target. Each line is part of a record, is known to say nothing that we show, or is counted as
//! not understood.
//!
//! Internal to limpid: this interface changes without notice.

mod body;
mod compare;
mod file;
mod function;
mod log;
mod notices;
mod parse;
mod vocabulary;

pub use body::Body;
pub use compare::{Difference, Stage, compare, outcome};
pub use file::LogFile;
pub use function::{Function, Tally};
pub use log::{LOG_COUNTERS, Log};
pub use notices::Notice;
pub use parse::remark::Remark;
