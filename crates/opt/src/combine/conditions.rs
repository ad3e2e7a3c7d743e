//! Conditions that are made of compares, and the selects and freezes that take them.

use std::cmp::Ordering;

use limpid_ir::{FloatPredicate, InstData, InstFlags, IntPredicate, Opcode, Type, Value};

use super::rewrite::Site;
use crate::analysis::Range;
use crate::simplify::{Op, View, holds};
use crate::transform::weights;

/// A bit for each order of two operands for which something is true.
pub fn orders(is_true: impl Fn(Ordering) -> bool) -> u8 {
    u8::from(is_true(Ordering::Less))
        | u8::from(is_true(Ordering::Equal)) << 1
        | u8::from(is_true(Ordering::Greater)) << 2
}

/// The compare that is true for just these [`orders`].
pub fn compare_for(site: &mut Site<'_, '_>, wanted: u8, is_signed: bool, left: Value, right: Value) -> Value {
    let fits = |&&predicate: &&IntPredicate| {
        orders(|order| holds(predicate, order)) == wanted
            && (predicate <= IntPredicate::Ne || predicate.is_signed() == is_signed)
    };
    match IntPredicate::ALL.iter().find(fits) {
        Some(&predicate) => site.builder().icmp(predicate, left, right),
        None => site.answer(wanted != 0),
    }
}

/// An `icmp`, or its inverse.
#[derive(Clone, Copy)]
struct Compare {
    predicate: IntPredicate,
    left: Value,
    right: Value,
}

impl Compare {
    fn of(site: &Site<'_, '_>, value: Value, truth: bool) -> Option<Compare> {
        let inst = site.body.def(value, Opcode::ICmp)?;
        let predicate = site.body[inst].int_predicate();
        let (left, right) = (site.body.operand(inst, 0), site.body.operand(inst, 1));
        Some(Compare { predicate: if truth { predicate } else { predicate.inverse() }, left, right })
    }

    /// For two compares of one pair: the [`orders`] of each, and whether those are signed.
    fn paired(self, other: Compare) -> Option<(u8, u8, bool)> {
        let theirs = match (other.left, other.right) {
            pair if pair == (self.left, self.right) => other.predicate,
            pair if pair == (self.right, self.left) => other.predicate.swapped(),
            _ => return None,
        };
        let (ours, orders) = (self.predicate, |predicate| orders(|order| holds(predicate, order)));
        (ours.min(theirs) <= IntPredicate::Ne || ours.is_signed() == theirs.is_signed())
            .then(|| (orders(ours), orders(theirs), ours.max(theirs).is_signed()))
    }

    /// For two compares with constants of one value, or of that plus a constant: the value, and where each is true.
    fn bounded(self, other: Compare, site: &Site<'_, '_>) -> Option<(Value, Range, Range)> {
        let bound = |compare: Compare| {
            let constant = site.int(compare.right).filter(|constant| constant.bits() <= 64)?;
            let truths = Range::satisfying(compare.predicate, Range::single(constant.bits(), constant.word()))?;
            let sum = site.view(compare.left).filter(|sum| sum.op == Op::Add);
            let offset =
                sum.and_then(|sum| Some((sum.operands[0], truths.shifted((-site.int(sum.operands[1])?).word()))));
            Some([(compare.left, truths), offset.unwrap_or((compare.left, truths))])
        };
        let (ours, theirs) = (bound(self)?, bound(other)?);
        let mut pairs =
            theirs.into_iter().rev().flat_map(|theirs| ours.into_iter().rev().map(move |ours| (ours, theirs)));
        pairs.find(|(ours, theirs)| ours.0 == theirs.0).map(|(ours, theirs)| (ours.0, ours.1, theirs.1))
    }

    /// What `other` is whenever this is true.
    fn implies(self, other: Compare, site: &Site<'_, '_>) -> Option<bool> {
        let (is_within, overlaps) = match self.paired(other) {
            Some((ours, theirs, _)) => (ours & !theirs == 0, ours & theirs != 0),
            None => self
                .bounded(other, site)
                .map(|(_, ours, theirs)| (ours.is_within(theirs), ours.intersect(theirs).is_some()))?,
        };
        (is_within || !overlaps).then_some(is_within)
    }
}

/// `and`, `or` and `xor` of booleans.
pub fn logic(site: &mut Site<'_, '_>, view: &View) -> Option<Value> {
    let [first, second, _] = view.operands;
    if view.op != Op::Xor {
        return join(site, view.op == Op::And, first, second);
    }
    site.int(second).filter(|mask| mask.is_ones() && site.has_one_use(first))?;
    if let Some(compare) = site.body.def(first, Opcode::FCmp) {
        let data = site.body[compare].with_detail(site.body[compare].float_predicate().inverse() as u8);
        let operands = [site.body.operand(compare, 0), site.body.operand(compare, 1)];
        return Some(site.builder().value(data, &operands));
    }
    // De Morgan's laws, where the compares take in the complements.
    let (is_and, is_logical, left, right) = as_junction(site, first)?;
    let is_free = |operand| site.body.def(operand, Opcode::ICmp).is_some() && site.has_one_use(operand);
    if !is_free(left) || !is_free(right) {
        return None;
    }
    let ([left, right], neutral) = ([left, right].map(|it| Compare::of(site, it, false)), site.answer(is_and));
    let [left, right] = [left?, right?].map(|it| site.builder().icmp(it.predicate, it.left, it.right));
    Some(match (is_logical, is_and) {
        (false, _) => site.builder().binary(if is_and { Opcode::Or } else { Opcode::And }, left, right),
        (true, true) => site.builder().select(left, neutral, right),
        (true, false) => site.builder().select(left, right, neutral),
    })
}

/// Whether a boolean is an `and` or an `or`, whether it is written as a `select`, and its operands.
fn as_junction(site: &Site<'_, '_>, value: Value) -> Option<(bool, bool, Value, Value)> {
    let View { op, operands: [first, second, third], .. } = site.view(value)?;
    let is = |arm, truth: bool| site.int(arm).is_some_and(|it| it.bits() == 1 && it == truth);
    match op {
        Op::And | Op::Or => Some((op == Op::And, false, first, second)),
        Op::Select if is(third, false) => Some((true, true, first, second)),
        Op::Select if is(second, true) => Some((false, true, first, third)),
        _ => None,
    }
}

/// Makes one compare of two. It has no flags and no operand that the first lacks, so it serves a `select` too.
fn join(site: &mut Site<'_, '_>, is_and: bool, first: Value, second: Value) -> Option<Value> {
    if let Some((left, right)) = site.body.def(first, Opcode::FCmp).zip(site.body.def(second, Opcode::FCmp)) {
        let (&[x, y], ours) = (site.body.operands(left), site.body[left].detail) else { return None };
        let theirs = match site.body.operands(right) {
            pair if pair == [x, y] => site.body[right].detail,
            pair if pair == [y, x] => site.body[right].float_predicate().swapped() as u8,
            _ => return None,
        };
        let predicate = FloatPredicate::ALL[usize::from(if is_and { ours & theirs } else { ours | theirs })];
        let data = InstData::new(Opcode::FCmp, site.ty()).with_detail(predicate as u8);
        return Some(site.builder().value(data, &[x, y]));
    }
    // An `and` is false where either is.
    let (ours, theirs) = (Compare::of(site, first, !is_and)?, Compare::of(site, second, !is_and)?);
    if let Some((left, right, is_signed)) = ours.paired(theirs) {
        let wanted = if is_and { !(left | right) & 7 } else { left | right };
        return Some(compare_for(site, wanted, is_signed, ours.left, ours.right));
    }
    let (mut value, left, right) = ours.bounded(theirs, site)?;
    if right.is_within(left) {
        return Some(first);
    }
    let (ty, is_cheap) = (site.body.ty(value), site.has_one_use(first) || site.has_one_use(second));
    let either = match left.exact_union(right) {
        Some(either) => either,
        // Two numbers that differ in one bit.
        None => {
            let bit = Some(left.as_single()? ^ right.as_single()?).filter(|bit| is_cheap && bit.is_power_of_two())?;
            value = site.builder().with_int(Opcode::And, value, !bit as i64);
            Range::single(left.bits(), left.low() & !bit)
        }
    };
    let Some(neither) = either.complement() else { return Some(site.answer(!is_and)) };
    let truths = if is_and { neither } else { either };
    let (predicate, bound) = match truths.as_compare() {
        Some(compare) => compare,
        None if is_cheap => {
            // The shorter range is the one that is moved to zero, so that inverse tests share the sum.
            let short = std::cmp::min_by_key(either, neither, |range| range.span());
            value = site.builder().with_int(Opcode::Add, value, short.low().wrapping_neg() as i64);
            (if short == truths { IntPredicate::Ule } else { IntPredicate::Ugt }, short.span())
        }
        None => return None,
    };
    let bound = site.body.int(ty, bound);
    Some(site.builder().icmp(predicate, value, bound))
}

pub fn select(site: &mut Site<'_, '_>) -> Option<Value> {
    let condition = site.operand(0);
    if let Some((is_and, _, first, second)) = as_junction(site, site.inst.into()) {
        return join(site, is_and, first, second).or_else(|| {
            let is_plain = site.body.ty(first) == site.ty() && site.facts().implies_poison(second, first);
            is_plain.then(|| site.builder().binary(if is_and { Opcode::And } else { Opcode::Or }, first, second))
        });
    }
    if let Some(inverse) = complemented(site, condition) {
        site.swap_operands(1);
        weights::swap(site.body, site.inst);
        return Some(site.set_operand(0, inverse));
    }
    for (index, truth) in [(1, true), (2, false)] {
        let Some(inner) = site.body.def(site.operand(index), Opcode::Select) else { continue };
        let compares = Compare::of(site, condition, truth).zip(Compare::of(site, site.body.operand(inner, 0), true));
        let is_alike = site.body.ty(condition) == site.body.ty(site.body.operand(inner, 0));
        if let Some(answer) = compares.filter(|_| is_alike).and_then(|(outer, inner)| outer.implies(inner, site)) {
            return Some(site.set_operand(index, site.body.operand(inner, if answer { 1 } else { 2 })));
        }
    }
    None
}

/// The boolean of which `value` is the complement.
#[inline]
pub fn complemented(site: &Site<'_, '_>, value: Value) -> Option<Value> {
    let not = site.body.def(value, Opcode::Xor)?;
    site.int(site.body.operand(not, 1)).filter(|mask| mask.is_ones()).map(|_| site.body.operand(not, 0))
}

/// Moves a `freeze` above a compare with a constant, which then stays in sight of its branch.
pub fn freeze(site: &mut Site<'_, '_>) -> Option<Value> {
    let compare = Compare::of(site, site.operand(0), true)?;
    let is_plain = site.facts().is_well_defined(compare.right) && site.ty() == Type::I1;
    let flags = site.body[site.operand(0).as_inst()?].flags;
    (is_plain && flags == InstFlags::empty() && site.has_one_use(site.operand(0))).then(|| {
        let frozen = site.builder().freeze(compare.left);
        site.builder().icmp(compare.predicate, frozen, compare.right)
    })
}
