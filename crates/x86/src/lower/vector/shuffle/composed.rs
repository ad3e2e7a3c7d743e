//! Shuffles that take several instructions, none of which crosses the middle of a 256-bit register.

use limpid_dag::{Op, Val};

use super::Shuffle;
use super::mask::{self, Mask, UNDEF, ZERO, matches};
use crate::isa::{Features, op};
use crate::lower::vector::{Vectors, with_lanes};

impl Vectors<'_> {
    pub(super) fn composed(&mut self, shuffle: &Shuffle) -> Val {
        let Shuffle { a, b, vt, bits, ref mask } = *shuffle;
        let looks_up_bytes = self.has(Features::SSSE3) && self.has_integer_unit(vt);
        let half = shuffle.in_each_half();
        if let Some(packed) = half.as_ref().and_then(|half| self.pack(shuffle, half)) {
            return packed;
        }
        if !shuffle.has_two_inputs() && looks_up_bytes {
            let bytes = shuffle.at(8);
            let control =
                self.constants(with_lanes(vt, 8), |byte| if bytes[byte] < 0 { 0x80 } else { bytes[byte] as u64 % 16 });
            return self.op(op::PSHUFBrr, vt, &[a, control]);
        }
        if shuffle.has_zeros() && (bits >= 32 || !looks_up_bytes) {
            let moved = self.shuffle(a, b, bits, &mask.iter().map(|&lane| lane.max(UNDEF)).collect::<Mask>());
            return self.clear_lanes(moved, bits, |lane| mask[lane] != ZERO);
        }
        match (shuffle.has_two_inputs(), bits, half) {
            (false, 32.., _) => {
                let words = shuffle.at(32);
                let control = self.constants(with_lanes(vt, 32), |word| words[word].max(0) as u64 % 4);
                self.op(op::VPERMILPSrr, vt, &[a, control])
            }
            (false, 16, _) => self.rotate(shuffle, mask).unwrap_or_else(|| self.permute_words(a, mask)),
            (false, ..) => self.rotate(shuffle, mask).unwrap_or_else(|| self.permute_bytes(a, mask)),
            (true, 32, Some(half)) => self.two_float_shuffles(shuffle, &half),
            (true, ..=16, _) if looks_up_bytes => {
                let sides = [(a, 0), (b, 1)]
                    .map(|(input, index)| self.permute(input, bits, &mask::of_input(mask, index, ZERO)));
                self.op(op::PORrr, vt, &sides)
            }
            _ => self.permute_and_merge(shuffle),
        }
    }

    /// Takes every second, fourth or eighth lane, by saturating lanes that have been made small enough.
    pub(super) fn pack(&mut self, shuffle: &Shuffle, half: &[i32]) -> Option<Val> {
        let Shuffle { a, b, vt, bits, .. } = *shuffle;
        let lanes = half.len() as i32;
        let strides =
            [2, 4, 8].into_iter().filter(|&stride| bits < 32 && stride * bits <= 64 && self.has_integer_unit(vt));
        let (stride, offset) =
            strides.flat_map(|stride| (0..stride).map(move |offset| (stride, offset))).find(|&(stride, offset)| {
                matches(half, |position| position * stride as i32 + offset as i32)
                    && half[2 * lanes as usize / stride as usize..].iter().all(|&lane| lane == UNDEF)
            })?;
        let wide = with_lanes(vt, bits * stride);
        let mut inputs = [a, b].map(|input| self.dag.bitcast(input, wide));
        let are_masks = inputs.iter().all(|&input| self.is_mask(input, (bits * stride).min(32), 0));
        let are_small = offset == 0 && inputs.iter().all(|&input| self.leading_zeros(input) >= bits * (stride - 1));
        let is_one_lookup = !shuffle.has_two_inputs() && self.has(Features::SSSE3);
        let packs_unsigned = bits == 8 || self.has(Features::SSE41);
        let opcode = match (
            bits,
            are_masks && (stride * bits <= 32 || offset == 0 && inputs.iter().all(|&input| self.is_mask(input, 64, 0))),
        ) {
            (_, is_ready) if is_one_lookup && (stride > 2 || !(is_ready || are_small)) => return None,
            (8, true) => op::PACKSSWBrr,
            (_, true) => op::PACKSSDWrr,
            _ if packs_unsigned => {
                for input in inputs.iter_mut().filter(|_| !are_small) {
                    *input = self.dag.binary_imm(Op::SRL, *input, (offset * bits).into());
                    if offset + 1 < stride {
                        *input = self.dag.zero_extend_in_reg(*input, bits);
                    }
                }
                if bits == 8 { op::PACKUSWBrr } else { op::PACKUSDWrr }
            }
            _ if stride > 2 || !shuffle.has_two_inputs() => return None,
            _ => {
                for input in &mut inputs {
                    *input = self.dag.binary_imm(Op::SHL, *input, (16 - offset * 16).into());
                    *input = self.dag.binary_imm(Op::SRA, *input, 16);
                }
                op::PACKSSDWrr
            }
        };
        let packed = self.op(opcode, vt, &inputs);
        Some((1..stride.ilog2()).fold(packed, |packed, _| self.op(opcode, vt, &[packed, packed])))
    }

    /// `shufps` takes its low two lanes from one input and its high two from the other; two do any shuffle.
    fn two_float_shuffles(&mut self, shuffle: &Shuffle, half: &[i32]) -> Val {
        let Shuffle { a, b, vt, .. } = *shuffle;
        let from = |input: i32| half.iter().copied().filter(|&lane| lane >= 0 && lane / 4 == input).collect::<Mask>();
        let firsts = from(0);
        let seconds = from(1);
        if firsts.len() <= 2 && seconds.len() <= 2 {
            let gathered = [firsts[0], firsts[firsts.len() - 1], seconds[0], seconds[seconds.len() - 1]];
            let both = self.op_imm(op::SHUFPSrri, vt, &[a, b], mask::immediate(&gathered));
            let order: Mask = half
                .iter()
                .map(|lane| gathered.iter().position(|own| own == lane).map_or(UNDEF, |at| at as i32))
                .collect();
            return self.permute(
                both,
                32,
                &(0..shuffle.lanes())
                    .map(|at| if order[at as usize % 4] < 0 { UNDEF } else { order[at as usize % 4] + at / 4 * 4 })
                    .collect::<Mask>(),
            );
        }
        let mut order: Mask = half.into();
        let sides = [0, 2].map(|start| {
            let [x, y] = [half[start], half[start + 1]];
            let input = |lane: i32| [a, b][lane as usize / 4];
            if x / 4 == y / 4 {
                return input(x);
            }
            order[start..][..2].copy_from_slice(&[0, 2]);
            self.op_imm(op::SHUFPSrri, vt, &[input(x), input(y)], mask::immediate(&[x, UNDEF, y, UNDEF]))
        });
        self.op_imm(op::SHUFPSrri, vt, &sides, mask::immediate(&order))
    }

    /// Arranges each input on its own, then interleaves or blends the two.
    pub(super) fn permute_and_merge(&mut self, shuffle: &Shuffle) -> Val {
        let Shuffle { a, b, bits, ref mask, .. } = *shuffle;
        let lanes = shuffle.lanes();
        let alternates =
            |first: i32| mask.iter().zip(0..).all(|(&lane, at)| lane < 0 || lane / lanes == (at + first) % 2);
        if let Some(first) = (0..2).find(|&first| shuffle.vt.bits() == 128 && alternates(first)) {
            let [even, odd] = [0, 1].map(|side| {
                let own = |at: i32| {
                    mask.get((at * 2 + side) as usize).map_or(UNDEF, |&lane| if lane < 0 { lane } else { lane % lanes })
                };
                self.permute([a, b][((side + first) % 2) as usize], bits, &(0..lanes).map(own).collect::<Mask>())
            });
            return self.shuffle(even, odd, bits, &(0..lanes).map(|at| at / 2 + at % 2 * lanes).collect::<Mask>());
        }
        let [a, b] =
            [(a, 0), (b, 1)].map(|(input, index)| self.permute(input, bits, &mask::of_input(mask, index, UNDEF)));
        self.shuffle(a, b, bits, &mask::in_place(mask))
    }

    /// Shuffles words within each 64 bits.
    fn permute_word_groups(&mut self, mut value: Val, mask: &[i32]) -> Val {
        for (opcode, group) in [(op::PSHUFLWri, &mask[..4]), (op::PSHUFHWri, &mask[4..])] {
            if mask::immediate(group) != 0xe4 {
                value = self.op_imm(opcode, self.dag.vt(value), &[value], mask::immediate(group));
            }
        }
        value
    }

    /// SSE2 moves words only within 64 bits, and pairs of them anywhere.
    fn permute_words(&mut self, a: Val, mask: &[i32]) -> Val {
        let stays = |lane: i32, position: usize| lane < 0 || lane as usize / 4 == position / 4;
        if mask.iter().enumerate().all(|(position, &lane)| stays(lane, position)) {
            return self.permute_word_groups(a, mask);
        }
        if let Some((words, pairs)) = words_then_pairs(mask) {
            let paired = self.permute_word_groups(a, &words);
            return self.permute(paired, 32, &pairs);
        }
        if let Some((pairs, words)) = pairs_then_words(mask) {
            let near = self.permute(a, 32, &pairs);
            return self.permute_word_groups(near, &words);
        }
        let swapped = self.permute(a, 64, &[1, 0]);
        let [near, far] = [a, swapped].map(|input| self.permute_word_groups(input, mask));
        let own = self
            .constants(with_lanes(self.dag.vt(a), 16), |position| if stays(mask[position], position) { !0 } else { 0 });
        self.merge_bits(own, near, far)
    }

    /// SSE2 has no byte shuffle, so bytes are moved as words.
    fn permute_bytes(&mut self, a: Val, mask: &[i32]) -> Val {
        let vt = self.dag.vt(a);
        if matches(mask, |byte| byte ^ 1) {
            let operands = [op::PSLLWri, op::PSRLWri].map(|opcode| self.op_imm(opcode, vt, &[a], 8));
            return self.op(op::PORrr, vt, &operands);
        }
        let doubled: Option<Mask> = mask
            .chunks(2)
            .map(|pair| (pair[0] == pair[1] || pair.contains(&UNDEF)).then(|| pair[0].max(pair[1])))
            .collect();
        if let Some(doubled) = doubled {
            let [low, high] = [op::PUNPCKLBWrr, op::PUNPCKHBWrr].map(|opcode| self.op(opcode, vt, &[a, a]));
            return self.shuffle(low, high, 16, &doubled);
        }
        let swapped: Mask = mask.iter().map(|&byte| if byte < 0 { byte } else { byte ^ 1 }).collect();
        if let Some(words) = mask::widened(&swapped) {
            let moved = self.permute(a, 16, &words);
            return self.permute_bytes(moved, &(0..16).map(|byte| byte ^ 1).collect::<Mask>());
        }
        let zero = self.zero(vt);
        let [low, high] = [op::PUNPCKLBWrr, op::PUNPCKHBWrr].map(|opcode| self.op(opcode, vt, &[a, zero]));
        let halves = [&mask[..8], &mask[8..]].map(|words| self.shuffle(low, high, 16, words));
        self.op(op::PACKUSWBrr, vt, &halves)
    }
}

/// Puts `wanted` in one of two places that is free or has it already, and says which.
fn place<T: Copy + PartialEq>(places: &mut [T], free: T, wanted: T) -> Option<i32> {
    let index = places.iter().position(|&own| own == wanted).or_else(|| places.iter().position(|&own| own == free))?;
    places[index] = wanted;
    Some(index as i32)
}

/// The masks that first make the wanted pairs of words where they are, and then move the pairs.
fn words_then_pairs(mask: &[i32]) -> Option<(Mask, Mask)> {
    let mut made = [[UNDEF; 2]; 4];
    let mut pairs = Mask::new();
    for pair in mask.chunks(2) {
        let any = pair[0].max(pair[1]);
        let wanted = [pair[0], pair[1]].map(|word| if word < 0 { any } else { word });
        let group = (any.max(0) / 4) as usize;
        pairs.push(match wanted[0] / 4 == wanted[1] / 4 {
            _ if any < 0 => UNDEF,
            true => group as i32 * 2 + place(&mut made[group * 2..][..2], [UNDEF; 2], wanted)?,
            false => return None,
        });
    }
    Some((made.into_iter().flatten().collect(), pairs))
}

/// The masks that first bring each 64 bits the pairs that it draws on, and then pick words from them.
fn pairs_then_words(mask: &[i32]) -> Option<(Mask, Mask)> {
    let mut pairs = Mask::from_elem(UNDEF, 4);
    let word = |(position, &lane): (usize, &i32)| match lane {
        UNDEF => Some(UNDEF),
        _ => Some(place(&mut pairs[position / 4 * 2..][..2], UNDEF, lane / 2)? * 2 + lane % 2),
    };
    let words = mask.iter().enumerate().map(word).collect::<Option<Mask>>()?;
    Some((pairs, words))
}
