//! `and`, `or` and `xor`, and the rotates and byte swaps that are spelt with them.

use super::{Combine, Rewrite};
use crate::{Cond, Level, NodeFlags, NodeId, Op, Val, low_bits};

impl Combine<'_> {
    pub(super) fn and(&mut self, node: NodeId) -> Rewrite {
        let Some((x, mask)) = self.with_constant(Op::AND, node.value()) else {
            return self.hoist_extensions(node, Op::AND);
        };
        let vt = self.dag[node].vt;
        let possible = vt.mask() & !self.known_zero(x);
        if possible & !mask == 0 {
            return Some(("and-changes-nothing", x));
        }
        if possible & mask == 0 {
            return Some(("and-leaves-nothing", self.dag.zero(vt)));
        }
        if let Some((inner, other)) = self.with_constant(Op::AND, x) {
            return Some(("and-constants", self.dag.binary_imm(Op::AND, inner, mask & other)));
        }
        if vt.is_vector() {
            return None;
        }
        if self.dag.op(x) == Op::ANY_EXTEND && self.can(Op::ZERO_EXTEND, vt) {
            let narrow = self.dag.operand(x, 0);
            if self.dag.vt(narrow).mask() == mask && self.dag.vt(narrow).bits() > 1 {
                return Some(("and-is-zero-extension", self.dag.node(Op::ZERO_EXTEND, vt, &[narrow])));
            }
        }
        if mask == low_bits(mask.count_ones())
            && let Some(load) = self.narrow_load(x, mask.count_ones(), crate::Extension::Zero, vt)
        {
            return Some(("and-is-narrow-load", load));
        }
        let simpler = self.simplify(x, mask)?;
        Some(("and-demands-less", self.dag.binary_imm(Op::AND, simpler, mask)))
    }

    /// `ext a op ext b` to `ext (a op b)`.
    fn hoist_extensions(&mut self, node: NodeId, op: Op) -> Rewrite {
        let [a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        let extension = self.dag.op(a);
        if !matches!(extension, Op::ZERO_EXTEND | Op::SIGN_EXTEND)
            || !self.is_single(extension, b)
            || !self.dag.has_one_use(a)
        {
            return None;
        }
        let x = self.dag.operand(a, 0);
        let y = self.dag.operand(b, 0);
        let narrow = self.dag.vt(x);
        (narrow == self.dag.vt(y) && self.lowering.is_legal(op, narrow) && !vt.is_vector()).then(|| {
            let inner = self.dag.binary(op, x, y);
            ("extend-after-logic", self.dag.node(extension, vt, &[inner]))
        })
    }

    pub(super) fn or(&mut self, node: NodeId) -> Rewrite {
        let [a, b] = self.dag.args(node);
        if let Some(constant) = self.dag.as_splat_constant(b) {
            if let Some((x, other)) = self.with_constant(Op::OR, a) {
                return Some(("or-constants", self.dag.binary_imm(Op::OR, x, constant | other)));
            }
            // An offset within an aligned object is an addition, which an address can take.
            let is_offset = self.dag[node].flags.contains(NodeFlags::DISJOINT)
                && self.level == Level::Initial
                && self
                    .dag
                    .uses(node)
                    .take(8)
                    .all(|slot| matches!(self.dag.op(slot.user), Op::ADD | Op::SHL | Op::MUL));
            return is_offset.then(|| ("or-is-add", self.dag.binary(Op::ADD, a, b)));
        }
        self.rotate(a, b)
            .or_else(|| self.rotate(b, a))
            .or_else(|| self.merge_loads(node))
            .or_else(|| self.hoist_extensions(node, Op::OR))
    }

    fn rotate(&mut self, left: Val, right: Val) -> Rewrite {
        let (high, up) = self.with_constant(Op::SHL, left)?;
        let (low, down) = self.with_constant(Op::SRL, right)?;
        let vt = self.dag.vt(left);
        (high == low && up + down == u64::from(vt.element_bits()) && self.lowering.is_legal(Op::ROTL, vt))
            .then(|| ("rotate", self.dag.binary_imm(Op::ROTL, high, up)))
    }

    pub(super) fn xor(&mut self, node: NodeId) -> Rewrite {
        let Some((x, constant)) = self.with_constant(Op::XOR, node.value()) else {
            return self.hoist_extensions(node, Op::XOR);
        };
        let vt = self.dag[node].vt;
        if let Some((inner, other)) = self.with_constant(Op::XOR, x) {
            return Some(("xor-constants", self.dag.binary_imm(Op::XOR, inner, constant ^ other)));
        }
        let is_not = constant == if vt.is_vector() { vt.mask() } else { 1 };
        // After vectors are legal, a `not` may be how the target spells the inverse comparison.
        let may_invert = if vt.is_vector() { self.level == Level::Initial } else { self.level < Level::Legal };
        (is_not && may_invert && self.is_single(Op::SETCC, x)).then(|| ("not-of-compare", self.inverted(x)))
    }

    /// The opposite of a `SETCC`.
    pub(super) fn inverted(&mut self, compare: Val) -> Val {
        let node = self.dag[compare];
        let operands = self.dag.args::<2>(compare);
        let cond: Cond = node.cond().inverse(self.dag.vt(operands[0]).is_float());
        self.dag.make(Op::SETCC, node.vt, &operands, cond as u64, node.flags)
    }
}
