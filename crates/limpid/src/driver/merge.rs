//! Takes compiled functions in the module's order, and builds the object from them.

use limpid_codegen::Options;
use limpid_ir::{GlobalId, Module};
use limpid_object::image::Image;
use limpid_object::{DebugInfo, FunctionCode, ObjectBuilder, ObjectOptions, PlacedFunction};
use limpid_observe::{Event, Statistics, Timings};

use super::diagnostics::{Diagnostic, write_stack_usage};
use super::worker::{Observed, Unit};
use super::{Job, Listener, Source, codegen_error, target};
use crate::{Error, Format};

/// What was recorded while one function compiled.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the commands listen"))]
pub struct FunctionReport<'a> {
    pub id: GlobalId,
    pub name: &'a str,
    pub statistics: &'a Statistics,
    pub timings: &'a Timings,
    pub events: Vec<Box<dyn Event>>,
    pub code: &'a FunctionCode,
    /// `None` if it failed to compile, in which case the events show how far it got.
    pub placed: Option<PlacedFunction>,
}

pub struct Merger<'m, 'l> {
    module: &'m Module,
    builder: ObjectBuilder<'m>,
    debug_info: Option<DebugInfo<'m>>,
    listener: Listener<'l>,
    /// The sums of what was reported function by function.
    statistics: Statistics,
    pub diagnostics: Vec<Diagnostic>,
    /// Only if the job asks for it.
    pub stack_usage: Option<String>,
}

impl<'m, 'l> Merger<'m, 'l> {
    pub fn new(source: &'m Source, job: &Job, options: &Options, listener: Listener<'l>) -> Result<Self, Error> {
        let module = source.module();
        let object_options = ObjectOptions {
            machine: options.machine,
            position_independent: options.is_pic(),
            function_sections: job.function_sections,
            data_sections: job.data_sections,
            no_zeros_in_bss: job.no_zeros_in_bss,
            emulated_tls: options.emulated_tls,
            large_data_threshold: options.large_data_threshold,
            assembly: job.format == Format::Assembly,
        };
        let mut builder = ObjectBuilder::new(module, object_options).map_err(Error::invalid)?;
        if !module.asm.trim_ascii().is_empty() {
            let mut code = FunctionCode::default();
            target::backend(options)?.assemble_module(module, &mut code).map_err(|error| codegen_error(&error))?;
            builder.add_module_assembly(&code).map_err(Error::invalid)?;
        }
        let debug_info = DebugInfo::new(module, &mut builder.image, job.split_dwarf());
        Ok(Self {
            module,
            builder,
            debug_info,
            listener,
            statistics: Statistics::default(),
            diagnostics: Vec::new(),
            stack_usage: job.watch.stack_usage.then(String::new),
        })
    }

    /// `timings` takes the function's own, if it has them.
    pub fn add(&mut self, id: GlobalId, unit: &mut Unit, total_timings: &mut Timings) -> Result<(), Error> {
        let observed = unit.observed.take();
        let placed = match unit.error.take() {
            Some(error) => Err(error),
            None if !self.module[id].is_emitted() => return Ok(()),
            None => self.builder.add_function(id, &unit.code).map_err(Error::invalid),
        };
        self.diagnostics.append(&mut unit.diagnostics);
        if let Some(lines) = &mut self.stack_usage {
            write_stack_usage(self.module, id, unit.subprogram, unit.code.stack, lines);
        }
        if let (Some(debug_info), &Ok(placed)) = (&mut self.debug_info, &placed) {
            debug_info.add_function(placed, &unit.debug_info);
        }
        if let Some(observed) = observed {
            let Observed { statistics, timings, events } = *observed;
            self.statistics.merge(&statistics);
            total_timings.merge(&timings);
            let (name, placed) = (&String::from_utf8_lossy(self.module.name(id)), placed.as_ref().ok().copied());
            let (statistics, timings) = (&statistics, &timings);
            (self.listener)(FunctionReport { id, name, statistics, timings, events, code: &unit.code, placed });
        }
        placed.map(drop)
    }

    /// The object, the `.dwo` file if there is one, and the counters.
    pub fn finish(self) -> Result<(Image<'m>, Option<Image<'m>>, Statistics), Error> {
        let mut image = self.builder.finish().map_err(Error::invalid)?;
        let dwo = self.debug_info.and_then(|debug_info| debug_info.finish(&mut image));
        Ok((image, dwo, self.statistics))
    }
}
