//! Bitcode.

#![no_main]

use libfuzzer_sys::fuzz_target;
use limpid_fuzz::{ARM, X86, compile};

fuzz_target!(|input: &[u8]| {
    if input.starts_with(b"BC\xc0\xde") {
        compile(input, &[X86, ARM]);
    }
});
