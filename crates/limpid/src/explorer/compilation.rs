//! One compilation, held in memory for the explorer's and `limpid diff`'s questions.
//!
//! The module is compiled once for the counters and the code. A function's detail comes from compiling it again with
//! every event on, which gives the same code, since watching changes nothing.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;

#[cfg(feature = "cli")]
use limpid_explorer::diff;
use limpid_explorer::heat::{Heat, Profile};
use limpid_explorer::{
    AssemblyLine, Names, Notice, Report, Sources, Summary, Traced, annotate, assembly, detail, history,
};
use limpid_ir::{Detail, Function, GlobalId, Scope};
use limpid_object::{FunctionCode, Listing, PlacedFunction};
use limpid_observe::statistics::Row;
use limpid_observe::{Event, Timings, Topic};
use limpid_properties::{Property, Set, Thresholds, analyse};

use crate::Error;
use crate::driver::{self, Compiled, Job, Source, Tracer, Watch};

/// The bytes that a function's history may take for each IR instruction that is left of it.
const HISTORY_BYTES_PER_INST: usize = 300;
/// The bytes that the histories share, where that gives one more.
const HISTORY_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The input's name and the flags, which are only shown.
    pub name: &'a str,
    pub flags: &'a str,
    pub job: &'a Job,
    pub source_roots: &'a [PathBuf],
    pub profile: Option<&'a Profile>,
}

struct Emitted {
    id: GlobalId,
    code: FunctionCode,
    placed: PlacedFunction,
}

/// Its functions are known by their indices among those that have code.
pub struct Compilation<'a> {
    pub functions: Vec<Summary>,
    pub names: Names,
    pub notices: Vec<Notice>,
    counters: Vec<Row>,
    timings: Timings,
    emitted: Vec<Emitted>,
    heats: Vec<Option<&'a Heat>>,
    input: &'a [u8],
    setting: Setting<'a>,
    source: &'a Source<'a>,
    listing: Listing<'a>,
    tracer: Tracer<'a>,
    sources: Sources,
}

impl Compilation<'_> {
    /// Compiles `input`, and lends the result to `work`.
    pub fn with<R>(
        input: &[u8],
        setting: Setting,
        work: impl FnOnce(&mut Compilation) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if setting.job.codegen.passes.stops_early() {
            return Err(Error::option("-stop-after and -run-pass leave no code to explain"));
        }
        let mut source = Source::read(input)?;
        driver::optimize(&mut source, setting.job, &mut |_| ())?;
        let source = &source;
        let (mut compiled, mut functions, emitted) = record(source, setting.job)?;
        let disassembler = compiled.disassembler()?;
        let code = functions.iter().zip(&emitted).map(|(function, emitted)| (function.name.as_str(), &emitted.code));
        let (heats, notices) = match setting.profile {
            Some(profile) => profile.attribute(code, &*disassembler),
            None => (vec![None; functions.len()], Vec::new()),
        };
        functions.iter_mut().zip(&heats).for_each(|(function, heat)| function.heat = heat.map(|heat| heat.total));

        let mut watch = Watch::default();
        watch.interest.topics = Topic::all();
        watch.interest.sorted_dags = true;
        let traced_job = Job { watch, ..setting.job.clone() };
        work(&mut Compilation {
            names: Names::new(functions.iter().map(|function| function.name.as_str())),
            functions,
            notices,
            counters: compiled.statistics.rows(),
            timings: compiled.timings,
            emitted,
            heats,
            input,
            setting,
            source,
            listing: Listing::new(&mut compiled.image, &*disassembler),
            tracer: Tracer::new(source, &traced_job, &compiled.options),
            sources: Sources::new(setting.source_roots),
        })
    }

    pub fn report<'r>(&'r self, chosen: &'r [usize], budget: Option<usize>) -> Report<'r> {
        Report {
            input: self.setting.name,
            flags: self.setting.flags,
            is_log: false,
            counters: &self.counters,
            timings: &self.timings,
            functions: &self.functions,
            names: &self.names,
            chosen,
            budget,
            notices: &self.notices,
            profile: self.setting.profile,
        }
    }

    /// Everything that happens as the function compiles.
    pub fn events(&mut self, index: usize) -> Result<Vec<Box<dyn Event>>, Error> {
        self.tracer.trace(self.emitted[index].id)
    }

    /// Decoded from the very bytes of the object.
    fn assembly(&mut self, index: usize) -> Vec<AssemblyLine> {
        let Emitted { code, placed, .. } = &self.emitted[index];
        assembly(self.listing.lines(*placed), &code.origins, self.heats[index])
    }

    /// The JSON text of a function's `Detail`.
    pub fn detail(&mut self, index: usize) -> Result<String, Error> {
        let events = self.events(index)?;
        let mut function = Function::default();
        self.source.decoder(Detail::ALL).decode(self.emitted[index].id, &mut function).map_err(Error::reading)?;
        let scope = Some(Scope::new(self.source.module(), &function));
        Ok(detail(&Traced { scope, events: &events, assembly: &self.assembly(index) }, &mut self.sources))
    }

    /// What the optimizer did to each of `chosen`, if it ran on it. That takes running it again, on the whole module.
    pub fn histories(&mut self, chosen: &[usize]) -> Result<Vec<Option<String>>, Error> {
        let chosen = Vec::from_iter(chosen.iter().map(|&index| &self.functions[index]));
        if !chosen.iter().any(|function| function.has_history) {
            return Ok(vec![None; chosen.len()]);
        }
        let mut watch = Watch { functions: chosen.iter().map(|it| it.name.clone()).collect(), ..Watch::default() };
        watch.interest.topics = Topic::IR | Topic::REMARKS;
        watch.interest.only_changes = true;
        let mut job = Job { watch, ..self.setting.job.clone() };
        job.optimizer.annotate = Some(annotate);
        let mut source = Source::read(self.input)?;
        let mut events = HashMap::new();
        driver::optimize(&mut source, &job, &mut |report| drop(events.insert(report.name, report.events)))?;
        let histories = chosen.iter().map(|function| {
            let allowance = (HISTORY_BYTES_PER_INST * function.instructions).max(HISTORY_BYTES / chosen.len());
            Some(history(source.module(), events.get(&function.name)?, allowance, &mut self.sources))
        });
        Ok(histories.collect())
    }

    /// What a comparison needs of the module, and of the functions at `indices`.
    #[cfg(feature = "cli")]
    pub fn run(&mut self, indices: impl Iterator<Item = usize>) -> diff::Run {
        let counters = |rows: &[Row]| rows.iter().map(|row| (row.key(), row.value)).collect();
        let label = format!("{} {}", self.setting.name, self.setting.flags).trim_end().to_owned();
        let mut run = diff::Run { label, counters: counters(&self.counters), ..diff::Run::default() };
        let mut meanings = diff::Meanings::new(self.source.module());
        for index in indices {
            let lines = meanings.listing(self.assembly(index), &self.emitted[index].code);
            let function = &self.functions[index];
            run.functions.insert(function.name.clone(), counters(&function.counters));
            run.listings.insert(function.name.clone(), vec![("Assembly".to_owned(), lines)]);
        }
        run
    }
}

fn record<'m>(source: &'m Source, job: &Job) -> Result<(Compiled<'m>, Vec<Summary>, Vec<Emitted>), Error> {
    let mut watch = Watch { unfiltered: Topic::MISSES, every_function: true, ..Watch::default() };
    watch.interest.origins = true;
    watch.interest.timings = true;
    let mut functions = Vec::new();
    let mut emitted = Vec::new();
    let compiled = driver::compile(source, &Job { watch, ..job.clone() }, &mut |report| {
        let Some(placed) = report.placed else { return };
        let misses = report.events.into_iter().filter_map(|event| Some(*(event as Box<dyn Any>).downcast().ok()?));
        functions.push(Summary {
            name: if report.name.is_empty() { format!("(unnamed {})", report.id.0) } else { report.name.to_owned() },
            counters: report.statistics.rows(),
            time: report.timings.total(),
            misses: misses.collect(),
            has_history: job.optimizer.is_enabled || job.optimizer.pipeline.is_some(),
            ..Summary::default()
        });
        emitted.push(Emitted { id: report.id, code: report.code.clone(), placed });
    })?;

    let module = source.module();
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if job.threads == 0 { threads } else { job.threads };
    let rows = analyse(source.parsed(), Set::Detailed, &Thresholds::default(), threads).map_err(Error::reading)?;
    let rows = module.definitions().zip(rows.iter()).filter(|&(id, _)| module[id].is_emitted());
    let size = Property::find("TotalInstructionCount").expect("it is one of LLVM's").index();
    for (function, (_, (_, values))) in functions.iter_mut().zip(rows) {
        function.instructions = values[size] as usize;
        function.properties = values.to_vec();
    }
    Ok((compiled, functions, emitted))
}
