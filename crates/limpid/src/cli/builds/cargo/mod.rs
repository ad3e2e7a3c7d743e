//! `limpid cargo`: Cargo on stable Rust, with limpid in place of LLVM's optimizer and code generator.
//!
//! Cargo runs with a link to this program as its rustc wrapper, and with folders of its own, so that it never takes
//! LLVM's work for ours. Nothing else of the user's configuration is replaced. The wrapper (`rustc`) compiles each
//! crate's bitcode, and stands in for the linker (`linker`) where rustc would link it.

pub mod linker;
pub mod rustc;

mod archive;
mod cache;
mod command_line;
mod config;
mod invocation;
mod recipe;
mod words;

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ENVIRONMENT_HELP, KEEP_IR, STATISTICS, fingerprint, optimizer, setting, with_user_flags};
use crate::Error;
use crate::cli::process::{self, WorkFolder, cannot_start, exit_code};
use crate::cli::request::Request;
use crate::cli::{files, print};
use command_line::CommandLine;
use config::Project;
use words::uses;

const USAGE: &str = "\
Run Cargo with limpid as the optimizer and code generator. The build goes to target/limpid.

Usage: limpid cargo build|run|test|bench|install|… [CARGO FLAGS]

Example:
  LIMPID_STATS=counters.json limpid cargo test
";

const ADVICE: &str = "install Rust";
const BUILD_DIR: &str = "CARGO_BUILD_BUILD_DIR";
const WRAPPER_NAME: &str = "limpid-rustc";

/// The folder for our links and the cache of objects.
const FOLDER: &str = "LIMPID_CARGO_FOLDER";
/// The wrapper that the user had, which ours then runs.
const INNER_WRAPPER: &str = "LIMPID_RUSTC_WRAPPER";
/// Each crate is recorded as depending on this variable, so that Cargo builds it again when our settings change.
const FINGERPRINT: &str = "LIMPID_FINGERPRINT";

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    if words.is_empty() || words == ["--help"] {
        return print(&format!("{USAGE}\n{ENVIRONMENT_HELP}"));
    }
    let mut cargo = Command::new("cargo");
    let Some(mut line) = CommandLine::new(&words) else {
        return replace_process(cargo.args(words));
    };
    with_user_flags(Request::new())?;
    optimizer::is_ours()?;
    let project = Project::find(&line)?;
    pass_settings(&mut cargo, config::wrapper(&line)?)?;

    let Some(Project { target_folder, build_folder }) = project else {
        let work_folder = WorkFolder::new()?;
        let folder = work_folder.join("");
        if line.installs() {
            cargo.env("CARGO_TARGET_DIR", &folder);
        }
        line.set_build_folder(&folder);
        cargo.envs((!line.is_built_in()).then_some((BUILD_DIR, &folder)));
        install_wrapper(&mut cargo, &folder)?;
        return Ok(exit_code(process::status(cargo.args(line.words), ADVICE)?));
    };
    let our_target = target_folder.join("limpid");
    let our_build = build_folder.as_deref().unwrap_or(&target_folder).join("limpid");
    // To Cargo, braces in the build folder are a template. Without the setting, that folder is the target folder.
    let is_template = our_build.to_string_lossy().contains(['{', '}']) && our_build == our_target;
    let named_target = uses(&line.words, &["--target-dir"]).pop().map(|it| it.index);
    if build_folder.is_some() && !is_template {
        line.set_build_folder(&our_build);
        // Another program's Cargo hears only of a variable. But so does a build script's, which would wait for the
        // folder's lock forever, so it is set only where it has to be.
        let needs_variable = !line.is_built_in() && (named_target.is_some() || our_build != our_target);
        cargo.envs(needs_variable.then_some((BUILD_DIR, &our_build)));
    } else if let Some(index) = named_target {
        line.words[index].push("/limpid");
    }
    install_wrapper(&mut cargo, &our_build)?;
    replace_process(cargo.env("CARGO_TARGET_DIR", our_target).args(line.words))
}

fn pass_settings(cargo: &mut Command, inner_wrapper: Option<PathBuf>) -> Result<(), Error> {
    // Under an outer `limpid cargo`, the user's wrapper is in the environment already.
    if !inner_wrapper.as_ref().is_some_and(|wrapper| wrapper.ends_with(WRAPPER_NAME)) {
        cargo.env(INNER_WRAPPER, inner_wrapper.unwrap_or_default());
    }
    // Cargo runs each tool in another folder.
    let absolute = |variable| setting(variable).and_then(|path| std::path::absolute(path).ok());
    for variable in [KEEP_IR, STATISTICS] {
        cargo.envs(absolute(variable).map(|path| (variable, path)));
    }
    let kept_in = absolute(KEEP_IR).unwrap_or_default();
    let settings = xxh3_64_with_seed(kept_in.as_os_str().as_encoded_bytes(), fingerprint()?);
    cargo.env(FINGERPRINT, format!("{settings:016x}"));
    Ok(())
}

fn install_wrapper(cargo: &mut Command, folder: &Path) -> Result<(), Error> {
    cargo.env(FOLDER, folder).env("RUSTC_WRAPPER", link_to_self(folder, WRAPPER_NAME.as_ref())?);
    Ok(())
}

/// The folder that `limpid cargo` chose, in the programs that run under it.
fn folder() -> Result<PathBuf, Error> {
    setting(FOLDER).map(PathBuf::from).ok_or_else(|| Error::option("only `limpid cargo` runs this"))
}

fn replace_process(command: &mut Command) -> Result<ExitCode, Error> {
    let error = command.exec();
    Err(cannot_start(command, &error, ADVICE))
}

fn link_to_self(folder: &Path, name: &OsStr) -> Result<PathBuf, Error> {
    files::create_folder(folder)?;
    let link = folder.join(name);
    let make = || {
        let program = std::env::current_exe()?;
        if std::fs::read_link(&link).is_ok_and(|target| target == program) {
            return Ok(());
        }
        let fresh = tempfile::Builder::new().make_in(folder, |path| std::os::unix::fs::symlink(&program, path))?;
        fresh.persist(&link).map_err(|failed| failed.error)
    };
    make().map_err(|error| Error::io(format_args!("make {}", link.display()), &error))?;
    Ok(link)
}
