//! Compiles single functions for their events alone, each in a time that does not depend on the rest of the module.

use limpid_ir::GlobalId;
use limpid_observe::Event;
use limpid_target::Options;

use super::worker::{Unit, Worker};
use super::{Job, Source, guarded};
use crate::Error;

pub struct Tracer<'a> {
    source: &'a Source<'a>,
    job: &'a Job,
    options: &'a Options,
    worker: Option<Worker<'a>>,
}

impl<'a> Tracer<'a> {
    /// `options` are those of the module's compilation.
    pub fn new(source: &'a Source<'a>, job: &'a Job, options: &'a Options) -> Self {
        Self { source, job, options, worker: None }
    }

    pub fn trace(&mut self, function: GlobalId) -> Result<Vec<Box<dyn Event>>, Error> {
        let new_worker = || guarded(|| Worker::new(self.source, self.job, self.options));
        let mut worker = self.worker.take().map_or_else(new_worker, Ok)?;
        let mut unit = Unit::default();
        worker.compile(function, &mut unit);
        unit.error.map_or(Ok(()), Err)?;
        self.worker = Some(worker);
        Ok(unit.observed.map(|observed| observed.events).unwrap_or_default())
    }
}
