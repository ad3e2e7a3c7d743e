//! Extensions, truncations and bitcasts.

use super::{Combine, Rewrite};
use crate::{Extension, Level, NodeFlags, NodeId, Op, Val, Vt, low_bits};

impl Combine<'_> {
    pub(super) fn extend(&mut self, node: NodeId, op: Op) -> Rewrite {
        let x = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        let narrow = self.dag.vt(x);
        match self.dag.op(x) {
            Op::LOAD => self.extend_load(node, op, x),
            _ if !vt.is_small_int() => None,
            Op::TRUNCATE if op != Op::ANY_EXTEND => self.extend_truncated(op, self.dag.operand(x, 0), narrow, vt),
            Op::AND if op != Op::SIGN_EXTEND && narrow.bits() < 32 && self.dag.has_one_use(x) => {
                // The mask can do the extension's work.
                let (inner, mask) = self.with_constant(Op::AND, x)?;
                (self.can(Op::AND, vt) && self.can(Op::ANY_EXTEND, vt)).then(|| {
                    let wide = self.dag.node(Op::ANY_EXTEND, vt, &[inner]);
                    ("mask-after-extending", self.dag.binary_imm(Op::AND, wide, mask))
                })
            }
            Op::SELECT if op != Op::ANY_EXTEND && self.dag.has_one_use(x) && self.level < Level::Legal => {
                let [condition, a, b] = self.dag.args(x);
                (self.dag.op(a) == Op::CONSTANT && self.dag.op(b) == Op::CONSTANT).then(|| {
                    let [a, b] = [a, b].map(|arm| self.dag.node(op, vt, &[arm]));
                    ("extend-select-arms", self.dag.select(condition, a, b))
                })
            }
            Op::ADD | Op::OR if op != Op::ANY_EXTEND && self.level == Level::Initial => self.extend_sum(node, op, x),
            _ => None,
        }
        .or_else(|| {
            let is_unsigned = op == Op::SIGN_EXTEND && vt.is_small_int() && self.can(Op::ZERO_EXTEND, vt);
            (is_unsigned && self.dag.is_non_negative(self.lowering, x))
                .then(|| ("extend-non-negative", self.dag.node(Op::ZERO_EXTEND, vt, &[x])))
        })
    }

    /// `ext (x + c)` to `ext x + c`, for an index whose sum cannot wrap.
    fn extend_sum(&mut self, node: NodeId, op: Op, sum: Val) -> Rewrite {
        let [x, constant] = self.dag.args(sum);
        let vt = self.dag[node].vt;
        let promise = if op == Op::SIGN_EXTEND { NodeFlags::NSW } else { NodeFlags::NUW };
        let cannot_wrap = self.dag[sum].flags.intersects(promise | NodeFlags::DISJOINT);
        let is_small = self
            .dag
            .as_signed(constant)
            .is_some_and(|it| it.unsigned_abs() < 1 << 20 && (it > 0 || op == Op::SIGN_EXTEND));
        let is_index = self.dag.uses(node).take(8).all(|slot| matches!(self.dag.op(slot.user), Op::ADD | Op::SHL));
        (cannot_wrap && is_small && is_index && vt == Vt::PTR && self.dag.has_one_use(sum)).then(|| {
            let [x, constant] = [x, constant].map(|term| self.dag.node(op, vt, &[term]));
            ("extend-before-adding", self.dag.binary(Op::ADD, x, constant))
        })
    }

    fn extend_truncated(&mut self, op: Op, wide: Val, narrow: Vt, vt: Vt) -> Rewrite {
        let source = self.dag.vt(wide);
        if !source.is_small_int() {
            return None;
        }
        let is_unchanged = match op {
            Op::ZERO_EXTEND => {
                self.dag.bits_are_zero(self.lowering, wide, low_bits(source.bits().min(vt.bits())) & !narrow.mask())
            }
            _ => self.dag.sign_bit_count(self.lowering, wide) > source.bits() - narrow.bits(),
        };
        if is_unchanged {
            return Some(("already-extended", self.dag.resize(op, wide, vt)));
        }
        // A target extends from its own types in one instruction.
        (!self.lowering.is_legal_type(narrow) && self.level == Level::Initial).then(|| {
            let resized = self.dag.anyext_or_trunc(wide, vt);
            let extended = match op {
                Op::ZERO_EXTEND => self.dag.zero_extend_in_reg(resized, narrow.bits()),
                _ => self.dag.sign_extend_in_reg(resized, narrow.bits()),
            };
            ("extend-in-register", extended)
        })
    }

    pub(super) fn sign_extend_in_reg(&mut self, node: NodeId) -> Rewrite {
        let x = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        let narrow = self.dag[node].inner_type();
        if self.dag.sign_bit_count(self.lowering, x) > vt.element_bits() - narrow.bits() {
            return Some(("already-extended", x));
        }
        if vt.is_vector() {
            return None;
        }
        if let Some(load) = self.narrow_load(x, narrow.bits(), Extension::Sign, vt) {
            return Some(("extension-is-narrow-load", load));
        }
        let simpler = self.simplify(x, narrow.mask())?;
        Some(("extension-demands-less", self.dag.sign_extend_in_reg(simpler, narrow.bits())))
    }

    pub(super) fn truncate(&mut self, node: NodeId) -> Rewrite {
        let x = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        if !vt.is_small_int() {
            return None;
        }
        if let Some(load) = self.narrow_load(x, vt.bits(), Extension::None, vt) {
            return Some(("truncation-is-narrow-load", load));
        }
        let op = self.dag.op(x);
        if matches!(op, Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR)
            && self.dag.has_one_use(x)
            && self.level < Level::Legal
        {
            let [a, b] = self.dag.args(x);
            let is_free = |operand: Val| {
                matches!(
                    self.dag.op(operand),
                    Op::CONSTANT | Op::WIDE_CONSTANT | Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::ANY_EXTEND
                )
            };
            // Below 32 bits, narrower arithmetic is no cheaper; above 64, it always is.
            let pays = vt.bits() >= 32 && (is_free(a) || is_free(b) || self.dag.vt(x).bits() > 64);
            if pays && self.lowering.is_legal(op, vt) {
                let [a, b] = [a, b].map(|operand| self.dag.node(Op::TRUNCATE, vt, &[operand]));
                return Some(("truncate-first", self.dag.binary(op, a, b)));
            }
        }
        let simpler = self.simplify(x, vt.mask())?;
        Some(("truncation-demands-less", self.dag.node(Op::TRUNCATE, vt, &[simpler])))
    }

    pub(super) fn bitcast(&mut self, node: NodeId) -> Rewrite {
        let x = self.dag.operand(node, 0);
        let vt = self.dag[node].vt;
        if self.level == Level::Legal || !self.lowering.is_legal_type(vt) {
            return None;
        }
        if self.dag.op(x) == Op::CONSTANT && vt.is_float() && !vt.is_vector() {
            return Some(("bitcast-constant", self.dag.constant(vt, self.dag[x].data)));
        }
        let is_whole =
            self.is_single(Op::LOAD, x) && self.dag[x].extension() == Extension::None && self.dag.mem(x).is_simple();
        // A target's own lowering may load a vector as another type on purpose.
        let is_settled = self.level > Level::Initial && vt.is_vector() && self.dag.vt(x).is_vector();
        (is_whole && !is_settled).then(|| ("bitcast-load", self.reload(x, 0, vt, Extension::None, vt)))
    }
}
