//! What the user's Cargo would do without us: where it builds, and which wrapper it runs rustc in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::{Config, Walk};

use super::ADVICE;
use super::command_line::CommandLine;
use crate::Error;
use crate::cli::process::cannot_start;

/// How deeply configuration files may include each other. Cargo reports a cycle.
const MAX_INCLUDE_DEPTH: u32 = 8;

pub struct Project {
    pub target_folder: PathBuf,
    /// For intermediate files. Cargo before 1.91 keeps those in the target folder.
    pub build_folder: Option<PathBuf>,
}

impl Project {
    /// `None` if the command has no project, or a broken one, which Cargo itself then reports.
    pub fn find(line: &CommandLine) -> Result<Option<Self>, Error> {
        let mut metadata = Command::new("cargo");
        metadata.args(line.toolchain());
        metadata.args(["metadata", "--no-deps", "--format-version=1"]);
        for name in ["--config", "-Z"] {
            metadata.args(line.global(name).iter().flat_map(|it| [OsStr::new(name), it.value]));
        }
        let target_folder = line.value("--target-dir").and_then(|path| std::path::absolute(path).ok());
        metadata.envs(target_folder.map(|path| ("CARGO_TARGET_DIR", path)));
        if line.installs() {
            let Some(package) = line.value("--path") else { return Ok(None) };
            metadata.arg("--manifest-path").arg(Path::new(package).join("Cargo.toml"));
        } else if let Some(manifest) = line.value("--manifest-path") {
            metadata.arg("--manifest-path").arg(manifest);
        }
        let output = metadata.output().map_err(|error| cannot_start(&metadata, &error, ADVICE))?;
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let folder = |key: &str| answer[key].as_str().map(PathBuf::from);
        let build_folder = folder("build_directory");
        Ok(folder("target_directory").map(|target_folder| Self { target_folder, build_folder }))
    }
}

/// The user's rustc wrapper: from `RUSTC_WRAPPER`, else from `--config`, else from Cargo's configuration.
pub fn wrapper(line: &CommandLine) -> Result<Option<PathBuf>, Error> {
    let here = std::env::current_dir().map_err(|error| Error::io("find the working folder", &error))?;
    // `cargo install` reads the configuration of the package, or else only that of Cargo's home.
    let start = match line.value("--path") {
        Some(package) if line.installs() => here.join(package),
        None if line.installs() => load(&here)?.cargo_home().unwrap_or(&here).to_owned(),
        _ => here.clone(),
    };
    let from_command_line = line.global("--config").into_iter().rev().find_map(|it| match here.join(it.value) {
        path if path.is_file() => wrapper_in_file(&path, 0),
        _ => wrapper_in(&it.value.to_str()?.parse().ok()?, &here),
    });
    let wrapper = match from_command_line {
        Some(wrapper) if std::env::var_os("RUSTC_WRAPPER").is_none() => Some(wrapper),
        _ => configured_wrapper(&start)?,
    };
    Ok(wrapper.filter(|path| !path.as_os_str().is_empty()))
}

fn load(start: &Path) -> Result<Config, Error> {
    Config::load_with_cwd(start).map_err(|error| {
        let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
        Error::invalid(format_args!("{error}{cause}"))
    })
}

fn configured_wrapper(start: &Path) -> Result<Option<PathBuf>, Error> {
    let is_overridden = ["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"].iter().any(|it| std::env::var_os(it).is_some());
    // The library does not follow `include`.
    let included = || Walk::new(start).find_map(|path| wrapper_in_file(&path, 0)).filter(|_| !is_overridden);
    Ok(load(start)?.build.rustc_wrapper.or_else(included))
}

fn wrapper_in_file(path: &Path, depth: u32) -> Option<PathBuf> {
    let table: toml::Table = std::fs::read_to_string(path).ok()?.parse().ok()?;
    let folder = path.parent()?;
    wrapper_in(&table, folder.parent().unwrap_or(folder)).or_else(|| {
        let includes = table.get("include").filter(|_| depth < MAX_INCLUDE_DEPTH)?.as_array()?;
        let mut paths = includes.iter().rev().filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
        paths.find_map(|included| wrapper_in_file(&folder.join(included), depth + 1))
    })
}

/// A name with a slash is a path from `root`, and any other is looked up in `PATH`.
fn wrapper_in(table: &toml::Table, root: &Path) -> Option<PathBuf> {
    let name = table.get("build")?.get("rustc-wrapper")?.as_str()?;
    Some(if name.contains('/') { root.join(name) } else { name.into() })
}
