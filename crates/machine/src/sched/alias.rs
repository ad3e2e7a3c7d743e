//! Whether two memory accesses can touch the same bytes.

use limpid_ir::Module;
use limpid_mc::InstrFlags;
use limpid_mir::{Address, Base, MInst, MachineFunction, MemBase, ObjectKind, Operand};

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    /// A store, or anything volatile or atomic.
    pub writes: bool,
    /// Volatile or atomic: it keeps its order with every other access.
    pub is_ordered: bool,
    /// Whether `object` is a whole allocation, which no other such overlaps.
    is_identified: bool,
    is_spill: bool,
    object: MemBase,
    offset: i64,
    size: u32,
    /// The instruction's own address. Its registers are the same for two accesses that could change places.
    pub address: Option<Address>,
    pub address_size: u32,
}

fn overlap(first: i64, first_size: u32, second: i64, second_size: u32) -> bool {
    let distance = i128::from(second) - i128::from(first);
    first_size == 0 || second_size == 0 || (distance < first_size.into() && -distance < second_size.into())
}

impl Access {
    /// `None` if the instruction touches no memory that can change.
    pub fn of(function: &MachineFunction, module: &Module, inst: MInst) -> Option<Access> {
        let data = &function[inst];
        let is_ordered = data.is(InstrFlags::SIDE_EFFECTS);
        let writes = is_ordered || data.is(InstrFlags::MAY_STORE);
        if !writes && (!data.is(InstrFlags::MAY_LOAD) || function.is_invariant_load(inst)) {
            return None;
        }
        let address = function.operands(inst).iter().find_map(Operand::address).copied();
        let address_size = function.desc(inst).mem_size.into();
        let memory = function.memory(inst).copied().unwrap_or_default();
        let mut object = memory.base;
        let mut offset = memory.offset;
        let mut size = memory.size;
        if let Some(Address { base: Base::Frame(slot), index, disp, .. }) = address {
            object = MemBase::Frame(slot);
            offset = disp.into();
            size = if index.is_none() { address_size } else { 0 };
        }
        let mut is_identified = false;
        let mut is_spill = false;
        match &mut object {
            MemBase::Frame(slot) => {
                *slot = function.frame.resolve(*slot);
                let kind = function.frame.objects[*slot].kind;
                // A tail call's arguments overlap the function's own.
                is_identified = !matches!(kind, ObjectKind::Incoming { .. });
                is_spill = kind == ObjectKind::Spill;
            }
            // An alias or a weak definition may turn out to be another global.
            MemBase::Global(global) => {
                let global = &module[*global];
                is_identified = global.as_variable().is_some() && !global.linkage.is_weak_for_linker();
            }
            MemBase::Value(_) | MemBase::Unknown => {}
        }
        // A mode other than the default may update the base, or add a segment.
        let address = address.filter(|address| address.mode == 0);
        Some(Access { writes, is_ordered, is_identified, is_spill, object, offset, size, address, address_size })
    }

    /// Whether the two must keep their order.
    pub fn conflicts_with(&self, other: &Access) -> bool {
        (self.writes || other.writes) && (self.is_ordered || other.is_ordered || self.may_overlap(other))
    }

    fn may_overlap(&self, other: &Access) -> bool {
        if self.object == other.object && self.object != MemBase::Unknown {
            return overlap(self.offset, self.size, other.offset, other.size);
        }
        let is_named = |access: &Access| access.object != MemBase::Unknown;
        if self.is_identified && other.is_identified
            || self.is_spill && is_named(other)
            || other.is_spill && is_named(self)
        {
            return false;
        }
        match self.distance_to(other) {
            Some(distance) => overlap(0, self.address_size, distance, other.address_size),
            None => true,
        }
    }

    /// How far the other's address is past this one's, if they differ only in their displacements.
    pub fn distance_to(&self, other: &Access) -> Option<i64> {
        let first = self.address?;
        let second = other.address?;
        (Address { disp: second.disp, ..first } == second).then(|| i64::from(second.disp) - i64::from(first.disp))
    }
}
