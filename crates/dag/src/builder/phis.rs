//! Phis: each predecessor leaves its value in registers, and machine `PHI`s join them once all edges are known.
//!
//! One IR edge may be several machine edges (a switch, a split condition) or none (a return that became a tail call).
//! A large aggregate has two slots: predecessors write the second, and the phi's block copies it to the first.

use limpid_ir::{Block, Inst, Type, Value};
use limpid_mc::Opcode;
use limpid_mir::{MBlock, Operand, Reg};

use super::control::start_of;
use super::values::Home;
use super::{Builder, Result};
use crate::Vt;

/// `count` consecutive registers from `source` on are what a phi takes from the current IR block.
#[derive(Clone, Copy)]
struct Offer {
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

#[derive(Default)]
pub struct Phis {
    offers: Vec<Offer>,
    /// The machine edges from the current IR block's machine blocks to IR blocks.
    pub edges: Vec<(Block, MBlock)>,
    inputs: Vec<Input>,
    operands: Vec<Operand>,
}

impl Phis {
    pub fn clear(&mut self) {
        self.offers.clear();
        self.edges.clear();
        self.inputs.clear();
    }

    /// Notes that the phi of `block` in the `count` registers from `phi` on takes those from `source` on.
    pub fn offer(&mut self, block: Block, phi: u32, source: u32, count: u32) {
        self.offers.push(Offer { block, phi, source, count });
    }
}

fn register(index: u32) -> Reg {
    Reg::from_index(index as usize)
}

impl Builder<'_> {
    /// A phi's home, which its first predecessor makes.
    fn phi_home(&mut self, phi: Inst) -> Result<Home> {
        let ty = self.function[phi].ty;
        if self.tables.bindings[phi.0 as usize].home == Home::Nowhere {
            let first = self.machine.reg_count() as u32;
            let home = if !self.is_aggregate(ty) {
                Home::Registers(self.new_registers(self.held_vt(ty)?))
            } else if self.is_large(ty) {
                let own = self.slot_for(ty)?;
                self.slot_for(ty)?;
                Home::Slot(own)
            } else {
                self.leaf_types(ty)?.into_iter().for_each(|vt| _ = self.new_registers(vt));
                Home::Registers(first)
            };
            let binding = &mut self.tables.bindings[phi.0 as usize];
            (binding.home, binding.known_zero) = (home, !0);
        }
        Ok(self.tables.bindings[phi.0 as usize].home)
    }

    /// Makes a phi usable in its block and after.
    pub(super) fn enter_phi(&mut self, phi: Inst) -> Result<()> {
        let ty = self.function[phi].ty;
        if let Home::Slot(slot) = self.phi_home(phi)? {
            let (own, incoming) = (self.slot_place(slot, ty), self.slot_place(slot + 1, ty));
            return self.copy_bytes(own, incoming, self.types.store_size(ty));
        }
        // What is known holds only if every predecessor has had its say.
        let (cfg, known_zero) = (&self.plan.cfg, &mut self.tables.bindings[phi.0 as usize].known_zero);
        let here = cfg.rpo_index(self.block.0);
        if *known_zero != 0 && cfg.predecessors(self.block.0).iter().any(|&from| cfg.rpo_index(from) >= here) {
            *known_zero = 0;
        }
        Ok(())
    }

    /// Computes what the current block hands to the phis of each successor that is `wanted`.
    pub(super) fn offer_to_phis(&mut self, wanted: impl Fn(Block) -> bool) -> Result<()> {
        for input in self.plan.phi_inputs(self.block) {
            if let Some(detour) = input.detour {
                self.tables.detour_to[input.block.0 as usize] = Some((self.block, detour));
            } else if self.plan[input.phi].uses != 0 && wanted(input.block) {
                self.offer(input.phi, input.block, input.value)?;
            }
        }
        Ok(())
    }

    fn offer(&mut self, phi: Inst, block: Block, value: Value) -> Result<()> {
        let ty: Type = self.function[phi].ty;
        let first = match self.phi_home(phi)? {
            Home::Registers(first) => first,
            Home::Slot(slot) => {
                let incoming = self.slot_place(slot + 1, ty);
                return self.store_value(value, incoming, 0);
            }
            _ => unreachable!("a phi is in registers or in a slot"),
        };
        let (source, count, known_zero);
        if self.is_aggregate(ty) {
            let leaves = self.leaves(value)?;
            source = self.export_leaves(&leaves, !0);
            (count, known_zero) = (self.machine.reg_count() as u32 - source, 0);
        } else if let Some(binding) = value.as_inst().map(|inst| self.tables.bindings[inst.0 as usize])
            && let Home::Registers(exported) = binding.home
        {
            (source, count, known_zero) = (exported, self.shape(self.held_vt(ty)?).1, binding.known_zero);
        } else {
            let held = self.value(value)?;
            (source, count) = (self.export(held), self.shape(self.dag.vt(held)).1);
            known_zero = if self.tables.bindings[phi.0 as usize].known_zero == 0 { 0 } else { self.known_zero(held) };
            // Another phi that takes the same instruction shares the registers.
            if let Some(binding) = value.as_inst().map(|inst| &mut self.tables.bindings[inst.0 as usize])
                && binding.home == Home::Nowhere
                && !self.plan[value.as_inst().unwrap_or(phi)].fate.contains(super::Fate::SUNK)
            {
                (binding.home, binding.known_zero) = (Home::Registers(source), known_zero);
            }
        }
        self.tables.bindings[phi.0 as usize].known_zero &= known_zero;
        self.tables.phis.offer(block, first, source, count);
        if self.plan.multiples.is_empty() { Ok(()) } else { self.offer_to_multiples(phi, block, value) }
    }

    /// The machine block that the current IR block's edges to `block` lead to.
    pub(super) fn target(&mut self, block: Block) -> MBlock {
        match self.tables.detour_to.get(block.0 as usize) {
            Some(&Some((from, detour))) if from == self.block => {
                *self.tables.detour_blocks[detour as usize].get_or_insert_with(|| self.machine.add_block(Some(block)))
            }
            _ => start_of(block),
        }
    }

    /// Builds the detours that lead to `block`. All the blocks that take them come before it.
    #[inline]
    pub(super) fn build_detours_to(&mut self, block: Block) -> Result<()> {
        let first = self.plan.detours.partition_point(|detour| detour.to < block);
        for (detour, number) in self.plan.detours[first..].iter().take_while(|it| it.to == block).zip(first..) {
            let Some(own) = self.tables.detour_blocks[number] else { continue };
            self.start_block(own);
            self.stand_at(self.function.terminator(detour.from));
            for input in self.plan.detour_inputs(detour).filter(|input| self.plan[input.phi].uses != 0) {
                self.offer(input.phi, block, input.value)?;
            }
            self.jump(start_of(block))?;
            self.connect_phis();
        }
        Ok(())
    }

    /// Pairs the finished IR block's offers with its machine edges.
    pub(super) fn connect_phis(&mut self) {
        let Phis { offers, edges, inputs, .. } = &mut self.tables.phis;
        if !offers.is_empty() {
            edges.sort_unstable();
            edges.dedup();
        }
        for Offer { block, phi, source, count } in offers.drain(..) {
            let first = edges.partition_point(|&(to, _)| to < block);
            for &(_, from) in edges[first..].iter().take_while(|&&(to, _)| to == block) {
                inputs.extend((0..count).map(|part| Input { phi: phi + part, from, source: source + part, block }));
            }
        }
        edges.clear();
    }

    /// Puts the machine `PHI`s at the start of their blocks.
    pub(super) fn place_phis(&mut self) {
        let Phis { inputs, operands, .. } = &mut self.tables.phis;
        inputs.sort_unstable_by_key(|input| u64::from(input.phi) << 32 | u64::from(input.from.as_u32()));
        self.machine.origin = None;
        for pairs in inputs.chunk_by(|a, b| a.phi == b.phi).rev() {
            operands.clear();
            operands.push(Operand::Def(register(pairs[0].phi)));
            operands.extend(pairs.iter().flat_map(|it| [Operand::Use(register(it.source)), Operand::Block(it.from)]));
            let block = MBlock::from_u32(pairs[0].block.0);
            self.machine.insert(block, self.machine.first(block), Opcode::PHI, operands);
        }
    }

    /// Opens the current machine block, which is empty, with `PHI`s that join two values of type `vt`.
    pub(super) fn join(&mut self, result: u32, vt: Vt, [(a, from_a), (b, from_b)]: [(u32, MBlock); 2]) {
        for part in 0..self.shape(vt).1 {
            let [result, a, b] = [result, a, b].map(|first| register(first + part));
            let operands = [
                Operand::Def(result),
                Operand::Use(a),
                Operand::Block(from_a),
                Operand::Use(b),
                Operand::Block(from_b),
            ];
            self.machine.push(self.mblock, Opcode::PHI, &operands);
        }
    }
}
