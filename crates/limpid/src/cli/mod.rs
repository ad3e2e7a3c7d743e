//! The `limpid` command: its subcommands, and how it ends. This is not part of the library's interface.

mod assemble;
mod builds;
mod diff;
mod dis;
mod explain;
mod files;
mod inline;
mod interrupt;
mod llc;
#[cfg(jit)]
mod lli;
mod llvm_config;
mod llvm_log;
mod manual;
mod mapping;
mod opt;
mod process;
mod props;
mod reports;
mod request;
mod run;
mod serve;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{Arg, ArgMatches, Command};

use crate::{Error, ErrorKind};

/// `EX_SOFTWARE` of `sysexits.h`.
const STATUS_BUG: u8 = 70;
/// What a shell reports for a command that a closed pipe ended.
const STATUS_CLOSED_PIPE: u8 = 141;

const VERSION: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    "\n  Reads bitcode and textual IR from LLVM 14 to 23.\n  Takes the flags of llc from LLVM version 22.1.8."
);

const EXAMPLES: &str = "\
Examples:
  limpid llc -O0 -filetype=obj -relocation-model=pic main.bc -o main.o
  limpid run main.ll -- first-argument
  limpid explain main.bc -O2 -o report.html
  limpid dis main.bc
  limpid props --top 10 main.bc
  make CC='limpid cc'
  limpid cargo test";

/// A subcommand that reads its own words, because they are another tool's flags.
struct Verbatim {
    name: &'static str,
    /// Empty for one that only limpid itself starts.
    about: &'static str,
    run: fn(Vec<OsString>) -> Result<ExitCode, Error>,
}

const VERBATIM: &[Verbatim] = &[
    Verbatim { name: "llc", about: "Compile LLVM IR to an object file or assembly, with llc's flags", run: llc::main },
    Verbatim { name: "opt", about: "Optimize LLVM IR, with opt's flags", run: opt::main },
    Verbatim { name: "run", about: "Compile, link and run a module", run: run::main },
    #[cfg(jit)]
    Verbatim { name: "lli", about: "Run a module in the JIT, with lli's flags", run: lli::main },
    Verbatim { name: "explain", about: "Write an HTML page that shows why the code is as it is", run: explain::main },
    Verbatim { name: "cc", about: "Stand in for a C compiler, with clang as the front end", run: builds::clang::c },
    Verbatim { name: "c++", about: "Stand in for a C++ compiler", run: builds::clang::cxx },
    Verbatim { name: "cargo", about: "Run Cargo with limpid as the code generator", run: builds::cargo::main },
    Verbatim { name: "llvm-config", about: "Tell a build script how to link the C API", run: llvm_config::main },
    Verbatim { name: "rustc", about: "", run: builds::cargo::rustc::main },
];

/// A subcommand that clap parses.
type Parsed = (fn() -> Command, fn(&ArgMatches) -> Result<ExitCode, Error>);

const PARSED: &[Parsed] = &[
    (assemble::command, assemble::main),
    (dis::command, dis::main),
    (props::command, props::main),
    (inline::command, inline::main),
    (diff::command, diff::main),
    (manual::completions_command, manual::completions),
    (manual::man_command, manual::man),
];

/// Where the first panic happened, for the message about it.
static PANIC_SITE: OnceLock<String> = OnceLock::new();

pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        let site = panic.location().map(ToString::to_string).unwrap_or_default();
        let backtrace = std::backtrace::Backtrace::capture();
        PANIC_SITE.get_or_init(|| match backtrace.status() {
            std::backtrace::BacktraceStatus::Captured => format!("at {site}\n{backtrace}"),
            _ => format!("at {site}"),
        });
    }));
    let outcome = crate::driver::guarded(|| dispatch(std::env::args_os().collect()));
    // An input that changed explains any other failure.
    mapping::check().and(outcome).unwrap_or_else(|error| fail(&error))
}

fn dispatch(mut words: Vec<OsString>) -> Result<ExitCode, Error> {
    if words.first().is_some_and(|program| builds::cargo::linker::is_stand_in(program.as_ref())) {
        return builds::cargo::linker::main(words.split_off(1));
    }
    let program = words.first().and_then(|word| Path::new(word).file_name()).unwrap_or_default().to_string_lossy();
    // Through a link named `llc`, `llc-22` or `limpid-cc`, the name is the subcommand.
    let linked_as = program.strip_prefix("limpid-").unwrap_or(&program);
    let is_linked_as = |name| linked_as.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    if let Some(verbatim) = VERBATIM.iter().find(|verbatim| is_linked_as(verbatim.name)) {
        return (verbatim.run)(words.split_off(1));
    }
    if let Some(verbatim) = VERBATIM.iter().find(|verbatim| words.get(1).is_some_and(|word| word == verbatim.name)) {
        return (verbatim.run)(words.split_off(2));
    }
    if words.get(1).is_some_and(|word| word == "as") {
        assemble::double_dashes(&mut words[2..]);
    }
    let matches = match command().try_get_matches_from(words) {
        Ok(matches) => matches,
        Err(usage) => {
            usage.print().map_err(|error| Error::io("print", &error))?;
            return Ok(if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS });
        }
    };
    let (name, matches) = matches.subcommand().expect("a subcommand is required");
    let (_, run) = PARSED.iter().find(|(command, _)| command().get_name() == name).expect("clap knows no others");
    run(matches)
}

fn command() -> Command {
    let verbatim = VERBATIM.iter().filter(|verbatim| !verbatim.about.is_empty()).map(|verbatim| {
        let words = Arg::new("words").value_name("ARGS").num_args(0..).allow_hyphen_values(true);
        Command::new(verbatim.name)
            .about(verbatim.about)
            .arg(words.value_hint(clap::ValueHint::FilePath).help("See --help after the command"))
    });
    Command::new("limpid")
        .version(VERSION)
        .about("A fast back end for LLVM IR that explains its decisions")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(verbatim)
        .subcommands(PARSED.iter().map(|(command, _)| command()))
}

fn status_for(error: &Error) -> u8 {
    match error.kind() {
        _ if error.is_closed_pipe() => STATUS_CLOSED_PIPE,
        ErrorKind::Internal => STATUS_BUG,
        _ => 1,
    }
}

fn fail(error: &Error) -> ExitCode {
    let status = status_for(error);
    if status != STATUS_CLOSED_PIPE {
        error.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
        say(format_args!("error: {error}"));
    }
    if status == STATUS_BUG {
        let site = PANIC_SITE.get().map(|site| format!(" ({site})")).unwrap_or_default();
        say(format_args!("this is a bug in limpid{site}; please report it with the input and the flags"));
    }
    status.into()
}

/// Prints a message on stderr. If even that fails, the exit status has to do.
fn say(message: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("limpid: {message}\n").as_bytes());
}

/// Prints help or a result on stdout.
fn print(text: &str) -> Result<ExitCode, Error> {
    std::io::stdout().write_all(text.as_bytes()).map_err(|error| Error::io("write to stdout", &error))?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bug_has_its_own_status() {
        assert_eq!(status_for(&Error::new(ErrorKind::Internal, "")), 70);
        assert_eq!(status_for(&Error::new(ErrorKind::Unsupported, "")), 1);
    }
}
