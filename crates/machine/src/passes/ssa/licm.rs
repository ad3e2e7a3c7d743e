//! Hoists invariant instructions out of loops.
//!
//! The IR has had its own hoisting, so what is left are constants, addresses of globals and the pieces of expanded
//! operations. Each takes a register for the whole loop, so only those that run in a good part of the iterations move.

use limpid_ir::analysis::Loop;
use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{MBlock, MInst, MachineFunction, MemFlags, Reg};
use limpid_observe::Counter;
use smallvec::SmallVec;

use super::cse::is_as_cheap_as_a_move;
use super::{Renaming, compute_the_same, movable_result};
use crate::passes::Context;

/// The share of a loop's iterations in which an instruction must run: one that can be made again for nothing if
/// registers run out, and any other.
const MIN_SHARE_OF_CONSTANTS: f32 = 0.05;
const MIN_SHARE: f32 = 0.4;
/// How many values of each register bank move out of one loop.
const MAX_HOISTED: usize = 12;

#[derive(Clone, Default)]
struct Preheader {
    block: Option<MBlock>,
    hoisted: SmallVec<[MInst; 4]>,
    /// Whether the loop is an innermost one without calls, once that is known.
    is_tight: Option<bool>,
}

#[derive(Default)]
pub struct MachineLicm {
    renaming: Renaming,
    /// By virtual register: a block of the analyses that stands for where it is defined.
    homes: Vec<u32>,
    /// By loop.
    preheaders: Vec<Preheader>,
}

impl MachineLicm {
    pub fn run(&mut self, cx: &mut Context) {
        cx.flow.update_loops(cx.function);
        if cx.flow.loops.is_empty() || cx.info.optimize_for_size {
            return;
        }
        self.renaming.reset();
        self.homes.clear();
        self.homes.resize(cx.function.reg_count(), 0);
        self.preheaders.clear();
        self.preheaders.resize(cx.flow.loops.len(), Preheader::default());
        for rank in 0..cx.flow.cfg.reverse_postorder().len() {
            let number = cx.flow.cfg.reverse_postorder()[rank];
            let block = MBlock::from_u32(number);
            let cycle = cx.flow.loops.innermost(number);
            if cycle.is_none() && self.renaming.is_empty {
                // For all that matters here, what is outside every loop is at the entry.
                continue;
            }
            let mut next = cx.function.first(block);
            while let Some(inst) = next {
                next = cx.function.next(inst);
                self.renaming.apply(cx.function, inst);
                for reg in cx.function.operands(inst).iter().filter_map(|operand| operand.def()) {
                    if reg.is_virtual() {
                        self.homes[reg.index()] = number;
                    }
                }
                if let Some(cycle) = cycle {
                    self.consider(cx, inst, block, cycle);
                }
            }
        }
        self.renaming.finish(cx.function);
    }

    fn consider(&mut self, cx: &mut Context, inst: MInst, block: MBlock, innermost: Loop) {
        let is_cheap = is_as_cheap_as_a_move(cx.function, inst);
        if is_cheap && !(cx.target.hoists_all_constants() && self.is_tight(cx, innermost)) {
            return;
        }
        let function = &*cx.function;
        let loops = &cx.flow.loops;
        let is_invariant = |cycle: Loop| {
            let mut is_invariant = true;
            for operand in function.operands(inst) {
                operand.for_each_use(|reg| {
                    is_invariant &= reg.is_virtual() && !loops.contains(cycle, self.homes[reg.index()])
                });
            }
            is_invariant
        };
        if !is_invariant(innermost) || !is_worth_hoisting(function, inst) {
            return;
        }
        let Some(result) = movable_result(function, inst) else { return };
        let share = if function.is_rematerializable(inst) && !is_cheap { MIN_SHARE_OF_CONSTANTS } else { MIN_SHARE };
        let mut frequency = function[block].frequency;
        let mut chosen = None;
        for cycle in
            std::iter::successors(Some(innermost), |&cycle| loops.parent(cycle)).take(if is_cheap { 1 } else { 8 })
        {
            let header = loops.header(cycle);
            let Some(above) = cx.flow.dominators.idom(header) else { break };
            let inside = function[MBlock::from_u32(header)].frequency;
            let outside = function[MBlock::from_u32(above)].frequency;
            if !is_invariant(cycle) || frequency < inside * share || frequency <= outside {
                break;
            }
            chosen = Some((cycle, above));
            frequency = outside;
        }
        if let Some((cycle, above)) = chosen {
            self.hoist(cx, inst, result, cycle, above);
        }
    }

    fn is_tight(&mut self, cx: &Context, cycle: Loop) -> bool {
        let function = &*cx.function;
        let loops = &cx.flow.loops;
        let is_plain = |&block: &u32| {
            loops.innermost(block) == Some(cycle)
                && !function.insts(MBlock::from_u32(block)).any(|inst| function[inst].is(InstrFlags::CALL))
        };
        *self.preheaders[cycle.index()].is_tight.get_or_insert_with(|| loops.nodes(cycle).iter().all(is_plain))
    }

    fn hoist(&mut self, cx: &mut Context, inst: MInst, result: Reg, cycle: Loop, above: u32) {
        let function = &*cx.function;
        let hoisted = &self.preheaders[cycle.index()].hoisted;
        if let Some(&same) = hoisted.iter().find(|&&other| compute_the_same(function, other, inst)) {
            let same = function.reg_at(same, 0);
            return self.renaming.replace(cx.function, inst, result, same);
        }
        let bank = function[result].bank;
        if hoisted.iter().filter(|&&other| function[function.reg_at(other, 0)].bank == bank).count() >= MAX_HOISTED {
            return;
        }
        let Some(block) = self.preheader(cx, cycle, MBlock::from_u32(above), inst) else { return };
        cx.function.move_to(block, cx.function.first_terminator(block), inst);
        self.homes[result.index()] = above;
        self.preheaders[cycle.index()].hoisted.push(inst);
        cx.observer.count(Counter::NumHoisted);
    }

    /// The block at whose end `inst` may go: one that leads only into the loop, made if need be, or else the block
    /// `above` that dominates it. The analyses are not told of new blocks until the pass is over.
    fn preheader(&mut self, cx: &mut Context, cycle: Loop, above: MBlock, inst: MInst) -> Option<MBlock> {
        if let Some(block) = self.preheaders[cycle.index()].block {
            return Some(block);
        }
        let header = MBlock::from_u32(cx.flow.loops.header(cycle));
        let function = &*cx.function;
        if function[above].successors.len() == 1 {
            return Some(above);
        }
        let is_only_way = cx.flow.predecessors(header).len() <= 16
            && cx.flow.loops.entering_node(&cx.flow.cfg, cycle) == Some(above.as_u32());
        let weight = match function[above].successors[..] {
            [a, b]
                if is_only_way && !function.ends_in_computed_goto(above) && function[header].landing_pad.is_none() =>
            {
                if a.to == header {
                    a.weight
                } else {
                    b.weight
                }
            }
            _ => return (!function[inst].is(InstrFlags::WRITES_FLAGS)).then_some(above),
        };
        let block = cx.add_jump_block(header);
        cx.function[block].frequency = cx.function[above].frequency * weight;
        cx.function.redirect(above, |to| (to == header).then_some(block));
        cx.function.rename_phi_blocks(header, |from| if from == above { block } else { from });
        self.preheaders[cycle.index()].block = Some(block);
        Some(block)
    }
}

fn is_worth_hoisting(function: &MachineFunction, inst: MInst) -> bool {
    let data = &function[inst];
    if data.has_effects() || data.is(InstrFlags::MAY_TRAP | InstrFlags::META) {
        return false;
    }
    let may_fault = data.is(InstrFlags::MAY_LOAD)
        && !function.is_constant_load(inst)
        && !function.memory(inst).is_some_and(|memory| memory.flags.contains(MemFlags::DEREFERENCEABLE));
    !may_fault && data.opcode != Opcode::COPY
}
