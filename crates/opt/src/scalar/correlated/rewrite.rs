//! Makes an instruction cheaper, or lets it promise more, by what is known of its operands.

use limpid_ir::{Block, Inst, InstData, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::facts::Facts;
use super::transfer::exact_bounds;
use crate::analysis::Range;
use crate::body::{Body, low_mask};
use crate::scalar::simplifycfg::retain_cases;

fn cannot_wrap(opcode: Opcode, left: Range, right: Range, is_signed: bool) -> bool {
    let ((least, greatest), (low, high)) =
        (Range::full(left.bits()).bounds(is_signed), exact_bounds(opcode, left, right, is_signed));
    least <= low && high <= greatest
}

/// Returns whether it changed anything that other passes could gain from.
pub(super) fn improve(body: &mut Body<'_>, facts: &Facts, inst: Inst) -> bool {
    let data = body[inst];
    let range = |index: usize| facts.range(body, body.operand(inst, index));
    let become_ = |body: &mut Body<'_>, opcode, flags| {
        body.update(inst, |_| InstData::new(opcode, data.ty).with_flags(flags));
        true
    };
    match data.opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul => {
            let Some((left, right)) = range(0).zip(range(1)) else { return false };
            let (first, second) = (body.operand(inst, 0), body.operand(inst, 1));
            let mut flags = data.flags;
            let is_ordered = data.opcode == Opcode::Sub
                && !flags.contains(InstFlags::NUW)
                && facts.order(body, second, first, 1).is_some();
            flags.set(InstFlags::NUW - flags, is_ordered || cannot_wrap(data.opcode, left, right, false));
            flags.set(InstFlags::NSW - flags, cannot_wrap(data.opcode, left, right, true));
            body.update(inst, |data| data.with_flags(flags));
            false
        }
        Opcode::SExt if range(0).is_some_and(Range::is_non_negative) => become_(body, Opcode::ZExt, InstFlags::NNEG),
        Opcode::AShr if range(0).is_some_and(Range::is_non_negative) => become_(body, Opcode::LShr, data.flags),
        Opcode::SDiv | Opcode::SRem
            if [0, 1].into_iter().all(|index| range(index).is_some_and(Range::is_non_negative)) =>
        {
            become_(body, if data.opcode == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem }, data.flags)
        }
        Opcode::ZExt if !data.flags.contains(InstFlags::NNEG) && range(0).is_some_and(Range::is_non_negative) => {
            become_(body, Opcode::ZExt, InstFlags::NNEG);
            false
        }
        Opcode::Trunc if !data.flags.contains(InstFlags::NUW) => {
            let fits =
                range(0).zip(body.int_bits(data.ty)).is_some_and(|(range, bits)| range.unsigned().1 <= low_mask(bits));
            fits && become_(body, Opcode::Trunc, data.flags | InstFlags::NUW)
        }
        Opcode::UDiv | Opcode::URem if data.ty == Type::I64 && body.operand(inst, 1).as_inst().is_some() => {
            [0, 1].into_iter().all(|index| range(index).is_some_and(|range| range.unsigned().1 <= u32::MAX.into()))
                && narrow_division(body, inst)
        }
        Opcode::Call => without_overflow(body, facts, inst),
        _ => false,
    }
}

fn narrow_division(body: &mut Body<'_>, inst: Inst) -> bool {
    let (opcode, operands) = (body[inst].opcode, [body.operand(inst, 0), body.operand(inst, 1)]);
    let mut builder = body.before(inst);
    let [left, right] = operands.map(|operand| builder.cast(Opcode::Trunc, operand, Type::I32));
    let narrow = builder.binary(opcode, left, right);
    body.rewrite(inst, InstData::new(Opcode::ZExt, Type::I64), &[narrow]);
    true
}

fn without_overflow(body: &mut Body<'_>, facts: &Facts, inst: Inst) -> bool {
    use Intrinsic::*;
    let (opcode, is_signed) = match body.intrinsic(inst) {
        Some(kind @ (SAddWithOverflow | UAddWithOverflow | UAddSat)) => (Opcode::Add, kind == SAddWithOverflow),
        Some(kind @ (SSubWithOverflow | USubWithOverflow | USubSat)) => (Opcode::Sub, kind == SSubWithOverflow),
        Some(kind @ (SMulWithOverflow | UMulWithOverflow)) => (Opcode::Mul, kind == SMulWithOverflow),
        _ => return false,
    };
    let (left, right, ty) = (body.operand(inst, 1), body.operand(inst, 2), body[inst].ty);
    let by_range = facts
        .range(body, left)
        .zip(facts.range(body, right))
        .is_some_and(|(left, right)| cannot_wrap(opcode, left, right, is_signed));
    let is_scalar = body.int_bits(body.ty(left)).is_some();
    if !(by_range || (opcode == Opcode::Sub && !is_signed && is_scalar && facts.order(body, right, left, 2).is_some()))
    {
        return false;
    }
    let (poison, no) = (body.poison(ty), body.bool(false));
    let mut builder = body.before(inst);
    let mut result = builder.flagged(opcode, if is_signed { InstFlags::NSW } else { InstFlags::NUW }, left, right);
    if builder.body.types().is_aggregate(ty) {
        result = builder.insert_value(poison, result, 0);
        result = builder.insert_value(result, no, 1);
    }
    body.replace_and_erase(inst, result);
    true
}

/// Makes `x + 1` of a phi's entry `x + zext c`, if nothing else uses that and `c` holds on the edge. So an inclusive
/// range steps by a constant.
pub(super) fn settle_step(body: &mut Body<'_>, facts: &Facts, entry: Value) -> bool {
    let Some(sum) = body.def(entry, Opcode::Add).filter(|&sum| body.has_one_use(sum)) else { return false };
    let settled = |index: usize| {
        let extension = body.def(body.operand(sum, index), Opcode::ZExt)?;
        Some((index, facts.known(body.operand(extension, 0).as_inst()?)?.as_single()?))
    };
    let Some((index, step)) = settled(1).or_else(|| settled(0)) else { return false };
    let step = body.int(body[sum].ty, step);
    body.set_operand(sum, index, step);
    // On other edges it is no longer the variable's value.
    body.debug.forget_users(sum);
    true
}

/// The operand that an instruction is known to equal.
pub(super) fn equal_operand(body: &Body<'_>, facts: &Facts, inst: Inst) -> Option<Value> {
    let range = |value| facts.range(body, value);
    match (body[inst].opcode, body.operands(inst)) {
        (Opcode::And, &[value, mask]) => {
            let mask = body.as_int(mask).filter(|mask| mask & mask.wrapping_add(1) == 0)?;
            (range(value)?.unsigned().1 <= mask).then_some(value)
        }
        (Opcode::URem, &[left, right]) => (range(left)?.unsigned().1 < range(right)?.unsigned().0).then_some(left),
        (Opcode::Call, &[_, left, right]) => {
            let predicate = match body.intrinsic(inst)? {
                Intrinsic::UMin => IntPredicate::Ule,
                Intrinsic::UMax => IntPredicate::Uge,
                Intrinsic::SMin => IntPredicate::Sle,
                Intrinsic::SMax => IntPredicate::Sge,
                _ => return None,
            };
            let wins =
                |first, second| facts.compare(body, predicate, [first, second], Some([range(first)?, range(second)?]));
            [(left, right), (right, left)]
                .into_iter()
                .find(|&(first, second)| wins(first, second) == Some(true))
                .map(|pair| pair.0)
        }
        _ => None,
    }
}

/// Removes the cases that the value cannot have, and the default if the rest cover it.
pub(super) fn prune_switch(body: &mut Body<'_>, facts: &Facts, block: Block) -> bool {
    let switch = body.terminator(block);
    let Some(range) = body.operand(switch, 0).as_inst().and_then(|value| facts.known(value)) else { return false };
    let kept: Vec<bool> =
        body.cases(switch).map(|case| body.as_int(case.0).is_none_or(|key| range.contains(key))).collect();
    let changed = retain_cases(body, block, &kept);
    let default = body.operand(switch, 1).to_block();
    if (body.cases(switch).len() as u64).checked_sub(1) != Some(range.span())
        || body[body.first(default)].opcode == Opcode::Unreachable
    {
        return changed;
    }
    let (never, mut operands) = (body.add_block(), body.operands(switch).to_vec());
    body.append_to(never, body.loc(switch)).unreachable();
    operands[1] = never.into();
    body.set_terminator(block, body[switch], &operands);
    true
}
