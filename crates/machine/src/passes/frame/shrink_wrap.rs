//! Decides where the prologue and the epilogues go, so that paths that need no frame set none up.
//!
//! The prologue goes in a block that dominates all that need the frame and is on no cycle. The frame stands in the
//! blocks that it dominates, and is taken down at their returns and on the edges that leave them.

use limpid_mc::InstrFlags;
use limpid_mir::MBlock;
use limpid_observe::Counter;
use limpid_target::Mode;

use super::FrameLayout;
use crate::passes::Context;

/// Each block that the frame's region leads to costs an epilogue.
const MAX_EXITS: usize = 2;
/// How many ever higher dominators are tried.
const MAX_ATTEMPTS: usize = 4;

#[derive(Default)]
pub struct ShrinkWrapper {
    exits: Vec<MBlock>,
    seen: Vec<bool>,
    work: Vec<MBlock>,
}

impl ShrinkWrapper {
    pub fn place(&mut self, cx: &mut Context, frame_blocks: &[MBlock], layout: &mut FrameLayout) {
        layout.epilogues.clear();
        layout.prologue = None;
        if cx.info.is_naked || frame_blocks.is_empty() && cx.info.frame_pointer.is_none() {
            return;
        }
        let is_plain = !layout.realigns
            && !cx.info.has_dynamic_stack
            && !cx.info.calls_returns_twice
            && layout.probe_interval.is_none_or(|interval| layout.size + 256 < interval);
        let start = if cx.mode == Mode::Optimizing && is_plain { self.find_start(cx, frame_blocks) } else { None };
        layout.prologue = Some(start.unwrap_or(MBlock::ENTRY));
        for at in 0..cx.function.layout.len() {
            let block = cx.function.layout[at];
            if start.is_none_or(|start| cx.flow.dominates(start, block)) {
                cx.function[block].in_frame = Some(block) != layout.prologue;
                layout
                    .epilogues
                    .extend(cx.function.last(block).filter(|&last| cx.function[last].is(InstrFlags::RETURN)));
            }
        }
        let Some(start) = start else { return };
        cx.observer.count(Counter::NumShrinkWrapped);
        let region_end = cx.function.layout.len();
        for &exit in &self.exits {
            let restore_block = cx.add_jump_block(exit);
            layout.epilogues.extend(cx.function.last(restore_block));
            cx.function[restore_block].in_frame = true;
            for at in 0..region_end {
                let block = cx.function.layout[at];
                let edge = cx.function[block].successors.iter().find(|edge| edge.to == exit).copied();
                if let Some(edge) = edge.filter(|_| cx.function[block].in_frame || block == start) {
                    cx.function[restore_block].frequency += cx.function[block].frequency * edge.weight;
                    cx.function.redirect(block, |to| (to == exit).then_some(restore_block));
                }
            }
        }
    }

    fn find_start(&mut self, cx: &mut Context, frame_blocks: &[MBlock]) -> Option<MBlock> {
        if frame_blocks.first().is_none_or(|&first| first == MBlock::ENTRY) {
            return None;
        }
        cx.flow.update_dominators(cx.function);
        cx.flow.update_loops(cx.function);
        let dominators = &cx.flow.dominators;
        let loops = &cx.flow.loops;
        let mut start =
            frame_blocks.iter().map(|block| block.as_u32()).reduce(|a, b| dominators.common_dominator(a, b))?;
        for _ in 0..MAX_ATTEMPTS {
            while let Some(cycle) = loops.innermost(start) {
                start = dominators.idom(loops.header(cycle))?;
            }
            let block = MBlock::from_u32(start);
            if block == MBlock::ENTRY || cx.function[block].frequency > 0.99 {
                return None;
            }
            if self.find_exits(cx, block) {
                return Some(block);
            }
            start = dominators.idom(start)?;
        }
        None
    }

    /// Lists the blocks outside the region of `start` that it leads to. Returns whether the region will do.
    fn find_exits(&mut self, cx: &Context, start: MBlock) -> bool {
        self.exits.clear();
        self.seen.clear();
        self.seen.resize(cx.function.blocks.len(), false);
        self.work.clear();
        self.work.push(start);
        while let Some(block) = self.work.pop() {
            for to in cx.function.successors(block) {
                if cx.flow.dominates(start, block) && !cx.flow.dominates(start, to) {
                    if !self.exits.contains(&to) {
                        self.exits.push(to);
                    }
                    let is_fixed = cx.function.ends_in_computed_goto(block) || cx.function[to].landing_pad.is_some();
                    if is_fixed || self.exits.len() > MAX_EXITS {
                        return false;
                    }
                }
                if to == start {
                    return false;
                }
                if !std::mem::replace(&mut self.seen[to.as_u32() as usize], true) {
                    self.work.push(to);
                }
            }
        }
        true
    }
}
