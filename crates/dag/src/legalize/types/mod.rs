//! Replaces each value of an illegal type by its parts.
//!
//! Nodes are visited after their operands. A node that has an illegal result or operand is rewritten with other nodes
//! of any type, which are visited in turn, until each illegal value stands for a `FROM_REG_PARTS` of legal ones. A
//! wide value goes straight to all its parts, not to halves, so the work is linear in its size.

mod bitcast;
mod lanes;
mod limbs;
mod masks;
mod memory;
mod scalar;
mod vector;

use limpid_target::Error;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::shape::{Shape, is_soft, register_shape, shape};
use super::{expand, library, promote, unroll};
use crate::{Dag, Lowering, Node, NodeId, Op, Val, Vals, Vt, VtSet};

/// How deep rewrites may nest. Only rewrites that lead back to themselves come near it.
const MAX_DEPTH: u32 = 200;

#[derive(Default)]
pub(super) struct Tables {
    /// For each node from `first` on, whether it was visited.
    visited: Vec<bool>,
    /// What the results of rewritten nodes have become.
    replaced: FxHashMap<Val, Val>,
    /// Nodes that wait for an operand, each with that operand's index.
    path: Vec<(NodeId, usize)>,
}

struct Types<'a> {
    dag: &'a mut Dag,
    target: &'a dyn Lowering,
    tables: &'a mut Tables,
    legal: VtSet,
    /// Nodes before this one are legal, or are leaves.
    first: usize,
    depth: u32,
    /// The first failure. The walk goes on with undefined values in place of what failed.
    error: Option<Error>,
}

/// Legalizes all that `roots` depend on from node number `first` on, and updates them. Old nodes are left dead.
pub(super) fn legalize(
    dag: &mut Dag,
    target: &dyn Lowering,
    tables: &mut Tables,
    first: usize,
    roots: &mut [Val],
) -> Result<(), Error> {
    tables.visited.clear();
    if !tables.replaced.is_empty() {
        tables.replaced = FxHashMap::default();
    }
    let legal = target.legal_types().union(VtSet::NON_DATA);
    let mut types = Types { dag, target, tables, legal, first, depth: 0, error: None };
    for root in roots {
        *root = types.resolve(*root);
    }
    types.error.map_or(Ok(()), Err)
}

impl Types<'_> {
    fn is_legal(&self, vt: Vt) -> bool {
        self.legal.contains(vt)
    }

    fn shape(&self, vt: Vt) -> Shape {
        shape(self.target, vt)
    }

    /// Marks `node`, and says whether it still has to be visited.
    fn enter(&mut self, node: NodeId) -> bool {
        let Some(index) = node.index().checked_sub(self.first).filter(|_| !self.dag[node].op.is_leaf()) else {
            return false;
        };
        if index >= self.tables.visited.len() {
            self.tables.visited.resize(self.dag.node_count() - self.first, false);
        }
        !std::mem::replace(&mut self.tables.visited[index], true)
    }

    /// What `value` has become: a legal value, a `FROM_REG_PARTS` of legal values, or a leaf.
    fn resolve(&mut self, value: Val) -> Val {
        let floor = self.tables.path.len();
        if self.enter(value.node()) {
            self.tables.path.push((value.node(), 0));
        }
        while self.tables.path.len() > floor {
            let Some((node, index)) = self.tables.path.pop() else { break };
            match self.dag.operands(node).get(index) {
                Some(&operand) => {
                    self.tables.path.push((node, index + 1));
                    if self.enter(operand.node()) {
                        self.tables.path.push((operand.node(), 0));
                    }
                }
                None => self.visit(node),
            }
        }
        self.tables.replaced.get(&value).copied().unwrap_or(value)
    }

    fn visit(&mut self, node: NodeId) {
        let mut is_legal = self.dag.types(node).iter().all(|&vt| self.is_legal(vt));
        for index in 0..self.dag[node].operand_count() {
            let operand = self.dag.operand(node, index);
            if !self.is_legal(self.dag.vt(operand)) {
                is_legal &= self.dag.op(operand) == Op::TARGET_CONSTANT;
            } else if let Some(&new) = self.tables.replaced.get(&operand) {
                self.dag.set_operand(node, index, new);
            }
        }
        if is_legal || self.dag[node].op == Op::FROM_REG_PARTS && !self.is_legal(self.dag[node].vt) {
            return;
        }
        let place = (self.dag.origin, self.dag.order);
        self.dag.stand_at(node);
        self.depth += 1;
        let values = if self.depth < MAX_DEPTH && self.error.is_none() { self.rewrite(node) } else { None };
        let values = values.filter(|values| values[0] != node.value()).unwrap_or_else(|| self.fail(node));
        for (number, value) in values.into_iter().enumerate() {
            debug_assert_eq!(self.dag.vt(value), self.dag.vt(node.result(number)), "{:?}", self.dag[node].op);
            let value = self.resolve(value);
            self.tables.replaced.insert(node.result(number), value);
        }
        self.depth -= 1;
        (self.dag.origin, self.dag.order) = place;
    }

    fn fail(&mut self, node: NodeId) -> Vals {
        let op = self.dag[node].op;
        let vt = self.illegal_type(node);
        self.error.get_or_insert_with(|| Error::unsupported(format!("{op:?} on {vt}")));
        let types: SmallVec<[Vt; 4]> = self.dag.types(node).into();
        types.into_iter().map(|vt| if vt == Vt::CHAIN { Val::ENTRY } else { self.dag.undef(vt) }).collect()
    }

    fn note(&mut self, result: Result<Option<Vals>, Error>) -> Option<Vals> {
        result.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            None
        })
    }

    /// The first illegal type among the node's operands and results.
    fn illegal_type(&self, node: NodeId) -> Vt {
        let operands = self.dag.operands(node).iter().map(|&operand| self.dag.vt(operand));
        operands.chain(self.dag.types(node).iter().copied()).find(|&vt| !self.is_legal(vt)).unwrap_or(self.dag[node].vt)
    }

    /// The registers of a value; a legal value is its own.
    fn parts(&mut self, value: Val) -> Vals {
        let vt = self.dag.vt(value);
        if self.is_legal(vt) {
            return smallvec![value];
        }
        let value = self.resolve(value);
        let (part, count) = register_shape(self.target, vt);
        match self.dag.op(value) {
            Op::FROM_REG_PARTS => self.dag.operands(value).into(),
            Op::CONSTANT | Op::WIDE_CONSTANT | Op::CONSTANT_FP => {
                let limbs = self.dag.limbs(value).to_vec();
                limbs.into_iter().map(|limb| self.dag.constant(part, limb)).collect()
            }
            op => {
                if op != Op::UNDEF {
                    self.error.get_or_insert_with(|| Error::unsupported(format!("{op:?} on {vt}")));
                }
                smallvec![self.dag.undef(part); count as usize]
            }
        }
    }

    /// The value of type `vt` that lies in these registers.
    fn join(&mut self, vt: Vt, parts: &[Val]) -> Val {
        if self.is_legal(vt) { parts[0] } else { self.dag.node(Op::FROM_REG_PARTS, vt, parts) }
    }

    fn rewrite(&mut self, node: NodeId) -> Option<Vals> {
        let Node { op, vt, data, .. } = self.dag[node];
        if register_shape(self.target, vt).1 as usize > Node::MAX_OPERANDS {
            return None;
        }
        let first = self.dag.operand(node, 0);
        let value = match op {
            Op::REG_PART => self.canonical_parts(first)[data as usize],
            Op::FROM_REG_PARTS => first,
            Op::ASSERT_ZEXT | Op::ASSERT_SEXT => first,
            Op::FREEZE => self.freeze(first),
            Op::BITCAST => self.bitcast(first, vt),
            Op::SELECT => self.select(node),
            _ if self.dag[node].has_chain() => return self.effect(node),
            _ if !op.is_generic() => return self.lower(node),
            _ if vt.is_vector() || self.dag.operands(node).iter().any(|&x| self.dag.vt(x).is_vector()) => {
                return self.vector(node);
            }
            _ => return self.scalar(node),
        };
        Some(smallvec![value])
    }

    fn lower(&mut self, node: NodeId) -> Option<Vals> {
        let lowered = self.target.lower(self.dag, node);
        self.note(lowered)
    }

    /// The way out for computation that cannot be done part by part.
    fn simplify(&mut self, node: NodeId) -> Option<Vals> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let from = self.dag.vt(self.dag.operand(node, 0));
        let works_on_bits = matches!(op, Op::FNEG | Op::FABS | Op::FCOPYSIGN | Op::IS_FPCLASS);
        if is_soft(from) && !works_on_bits && (op == Op::SETCC || (Op::FADD..=Op::FMODF).contains(&op)) {
            return Some(promote::float(self.dag, node));
        }
        if let Some(values) = expand::node(self.dag, self.target, node) {
            return Some(values);
        }
        if vt.is_vector() {
            return unroll::lanes(self.dag, node);
        }
        let called = library::call(self.dag, self.target, node);
        self.note(called)
    }

    fn select(&mut self, node: NodeId) -> Val {
        let [condition, a, b] = self.dag.args(node);
        let condition = self.boolean(condition);
        let [if_true, if_false] = self.alike([a, b]);
        let parts: Vals = if_true.into_iter().zip(if_false).map(|(a, b)| self.dag.select(condition, a, b)).collect();
        self.join(self.dag[node].vt, &parts)
    }

    /// A scalar boolean in a legal type.
    fn boolean(&mut self, value: Val) -> Val {
        if self.is_legal(self.dag.vt(value)) { value } else { self.dag.zext_or_trunc(value, self.dag.bool_type) }
    }

    fn freeze(&mut self, value: Val) -> Val {
        let vt = self.dag.vt(value);
        let mut parts = self.parts(value);
        for part in &mut parts {
            // A poisoned lane of a mask may hold anything, unless a comparison made it.
            let is_doubtful = self.is_mask(vt) && self.dag.op(*part) != Op::SETCC;
            *part = self.dag.unary(Op::FREEZE, *part);
            if is_doubtful {
                *part = self.dag.setcc_imm(*part, 0, crate::Cond::Lt);
            }
        }
        self.join(vt, &parts)
    }
}
