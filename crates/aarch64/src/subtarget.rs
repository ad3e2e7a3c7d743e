//! AArch64 as functions with one set of attributes see it. Only the fast tier serves it so far.

use limpid_codegen::fast::{FastTier, Outcome, SnippetCompiler};
use limpid_codegen::{Backend, Error, Options};
use limpid_ir::{AttrSet, AttrSetId, Module, Scope};
use limpid_object::{Disassembler, FunctionCode};
use limpid_observe::Observer;
use rustc_hash::FxHashMap;

use crate::abi::AArch64Abi;
use crate::decode::Printer;
use crate::fast::AArch64Fast;
use crate::isa::Features;

/// One thread's compiler.
pub fn backend(options: &Options) -> Box<dyn Backend + '_> {
    Box::new(FastOnly { options, targets: FxHashMap::default(), tier: FastTier::new(options) })
}

fn fast_target(options: &Options, attrs: &AttrSet) -> AArch64Fast {
    let [cpu, features] = ["target-cpu", "target-features"].map(|key| attrs.string(key).unwrap_or_default());
    let features = Features::resolve(options.cpu.as_bytes(), options.features.as_bytes(), cpu, features);
    AArch64Fast::new(features, AArch64Abi { guaranteed_tail_calls: options.guaranteed_tail_calls }, attrs)
}

struct FastOnly<'a> {
    options: &'a Options,
    targets: FxHashMap<AttrSetId, AArch64Fast>,
    tier: FastTier<'a>,
}

struct NoFallback;

fn needs_dag() -> Error {
    Error::unsupported("what the fast selector misses, on AArch64")
}

impl SnippetCompiler for NoFallback {
    fn compile_snippet(&mut self, _: Scope, _: &mut FunctionCode, _: &mut Observer) -> Result<(), Error> {
        Err(needs_dag())
    }
}

impl Backend for FastOnly<'_> {
    fn compile(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error> {
        let attrs = scope.attrs();
        let target =
            self.targets.entry(attrs.function_id()).or_insert_with(|| fast_target(self.options, attrs.function()));
        observer.enter("fast-isel");
        match self.tier.compile(target, &mut NoFallback, scope, code, observer)? {
            Outcome::Compiled => Ok(()),
            Outcome::HandedOver => Err(needs_dag()),
        }
    }

    fn assemble_module(&mut self, module: &Module, code: &mut FunctionCode) -> Result<(), Error> {
        crate::asm::assemble_module(&module.asm, code)
    }

    fn disassembler(&self) -> Box<dyn Disassembler> {
        Box::new(Printer)
    }
}
