//! Every row's bytes, decoded by `iced-x86`, have the row's mnemonic, operands and effects.

use iced_x86::{Decoder, Instruction, InstructionInfoFactory, OpAccess, OpKind, Register};
use limpid_mc::code::CodeBuffer;
use limpid_mc::{InstrFlags, PhysReg, RegSet, Role};
use limpid_x86::encode::{Emit, Operand, encode};
use limpid_x86::isa::{Cond, Kind, Row, Slot, desc_of, reg};

use crate::compare::assert_none;
use crate::samples::{Sample, samples};

fn ours(register: Register) -> Option<(PhysReg, u8)> {
    let name = format!("{register:?}");
    let name = if register.is_gpr8() && name.starts_with('R') { name.replace('L', "B") } else { name };
    if register.is_st() { Some((reg::st(register.number() as u8), 10)) } else { reg::parse(name.as_bytes()) }
}

fn check_operand(decoded: &Instruction, at: u32, kind: Kind, value: Option<&Operand>) -> bool {
    let register = (decoded.op_kind(at) == OpKind::Register).then(|| ours(decoded.op_register(at))).flatten();
    match (kind, value) {
        (Kind::Fixed(expected, size), _) => register == Some((expected, size)),
        (Kind::One, _) => decoded.immediate(at) == 1,
        (Kind::Rel(_), _) => decoded.near_branch_target() == decoded.next_ip(),
        (Kind::Gpr(size), Some(&Operand::Reg(expected))) => register == Some((expected, size)),
        (_, Some(&Operand::Reg(expected))) => {
            register.is_some_and(|(found, size)| found == expected && (size == 32) == (kind == Kind::Ymm))
        }
        (Kind::Mem(size) | Kind::Vsib { size, .. }, Some(Operand::Mem(mem))) => {
            let origin = if mem.base == Some(reg::RIP) { decoded.next_ip() } else { 0 };
            let registers = [decoded.memory_base(), decoded.memory_index(), decoded.segment_prefix()];
            registers.map(|register| ours(register).map(|found| found.0)) == [mem.base, mem.index, mem.segment]
                && decoded.memory_index_scale() == u32::from(mem.scale)
                && decoded.memory_displacement64().wrapping_sub(origin) == mem.disp as u64
                && (size == 0 || decoded.memory_size().size() == usize::from(size))
        }
        (Kind::Imm(size), Some(&Operand::Imm(value))) => (decoded.immediate(at) ^ value as u64) << (64 - size * 8) == 0,
        (_, Some(&Operand::Imm(value))) => decoded.immediate(at) == value as u64,
        _ => false,
    }
}

fn check_form(sample: &Sample, decoded: &Instruction) -> bool {
    let row = Row::of(sample.opcode);
    let mut mnemonic = row.intel().replace("movabs", "mov").replace("fwait", "wait");
    let (mut values, mut operands) = (sample.operands.iter(), Vec::new());
    for form in row.forms() {
        match (form.kind, form.is_explicit().then(|| values.next()).flatten()) {
            (Kind::Cond, Some(&Operand::Imm(code))) => mnemonic += Cond::from_code(code as u8).name(),
            (Kind::Fixed(reg::XMM0, _), _) => {}
            (kind, value) => operands.push((kind, value)),
        }
        if matches!(form.slot, Slot::All | Slot::RegAndVvvv) {
            operands.resize(operands.len() + decoded.op_count() as usize - row.forms().len(), operands[0]);
        }
    }
    // It spells out what x87 and string instructions imply.
    let is_terse = mnemonic.starts_with('f') || mnemonic.contains("maskmovdqu") || operands.is_empty();
    let first = decoded.op_count().saturating_sub(operands.len() as u32);
    let in_order = |operands: &[(Kind, Option<&Operand>)], first| {
        (first..).zip(operands).all(|(at, &(kind, value))| check_operand(decoded, at, kind, value))
    };
    let reversed: Vec<_> = operands.iter().rev().copied().collect();
    let is_nop = sample.bytes.ends_with(&[0x90])
        && mnemonic == "xchg"
        && operands.iter().all(|o| o.1.is_none_or(|v| *v == reg::RAX.into()));
    is_nop
        || decoded.len() == sample.bytes.len()
            && format!("{:?}", decoded.mnemonic()).to_lowercase() == mnemonic
            && (first == 0 || is_terse)
            && (in_order(&operands, first) || mnemonic == "xchg" && in_order(&reversed, 0))
}

/// Whatever it finds read or written, the description has too.
fn check_effects(sample: &Sample, decoded: &Instruction, factory: &mut InstructionInfoFactory) -> bool {
    let (desc, info) = (desc_of(sample.opcode), factory.info(decoded));
    let (mut reads, mut writes) = (desc.implicit_uses, desc.implicit_defs);
    for (form, value) in Row::of(sample.opcode).forms().iter().filter(|form| form.is_explicit()).zip(&sample.operands) {
        match (desc.operands[usize::from(form.index)], *value) {
            (Role::Use(_), Operand::Reg(register)) => reads.insert(register),
            (Role::Def(_) | Role::EarlyDef(_), Operand::Reg(register)) => {
                writes.insert(register);
                let is_tied = desc.operands.iter().any(|role| matches!(role, Role::Tied(_)));
                reads |= RegSet::of(
                    &[register][..usize::from(is_tied || matches!(form.slot, Slot::All | Slot::RegAndVvvv))],
                );
            }
            (_, Operand::Mem(mem)) => reads |= [mem.base, mem.index].into_iter().flatten().collect(),
            _ => {}
        }
    }
    let is_written = |access| !matches!(access, OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess);
    let registers_agree = info.used_registers().iter().all(|used| {
        let full = used.register().full_register();
        let register = if full.is_zmm() { reg::xmm(full.number() as u8) } else { PhysReg(full.number() as u8) };
        // A scalar result keeps the lanes above it, which the compiler never looks at.
        let is_read = used.access() == OpAccess::Read || used.access() == OpAccess::ReadWrite && !full.is_zmm();
        !full.is_zmm() && !full.is_gpr()
            || (!is_read || reads.contains(register)) && (!is_written(used.access()) || writes.contains(register))
    });
    let flag = |used| if is_written(used) { InstrFlags::MAY_STORE } else { InstrFlags::MAY_LOAD };
    registers_agree
        && info.used_memory().iter().all(|used| desc.is(flag(used.access())))
        && (decoded.rflags_modified() & 0x3F == 0 || writes.contains(reg::EFLAGS))
        && (decoded.rflags_read() & 0x3F == 0 || reads.contains(reg::EFLAGS))
}

#[test]
fn every_row_decodes_as_itself() {
    let (mut faults, mut factory) = (Vec::new(), InstructionInfoFactory::new());
    for sample in samples(12) {
        let (desc, decoded) = (desc_of(sample.opcode), Decoder::new(64, &sample.bytes, 0).decode());
        let is_opaque = desc.is(InstrFlags::SIDE_EFFECTS | InstrFlags::CALL | InstrFlags::RETURN);
        let fault = match () {
            () if !check_form(&sample, &decoded) => "form",
            () if !is_opaque && !check_effects(&sample, &decoded, &mut factory) => "effects",
            () => continue,
        };
        if !faults.last().is_some_and(|last: &String| last.starts_with(desc.name)) {
            faults.push(format!("{}: wrong {fault}: {:02x?} is {:?}", desc.name, sample.bytes, decoded.code()));
        }
    }
    assert_none(&faults);
}

#[test]
fn all_ways_into_the_encoder_agree() {
    use limpid_mc::code::Operand::{Imm, Mem, Reg};
    let mut buffer = CodeBuffer::new();
    for Sample { opcode, operands, bytes } in samples(12) {
        let (desc, forms) = (desc_of(opcode), Row::of(opcode).forms());
        let mut explicit = vec![Imm(0); desc.operands.len()];
        for (form, &value) in forms.iter().filter(|form| form.is_explicit()).zip(&operands) {
            explicit[usize::from(form.index)] = value;
        }
        buffer.clear();
        encode(&mut buffer, opcode, &explicit);
        assert_eq!(buffer.bytes(), bytes, "{}", desc.name);
        buffer.clear();
        match (&operands[..], forms.iter().any(|form| form.kind == Kind::Cond)) {
            (&[Reg(a), Imm(code)], true) => buffer.setcc(Cond::from_code(code as u8), a),
            (&[Reg(a), Reg(b), Imm(code)], true) => buffer.cmov(opcode, Cond::from_code(code as u8), a, b),
            ([], false) => buffer.op(opcode),
            (&[Reg(a)], false) => buffer.r(opcode, a),
            (&[Mem(a)], false) => buffer.m(opcode, a),
            (&[Imm(a)], false) => buffer.i(opcode, a),
            (&[Reg(a), Reg(b)], false) => buffer.rr(opcode, a, b),
            (&[Reg(a), Mem(b)], false) => buffer.rm(opcode, a, b),
            (&[Mem(a), Reg(b)], false) => buffer.mr(opcode, a, b),
            (&[Reg(a), Imm(b)], false) => buffer.ri(opcode, a, b),
            (&[Mem(a), Imm(b)], false) => buffer.mi(opcode, a, b),
            (&[Reg(a), Reg(b), Imm(c)], false) => buffer.rri(opcode, a, b, c),
            _ => continue,
        }
        assert_eq!(buffer.bytes(), bytes, "{} {operands:?}", desc.name);
    }
}
