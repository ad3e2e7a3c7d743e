//! Structures and arrays as values.
//!
//! A small one is the list of its leaves, each a held value. A large one lives in a stack slot of its own, which only
//! the instruction that defines it writes.

use limpid_ir::{Const, Constant, Inst, InstData, Opcode, Type, Value, ValueKind};
use smallvec::SmallVec;

use super::plan::Fate;
use super::values::{Home, undefined_use};
use super::{Builder, Result};
use crate::{MemRef, Val, Vals, Vt};

/// The most leaves in a small aggregate: one for each bit of `InstPlan::far_leaves`.
const MAX_LEAVES: usize = 16;

impl Builder<'_> {
    #[inline]
    pub(super) fn is_aggregate(&self, ty: Type) -> bool {
        ty > Type::X86_AMX && self.types.is_aggregate(ty)
    }

    pub(super) fn is_large(&self, ty: Type) -> bool {
        self.is_aggregate(ty)
            && self.types.store_size(ty) > MAX_LEAVES as u64
            && self.types.leaves(ty).nth(MAX_LEAVES).is_some()
    }

    /// The held type of each leaf of any type but a large aggregate.
    pub(super) fn leaf_types(&self, ty: Type) -> Result<SmallVec<[Vt; 4]>> {
        self.types.leaves(ty).map(|leaf| self.held_vt(leaf.ty)).collect()
    }

    /// The leaves of any value but a large aggregate.
    pub(super) fn leaves(&mut self, value: Value) -> Result<Vals> {
        let ty = self.scope.ty(value);
        let mut leaves = Vals::new();
        match value.kind() {
            _ if !self.is_aggregate(ty) => leaves.push(self.value(value)?),
            ValueKind::Inst(inst) => {
                let binding = self.tables.bindings[inst.0 as usize];
                if binding.epoch == self.epoch {
                    let count = self.types.leaves(ty).count();
                    return Ok(self.tables.leaves[binding.first_leaf as usize..][..count].into());
                }
                let Home::Registers(mut register) = binding.home else { return Err(undefined_use()) };
                for vt in self.leaf_types(ty)? {
                    leaves.push(self.read_registers(register, vt, 0));
                    register += self.shape(vt).1;
                }
            }
            _ => self.constant_leaves(value.to_const(), &mut leaves)?,
        }
        Ok(leaves)
    }

    fn constant_leaves(&mut self, constant: Const, leaves: &mut Vals) -> Result<()> {
        let ty = self.scope.constants().ty(constant);
        match self.scope.constant(constant) {
            _ if !self.is_aggregate(ty) => leaves.push(self.constant(constant)?),
            Constant::Aggregate(members) => members.iter().try_for_each(|&it| self.constant_leaves(it, leaves))?,
            whole => {
                for leaf in self.types.leaves(ty) {
                    let vt = self.held_vt(leaf.ty)?;
                    leaves.push(match whole {
                        Constant::Data(bytes) => self.constant_from_bytes(vt, &bytes[leaf.offset as usize..]),
                        Constant::Undef | Constant::Poison if leaf.ty != Type::I1 => self.dag.undef(vt),
                        _ => self.dag.zero(vt),
                    });
                }
            }
        }
        Ok(())
    }

    /// Defines any value but a large aggregate from its held leaves.
    pub(super) fn define_leaves(&mut self, inst: Inst, leaves: &[Val]) {
        if !self.is_aggregate(self.function[inst].ty) {
            return leaves.iter().for_each(|&only| self.define(inst, only));
        }
        let binding = &mut self.tables.bindings[inst.0 as usize];
        (binding.epoch, binding.first_leaf) = (self.epoch, self.tables.leaves.len() as u32);
        self.tables.leaves.extend_from_slice(leaves);
        if self.plan[inst].fate.contains(Fate::EXPORTED) {
            let first = self.export_leaves(leaves, self.plan[inst].far_leaves);
            self.tables.bindings[inst.0 as usize].home = Home::Registers(first);
        }
    }

    /// Makes consecutive registers for all leaves, and defines those of the leaves in `wanted`.
    pub(super) fn export_leaves(&mut self, leaves: &[Val], wanted: u16) -> u32 {
        let first = self.machine.reg_count() as u32;
        for (index, &leaf) in leaves.iter().enumerate() {
            let registers = self.new_registers(self.dag.vt(leaf));
            if wanted >> index & 1 != 0 {
                self.write_registers(registers, leaf);
            }
        }
        first
    }

    /// A new slot for a value of type `ty`.
    pub(super) fn slot_for(&mut self, ty: Type) -> Result<u32> {
        self.new_slot(self.types.alloc_size(ty), self.types.align(ty).log2())
    }

    pub(super) fn slot_place(&mut self, slot: u32, ty: Type) -> (Val, MemRef) {
        (self.dag.frame_index(slot), MemRef::slot(Vt::I8, self.types.align(ty).bytes().min(1 << 30) as u32, slot))
    }

    /// Gives a large aggregate its slot.
    pub(super) fn new_home(&mut self, inst: Inst) -> Result<(Val, MemRef)> {
        let ty = self.function[inst].ty;
        let slot = self.slot_for(ty)?;
        self.tables.bindings[inst.0 as usize].home = Home::Slot(slot);
        Ok(self.slot_place(slot, ty))
    }

    /// Memory that holds a value of any type, and must not be written.
    pub(super) fn in_memory(&mut self, value: Value) -> Result<(Val, MemRef)> {
        let ty = self.scope.ty(value);
        match value.as_inst().map(|inst| self.tables.bindings[inst.0 as usize].home) {
            Some(Home::Slot(slot)) => Ok(self.slot_place(slot, ty)),
            Some(_) if self.is_large(ty) => Err(undefined_use()),
            _ => {
                let slot = self.slot_for(ty)?;
                let place = self.slot_place(slot, ty);
                self.store_value(value, place, 0)?;
                Ok(place)
            }
        }
    }

    pub(super) fn place_at(&mut self, (address, mem): (Val, MemRef), offset: u64) -> (Val, MemRef) {
        (self.add_offset(address, offset as i64), mem.part(Vt::I8, offset))
    }

    /// Defines `inst`, of any type, as what is `offset` bytes into a place.
    pub(super) fn load_aggregate(&mut self, inst: Inst, place: (Val, MemRef), offset: u64) -> Result<()> {
        let ty = self.function[inst].ty;
        if self.is_large(ty) {
            let (to, from) = (self.new_home(inst)?, self.place_at(place, offset));
            return self.copy_bytes(to, from, self.types.store_size(ty));
        }
        let leaves: Result<Vals> =
            self.types.leaves(ty).map(|it| self.read_typed(it.ty, place, offset + it.offset)).collect();
        self.define_leaves(inst, &leaves?);
        Ok(())
    }

    /// Stores a value of any type, `offset` bytes into a place.
    #[inline]
    pub(super) fn store_value(&mut self, value: Value, place: (Val, MemRef), offset: u64) -> Result<()> {
        let ty = self.scope.ty(value);
        if self.is_aggregate(ty) {
            return self.store_aggregate(value, ty, place, offset);
        }
        let value = self.value(value)?;
        self.write_typed(value, ty, place, offset);
        Ok(())
    }

    fn store_aggregate(&mut self, value: Value, ty: Type, place: (Val, MemRef), offset: u64) -> Result<()> {
        if !self.is_large(ty) {
            for (value, leaf) in self.leaves(value)?.into_iter().zip(self.types.leaves(ty)) {
                self.write_typed(value, leaf.ty, place, offset + leaf.offset);
            }
            return Ok(());
        }
        let (to, size) = (self.place_at(place, offset), self.types.store_size(ty));
        match value.as_const().map(|constant| self.scope.constant(constant)) {
            None => {
                let from = self.in_memory(value)?;
                self.copy_bytes(to, from, size)
            }
            Some(Constant::Data(bytes)) => {
                let from = (self.dag.constant_pool(bytes, 16), MemRef::constant(Vt::I8, 16));
                self.copy_bytes(to, from, size)
            }
            Some(Constant::Aggregate(members)) => members.iter().zip(0..).try_for_each(|(&member, index)| {
                let at = self.types.member(ty, index).map_or(0, |(_, at)| at);
                self.store_value(member.into(), place, offset + at)
            }),
            Some(Constant::Zero) => self.clear_bytes(to, size),
            Some(_) => Ok(()),
        }
    }

    /// The byte offset of a member, and the range of the aggregate's leaves that it is, if that is small.
    fn member_span(&self, aggregate: Type, indices: &[Value]) -> Result<(u64, std::ops::Range<usize>)> {
        let bad_index = || limpid_target::Error::invalid("an index is outside its aggregate");
        let (member, offset) = self.scope.member_at(aggregate, indices).ok_or_else(bad_index)?;
        let first = self.types.leaves(aggregate).take(MAX_LEAVES).take_while(|leaf| leaf.offset < offset).count();
        Ok((offset, first..first + self.types.leaves(member).take(MAX_LEAVES).count()))
    }

    pub(super) fn extract_value(&mut self, inst: Inst, aggregate: Value, indices: &[Value]) -> Result<()> {
        let ty = self.scope.ty(aggregate);
        let (offset, span) = self.member_span(ty, indices)?;
        if self.is_large(ty) {
            let place = self.in_memory(aggregate)?;
            return self.load_aggregate(inst, place, offset);
        }
        let leaves = self.leaves(aggregate)?;
        self.define_leaves(inst, &leaves[span]);
        Ok(())
    }

    pub(super) fn insert_value(
        &mut self,
        inst: Inst,
        aggregate: Value,
        member: Value,
        indices: &[Value],
    ) -> Result<()> {
        let ty = self.scope.ty(aggregate);
        let (offset, span) = self.member_span(ty, indices)?;
        if !self.is_large(ty) {
            let mut leaves = self.leaves(aggregate)?;
            leaves[span].copy_from_slice(&self.leaves(member)?);
            self.define_leaves(inst, &leaves);
            return Ok(());
        }
        // The only user of a value of the same block can change it where it is.
        let here = self.function.block_range(self.block);
        let place = match aggregate.as_inst().filter(|&source| self.plan[source].uses == 1 && here.contains(&source.0))
        {
            Some(source) => {
                self.tables.bindings[inst.0 as usize].home = self.tables.bindings[source.0 as usize].home;
                self.in_memory(aggregate)?
            }
            None => {
                let place = self.new_home(inst)?;
                self.store_value(aggregate, place, 0)?;
                place
            }
        };
        self.store_value(member, place, offset)
    }

    /// A `select` or `freeze` of aggregates.
    pub(super) fn choose_aggregate(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        let is_select = data.opcode == Opcode::Select;
        let condition = if is_select { Some(self.value(operands[0])?) } else { None };
        let (first, second) = (operands[usize::from(is_select)], operands[operands.len() - 1]);
        if self.is_large(data.ty) {
            let (mut from, other) = (self.in_memory(first)?, self.in_memory(second)?);
            if let Some(condition) = condition {
                from = (self.dag.select(condition, from.0, other.0), MemRef::new(Vt::I8, from.1.align));
            }
            return self.load_aggregate(inst, from, 0);
        }
        let pairs = self.leaves(first)?.into_iter().zip(self.leaves(second)?);
        let choose = |(a, b)| match condition {
            Some(condition) => self.dag.select(condition, a, b),
            None => self.freeze(a),
        };
        let leaves: Vals = pairs.map(choose).collect();
        self.define_leaves(inst, &leaves);
        Ok(())
    }
}
