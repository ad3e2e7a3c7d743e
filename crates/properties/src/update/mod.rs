//! The updater: one function's properties, corrected after each inlining by what changed.
//!
//! It remembers what every instruction and block added to the totals. The editor's journal names the instructions that
//! were touched; each takes its old part out and puts its new one in. [`flow`] does the same for edges, and follows
//! blocks that die. `Uses` is kept in the same way for the whole module. LLVM's size buckets are derived when read.

mod flow;

use limpid_ir::edit::Editor;
use limpid_ir::{Block, Inst, Module};
use smallvec::SmallVec;

use crate::count::{self, BlockShape, Counts, Tally, Thresholds};
use crate::table::{INSTRUCTIONS, Property, USES};
use crate::uses::{Finder, Mention, UseCounts, constant_operands};

/// Where an inlining changed the flow of control.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Splice {
    /// The block that held the call.
    pub head: Block,
    /// The new block that the callee returns to, unless it needed none.
    pub continuation: Option<Block>,
    /// Where the call unwound to, if it was an `invoke`.
    pub unwind: Option<Block>,
}

/// What an update reads, and what it shares with other functions.
pub(crate) struct Context<'a> {
    pub module: &'a Module,
    pub editor: &'a Editor,
    pub thresholds: &'a Thresholds,
    pub uses: &'a mut UseCounts,
}

/// What an instruction has added.
#[derive(Clone, Default)]
struct InstState {
    block: Option<Block>,
    /// Empty unless the block is live.
    counts: SmallVec<[(Property, u32); 8]>,
    mentions: Box<[Mention]>,
}

impl Tally for InstState {
    fn add(&mut self, property: Property, amount: u32) {
        self.counts.extend((amount != 0).then_some((property, amount)));
    }
}

#[derive(Clone, Default)]
struct BlockState {
    /// Whether the entry reaches it, and so whether its shape is in the totals.
    is_live: bool,
    shape: BlockShape,
    /// The edges that are counted in their targets' shapes, and whether they are counted as live.
    edges: SmallVec<[Block; 2]>,
    edges_are_live: bool,
    live_predecessors: u32,
    /// Every cycle passes through a block with this mark.
    may_close_cycle: bool,
    /// Set for each block in a loop, and maybe for others.
    may_be_in_loop: bool,
}

#[derive(Default)]
pub(crate) struct Updater {
    totals: Counts,
    insts: Vec<InstState>,
    blocks: Vec<BlockState>,
    /// The number of instructions, dead ones too.
    size: usize,
    /// Whether the loop counts must be worked out again before they are read.
    loops_are_stale: bool,
    is_reducible: bool,
}

impl Updater {
    /// Analyses a function from scratch.
    pub fn new(context: &mut Context<'_>) -> Updater {
        let mut updater = Updater::default();
        let editor = context.editor;
        updater.grow(editor);
        editor.blocks().for_each(|block| updater.recount_edges(context, block));
        updater.recompute_flow(context);
        for block in editor.blocks() {
            if !updater.block(block).is_live {
                editor.block_insts(block).for_each(|inst| updater.recount_instruction(context, inst));
            }
        }
        updater
    }

    /// Takes in one inlining, which touched the instructions `touched`.
    pub fn update(&mut self, context: &mut Context<'_>, touched: &[Inst], splice: Splice) {
        let editor = context.editor;
        let first_new = self.blocks.len();
        self.grow(editor);
        let terminators = touched.iter().filter(|&&inst| editor[inst].opcode.is_terminator());
        let rewired: Vec<Block> = terminators.filter_map(|&inst| editor.block_of(inst)).collect();
        self.update_flow(context, &rewired, first_new, splice);
        touched.iter().for_each(|&inst| self.recount_instruction(context, inst));
    }

    /// Every property. This takes constant time unless a loop may have changed since it was last asked.
    pub fn properties(&mut self, context: &mut Context<'_>) -> Counts {
        if self.loops_are_stale {
            self.recompute_flow(context);
        }
        let mut counts = self.totals.clone();
        let live = context.editor.blocks().map(|block| self.block(block)).filter(|state| state.is_live);
        counts.set_size_buckets(context.thresholds, live.map(|state| state.shape.size));
        counts[USES] = context.uses.property(context.module, context.editor.function().id);
        counts
    }

    /// The number of instructions, those of unreachable blocks included.
    pub fn size(&self) -> usize {
        self.size
    }

    fn block(&self, block: Block) -> &BlockState {
        &self.blocks[block.0 as usize]
    }

    fn grow(&mut self, editor: &Editor) {
        self.insts.resize(editor.inst_limit(), InstState::default());
        self.blocks.resize(editor.block_limit(), BlockState::default());
    }

    /// Replaces what `inst` added with what it adds now. Doing so twice is harmless.
    fn recount_instruction(&mut self, context: &mut Context<'_>, inst: Inst) {
        let mut new = InstState { block: context.editor.block_of(inst), ..InstState::default() };
        if let Some(block) = new.block {
            let scope = context.editor.scope(context.module);
            if self.block(block).is_live {
                count::instruction(scope, inst, context.thresholds, &mut new);
            }
            let mut finder = Finder::new(scope.constants());
            let mut mentions = Vec::new();
            constant_operands(scope, inst, |operand| {
                mentions.extend(finder.direct(operand));
                finder.inside(operand, &mut |mention| mentions.push(mention));
            });
            new.mentions = mentions.into();
        }
        let old = std::mem::take(&mut self.insts[inst.0 as usize]);
        new.mentions.iter().for_each(|&mention| context.uses.add(mention));
        old.mentions.iter().for_each(|&mention| context.uses.remove(mention));
        self.size = self.size + usize::from(new.block.is_some()) - usize::from(old.block.is_some());
        for (state, apply) in [(&old, u32::wrapping_sub as fn(u32, u32) -> u32), (&new, u32::wrapping_add)] {
            for &(property, amount) in &state.counts {
                self.totals[property] = apply(self.totals[property], amount);
                if let Some(block) = state.block.filter(|_| property == INSTRUCTIONS) {
                    self.change_block(context, block, |state| state.shape.size = apply(state.shape.size, amount));
                }
            }
        }
        self.insts[inst.0 as usize] = new;
    }

    /// Changes a block's state, and the totals to match.
    fn change_block(&mut self, context: &Context<'_>, block: Block, change: impl FnOnce(&mut BlockState)) {
        let state = &mut self.blocks[block.0 as usize];
        if state.is_live {
            count::block(state.shape, context.thresholds, |property, amount| self.totals[property] -= amount);
        }
        change(state);
        if state.is_live {
            count::block(state.shape, context.thresholds, |property, amount| self.totals[property] += amount);
        }
    }
}
