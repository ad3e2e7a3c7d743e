//! Operands and use lists. As in LLVM, the newest use comes first, and plain constants have no list.

use std::cell::{Cell, RefCell};

use limpid_ir::Opcode;

use super::pool::{Handle, Pool};
use super::{Kind, Value};

pub type Use = Handle<UseData>;

pub struct UseData {
    value: Cell<Option<Value>>,
    user: Cell<Value>,
    previous: Cell<Option<Use>>,
    next: Cell<Option<Use>>,
}

/// The operands of one value.
#[derive(Default)]
pub(super) struct Operands {
    /// Its length is a power of two. Those past `count` are null.
    storage: Cell<&'static [UseData]>,
    count: Cell<u32>,
    /// When LLVM would move the operands, which reorders their use lists.
    reserved: Cell<u32>,
}

#[derive(Default)]
pub(super) struct OperandPool {
    pool: Pool<UseData>,
    /// By the logarithm of their length.
    released: RefCell<Vec<Vec<&'static [UseData]>>>,
}

impl OperandPool {
    #[inline]
    fn take(&'static self, user: Value, count: usize) -> &'static [UseData] {
        if count == 0 {
            return &[];
        }
        let len = count.next_power_of_two();
        if let Some(storage) = self.released.borrow_mut().get_mut(len.ilog2() as usize).and_then(Vec::pop) {
            storage.iter().for_each(|slot| slot.user.set(user));
            return storage;
        }
        let slot = |_| UseData { value: None.into(), user: user.into(), previous: None.into(), next: None.into() };
        self.pool.add_all((0..len).map(slot))
    }

    fn release(&self, storage: &'static [UseData]) {
        let Some(class) = storage.len().checked_ilog2() else { return };
        storage.iter().for_each(|slot| Handle(slot).set(None));
        let mut released = self.released.borrow_mut();
        if released.len() <= class as usize {
            released.resize_with(class as usize + 1, Vec::new);
        }
        released[class as usize].push(storage);
    }
}

impl Use {
    #[inline]
    pub fn value(self) -> Option<Value> {
        self.value.get()
    }

    pub fn user(self) -> Value {
        self.user.get()
    }

    pub fn next(self) -> Option<Use> {
        self.next.get()
    }

    #[inline]
    pub(super) fn set(self, value: Option<Value>) {
        if let Some(old) = self.value.replace(value).filter(|old| old.has_use_list()) {
            let (previous, next) = (self.previous.take(), self.next.take());
            previous.as_ref().map_or(&old.first_use, |previous| &previous.next).set(next);
            next.inspect(|next| next.previous.set(previous));
        }
        if let Some(new) = value.filter(|new| new.has_use_list()) {
            let next = new.first_use.replace(Some(self));
            next.inspect(|next| next.previous.set(Some(self)));
            self.next.set(next);
        }
    }
}

impl Value {
    #[inline]
    fn has_use_list(self) -> bool {
        self.kind() < Kind::Undef
    }

    pub fn first_use(self) -> Option<Use> {
        self.first_use.get()
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first_use(), |it| it.next()).map(Use::user)
    }

    #[inline]
    pub fn operand_count(self) -> usize {
        self.operands.count.get() as usize
    }

    #[inline]
    fn slots(self) -> &'static [UseData] {
        &self.operands.storage.get()[..self.operand_count()]
    }

    pub fn operand_use(self, index: usize) -> Option<Use> {
        self.slots().get(index).map(Handle)
    }

    /// `None` if the operand is null, or if there is no such operand.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Value> {
        self.slots().get(index)?.value.get()
    }

    #[inline]
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Option<Value>> + ExactSizeIterator + Clone {
        self.slots().iter().map(|slot| slot.value.get())
    }

    /// Gives a value that has no operands these.
    #[inline]
    pub(super) fn init_operands(self, operands: impl ExactSizeIterator<Item = Option<Value>>) {
        let storage = self.context().0.operands.take(self, operands.len());
        self.operands.storage.set(storage);
        self.operands.count.set(operands.len() as u32);
        self.operands.reserved.set(operands.len() as u32);
        storage.iter().zip(operands).for_each(|(slot, operand)| Handle(slot).set(operand));
    }

    pub(super) fn free_operands(self) {
        self.context().operands.release(self.operands.storage.take());
        self.operands.count.set(0);
        self.operands.reserved.set(0);
    }

    /// Changes an operand of an instruction or a global. A constant's cannot change.
    pub fn set_operand(self, index: usize, value: Option<Value>) {
        if let Some(slot) = self.operand_use(index).filter(|_| !self.is_constant() || self.is_global()) {
            slot.set(value);
            self.touch();
        }
    }

    /// Makes room for `more` operands, and moves those that there are.
    pub fn reserve_operands(self, more: usize) {
        let (pool, old) = (&self.context().0.operands, self.operands.storage.get());
        let storage = pool.take(self, self.operand_count() + more);
        storage.iter().zip(self.operands()).for_each(|(slot, operand)| Handle(slot).set(operand));
        self.operands.storage.set(storage);
        self.operands.reserved.set((self.operand_count() + more) as u32);
        pool.release(old);
    }

    pub fn push_operand(self, value: Value) {
        let count = self.operand_count();
        if count == self.operands.reserved.get() as usize {
            self.reserve_operands(match self.opcode() {
                Opcode::PHI => (count + count / 2).max(2) - count,
                _ => (2 * count).max(2),
            });
        }
        self.operands.count.set(count as u32 + 1);
        self.set_operand(count, Some(value));
    }

    pub fn replace_all_uses_with(self, new: Value) {
        if self == new {
            return;
        }
        self.replace_in_metadata(new);
        while let Some(first) = self.first_use() {
            match first.user() {
                user if user.is_constant() && !user.is_global() => user.replace_constant_operand(self, new),
                _ => first.set(Some(new)),
            }
        }
        if self.kind() == Kind::Block {
            let successors = self.terminator().into_iter().flat_map(Value::successors).flatten();
            for phi in successors.flat_map(|block| block.children.iter().take_while(|inst| inst.is(Opcode::PHI))) {
                phi.extra_mut().keys.iter_mut().filter(|block| **block == self).for_each(|block| *block = new);
            }
        }
        self.touch();
    }
}
