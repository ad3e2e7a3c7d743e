//! The slow suites that `cargo xtask long` runs, a module for each topic.

mod abi;
mod bitcode_writer;
mod c_api;
mod driver_flags;
mod explanations;
mod explorer;
mod fuzzing;
mod inputs;
mod installs;
mod jit;
mod operations;
mod programs;
mod projects;
mod properties;
mod stress;
mod tangles;
mod vector_loops;
