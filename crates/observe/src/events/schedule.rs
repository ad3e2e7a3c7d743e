//! The machine scheduler's events.
