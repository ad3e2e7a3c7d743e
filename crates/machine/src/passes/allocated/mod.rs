//! Optimizations of machine IR whose registers are allocated.

pub mod branches;
pub mod copies;
pub mod tail_merge;
