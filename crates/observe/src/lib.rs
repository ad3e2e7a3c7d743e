//! Counters, events and the sinks that print them.
//!
//! Internal to limpid: this interface changes without notice.
