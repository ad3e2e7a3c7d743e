//! `limpid cc` and `limpid c++`: clang, with limpid in place of LLVM's optimizer and code generator.
//!
//! clang's driver understands the command line, so we do not try to: we read the jobs that it makes of it. It lists
//! them (`-###`), and we run those, changing only the ones that generate code. Starting clang takes as long as compiling
//! a small file, so a plain compile starts it only once, and has it log the job that it runs.

mod passes;
mod plan;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use super::{ENVIRONMENT_HELP, compile, fingerprint, flags, keep, optimizer, setting};
use crate::Error;
use crate::cli::files::Input;
use crate::cli::print;
use crate::cli::process::{self, WorkFolder, cannot_start, exit_code};
use crate::cli::request::expand_response_files;
use crate::driver::Source;
use passes::NO_PASSES;
use plan::{Plan, code_action, is_other_action};

const USAGE: &str = "\
Stand in for a C or C++ compiler: clang makes the IR, and limpid the objects. The flags are clang's.

Usage: limpid cc [CLANG FLAGS] FILE…
       limpid c++ [CLANG FLAGS] FILE…

--help-codegen lists what becomes of each flag that clang gives its passes and code generator outside the IR.

Examples:
  limpid cc -O2 hello.c -o hello
  make CC='limpid cc' CXX='limpid c++'
";

const ADVICE: &str = "install clang 14 or later, or name it in LIMPID_CLANG";

/// With a flag that starts like one of these, `-c` is not simply one job that makes the object.
const NOT_PLAIN: [&str; 11] = [
    "-###",
    "--coverage",
    "--analyze",
    "--precompile",
    "-flto",
    "-x",
    "-save-temps",
    "-fno-integrated-as",
    "-no-integrated-as",
    "-fembed-bitcode",
    "-working-directory",
];
const SOURCE_ENDINGS: [&str; 8] = ["c", "i", "cc", "cpp", "cxx", "c++", "C", "ii"];
/// With this set, the driver logs its jobs to the file that `CC_PRINT_OPTIONS_FILE` names.
const LOG_JOBS: &str = "CC_PRINT_OPTIONS";

pub fn c(words: Vec<OsString>) -> Result<ExitCode, Error> {
    main(words, None)
}

pub fn cxx(words: Vec<OsString>) -> Result<ExitCode, Error> {
    main(words, Some("--driver-mode=g++"))
}

fn main(words: Vec<OsString>, mode: Option<&str>) -> Result<ExitCode, Error> {
    if words == ["--help"] {
        return print(&format!("{USAGE}\n{ENVIRONMENT_HELP}  LIMPID_CLANG     the clang to run\n"));
    }
    if words == ["--help-codegen"] {
        return print(&flags::help());
    }
    let may_optimize = optimizer::is_ours()?;
    let program = find_clang();
    let clang = || {
        let mut command = Command::new(&program);
        command.args(mode).args(&words);
        command
    };
    let expanded = expand_response_files(words.clone(), 0)?;
    if asks_for_version(&expanded) {
        return version(clang());
    }

    let folder = WorkFolder::new()?;
    if let Some(output) = plain_compile(&expanded)
        && let Some(status) = compile_in_place(clang(), &expanded, may_optimize, &folder, output)?
    {
        return Ok(status);
    }
    let mut listing = Command::new(&program);
    listing.args(mode).arg("-###").args(&words).env("TMPDIR", folder.join(""));
    let listed = listing.output().map_err(|error| cannot_start(&listing, &error, ADVICE))?;
    let plan = Plan::parse(&listed.stderr);
    let only_lists = expanded.iter().any(|word| word == "-###");
    if only_lists || !listed.status.success() || plan.failed || !plan.jobs.iter().any(|job| code_action(job).is_some())
    {
        drop(folder);
        let mut command = clang();
        let error = command.exec();
        return Err(cannot_start(&command, &error, ADVICE));
    }
    plan.run(&folder, may_optimize, expanded.iter().any(|word| word == "-v"))
}

/// The newest clang whose IR we read.
fn find_clang() -> OsString {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut names = (14..=23).rev().map(|version| format!("clang-{version}"));
    let installed = names.find(|name| folders.iter().any(|folder| folder.join(name).exists()));
    setting("LIMPID_CLANG").or(installed.map(OsString::from)).unwrap_or("clang".into())
}

/// After a flag such as `-Xlinker`, `--version` is for another program.
fn asks_for_version(words: &[OsString]) -> bool {
    let is_passed_on = |index: usize| index > 0 && words[index - 1].as_bytes().starts_with(b"-X");
    words == ["-v"] || (0..words.len()).any(|index| words[index] == "--version" && !is_passed_on(index))
}

/// clang's answer, with limpid added to its first line. Tools know the compiler by that line, and caches hash it.
fn version(mut clang: Command) -> Result<ExitCode, Error> {
    let mut output = clang.output().map_err(|error| cannot_start(&clang, &error, ADVICE))?;
    if output.status.success() {
        let answer = if output.stdout.is_empty() { &mut output.stderr } else { &mut output.stdout };
        let end = answer.iter().position(|&byte| byte == b'\n').unwrap_or(answer.len());
        let ours = format!(" with limpid {} ({:016x})", env!("CARGO_PKG_VERSION"), fingerprint()?);
        answer.splice(end..end, ours.into_bytes());
    }
    std::io::stdout().write_all(&output.stdout).map_err(|error| Error::io("write to stdout", &error))?;
    std::io::stderr().write_all(&output.stderr).map_err(|error| Error::io("write to stderr", &error))?;
    Ok(exit_code(output.status))
}

/// The object file, if the command seems to do nothing but make it from C or C++.
fn plain_compile(words: &[OsString]) -> Option<&Path> {
    let ends_in = |word: &OsString, endings: &[&str]| {
        Path::new(word).extension().is_some_and(|ending| endings.iter().any(|it| ending == *it))
    };
    let is_other = |word: &OsString| {
        NOT_PLAIN.iter().any(|start| word.as_bytes().starts_with(start.as_bytes()))
            || ["-S", "-M", "-MM", "--"].iter().any(|it| word == it)
            || is_other_action(word)
            || ends_in(word, &["S", "s", "sx"])
    };
    let output = words.get(words.iter().rposition(|word| word == "-o")? + 1)?;
    let is_plain = ends_in(output, &["o", "obj", "lo"])
        && words.iter().any(|word| word == "-c")
        && words.iter().any(|word| ends_in(word, &SOURCE_ENDINGS))
        && !words.iter().any(is_other)
        && std::env::var_os(LOG_JOBS).is_none();
    is_plain.then_some(Path::new(output))
}

/// clang writes bitcode under the object's own name, so that its dependency file names the right target.
///
/// `None` if the log shows that `words` misled us about the job or its optimizer, as a configuration file can bring
/// about, or if clang cannot write this module as bitcode.
fn compile_in_place(
    mut clang: Command,
    words: &[OsString],
    may_optimize: bool,
    folder: &WorkFolder,
    output: &Path,
) -> Result<Option<ExitCode>, Error> {
    let log = folder.join("jobs");
    let is_raw = may_optimize && passes::can_be_ours(words);
    clang.args(["--start-no-unused-arguments", "-Xclang", "-emit-llvm-bc"]);
    if is_raw {
        clang.args(["-Xclang", NO_PASSES]);
    }
    clang.arg("--end-no-unused-arguments");
    clang.env(LOG_JOBS, "1").env("CC_PRINT_OPTIONS_FILE", &log);
    // clang cannot see the terminal through the file that takes its messages.
    let chooses_colour = clang.get_args().any(|word| word.to_string_lossy().contains("color"));
    let allows_colour = setting("NO_COLOR").is_none() && setting("TERM").is_some_and(|name| name != "dumb");
    if std::io::stderr().is_terminal() && allows_colour && !chooses_colour {
        clang.arg("-fcolor-diagnostics");
    }
    let Some((status, messages)) = write_bitcode(&mut clang, folder)? else { return Ok(None) };
    let mut jobs = Plan::parse(&std::fs::read(&log).unwrap_or_default()).jobs;
    for job in jobs.iter_mut().filter(|_| is_raw) {
        if let Some(ours) = job.iter().rposition(|word| word == NO_PASSES) {
            job.remove(ours);
        }
    }
    match &jobs[..] {
        [] | [_] if !status.success() => relay(&messages)?,
        [job] if job.iter().any(|word| word == "-emit-obj") && is_raw == (may_optimize && passes::can_be_ours(job)) => {
            relay(&messages)?;
            let generated = generate(Job { words: job, is_raw, file_type: "obj", output }, output, folder);
            generated.inspect_err(|_| drop(std::fs::remove_file(output)))?;
        }
        _ => {
            // What is there is bitcode, which a build must not take for the object if the next attempt fails.
            let _ = std::fs::remove_file(output);
            return Ok(None);
        }
    }
    Ok(Some(exit_code(status)))
}

fn relay(messages: &[u8]) -> Result<(), Error> {
    std::io::stderr().write_all(messages).map_err(|error| Error::io("pass on clang's messages", &error))
}

/// Runs a clang that writes bitcode, and returns its messages too. `None` if it fails on the module's assembly.
///
/// LLVM's bitcode writer parses that for its table of symbols, but always as AT&T's, and without the folders of `-I`.
/// The printer of textual IR does not.
fn write_bitcode(clang: &mut Command, folder: &WorkFolder) -> Result<Option<(ExitStatus, Vec<u8>)>, Error> {
    let path = folder.join("messages");
    let cannot_relay = |error| Error::io("pass on clang's messages", &error);
    let status = process::status(clang.stderr(std::fs::File::create(&path).map_err(cannot_relay)?), ADVICE)?;
    let messages = std::fs::read(&path).map_err(cannot_relay)?;
    if !status.success() && String::from_utf8_lossy(&messages).contains("<inline asm>:") {
        return Ok(None);
    }
    Ok(Some((status, messages)))
}

/// One job of the compiler proper, whose IR has been made.
#[derive(Clone, Copy)]
struct Job<'a> {
    words: &'a [OsString],
    /// Whether the IR is from before any pass, and so for our optimizer.
    is_raw: bool,
    file_type: &'a str,
    output: &'a Path,
}

/// Does the rest of LLVM's work on the IR in the file `module`.
fn generate(job: Job, module: &Path, folder: &WorkFolder) -> Result<(), Error> {
    let input = Input::open(module)?;
    let source = Source::read(input.bytes())?;
    if job.is_raw && optimizer::needs_llvm(&source)? {
        let optimized = passes::run_llvm(job.words, input.bytes(), folder)?;
        return generate(Job { is_raw: false, ..job }, &optimized, folder);
    }
    keep(job.output.as_os_str(), input.bytes())?;
    compile_job(job, source).map_err(|error| with_source_line(job, error))
}

/// Only debug info says which line an instruction is from. So after a failure, clang makes the module again with it.
fn with_source_line(job: Job, error: Error) -> Error {
    let Some((clang, words)) = job.words.split_first().filter(|_| error.lacks_source_line()) else { return error };
    let mut again = Command::new(clang);
    again.args(words.iter().filter(|&word| word != "-emit-llvm-bc")).args(job.is_raw.then_some(NO_PASSES));
    again.args(["-emit-llvm", "-debug-info-kind=line-tables-only", "-dwarf-version=5", "-o", "-"]);
    let made = again.output().ok().filter(|made| made.status.success());
    let located =
        made.and_then(|made| compile_job(Job { file_type: "null", ..job }, Source::read(&made.stdout).ok()?).err());
    located.filter(|located| located.message() == error.message()).unwrap_or(error)
}

fn compile_job(Job { words, is_raw, file_type, output }: Job, source: Source) -> Result<(), Error> {
    // These are `-cc1`'s defaults.
    let mut llc_flags: Vec<OsString> = vec!["-O0".into(), "-relocation-model=pic".into()];
    llc_flags.push(format!("-filetype={file_type}").into());
    if !leaves_tls_to_the_triple(words) {
        llc_flags.push("-emulated-tls=false".into());
    }
    if is_raw {
        llc_flags.extend(passes::pipeline(words));
    }
    llc_flags.extend(flags::translate(words, source.module(), is_raw)?);
    compile(llc_flags, source, output).map(drop)
}

/// From version 17 the driver always says when thread-locals are emulated. Its own folder is named after its version.
fn leaves_tls_to_the_triple(job: &[OsString]) -> bool {
    let folder = job.iter().skip_while(|word| *word != "-resource-dir").nth(1).map(Path::new);
    let version = folder.and_then(|folder| folder.file_name()?.to_str()?.split('.').next()?.parse::<u32>().ok());
    version.is_none_or(|version| version < 17) && !job.iter().any(|word| word == "-fno-emulated-tls")
}
