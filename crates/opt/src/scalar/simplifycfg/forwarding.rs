//! Bypasses blocks that hold nothing but phis and a jump.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Opcode, Value};
use smallvec::SmallVec;

use super::MOST_PREDECESSORS;
use crate::analysis::Flow;
use crate::body::Body;
use crate::transform::cfg;

pub(super) fn bypass(body: &mut Body<'_>, block: Block, flow: &Flow) -> bool {
    let jump = body.terminator(block);
    let Some(target) = body.jump_target(block).filter(|_| body.first_non_phi(block) == jump) else { return false };
    let is_header = |block: Block| flow.knows(block) && flow.starts_cycle(block);
    // Loops keep their own headers, and a single way in and a single way back.
    let shapes_loop = is_header(block) || (is_header(target) && body.only_predecessor(block).is_none());
    if block == Block::ENTRY || block == target || shapes_loop || body.is_address_taken(block) {
        return false;
    }
    let sources: SmallVec<[Block; 8]> = body.predecessors(block).into();
    let is_only_forwarded =
        |phi| body.uses(phi).all(|each| body[each.user].opcode == Opcode::PHI && body.use_block(each) == block);
    let is_crowded = body.has_phis(target) && sources.len().max(body.predecessors(target).len()) > MOST_PREDECESSORS;
    if is_crowded
        || !body.phis(block).all(is_only_forwarded)
        || !sources.iter().all(|&from| cfg::can_redirect(body, from))
    {
        return false;
    }
    let through =
        |body: &Body<'_>, phi, from| -> Value { body.translate(body.incoming_value(phi, block), block, from) };
    let is_shared = |from: &Block| body.has_phis(target) && body.predecessors(target).contains(from);
    let shared: SmallVec<[Block; 4]> = sources.iter().copied().filter(is_shared).collect();
    if !shared
        .iter()
        .all(|&from| body.phis(target).all(|phi| body.incoming_value(phi, from) == through(body, phi, from)))
    {
        return false;
    }
    let loop_id = body.attachment(jump, kinds::LOOP);
    // The latch of an inner loop must not take on the promises of this one.
    if loop_id.is_some() && sources.iter().any(|&from| body.successors(from).any(|to| to != target && is_header(to))) {
        return false;
    }
    for &from in &sources {
        if !shared.contains(&from) {
            body.for_each_phi(target, |body, phi| body.add_incoming(phi, through(body, phi, from), from));
        }
        body.redirect(from, block, target);
        if loop_id.is_some() && body.attachment(body.terminator(from), kinds::LOOP).is_none() {
            body.attach(body.terminator(from), kinds::LOOP, loop_id);
        }
    }
    body.debug.move_records_as_unknown(jump, body.insertion_point(target));
    body.erase_blocks(&[block]);
    true
}
