//! Reduces a scalar constant to the one form that relocations can express: address - address + number.

use limpid_ir::{Const, ConstExpr, Constant, Constants, GepStep, GepWalk, Opcode, Value, sign_extend};

use super::Base;

/// Expressions share operands, so a small one can stand for a huge tree. No linker could use such a tree.
const MAX_STEPS: u32 = 10_000;

/// `plus - minus + offset`, of which a type narrower than 64 bits holds the low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sum {
    pub plus: Option<Base>,
    pub minus: Option<Base>,
    pub offset: i64,
}

impl Sum {
    fn number(offset: i64) -> Self {
        Self { plus: None, minus: None, offset }
    }

    fn address(base: Base) -> Self {
        Self { plus: Some(base), ..Self::number(0) }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.offset)
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg() }
    }

    fn add(mut self, mut other: Self) -> Option<Self> {
        if self.plus == other.minus {
            self.plus = None;
            other.minus = None;
        }
        if self.minus == other.plus {
            self.minus = None;
            other.plus = None;
        }
        let at_most_one = |a: Option<Base>, b| if a.and(b).is_some() { None } else { Some(a.or(b)) };
        let offset = self.offset.wrapping_add(other.offset);
        Some(Self { plus: at_most_one(self.plus, other.plus)?, minus: at_most_one(self.minus, other.minus)?, offset })
    }
}

/// The value of a pointer, or of a number of at most 64 bits. `None` if only running code could compute it.
pub fn evaluate(constants: Constants, constant: Const) -> Option<Sum> {
    Evaluator { constants, steps_left: MAX_STEPS }.value(constant)
}

struct Evaluator<'a> {
    constants: Constants<'a>,
    steps_left: u32,
}

impl Evaluator<'_> {
    fn width(&self, constant: Const) -> Option<u32> {
        let types = &self.constants.module.types;
        let ty = self.constants.ty(constant);
        let bits = if types.is_pointer(ty) { 64 } else { types.bits(ty) };
        (!types.is_vector(ty) && !types.is_aggregate(ty) && (1..=64).contains(&bits)).then_some(bits as u32)
    }

    fn value(&mut self, constant: Const) -> Option<Sum> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let width = self.width(constant)?;
        let sum = match self.constants.get(constant) {
            Constant::Int(bits) | Constant::Float(bits) => Sum::number(bits as i64),
            Constant::Zero | Constant::Undef | Constant::Poison => Sum::number(0),
            Constant::Global(global) | Constant::NoCfi(global) => Sum::address(Base::Global(global)),
            Constant::DsoLocalEquivalent(global) => Sum::address(Base::Plt(global)),
            Constant::BlockAddress(function, block) => Sum::address(Base::Block(function, block)),
            Constant::Expr(expr) => self.expression(expr, width)?,
            _ => return None,
        };
        Some(Sum { offset: sign_extend(sum.offset as u64, width), ..sum })
    }

    fn signed(&mut self, constant: Const) -> Option<i64> {
        self.constants.as_index(constant).or_else(|| self.value(constant)?.as_number())
    }

    fn unsigned(&mut self, constant: Const) -> Option<u64> {
        Some(self.signed(constant)? as u64 & (u64::MAX >> (64 - self.width(constant)?)))
    }

    fn expression(&mut self, expr: ConstExpr, width: u32) -> Option<Sum> {
        use Opcode::*;
        let number = match (expr.opcode, expr.operands) {
            (GetElementPtr, &[base, ref indices @ ..]) => {
                let mut sum = self.value(base)?;
                let mut walk = GepWalk::new(self.constants, expr.source_type);
                for &index in indices {
                    sum.offset = sum.offset.wrapping_add(match walk.step(Value::constant(index))? {
                        GepStep::Field(offset) => offset as i64,
                        GepStep::Scaled(1) if self.constants.as_index(index).is_none() => {
                            sum = sum.add(self.value(index)?)?;
                            continue;
                        }
                        GepStep::Scaled(size) => self.signed(index)?.wrapping_mul(size as i64),
                    });
                }
                return Some(sum);
            }
            (Trunc | BitCast | AddrSpaceCast | PtrToInt | PtrToAddr, &[operand]) => return self.value(operand),
            (IntToPtr, &[operand]) if self.width(operand)? == width => return self.value(operand),
            (IntToPtr | ZExt, &[operand]) => self.unsigned(operand)? as i64,
            (SExt, &[operand]) => self.signed(operand)?,
            (Add, &[a, b]) => return self.value(a)?.add(self.value(b)?),
            (Sub, &[a, b]) => return self.value(a)?.add(self.value(b)?.negated()),
            (Mul, &[a, b]) => self.signed(a)?.wrapping_mul(self.signed(b)?),
            (And, &[a, b]) => self.signed(a)? & self.signed(b)?,
            (Or, &[a, b]) => self.signed(a)? | self.signed(b)?,
            (Xor, &[a, b]) => self.signed(a)? ^ self.signed(b)?,
            (Shl, &[a, b]) => self.signed(a)?.wrapping_shl(self.unsigned(b)? as u32),
            (AShr, &[a, b]) => self.signed(a)?.wrapping_shr(self.unsigned(b)? as u32),
            (LShr, &[a, b]) => self.unsigned(a)?.wrapping_shr(self.unsigned(b)? as u32) as i64,
            (SDiv, &[a, b]) => self.signed(a)?.checked_div(self.signed(b)?)?,
            (SRem, &[a, b]) => self.signed(a)?.checked_rem(self.signed(b)?)?,
            (UDiv, &[a, b]) => self.unsigned(a)?.checked_div(self.unsigned(b)?)? as i64,
            (URem, &[a, b]) => self.unsigned(a)?.checked_rem(self.unsigned(b)?)? as i64,
            (Select, &[condition, a, b]) => {
                let chosen = if self.unsigned(condition)? == 1 { a } else { b };
                return self.value(chosen);
            }
            _ => return None,
        };
        Some(Sum::number(number))
    }
}
