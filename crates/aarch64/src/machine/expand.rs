//! Rewrites that every function needs: just after selection, and once registers are allocated.

use limpid_mc::{InstrFlags, Opcode, RegClass};
use limpid_mir::{MInst, MachineFunction, Operand, Reg};

use crate::abi::{CALLEE_SAVED, keeps_whole_vectors, kept_halves};
use crate::isa::{Features, op, reg};

/// Callees keep the low halves of `v8` to `v15`. A function can count on that if it has nothing wider, of its own
/// or of its caller's. Any must do it.
pub(super) fn selected(function: &mut MachineFunction) {
    function.frame.preserved |= kept_halves(function.frame.preserved);
    let registers = || (0..function.reg_count()).map(|index| function[Reg::from_index(index)]);
    if keeps_whole_vectors(function.frame.preserved)
        || registers().any(|data| data.class == RegClass::Vector && data.size > 8)
    {
        return;
    }
    for_each_inst(function, |function, inst| {
        if function[inst].is(InstrFlags::CALL) {
            for operand in
                function.operands_mut(inst).iter_mut().filter(|operand| matches!(operand, Operand::Clobbers(_)))
            {
                *operand = Operand::clobbers(operand.clobbered() - kept_halves(CALLEE_SAVED - operand.clobbered()));
            }
        }
    });
}

pub(super) fn allocated(function: &mut MachineFunction, features: Features) {
    let has_neon = !features.contains(Features::NO_NEON);
    for_each_inst(function, |function, inst| match function[inst].opcode {
        Opcode::COPY => expand_copy(function, inst, has_neon),
        Opcode::SWAP if !has_neon && is_vector(function.reg_at(inst, 0)) => swap_through_stack(function, inst),
        Opcode::SWAP => expand_swap(function, inst),
        _ => {}
    });
}

/// `visit` may remove the instruction that it is given.
fn for_each_inst(function: &mut MachineFunction, mut visit: impl FnMut(&mut MachineFunction, MInst)) {
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        while let Some(inst) = next {
            next = function.next(inst);
            visit(function, inst);
        }
    }
}

fn is_vector(register: Reg) -> bool {
    register.as_physical().is_some_and(reg::is_vector)
}

fn expand_copy(function: &mut MachineFunction, inst: MInst, has_neon: bool) {
    let (to, from) = (function.reg_at(inst, 0), function.reg_at(inst, 1));
    let opcode = match function.operands(inst).get(2).and_then(Operand::imm) {
        _ if to == from => return function.remove(inst),
        Some(..=8) if is_vector(to) && !has_neon => op::FMOVDr,
        _ if is_vector(to) => op::MOVv16i8,
        _ if [to, from].contains(&reg::SP.into()) => op::MOVXrr_sp,
        Some(..=4) => op::MOVWrr,
        _ => op::MOVXrr,
    };
    function.replace(inst, opcode, &[Operand::Def(to), Operand::Use(from)]);
}

fn expand_swap(function: &mut MachineFunction, inst: MInst) {
    let (a, b) = (function.reg_at(inst, 0), function.reg_at(inst, 1));
    let opcode = if is_vector(a) { op::EORv16i8 } else { op::EORXrr };
    for (to, other) in [(a, b), (b, a), (a, b)] {
        let part = function.insert_before(inst, opcode, &[Operand::Def(to), Operand::Use(to), Operand::Use(other)]);
        function.note_expansion(inst, part);
    }
    function.remove(inst);
}

fn swap_through_stack(function: &mut MachineFunction, inst: MInst) {
    use Operand::{Def, Imm, Use};
    let (a, b, stack) = (function.reg_at(inst, 0), function.reg_at(inst, 1), reg::SP.into());
    function.insert_before(inst, op::STPQpre, &[Def(stack), Use(stack), Use(a), Use(b), Imm(-32)]);
    function.replace(inst, op::LDPQpost, &[Def(stack), Def(b), Def(a), Use(stack), Imm(32)]);
}
