//! `limpid opt`: one module in, and the optimized module out.

use std::ffi::OsString;
use std::fmt::Write;
use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use limpid_ir::{Detail, print};
use limpid_opt::pipeline::PASSES;
use limpid_opt::{Level, Pipeline};

use super::files::{self, Input, is_standard};
use super::reports::Reports;
use super::request::{Request, flag_rows};
use super::{VERSION, assemble, print};
use crate::Error;
use crate::driver::{self, Source, guarded};
use crate::flags::{Flag, Spelling, choice, flag_table};

const USAGE: &str = "\
Optimize LLVM IR, as bitcode or text, and write bitcode or text.

Usage: limpid opt [FLAGS] [FILE]

Examples:
  limpid opt -O2 main.bc -o main.opt.bc
  limpid opt -S -passes=sroa,instcombine main.ll
  limpid opt -O2 -disable-output -pass-remarks-missed=inline main.bc

";

/// The flags of `limpid llc` that bear on the optimizer. The others are accepted too.
const SHARED_FLAGS: &str = "passes disable-passes inline-threshold opt-bisect-limit verify-each disable-verify mtriple mcpu \
    mattr threads stats stats-json time-passes info-output-file pass-remarks pass-remarks-missed pass-remarks-analysis \
    pass-remarks-output pass-remarks-filter print-after print-after-all print-changed filter-print-funcs dump-dir trace-json";

#[derive(Default)]
struct Choice {
    level: Option<Level>,
    is_text: bool,
    is_discarded: bool,
    is_forced: bool,
    lists_passes: bool,
}

const LEVELS: [(&str, Level); 6] =
    [("0", Level::O0), ("1", Level::O1), ("2", Level::O2), ("3", Level::O3), ("s", Level::Os), ("z", Level::Oz)];

const OWN_FLAGS: &[Flag<Choice>] = flag_table! {
    "O" = "0|1|2|3|s|z" => |own, it| own.level = Some(choice(it, &LEVELS)?), "Run a standard pipeline, also as -O2.";
    "S" => |own, on| own.is_text = on, "Write text.";
    "disable-output" => |own, on| own.is_discarded = on, "Write nothing.";
    "f" => |own, on| own.is_forced = on, "Write bitcode even to a terminal.";
    "print-passes" => |own, on| own.lists_passes = on, "List the passes.";
};

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut own = Choice::default();
    let words = words.into_iter().map(|word| if word == "-p" { "-passes".into() } else { word }).collect();
    let mut request = Request::new().parse(words, &mut |word, rest| {
        Spelling::of(word).map_or(Ok(false), |flag| flag.apply(OWN_FLAGS, &mut own, rest))
    })?;
    if request.help {
        return print(&help());
    }
    if request.version {
        return print(&format!("limpid {VERSION}\n"));
    }
    if own.lists_passes {
        return print(
            &PASSES.iter().map(|pass| format!("{:30} {}\n", pass.names.join(", "), pass.summary)).collect::<String>(),
        );
    }
    let optimizer = &mut request.job.optimizer;
    if optimizer.pipeline.is_some() && own.level.is_some() {
        return Err(Error::option("give either -O or -passes; -passes='default<O2>,…' runs both"));
    }
    optimizer.keeps_names = true;
    optimizer.pipeline = optimizer.pipeline.take().or(own.level.map(Pipeline::standard));
    // As in `opt`, bitcode is verified too.
    request.job.verify.get_or_insert(true);
    let output = request.output.as_deref().unwrap_or(Path::new("-"));
    if !(own.is_text || own.is_discarded || own.is_forced) && is_standard(output) && std::io::stdout().is_terminal() {
        return Err(Error::option("bitcode would garble the terminal; add -S, or name a file with -o"));
    }
    let input = Input::open(request.input())?;
    let in_input = |error: Error| error.in_file(&input.name);
    // The process ends here, which frees a large module faster than dropping it would.
    let mut source = ManuallyDrop::new(Source::read(input.bytes()).map_err(in_input)?);
    let mut reports = Reports::open(&request.reports)?;
    request.job.optimizer.pipeline.get_or_insert_default();
    driver::optimize(&mut source, &request.job, &mut |report| reports.optimized_function(&report)).map_err(in_input)?;
    reports.close()?;
    if !own.is_discarded {
        let text = || print::module(source.module(), &mut *source.decoder(Detail::ALL)).map_err(Error::reading);
        let bytes =
            guarded(|| if own.is_text { text().map(String::into_bytes) } else { assemble::bitcode(&source, false) });
        files::write(output, &bytes.map_err(in_input)?)?;
    }
    let timings = request.job.watch.interest.timings.then_some(&source.timings);
    reports.summarize(request.input(), &source.statistics, timings)?;
    Ok(ExitCode::SUCCESS)
}

fn help() -> String {
    let mut text = format!("{USAGE}  {:37} Where to write. The default is stdout.\n", "-o=FILE");
    let shared = flag_rows().filter(|row| SHARED_FLAGS.split(' ').any(|name| name == row.name));
    for row in OWN_FLAGS.iter().map(super::request::FlagRow::of).chain(shared) {
        let _ = writeln!(text, "  {:37} {}", row.synopsis(), row.help);
    }
    text
}
