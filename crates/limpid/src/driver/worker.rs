//! One thread's work on one function: decode, verify, compile. Every buffer is reused for the next.

use std::any::Any;

use limpid_codegen::Backend;
use limpid_ir::metadata::{Field, kinds};
use limpid_ir::{Detail, Function, GlobalId, Inst, Md, Scope};
use limpid_lowering::ConstantIntrinsics;
use limpid_object::{Describer, FunctionCode, FunctionInfo};
use limpid_observe::events::fast::{Miss, SourceLocation};
use limpid_observe::{Counter, Event, Observer, Statistics, Timings, Topic};
use limpid_target::Options;

use super::demands::AttachmentKinds;
use super::diagnostics::{self, Diagnostic};
use super::inspect::{InstructionText, Verifier};
use super::machine_ir::MachineIr;
use super::source::Decoder;
use super::{Job, Source, codegen_error, guarded, target};
use crate::{Error, ErrorKind};

/// One function on its way from a worker to the merger.
#[derive(Default)]
pub struct Unit {
    pub code: FunctionCode,
    /// In place of the code, if the compilation stops early.
    pub machine_ir: String,
    pub debug_info: FunctionInfo,
    /// Only if the job reports functions one by one.
    pub observed: Option<Box<Observed>>,
    pub subprogram: Option<Md>,
    /// The merger takes them.
    pub diagnostics: Vec<Diagnostic>,
    pub error: Option<Error>,
}

pub struct Observed {
    pub statistics: Statistics,
    pub timings: Timings,
    pub events: Vec<Box<dyn Event>>,
}

pub struct Worker<'a> {
    source: &'a Source<'a>,
    job: &'a Job,
    backend: Box<dyn Backend + 'a>,
    machine_ir: Option<MachineIr<'a>>,
    decoder: Decoder<'a>,
    function: Function,
    verifier: Verifier,
    constant_intrinsics: Option<ConstantIntrinsics>,
    /// Only if the module has debug info.
    describer: Option<Describer>,
    forbids_calls: bool,
    attachment_kinds: AttachmentKinds,
    pub observer: Observer,
}

impl<'a> Worker<'a> {
    pub fn new(source: &'a Source<'a>, job: &'a Job, options: &'a Options) -> Result<Self, Error> {
        let debug = source.module().debug_units().next().is_some();
        let names = !job.watch.interest.topics.is_empty() || !job.watch.unfiltered.is_empty() || job.abort_on_miss > 0;
        // Attachments steer the optimizer, so whether they are read must not depend on what is watched.
        let detail = Detail { names, attachments: !options.uses_fast_isel(false), debug };
        let mut observer = Observer::default();
        observer.interest = job.watch.interest.clone();
        let forbids_calls = diagnostics::forbids_calls(source.module());
        observer.interest.origins |= debug || forbids_calls || observer.wants(Topic::VALUES);
        Ok(Self {
            source,
            job,
            backend: target::backend(options)?,
            machine_ir: MachineIr::of(source, options)?,
            decoder: source.decoder(detail),
            function: Function::default(),
            verifier: Verifier::default(),
            constant_intrinsics: ConstantIntrinsics::for_module(source.module()),
            describer: debug.then(Describer::default),
            forbids_calls,
            attachment_kinds: AttachmentKinds::default(),
            observer,
        })
    }

    /// After a unit with an error, the worker is not to be used again.
    pub fn compile(&mut self, id: GlobalId, unit: &mut Unit) {
        let name = self.source.module().name(id);
        self.observer.interest.topics = self.job.topics_for(name);
        unit.code.clear();
        unit.machine_ir.clear();
        let result = guarded(|| self.compile_unguarded(id, unit));
        unit.error = result.err().map(|error| self.second_opinion(id, error).in_function(name));
        self.observer.stop_clock();
        if self.job.reports() {
            let Observer { statistics, timings, events, .. } = &mut self.observer;
            let statistics = std::mem::take(statistics);
            let events = std::mem::take(events);
            unit.observed = Some(Box::new(Observed { statistics, timings: std::mem::take(timings), events }));
        }
        self.observer.events.clear();
    }

    fn compile_unguarded(&mut self, id: GlobalId, unit: &mut Unit) -> Result<(), Error> {
        let code = &mut unit.code;
        self.observer.enter("read bodies");
        self.decoder.decode(id, &mut self.function).map_err(Error::reading)?;
        let scope = Scope::new(self.source.module(), &self.function);
        // The reader of text has verified it already.
        if self.job.verifies(self.source) && !self.source.is_text {
            self.observer.enter("verify");
            self.verifier.check(scope)?;
        }
        if !scope.module[id].is_emitted() {
            return Ok(());
        }
        let signature = self.attachment_kinds.check(scope)?;
        self.observer.enter("code generation");
        if let Some(pass) = &mut self.constant_intrinsics {
            pass.lower(self.source.module(), &mut self.function, &mut self.observer);
        }
        let scope = Scope::new(self.source.module(), &self.function);
        let text = self.machine_ir.as_ref().map(|it| it.job(id, &mut unit.machine_ir)).transpose()?;
        if let Err(error) = self.backend.compile(scope, text, code, &mut self.observer) {
            return Err(self.pinpoint(codegen_error(&error), id, error.inst()));
        }
        if !unit.machine_ir.is_empty() {
            return Ok(());
        }
        code.signature = signature;
        code.associated = scope.function.own_attachments.iter().find(|it| it.0 == kinds::ASSOCIATED).map(|it| it.1);
        unit.subprogram = self.function.subprogram();
        if self.forbids_calls {
            // Without debug info to write, the body was read without its locations.
            let mut located = None;
            let locate = |inst| {
                let function = located.get_or_insert_with(|| self.decode_afresh(id).ok()).as_ref()?;
                source_location(Scope::new(scope.module, function), inst)
            };
            diagnostics::check_calls(scope, code, locate, &mut unit.diagnostics);
        }
        diagnostics::check_frame(scope, code.stack, &mut unit.diagnostics);
        if let Some(describer) = &mut self.describer {
            self.observer.enter("debug info");
            describer.describe(scope, code, &mut unit.debug_info);
        }
        self.observer.stop_clock();
        self.observer.count(Counter::NumFunctions);
        self.observer.add(Counter::NumCodeBytes, code.bytes.len() as u64);
        if self.observer.events.is_empty() { Ok(()) } else { self.describe_misses() }
    }

    /// Decodes a body again with everything in it, for a message.
    fn decode_afresh(&self, id: GlobalId) -> Result<Function, Error> {
        let mut function = Function::default();
        self.source.decoder(Detail::ALL).decode(id, &mut function).map_err(Error::reading)?;
        Ok(function)
    }

    /// Adds the text of the instruction at fault to an error, and its place in the source.
    fn pinpoint(&self, error: Error, id: GlobalId, inst: Option<Inst>) -> Error {
        let Some((inst, function)) = inst.and_then(|inst| Some((inst, self.decode_afresh(id).ok()?))) else {
            return error;
        };
        if inst.0 as usize >= function.insts.len() {
            return error;
        }
        let scope = Scope::new(self.source.module(), &function);
        error.at_instruction(InstructionText::new(scope).of(inst), source_location(scope, inst))
    }

    /// The code generator trusts its input, so before an error is called a bug, the verifier has its say.
    fn second_opinion(&self, id: GlobalId, error: Error) -> Error {
        if error.kind() != ErrorKind::Internal || self.job.verifies(self.source) {
            return error;
        }
        let verdict = guarded(|| {
            self.source.verify_module()?;
            let function = self.decode_afresh(id)?;
            Verifier::default().check(Scope::new(self.source.module(), &function))
        });
        verdict.err().filter(|verdict| verdict.kind() != ErrorKind::Internal).unwrap_or(error)
    }

    /// Gives each miss its instruction's text and source location, and applies `-fast-isel-abort`.
    fn describe_misses(&mut self) -> Result<(), Error> {
        let scope = Scope::new(self.source.module(), &self.function);
        let mut text = None;
        for event in &mut self.observer.events {
            let Some(miss) = (&mut **event as &mut dyn Any).downcast_mut::<Miss>() else { continue };
            miss.text = text.get_or_insert_with(|| InstructionText::new(scope)).of(Inst(miss.inst));
            miss.location = source_location(scope, Inst(miss.inst));
            let fatal_from = if miss.heading() == "FastISel missed" { 1 } else { 3 };
            if self.job.abort_on_miss >= fatal_from {
                return Err(Error::new(ErrorKind::Unsupported, miss.message(&String::from_utf8_lossy(scope.name()))));
            }
        }
        Ok(())
    }
}

pub fn source_location(scope: Scope, inst: Inst) -> Option<SourceLocation> {
    let location = scope.function.debug.location(inst)?;
    let file = scope.module.metadata.node(location.scope).node(Field::File)?.string(Field::Filename);
    Some(SourceLocation {
        file: String::from_utf8_lossy(file).into_owned(),
        line: location.line,
        column: location.column,
    })
}
