//! Copying a whole loop: closed SSA form, and versions under a condition.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Opcode, Value};
use smallvec::SmallVec;

use super::properties;
use crate::analysis::Shape;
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
    let is_outside = |body: &Body<'_>, each: Use| !shape.contains(body.use_block(each));
    let exits = shape.exit_blocks();
    let is_of_interest = |&inst: &Inst| body.debug.has_users(inst) || body.uses(inst).any(|it| is_outside(body, it));
    let insts: SmallVec<[Inst; 8]> = shape.insts(body).filter(is_of_interest).collect();
    for inst in insts {
        for record in body.debug.users(inst) {
            if !body.record_position(record).is_some_and(|before| shape.contains(body.block_of(before))) {
                body.debug.forget(record);
            }
        }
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
            match (&phis[..], phis.binary_search_by_key(&body.use_block(each), |it| it.0)) {
                (&[(_, only)], _) if exits.len() == 1 => body.set_use(each, only.into()),
                (_, Ok(index)) => body.set_use(each, phis[index].1.into()),
                _ => cx.ssa.rewrite_use(body, each),
            }
        }
        for (_, phi) in phis {
            if !body.is_used(phi) {
                body.erase(phi);
            }
        }
    }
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
