//! The wrapper that `limpid cargo` gives Cargo. It has rustc make bitcode, and compiles that crate by crate.
//!
//! When it ends, the crate's files hold machine code, as rustc's own would. The exception is an rlib that LTO may read:
//! it keeps its bitcode, and the cache notes how that is to be compiled if it reaches a link.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use super::cache::Cache;
use super::invocation::Invocation;
use super::{ADVICE, FINGERPRINT, INNER_WRAPPER, archive, folder, linker, replace_process};
use crate::Error;
use crate::cli::builds::{optimizer, setting};
use crate::cli::files::{self, Input};
use crate::cli::process::{self, exit_code};
use crate::cli::say;
use crate::driver::Source;

/// The words are rustc and its arguments.
pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let invocation = Invocation::new(&words);
    let mut words = setting(INNER_WRAPPER).into_iter().chain(words);
    let mut rustc = Command::new(words.next().ok_or_else(|| Error::option("only `limpid cargo` runs this"))?);
    rustc.args(words);
    if !invocation.generates_code() {
        return replace_process(&mut rustc);
    }
    if invocation.emits("asm") {
        say(format_args!(
            "warning: the assembly of --emit=asm is LLVM's; LIMPID_KEEP_IR and `limpid llc` give limpid's"
        ));
    }
    let folder = folder()?;
    let recipe = invocation.recipe(optimizer::is_ours()?);
    rustc.args(invocation.rustc_flags(&recipe));
    linker::stand_in(&mut rustc, &folder, &invocation.linker(), &recipe)?;
    let status = process::status(&mut rustc, ADVICE)?;
    if !status.success() {
        return Ok(exit_code(status));
    }

    let cache = Cache::open(&folder, recipe)?;
    match invocation.rlib() {
        Some(path) if invocation.feeds_lto() => archive::defer(&cache, &path)?,
        Some(path) => archive::compile_in_place(&cache, &path)?,
        None => {}
    }
    if let Some(path) = invocation.staticlib() {
        archive::compile_in_place(&cache, &path)?;
    }
    for path in invocation.objects() {
        let input = Input::open(&path)?;
        if Source::is_bitcode(input.bytes()) {
            files::write(&path, Input::open(&cache.object(path.as_os_str(), input.bytes())?)?.bytes())?;
        }
    }
    if let Some(path) = invocation.dependency_file() {
        depend_on_settings(&path).map_err(|error| Error::io(format_args!("add to {}", path.display()), &error))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Records the fingerprint as rustc records a use of `env!`.
fn depend_on_settings(dependency_file: &Path) -> std::io::Result<()> {
    let fingerprint = setting(FINGERPRINT).unwrap_or_default();
    let line = format!("\n# env-dep:{FINGERPRINT}={}\n", fingerprint.display());
    std::fs::File::options().append(true).open(dependency_file)?.write_all(line.as_bytes())
}
