//! `limpid cargo`: Cargo on stable Rust, with limpid in place of LLVM's code generator.
//!
//! Under `-Clinker-plugin-lto`, rustc leaves bitcode wherever it would put objects. We wrap rustc to add that flag, and
//! stand in for the linker, where the bitcode is compiled. Both roles are links to this program.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::{ENVIRONMENT_HELP, KEEP_IR, STATISTICS, linker, setting};
use crate::cli::process::cannot_start;
use crate::cli::{files, print};
use crate::{Error, ErrorKind};

const USAGE: &str = "\
Run Cargo with limpid as the code generator. The build goes to target/limpid.

Usage: limpid cargo build|run|test|bench [CARGO FLAGS]

Example:
  LIMPID_STATS=counters.json limpid cargo test
";

const ADVICE: &str = "install Rust";
/// The wrapper that the user had, which ours then runs.
const INNER_WRAPPER: &str = "LIMPID_RUSTC_WRAPPER";

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    if words.is_empty() || words == ["--help"] {
        return print(&format!("{USAGE}\n{ENVIRONMENT_HELP}"));
    }
    let own_words = || words.iter().take_while(|&word| word != "--").map(|word| word.to_string_lossy());
    let cargo = || {
        let mut command = Command::new("cargo");
        command.args(words.first().filter(|word| word.to_string_lossy().starts_with('+')));
        command
    };
    let option = |name: &str| {
        let joined = own_words().find_map(|word| Some(word.strip_prefix(name)?.strip_prefix('=')?.to_owned()));
        joined.or_else(|| own_words().skip_while(|word| word != name).nth(1).map(String::from))
    };

    let mut metadata = cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    metadata.args(option("--manifest-path").map(|path| format!("--manifest-path={path}")));
    let metadata: serde_json::Value = serde_json::from_str(&ask(&mut metadata)?).unwrap_or_default();
    let folder = Path::new(metadata["target_directory"].as_str().unwrap_or("target")).join("limpid");
    let host = ask(cargo().arg("-vV"))?.lines().find_map(|line| line.strip_prefix("host: ")).map(str::to_owned);

    let mut command = Command::new("cargo");
    command.args(&words).env("CARGO_TARGET_DIR", &folder).env(linker::CACHE, folder.join("objects"));
    let wrapper = link_to_self(&folder, "limpid-rustc")?;
    if let Some(inner) = setting("RUSTC_WRAPPER").filter(|inner| !Path::new(inner).ends_with("limpid-rustc")) {
        command.env(INNER_WRAPPER, inner);
    }
    command.env("RUSTC_WRAPPER", wrapper);
    let our_linker = link_to_self(&folder, "limpid-linker")?;
    for triple in host.into_iter().chain(option("--target")) {
        let variable = format!("CARGO_TARGET_{}_LINKER", triple.to_uppercase().replace(['-', '.'], "_"));
        if let Some(inner) = setting(&variable).filter(|inner| !Path::new(inner).ends_with("limpid-linker")) {
            command.env(linker::INNER_LINKER, inner);
        }
        command.env(variable, &our_linker);
    }
    // Cargo runs each tool in another folder.
    for variable in [KEEP_IR, STATISTICS] {
        command.envs(setting(variable).and_then(|path| Some((variable, std::path::absolute(path).ok()?))));
    }
    replace_process(command)
}

/// `RUSTC_WRAPPER`: the words are rustc and its arguments.
pub fn rustc(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut words = setting(INNER_WRAPPER).into_iter().chain(words);
    let mut command = Command::new(words.next().ok_or_else(|| Error::option("only `limpid cargo` runs this"))?);
    command.args(words);
    // Build scripts probe rustc through the wrapper too, and link without us. Only Cargo asks for JSON.
    if command.get_args().any(|word| word.to_string_lossy().starts_with("--json=")) {
        command.arg("-Clinker-plugin-lto");
    }
    replace_process(command)
}

fn replace_process(mut command: Command) -> Result<ExitCode, Error> {
    let error = command.exec();
    Err(cannot_start(&command, &error, ADVICE))
}

fn ask(command: &mut Command) -> Result<String, Error> {
    let output = command.output().map_err(|error| cannot_start(command, &error, ADVICE))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(ErrorKind::Io, message.trim().trim_start_matches("error: ")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn link_to_self(folder: &Path, name: &str) -> Result<PathBuf, Error> {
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
