//! Replaces a call that only reads memory with an equal one before it, if nothing is written between.

use limpid_ir::{Block, Inst, InstFlags, Opcode, Type};
use limpid_observe::Counter;
use smallvec::SmallVec;

use crate::analysis::Effects;
use crate::body::Body;
use crate::pipeline::Context;

/// How many calls are remembered at a time.
const MOST_CALLS: usize = 8;

pub(super) fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if body.properties().count(Opcode::Call) < 2 {
        return false;
    }
    let mut available: SmallVec<[Inst; MOST_CALLS]> = SmallVec::new();
    let mut previous: Option<Block> = None;
    let mut count = 0;
    for block in cx.flow.rpo() {
        if body.only_predecessor(block) != previous.replace(block) {
            available.clear();
        }
        let mut cursor = body.cursor(block);
        while let Some(inst) = cursor.next(body) {
            let effects = body.effects(inst);
            if effects.may_write() {
                available.clear();
            }
            if body[inst].opcode != Opcode::Call || !is_repeatable(body, inst) {
                continue;
            }
            let is_same = |&&earlier: &&Inst| {
                body.operands(earlier) == body.operands(inst)
                    && (body[earlier].ty, body[earlier].attrs()) == (body[inst].ty, body[inst].attrs())
            };
            if let Some(&earlier) = available.iter().find(is_same) {
                body.intersect(earlier, inst);
                body.replace_and_erase(inst, earlier.into());
                count += 1;
            } else if available.len() < MOST_CALLS {
                available.push(inst);
            }
        }
    }
    cx.observer.add(Counter::NumCSE, count);
    count > 0
}

/// Whether a second such call gives what the first gave. That it returned once shows that it will again.
fn is_repeatable(body: &Body<'_>, call: Inst) -> bool {
    let allowed = Effects::READS | Effects::MAY_NOT_RETURN | Effects::MAY_UNWIND;
    allowed.contains(body.effects(call))
        && !matches!(body[call].ty, Type::VOID | Type::TOKEN)
        && !body[call].flags.contains(InstFlags::HAS_BUNDLES)
        && body.intrinsic(call).is_none()
        && body.call(call).inline_asm().is_none()
}
