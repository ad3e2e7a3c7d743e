//! The combiner: rewrites nodes into cheaper ones, by rules that each have a name.
//!
//! One sweep visits the nodes in order of creation. A change brings back only what it touched, and the total work is
//! capped in proportion to the graph. A rule may make what its [`Level`] allows, and asks [`Combine::can`].

mod arithmetic;
mod casts;
mod compares;
mod demanded;
mod division;
mod floats;
mod loads;
mod logic;
mod narrowing;
mod shifts;
mod stores;
mod vectors;

use super::{Action, Dag, Level, Lowering, NodeId, Op, Val, Vt};

/// The visits allowed for each node of the graph.
const VISITS_PER_NODE: usize = 32;

/// A rule's name, and what it puts in place of the node's first result.
type Rewrite = Option<(&'static str, Val)>;

/// One rule's firing.
#[derive(Clone, Copy)]
pub struct Fired {
    pub rule: &'static str,
    pub node: NodeId,
    pub op: Op,
    pub replacement: Val,
}

pub struct Outcome {
    pub combined: u64,
    /// The combiner stopped with work left.
    pub was_capped: bool,
}

#[derive(Default)]
pub struct Combiner {
    work: Vec<NodeId>,
    /// Set this to have each run's firings listed in `log`.
    pub keeps_log: bool,
    pub log: Vec<Fired>,
}

/// What rules work with.
struct Combine<'a> {
    dag: &'a mut Dag,
    lowering: &'a dyn Lowering,
    level: Level,
    work: &'a mut Vec<NodeId>,
    /// The nodes that the sweep has yet to reach.
    ahead: std::ops::Range<u32>,
}

impl Combiner {
    /// Combines the nodes from `first` on and their users, and leaves no dead node.
    pub fn run(&mut self, dag: &mut Dag, lowering: &dyn Lowering, level: Level, first: usize) -> Outcome {
        dag.remove_dead_nodes();
        self.log.clear();
        self.work.clear();
        let ahead = first as u32..dag.node_count() as u32;
        if first != 0 {
            let users = ahead.clone().flat_map(|node| dag.uses(NodeId(node))).map(|slot| slot.user);
            self.work.extend(users.filter(|user| user.index() < first));
        }
        let mut budget = VISITS_PER_NODE * dag.node_count();
        let mut combined = 0;
        let target_ops = lowering.combined_ops();
        let mut combine = Combine { dag, lowering, level, work: &mut self.work, ahead };
        while let Some(node) = combine.work.pop().or_else(|| combine.ahead.next().map(NodeId)) {
            let op = combine.dag.op(node);
            if op.is_leaf() || op.is_structural() {
                continue;
            }
            if budget == 0 {
                return Outcome { combined, was_capped: true };
            }
            budget -= 1;
            if let Some((rule, replacement)) = combine.visit(node, target_ops) {
                combined += 1;
                if self.keeps_log {
                    self.log.push(Fired { rule, node, op, replacement });
                }
            }
        }
        Outcome { combined, was_capped: false }
    }
}

impl Combine<'_> {
    #[inline]
    fn visit(&mut self, node: NodeId, target_ops: &[Op]) -> Rewrite {
        let first_new = self.dag.node_count();
        let op = self.dag.op(node);
        self.dag.stand_at(node);
        let mut rewrite = self.refresh(node).or_else(|| self.generic(node, op));
        if let Some((_, value)) = rewrite {
            self.replace(node.value(), value);
        } else if (op.is_target() || target_ops.iter().any(|wanted| wanted.0 == op.0))
            && let Some((rule, values)) = self.lowering.combine(self.dag, node, self.level)
            && values.iter().enumerate().any(|(number, &value)| value != node.result(number))
        {
            values.iter().enumerate().for_each(|(number, &value)| self.replace(node.result(number), value));
            rewrite = Some((rule, values[0]));
        }
        if rewrite.is_some() || self.dag.node_count() != first_new {
            // What a rule made but did not use goes quietly, lest the rule be tried again for ever.
            for new in (first_new as u32..self.dag.node_count() as u32).rev().map(NodeId) {
                self.dag.remove_if_dead(new);
                self.work.extend((!self.dag.op(new).is_leaf()).then_some(new));
            }
            self.release(node);
        }
        rewrite
    }

    /// Catches up with a change of operands: the node may now fold, or equal another.
    #[inline]
    fn refresh(&mut self, id: NodeId) -> Rewrite {
        if !self.dag.is_stale(id) {
            return None;
        }
        let node = self.dag[id];
        if node.result_count() == 1 && node.op.is_generic() && (self.level < Level::Legal || !node.vt.is_vector()) {
            let operands = super::Vals::from_slice(self.dag.operands(id));
            if let Some(folded) = self.dag.fold(node.op, node.vt, &operands, node.data, node.flags) {
                let is_allowed = self.level < Level::Legal || self.dag.op(folded).is_leaf() || self.dag.is_used(folded);
                if is_allowed && folded.node() != id {
                    return Some(("fold", folded));
                }
            }
        }
        let twin = self.dag.find_twin(id)?;
        (1..node.result_count()).for_each(|number| self.replace(id.result(number), twin.result(number)));
        Some(("common-subexpression", twin.value()))
    }

    #[inline]
    fn generic(&mut self, node: NodeId, op: Op) -> Rewrite {
        let vt = self.dag[node].vt;
        if vt.is_vector() {
            return if self.level == Level::Legal { None } else { self.vector(node, op) };
        }
        match op {
            Op::LOAD => self.load(node),
            Op::STORE => self.store(node),
            Op::BRCOND => self.branch(node),
            Op::SETCC => self.setcc(node),
            Op::SELECT => self.select(node),
            Op::BITCAST => self.bitcast(node),
            Op::EXTRACT_VECTOR_ELT if self.level < Level::Legal => self.extract_lane(node),
            _ if vt.is_float() => self.float(node, op),
            _ if !op.is_generic() || !vt.is_data() => None,
            _ => self.integer(node, op),
        }
    }

    /// The rules for integers and their vectors.
    fn integer(&mut self, node: NodeId, op: Op) -> Rewrite {
        match op {
            Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::ANY_EXTEND => self.extend(node, op),
            Op::TRUNCATE => self.truncate(node),
            Op::UDIV | Op::SDIV | Op::UREM | Op::SREM => self.divide(node, op),
            _ if self.dag[node].vt.element_bits() > 64 => None,
            Op::ADD => self.add(node),
            Op::SUB => self.subtract(node),
            Op::MUL => self.multiply(node),
            Op::AND => self.and(node),
            Op::OR => self.or(node),
            Op::XOR => self.xor(node),
            Op::SHL | Op::SRL | Op::SRA => self.shift(node, op),
            Op::SIGN_EXTEND_INREG => self.sign_extend_in_reg(node),
            _ if (Op::SMUL_LOHI..=Op::SSUBO_CARRY).contains(&op) => self.two_results(node, op),
            _ => None,
        }
    }

    /// Makes the users of `old` use `new`, and has them looked at again.
    fn replace(&mut self, old: Val, new: Val) {
        if old == new {
            return;
        }
        let behind = self.dag.uses(old).filter(|slot| slot.value == old && !self.ahead.contains(&slot.user.0));
        self.work.extend(behind.map(|slot| slot.user));
        self.dag.replace_uses(old, new);
    }

    /// Removes `node` if it is dead. A value that is left with one user, or with none, may now combine further.
    fn release(&mut self, node: NodeId) {
        let work = &mut *self.work;
        let ahead = &self.ahead;
        self.dag.remove_if_dead_with(node, |dag, operand| {
            let next = match dag.use_count(operand.value()) {
                0 => Some(operand),
                1 => dag.uses(operand).take(4).find(|slot| slot.value.number() == 0).map(|slot| slot.user),
                _ => None,
            };
            work.extend(next.filter(|next| !ahead.contains(&next.0)));
        });
    }

    /// Whether a node of this operation and type may be made now.
    #[inline]
    fn can(&self, op: Op, vt: Vt) -> bool {
        match self.level {
            Level::Initial => true,
            Level::LegalTypes if vt.is_vector() => self.lowering.is_legal_or_custom(op, vt),
            Level::LegalTypes => self.lowering.is_legal_type(vt),
            Level::Legal => self.lowering.is_legal_type(vt) && self.lowering.action(op, vt) == Action::Legal,
        }
    }

    /// `x` and `c`, if `value` is `x op c` for a constant or a splat of one.
    #[inline]
    fn with_constant(&self, op: Op, value: Val) -> Option<(Val, u64)> {
        if self.dag.op(value) != op {
            return None;
        }
        let [x, constant] = self.dag.args(value);
        Some((x, self.dag.as_splat_constant(constant)?))
    }

    /// Whether `value` is made by `op`, and has one use.
    #[inline]
    fn is_single(&self, op: Op, value: Val) -> bool {
        self.dag.op(value) == op && value.number() == 0 && self.dag.has_one_use(value)
    }

    #[inline]
    fn known_zero(&self, value: Val) -> u64 {
        self.dag.known_bits(self.lowering, value).zero
    }
}
