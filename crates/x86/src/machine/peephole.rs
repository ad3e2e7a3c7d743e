//! Improvements to single instructions and to pairs.

use cranelift_entity::packed_option::PackedOption;
use limpid_machine::passes::Context;
use limpid_machine::target::Target;
use limpid_mc::{InstrFlags, RegSet};
use limpid_mir::{Address, Base, MBlock, MInst, MachineFunction, Operand, Reg, Substitution};

use super::X86Target;
use crate::isa::reg::{EFLAGS, RSP};
use crate::isa::{Kind, Row, op};

/// The input of a zero extension whose upper bits are known to be zero already.
pub(super) fn already_extended(
    function: &MachineFunction,
    inst: MInst,
    definitions: &[PackedOption<MInst>],
) -> Option<Reg> {
    let kept = match function[inst].opcode {
        op::MOV32rr => 4,
        op::MOVZX32rr16 => 2,
        op::MOVZX32rr8 => 1,
        _ => return None,
    };
    let [Operand::Def(result), Operand::Use(input)] = *function.operands(inst) else { return None };
    if !result.is_virtual() || !input.is_virtual() {
        return None;
    }
    let source = definitions[input.index()].expand()?;
    let written = match function[source].opcode {
        op::MOVZX32rr8 | op::MOVZX32rm8 => 1,
        op::MOVZX32rr16 | op::MOVZX32rm16 => 2,
        // These may leave the register as it was.
        op::BSF32rr | op::BSR32rr | op::BSF32rm | op::BSR32rm => return None,
        op::BSF32rr_TIED | op::BSR32rr_TIED | op::BSF32rm_TIED | op::BSR32rm_TIED => return None,
        _ if function[source].is(InstrFlags::PSEUDO | InstrFlags::SIDE_EFFECTS) => return None,
        opcode if Row::of(opcode).forms().iter().any(|form| form.index == 0 && form.kind == Kind::Gpr(4)) => 4,
        _ => return None,
    };
    (written <= kept).then_some(input)
}

/// The `lea` that computes what `inst` does to its first input if that is in `input`.
fn as_address(function: &MachineFunction, inst: MInst, input: Reg) -> Option<(limpid_mc::Opcode, Address)> {
    let opcode = function[inst].opcode;
    let at = |disp: i64| Some(Address::register(input, i32::try_from(disp).ok()?));
    let scaled = |base, scale| Some(Address { base, index: Some(input), scale, ..Address::default() });
    let address = match (opcode, function.operands(inst)) {
        (op::ADD8ri, &[_, _, Operand::Imm(value)]) => at((value as i8).into()),
        (op::ADD32ri, &[_, _, Operand::Imm(value)]) => at((value as i32).into()),
        (op::ADD64ri32, &[_, _, Operand::Imm(value)]) => at(value),
        (op::SUB32ri, &[_, _, Operand::Imm(value)]) => at((value as i32).wrapping_neg().into()),
        (op::SUB64ri32, &[_, _, Operand::Imm(value)]) => at(-value),
        (op::ADD8rr | op::ADD32rr | op::ADD64rr, &[Operand::Def(result), _, Operand::Use(other)]) => {
            let other = if other == result { input } else { other };
            Some(Address { index: Some(other), scale: 1, ..Address::register(input, 0) })
        }
        (op::SHL32ri | op::SHL64ri, &[_, _, Operand::Imm(1)]) => scaled(Base::Reg(input), 1),
        (op::SHL32ri | op::SHL64ri, &[_, _, Operand::Imm(count @ 2..=3)]) => scaled(Base::None, 1 << count),
        _ => None,
    }?;
    let is_wide = matches!(opcode, op::ADD64ri32 | op::SUB64ri32 | op::ADD64rr | op::SHL64ri);
    (address.index != Some(RSP.into())).then_some((if is_wide { op::LEA64r } else { op::LEA64_32r }, address))
}

/// `add a, b; mov c, a` with `a` dead becomes `add b, a` if `c` is `b`, and else `lea c, [a + b]`.
pub(super) fn absorb_copy(target: X86Target, function: &mut MachineFunction, copy: MInst) -> bool {
    let to = function.reg_at(copy, 0);
    let from = function.reg_at(copy, 1);
    let Some(inst) = function.previous(copy) else { return false };
    if !matches!(*function.operands(inst), [Operand::Def(result), Operand::Tied(..), ..] if result == from) {
        return false;
    }
    if target.is_commutable(function, inst) && function.reg_at(inst, 2) == to {
        target.commute(function, inst);
        function.operands_mut(inst)[0] = Operand::Def(to);
        return true;
    }
    let Some((opcode, address)) = as_address(function, inst, from).filter(|_| !function.are_flags_read_after(inst))
    else {
        return false;
    };
    function.replace(inst, opcode, &[Operand::Def(to), Operand::Mem(address)]);
    true
}

pub(super) fn run(cx: &mut Context) {
    let target: X86Target = cx.target_as();
    let function = &mut *cx.function;
    // A bit for each block's number, modulo 64: set if it may extend a byte.
    let mut extends = 0u64;
    let bit = |block: MBlock| 1 << (block.as_u32() % 64);
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        keep_test_beside_branch(function, block);
        let mut previous = function.last(block);
        let mut are_flags_live = false;
        while let Some(inst) = previous {
            if !are_flags_live {
                shorten(function, inst);
            }
            previous = function.previous(inst);
            if !cx.info.optimize_for_size {
                break_false_dependence(target, function, inst);
            }
            let data = &function[inst];
            extends |= if data.opcode == op::MOVZX32rr8 { bit(block) } else { 0 };
            are_flags_live = data.is(InstrFlags::READS_FLAGS) || are_flags_live && !data.is(InstrFlags::WRITES_FLAGS);
        }
    }
    cx.flow.update_graph(function);
    for block in cx.flow.reverse_postorder().rev() {
        if let [only] = *cx.flow.cfg.predecessors(block.as_u32()) {
            reuse_comparison(function, MBlock::from_u32(only), block);
        }
        let mut next = function.first(block).filter(|_| extends & bit(block) != 0);
        while let Some(inst) = next {
            next = function.next(inst);
            if function[inst].opcode == op::MOVZX32rr8 {
                clear_before_comparing(function, inst);
            }
        }
    }
}

/// `cmp; setcc r; movzx r, r` becomes `xor r, r; cmp; setcc r`, whose result is ready a cycle sooner.
fn clear_before_comparing(function: &mut MachineFunction, extension: MInst) -> Option<()> {
    const REACH: usize = 6;
    let register = function.reg_at(extension, 0);
    let physical = register.as_physical().filter(|_| function.reg_at(extension, 1) == register)?;
    let above = std::iter::successors(function.previous(extension), |&inst| function.previous(inst));
    let is_opaque = |inst: MInst| function[inst].is(InstrFlags::CALL | InstrFlags::SIDE_EFFECTS | InstrFlags::PSEUDO);
    let mut above = above.take(REACH).take_while(|&inst| !is_opaque(inst));
    let touches = |inst| (function.read_registers(inst) | function.written_registers(inst)).contains(physical);
    let setter = above.find(|&inst| touches(inst)).filter(|&inst| function[inst].opcode == op::SETCCr)?;
    let comparison = above.find(|&inst| touches(inst) || function[inst].is(InstrFlags::WRITES_FLAGS))?;
    // A shift by zero, or a count by one, would pass on some of the flags that the `xor` leaves.
    let sets_all_flags =
        ["CMP", "TEST", "UCOMI", "VUCOMI"].iter().any(|it| function.desc(comparison).name.starts_with(it));
    if sets_all_flags && !touches(comparison) {
        function.insert_before(comparison, op::MOV32r0, &[Operand::Def(register)]);
        function.fuse_into(extension, setter);
    }
    Some(())
}

/// Drops a block's first instruction if it repeats the comparison that its only predecessor branched on.
fn reuse_comparison(function: &mut MachineFunction, above: MBlock, block: MBlock) {
    let is_comparison = |inst: &MInst| {
        let data = &function[*inst];
        data.is(InstrFlags::WRITES_FLAGS) && !data.has_effects() && !data.is(InstrFlags::READS_FLAGS)
    };
    let Some(second) = function.first(block).filter(is_comparison) else { return };
    let Some(branch) = function.first_terminator(above).filter(|&branch| function[branch].opcode == op::JCC_1) else {
        return;
    };
    if let Some(first) = function.previous(branch).filter(is_comparison)
        && function[first].opcode == function[second].opcode
        && function.operands(first) == function.operands(second)
        && function.defs_and_uses(first).writes.is_empty()
    {
        function.remove(second);
        function.substitutions.push(Substitution::Shared { kept: first, removed: second });
        function[block].inherits_flags = true;
    }
}

/// Rewrites an instruction after which the flags do not matter.
#[inline]
fn shorten(function: &mut MachineFunction, inst: MInst) {
    use Operand::{Def, Imm, Mem, Use};
    match (function[inst].opcode, function.operands(inst)) {
        (op::MOV32ri | op::MOV64ri32 | op::MOV64ri, &[result, Imm(0)]) => {
            function.replace(inst, op::MOV32r0, &[result])
        }
        (opcode @ (op::LEA64r | op::LEA64_32r), &[Def(result), Mem(address)]) if address.symbol.is_none() => {
            let is_wide = opcode == op::LEA64r;
            let add = if is_wide { op::ADD64rr } else { op::ADD32rr };
            match (address.base_register(), address.index, address.disp) {
                (Some(base), None, 0) => {
                    function.replace(inst, if is_wide { op::MOV64rr } else { op::MOV32rr }, &[Def(result), Use(base)])
                }
                (Some(base), None, disp) if base == result && result != RSP.into() => {
                    function.replace(
                        inst,
                        if is_wide { op::ADD64ri32 } else { op::ADD32ri },
                        &[Def(result), Use(result), Imm(disp.into())],
                    );
                    count_by_one(function, inst);
                }
                (Some(a), Some(b), 0) if address.scale == 1 && (a == result || b == result) => {
                    function.replace(inst, add, &[Def(result), Use(result), Use(if a == result { b } else { a })]);
                }
                _ => {}
            }
        }
        (_, &[Def(result), Operand::Tied(..), _]) => {
            let copy = function.previous(inst).filter(|&copy| {
                matches!(function[copy].opcode, op::MOV32rr | op::MOV64rr) && function.reg_at(copy, 0) == result
            });
            match copy.and_then(|copy| Some((copy, as_address(function, inst, function.reg_at(copy, 1))?))) {
                // A 32-bit move may be an extension.
                Some((copy, (opcode, address))) if opcode == op::LEA64_32r || function[copy].opcode == op::MOV64rr => {
                    function.fuse_into(copy, inst);
                    function.replace(inst, opcode, &[Def(result), Mem(address)]);
                }
                _ => count_by_one(function, inst),
            }
        }
        (_, &[Mem(_), Imm(1 | -1)]) => count_by_one(function, inst),
        _ => {}
    }
}

/// Adding one or minus one becomes `inc` or `dec`, which leave the carry as it was.
fn count_by_one(function: &mut MachineFunction, inst: MInst) {
    let [up, down] = match function[inst].opcode {
        op::ADD32ri => [op::INC32r, op::DEC32r],
        op::ADD64ri32 => [op::INC64r, op::DEC64r],
        op::ADD8mi => [op::INC8m, op::DEC8m],
        op::ADD16mi => [op::INC16m, op::DEC16m],
        op::ADD32mi => [op::INC32m, op::DEC32m],
        op::ADD64mi32 => [op::INC64m, op::DEC64m],
        _ => return,
    };
    let count = function.operands(inst).len() - 1;
    if let Operand::Imm(step @ (1 | -1)) = function.operands(inst)[count] {
        function.truncate_operands(inst, count);
        function.set_opcode(inst, if step == 1 { up } else { down });
    }
}

/// Moves what the allocator put between a test and its branch above the test, so that the two can fuse.
fn keep_test_beside_branch(function: &mut MachineFunction, block: MBlock) {
    let Some(branch) = function.first_terminator(block).filter(|&branch| function[branch].opcode == op::JCC_1) else {
        return;
    };
    let mut read = RegSet::EMPTY;
    let mut written = RegSet::EMPTY;
    let mut stores = false;
    let mut at = function.previous(branch);
    for distance in 0..8 {
        let Some(inst) = at else { return };
        let data = function[inst];
        if data.is(InstrFlags::READS_FLAGS | InstrFlags::SIDE_EFFECTS | InstrFlags::CALL) {
            return;
        }
        if data.is(InstrFlags::WRITES_FLAGS) {
            let conflicts = stores && data.is(InstrFlags::MAY_LOAD)
                || function.read_registers(inst).intersects(written)
                || function.written_registers(inst).without(EFLAGS).intersects(read | written);
            if distance > 0 && !conflicts && !data.has_effects() {
                function.move_to(block, Some(branch), inst);
            }
            return;
        }
        read |= function.read_registers(inst);
        written |= function.written_registers(inst);
        stores |= data.is(InstrFlags::MAY_STORE);
        at = function.previous(inst);
    }
}

/// A scalar conversion or root keeps its destination's upper lanes, and so waits for whatever wrote them last.
#[inline]
fn break_false_dependence(target: X86Target, function: &mut MachineFunction, inst: MInst) {
    use limpid_mc::SchedClass::{FpConvert, FpSqrt};
    let desc = function.desc(inst);
    if !matches!(desc.sched, FpConvert | FpSqrt) {
        return;
    }
    let name = desc.name.trim_start_matches('V');
    let merges = ["CVTSI", "CVTSS2SD", "CVTSD2SS", "SQRTS", "ROUNDS"].iter().any(|start| name.starts_with(start));
    if let Some(&result @ Operand::Def(reg)) = function.operands(inst).first()
        && merges
        && !function.operands(inst)[1..].iter().any(|operand| operand.reg() == Some(reg))
    {
        function.insert_before(inst, target.features.form_of(op::V_SET0), &[result]);
    }
}
