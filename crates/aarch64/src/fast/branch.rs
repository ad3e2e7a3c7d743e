//! Comparing integers, and everything that acts on the outcome.

use limpid_fast::{Class, Source};
use limpid_ir::{IntPredicate, Value, sign_extend};
use limpid_mc::PhysReg;
use limpid_mc::code::Label;
use limpid_object::Target;
use limpid_target::Landing;

use super::integer::take_whole;
use super::{SCRATCH, Selector, pick};
use crate::encode::{Emit, Mem, Operand, encode_written};
use crate::isa::{Cond, Extend, Shift, is_add_immediate, op::*, shifted};

/// A test of the flags, or of a register, which a branch can do by itself.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Flag(Cond),
    /// Whether its low `bits` bits (1, 32 or 64) are zero, or else whether they are not.
    Register {
        register: PhysReg,
        bits: u8,
        zero: bool,
    },
}

impl Test {
    #[inline]
    pub fn inverted(self) -> Test {
        match self {
            Test::Flag(cond) => Test::Flag(cond.inverted()),
            Test::Register { register, bits, zero } => Test::Register { register, bits, zero: !zero },
        }
    }

    #[inline]
    fn in_flags(self, s: &mut Selector) -> Cond {
        match self {
            Test::Flag(cond) => cond,
            Test::Register { register, bits, zero } => {
                let (opcode, operand) = if bits == 1 { (TSTWri, 1) } else { (pick(bits / 8, CMPWri, CMPXri), 0) };
                s.code.with(opcode, [register], [operand]);
                if zero { Cond::Eq } else { Cond::Ne }
            }
        }
    }
}

#[inline]
pub fn condition(predicate: IntPredicate) -> Cond {
    use Cond::*;
    [Eq, Ne, Hi, Hs, Lo, Ls, Gt, Ge, Lt, Le][predicate as usize]
}

pub fn compare_int(s: &mut Selector, predicate: IntPredicate, class: Class, left: Value, right: Value) -> Test {
    let swap = left.as_inst().is_none();
    let (predicate, left, right) = if swap { (predicate.swapped(), right, left) } else { (predicate, left, right) };
    let signed = predicate.is_signed();
    let size = class.working_size();
    let left = take_whole(s, left, class, signed);
    if let Source::Imm(bits) = s.peek(right) {
        let value = sign_extend(bits, if signed { class.bits } else { size * 8 }.into());
        return compare_imm(s, predicate, left, size, value);
    }
    let right = take_whole(s, right, class, signed);
    s.code.regs(pick(size, CMPWrr, CMPXrr), [left, right]);
    Test::Flag(condition(predicate))
}

pub fn compare_imm(s: &mut Selector, predicate: IntPredicate, left: PhysReg, size: u8, right: i64) -> Test {
    if right == 0 && matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
        return Test::Register { register: left, bits: size * 8, zero: predicate == IntPredicate::Eq };
    }
    if is_add_immediate(right) {
        s.code.with(pick(size, CMPWri, CMPXri), [left], [right]);
    } else if is_add_immediate(right.wrapping_neg()) {
        s.code.with(pick(size, CMNWri, CMNXri), [left], [-right]);
    } else {
        s.code.mov_imm(SCRATCH, right);
        s.code.regs(pick(size, CMPWrr, CMPXrr), [left, SCRATCH]);
    }
    Test::Flag(condition(predicate))
}

pub fn test(s: &mut Selector, value: Value) -> Test {
    Test::Register { register: s.take_reg(value, Class::int(1)), bits: 1, zero: false }
}

pub fn set(s: &mut Selector, test: Test, to: PhysReg) {
    let cond = test.in_flags(s);
    s.code.with(CSETWr, [to], [cond as i64]);
}

pub fn copy_if(s: &mut Selector, test: Test, to: PhysReg, from: PhysReg) {
    let cond = test.in_flags(s);
    s.code.with(CSELXr, [to, from, to], [cond as i64]);
}

#[inline]
pub fn branch(s: &mut Selector, test: Test, label: Label) {
    match test {
        Test::Flag(cond) => s.code.branch_if(cond, label),
        Test::Register { register, bits: 1, zero } => {
            encode_written(s.code, if zero { TBZW } else { TBNZW }, &[register.into(), Operand::Imm(0), label.into()]);
        }
        Test::Register { register, bits, zero: true } => s.code.branch_on(pick(bits / 8, CBZW, CBZX), register, label),
        Test::Register { register, bits, .. } => s.code.branch_on(pick(bits / 8, CBNZW, CBNZX), register, label),
    }
}

pub fn jump_table(s: &mut Selector, value: PhysReg, size: u8, low: i64, labels: &[Label], otherwise: Label) {
    let index = super::SPARE;
    if is_add_immediate(low) {
        s.code.with(pick(size, SUBWri, SUBXri), [index, value], [low]);
    } else {
        s.code.mov_imm(index, low);
        s.code.regs(pick(size, SUBWrr, SUBXrr), [index, value, index]);
    }
    let is_outside = compare_imm(s, IntPredicate::Uge, index, 8, labels.len() as i64);
    branch(s, is_outside, otherwise);
    if s.target.marks_landings {
        return jump_through_stubs(s, value, index, labels);
    }
    let table = s.code.jump_table(labels.iter().copied());
    s.code.address(value, Target::Data.into(), table.into());
    s.code.access(LDRSWui, index, Mem::indexed(value, index, Extend::Uxtx, 2));
    s.code.regs(ADDXrr, [value, value, index]);
    s.code.regs(BR, [value]);
}

/// The blocks bear no marks to land on, so the table is one of code: a mark and a jump for each.
fn jump_through_stubs(s: &mut Selector, temporary: PhysReg, index: PhysReg, labels: &[Label]) {
    let stubs = s.code.new_label();
    encode_written(s.code, ADR, &[temporary.into(), stubs.into()]);
    s.code.with(ADDXrs, [temporary, temporary, index], [shifted(Shift::Lsl, 3)]);
    s.code.regs(BR, [temporary]);
    s.code.bind(stubs);
    for &label in labels {
        s.code.mark_landing(Landing::Case);
        s.code.jump(label);
    }
}
