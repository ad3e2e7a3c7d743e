//! `limpid explain`: writes the HTML report.
//!
//! The module is compiled once for the counters and the code. The functions that get detail are then compiled again
//! with every event on, which gives the same code, since watching changes nothing. They are optimized again too.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use limpid_explorer::{Report, Sources, Summary, annotate, choose, detail, history};
use limpid_ir::{Detail, Function, GlobalId, Scope};
use limpid_object::Line;
use limpid_observe::Topic;
use limpid_properties::{Property, Set, Thresholds, analyse};

use super::files::{self, Input};
use super::recording::{RecordedFunction, Recording};
use super::request::{Request, flag_help};
use super::{print, say};
use crate::Error;
use crate::driver::{self, Job, Source, Watch};
use crate::flags::{Flag, Refusal, Spelling, flag_table, nearest, number, text};

const USAGE: &str = "\
Write one HTML page that explains the code that `limpid llc` makes with the same flags.

Usage: limpid explain FILE [FLAGS] [-o report.html]

The overview covers every function. Detail is kept for those with most spills, misses and code.
  --function=NAME   Keep detail for this function instead. It may be repeated.
  --budget=N        The IR instructions that get detail. The default is 12000.
  --source-root=DIR Embed source files from under DIR even without a checksum, as those
                    under the working folder are. It may be repeated.

Examples:
  limpid explain main.bc -O2 -o report.html
  limpid explain main.bc -O0 --function=parse
";

/// The bytes that a function's history may take for each IR instruction that is left of it.
const HISTORY_BYTES_PER_INST: usize = 300;
/// The bytes that the histories share, where that gives one more.
const HISTORY_BYTES: usize = 2 << 20;

struct Choice {
    names: Vec<String>,
    budget: usize,
    source_roots: Vec<PathBuf>,
}

const CHOICE_FLAGS: &[Flag<Choice>] = flag_table! {
    "function" = "NAME" => |choice, it| choice.names.push(text(it)), "";
    "budget" = "N" => |choice, it| choice.budget = number(it)? as usize, "";
    "source-root" = "DIR" => |choice, it| choice.source_roots.push(folder(it)?), "";
};

fn folder(value: &OsStr) -> Result<PathBuf, Refusal> {
    std::fs::canonicalize(value).ok().filter(|path| path.is_dir()).ok_or_else(|| "there is no such folder".to_owned())
}

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut choice = Choice { names: Vec::new(), budget: 12_000, source_roots: Vec::new() };
    let request = Request::new().parse(words.clone(), &mut |word, rest| {
        Spelling::of(word).map_or(Ok(false), |flag| flag.apply(CHOICE_FLAGS, &mut choice, rest))
    })?;
    if request.help {
        return print(&format!("{USAGE}\n{}", flag_help(&["o", "filetype"])));
    }
    let path = request.input.as_deref().ok_or_else(|| Error::option("name the module: limpid explain FILE"))?;
    let input = Input::open(path)?;
    let html = explain(&input, &request.job, &choice, &shown_flags(&words, &request))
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

fn explain(input: &Input, job: &Job, choice: &Choice, flags: &str) -> Result<String, Error> {
    let mut source = Source::read(input.bytes())?;
    driver::optimize(&mut source, job, &mut |_| ())?;
    let mut recording = Recording::new(&source, job)?;
    let functions = summarize(&source, &mut recording.functions)?;
    let chosen =
        if choice.names.is_empty() { choose(&functions, choice.budget) } else { find(&functions, &choice.names)? };
    let assembly = recording.assembly(&chosen)?;
    let mut sources = Sources::new(&choice.source_roots);
    let histories =
        histories(input, job, &Vec::from_iter(chosen.iter().map(|&index| &functions[index])), &mut sources)?;
    let report = Report {
        input: input.name.rsplit('/').next().unwrap_or_default(),
        flags,
        statistics: &recording.compiled.statistics,
        timings: &recording.compiled.timings,
        functions: &functions,
        chosen: &chosen,
        budget: choice.names.is_empty().then_some(choice.budget),
    };
    // One large function keeps the details on one thread for a while, so another makes the overview.
    let (mut page, details) = std::thread::scope(|scope| {
        let page = scope.spawn(|| report.start());
        let details = details(&source, job, &recording.functions, &chosen, &assembly, &histories, sources);
        (page.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), details)
    });
    chosen.iter().zip(details?).for_each(|(&index, json)| page.add_detail(index, &json));
    Ok(page.finish())
}

fn summarize(source: &Source, recorded: &mut [RecordedFunction]) -> Result<Vec<Summary>, Error> {
    let module = source.module();
    let rows = analyse(source.parsed(), Set::Detailed, &Thresholds::default(), 1).map_err(Error::reading)?;
    let emitted = module.definitions().zip(rows.iter()).filter(|&(id, _)| module[id].is_emitted());
    let size = Property::find("TotalInstructionCount").expect("it is one of LLVM's").index();
    let summaries = recorded.iter_mut().zip(emitted).map(|(recorded, (_, (_, values)))| Summary {
        name: std::mem::take(&mut recorded.name),
        statistics: std::mem::take(&mut recorded.statistics),
        time: recorded.time,
        misses: std::mem::take(&mut recorded.misses),
        instructions: values[size] as usize,
        properties: Set::Detailed.properties().map(|it| (it.name(), values[it.index()].into())).collect(),
    });
    Ok(summaries.collect())
}

/// The indices of the functions with these symbols, in the module's order.
fn find(functions: &[Summary], names: &[String]) -> Result<Vec<usize>, Error> {
    let known = || functions.iter().map(|function| function.name.as_str());
    if let Some(unknown) = names.iter().find(|&name| !known().any(|it| it == name)) {
        let similar = nearest(unknown, known()).or_else(|| known().find(|it| it.contains(unknown.as_str())));
        let advice = similar.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
        return Err(Error::option(format!("no function named {unknown:?} is defined{advice}")));
    }
    Ok((0..functions.len()).filter(|&index| names.contains(&functions[index].name)).collect())
}

/// What the optimizer did to each of `chosen`, if it ran on it.
fn histories(
    input: &Input,
    job: &Job,
    chosen: &[&Summary],
    sources: &mut Sources,
) -> Result<Vec<Option<String>>, Error> {
    if chosen.is_empty() || !job.optimizer.is_enabled && job.optimizer.pipeline.is_none() {
        return Ok(vec![None; chosen.len()]);
    }
    let mut watch = Watch { functions: chosen.iter().map(|it| it.name.clone()).collect(), ..Watch::default() };
    watch.interest.topics = Topic::IR | Topic::REMARKS;
    watch.interest.only_changes = true;
    let mut job = Job { watch, ..job.clone() };
    job.optimizer.annotate = Some(annotate);
    let mut source = Source::read(input.bytes())?;
    let mut events = HashMap::new();
    driver::optimize(&mut source, &job, &mut |report| drop(events.insert(report.name, report.events)))?;
    let histories = chosen.iter().map(|function| {
        let allowance = (HISTORY_BYTES_PER_INST * function.instructions).max(HISTORY_BYTES / chosen.len());
        Some(history(source.module(), events.get(&function.name)?, allowance, sources))
    });
    Ok(histories.collect())
}

/// `chosen` is in the module's order, as reports are.
fn details(
    source: &Source,
    job: &Job,
    functions: &[RecordedFunction],
    chosen: &[usize],
    assembly: &[Vec<Line>],
    histories: &[Option<String>],
    mut sources: Sources,
) -> Result<Vec<String>, Error> {
    let ids: Vec<GlobalId> = chosen.iter().map(|&index| functions[index].id).collect();
    let mut watch = Watch::default();
    watch.interest.topics = Topic::all();
    watch.interest.sorted_dags = true;
    let mut details = Vec::new();
    let mut pending = chosen.iter().zip(assembly).zip(histories);
    driver::trace(source, &Job { watch, ..job.clone() }, &ids, &mut |report| {
        let Some(((&index, assembly), history)) = pending.next() else { return };
        let mut function = Function::default();
        let decoded = source.decoder(Detail::ALL).decode(report.id, &mut function).map_err(Error::reading);
        let scope = Scope::new(source.module(), &function);
        let origins = &functions[index].origins;
        details
            .push(decoded.map(|()| detail(scope, &report.events, assembly, origins, history.as_deref(), &mut sources)));
        // Freeing the events one by one would add a tenth to the time, and the budget bounds them.
        std::mem::forget(report.events);
    })?;
    details.into_iter().collect()
}
