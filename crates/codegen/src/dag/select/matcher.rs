//! Interprets the steps of rules against a node.

use super::table::{Access, Rule, Step};
use super::{Choice, Context, Run, operand};
use crate::dag::graph::{Dag, Extension, MemRef, NodeId, Op, Val, Vt, sign_extend};
use crate::mir::Operand;

const SLOTS: usize = 16;
const MAX_CAPTURES: usize = 6;

/// What a successful match found besides the inputs.
#[derive(Default)]
pub(super) struct Match {
    /// The load that is part of the pattern.
    pub load: Option<NodeId>,
    /// A bit for each input that is an operand, as it stands, of a node which only this match computes.
    pub plain_inputs: u16,
}

/// The type by which a node's rules are grouped.
#[inline]
pub(super) fn key_type(dag: &Dag, node: NodeId) -> Vt {
    let vt = dag[node].vt;
    if vt.is_data() { vt } else { Run::value_operands(dag, node).first().map_or(vt, |&first| dag.vt(first)) }
}

fn access_kind(dag: &Dag, node: NodeId) -> Access {
    if dag.op(node) == Op::STORE {
        return if dag.mem(node).vt == dag.vt(dag.operand(node, 1)) { Access::Whole } else { Access::Part };
    }
    match dag[node].extension() {
        Extension::None => Access::Whole,
        Extension::Any => Access::Part,
        Extension::Sign => Access::SignExtended,
        Extension::Zero => Access::ZeroExtended,
    }
}

impl<'a> Run<'a> {
    /// Finds the best rule for `node`, and appends its inputs.
    #[inline]
    pub(super) fn find_rule(&mut self, node: NodeId) -> Option<(Choice, Match)> {
        let (rules, vt) = (self.rules, key_type(self.dag, node));
        for group in &rules.groups[self.selector.groups[self.dag.op(node).index()].range()] {
            if group.ty.is_some_and(|ty| ty != vt) {
                continue;
            }
            for (rule, index) in rules.rules[group.rules.range()].iter().zip(group.rules.0..) {
                if (rule.needs & !self.features) | (rule.forbids & self.features) == 0
                    && let Some(found) = self.try_rule(rule, node)
                {
                    return Some((Choice::Rule(index), found));
                }
            }
        }
        None
    }

    /// Whether `load` can be done by the instructions of `user`, wherever those are emitted.
    #[inline]
    pub(super) fn can_sink(&self, load: NodeId, user: NodeId) -> bool {
        let user = &self.selector.states[user.index()];
        let state = &self.selector.states[load.index()];
        !state.is_read
            && state.limit >= user.position.max(user.reach)
            && (user.reach == 0 || self.dag.mem(load).is_simple())
    }

    #[inline]
    pub(super) fn context(&mut self, access: Option<&'a MemRef>) -> Context<'_> {
        Context { dag: self.dag, function: self.function, access }
    }

    #[inline]
    fn try_rule(&mut self, rule: &Rule, root: NodeId) -> Option<Match> {
        let dag = self.dag;
        let mut slots = [root.value(); SLOTS];
        let mut captures = smallvec::SmallVec::<[(u8, Operand); MAX_CAPTURES]>::new();
        let (mut found, mut shared, mut kept) = (Match::default(), false, 0);
        for step in &self.rules.steps[rule.steps.range()] {
            let at = |slot: u8| -> Val { slots[usize::from(slot) % SLOTS] };
            let holds = match *step {
                Step::Operand(slot, index, to) => {
                    slots[usize::from(to) % SLOTS] =
                        *Run::value_operands(dag, at(slot).node()).get(usize::from(index))?;
                    true
                }
                Step::Node(slot, op) => {
                    let value = at(slot);
                    dag.op(value) == op
                        && value.number() == 0
                        && (op.is_leaf() || dag.has_one_use(value))
                        && (op != Op::LOAD
                            || (!shared
                                && self.can_sink(value.node(), root)
                                && found.load.replace(value.node()).is_none()))
                }
                Step::SharedNode(slot, op) => {
                    shared = true;
                    dag.op(at(slot)) == op && at(slot).number() == 0
                }
                Step::Type(slot, vt) => dag.vt(at(slot)) == vt,
                Step::NarrowType(slot, vt) if dag[at(slot)].has_memory() => dag.mem(at(slot)).vt == vt,
                Step::NarrowType(slot, vt) => dag[at(slot)].inner_type() == vt,
                Step::Data(slot, data) => dag[at(slot)].data == u64::from(data),
                Step::Access(slot, kind) => access_kind(dag, at(slot).node()) == kind,
                Step::Same(slot, other) => at(slot) == at(other),
                Step::Integer(slot, low, high) => {
                    let node = &dag[at(slot)];
                    if !matches!(node.op, Op::CONSTANT | Op::TARGET_CONSTANT) {
                        return None;
                    }
                    let integer = sign_extend(node.data, node.vt.bits());
                    captures.push((slot, Operand::Imm(integer)));
                    (low..=high).contains(&integer)
                }
                Step::Matcher(slot, matcher) => {
                    let accessor = found.load.or(dag[root].has_memory().then_some(root));
                    let (target, value) = (self.target, at(slot));
                    let answer =
                        target.match_operand(matcher, &mut self.context(accessor.map(|node| dag.mem(node))), value)?;
                    if answer != operand(value) {
                        captures.push((slot, answer));
                    }
                    true
                }
                Step::Keep(slot) => {
                    let captured = captures.iter().rfind(|capture| capture.0 == slot);
                    found.plain_inputs |= u16::from(captured.is_none() && !shared) << kept;
                    self.selector.inputs.push(captured.map_or_else(|| operand(at(slot)), |capture| capture.1));
                    kept += 1;
                    true
                }
            };
            if !holds {
                return None;
            }
        }
        Some(found)
    }
}
