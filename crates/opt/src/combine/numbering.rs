//! Finds a dominating instruction that computes the same value, during a walk in the dominator tree's preorder.

use std::hash::{Hash, Hasher};

use limpid_ir::{Inst, Opcode};
use rustc_hash::{FxHashMap, FxHasher};

use crate::analysis::Flow;
use crate::body::Body;

/// By hash, the last instruction that had it. One that does not dominate this one dominates none that come later.
pub(super) struct ValueTable(FxHashMap<u64, Inst>);

impl ValueTable {
    pub fn new(body: &Body<'_>) -> ValueTable {
        ValueTable(FxHashMap::with_capacity_and_hasher(body.inst_count() / 2, Default::default()))
    }

    /// An earlier instruction that equals `inst`, which is pure or a phi. If there is none, `inst` is noted.
    pub fn find_or_insert(&mut self, body: &Body<'_>, flow: &Flow, inst: Inst) -> Option<Inst> {
        let data = &body[inst];
        let mut hasher = FxHasher::default();
        (data.opcode, data.detail, data.ty, data.source_type).hash(&mut hasher);
        body.operands(inst).iter().for_each(|operand| hasher.write_u32(operand.bits()));
        let known = self.0.entry(hasher.finish()).or_insert(inst);
        let is_match = *known != inst
            && !body.is_erased(*known)
            && is_same(body, *known, inst)
            && match data.opcode {
                Opcode::PHI => body.block_of(*known) == body.block_of(inst),
                _ => flow.dominates_inst(body, (*known).into(), inst),
            };
        if !is_match {
            *known = inst;
        }
        is_match.then_some(*known)
    }
}

/// Whether two instructions differ at most in their flags and attachments.
fn is_same(body: &Body<'_>, first: Inst, second: Inst) -> bool {
    let (left, right) = (&body[first], &body[second]);
    (left.opcode, left.detail, left.ty, left.source_type) == (right.opcode, right.detail, right.ty, right.source_type)
        && body.operands(first) == body.operands(second)
        && (left.opcode != Opcode::Call || left.attrs() == right.attrs() || body.intrinsic(first).is_some())
}
