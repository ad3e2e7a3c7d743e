//! Floating point. Every rule is exact, except where the IR allows contraction.

use super::{Combine, Rewrite};
use crate::{Level, NodeFlags, NodeId, Op, Val, Vt};

impl Combine<'_> {
    /// The value of a `float` or `double` constant, or of each lane of a vector of them.
    fn float_constant(&self, value: Val) -> Option<f64> {
        let node = &self.dag[self.dag.splat_value(value).unwrap_or(value)];
        match (node.op, node.vt) {
            (Op::CONSTANT_FP, Vt::F32) => Some(f32::from_bits(node.data as u32).into()),
            (Op::CONSTANT_FP, Vt::F64) => Some(f64::from_bits(node.data)),
            _ => None,
        }
    }

    pub(super) fn float(&mut self, node: NodeId, op: Op) -> Rewrite {
        let vt = self.dag[node].vt;
        let flags = self.dag[node].flags;
        if self.level != Level::Initial {
            return None;
        }
        let (rule, op, operands) = match (op, self.dag.operands(node)) {
            (Op::FMUL, &[x, factor]) if self.float_constant(factor) == Some(2.0) => {
                ("double-by-adding", Op::FADD, [x, x])
            }
            (Op::FADD | Op::FSUB, &[a, b]) if self.is_single(Op::FNEG, b) => {
                ("add-negated", if op == Op::FADD { Op::FSUB } else { Op::FADD }, [a, self.dag.operand(b, 0)])
            }
            (Op::FADD, &[a, b]) if self.is_single(Op::FNEG, a) => {
                ("add-negated", Op::FSUB, [b, self.dag.operand(a, 0)])
            }
            (Op::FADD | Op::FSUB, &[a, b]) if flags.contains(NodeFlags::CONTRACT) => {
                return self.contract(op, a, b, flags);
            }
            (Op::UINT_TO_FP, &[x]) if self.dag.is_non_negative(self.lowering, x) => {
                return Some(("convert-non-negative", self.dag.node(Op::SINT_TO_FP, vt, &[x])));
            }
            _ => return None,
        };
        Some((rule, self.dag.make(op, vt, &operands, 0, flags)))
    }

    fn contract(&mut self, op: Op, a: Val, b: Val, flags: NodeFlags) -> Rewrite {
        let vt = self.dag.vt(a);
        let is_product =
            |value: Val| self.is_single(Op::FMUL, value) && self.dag[value].flags.contains(NodeFlags::CONTRACT);
        let (product, mut addend) = [(a, b), (b, a)].into_iter().find(|&(product, _)| is_product(product))?;
        if !self.lowering.is_legal(Op::FMA, vt) {
            return None;
        }
        let [mut x, y] = self.dag.args(product);
        if op == Op::FSUB {
            let subtracted = if product == a { &mut addend } else { &mut x };
            *subtracted = self.dag.unary(Op::FNEG, *subtracted);
        }
        Some(("fuse-multiply-add", self.dag.make(Op::FMA, vt, &[x, y, addend], 0, flags)))
    }
}
