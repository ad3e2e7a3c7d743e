//! Builds a function's DAGs from its IR, and drives each through to machine IR.
//!
//! A [`Builder`] makes the DAG of one machine block: it knows each value's node, the chain, the registers and the
//! edges. The walk in [`function`] owns the parts that lower calls, phis, switches and the rest, and lends each the
//! builder in turn. What keeps no state is a function of the builder, in the module for its topic.
//!
//! A scalar `i1` is *held* in the target's boolean type, as 0 or 1. [`Builder::exact`] gives it its own type.

mod aggregates;
mod atomics;
mod blocks;
mod bytes;
mod calls;
mod chain;
mod constants;
mod constrained;
mod control;
mod debug_values;
mod function;
mod inductions;
mod inline_asm;
mod intrinsics;
mod memory;
mod named_blocks;
mod operations;
mod origins;
mod phis;
mod protector;
mod switches;
mod values;
mod wide;

use limpid_ir::{Block, FloatKind, Function, Inst, Scope, Type, TypeKind, Types, Value, ValueKind, limits};
use limpid_lowering::Hook;
use limpid_lowering::abi::CallLayout;
use limpid_mc::PhysReg;
use limpid_mir::{MBlock, MachineFunction, Reg};
use limpid_observe::{Observer, Topic};
use limpid_target::{Error, Options};
use smallvec::SmallVec;

use crate::job::Job;
use crate::legalize::register_shape;
use crate::prepare::{Placement, Prepared};
use crate::stages::{Stages, adopt_temporaries};
use crate::{Dag, Extension, Lowering, MemFlags, MemRef, Op, Val, Vals, Vt, VtSet, select};
use blocks::{BlockMap, start_of};
use chain::Chain;
use debug_values::DebugValues;
use values::{Storage, ValueMap};

pub use function::DagSelector;

type Result<T> = std::result::Result<T, Error>;

/// An address, with what is known of the memory there.
type MemOperand = (Val, MemRef);

/// The most leaves in a small aggregate: one for each bit of the mask of those that are exported.
const MAX_LEAVES: usize = 16;

/// The building of one function.
pub struct Builder<'a> {
    scope: Scope<'a>,
    function: &'a Function,
    types: &'a Types,
    lowering: &'a dyn Lowering,
    options: &'a Options,
    /// Where the function's own arguments and result are.
    layout: &'a CallLayout,
    prepared: &'a Prepared,
    legal_types: VtSet,
    optimize: bool,
    exit_hook: Option<Hook>,

    dag: &'a mut Dag,
    chain: &'a mut Chain,
    values: &'a mut ValueMap,
    blocks: &'a mut BlockMap,
    debug_values: &'a mut DebugValues,
    stages: &'a mut Stages,
    machine: &'a mut MachineFunction,
    observer: &'a mut Observer,
    /// A buffer for the layout of one library call after another.
    libcall_layout: &'a mut CallLayout,

    block: Block,
    /// The machine block that the current DAG is for.
    mblock: MBlock,
    /// A tail call has ended the current block early.
    has_left: bool,
    /// The register of the first variable that `loop-reduce` made; the others follow it.
    first_iv_register: u32,
}

impl Builder<'_> {
    /// The DAG's type for a scalar or vector.
    #[inline]
    fn vt(&self, ty: Type) -> Result<Vt> {
        const USUAL: [Vt; 9] = [Vt::I1, Vt::I8, Vt::I16, Vt::I32, Vt::I64, Vt::PTR, Vt::I128, Vt::F32, Vt::F64];
        USUAL.get(ty.0.wrapping_sub(Type::I1.0) as usize).map_or_else(|| self.unusual_vt(ty), |&vt| Ok(vt))
    }

    fn unusual_vt(&self, ty: Type) -> Result<Vt> {
        Ok(match *self.types.kind(ty) {
            TypeKind::Int(bits) => Vt::int(bits),
            TypeKind::Pointer { .. } => Vt::int(self.types.bits(ty) as u32),
            TypeKind::Float(FloatKind::Half) => Vt::F16,
            TypeKind::Float(FloatKind::BFloat) => Vt::BF16,
            TypeKind::Float(FloatKind::X86Fp80) => Vt::F80,
            TypeKind::Float(FloatKind::Fp128) => Vt::F128,
            TypeKind::Float(_) => return Err(Error::unsupported("the type ppc_fp128")),
            TypeKind::Vector { scalable: true, .. } => return Err(Error::unsupported("scalable vectors")),
            TypeKind::Vector { element, len, .. } => {
                let element = self.vt(element)?;
                // Half the most that a type can have, so that widening always has room.
                let lanes = Vt::MAX_LANES.div_ceil(2);
                let bits = Vt::MAX_LANE_BITS.div_ceil(2);
                if len > lanes || element.bits() > bits {
                    return Err(Error::limit(format!(
                        "computing on a vector of over {lanes} lanes, or {bits} bits a lane"
                    )));
                }
                element.vector(len)
            }
            TypeKind::Token => return Err(Error::unsupported("values of type token")),
            TypeKind::X86Amx => return Err(Error::unsupported("the type x86_amx")),
            TypeKind::Target(_) => return Err(Error::unsupported("target extension types")),
            _ => return Err(Error::invalid("an operand's type is not a scalar or a vector")),
        })
    }

    /// The type that a value of type `ty` is held in.
    #[inline]
    fn held_vt(&self, ty: Type) -> Result<Vt> {
        if ty == Type::I1 { Ok(self.dag.bool_type) } else { self.vt(ty) }
    }

    #[inline]
    fn is_aggregate(&self, ty: Type) -> bool {
        ty > Type::X86_AMX && self.types.is_aggregate(ty)
    }

    fn is_large(&self, ty: Type) -> bool {
        self.is_aggregate(ty)
            && self.types.store_size(ty) > MAX_LEAVES as u64
            && self.types.leaves(ty).nth(MAX_LEAVES).is_some()
    }

    /// The held type of each leaf of any type but a large aggregate.
    fn leaf_types(&self, ty: Type) -> Result<SmallVec<[Vt; 4]>> {
        self.types.leaves(ty).map(|leaf| self.held_vt(leaf.ty)).collect()
    }

    /// A scalar or vector operand, as it is held.
    #[inline]
    fn value(&mut self, value: Value) -> Result<Val> {
        match value.kind() {
            ValueKind::Inst(inst) => self.values.node(inst).map_or_else(|| self.import(inst), Ok),
            ValueKind::Const(constant) => constants::lower(self, constant),
            _ => Err(Error::invalid("a label is used as a value")),
        }
    }

    /// A scalar or vector operand in its own type, even if that is `i1`.
    fn exact(&mut self, value: Value) -> Result<Val> {
        let held = self.value(value)?;
        Ok(if self.scope.ty(value) == Type::I1 { self.dag.node(Op::TRUNCATE, Vt::I1, &[held]) } else { held })
    }

    fn exact_all(&mut self, values: &[Value]) -> Result<Vals> {
        values.iter().map(|&value| self.exact(value)).collect()
    }

    /// The inverse of [`Builder::exact`].
    #[inline]
    fn hold(&mut self, exact: Val) -> Val {
        if self.dag.vt(exact) == Vt::I1 { self.low_bit(exact) } else { exact }
    }

    /// The lowest bit of an integer, as a boolean.
    fn low_bit(&mut self, integer: Val) -> Val {
        let resized = self.dag.anyext_or_trunc(integer, self.dag.bool_type);
        self.dag.binary_imm(Op::AND, resized, 1)
    }

    /// Brings a value of another region into this DAG.
    fn import(&mut self, inst: Inst) -> Result<Val> {
        let data = &self.function[inst];
        let known_zero = self.values.known_zero(inst);
        let value = match self.values.storage(inst) {
            Storage::Registers(first) if data.ty == Type::I1 => {
                self.read_registers(first, self.dag.bool_type, self.dag.bool_type.mask() & !1)
            }
            Storage::Registers(first) => self.read_registers(first, self.vt(data.ty)?, known_zero),
            Storage::Extended(register) => {
                let (extend, wide) = extension(self.prepared.placement(inst));
                let vt = self.vt(data.ty)?;
                let mut extended = self.read_registers(register, wide, known_zero);
                if extend == Op::SIGN_EXTEND {
                    extended = self.dag.node_with(Op::ASSERT_SEXT, wide, &[extended], vt.raw().into());
                }
                self.dag.node(Op::TRUNCATE, vt, &[extended])
            }
            Storage::SlotAddress(slot) => self.dag.frame_index(slot),
            _ if self.prepared.placement(inst).contains(Placement::SUNK) => {
                operations::lower(self, data, self.function.operands_of(data))?
            }
            _ => return Err(undefined_use()),
        };
        self.values.set_node(inst, value);
        Ok(value)
    }

    /// Gives a scalar or vector instruction its held value, and exports it if need be.
    #[inline]
    fn define(&mut self, inst: Inst, value: Val) {
        self.values.set_node(inst, value);
        if self.prepared.placement(inst).contains(Placement::EXPORTED) {
            self.export_result(inst, value);
        }
    }

    fn export_result(&mut self, inst: Inst, mut value: Val) {
        let placement = self.prepared.placement(inst);
        let is_extended = placement.intersects(Placement::ZERO_EXTENDED | Placement::SIGN_EXTENDED);
        if is_extended {
            let (extend, wide) = extension(placement);
            value = self.dag.node(extend, wide, &[value]);
        }
        let first = self.export(value);
        let known_zero = self.known_zero(value);
        self.values.set_storage(inst, if is_extended { Storage::Extended(first) } else { Storage::Registers(first) });
        self.values.set_known_zero(inst, known_zero);
    }

    /// As [`Builder::define`], for a value in its own type.
    fn define_exact(&mut self, inst: Inst, value: Val) {
        let held = self.hold(value);
        self.define(inst, held);
    }

    fn known_zero(&self, value: Val) -> u64 {
        if self.optimize && self.dag.vt(value).is_small_int() {
            self.dag.known_bits(self.lowering, value).zero
        } else {
            0
        }
    }

    /// The legal type of the registers that carry a `vt`, and their number.
    #[inline]
    fn shape(&self, vt: Vt) -> (Vt, u32) {
        if self.legal_types.contains(vt) { (vt, 1) } else { register_shape(self.lowering, vt) }
    }

    /// New consecutive registers for a `vt`; returns the first.
    fn new_registers(&mut self, vt: Vt) -> u32 {
        let (part, count) = self.shape(vt);
        let first = self.machine.reg_count() as u32;
        for _ in 0..count {
            self.machine.add_reg(select::bank_of(self.machine, part), select::size_of(part));
        }
        first
    }

    /// Puts a value in registers that later DAGs can read, and returns the first.
    fn export(&mut self, value: Val) -> u32 {
        let node = &self.dag[value];
        if node.op == Op::COPY_FROM_REG {
            return node.aux;
        }
        let first = self.new_registers(self.dag.vt(value));
        self.write_registers(first, value);
        first
    }

    /// Defines the registers from `first` on, and returns their number.
    fn write_registers(&mut self, first: u32, value: Val) -> u32 {
        let vt = self.dag.vt(value);
        let (part_type, count) = self.shape(vt);
        for index in 0..count {
            let part = match count {
                1 if part_type == vt => value,
                1 if vt.is_scalar_int() => self.dag.anyext_or_trunc(value, part_type),
                _ => self.dag.node_with(Op::REG_PART, part_type, &[value], index.into()),
            };
            let copy = self.dag.effect(Op::COPY_TO_REG, &[Val::ENTRY, part], 0, first + index);
            self.chain.add_export(copy);
        }
        count
    }

    /// Reads a `vt` from the registers from `first` on.
    fn read_registers(&mut self, first: u32, vt: Vt, known_zero: u64) -> Val {
        match self.shape(vt) {
            (part, 1) if part == vt => self.dag.leaf(Op::COPY_FROM_REG, vt, known_zero, first),
            (part, 1) if vt.is_scalar_int() => {
                let wide = self.dag.leaf(Op::COPY_FROM_REG, part, known_zero, first);
                self.dag.anyext_or_trunc(wide, vt)
            }
            (part, count) => {
                let parts: Vals =
                    (first..first + count).map(|it| self.dag.leaf(Op::COPY_FROM_REG, part, 0, it)).collect();
                self.dag.node(Op::FROM_REG_PARTS, vt, &parts)
            }
        }
    }

    /// What a physical register holds at the top of the current machine block, which has only copies so far.
    fn read_physical(&mut self, register: PhysReg, vt: Vt) -> Val {
        let copy = self.new_registers(vt);
        self.machine.origin = None;
        self.machine.push_copy(self.mblock, Reg::from_index(copy as usize), register);
        self.read_registers(copy, vt, 0)
    }

    /// `address + offset`, with the offset folded into a symbol or into an earlier offset.
    fn add_offset(&mut self, address: Val, offset: i64) -> Val {
        let node = self.dag[address];
        let total = (node.data as i64).wrapping_add(offset);
        if node.op == Op::GLOBAL_ADDRESS && total.unsigned_abs() < MAX_SYMBOL_OFFSET {
            return self.dag.global_address(node.aux, total);
        }
        self.dag.offset_address(address, offset)
    }

    /// See [`Chain::after_loads`].
    #[inline]
    fn ordered_chain(&mut self) -> Val {
        self.chain.after_loads(self.dag)
    }

    /// See [`Chain::after_all`].
    fn final_chain(&mut self) -> Val {
        self.chain.after_all(self.dag)
    }

    /// Appends a node that takes only these operands after its chain, and gives only a chain.
    fn effect(&mut self, op: Op, operand: Option<Val>, data: u64, aux: u32) {
        let chain = self.ordered_chain();
        let effect = match operand {
            Some(operand) => self.dag.effect(op, &[chain, operand], data, aux),
            None => self.dag.effect(op, &[chain], data, aux),
        };
        self.chain.set_root(effect);
    }

    /// Appends a node that gives a `vt` and a chain.
    fn effect_with_result(&mut self, op: Op, vt: Vt, operand: Option<Val>, data: u64, aux: u32) -> Val {
        let operands = [self.ordered_chain(), operand.unwrap_or(Val::NONE)];
        let node = self.dag.push_node(op, &[vt, Vt::CHAIN], &operands[..1 + usize::from(operand.is_some())], data, aux);
        self.chain.set_root(node.result(1));
        node.value()
    }

    /// Loads `mem.vt`.
    #[inline]
    fn read(&mut self, address: Val, mem: MemRef) -> Val {
        self.read_extending(Extension::None, mem.vt, address, mem)
    }

    #[inline]
    fn read_extending(&mut self, extension: Extension, vt: Vt, address: Val, mem: MemRef) -> Val {
        if mem.flags.contains(MemFlags::INVARIANT) {
            return self.dag.extending_load(extension, vt, Val::ENTRY, address, mem);
        }
        let chain = if mem.is_simple() { self.chain.root() } else { self.ordered_chain() };
        let value = self.dag.extending_load(extension, vt, chain, address, mem);
        let done = value.node().result(1);
        if mem.is_simple() {
            self.chain.add_load(done)
        } else {
            self.chain.set_root(done)
        }
        value
    }

    /// Stores `mem.vt`.
    #[inline]
    fn write(&mut self, value: Val, address: Val, mut mem: MemRef) {
        mem.flags -= MemFlags::INVARIANT;
        let chain = self.ordered_chain();
        self.chain.set_root(self.dag.store(chain, value, address, mem));
    }

    /// A new stack slot.
    fn new_slot(&mut self, size: u64, align_log2: u8) -> Result<u32> {
        if size > limits::MAX_FRAME_SIZE {
            return Err(Error::limit(format!("the stack frame is over the limit of {} bytes", limits::MAX_FRAME_SIZE)));
        }
        adopt_temporaries(self.dag, self.machine);
        self.dag.first_temporary += 1;
        Ok(self.machine.frame.add_local(size, align_log2).as_u32())
    }

    /// A new stack slot, as a memory operand.
    fn temporary(&mut self, size: u64, align: u64) -> Result<MemOperand> {
        let slot = self.new_slot(size, align.ilog2() as u8)?;
        Ok((self.dag.frame_index(slot), MemRef::slot(Vt::I8, align.min(1 << 30) as u32, slot)))
    }

    /// A new frame object for `size` bytes of the incoming stack arguments.
    fn incoming_slot(&mut self, offset: i64, size: u64, immutable: bool) -> u32 {
        adopt_temporaries(self.dag, self.machine);
        self.dag.first_temporary += 1;
        self.machine.frame.add_incoming(offset, size, immutable).as_u32()
    }

    #[inline]
    fn set_origin(&mut self, inst: Inst) {
        self.dag.origin = inst.0;
        self.dag.order = inst.0;
    }

    /// A new machine block that is part of the current IR block.
    fn new_block(&mut self) -> MBlock {
        self.machine.add_block(Some(self.block))
    }

    /// Goes on in another machine block. The last one is finished.
    fn start_block(&mut self, block: MBlock) {
        self.mblock = block;
    }

    /// The machine block that the current IR block's edges to `block` lead to.
    fn target(&mut self, block: Block) -> MBlock {
        match self.prepared.split_edges.on(self.block, block) {
            Some(number) => self.blocks.take_split(number, block, self.machine),
            None => start_of(block),
        }
    }

    /// Adds an edge from the current machine block.
    fn add_edge(&mut self, to: MBlock, weight: u32) {
        self.machine.add_successor(self.mblock, to, weight);
        self.blocks.add_edge(self.mblock, to);
    }

    fn jump(&mut self, to: MBlock) -> Result<()> {
        self.add_edge(to, 0);
        self.end_with(Op::BR, None, to.as_u32())
    }

    /// Goes to the first target if `condition` holds, and else to the second. Weights of 0 are unknown.
    fn branch(&mut self, condition: Val, targets: [MBlock; 2], weights: [u32; 2]) -> Result<()> {
        if targets[0] == targets[1] {
            return self.jump(targets[0]);
        }
        self.add_edge(targets[0], weights[0]);
        self.add_edge(targets[1], weights[1]);
        self.final_chain();
        self.effect(Op::BRCOND, Some(condition), 0, targets[0].as_u32());
        self.end_with(Op::BR, None, targets[1].as_u32())
    }

    /// Ends the machine block with a node that takes `operand`, if any.
    fn end_with(&mut self, op: Op, operand: Option<Val>, aux: u32) -> Result<()> {
        self.final_chain();
        self.effect(op, operand, 0, aux);
        self.finish_dag()
    }

    /// Selects the current DAG into the current machine block, and starts an empty one.
    fn finish_dag(&mut self) -> Result<()> {
        self.dag.root = self.final_chain();
        let origin = self.dag.origin;
        let order = self.dag.order;
        if self.dag.op(self.dag.root) != Op::ENTRY_TOKEN {
            self.stages.run(&mut Job {
                scope: self.scope,
                lowering: self.lowering,
                dag: self.dag,
                machine: self.machine,
                block: self.mblock,
                observer: self.observer,
                legal_types: self.legal_types,
                optimize: self.optimize,
                verify: self.options.verify_machine_code,
            })?;
            self.observer.enter("dag-build");
            let first = if self.values.is_first_dag() { 0 } else { self.function.block_range(self.block).start };
            self.debug_values.name_selected(
                self.scope,
                first..=order,
                self.values,
                &self.stages.selector,
                self.machine,
            );
            if self.observer.wants(Topic::VALUES) {
                origins::note_selected(self, order);
            }
        }
        self.dag.clear();
        self.dag.origin = origin;
        self.dag.order = order;
        self.chain.clear();
        self.values.start_dag();
        Ok(())
    }
}

/// The farthest that an offset is folded into a symbol, so that the sum stays in reach of its relocation.
const MAX_SYMBOL_OFFSET: u64 = 1 << 20;

/// How a value that is exported extended is, and to which type.
fn extension(placement: Placement) -> (Op, Vt) {
    let extend = if placement.contains(Placement::SIGN_EXTENDED) { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
    (extend, if placement.contains(Placement::WIDE) { Vt::I64 } else { Vt::I32 })
}

#[cold]
fn undefined_use() -> Error {
    Error::invalid("an instruction does not dominate all its uses")
}
