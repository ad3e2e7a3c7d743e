//! Fuses a counter's load, update, store and test into `dec [p]; jg`, as reference counts want.
//!
//! The flags of a read-modify-write cannot be computed again, so the update and the branch are one node.

use limpid_dag::{Cond, Dag, Extension, NodeId, Op, Val};

use super::compare::integer_condition;
use super::nodes;
use crate::isa;

/// The chain nodes to look through between the store and the branch.
const MAX_STEPS: usize = 24;

/// The other of `value`'s two users.
fn other_user(dag: &Dag, value: Val, known: NodeId) -> Option<NodeId> {
    (dag.use_count(value) == 2)
        .then(|| dag.uses(value).find(|slot| slot.value == value && slot.user != known))?
        .map(|slot| slot.user)
}

/// The condition on `x` against `wanted` that means the same as `cond` against `bound`.
fn against(cond: Cond, bound: i64, wanted: i64) -> Option<Cond> {
    let is_below = matches!(cond, Cond::Lt | Cond::Ge | Cond::Ult | Cond::Uge);
    let strictness_toggled = || Cond::from_bits(cond as u8 ^ 1);
    match bound.checked_sub(wanted)? {
        0 => Some(cond),
        1 if is_below && wanted > 0 => Some(strictness_toggled()),
        -1 if !is_below && !cond.is_equality() && wanted > 0 => Some(strictness_toggled()),
        _ => None,
    }
}

/// Whether nothing that touches memory comes between `store` and `branch`.
fn is_last_access(dag: &Dag, store: NodeId, branch: NodeId) -> bool {
    let mut pending = smallvec::SmallVec::<[NodeId; 8]>::from_slice(&[store]);
    for _ in 0..MAX_STEPS {
        let Some(node) = pending.pop() else { return true };
        for user in dag
            .uses(node)
            .filter(|slot| slot.value == dag.chain_of(node))
            .map(|slot| slot.user)
            .filter(|&user| user != branch)
        {
            if !matches!(dag.op(user), Op::TOKEN_FACTOR | Op::COPY_TO_REG) || pending.len() == MAX_STEPS {
                return false;
            }
            pending.push(user);
        }
    }
    false
}

/// Whether `store` writes `updated` where `load` read, with nothing in between.
fn writes_back(dag: &Dag, load: Val, updated: Val, store: NodeId) -> bool {
    if dag.op(load) != Op::LOAD || dag.op(store) != Op::STORE || dag[load].extension() != Extension::None {
        return false;
    }
    let [chain, value, address] = dag.args(store);
    let after_load = dag.chain_of(load);
    let follows =
        chain == after_load || (dag.op(chain) == Op::TOKEN_FACTOR && dag.operands(chain).contains(&after_load));
    let is_plain =
        |node| dag.mem(node).is_simple() && dag.mem(node).address_space == 0 && dag.mem(node).vt == dag.vt(load);
    (value, address) == (updated, dag.operand(load, 1))
        && follows
        && dag.has_one_use(after_load)
        && (chain == after_load || dag.has_one_use(chain))
        && is_plain(load.node())
        && is_plain(store)
}

/// Fuses an atomic addition or subtraction whose old value only `branch` compares with `bound`.
fn locked(dag: &mut Dag, branch: NodeId, update: Val, cond: Cond, bound: i64) -> Option<Val> {
    let [before, address, step] = dag.args(update);
    let step = dag.as_signed(step).filter(|step| step.unsigned_abs() < 128)?;
    let subtrahend = if dag.op(update) == Op::ATOMIC_LOAD_SUB { step } else { -step };
    let cond = integer_condition(against(cond, bound, subtrahend)?);
    let memory = *dag.mem(update);
    let is_plain = memory.address_space == 0 && memory.vt == dag.vt(update);
    if !is_plain || !dag.has_one_use(update) || !is_last_access(dag, update.node(), branch) {
        return None;
    }
    dag.replace_uses(dag.chain_of(update), before);
    let operands = [dag.operand(branch, 0), dag.signed_constant(memory.vt, subtrahend), address];
    Some(dag.effect(nodes::LOCKED_BRCOND, &operands, cond as u64, dag[branch].aux))
}

/// The fused node for `branch`, which compares integers, if there is one.
pub fn and_branch(dag: &mut Dag, branch: NodeId) -> Option<Val> {
    let comparison = dag.operand(branch, 1);
    let [tested, bound] = dag.args(comparison);
    let cond = dag[comparison].cond();
    let bound = dag.as_signed(bound).filter(|_| dag.has_one_use(comparison))?;
    if matches!(dag.op(tested), Op::ATOMIC_LOAD_ADD | Op::ATOMIC_LOAD_SUB) {
        return locked(dag, branch, tested, cond, bound);
    }
    let next = matches!(dag.op(tested), Op::LOAD | Op::ADD).then(|| other_user(dag, tested, comparison.node()))??;
    let (updated, store) = match dag.op(tested) {
        Op::ADD => (tested, next),
        _ if dag.op(next) == Op::ADD && dag.has_one_use(next.value()) => (next.value(), dag.uses(next).next()?.user),
        _ => return None,
    };
    let [load, step] = dag.args(updated);
    let subtrahend = dag.as_signed(step).filter(|step| step.unsigned_abs() < 128).map(|step| -step)?;
    // Subtracting sets the flags as comparing the old value would.
    let cond = match (cond, bound) {
        _ if tested == load => integer_condition(against(cond, bound, subtrahend)?),
        _ if !dag.has_one_use(load) => return None,
        (Cond::Eq | Cond::Ne, 0) => integer_condition(cond),
        (Cond::Lt, 0) | (Cond::Le, -1) => isa::Cond::S,
        (Cond::Ge, 0) | (Cond::Gt, -1) => isa::Cond::Ns,
        _ => return None,
    };
    if !writes_back(dag, load, updated, store) || !is_last_access(dag, store, branch) {
        return None;
    }
    let [before_load, address] = dag.args(load);
    let vt = dag.vt(load);
    dag.replace_uses(dag.chain_of(load), before_load);
    dag.replace_uses(store.value(), dag.operand(store, 0));
    let subtrahend = dag.signed_constant(vt, subtrahend);
    let fused =
        dag.effect(nodes::UPDATE_BRCOND, &[dag.operand(branch, 0), subtrahend, address], cond as u64, dag[branch].aux);
    dag.remove_if_dead(store);
    Some(fused)
}
