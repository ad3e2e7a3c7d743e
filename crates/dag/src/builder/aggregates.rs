//! Structures and arrays as values.
//!
//! A small one is the list of its leaves, each a held value. A large one lives in a stack slot of its own, which only
//! the instruction that defines it writes.

use limpid_ir::{Const, Constant, Inst, InstData, Opcode, Type, Value, ValueKind};
use limpid_target::Error;

use super::MAX_LEAVES;
use super::values::Storage;
use super::{Builder, MemOperand, Result, bytes, constants, memory, operations, undefined_use};
use crate::prepare::Placement;
use crate::{MemRef, Val, Vals, Vt};

/// The leaves of any value but a large aggregate.
pub fn leaves_of(cx: &mut Builder, value: Value) -> Result<Vals> {
    let ty = cx.scope.ty(value);
    let mut leaves = Vals::new();
    match value.kind() {
        _ if !cx.is_aggregate(ty) => leaves.push(cx.value(value)?),
        ValueKind::Inst(inst) => {
            if let Some(own) = cx.values.leaves(inst) {
                return Ok(own[..cx.types.leaves(ty).count()].into());
            }
            let Storage::Registers(mut register) = cx.values.storage(inst) else { return Err(undefined_use()) };
            for vt in cx.leaf_types(ty)? {
                leaves.push(cx.read_registers(register, vt, 0));
                register += cx.shape(vt).1;
            }
        }
        _ => constant_leaves(cx, value.to_const(), &mut leaves)?,
    }
    Ok(leaves)
}

fn constant_leaves(cx: &mut Builder, constant: Const, leaves: &mut Vals) -> Result<()> {
    let ty = cx.scope.constants().ty(constant);
    match cx.scope.constant(constant) {
        _ if !cx.is_aggregate(ty) => leaves.push(constants::lower(cx, constant)?),
        Constant::Aggregate(members) => members.iter().try_for_each(|&it| constant_leaves(cx, it, leaves))?,
        whole => {
            for leaf in cx.types.leaves(ty) {
                let vt = cx.held_vt(leaf.ty)?;
                leaves.push(match whole {
                    Constant::Data(bytes) => constants::from_bytes(cx, vt, &bytes[leaf.offset as usize..]),
                    Constant::Undef | Constant::Poison if leaf.ty != Type::I1 => cx.dag.undef(vt),
                    _ => cx.dag.zero(vt),
                });
            }
        }
    }
    Ok(())
}

/// Defines any value but a large aggregate from its held leaves.
pub fn define_leaves(cx: &mut Builder, inst: Inst, leaves: &[Val]) {
    if !cx.is_aggregate(cx.function[inst].ty) {
        return leaves.iter().for_each(|&only| cx.define(inst, only));
    }
    cx.values.set_leaves(inst, leaves);
    if cx.prepared.placement(inst).contains(Placement::EXPORTED) {
        let first = export_leaves(cx, leaves, cx.prepared.codegenprepare.exported_leaves(inst));
        cx.values.set_storage(inst, Storage::Registers(first));
    }
}

/// Makes consecutive registers for all leaves, and defines those of the leaves in `wanted`.
pub fn export_leaves(cx: &mut Builder, leaves: &[Val], wanted: u16) -> u32 {
    let first = cx.machine.reg_count() as u32;
    for (index, &leaf) in leaves.iter().enumerate() {
        let registers = cx.new_registers(cx.dag.vt(leaf));
        if wanted >> index & 1 != 0 {
            cx.write_registers(registers, leaf);
        }
    }
    first
}

/// A new slot for a value of type `ty`.
pub fn slot_for(cx: &mut Builder, ty: Type) -> Result<u32> {
    cx.new_slot(cx.types.alloc_size(ty), cx.types.align(ty).log2())
}

pub fn slot_memory(cx: &mut Builder, slot: u32, ty: Type) -> MemOperand {
    (cx.dag.frame_index(slot), MemRef::slot(Vt::I8, cx.types.align(ty).bytes().min(1 << 30) as u32, slot))
}

/// Gives a large aggregate its slot.
pub fn new_storage(cx: &mut Builder, inst: Inst) -> Result<MemOperand> {
    let ty = cx.function[inst].ty;
    let slot = slot_for(cx, ty)?;
    cx.values.set_storage(inst, Storage::Slot(slot));
    Ok(slot_memory(cx, slot, ty))
}

/// Memory that holds a value of any type, and must not be written.
pub fn in_memory(cx: &mut Builder, value: Value) -> Result<MemOperand> {
    let ty = cx.scope.ty(value);
    match value.as_inst().map(|inst| cx.values.storage(inst)) {
        Some(Storage::Slot(slot)) => Ok(slot_memory(cx, slot, ty)),
        Some(_) if cx.is_large(ty) => Err(undefined_use()),
        _ => {
            let slot = slot_for(cx, ty)?;
            let memory = slot_memory(cx, slot, ty);
            store_value(cx, value, memory, 0)?;
            Ok(memory)
        }
    }
}

fn at_offset(cx: &mut Builder, (address, mem): MemOperand, offset: u64) -> MemOperand {
    (cx.add_offset(address, offset as i64), mem.part(Vt::I8, offset))
}

/// Defines `inst`, of any type, as what is `offset` bytes into `memory`.
pub fn load_aggregate(cx: &mut Builder, inst: Inst, memory: MemOperand, offset: u64) -> Result<()> {
    let ty = cx.function[inst].ty;
    if cx.is_large(ty) {
        let to = new_storage(cx, inst)?;
        let from = at_offset(cx, memory, offset);
        return bytes::copy_bytes(cx, to, from, cx.types.store_size(ty));
    }
    let leaves: Result<Vals> =
        cx.types.leaves(ty).map(|it| memory::read_typed(cx, it.ty, memory, offset + it.offset)).collect();
    define_leaves(cx, inst, &leaves?);
    Ok(())
}

/// Stores a value of any type, `offset` bytes into `memory`.
#[inline]
pub fn store_value(cx: &mut Builder, value: Value, memory: MemOperand, offset: u64) -> Result<()> {
    let ty = cx.scope.ty(value);
    if cx.is_aggregate(ty) {
        return store_aggregate(cx, value, ty, memory, offset);
    }
    let value = cx.value(value)?;
    memory::write_typed(cx, value, ty, memory, offset);
    Ok(())
}

fn store_aggregate(cx: &mut Builder, value: Value, ty: Type, memory: MemOperand, offset: u64) -> Result<()> {
    if !cx.is_large(ty) {
        for (value, leaf) in leaves_of(cx, value)?.into_iter().zip(cx.types.leaves(ty)) {
            memory::write_typed(cx, value, leaf.ty, memory, offset + leaf.offset);
        }
        return Ok(());
    }
    let to = at_offset(cx, memory, offset);
    let size = cx.types.store_size(ty);
    match value.as_const().map(|constant| cx.scope.constant(constant)) {
        None => {
            let from = in_memory(cx, value)?;
            bytes::copy_bytes(cx, to, from, size)
        }
        Some(Constant::Data(bytes)) => {
            let from = (cx.dag.constant_pool(bytes, 16), MemRef::constant(Vt::I8, 16));
            bytes::copy_bytes(cx, to, from, size)
        }
        Some(Constant::Aggregate(members)) => members.iter().zip(0..).try_for_each(|(&member, index)| {
            let at = cx.types.member(ty, index).map_or(0, |(_, at)| at);
            store_value(cx, member.into(), memory, offset + at)
        }),
        Some(Constant::Zero) => bytes::clear_bytes(cx, to, size),
        Some(_) => Ok(()),
    }
}

/// The byte offset of a member, and the range of the aggregate's leaves that it is, if that is small.
fn member_span(cx: &Builder, aggregate: Type, indices: &[Value]) -> Result<(u64, std::ops::Range<usize>)> {
    let bad_index = || Error::invalid("an index is outside its aggregate");
    let (member, offset) = cx.scope.member_at(aggregate, indices).ok_or_else(bad_index)?;
    let first = cx.types.leaves(aggregate).take(MAX_LEAVES).take_while(|leaf| leaf.offset < offset).count();
    Ok((offset, first..first + cx.types.leaves(member).take(MAX_LEAVES).count()))
}

pub fn extract_value(cx: &mut Builder, inst: Inst, aggregate: Value, indices: &[Value]) -> Result<()> {
    let ty = cx.scope.ty(aggregate);
    let (offset, span) = member_span(cx, ty, indices)?;
    if cx.is_large(ty) {
        let memory = in_memory(cx, aggregate)?;
        return load_aggregate(cx, inst, memory, offset);
    }
    let leaves = leaves_of(cx, aggregate)?;
    define_leaves(cx, inst, &leaves[span]);
    Ok(())
}

pub fn insert_value(cx: &mut Builder, inst: Inst, aggregate: Value, member: Value, indices: &[Value]) -> Result<()> {
    let ty = cx.scope.ty(aggregate);
    let (offset, span) = member_span(cx, ty, indices)?;
    if !cx.is_large(ty) {
        let mut leaves = leaves_of(cx, aggregate)?;
        leaves[span].copy_from_slice(&leaves_of(cx, member)?);
        define_leaves(cx, inst, &leaves);
        return Ok(());
    }
    // The only user of a value of the same block can change it where it is.
    let here = cx.function.block_range(cx.block);
    let memory =
        match aggregate.as_inst().filter(|&source| cx.prepared.info.uses(source) == 1 && here.contains(&source.0)) {
            Some(source) => {
                cx.values.set_storage(inst, cx.values.storage(source));
                in_memory(cx, aggregate)?
            }
            None => {
                let memory = new_storage(cx, inst)?;
                store_value(cx, aggregate, memory, 0)?;
                memory
            }
        };
    store_value(cx, member, memory, offset)
}

/// A `select` or `freeze` of aggregates.
pub fn select_or_freeze(cx: &mut Builder, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
    let is_select = data.opcode == Opcode::Select;
    let condition = if is_select { Some(cx.value(operands[0])?) } else { None };
    let first = operands[usize::from(is_select)];
    let second = operands[operands.len() - 1];
    if cx.is_large(data.ty) {
        let mut from = in_memory(cx, first)?;
        let other = in_memory(cx, second)?;
        if let Some(condition) = condition {
            from = (cx.dag.select(condition, from.0, other.0), MemRef::new(Vt::I8, from.1.align));
        }
        return load_aggregate(cx, inst, from, 0);
    }
    let pairs = leaves_of(cx, first)?.into_iter().zip(leaves_of(cx, second)?);
    let choose = |(a, b)| match condition {
        Some(condition) => cx.dag.select(condition, a, b),
        None => operations::freeze(cx, a),
    };
    let leaves: Vals = pairs.map(choose).collect();
    define_leaves(cx, inst, &leaves);
    Ok(())
}
