//! Constrained arithmetic and comparisons on scalars, as steps.

use super::{Builder, Operation, Result, bad_call};
use crate::{Cond, Op, Val, Vals, Vt};

/// The bit of a float condition that makes it hold for unordered operands.
const HOLDS_IF_UNORDERED: u8 = 8;

impl Builder<'_> {
    pub(super) fn strict_scalar(&mut self, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
        Ok(match (operation, operands) {
            (Operation::Compare { cond, is_signalling }, &[a, b]) => {
                let [a, b] = [a, b].map(|operand| self.widen_short(operand, Vt::F32));
                if is_signalling {
                    let is_unordered = self.quiet_compare(a, b, Cond::Uno);
                    self.raise_invalid_if(is_unordered);
                }
                let holds = self.quiet_compare(a, b, cond);
                self.dag.zext_or_trunc(holds, vt)
            }
            (Operation::MultiplyAdd, _) if self.lowering.is_legal(Op::FMA, vt) => self.step(Op::FMA, vt, operands),
            (Operation::MultiplyAdd, &[a, b, c]) => {
                let product = self.strict_arithmetic(Op::FMUL, vt, &[a, b])?;
                self.strict_arithmetic(Op::FADD, vt, &[product, c])?
            }
            (Operation::Node(Op::FP_EXTEND | Op::FP_ROUND), &[x]) => self.change_format(x, vt),
            (Operation::Node(op @ (Op::FP_TO_SINT | Op::FP_TO_UINT)), &[x]) => {
                self.strict_to_integer(x, vt, op == Op::FP_TO_SINT)
            }
            (Operation::Node(op @ (Op::SINT_TO_FP | Op::UINT_TO_FP)), &[x]) => {
                self.strict_to_float(x, vt, op == Op::SINT_TO_FP)
            }
            (Operation::Node(op), _) => self.strict_arithmetic(op, vt, operands)?,
            _ => return Err(bad_call()),
        })
    }

    /// The 16-bit formats are computed in one that has over twice their precision, where rounding twice changes no
    /// basic operation's result, and that has a wider range, where only the second rounding overflows or underflows.
    fn strict_arithmetic(&mut self, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
        let wide = if vt == Vt::BF16 || matches!(op, Op::FMA | Op::FLDEXP) { Vt::F64 } else { Vt::F32 };
        let operands: Vals = operands.iter().map(|&operand| self.widen_short(operand, wide)).collect();
        let working = if matches!(vt, Vt::F16 | Vt::BF16) { wide } else { vt };
        let result = match (op, &operands[..]) {
            (Op::FMA, &[a, b, c]) if working != vt => self.short_fma([a, b, c], vt),
            _ if self.lowering.is_legal(op, self.dag.vt(operands[0])) => self.step(op, working, &operands),
            (Op::FROUND | Op::FMINNUM | Op::FMAXNUM, _) => self.library_step(op, working, &operands)?,
            (Op::FMINIMUM | Op::FMAXIMUM, &[a, b]) => self.strict_extremum(a, b, op == Op::FMINIMUM),
            _ => self.step(op, working, &operands),
        };
        Ok(if working == vt { result } else { self.change_format(result, vt) })
    }

    /// A comparison that raises "invalid" only for a signalling NaN.
    pub(super) fn quiet_compare(&mut self, a: Val, b: Val, cond: Cond) -> Val {
        if self.dag.vt(a) != Vt::F128 || cond == Cond::Uno {
            let [a, b] = [a, b].map(|operand| self.pin(operand));
            let holds = self.dag.setcc(a, b, cond);
            return self.pin(holds);
        }
        // The library's tests of order raise it for any NaN, so they are shown none.
        let is_unordered = self.quiet_compare(a, b, Cond::Uno);
        let is_ordered = self.dag.logical_not(is_unordered);
        let [a, b] = [a, b].map(|operand| self.or_zero(is_ordered, operand));
        let holds = self.dag.setcc(a, b, cond);
        match cond as u8 & HOLDS_IF_UNORDERED {
            0 => self.dag.binary(Op::AND, holds, is_ordered),
            _ => self.dag.binary(Op::OR, holds, is_unordered),
        }
    }

    /// `minimum` or `maximum`: a NaN wins, and -0 is less than +0.
    fn strict_extremum(&mut self, a: Val, b: Val, is_minimum: bool) -> Val {
        let vt = self.dag.vt(a);
        let is_unordered = self.quiet_compare(a, b, Cond::Uno);
        let addends = [a, b].map(|operand| self.or_zero(is_unordered, operand));
        let quiet_nan = self.step(Op::FADD, vt, &addends);
        let first_wins = self.quiet_compare(a, b, if is_minimum { Cond::Olt } else { Cond::Ogt });
        let is_equal = self.quiet_compare(a, b, Cond::Oeq);
        let bits = [a, b].map(|operand| self.dag.bitcast(operand, vt.to_int()));
        let merged = self.dag.binary(if is_minimum { Op::OR } else { Op::AND }, bits[0], bits[1]);
        let merged = self.dag.bitcast(merged, vt);
        let chosen = self.dag.select(first_wins, a, b);
        let chosen = self.dag.select(is_equal, merged, chosen);
        self.dag.select(is_unordered, quiet_nan, chosen)
    }
}
