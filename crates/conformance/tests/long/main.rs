//! The slow suites that `cargo xtask long` runs, a module for each topic.

mod operations;
mod tangles;
