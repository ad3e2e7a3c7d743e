//! Use lists: for each slot of the operand pool, its user and its neighbours among the slots that hold the same
//! instruction. Constants and blocks have no lists.

use limpid_ir::Inst;

pub(super) const NONE: u32 = u32::MAX;

/// One operand of one instruction. It is valid until that instruction's operands change in number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Inst,
    pub(super) slot: u32,
}

#[derive(Clone, Copy)]
struct Link {
    user: Inst,
    previous: u32,
    next: u32,
}

#[derive(Default)]
pub(super) struct UseLists {
    /// By slot.
    links: Vec<Link>,
    /// By instruction.
    first: Vec<u32>,
}

impl UseLists {
    pub fn reset(&mut self, insts: usize) {
        self.links.clear();
        self.first.clear();
        self.first.resize(insts, NONE);
    }

    #[inline]
    pub fn add_inst(&mut self) {
        self.first.push(NONE);
    }

    /// Adds the next slot of the pool, in no list.
    #[inline]
    pub fn add_slot(&mut self, user: Inst) {
        self.links.push(Link { user, previous: NONE, next: NONE });
    }

    /// The instruction that a slot was made for.
    #[inline]
    pub fn owner(&self, slot: usize) -> Option<Inst> {
        self.links.get(slot).map(|link| link.user)
    }

    #[inline]
    pub fn link(&mut self, slot: u32, def: Inst) {
        let next = std::mem::replace(&mut self.first[def.0 as usize], slot);
        let link = &mut self.links[slot as usize];
        link.previous = NONE;
        link.next = next;
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = slot;
        }
    }

    #[inline]
    pub fn unlink(&mut self, slot: u32, def: Inst) {
        let Link { previous, next, .. } = self.links[slot as usize];
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.first[def.0 as usize] = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    #[inline]
    pub fn first(&self, def: Inst) -> Option<Use> {
        self.iter(def).next()
    }

    #[inline]
    pub fn iter(&self, def: Inst) -> impl Iterator<Item = Use> + Clone {
        let mut slot = self.first[def.0 as usize];
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            Some(Use { user: link.user, slot: std::mem::replace(&mut slot, link.next) })
        })
    }
}
