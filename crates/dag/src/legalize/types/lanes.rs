//! Regroups the registers of a vector: into wider or narrower lanes, and into any order.

use smallvec::SmallVec;

use super::Types;
use crate::legalize::shape::{CHUNK_BITS, vector_register};
use crate::legalize::unroll::subvector;
use crate::{Op, Val, Vals, Vt, sign_extend};

/// A change of each lane's type: for registers with as many lanes as each other, and for the low lanes of the one
/// that has more.
pub(super) type Conversion = (Op, Op);

impl Types<'_> {
    /// The registers, cut to 128 bits each.
    pub(super) fn chunks(&mut self, parts: &[Val]) -> Vals {
        let vt = self.dag.vt(parts[0]);
        if vt.bits() == CHUNK_BITS {
            return parts.into();
        }
        let lanes = vt.lanes() / 2;
        parts.iter().flat_map(|&part| [0, lanes].map(|first| subvector(self.dag, part, first, lanes))).collect()
    }

    /// Joins registers into ones of type `part`, which may be twice as large.
    pub(super) fn assemble(&mut self, pieces: &[Val], part: Vt) -> Vals {
        let piece = self.dag.vt(pieces[0]);
        if piece == part {
            return pieces.into();
        }
        let join = |pair: &[Val]| {
            let high = pair.get(1).copied().unwrap_or_else(|| self.dag.undef(piece));
            let source = |half: Val, first: u32| {
                let is_half = self.dag.op(half) == Op::EXTRACT_SUBVECTOR && self.dag[half].data == u64::from(first);
                is_half.then(|| self.dag.operand(half, 0)).filter(|&whole| self.dag.vt(whole) == part)
            };
            let whole = source(pair[0], 0).filter(|&whole| source(high, piece.lanes()) == Some(whole));
            whole.unwrap_or_else(|| self.dag.concat(&[pair[0], high]))
        };
        pieces.chunks(2).map(join).collect()
    }

    /// The registers for `lanes` integers, extended by `extend` or truncated to `bits` bits.
    pub(super) fn resize_lanes(&mut self, parts: &[Val], lanes: u32, bits: u32, extend: Op) -> Vals {
        let from = self.dag.vt(parts[0]).element_bits();
        if from == bits {
            return parts.into();
        }
        if parts.iter().all(|&part| self.dag.is_constant(part) || self.dag.is_undef(part)) {
            return self.resize_constants(parts, lanes, bits, extend);
        }
        if from < bits {
            let in_register = match extend {
                Op::SIGN_EXTEND => Op::SIGN_EXTEND_VECTOR_INREG,
                Op::ZERO_EXTEND => Op::ZERO_EXTEND_VECTOR_INREG,
                _ => Op::ANY_EXTEND_VECTOR_INREG,
            };
            return self.widen_lanes(parts, lanes, Vt::int(bits), (extend, in_register));
        }
        // Truncating is picking the low part of each lane out of two registers at a time.
        let mut parts: Vals = if parts.len() == 1 { self.chunks(parts) } else { parts.into() };
        let size = self.dag.vt(parts[0]).bits();
        let narrow = if parts.len() <= 2 && size == CHUNK_BITS { bits } else { from / 2 };
        let vt = Vt::int(narrow).vector(size / narrow);
        let stride = from / narrow;
        let picks: SmallVec<[i32; 32]> =
            (0..vt.lanes()).map(|lane| if lane < lanes { (lane * stride) as i32 } else { -1 }).collect();
        parts.iter_mut().for_each(|part| *part = self.dag.bitcast(*part, vt));
        let packed: Vals = parts
            .chunks(2)
            .map(|pair| {
                let high = pair.get(1).copied().unwrap_or_else(|| self.dag.undef(vt));
                self.dag.shuffle(pair[0], high, &picks)
            })
            .collect();
        self.resize_lanes(&packed, lanes, bits, extend)
    }

    fn resize_constants(&mut self, parts: &[Val], lanes: u32, bits: u32, extend: Op) -> Vals {
        let from = self.dag.vt(parts[0]);
        let part = self.register_for(bits, lanes);
        let scalars: Vals = (0..lanes.next_multiple_of(part.lanes()))
            .map(|lane| {
                let source =
                    parts.get((lane / from.lanes()) as usize).filter(|&&part| lane < lanes && !self.dag.is_undef(part));
                match source
                    .and_then(|&part| self.dag.as_constant(self.dag.operand(part, (lane % from.lanes()) as usize)))
                {
                    Some(value) if extend == Op::SIGN_EXTEND => {
                        self.dag.signed_constant(part.element(), sign_extend(value, from.element_bits()))
                    }
                    None if lane >= lanes => self.dag.undef(part.element()),
                    value => self.dag.constant(part.element(), value.unwrap_or(0) & from.mask()),
                }
            })
            .collect();
        scalars.chunks(part.lanes() as usize).map(|scalars| self.dag.node(Op::BUILD_VECTOR, part, scalars)).collect()
    }

    /// Converts to the wider type `to`. Each result comes from the low lanes of some 128 bits.
    pub(super) fn widen_lanes(&mut self, parts: &[Val], lanes: u32, to: Vt, (whole, low): Conversion) -> Vals {
        let part = vector_register(self.target, to, lanes);
        let chunks = self.chunks(parts);
        let per_chunk = self.dag.vt(chunks[0]).lanes();
        let convert = |first: u32| {
            let chunk = chunks[(first / per_chunk) as usize];
            let pick = |lane| if lane < part.lanes() { (first % per_chunk + lane) as i32 } else { -1 };
            let source = self.dag.shuffle(chunk, chunk, &(0..per_chunk).map(pick).collect::<SmallVec<[i32; 16]>>());
            self.dag.node(if per_chunk == part.lanes() { whole } else { low }, part, &[source])
        };
        (0..lanes).step_by(part.lanes() as usize).map(convert).collect()
    }

    /// Converts 64-bit lanes to the 32-bit type `to`.
    pub(super) fn halve_lanes(&mut self, parts: &[Val], lanes: u32, to: Vt, (whole, low): Conversion) -> Vals {
        let is_wide = self.dag.vt(parts[0]).bits() > CHUNK_BITS;
        let mut chunks: Vals =
            parts.iter().map(|&part| self.dag.node(if is_wide { whole } else { low }, to.vector(4), &[part])).collect();
        if !is_wide {
            let join = |pair: &[Val]| {
                if let &[low, high] = pair { self.dag.shuffle(low, high, &[0, 1, 4, 5]) } else { pair[0] }
            };
            chunks = chunks.chunks(2).map(join).collect();
        }
        self.assemble(&chunks, vector_register(self.target, to, lanes))
    }

    /// A vector of type `vt` whose lane `i` is lane `pick(i).1` of `sources[pick(i).0]`, or is undefined.
    pub(super) fn permute(&mut self, vt: Vt, sources: &[Val], pick: &dyn Fn(u32) -> Option<(usize, u32)>) -> Val {
        let mask_bits = self.is_mask(vt).then(|| self.common_lane_bits(sources));
        let mut sources: Vec<Vals> = sources
            .iter()
            .map(|&source| match mask_bits {
                Some(bits) => self.mask_parts(source, bits),
                None => self.parts(source),
            })
            .collect();
        let part = vector_register(self.target, self.dag.vt(sources[0][0]).element(), vt.lanes());
        if sources.iter().any(|parts| self.dag.vt(parts[0]) != part) {
            sources.iter_mut().for_each(|parts| *parts = self.chunks(parts));
        }
        let piece = self.dag.vt(sources[0][0]);
        let lanes = piece.lanes();
        let mut pieces = Vals::new();
        for first in (0..vt.lanes()).step_by(lanes as usize) {
            // Each register that this piece draws on is shuffled into what there is so far.
            let wanted: SmallVec<[_; 32]> = (first..first + lanes)
                .map(|lane| (lane < vt.lanes()).then(|| pick(lane)).flatten())
                .map(|from| {
                    from.map(|(source, lane)| (sources[source][(lane / lanes) as usize], (lane % lanes) as i32))
                })
                .collect();
            let mut registers: Vals = SmallVec::new();
            for &(register, _) in wanted.iter().flatten() {
                if !registers.contains(&register) {
                    registers.push(register);
                }
            }
            let mut result = registers.first().copied().unwrap_or_else(|| self.dag.undef(piece));
            let mut mask: SmallVec<[i32; 32]> =
                wanted.iter().map(|from| from.filter(|from| from.0 == result).map_or(-1, |from| from.1)).collect();
            for &register in registers.iter().skip(1) {
                for (slot, from) in mask.iter_mut().zip(&wanted) {
                    *slot = from.filter(|from| from.0 == register).map_or(*slot, |from| from.1 + lanes as i32);
                }
                result = self.dag.shuffle(result, register, &mask);
                mask.iter_mut().zip(0..).filter(|(slot, _)| **slot >= 0).for_each(|(slot, lane)| *slot = lane);
            }
            pieces.push(self.dag.shuffle(result, result, &mask));
        }
        let parts = self.assemble(&pieces, part);
        self.join(vt, &parts)
    }
}
