//! The passes of a job of the compiler proper: ours as its flags ask, or LLVM's after all.

use std::ffi::OsString;
use std::path::PathBuf;

use super::ADVICE;
use super::plan::command;
use crate::cli::builds::flags;
use crate::cli::files;
use crate::cli::process::{self, WorkFolder};
use crate::driver::Source;
use crate::{Error, ErrorKind};

/// Has the compiler proper write the IR as the front end made it.
pub const NO_PASSES: &str = "-disable-llvm-passes";

/// The flag that the driver gives unless a vectorizer is off, and our name for the pass.
const VECTORIZERS: [(&str, &str); 2] = [("-vectorize-loops", "loop-vectorize"), ("-vectorize-slp", "slp-vectorizer")];

/// Whether the flags ask for optimization, and for nothing that our optimizer lacks. Of the driver's, it is a guess.
pub fn can_be_ours(words: &[OsString]) -> bool {
    flags::level(words).is_some() && !flags::need_llvm(words)
}

/// The flags of `limpid llc` that run the job's pipeline.
pub fn pipeline(job: &[OsString]) -> Vec<OsString> {
    let level = flags::level(job).unwrap_or("O0");
    // At -O1 and -Oz our pipeline makes vectors only where a pragma asks, as clang's does.
    let is_off = |flag: &str| !matches!(level, "O1" | "Oz") && !job.iter().any(|word| word == flag);
    let off = VECTORIZERS.iter().filter(|(flag, _)| is_off(flag));
    let disabled = off.map(|(_, pass)| format!("-disable-passes={pass}").into());
    [format!("-passes=default<{level}>").into()].into_iter().chain(disabled).collect()
}

/// Runs the job's passes on the IR that it made without them, as `-save-temps` would. Returns the file of the result.
pub fn run_llvm(job: &[OsString], module: &[u8], folder: &WorkFolder) -> Result<PathBuf, Error> {
    let raw = folder.join("raw.bc");
    let optimized = folder.join("optimized.bc");
    files::write(&raw, module)?;
    // A job ends with `-x LANGUAGE FILE`. Of several outputs, the last counts.
    let mut words = job[..job.len().saturating_sub(3)].to_vec();
    words.retain(|word| !["-emit-obj", "-emit-llvm-bc", "-emit-llvm"].iter().any(|action| word == action));
    let mut clang = command(&words);
    clang.arg(if Source::is_bitcode(module) { "-emit-llvm-bc" } else { "-emit-llvm" });
    clang.arg("-o").arg(&optimized).args(["-x", "ir"]).arg(raw);
    if !process::status(&mut clang, ADVICE)?.success() {
        return Err(Error::new(ErrorKind::Io, "clang failed to run LLVM's passes, which this file needs"));
    }
    Ok(optimized)
}
