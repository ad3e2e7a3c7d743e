//! Compiles a whole module: functions on any thread, merged in the module's order.
//!
//! Bytes, counters, events and the first error are the same for any number of threads. A panic becomes an error that
//! names the function.

mod addressing;
mod demand_list;
mod demands;
mod diagnostics;
mod in_memory;
pub mod inspect;
mod job;
mod loading;
mod machine_ir;
mod merge;
mod on_demand;
mod optimize;
mod optimizer_target;
mod parallel;
mod source;
mod target;
#[cfg(feature = "explorer")]
mod tracer;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use limpid_ir::GlobalId;
use limpid_object::image::Image;
use limpid_object::{AssemblyError, Compression, Destination, Disassembler};
use limpid_observe::{Statistics, Timings};
use limpid_platform::Arch;
use limpid_target::{AsmSyntax, Options};

pub use demand_list::list_demands;
pub use diagnostics::WarningKind;
pub use job::{CodeModel, Job, Watch};
pub use loading::{Loading, check_platform, keep_only};
pub use merge::FunctionReport;
pub use on_demand::OnDemand;
pub use optimize::{Optimizer, optimize};
pub use source::Source;
pub use target::{HOST_TRIPLE, host_platform, host_processor, is_for_host_system, pass_names, platform};
#[cfg(feature = "explorer")]
pub use tracer::Tracer;

pub use crate::flags::apply_one as apply_flag;
use crate::{Error, ErrorKind, Format};
use diagnostics::Diagnostic;
use merge::Merger;

/// Hears of each function, in order, if the job watches anything.
pub type Listener<'a> = &'a mut (dyn FnMut(FunctionReport) + Send);

/// A module that is compiled, and not yet written.
pub struct Compiled<'m> {
    pub image: Image<'m>,
    dwo: Option<Image<'m>>,
    /// What is written in place of `image`, if the compilation stopped early.
    machine_ir: Option<String>,
    pub statistics: Statistics,
    pub timings: Timings,
    pub warnings: Vec<String>,
    /// A line for each function, if the job asks for them.
    pub stack_usage: String,
    /// Whether assembly included a file, so that the module alone does not decide the output.
    pub reads_files: bool,
    /// The job's options, with what the module adds to them.
    pub options: Options,
    format: Format,
    debug_compression: Option<Compression>,
}

pub fn compile<'m>(source: &'m Source, job: &Job, listener: Listener) -> Result<Compiled<'m>, Error> {
    let mut diagnostics = Vec::new();
    let outcome =
        guarded(|| compile_unguarded(source, job, listener, &mut diagnostics)).map_err(|error| match error.kind() {
            // The code generator trusts its input, so invalid IR can look like a bug.
            ErrorKind::Internal if error.function().is_none() => {
                guarded(|| source.verify_module()).err().unwrap_or(error)
            }
            _ => error,
        });
    job.warnings.apply(outcome, &diagnostics).map(|(compiled, warnings)| Compiled { warnings, ..compiled })
}

fn compile_unguarded<'m>(
    source: &'m Source,
    job: &Job,
    listener: Listener,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Compiled<'m>, Error> {
    let module = source.module();
    let mut warnings = Vec::new();
    let options = target::resolve(job, module, &mut warnings)?;
    diagnostics.extend(warnings.into_iter().map(Diagnostic::ignored_option));
    let mut timings = Timings::default();
    timings.merge(&source.timings);
    if job.verifies(source) {
        timed(&mut timings, "verify", || source.verify_module())?;
    }
    let mut merger = timed(&mut timings, "object", || Merger::new(source, job, &options, listener))?;
    let wanted = |&id: &GlobalId| module[id].is_emitted() || job.verifies(source);
    let mut functions: Vec<GlobalId> = module.definitions().filter(wanted).collect();
    let deferred = loading::take_deferred(source, job, &mut functions)?;
    let totals = parallel::compile_functions(source, job, &options, &functions, &mut merger);
    diagnostics.append(&mut merger.diagnostics);
    let totals = totals?;
    merger.add_stubs(&deferred)?;
    demands::check_callees(module)?;
    let stack_usage = merger.stack_usage.take().unwrap_or_default();
    let reads_files = merger.reads_files;
    let machine_ir = merger.machine_ir.take();
    let (mut image, dwo, mut statistics) = match machine_ir {
        Some(_) => (Image::empty(options.platform), None, merger.statistics),
        None => timed(&mut timings, "object", || merger.finish())?,
    };
    if job.forbids_relaxation {
        image.forbid_relaxation();
    }
    statistics.merge(&source.statistics);
    statistics.merge(&totals.statistics);
    timings.merge(&totals.timings);
    Ok(Compiled {
        image,
        dwo,
        machine_ir,
        statistics,
        timings,
        warnings: Vec::new(),
        stack_usage,
        reads_files,
        options,
        format: job.format,
        debug_compression: job.debug_compression,
    })
}

impl Compiled<'_> {
    pub fn disassembler(&self) -> Result<Box<dyn Disassembler>, Error> {
        Ok(target::backend(&self.options)?.disassembler())
    }

    pub fn write(&mut self, out: &mut dyn Destination) -> Result<(), Error> {
        let cannot_write = |error| Error::io("write the output", &error);
        guarded(|| match self.format {
            Format::Nothing => Ok(()),
            _ if let Some(text) = &self.machine_ir => out.write_all(text.as_bytes()).map_err(cannot_write),
            Format::Object => self.image.write_object(self.debug_compression, out).map_err(cannot_write),
            Format::Assembly => {
                let preamble = match (self.options.platform.arch, self.options.asm_syntax) {
                    (Arch::X86_64, AsmSyntax::Intel) => "\t.intel_syntax noprefix\n",
                    (Arch::AArch64, _) => limpid_aarch64::decode::PREAMBLE,
                    _ => "",
                };
                let disassembler = self.disassembler()?;
                self.image.write_assembly(&*disassembler, preamble, out).map_err(|error| match error {
                    AssemblyError::Unprintable(cause) => Error::new(ErrorKind::Unsupported, cause),
                    AssemblyError::Io(cause) => cannot_write(cause),
                })
            }
        })
    }

    /// Writes the `.dwo` file. As with `llc`, a module without debug info gets an empty one.
    pub fn write_dwo(&mut self, out: &mut dyn Destination) -> Result<(), Error> {
        let dwo = self.dwo.get_or_insert_with(|| Image::empty(self.options.platform));
        guarded(|| dwo.write_object(self.debug_compression, out).map_err(|error| Error::io("write the output", &error)))
    }
}

fn timed<T>(timings: &mut Timings, pass: &'static str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    timings.add(pass, start.elapsed());
    result
}

/// Turns a panic into an internal error. What `work` borrowed is not used for output afterwards.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(ErrorKind::Internal, message.unwrap_or("a panic")))
    })
}

fn codegen_error(error: &limpid_target::Error) -> Error {
    let kind = match error.kind() {
        limpid_target::ErrorKind::Unsupported => ErrorKind::Unsupported,
        limpid_target::ErrorKind::Invalid | limpid_target::ErrorKind::Limit => ErrorKind::InvalidInput,
        limpid_target::ErrorKind::Internal => ErrorKind::Internal,
    };
    Error::new(kind, error)
}

#[cfg(test)]
mod tests {
    use super::job::Watch;
    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_an_internal_error() {
        let ir: String = (0..300).map(|n| format!("define void @f{n}() {{\n  ret void\n}}\n")).collect();
        let source = Source::read(ir.as_bytes()).unwrap();
        for threads in [1, 4] {
            let job = Job { threads, watch: Watch { every_function: true, ..Watch::default() }, ..Job::default() };
            let error = compile(&source, &job, &mut |report| assert_ne!(report.name, "f200")).err().unwrap();
            assert_eq!((error.kind(), error.function()), (ErrorKind::Internal, Some("f200")));
        }
    }
}
