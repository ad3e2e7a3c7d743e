//! `limpid diff`: compares two files of counters, or two compilations.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgAction, ArgMatches, Command, arg, value_parser};
use limpid_explorer::diff::{Comparison, Gate, Run};

use super::files::{self, Input};
use super::request::Request;
use super::{llvm_log, say};
use crate::Error;
use crate::driver::Job;
use crate::explorer::{Compilation, Setting};

/// A `--fail-if` condition held. Status 1 is for errors.
const STATUS_GATE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  limpid diff old.json new.json --fail-if 'regalloc.NumSpills>+5%'
  limpid diff main.bc --before '-O2 -enable-misched=false' --after -O2
  limpid diff main.bc --before -O0 --after -O2 -o diff.html
  limpid diff --llvm-log old.log new.log";

pub fn command() -> Command {
    Command::new("diff")
        .about("Show which counters and functions differ between two runs")
        .arg(arg!(<A> "A file from -stats-json (limpid's or LLVM's), or a module").value_parser(value_parser!(PathBuf)))
        .arg(arg!([B] "The same for the second run; the default is A again").value_parser(value_parser!(PathBuf)))
        .arg(arg!(--"llvm-log" "A or B is what LLVM's llc printed: show where the runs part in each function"))
        .arg(arg!(--before <FLAGS> "The flags of `limpid llc` for A").allow_hyphen_values(true))
        .arg(arg!(--after <FLAGS> "The flags for B").allow_hyphen_values(true))
        .arg(arg!(--format <FORMAT> "The default follows the output's name, or is a table").value_parser(["table", "json", "html"]))
        .arg(arg!(-o --output <FILE> "Where to write").default_value("-").value_parser(value_parser!(PathBuf)))
        .arg(
            arg!(--"fail-if" <CONDITION> "End with status 2 if COUNTER>+5% (growth), >+10 (difference) or >100 (value)")
                .action(ArgAction::Append)
                .value_parser(str::parse::<Gate>),
        )
        .after_help(EXAMPLES)
}

pub fn main(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let path = |name| matches.get_one::<PathBuf>(name);
    let word = |name| matches.get_one::<String>(name).map(String::as_str);
    let first = path("A").expect("it is required");
    let output = path("output").expect("it has a default");
    if path("B").is_none() && word("before").or(word("after")).is_none() {
        return Err(Error::option("give a second file, or flags with --before and --after"));
    }
    let format = word("format").or(output.extension().and_then(|ending| ending.to_str())).unwrap_or("table");
    let [before, after] = if matches.get_flag("llvm-log") {
        llvm_log::compare::runs([(first, word("before")), (path("B").unwrap_or(first), word("after"))])?
    } else {
        let first = Input::open(first)?;
        let second = path("B").map(PathBuf::as_path).map(Input::open).transpose()?;
        let load = |input: &Input, flags| load(input, flags).map_err(|error| error.in_file(&input.name));
        [load(&first, word("before"))?, load(second.as_ref().unwrap_or(&first), word("after"))?]
    };

    let comparison = Comparison::new(&before, &after);
    let gates = matches.get_many::<Gate>("fail-if").unwrap_or_default();
    let failures = gates.filter_map(|gate| gate.check(&comparison).transpose());
    let failures = failures.collect::<Result<Vec<String>, String>>().map_err(Error::option)?;
    let text = match format {
        "json" => comparison.to_json(),
        "html" => comparison.to_html(),
        _ => comparison.to_table(),
    };
    files::write(output, text.as_bytes())?;
    comparison.notices().for_each(|notice| say(format_args!("warning: {}", notice.text)));
    failures.iter().for_each(|failure| say(format_args!("failed: {failure}")));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { STATUS_GATE.into() })
}

fn load(input: &Input, flags: Option<&str>) -> Result<Run, Error> {
    let text = input.bytes().strip_prefix(b"\xef\xbb\xbf").unwrap_or(input.bytes()).trim_ascii();
    if text.is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    if text.starts_with(b"===-") {
        return Err(Error::invalid("this is the table of -stats; write it with -stats-json"));
    }
    if Path::new(&input.name).extension().is_some_and(|ending| ending == "log") && !text.starts_with(b"{") {
        return Err(Error::option("to compare logs, add --llvm-log"));
    }
    if text.starts_with(b"{") || Path::new(&input.name).extension().is_some_and(|ending| ending == "json") {
        return match flags {
            Some(_) => Err(Error::option("flags apply to a module, and this is a file of counters")),
            None => Run::from_json(input.name.clone(), text).map_err(Error::invalid),
        };
    }
    let flags = flags.unwrap_or_default();
    let job = job_for(flags)?;
    let setting = Setting { name: &input.name, flags, job: &job, source_roots: &[], profile: None };
    Compilation::with(input.bytes(), setting, |compilation| Ok(compilation.run(0..compilation.functions.len())))
}

pub(super) fn job_for(flags: &str) -> Result<Job, Error> {
    let words = shlex::split(flags).ok_or_else(|| Error::option("a quote in the flags is not closed"))?;
    let request = Request::new().parse(words.into_iter().map(OsString::from).collect(), &mut |_, _| Ok(false))?;
    if let Some(stray) = request.input {
        return Err(Error::option(format!("{} is not a flag", stray.display())));
    }
    Ok(request.job)
}
