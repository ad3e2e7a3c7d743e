//! What the fuzz targets do with an input, and how those that read text change one.

#[path = "../crates/conformance/src/mutation/words.rs"]
mod words;

use limpid::{ErrorKind, Format, OptLevel, Options};

pub const X86: &str = "-mtriple=x86_64-linux-gnu";
pub const ARM: &str = "-mtriple=aarch64-linux-gnu";

/// Compiles `input` for each of `triples` at both levels, and aborts if limpid reports a bug of its own.
pub fn compile(input: &[u8], triples: &[&str]) {
    // Bitcode is not verified up front: limpid may panic inside, and then ask the verifier and refuse the input.
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    for triple in triples {
        for (level, format) in [(OptLevel::O0, Format::Object), (OptLevel::O2, Format::Assembly)] {
            let options = Options::new().opt_level(level).format(format).threads(1).flag(triple).expect("a flag");
            match limpid::compile(input, &options) {
                Err(error) if error.kind() == ErrorKind::Internal => {
                    eprintln!("{triple} at {level:?}: {error}");
                    std::process::abort();
                }
                // What the reader refuses, it refuses for every target.
                Err(error) if error.line().is_some() => return,
                Err(error) if error.kind() == ErrorKind::InvalidInput => break,
                _ => {}
            }
        }
    }
}

/// Changes a word or a line three times in four, since few changes of bytes get past a parser.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut fastrand::Rng::with_seed(seed.into());
    match (size > 0 && rng.u8(..4) > 0).then(|| words::damage(rng, &data[..size])) {
        Some(text) if (1..=max_size).contains(&text.len()) => {
            data[..text.len()].copy_from_slice(&text);
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
