//! Takes compiled functions in the module's order, and builds the object from them.

use limpid_ir::{GlobalId, Module};
use limpid_object::image::Image;
use limpid_object::{DebugInfo, FunctionCode, ObjectBuilder, ObjectOptions, PlacedFunction};
use limpid_observe::{Event, Statistics, Timings};
use limpid_target::Options;

use super::diagnostics::{Diagnostic, write_stack_usage};
use super::machine_ir::MachineIr;
use super::worker::{Observed, Unit};
use super::{Job, Listener, Loading, Source, codegen_error, target};
use crate::{Error, Format};

/// What was recorded while one function compiled.
pub struct FunctionReport<'a> {
    pub id: GlobalId,
    pub name: &'a str,
    pub statistics: &'a Statistics,
    pub timings: &'a Timings,
    pub events: Vec<Box<dyn Event>>,
    pub code: &'a FunctionCode,
    /// `None` if it stopped early or failed to compile, in which case the events show how far it got.
    pub placed: Option<PlacedFunction>,
}

pub struct Merger<'m, 'l> {
    module: &'m Module,
    builder: ObjectBuilder<'m>,
    debug_info: Option<DebugInfo<'m>>,
    listener: Listener<'l>,
    /// How many functions are merged, and how many were before a restart.
    merged: usize,
    reported: usize,
    /// The sums of what was reported function by function.
    pub statistics: Statistics,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether assembly has included a file.
    pub reads_files: bool,
    /// Only if the job asks for it.
    pub stack_usage: Option<String>,
    /// The output, if the compilation stops early. The object then stays empty.
    pub machine_ir: Option<String>,
}

pub fn object_options(job: &Job, options: &Options) -> ObjectOptions {
    ObjectOptions {
        platform: options.platform,
        position_independent: options.is_pic(),
        function_sections: options.function_sections,
        data_sections: job.data_sections,
        no_zeros_in_bss: job.no_zeros_in_bss,
        large_data_threshold: options.large_data_threshold,
        assembly: job.format == Format::Assembly,
        entry_stubs: job.loading.is_some_and(Loading::has_stubs),
    }
}

impl<'m, 'l> Merger<'m, 'l> {
    pub fn new(source: &'m Source, job: &Job, options: &Options, listener: Listener<'l>) -> Result<Self, Error> {
        let module = source.module();
        let (builder, debug_info, assembly) = Self::start(module, job, options)?;
        Ok(Self {
            module,
            builder,
            debug_info,
            listener,
            reported: 0,
            merged: 0,
            statistics: Statistics::default(),
            diagnostics: assembly.warnings.iter().cloned().map(Diagnostic::from_assembly).collect(),
            reads_files: assembly.reads_files,
            stack_usage: job.watch.stack_usage.then(String::new),
            machine_ir: MachineIr::of(source, options)?.map(|it| it.preamble()).transpose()?.flatten(),
        })
    }

    /// Forgets the functions so far. The listener does not hear of them again.
    pub fn restart(&mut self, job: &Job, options: &Options) -> Result<(), Error> {
        let assembly;
        (self.builder, self.debug_info, assembly) = Self::start(self.module, job, options)?;
        self.diagnostics.truncate(assembly.warnings.len());
        self.reported = std::mem::take(&mut self.merged);
        self.statistics = Statistics::default();
        self.stack_usage.iter_mut().for_each(String::clear);
        Ok(())
    }

    /// Makes an object that holds the module's own assembly, and returns that assembly too.
    fn start(
        module: &'m Module,
        job: &Job,
        options: &Options,
    ) -> Result<(ObjectBuilder<'m>, Option<DebugInfo<'m>>, FunctionCode), Error> {
        let mut builder = ObjectBuilder::new(module, object_options(job, options)).map_err(Error::invalid)?;
        let mut code = FunctionCode::default();
        if !module.asm.trim_ascii().is_empty() {
            target::backend(options)?.assemble_module(module, &mut code).map_err(|error| codegen_error(&error))?;
            builder.add_module_assembly(&code).map_err(Error::invalid)?;
        }
        let debug_info = DebugInfo::new(module, &mut builder.image, job.split_dwarf());
        Ok((builder, debug_info, code))
    }

    /// `timings` takes the function's own, if it has them.
    pub fn add(&mut self, id: GlobalId, unit: &mut Unit, total_timings: &mut Timings) -> Result<(), Error> {
        let observed = unit.observed.take();
        self.merged += 1;
        self.reads_files |= unit.code.reads_files;
        let placed = match unit.error.take() {
            Some(error) => Err(error),
            None if !self.module[id].is_emitted() => return Ok(()),
            None if let Some(text) = &mut self.machine_ir => {
                text.push_str(&unit.machine_ir);
                Ok(None)
            }
            None => self.builder.add_function(id, &unit.code).map(Some).map_err(Error::invalid),
        };
        self.diagnostics.append(&mut unit.diagnostics);
        self.diagnostics.extend(unit.code.warnings.drain(..).map(Diagnostic::from_assembly));
        if let Some(lines) = self.stack_usage.as_mut().filter(|_| self.machine_ir.is_none()) {
            write_stack_usage(self.module, id, unit.subprogram, unit.code.stack, lines);
        }
        if let (Some(debug_info), &Ok(Some(placed))) = (&mut self.debug_info, &placed) {
            debug_info.add_function(placed, &unit.debug_info);
        }
        if let Some(observed) = observed {
            let Observed { statistics, timings, events } = *observed;
            self.statistics.merge(&statistics);
            total_timings.merge(&timings);
            let name = &String::from_utf8_lossy(self.module.name(id));
            let placed = placed.as_ref().ok().copied().flatten();
            let statistics = &statistics;
            let timings = &timings;
            if self.merged > self.reported {
                (self.listener)(FunctionReport { id, name, statistics, timings, events, code: &unit.code, placed });
            }
        }
        placed.map(drop)
    }

    /// Gives addresses to functions that are compiled later.
    pub fn add_stubs(&mut self, functions: &[GlobalId]) -> Result<(), Error> {
        self.builder.add_stubs(functions).map_err(Error::invalid)
    }

    /// The object, the `.dwo` file if there is one, and the counters.
    pub fn finish(self) -> Result<(Image<'m>, Option<Image<'m>>, Statistics), Error> {
        let mut image = self.builder.finish().map_err(Error::invalid)?;
        let dwo = self.debug_info.and_then(|debug_info| debug_info.finish(&mut image));
        Ok((image, dwo, self.statistics))
    }
}
