//! The upper halves of the 256-bit registers, which `vzeroupper` clears before control leaves code that has used them,
//! since they would slow SSE code down.

use limpid_machine::passes::Context;
use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand};

use super::X86Target;
use crate::isa::{ALL_VECTORS, Features, Kind, Row, op};

/// An operand that means nothing else, on a call or a return that passes a 256-bit register.
const PASSES_WIDE: Operand = Operand::Clobbers([0; 2]);

/// Marks the calls and returns that need the upper halves, while registers' sizes are still known.
pub(super) fn mark_wide_arguments(function: &mut MachineFunction) {
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        let mut is_wide = false;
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

pub(super) fn clear_before_calls(cx: &mut Context) {
    if !cx.target_as::<X86Target>().features.contains(Features::AVX) {
        return;
    }
    let function = &mut *cx.function;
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
    let kept = match function[inst].is(InstrFlags::RETURN) {
        true => function.frame.preserved.keeping(32) & ALL_VECTORS,
        false => ALL_VECTORS - function.written_registers(inst),
    };
    kept.is_empty() && !function.operands(inst).contains(&PASSES_WIDE)
}
