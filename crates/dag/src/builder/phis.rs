//! Phis: each predecessor leaves its value in registers, and machine `PHI`s join them once all edges are known.
//!
//! One IR edge may be several machine edges (a switch, a split condition) or none (a return that became a tail call).
//! A large aggregate has two slots: predecessors write the second, and the phi's block copies it to the first.

use limpid_ir::{Block, Inst, Value};
use limpid_mc::Opcode;
use limpid_mir::{MBlock, MachineFunction, Operand, Reg};

use super::blocks::BlockMap;
use super::values::Storage;
use super::{Builder, Result, aggregates, bytes, inductions};
use crate::Vt;
use crate::prepare::Placement;

/// `count` consecutive registers from `source` on are what a phi takes from the current IR block.
#[derive(Clone, Copy)]
struct PendingInput {
    block: Block,
    phi: u32,
    source: u32,
    count: u32,
}

/// One pair of a machine `PHI`. Sorting brings each `PHI`'s pairs together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Input {
    phi: u32,
    from: MBlock,
    source: u32,
    block: Block,
}

fn register(index: u32) -> Reg {
    Reg::from_index(index as usize)
}

#[derive(Default)]
pub struct Phis {
    /// What the current IR block hands over.
    pending: Vec<PendingInput>,
    inputs: Vec<Input>,
    operands: Vec<Operand>,
}

impl Phis {
    pub fn clear(&mut self) {
        self.pending.clear();
        self.inputs.clear();
    }

    /// Computes what the current block hands to the phis of each successor that is `wanted`, unless the edge is split.
    pub fn feed_successors(&mut self, cx: &mut Builder, wanted: impl Fn(Block) -> bool) -> Result<()> {
        let prepared = cx.prepared;
        for input in prepared.info.phi_inputs(cx.block) {
            if prepared.is_used(input.phi)
                && wanted(input.block)
                && prepared.split_edges.on(cx.block, input.block).is_none()
            {
                self.feed(cx, input.phi, input.block, input.value)?;
            }
        }
        Ok(())
    }

    pub fn feed(&mut self, cx: &mut Builder, phi: Inst, block: Block, value: Value) -> Result<()> {
        let ty = cx.function[phi].ty;
        let first = match phi_storage(cx, phi)? {
            Storage::Registers(first) => first,
            Storage::Slot(slot) => {
                let incoming = aggregates::slot_memory(cx, slot + 1, ty);
                return aggregates::store_value(cx, value, incoming, 0);
            }
            _ => unreachable!("a phi is in registers or in a slot"),
        };
        let (source, count, known_zero) = export_input(cx, phi, value)?;
        cx.values.set_known_zero(phi, cx.values.known_zero(phi) & known_zero);
        self.pending.push(PendingInput { block, phi: first, source, count });
        for number in cx.prepared.loop_reduce.derived_from(phi) {
            let source = inductions::export_next_value(cx, number, value)?;
            self.pending.push(PendingInput { block, phi: inductions::register(cx, number), source, count: 1 });
        }
        Ok(())
    }

    /// Pairs what the finished IR block hands over with its machine edges.
    pub fn connect(&mut self, blocks: &mut BlockMap) {
        let edges = if self.pending.is_empty() { &[] } else { blocks.sorted_edges() };
        for PendingInput { block, phi, source, count } in self.pending.drain(..) {
            let first = edges.partition_point(|&(to, _)| to < block);
            for &(_, from) in edges[first..].iter().take_while(|&&(to, _)| to == block) {
                self.inputs.extend((0..count).map(|part| Input {
                    phi: phi + part,
                    from,
                    source: source + part,
                    block,
                }));
            }
        }
        blocks.forget_edges();
    }

    /// Puts the machine `PHI`s at the start of their blocks.
    pub fn insert(&mut self, machine: &mut MachineFunction) {
        let Phis { inputs, operands, .. } = self;
        inputs.sort_unstable_by_key(|input| u64::from(input.phi) << 32 | u64::from(input.from.as_u32()));
        machine.origin = None;
        for pairs in inputs.chunk_by(|a, b| a.phi == b.phi).rev() {
            operands.clear();
            operands.push(Operand::Def(register(pairs[0].phi)));
            operands.extend(pairs.iter().flat_map(|it| [Operand::Use(register(it.source)), Operand::Block(it.from)]));
            let block = MBlock::from_u32(pairs[0].block.0);
            machine.insert(block, machine.first(block), Opcode::PHI, operands);
        }
    }
}

/// A phi's storage, which its first predecessor makes.
fn phi_storage(cx: &mut Builder, phi: Inst) -> Result<Storage> {
    let ty = cx.function[phi].ty;
    if cx.values.storage(phi) == Storage::None {
        let first = cx.machine.reg_count() as u32;
        let storage = if !cx.is_aggregate(ty) {
            Storage::Registers(cx.new_registers(cx.held_vt(ty)?))
        } else if cx.is_large(ty) {
            let own = aggregates::slot_for(cx, ty)?;
            aggregates::slot_for(cx, ty)?;
            Storage::Slot(own)
        } else {
            cx.leaf_types(ty)?.into_iter().for_each(|vt| _ = cx.new_registers(vt));
            Storage::Registers(first)
        };
        cx.values.set_storage(phi, storage);
        cx.values.set_known_zero(phi, !0);
    }
    Ok(cx.values.storage(phi))
}

/// Makes a phi usable in its block and after.
pub fn enter(cx: &mut Builder, phi: Inst) -> Result<()> {
    let ty = cx.function[phi].ty;
    if let Storage::Slot(slot) = phi_storage(cx, phi)? {
        let own = aggregates::slot_memory(cx, slot, ty);
        let incoming = aggregates::slot_memory(cx, slot + 1, ty);
        return bytes::copy_bytes(cx, own, incoming, cx.types.store_size(ty));
    }
    // What is known holds only if every predecessor has had its say.
    let cfg = cx.prepared.info.cfg();
    let here = cfg.rpo_index(cx.block.0);
    if cx.values.known_zero(phi) != 0 && cfg.predecessors(cx.block.0).iter().any(|&from| cfg.rpo_index(from) >= here) {
        cx.values.set_known_zero(phi, 0);
    }
    Ok(())
}

/// Puts a phi's input in registers. Gives the first, their number, and the bits that are known to be zero.
fn export_input(cx: &mut Builder, phi: Inst, value: Value) -> Result<(u32, u32, u64)> {
    let ty = cx.function[phi].ty;
    if cx.is_aggregate(ty) {
        let leaves = aggregates::leaves_of(cx, value)?;
        let source = aggregates::export_leaves(cx, &leaves, !0);
        return Ok((source, cx.machine.reg_count() as u32 - source, 0));
    }
    if let Some(inst) = value.as_inst()
        && let Storage::Registers(exported) = cx.values.storage(inst)
    {
        return Ok((exported, cx.shape(cx.held_vt(ty)?).1, cx.values.known_zero(inst)));
    }
    let held = cx.value(value)?;
    let source = cx.export(held);
    let known_zero = if cx.values.known_zero(phi) == 0 { 0 } else { cx.known_zero(held) };
    // Another phi that takes the same instruction shares the registers.
    if let Some(inst) = value.as_inst()
        && cx.values.storage(inst) == Storage::None
        && !cx.prepared.placement(inst).contains(Placement::SUNK)
    {
        cx.values.set_storage(inst, Storage::Registers(source));
        cx.values.set_known_zero(inst, known_zero);
    }
    Ok((source, cx.shape(cx.dag.vt(held)).1, known_zero))
}

/// Opens the current machine block, which is empty, with `PHI`s that join two values of type `vt`.
pub fn join_values(cx: &mut Builder, result: u32, vt: Vt, [(a, from_a), (b, from_b)]: [(u32, MBlock); 2]) {
    for part in 0..cx.shape(vt).1 {
        let [result, a, b] = [result, a, b].map(|first| Reg::from_index((first + part) as usize));
        let operands =
            [Operand::Def(result), Operand::Use(a), Operand::Block(from_a), Operand::Use(b), Operand::Block(from_b)];
        cx.machine.push(cx.mblock, Opcode::PHI, &operands);
    }
}
