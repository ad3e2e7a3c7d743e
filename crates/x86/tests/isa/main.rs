//! The instruction table, and all that reads it, against other implementations.

mod assembler;
mod buffer;
mod independent_decoder;
mod samples;
mod spelling;
