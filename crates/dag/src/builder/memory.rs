//! Loads, stores and allocas.

use limpid_ir::{Block, GlobalId, Inst, InstData, InstFlags, Type, Value};
use limpid_mir::FrameObject;

use super::protector::StackProtector;
use super::values::Storage;
use super::{Builder, MemOperand, Result, aggregates, atomics};
use crate::prepare::lifetime_subject;
use crate::{MemBase, MemFlags, MemRef, Op, Val, Vt};

/// The alignment of the stack pointer, and so of every variable-sized `alloca`.
const STACK_ALIGN: u64 = 16;

/// The address that a pointer operand holds, and what is known of the memory there.
#[inline]
pub fn mem_operand(cx: &mut Builder, pointer: Value, align: u64) -> Result<MemOperand> {
    let mut address = cx.value(pointer)?;
    let mut mem = MemRef::new(Vt::I8, align.min(1 << 30) as u32);
    let ty = cx.scope.ty(pointer);
    if ty != Type::PTR {
        let space = cx.types.address_space(cx.types.scalar(ty)).unwrap_or(0);
        let extend = if space == 270 { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
        address = cx.dag.resize(extend, address, cx.dag.vt(address).with_element(Vt::PTR));
        mem.address_space = u16::try_from(space).unwrap_or(0);
    } else if cx.optimize {
        describe(cx, address, &mut mem);
    }
    Ok((address, mem))
}

/// Finds the stack slot or global that `address` points into.
fn describe(cx: &Builder, address: Val, mem: &mut MemRef) {
    let (mut base, offset) = cx.dag.split_address(address);
    let is_indexed = cx.dag.op(base) == Op::ADD;
    if is_indexed {
        // Only the builder's own `base + index` is sure to stay within the base's object.
        let is_scaled = matches!(cx.dag.op(cx.dag.operand(base, 1)), Op::SHL | Op::MUL);
        base = if is_scaled { cx.dag.operand(base, 0) } else { return };
    }
    let node = &cx.dag[base];
    let align = match node.op {
        Op::FRAME_INDEX => {
            mem.base = MemBase::Slot(node.aux);
            mem.offset = offset;
            1 << cx.machine.frame.objects[FrameObject::from_u32(node.aux)].align_log2.min(30)
        }
        Op::GLOBAL_ADDRESS | Op::GLOBAL_GOT_ADDRESS => {
            let global = &cx.scope.module[GlobalId(node.aux)];
            let Some(variable) = global.as_variable() else { return };
            mem.base = MemBase::Global(node.aux);
            mem.offset = offset.wrapping_add(node.data as i64);
            mem.flags.set(MemFlags::INVARIANT, variable.is_constant);
            1
        }
        _ => return,
    };
    if !is_indexed {
        mem.flags |= MemFlags::EXACT_OFFSET;
        mem.align = mem.align.max(1 << (align | mem.offset).trailing_zeros());
    }
}

/// The memory operand of a load or store, with its volatility.
#[inline]
pub fn accessed_memory(cx: &mut Builder, data: &InstData, pointer: Value) -> Result<MemOperand> {
    let (address, mut mem) = mem_operand(cx, pointer, data.align().bytes())?;
    if data.flags.contains(InstFlags::VOLATILE) {
        mem.flags = (mem.flags | MemFlags::VOLATILE) - MemFlags::INVARIANT;
    }
    Ok((address, mem))
}

/// Loads a scalar or vector of type `ty`, `offset` bytes into `memory`, and gives it as it is held.
#[inline]
pub fn read_typed(cx: &mut Builder, ty: Type, (address, mem): MemOperand, offset: u64) -> Result<Val> {
    let address = cx.add_offset(address, offset as i64);
    if ty == Type::I1 {
        let byte = cx.read(address, mem.part(Vt::I8, offset));
        return Ok(cx.low_bit(byte));
    }
    Ok(cx.read(address, mem.part(cx.vt(ty)?, offset)))
}

/// Stores a held scalar or vector of type `ty`, `offset` bytes into `memory`.
#[inline]
pub fn write_typed(cx: &mut Builder, value: Val, ty: Type, (address, mem): MemOperand, offset: u64) {
    let address = cx.add_offset(address, offset as i64);
    let vt = if ty == Type::I1 { Vt::I8 } else { cx.dag.vt(value) };
    cx.write(value, address, mem.part(vt, offset));
}

pub fn load(cx: &mut Builder, inst: Inst, data: &InstData, pointer: Value) -> Result<()> {
    if data.is_atomic() {
        return atomics::atomic_load(cx, inst, data, pointer);
    }
    let memory = accessed_memory(cx, data, pointer)?;
    if cx.is_aggregate(data.ty) {
        return aggregates::load_aggregate(cx, inst, memory, 0);
    }
    let value = read_typed(cx, data.ty, memory, 0)?;
    cx.define(inst, value);
    Ok(())
}

pub fn store(cx: &mut Builder, data: &InstData, value: Value, pointer: Value) -> Result<()> {
    if data.is_atomic() {
        return atomics::atomic_store(cx, data, value, pointer);
    }
    let memory = accessed_memory(cx, data, pointer)?;
    aggregates::store_value(cx, value, memory, 0)
}

pub fn alloca(
    cx: &mut Builder,
    protector: &mut StackProtector,
    inst: Inst,
    data: &InstData,
    count: Value,
) -> Result<()> {
    let element = cx.types.alloc_size(data.source_type);
    let align = data.align();
    if let Some(count) = cx.scope.as_int(count).filter(|_| cx.block == Block::ENTRY) {
        let size = element.saturating_mul(count).max(1);
        // As in LLVM, an object gets its type's alignment where that costs nothing.
        let natural = cx.types.align(data.source_type).log2().min(STACK_ALIGN.ilog2() as u8);
        let slot = cx.new_slot(size, align.log2().max(natural))?;
        if cx.machine.frame.guard.is_some() {
            cx.machine.frame.objects[FrameObject::from_u32(slot)].exposure = protector.exposure(inst);
        }
        cx.values.set_storage(inst, Storage::SlotAddress(slot));
        return Ok(());
    }
    let count = cx.value(count)?;
    let count = cx.dag.zext_or_trunc(count, Vt::I64);
    let size = cx.dag.binary_imm(Op::MUL, count, element);
    let size = cx.dag.binary_imm(Op::ADD, size, STACK_ALIGN - 1);
    let size = cx.dag.binary_imm(Op::AND, size, !(STACK_ALIGN - 1));
    let address = cx.effect_with_result(Op::DYNAMIC_STACKALLOC, Vt::PTR, Some(size), align.bytes(), 0);
    cx.define(inst, address);
    Ok(())
}

pub fn lifetime_marker(cx: &mut Builder, op: Op, call: Inst) {
    let subject = lifetime_subject(cx.scope, call).and_then(Value::as_inst);
    if let Some(Storage::SlotAddress(slot)) = subject.map(|alloca| cx.values.storage(alloca)) {
        cx.effect(op, None, 0, slot);
    }
}
