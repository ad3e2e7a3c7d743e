//! Shuffles that are one instruction, or one repeated. `half` is the mask of each 128 bits of the register.

use limpid_dag::{Op, Val};

use super::Shuffle;
use super::mask::{self, UNDEF, ZERO, matches};
use crate::isa::{Features, op};
use crate::lower::vector::convert::extension;
use crate::lower::vector::{Vectors, by_width, with_lanes};

impl Vectors<'_> {
    /// Lane 0 in every lane.
    pub(super) fn broadcast(&mut self, shuffle: &Shuffle) -> Option<Val> {
        let Shuffle { a, vt, bits, .. } = *shuffle;
        if !matches(&shuffle.mask, |_| 0) {
            return None;
        }
        // A scalar float is in a vector register already, or is a load that the instruction can do.
        let vector = self.dag.peek_bitcasts(a);
        let own = self.dag.vt(vector);
        let is_scalar = self.dag.op(vector) == Op::SCALAR_TO_VECTOR && own.is_float() && own.element_bits() == bits;
        let forms = match vt.bits() {
            128 if bits == 64 && vt.is_float() && self.has(Features::SSE3) => [op::MOVDDUPrr; 4],
            _ if !self.has(Features::AVX2) => return None,
            128 => [op::VPBROADCASTBrr, op::VPBROADCASTWrr, op::VPBROADCASTDrr, op::VPBROADCASTQrr],
            _ => [op::VPBROADCASTBYrr, op::VPBROADCASTWYrr, op::VPBROADCASTDYrr, op::VPBROADCASTQYrr],
        };
        let source = if is_scalar { self.dag.operand(vector, 0) } else { a };
        Some(self.exactly(by_width(bits, forms), vt, &[source]))
    }

    pub(super) fn single(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let has_integers = self.has_integer_unit(shuffle.vt);
        if shuffle.has_two_inputs() {
            let commuted = shuffle.commuted();
            let swapped = commuted.in_each_half()?;
            let both = [(shuffle, half), (&commuted, &swapped[..])];
            return self
                .blend(shuffle)
                .or_else(|| both.iter().find_map(|(shuffle, half)| self.unpack(shuffle, half)))
                .or_else(|| both.iter().find_map(|(shuffle, half)| self.pair_of_inputs(shuffle, half)))
                .or_else(|| {
                    both.iter().filter(|_| has_integers).find_map(|(shuffle, half)| self.rotate(shuffle, half))
                });
        }
        let Shuffle { a, vt, bits, .. } = *shuffle;
        if shuffle.has_zeros() {
            if vt.bits() == 128 && half == [0, ZERO] {
                return Some(self.op(op::MOVZPQILo2PQIrr, vt, &[a]));
            }
            if shuffle.mask.iter().zip(0..).all(|(&lane, position)| lane < 0 || lane == position) {
                return Some(self.clear_lanes(a, bits, |lane| shuffle.mask[lane] != ZERO));
            }
        } else if bits >= 32 {
            let opcode = if self.has(Features::AVX) && (vt.is_float() || !has_integers) {
                op::VPERMILPSri
            } else {
                op::PSHUFDri
            };
            return Some(self.op_imm(opcode, vt, &[a], mask::immediate(&mask::narrowed(half, bits as i32 / 32))));
        } else if bits == 16 && has_integers {
            let (low, high) = half.split_at(4);
            if low.iter().all(|&lane| lane < 4) && matches(high, |lane| lane + 4) {
                return Some(self.op_imm(op::PSHUFLWri, vt, &[a], mask::immediate(low)));
            }
            if high.iter().all(|lane| !(0..4).contains(lane)) && matches(low, |lane| lane) {
                return Some(self.op_imm(op::PSHUFHWri, vt, &[a], mask::immediate(high)));
            }
        }
        if !has_integers {
            return None;
        }
        self.shifted(shuffle, half).or_else(|| self.spread(shuffle, half)).or_else(|| self.unpack(shuffle, half))
    }

    /// Every lane stays in its place.
    pub(super) fn blend(&mut self, shuffle: &Shuffle) -> Option<Val> {
        let Shuffle { a, b, vt, bits, .. } = *shuffle;
        if shuffle.has_zeros() || shuffle.mask != mask::in_place(&shuffle.mask) {
            return None;
        }
        let seconds = |mask: &[i32]| mask::bit_set(mask, |lane| lane >= mask.len() as i32);
        let words =
            shuffle.in_each_half().filter(|_| bits == 16 && self.has(Features::SSE41) && self.has_integer_unit(vt));
        Some(match (bits, seconds(&shuffle.mask), words) {
            (32.., ..) if self.has(Features::SSE41) => {
                self.op_imm(op::BLENDPSrri, vt, &[a, b], seconds(&shuffle.at(32)))
            }
            (64, 1, _) => self.op(op::MOVSDrr, vt, &[a, b]),
            (64, ..) => self.op(op::MOVSDrr, vt, &[b, a]),
            (32, 1, _) => self.op(op::MOVSSrr, vt, &[a, b]),
            (32, ..) if shuffle.mask[1..].iter().all(|lane| !(0..4).contains(lane)) => {
                self.op(op::MOVSSrr, vt, &[b, a])
            }
            (32, ..) => return None,
            (.., Some(words)) => self.op_imm(op::PBLENDWrri, vt, &[a, b], seconds(&words)),
            (_, seconds, _) => {
                let mask = self.constants(with_lanes(vt, bits), |lane| if seconds >> lane & 1 == 0 { !0 } else { 0 });
                self.merge_bits(mask, a, b)
            }
        })
    }

    /// Interleaves the low or high lanes of two registers, of which either may be zero.
    fn unpack(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let Shuffle { a, b, vt, bits, .. } = *shuffle;
        let lanes = half.len() as i32;
        let as_floats = bits >= 32 && (vt.is_float() || !self.has_integer_unit(vt));
        if !as_floats && !self.has_integer_unit(vt) {
            return None;
        }
        for (start, opcodes) in [
            (0, [op::PUNPCKLBWrr, op::PUNPCKLWDrr, op::PUNPCKLDQrr, op::PUNPCKLQDQrr, op::UNPCKLPSrr, op::UNPCKLPDrr]),
            (
                lanes / 2,
                [op::PUNPCKHBWrr, op::PUNPCKHWDrr, op::PUNPCKHDQrr, op::PUNPCKHQDQrr, op::UNPCKHPSrr, op::UNPCKHPDrr],
            ),
        ] {
            let orders: &[[i32; 2]] =
                if shuffle.has_two_inputs() { &[[0, lanes]] } else { &[[0, 0], [0, ZERO], [ZERO, 0]] };
            let expected = |base: i32, position: i32| if base == ZERO { ZERO } else { base + start + position / 2 };
            if let Some(order) = orders.iter().find(|order| matches(half, |at| expected(order[at as usize % 2], at))) {
                let operands =
                    order.map(|base| if base == ZERO { self.zero(vt) } else { [a, b][usize::from(base != 0)] });
                return Some(self.op(by_width(if as_floats { bits * 4 } else { bits }, opcodes), vt, &operands));
            }
        }
        None
    }

    /// The low lanes come from `a` and the high ones from `b`, or one lane of `b` goes into `a`.
    fn pair_of_inputs(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let Shuffle { a, b, vt, bits, .. } = *shuffle;
        if bits < 32 {
            return None;
        }
        let words = mask::narrowed(half, bits as i32 / 32);
        if !shuffle.has_zeros()
            && words[..2].iter().all(|&lane| lane < 4)
            && words[2..].iter().all(|lane| !(0..4).contains(lane))
        {
            return Some(self.op_imm(op::SHUFPSrri, vt, &[a, b], mask::immediate(&words)));
        }
        let mut moved = words.iter().zip(0..).filter(|&(&lane, position)| lane >= 0 && lane != position);
        match (moved.next(), moved.next()) {
            (Some((&lane @ 4.., position)), None) if vt.bits() == 128 && self.has(Features::SSE41) => {
                let immediate =
                    (lane as u32 & 3) << 6 | (position as u32) << 4 | mask::bit_set(&words, |lane| lane == ZERO);
                Some(self.op_imm(op::INSERTPSrri, vt, &[a, b], immediate))
            }
            _ => None,
        }
    }

    /// The high lanes of `a`, then the low lanes of `b`.
    pub(super) fn rotate(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let Shuffle { a, b, vt, bits, .. } = *shuffle;
        let lanes = half.len() as i32;
        let wrap = if shuffle.has_two_inputs() { 2 * lanes } else { lanes };
        let bytes = (1..lanes).find(|by| matches(half, |position| (position + by) % wrap))? as u32 * bits / 8;
        if self.has(Features::SSSE3) {
            return Some(self.op_imm(op::PALIGNRrri, vt, &[b, a], bytes));
        }
        (bits < 32).then(|| {
            let operands =
                [self.op_imm(op::PSRLDQri, vt, &[a], bytes), self.op_imm(op::PSLLDQri, vt, &[b], 16 - bytes)];
            self.op(op::PORrr, vt, &operands)
        })
    }

    /// The lanes move along within groups of 16 to 128 bits, and zeros come in.
    fn shifted(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let kinds = [
            (16, op::PSLLWri, op::PSRLWri),
            (32, op::PSLLDri, op::PSRLDri),
            (64, op::PSLLQri, op::PSRLQri),
            (128, op::PSLLDQri, op::PSRLDQri),
        ];
        let (&lane, position) = half.iter().zip(0..).find(|&(&lane, _)| lane >= 0)?;
        let by: i32 = lane - position;
        let (size, left, right) =
            kinds.into_iter().filter(|&(size, ..)| size > shuffle.bits && by != 0).find(|&(size, ..)| {
                let group = (size / shuffle.bits) as i32;
                matches(
                    half,
                    |position| if (0..group).contains(&(position % group + by)) { position + by } else { ZERO },
                )
            })?;
        let amount = by.unsigned_abs() * shuffle.bits / if size == 128 { 8 } else { 1 };
        Some(self.op_imm(if by < 0 { left } else { right }, shuffle.vt, &[shuffle.a], amount))
    }

    /// Consecutive lanes move apart, with zeros or copies of themselves between them.
    fn spread(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let Shuffle { a, vt, bits, .. } = *shuffle;
        let lanes = half.len() as i32;
        let is_zeroing = shuffle.has_zeros();
        let (scale, first) = [2, 4, 8].into_iter().filter(|&scale| scale * bits as i32 <= 64).find_map(|scale| {
            let expected = |first: i32, at: i32| if is_zeroing && at % scale != 0 { ZERO } else { first + at / scale };
            (0..lanes)
                .step_by((lanes / scale) as usize)
                .find(|&first| matches(half, |at| expected(first, at)))
                .map(|first| (scale, first))
        })?;
        let only_firsts = half.iter().zip(0..).all(|(&lane, at)| at % scale == 0 || lane == UNDEF);
        if first == 0 && vt.bits() == 128 && self.has(Features::SSE41) && (is_zeroing || only_firsts) {
            return Some(self.op(extension(bits, bits * scale as u32, false), vt, &[a]));
        }
        if scale > 2 && self.has(Features::SSSE3) {
            return None;
        }
        let mut value = a;
        let mut first = first;
        for step in 0..scale.ilog2() {
            let middle = lanes >> (step + 1);
            let forms = match first < middle {
                true => [op::PUNPCKLBWrr, op::PUNPCKLWDrr, op::PUNPCKLDQrr],
                false => [op::PUNPCKHBWrr, op::PUNPCKHWDrr, op::PUNPCKHDQrr],
            };
            let fill = if is_zeroing { self.zero(vt) } else { value };
            value = self.op(by_width(bits << step, forms), vt, &[value, fill]);
            first %= middle;
        }
        Some(value)
    }
}
