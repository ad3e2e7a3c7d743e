//! Chooses instructions for shuffles.
//!
//! A shuffle is first restated with the widest lanes that it allows, whatever its type. `single` then looks for one
//! instruction that does it, `composed` breaks it into simpler shuffles, and `wide` deals with the two halves of a
//! 256-bit register. Results have any type of the right size.

mod composed;
mod mask;
mod single;
mod wide;

use limpid_dag::{NodeId, Op, Val, Vt};

pub(super) use mask::{Mask, UNDEF, ZERO};

use super::{Vectors, with_lanes};

/// A shuffle of `a` and `b`. If it needs only one input, that is `a`.
#[derive(Clone)]
struct Shuffle {
    a: Val,
    b: Val,
    /// The type of the result, which also says whether it is floats that are being moved.
    vt: Vt,
    /// The width of the lanes that `mask` counts.
    bits: u32,
    mask: Mask,
}

impl Shuffle {
    fn lanes(&self) -> i32 {
        self.mask.len() as i32
    }

    fn has_two_inputs(&self) -> bool {
        self.mask.iter().any(|&lane| lane >= self.lanes())
    }

    fn has_zeros(&self) -> bool {
        self.mask.contains(&ZERO)
    }

    /// The mask for narrower lanes.
    fn at(&self, bits: u32) -> Mask {
        mask::narrowed(&self.mask, (self.bits / bits) as i32)
    }

    fn commuted(&self) -> Shuffle {
        let mask = self.mask.iter().map(|&lane| if lane < 0 { lane } else { lane ^ self.lanes() }).collect();
        Shuffle { a: self.b, b: self.a, mask, ..*self }
    }

    /// The mask for one 128-bit half, if the other has the same. The second input counts from the half's lane count.
    fn in_each_half(&self) -> Option<Mask> {
        mask::repeated(&self.mask, (128 / self.bits) as i32)
    }
}

impl Vectors<'_> {
    pub(super) fn shuffle_node(&mut self, node: NodeId) -> Val {
        let vt = self.dag[node].vt;
        let [a, b] = self.dag.args(node);
        let lanes = vt.lanes() as usize;
        let is_zero = |source: Val, lane: usize| {
            self.dag.is_zero(source)
                || self.dag.op(source) == Op::BUILD_VECTOR && self.dag.is_zero(self.dag.operand(source, lane))
        };
        let restate = |&lane: &i32| match usize::try_from(lane) {
            Ok(from) if is_zero([a, b][from / lanes], from % lanes) => ZERO,
            _ => lane,
        };
        let mask: Mask = self.dag.shuffle_mask(node).iter().map(restate).collect();
        self.shuffle(a, b, vt.element_bits(), &mask)
    }

    /// Shuffles the lanes of `bits` bits of one register.
    pub(super) fn permute(&mut self, a: Val, bits: u32, mask: &[i32]) -> Val {
        self.shuffle(a, a, bits, mask)
    }

    fn shuffle(&mut self, a: Val, b: Val, bits: u32, mask: &[i32]) -> Val {
        let mut shuffle = Shuffle { a, b, vt: self.dag.vt(a), bits, mask: mask.into() };
        let lanes = shuffle.lanes();
        if a == b {
            shuffle.mask.iter_mut().filter(|lane| **lane >= lanes).for_each(|lane| *lane -= lanes);
        }
        if !shuffle.mask.iter().any(|lane| (0..lanes).contains(lane)) {
            shuffle = shuffle.commuted();
        }
        if !shuffle.has_two_inputs() {
            shuffle.b = shuffle.a;
        }
        if mask::matches(&shuffle.mask, |lane| lane) {
            return shuffle.a;
        }
        if shuffle.mask.iter().all(|&lane| lane < 0) {
            return self.zero(shuffle.vt);
        }
        while shuffle.bits < 64
            && let Some(wider) = mask::widened(&shuffle.mask)
        {
            shuffle.bits *= 2;
            shuffle.mask = wider;
        }
        if let Some(result) = self.broadcast(&shuffle) {
            return result;
        }
        if shuffle.vt.bits() == 256 {
            return self.shuffle_wide(&shuffle);
        }
        self.single(&shuffle, &shuffle.mask).unwrap_or_else(|| self.composed(&shuffle))
    }

    /// Keeps the lanes for which `keeps` holds, and clears the others.
    fn clear_lanes(&mut self, value: Val, bits: u32, keeps: impl Fn(usize) -> bool) -> Val {
        let vt = with_lanes(self.dag.vt(value), bits);
        let value = self.dag.bitcast(value, vt);
        let kept = self.constants(vt, |lane| if keeps(lane) { !0 } else { 0 });
        self.dag.binary(Op::AND, value, kept)
    }
}
