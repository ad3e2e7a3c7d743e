//! Runs a pipeline on a module.
//!
//! A pipeline is a list of stages. One over functions runs on many threads: each function is loaded, goes through all
//! the stage's passes while it is in the cache, and is stored densely again. One over the module has it to itself.

mod context;
mod parse;
mod queue;
mod stages;
mod table;
mod worker;

pub use context::{Context, source_location};
pub use parse::Pipeline;
pub use table::{PASSES, Pass};

use std::marker::PhantomData;

use limpid_ir::{Bodies, BodyDecoder, Detail, Function, GlobalId, Module, Scope};
use limpid_observe::{Event, Interest, Observer, Statistics, Timings, Topic};

use crate::ipo::{self, Unit};
use stages::{Records, Stages};
use table::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
    Os,
    Oz,
}

impl Level {
    /// From `O2` and the like.
    pub fn from_name(name: &str) -> Option<Level> {
        [Level::O0, Level::O1, Level::O2, Level::O3, Level::Os, Level::Oz]
            .into_iter()
            .find(|level| format!("{level:?}") == name)
    }

    /// From 0 to 3.
    pub fn speed(self) -> u8 {
        match self {
            Level::Os | Level::Oz => 2,
            level => level as u8,
        }
    }
}

pub type Annotator = fn(Scope<'_>) -> Box<dyn Event>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Steers thresholds. The pipeline says which passes run.
    pub level: Level,
    pub target: crate::target::Target,
    pub inline_threshold: Option<i32>,
    /// 0 leaves it to the module's size and the number of cores.
    pub threads: usize,
    /// What is decoded, and so kept.
    pub detail: Detail,
    pub verifies_input: bool,
    pub verifies_each: bool,
    /// How many runs of optional passes on functions are allowed.
    pub bisect_limit: Option<u64>,
    pub interest: Interest,
    /// The functions that `interest`'s topics apply to. Empty means all.
    pub watched: Vec<String>,
    /// Topics that apply to every function.
    pub unfiltered: Topic,
    /// Makes an event that follows each snapshot of a pass over functions.
    pub annotate: Option<Annotator>,
}

impl Options {
    fn topics_for(&self, function: &[u8]) -> Topic {
        let is_watched = self.watched.is_empty() || self.watched.iter().any(|name| name.as_bytes() == function);
        self.unfiltered | if is_watched { self.interest.topics } else { Topic::empty() }
    }
}

#[derive(Debug)]
pub enum Fault<E> {
    Read(E),
    Invalid(String),
    Unsupported(String),
    Internal(String),
}

#[derive(Debug)]
pub struct Error<E> {
    /// As the module was given.
    pub id: GlobalId,
    pub function: Box<[u8]>,
    pub fault: Fault<E>,
}

/// What the passes said about one function, which may be gone by now.
pub struct FunctionReport {
    pub name: String,
    /// In the module as it was given, and in the optimized one.
    pub source_id: GlobalId,
    pub id: Option<GlobalId>,
    pub events: Vec<Box<dyn Event>>,
}

/// The bodies of an optimized module, and what was recorded meanwhile.
pub struct Optimized<E> {
    functions: Vec<Option<Box<Function>>>,
    pub statistics: Statistics,
    pub timings: Timings,
    error: PhantomData<fn() -> E>,
}

/// Changes `module`, whose bodies are then the result's. `listener` hears of each function that has events, in order,
/// even if there is an error.
pub fn optimize<E: Send>(
    module: &mut Module,
    source: &dyn Bodies<Error = E>,
    pipeline: &Pipeline,
    options: &Options,
    listener: &mut dyn FnMut(FunctionReport),
) -> Result<Optimized<E>, Error<E>> {
    let mut totals = Observer::default();
    totals.interest.timings = options.interest.timings;
    let names: Vec<limpid_ir::Span> = module.globals.values().map(|global| global.name).collect();
    let records = Records { totals, events: Default::default(), error: None };
    let mut stages = Stages { unit: Unit::new(module), options, records, bisection: 0.into() };
    run_stages(&mut stages, source, pipeline);
    let Stages { unit, records: Records { mut totals, events, error }, .. } = stages;
    totals.enter("compact");
    let (functions, ids) = if error.is_none() { ipo::compact(unit) } else { Default::default() };
    totals.stop_clock();
    let mut events: Vec<_> = events.into_iter().collect();
    events.sort_by_key(|each| each.0);
    for (id, events) in events {
        let name = String::from_utf8_lossy(module.text(names[id.0 as usize])).into_owned();
        listener(FunctionReport { name, source_id: id, id: ids.get(id.0 as usize).copied().flatten(), events });
    }
    let Observer { statistics, timings, .. } = totals;
    error.map_or(Ok(Optimized { functions, statistics, timings, error: PhantomData }), Err)
}

fn run_stages<E: Send>(stages: &mut Stages<'_, '_, E>, source: &dyn Bodies<Error = E>, pipeline: &Pipeline) {
    let mut is_decoded = false;
    for (index, passes) in pipeline.stages.iter().enumerate() {
        let (first, is_bottom_up) =
            (passes[0].pass, passes.iter().any(|step| matches!(step.pass.kind, Kind::BottomUp(_))));
        if !matches!(first.kind, Kind::Declarations(_)) && !std::mem::replace(&mut is_decoded, true) {
            let is_merged = matches!(first.kind, Kind::Function(_)) && !is_bottom_up;
            let next = pipeline.stages.get(index + usize::from(is_merged));
            stages.decode(
                source,
                if is_merged { passes } else { &[] },
                next.is_some_and(|next| next[0].pass.name() == "globaldce"),
            );
            if is_merged {
                continue;
            }
        }
        if stages.records.error.is_some() {
            return;
        }
        match first.kind {
            Kind::Function(_) | Kind::BottomUp(_) => stages.run(passes, is_bottom_up),
            Kind::Module(run) | Kind::Declarations(run) => {
                stages.records.totals.enter(first.name());
                run(&mut stages.unit, &mut stages.records.totals);
                stages.records.totals.stop_clock();
                stages.after_module_pass(first);
            }
        }
    }
    if !is_decoded {
        stages.decode(source, &[], false);
    }
}

impl<E> Bodies for Optimized<E> {
    type Error = E;

    fn decoder<'a>(&'a self, _: &'a Module, _: Detail) -> Box<dyn BodyDecoder<Error = E> + 'a> {
        Box::new(self)
    }

    fn size(&self, function: GlobalId) -> usize {
        self.functions[function.0 as usize].as_ref().map_or(0, |function| function.insts.len() * 8)
    }
}

impl<E> BodyDecoder for &Optimized<E> {
    type Error = E;

    fn decode(&mut self, function: GlobalId, into: &mut Function) -> Result<(), E> {
        into.clone_from(self.functions[function.0 as usize].as_ref().expect("the function has a body"));
        Ok(())
    }
}
