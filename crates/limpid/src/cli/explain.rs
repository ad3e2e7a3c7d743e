//! `limpid explain`: writes the HTML report.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::files::{self, Input};
use super::request::{Request, flag_help};
use super::{print, say};
use crate::Error;
use crate::driver::Loading;
use crate::explorer::{Choice, explain};
use crate::flags::{Flag, Refusal, Spelling, flag_table, number, text};

const USAGE: &str = "\
Write one HTML page that explains the code that `limpid llc` makes with the same flags.

Usage: limpid explain FILE [FLAGS] [-o report.html]

The overview covers every function. Detail is kept for those with most spills, misses and code.
  --function=NAME   Keep detail for this function instead. It may be repeated.
  --budget=N        The IR instructions that get detail. The default is 12000.
  --source-root=DIR Embed source files from under DIR even without a checksum, as those
                    under the working folder are. It may be repeated.
  --jit             Explain the code that the JIT makes.

Examples:
  limpid explain main.bc -O2 -o report.html
  limpid explain main.bc -O0 --function=parse
";

const CHOICE_FLAGS: &[Flag<Choice>] = flag_table! {
    "function" = "NAME" => |choice, it| choice.names.push(text(it)), "";
    "budget" = "N" => |choice, it| choice.budget = number(it)? as usize, "";
    "source-root" = "DIR" => |choice, it| choice.source_roots.push(folder(it)?), "";
};

const JIT_FLAG: &[Flag<bool>] = flag_table! {
    "jit" => |is_for_jit, on| *is_for_jit = on, "";
};

fn folder(value: &OsStr) -> Result<PathBuf, Refusal> {
    std::fs::canonicalize(value).ok().filter(|path| path.is_dir()).ok_or_else(|| "there is no such folder".to_owned())
}

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut choice = Choice { leaks: true, ..Choice::default() };
    let mut is_for_jit = false;
    let mut request = Request::new().parse(words.clone(), &mut |word, rest| {
        let Some(flag) = Spelling::of(word) else { return Ok(false) };
        Ok(flag.apply(CHOICE_FLAGS, &mut choice, rest)? || flag.apply(JIT_FLAG, &mut is_for_jit, rest)?)
    })?;
    if is_for_jit {
        request.job.set_loading(Loading::Whole);
    }
    if request.help {
        return print(&format!("{USAGE}\n{}", flag_help(&["o", "filetype"])));
    }
    let path = request.input.as_deref().ok_or_else(|| Error::option("name the module: limpid explain FILE"))?;
    let input = Input::open(path)?;
    let name = input.name.rsplit('/').next().unwrap_or_default();
    let html = explain(input.bytes(), name, &request.job, &choice, &shown_flags(&words, &request))
        .map_err(|error| error.in_file(&input.name))?;
    let output = request.output.as_deref().unwrap_or(Path::new("report.html"));
    files::write(output, html.as_bytes())?;
    if request.output.is_none() {
        say(format_args!("wrote {}", output.display()));
    }
    Ok(ExitCode::SUCCESS)
}

/// The command line without its files.
fn shown_flags(words: &[OsString], request: &Request) -> String {
    let is_file =
        |word: &OsString| [&request.input, &request.output].iter().any(|it| it.as_deref() == Some(word.as_ref()));
    let flags = words.iter().filter(|word| !is_file(word)).map(|word| word.to_string_lossy());
    flags.filter(|word| word != "-o" && !word.starts_with("-o=")).collect::<Vec<_>>().join(" ")
}
