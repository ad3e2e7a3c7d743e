//! `tailcallelim`: makes a loop of tail recursion, and marks `tail` the calls that cannot see the caller's frame.

use limpid_ir::{AttrKind, Block, Inst, InstFlags, Intrinsic, Opcode, TailKind, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use crate::analysis::{Effects, ParamFacts, param_facts};
use crate::body::{At, Body};
use crate::pipeline::Context;
use crate::transform::cfg;

/// The calls that are given pointers into the frame; `None` if any call may come by one.
fn frame_users(body: &Body<'_>) -> Option<Vec<Inst>> {
    let is_copy = |arg: &Inst| body.attrs().param(arg.0 as usize).has(AttrKind::ByVal);
    let mut pointers: Vec<Inst> = body.args().filter(is_copy).collect();
    for inst in body.blocks().flat_map(|block| body.insts(block)) {
        match body[inst].opcode {
            Opcode::Alloca => pointers.push(inst),
            Opcode::Call | Opcode::Invoke if body.effects(inst).contains(Effects::NO_DUPLICATE) => return None,
            Opcode::Call
                if matches!(
                    body.intrinsic(inst),
                    Some(Intrinsic::FrameAddress | Intrinsic::AddressOfReturnAddress | Intrinsic::VaStart)
                ) =>
            {
                return None;
            }
            _ => {}
        }
    }
    let (mut users, mut merges) = (Vec::new(), rustc_hash::FxHashSet::default());
    while let Some(pointer) = pointers.pop() {
        for each in body.uses(pointer) {
            match (body[each.user].opcode, body.operand_index(each)) {
                (Opcode::Load | Opcode::ICmp, _) | (Opcode::Store, 1) => {}
                (Opcode::GetElementPtr, _) => pointers.push(each.user),
                (Opcode::PHI | Opcode::Select, _) => pointers.extend(merges.insert(each.user).then_some(each.user)),
                (Opcode::Call | Opcode::Invoke, index @ 1..)
                    if param_facts(body, each.user, index - 1).contains(ParamFacts::NO_CAPTURE) =>
                {
                    users.push(each.user);
                }
                _ => return None,
            }
        }
    }
    users.sort_unstable();
    Some(users)
}

fn is_plain_call(body: &Body<'_>, inst: Inst) -> bool {
    body[inst].opcode == Opcode::Call
        && matches!(body[inst].tail_kind(), TailKind::None | TailKind::Tail)
        && !body[inst].flags.contains(InstFlags::HAS_BUNDLES)
}

fn forbids_tail_calls(body: &Body<'_>) -> bool {
    body.attrs().function().string("disable-tail-calls") == Some(b"true")
}

/// `tail-call-marking`. It comes last, since later passes would have to keep the marks true.
pub fn mark(body: &mut Body<'_>, _: &mut Context<'_>) -> bool {
    let is_candidate = |&inst: &Inst| {
        let is_real = || {
            body.intrinsic(inst)
                .is_none_or(|it| matches!(it, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
        };
        is_plain_call(body, inst)
            && body[inst].tail_kind() == TailKind::None
            && is_real()
            && body.call(inst).inline_asm().is_none()
    };
    let is_code =
        |&inst: &Inst| !body.intrinsic(inst).is_some_and(Intrinsic::is_marker) && !body[inst].opcode.is_pure();
    let last_calls = body.blocks().filter_map(|block| body.insts_backwards(block).skip(1).find(is_code));
    let calls: Vec<Inst> = last_calls.filter(is_candidate).collect();
    let Some(users) = (!calls.is_empty() && !forbids_tail_calls(body)).then(|| frame_users(body)).flatten() else {
        return false;
    };
    let calls: Vec<Inst> = calls.into_iter().filter(|call| users.binary_search(call).is_err()).collect();
    calls.iter().for_each(|&call| body.update(call, |data| data.with_detail(TailKind::Tail as u8)));
    !calls.is_empty()
}

/// A call of the function itself whose result is returned, perhaps after one associative operation.
struct Recursion {
    call: Inst,
    accumulator: Option<Inst>,
}

fn recursion(body: &Body<'_>, block: Block) -> Option<Recursion> {
    let is_code =
        |&inst: &Inst| body.intrinsic(inst) != Some(Intrinsic::LifetimeEnd) && body[inst].opcode != Opcode::PHI;
    let mut backwards = body.insts_backwards(block).skip(1).filter(is_code);
    let last = backwards.next()?;
    let accumulator =
        matches!(body[last].opcode, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor).then_some(last);
    let call = if accumulator.is_some() { backwards.next()? } else { last };
    let is_self_call =
        is_plain_call(body, call) && body.call(call).decl.is_some() && body.call(call).global == Some(body.id());
    let exit = body.jump_target(block).unwrap_or(block);
    let ret = Some(body.terminator(exit)).filter(|&ret| is_self_call && body[ret].opcode == Opcode::Ret)?;
    let is_direct = exit == block || body.insts(exit).find(is_code) == Some(ret);
    let returned =
        body.operands(ret).first().map(|&value| if exit == block { value } else { body.translate(value, exit, block) });
    let is_returned = returned.map_or(accumulator.is_none(), |value| value == last.into());
    let is_accumulated = accumulator.is_none_or(|it| body.only_user(call) == Some(it));
    (is_direct && is_returned && is_accumulated).then_some(Recursion { call, accumulator })
}

pub fn eliminate_recursion(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if !body.has_any(Opcode::Call) {
        return false;
    }
    let mut found: SmallVec<[Recursion; 2]> = body.blocks().filter_map(|block| recursion(body, block)).collect();
    let special =
        AttrKind::ByVal.bit() | AttrKind::InAlloca.bit() | AttrKind::Preallocated.bit() | AttrKind::SwiftError.bit();
    if found.is_empty()
        || body.module.function_type(body.id()).variadic
        || body.attrs().value_kinds() & special != 0
        || !body.program.has_known_definition(body.id())
        || forbids_tail_calls(body)
    {
        return false;
    }
    let all = || body.blocks().flat_map(|block| body.insts(block));
    let is_awkward = |inst: Inst| match body[inst].opcode {
        Opcode::Alloca => body.static_alloca_size(inst).is_none(),
        Opcode::Call => body[inst].tail_kind() == TailKind::MustTail,
        _ => false,
    };
    let Some(users) = frame_users(body).filter(|_| !all().any(is_awkward)) else { return false };
    let opcode = found.iter().find_map(|it| Some(body[it.accumulator?].opcode));
    found.retain(|it| {
        users.binary_search(&it.call).is_err() && it.accumulator.is_none_or(|it| Some(body[it].opcode) == opcode)
    });
    for each in &found {
        cx.observer.count(Counter::NumEliminated);
        cx.remark(body, each.call, RemarkKind::Passed, "tailcall-recursion", |remark| {
            _ = remark.text("transforming tail recursion into loop")
        });
    }
    if !found.is_empty() {
        make_loop(body, &found, opcode);
    }
    !found.is_empty()
}

fn make_loop(body: &mut Body<'_>, recursions: &[Recursion], opcode: Option<Opcode>) {
    let header = cfg::split_before(body, body.first(Block::ENTRY));
    for alloca in body.insts(header).filter(|&inst| body[inst].opcode == Opcode::Alloca).collect::<Vec<_>>() {
        body.move_to(alloca, At::Before(body.terminator(Block::ENTRY)));
    }
    // What `noalias` promises for one call does not hold across all of them.
    for inst in body.blocks().flat_map(|block| body.insts(block)).collect::<Vec<_>>() {
        body.retain_attachments(inst, |kind, _| {
            !matches!(kind, limpid_ir::metadata::kinds::ALIAS_SCOPE | limpid_ir::metadata::kinds::NOALIAS)
        });
    }
    let phi_for = |body: &mut Body<'_>, first: Value| {
        let phi = body.insert_phi(header, body.ty(first));
        first.as_inst().into_iter().for_each(|arg| body.replace_all_uses(arg, phi.into()));
        body.add_incoming(phi, first, Block::ENTRY);
        phi
    };
    let phis: SmallVec<[Inst; 8]> = body.args().map(|arg| phi_for(body, arg.into())).collect();
    let total = opcode.map(|opcode| {
        let identity = match opcode {
            Opcode::Mul => 1,
            Opcode::And => -1,
            _ => 0,
        };
        let identity = body.signed_int(body.module.function_type(body.id()).result, identity);
        (opcode, phi_for(body, identity))
    });
    for &Recursion { call, accumulator } in recursions {
        let block = body.block_of(call);
        phis.iter().enumerate().for_each(|(index, &phi)| body.add_incoming(phi, body.operand(call, index + 1), block));
        body.set_jump(block, header);
        if let Some((_, total)) = total {
            // Both get other values than the source gives them.
            accumulator.into_iter().chain([call]).for_each(|inst| body.debug.forget_users(inst));
            body.replace_all_uses(call, total.into());
            accumulator.into_iter().for_each(|accumulator| body.drop_poison_flags(accumulator));
            body.add_incoming(total, accumulator.unwrap_or(total).into(), block);
        }
        body.erase(call);
    }
    let Some((opcode, total)) = total else { return };
    for ret in body
        .blocks()
        .map(|block| body.terminator(block))
        .filter(|&last| body[last].opcode == Opcode::Ret)
        .collect::<Vec<_>>()
    {
        let value = body.operand(ret, 0);
        let result = body.before(ret).binary(opcode, total.into(), value);
        body.set_operand(ret, 0, result);
    }
}
