//! Loads, stores and allocas, and the chain that orders them.
//!
//! Plain loads hang on the last side effect, side by side. The next side effect waits for all of them.

use limpid_ir::{Block, GlobalId, Inst, InstData, InstFlags, Intrinsic, Scope, Type, Value, limits};
use limpid_target::Error;

use super::values::Home;
use super::{Builder, Result};
use crate::stages::adopt_temporaries;
use crate::{Extension, MemBase, MemFlags, MemRef, Op, Val, Vt};

/// The alignment of the stack pointer, and so of every variable-sized `alloca`.
const STACK_ALIGN: u64 = 16;

/// The pointer of a call that starts or ends a lifetime.
pub(super) fn lifetime_subject(scope: Scope, call: Inst) -> Option<Value> {
    let call = scope.call(call);
    matches!(call.intrinsic()?, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
        .then(|| call.args().last().copied())?
}

impl Builder<'_> {
    /// The chain for a side effect, which comes after every earlier access. The caller sets `self.chain` anew.
    #[inline]
    pub(super) fn ordered_chain(&mut self) -> Val {
        if !self.tables.loads.is_empty() {
            self.chain = self.dag.token_factor(&self.tables.loads);
            self.tables.loads.clear();
        }
        self.chain
    }

    /// As [`Builder::ordered_chain`], but after every export too.
    pub(super) fn final_chain(&mut self) -> Val {
        let chain = self.ordered_chain();
        if !self.tables.exports.is_empty() {
            if chain != Val::ENTRY {
                self.tables.exports.push(chain);
            }
            self.chain = self.dag.token_factor(&self.tables.exports);
            self.tables.exports.clear();
        }
        self.chain
    }

    /// Appends a node that takes only these operands after its chain, and gives only a chain.
    pub(super) fn effect(&mut self, op: Op, operand: Option<Val>, data: u64, aux: u32) {
        let chain = self.ordered_chain();
        self.chain = match operand {
            Some(operand) => self.dag.effect(op, &[chain, operand], data, aux),
            None => self.dag.effect(op, &[chain], data, aux),
        };
    }

    /// Appends a node that gives a `vt` and a chain.
    pub(super) fn effect_with_result(&mut self, op: Op, vt: Vt, operand: Option<Val>, data: u64, aux: u32) -> Val {
        let operands = [self.ordered_chain(), operand.unwrap_or(Val::NONE)];
        let node = self.dag.push_node(op, &[vt, Vt::CHAIN], &operands[..1 + usize::from(operand.is_some())], data, aux);
        self.chain = node.result(1);
        node.value()
    }

    /// The address that a pointer operand holds, and what is known of the memory there.
    #[inline]
    pub(super) fn place(&mut self, pointer: Value, align: u64) -> Result<(Val, MemRef)> {
        let mut address = self.value(pointer)?;
        let mut mem = MemRef::new(Vt::I8, align.min(1 << 30) as u32);
        let ty = self.scope.ty(pointer);
        if ty != Type::PTR {
            let space = self.types.address_space(self.types.scalar(ty)).unwrap_or(0);
            let extend = if space == 270 { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
            address = self.dag.resize(extend, address, self.dag.vt(address).with_element(Vt::PTR));
            mem.address_space = u16::try_from(space).unwrap_or(0);
        } else if self.optimize {
            self.describe(address, &mut mem);
        }
        Ok((address, mem))
    }

    /// Finds the stack slot or global that `address` points into.
    fn describe(&self, address: Val, mem: &mut MemRef) {
        let (mut base, offset) = self.dag.split_address(address);
        let is_indexed = self.dag.op(base) == Op::ADD;
        if is_indexed {
            // Only the builder's own `base + index` is sure to stay within the base's object.
            let is_scaled = matches!(self.dag.op(self.dag.operand(base, 1)), Op::SHL | Op::MUL);
            base = if is_scaled { self.dag.operand(base, 0) } else { return };
        }
        let node = &self.dag[base];
        let align = match node.op {
            Op::FRAME_INDEX => {
                (mem.base, mem.offset) = (MemBase::Slot(node.aux), offset);
                1 << self.machine.frame.objects[limpid_mir::FrameObject::from_u32(node.aux)].align_log2.min(30)
            }
            Op::GLOBAL_ADDRESS | Op::GLOBAL_GOT_ADDRESS => {
                let global = &self.scope.module[GlobalId(node.aux)];
                let Some(variable) = global.as_variable() else { return };
                (mem.base, mem.offset) = (MemBase::Global(node.aux), offset.wrapping_add(node.data as i64));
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

    /// The place of a load or store, with its volatility.
    #[inline]
    pub(super) fn accessed_place(&mut self, data: &InstData, pointer: Value) -> Result<(Val, MemRef)> {
        let (address, mut mem) = self.place(pointer, data.align().bytes())?;
        if data.flags.contains(InstFlags::VOLATILE) {
            mem.flags = (mem.flags | MemFlags::VOLATILE) - MemFlags::INVARIANT;
        }
        Ok((address, mem))
    }

    /// Loads `mem.vt`.
    #[inline]
    pub(super) fn read(&mut self, address: Val, mem: MemRef) -> Val {
        self.read_extending(Extension::None, mem.vt, address, mem)
    }

    #[inline]
    pub(super) fn read_extending(&mut self, extension: Extension, vt: Vt, address: Val, mem: MemRef) -> Val {
        if mem.flags.contains(MemFlags::INVARIANT) {
            return self.dag.extending_load(extension, vt, Val::ENTRY, address, mem);
        }
        let chain = if mem.is_simple() { self.chain } else { self.ordered_chain() };
        let value = self.dag.extending_load(extension, vt, chain, address, mem);
        let done = value.node().result(1);
        if mem.is_simple() {
            self.tables.loads.push(done)
        } else {
            self.chain = done
        }
        value
    }

    /// Loads a scalar or vector of type `ty`, `offset` bytes into a place, and gives it as it is held.
    #[inline]
    pub(super) fn read_typed(&mut self, ty: Type, (address, mem): (Val, MemRef), offset: u64) -> Result<Val> {
        let address = self.add_offset(address, offset as i64);
        if ty == Type::I1 {
            let byte = self.read(address, mem.part(Vt::I8, offset));
            return Ok(self.low_bit(byte));
        }
        Ok(self.read(address, mem.part(self.vt(ty)?, offset)))
    }

    /// Stores `mem.vt`.
    #[inline]
    pub(super) fn write(&mut self, value: Val, address: Val, mut mem: MemRef) {
        mem.flags -= MemFlags::INVARIANT;
        let chain = self.ordered_chain();
        self.chain = self.dag.store(chain, value, address, mem);
    }

    /// Stores a held scalar or vector of type `ty`, `offset` bytes into a place.
    #[inline]
    pub(super) fn write_typed(&mut self, value: Val, ty: Type, (address, mem): (Val, MemRef), offset: u64) {
        let address = self.add_offset(address, offset as i64);
        let vt = if ty == Type::I1 { Vt::I8 } else { self.dag.vt(value) };
        self.write(value, address, mem.part(vt, offset));
    }

    pub(super) fn load(&mut self, inst: Inst, data: &InstData, pointer: Value) -> Result<()> {
        if data.is_atomic() {
            return self.atomic_load(inst, data, pointer);
        }
        let place = self.accessed_place(data, pointer)?;
        if self.is_aggregate(data.ty) {
            return self.load_aggregate(inst, place, 0);
        }
        let value = self.read_typed(data.ty, place, 0)?;
        self.define(inst, value);
        Ok(())
    }

    pub(super) fn store(&mut self, data: &InstData, value: Value, pointer: Value) -> Result<()> {
        if data.is_atomic() {
            return self.atomic_store(data, value, pointer);
        }
        let place = self.accessed_place(data, pointer)?;
        self.store_value(value, place, 0)
    }

    /// A new stack slot.
    pub(super) fn new_slot(&mut self, size: u64, align_log2: u8) -> Result<u32> {
        if size > limits::MAX_FRAME_SIZE {
            return Err(Error::limit(format!("the stack frame is over the limit of {} bytes", limits::MAX_FRAME_SIZE)));
        }
        adopt_temporaries(self.dag, self.machine);
        self.dag.first_temporary += 1;
        Ok(self.machine.frame.add_local(size, align_log2).as_u32())
    }

    /// A new stack slot, as a place.
    pub(super) fn temporary(&mut self, size: u64, align: u64) -> Result<(Val, MemRef)> {
        let slot = self.new_slot(size, align.ilog2() as u8)?;
        Ok((self.dag.frame_index(slot), MemRef::slot(Vt::I8, align.min(1 << 30) as u32, slot)))
    }

    pub(super) fn alloca(&mut self, inst: Inst, data: &InstData, count: Value) -> Result<()> {
        let (element, align) = (self.types.alloc_size(data.source_type), data.align());
        if let Some(count) = self.scope.as_int(count).filter(|_| self.block == Block::ENTRY) {
            let size = element.saturating_mul(count).max(1);
            // As in LLVM, an object gets its type's alignment where that costs nothing.
            let natural = self.types.align(data.source_type).log2().min(STACK_ALIGN.ilog2() as u8);
            let slot = self.new_slot(size, align.log2().max(natural))?;
            if self.machine.frame.guard.is_some() {
                self.machine.frame.objects[limpid_mir::FrameObject::from_u32(slot)].exposure =
                    self.tables.exposures[inst.0 as usize];
            }
            self.tables.bindings[inst.0 as usize].home = Home::SlotAddress(slot);
            return Ok(());
        }
        let count = self.value(count)?;
        let count = self.dag.zext_or_trunc(count, Vt::I64);
        let size = self.dag.binary_imm(Op::MUL, count, element);
        let size = self.dag.binary_imm(Op::ADD, size, STACK_ALIGN - 1);
        let size = self.dag.binary_imm(Op::AND, size, !(STACK_ALIGN - 1));
        let address = self.effect_with_result(Op::DYNAMIC_STACKALLOC, Vt::PTR, Some(size), align.bytes(), 0);
        self.define(inst, address);
        Ok(())
    }

    pub(super) fn lifetime_marker(&mut self, op: Op, call: Inst) {
        let subject = lifetime_subject(self.scope, call).and_then(Value::as_inst);
        if let Some(Home::SlotAddress(slot)) = subject.map(|alloca| self.tables.bindings[alloca.0 as usize].home) {
            self.effect(op, None, 0, slot);
        }
    }
}
