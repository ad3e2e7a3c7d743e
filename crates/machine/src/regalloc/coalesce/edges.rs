//! Turns what is left of the `PHI`s into copies on edges.

use limpid_mc::Opcode;
use limpid_mir::{MBlock, MachineFunction, Operand, Reg};

use super::{Coalescer, make_copy};
use crate::passes::Context;
use crate::regalloc::liveness::covers;

/// Copies go before a conditional branch, rather than in a new block, if their edge is taken at least this often.
const MIN_PROBABILITY_TO_SPECULATE: f32 = 0.35;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgeCopy {
    from: MBlock,
    to: MBlock,
    /// A web.
    result: Reg,
    /// A register, not yet renamed.
    input: Reg,
}

#[derive(Default)]
pub struct EdgeCopies {
    copies: Vec<EdgeCopy>,
    /// By block: the one to go to instead, from the present predecessor.
    split_blocks: Vec<Option<MBlock>>,
    /// By web: how many pending copies read it, and the input of the pending copy that writes it.
    pending: Vec<(u32, Option<Reg>)>,
    ready: Vec<Reg>,
}

/// Gives each `PHI` whose edges cannot be split short-lived registers of its own, and lists them to be merged.
pub fn isolate_phis(cx: &mut Context, forced: &mut Vec<(Reg, Reg)>) {
    let function = &mut *cx.function;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let computed_gotos = || {
            let predecessors = cx.flow.cfg.predecessors(block.as_u32()).iter();
            predecessors.filter(|&&from| function.ends_in_computed_goto(MBlock::from_u32(from))).count()
        };
        if function[block].landing_pad.is_none() && (function[block].address_taken.is_none() || computed_gotos() < 2) {
            continue;
        }
        let body = function.first_after_phis(block);
        let mut next = function.first(block);
        while let Some(phi) = next.filter(|&inst| function[inst].opcode == Opcode::PHI) {
            next = function.next(phi);
            let result = function.reg_at(phi, 0);
            let merged = function.add_reg_like(result);
            function.operands_mut(phi)[0].set_reg(merged);
            function.insert(block, body, Opcode::COPY, &[Operand::Def(result), Operand::Use(merged)]);
            for input in (1..function.operands(phi).len()).step_by(2) {
                let [value, Operand::Block(from)] = function.operands(phi)[input..input + 2] else { continue };
                let own = function.add_reg_like(result);
                function.insert(from, function.first_terminator(from), Opcode::COPY, &[Operand::Def(own), value]);
                function.operands_mut(phi)[input].set_reg(own);
                forced.push((merged, own));
            }
        }
    }
}

impl Coalescer {
    pub(super) fn replace_phis(&mut self, cx: &mut Context) {
        let mut copies = std::mem::take(&mut self.edges.copies);
        copies.clear();
        for span in &self.live.spans {
            while let Some(phi) = cx.function.first(span.block).filter(|&inst| cx.function[inst].opcode == Opcode::PHI)
            {
                let result = self.webs.name(cx.function.reg_at(phi, 0));
                for pair in cx.function.operands(phi)[1..].chunks_exact(2) {
                    if let [Operand::Use(input), Operand::Block(from)] = *pair
                        && self.webs.name(input) != result
                    {
                        copies.push(EdgeCopy { from, to: span.block, result, input });
                    }
                }
                cx.function.remove(phi);
            }
        }
        if !copies.is_empty() {
            copies.sort_unstable();
            self.edges.pending.clear();
            self.edges.pending.resize(cx.function.reg_count(), (0, None));
            self.edges.split_blocks.clear();
            self.edges.split_blocks.resize(cx.function.blocks.len(), None);
        }
        for copies in copies.chunk_by(|a, b| a.from == b.from) {
            self.copy_on_exits(cx, copies);
        }
        self.edges.copies = copies;
    }

    /// Places the copies of all the edges out of one block.
    fn copy_on_exits(&mut self, cx: &mut Context, copies: &[EdgeCopy]) {
        let from = copies[0].from;
        let only_edge = copies[0].to == copies[copies.len() - 1].to;
        let mut may_copy_early = true;
        let mut splits_edges = false;
        for copies in copies.chunk_by(|a, b| a.to == b.to) {
            let to = copies[0].to;
            let mut block = from;
            if may_copy_early && self.can_copy_before_branch(cx.function, copies, only_edge) {
                may_copy_early = false;
            } else {
                block = cx.add_jump_block(to);
                self.edges.split_blocks[to.as_u32() as usize] = Some(block);
                splits_edges = true;
            }
            self.copy_in_parallel(cx.function, block, copies);
        }
        if splits_edges {
            cx.function.redirect(from, |to| self.edges.split_blocks.get(to.as_u32() as usize).copied().flatten());
            copies.iter().for_each(|copy| self.edges.split_blocks[copy.to.as_u32() as usize] = None);
            let frequency = cx.function[from].frequency;
            for at in 0..cx.function[from].successors.len() {
                let edge = cx.function[from].successors[at];
                if edge.to.as_u32() as usize >= self.edges.split_blocks.len() {
                    cx.function[edge.to].frequency = frequency * edge.weight;
                }
            }
        }
    }

    fn can_copy_before_branch(&self, function: &MachineFunction, copies: &[EdgeCopy], only_edge: bool) -> bool {
        let EdgeCopy { from, to, .. } = copies[0];
        let span = self.live.span_of(from);
        let is_dead_at =
            |position| copies.iter().all(|copy| !covers(self.webs.segments(&self.live, copy.result), position));
        let branch_reads_nothing = || {
            let branches = function.insts_reversed(from).take_while(|&inst| function[inst].is_terminator());
            let mut operands = branches.flat_map(|inst| function.operands(inst));
            operands.all(|operand| matches!(operand, Operand::Block(_) | Operand::Imm(_)))
        };
        match function[from].successors[..] {
            [_] => branch_reads_nothing(),
            [first, second] => {
                let (taken, other) = if first.to == to { (first, second) } else { (second, first) };
                taken.weight >= MIN_PROBABILITY_TO_SPECULATE
                    && function[other.to].landing_pad.is_none()
                    && (is_dead_at(span.last_gap) && is_dead_at(span.end - 1)
                        || only_edge && branch_reads_nothing() && is_dead_at(self.live.span_of(other.to).start))
            }
            _ => false,
        }
    }

    /// Appends copies that act as if all read before any wrote.
    fn copy_in_parallel(&mut self, function: &mut MachineFunction, block: MBlock, copies: &[EdgeCopy]) {
        let EdgeCopies { pending, ready, .. } = &mut self.edges;
        let before = function.first_terminator(block);
        let emit = |function: &mut MachineFunction, to: Reg, from: Reg| {
            function.insert(block, before, Opcode::COPY, &[Operand::Def(to), Operand::Use(from)]);
        };
        let moves = || copies.iter().filter(|copy| self.constants[copy.input.index()].is_none());
        for copy in moves() {
            let input = self.webs.name(copy.input);
            pending[input.index()].0 += 1;
            pending[copy.result.index()].1 = Some(input);
        }
        ready.extend(moves().map(|copy| copy.result).filter(|result| pending[result.index()].0 == 0));
        while let Some(result) = ready.pop() {
            let Some(input) = pending[result.index()].1.take() else { continue };
            emit(function, result, input);
            pending[input.index()].0 -= 1;
            ready.extend((pending[input.index()].0 == 0).then_some(input));
        }
        // What is left are cycles.
        for first in moves().map(|copy| copy.result) {
            if pending[first.index()].1.is_some() {
                let saved = function.add_reg_like(first);
                emit(function, saved, first);
                let mut result = first;
                while let (_, Some(input)) = std::mem::take(&mut pending[result.index()]) {
                    emit(function, result, if input == first { saved } else { input });
                    result = input;
                }
            }
        }
        for copy in copies.iter().filter(|copy| self.constants[copy.input.index()].is_some()) {
            let inst = make_copy(function, &self.constants, copy.result, copy.input);
            function.link(block, before, inst);
        }
    }
}
