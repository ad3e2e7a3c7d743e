//! The conformance tests that CI runs, a module for each topic.

mod abi;
mod assembler;
mod bitcode_writer;
mod builder;
mod builds;
mod c_api;
mod cargo;
mod debug_info;
mod demands;
mod driver_flags;
mod encodings;
mod explorer;
mod inputs;
mod invalid_bitcode;
mod neon;
mod objects;
mod optimized_builds;
mod platforms;
mod programs;
mod properties;
mod python;
mod signatures;
mod stress;
mod tangles;
mod text;
mod vector_loops;
