//! Atomic accesses. What the target lacks becomes a loop around compare-and-exchange, or a call to `libatomic`.

use limpid_lowering::libcalls::Libcall;
use limpid_ir::{Access, AtomicOrdering, AttrKind, Inst, InstData, RmwOp, Value};

use super::{Builder, Result};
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

impl Builder<'_> {
    /// The place of an atomic access to a `vt`, typed as the integer of its size.
    fn atomic_place(&mut self, data: &InstData, pointer: Value, vt: Vt) -> Result<(Val, MemRef)> {
        let (address, mem) = self.accessed_place(data, pointer)?;
        let access = data.access();
        let strongest = match (access.ordering, access.failure_ordering) {
            (AtomicOrdering::Release, AtomicOrdering::Acquire) => AtomicOrdering::AcqRel,
            (success, failure) => success.max(failure),
        };
        let (vt, align) = (Vt::int(vt.bytes() * 8), data.align().bytes().min(1 << 30) as u32);
        Ok((
            address,
            MemRef { vt, align, ordering: ordering(strongest), flags: mem.flags - MemFlags::INVARIANT, ..mem },
        ))
    }

    fn is_native(&self, op: Op, mem: &MemRef, result_is_used: bool) -> bool {
        let bytes = mem.vt.bytes();
        bytes.is_power_of_two() && mem.align >= bytes && self.lowering.has_atomic(op, mem.vt, result_is_used)
    }

    /// A value's bits, in an integer type that is at least as wide.
    pub(super) fn bits_of(&mut self, value: Val, vt: Vt) -> Val {
        let bits = self.dag.bitcast(value, Vt::int(self.dag.vt(value).bits()));
        self.dag.zext_or_trunc(bits, vt)
    }

    /// The value of type `vt` that the low bits of an integer are.
    pub(super) fn bits_as(&mut self, bits: Val, vt: Vt) -> Val {
        let bits = self.dag.zext_or_trunc(bits, Vt::int(vt.bits()));
        self.dag.bitcast(bits, vt)
    }

    /// Calls one of `libatomic`'s functions that take a size, an address, `buffers` and `orderings` memory orders.
    fn call_libatomic(&mut self, name: Libcall, (address, mem): (Val, MemRef), buffers: &[Val]) -> Result<Val> {
        const SEQ_CST: u64 = 5;
        let (size, order) = (self.dag.constant(Vt::I64, mem.vt.bytes().into()), self.dag.constant(Vt::I32, SEQ_CST));
        let orders = [order; 2];
        let arguments = [&[size, address], buffers, &orders[..buffers.len()]].concat();
        Ok(self.call_library(name, &arguments, &[Vt::I32])?[0])
    }

    /// A stack slot that holds `value`, or room for a `vt`.
    fn buffer(&mut self, vt: Vt, value: Option<Val>) -> Result<(Val, MemRef)> {
        let (address, mem) = self.temporary(vt.bytes().into(), 16)?;
        if let Some(value) = value {
            self.write(value, address, mem.part(vt, 0));
        }
        Ok((address, mem.part(vt, 0)))
    }

    /// Gives the old value, and whether it was `expected`.
    fn compare_exchange(&mut self, (address, mem): (Val, MemRef), expected: Val, new: Val) -> Result<(Val, Val)> {
        if self.is_native(Op::ATOMIC_CMP_SWAP, &mem, true) {
            let (types, chain) = ([mem.vt, self.dag.bool_type, Vt::CHAIN], self.ordered_chain());
            let node = self.dag.memory_node(Op::ATOMIC_CMP_SWAP, &types, &[chain, address, expected, new], mem, 0);
            self.chain = node.result(2);
            return Ok((node.result(0), node.result(1)));
        }
        let (seen, wanted) = (self.buffer(mem.vt, Some(expected))?, self.buffer(mem.vt, Some(new))?);
        let success = self.call_libatomic(Libcall::AtomicCompareExchange, (address, mem), &[seen.0, wanted.0])?;
        Ok((self.read(seen.0, seen.1), self.low_bit(success)))
    }

    pub(super) fn atomic_load(&mut self, inst: Inst, data: &InstData, pointer: Value) -> Result<()> {
        let vt = self.vt(data.ty)?;
        let (address, mem) = self.atomic_place(data, pointer, vt)?;
        let bits = if self.is_native(Op::ATOMIC_LOAD, &mem, true) {
            let chain = self.ordered_chain();
            let node = self.dag.memory_node(Op::ATOMIC_LOAD, &[mem.vt, Vt::CHAIN], &[chain, address], mem, 0);
            self.chain = node.result(1);
            node.value()
        } else if self.is_native(Op::ATOMIC_CMP_SWAP, &mem, true) {
            let zero = self.dag.zero(mem.vt);
            self.compare_exchange((address, mem), zero, zero)?.0
        } else {
            let result = self.buffer(mem.vt, None)?;
            self.call_libatomic(Libcall::AtomicLoad, (address, mem), &[result.0])?;
            self.read(result.0, result.1)
        };
        let value = self.bits_as(bits, vt);
        self.define_exact(inst, value);
        Ok(())
    }

    pub(super) fn atomic_store(&mut self, data: &InstData, value: Value, pointer: Value) -> Result<()> {
        let value = self.exact(value)?;
        let (address, mem) = self.atomic_place(data, pointer, self.dag.vt(value))?;
        let bits = self.bits_of(value, mem.vt);
        if self.is_native(Op::ATOMIC_STORE, &mem, false) {
            let chain = self.ordered_chain();
            self.chain = self.dag.memory_node(Op::ATOMIC_STORE, &[Vt::CHAIN], &[chain, bits, address], mem, 0).value();
        } else if mem.vt.bytes() > 8 && self.is_native(Op::ATOMIC_CMP_SWAP, &mem, true) {
            self.exchange_loop(RmwOp::Xchg, (address, mem), bits)?;
        } else {
            let source = self.buffer(mem.vt, Some(bits))?;
            self.call_libatomic(Libcall::AtomicStore, (address, mem), &[source.0])?;
        }
        Ok(())
    }

    pub(super) fn cmpxchg(&mut self, inst: Inst, data: &InstData, [pointer, expected, new]: [Value; 3]) -> Result<()> {
        let (expected, new) = (self.exact(expected)?, self.exact(new)?);
        let vt = self.dag.vt(new);
        let place = self.atomic_place(data, pointer, vt)?;
        let [expected, new] = [expected, new].map(|value| self.bits_of(value, place.1.vt));
        let (old, success) = self.compare_exchange(place, expected, new)?;
        let old = self.bits_as(old, vt);
        self.define_leaves(inst, &[old, success]);
        Ok(())
    }

    pub(super) fn atomicrmw(&mut self, inst: Inst, data: &InstData, pointer: Value, operand: Value) -> Result<()> {
        let operand = self.exact(operand)?;
        let vt = self.dag.vt(operand);
        let (address, mem) = self.atomic_place(data, pointer, vt)?;
        let old = match native_op(data.rmw_op()).filter(|&op| self.is_native(op, &mem, self.plan[inst].uses != 0)) {
            Some(op) => {
                let operands = [self.ordered_chain(), address, self.bits_of(operand, mem.vt)];
                let node = self.dag.memory_node(op, &[mem.vt, Vt::CHAIN], &operands, mem, 0);
                self.chain = node.result(1);
                node.value()
            }
            None => self.exchange_loop(data.rmw_op(), (address, mem), operand)?,
        };
        let old = self.bits_as(old, vt);
        self.define_exact(inst, old);
        Ok(())
    }

    /// Does a read-modify-write by retrying, and gives the old bits in a new block.
    fn exchange_loop(&mut self, operation: RmwOp, (address, mem): (Val, MemRef), operand: Val) -> Result<Val> {
        let vt = self.dag.vt(operand);
        let guess = self.read(address, MemRef { ordering: Ordering::NotAtomic, ..mem });
        let [address, operand, guess] = [address, operand, guess].map(|value| self.export(value));
        let (before, retry, done) = (self.mblock, self.new_block(), self.new_block());
        self.jump(retry)?;

        self.start_block(retry);
        let (old, seen) = (self.new_registers(mem.vt), self.new_registers(mem.vt));
        self.join(old, mem.vt, [(guess, before), (seen, retry)]);
        let (address, operand) = (self.read_registers(address, Vt::PTR, 0), self.read_registers(operand, vt, 0));
        let expected = self.read_registers(old, mem.vt, 0);
        let current = self.bits_as(expected, vt);
        let new = match float_op(operation).filter(|_| self.scope.attrs().function().has(AttrKind::StrictFP)) {
            Some(op) => self.constrained_node(op, vt, &[current, operand])?,
            None => self.modify(operation, current, operand),
        };
        let new = self.bits_of(new, mem.vt);
        let (found, success) = self.compare_exchange((address, mem), expected, new)?;
        self.write_registers(seen, found);
        self.branch(success, [done, retry], [15, 1])?;

        self.start_block(done);
        Ok(self.read_registers(seen, mem.vt, 0))
    }

    /// What an `atomicrmw` writes.
    fn modify(&mut self, operation: RmwOp, old: Val, operand: Val) -> Val {
        let dag = &mut *self.dag;
        let op = match operation {
            RmwOp::Xchg => return operand,
            RmwOp::Nand => {
                let both = dag.binary(Op::AND, old, operand);
                return dag.not(both);
            }
            RmwOp::UIncWrap => {
                let (wraps, next) = (dag.setcc(old, operand, Cond::Uge), dag.binary_imm(Op::ADD, old, 1));
                let zero = dag.zero(dag.vt(old));
                return dag.select(wraps, zero, next);
            }
            RmwOp::UDecWrap => {
                // Zero wraps to all ones, which is at least the operand.
                let previous = dag.binary_imm(Op::SUB, old, 1);
                return dag.binary(Op::UMIN, previous, operand);
            }
            RmwOp::USubCond => {
                let (fits, rest) = (dag.setcc(old, operand, Cond::Uge), dag.binary(Op::SUB, old, operand));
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

    pub(super) fn fence(&mut self, data: &InstData) {
        let access = data.access();
        let op = if access.sync_scope == Access::SINGLE_THREAD { Op::MEMBARRIER } else { Op::ATOMIC_FENCE };
        self.effect(op, None, ordering(access.ordering) as u64, 0);
    }
}
