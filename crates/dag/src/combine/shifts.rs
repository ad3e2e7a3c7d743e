//! Shifts by constants.

use super::{Combine, Rewrite};
use crate::{Extension, Level, NodeFlags, NodeId, Op, Val, Vt};

impl Combine<'_> {
    pub(super) fn shift(&mut self, node: NodeId, op: Op) -> Rewrite {
        let (x, by) = self.with_constant(op, node.value())?;
        let vt = self.dag[node].vt;
        let bits = u64::from(vt.element_bits());
        if by >= bits {
            return None;
        }
        if let Some((inner, first)) = self.with_constant(op, x) {
            let total = by.saturating_add(first);
            let value = if total < bits || op == Op::SRA {
                self.dag.binary_imm(op, inner, total.min(bits - 1))
            } else {
                self.dag.zero(vt)
            };
            return Some(("shift-twice", value));
        }
        if vt.is_vector() {
            return None;
        }
        let rewrite = match op {
            Op::SHL => self.shift_left(node, x, by),
            _ => self.shift_right(op, x, by),
        };
        rewrite.or_else(|| {
            let demanded = if op == Op::SHL { vt.mask() >> by } else { vt.mask() << by & vt.mask() };
            let simpler = self.simplify(x, demanded)?;
            Some(("shift-demands-less", self.dag.binary_imm(op, simpler, by)))
        })
    }

    /// `x << up >> down`, for whichever is left of the two.
    fn net_shift(&mut self, x: Val, up: u64, right: Op, down: u64) -> Val {
        if up >= down { self.dag.binary_imm(Op::SHL, x, up - down) } else { self.dag.binary_imm(right, x, down - up) }
    }

    fn shift_left(&mut self, node: NodeId, x: Val, by: u64) -> Rewrite {
        let vt = self.dag.vt(x);
        let inner_op = self.dag.op(x);
        if matches!(inner_op, Op::SRL | Op::SRA) {
            let (source, down) = self.with_constant(inner_op, x)?;
            if self.dag[x].flags.contains(NodeFlags::EXACT) && (down == by || self.dag.has_one_use(x)) {
                return Some(("undo-exact-shift", self.net_shift(source, by, inner_op, down)));
            }
            let is_mask = down == by && by < 32 && self.dag.has_one_use(x) && self.can(Op::AND, vt);
            return is_mask.then(|| ("shifts-are-mask", self.dag.binary_imm(Op::AND, source, !0 << by)));
        }
        self.distribute(node, Op::SHL, x, by)
    }

    fn shift_right(&mut self, op: Op, x: Val, by: u64) -> Rewrite {
        let vt = self.dag.vt(x);
        let kept = vt.bits() - by as u32;
        let extension = if op == Op::SRA { Extension::Sign } else { Extension::Zero };
        if let Some(load) = self.load_part(x, by as u32, kept, extension, vt) {
            return Some(("shift-is-narrow-load", load));
        }
        if let Some((source, up)) = self.with_constant(Op::SHL, x).filter(|&(_, up)| up <= by) {
            let narrow = Vt::int(vt.bits() - up as u32);
            if op == Op::SRA
                && matches!(narrow, Vt::I8 | Vt::I16 | Vt::I32)
                && self.level < Level::Legal
                && (up == by || self.dag.has_one_use(x))
            {
                let extended = self.dag.sign_extend_in_reg(source, narrow.bits());
                return Some(("shifts-are-sign-extension", self.dag.binary_imm(Op::SRA, extended, by - up)));
            }
            if op == Op::SRL && up == by && kept <= 32 && self.can(Op::AND, vt) {
                return Some(("shifts-are-mask", self.dag.zero_extend_in_reg(source, kept)));
            }
        }
        let possible = vt.mask() & !self.known_zero(x);
        if possible >> by == 0 {
            return Some(("shift-leaves-nothing", self.dag.zero(vt)));
        }
        let is_logical = op == Op::SRA && possible >> (vt.bits() - 1) == 0 && self.can(Op::SRL, vt);
        is_logical.then(|| ("shift-of-non-negative", self.dag.binary_imm(Op::SRL, x, by)))
    }
}
