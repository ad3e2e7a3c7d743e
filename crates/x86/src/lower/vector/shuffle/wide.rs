//! Shuffles of 256-bit registers, in which most instructions work on each 128-bit half alone.

use limpid_dag::Val;

use super::Shuffle;
use super::mask::{self, Mask, UNDEF, ZERO, matches};
use crate::isa::{Features, op};
use crate::lower::vector::{Vectors, with_lanes};

impl Vectors<'_> {
    pub(super) fn shuffle_wide(&mut self, shuffle: &Shuffle) -> Val {
        let Shuffle { a, b, vt, bits, ref mask } = *shuffle;
        let lanes = shuffle.lanes();
        let group = shuffle.lanes() / 2;
        if let Some(blended) = self.blend(shuffle) {
            return blended;
        }
        let crosses = |lane: i32, position: i32| lane >= 0 && lane % lanes / group != position / group;
        let is_crossing = mask.iter().zip(0..).any(|(&lane, position)| crosses(lane, position));
        let permutes_freely =
            self.has(Features::AVX2) && bits >= 32 && !shuffle.has_two_inputs() && !shuffle.has_zeros();
        let has_unused_half = mask[group as usize..].iter().all(|&lane| lane == UNDEF);
        if has_unused_half && !(is_crossing && permutes_freely) || bits < 32 && !self.has(Features::AVX2) {
            return self.shuffle_by_halves(shuffle);
        }
        if let Some(halves) = mask::widened(mask).filter(|_| bits == 64) {
            return match halves[..] {
                [0, high @ (0 | 2)] => {
                    let low = self.half([a, b][high as usize / 2], 0);
                    self.op_imm(op::VINSERTF128rri, vt, &[a, low], 1)
                }
                _ => {
                    let control = |half: i32| if half < 0 { 8 } else { half as u32 };
                    self.op_imm(op::VPERM2F128rri, vt, &[a, b], control(halves[0]) | control(halves[1]) << 4)
                }
            };
        }
        if !is_crossing {
            return self.shuffle_within_halves(shuffle);
        }
        if permutes_freely && bits == 64 {
            return self.op_imm(op::VPERMQYri, vt, &[a], mask::immediate(mask));
        }
        if permutes_freely {
            let indices = self.constants(with_lanes(vt, 32), |lane| mask[lane].max(0) as u64);
            return self.op(op::VPERMDYrr, vt, &[indices, a]);
        }
        // Truncation picks within each half, and then puts the quarters in order.
        if let Some(offset) =
            (0..2).find(|offset| bits < 64 && self.has(Features::AVX2) && matches(mask, |at| at * 2 + offset))
        {
            let pick = |at: i32| at / group * group + at % (group / 2) * 2 + offset + at % group / (group / 2) * lanes;
            let picked = self.shuffle(a, b, bits, &(0..lanes).map(pick).collect::<Mask>());
            return self.permute(picked, 64, &[0, 2, 1, 3]);
        }
        // Interleaving goes the other way about.
        if let Some(side) = (0..2).find(|side| matches(mask, |at| side * group + at / 2 + at % 2 * lanes)) {
            let [low, high] = [0, group / 2].map(|start| {
                let pick = |at: i32| at / group * group + start + at % group / 2 + at % 2 * lanes;
                self.shuffle(a, b, bits, &(0..lanes).map(pick).collect::<Mask>())
            });
            return self.shuffle(low, high, 64, &mask::narrowed(&[side, side + 2], 2));
        }
        if let Some(result) = self.halves_first(shuffle) {
            return result;
        }
        if shuffle.has_zeros() {
            let moved = self.shuffle(a, b, bits, &mask.iter().map(|&lane| lane.max(UNDEF)).collect::<Mask>());
            return self.clear_lanes(moved, bits, |lane| mask[lane] != ZERO);
        }
        self.permute_and_merge(shuffle)
    }

    fn shuffle_within_halves(&mut self, shuffle: &Shuffle) -> Val {
        if let Some(result) = shuffle.in_each_half().and_then(|half| self.single(shuffle, &half)) {
            return result;
        }
        // `shufpd` has a bit for each lane, and takes even lanes from one input and odd ones from the other.
        for Shuffle { a, b, vt, bits, mask } in [shuffle.clone(), shuffle.commuted()] {
            let fits = |(&lane, at): (&i32, i32)| lane == UNDEF || lane >= 0 && (a == b || lane / 4 == at % 2);
            if bits == 64 && mask.iter().zip(0..).all(fits) {
                return self.op_imm(op::SHUFPDrri, vt, &[a, b], mask::bit_set(&mask, |lane| lane % 2 == 1));
            }
        }
        self.composed(shuffle)
    }

    /// If each half of the result draws on at most two halves of the inputs, brings those to it first.
    fn halves_first(&mut self, shuffle: &Shuffle) -> Option<Val> {
        let lanes = shuffle.lanes();
        let group = shuffle.lanes() / 2;
        let mut sources = [[UNDEF; 2]; 2];
        let mut mask = shuffle.mask.clone();
        for (lane, position) in mask.iter_mut().zip(0..).filter(|(lane, _)| **lane >= 0) {
            let side = position / group;
            let input = sources.iter().position(|source| [UNDEF, *lane / group].contains(&source[side as usize]))?;
            sources[input][side as usize] = *lane / group;
            *lane = input as i32 * lanes + side * group + *lane % group;
        }
        let [a, b] = sources.map(|halves| self.shuffle(shuffle.a, shuffle.b, 64, &mask::narrowed(&halves, 2)));
        Some(self.shuffle(a, b, shuffle.bits, &mask))
    }

    /// Makes each half of the result with 128-bit shuffles.
    fn shuffle_by_halves(&mut self, shuffle: &Shuffle) -> Val {
        let group = shuffle.lanes() / 2;
        let half = |mask: &[i32]| {
            let mut sources: Mask = mask.iter().filter(|&&lane| lane >= 0).map(|lane| lane / group).collect();
            sources.sort_unstable();
            sources.dedup();
            // Each further source is shuffled into what there is so far.
            let mut result = self.dag.undef(shuffle.vt.half());
            let mut so_far: Mask = mask.iter().map(|&lane| if lane == ZERO { ZERO } else { UNDEF }).collect();
            for (index, &source) in sources.iter().enumerate() {
                let input = self.half([shuffle.a, shuffle.b][source as usize / 2], source as u32 % 2);
                for (slot, lane) in
                    so_far.iter_mut().zip(mask).filter(|&(_, &lane)| lane >= 0 && lane / group == source)
                {
                    *slot = lane % group + if index == 0 { 0 } else { group };
                }
                if index == 0 {
                    result = input;
                } else {
                    result = self.shuffle(result, input, shuffle.bits, &so_far);
                    so_far.iter_mut().zip(0..).filter(|(slot, _)| **slot != UNDEF).for_each(|(slot, at)| *slot = at);
                }
            }
            let result = self.permute(result, shuffle.bits, &so_far);
            self.dag.bitcast(result, shuffle.vt.half())
        };
        let halves: Vec<Val> = shuffle.mask.chunks(group as usize).map(half).collect();
        self.dag.concat(&halves)
    }
}
