//! Branches and landing pads.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, InstData, Value};
use limpid_mir::MBlock;
use limpid_target::Error;
use smallvec::SmallVec;

use super::blocks::start_of;
use super::{Builder, Result, aggregates};
use crate::prepare::{Logic, Placement};
use crate::{Op, Vals, Vt};

/// The `!prof` weights of a terminator, one for each of its `count` successors and none of them 0.
pub fn branch_weights(cx: &Builder, inst: Inst, count: usize) -> Option<SmallVec<[u32; 2]>> {
    let module = cx.scope.module;
    let attachment = cx.function.attachments_of(inst).iter().find(|it| it.kind == kinds::PROF)?;
    let mut elements = module.metadata.node(attachment.node).elements();
    elements.next()?.as_string().filter(|&kind| kind == b"branch_weights")?;
    let weights: SmallVec<[u32; 2]> =
        elements.filter_map(|it| module.metadata_int(it)).map(|it| it.clamp(1, u32::MAX.into()) as u32).collect();
    (weights.len() == count).then_some(weights)
}

/// Branches on a condition, with a branch for each test that is merged into it.
pub fn branch_on(
    cx: &mut Builder,
    condition: Value,
    [if_true, if_false]: [MBlock; 2],
    [yes, no]: [u32; 2],
) -> Result<()> {
    let merged = condition.as_inst().filter(|&inst| cx.prepared.placement(inst).contains(Placement::MERGED));
    // Each of two tests is taken to decide half of the cases that one test alone can.
    let (first, second, rest) = match merged.and_then(|inst| Logic::of(cx.scope, inst)) {
        None => {
            let condition = cx.value(condition)?;
            return cx.branch(condition, [if_true, if_false], [yes, no]);
        }
        Some(Logic::Not(inner)) => return branch_on(cx, inner, [if_false, if_true], [no, yes]),
        Some(Logic::Or(first, second)) => {
            let rest = cx.new_block();
            let half = yes.div_ceil(2);
            ((first, [if_true, rest], [half, half.saturating_add(no)]), (second, [half, no]), rest)
        }
        Some(Logic::And(first, second)) => {
            let rest = cx.new_block();
            let half = no.div_ceil(2);
            ((first, [rest, if_false], [half.saturating_add(yes), half]), (second, [yes, half]), rest)
        }
    };
    branch_on(cx, first.0, first.1, first.2)?;
    cx.start_block(rest);
    branch_on(cx, second.0, [if_true, if_false], second.1)
}

pub fn indirect_branch(cx: &mut Builder, address: Value, targets: &[Value]) -> Result<()> {
    let mut targets: Vec<Block> = targets.iter().map(|target| target.to_block()).collect();
    targets.sort_unstable();
    targets.dedup();
    for target in targets {
        cx.machine[start_of(target)].address_taken = Some(target);
        cx.add_edge(start_of(target), 0);
    }
    let address = cx.value(address)?;
    cx.end_with(Op::BRIND, Some(address), 0)
}

pub fn landing_pad(cx: &mut Builder, inst: Inst, data: &InstData) -> Result<()> {
    cx.machine[cx.mblock].landing_pad = Some(cx.machine.exceptions.add_landing_pad(cx.scope, inst, 0));
    if !cx.prepared.is_used(inst) {
        return Ok(());
    }
    let types = cx.leaf_types(data.ty)?;
    if types.len() > 2 || !types.iter().all(|vt| vt.is_small_int()) {
        return Err(Error::unsupported("a landingpad whose value is not a pointer and a selector"));
    }
    let registers = cx.lowering.exception_registers();
    let receive = |(vt, register): (Vt, _)| {
        let value = cx.read_physical(register, if vt == Vt::I32 { vt } else { Vt::I64 });
        cx.dag.zext_or_trunc(value, vt)
    };
    let leaves: Vals = types.into_iter().zip(registers).map(receive).collect();
    aggregates::define_leaves(cx, inst, &leaves);
    Ok(())
}
