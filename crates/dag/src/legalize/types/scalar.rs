//! Scalars of illegal types: changes of width, and the choice of a rewrite for all else.

use smallvec::smallvec;

use super::Types;
use crate::legalize::shape::{Shape, register_shape};
use crate::legalize::{promote, unroll};
use crate::{NodeId, Op, Val, Vals, Vt};

impl Types<'_> {
    pub(super) fn scalar(&mut self, node: NodeId) -> Option<Vals> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let x = self.dag.operand(node, 0);
        let from = self.dag.vt(x);
        if matches!(op, Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE) {
            return Some(smallvec![self.resize_integer(op, x, vt)]);
        }
        if let Some(values) = self.with_legal_booleans(node) {
            return Some(values);
        }
        if !from.is_int() || !(vt.is_int() || op == Op::SETCC) {
            return self.simplify(node);
        }
        let ignores_high_bits = matches!(op, Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR | Op::SHL);
        let rewritten = match self.shape(from) {
            Shape::Legal if matches!(op, Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR) => {
                Some(smallvec![self.dag.shift(op, x, self.dag.operand(node, 1))])
            }
            Shape::Promoted(register) => promote::integer(self.dag, node, register.bits()),
            Shape::Limbs(count) if from.bits() < count * 64 && !ignores_high_bits => {
                promote::integer(self.dag, node, count * 64)
            }
            Shape::Limbs(_) => self.on_limbs(node),
            _ => None,
        };
        rewritten.or_else(|| self.simplify(node))
    }

    /// The node again, if a boolean that it gives has an illegal type.
    fn with_legal_booleans(&mut self, node: NodeId) -> Option<Vals> {
        let result = match self.dag[node].op {
            Op::SETCC | Op::SETCCCARRY | Op::IS_FPCLASS => 0,
            op if (Op::SADDO..=Op::SSUBO_CARRY).contains(&op) => 1,
            _ => return None,
        };
        let mut types = self.dag.types(node).to_vec();
        let wanted = std::mem::replace(&mut types[result], self.dag.bool_type);
        if self.is_legal(wanted) {
            return None;
        }
        let operands = Vals::from_slice(self.dag.operands(node));
        let mut values = unroll::remake(self.dag, node, &types, &operands);
        values[result] = self.dag.zext_or_trunc(values[result], wanted);
        Some(values)
    }

    fn resize_integer(&mut self, op: Op, x: Val, vt: Vt) -> Val {
        let (register, count) = register_shape(self.target, vt);
        let mut parts = self.parts(x);
        if op == Op::TRUNCATE {
            parts.truncate(count as usize);
            parts[0] = self.dag.anyext_or_trunc(parts[0], register);
            return self.join(vt, &parts);
        }
        let last = parts.len() - 1;
        let top = parts[last];
        let top_bits = self.dag.vt(x).bits() - 64 * last as u32;
        let is_boolean = matches!(self.dag.op(top), Op::SETCC | Op::SETCCCARRY);
        let top = match op {
            _ if top_bits == self.dag.vt(top).bits() => top,
            Op::SIGN_EXTEND => self.dag.sign_extend_in_reg(top, top_bits),
            Op::ZERO_EXTEND if !is_boolean => self.dag.zero_extend_in_reg(top, top_bits),
            _ => top,
        };
        parts[last] = self.dag.resize(op, top, register);
        if parts.len() < count as usize {
            let fill = match op {
                Op::SIGN_EXTEND => self.dag.binary_imm(Op::SRA, parts[last], 63),
                _ => self.dag.zero(register),
            };
            parts.resize(count as usize, fill);
        }
        self.join(vt, &parts)
    }
}
