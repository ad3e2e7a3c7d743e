//! `simplifycfg`: folds branches, merges and bypasses blocks, and removes what cannot run.

mod dead_ends;
mod forwarding;

use limpid_ir::Block;
use limpid_observe::Counter;

use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    const MOST_SWEEPS: usize = 4;
    let mut changed = false;
    for block in (0..body.block_limit() as u32).map(Block) {
        changed |= !body.is_erased_block(block) && dead_ends::cut_block(body, block);
    }
    for _ in 0..MOST_SWEEPS {
        cfg::remove_unreachable(body, &mut cx.flow);
        let mut starts_cycle = vec![false; body.block_limit()];
        cx.flow.rpo().for_each(|block| starts_cycle[block.0 as usize] = cx.flow.starts_cycle(block));
        let mut count = 0;
        for block in cx.flow.rpo() {
            while !body.is_erased_block(block) && simplify_block(body, block, &starts_cycle) {
                count += 1;
            }
        }
        cx.observer.add(Counter::NumSimpl, count);
        if count == 0 {
            break;
        }
        changed = true;
    }
    changed
}

fn simplify_block(body: &mut Body<'_>, block: Block, starts_cycle: &[bool]) -> bool {
    if body.predecessors(block).is_empty() && block != Block::ENTRY {
        let is_stub = body.is_address_taken(block);
        if !is_stub {
            body.erase_blocks(&[block]);
        }
        return !is_stub;
    }
    cfg::fold_terminator(body, block)
        || cfg::merge_successor(body, block)
        || dead_ends::avoid_unreachable(body, block)
        || dead_ends::remove_empty_cleanup(body, block)
        || forwarding::bypass(body, block, starts_cycle)
}
