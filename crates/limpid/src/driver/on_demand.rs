//! Compiles a module's functions one at a time, in any order, each to an image of its own.

use limpid_ir::GlobalId;
use limpid_object::image::Image;
use limpid_object::{ObjectBuilder, ObjectOptions};
use limpid_observe::{Event, Statistics};
use limpid_target::Options;

use super::merge::object_options;
use super::worker::{Unit, Worker};
use super::{Job, Source, guarded};
use crate::Error;

/// It keeps all that takes time in proportion to the module. After an error it is not to be used again.
pub struct OnDemand<'a> {
    job: &'a Job,
    worker: Worker<'a>,
    builder: ObjectBuilder<'a>,
    unit: Unit,
}

pub struct CompiledFunction<'a> {
    pub image: Image<'a>,
    pub statistics: Statistics,
    pub events: Vec<Box<dyn Event>>,
    pub warnings: Vec<String>,
}

impl<'a> OnDemand<'a> {
    /// `options` are those of the compilation that made the module's stubs.
    pub fn new(source: &'a Source<'a>, job: &'a Job, options: &'a Options) -> Result<Self, Error> {
        let object_options = ObjectOptions { entry_stubs: false, ..object_options(job, options) };
        let builder = ObjectBuilder::new(source.module(), object_options).map_err(Error::invalid)?;
        Ok(Self { job, worker: Worker::new(source, job, options)?, builder, unit: Unit::default() })
    }

    pub fn compile(&mut self, id: GlobalId) -> Result<CompiledFunction<'a>, Error> {
        let unit = &mut self.unit;
        self.worker.compile(id, unit);
        let image = match unit.error.take() {
            Some(error) => Err(error),
            None => guarded(|| self.builder.part(id, &unit.code).map_err(Error::invalid)),
        };
        let (image, warnings) = self.job.warnings.apply(image, &std::mem::take(&mut unit.diagnostics))?;
        let (statistics, events) = match unit.observed.take() {
            Some(observed) => (observed.statistics, observed.events),
            None => (std::mem::take(&mut self.worker.observer.statistics), Vec::new()),
        };
        Ok(CompiledFunction { image, statistics, events, warnings })
    }
}
