//! Values of which only some bits matter. This takes apart the integers that SROA packs from pieces, and narrows the
//! arithmetic that C does in `int`.

use limpid_ir::{InstFlags, Type, Value};

use super::rewrite::Site;
use crate::analysis::KnownBits;
use crate::simplify::{Int, Op, View};

/// A simpler value that has the bits of `value` in `mask`. The other users of `value` keep it.
pub fn simplify(site: &mut Site<'_, '_>, value: Value, mask: Int) -> Option<Value> {
    const MOST_VISITS: u32 = 24;
    Demand { site, budget: MOST_VISITS }.simplify(value, mask, true)
}

struct Demand<'s, 'a, 'p> {
    site: &'s mut Site<'a, 'p>,
    budget: u32,
}

impl Demand<'_, '_, '_> {
    /// `is_owned` says that the user of `value` goes away, so that a copy of `value` may take its place.
    fn simplify(&mut self, value: Value, mask: Int, is_owned: bool) -> Option<Value> {
        let view = self.site.view(value)?;
        self.budget = self.budget.checked_sub(1)?;
        let (ty, bits, [first, second, third]) = (self.site.body.ty(value), mask.bits(), view.operands);
        let is_owned = is_owned && self.site.has_one_use(value);
        let known = |value| self.site.facts().known_bits(value).unwrap_or(KnownBits::unknown(bits));
        // A carry reaches each bit from all those below it.
        let below = Int::low(bits, mask.active_bits());
        let (kept, masks) = match (view.op, self.site.int(second)) {
            (Op::And, _) => match (known(first), known(second)) {
                (left, right) if (mask & left.umax() & right.umax()).is_zero() => return Some(self.site.body.zero(ty)),
                (left, right) if (mask & left.umax()).is_within(right.ones) => (Some(first), [mask; 2]),
                (left, right) if (mask & right.umax()).is_within(left.ones) => (Some(second), [mask; 2]),
                (_, right) if second.as_const().is_some() => (None, [mask & right.umax(), mask]),
                _ => (None, [mask; 2]),
            },
            (Op::Or | Op::Xor | Op::Add | Op::Sub, _) => {
                let mask = if matches!(view.op, Op::Or | Op::Xor) { mask } else { below };
                let is_idle = |operand| mask.is_within(known(operand).zeros);
                let kept = if is_idle(second) {
                    Some(first)
                } else {
                    (view.op != Op::Sub && is_idle(first)).then_some(second)
                };
                (kept, [mask; 2])
            }
            _ if !is_owned => return None,
            (Op::Mul, _) => (None, [below; 2]),
            (Op::Shl, Some(count)) if !view.flags.intersects(InstFlags::NUW | InstFlags::NSW) => {
                (None, [mask >> count; 2])
            }
            (Op::AShr, Some(count)) if count <= mask.leading_zeros() => {
                return Some(View { op: Op::LShr, ..view }.build(&mut self.site.builder(), ty));
            }
            (Op::LShr, Some(count)) => (None, [mask << count; 2]),
            (Op::SExt, _) if mask.fits_unsigned(self.site.facts().width(first)?) => {
                return Some(self.site.builder().resize(first, ty, false));
            }
            (Op::ZExt | Op::Trunc, _) => {
                let source = self.simplify(first, mask.zfit(self.site.facts().width(first)?), true)?;
                return Some(self.site.builder().resize(source, ty, false));
            }
            (Op::Select, _) => {
                let arms = [second, third].map(|arm| self.simplify(arm, mask, true));
                let (if_true, if_false) = (arms[0].unwrap_or(second), arms[1].unwrap_or(third));
                return arms[0].or(arms[1]).map(|_| self.site.builder().select(first, if_true, if_false));
            }
            _ => return None,
        };
        if let Some(kept) = kept {
            return self.simplify(kept, masks[0], is_owned).or(Some(kept));
        }
        if !is_owned {
            return None;
        }
        let simpler = [self.simplify(first, masks[0], true), self.simplify(second, masks[1], true)];
        simpler[0].or(simpler[1])?;
        let operands = [simpler[0].unwrap_or(first), simpler[1].unwrap_or(second), third];
        Some(View { op: view.op, flags: InstFlags::empty(), operands }.build(&mut self.site.builder(), ty))
    }
}

/// For a `trunc`: computes its operand in the narrow type, if that takes at most one new truncation.
pub fn narrow(site: &mut Site<'_, '_>, value: Value) -> Option<Value> {
    const DEEPEST: u32 = 8;
    let (ty, bits) = (site.ty(), site.body.lane_bits(site.ty())?);
    let mut tree = Narrowing { site, ty, bits, inner: Vec::new(), leaves: 0 };
    if !matches!(bits, 8 | 16 | 32 | 64) || !tree.can_narrow(value) {
        return None;
    }
    // Where a truncation only moves, it should at least meet an extension or leave the wide operation unused.
    let truncations = tree.plan(value, DEEPEST);
    (truncations == 0 || (truncations == 1 && tree.leaves > 0)).then(|| tree.build(value))
}

struct Narrowing<'s, 'a, 'p> {
    site: &'s mut Site<'a, 'p>,
    ty: Type,
    bits: u32,
    /// The operations to be made again.
    inner: Vec<Value>,
    /// How many extensions the narrow ones do without.
    leaves: u32,
}

impl Narrowing<'_, '_, '_> {
    /// Whether the low bits of an operation follow from those of its operands, and nothing else needs it.
    fn can_narrow(&self, value: Value) -> bool {
        let (facts, Some(view)) = (self.site.facts(), self.site.view(value)) else { return false };
        let [first, second, _] = view.operands;
        let fits = |operand| facts.known_bits(operand).is_some_and(|known| known.umax().fits_unsigned(self.bits));
        let fits_signed =
            |operand| facts.width(operand).is_some_and(|wide| facts.sign_bits(operand) > wide - self.bits);
        let is_short = || facts.known_bits(second).is_some_and(|count| count.umax() < self.bits);
        self.site.has_one_use(value)
            && match view.op {
                Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Select => true,
                Op::Shl => is_short(),
                Op::LShr => is_short() && fits(first),
                Op::AShr => is_short() && fits_signed(first),
                Op::UDiv | Op::URem | Op::UMin | Op::UMax => fits(second) && fits(first),
                Op::SMin | Op::SMax => fits_signed(second) && fits_signed(first),
                _ => false,
            }
    }

    /// Returns how many truncations the narrow form needs.
    fn plan(&mut self, value: Value, depth: u32) -> u32 {
        const MOST_OPERATIONS: usize = 32;
        let Some(view) = self.site.view(value) else { return u32::from(value.as_inst().is_some()) };
        if matches!(view.op, Op::ZExt | Op::SExt | Op::Trunc) {
            self.leaves += 1;
            return u32::from(!self.site.has_one_use(value) && self.site.body.ty(view.operands[0]) != self.ty);
        }
        if depth == 0 || self.inner.len() == MOST_OPERATIONS || !self.can_narrow(value) {
            return 1;
        }
        let (length, leaves) = (self.inner.len(), self.leaves);
        self.inner.push(value);
        let operands = &view.present_operands()[usize::from(view.op == Op::Select)..];
        let truncations = operands.iter().map(|&operand| self.plan(operand, depth - 1)).sum();
        if length > 0 && (truncations > 1 || (truncations == 1 && self.leaves == leaves)) {
            self.inner.truncate(length);
            self.leaves = leaves;
            return 1;
        }
        truncations
    }

    fn build(&mut self, value: Value) -> Value {
        let Some(mut view) = self.site.view(value).filter(|_| self.inner.contains(&value)) else {
            return self.site.builder().resize(value, self.ty, false);
        };
        for index in usize::from(view.op == Op::Select)..view.present_operands().len() {
            view.operands[index] = self.build(view.operands[index]);
        }
        View { flags: InstFlags::empty(), ..view }.build(&mut self.site.builder(), self.ty)
    }
}
