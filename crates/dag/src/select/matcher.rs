//! Interprets the steps of rules against a node.

use limpid_mir::Operand;

use super::table::{Access, Rule, Step};
use super::{Choice, Context, Run, operand, register};
use crate::graph::{Dag, Extension, MemRef, NodeId, Op, Val, Vt, sign_extend};

const SLOTS: usize = 16;

/// The matcher's slots. They outlive a match, so that starting one costs nothing.
pub(super) struct Slots {
    values: [Val; SLOTS],
    /// What a matcher or a range of integers made of the value.
    captures: [Operand; SLOTS],
}

impl Default for Slots {
    fn default() -> Self {
        Slots { values: [Val::NONE; SLOTS], captures: [Operand::Imm(0); SLOTS] }
    }
}

/// What a successful match found besides the inputs.
#[derive(Default)]
pub(super) struct Match {
    /// The load that is part of the pattern.
    pub load: Option<NodeId>,
    /// A bit for each input that might be a load for an instruction to do itself.
    pub plain_inputs: u16,
}

/// The type by which a node's rules are grouped.
#[inline]
pub(super) fn key_type(dag: &Dag, node: NodeId) -> Vt {
    let vt = dag[node].vt;
    if vt.is_data() { vt } else { Run::value_operands(dag, node).first().map_or(vt, |&first| dag.vt(first)) }
}

#[inline]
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

/// The bits that rules' guards test.
#[inline]
fn shape(dag: &Dag, node: NodeId) -> u32 {
    let operands = match *Run::value_operands(dag, node) {
        [] => 0,
        [only] => Rule::op_bits(dag.op(only)),
        [first, second, ..] => Rule::op_bits(dag.op(first)) | Rule::op_bits(dag.op(second)) << Rule::OP_BITS,
    };
    let access = if matches!(dag.op(node), Op::LOAD | Op::STORE) { access_kind(dag, node) as u32 } else { 0 };
    operands | access << (2 * Rule::OP_BITS)
}

impl<'a> Run<'a> {
    /// Finds the best rule for `node`, and appends its inputs.
    #[inline]
    pub(super) fn find_rule(&mut self, node: NodeId) -> Option<(Choice, Match)> {
        let rules = self.rules;
        let vt = key_type(self.dag, node);
        let shape = shape(self.dag, node);
        self.selector.slots.values[0] = node.value();
        for group in &rules.groups[self.selector.groups[self.dag.op(node).index()].range()] {
            if group.ty.is_some_and(|ty| ty != vt) {
                continue;
            }
            for index in group.rules.range() {
                let rule = &rules.rules[index];
                if shape & rule.guard.0 == rule.guard.1
                    && (rule.needs & !self.features) | (rule.forbids & self.features) == 0
                    && let Some(found) = self.try_rule(rule, node)
                {
                    return Some((Choice::Rule(index as u16), found));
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
        Context { module: self.module, dag: self.dag, function: self.function, access }
    }

    #[inline]
    fn try_rule(&mut self, rule: &Rule, root: NodeId) -> Option<Match> {
        let dag = self.dag;
        let mut found = Match::default();
        let mut shared = false;
        let mut kept = 0;
        let mut captured = 0u16;
        for step in &self.rules.steps[rule.steps.range()] {
            let slots = &mut self.selector.slots;
            let at = |slot: u8| -> Val { slots.values[usize::from(slot) % SLOTS] };
            let holds = match *step {
                Step::Operand(slot, index, to) => {
                    let operand = *Run::value_operands(dag, at(slot).node()).get(usize::from(index))?;
                    slots.values[usize::from(to) % SLOTS] = operand;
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
                    slots.captures[usize::from(slot) % SLOTS] = Operand::Imm(integer);
                    captured |= 1 << slot;
                    low <= integer && integer <= high
                }
                Step::Matcher(slot, matcher) => {
                    let accessor = found.load.or(dag[root].has_memory().then_some(root));
                    let target = self.target;
                    let value = at(slot);
                    let context = &mut self.context(accessor.map(|node| dag.mem(node)));
                    let answer = target.match_operand(matcher, context, value)?;
                    if !matches!(answer, Operand::Use(same) if same == register(value)) {
                        self.selector.slots.captures[usize::from(slot) % SLOTS] = answer;
                        captured |= 1 << slot;
                    }
                    true
                }
                Step::Keep(slot) => {
                    let is_captured = captured >> slot & 1 != 0;
                    let input = if is_captured { slots.captures[usize::from(slot) % SLOTS] } else { operand(at(slot)) };
                    let may_load = matches!(dag.op(at(slot)), Op::LOAD | Op::BITCAST) && !is_captured && !shared;
                    found.plain_inputs |= u16::from(may_load) << kept;
                    self.selector.inputs.push(input);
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
