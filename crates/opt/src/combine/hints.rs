//! What a program tells or asks the optimizer: `expect`, `assume`, `objectsize` and `is.constant`.

use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::object_size;
use super::rewrite::{ERASED, Site};
use crate::body::Body;
use crate::pipeline::Context;
use crate::simplify::simplify;
use crate::transform::weights::{self, LIKELY, UNLIKELY};

/// How many users of a hint are looked at, and through how many operations.
const MOST_USERS: usize = 16;
const MOST_STEPS: u32 = 4;

/// Turns `llvm.expect` into the weights of the branches that depend on it.
pub(super) fn expect(site: &mut Site<'_, '_>) -> Value {
    let (value, expected) = (site.operand(1), site.operand(2));
    let probability = site.body.operands(site.inst).get(3).and_then(|&it| site.body.as_float(it));
    let odds = probability.map_or((LIKELY, UNLIKELY), |bits| {
        let weight = |probability: f64| (probability * f64::from(1 << 30)) as u64 + 1;
        (weight(f64::from_bits(bits as u64)), weight(1.0 - f64::from_bits(bits as u64)))
    });
    if site.body.as_int(expected).is_some() {
        weigh_users(site.body, site.inst, expected, odds, MOST_STEPS);
        weigh_sources(site.body, value, expected, odds);
    }
    value
}

fn weigh(body: &mut Body<'_>, inst: Inst, targets: usize, likely: usize, odds: (u64, u64)) {
    if body.attachment(inst, kinds::PROF).is_none() {
        let all: Vec<u64> = (0..targets).map(|target| if target == likely { odds.0 } else { odds.1 }).collect();
        weights::set(body, inst, &all);
    }
}

fn weigh_users(body: &mut Body<'_>, inst: Inst, expected: Value, odds: (u64, u64), steps: u32) {
    let users: SmallVec<[Inst; 4]> = body.users(inst).take(MOST_USERS).collect();
    for user in users {
        let data = body[user];
        match data.opcode {
            Opcode::Br | Opcode::Select if body.operand(user, 0) == inst.into() => {
                weigh(body, user, 2, usize::from(body.is_zero(expected)), odds);
            }
            Opcode::Switch => {
                let case = body.cases(user).position(|case| case.0 == expected);
                weigh(body, user, body.operands(user).len() / 2, case.map_or(0, |case| case + 1), odds);
            }
            Opcode::ICmp | Opcode::Xor | Opcode::Trunc | Opcode::ZExt | Opcode::SExt if steps > 0 => {
                let operands: SmallVec<[Value; 2]> =
                    body.operands(user).iter().map(|&it| if it == inst.into() { expected } else { it }).collect();
                if let Some(result) = simplify(body, &data, &operands).filter(|&it| body.as_int(it).is_some()) {
                    weigh_users(body, user, result, odds, steps - 1);
                }
            }
            _ => {}
        }
    }
}

/// In `expect(a && b, 1)`, the edge that gives the phi its `false` is unlikely too.
fn weigh_sources(body: &mut Body<'_>, mut value: Value, expected: Value, odds: (u64, u64)) {
    let mut is_expected = !body.is_zero(expected);
    for _ in 0..MOST_STEPS {
        let Some(inst) = value.as_inst() else { return };
        match (body[inst].opcode, body.operands(inst)) {
            (Opcode::ZExt | Opcode::SExt, &[source]) => value = source,
            (Opcode::Xor, &[source, mask]) if body[inst].ty == Type::I1 && body.as_int(mask) == Some(1) => {
                value = source;
                is_expected = !is_expected;
            }
            _ => break,
        }
    }
    let Some(phi) = body.def(value, Opcode::PHI).filter(|&phi| body[phi].ty == Type::I1) else { return };
    let is_unexpected = |entry: &(Value, Block)| body.as_int(entry.0) == Some((!is_expected).into());
    let sources: SmallVec<[_; 4]> = body.incoming(phi).take(MOST_USERS).filter(is_unexpected).collect();
    for (_, from) in sources {
        if let Some((_, if_true, _)) = body.conditional_branch(from) {
            weigh(body, body.terminator(from), 2, usize::from(if_true == body.block_of(phi)), odds);
        }
    }
}

/// What was assumed is true from there on.
pub(super) fn assume(site: &mut Site<'_, '_>) -> Option<Value> {
    let (condition, body) = (site.operand(1), &mut *site.body);
    let Some(def) = condition.as_inst() else { return (body.as_int(condition) == Some(1)).then_some(ERASED) };
    let is_later = |user: Inst| {
        user != site.inst && body[user].opcode != Opcode::PHI && site.flow.dominates_inst(body, site.inst.into(), user)
    };
    let later: SmallVec<[_; 4]> = body.uses(def).take(MOST_USERS).filter(|each| is_later(each.user)).collect();
    let truth = later.first().map(|_| body.bool(true))?;
    later.into_iter().for_each(|each| body.set_use(each, truth));
    Some(site.inst.into())
}

/// `lower-constant-intrinsics`: once nothing more will be inlined, what is still unknown stays so.
pub fn lower(body: &mut Body<'_>, _: &mut Context<'_>) -> bool {
    use Intrinsic::*;
    if !body.has_any(Opcode::Call) {
        return false;
    }
    let mut changed = false;
    for inst in (0..body.inst_limit() as u32).map(Inst) {
        let is_hint = matches!(body.intrinsic(inst), Some(Assume | IsConstant | ObjectSize));
        if !is_hint || body.is_erased(inst) || body[inst].opcode != Opcode::Call {
            continue;
        }
        let (data, operands) = (body[inst], SmallVec::<[Value; 8]>::from_slice(body.operands(inst)));
        let answer = match body.intrinsic(inst) {
            Some(IsConstant) => Some(simplify(body, &data, &operands).unwrap_or_else(|| body.bool(false))),
            Some(ObjectSize) => Some(object_size::lower(body, inst)),
            _ => None,
        };
        if let Some(answer) = answer {
            body.replace_all_uses(inst, answer);
        }
        body.erase_with_operands(inst);
        changed = true;
    }
    changed
}
