//! Copying a whole loop: closed SSA form, and versions under a condition.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Opcode, Value};
use smallvec::SmallVec;

use super::properties;
use crate::analysis::{Flow, Shape};
use crate::body::{Body, Use};
use crate::pipeline::Context;
use crate::transform::cfg;
use crate::transform::clone::{self, ValueMap};

pub fn can_copy(body: &Body<'_>, shape: &Shape) -> bool {
    shape.blocks.iter().all(|&block| clone::can_copy(body, block))
}

/// Puts the loop in closed SSA form (LCSSA): outside it, only the phis of its exit blocks use its values. A copy of its
/// blocks then needs no more mending. Debug records outside forget its values.
pub fn close(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) {
    close_blocks(body, cx, shape, &shape.blocks);
}

/// As [`close`], for the values of some of the loop's blocks.
pub fn close_blocks(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, blocks: &[Block]) {
    let mut followers: Option<SmallVec<[Block; 4]>> = None;
    let is_outside = |body: &Body<'_>, each: Use| !shape.contains(body.use_block(each));
    let exits = shape.exit_blocks();
    let is_of_interest = |&inst: &Inst| body.debug.has_users(inst) || body.uses(inst).any(|it| is_outside(body, it));
    let insts: SmallVec<[Inst; 8]> =
        blocks.iter().flat_map(|&block| body.insts(block)).filter(is_of_interest).collect();
    for inst in insts {
        body.forget_records_outside(inst, |block| shape.contains(block));
        if !body.uses(inst).any(|each| is_outside(body, each)) {
            continue;
        }
        cx.ssa.start(body, body[inst].ty);
        let mut phis: SmallVec<[(Block, Inst); 4]> = SmallVec::new();
        for &exit in &exits {
            if cx.flow.dominates_inst(body, inst.into(), body.first_non_phi(exit)) {
                let phi = body.insert_phi(exit, body[inst].ty);
                let entries = body.predecessors(exit).iter().flat_map(|&from| [inst.into(), from.into()]);
                let entries: SmallVec<[Value; 8]> = entries.collect();
                body.set_operands(phi, &entries);
                cx.ssa.define(exit, phi.into());
                phis.push((exit, phi));
            }
        }
        let uses: SmallVec<[Use; 8]> = body.uses(inst).filter(|&each| is_outside(body, each)).collect();
        for each in uses {
            if let (&[(_, only)], 1) = (&phis[..], exits.len()) {
                body.set_use(each, only.into());
                continue;
            }
            // The value is the same from the first block after the loop that dominates the use, however far that is.
            let followers = followers.get_or_insert_with(|| followers_of(&cx.flow, shape));
            let mut block = body.use_block(each);
            if cx.flow.knows(block) && cx.flow.is_reachable(block) {
                block = followers.iter().copied().find(|&it| cx.flow.dominates(it, block)).unwrap_or(block);
            }
            let value = cx.ssa.value_at_end(body, block);
            body.set_use(each, value);
        }
        for (_, phi) in phis {
            if !body.is_used(phi) {
                body.erase(phi);
            }
        }
    }
}

/// Some of the blocks outside the loop whose immediate dominators are in it.
fn followers_of(flow: &Flow, shape: &Shape) -> SmallVec<[Block; 4]> {
    const MOST: usize = 32;
    let children = shape.blocks.iter().flat_map(|&block| flow.children(block));
    children.filter(|&child| !shape.contains(child)).take(MOST).collect()
}

/// The two loops that [`version`] leaves.
pub struct Versions {
    /// The original loop, with its new preheader. Its exit blocks are shared with the copy.
    pub original: Shape,
    pub copy_preheader: Block,
    /// From the original's blocks and instructions to the copy's.
    pub map: ValueMap,
}

/// Makes the preheader choose between the loop, if `condition` holds, and a copy. The loop must [be
/// copyable](can_copy), and the condition must not be poison.
pub fn version(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, condition: Value) -> Versions {
    version_with(body, cx, shape, condition, ValueMap::default())
}

/// As [`version`], with some invariants replaced in the copy.
pub fn version_with(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    shape: &Shape,
    condition: Value,
    mut map: ValueMap,
) -> Versions {
    close(body, cx, shape);
    let mut original = shape.clone();
    original.preheader = cfg::split_edge(body, shape.preheader, shape.header).expect("a preheader ends in a jump");
    map.copy_blocks(body, &shape.blocks);
    let (copy_preheader, header) = (body.add_block(), map.block(shape.header));
    body.append_to(copy_preheader, body.loc(body.terminator(shape.preheader))).jump(header);
    body.for_each_phi(shape.header, |body, phi| {
        let copy = body.def(map.get(phi), Opcode::PHI).expect("a phi's copy is a phi");
        body.add_incoming(copy, body.incoming_value(phi, original.preheader), copy_preheader);
    });
    body.set_branch(shape.preheader, condition, original.preheader, copy_preheader);
    if body.attachment(body.terminator(shape.latch), kinds::LOOP).is_some() {
        properties::add(body, map.block(shape.latch), &[], &[]);
    }
    Versions { original, copy_preheader, map }
}
