//! Use lists: for each instruction and block, a doubly linked list of the operand slots that name it.

use super::Editor;
use crate::{Block, Inst, Opcode, Value, ValueKind};

pub(super) const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct UseLinks {
    user: Inst,
    previous: u32,
    next: u32,
}

impl Default for UseLinks {
    fn default() -> UseLinks {
        UseLinks { user: Inst(0), previous: NO_SLOT, next: NO_SLOT }
    }
}

/// An operand of `user`, or an input of one of its bundles. It holds until `user` is replaced or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Inst,
    slot: u32,
}

impl Editor {
    /// The uses of an instruction, an argument or a block, in no useful order. Constants have no list, and debug
    /// records are not uses.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        let first = match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst.0 as usize].first_use,
            ValueKind::Block(block) => self.blocks[block.0 as usize].first_use,
            ValueKind::Const(_) | ValueKind::Index(_) => NO_SLOT,
        };
        let some = |slot: u32| (slot != NO_SLOT).then_some(slot);
        let slots = std::iter::successors(some(first), move |&slot| some(self.slots[slot as usize].next));
        slots.map(|slot| Use { user: self.slots[slot as usize].user, slot })
    }

    pub fn is_used(&self, inst: Inst) -> bool {
        self.uses(inst.into()).next().is_some()
    }

    /// The use of `inst`, if it has exactly one.
    pub fn only_use(&self, inst: Inst) -> Option<Use> {
        let mut uses = self.uses(inst.into());
        uses.next().filter(|_| uses.next().is_none())
    }

    /// Which of its user's operands a use is; `None` for the input of a bundle.
    pub fn operand_index(&self, at: Use) -> Option<usize> {
        let operands = self[at.user].operands.range();
        operands.contains(&(at.slot as usize)).then(|| at.slot as usize - operands.start)
    }

    /// The source of each edge into `block`, with repeats and in no useful order.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let edges = self.uses(block.into()).filter(|each| self[each.user].opcode != Opcode::PHI);
        edges.filter_map(|edge| self.block_of(edge.user))
    }

    pub fn set_use(&mut self, at: Use, value: Value) {
        self.unlink(at.slot);
        self.function.operand_pool[at.slot as usize] = value;
        self.link(at.slot, at.user);
        self.touch(at.user);
    }

    pub fn set_operand(&mut self, user: Inst, index: usize, value: Value) {
        assert!(index < self.operands(user).len());
        self.set_use(Use { user, slot: self[user].operands.start + index as u32 }, value);
    }

    /// Makes everything that uses `old`, debug records too, use `new`.
    pub fn replace_all_uses(&mut self, old: Inst, new: Value) {
        if new == old.into() {
            return;
        }
        let first_use = |editor: &Self| editor.uses(old.into()).next();
        while let Some(at) = first_use(self) {
            self.set_use(at, new);
        }
        self.replacements.insert(old, new);
    }

    /// Replaces a phi's entries for `old` with one for each of `new`, of the same value.
    pub fn replace_incoming(&mut self, phi: Inst, old: Block, new: &[Block]) {
        let incoming = || self.function.incoming(phi);
        let Some((value, _)) = incoming().find(|entry| entry.1 == old) else { return };
        let entries = incoming().filter(|entry| entry.1 != old).chain(new.iter().map(|&block| (value, block)));
        let operands: Vec<Value> = entries.flat_map(|(value, block)| [value, block.into()]).collect();
        self.replace(phi, self[phi], &operands);
    }

    fn for_each_slot(&mut self, inst: Inst, visit: impl Fn(&mut Self, u32)) {
        self[inst].operands.range().for_each(|slot| visit(self, slot as u32));
        for index in 0..self.function.bundles_of(inst).len() {
            self.function.bundles_of(inst)[index].operands.range().for_each(|slot| visit(self, slot as u32));
        }
    }

    pub(super) fn link_operands(&mut self, inst: Inst) {
        self.for_each_slot(inst, |editor, slot| editor.link(slot, inst));
    }

    pub(super) fn unlink_operands(&mut self, inst: Inst) {
        self.for_each_slot(inst, Self::unlink);
    }

    /// The head of the list of the value in `slot`, if it has one.
    #[inline]
    fn head(&mut self, slot: u32) -> Option<&mut u32> {
        match self.function.operand_pool[slot as usize].kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst.0 as usize].first_use),
            ValueKind::Block(block) => Some(&mut self.blocks[block.0 as usize].first_use),
            ValueKind::Const(_) | ValueKind::Index(_) => None,
        }
    }

    #[inline]
    pub(super) fn link(&mut self, slot: u32, user: Inst) {
        let next = self.head(slot).map_or(NO_SLOT, |head| std::mem::replace(head, slot));
        self.slots[slot as usize] = UseLinks { user, previous: NO_SLOT, next };
        if let Some(next) = self.slots.get_mut(next as usize) {
            next.previous = slot;
        }
    }

    fn unlink(&mut self, slot: u32) {
        let UseLinks { previous, next, .. } = self.slots[slot as usize];
        if let Some(next) = self.slots.get_mut(next as usize) {
            next.previous = previous;
        }
        if let Some(previous) = self.slots.get_mut(previous as usize) {
            previous.next = next;
        } else if let Some(head) = self.head(slot) {
            *head = next;
        }
    }
}
