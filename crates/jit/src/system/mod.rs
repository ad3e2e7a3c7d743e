//! All that depends on the operating system and its C library: Linux with glibc.

pub mod library;
pub mod memory;
pub mod process;
