//! Rewrites that every function needs: just after selection, and once registers are allocated.

use limpid_machine::passes::Context;
use limpid_mc::Opcode;
use limpid_mir::{MInst, MachineFunction, Operand};

use super::{X86Target, upper_halves, zmm};
use crate::abi::X86Abi;
use crate::isa::{Features, op, reg};

pub(super) fn selected(target: X86Target, function: &mut MachineFunction) {
    if target.features.contains(Features::AVX) {
        upper_halves::clobber_kept_halves(function);
        upper_halves::mark_wide_arguments(function);
    }
}

pub(super) fn allocated(target: X86Target, cx: &mut Context) {
    if target.features.contains(Features::ZMM) {
        zmm::split_arguments(X86Abi::new(target.features, cx.options), cx);
    }
    let function = &mut *cx.function;
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        while let Some(inst) = next {
            next = function.next(inst);
            match function[inst].opcode {
                Opcode::COPY => expand_copy(target, function, inst),
                Opcode::SWAP => expand_swap(target, function, inst),
                _ => {}
            }
        }
    }
    if target.features.contains(Features::AVX) {
        upper_halves::clear_before_calls(function);
    }
}

fn expand_copy(target: X86Target, function: &mut MachineFunction, inst: MInst) {
    let (to, from) = (function.reg_at(inst, 0), function.reg_at(inst, 1));
    let size = function.operands(inst).get(2).and_then(Operand::imm).unwrap_or(16);
    let opcode = match (to.as_physical().is_some_and(reg::is_gpr), size) {
        _ if to == from => return function.remove(inst),
        (true, ..=4) => op::MOV32rr,
        (true, _) => op::MOV64rr,
        (false, ..=16) => target.features.form_of(op::MOVAPSrr),
        (false, _) => op::VMOVAPSYrr,
    };
    function.replace(inst, opcode, &[Operand::Def(to), Operand::Use(from)]);
}

fn expand_swap(target: X86Target, function: &mut MachineFunction, inst: MInst) {
    let (a, b) = (function.reg_at(inst, 0), function.reg_at(inst, 1));
    if a.as_physical().is_some_and(reg::is_gpr) {
        return function.replace(
            inst,
            op::XCHG64rr,
            &[Operand::Def(a), Operand::Def(b), Operand::Use(a), Operand::Use(b)],
        );
    }
    let is_wide = function.operands(inst)[4] == Operand::Imm(32);
    let opcode = if is_wide { op::VXORPSYrr } else { target.features.form_of(op::XORPSrr) };
    for (to, other) in [(a, b), (b, a), (a, b)] {
        let part = function.insert_before(inst, opcode, &[Operand::Def(to), Operand::Use(to), Operand::Use(other)]);
        function.note_expansion(inst, part);
    }
    function.remove(inst);
}
