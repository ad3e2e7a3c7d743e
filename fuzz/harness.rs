//! What every fuzz target does with its input.

use limpid::{ErrorKind, Format, OptLevel, Options};

/// Compiles `input` at both levels, and aborts if limpid reports a bug of its own.
pub fn compile(input: &[u8]) {
    // Bitcode is not verified up front: limpid may panic inside, and then ask the verifier and refuse the input.
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    for (level, format) in [(OptLevel::O0, Format::Object), (OptLevel::O2, Format::Assembly)] {
        match limpid::compile(input, &Options::new().opt_level(level).format(format).threads(1)) {
            Err(error) if error.kind() == ErrorKind::Internal => {
                eprintln!("at {level:?}: {error}");
                std::process::abort();
            }
            Err(error) if error.kind() == ErrorKind::InvalidInput => return,
            _ => {}
        }
    }
}
