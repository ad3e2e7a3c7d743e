//! The [`Backend`] that every target shares: it finds each function's subtarget, and picks its tier.

use limpid_ir::{AttrKind, AttrSet, AttrSetId, Module, Scope};
use limpid_object::{Disassembler, FunctionCode};
use limpid_observe::Observer;
use rustc_hash::FxHashMap;

use crate::fast::{FastTarget, FastTier, Outcome, SnippetCompiler};
use crate::{Backend, Error, Mode, OptLevel, Options};

/// A machine, as functions with one set of attributes see it.
pub trait Subtarget {
    type Fast: FastTarget;

    fn new(options: &Options, attrs: &AttrSet) -> Self;
    fn fast(&self) -> Self::Fast;
    fn assemble_module(text: &[u8], code: &mut FunctionCode) -> Result<(), Error>;
    fn disassembler(options: &Options) -> Box<dyn Disassembler>;
}

pub struct Tiers<'a, S> {
    options: &'a Options,
    subtargets: FxHashMap<AttrSetId, S>,
    fast: FastTier<'a>,
}

impl<'a, S> Tiers<'a, S> {
    pub fn new(options: &'a Options) -> Self {
        Tiers { options, subtargets: FxHashMap::default(), fast: FastTier::new(options) }
    }
}

impl<S: Subtarget> Backend for Tiers<'_, S> {
    fn compile(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error> {
        let (options, attrs) = (self.options, scope.attrs());
        let subtarget = self.subtargets.entry(attrs.function_id()).or_insert_with(|| S::new(options, attrs.function()));
        let optnone = attrs.function().has(AttrKind::OptimizeNone);
        let mut dag = DagTier { subtarget };
        observer.enter("fast-isel");
        let mut target = dag.subtarget.fast();
        if self.fast.compile(&mut target, &mut dag, scope, code, observer)? == Outcome::Compiled {
            return Ok(());
        }
        let mode = if optnone || options.level == OptLevel::O0 { Mode::Plain } else { Mode::Optimizing };
        dag.compile(mode, scope, code, observer)
    }

    fn assemble_module(&mut self, module: &Module, code: &mut FunctionCode) -> Result<(), Error> {
        S::assemble_module(&module.asm, code)
    }

    fn disassembler(&self) -> Box<dyn Disassembler> {
        S::disassembler(self.options)
    }
}

/// Selection through the DAG, and then the passes over machine IR.
struct DagTier<'a, S> {
    subtarget: &'a S,
}

impl<S: Subtarget> DagTier<'_, S> {
    fn compile(&mut self, _: Mode, _: Scope, _: &mut FunctionCode, _: &mut Observer) -> Result<(), Error> {
        Err(Error::unsupported("what the fast selector misses"))
    }
}

impl<S: Subtarget> SnippetCompiler for DagTier<'_, S> {
    fn compile_snippet(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error> {
        let compiled = self.compile(Mode::Snippet, scope, code, observer);
        observer.enter("fast-isel");
        compiled
    }
}
