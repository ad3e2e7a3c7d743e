//! Which IR value each virtual register holds. The tables stay empty unless someone asks, and no pass decides by them.

use limpid_ir::Inst;

use crate::{FrameObject, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegOrigin {
    /// The value of an instruction or argument, perhaps extended.
    Value(Inst),
    /// A piece or a member of one.
    Part(Inst),
    /// A variable that `loop-reduce` derived from this phi.
    Induction(Inst),
}

#[derive(Debug, Default)]
pub struct RegOrigins {
    by_register: Vec<Option<RegOrigin>>,
    /// Each spill slot with its register, sorted.
    pub slots: Vec<(FrameObject, Reg)>,
}

impl RegOrigins {
    #[inline]
    pub fn clear(&mut self) {
        self.by_register.clear();
        self.slots.clear();
    }

    pub fn of(&self, reg: Reg) -> Option<RegOrigin> {
        *self.by_register.get(reg.is_virtual().then(|| reg.index())?)?
    }

    /// The first claim holds: a truncation or a cast shares the register of a value that came before it.
    pub fn claim(&mut self, reg: Reg, origin: RegOrigin) {
        if reg.is_virtual() {
            self.by_register.resize(self.by_register.len().max(reg.index() + 1), None);
            self.by_register[reg.index()].get_or_insert(origin);
        }
    }

    pub fn owner_of(&self, slot: FrameObject) -> Option<Reg> {
        self.slots.binary_search_by_key(&slot, |entry| entry.0).ok().map(|at| self.slots[at].1)
    }
}
