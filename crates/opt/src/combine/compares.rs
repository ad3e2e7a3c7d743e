//! The compares of integers that depend on what is known of their operands.

use std::cmp::Ordering;

use limpid_ir::{IntPredicate, Opcode, Type, Value};

use super::rewrite::Site;
use super::{conditions, pointers};
use crate::analysis::{KnownBits, Range};
use crate::body::Body;
use crate::simplify::{Int, Op, View};

/// Whether a compare is of a counter's next value with a constant. Folding the step into the constant would keep the
/// old value alive beside the new, which costs a copy in every iteration.
#[inline]
pub fn tests_next_count(body: &Body<'_>, compare: &View) -> bool {
    let [tested, limit, _] = compare.operands;
    let Some(next) = body.def(tested, Opcode::Add).filter(|_| limit.as_const().is_some()) else { return false };
    let counter = body.def(body.operand(next, 0), Opcode::PHI);
    body.operand(next, 1).as_const().is_some()
        && counter.is_some_and(|counter| matches!(*body.operands(counter), [a, _, b, _] if a == tested || b == tested))
}

pub fn combine(site: &mut Site<'_, '_>, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    if site.body.ty(left) == Type::PTR {
        return pointers::compare(site, predicate, left, right);
    }
    let known = [site.facts().known_bits(left)?, site.facts().known_bits(right)?];
    if !known[0].is_unknown()
        && let Some(answer) = decide(predicate, known[0], known[1])
    {
        return Some(site.answer(answer));
    }
    if let Some(simpler) = site.int(right).and_then(|constant| with_constant(site, predicate, left, constant)) {
        return Some(simpler);
    }
    if predicate.is_signed() && known.iter().all(|known| known.is_non_negative()) {
        let unsigned = predicate as u8 - (IntPredicate::Sgt as u8 - IntPredicate::Ugt as u8);
        return Some(site.builder().icmp(IntPredicate::ALL[usize::from(unsigned)], left, right));
    }
    pointers::compare_addresses(site, predicate, left, right)
}

#[inline]
fn decide(predicate: IntPredicate, left: KnownBits, right: KnownBits) -> Option<bool> {
    use IntPredicate::*;
    let bounds = |it: KnownBits| if predicate.is_signed() { (it.smin(), it.smax()) } else { (it.umin(), it.umax()) };
    let (hardest, easiest) = match (predicate, bounds(left), bounds(right)) {
        (Eq | Ne, ..) => return (left.ones & right.zeros | left.zeros & right.ones != 0).then_some(predicate == Ne),
        (Ult | Ule | Slt | Sle, left, right) => ((left.1, right.0), (left.0, right.1)),
        (_, left, right) => ((left.0, right.1), (left.1, right.0)),
    };
    let answer = hardest.0.compare(predicate, hardest.1);
    (answer == easiest.0.compare(predicate, easiest.1)).then_some(answer)
}

fn with_constant(site: &mut Site<'_, '_>, predicate: IntPredicate, value: Value, constant: Int) -> Option<Value> {
    let bound = (constant.bits() <= 64).then(|| Range::single(constant.bits(), constant.word()))?;
    if let Some(answer) = site.facts().range(value).and_then(|possible| possible.compare(predicate, bound)) {
        return Some(site.answer(answer));
    }
    if constant.is_zero() && predicate <= IntPredicate::Ne && site.facts().is_non_zero(value) {
        return Some(site.answer(predicate == IntPredicate::Ne));
    }
    let view = site.view(value)?;
    let [first, second, _] = view.operands;
    match view.op {
        Op::Add => {
            let truths = Range::satisfying(predicate, bound)?.shifted((-site.int(second)?).word());
            let (predicate, bound) = truths.as_compare()?;
            let bound = site.body.int(site.body.ty(value), bound);
            Some(site.builder().icmp(predicate, first, bound))
        }
        Op::SCmp | Op::UCmp => {
            let is_true =
                |order: Ordering| Int::from_signed(constant.bits(), order as i128).compare(predicate, constant);
            Some(conditions::compare_for(site, conditions::orders(is_true), view.op == Op::SCmp, first, second))
        }
        _ => None,
    }
}
