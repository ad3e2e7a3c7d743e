//! Scalar promotion, a part of `licm`: memory at an invariant address that only plain loads and stores touch is loaded
//! before the loop and kept in SSA values. The stores move to the exits if no one can tell; otherwise they stay.

use limpid_ir::metadata::kinds;
use limpid_ir::{AttrKind, Block, Inst, Opcode, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::accesses::Accesses;
use super::licm::Certainty;
use crate::analysis::{Effects, Location, Shape, is_dereferenceable, is_noalias_call};
use crate::body::{At, Body, Loc};
use crate::pipeline::Context;

const MOST_LOCATIONS: usize = 24;
const MOST_ACCESSES: usize = 64;
const MOST_EXITS: usize = 16;

/// The plain accesses of one type through one pointer.
struct Group {
    pointer: Value,
    store: Inst,
    /// In the loop's order.
    insts: SmallVec<[Inst; 4]>,
    /// One that runs whenever the loop is entered.
    certain: Option<Inst>,
    has_certain_store: bool,
}

pub(super) fn run(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape, accesses: &mut Accesses) -> bool {
    let mut groups = find_groups(body, cx, shape, accesses);
    groups.retain(|group| group.insts.len() <= MOST_ACCESSES);
    let mut changed = false;
    for group in &groups {
        changed |= try_promote(body, cx, shape, accesses, group);
    }
    changed
}

fn is_plain(body: &Body<'_>, inst: Inst) -> bool {
    matches!(body[inst].opcode, Opcode::Load | Opcode::Store) && body[inst].is_simple_access()
}

fn find_groups(body: &Body<'_>, cx: &mut Context<'_>, shape: &Shape, accesses: &Accesses) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let is_opaque = |inst| body.effects(inst).contains(Effects::WRITES_OTHER);
    let has_opaque_writer = accesses.writers().any(is_opaque);
    for store in accesses.writers().filter(|&inst| is_plain(body, inst) && body[inst].opcode == Opcode::Store) {
        let pointer = body.pointer_operand(store);
        if groups.len() < MOST_LOCATIONS
            && shape.is_invariant(body, pointer)
            && groups.iter().all(|group| group.pointer != pointer)
            && (!has_opaque_writer || cx.alias.is_private(body, crate::analysis::underlying_object(body, pointer)))
        {
            groups.push(Group { pointer, store, insts: SmallVec::new(), certain: None, has_certain_store: false });
        }
    }
    let mut certainty = Certainty::new();
    let blocks = if groups.is_empty() { &[][..] } else { &shape.blocks };
    for &block in blocks {
        certainty.enter(&cx.flow, shape, block);
        for inst in body.insts(block) {
            let is_member = |group: &&mut Group| {
                group.pointer == body.pointer_operand(inst)
                    && body.accessed_type(inst) == body.accessed_type(group.store)
            };
            if is_plain(body, inst)
                && let Some(group) = groups.iter_mut().find(is_member)
            {
                group.insts.push(inst);
                if certainty.is_certain() {
                    group.certain.get_or_insert(inst);
                    group.has_certain_store |= body[inst].opcode == Opcode::Store;
                }
            }
            certainty.pass(body, &cx.flow, shape, inst);
        }
    }
    groups
}

fn try_promote(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    shape: &Shape,
    accesses: &mut Accesses,
    group: &Group,
) -> bool {
    let ty = body.accessed_type(group.store);
    let tag = body.attachment(group.store, kinds::TBAA);
    let tag = tag.filter(|_| group.insts.iter().all(|&inst| body.attachment(inst, kinds::TBAA) == tag));
    let mut location = Location::new(body, group.pointer, Some(body.types().store_size(ty)));
    location.tbaa = tag;
    let align = group.insts.iter().map(|&inst| body[inst].align()).min().unwrap_or_default();
    let can_load =
        group.certain.is_some() || is_dereferenceable(body, group.pointer, body.types().store_size(ty), align);
    if !can_load || accesses.may_write(body, &mut cx.alias, &location, &group.insts) {
        return false;
    }
    let exits = shape.exit_blocks();
    let moves_stores = can_store_at_exits(body, cx, shape, accesses, group, location.object, &exits)
        && !accesses.may_read(body, &mut cx.alias, &location, &group.insts);
    let is_load = |body: &Body<'_>, inst: Inst| body[inst].opcode == Opcode::Load;
    if !moves_stores && !group.insts.iter().any(|&inst| is_load(body, inst)) {
        return false;
    }
    cx.remark(body, group.store, RemarkKind::Passed, "PromoteLoopAccessesToScalar", |remark| {
        remark.text(if moves_stores {
            "Moving accesses to memory location"
        } else {
            "Moving loads of memory location"
        });
        remark.text(" out of the loop");
    });
    cx.observer.add(Counter::NumLoadStorePromoted, 1);

    let mut builder = body.before_terminator(shape.preheader);
    builder.loc = Loc::NONE;
    let initial = builder.load(ty, group.pointer, align);
    body.attach(initial, kinds::TBAA, tag);
    cx.ssa.start(body, ty);
    cx.ssa.define(shape.preheader, initial.into());
    for &store in group.insts.iter().filter(|&&inst| !is_load(body, inst)) {
        cx.ssa.define(body.block_of(store), body.operand(store, 0));
    }
    let mut loads: SmallVec<[(Inst, Value); 4]> = SmallVec::new();
    let mut stored: Option<(Block, Value)> = None;
    for &inst in &group.insts {
        let block = body.block_of(inst);
        match stored.filter(|it| it.0 == block) {
            _ if !is_load(body, inst) => stored = Some((block, body.operand(inst, 0))),
            Some((_, value)) => loads.push((inst, value)),
            None => loads.push((inst, cx.ssa.value_at_start(body, block))),
        }
    }
    for &exit in exits.iter().filter(|_| moves_stores) {
        let value = cx.ssa.value_at_start(body, exit);
        let mut builder = body.append_to(exit, Loc::NONE);
        builder.at = At::Before(builder.body.insertion_point(exit));
        let store = builder.store(value, group.pointer, align);
        body.attach(store, kinds::TBAA, tag);
    }
    // A variable that lives there would show what it held before the loop.
    if let Some(alloca) = body.def(location.object, Opcode::Alloca).filter(|_| moves_stores) {
        body.debug.forget_users(alloca);
    }
    // Last first, since a load's value may be an earlier load.
    loads.iter().rev().for_each(|&(load, value)| body.replace_all_uses(load, value));
    let gone: SmallVec<[Inst; 4]> =
        group.insts.iter().copied().filter(|&it| moves_stores || is_load(body, it)).collect();
    accesses.remove(&gone);
    gone.into_iter().for_each(|inst| body.erase(inst));
    cx.alias.forget();
    true
}

/// Whether a store at each exit adds none that another thread could race with, and none is missed by unwinding or
/// by a `longjmp`.
fn can_store_at_exits(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    shape: &Shape,
    accesses: &Accesses,
    group: &Group,
    object: Value,
    exits: &[Block],
) -> bool {
    let is_dedicated = |&exit: &Block| body.predecessors(exit).iter().all(|&from| shape.contains(from));
    let is_local = body.def(object, Opcode::Alloca).is_some();
    let is_new = is_local || object.as_inst().is_some_and(|inst| is_noalias_call(body, inst));
    if exits.is_empty()
        || exits.len() > MOST_EXITS
        || !exits.iter().all(is_dedicated)
        || (accesses.effects.contains(Effects::MAY_UNWIND) && !is_local)
        || (accesses.may_jump_out && !is_new)
    {
        return false;
    }
    let precedes_exits = |&inst: &Inst| {
        body[inst].opcode == Opcode::Store && exits.iter().all(|&exit| cx.flow.dominates(body.block_of(inst), exit))
    };
    let is_writable = |inst: Inst| match body[inst].opcode {
        Opcode::Argument => body.attrs().param(inst.0 as usize).has(AttrKind::Writable),
        _ => is_local || is_noalias_call(body, inst),
    };
    group.has_certain_store
        || group.insts.iter().any(precedes_exits)
        || (object.as_inst().is_some_and(is_writable) && cx.alias.is_private(body, object))
}
