//! Simplifies the control-flow graph: branches skip blocks that only jump, a branch with one destination becomes a
//! jump, and a block joins its only predecessor.

use limpid_mc::InstrFlags;
use limpid_mir::{MBlock, MachineFunction, Operand};

use crate::passes::Context;
use crate::passes::finalize_isel::merge_repeated_edges;

#[derive(Default)]
pub struct BranchFolder {
    /// By block: where it leads, if it does nothing else.
    forwards: Vec<Option<MBlock>>,
    /// By block, with a meaning for each step.
    counts: Vec<u32>,
}

impl BranchFolder {
    pub fn run(&mut self, cx: &mut Context) {
        if cx.function.layout.len() == 1 {
            return;
        }
        if self.skip_empty_blocks(cx) {
            merge_repeated_edges(cx.function, &mut self.counts);
            cx.flow.invalidate();
        }
        self.join_blocks(cx);
    }

    fn skip_empty_blocks(&mut self, cx: &mut Context) -> bool {
        let function = &mut *cx.function;
        let jump = cx.target.jump_opcode();
        cx.flow.update_graph(function);
        self.forwards.clear();
        self.forwards.resize(function.blocks.len(), None);
        let mut found = false;
        for block in cx.flow.reverse_postorder().rev() {
            let Some(first) = function.first(block).filter(|&first| function[first].opcode == jump) else { continue };
            let Some(to) = function.operands(first)[0].block() else { continue };
            let to = self.forwards[to.as_u32() as usize].unwrap_or(to);
            if to != block && !is_pinned(function, block) {
                self.forwards[block.as_u32() as usize] = Some(to);
                found = true;
            }
        }
        for at in (0..function.layout.len()).filter(|_| found) {
            let block = function.layout[at];
            if function.successors(block).any(|to| self.forwards[to.as_u32() as usize].is_some()) {
                function.redirect(block, |to| self.forwards[to.as_u32() as usize]);
                drop_idle_branch(function, block);
            }
        }
        found
    }

    /// Appends each block to its only predecessor if that only jumps to it, and drops blocks that nothing leads to.
    fn join_blocks(&mut self, cx: &mut Context) {
        let function = &mut *cx.function;
        let jump = cx.target.jump_opcode();
        self.counts.clear();
        self.counts.resize(function.blocks.len(), 0);
        function.drop_unreachable(cx.flow);
        for &block in &function.layout {
            function.successors(block).for_each(|to| self.counts[to.as_u32() as usize] += 1);
        }
        self.counts[0] = u32::MAX;
        let before = function.layout.len();
        // The order of the reachable blocks still holds.
        for block in cx.flow.reverse_postorder() {
            while let [edge] = function[block].successors[..]
                && self.counts[edge.to.as_u32() as usize] == 1
                && self.counts[block.as_u32() as usize] != 0
                && !is_pinned(function, edge.to)
                && let Some(end) = function.first_terminator(block).filter(|&end| function[end].opcode == jump)
            {
                function.remove(end);
                while let Some(inst) = function.first(edge.to) {
                    function.move_to(block, None, inst);
                }
                function[block].successors = std::mem::take(&mut function[edge.to].successors);
                function[block].jump_table = function[edge.to].jump_table.take();
                self.counts[edge.to.as_u32() as usize] = 0;
            }
        }
        function.layout.retain(|block| self.counts[block.as_u32() as usize] != 0);
        if function.layout.len() != before {
            cx.flow.invalidate();
        }
    }
}

/// Whether something other than a branch names the block.
pub(crate) fn is_pinned(function: &MachineFunction, block: MBlock) -> bool {
    block == MBlock::ENTRY || function[block].landing_pad.is_some() || function[block].address_taken.is_some()
}

/// Removes conditional branches that go where the jump after them does.
fn drop_idle_branch(function: &mut MachineFunction, block: MBlock) {
    let Some(jump) = function.last(block) else { return };
    let Some(to @ Operand::Block(_)) = function.operands(jump).first().copied() else { return };
    while let Some(branch) = function.previous(jump)
        && function[branch].is(InstrFlags::BRANCH)
        && !function[branch].is(InstrFlags::SIDE_EFFECTS | InstrFlags::CALL)
        && function.operands(branch).contains(&to)
    {
        function.remove(branch);
    }
}
