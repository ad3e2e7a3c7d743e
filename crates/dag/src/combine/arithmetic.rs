//! Addition, subtraction and multiplication. Constants move outwards, where an address or an immediate takes them.

use super::{Combine, Rewrite};
use crate::{Level, NodeId, Op, Val};

impl Combine<'_> {
    /// `x`, if `value` is `0 - x`.
    fn negated(&self, value: Val) -> Option<Val> {
        (self.dag.op(value) == Op::SUB && self.dag.is_zero(self.dag.operand(value, 0)))
            .then(|| self.dag.operand(value, 1))
    }

    pub(super) fn add(&mut self, node: NodeId) -> Rewrite {
        let [a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        if let Some(constant) = self.dag.as_splat_constant(b) {
            if let Some((x, inner)) = self.with_constant(Op::ADD, a) {
                // If the inner sum is needed anyway, adding to it keeps `x` from living on.
                let is_free = self.dag.has_one_use(a)
                    || self.dag.uses(a).take(8).all(|it| self.dag.op(it.user) != Op::COPY_TO_REG);
                return is_free
                    .then(|| ("add-constants", self.dag.binary_imm(Op::ADD, x, inner.wrapping_add(constant))));
            }
            if self.is_single(Op::SUB, a)
                && let [minuend, x] = self.dag.args(a)
                && let Some(minuend) = self.dag.as_constant(minuend)
            {
                let sum = self.dag.constant(vt, minuend.wrapping_add(constant));
                return Some(("add-to-subtracted", self.dag.binary(Op::SUB, sum, x)));
            }
            let (x, ones) = self.with_constant(Op::XOR, a).filter(|_| constant == 1 && self.can(Op::SUB, vt))?;
            return (ones == vt.mask()).then(|| ("add-one-to-not", self.dag.neg(x)));
        }
        for (x, y) in [(a, b), (b, a)] {
            if let Some(negated) = self.negated(y) {
                return Some(("add-negated", self.dag.binary(Op::SUB, x, negated)));
            }
            if self.is_single(Op::ADD, y) && !vt.is_vector() {
                let [inner, constant] = self.dag.args(y);
                if self.dag.op(constant) == Op::CONSTANT {
                    let sum =
                        if y == b { self.dag.binary(Op::ADD, x, inner) } else { self.dag.binary(Op::ADD, inner, x) };
                    return Some(("add-constant-last", self.dag.binary(Op::ADD, sum, constant)));
                }
            }
        }
        None
    }

    pub(super) fn subtract(&mut self, node: NodeId) -> Rewrite {
        let [a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        if !self.can(Op::ADD, vt) {
            return None;
        }
        if let Some(constant) = self.dag.as_constant(b) {
            return Some(("subtract-constant", self.dag.binary_imm(Op::ADD, a, constant.wrapping_neg())));
        }
        if let Some(negated) = self.negated(b) {
            return Some(("subtract-negated", self.dag.binary(Op::ADD, a, negated)));
        }
        if self.dag.op(a) == Op::ADD {
            let [x, y] = self.dag.args(a);
            return (x == b || y == b).then_some(("subtract-addend", if x == b { y } else { x }));
        }
        let minuend = self.dag.as_constant(a)?;
        let (x, addend) = self.with_constant(Op::ADD, b)?;
        self.dag.has_one_use(b).then(|| {
            let difference = self.dag.constant(vt, minuend.wrapping_sub(addend));
            ("subtract-constants", self.dag.binary(Op::SUB, difference, x))
        })
    }

    pub(super) fn multiply(&mut self, node: NodeId) -> Rewrite {
        let (x, factor) = self.with_constant(Op::MUL, node.value())?;
        let vt = self.dag[node].vt;
        let opposite = factor.wrapping_neg() & vt.mask();
        if factor.is_power_of_two() && self.can(Op::SHL, vt) {
            return Some(("multiply-by-power-of-two", self.dag.binary_imm(Op::SHL, x, factor.ilog2().into())));
        }
        if opposite.is_power_of_two() && self.can(Op::SHL, vt) && self.can(Op::SUB, vt) {
            let shifted = self.dag.binary_imm(Op::SHL, x, opposite.ilog2().into());
            return Some(("multiply-by-negated-power", self.dag.neg(shifted)));
        }
        if let Some((inner, other)) = self.with_constant(Op::MUL, x) {
            return Some(("multiply-constants", self.dag.binary_imm(Op::MUL, inner, factor.wrapping_mul(other))));
        }
        self.distribute(node, Op::MUL, x, factor)
    }

    /// `(x + c) * k` to `x * k + c * k`, where the product is added to something: `op` is `MUL` or `SHL`, by `by`.
    pub(super) fn distribute(&mut self, node: NodeId, op: Op, sum: Val, by: u64) -> Rewrite {
        let (x, addend) = self.with_constant(Op::ADD, sum).filter(|_| self.level == Level::Initial)?;
        let product = if op == Op::MUL { addend.wrapping_mul(by) } else { addend << by };
        let is_small = i32::try_from(product as i64).is_ok() || self.dag.vt(sum).bits() <= 32;
        let feeds_sums = self.dag.uses(node).take(8).all(|slot| self.dag.op(slot.user) == Op::ADD);
        (self.dag.has_one_use(sum) && !self.dag.vt(sum).is_vector() && is_small && feeds_sums).then(|| {
            let scaled = self.dag.binary_imm(op, x, by);
            ("scale-before-adding", self.dag.binary_imm(Op::ADD, scaled, product))
        })
    }

    /// An operation with a second result: a high half, a carry or an overflow.
    pub(super) fn two_results(&mut self, node: NodeId, op: Op) -> Rewrite {
        let [a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        let second = node.result(1);
        let types = [vt, self.dag.vt(second)];
        if matches!(op, Op::UADDO_CARRY | Op::USUBO_CARRY) && self.dag.as_constant(self.dag.operand(node, 2)) == Some(0)
        {
            let plain = if op == Op::UADDO_CARRY { Op::UADDO } else { Op::USUBO };
            let (result, carry) = self.can(plain, vt).then(|| self.dag.pair(plain, types, &[a, b]))?;
            self.replace(second, carry);
            return Some(("no-carry-in", result));
        }
        if (Op::SADDO..=Op::USUBO).contains(&op) && self.dag.as_constant(b) == Some(0) {
            let never = self.dag.zero(types[1]);
            self.replace(second, never);
            return Some(("overflow-with-zero", a));
        }
        let plain = match op {
            Op::SADDO | Op::UADDO => Op::ADD,
            Op::SSUBO | Op::USUBO => Op::SUB,
            Op::SMULO | Op::UMULO | Op::SMUL_LOHI | Op::UMUL_LOHI => Op::MUL,
            _ => return None,
        };
        (!self.dag.is_used(second) && self.can(plain, vt))
            .then(|| ("second-result-unused", self.dag.binary(plain, a, b)))
    }
}
