//! Setting the flags from integers, and everything that reads them.

use super::operand::{CMP, apply, immediate, pick, sized};
use super::{SCRATCH, Selector};
use crate::encode::{Emit, Mem};
use crate::isa::{Cond, NOTRACK, op::*};
use limpid_fast::{Class, Source};
use limpid_ir::{IntPredicate, Value};
use limpid_mc::PhysReg;
use limpid_mc::code::Label;
use limpid_object::Target;

/// A test of the flags. Equality of floats takes two, since an unordered compare also sets the zero flag.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Flag(Cond),
    OrderedEqual,
    UnorderedOrNotEqual,
}

impl Test {
    #[inline]
    pub fn of(predicate: IntPredicate) -> Test {
        Test::Flag(condition(predicate))
    }

    #[inline]
    pub fn inverted(self) -> Test {
        match self {
            Test::Flag(cond) => Test::Flag(cond.inverted()),
            Test::OrderedEqual => Test::UnorderedOrNotEqual,
            Test::UnorderedOrNotEqual => Test::OrderedEqual,
        }
    }
}

#[inline]
pub fn condition(predicate: IntPredicate) -> Cond {
    use Cond::*;
    [E, Ne, A, Ae, B, Be, G, Ge, L, Le][predicate as usize]
}

pub fn compare_int(s: &mut Selector, predicate: IntPredicate, class: Class, left: Value, right: Value) -> Test {
    let swap = left.as_inst().is_none();
    let (predicate, left, right) = if swap { (predicate.swapped(), right, left) } else { (predicate, left, right) };
    if !class.is_native() {
        let size = class.working_size();
        let [left, right] = [left, right].map(|value| s.take_extended(value, class, predicate.is_signed(), size));
        s.code.rr(sized(CMP.rr, size), left, right);
        return Test::of(predicate);
    }
    let right = s.take(right);
    match (s.peek(left), immediate(right, class)) {
        (Source::Frame(offset), Some(value)) => {
            s.take(left);
            s.code.frame_mi(sized([CMP8mi, CMP16mi, CMP32mi, CMP64mi32], class.size), offset, value);
        }
        _ => {
            let left = s.take_reg(left, class);
            compare(s, left, right, class);
        }
    }
    Test::of(predicate)
}

#[inline]
fn compare(s: &mut Selector, left: PhysReg, right: Source, class: Class) {
    if right == Source::Imm(0) {
        s.code.rr(sized([TEST8rr, TEST16rr, TEST32rr, TEST64rr], class.size), left, left);
    } else {
        apply(s, &CMP, class.size, left, right, class);
    }
}

pub fn compare_imm(s: &mut Selector, predicate: IntPredicate, left: PhysReg, size: u8, right: i64) -> Test {
    compare(s, left, Source::Imm(right as u64), Class::int(size * 8));
    Test::of(predicate)
}

pub fn test(s: &mut Selector, value: Value) -> Test {
    if let Source::Frame(offset) = s.peek(value) {
        s.take(value);
        s.code.frame_mi(TEST8mi, offset, 1);
    } else {
        let register = s.take_reg(value, Class::int(1));
        s.code.ri(TEST8ri, register, 1);
    }
    Test::Flag(Cond::Ne)
}

pub fn set(s: &mut Selector, test: Test, to: PhysReg) {
    set_byte(s, test, to);
    s.code.rr(MOVZX32rr8, to, to);
}

#[inline]
pub fn set_byte(s: &mut Selector, test: Test, to: PhysReg) {
    let mut combine = |zero: Cond, parity: Cond, opcode| {
        s.code.setcc(zero, to);
        s.code.setcc(parity, SCRATCH);
        s.code.rr(opcode, to, SCRATCH);
    };
    match test {
        Test::Flag(cond) => s.code.setcc(cond, to),
        Test::OrderedEqual => combine(Cond::E, Cond::Np, AND8rr),
        Test::UnorderedOrNotEqual => combine(Cond::Ne, Cond::P, OR8rr),
    }
}

pub fn copy_if(s: &mut Selector, test: Test, to: PhysReg, from: PhysReg) {
    match test {
        Test::Flag(cond) => s.code.cmov(CMOV64rr, cond, to, from),
        _ => s.only_if(test, |s| s.code.rr(MOV64rr, to, from)),
    }
}

#[inline]
pub fn branch(s: &mut Selector, test: Test, label: Label) {
    match test {
        Test::Flag(cond) => s.code.jcc(cond, label),
        Test::UnorderedOrNotEqual => {
            s.code.jcc(Cond::Ne, label);
            s.code.jcc(Cond::P, label);
        }
        Test::OrderedEqual => {
            let unordered = s.code.new_label();
            s.code.jcc_short(Cond::P, unordered);
            s.code.jcc(Cond::E, label);
            s.code.bind(unordered);
        }
    }
}

pub fn jump_table(s: &mut Selector, value: PhysReg, size: u8, low: i64, labels: &[Label], otherwise: Label) {
    if size == 4 || i32::try_from(low.wrapping_neg()).is_ok() {
        s.code.rm(pick(size, LEA64_32r, LEA64r), SCRATCH, Mem::at(value, low.wrapping_neg() as i32));
    } else {
        s.code.mov_imm(SCRATCH, low);
        s.code.rr(SUB64rr, SCRATCH, value);
        s.code.r(NEG64r, SCRATCH);
    }
    s.code.ri(CMP64ri32, SCRATCH, labels.len() as i64);
    s.code.jcc(Cond::Ae, otherwise);
    let table = s.code.jump_table(labels.iter().copied());
    s.code.rm(LEA64r, value, Mem::rip(Target::Data, table as i32));
    s.code.rm(MOVSX64rm32, SCRATCH, Mem::indexed(value, SCRATCH, 4, 0));
    s.code.rr(ADD64rr, value, SCRATCH);
    if s.options.branch_protection {
        s.code.put_bytes(&[NOTRACK]);
    }
    s.code.r(JMP64r, value);
}

#[inline]
pub fn mark_landing(s: &mut Selector) {
    if s.options.branch_protection {
        s.code.op(ENDBR64);
    }
}
