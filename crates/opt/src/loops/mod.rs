//! The passes over loops, and what they share.
//!
//! [`for_each_loop`] makes all loops [canonical] and visits them one nesting level at a time, innermost first. The
//! dominators and loops are computed once for each level, so a visit sees them as they were before its neighbours
//! changed. It may ask them about its own loop's blocks and exit blocks, and must keep to these rules:
//!
//! - It changes only its loop, its preheader's end, and the edges and phis of its exit blocks.
//! - It leaves every exit block in place, though perhaps unreachable.

pub mod canonical;
pub mod copy;
pub mod expand;
pub mod properties;

pub(crate) mod deletion;
pub(crate) mod idiom;
pub(crate) mod indvars;
pub(crate) mod licm;
pub(crate) mod reassociate;
pub(crate) mod rotate;
pub(crate) mod unroll;
pub(crate) mod unswitch;

mod accesses;
mod promote;

use limpid_ir::{Block, Inst, Intrinsic, Opcode};
use limpid_observe::events::optimizer::{Remark, RemarkKind};

use crate::analysis::Shape;
use crate::body::{Body, Loc};
use crate::pipeline::Context;
use crate::transform::cfg;

/// How many levels of a nest are visited. Each costs a walk over all that is inside.
const MOST_LEVELS: usize = 8;

type Changed = bool;

/// Calls `visit` with each canonical loop. Loops that a visit makes are not visited.
pub fn for_each_loop<'p, 'o>(
    body: &mut Body<'p>,
    cx: &mut Context<'o>,
    visit: impl FnMut(&mut Body<'p>, &mut Context<'o>, &Shape) -> Changed,
) -> Changed {
    visit_levels(body, cx, MOST_LEVELS, visit)
}

/// As [`for_each_loop`], for those that hold no other loop.
pub fn for_each_innermost_loop<'p, 'o>(
    body: &mut Body<'p>,
    cx: &mut Context<'o>,
    mut visit: impl FnMut(&mut Body<'p>, &mut Context<'o>, &Shape) -> Changed,
) -> Changed {
    visit_levels(body, cx, 1, |body, cx, shape| shape.is_innermost && visit(body, cx, shape))
}

fn visit_levels<'p, 'o>(
    body: &mut Body<'p>,
    cx: &mut Context<'o>,
    levels: usize,
    mut visit: impl FnMut(&mut Body<'p>, &mut Context<'o>, &Shape) -> Changed,
) -> Changed {
    if !cx.flow.has_cycles() {
        return false;
    }
    let mut changed = canonical::canonicalize(body, &mut cx.flow);
    let mut heights = vec![0; cx.flow.loops().len()];
    let mut headers: Vec<(usize, u32, Block)> = Vec::with_capacity(heights.len());
    for id in cx.flow.loops() {
        let (height, header) = (heights[id.index()], cx.flow.header(id));
        if let Some(parent) = cx.flow.parent(id) {
            heights[parent.index()] = heights[parent.index()].max(height + 1);
        }
        headers.push((height, cx.flow.rpo_index(header), header));
    }
    headers.sort_unstable();
    let mut version = body.cfg_version();
    for level in headers.chunk_by(|first, second| first.0 == second.0).take(levels) {
        if body.cfg_version() != version {
            cfg::remove_unreachable(body, &mut cx.flow);
            canonical::canonicalize(body, &mut cx.flow);
            version = body.cfg_version();
        }
        for &(_, _, header) in level {
            let id = cx.flow.innermost(header).filter(|&id| cx.flow.header(id) == header);
            if let Some(shape) = id.and_then(|id| Shape::of(body, &cx.flow, id))
                && visit(body, cx, &shape)
            {
                changed = true;
            }
        }
    }
    changed
}

/// Makes a remark about a loop, at the line of its latch or else of its start.
pub fn remark(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    shape: &Shape,
    kind: RemarkKind,
    name: &'static str,
    write: impl FnOnce(&mut Remark),
) {
    if cx.wants_remarks() {
        let branch = body.terminator(shape.latch);
        let placed = std::iter::once(branch).chain(shape.insts(body)).find(|&inst| body.loc(inst) != Loc::NONE);
        cx.remark(body, placed.unwrap_or(branch), kind, name, write);
    }
}

/// About how many machine instructions a copy of `inst` adds.
pub fn size_of(body: &Body<'_>, inst: Inst) -> u32 {
    use Intrinsic::*;
    match body[inst].opcode {
        Opcode::PHI | Opcode::Trunc | Opcode::BitCast | Opcode::PtrToInt | Opcode::IntToPtr => 0,
        Opcode::Freeze | Opcode::ExtractValue | Opcode::Unreachable => 0,
        Opcode::GetElementPtr => u32::from(body.operand(inst, 1).as_const().is_none()),
        Opcode::Br => u32::from(body.operands(inst).len() > 1),
        Opcode::Switch => body.operands(inst).len() as u32 / 2,
        Opcode::Call | Opcode::Invoke => match body.intrinsic(inst) {
            Some(LifetimeStart | LifetimeEnd | Assume | DoNothing) => 0,
            Some(Memcpy | Memmove | Memset) | None => 1 + body.call_args(inst).len() as u32,
            Some(_) => 1,
        },
        _ => 1,
    }
}

/// Whether the loop does more than read memory and compute values. It may still run for ever.
pub fn has_effects(body: &Body<'_>, shape: &Shape) -> bool {
    let is_control = |inst: Inst| {
        matches!(body[inst].opcode, Opcode::Br | Opcode::Switch) || body.intrinsic(inst) == Some(Intrinsic::Assume)
    };
    shape.insts(body).any(|inst| !body.effects(inst).is_removable() && !is_control(inst))
}

/// Whether a block soon ends in `unreachable`, as one that reports a failed check does.
pub fn is_dead_end(body: &Body<'_>, block: Block) -> bool {
    const MOST_JUMPS: usize = 3;
    let next = |&block: &Block| match body[body.terminator(block)].opcode {
        Opcode::Invoke => body.successors(block).next(),
        _ => body.jump_target(block),
    };
    let mut path = std::iter::successors(Some(block), next).take(MOST_JUMPS + 1);
    path.any(|block| body[body.terminator(block)].opcode == Opcode::Unreachable)
}
