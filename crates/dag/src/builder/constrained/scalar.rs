//! Constrained arithmetic and comparisons on scalars, as steps.

use super::{Operation, bfloat, convert, steps};
use crate::builder::intrinsics::bad_call;
use crate::builder::{Builder, Result};
use crate::{Cond, Op, Val, Vals, Vt};

/// The bit of a float condition that makes it hold for unordered operands.
const HOLDS_IF_UNORDERED: u8 = 8;

pub fn strict_scalar(cx: &mut Builder, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
    Ok(match (operation, operands) {
        (Operation::Compare { cond, is_signalling }, &[a, b]) => {
            let [a, b] = [a, b].map(|operand| convert::widen_short(cx, operand, Vt::F32));
            if is_signalling {
                let is_unordered = quiet_compare(cx, a, b, Cond::Uno);
                steps::raise_invalid_if(cx, is_unordered);
            }
            let holds = quiet_compare(cx, a, b, cond);
            cx.dag.zext_or_trunc(holds, vt)
        }
        (Operation::MultiplyAdd, _) if cx.lowering.is_legal(Op::FMA, vt) => steps::step(cx, Op::FMA, vt, operands),
        (Operation::MultiplyAdd, &[a, b, c]) => {
            let product = strict_arithmetic(cx, Op::FMUL, vt, &[a, b])?;
            strict_arithmetic(cx, Op::FADD, vt, &[product, c])?
        }
        (Operation::Node(Op::FP_EXTEND | Op::FP_ROUND), &[x]) => convert::change_format(cx, x, vt),
        (Operation::Node(op @ (Op::FP_TO_SINT | Op::FP_TO_UINT)), &[x]) => {
            convert::strict_to_integer(cx, x, vt, op == Op::FP_TO_SINT)
        }
        (Operation::Node(op @ (Op::SINT_TO_FP | Op::UINT_TO_FP)), &[x]) => {
            convert::strict_to_float(cx, x, vt, op == Op::SINT_TO_FP)
        }
        (Operation::Node(op), _) => strict_arithmetic(cx, op, vt, operands)?,
        _ => return Err(bad_call()),
    })
}

/// The 16-bit formats are computed in one that has over twice their precision, where rounding twice changes no
/// basic operation's result, and that has a wider range, where only the second rounding overflows or underflows.
fn strict_arithmetic(cx: &mut Builder, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
    let wide = if vt == Vt::BF16 || matches!(op, Op::FMA | Op::FLDEXP) { Vt::F64 } else { Vt::F32 };
    let operands: Vals = operands.iter().map(|&operand| convert::widen_short(cx, operand, wide)).collect();
    let working = if matches!(vt, Vt::F16 | Vt::BF16) { wide } else { vt };
    let result = match (op, &operands[..]) {
        (Op::FMA, &[a, b, c]) if working != vt => bfloat::short_fma(cx, [a, b, c], vt),
        _ if cx.lowering.is_legal(op, cx.dag.vt(operands[0])) => steps::step(cx, op, working, &operands),
        (Op::FROUND | Op::FMINNUM | Op::FMAXNUM, _) => steps::library_step(cx, op, working, &operands)?,
        (Op::FMINIMUM | Op::FMAXIMUM, &[a, b]) => strict_extremum(cx, a, b, op == Op::FMINIMUM),
        _ => steps::step(cx, op, working, &operands),
    };
    Ok(if working == vt { result } else { convert::change_format(cx, result, vt) })
}

/// A comparison that raises "invalid" only for a signalling NaN.
pub fn quiet_compare(cx: &mut Builder, a: Val, b: Val, cond: Cond) -> Val {
    if cx.dag.vt(a) != Vt::F128 || cond == Cond::Uno {
        let [a, b] = [a, b].map(|operand| steps::pin(cx, operand));
        let holds = cx.dag.setcc(a, b, cond);
        return steps::pin(cx, holds);
    }
    // The library's tests of order raise it for any NaN, so they are shown none.
    let is_unordered = quiet_compare(cx, a, b, Cond::Uno);
    let is_ordered = cx.dag.logical_not(is_unordered);
    let [a, b] = [a, b].map(|operand| steps::or_zero(cx, is_ordered, operand));
    let holds = cx.dag.setcc(a, b, cond);
    match cond as u8 & HOLDS_IF_UNORDERED {
        0 => cx.dag.binary(Op::AND, holds, is_ordered),
        _ => cx.dag.binary(Op::OR, holds, is_unordered),
    }
}

/// `minimum` or `maximum`: a NaN wins, and -0 is less than +0.
fn strict_extremum(cx: &mut Builder, a: Val, b: Val, is_minimum: bool) -> Val {
    let vt = cx.dag.vt(a);
    let is_unordered = quiet_compare(cx, a, b, Cond::Uno);
    let addends = [a, b].map(|operand| steps::or_zero(cx, is_unordered, operand));
    let quiet_nan = steps::step(cx, Op::FADD, vt, &addends);
    let first_wins = quiet_compare(cx, a, b, if is_minimum { Cond::Olt } else { Cond::Ogt });
    let is_equal = quiet_compare(cx, a, b, Cond::Oeq);
    let bits = [a, b].map(|operand| cx.dag.bitcast(operand, vt.to_int()));
    let merged = cx.dag.binary(if is_minimum { Op::OR } else { Op::AND }, bits[0], bits[1]);
    let merged = cx.dag.bitcast(merged, vt);
    let chosen = cx.dag.select(first_wins, a, b);
    let chosen = cx.dag.select(is_equal, merged, chosen);
    cx.dag.select(is_unordered, quiet_nan, chosen)
}
