//! `limpid diff --llvm-log`: two logs, or a log and limpid's own run on a module.
//!
//! limpid prints its traces in LLVM's formats, so its run becomes a log too, and one comparison serves for both.

use std::io::{Read, Write};
use std::path::Path;

use limpid_explorer::diff::{Counters, Parting, Run};
use limpid_llvm_log::{Difference, Function, LOG_COUNTERS, Log, LogFile, compare};
use limpid_observe::{TextStyle, Topic};

use super::exploration::{counters, notices};
use super::{cannot_read, read};
use crate::Error;
use crate::cli::diff::job_for;
use crate::cli::files::Input;
use crate::explorer::{Compilation, Setting};

/// A file, and the flags that were given for it.
pub type Operand<'a> = (&'a Path, Option<&'a str>);

/// One run: its log, and what is compared of the whole.
struct Side {
    log: Log,
    run: Run,
}

/// A module has flags, is named `.ll`, or is bitcode. A pipe cannot be read twice, and is taken for a log.
fn is_module((path, flags): Operand) -> bool {
    let is_bitcode = || {
        let mut magic = [0; 4];
        let is_read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
        is_read && [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"].contains(&&magic)
    };
    flags.is_some() || path.extension().is_some_and(|ending| ending == "ll") || path.is_file() && is_bitcode()
}

/// Only the functions that differ have counters, listings and partings.
pub fn runs(operands: [Operand; 2]) -> Result<[Run; 2], Error> {
    let [first, second] = operands.map(|operand| (!is_module(operand)).then(|| of_log(operand.0)).transpose());
    let [mut before, mut after] = match (first?, second?) {
        (Some(before), Some(after)) => [before, after],
        (None, Some(after)) => [of_module(operands[0], Some(&after.log))?, after],
        (Some(before), None) => {
            let after = of_module(operands[1], Some(&before.log))?;
            [before, after]
        }
        (None, None) => [of_module(operands[0], None)?, of_module(operands[1], None)?],
    };
    for function in &before.log.functions {
        let Some(other) = after.log.function(&function.name) else { continue };
        let differences = compare([(&before.log, function), (&after.log, other)]).map_err(cannot_read)?;
        for (run, function) in [(&mut before.run, function), (&mut after.run, other)] {
            let counters = if differences.is_empty() { Counters::new() } else { own_counters(function) };
            run.functions.insert(function.name.clone(), counters);
        }
        for Difference { stage, pass, place, first, listings } in differences {
            let title = place[..1].to_uppercase() + &place[1..];
            for (run, lines) in [&mut before.run, &mut after.run].into_iter().zip(listings) {
                run.listings.entry(function.name.clone()).or_default().push((title.clone(), lines));
            }
            let parting = Parting { stage: stage.name(), pass, place, lines: first };
            after.run.partings.entry(function.name.clone()).or_default().push(parting);
        }
    }
    for (has, lacks, which, run) in
        [(&before.log, &after.log, "first", &mut before.run), (&after.log, &before.log, "second", &mut after.run)]
    {
        // A log that stops early, or has only counters, says nothing of the functions that it lacks.
        let says_all = !lacks.is_cut_short && !lacks.functions.is_empty();
        for function in has.functions.iter().filter(|it| says_all && lacks.function(&it.name).is_none()) {
            let place = format!("the start: only the {which} log has it");
            let parting = Parting { stage: "function", pass: String::new(), place, lines: Default::default() };
            run.functions.insert(function.name.clone(), own_counters(function));
            run.partings.insert(function.name.clone(), vec![parting]);
        }
    }
    Ok([before.run, after.run])
}

/// How many dumps there are says more about the flags than about the function.
fn own_counters(function: &Function) -> Counters {
    let mut counters = counters(&function.counters());
    counters.retain(|name, _| !name.ends_with("Dumps"));
    counters
}

fn of_log(path: &Path) -> Result<Side, Error> {
    let log = read(&[path.to_owned()], LogFile::open)?;
    let label = path.display().to_string();
    // A gate may name those that are zero.
    let mut all = Counters::from_iter(LOG_COUNTERS.map(|key| (key.to_owned(), 0)));
    all.extend(counters(&log.counters()));
    Ok(Side {
        run: Run { label, counters: all, notices: notices(&log), is_partial: log.is_cut_short, ..Run::default() },
        log,
    })
}

/// Traces the functions that the `other` log has, since that may be filtered, or all if there is none.
fn of_module((path, flags): Operand, other: Option<&Log>) -> Result<Side, Error> {
    let input = Input::open(path)?;
    let flags = flags.unwrap_or_default();
    let job = job_for(flags)?;
    let cannot_write = |error| Error::io("write a temporary file", &error);
    let mut file = tempfile::tempfile().map_err(cannot_write)?;
    let setting = Setting { name: &input.name, flags, job: &job, source_roots: &[], profile: None };
    let trace = |compilation: &mut Compilation| {
        for index in 0..compilation.functions.len() {
            let name = compilation.functions[index].name.clone();
            if other.is_none_or(|log| log.function(&name).is_some()) {
                let style = TextStyle { topics: Topic::DAG | Topic::MACHINE | Topic::SCHEDULER, function: &name };
                let mut text = format!("=== {name}\n");
                compilation.events(index)?.iter().for_each(|event| event.write_text(style, &mut text));
                file.write_all(text.as_bytes()).map_err(cannot_write)?;
            }
        }
        Ok(compilation.run(std::iter::empty()))
    };
    let mut run = Compilation::with(input.bytes(), setting, trace).map_err(|error| error.in_file(&input.name))?;
    let mut log = Log::read(vec![LogFile::of_text(input.name, file)]).map_err(cannot_read)?;
    // A function of the fast tier has nothing after its heading.
    log.is_cut_short = false;
    run.counters.extend(counters(&log.counters()).into_iter().filter(|(name, _)| name.starts_with("log.")));
    Ok(Side { log, run })
}
