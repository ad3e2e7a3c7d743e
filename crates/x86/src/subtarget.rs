//! x86-64 as functions with one set of attributes see it: where both tiers find this target's parts.

use limpid_codegen::{Backend, Subtarget, Tiers};
use limpid_dag::Lowering;
use limpid_ir::AttrSet;
use limpid_machine::target::Target;
use limpid_mc::asm::Context;
use limpid_object::{Disassembler, FunctionCode};
use limpid_target::{Error, Options};

use crate::abi::{X86Abi, uses_zmm};
use crate::decode::Printer;
use crate::fast::X86Fast;
use crate::isa::Features;
use crate::lower::X86Lowering;
use crate::machine::X86Target;

/// One thread's compiler.
pub fn backend(options: &Options) -> Box<dyn Backend + '_> {
    Box::new(Tiers::<X86>::new(options))
}

struct X86 {
    fast: X86Fast,
    lowering: X86Lowering,
    machine: X86Target,
}

impl Subtarget for X86 {
    type Fast = X86Fast;

    fn new(options: &Options, attrs: &AttrSet) -> X86 {
        let [cpu, features] = ["target-cpu", "target-features"].map(|key| attrs.string(key).unwrap_or_default());
        let mut features = Features::resolve(options.cpu.as_bytes(), options.features.as_bytes(), cpu, features);
        features.set(Features::ZMM, uses_zmm(features, options, attrs));
        let abi = X86Abi::new(features, options);
        X86 {
            fast: X86Fast::new(features, abi, options, attrs),
            lowering: X86Lowering::new(features, options, attrs),
            machine: X86Target { features },
        }
    }

    fn fast(&self) -> X86Fast {
        self.fast.clone()
    }

    fn lowering(&self) -> &dyn Lowering {
        &self.lowering
    }

    fn machine(&self) -> &dyn Target {
        &self.machine
    }

    fn assemble_module(text: &[u8], context: &mut Context, code: &mut FunctionCode) -> Result<(), Error> {
        crate::asm::assemble_module(text, context, code)
    }

    fn disassembler(options: &Options) -> Box<dyn Disassembler> {
        Box::new(Printer::new(options.asm_syntax))
    }
}
