//! Jump tables and walks up the stack, as every target lowers them.

use super::{Dag, Extension, MemFlags, MemRef, NodeFlags, NodeId, Op, Val, Vt};

impl Dag {
    /// Lowers a `BR_JT`, given the target's node for a table's address. An entry is the block's distance from the table.
    pub fn jump_through_table(&mut self, node: NodeId, table_address: Op) -> Val {
        let [chain, index] = self.args(node);
        let table = self.intern(table_address, &[Vt::PTR], &[], 0, self[node].aux, NodeFlags::empty()).value();
        let offset = self.binary_imm(Op::SHL, index, 2);
        let entry = self.binary(Op::ADD, table, offset);
        let memory = MemRef { flags: MemFlags::INVARIANT, ..MemRef::new(Vt::I32, 4) };
        let distance = self.extending_load(Extension::Sign, Vt::PTR, Val::ENTRY, entry, memory);
        let target = self.binary(Op::ADD, distance, table);
        self.effect(Op::BRIND, &[chain, target], 0, 0)
    }

    /// The frame record `depth` callers up. A record is the caller's frame pointer and then the return address.
    pub fn frame_address(&mut self, depth: u64) -> Val {
        let own = self.node(Op::FRAMEADDR, Vt::PTR, &[]);
        (0..depth).fold(own, |frame, _| self.load(Val::ENTRY, frame, MemRef::new(Vt::PTR, 8)))
    }

    /// Where that record keeps its return address.
    pub fn return_slot(&mut self, depth: u64) -> Val {
        let frame = self.frame_address(depth);
        self.offset_address(frame, 8)
    }
}
