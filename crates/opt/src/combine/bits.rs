//! What known bits say of an integer operation: that it is constant or needless, or that it keeps a flag's promise.

use limpid_ir::{InstFlags, Value};

use super::demanded;
use super::rewrite::Site;
use crate::analysis::{Facts, KnownBits};
use crate::simplify::{Int, Op, View};

pub fn combine(site: &mut Site<'_, '_>, view: &View) -> Option<Value> {
    let (facts, [first, second, _]) = (site.facts(), view.operands);
    let left = facts.known_bits(first)?;
    let is_sum = matches!(view.op, Op::Add | Op::Sub);
    if is_sum && view.flags.contains(InstFlags::NSW) && left.is_unknown() {
        return None;
    }
    let right = if second == View::ABSENT { left } else { facts.known_bits(second)? };
    let result = facts.known_bits(site.inst.into())?;
    if let Some(constant) = result.as_constant() {
        let ty = site.ty();
        return Some(constant.to_value(site.body, ty));
    }
    let (bits, constant) = (result.bits(), site.int(second));
    let demanded = match (view.op, constant) {
        (Op::And, _) if left.umax().is_within(right.ones) => return Some(first),
        (Op::And, _) if right.umax().is_within(left.ones) => return Some(second),
        (Op::Or, _) if right.umax().is_within(left.ones) => return Some(first),
        (Op::Or, _) if left.umax().is_within(right.ones) => return Some(second),
        (Op::And, Some(mask)) => Some(mask),
        (Op::Or, Some(mask)) => Some(!mask),
        (Op::Shl, Some(count)) if !view.flags.intersects(InstFlags::NUW | InstFlags::NSW) => {
            Some(Int::ones(bits) >> count)
        }
        (Op::LShr | Op::AShr, Some(count)) => Some(Int::ones(bits) << count),
        (Op::Trunc, _) => Some(Int::low(left.bits(), bits)),
        _ => None,
    };
    if let Some(simpler) = demanded.and_then(|mask| demanded::simplify(site, first, mask)) {
        let (ty, operands) = (site.ty(), [simpler, second, View::ABSENT]);
        return Some(View { op: view.op, flags: InstFlags::empty(), operands }.build(&mut site.builder(), ty));
    }
    if view.op == Op::Trunc
        && let Some(narrowed) = demanded::narrow(site, first)
    {
        return Some(narrowed);
    }
    let flags = kept_promises(site.facts(), view, left, right, bits);
    site.add_flags(flags)
}

fn kept_promises(facts: Facts<'_, '_>, view: &View, left: KnownBits, right: KnownBits, bits: u32) -> InstFlags {
    let flag =
        |flag, holds: &dyn Fn() -> bool| if !view.flags.contains(flag) && holds() { flag } else { InstFlags::empty() };
    let [first, second, _] = view.operands;
    match (view.op, right.as_constant()) {
        (Op::Add | Op::Sub | Op::Mul, _) => {
            flag(InstFlags::NUW, &|| never_wraps_unsigned(view.op, left, right))
                | flag(InstFlags::NSW, &|| never_wraps_signed(facts, view.op, [(first, left), (second, right)]))
        }
        (Op::Shl, _) => {
            flag(InstFlags::NUW, &|| right.umax() <= left.leading_zeros())
                | flag(InstFlags::NSW, &|| right.umax() < bits && right.umax() < facts.sign_bits(first))
        }
        (Op::LShr | Op::AShr, Some(count)) => flag(InstFlags::EXACT, &|| count <= left.trailing_zeros()),
        (Op::SDiv, Some(divisor)) => {
            flag(InstFlags::EXACT, &|| divisor.is_pow2() && divisor.trailing_zeros() <= left.trailing_zeros())
        }
        (Op::Or, _) => flag(InstFlags::DISJOINT, &|| (left.umax() & right.umax()).is_zero()),
        (Op::ZExt, _) => flag(InstFlags::NNEG, &|| left.is_non_negative()),
        (Op::Trunc, _) => {
            flag(InstFlags::NUW, &|| left.umax().fits_unsigned(bits))
                | flag(InstFlags::NSW, &|| facts.sign_bits(first) > left.bits() - bits)
        }
        _ => InstFlags::empty(),
    }
}

/// `op` is `Add`, `Sub` or `Mul`.
pub fn never_wraps_unsigned(op: Op, left: KnownBits, right: KnownBits) -> bool {
    match op {
        Op::Add => !left.umax().uadd_wraps(right.umax()),
        Op::Sub => left.umin() >= right.umax(),
        _ => !left.umax().umul_wraps(right.umax()),
    }
}

/// `op` is `Add`, `Sub` or `Mul`.
pub fn never_wraps_signed(facts: Facts<'_, '_>, op: Op, operands: [(Value, KnownBits); 2]) -> bool {
    let bounds = |(value, known): (Value, KnownBits)| match known.is_non_negative() || known.is_negative() {
        true => Some([known.smin(), known.smax()]),
        false => {
            let copies = Some(facts.sign_bits(value) - 1).filter(|&copies| copies > 0)?;
            Some([Int::smin(known.bits()).ashr(copies), Int::smax(known.bits()).ashr(copies)])
        }
    };
    let Some((lefts, rights)) = bounds(operands[0]).and_then(|lefts| Some((lefts, bounds(operands[1])?))) else {
        return false;
    };
    let wraps = match op {
        Op::Add => Int::sadd_wraps,
        Op::Sub => Int::ssub_wraps,
        _ => Int::smul_wraps,
    };
    !lefts.into_iter().any(|left| rights.into_iter().any(|right| wraps(left, right)))
}
