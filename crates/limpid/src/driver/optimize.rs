//! Runs the optimizer on a module that has been read, if the job asks for it.

use limpid_ir::{Detail, Function, Scope};
use limpid_opt::pipeline::{Annotator, Fault};
use limpid_opt::{FunctionReport, Level, Options, Pipeline};
use limpid_target::OptLevel;

use super::inspect::Verifier;
use super::{Job, Source, guarded};
use crate::{Error, ErrorKind};

#[derive(Clone, Debug, Default)]
pub struct Optimizer {
    /// `-optimize`: the standard pipeline of the job's level.
    pub is_enabled: bool,
    /// `-passes`, which needs no `-optimize`.
    pub pipeline: Option<Pipeline>,
    /// `-disable-passes`, by their first names.
    pub disabled: Vec<&'static str>,
    pub inline_threshold: Option<i32>,
    pub bisect_limit: Option<u64>,
    pub verifies_each: bool,
    /// Whether values and blocks keep their names even if nothing is watched.
    pub keeps_names: bool,
    pub annotate: Option<Annotator>,
}

/// Makes all changes that the job asks for before code generation.
pub fn optimize(source: &mut Source, job: &Job, listener: &mut dyn FnMut(FunctionReport)) -> Result<(), Error> {
    run_pipeline(source, job, listener)?;
    if let Some(loading) = job.loading {
        loading.prepare(&mut source.parsed.module);
    }
    Ok(())
}

fn run_pipeline(source: &mut Source, job: &Job, listener: &mut dyn FnMut(FunctionReport)) -> Result<(), Error> {
    let level = match job.codegen.level {
        OptLevel::O0 => Level::O0,
        OptLevel::O1 => Level::O1,
        OptLevel::O2 => Level::O2,
        OptLevel::O3 => Level::O3,
    };
    let optimizer = &job.optimizer;
    let Some(pipeline) = optimizer.pipeline.clone().or_else(|| optimizer.is_enabled.then(|| Pipeline::standard(level)))
    else {
        return Ok(());
    };
    if source.machine_ir.is_some() {
        return Err(Error::option("the optimizer cannot run on machine IR"));
    }
    let pipeline = pipeline.without(&optimizer.disabled);
    // The passes know only our targets' layouts, and inlining could hide a demand that must be refused.
    super::target::resolve(job, source.module(), &mut Vec::new())?;
    if job.verifies(source) {
        guarded(|| source.verify_module())?;
    }
    let is_watched = !(job.watch.interest.topics | job.watch.unfiltered).is_empty();
    let options = Options {
        level: pipeline.level.unwrap_or(level),
        target: super::optimizer_target::describe(job, source.module()),
        inline_threshold: optimizer.inline_threshold,
        threads: job.threads,
        detail: Detail { names: optimizer.keeps_names || is_watched, ..Detail::ALL },
        verifies_input: job.verifies(source) && !source.is_text,
        verifies_each: optimizer.verifies_each,
        bisect_limit: optimizer.bisect_limit,
        interest: job.watch.interest.clone(),
        watched: job.watch.functions.clone(),
        unfiltered: job.watch.unfiltered,
        annotate: optimizer.annotate,
    };
    let parsed = &mut source.parsed;
    let optimized = guarded(|| {
        limpid_opt::optimize(&mut parsed.module, &*parsed.bodies, &pipeline, &options, listener).map_err(|error| {
            let cause = match error.fault {
                Fault::Read(cause) => Error::reading(cause),
                Fault::Invalid(message) => Error::invalid(message),
                Fault::Unsupported(message) => Error::new(ErrorKind::Unsupported, message),
                Fault::Internal(message) => Error::new(ErrorKind::Internal, message),
            };
            cause.in_function(&error.function)
        })
    });
    let optimized = optimized
        .map_err(|error| if error.kind() == ErrorKind::Internal { second_opinion(source, error) } else { error })?;
    source.timings.merge(&optimized.timings);
    source.statistics.merge(&optimized.statistics);
    source.parsed.bodies = Box::new(optimized);
    source.is_text = false;
    Ok(())
}

/// The optimizer trusts its input, so before an error is called a bug, the verifier has its say.
fn second_opinion(source: &Source, error: Error) -> Error {
    // The passes have changed the module, to which the input's bodies no longer fit.
    let Ok(source) = Source::read(source.input) else { return error };
    let module = source.module();
    let Some(id) = error.function().and_then(|name| module.find_global(name.as_bytes())) else { return error };
    let verdict = guarded(|| {
        let mut function = Function::default();
        source.decoder(Detail::ALL).decode(id, &mut function).map_err(Error::reading)?;
        Verifier::default().check(Scope::new(module, &function))
    });
    let verdict = verdict.err().filter(|verdict| verdict.kind() != ErrorKind::Internal);
    verdict.map_or(error, |verdict| verdict.in_function(module.name(id)))
}
