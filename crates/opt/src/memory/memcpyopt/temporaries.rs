//! Removes an `alloca` that is one side of a copy, by using the other side in its place.

use limpid_ir::{AttrKind, Block, Inst, InstFlags, Intrinsic, Opcode, TailKind, Type, Value};
use smallvec::SmallVec;

use super::{MOST_STEPS, alignment, before, leads_straight_on};
use crate::analysis::{Effects, Flow, Location, ParamFacts, is_dereferenceable, param_facts, strip_offset};
use crate::body::{At, Body};
use crate::pipeline::Context;

/// An `alloca` of which neither the address nor a pointer gets anywhere.
struct Temporary {
    alloca: Inst,
    size: u64,
    /// What accesses it, but for the copy, and whether that may write it.
    accesses: SmallVec<[(Inst, bool); 8]>,
    markers: SmallVec<[Inst; 4]>,
    offsets: SmallVec<[Inst; 8]>,
}

impl Temporary {
    fn of(body: &Body<'_>, pointer: Value, copy: Inst) -> Option<Temporary> {
        const MOST_USES: usize = 64;
        let alloca = body.def(pointer, Opcode::Alloca)?;
        let (accesses, markers, offsets) = Default::default();
        let mut temporary = Temporary { alloca, size: body.static_alloca_size(alloca)?, accesses, markers, offsets };
        let mut next = 0;
        while let Some(pointer) = if next == 0 { Some(alloca) } else { temporary.offsets.get(next - 1).copied() } {
            next += 1;
            for each in body.uses(pointer).filter(|each| each.user != copy) {
                let (user, index) = (each.user, body.operand_index(each));
                let count = temporary.accesses.len() + temporary.offsets.len() + temporary.markers.len();
                match (body[user].opcode, index) {
                    _ if count > MOST_USES || body[user].flags.contains(InstFlags::VOLATILE) => return None,
                    (Opcode::GetElementPtr, 0) if body[user].ty == Type::PTR => temporary.offsets.push(user),
                    (Opcode::Load, 0) | (Opcode::Store, 1) => temporary.accesses.push((user, index == 1)),
                    (Opcode::Call, _)
                        if matches!(body.intrinsic(user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) =>
                    {
                        temporary.markers.push(user);
                    }
                    (Opcode::Call | Opcode::Invoke, 1..) => {
                        let facts = param_facts(body, user, index - 1);
                        facts.contains(ParamFacts::NO_CAPTURE | ParamFacts::NO_ADDRESS).then_some(())?;
                        let may_write =
                            !facts.contains(ParamFacts::NO_WRITE) && body.effects(user).contains(Effects::WRITES_ARGS);
                        temporary.accesses.push((user, may_write));
                    }
                    _ => return None,
                }
            }
        }
        Some(temporary)
    }

    fn is_accessed_by(&self, inst: Inst) -> bool {
        self.accesses.iter().any(|access| access.0 == inst)
    }

    /// Puts `pointer`, which is defined at each access, in the `alloca`'s place.
    fn replace(self, body: &mut Body<'_>, copy: Inst, pointer: Value, first_access: Option<Inst>) {
        body.erase(copy);
        self.markers.iter().for_each(|&marker| body.erase(marker));
        for &(access, _) in &self.accesses {
            // Types and scopes that kept the two objects apart no longer do.
            body.retain_attachments(access, |kind, _| !is_alias_kind(kind));
            if body[access].opcode == Opcode::Call && body[access].tail_kind() == TailKind::Tail {
                body.update(access, |data| data.with_detail(TailKind::None as u8));
            }
        }
        if let Some(first) = first_access {
            self.offsets.iter().for_each(|&offset| body.move_to(offset, At::Before(first)));
        }
        // Its variables would show what the other object holds at other times.
        body.debug.forget_users(self.alloca);
        body.replace_and_erase(self.alloca, pointer);
    }

    /// Whether the pointers into it can all be computed anywhere.
    fn has_constant_offsets(&self, body: &Body<'_>) -> bool {
        self.offsets.iter().all(|&offset| body.operand(offset, 1).as_const().is_some())
    }
}

fn is_alias_kind(kind: u32) -> bool {
    use limpid_ir::metadata::kinds;
    matches!(kind, kinds::TBAA | kinds::TBAA_STRUCT | kinds::ALIAS_SCOPE | kinds::NOALIAS | kinds::INVARIANT_LOAD)
}

/// Returns whether the copy is gone.
pub(super) fn remove(body: &mut Body<'_>, cx: &mut Context<'_>, copy: Inst) -> bool {
    let &[to, from, size, _] = body.call_args(copy) else { return false };
    let Some(size) = body.as_int(size).filter(|_| strip_offset(body, to).0 != strip_offset(body, from).0) else {
        return false;
    };
    let [destination, source] =
        [to, from].map(|pointer| Temporary::of(body, pointer, copy).filter(|it| it.size == size));
    if let Some(destination) = &destination
        && destination.accesses.is_empty()
    {
        body.erase(copy);
        return true;
    }
    match (destination, source) {
        (Some(destination), Some(source)) if can_merge(body, &cx.flow, copy, &destination, &source) => {
            merge(body, copy, destination, source);
            true
        }
        (destination, source) => {
            destination.is_some_and(|it| read_source_instead(body, cx, copy, it))
                || source.is_some_and(|it| write_destination_instead(body, cx, copy, it))
        }
    }
}

/// Makes `pointer` as aligned as the temporary, if it is not yet and can be.
fn align_like(body: &mut Body<'_>, copy: Inst, index: usize, temporary: &Temporary) -> bool {
    let (wanted, (pointer, known)) = (body[temporary.alloca].align(), alignment(body, copy, index));
    let (base, offset) = strip_offset(body, pointer);
    let alloca = body.def(base, Opcode::Alloca).filter(|_| known < wanted && wanted.at_offset(offset as u64) == wanted);
    alloca.into_iter().for_each(|alloca| {
        body.update(alloca, |data| data.with_access(limpid_ir::Access::plain(wanted.max(data.align()))))
    });
    known >= wanted || alloca.is_some()
}

/// A temporary that only this copy writes is not needed while the source stays as it is.
fn read_source_instead(body: &mut Body<'_>, cx: &mut Context<'_>, copy: Inst, temporary: Temporary) -> bool {
    let source = Location::of_argument(body, copy, 1);
    let dominated = |inst: Inst| {
        let (from, to) = (body.block_of(copy), body.block_of(inst));
        if from == to { body.comes_before(copy, inst) } else { cx.flow.dominates(from, to) }
    };
    if temporary.accesses.iter().any(|&(inst, writes)| writes || !dominated(inst)) {
        return false;
    }
    let is_everywhere = source.pointer.as_inst().is_none_or(|inst| body[inst].opcode == Opcode::Argument);
    let is_unchanging = is_everywhere && source.is_constant(body);
    let stays_until = |inst: Inst| {
        let mut path = std::iter::once(inst).chain(before(body, inst));
        path.find(|&inst| inst == copy || cx.alias.may_write(body, inst, &source)) == Some(copy)
    };
    let is_kept = is_unchanging
        || (temporary.accesses.len() <= 8 && temporary.accesses.iter().map(|access| access.0).all(stays_until));
    // A copy out of it could come to overlap its own destination.
    let is_copied_out = temporary.accesses.iter().any(|access| body.intrinsic(access.0) == Some(Intrinsic::Memcpy));
    let is_placeable = is_everywhere || temporary.has_constant_offsets(body);
    if !(is_kept && is_placeable && (is_unchanging || !is_copied_out) && align_like(body, copy, 1, &temporary)) {
        return false;
    }
    let after = body.next(copy).filter(|_| !is_everywhere).map(|mut next| {
        while temporary.offsets.contains(&next) {
            next = body.next(next).expect("a terminator follows");
        }
        next
    });
    temporary.replace(body, copy, source.pointer, after);
    true
}

/// A temporary that is filled just before the copy, and not used after it, can be the destination from the start.
fn write_destination_instead(body: &mut Body<'_>, cx: &mut Context<'_>, copy: Inst, temporary: Temporary) -> bool {
    let destination = Location::of_argument(body, copy, 0);
    let mut left = temporary.accesses.len();
    let mut span: SmallVec<[Inst; 32]> = SmallVec::new();
    for inst in before(body, copy) {
        if left == 0 {
            break;
        }
        left -= temporary.accesses.iter().filter(|access| access.0 == inst).count();
        span.push(inst);
    }
    let Some(&first) = span.last().filter(|_| left == 0 && temporary.has_constant_offsets(body)) else { return false };
    // In a loop it could keep bytes from the last time round.
    let starts_afresh = cx.flow.innermost(body.block_of(copy)).is_none() && is_reducible(body, &cx.flow)
        || before(body, first).any(|inst| temporary.markers.contains(&inst));
    let (base, offset) = strip_offset(body, destination.pointer);
    let attrs = body.def(destination.object, Opcode::Argument).map(|arg| body.attrs().param(arg.0 as usize));
    let is_private = cx.alias.is_private(body, destination.object);
    let is_local = body.def(destination.object, Opcode::Alloca).is_some();
    let is_writable = is_local || attrs.is_some_and(|it| it.has(AttrKind::StructRet) || it.has(AttrKind::Writable));
    let is_whole_result = attrs.and_then(|it| it.ty(AttrKind::StructRet)).is_some_and(|ty| {
        u64::try_from(offset)
            .is_ok_and(|offset| base == destination.object && offset + temporary.size <= body.types().alloc_size(ty))
    });
    let is_there = is_writable
        && (is_whole_result || is_dereferenceable(body, destination.pointer, temporary.size, limpid_ir::Align::ONE));
    let is_unseen_on_unwind = is_local || attrs.is_some_and(|it| it.has(AttrKind::DeadOnUnwind));
    let mut start = None;
    for &inst in &span {
        let (effects, opcode) = (body.effects(inst), body[inst].opcode);
        if super::is_marker_of(body, inst, Intrinsic::LifetimeStart, destination.object) && start.is_none() {
            start = Some(inst);
            continue;
        }
        // If the copy may not be reached, no one must see that the destination was written early.
        let may_be_left =
            !effects.always_continues() || (opcode.is_terminator() && body.jump_target(body.block_of(inst)).is_none());
        let is_harmless = match opcode {
            Opcode::Invoke => {
                start.is_some()
                    || (!is_local
                        && is_unseen_on_unwind
                        && only_unwinds(body, inst)
                        && is_first_use(body, &cx.flow, destination.object, copy))
            }
            _ if opcode.is_terminator() => start.is_some() && leads_straight_on(body, body.block_of(inst)),
            _ => is_unseen_on_unwind,
        };
        if (may_be_left && !(is_there && is_private && is_harmless))
            || !cx.alias.mod_ref(body, inst, &destination).is_empty()
        {
            return false;
        }
    }
    if !starts_afresh || !cx.flow.dominates_inst(body, base, first) || !align_like(body, copy, 0, &temporary) {
        return false;
    }
    start.into_iter().for_each(|start| body.move_to(start, At::Before(first)));
    let pointer = body.before(first).offset(base, offset);
    temporary.replace(body, copy, pointer, Some(first));
    true
}

/// Whether no path from an `invoke`'s landing pad returns.
fn only_unwinds(body: &Body<'_>, invoke: Inst) -> bool {
    const MOST_BLOCKS: usize = 32;
    let mut blocks: SmallVec<[Block; 16]> = body.successors(body.block_of(invoke)).skip(1).collect();
    for next in 0..MOST_BLOCKS {
        let Some(&block) = blocks.get(next) else { return true };
        if body[body.terminator(block)].opcode == Opcode::Ret {
            break;
        }
        let new: SmallVec<[Block; 4]> =
            body.distinct_successors(block).into_iter().filter(|it| !blocks.contains(it)).collect();
        blocks.extend(new);
    }
    false
}

/// Whether nothing but what the copy dominates reads the object that an argument points to.
fn is_first_use(body: &Body<'_>, flow: &Flow, argument: Value, copy: Inst) -> bool {
    let mut pointers: SmallVec<[Inst; 8]> = argument.as_inst().into_iter().collect();
    let mut budget = MOST_STEPS;
    while let Some(pointer) = pointers.pop() {
        for user in body.users(pointer) {
            let is_write = body[user].opcode == Opcode::Store
                || (super::is_copy(body, user) && body.operand(user, 2) != pointer.into());
            budget = budget.saturating_sub(1);
            match body[user].opcode {
                _ if budget == 0 => return false,
                Opcode::GetElementPtr => pointers.push(user),
                _ if is_write || flow.dominates(body.block_of(copy), body.block_of(user)) => {}
                _ => return false,
            }
        }
    }
    true
}

fn is_reducible(body: &Body<'_>, flow: &Flow) -> bool {
    const MOST_BLOCKS: usize = 256;
    let is_natural = |block: Block| {
        body.predecessors(block)
            .iter()
            .all(|&from| flow.rpo_index(from) < flow.rpo_index(block) || flow.dominates(block, from))
    };
    !flow.has_cycles() || (flow.rpo().len() <= MOST_BLOCKS && flow.rpo().all(is_natural))
}

/// Whether the source is done with at the copy, and the destination is first used there.
fn can_merge(body: &Body<'_>, flow: &Flow, copy: Inst, destination: &Temporary, source: &Temporary) -> bool {
    const MOST_BLOCKS: usize = 64;
    let home = body.block_of(copy);
    let follows = |inst: Inst| {
        if body.block_of(inst) == home {
            body.comes_before(copy, inst)
        } else {
            flow.dominates(home, body.block_of(inst))
        }
    };
    let is_unchanged = destination.accesses.iter().all(|access| !access.1);
    // Round a loop, the next copy must not find the destination's changes in the source.
    let is_renewed = |&marker: &Inst| {
        let block = body.block_of(marker);
        let precedes = |inst: Inst| {
            if body.block_of(inst) == block {
                body.comes_before(marker, inst)
            } else {
                flow.dominates(block, body.block_of(inst))
            }
        };
        body.intrinsic(marker) == Some(Intrinsic::LifetimeStart)
            && flow.innermost(block) == flow.innermost(home)
            && source.accesses.iter().map(|access| access.0).chain([copy]).all(precedes)
    };
    if !destination.accesses.iter().all(|access| follows(access.0) && !source.is_accessed_by(access.0))
        || !is_reducible(body, flow)
        || !(is_unchanged || flow.innermost(home).is_none() || source.markers.iter().any(is_renewed))
    {
        return false;
    }
    let conflicts = || source.accesses.iter().filter(|access| access.1 || !is_unchanged).map(|access| access.0);
    let last = conflicts().map(|inst| flow.rpo_index(body.block_of(inst))).max().unwrap_or(0);
    let mut reached: SmallVec<[Block; 16]> = smallvec::smallvec![home];
    let mut next = 0;
    while let Some(&block) = reached.get(next).filter(|_| reached.len() <= MOST_BLOCKS) {
        next += 1;
        for successor in body.distinct_successors(block) {
            if (flow.rpo_index(block) + 1..=last).contains(&flow.rpo_index(successor)) && !reached.contains(&successor)
            {
                reached.push(successor);
            }
        }
    }
    let is_later =
        |inst: Inst| if body.block_of(inst) == home { follows(inst) } else { reached.contains(&body.block_of(inst)) };
    reached.len() <= MOST_BLOCKS && !conflicts().any(is_later)
}

fn merge(body: &mut Body<'_>, copy: Inst, destination: Temporary, source: Temporary) {
    let align = body[source.alloca].align().max(body[destination.alloca].align());
    body.update(source.alloca, |data| data.with_access(limpid_ir::Access::plain(align)));
    if body.first(Block::ENTRY) != source.alloca {
        body.move_to(source.alloca, At::Before(body.first(Block::ENTRY)));
    }
    source.markers.iter().for_each(|&marker| body.erase(marker));
    source.accesses.iter().for_each(|access| body.retain_attachments(access.0, |kind, _| !is_alias_kind(kind)));
    body.debug.forget_users(source.alloca);
    body.debug.replace(destination.alloca, source.alloca.into());
    destination.replace(body, copy, source.alloca.into(), None);
}
