//! Simplifies a scalar integer for a user that reads only some of its bits.

use super::Combine;
use crate::{Op, Val, low_bits};

const MAX_DEPTH: u32 = 3;

impl Combine<'_> {
    /// A cheaper value that agrees with `value` in the `demanded` bits. `value` itself is not changed.
    #[inline]
    pub(super) fn simplify(&mut self, value: Val, demanded: u64) -> Option<Val> {
        self.simplify_at(value, demanded, 0)
    }

    fn simplify_at(&mut self, value: Val, demanded: u64, depth: u32) -> Option<Val> {
        let node = self.dag[value];
        let op = node.op;
        let vt = node.vt;
        if op.is_leaf()
            || node.result_count() != 1
            || !vt.is_small_int()
            || !op.is_generic()
            || node.operand_count() == 0
        {
            return None;
        }
        let x = self.dag.operand(value, 0);
        let constant = self.dag.operands(value).get(1).and_then(|&right| self.dag.as_constant(right));
        // Going round a node that others still need would only make its operand live longer.
        if !self.dag.has_one_use(value) {
            return None;
        }
        match (op, constant) {
            (Op::AND, Some(mask)) if demanded & !mask == 0 => return Some(x),
            (Op::OR | Op::XOR, Some(mask)) if demanded & mask == 0 => return Some(x),
            (Op::SIGN_EXTEND_INREG, _) if demanded & !node.inner_type().mask() == 0 => return Some(x),
            (Op::ZERO_EXTEND | Op::SIGN_EXTEND, _) if demanded & !self.dag.vt(x).mask() == 0 => {
                return self.can(Op::ANY_EXTEND, vt).then(|| self.dag.node(Op::ANY_EXTEND, vt, &[x]));
            }
            (Op::SRA, Some(by))
                if by < vt.bits().into() && demanded & !(vt.mask() >> by) == 0 && self.can(Op::SRL, vt) =>
            {
                return Some(self.dag.binary_imm(Op::SRL, x, by));
            }
            _ if depth == MAX_DEPTH => return None,
            _ => {}
        }
        let up_to_highest = low_bits(64 - demanded.leading_zeros());
        let (of_first, of_second) = match (op, constant) {
            (Op::AND, Some(mask)) => (demanded & mask, None),
            (Op::AND | Op::OR | Op::XOR, _) => (demanded, Some(demanded)),
            (Op::ADD | Op::SUB | Op::MUL, _) if up_to_highest != vt.mask() => (up_to_highest, Some(up_to_highest)),
            (Op::SHL, Some(by @ ..64)) => (demanded >> by, None),
            (Op::SRL, Some(by @ ..64)) => (demanded << by & vt.mask(), None),
            (Op::TRUNCATE | Op::ANY_EXTEND, _) => {
                let simpler = self.simplify_at(x, demanded & self.dag.vt(x).mask(), depth + 1)?;
                return Some(self.dag.node(op, vt, &[simpler]));
            }
            _ => return None,
        };
        let y = self.dag.operand(value, 1);
        let first = self.simplify_at(x, of_first, depth + 1);
        let second = of_second.and_then(|demanded| self.simplify_at(y, demanded, depth + 1));
        (first.is_some() || second.is_some()).then(|| self.dag.binary(op, first.unwrap_or(x), second.unwrap_or(y)))
    }
}
