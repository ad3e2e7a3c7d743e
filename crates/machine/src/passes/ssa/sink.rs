//! Removes instructions whose results nothing needs, and sinks those that only a less frequent block needs into it.
//!
//! One backward walk does both: a register's uses are all seen before its definition, except by `PHI`s along
//! retreating edges, which are noted first.

use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand};
use limpid_observe::Counter;

use super::isolated_result;
use crate::passes::Context;

/// A block must run less than this share of the time for sinking into it to pay.
const MAX_SHARE: f32 = 0.9;

/// Where a register is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Users {
    None,
    Block(MBlock),
    Many,
}

#[derive(Default)]
pub struct MachineSink {
    /// By virtual register.
    users: Vec<Users>,
    /// By block: its last `PHI`, after which sunk instructions go.
    last_phis: Vec<Option<MInst>>,
}

impl MachineSink {
    pub fn run(&mut self, cx: &mut Context) {
        cx.flow.update_graph(cx.function);
        let function = &mut *cx.function;
        let cfg = &cx.flow.cfg;
        self.users.clear();
        self.users.resize(function.reg_count(), Users::None);
        self.last_phis.clear();
        self.last_phis.resize(function.blocks.len(), None);
        for &block in &function.layout {
            for phi in function.phis(block) {
                self.last_phis[block.as_u32() as usize] = Some(phi);
                self.note_phi(function, phi, |from| cfg.rpo_index(from.as_u32()) >= cfg.rpo_index(block.as_u32()));
            }
        }
        for block in cx.flow.reverse_postorder().rev() {
            let mut previous = function.last(block);
            let mut are_flags_live = false;
            let mut is_memory_stable = true;
            while let Some(inst) = previous {
                previous = function.previous(inst);
                let data = function[inst];
                if self.is_dead(function, inst) && !(are_flags_live && data.is(InstrFlags::WRITES_FLAGS)) {
                    if self.last_phis[block.as_u32() as usize] == Some(inst) {
                        self.last_phis[block.as_u32() as usize] = previous;
                    }
                    function.remove(inst);
                    continue;
                }
                if data.opcode == Opcode::PHI {
                    self.note_phi(function, inst, |_| true);
                    continue;
                }
                let mut home = block;
                is_memory_stable &= !data.is(InstrFlags::MAY_STORE | InstrFlags::SIDE_EFFECTS | InstrFlags::CALL);
                let is_next = |below: MBlock| is_memory_stable && cfg.predecessors(below.as_u32()) == [block.as_u32()];
                if let Some(below) = self.destination(function, inst, block, is_next) {
                    let before =
                        self.last_phis[below.as_u32() as usize].map_or(function.first(below), |phi| function.next(phi));
                    function.move_to(below, before, inst);
                    cx.observer.count(Counter::NumSunk);
                    home = below;
                }
                are_flags_live =
                    data.is(InstrFlags::READS_FLAGS) || are_flags_live && !data.is(InstrFlags::WRITES_FLAGS);
                function.operands(inst).iter().for_each(|operand| self.note(operand, home));
            }
        }
    }

    #[inline]
    fn note(&mut self, operand: &Operand, block: MBlock) {
        operand.for_each_use(|reg| {
            if reg.is_virtual() {
                let users = &mut self.users[reg.index()];
                *users = if *users == Users::None || *users == Users::Block(block) {
                    Users::Block(block)
                } else {
                    Users::Many
                };
            }
        });
    }

    fn note_phi(&mut self, function: &MachineFunction, phi: MInst, is_wanted: impl Fn(MBlock) -> bool) {
        for pair in function.operands(phi)[1..].chunks_exact(2) {
            if let Some(from) = pair[1].block().filter(|&from| is_wanted(from)) {
                self.note(&pair[0], from);
            }
        }
    }

    /// Whether only the flags may make `inst` necessary.
    #[inline]
    fn is_dead(&self, function: &MachineFunction, inst: MInst) -> bool {
        let mut results = function.operands(inst).iter().filter_map(Operand::def);
        !function[inst].has_effects()
            && results.all(|reg| reg.is_virtual() && self.users[reg.index()] == Users::None)
            && function.facts(inst).implicit.writes.is_empty()
    }

    /// `is_next` says whether a block runs straight after `inst`, with no write to memory in between.
    #[inline]
    fn destination(
        &self,
        function: &MachineFunction,
        inst: MInst,
        block: MBlock,
        is_next: impl Fn(MBlock) -> bool,
    ) -> Option<MBlock> {
        let result = function.operands(inst).first()?.def().filter(|reg| reg.is_virtual())?;
        let Users::Block(below) = self.users[result.index()] else { return None };
        if function[below].frequency >= function[block].frequency * MAX_SHARE {
            return None;
        }
        let mut inputs = 0;
        function.operands(inst).iter().for_each(|operand| operand.for_each_use(|_| inputs += 1));
        // With two inputs more stays live than before, which is tolerable only over a short way.
        let goes_far = inputs <= 1 && (!function[inst].is(InstrFlags::MAY_LOAD) || function.is_constant_load(inst));
        isolated_result(function, inst).filter(|_| goes_far || is_next(below)).map(|_| below)
    }
}
