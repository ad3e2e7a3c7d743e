//! Branches that cost more than the code that they skip: they become `select`s, or join their conditions.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, InstFlags, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::stores::FinalStores;
use crate::analysis::{is_movable, is_speculatable};
use crate::body::Body;
use crate::transform::{cfg, weights};

/// What the instructions of both arms, and the `select`s beyond the first, may cost together.
const BUDGET: u32 = 4;
const MOST_SELECTS: usize = 3;

/// What it costs to run a block's instructions needlessly, but for those that are `spared`; `None` if that is wrong or dear.
fn speculation_cost(body: &Body<'_>, block: Block, spared: &[Inst]) -> Option<u32> {
    use Intrinsic::*;
    const MOST_INSTRUCTIONS: usize = 8;
    let cost = |(index, inst): (usize, Inst)| match body[inst].opcode {
        _ if inst == body.terminator(block) || spared.contains(&inst) => Some(0),
        _ if index == MOST_INSTRUCTIONS || !is_speculatable(body, inst) => None,
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem | Opcode::FDiv | Opcode::FRem => None,
        Opcode::Call => {
            matches!(body.intrinsic(inst), Some(SMax | SMin | UMax | UMin | Abs | Fabs | Fshl | Bswap)).then_some(1)
        }
        Opcode::Trunc
        | Opcode::PtrToInt
        | Opcode::IntToPtr
        | Opcode::BitCast
        | Opcode::Freeze
        | Opcode::ExtractValue => Some(0),
        Opcode::Load | Opcode::Mul | Opcode::FAdd | Opcode::FSub | Opcode::FMul => Some(2),
        Opcode::FPToSI | Opcode::FPToUI | Opcode::SIToFP | Opcode::UIToFP => Some(3),
        _ => Some(1),
    };
    body.insts(block).enumerate().map(cost).sum()
}

/// Where `block` leads, if it is an arm: entered from one block alone, and left by a jump.
fn arm_target(body: &Body<'_>, block: Block) -> Option<Block> {
    body.only_predecessor(block).filter(|_| !body.is_address_taken(block)).and(body.jump_target(block))
}

/// Moves all but an arm's terminator and final store to the end of `to`. What its debug records said is unknown from
/// there on.
fn hoist(body: &mut Body<'_>, arm: Block, to: Block) {
    while body.first(arm) != body.terminator(arm) && body[body.first(arm)].opcode != Opcode::Store {
        body.speculate(body.first(arm), body.terminator(to));
    }
    cfg::forget_assignments(body, arm, body.terminator(to));
}

/// Makes `select`s of the triangle or diamond that starts in `block`.
pub(super) fn convert_to_selects(body: &mut Body<'_>, block: Block) -> bool {
    let Some((condition, if_true, if_false)) = body.conditional_branch(block) else { return false };
    // For each side, the block from which it enters the join.
    let (join, sides) = match (arm_target(body, if_true), arm_target(body, if_false)) {
        _ if if_true == if_false => return false,
        (Some(first), Some(second)) if first == second => (first, [if_true, if_false]),
        (Some(join), _) if join == if_false => (join, [if_true, block]),
        (_, Some(join)) if join == if_true => (join, [block, if_false]),
        _ => return false,
    };
    let arms: SmallVec<[Block; 2]> = sides.into_iter().filter(|&side| side != block).collect();
    let stores = FinalStores::find(body, block, sides);
    let spared = stores.as_ref().map_or(&[][..], |stores| &stores.0);
    let Some(cost) = arms.iter().map(|&arm| speculation_cost(body, arm, spared)).sum::<Option<u32>>() else {
        return false;
    };
    if body.predecessors(join).len() > super::MOST_PREDECESSORS {
        return false;
    }
    let differing =
        body.phis(join).map(|phi| (phi, sides.map(|side| body.incoming_value(phi, side)))).filter(|(_, [a, b])| a != b);
    let differing: SmallVec<[(Inst, [Value; 2]); MOST_SELECTS]> = differing.take(MOST_SELECTS + 1).collect();
    let branch = body.terminator(block);
    let is_unpredictable = body.attachment(branch, kinds::UNPREDICTABLE).is_some();
    let selects = differing.len() + usize::from(stores.is_some());
    let is_dear = cost + selects.saturating_sub(1) as u32 > if is_unpredictable { 3 * BUDGET } else { BUDGET };
    let is_predictable = (stores.is_some() || (cost > 0 && selects > 0)) && weights::bias(body, branch).is_some();
    let is_awkward =
        |(phi, _): &(Inst, _)| body.types().is_aggregate(body[*phi].ty) || body[*phi].ty == limpid_ir::Type::TOKEN;
    if selects > MOST_SELECTS || is_dear || is_predictable || differing.iter().any(is_awkward) {
        return false;
    }
    arms.iter().for_each(|&arm| hoist(body, arm, block));
    if let Some(stores) = stores {
        stores.merge(body, branch, &arms);
    }
    if arms.len() == 2 {
        body.copy_incoming(join, if_true, block);
    }
    for (phi, [first, second]) in differing {
        let limit = body.inst_limit();
        let select = body.before(branch).select(condition, first, second);
        if let Some(select) = select.as_inst().filter(|select| select.0 as usize >= limit) {
            let kept = body.attachments(branch).filter(|it| matches!(it.0, kinds::PROF | kinds::UNPREDICTABLE));
            body.set_attachments(select, kept.collect::<SmallVec<[_; 2]>>());
            let flags = body[phi].flags & InstFlags::FAST;
            body.update(select, |data| data.with_flags(flags));
        }
        body.set_operand(phi, body.incoming_index(phi, block).expect("it has an entry"), select);
    }
    let loop_id = arms.iter().find_map(|&arm| body.attachment(body.terminator(arm), kinds::LOOP));
    body.set_jump(block, join);
    if loop_id.is_some() {
        body.attach(branch, kinds::LOOP, loop_id);
    }
    body.erase_blocks(&arms);
    body.erase_if_dead(condition);
    true
}

/// The value that a condition compares with a constant, seen through an added constant.
fn tested_value(body: &Body<'_>, condition: Value) -> Option<Value> {
    let with_constant = |value, opcode| {
        body.def(value, opcode).filter(|&it| body.operand(it, 1).as_const().is_some()).map(|it| body.operand(it, 0))
    };
    let tested = with_constant(condition, Opcode::ICmp)?;
    Some(with_constant(tested, Opcode::Add).unwrap_or(tested))
}

/// Whether two conditions compare one integer with constants, or the same two floats.
fn may_be_one_test(body: &Body<'_>, first: Value, second: Value) -> bool {
    match [first, second].map(|it| body.def(it, Opcode::FCmp).map(|compare| body.operands(compare))) {
        [Some(&[x, y]), Some(other)] => other == [x, y] || other == [y, x],
        _ => tested_value(body, first).is_some_and(|tested| Some(tested) == tested_value(body, second)),
    }
}

/// Joins the conditions of `block` and of a successor that shares its other target. That pays if they may combine into
/// one test, or if what they guard can then become a `select`.
pub(super) fn join_conditions(body: &mut Body<'_>, block: Block) -> bool {
    let Some((outer, if_true, if_false)) = body.conditional_branch(block) else { return false };
    [(if_true, if_false), (if_false, if_true)].into_iter().any(|(next, common)| {
        let Some((inner, inner_true, inner_false)) = body.conditional_branch(next) else { return false };
        let other = if inner_true == common { inner_false } else { inner_true };
        if (inner_true == common) == (inner_false == common)
            || body.only_predecessor(next).is_none()
            || body.is_address_taken(next)
        {
            return false;
        }
        let is_select = || {
            arm_target(body, other) == Some(common) && speculation_cost(body, other, &[]).is_some_and(|cost| cost <= 1)
        };
        let branch = body.terminator(block);
        if other == block
            || speculation_cost(body, next, &[]).is_none_or(|cost| cost > 2)
            || !(may_be_one_test(body, outer, inner) || is_select())
            || [branch, body.terminator(next)].iter().any(|&it| body.attachments(it).next().is_some())
            || body.predecessors(common).len() > super::MOST_PREDECESSORS
            || body.phis(common).any(|phi| body.incoming_value(phi, block) != body.incoming_value(phi, next))
        {
            return false;
        }
        hoist(body, next, block);
        let mut builder = body.before(branch);
        // The second condition may be poison where it was not tested, so this is a `select` and no `or`.
        let inner = if (inner_true == common) == (if_true == common) { inner } else { builder.not(inner) };
        let decided = builder.body.bool(if_true == common);
        let joined = if if_true == common {
            builder.select(outer, decided, inner)
        } else {
            builder.select(outer, inner, decided)
        };
        body.set_operand(branch, 0, joined);
        body.copy_incoming(other, next, block);
        body.redirect(block, next, other);
        body.erase_blocks(&[next]);
        true
    })
}

/// Moves what both successors start with into `block`.
pub(super) fn hoist_common_code(body: &mut Body<'_>, block: Block) -> bool {
    let Some((_, if_true, if_false)) = body.conditional_branch(block) else { return false };
    if if_true == if_false || [if_true, if_false].iter().any(|&it| body.only_predecessor(it).is_none()) {
        return false;
    }
    let mut changed = false;
    loop {
        let (first, second) = (body.first(if_true), body.first(if_false));
        let shape = |inst: Inst| {
            let mut data = body[inst]
                .with_flags(body[inst].flags & (InstFlags::VOLATILE | InstFlags::WEAK | InstFlags::HAS_BUNDLES));
            data.operands = limpid_ir::Span::EMPTY;
            data
        };
        let is_unmergeable = || {
            body[first].opcode == Opcode::Call
                && (body.call(first).has_attr(limpid_ir::AttrKind::NoMerge)
                    || body[first].flags.contains(InstFlags::HAS_BUNDLES))
        };
        if shape(first) != shape(second)
            || body.operands(first) != body.operands(second)
            || !is_movable(body, first)
            || is_unmergeable()
        {
            return changed;
        }
        body.move_to(first, crate::body::At::Before(body.terminator(block)));
        body.intersect(first, second);
        let loc = body.debug.merged(body.loc(first), body.loc(second));
        body.set_loc(first, loc);
        body.replace_and_erase(second, first.into());
        changed = true;
    }
}
