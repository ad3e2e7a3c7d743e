//! The [`Backend`] that every target shares: it finds each function's subtarget, and picks its tier.

use limpid_dag::{DagSelector, Lowering};
use limpid_fast::{FastTarget, FastTier, Outcome, SnippetCompiler};
use limpid_ir::{AttrKind, AttrSet, AttrSetId, Module, Scope};
use limpid_lowering::abi::CallLayout;
use limpid_machine::target::Target;
use limpid_machine::{Job, Pipeline, TextJob};
use limpid_mc::asm::Context;
use limpid_mir::MachineFunction;
use limpid_object::{Disassembler, FunctionCode};
use limpid_observe::Observer;
use limpid_target::{Error, Mode, OptLevel, Options};
use rustc_hash::FxHashMap;

use crate::Backend;

/// A machine, as functions with one set of attributes see it.
pub trait Subtarget {
    type Fast: FastTarget;

    fn new(options: &Options, attrs: &AttrSet) -> Self;
    fn fast(&self) -> Self::Fast;
    fn lowering(&self) -> &dyn Lowering;
    fn machine(&self) -> &dyn Target;
    fn assemble_module(text: &[u8], context: &mut Context, code: &mut FunctionCode) -> Result<(), Error>;
    fn disassembler(options: &Options) -> Box<dyn Disassembler>;
}

pub struct Tiers<'a, S> {
    options: &'a Options,
    subtargets: FxHashMap<AttrSetId, S>,
    fast: FastTier<'a>,
    /// Made when first needed: many modules never leave the fast tier.
    dag: Option<Box<DagBuffers>>,
}

struct DagBuffers {
    selector: DagSelector,
    function: MachineFunction,
    pipeline: Pipeline,
}

impl<'a, S> Tiers<'a, S> {
    pub fn new(options: &'a Options) -> Self {
        Tiers { options, subtargets: FxHashMap::default(), fast: FastTier::new(options), dag: None }
    }
}

impl<S: Subtarget> Backend for Tiers<'_, S> {
    fn compile(
        &mut self,
        scope: Scope,
        text: Option<TextJob>,
        code: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<(), Error> {
        let (options, attrs) = (self.options, scope.attrs());
        let subtarget = self.subtargets.entry(attrs.function_id()).or_insert_with(|| S::new(options, attrs.function()));
        let optnone = attrs.function().has(AttrKind::OptimizeNone);
        let mut dag = DagTier { subtarget, options, buffers: &mut self.dag };
        // The fast tier has no machine IR.
        if options.uses_fast_isel(optnone) && text.is_none() {
            observer.enter("fast-isel");
            let mut target = dag.subtarget.fast();
            if self.fast.compile(&mut target, &mut dag, scope, code, observer)? == Outcome::Compiled {
                return Ok(());
            }
        }
        let mode = if optnone || options.level == OptLevel::O0 { Mode::Plain } else { Mode::Optimizing };
        dag.compile(mode, scope, text, code, observer)?;
        if code.defines_for_assembler {
            self.fast.forget_assembly();
        }
        Ok(())
    }

    fn assemble_module(&mut self, module: &Module, code: &mut FunctionCode) -> Result<(), Error> {
        S::assemble_module(&module.asm, &mut Context::new(self.options), code)
    }

    fn disassembler(&self) -> Box<dyn Disassembler> {
        S::disassembler(self.options)
    }
}

/// Selection through the DAG, and then the passes over machine IR.
struct DagTier<'a, S> {
    subtarget: &'a S,
    options: &'a Options,
    buffers: &'a mut Option<Box<DagBuffers>>,
}

impl<S: Subtarget> DagTier<'_, S> {
    fn compile(
        &mut self,
        mode: Mode,
        scope: Scope,
        text: Option<TextJob>,
        code: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<(), Error> {
        let target = self.subtarget.machine();
        let DagBuffers { selector, function, pipeline } = &mut **self.buffers.get_or_insert_with(|| {
            Box::new(DagBuffers {
                selector: DagSelector::default(),
                function: MachineFunction::new(target.instructions(), target.registers()),
                pipeline: Pipeline::new(target),
            })
        });
        function.clear();
        let is_read = text.as_ref().is_some_and(|text| text.input.is_some());
        if is_read {
            let mut layout = CallLayout::default();
            layout.of_function(self.subtarget.lowering().conventions(), scope)?;
            function.frame.preserved = layout.assignment.preserved;
        } else {
            selector.run(scope, self.subtarget.lowering(), self.options, mode, function, observer)?;
        }
        if is_read || !function.inline_asm.is_empty() {
            let context = match pipeline.assembly_context() {
                Some(context) => context,
                none => {
                    // Each thread learns for itself what the module's own assembly defines.
                    let mut context = Box::new(Context::new(self.options));
                    S::assemble_module(&scope.module.asm, &mut context, &mut FunctionCode::default())?;
                    none.insert(context)
                }
            };
            context.enter(scope, self.options, mode == Mode::Snippet);
        }
        let job = Job { scope, options: self.options, target, mode };
        pipeline.run(job, text, function, code, observer)
    }
}

impl<S: Subtarget> SnippetCompiler for DagTier<'_, S> {
    fn compile_snippet(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error> {
        let compiled = self.compile(Mode::Snippet, scope, None, code, observer);
        observer.enter("fast-isel");
        compiled
    }
}
