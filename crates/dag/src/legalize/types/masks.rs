//! Vectors of `i1`. Within a block a mask keeps the lane width of the comparison that made it, and changes only when
//! a user needs another, so that a comparison feeds a select of the same width for nothing.

use smallvec::smallvec;

use super::Types;
use crate::legalize::Terms;
use crate::legalize::shape::{Shape, register_shape, vector_register};
use crate::{Cond, NodeId, Op, Val, Vals, Vt};

impl Types<'_> {
    pub(super) fn is_mask(&self, vt: Vt) -> bool {
        vt.element() == Vt::I1 && matches!(self.shape(vt), Shape::Lanes { .. })
    }

    /// The registers of any vector of booleans, with lanes of `bits` bits.
    pub(super) fn mask_parts(&mut self, mask: Val, bits: u32) -> Vals {
        let vt = self.dag.vt(mask);
        let mask = if self.fills_lanes(vt) { mask } else { self.dag.anyext_or_trunc(mask, vt.with_element(Vt::I1)) };
        let parts = self.parts(mask);
        self.resize_lanes(&parts, vt.lanes(), bits, Op::SIGN_EXTEND)
    }

    /// The registers of a value as `register_shape` has them.
    pub(super) fn canonical_parts(&mut self, value: Val) -> Vals {
        let vt = self.dag.vt(value);
        if self.is_mask(vt) {
            self.mask_parts(value, register_shape(self.target, vt).0.element_bits())
        } else {
            self.parts(value)
        }
    }

    /// The narrowest lanes among those masks that are not constants, which can have any.
    pub(super) fn common_lane_bits(&mut self, masks: &[Val]) -> u32 {
        let widths = masks.iter().map(|&mask| {
            let part = self.parts(mask)[0];
            (self.dag.is_constant(part) || self.dag.is_undef(part), self.dag.vt(part).element_bits())
        });
        widths.min().map_or(8, |(_, bits)| bits)
    }

    /// The registers of values of one type, with lanes of one width.
    pub(super) fn alike<const N: usize>(&mut self, values: [Val; N]) -> [Vals; N] {
        if !self.is_mask(self.dag.vt(values[0])) {
            return values.map(|value| self.parts(value));
        }
        let bits = self.common_lane_bits(&values);
        values.map(|mask| self.mask_parts(mask, bits))
    }

    /// A mask's bits in groups, each an `i32` with the position of its first bit.
    pub(super) fn sign_bits(&mut self, mask: Val) -> Vec<(u32, Val)> {
        let mut parts = self.parts(mask);
        if parts.len() > 1 {
            // The widest lanes that fit one register, or else bytes.
            let bits = self.dag.vt(parts[0]).bits() / self.dag.vt(mask).lanes().next_power_of_two();
            parts = self.mask_parts(mask, bits.max(8));
        }
        let starts = (0..).step_by(self.dag.vt(parts[0]).lanes() as usize);
        starts.zip(parts).map(|(start, part)| (start, self.dag.node(Op::SIGN_BITS, Vt::I32, &[part]))).collect()
    }

    /// Gives each lane the byte or word that holds its bit, and tests that bit.
    pub(super) fn mask_of_limbs(&mut self, limbs: &[Val], vt: Vt) -> Vals {
        let (part, count) = register_shape(self.target, vt);
        let lanes = part.lanes();
        let bits = part.element_bits();
        let own_bits: Vals = (0..lanes).map(|lane| self.dag.constant(part.element(), 1 << (lane % bits))).collect();
        let own_bits = self.dag.node(Op::BUILD_VECTOR, part, &own_bits);
        let mut parts = Vals::new();
        for index in 0..count {
            let field = self.field(limbs, index * lanes, lanes);
            let terms = Terms::new(self.dag);
            let words =
                terms.of(field).low(32).node(Op::SCALAR_TO_VECTOR, Vt::I32.vector(part.bits() / 32), &[]).cast(part);
            let spread = words.shuffle(words, |lane| lane / bits as i32);
            parts.push((spread & terms.of(own_bits)).compare(Cond::Eq, terms.of(own_bits)).val);
        }
        parts
    }

    /// Keeps the lowest bit of each element.
    pub(super) fn truncate_to_mask(&mut self, x: Val) -> Vals {
        let vt = self.dag.vt(x);
        let mut parts = self.parts(x);
        if self.dag.op(x) == Op::SETCC && self.fills_lanes(vt) {
            return parts;
        }
        if vt.element_bits() > 32 {
            parts = self.resize_lanes(&parts, vt.lanes(), 32, Op::ANY_EXTEND);
        }
        let terms = Terms::new(self.dag);
        parts.iter().map(|&part| (terms.of(part) & 1).compare_imm(Cond::Eq, 1).val).collect()
    }

    /// Every reduction of a mask asks whether all, any or an odd number of its bits are set.
    pub(super) fn reduce_mask(&mut self, node: NodeId) -> Vals {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let mask = self.dag.operand(node, 0);
        let terms = Terms::new(self.dag);
        let bits = terms.of(mask).cast(Vt::int(terms.of(mask).vt().lanes()));
        let result = match op {
            Op::VECREDUCE_ADD | Op::VECREDUCE_XOR => bits.unary(Op::PARITY),
            Op::VECREDUCE_OR | Op::VECREDUCE_UMAX | Op::VECREDUCE_SMIN => bits.compare_imm(Cond::Ne, 0),
            _ => bits.compare(Cond::Eq, bits.ones(0..bits.bits())),
        };
        smallvec![result.low(vt.bits()).val]
    }

    /// The register type for a vector of `lanes` integers of `bits` bits.
    pub(super) fn register_for(&self, bits: u32, lanes: u32) -> Vt {
        vector_register(self.target, Vt::int(bits), lanes)
    }
}
