//! Memory references, and the constructors of nodes that carry one.

use super::{Dag, Node, NodeId, Op, Val, Vt};

/// How a load widens the bits that it reads. Only integers and their vectors are widened.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extension {
    None,
    Any,
    Sign,
    Zero,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SeqCst,
}

/// The object that an access is known to be within.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemBase {
    Unknown,
    /// A stack slot of the function.
    Slot(u32),
    Global(u32),
    /// Wherever the IR instruction of this number points.
    Pointer(u32),
    ConstantPool,
    /// The outgoing arguments of a call.
    Outgoing,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct MemFlags: u8 {
        const VOLATILE = 1;
        /// The memory never changes while the function runs.
        const INVARIANT = 1 << 1;
        /// The access cannot fault.
        const DEREFERENCEABLE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
        /// `offset` is the exact distance from the start of `base`.
        const EXACT_OFFSET = 1 << 4;
    }
}

/// What a node reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemRef {
    /// The type in memory.
    pub vt: Vt,
    /// The address is a multiple of this many bytes.
    pub align: u32,
    pub flags: MemFlags,
    pub ordering: Ordering,
    /// The pointer's address space, which on x86 names a segment.
    pub address_space: u16,
    pub base: MemBase,
    pub offset: i64,
}

impl MemRef {
    /// A plain access to an unknown place.
    pub fn new(vt: Vt, align: u32) -> MemRef {
        let flags = MemFlags::empty();
        let ordering = Ordering::NotAtomic;
        MemRef { vt, align, flags, ordering, address_space: 0, base: MemBase::Unknown, offset: 0 }
    }

    /// An access to the start of a stack slot.
    pub fn slot(vt: Vt, align: u32, slot: u32) -> MemRef {
        let flags = MemFlags::DEREFERENCEABLE | MemFlags::EXACT_OFFSET;
        MemRef { flags, base: MemBase::Slot(slot), ..MemRef::new(vt, align) }
    }

    /// A read of a constant pool entry.
    pub fn constant(vt: Vt, align: u32) -> MemRef {
        let flags = MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT;
        MemRef { flags, base: MemBase::ConstantPool, ..MemRef::new(vt, align) }
    }

    /// The access of type `vt` that is `offset` bytes into this one.
    pub fn part(self, vt: Vt, offset: u64) -> MemRef {
        let align = 1 << (u64::from(self.align) | offset).trailing_zeros();
        MemRef { vt, align, offset: self.offset.wrapping_add(offset as i64), ..self }
    }

    /// An access of type `vt` at an unknown multiple of `step` bytes into this one.
    pub fn indexed(self, vt: Vt, step: u32) -> MemRef {
        MemRef { flags: self.flags - MemFlags::EXACT_OFFSET, ..self.part(vt, step.into()) }
    }

    /// Neither volatile nor atomic, so that it may be split, merged, narrowed or dropped.
    #[inline]
    pub fn is_simple(&self) -> bool {
        !self.flags.contains(MemFlags::VOLATILE) && self.ordering == Ordering::NotAtomic
    }
}

/// A stack slot that a stage asked for. The function's frame gets it before selection.
#[derive(Clone, Copy, Debug)]
pub struct Temporary {
    pub size: u64,
    pub align: u32,
}

impl Dag {
    /// The memory reference of a node that has one.
    #[inline]
    pub fn mem(&self, node: impl Into<NodeId>) -> &MemRef {
        let node = &self[node.into()];
        debug_assert!(node.has_memory());
        &self.mems[node.aux as usize]
    }

    /// Makes any node, generic or not, that has a memory reference.
    pub fn memory_node(&mut self, op: Op, types: &[Vt], operands: &[Val], mem: MemRef, data: u64) -> NodeId {
        self.mems.push(mem);
        let id = self.push_node(op, types, operands, data, self.mems.len() as u32 - 1);
        self.nodes[id.index()].marks |= Node::HAS_MEMORY;
        id
    }

    /// Loads `mem.vt`. The new chain is [`Dag::chain_of`] the result.
    pub fn load(&mut self, chain: Val, address: Val, mem: MemRef) -> Val {
        self.memory_node(Op::LOAD, &[mem.vt, Vt::CHAIN], &[chain, address], mem, 0).value()
    }

    /// Loads `mem.vt` and widens it to `vt`, if that is wider.
    pub fn extending_load(&mut self, extension: Extension, vt: Vt, chain: Val, address: Val, mem: MemRef) -> Val {
        let extension = if vt == mem.vt { Extension::None } else { extension };
        self.memory_node(Op::LOAD, &[vt, Vt::CHAIN], &[chain, address], mem, extension as u64).value()
    }

    /// Stores `value`, truncated to `mem.vt`, and returns the new chain.
    pub fn store(&mut self, chain: Val, value: Val, address: Val, mem: MemRef) -> Val {
        self.memory_node(Op::STORE, &[Vt::CHAIN], &[chain, value, address], mem, 0).value()
    }

    /// `address + offset`.
    pub fn offset_address(&mut self, address: Val, offset: i64) -> Val {
        if offset == 0 {
            return address;
        }
        let (base, earlier) = self.split_address(address);
        self.binary_imm(Op::ADD, base, earlier.wrapping_add(offset) as u64)
    }

    /// An address as a base and a constant offset.
    #[inline]
    pub fn split_address(&self, address: Val) -> (Val, i64) {
        match self.op(address) {
            Op::ADD => {
                let [base, offset] = self.args(address);
                self.as_signed(offset).map_or((address, 0), |offset| (base, offset))
            }
            _ => (address, 0),
        }
    }

    pub fn frame_index(&mut self, slot: u32) -> Val {
        self.leaf(Op::FRAME_INDEX, Vt::PTR, 0, slot)
    }

    /// A new stack slot: its address, and a reference to its start for [`MemRef::part`].
    pub fn stack_temporary(&mut self, size: u64, align: u32) -> (Val, MemRef) {
        let slot = self.first_temporary + self.temporaries.len() as u32;
        self.temporaries.push(Temporary { size, align });
        (self.frame_index(slot), MemRef::slot(Vt::I8, align, slot))
    }

    /// Loads a `vt` from a constant pool entry of these bytes.
    pub fn load_constant(&mut self, vt: Vt, bytes: &[u8]) -> Val {
        let align = (bytes.len() as u32).next_power_of_two().min(64);
        let address = self.constant_pool(bytes, align);
        self.load(Val::ENTRY, address, MemRef::constant(vt, align))
    }
}
