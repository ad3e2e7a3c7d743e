//! Bitcode.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.starts_with(b"BC\xc0\xde") {
        limpid_fuzz::compile(input);
    }
});
