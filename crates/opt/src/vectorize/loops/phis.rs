//! Sorts the header's phis into inductions, reductions and first-order recurrences.

use limpid_ir::{FloatPredicate, Inst, InstFlags, Intrinsic, Opcode, Value};
use rustc_hash::FxHashSet;

use super::{Refusal, refusal};
use crate::analysis::Shape;
use crate::analysis::evolution::{Evolution, Linear};
use crate::body::Body;
use crate::vectorize::operation::Operation;
use crate::vectorize::reduction::Reducer;
use crate::vectorize::{is_float, lane_bits};

const MOST_PHIS: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Each iteration adds this.
    Induction(Linear),
    /// Each lane reduces its own iterations.
    Reduction(Reducer),
    /// It keeps its start, unless some iteration chooses this invariant.
    AnyOf(Value),
    /// What the iteration before computed without it.
    Previous,
}

pub(super) struct Phi {
    pub inst: Inst,
    pub start: Value,
    pub next: Value,
    pub kind: Kind,
}

#[derive(Default)]
pub(super) struct Phis {
    pub all: Vec<Phi>,
    /// The values of which a lane holds only its own iterations' share.
    pub partial: FxHashSet<Inst>,
}

impl Phis {
    /// Whether a phi that is no induction takes `value` to the next iteration.
    pub fn is_carried(&self, value: Value) -> bool {
        self.all.iter().any(|phi| phi.next == value && !matches!(phi.kind, Kind::Induction(_)))
    }
}

pub(super) fn not_a_reduction(phi: Inst) -> Refusal {
    refusal("NonReductionValue", "a value that one iteration passes to the next is no induction or reduction", phi)
}

pub(super) fn classify(body: &Body<'_>, evolution: &mut Evolution<'_>) -> Result<Phis, Refusal> {
    let shape = evolution.shape;
    let mut phis = Phis::default();
    for inst in body.phis(shape.header) {
        if phis.all.len() == MOST_PHIS {
            return Err(refusal("LoopTooLarge", "too many values pass from one iteration to the next", None));
        }
        let (start, next) = shape.phi_values(body, inst);
        let kind = match evolution.recurrence(body, inst.into()) {
            Some(recurrence) => Kind::Induction(recurrence.step),
            None if lane_bits(body[inst].ty).is_none() => return Err(not_a_reduction(inst)),
            None => {
                let chain = dependents(body, shape, inst);
                if next.as_inst().is_some_and(|next| chain.contains(&next)) {
                    phis.partial.extend(&chain);
                    reduction(body, shape, inst, next, &chain)?
                } else {
                    Kind::Previous
                }
            }
        };
        phis.all.push(Phi { inst, start, next, kind });
    }
    Ok(phis)
}

/// The phi, and what one iteration computes from it.
fn dependents(body: &Body<'_>, shape: &Shape, phi: Inst) -> Vec<Inst> {
    let (mut all, mut seen) = (vec![phi], FxHashSet::default());
    let mut index = 0;
    while let Some(&inst) = all.get(index) {
        let is_this_iteration = |&user: &Inst| {
            let block = body.block_of(user);
            shape.contains(block) && !(block == shape.header && body[user].opcode == Opcode::PHI)
        };
        all.extend(body.users(inst).filter(is_this_iteration).filter(|&user| seen.insert(user)));
        index += 1;
    }
    all
}

/// Every value of the chain must be the phi combined with other values in one way, or a choice among such values.
fn reduction(body: &Body<'_>, shape: &Shape, phi: Inst, next: Value, chain: &[Inst]) -> Result<Kind, Refusal> {
    let is_in = |value: Value| value.as_inst().is_some_and(|inst| chain.contains(&inst));
    let is_passed_on = |other: Inst| other != phi && is_in(body.incoming_value(other, shape.latch));
    if body.phis(shape.header).any(is_passed_on) {
        return Err(not_a_reduction(phi));
    }
    let mut found: Option<Kind> = None;
    for &inst in &chain[1..] {
        let link = link(body, shape, inst, next, &is_in).ok_or(not_a_reduction(inst))?;
        found = match (found, link) {
            (known, None) => known,
            (Some(Kind::Reduction(known)), Some(Kind::Reduction(own))) => {
                Some(Kind::Reduction(known.merged(own).ok_or(not_a_reduction(inst))?))
            }
            (Some(Kind::AnyOf(known)), Some(Kind::AnyOf(own))) if known == own => Some(Kind::AnyOf(own)),
            (None, own) => own,
            _ => return Err(not_a_reduction(inst)),
        };
    }
    match found.ok_or(not_a_reduction(phi))? {
        Kind::Reduction(reducer) if !reducer.may_reorder() => {
            let why = "cannot prove it is safe to reorder floating-point operations";
            Err(refusal("CantReorderFPOps", why, next.as_inst()))
        }
        kind => Ok(kind),
    }
}

/// The reduction that one instruction of a chain belongs to: `Some(None)` if it suits any.
fn link(
    body: &Body<'_>,
    shape: &Shape,
    inst: Inst,
    next: Value,
    is_in: &impl Fn(Value) -> bool,
) -> Option<Option<Kind>> {
    let choice = |values: &mut dyn Iterator<Item = Value>| {
        let mut others = values.filter(|&value| !is_in(value));
        let Some(other) = others.next() else { return Some(None) };
        let can_compare = !is_float(body[inst].ty) && shape.is_invariant(body, other);
        (can_compare && others.all(|it| it == other)).then_some(Some(Kind::AnyOf(other)))
    };
    match (body[inst].opcode, body.operands(inst)) {
        (Opcode::Store, &[value, pointer]) => {
            return (value == next && shape.is_invariant(body, pointer)).then_some(None);
        }
        (Opcode::PHI, _) => return choice(&mut body.incoming(inst).map(|entry| entry.0)),
        (Opcode::Select, &[condition, if_true, if_false]) if !is_in(condition) => {
            return choice(&mut [if_true, if_false].into_iter());
        }
        (Opcode::FCmp, _) => return body.only_user(inst).and_then(|user| float_extreme(body, user)).map(|_| None),
        _ => {}
    }
    let (mut operation, operands) = match float_extreme(body, inst) {
        Some(extreme) => (extreme, &body.operands(inst)[1..]),
        None => Operation::of(body, inst)?,
    };
    let mut places = (0..operands.len()).filter(|&index| is_in(operands[index]));
    let place = places.next().filter(|_| places.next().is_none())?;
    match (operation.opcode, operation.intrinsic, place) {
        (Opcode::Sub, _, 0) => operation.opcode = Opcode::Add,
        (Opcode::FSub, _, 0) | (_, Some(Intrinsic::Fmuladd), 2) => {
            operation = Operation { opcode: Opcode::FAdd, intrinsic: None, ..operation };
        }
        _ => {}
    }
    Some(Some(Kind::Reduction(Reducer::of(operation)?)))
}

/// The minimum or maximum that a `select` of two floats by their own comparison takes.
fn float_extreme(body: &Body<'_>, select: Inst) -> Option<Operation> {
    use FloatPredicate::*;
    let &[condition, if_true, if_false] = body.operands(body.def(select.into(), Opcode::Select)?) else { return None };
    let compare = body.def(condition, Opcode::FCmp)?;
    let predicate = match body.operands(compare) {
        operands if operands == [if_true, if_false] => body[compare].float_predicate(),
        operands if operands == [if_false, if_true] => body[compare].float_predicate().swapped(),
        _ => return None,
    };
    let intrinsic = match predicate {
        Olt | Ole | Ult | Ule => Intrinsic::Minnum,
        Ogt | Oge | Ugt | Uge => Intrinsic::Maxnum,
        _ => return None,
    };
    let flags = (body[select].flags | body[compare].flags) & InstFlags::FAST;
    Some(Operation { flags, ..Operation::call(intrinsic, body[select].ty) })
}
