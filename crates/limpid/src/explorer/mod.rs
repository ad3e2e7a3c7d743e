//! Gathers what the HTML report shows.
//!
//! The module is compiled once for the counters and the code. The functions that get detail are then compiled again
//! with every event on, which gives the same code, since watching changes nothing. They are optimized again too.

mod recording;

use std::collections::HashMap;
use std::path::PathBuf;

use limpid_explorer::{Report, Sources, Summary, annotate, choose, detail, history};
use limpid_ir::{Detail, Function, GlobalId, Scope};
use limpid_object::Line;
use limpid_observe::Topic;
use limpid_properties::{Property, Set, Thresholds, analyse};

pub use recording::Recording;

use crate::Error;
use crate::driver::{self, Job, Source, Watch};
use crate::flags::nearest;
use recording::RecordedFunction;

/// The bytes that a function's history may take for each IR instruction that is left of it.
const HISTORY_BYTES_PER_INST: usize = 300;
/// The bytes that the histories share, where that gives one more.
const HISTORY_BYTES: usize = 2 << 20;

/// Which functions get detail: those with these names, or else the most telling, up to so many IR instructions.
pub struct Choice {
    pub names: Vec<String>,
    pub budget: usize,
    pub source_roots: Vec<PathBuf>,
    /// Freeing the events one by one adds a tenth to the time, which a process that is about to end can spare.
    pub leaks: bool,
}

impl Default for Choice {
    fn default() -> Choice {
        Choice { names: Vec::new(), budget: 12_000, source_roots: Vec::new(), leaks: false }
    }
}

/// `name` and `flags` are only shown.
pub fn explain(input: &[u8], name: &str, job: &Job, choice: &Choice, flags: &str) -> Result<String, Error> {
    let mut source = Source::read(input)?;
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
        input: name,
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
        let details = details(&source, job, &recording.functions, &chosen, &assembly, &histories, (choice, sources));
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
    input: &[u8],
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
    let mut source = Source::read(input)?;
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
    (choice, mut sources): (&Choice, Sources),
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
        if choice.leaks {
            std::mem::forget(report.events);
        }
    })?;
    details.into_iter().collect()
}
