//! Widens a narrow counter to 64 bits, if extensions of it then go. Its other users get a truncation.

use limpid_ir::{Inst, InstFlags, IntPredicate, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::{Leftovers, counters, increment};
use crate::analysis::evolution::{Evolution, Linear, Recurrence};
use crate::body::Body;
use crate::loops::{expand, remark};
use crate::pipeline::Context;

/// The most that the invariant part of an extension may cost to compute.
const MOST_COST: u32 = 8;

/// A 64-bit phi of the header.
struct Wide {
    phi: Inst,
    recurrence: Recurrence,
    /// Its values are within 32 bits, so that sums of them and small invariants cannot overflow.
    is_small: bool,
}

pub(super) fn run(body: &mut Body<'_>, cx: &mut Context<'_>, evolution: &mut Evolution<'_>, leftovers: &mut Leftovers) {
    let shape = evolution.shape;
    let is_narrow =
        |body: &Body<'_>, phi: Inst| body.int_bits(body[phi].ty).is_some_and(|bits| (8..=32).contains(&bits));
    if !body.phis(shape.header).any(|phi| is_narrow(body, phi)) {
        return;
    }
    let is_extension =
        |&inst: &Inst| matches!(body[inst].opcode, Opcode::SExt | Opcode::ZExt) && body[inst].ty == Type::I64;
    let mut extensions: SmallVec<[(Inst, Inst, Recurrence); 4]> = SmallVec::new();
    for inst in shape.insts(body).filter(is_extension).filter(|&inst| body.is_used(inst)) {
        if let Some(phi) = counter_of(body, evolution, body.operand(inst, 0))
            && let Some(recurrence) = evolution.recurrence(body, inst.into()).filter(|it| !it.is_invariant())
        {
            extensions.push((inst, phi, recurrence));
        }
    }
    for (phi, _) in counters(body, evolution) {
        let Some(first) = extensions.iter().find(|it| it.1 == phi && is_narrow(body, phi)) else { continue };
        let prefers_signed = body[first.0].opcode == Opcode::SExt || body[first.0].flags.contains(InstFlags::NNEG);
        let mut readings = [prefers_signed, !prefers_signed].into_iter();
        let Some((is_signed, recurrence)) = readings.find_map(|it| Some((it, evolution.exact(body, phi.into(), it)?)))
        else {
            continue;
        };
        let mut own = extensions.iter().filter(|it| it.1 == phi);
        if !own.any(|it| relation(evolution, &it.2, &recurrence).is_some()) {
            continue;
        }
        let next = increment(body, shape, phi);
        let comparisons = comparisons_of(body, evolution, [Some(phi), next]);
        let (wide, wide_next) = add_counter(body, evolution, recurrence, next);
        for (inst, _, recurrence) in extensions.iter().filter(|it| it.1 == phi) {
            if let Some(value) = express(body, evolution, recurrence, &wide, *inst) {
                body.replace_all_uses(*inst, value);
                leftovers.push((*inst).into());
            }
        }
        for (comparison, index, recurrence, is_signed) in comparisons {
            if let Some(value) = express(body, evolution, &recurrence, &wide, comparison) {
                let other = body.operand(comparison, 1 - index);
                let other = body.before_terminator(shape.preheader).resize(other, Type::I64, is_signed);
                leftovers.push(body.operand(comparison, index));
                body.set_operand(comparison, index, value);
                body.set_operand(comparison, 1 - index, other);
                body.update(comparison, |data| data.with_flags(InstFlags::empty()));
            }
        }
        let flags = if is_signed { InstFlags::NSW } else { InstFlags::NUW };
        let replacements = [(Some(phi), wide.phi.into(), flags), (next, wide_next, InstFlags::empty())];
        for (narrow, wide, flags) in replacements {
            let Some(narrow) = narrow else { continue };
            let data = limpid_ir::InstData::new(Opcode::Trunc, body[narrow].ty).with_flags(flags);
            let at = body.point_after(narrow).expect("it is no terminator");
            let truncated = body.before(at).value(data, &[wide]);
            body.replace_all_uses(narrow, truncated);
            leftovers.extend([truncated, narrow.into()]);
        }
        remark(body, cx, shape, RemarkKind::Passed, "Widened", |remark| {
            remark.text("widened an induction variable to 64 bits");
        });
        cx.observer.add(Counter::NumWidened, 1);
    }
}

/// A phi of the header from which a value is computed.
fn counter_of(body: &Body<'_>, evolution: &Evolution<'_>, mut value: Value) -> Option<Inst> {
    const MOST_STEPS: usize = 8;
    let shape = evolution.shape;
    for _ in 0..MOST_STEPS {
        let inst = value.as_inst()?;
        match body[inst].opcode {
            Opcode::PHI => return (body.block_of(inst) == shape.header).then_some(inst),
            opcode if opcode.is_binary() || opcode.is_cast() => {
                value = *body.operands(inst).iter().find(|&&operand| !shape.is_invariant(body, operand))?;
            }
            _ => return None,
        }
    }
    None
}

/// The comparisons of these values with invariants: which operand varies, how, and whether it is read as signed.
fn comparisons_of(
    body: &Body<'_>,
    evolution: &mut Evolution<'_>,
    values: [Option<Inst>; 2],
) -> SmallVec<[(Inst, usize, Recurrence, bool); 2]> {
    let shape = evolution.shape;
    let mut found = SmallVec::new();
    for value in values.into_iter().flatten() {
        for each in body.uses(value).filter(|each| body[each.user].opcode == Opcode::ICmp) {
            let (index, predicate) = (body.operand_index(each), body[each.user].int_predicate());
            if !shape.contains(body.block_of(each.user))
                || !shape.is_invariant(body, body.operand(each.user, 1 - index))
            {
                continue;
            }
            let is_free = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            let mut readings = [true, false].into_iter().filter(|&it| is_free || it == predicate.is_signed());
            found
                .extend(readings.find_map(|it| Some((each.user, index, evolution.exact(body, value.into(), it)?, it))));
        }
    }
    found
}

/// Adds the counter, and returns it with its next value, which is computed before `narrow_next`.
fn add_counter(
    body: &mut Body<'_>,
    evolution: &mut Evolution<'_>,
    recurrence: Recurrence,
    narrow_next: Option<Inst>,
) -> (Wide, Value) {
    let shape = evolution.shape;
    let start = expand::integer(body, evolution, &recurrence.start, Type::I64);
    let step = expand::integer(body, evolution, &recurrence.step, Type::I64);
    let is_natural = |sum: &Linear| evolution.solver.bounds(sum).0 >= 0;
    let mut flags = InstFlags::NSW;
    flags.set(InstFlags::NUW, is_natural(&recurrence.start) && is_natural(&recurrence.step));
    let phi = body.insert_phi(shape.header, Type::I64);
    let at = narrow_next.unwrap_or(body.terminator(shape.latch));
    let next = body.before(at).flagged(Opcode::Add, flags, phi.into(), step);
    body.set_operands(phi, &[start, shape.preheader.into(), next, shape.latch.into()]);
    let is_small = recurrence.constant_step().is_some();
    (Wide { phi, recurrence, is_small }, next)
}

/// The factor and the offset that make `wanted` of `counter`.
fn relation(evolution: &mut Evolution<'_>, wanted: &Recurrence, counter: &Recurrence) -> Option<(Linear, Linear)> {
    let factor = match counter.constant_step() {
        _ if wanted.step == counter.step => Linear::constant(1),
        _ if wanted.step == -&counter.step => Linear::constant(-1),
        step => wanted.step.divided_exactly(step?)?,
    };
    let offset = &wanted.start - &evolution.solver.product(&counter.start, &factor).0;
    (expand::cost(&evolution.solver, &offset) <= MOST_COST).then_some((factor, offset))
}

/// Computes a recurrence, which is that of a narrow value, from the wide counter.
fn express(
    body: &mut Body<'_>,
    evolution: &mut Evolution<'_>,
    wanted: &Recurrence,
    wide: &Wide,
    before: Inst,
) -> Option<Value> {
    const SMALL: i128 = 1 << 61;
    let (factor, offset) = relation(evolution, wanted, &wide.recurrence)?;
    let is_within = |sum: &Linear, limit: i128| {
        let (low, high) = evolution.solver.bounds(sum);
        -limit <= low && high <= limit
    };
    let is_small = wide.is_small && is_within(&factor, SMALL >> 33) && is_within(&offset, SMALL);
    let flags = if is_small { InstFlags::NSW } else { InstFlags::empty() };
    let is_unit = factor.as_constant() == Some(1);
    let [factor, offset] = [factor, offset].map(|sum| expand::integer(body, evolution, &sum, Type::I64));
    let mut builder = body.before(before);
    let scaled = if is_unit { wide.phi.into() } else { builder.flagged(Opcode::Mul, flags, wide.phi.into(), factor) };
    Some(builder.flagged(Opcode::Add, flags, scaled, offset))
}
