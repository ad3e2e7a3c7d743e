//! The instruction table, and all that reads it, against other implementations.

mod assembler;
mod buffer;
mod compare;
mod independent_decoder;
mod samples;
mod spelling;
