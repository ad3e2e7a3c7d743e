//! `simplifycfg`: folds branches, merges and bypasses blocks, removes what cannot run, and makes `select`s, switches and
//! lookup tables.

mod dead_ends;
mod forwarding;
mod lookup;
mod speculation;
mod stores;
mod switches;

pub use dead_ends::retain_cases;

use limpid_ir::{Block, Opcode};
use limpid_observe::Counter;

use crate::analysis::Flow;
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;

/// With more predecessors than this, searching a block's phis would cost more than a jump does.
const MOST_PREDECESSORS: usize = 256;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    const MOST_SWEEPS: usize = 4;
    let mut changed = false;
    for block in (0..body.block_limit() as u32).map(Block) {
        changed |= !body.is_erased_block(block) && dead_ends::cut_block(body, block);
    }
    for _ in 0..MOST_SWEEPS {
        cfg::remove_unreachable(body, &mut cx.flow);
        if cx.flow.rpo().len() == 1 {
            break;
        }
        let (mut merges, mut count, mut selects) = (0, 0, 0);
        // Blocks are merged forwards, which moves each instruction once, and nests become `select`s from the inside.
        for block in cx.flow.rpo() {
            while !body.is_erased_block(block) {
                let is_entered = block == Block::ENTRY || !body.predecessors(block).is_empty();
                if is_entered && cfg::merge_successor(body, block) {
                    merges += 1;
                } else if tidy(body, block, &cx.flow) {
                    count += 1;
                } else {
                    break;
                }
            }
        }
        for block in cx.flow.rpo().rev() {
            selects += u64::from(!body.is_erased_block(block) && flatten(body, block));
        }
        cx.observer.add(Counter::NumSimpl, merges + count);
        cx.observer.add(Counter::NumSpeculations, selects);
        changed |= merges + count + selects > 0;
        // A merge seldom leads to more than this sweep has found.
        if count + selects == 0 {
            break;
        }
    }
    changed
}

/// `switch-to-lookup`.
pub fn make_lookup_tables(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if !body.has_any(Opcode::Switch) {
        return false;
    }
    let count = cx.flow.rpo().filter(|&block| lookup::convert(body, block, true)).count();
    cx.observer.add(Counter::NumLookupTables, count as u64);
    count > 0
}

fn tidy(body: &mut Body<'_>, block: Block, flow: &Flow) -> bool {
    if body.predecessors(block).is_empty() && block != Block::ENTRY {
        let is_stub = body.is_address_taken(block);
        if !is_stub {
            body.erase_blocks(&[block]);
        }
        return !is_stub;
    }
    let terminator = body.terminator(block);
    let has_changed = match (body[terminator].opcode, body.operands(terminator).len()) {
        (Opcode::Br, 1) => forwarding::bypass(body, block, flow),
        (Opcode::Br, _) => cfg::fold_terminator(body, block) || switches::from_chain(body, block),
        (Opcode::Switch, _) => {
            cfg::fold_terminator(body, block)
                || switches::from_chain(body, block)
                || switches::to_branch(body, block)
                || lookup::convert(body, block, false)
        }
        _ => cfg::fold_terminator(body, block),
    };
    has_changed || dead_ends::avoid_unreachable(body, block) || dead_ends::remove_empty_cleanup(body, block)
}

fn flatten(body: &mut Body<'_>, block: Block) -> bool {
    const SHORT: usize = 8;
    if body.conditional_branch(block).is_none() {
        return false;
    }
    let changed = speculation::hoist_common_code(body, block) | speculation::join_conditions(body, block);
    if !speculation::convert_to_selects(body, block) {
        return changed;
    }
    if body.jump_target(block).is_some_and(|join| body.insts(join).nth(SHORT).is_none()) {
        cfg::merge_successor(body, block);
    }
    true
}
