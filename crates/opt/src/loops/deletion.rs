//! `loop-deletion`: removes a loop that has no effects, whose values are unused, and that must end.

use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;

use super::{for_each_loop, has_effects, properties, remark};
use crate::analysis::Shape;
use crate::analysis::evolution::Evolution;
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::cfg;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, visit)
}

fn visit(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    let Some(&first) = shape.exits.first() else { return false };
    let is_alike =
        |from| body.phis(first.to).all(|phi| body.incoming_value(phi, from) == body.incoming_value(phi, first.from));
    if !shape.is_innermost
        || !shape.exits.iter().all(|exit| exit.to == first.to && is_alike(exit.from))
        || has_effects(body, shape)
        || shape.insts(body).any(|inst| shape.is_used_outside(body, inst))
        || shape.blocks.iter().any(|&block| body.is_address_taken(block))
    {
        return false;
    }
    if !properties::must_progress(body, shape) && Evolution::new(body, &cx.flow, shape).max_count().is_none() {
        remark(body, cx, shape, RemarkKind::Missed, "MayNotEnd", |remark| {
            remark.text("loop without effects not deleted: it may not end");
        });
        return false;
    }
    remark(body, cx, shape, RemarkKind::Passed, "Invariant", |remark| {
        remark.text("Loop deleted because it is invariant");
    });
    cx.observer.add(Counter::NumLoopsDeleted, 1);
    let entry = body.terminator(shape.preheader);
    shape.blocks.iter().for_each(|&block| cfg::forget_assignments(body, block, entry));
    body.copy_incoming(first.to, first.from, shape.preheader);
    body.set_jump(shape.preheader, first.to);
    body.erase_blocks(&shape.blocks);
    true
}
