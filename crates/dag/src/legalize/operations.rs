//! Applies the target's action to each node whose types are legal.
//!
//! Users go before their operands, so that a lowering sees generic operands. Constants and other leaves go last of
//! all, for the same reason. A node for which there is no rewrite stays, and selection reports it.

use limpid_target::Error;
use smallvec::{SmallVec, smallvec};

use super::types::{self, Tables};
use super::{expand, library, promote, unroll};
use crate::{Action, Dag, Extension, Lowering, NodeId, Op, Vals, Vt, VtSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Vectors,
    All,
}

struct Walk<'a> {
    dag: &'a mut Dag,
    target: &'a dyn Lowering,
    tables: &'a mut Tables,
    stage: Stage,
    /// Constants and leaves that the target does not take as they are.
    deferred: SmallVec<[NodeId; 16]>,
    changed: bool,
}

pub(super) fn legalize(dag: &mut Dag, target: &dyn Lowering, tables: &mut Tables, stage: Stage) -> Result<bool, Error> {
    let mut walk = Walk { dag, target, tables, stage, deferred: SmallVec::new(), changed: false };
    if walk.dag.types_seen().has_vectors() {
        // Earlier stages have given many operands higher numbers than their users.
        let mut order = Vec::new();
        walk.dag.remove_dead_nodes();
        walk.dag.topological_order(&mut order);
        let unused = (1..walk.dag.node_count() as u32).map(NodeId).filter(|&node| !walk.dag.is_live(node));
        order.extend(unused);
        order.into_iter().rev().try_for_each(|node| walk.visit(node))?;
    } else {
        walk.visit_from(1)?;
    }
    // Lowering one constant may bring another back into use, so the list is gone through until it is at rest.
    loop {
        let before = walk.dag.node_count();
        let mut next = 0;
        while let Some(&node) = walk.deferred.get(next) {
            next += 1;
            if walk.dag.is_live(node) {
                walk.rewrite(node, action(walk.dag, target, node))?;
            }
        }
        if walk.dag.node_count() == before {
            return Ok(walk.changed);
        }
    }
}

/// The type that the target's action for `node` goes by.
#[inline(always)]
fn action_type(dag: &Dag, node: NodeId) -> Vt {
    let op = dag[node].op;
    let result = dag[node].vt;
    let operand = |index| dag.vt(dag.operand(node, index));
    match op {
        Op::STORE | Op::MSTORE | Op::MSCATTER | Op::COMPRESS_STORE | Op::ATOMIC_STORE => operand(1),
        Op::SINT_TO_FP | Op::UINT_TO_FP | Op::FP_TO_SINT | Op::FP_TO_UINT | Op::FP_EXTEND | Op::FP_ROUND => {
            match (result, operand(0)) {
                (Vt::F128, _) | (_, Vt::F128) => Vt::F128,
                (Vt::F80, _) | (_, Vt::F80) => Vt::F80,
                (_, from) if from.is_int() => from,
                _ => result,
            }
        }
        Op::SETCC | Op::SETCCCARRY | Op::IS_FPCLASS | Op::SCMP | Op::UCMP | Op::LRINT | Op::LROUND => operand(0),
        Op::FP_TO_FP16 | Op::FP_TO_BF16 | Op::EXTRACT_VECTOR_ELT | Op::SIGN_BITS => operand(0),
        _ if (Op::VECREDUCE_ADD..=Op::VECREDUCE_FMINIMUM).contains(&op) => operand(0),
        Op::VECREDUCE_SEQ_FADD | Op::VECREDUCE_SEQ_FMUL => operand(1),
        _ => result,
    }
}

#[inline(always)]
fn action(dag: &Dag, target: &dyn Lowering, node: NodeId) -> Action {
    let op = dag[node].op;
    let vt = action_type(dag, node);
    match op {
        Op::LOAD if dag[node].extension() != Extension::None => {
            let is_legal = target.has_extending_load(dag[node].extension(), vt, dag.mem(node).vt);
            if is_legal { target.action(op, vt) } else { Action::Expand }
        }
        Op::STORE if dag.mem(node).vt != vt && !target.has_truncating_store(vt, dag.mem(node).vt) => Action::Expand,
        Op::SINT_TO_FP | Op::UINT_TO_FP | Op::FP_TO_SINT | Op::FP_TO_UINT | Op::FP_EXTEND | Op::FP_ROUND
            if vt == Vt::F128 =>
        {
            Action::Expand
        }
        _ => target.action(op, vt),
    }
}

fn computes_on_vectors(dag: &Dag, node: NodeId) -> bool {
    let op = dag[node].op;
    let moves_lanes = (Op::BUILD_VECTOR..=Op::VECTOR_SHUFFLE).contains(&op)
        || (Op::SIGN_EXTEND..=Op::ANY_EXTEND_VECTOR_INREG).contains(&op) && op != Op::SIGN_EXTEND_INREG;
    !op.is_leaf() && !moves_lanes && action_type(dag, node).is_vector()
}

impl Walk<'_> {
    /// Legalizes the nodes from number `first` on.
    fn visit_from(&mut self, first: usize) -> Result<(), Error> {
        for node in (first as u32..self.dag.node_count() as u32).rev() {
            self.visit(NodeId(node))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn visit(&mut self, node: NodeId) -> Result<(), Error> {
        let op = self.dag[node].op;
        if !op.is_leaf() && !self.dag.is_live(node) {
            self.dag.remove_if_dead(node);
            return Ok(());
        }
        if op.is_structural()
            || !op.is_generic()
            || self.stage == Stage::Vectors && !computes_on_vectors(self.dag, node)
        {
            return Ok(());
        }
        match action(self.dag, self.target, node) {
            Action::Legal => {}
            _ if op.is_leaf() || self.dag.is_constant(node.value()) => self.deferred.push(node),
            action => self.rewrite(node, action)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn rewrite(&mut self, node: NodeId, action: Action) -> Result<(), Error> {
        let first_new = self.dag.node_count();
        self.dag.stand_at(node);
        if let Some(mut values) = replacement(self.dag, self.target, node, action)?
            && values[0] != node.value()
        {
            if !self.dag.types_seen().is_subset_of(self.target.legal_types().union(VtSet::NON_DATA)) {
                types::legalize(self.dag, self.target, self.tables, first_new, &mut values)?;
            }
            self.dag.replace_node(node, &values);
            self.dag.remove_if_dead(node);
            self.changed = true;
        }
        self.visit_from(first_new)
    }
}

fn replacement(dag: &mut Dag, target: &dyn Lowering, node: NodeId, action: Action) -> Result<Option<Vals>, Error> {
    let op = dag[node].op;
    let vt = action_type(dag, node);
    let chosen = match action {
        Action::Custom => target.lower(dag, node)?,
        Action::LibCall => library::call(dag, target, node)?,
        Action::Promote if vt.is_int() => {
            let has_own_way = |&bits: &u32| target.is_legal_or_custom(op, Vt::int(bits));
            let scalar = [16, 32, 64].into_iter().filter(|&bits| bits > vt.bits()).find(has_own_way);
            let bits = if vt.is_vector() { vt.element_bits() * 2 } else { scalar.unwrap_or(vt.bits().max(16) * 2) };
            promote::integer(dag, node, bits)
        }
        _ => None,
    };
    if chosen.is_some() {
        return Ok(chosen);
    }
    if op == Op::CONSTANT_FP || op == Op::BUILD_VECTOR && dag.is_constant(node.value()) {
        return Ok(Some(smallvec![expand::pooled_constant(dag, node.value())]));
    }
    if vt.is_vector()
        && target.is_legal_or_custom(op, vt.half())
        && let Some(values) = unroll::halves(dag, node)
    {
        return Ok(Some(values));
    }
    match expand::node(dag, target, node) {
        Some(values) => Ok(Some(values)),
        None if vt.is_vector() => Ok(unroll::lanes(dag, node)),
        None => library::call(dag, target, node),
    }
}
