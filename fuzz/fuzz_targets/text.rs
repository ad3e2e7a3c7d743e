//! Textual IR.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use limpid_fuzz::{ARM, X86, compile, mutate_text};

fuzz_target!(|input: &[u8]| compile(input, &[X86, ARM]));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });
