//! Counters, events and the sinks that print them.
//!
//! Internal to limpid: this interface changes without notice.

mod counter;
pub mod events;
mod observer;
pub mod statistics;
mod timing;

pub use counter::{Counter, TABLE};
pub use events::{Event, TextStyle, Topic};
pub use observer::{Interest, Observer};
pub use statistics::Statistics;
pub use timing::Timings;
