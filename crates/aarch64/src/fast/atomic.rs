//! Atomic operations on integers that fit a register. Whatever reads and writes both acquires and releases.

use limpid_fast::{Class, Kind, Selected, Source, take_address};
use limpid_ir::{AtomicOrdering, Inst, Opcode, RmwOp, Value};
use limpid_mc::{self as mc, PhysReg};

use super::branch::Test;
use super::moves::{extend, load, load_address, sized, store};
use super::{SCRATCH, SPARE, Selector};
use crate::encode::{Emit, Mem, encode_written};
use crate::isa::{Cond, Features, op::*};

type BySize = [mc::Opcode; 4];

const LOAD_EXCLUSIVE: BySize = [LDAXRB, LDAXRH, LDAXRW, LDAXRX];
const STORE_EXCLUSIVE: BySize = [STLXRB, STLXRH, STLXRW, STLXRX];
/// The barriers `ishld` and `ish`.
const AFTER_LOADS: i64 = 9;
const AFTER_ALL: i64 = 11;

pub fn fence(s: &mut Selector, ordering: AtomicOrdering) {
    s.code.with(DMB, [], [if ordering == AtomicOrdering::Acquire { AFTER_LOADS } else { AFTER_ALL }]);
}

pub fn select(s: &mut Selector, inst: Inst, class: Class) -> Selected {
    let data = &s.scope.function[inst];
    let operands = s.scope.function.operands(inst);
    let access = data.access();
    let is_relaxed = matches!(access.ordering, AtomicOrdering::Unordered | AtomicOrdering::Monotonic);
    match (data.opcode, operands) {
        (Opcode::Load, &[pointer]) if is_relaxed => {
            let address = take_address(s, pointer);
            let result = s.temp(Kind::Int);
            load(s, result, class.size, address);
            s.define(inst, result, true);
        }
        (Opcode::Load, &[pointer]) => {
            let address = take_pointer(s, pointer);
            let result = s.temp(Kind::Int);
            emit(s, [LDARB, LDARH, LDARW, LDARX], class, &[result], address);
            s.define(inst, result, true);
        }
        (Opcode::Store, &[value, pointer]) if is_relaxed => {
            let address = take_address(s, pointer);
            let value = s.take_reg(value, class);
            store(s, address, class.size, value);
        }
        (Opcode::Store, &[value, pointer]) => {
            let address = take_pointer(s, pointer);
            let value = s.take_reg(value, class);
            emit(s, [STLRB, STLRH, STLRW, STLRX], class, &[value], address);
        }
        (Opcode::AtomicCmpXchg, &[pointer, expected, new]) => {
            compare_exchange(s, inst, class, [pointer, expected, new])
        }
        _ => return read_modify_write(s, inst, data.rmw_op(), class, operands[0], operands[1]),
    }
    Ok(())
}

fn take_pointer(s: &mut Selector, pointer: Value) -> PhysReg {
    let address = take_address(s, pointer);
    let register = s.temp(Kind::Int);
    load_address(s, register, address);
    register
}

fn emit(s: &mut Selector, opcodes: BySize, class: Class, registers: &[PhysReg], address: PhysReg) {
    let operands = registers.iter().map(|&register| register.into()).chain([Mem::at(address, 0).into()]);
    encode_written(s.code, sized(opcodes, class.size), &operands.collect::<smallvec::SmallVec<[_; 3]>>());
}

fn compare_exchange(s: &mut Selector, inst: Inst, class: Class, [pointer, expected, new]: [Value; 3]) {
    let address = take_pointer(s, pointer);
    let new = s.take_reg(new, class);
    let expected = s.take_extended(expected, class, false, 8);
    let old = s.temp(Kind::Int);
    if s.target.features.contains(Features::LSE) {
        s.code.mov(old, expected);
        emit(s, [CASALB, CASALH, CASALW, CASALX], class, &[old, new], address);
        s.code.regs(CMPXrr, [old, expected]);
    } else {
        let again = s.code.here();
        let done = s.code.new_label();
        emit(s, LOAD_EXCLUSIVE, class, &[old], address);
        s.code.regs(CMPXrr, [old, expected]);
        s.code.branch_if(Cond::Ne, done);
        emit(s, STORE_EXCLUSIVE, class, &[SPARE, new], address);
        s.code.branch_on(CBNZW, SPARE, again);
        s.code.bind(done);
    }
    s.define_with_flag(inst, class, old, Test::Flag(Cond::Eq));
}

fn read_modify_write(s: &mut Selector, inst: Inst, op: RmwOp, class: Class, pointer: Value, value: Value) -> Selected {
    // Either an operation, or the condition on which the old value stays.
    let (operation, single) = match op {
        RmwOp::Xchg => (Ok(None), Some([SWPALB, SWPALH, SWPALW, SWPALX])),
        RmwOp::Add => (Ok(Some(ADDXrr)), Some([LDADDALB, LDADDALH, LDADDALW, LDADDALX])),
        RmwOp::Or => (Ok(Some(ORRXrr)), Some([LDSETALB, LDSETALH, LDSETALW, LDSETALX])),
        RmwOp::Xor => (Ok(Some(EORXrr)), Some([LDEORALB, LDEORALH, LDEORALW, LDEORALX])),
        RmwOp::Sub => (Ok(Some(SUBXrr)), None),
        RmwOp::And | RmwOp::Nand => (Ok(Some(ANDXrr)), None),
        RmwOp::Max => (Err(Cond::Gt), None),
        RmwOp::Min => (Err(Cond::Lt), None),
        RmwOp::UMax => (Err(Cond::Hi), None),
        RmwOp::UMin => (Err(Cond::Lo), None),
        _ => return Err("atomic-operation"),
    };
    let signed = matches!(op, RmwOp::Max | RmwOp::Min);
    let address = take_pointer(s, pointer);
    let value = s.take_extended(value, class, signed, 8);
    let old = s.temp(Kind::Int);
    if let Some(single) = single.filter(|_| s.target.features.contains(Features::LSE)) {
        emit(s, single, class, &[value, old], address);
    } else {
        let again = s.code.here();
        emit(s, LOAD_EXCLUSIVE, class, &[old], address);
        match operation {
            Ok(None) => s.code.mov(SCRATCH, value),
            Ok(Some(opcode)) => s.code.regs(opcode, [SCRATCH, old, value]),
            Err(cond) => {
                extend(s, SCRATCH, Source::Reg(old), class, signed, 8);
                s.code.regs(CMPXrr, [SCRATCH, value]);
                s.code.with(CSELXr, [SCRATCH, old, value], [cond as i64]);
            }
        }
        if op == RmwOp::Nand {
            s.code.regs(MVNXr, [SCRATCH, SCRATCH]);
        }
        emit(s, STORE_EXCLUSIVE, class, &[SPARE, SCRATCH], address);
        s.code.branch_on(CBNZW, SPARE, again);
    }
    s.define(inst, old, true);
    Ok(())
}
