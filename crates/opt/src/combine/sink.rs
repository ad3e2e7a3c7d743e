//! `sink`: moves an instruction into the one successor that needs it, so that the other paths are spared it.

use limpid_ir::{Block, Inst, Opcode};

use crate::analysis::{Effects, is_movable};
use crate::body::{At, Body};
use crate::pipeline::Context;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let mut changed = false;
    for block in cx.flow.rpo().rev() {
        let has_choice = body.successors(block).nth(1).is_some();
        if !has_choice || body.successors(block).all(|successor| body.only_predecessor(successor).is_none()) {
            continue;
        }
        let mut is_memory_changed = false;
        let mut next = Some(body.terminator(block));
        while let Some(inst) = next {
            next = body.previous(inst);
            let effects = body.effects(inst);
            let can_move = effects.is_empty() || (Effects::READS.contains(effects) && !is_memory_changed);
            is_memory_changed |= effects.may_write();
            if let Some(target) = can_move.then(|| only_needed_in(body, inst, block)).flatten() {
                sink(body, inst, target);
                changed = true;
            }
        }
    }
    changed
}

/// The block that has all the uses of `inst`, if only `block` leads to it.
fn only_needed_in(body: &Body<'_>, inst: Inst, block: Block) -> Option<Block> {
    let mut blocks = body.uses(inst).map(|each| body.use_block(each));
    let target = blocks.next().filter(|&target| target != block && body.only_predecessor(target) == Some(block))?;
    // A pair from a call is taken apart where it arrives, in registers.
    let is_worth = is_movable(body, inst) && body[inst].opcode != Opcode::ExtractValue;
    (is_worth && blocks.all(|other| other == target)).then_some(target)
}

fn sink(body: &mut Body<'_>, inst: Inst, target: Block) {
    body.move_to(inst, At::Before(body.insertion_point(target)));
    body.forget_records_outside(inst, |block| block == target);
}
