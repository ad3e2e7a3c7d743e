//! `licm`: hoists what is invariant to the preheader, sinks what only the exits need, and keeps memory that the loop
//! alone accesses in SSA values.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Opcode, Type};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::accesses::Accesses;
use super::{for_each_loop, promote};
use crate::analysis::{Effects, Flow, Location, Shape, is_movable, is_pure, is_speculatable};
use crate::body::{At, Body};
use crate::pipeline::Context;

/// In a loop of more blocks, such as an interpreter's, most run seldom, and hoisting from them only costs registers.
const MOST_BLOCKS_TO_SPECULATE: usize = 80;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_loop(body, cx, |body, cx, shape| {
        let mut accesses = Accesses::of(body, shape);
        sink(body, cx, shape) | hoist(body, cx, shape, &mut accesses) | promote::run(body, cx, shape, &mut accesses)
    })
}

/// Follows a walk through a loop's blocks in order, and says what is certain to run once the loop is entered.
pub(super) struct Certainty {
    /// Nothing so far can leave the loop, or stay in an inner one.
    is_unbroken: bool,
    is_on_every_path: bool,
}

impl Certainty {
    pub fn new() -> Certainty {
        Certainty { is_unbroken: true, is_on_every_path: true }
    }

    pub fn enter(&mut self, flow: &Flow, shape: &Shape, block: Block) {
        self.is_on_every_path = flow.dominates(block, shape.latch);
    }

    pub fn is_certain(&self) -> bool {
        self.is_unbroken && self.is_on_every_path
    }

    pub fn pass(&mut self, body: &Body<'_>, flow: &Flow, shape: &Shape, inst: Inst) {
        if self.is_unbroken {
            let block = body.block_of(inst);
            let goes_on = |to: Block| shape.contains(to) && flow.rpo_index(to) > flow.rpo_index(block);
            self.is_unbroken = body.effects(inst).always_continues()
                && (!body[inst].opcode.is_terminator() || body.successors(block).all(goes_on));
        }
    }
}

fn hoist(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, accesses: &mut Accesses) -> bool {
    let entry = body.terminator(shape.preheader);
    let mut certainty = Certainty::new();
    let mut count = 0;
    for &block in &shape.blocks {
        certainty.enter(&cx.flow, shape, block);
        let may_speculate = certainty.is_on_every_path || shape.blocks.len() <= MOST_BLOCKS_TO_SPECULATE;
        // What is still in an inner loop could not leave even that.
        let is_candidate = may_speculate && cx.flow.innermost(block) == Some(shape.id);
        if !is_candidate && !certainty.is_unbroken {
            continue;
        }
        let mut cursor = body.cursor(block);
        while let Some(inst) = cursor.next(body) {
            if is_candidate && can_hoist(body, cx, shape, accesses, inst, certainty.is_certain()) {
                cx.remark(body, inst, RemarkKind::Passed, "Hoisted", |remark| {
                    remark.text("hoisting ").arg("Inst", body[inst].opcode.spelling());
                });
                if certainty.is_certain() {
                    body.move_to(inst, At::Before(entry));
                    body.forget_line(inst);
                } else {
                    body.speculate(inst, entry);
                }
                count += 1;
            } else {
                certainty.pass(body, &cx.flow, shape, inst);
            }
        }
    }
    cx.observer.add(Counter::NumInvariantsHoisted, count);
    count > 0
}

fn can_hoist(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    shape: &Shape,
    accesses: &mut Accesses,
    inst: Inst,
    is_certain: bool,
) -> bool {
    let (effects, opcode) = (body.effects(inst), body[inst].opcode);
    // If it would never return, that shows a little earlier, with nothing written meanwhile.
    let may_hang = is_certain && opcode == Opcode::Call && !accesses.effects.may_write();
    if !(if may_hang { effects - Effects::MAY_NOT_RETURN } else { effects }).is_removable()
        || !is_movable(body, inst)
        || !body.operands(inst).iter().all(|&operand| shape.is_invariant(body, operand))
    {
        return false;
    }
    let explain = |cx: &mut Context<'_>, name, why: &str| {
        if opcode == Opcode::Load {
            cx.remark(body, inst, RemarkKind::Missed, name, |remark| {
                remark.text("failed to move load with loop-invariant address because ").text(why);
            });
        }
        false
    };
    if !is_certain && !is_speculatable(body, inst) {
        return explain(cx, "LoadWithLoopInvariantAddressCondExecuted", "it is conditionally executed");
    }
    let is_unchanged = match opcode {
        _ if !effects.may_read() => true,
        Opcode::Load if body.attachment(inst, kinds::INVARIANT_LOAD).is_some() => true,
        Opcode::Load => !accesses.may_write(body, &mut cx.alias, &Location::of_access(body, inst), &[]),
        _ if !accesses.effects.may_write() => true,
        Opcode::Call if effects == Effects::READS_ARGS => {
            let mut args = body.call_args(inst).iter().enumerate();
            args.all(|(index, &arg)| match body.ty(arg) {
                Type::PTR => !accesses.may_write(body, &mut cx.alias, &Location::of_argument(body, inst, index), &[]),
                ty => !body.types().is_pointer(body.types().scalar(ty)),
            })
        }
        _ => false,
    };
    is_unchanged || explain(cx, "LoadWithLoopInvariantAddressInvalidated", "the loop may invalidate its value")
}

/// Moves each pure instruction whose uses all follow one exit to that exit.
fn sink(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> bool {
    const MOST_EXITS: usize = 8;
    let mut exits: SmallVec<[Block; 4]> = shape.exit_blocks();
    exits.retain(|exit| body.predecessors(*exit).iter().all(|&from| shape.contains(from)));
    exits.truncate(MOST_EXITS);
    let mut changed = false;
    for &block in shape.blocks.iter().rev().filter(|_| !exits.is_empty()) {
        let mut previous = body.previous(body.terminator(block)).filter(|_| cx.flow.innermost(block) == Some(shape.id));
        while let Some(inst) = previous {
            previous = body.previous(inst);
            let Some(first) = body.uses(inst).next().map(|each| body.use_block(each)) else { continue };
            if first == block || shape.contains(first) || !is_pure(body, inst) || !is_movable(body, inst) {
                continue;
            }
            let serves = |&&exit: &&Block| body.uses(inst).all(|each| cx.flow.dominates(exit, body.use_block(each)));
            if let Some(&exit) = exits.iter().find(serves) {
                cx.remark(body, inst, RemarkKind::Passed, "InstSunk", |remark| {
                    remark.text("sinking ").arg("Inst", body[inst].opcode.spelling());
                });
                body.move_to(inst, At::Before(body.insertion_point(exit)));
                body.forget_line(inst);
                changed = true;
            }
        }
    }
    changed
}
