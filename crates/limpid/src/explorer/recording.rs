//! One compilation, with what the explorer and `limpid diff` need to know of each function.

use std::any::Any;

use limpid_ir::GlobalId;
use limpid_object::{Line, Listing, Origin, PlacedFunction};
use limpid_observe::events::fast::Miss;
use limpid_observe::{Statistics, Topic};

use crate::Error;
use crate::driver::{self, Compiled, Job, Source, Watch};

pub struct RecordedFunction {
    pub id: GlobalId,
    pub name: String,
    pub statistics: Statistics,
    pub time: std::time::Duration,
    pub misses: Vec<Miss>,
    pub origins: Vec<Origin>,
    placed: PlacedFunction,
}

pub struct Recording<'m> {
    pub compiled: Compiled<'m>,
    pub functions: Vec<RecordedFunction>,
}

impl<'m> Recording<'m> {
    pub fn new(source: &'m Source, job: &Job) -> Result<Self, Error> {
        let mut watch = Watch { unfiltered: Topic::MISSES, every_function: true, ..Watch::default() };
        watch.interest.origins = true;
        watch.interest.timings = true;
        let mut functions = Vec::new();
        let compiled = driver::compile(source, &Job { watch, ..job.clone() }, &mut |report| {
            let misses = report.events.into_iter().filter_map(|event| Some(*(event as Box<dyn Any>).downcast().ok()?));
            functions.extend(report.placed.map(|placed| RecordedFunction {
                id: report.id,
                name: if report.name.is_empty() {
                    format!("(unnamed {})", report.id.0)
                } else {
                    report.name.to_owned()
                },
                statistics: report.statistics.clone(),
                time: report.timings.total(),
                misses: misses.collect(),
                origins: report.code.origins.clone(),
                placed,
            }));
        })?;
        Ok(Self { compiled, functions })
    }

    /// The assembly of the functions at `indices`, decoded from the very bytes of the object.
    pub fn assembly(&mut self, indices: &[usize]) -> Result<Vec<Vec<Line>>, Error> {
        let disassembler = self.compiled.disassembler()?;
        let mut listing = Listing::new(&mut self.compiled.image, &*disassembler);
        Ok(indices.iter().map(|&index| listing.lines(self.functions[index].placed)).collect())
    }
}
