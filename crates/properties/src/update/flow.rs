//! Edges, reachability and loops under inlining.
//!
//! Inlining only refines the graph, except that an old edge is *lost* if the callee never returns or never unwinds.
//! - A block dies when its last live edge goes. That misses only dead cycles, so when a block that may close a cycle
//!   loses an edge, reachability is worked out afresh.
//! - Loops stay as they are unless the callee has a cycle, or an edge is lost inside a loop or an irreducible graph.
//!   In those cases they are worked out afresh when next read.

use limpid_ir::Block;
use limpid_ir::analysis::{Cfg, Dominators, Loops};
use rustc_hash::FxHashSet;

use super::{Context, Splice, Updater};

impl Updater {
    /// Takes in the new terminators of the blocks `rewired`. Blocks from `first_new` on are new.
    pub(super) fn update_flow(
        &mut self,
        context: &mut Context<'_>,
        rewired: &[Block],
        first_new: usize,
        splice: Splice,
    ) {
        let Splice { head, continuation, unwind } = splice;
        let edges_to_unwind = unwind.map(|unwind| self.block(unwind).live_predecessors);
        let may_be_in_loop = [head].into_iter().chain(unwind).any(|block| self.block(block).may_be_in_loop);
        self.blocks[first_new..].iter_mut().for_each(|state| state.may_be_in_loop = may_be_in_loop);
        rewired.iter().for_each(|&block| self.recount_edges(context, block));
        for &block in rewired {
            if self.block(block).is_live {
                self.revive_successors(context, block);
            }
        }
        // A landing pad that is split has two ways in, which would unmake a loop that it heads.
        if unwind.is_some_and(|unwind| self.block(unwind).may_close_cycle) {
            return self.recompute_flow(context);
        }
        if !self.block(head).is_live {
            return;
        }
        let never_returns = continuation.filter(|&block| !self.block(block).is_live);
        let mut lost: Vec<Block> = never_returns.map_or_else(Vec::new, |block| self.block(block).edges.to_vec());
        lost.extend(unwind.filter(|&unwind| Some(self.block(unwind).live_predecessors) < edges_to_unwind));
        let is_in_loop = |block: Block| self.block(block).may_be_in_loop;
        self.loops_are_stale |= lost.iter().any(|&to| !self.is_reducible || (is_in_loop(head) && is_in_loop(to)));
        while let Some(block) = lost.pop() {
            let state = self.block(block);
            if state.may_close_cycle {
                return self.recompute_flow(context);
            }
            if state.is_live && state.live_predecessors == 0 {
                lost.extend_from_slice(&state.edges);
                self.set_live(context, block, false);
            }
        }
    }

    /// Brings to life, depth first, the blocks that `start` now reaches, and marks the cycles among them.
    fn revive_successors(&mut self, context: &mut Context<'_>, start: Block) {
        let mut path = vec![(start, 0)];
        let mut on_path = FxHashSet::default();
        while let Some((block, visited)) = path.last_mut() {
            let Some(&next) = self.block(*block).edges.get(*visited) else {
                on_path.remove(block);
                path.pop();
                continue;
            };
            *visited += 1;
            if on_path.contains(&next) {
                self.blocks[next.0 as usize].may_close_cycle = true;
                self.loops_are_stale = true;
            } else if !self.block(next).is_live {
                self.set_live(context, next, true);
                on_path.insert(next);
                path.push((next, 0));
            }
        }
    }

    fn set_live(&mut self, context: &mut Context<'_>, block: Block, is_live: bool) {
        self.change_block(context, block, |state| state.is_live = is_live);
        self.recount_edges(context, block);
        context.editor.block_insts(block).for_each(|inst| self.recount_instruction(context, inst));
    }

    /// Replaces what a block's edges added to their targets with what they add now.
    pub(super) fn recount_edges(&mut self, context: &Context<'_>, block: Block) {
        self.apply_edges(context, block, u32::wrapping_sub);
        self.change_block(context, block, |state| {
            state.edges = context.editor.successors(block).collect();
            state.shape.successors = state.edges.len() as u32;
            state.edges_are_live = state.is_live;
        });
        self.apply_edges(context, block, u32::wrapping_add);
    }

    fn apply_edges(&mut self, context: &Context<'_>, block: Block, apply: fn(u32, u32) -> u32) {
        let count = self.block(block).edges.len();
        let is_live = self.block(block).edges_are_live;
        for index in 0..count {
            self.change_block(context, self.block(block).edges[index], |target| {
                target.shape.predecessors = apply(target.shape.predecessors, 1);
                target.live_predecessors = apply(target.live_predecessors, is_live.into());
                let branching = &mut target.shape.branching_predecessors;
                *branching = apply(*branching, (is_live && count > 1).into());
            });
        }
    }

    /// Works out reachability and loops from the whole graph. Only blocks that die or come to life are counted again.
    pub(super) fn recompute_flow(&mut self, context: &mut Context<'_>) {
        let mut cfg = Cfg::default();
        let mut dominators = Dominators::default();
        let mut loops = Loops::default();
        context.editor.compute_cfg(&mut cfg);
        dominators.compute(&cfg);
        loops.compute(&cfg, &dominators);
        self.totals.set_loops(&loops);
        self.loops_are_stale = false;
        self.is_reducible = true;
        for node in 0..cfg.len() as u32 {
            let is_live = cfg.is_reachable(node);
            if is_live != self.block(Block(node)).is_live {
                self.set_live(context, Block(node), is_live);
            }
            let retreats = |&&from: &&u32| is_live && cfg.rpo_index(from) >= cfg.rpo_index(node);
            let mut retreating = cfg.predecessors(node).iter().filter(retreats).peekable();
            let state = &mut self.blocks[node as usize];
            state.may_close_cycle = retreating.peek().is_some();
            state.may_be_in_loop = loops.node_depth(node) > 0;
            self.is_reducible &= retreating.all(|&from| dominators.dominates(node, from));
        }
    }
}
