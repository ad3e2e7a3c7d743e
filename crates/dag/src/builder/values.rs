//! The value map: where each IR value is. That is a node of the current DAG, virtual registers, or a stack slot.

use limpid_ir::{Function, Inst};

use crate::Val;

/// Where a value is for the DAGs that did not compute it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    None,
    /// Consecutive virtual registers, from this one on.
    Registers(u32),
    /// A register that holds the value extended, as its `Placement` says.
    Extended(u32),
    /// The value is this stack slot's address.
    SlotAddress(u32),
    /// A large aggregate, which is in this stack slot.
    Slot(u32),
}

#[derive(Clone, Copy)]
struct Entry {
    /// The DAG that `node` and `first_leaf` belong to.
    epoch: u32,
    node: Val,
    /// Where a small aggregate's values start in the list of leaves.
    first_leaf: u32,
    storage: Storage,
    known_zero: u64,
}

#[derive(Default)]
pub struct ValueMap {
    entries: Vec<Entry>,
    /// The values of the current DAG's small aggregates.
    leaves: Vec<Val>,
    epoch: u32,
}

impl ValueMap {
    pub fn reset(&mut self, function: &Function) {
        const NONE: Entry = Entry { epoch: 0, node: Val::NONE, first_leaf: 0, storage: Storage::None, known_zero: 0 };
        self.entries.clear();
        self.entries.resize(function.insts.len(), NONE);
        self.epoch = 0;
        self.start_dag();
    }

    /// Forgets all nodes.
    pub fn start_dag(&mut self) {
        self.leaves.clear();
        self.epoch += 1;
    }

    /// Numbers the function's DAGs from 1.
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    pub fn is_first_dag(&self) -> bool {
        self.epoch == 1
    }

    /// Whether its last node was in a DAG that is finished.
    pub fn is_from_earlier_dag(&self, inst: Inst) -> bool {
        (1..self.epoch).contains(&self.entries[inst.0 as usize].epoch)
    }

    /// A scalar's or vector's, if the current DAG has one.
    #[inline]
    pub fn node(&self, inst: Inst) -> Option<Val> {
        let entry = &self.entries[inst.0 as usize];
        (entry.epoch == self.epoch).then_some(entry.node)
    }

    #[inline]
    pub fn set_node(&mut self, inst: Inst, node: Val) {
        let entry = &mut self.entries[inst.0 as usize];
        entry.epoch = self.epoch;
        entry.node = node;
    }

    /// If the current DAG has a small aggregate: a list that starts with its leaves.
    pub fn leaves(&self, inst: Inst) -> Option<&[Val]> {
        let entry = &self.entries[inst.0 as usize];
        (entry.epoch == self.epoch).then(|| &self.leaves[entry.first_leaf as usize..])
    }

    pub fn set_leaves(&mut self, inst: Inst, leaves: &[Val]) {
        let entry = &mut self.entries[inst.0 as usize];
        entry.epoch = self.epoch;
        entry.first_leaf = self.leaves.len() as u32;
        self.leaves.extend_from_slice(leaves);
    }

    #[inline]
    pub fn storage(&self, inst: Inst) -> Storage {
        self.entries[inst.0 as usize].storage
    }

    #[inline]
    pub fn set_storage(&mut self, inst: Inst, storage: Storage) {
        self.entries[inst.0 as usize].storage = storage;
    }

    /// The bits of an integer in a register that are always zero.
    #[inline]
    pub fn known_zero(&self, inst: Inst) -> u64 {
        self.entries[inst.0 as usize].known_zero
    }

    #[inline]
    pub fn set_known_zero(&mut self, inst: Inst, bits: u64) {
        self.entries[inst.0 as usize].known_zero = bits;
    }
}
