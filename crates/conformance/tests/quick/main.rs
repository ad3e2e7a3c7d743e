//! The conformance tests that CI runs, a module for each topic.

mod debug_info;
mod inputs;
mod intrinsics;
mod tangles;
