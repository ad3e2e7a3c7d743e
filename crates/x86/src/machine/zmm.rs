//! 512-bit arguments and results, which are all that AVX-512's registers are used for.
//!
//! To everything else, the value in `zmmN` is two: in `ymmN`, and in the register eight further on. They are joined
//! right before a call or a return, and split right after a call and at the function's entry.

use limpid_lowering::abi::{CallLayout, Location};
use limpid_machine::passes::Context;
use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;
use limpid_mir::{MBlock, Operand, Substitution};
use limpid_target::Mode;

use super::X86Target;
use crate::abi::{HIGH_HALVES, X86Abi};
use crate::isa::reg::xmm;
use crate::isa::{Features, op};

/// How both instructions start, and their length.
pub const PREFIX: [u8; 2] = [0x62, 0xD3];
pub const LENGTH: u32 = 7;

fn high_half(operand: Operand) -> Option<PhysReg> {
    operand.reg()?.as_physical().filter(|&register| HIGH_HALVES.contains(register))
}

/// A `vinserti64x4` for each high half that a call or a return reads.
pub(super) fn join(buffer: &mut CodeBuffer, operands: &[Operand]) {
    for high in operands.iter().filter(|it| it.def().is_none()).filter_map(|&it| high_half(it)) {
        put(buffer, 0x3A, high, high.0 & 7);
    }
}

/// A `vextracti64x4` for each high half that an instruction defines.
pub(super) fn split(buffer: &mut CodeBuffer, operands: &[Operand]) {
    for high in operands.iter().filter(|it| it.def().is_some()).filter_map(|&it| high_half(it)) {
        put(buffer, 0x3B, high, 0);
    }
}

fn put(buffer: &mut CodeBuffer, opcode: u8, high: PhysReg, vvvv: u8) {
    let number = high.0 & 7;
    buffer.put_bytes(&PREFIX);
    buffer.put_bytes(&[0x85 | (!vvvv & 15) << 3, 0x48, opcode, 0xC0 | number << 3 | number, 1]);
}

pub(super) fn split_arguments(cx: &mut Context) {
    let features = cx.target_as::<X86Target>().features;
    if !features.contains(Features::ZMM) || cx.mode == Mode::Snippet || cx.info.is_naked {
        return;
    }
    let mut layout = CallLayout::default();
    layout.of_function(&X86Abi::new(features, cx.options), cx.scope).expect("selection has laid it out before");
    cx.function.origin = None;
    for part in &layout.assignment.parts {
        if let Location::Reg(high) = part.location
            && HIGH_HALVES.contains(high)
        {
            let operands = [Operand::Def(high.into()), Operand::Use(xmm(high.0 & 7).into())];
            let split = cx.function.insert(MBlock::ENTRY, cx.function.first(MBlock::ENTRY), op::SPLIT_ZMM, &operands);
            cx.function.substitutions.push(Substitution::Argument(split));
        }
    }
}
