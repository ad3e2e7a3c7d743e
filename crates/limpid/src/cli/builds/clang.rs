//! `limpid cc` and `limpid c++`: clang, with limpid in place of LLVM's code generator.
//!
//! clang's driver understands the command line, so we do not try to. A plain compile runs it once with `-emit-llvm`.
//! For anything else it lists its jobs (`-###`), and we run those, changing only the ones that generate code.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::{ENVIRONMENT_HELP, compile, keep, setting, with_user_flags};
use crate::Error;
use crate::cli::files::Input;
use crate::cli::process::{self, WorkFolder, cannot_start, exit_code};
use crate::cli::request::expand_response_files;
use crate::cli::{interrupt, print};
use crate::driver::Source;

const USAGE: &str = "\
Stand in for a C or C++ compiler: clang makes the IR, and limpid the objects. The flags are clang's.

Usage: limpid cc [CLANG FLAGS] FILE…
       limpid c++ [CLANG FLAGS] FILE…

Examples:
  limpid cc -O2 hello.c -o hello
  make CC='limpid cc' CXX='limpid c++'
";

const ADVICE: &str = "install clang 14 or later, or name it in LIMPID_CLANG";

/// With any of these, `-c` does not simply make one object.
const OTHER_OUTPUTS: [&str; 10] =
    ["-E", "-S", "-M", "-MM", "-###", "-emit-llvm", "-fsyntax-only", "--analyze", "--precompile", "--"];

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
    let program = find_clang();
    let clang = || {
        let mut command = Command::new(&program);
        command.args(mode).args(&words);
        command
    };
    let expanded = expand_response_files(words.clone(), 0)?;
    if let Some(output) = plain_compile(&expanded) {
        return compile_in_place(clang(), &expanded, output);
    }

    let folder = WorkFolder::new()?;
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
    plan.run(&folder, expanded.iter().any(|word| word == "-v"))
}

/// The newest clang whose IR we read.
fn find_clang() -> OsString {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut names = (14..=23).rev().map(|version| format!("clang-{version}"));
    let installed = names.find(|name| folders.iter().any(|folder| folder.join(name).exists()));
    setting("LIMPID_CLANG").or(installed.map(OsString::from)).unwrap_or("clang".into())
}

/// The object file, if the command does nothing but make it.
fn plain_compile(words: &[OsString]) -> Option<&Path> {
    let is_other =
        |word: &OsString| OTHER_OUTPUTS.iter().any(|it| word == it) || word.to_string_lossy().starts_with("-flto");
    let output = Path::new(words.get(words.iter().rposition(|word| word == "-o")? + 1)?);
    let is_object = output.extension().is_some_and(|ending| ending == "o" || ending == "obj" || ending == "lo");
    (is_object && words.iter().any(|word| word == "-c") && !words.iter().any(is_other)).then_some(output)
}

/// clang writes bitcode under the object's own name, so that its dependency file names the right target.
fn compile_in_place(mut clang: Command, words: &[OsString], output: &Path) -> Result<ExitCode, Error> {
    let _no_bitcode_is_left = interrupt::defer();
    clang.args(["--start-no-unused-arguments", "-emit-llvm", "--end-no-unused-arguments"]);
    let status = process::status(&mut clang, ADVICE)?;
    if status.success() {
        let input = Input::open(output)?;
        // An assembly source has become an object already.
        if Source::is_bitcode(input.bytes()) {
            generate(words, "obj", input.bytes(), output).inspect_err(|_| drop(std::fs::remove_file(output)))?;
        }
    }
    Ok(exit_code(status))
}

/// Does the work of LLVM's code generator. The driver and its jobs spell the flags that matter here alike.
fn generate(words: &[OsString], file_type: &str, bitcode: &[u8], output: &Path) -> Result<(), Error> {
    let mut flags = vec!["-O0".to_owned(), format!("-filetype={file_type}")];
    for word in words.iter().filter_map(|word| word.to_str()) {
        flags.push(String::from(match word {
            "-O0" | "-O1" | "-O2" | "-O3" => word,
            "-O" | "-Og" => "-O1",
            "-Os" | "-Oz" => "-O2",
            "-O4" | "-Ofast" => "-O3",
            "-ffunction-sections" => "-function-sections",
            "-fno-function-sections" => "-function-sections=false",
            "-fdata-sections" => "-data-sections",
            "-fno-data-sections" => "-data-sections=false",
            "-masm=intel" | "-x86-asm-syntax=intel" => "-x86-asm-syntax=intel",
            _ => continue,
        }));
    }
    keep(output.as_os_str(), bitcode)?;
    compile(&with_user_flags(flags)?, bitcode, output)
}

/// Where a job of the compiler proper says that it generates code.
fn code_action(job: &[OsString]) -> Option<usize> {
    job.iter()
        .position(|word| word == "-emit-obj" || word == "-S")
        .filter(|_| job.get(1).is_some_and(|word| word == "-cc1"))
        .filter(|_| !job.iter().any(|word| word == "-emit-llvm"))
}

/// What `clang -###` prints.
#[derive(Default)]
struct Plan {
    jobs: Vec<Vec<OsString>>,
    /// Every line, with whether it is a diagnostic.
    lines: Vec<(Vec<u8>, bool)>,
    failed: bool,
}

impl Plan {
    fn parse(listing: &[u8]) -> Self {
        let mut plan = Self::default();
        // A word may hold a newline, so a job ends with the first line that closes its quotes.
        let mut job = Vec::new();
        for line in listing.split_inclusive(|&byte| byte == b'\n') {
            let in_job = !job.is_empty() || line.starts_with(b" \"");
            let says = |word| !in_job && String::from_utf8_lossy(line).contains(word);
            plan.failed |= says("error: ");
            plan.lines.push((line.to_vec(), says("warning: ")));
            if in_job {
                job.extend_from_slice(line);
                if let Some(words) = shlex::bytes::split(&job) {
                    plan.jobs.push(words.into_iter().map(OsString::from_vec).collect());
                    job.clear();
                }
            }
        }
        plan
    }

    /// Build systems read `-v`'s output to learn the implicit libraries, so it is passed on.
    fn run(self, folder: &WorkFolder, verbose: bool) -> Result<ExitCode, Error> {
        for (line, _) in self.lines.iter().filter(|&&(_, diagnostic)| diagnostic || verbose) {
            let shown: Vec<u8> =
                line.iter().copied().filter(|&byte| !(byte == b'"' && line.starts_with(b" \""))).collect();
            std::io::stderr().write_all(&shown).map_err(|error| Error::io("write to stderr", &error))?;
        }
        let bitcode = folder.join("module.bc");
        for mut job in self.jobs {
            let mut pending = None;
            if let (Some(action), Some(flag)) = (code_action(&job), job.iter().rposition(|word| word == "-o")) {
                let file_type = if job[action] == "-S" { "asm" } else { "obj" };
                job[action] = "-emit-llvm-bc".into();
                pending =
                    job.get_mut(flag + 1).map(|output| (file_type, std::mem::replace(output, bitcode.clone().into())));
            }
            let program = job.first().map_or(OsStr::new(""), OsString::as_os_str);
            let status =
                process::status(Command::new(program).args(job.iter().skip(1)), "clang needs it for this command")?;
            if !status.success() {
                return Ok(exit_code(status));
            }
            if let Some((file_type, output)) = pending {
                generate(&job, file_type, Input::open(&bitcode)?.bytes(), output.as_ref())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
