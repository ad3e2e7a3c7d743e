//! The backward walk: chooses how each needed node is computed, which tells what else is needed.
//!
//! No rule has to spell out load folding. Where an input is a load that nothing else uses, and the instruction that
//! reads it has a memory twin in the target's table, the twin is taken.

use limpid_ir::Inst;
use limpid_mc::{InstrFlags, Opcode, Role};
use limpid_mir::Operand;
use limpid_target::Error;
use smallvec::SmallVec;

use super::matcher::{Match, key_type};
use super::table::Action;
use super::{Choice, FoldedInput, Run, State, operand, value_of};
use crate::graph::{Node, NodeId, Op, Val, Vt};

/// The actions of a node that names its instruction.
pub(super) fn machine_actions(op: Op, inputs: u16) -> SmallVec<[Action; 8]> {
    (0..inputs as u8).map(Action::Input).chain([Action::Finish(Opcode(op.0 - Op::FIRST_MACHINE))]).collect()
}

impl Run<'_> {
    pub(super) fn cover(&mut self) -> Result<(), Error> {
        self.find_limits();
        let dag = self.dag;
        self.state(dag.root).needed = true;
        for index in (0..self.selector.order.len()).rev() {
            let node = self.selector.order[index];
            let state = self.state(node);
            if !state.folded && (state.needed || state.reach != 0) && dag.op(node) != Op::TOKEN_FACTOR {
                self.choose(node)?;
            }
        }
        Ok(())
    }

    /// Finds how far each node on the chain could sink. Whatever the chain orders is needed.
    fn find_limits(&mut self) {
        let dag = self.dag;
        for index in (0..self.selector.order.len()).rev() {
            let node = self.selector.order[index];
            if !dag[node].has_chain() {
                continue;
            }
            let State { limit, position, .. } = *self.state(node);
            match dag.op(node) {
                Op::TOKEN_FACTOR => dag.operands(node).iter().for_each(|&chain| self.precede(chain, limit)),
                // A copy to a register touches no memory, so loads may sink past it.
                Op::COPY_TO_REG => self.precede(dag.operand(node, 0), limit),
                _ => self.precede(dag.operand(node, 0), position),
            }
        }
    }

    #[inline]
    fn precede(&mut self, chain: Val, position: u32) {
        let state = self.state(chain);
        state.needed = true;
        state.limit = state.limit.min(position);
    }

    /// Decides how `node` is computed, and marks what that reads.
    #[inline]
    pub(super) fn choose(&mut self, node: NodeId) -> Result<(), Error> {
        let first_input = self.selector.inputs.len();
        let (choice, mut found) = if self.dag.op(node).is_machine() {
            (Choice::Machine, self.machine_inputs(node)?)
        } else if self.builtin_inputs(node)? {
            (Choice::Builtin, Match::default())
        } else {
            self.find_rule(node).ok_or_else(|| self.cannot_select(node))?
        };
        let state = &mut self.selector.states[node.index()];
        state.choice = choice;
        state.first_input = first_input as u32;
        state.input_count = (self.selector.inputs.len() - first_input) as u16;
        if found.load.is_none() && found.plain_inputs != 0 {
            found.load = self.fold_a_load(node, found.plain_inputs);
        }
        if let Some(load) = found.load {
            self.state(load).folded = true;
            self.state(node).load = load.0;
        }
        let selector = &mut *self.selector;
        for input in &selector.inputs[first_input..] {
            input.for_each_use(|register| {
                if register.is_virtual() {
                    let state = &mut selector.states[value_of(register).node().index()];
                    state.needed = true;
                    state.is_read = true;
                }
            });
        }
        for &argument in self.register_arguments(node) {
            let state = self.state(argument);
            state.needed = true;
            state.is_read = true;
        }
        if let Some(&source) = self.dag.operands(node).last().filter(|&&last| self.dag.vt(last) == Vt::FLAGS) {
            self.state(node).reads_flags = true;
            let State { position, reach, .. } = *self.state(node);
            let source = self.state(source);
            source.reach = source.reach.max(position).max(reach);
        }
        Ok(())
    }

    /// The operands of a node that names its instruction are that instruction's, in order.
    fn machine_inputs(&mut self, node: NodeId) -> Result<Match, Error> {
        let dag = self.dag;
        let target = self.target;
        let desc = self.function.table().get(Opcode(dag.op(node).0 - Op::FIRST_MACHINE));
        let roles = desc.operands.iter().filter(|role| !matches!(role, Role::Def(_) | Role::EarlyDef(_)));
        let mut found = Match::default();
        for (index, (role, &value)) in roles.zip(Run::value_operands(dag, node)).enumerate() {
            let input = match role {
                Role::Imm if matches!(dag.op(value), Op::CONSTANT | Op::TARGET_CONSTANT) => {
                    Operand::Imm(dag[value].data as i64)
                }
                Role::Imm => {
                    return Err(self.blame(node, Error::invalid(format!("{} needs a constant operand", desc.name))));
                }
                Role::Mem => {
                    let access = dag[node].has_memory().then(|| dag.mem(node));
                    Operand::Mem(target.match_address(&mut self.context(access), value))
                }
                _ => {
                    found.plain_inputs |= 1 << index;
                    operand(value)
                }
            };
            self.selector.inputs.push(input);
        }
        Ok(found)
    }

    /// The load that `value` is the only use of, looking through casts that leave it in its register.
    #[inline]
    fn sole_load(&self, mut value: Val) -> Option<NodeId> {
        let dag = self.dag;
        while dag.op(value) == Op::BITCAST && dag.has_one_use(value) && dag.vt(value).is_vector() {
            value = Some(dag.operand(value, 0)).filter(|&source| dag.vt(source).is_vector())?;
        }
        (dag.op(value) == Op::LOAD && dag.has_one_use(value)).then(|| value.node())
    }

    /// Turns one of the inputs in the mask `candidates` into an address, if it can, and returns its load.
    #[inline]
    fn fold_a_load(&mut self, node: NodeId, candidates: u16) -> Option<NodeId> {
        let state = *self.state(node);
        for input in (0..state.input_count as u8).rev().filter(|input| candidates >> input & 1 != 0) {
            let index = state.first_input as usize + usize::from(input);
            let Some(load) = self.selector.inputs[index].reg().and_then(|reg| self.sole_load(value_of(reg))) else {
                continue;
            };
            if !self.can_sink(load, node) {
                continue;
            }
            let folded = match state.choice {
                Choice::Rule(rule) => self.memory_twin(
                    &self.rules.actions[self.rules.rules[usize::from(rule)].actions.range()],
                    input,
                    load,
                ),
                _ => self.memory_twin(&machine_actions(self.dag.op(node), state.input_count), input, load),
            };
            if folded.is_some() {
                let dag = self.dag;
                let target = self.target;
                let address = target.match_address(&mut self.context(Some(dag.mem(load))), dag.operand(load, 1));
                self.selector.inputs[index] = Operand::Mem(address);
                self.state(node).folded_input = folded;
                return Some(load);
            }
        }
        None
    }

    /// How the one instruction among `actions` that reads `input` could do `load` itself.
    fn memory_twin(&self, actions: &[Action], input: u8, load: NodeId) -> Option<FoldedInput> {
        let at = actions.iter().position(|&action| action == Action::Input(input))?;
        if actions[at + 1..].contains(&Action::Input(input)) {
            return None;
        }
        let takes_arguments =
            |action: &Action| matches!(action, Action::Emit(..) | Action::Finish(_) | Action::Set(_) | Action::Yield);
        let argument = actions[..at].iter().rev().take_while(|action| !takes_arguments(action)).count();
        let (Action::Emit(opcode, _) | Action::Finish(opcode)) =
            *actions[at..].iter().find(|action| takes_arguments(action))?
        else {
            return None;
        };
        let table = self.function.table();
        let memory = self.dag.mem(load);
        let desc = table.get(self.target.encoding(opcode));
        let definitions =
            desc.operands.iter().take_while(|role| matches!(role, Role::Def(_) | Role::EarlyDef(_))).count();
        let twin = |argument: usize, commuted| {
            let fold = desc.folds.iter().find(|fold| usize::from(fold.operand) == definitions + argument)?;
            let twin = table.get(fold.opcode);
            let bytes = memory.vt.bytes();
            let size = u32::from(twin.mem_size);
            let fits = size == bytes || (size < bytes && memory.is_simple() && memory.vt == self.dag[load].vt);
            let usable = fits && !twin.is(InstrFlags::MAY_STORE) && !twin.is(InstrFlags::RETURN);
            (usable && self.target.can_fold(fold.opcode, memory)).then_some(FoldedInput {
                input,
                commuted,
                opcode: fold.opcode,
            })
        };
        twin(argument, false)
            .or_else(|| (argument < 2 && desc.is(InstrFlags::COMMUTABLE)).then(|| twin(1 - argument, true))?)
    }

    pub(super) fn blame(&self, node: NodeId, error: Error) -> Error {
        let origin = self.dag[node].origin;
        if origin == Node::NO_ORIGIN { error } else { error.at(Inst::from_u32(origin)) }
    }

    #[cold]
    fn cannot_select(&self, node: NodeId) -> Error {
        let dag = self.dag;
        let op = dag.op(node);
        let name = if op.is_generic() { Op::NAMES[op.index()] } else { self.target.node_name(op) };
        let types = dag.operands(node).iter().map(|&value| dag.vt(value)).filter(|&vt| vt != Vt::CHAIN);
        let types: Vec<String> = types.map(|vt| vt.to_string()).collect();
        let message = format!("no rule selects `{} = {name} {}` for this CPU", key_type(dag, node), types.join(", "));
        self.blame(node, Error::internal(message))
    }
}
