//! `loop-simplify`: gives every loop a preheader, one latch that ends in a `br`, and exit blocks to which only that
//! loop leads. Edges from an indirect branch or to a landing pad cannot be split, so some loops stay as they are.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Opcode};
use smallvec::SmallVec;

use crate::analysis::{Flow, Loop};
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    canonicalize(body, &mut cx.flow)
}

/// Leaves `flow`'s loops up to date, and returns whether it changed anything. All blocks must be reachable.
pub fn canonicalize(body: &mut Body<'_>, flow: &mut Flow) -> bool {
    flow.update_loops(body);
    if flow.loops().len() == 0 || flow.canonical_version == body.cfg_version() {
        return false;
    }
    let version = body.cfg_version();
    let mut targets: Vec<Block> = flow.loops().map(|id| flow.header(id)).collect();
    for block in flow.rpo() {
        if let Some(id) = flow.innermost(block) {
            targets.extend(body.successors(block).filter(|&to| !flow.contains(id, to)));
        }
    }
    targets.sort_unstable();
    targets.dedup();
    for block in targets {
        separate_predecessors(body, flow, block);
    }
    flow.update_loops(body);
    flow.canonical_version = body.cfg_version();
    body.cfg_version() != version
}

/// Splits only edges to `block`, so that the predecessors of other blocks remain those that `flow` knows.
fn separate_predecessors(body: &mut Body<'_>, flow: &Flow, block: Block) {
    let headed = flow.innermost(block).filter(|&id| flow.header(id) == block);
    let left_loop = |from: Block| flow.innermost(from).filter(|&id| !flow.contains(id, block));
    let mut all: SmallVec<[(Option<Loop>, Block); 8]> =
        body.predecessors(block).iter().map(|&from| (left_loop(from), from)).collect();
    all.sort_unstable();
    let (mut latches, mut entries): (SmallVec<[Block; 4]>, SmallVec<[Block; 4]>) = Default::default();
    let mut loop_id = None;
    for group in all.chunk_by(|first, second| first.0.is_some() && first.0 == second.0) {
        let mut froms: SmallVec<[Block; 4]> = group.iter().map(|it| it.1).collect();
        let is_back_edge = headed.is_some_and(|id| flow.contains(id, froms[0]));
        if group[0].0.is_some() && group.len() < all.len() {
            froms = cfg::split_predecessors(body, block, &froms).map_or(froms, |middle| smallvec::smallvec![middle]);
        } else if is_back_edge {
            loop_id = loop_id.or(body.attachment(body.terminator(froms[0]), kinds::LOOP));
        }
        if is_back_edge { &mut latches } else { &mut entries }.extend(froms);
    }
    if headed.is_none() {
        return;
    }
    if !matches!(entries[..], [only] if body.jump_target(only).is_some()) {
        cfg::split_predecessors(body, block, &entries);
    }
    if !matches!(latches[..], [only] if body[body.terminator(only)].opcode == Opcode::Br)
        && let Some(latch) = cfg::split_predecessors(body, block, &latches)
    {
        latches.iter().for_each(|&old| body.attach(body.terminator(old), kinds::LOOP, None));
        body.attach(body.terminator(latch), kinds::LOOP, loop_id);
    }
}
