//! Vector arithmetic that was widened only so as not to overflow, done again in the narrow lanes.

use super::{Combine, Rewrite};
use crate::{Level, NodeId, Op, Val, Vt};

impl Combine<'_> {
    pub(super) fn narrow_lanes(&mut self, node: NodeId, op: Op) -> Rewrite {
        match op {
            Op::TRUNCATE if self.level == Level::Initial => self
                .average(node)
                .or_else(|| self.product_high_half(node))
                .or_else(|| self.saturating_sum(node))
                .or_else(|| self.saturating_difference(node)),
            Op::ABS if self.level == Level::Initial => self.distance(node),
            _ => None,
        }
    }

    /// Whether the target has `op` for lanes like those of `vt`.
    fn has_for_lanes(&self, op: Op, vt: Vt) -> bool {
        vt.element_bits() <= 64 && self.lowering.is_legal_or_custom(op, vt.vector(128 / vt.element_bits()))
    }

    /// `value` as a `vt`, if it is one that was widened by `extend`, or a constant that could have been.
    fn before_extension(&mut self, value: Val, extend: Op, vt: Vt) -> Option<Val> {
        if self.dag.op(value) == extend {
            return Some(self.dag.operand(value, 0)).filter(|&narrow| self.dag.vt(narrow) == vt);
        }
        let constant = self.dag.as_splat_constant(value).filter(|&constant| constant <= vt.mask() >> 1)?;
        Some(self.dag.constant(vt, constant))
    }

    /// `(a + b + 1) >> 1`.
    fn average(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let (sum, _) = self.with_constant(Op::SRL, self.dag.operand(node, 0)).filter(|&(_, amount)| amount == 1)?;
        let [left, right] =
            (self.dag.op(sum) == Op::ADD && self.has_for_lanes(Op::AVGCEILU, vt)).then(|| self.dag.args(sum))?;
        let (inner, last) = if self.dag.op(left) == Op::ADD { (left, right) } else { (right, left) };
        let [first, second] = (self.dag.op(inner) == Op::ADD).then(|| self.dag.args(inner))?;
        let [a, b, _] = [[first, second, last], [first, last, second]]
            .into_iter()
            .find(|terms| self.dag.as_splat_constant(terms[2]) == Some(1))?;
        let a = self.before_extension(a, Op::ZERO_EXTEND, vt)?;
        let b = self.before_extension(b, Op::ZERO_EXTEND, vt)?;
        Some(("narrow-average", self.dag.binary(Op::AVGCEILU, a, b)))
    }

    /// `(a * b) >> n`, where `n` is at least the narrow width.
    fn product_high_half(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let shifted = self.dag.operand(node, 0);
        let shift = self.dag.op(shifted);
        let bits = u64::from(vt.element_bits());
        let (product, amount) = [Op::SRL, Op::SRA].into_iter().find_map(|op| self.with_constant(op, shifted))?;
        let is_double = self.dag.vt(shifted).element_bits() == 2 * vt.element_bits();
        let [a, b] =
            (self.dag.op(product) == Op::MUL && is_double && amount >= bits).then(|| self.dag.args(product))?;
        let extend = self.dag.op(a);
        let op = if extend == Op::SIGN_EXTEND { Op::MULHS } else { Op::MULHU };
        if !matches!(extend, Op::SIGN_EXTEND | Op::ZERO_EXTEND) || !self.has_for_lanes(op, vt) {
            return None;
        }
        let a = self.before_extension(a, extend, vt)?;
        let b = self.before_extension(b, extend, vt)?;
        let high = self.dag.binary(op, a, b);
        Some(("narrow-high-product", self.dag.binary_imm(shift, high, amount - bits)))
    }

    /// `min(a + b, the largest narrow value)`.
    fn saturating_sum(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let (sum, _) =
            self.with_constant(Op::UMIN, self.dag.operand(node, 0)).filter(|&(_, most)| most == vt.mask())?;
        let [a, b] =
            (self.dag.op(sum) == Op::ADD && self.has_for_lanes(Op::UADDSAT, vt)).then(|| self.dag.args(sum))?;
        let a = self.before_extension(a, Op::ZERO_EXTEND, vt)?;
        let b = self.before_extension(b, Op::ZERO_EXTEND, vt)?;
        Some(("narrow-saturating-sum", self.dag.binary(Op::UADDSAT, a, b)))
    }

    /// `max(a - b, 0)`, where `b` may be wide: beyond the largest narrow value, it gives zero all the same.
    fn saturating_difference(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let difference = self.dag.operand(node, 0);
        let is_wanted = self.is_single(Op::USUBSAT, difference) && self.has_for_lanes(Op::USUBSAT, vt);
        let [a, b] = is_wanted.then(|| self.dag.args(difference))?;
        let a = self.before_extension(a, Op::ZERO_EXTEND, vt)?;
        let b = self.before_extension(b, Op::ZERO_EXTEND, vt).unwrap_or_else(|| {
            let limited = self.dag.binary_imm(Op::UMIN, b, vt.mask());
            self.dag.node(Op::TRUNCATE, vt, &[limited])
        });
        Some(("narrow-saturating-difference", self.dag.binary(Op::USUBSAT, a, b)))
    }

    /// `|a - b|`.
    fn distance(&mut self, node: NodeId) -> Rewrite {
        let difference = self.dag.operand(node, 0);
        let [a, b] = self.is_single(Op::SUB, difference).then(|| self.dag.args(difference))?;
        let a = (self.dag.op(a) == Op::ZERO_EXTEND).then(|| self.dag.operand(a, 0))?;
        let narrow = Some(self.dag.vt(a)).filter(|&narrow| self.has_for_lanes(Op::USUBSAT, narrow))?;
        let b = self.before_extension(b, Op::ZERO_EXTEND, narrow)?;
        let distance = self.dag.binary(Op::ABDU, a, b);
        Some(("narrow-distance", self.dag.zext_or_trunc(distance, self.dag[node].vt)))
    }
}
