//! The upper halves of the 256-bit registers. No call is trusted to keep them, and `vzeroupper` clears them before
//! control leaves code that has used them, which would slow SSE code down.

use limpid_mc::{InstrFlags, Opcode, RegClass, RegSet};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand, Reg};

use super::REGISTERS;
use crate::isa::{Kind, Row, op};

/// An operand that means nothing else, on a call or a return that passes a 256-bit register.
const PASSES_WIDE: Operand = Operand::Clobbers([0; 2]);

/// Some conventions keep 128 bits of a vector register. A function with more in one, of its own or of its caller's,
/// must take the register for lost. Even a `preserve_all` callee keeps more only if it was compiled with AVX.
pub(super) fn clobber_kept_halves(function: &mut MachineFunction) {
    let is_wide = |index| function[Reg::from_index(index)].size == 32;
    if !function.frame.preserves_upper_halves && !(0..function.reg_count()).any(is_wide) {
        return;
    }
    let vectors = REGISTERS.classes[RegClass::Vector.index()];
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        while let Some(inst) = next {
            next = function.next(inst);
            if function[inst].is(InstrFlags::CALL) {
                let operands = function.operands_mut(inst).iter_mut();
                for operand in operands.filter(|operand| matches!(operand, Operand::Clobbers(_))) {
                    *operand = Operand::clobbers(operand.clobbered() | vectors);
                }
            }
        }
    }
}

/// Marks the calls and returns that need the upper halves, while registers' sizes are still known.
pub(super) fn mark_wide_arguments(function: &mut MachineFunction) {
    for at in 0..function.layout.len() {
        let (mut next, mut is_wide) = (function.first(function.layout[at]), false);
        while let Some(inst) = next {
            next = function.next(inst);
            if let Some((to, from)) = function.as_copy(inst) {
                is_wide |= !to.is_virtual() && from.is_virtual() && function[from].size == 32;
            } else if function[inst].is(InstrFlags::CALL | InstrFlags::RETURN) && std::mem::take(&mut is_wide) {
                function.add_operands(inst, &[PASSES_WIDE]);
            }
        }
    }
}

pub(super) fn clear_before_calls(function: &mut MachineFunction) {
    let mut work: Vec<MBlock> = Vec::new();
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        if clear_in_block(function, block, false) {
            work.extend(function.successors(block));
        }
    }
    let mut entered_dirty = vec![false; if work.is_empty() { 0 } else { function.blocks.len() }];
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut entered_dirty[block.as_u32() as usize], true)
            && clear_in_block(function, block, true)
        {
            work.extend(function.successors(block));
        }
    }
}

/// Returns whether the upper halves may be in use at the block's end.
fn clear_in_block(function: &mut MachineFunction, block: MBlock, mut is_dirty: bool) -> bool {
    let mut next = function.first(block);
    while let Some(inst) = next {
        next = function.next(inst);
        let opcode = function[inst].opcode;
        if !function[inst].is(InstrFlags::CALL | InstrFlags::RETURN) {
            is_dirty = opcode != op::VZEROUPPER && (is_dirty || is_wide(opcode));
        } else if is_dirty && may_clear(function, inst) {
            function.insert_before(inst, op::VZEROUPPER, &[]);
            is_dirty = false;
        }
    }
    is_dirty
}

fn is_wide(opcode: Opcode) -> bool {
    !opcode.is_generic() && Row::of(opcode).forms().iter().any(|form| form.kind == Kind::Ymm)
}

fn may_clear(function: &MachineFunction, inst: MInst) -> bool {
    let vectors = REGISTERS.classes[RegClass::Vector.index()];
    let kept = match function[inst].is(InstrFlags::RETURN) {
        true if function.frame.preserves_upper_halves => vectors,
        true => RegSet::EMPTY,
        false => vectors - function.written_registers(inst),
    };
    kept.is_empty() && !function.operands(inst).contains(&PASSES_WIDE)
}
