//! Finds a dominating instruction that computes the same value, during a walk in the dominator tree's preorder.

use std::hash::{Hash, Hasher};

use limpid_ir::{Block, Inst, Opcode, Value};
use rustc_hash::FxHasher;

use crate::analysis::Flow;
use crate::body::Body;

/// By hash, the last instruction that had it. One that does not dominate this one dominates none that come later.
#[derive(Default)]
pub(super) struct ValueTable {
    /// Open addressing. A hash is odd, and a free slot's is zero.
    slots: Vec<(u32, Inst)>,
    filled: usize,
}

impl ValueTable {
    pub fn reset(&mut self, body: &Body<'_>) {
        self.slots.clear();
        self.slots.resize((body.inst_count() + 4).next_power_of_two(), (0, Inst(0)));
        self.filled = 0;
    }

    /// The first slot for a hash that is free, or whose instruction has the hash and passes the test.
    #[inline]
    fn slot(&mut self, hash: u32, is_wanted: impl Fn(Inst) -> bool) -> &mut (u32, Inst) {
        let mut index = ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize;
        while let (known @ 1.., inst) = self.slots[index]
            && !(known == hash && is_wanted(inst))
        {
            index = (index + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[index]
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![(0, Inst(0)); 2 * self.slots.len()];
        for entry in std::mem::replace(&mut self.slots, larger).into_iter().filter(|entry| entry.0 != 0) {
            *self.slot(entry.0, |_| false) = entry;
        }
    }

    /// An earlier instruction that equals `inst`, which is pure or a phi. If there is none, `inst` is noted.
    /// What was noted in the same block must come before `inst`.
    #[inline]
    pub fn find_or_insert(&mut self, body: &Body<'_>, flow: &Flow, inst: Inst) -> Option<Inst> {
        if 4 * self.filled >= 3 * self.slots.len() {
            self.grow();
        }
        let (data, hash) = (&body[inst], hash(body, inst));
        let slot = self.slot(hash, |known| (body[known].ty, body[known].source_type) == (data.ty, data.source_type));
        let (is_free, known) = (slot.0 == 0, slot.1);
        let is_match = !is_free
            && known != inst
            && !body.is_erased(known)
            && flow.dominates(body.block_of(known), body.block_of(inst))
            && is_same(body, known, inst);
        if !is_match {
            *slot = (hash, inst);
            self.filled += usize::from(is_free);
        }
        is_match.then_some(known)
    }
}

/// Types are left out, since their numbers may depend on timing.
#[inline]
fn hash(body: &Body<'_>, inst: Inst) -> u32 {
    let mut hasher = FxHasher::default();
    body[inst].opcode.hash(&mut hasher);
    match unordered(body, inst) {
        Some(parts) => parts.hash(&mut hasher),
        None if body[inst].opcode == Opcode::PHI => {
            let mix = |(value, from): (Value, Block)| u64::from(value.bits()).wrapping_mul(u64::from(from.0) << 8 | 1);
            (body.block_of(inst), body.incoming(inst).map(mix).fold(0, u64::wrapping_add)).hash(&mut hasher);
        }
        None => body.operands(inst).iter().for_each(|operand| operand.hash(&mut hasher)),
    }
    hasher.finish() as u32 | 1
}

/// The predicate and operands of an operation whose operands can be swapped, in one order for both spellings.
#[inline]
fn unordered(body: &Body<'_>, inst: Inst) -> Option<(u8, Value, Value)> {
    use Opcode::*;
    let (data, &[left, right]) = (&body[inst], body.operands(inst)) else { return None };
    let swapped = match data.opcode {
        Add | Mul | And | Or | Xor | FAdd | FMul => data.detail,
        ICmp => data.int_predicate().swapped() as u8,
        FCmp => data.float_predicate().swapped() as u8,
        _ => return None,
    };
    Some(if left.bits() <= right.bits() { (data.detail, left, right) } else { (swapped, right, left) })
}

/// Whether two instructions differ at most in their flags and attachments.
fn is_same(body: &Body<'_>, first: Inst, second: Inst) -> bool {
    /// Phis with more entries must have them in one order.
    const MOST_ENTRIES: usize = 8;
    let (left, right) = (&body[first], &body[second]);
    let has_same_operands = || body.operands(first) == body.operands(second);
    let has_entry = |entry| body.incoming(second).any(|other| other == entry);
    (left.opcode, left.ty, left.source_type) == (right.opcode, right.ty, right.source_type)
        && match (left.opcode, unordered(body, first)) {
            (_, Some(parts)) => Some(parts) == unordered(body, second),
            (Opcode::PHI, _) => {
                body.block_of(first) == body.block_of(second)
                    && (has_same_operands()
                        || (body.incoming(first).len() <= MOST_ENTRIES && body.incoming(first).all(has_entry)))
            }
            (Opcode::Call, _) => {
                has_same_operands() && (left.attrs() == right.attrs() || body.intrinsic(first).is_some())
            }
            _ => has_same_operands(),
        }
}
