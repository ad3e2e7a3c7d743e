//! The function properties that the inliner and the passes read. Each edit of a [`Body`](super::Body) updates them, so
//! reading one takes constant time. Between passes they equal the columns of `limpid props` that they are named for.

use limpid_ir::{Function, Opcode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Properties {
    /// `BasicBlockCount`.
    pub blocks: usize,
    /// `TotalInstructionCount`.
    pub instructions: usize,
    by_opcode: [u32; Opcode::ALL.len()],
}

impl Default for Properties {
    fn default() -> Properties {
        Properties { blocks: 0, instructions: 0, by_opcode: [0; _] }
    }
}

impl Properties {
    pub fn of(function: &Function) -> Properties {
        let mut properties = Properties { blocks: function.block_count(), ..Properties::default() };
        function.body().for_each(|inst| properties.add(function[inst].opcode));
        properties
    }

    /// `OpcodeLoadCount` and its kin.
    #[inline]
    pub fn count(&self, opcode: Opcode) -> u32 {
        self.by_opcode[opcode as usize]
    }

    /// `CallSiteCount`.
    #[inline]
    pub fn call_sites(&self) -> u32 {
        self.count(Opcode::Call) + self.count(Opcode::Invoke) + self.count(Opcode::CallBr)
    }

    /// The figures that a remark shows, each with its column's name.
    pub fn figures(&self) -> [(&'static str, usize); 5] {
        [
            ("BasicBlockCount", self.blocks),
            ("TotalInstructionCount", self.instructions),
            ("LoadInstCount", self.count(Opcode::Load) as usize),
            ("StoreInstCount", self.count(Opcode::Store) as usize),
            ("CallSiteCount", self.call_sites() as usize),
        ]
    }

    #[inline]
    pub(super) fn add(&mut self, opcode: Opcode) {
        self.instructions += 1;
        self.by_opcode[opcode as usize] += 1;
    }

    #[inline]
    pub(super) fn remove(&mut self, opcode: Opcode) {
        self.instructions -= 1;
        self.by_opcode[opcode as usize] -= 1;
    }

    #[inline]
    pub(super) fn replace(&mut self, old: Opcode, new: Opcode) {
        if old != new {
            self.remove(old);
            self.add(new);
        }
    }
}
