//! Replaces a jump to a small block by a copy of that block, once the layout shows which jumps remain.
//!
//! This matters most for an interpreter's dispatch: with a copy in each handler, the processor predicts each by itself.

use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand, Substitution};
use limpid_observe::Counter;

use crate::passes::Context;

/// The most instructions that are copied: of a computed jump's block, a return's, and any other.
const MAX_DISPATCH: usize = 12;
const MAX_RETURN: usize = 4;
const MAX_BRANCH: usize = 4;
/// A copy takes over the block's edges, so the function may gain this many edges for each that it has.
const EDGE_GROWTH: usize = 256;

pub fn run(cx: &mut Context) {
    let function = &mut *cx.function;
    let jump_opcode = cx.target.jump_opcode();
    if cx.info.optimize_for_size {
        return;
    }
    let mut budget = (EDGE_GROWTH * function.layout.len()).min(8 * function.layout.len() + (1 << 18));
    let mut changed = false;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let Some(jump) = function.first_terminator(block).filter(|&jump| function[jump].opcode == jump_opcode) else {
            continue;
        };
        let Operand::Block(to) = function.operands(jump)[0] else { continue };
        if to == block || function.layout.get(at + 1) == Some(&to) || !is_worth_copying(function, block, to) {
            continue;
        }
        let Some(left) = budget.checked_sub(function[to].successors.len()) else { continue };
        budget = left;
        function.remove(jump);
        let mut next = function.first(to);
        while let Some(inst) = next {
            next = function.next(inst);
            let copy = function.duplicate(inst);
            function.link(block, None, copy);
            function.substitutions.push(Substitution::Duplicate { original: inst, copy });
        }
        function[block].successors = function[to].successors.clone();
        function[block].jump_table = function[to].jump_table;
        function[to].frequency =
            (function[to].frequency - function[block].frequency).max(function[to].frequency / 64.0);
        cx.observer.count(Counter::NumTailDups);
        changed = true;
    }
    if changed {
        cx.flow.invalidate();
    }
}

fn is_worth_copying(function: &MachineFunction, from: MBlock, block: MBlock) -> bool {
    let Some(last) = function.last(block) else { return false };
    let frequency = function[from].frequency;
    let limit = match &function[last] {
        _ if function.ends_in_computed_goto(block) => MAX_DISPATCH,
        last if last.is(InstrFlags::RETURN) => {
            if frequency >= 0.05 {
                MAX_RETURN
            } else {
                2
            }
        }
        last if last.is(InstrFlags::INDIRECT) && frequency >= 1.0 => MAX_BRANCH,
        last if last.is(InstrFlags::BRANCH) && frequency >= 2.0 => MAX_BRANCH,
        _ => return false,
    };
    let is_copyable = |inst: MInst| {
        let data = &function[inst];
        data.opcode != Opcode::INLINEASM && (!data.is(InstrFlags::CALL) || data.is(InstrFlags::RETURN))
    };
    let insts = || function.insts(block).filter(|&inst| !function[inst].is(InstrFlags::META));
    insts().nth(limit).is_none() && insts().all(is_copyable)
}
