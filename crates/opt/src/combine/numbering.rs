//! Finds a dominating instruction that computes the same value, during a walk in the dominator tree's preorder.

use std::hash::{Hash, Hasher};

use limpid_ir::{Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHasher};

use crate::analysis::Flow;
use crate::body::Body;

/// By hash, the last instruction that had it. One that does not dominate this one dominates none that come later.
#[derive(Default)]
pub(super) struct ValueTable(FxHashMap<u64, Inst>);

impl ValueTable {
    pub fn reset(&mut self, body: &Body<'_>) {
        // Clearing takes time in proportion to the capacity, which one large function would set for all.
        self.0.clear();
        self.0.shrink_to(8 * body.inst_count().max(64));
        self.0.reserve(body.inst_count() / 2);
    }

    /// An earlier instruction that equals `inst`, which is pure or a phi. If there is none, `inst` is noted.
    /// What was noted in the same block must come before `inst`.
    #[inline]
    pub fn find_or_insert(&mut self, body: &Body<'_>, flow: &Flow, inst: Inst) -> Option<Inst> {
        let data = &body[inst];
        let mut hasher = FxHasher::default();
        (data.opcode, data.ty, data.source_type).hash(&mut hasher);
        match unordered(body, inst) {
            Some((detail, left, right)) => (detail, left, right).hash(&mut hasher),
            None if data.opcode == Opcode::PHI => {
                let mix = |(value, from): (Value, limpid_ir::Block)| {
                    u64::from(value.bits()).wrapping_mul(u64::from(from.0) << 8 | 1)
                };
                (body.block_of(inst), body.incoming(inst).map(mix).fold(0, u64::wrapping_add)).hash(&mut hasher);
            }
            None => body.operands(inst).iter().for_each(|operand| hasher.write_u32(operand.bits())),
        }
        let known = self.0.entry(hasher.finish()).or_insert(inst);
        let is_match = *known != inst
            && !body.is_erased(*known)
            && flow.dominates(body.block_of(*known), body.block_of(inst))
            && is_same(body, *known, inst);
        if !is_match {
            *known = inst;
        }
        is_match.then_some(*known)
    }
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
