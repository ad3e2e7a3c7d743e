//! The conformance tests that CI runs, a module for each topic.

mod tangles;
mod debug_info;
