//! Atomic accesses. What the target lacks becomes a loop around compare-and-exchange, or a call to `libatomic`.

use limpid_ir::{Access, AtomicOrdering, AttrKind, Inst, InstData, RmwOp, Value};
use limpid_lowering::libcalls::Libcall;

use super::calls::libcalls;
use super::{Builder, MemOperand, Result, aggregates, constrained, memory, phis};
use crate::{Cond, MemFlags, MemRef, Op, Ordering, Val, Vt};

fn ordering(ordering: AtomicOrdering) -> Ordering {
    use Ordering::*;
    [NotAtomic, Unordered, Monotonic, Acquire, Release, AcquireRelease, SeqCst][ordering as usize]
}

fn native_op(operation: RmwOp) -> Option<Op> {
    Some(match operation {
        RmwOp::Xchg => Op::ATOMIC_SWAP,
        RmwOp::Add => Op::ATOMIC_LOAD_ADD,
        RmwOp::Sub => Op::ATOMIC_LOAD_SUB,
        RmwOp::And => Op::ATOMIC_LOAD_AND,
        RmwOp::Nand => Op::ATOMIC_LOAD_NAND,
        RmwOp::Or => Op::ATOMIC_LOAD_OR,
        RmwOp::Xor => Op::ATOMIC_LOAD_XOR,
        RmwOp::Max => Op::ATOMIC_LOAD_MAX,
        RmwOp::Min => Op::ATOMIC_LOAD_MIN,
        RmwOp::UMax => Op::ATOMIC_LOAD_UMAX,
        RmwOp::UMin => Op::ATOMIC_LOAD_UMIN,
        _ => return None,
    })
}

fn float_op(operation: RmwOp) -> Option<Op> {
    Some(match operation {
        RmwOp::FAdd => Op::FADD,
        RmwOp::FSub => Op::FSUB,
        RmwOp::FMax => Op::FMAXNUM,
        RmwOp::FMin => Op::FMINNUM,
        RmwOp::FMaximum => Op::FMAXIMUM,
        RmwOp::FMinimum => Op::FMINIMUM,
        _ => return None,
    })
}

/// The memory operand of an atomic access to a `vt`, typed as the integer of its size.
fn atomic_memory(cx: &mut Builder, data: &InstData, pointer: Value, vt: Vt) -> Result<MemOperand> {
    let (address, mem) = memory::accessed_memory(cx, data, pointer)?;
    let access = data.access();
    let strongest = match (access.ordering, access.failure_ordering) {
        (AtomicOrdering::Release, AtomicOrdering::Acquire) => AtomicOrdering::AcqRel,
        (success, failure) => success.max(failure),
    };
    let vt = Vt::int(vt.bytes() * 8);
    let align = data.align().bytes().min(1 << 30) as u32;
    Ok((address, MemRef { vt, align, ordering: ordering(strongest), flags: mem.flags - MemFlags::INVARIANT, ..mem }))
}

fn is_native(cx: &Builder, op: Op, mem: &MemRef, result_is_used: bool) -> bool {
    let bytes = mem.vt.bytes();
    bytes.is_power_of_two() && mem.align >= bytes && cx.lowering.has_atomic(op, mem.vt, result_is_used)
}

/// A value's bits, in an integer type that is at least as wide.
fn bits_of(cx: &mut Builder, value: Val, vt: Vt) -> Val {
    let bits = cx.dag.bitcast(value, Vt::int(cx.dag.vt(value).bits()));
    cx.dag.zext_or_trunc(bits, vt)
}

/// The value of type `vt` that the low bits of an integer are.
fn bits_as(cx: &mut Builder, bits: Val, vt: Vt) -> Val {
    let bits = cx.dag.zext_or_trunc(bits, Vt::int(vt.bits()));
    cx.dag.bitcast(bits, vt)
}

/// Calls one of `libatomic`'s functions that take a size, an address, `buffers` and `orderings` memory orders.
fn call_libatomic(cx: &mut Builder, name: Libcall, (address, mem): MemOperand, buffers: &[Val]) -> Result<Val> {
    const SEQ_CST: u64 = 5;
    let size = cx.dag.constant(Vt::I64, mem.vt.bytes().into());
    let order = cx.dag.constant(Vt::I32, SEQ_CST);
    let orders = [order; 2];
    let arguments = [&[size, address], buffers, &orders[..buffers.len()]].concat();
    Ok(libcalls::call(cx, name, &arguments, &[Vt::I32])?[0])
}

/// A stack slot that holds `value`, or room for a `vt`.
fn buffer(cx: &mut Builder, vt: Vt, value: Option<Val>) -> Result<MemOperand> {
    let (address, mem) = cx.temporary(vt.bytes().into(), 16)?;
    if let Some(value) = value {
        cx.write(value, address, mem.part(vt, 0));
    }
    Ok((address, mem.part(vt, 0)))
}

/// Gives the old value, and whether it was `expected`.
fn compare_exchange(cx: &mut Builder, (address, mem): MemOperand, expected: Val, new: Val) -> Result<(Val, Val)> {
    if is_native(cx, Op::ATOMIC_CMP_SWAP, &mem, true) {
        let types = [mem.vt, cx.dag.bool_type, Vt::CHAIN];
        let chain = cx.ordered_chain();
        let node = cx.dag.memory_node(Op::ATOMIC_CMP_SWAP, &types, &[chain, address, expected, new], mem, 0);
        cx.chain.set_root(node.result(2));
        return Ok((node.result(0), node.result(1)));
    }
    let seen = buffer(cx, mem.vt, Some(expected))?;
    let wanted = buffer(cx, mem.vt, Some(new))?;
    let success = call_libatomic(cx, Libcall::AtomicCompareExchange, (address, mem), &[seen.0, wanted.0])?;
    Ok((cx.read(seen.0, seen.1), cx.low_bit(success)))
}

pub fn atomic_load(cx: &mut Builder, inst: Inst, data: &InstData, pointer: Value) -> Result<()> {
    let vt = cx.vt(data.ty)?;
    let (address, mem) = atomic_memory(cx, data, pointer, vt)?;
    let bits = if is_native(cx, Op::ATOMIC_LOAD, &mem, true) {
        let chain = cx.ordered_chain();
        let node = cx.dag.memory_node(Op::ATOMIC_LOAD, &[mem.vt, Vt::CHAIN], &[chain, address], mem, 0);
        cx.chain.set_root(node.result(1));
        node.value()
    } else if is_native(cx, Op::ATOMIC_CMP_SWAP, &mem, true) {
        let zero = cx.dag.zero(mem.vt);
        compare_exchange(cx, (address, mem), zero, zero)?.0
    } else {
        let result = buffer(cx, mem.vt, None)?;
        call_libatomic(cx, Libcall::AtomicLoad, (address, mem), &[result.0])?;
        cx.read(result.0, result.1)
    };
    let value = bits_as(cx, bits, vt);
    cx.define_exact(inst, value);
    Ok(())
}

pub fn atomic_store(cx: &mut Builder, data: &InstData, value: Value, pointer: Value) -> Result<()> {
    let value = cx.exact(value)?;
    let (address, mem) = atomic_memory(cx, data, pointer, cx.dag.vt(value))?;
    let bits = bits_of(cx, value, mem.vt);
    if is_native(cx, Op::ATOMIC_STORE, &mem, false) {
        let chain = cx.ordered_chain();
        cx.chain.set_root(cx.dag.memory_node(Op::ATOMIC_STORE, &[Vt::CHAIN], &[chain, bits, address], mem, 0).value());
    } else if mem.vt.bytes() > 8 && is_native(cx, Op::ATOMIC_CMP_SWAP, &mem, true) {
        exchange_loop(cx, RmwOp::Xchg, (address, mem), bits)?;
    } else {
        let source = buffer(cx, mem.vt, Some(bits))?;
        call_libatomic(cx, Libcall::AtomicStore, (address, mem), &[source.0])?;
    }
    Ok(())
}

pub fn cmpxchg(cx: &mut Builder, inst: Inst, data: &InstData, [pointer, expected, new]: [Value; 3]) -> Result<()> {
    let expected = cx.exact(expected)?;
    let new = cx.exact(new)?;
    let vt = cx.dag.vt(new);
    let memory = atomic_memory(cx, data, pointer, vt)?;
    let [expected, new] = [expected, new].map(|value| bits_of(cx, value, memory.1.vt));
    let (old, success) = compare_exchange(cx, memory, expected, new)?;
    let old = bits_as(cx, old, vt);
    aggregates::define_leaves(cx, inst, &[old, success]);
    Ok(())
}

pub fn atomicrmw(cx: &mut Builder, inst: Inst, data: &InstData, pointer: Value, operand: Value) -> Result<()> {
    let operand = cx.exact(operand)?;
    let vt = cx.dag.vt(operand);
    let (address, mem) = atomic_memory(cx, data, pointer, vt)?;
    let old = match native_op(data.rmw_op()).filter(|&op| is_native(cx, op, &mem, cx.prepared.is_used(inst))) {
        Some(op) => {
            let operands = [cx.ordered_chain(), address, bits_of(cx, operand, mem.vt)];
            let node = cx.dag.memory_node(op, &[mem.vt, Vt::CHAIN], &operands, mem, 0);
            cx.chain.set_root(node.result(1));
            node.value()
        }
        None => exchange_loop(cx, data.rmw_op(), (address, mem), operand)?,
    };
    let old = bits_as(cx, old, vt);
    cx.define_exact(inst, old);
    Ok(())
}

/// Does a read-modify-write by retrying, and gives the old bits in a new block.
fn exchange_loop(cx: &mut Builder, operation: RmwOp, (address, mem): MemOperand, operand: Val) -> Result<Val> {
    let vt = cx.dag.vt(operand);
    let guess = cx.read(address, MemRef { ordering: Ordering::NotAtomic, ..mem });
    let [address, operand, guess] = [address, operand, guess].map(|value| cx.export(value));
    let before = cx.mblock;
    let retry = cx.new_block();
    let done = cx.new_block();
    cx.jump(retry)?;

    cx.start_block(retry);
    let old = cx.new_registers(mem.vt);
    let seen = cx.new_registers(mem.vt);
    phis::join_values(cx, old, mem.vt, [(guess, before), (seen, retry)]);
    let address = cx.read_registers(address, Vt::PTR, 0);
    let operand = cx.read_registers(operand, vt, 0);
    let expected = cx.read_registers(old, mem.vt, 0);
    let current = bits_as(cx, expected, vt);
    let new = match float_op(operation).filter(|_| cx.scope.attrs().function().has(AttrKind::StrictFP)) {
        Some(op) => constrained::constrained_node(cx, op, vt, &[current, operand])?,
        None => modify(cx, operation, current, operand),
    };
    let new = bits_of(cx, new, mem.vt);
    let (found, success) = compare_exchange(cx, (address, mem), expected, new)?;
    cx.write_registers(seen, found);
    cx.branch(success, [done, retry], [15, 1])?;

    cx.start_block(done);
    Ok(cx.read_registers(seen, mem.vt, 0))
}

/// What an `atomicrmw` writes.
fn modify(cx: &mut Builder, operation: RmwOp, old: Val, operand: Val) -> Val {
    let dag = &mut *cx.dag;
    let op = match operation {
        RmwOp::Xchg => return operand,
        RmwOp::Nand => {
            let both = dag.binary(Op::AND, old, operand);
            return dag.not(both);
        }
        RmwOp::UIncWrap => {
            let wraps = dag.setcc(old, operand, Cond::Uge);
            let next = dag.binary_imm(Op::ADD, old, 1);
            let zero = dag.zero(dag.vt(old));
            return dag.select(wraps, zero, next);
        }
        RmwOp::UDecWrap => {
            // Zero wraps to all ones, which is at least the operand.
            let previous = dag.binary_imm(Op::SUB, old, 1);
            return dag.binary(Op::UMIN, previous, operand);
        }
        RmwOp::USubCond => {
            let fits = dag.setcc(old, operand, Cond::Uge);
            let rest = dag.binary(Op::SUB, old, operand);
            return dag.select(fits, rest, old);
        }
        RmwOp::Add => Op::ADD,
        RmwOp::Sub => Op::SUB,
        RmwOp::And => Op::AND,
        RmwOp::Or => Op::OR,
        RmwOp::Xor => Op::XOR,
        RmwOp::Max => Op::SMAX,
        RmwOp::Min => Op::SMIN,
        RmwOp::UMax => Op::UMAX,
        RmwOp::UMin => Op::UMIN,
        RmwOp::USubSat => Op::USUBSAT,
        _ => float_op(operation).expect("the rest are on floats"),
    };
    dag.binary(op, old, operand)
}

pub fn fence(cx: &mut Builder, data: &InstData) {
    let access = data.access();
    let op = if access.sync_scope == Access::SINGLE_THREAD { Op::MEMBARRIER } else { Op::ATOMIC_FENCE };
    cx.effect(op, None, ordering(access.ordering) as u64, 0);
}
