//! Casts between any two types of one size. Unless both lie alike in vector registers, the bits go by way of `i64`
//! limbs, in which vectors are packed without gaps and the bits above the value's are undefined.

use smallvec::smallvec;

use super::Types;
use crate::legalize::expand::through_memory;
use crate::legalize::shape::{CHUNK_BITS, Shape, register_shape};
use crate::{Op, Val, Vals, Vt};

impl Types<'_> {
    /// Whether the registers of a vector hold just its image in memory.
    pub(super) fn fills_lanes(&self, vt: Vt) -> bool {
        matches!(self.shape(vt), Shape::Lanes { part, .. } if part.element_bits() == vt.element_bits())
    }

    pub(super) fn bitcast(&mut self, x: Val, vt: Vt) -> Val {
        if self.fills_lanes(self.dag.vt(x)) && self.fills_lanes(vt) {
            let part = register_shape(self.target, vt).0;
            let parts: Vals = self.parts(x).into_iter().map(|x| self.dag.bitcast(x, part)).collect();
            return self.join(vt, &parts);
        }
        let limbs = self.limbs_of(x);
        self.value_of_limbs(&limbs, vt)
    }

    /// Whether a float that no integer register holds has to go through the stack.
    fn needs_memory(&self, vt: Vt) -> bool {
        vt == Vt::F80 || vt == Vt::F128 && !self.is_legal(Vt::V2I64)
    }

    pub(super) fn limbs_of(&mut self, x: Val) -> Vals {
        let vt = self.dag.vt(x);
        let count = vt.bits().div_ceil(64) as usize;
        if self.needs_memory(vt) {
            let bits = through_memory(self.dag, x, vt.to_int());
            return self.parts(bits);
        }
        if self.fills_lanes(vt) || vt == Vt::F128 {
            let words = if vt.bits() <= 32 { Vt::V4I32 } else { Vt::V2I64 };
            let parts = self.parts(x);
            let chunks = self.chunks(&parts);
            let limb = |index: usize| {
                let chunk = self.dag.bitcast(chunks[index / 2], words);
                let word = self.dag.extract_lane(chunk, index as u32 % 2);
                self.dag.anyext_or_trunc(word, Vt::I64)
            };
            return (0..count).map(limb).collect();
        }
        if !vt.is_vector() {
            let mut limbs = self.parts(x);
            let low = self.dag.bitcast(limbs[0], self.dag.vt(limbs[0]).to_int());
            limbs[0] = self.dag.anyext_or_trunc(low, Vt::I64);
            return limbs;
        }
        let mut limbs: Vals = smallvec![self.dag.zero(Vt::I64); count];
        if self.is_mask(vt) {
            for (start, bits) in self.sign_bits(x) {
                let bits = self.dag.zext_or_trunc(bits, Vt::I64);
                self.deposit(&mut limbs, start, bits);
            }
            return limbs;
        }
        for lane in 0..vt.lanes() {
            let element = self.dag.extract_lane(x, lane);
            for (start, limb) in (0..).step_by(64).zip(self.limbs_of(element)) {
                let bits = self.dag.zero_extend_in_reg(limb, (vt.element_bits() - start).min(64));
                self.deposit(&mut limbs, lane * vt.element_bits() + start, bits);
            }
        }
        limbs
    }

    /// Sets the bits of `bits` in `limbs` from position `start` on.
    fn deposit(&mut self, limbs: &mut [Val], start: u32, bits: Val) {
        let index = start as usize / 64;
        let shift = u64::from(start % 64);
        let low = self.dag.binary_imm(Op::SHL, bits, shift);
        limbs[index] = self.dag.binary(Op::OR, limbs[index], low);
        let is_narrow = self.dag.op(bits) == Op::ZERO_EXTEND && self.dag.op(self.dag.operand(bits, 0)) == Op::SIGN_BITS;
        if shift > 0 && index + 1 < limbs.len() && !is_narrow {
            let high = self.dag.binary_imm(Op::SRL, bits, 64 - shift);
            limbs[index + 1] = self.dag.binary(Op::OR, limbs[index + 1], high);
        }
    }

    /// A limb that starts with the `count` bits from position `start`.
    pub(super) fn field(&mut self, limbs: &[Val], start: u32, count: u32) -> Val {
        let index = start as usize / 64;
        let shift = start % 64;
        let low = self.dag.binary_imm(Op::SRL, limbs[index], shift.into());
        if shift + count <= 64 || index + 1 == limbs.len() {
            return low;
        }
        let high = self.dag.binary_imm(Op::SHL, limbs[index + 1], (64 - shift).into());
        self.dag.binary(Op::OR, low, high)
    }

    /// A 128-bit register of type `vt` that starts with the first `bits` bits of `limbs`.
    pub(super) fn chunk_of_limbs(&mut self, limbs: &[Val], bits: u32, vt: Vt) -> Val {
        let chunk = match bits {
            ..=32 => {
                let word = self.dag.anyext_or_trunc(limbs[0], Vt::I32);
                self.dag.node(Op::SCALAR_TO_VECTOR, Vt::V4I32, &[word])
            }
            33..=64 => self.dag.node(Op::SCALAR_TO_VECTOR, Vt::V2I64, &limbs[..1]),
            _ => self.dag.node(Op::BUILD_VECTOR, Vt::V2I64, &limbs[..2]),
        };
        self.dag.bitcast(chunk, vt)
    }

    fn value_of_limbs(&mut self, limbs: &[Val], vt: Vt) -> Val {
        let part = register_shape(self.target, vt).0;
        if self.needs_memory(vt) {
            let bits = self.join(vt.to_int(), limbs);
            return through_memory(self.dag, bits, vt);
        }
        let parts = match self.shape(vt) {
            _ if vt == Vt::F128 => smallvec![self.chunk_of_limbs(limbs, CHUNK_BITS, vt)],
            Shape::Legal | Shape::Promoted(_) => {
                let bits = self.dag.anyext_or_trunc(limbs[0], part.to_int());
                smallvec![self.dag.bitcast(bits, part)]
            }
            Shape::Limbs(_) => limbs.into(),
            _ if self.is_mask(vt) => self.mask_of_limbs(limbs, vt),
            _ if self.fills_lanes(vt) => {
                let chunk = part.vector(CHUNK_BITS / part.element_bits());
                let starts = (0..).step_by(CHUNK_BITS as usize).zip(limbs.chunks(2));
                let chunks: Vals =
                    starts.map(|(start, limbs)| self.chunk_of_limbs(limbs, vt.bits() - start, chunk)).collect();
                self.assemble(&chunks, part)
            }
            _ => {
                let bits = vt.element_bits();
                let element = |lane: u32| {
                    let starts = (0..bits).step_by(64);
                    let own: Vals =
                        starts.map(|start| self.field(limbs, lane * bits + start, (bits - start).min(64))).collect();
                    self.value_of_limbs(&own, vt.element())
                };
                let elements: Vals = (0..vt.lanes()).map(element).collect();
                return self.dag.node(Op::BUILD_VECTOR, vt, &elements);
            }
        };
        self.join(vt, &parts)
    }
}
