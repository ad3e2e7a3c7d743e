//! AArch64 as functions with one set of attributes see it: where both tiers find this target's parts.

use limpid_codegen::{Backend, Subtarget, Tiers};
use limpid_dag::Lowering;
use limpid_ir::{AttrKind, AttrSet};
use limpid_machine::target::Target;
use limpid_mc::asm::Context;
use limpid_object::{Disassembler, FunctionCode};
use limpid_target::{Error, Options};

use crate::abi::AArch64Abi;
use crate::decode::Printer;
use crate::fast::AArch64Fast;
use crate::isa::Features;
use crate::lower::AArch64Lowering;
use crate::machine::AArch64Target;

/// One thread's compiler.
pub fn backend(options: &Options) -> Box<dyn Backend + '_> {
    Box::new(Tiers::<AArch64>::new(options))
}

struct AArch64 {
    fast: AArch64Fast,
    lowering: AArch64Lowering,
    machine: AArch64Target,
}

impl Subtarget for AArch64 {
    type Fast = AArch64Fast;

    fn new(options: &Options, attrs: &AttrSet) -> AArch64 {
        let [cpu, features] = ["target-cpu", "target-features"].map(|key| attrs.string(key).unwrap_or_default());
        let features = Features::resolve(options.cpu.as_bytes(), options.features.as_bytes(), cpu, features);
        let abi = AArch64Abi::new(features, options);
        AArch64 {
            fast: AArch64Fast::new(features, abi, options, attrs),
            lowering: AArch64Lowering {
                features,
                abi,
                implicit_float: !attrs.has(AttrKind::NoImplicitFloat) && !features.contains(Features::NO_NEON),
            },
            machine: AArch64Target { features },
        }
    }

    fn fast(&self) -> AArch64Fast {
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

    fn disassembler(_: &Options) -> Box<dyn Disassembler> {
        Box::new(Printer)
    }
}
