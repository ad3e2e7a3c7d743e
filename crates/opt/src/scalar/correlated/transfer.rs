//! The range of an instruction's result, from the ranges of its operands and from what it promises.

use limpid_ir::metadata::kinds;
use limpid_ir::{Attr, AttrKind, AttrSet, Inst, InstFlags, Intrinsic, Opcode, Type, Value};

use super::facts::{Facts, null_is_invalid, tracked_bits};
use crate::analysis::Range;
use crate::body::{Body, low_mask};

const NON_NULL: (u64, u64) = (1, u64::MAX);

/// The least and greatest result of an `add`, `sub` or `mul` over the mathematical integers.
pub(super) fn exact_bounds(opcode: Opcode, left: Range, right: Range, is_signed: bool) -> (i128, i128) {
    let ((a, b), (c, d)) = (left.bounds(is_signed), right.bounds(is_signed));
    match opcode {
        Opcode::Add => (a + c, b + d),
        Opcode::Sub => (a - d, b - c),
        _ => {
            let products = [a.saturating_mul(c), a.saturating_mul(d), b.saturating_mul(c), b.saturating_mul(d)];
            products.into_iter().fold((i128::MAX, i128::MIN), |(low, high), it| (low.min(it), high.max(it)))
        }
    }
}

fn arithmetic(opcode: Opcode, flags: InstFlags, left: Range, right: Range) -> Range {
    let bits = left.bits();
    let wrapped = |is_signed| {
        let (low, high) = exact_bounds(opcode, left, right, is_signed);
        Range::wrapping(bits, low, high)
    };
    let mut range = match opcode {
        Opcode::Add => left.plus(right),
        Opcode::Sub => left.plus(right.negated()),
        _ => std::cmp::min_by_key(wrapped(false), wrapped(true), |range| range.span()),
    };
    for (flag, is_signed) in [(InstFlags::NUW, false), (InstFlags::NSW, true)] {
        if flags.contains(flag) {
            let ((least, greatest), (low, high)) =
                (Range::full(bits).bounds(is_signed), exact_bounds(opcode, left, right, is_signed));
            range = range.intersect(Range::wrapping(bits, low.max(least), high.min(greatest))).unwrap_or(range);
        }
    }
    range
}

fn binary(opcode: Opcode, flags: InstFlags, left: Range, right: Range) -> Option<Range> {
    let (bits, (low, high), (right_low, right_high)) = (left.bits(), left.unsigned(), right.unsigned());
    let ones_over = |value: u64| u64::MAX.checked_shr(value.leading_zeros()).unwrap_or(0);
    let shift = right.as_single().filter(|&shift| shift < bits.into());
    let single = left.as_single().zip(right.as_single());
    Some(match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul => arithmetic(opcode, flags, left, right),
        Opcode::Shl => arithmetic(Opcode::Mul, flags & InstFlags::NUW, left, Range::single(bits, 1 << shift?)),
        Opcode::And if let Some((left, right)) = single => Range::single(bits, left & right),
        Opcode::Or if let Some((left, right)) = single => Range::single(bits, left | right),
        Opcode::Xor if let Some((left, right)) = single => Range::single(bits, left ^ right),
        Opcode::And => Range::new(bits, 0, high.min(right_high)),
        Opcode::Or => Range::new(bits, low.max(right_low), ones_over(high | right_high)),
        Opcode::Xor => Range::new(bits, 0, ones_over(high | right_high)),
        Opcode::LShr => Range::new(bits, low >> right_high.min(63), high >> right_low.min(63)),
        Opcode::AShr => Range::new(bits, (left.signed().0 >> shift?) as u64, (left.signed().1 >> shift?) as u64),
        Opcode::UDiv => Range::new(bits, low.checked_div(right_high)?, high / right_low.max(1)),
        Opcode::URem => Range::new(bits, 0, high.min(right_high.checked_sub(1)?)),
        Opcode::SRem if right.is_non_negative() => {
            let limit = i128::from(right_high.checked_sub(1)?);
            Range::wrapping(bits, left.bounds(true).0.clamp(-limit, 0), left.bounds(true).1.clamp(0, limit))
        }
        _ => return None,
    })
}

/// What attributes promise of a result or an argument.
fn of_attributes(body: &Body<'_>, attrs: &AttrSet, bits: u32) -> Option<Range> {
    if let Some(Attr::Ranges { words, .. }) = attrs.get(AttrKind::Range) {
        return Some(Range::new(bits, words[0], words[1].wrapping_sub(1)));
    }
    let is_non_null = attrs.has(AttrKind::NonNull) || (attrs.has(AttrKind::Dereferenceable) && null_is_invalid(body));
    is_non_null.then(|| Range::new(bits, NON_NULL.0, NON_NULL.1))
}

fn of_attachments(body: &Body<'_>, inst: Inst, bits: u32) -> Option<Range> {
    body.attachments(inst).find_map(|(kind, node)| match kind {
        kinds::NONNULL => Some(Range::new(bits, NON_NULL.0, NON_NULL.1)),
        kinds::RANGE => {
            let mut bounds =
                body.module.metadata.node(node).elements().filter_map(|bound| body.module.metadata_int(bound));
            std::iter::from_fn(|| Some(Range::new(bits, bounds.next()?, bounds.next()?.wrapping_sub(1))))
                .reduce(Range::union)
        }
        _ => None,
    })
}

/// `None` if nothing is known. `inst` is no phi. `stand_in` gives the value that an operand is known to be.
pub(super) fn range_of(body: &Body<'_>, facts: &Facts, inst: Inst, stand_in: impl Fn(Value) -> Value) -> Option<Range> {
    use Intrinsic::*;
    let (data, operands) = (&body[inst], body.operands(inst));
    let bits = tracked_bits(body, data.ty)?;
    let range = |index: usize| facts.range(body, stand_in(operands[index]));
    let non_null = || null_is_invalid(body).then(|| Range::new(bits, NON_NULL.0, NON_NULL.1));
    match data.opcode {
        Opcode::ICmp => {
            let ranges = range(0).zip(range(1)).map(<[Range; 2]>::from);
            let answer =
                facts.compare(body, data.int_predicate(), [stand_in(operands[0]), stand_in(operands[1])], ranges)?;
            Some(Range::single(1, answer.into()))
        }
        Opcode::ZExt | Opcode::SExt => {
            let (low, high) = range(0)?.bounds(data.opcode == Opcode::SExt);
            Some(Range::wrapping(bits, low, high))
        }
        Opcode::Trunc => Some(range(0)?.truncated(bits)),
        Opcode::PtrToInt | Opcode::IntToPtr => range(0).filter(|range| range.bits() == bits),
        Opcode::Select => match range(0)?.as_single() {
            Some(condition) => range(2 - condition as usize),
            None => Some(range(1)?.union(range(2)?)),
        },
        Opcode::GetElementPtr
            if data.flags.intersects(InstFlags::INBOUNDS | InstFlags::NUW) && !range(0)?.contains(0) =>
        {
            non_null()
        }
        Opcode::Alloca => non_null(),
        Opcode::Argument => of_attributes(body, body.attrs().param(inst.0 as usize), bits),
        Opcode::Load => of_attachments(body, inst, bits),
        Opcode::Call | Opcode::Invoke => match body.intrinsic(inst) {
            Some(Ctpop | Ctlz | Cttz) => Some(Range::new(bits, 0, u64::from(bits).min(low_mask(bits)))),
            Some(Abs) if !body.is_zero(operands[2]) => Some(Range::new(bits, 0, low_mask(bits) >> 1)),
            Some(SCmp | UCmp) => Some(Range::new(bits, u64::MAX, 1)),
            Some(USubSat) => Some(Range::new(bits, 0, range(1)?.unsigned().1)),
            Some(kind @ (UMin | UMax | SMin | SMax)) => {
                let [(a, b), (c, d)] = [range(1)?, range(2)?].map(|range| range.bounds(matches!(kind, SMin | SMax)));
                let pick = if matches!(kind, UMin | SMin) { i128::min } else { i128::max };
                Some(Range::wrapping(bits, pick(a, c), pick(b, d)))
            }
            _ => {
                let call = body.call(inst);
                let stated = [call.site_attrs(), call.callee_attrs()]
                    .into_iter()
                    .find_map(|list| of_attributes(body, list.result(), bits));
                stated.or_else(|| of_attachments(body, inst, bits))
            }
        },
        opcode if opcode.is_binary() && data.ty != Type::PTR => binary(opcode, data.flags, range(0)?, range(1)?),
        _ => None,
    }
}

/// The range of a phi with an entry that moves it one way only, given `start`, the range of its other entries.
pub(super) fn monotonic(body: &Body<'_>, phi: Inst, next: Value, start: Range) -> Option<Range> {
    let (next, bits) = (next.as_inst(), start.bits());
    let next = next.filter(|&next| body.operands(next).first() == Some(&phi.into()))?;
    let flags = body[next].flags;
    let step = || body.as_signed(body.operand(next, 1));
    let (signed_least, signed_greatest) = Range::full(bits).bounds(true);
    Some(match body[next].opcode {
        Opcode::Add if flags.contains(InstFlags::NSW) && step()? >= 0 => {
            Range::wrapping(bits, start.bounds(true).0, signed_greatest)
        }
        Opcode::Add if flags.contains(InstFlags::NSW) => Range::wrapping(bits, signed_least, start.bounds(true).1),
        Opcode::Add if flags.contains(InstFlags::NUW) => Range::new(bits, start.unsigned().0, u64::MAX),
        Opcode::LShr | Opcode::UDiv | Opcode::And => Range::new(bits, 0, start.unsigned().1),
        Opcode::GetElementPtr if flags.contains(InstFlags::INBOUNDS) && !start.contains(0) && null_is_invalid(body) => {
            Range::new(bits, NON_NULL.0, NON_NULL.1)
        }
        _ => return None,
    })
}
