//! Replaces each `COPY` and `SWAP` by the target's instructions.

use limpid_mc::Opcode;
use limpid_mir::{MInst, MachineFunction, Operand};

use super::Context;

pub fn run(cx: &mut Context) {
    let target = cx.target;
    cx.function.edit_each(|function, inst| match function.as_copy(inst) {
        Some((to, from)) if to == from => function.remove(inst),
        Some((to, from)) => {
            let size = function.operands(inst).get(2).and_then(Operand::imm);
            let opcode = target.copy_opcode(to.allocated(), from.allocated(), size);
            function.replace(inst, opcode, &[Operand::Def(to), Operand::Use(from)]);
        }
        None if function[inst].opcode == Opcode::SWAP => target.expand_swap(function, inst),
        None => {}
    });
}

/// Replaces a `SWAP` by three of `xor`, which must leave the flags alone.
pub fn swap_by_xor(function: &mut MachineFunction, swap: MInst, xor: Opcode) {
    let a = function.reg_at(swap, 0);
    let b = function.reg_at(swap, 1);
    for (to, other) in [(a, b), (b, a), (a, b)] {
        let part = function.insert_before(swap, xor, &[Operand::Def(to), Operand::Use(to), Operand::Use(other)]);
        function.note_expansion(swap, part);
    }
    function.remove(swap);
}
