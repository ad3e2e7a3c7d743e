//! The forward walk: runs the actions of each chosen rule, and keeps track of what the flags hold.

use limpid_ir::{GlobalId, Inst};
use limpid_mc::{InstrFlags, Opcode, Role};
use limpid_mir::{self as mir, Address, FrameObject, MBlock, MInst, Operand, Reg, Symbol, SymbolKind, Via};
use limpid_target::Error;
use smallvec::SmallVec;

use super::cover::machine_actions;
use super::matcher::key_type;
use super::table::Action;
use super::{Choice, Comparison, Emitted, Run, bank_of, size_of, value_of};
use crate::graph::{self, Node, NodeId, Op, Ordering, Val, Vt};

/// No instruction of any target defines more operands.
const MAX_RESULTS: usize = 8;

pub(super) type Results = SmallVec<[Option<Reg>; 4]>;

fn machine_reference(memory: &graph::MemRef) -> mir::MemRef {
    let base = match memory.base {
        graph::MemBase::Slot(slot) => mir::MemBase::Frame(FrameObject::from_u32(slot)),
        graph::MemBase::Global(global) => mir::MemBase::Global(GlobalId::from_u32(global)),
        _ => mir::MemBase::Unknown,
    };
    let has = |flag| memory.flags.contains(flag);
    let mut flags = mir::MemFlags::empty();
    flags.set(mir::MemFlags::VOLATILE, has(graph::MemFlags::VOLATILE));
    flags.set(mir::MemFlags::ATOMIC, memory.ordering != Ordering::NotAtomic);
    flags.set(mir::MemFlags::INVARIANT, has(graph::MemFlags::INVARIANT));
    flags.set(mir::MemFlags::DEREFERENCEABLE, has(graph::MemFlags::DEREFERENCEABLE));
    let size = if base == mir::MemBase::Unknown || has(graph::MemFlags::EXACT_OFFSET) { memory.vt.bytes() } else { 0 };
    mir::MemRef { base, offset: memory.offset, size, align_log2: memory.align.trailing_zeros() as u8, flags }
}

impl Run<'_> {
    pub(super) fn emit_all(&mut self) -> Result<(), Error> {
        for index in 0..self.selector.order.len() {
            let node = self.selector.order[index];
            let state = self.state(node);
            // A node that is wanted only for its flags waits for its consumer.
            if state.choice == Choice::Skipped || !state.needed {
                continue;
            }
            let origin = self.dag[node].origin;
            self.function.origin = (origin != Node::NO_ORIGIN).then(|| Inst::from_u32(origin));
            self.resolve_inputs(node)?;
            if let Some(source) = self.flags_source(node) {
                self.restore_flags(source)?;
            } else if !self.register_arguments(node).is_empty() {
                self.pass_arguments(node)?;
            }
            self.emit(node, false)?;
        }
        Ok(())
    }

    /// Makes the machine's flags those of `source`, which may itself read flags.
    fn restore_flags(&mut self, source: NodeId) -> Result<(), Error> {
        let stale = std::iter::successors(Some(source), |&node| self.flags_source(node));
        let stale: SmallVec<[NodeId; 4]> = stale.take_while(|&node| self.flags != Some(node)).collect();
        for &node in stale.iter().rev() {
            self.resolve_inputs(node)?;
            self.emit(node, true)?;
        }
        Ok(())
    }

    /// Emits the leaves that `node` reads from registers.
    #[inline(always)]
    fn resolve_inputs(&mut self, node: NodeId) -> Result<(), Error> {
        if self.dag.op(node) == Op::COPY_TO_REG {
            return Ok(());
        }
        let state = self.state(node);
        for index in state.first_input as usize..state.first_input as usize + usize::from(state.input_count) {
            match self.selector.inputs[index] {
                Operand::Use(stand_in) => self.ensure(value_of(stand_in))?,
                Operand::Mem(address) => {
                    if let Some(stand_in) = address.base_register().filter(|base| base.is_virtual()) {
                        self.ensure(value_of(stand_in))?;
                    }
                    if let Some(stand_in) = address.index.filter(|index| index.is_virtual()) {
                        self.ensure(value_of(stand_in))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Emits `value` if it is a leaf without a register.
    #[inline(always)]
    pub(super) fn ensure(&mut self, value: Val) -> Result<(), Error> {
        if self.selector.register_of(value).is_some() { Ok(()) } else { self.emit_leaf(value) }
    }

    fn emit_leaf(&mut self, value: Val) -> Result<(), Error> {
        let node = &self.dag[value];
        debug_assert!(node.op.is_leaf(), "{value:?}, a {:?}, is used before it is emitted", node.op);
        match node.op {
            Op::COPY_FROM_REG => self.state(value).register = Some(Reg::from_index(node.aux as usize)),
            _ => {
                if self.state(value).choice == Choice::Skipped {
                    self.choose(value.node())?;
                }
                self.emit(value.node(), false)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn register(&self, value: Val) -> Reg {
        self.selector.register_of(value).expect("operands are emitted first")
    }

    /// One of the inputs that were matched for `node`, with real registers.
    #[inline(always)]
    pub(super) fn input(&self, node: NodeId, index: usize) -> Operand {
        let mut input = self.selector.inputs[self.selector.states[node.index()].first_input as usize + index];
        input.map_uses(|register| if register.is_virtual() { self.register(value_of(register)) } else { register });
        input
    }

    /// Emits `node`. If that is only `for_flags`, its results stay where they are.
    #[inline]
    fn emit(&mut self, node: NodeId, for_flags: bool) -> Result<(), Error> {
        let state = *self.state(node);
        let mut results = Results::new();
        match state.choice {
            Choice::Rule(rule) => {
                let actions = &self.rules.actions[self.rules.rules[usize::from(rule)].actions.range()];
                self.perform(node, actions, for_flags, &mut results);
            }
            Choice::Machine => {
                self.perform(node, &machine_actions(self.dag.op(node), state.input_count), for_flags, &mut results);
            }
            _ => self.emit_builtin(node, &mut results)?,
        }
        if state.reach != 0 {
            self.flags = Some(node);
        }
        if !for_flags && let Some((&first, more)) = results.split_first() {
            self.state(node).register = first;
            if !more.is_empty() {
                let start = self.selector.more_registers.len();
                self.state(node).more_registers = start as u32 + 1;
                self.selector.more_registers.extend_from_slice(more);
                // Every result has an entry, the chain too.
                self.selector.more_registers.resize(start + self.dag[node].result_count() - 1, None);
            }
        }
        Ok(())
    }

    /// A register for a result of `node`: for the first, the one that other blocks know it by.
    #[inline]
    pub(super) fn result_register(&mut self, node: NodeId, number: usize) -> Reg {
        let vt = self.dag.vt(node.result(number));
        let destination = if number == 0 { self.state(node).destination.take() } else { None };
        destination.unwrap_or_else(|| self.function.add_reg(bank_of(self.function, vt), size_of(vt)))
    }

    fn perform(&mut self, node: NodeId, actions: &[Action], for_flags: bool, results: &mut Results) {
        let dag = self.dag;
        let folded_input = self.state(node).folded_input;
        let mut arguments = std::mem::take(&mut self.selector.arguments);
        let mut temporaries = SmallVec::<[Option<Reg>; 8]>::new();
        let mut folded = None;
        for &action in actions {
            let argument = match action {
                Action::Input(index) => {
                    folded = folded.or(folded_input.filter(|fold| fold.input == index));
                    self.input(node, index.into())
                }
                Action::Temporary(index) => Operand::Use(temporaries[usize::from(index)].expect("it has a result")),
                Action::Integer(integer) => Operand::Imm(integer.into()),
                Action::Register(register) => Operand::Use(register.into()),
                Action::Data => Operand::Imm(dag[node].data as i64),
                Action::Block => Operand::Block(MBlock::from_u32(dag[node].aux)),
                Action::Table => Operand::Mem(Address::pc_relative(
                    Symbol::new(SymbolKind::JumpTable(dag[node].aux), Via::Direct),
                    0,
                )),
                Action::Emit(opcode, _) | Action::Finish(opcode) => {
                    let opcode = match folded.take() {
                        Some(fold) => {
                            if fold.commuted {
                                arguments.swap(0, 1);
                            }
                            fold.opcode
                        }
                        None => self.target.encoding(opcode),
                    };
                    if let Action::Emit(_, vt) = action {
                        temporaries.push(self.define(node, opcode, &arguments, |run, _| {
                            (None, vt.unwrap_or_else(|| key_type(run.dag, node)))
                        }));
                    } else {
                        self.finish(node, opcode, &mut arguments, for_flags, results);
                    }
                    arguments.clear();
                    continue;
                }
                Action::Set(register) => {
                    self.push(node, Opcode::COPY, &[Operand::Def(register.into()), arguments[0]]);
                    arguments.clear();
                    continue;
                }
                Action::Yield => {
                    for (number, argument) in arguments.drain(..).enumerate().filter(|_| !for_flags) {
                        results.push(self.take_result(node, number, argument.reg().expect("a result is a register")));
                    }
                    continue;
                }
            };
            arguments.push(argument);
        }
        self.selector.arguments = arguments;
    }

    /// Appends `opcode arguments`, and returns its first result. `choose` gives each a register, or a type for one.
    #[inline(always)]
    fn define(
        &mut self,
        node: NodeId,
        opcode: Opcode,
        arguments: &[Operand],
        mut choose: impl FnMut(&mut Self, usize) -> (Option<Reg>, Vt),
    ) -> Option<Reg> {
        let mut results = [Reg::from_index(0); MAX_RESULTS];
        let mut count = 0;
        for role in self.function.table().get(opcode).operands {
            let (Role::Def(class) | Role::EarlyDef(class)) = *role else { break };
            let (register, vt) = choose(self, count);
            results[count] = register
                .unwrap_or_else(|| self.function.add_reg(self.function.registers().class(class).bank, size_of(vt)));
            count += 1;
        }
        let inst = self.function.push_defining(self.block, opcode, &results[..count], arguments);
        self.note(node, inst);
        results[..count].first().copied()
    }

    /// Emits the instruction that gives `node`'s results.
    #[inline]
    fn finish(
        &mut self,
        node: NodeId,
        opcode: Opcode,
        arguments: &mut Vec<Operand>,
        for_flags: bool,
        results: &mut Results,
    ) {
        let dag = self.dag;
        if matches!(dag.op(node), Op::CALL | Op::TAIL_CALL | Op::RETURN) {
            return self.emit_site(node, opcode, arguments, results);
        }
        if dag[node].vt == Vt::FLAGS
            && let Some(writer) = self.flags_writer
            && self.target.has_compared(
                self.function,
                writer,
                &Comparison { op: dag.op(node), opcode, operands: arguments },
            )
        {
            return;
        }
        self.define(node, opcode, arguments, |run, number| {
            let wanted = !for_flags && dag.types(node).get(number).is_some_and(|vt| vt.is_data());
            let register = wanted.then(|| run.result_register(node, number));
            results.push(register);
            (register, if wanted { Vt::CHAIN } else { key_type(dag, node) })
        });
    }

    /// Makes what is in `source` a result of `node`. A virtual register simply holds both values.
    pub(super) fn take_result(&mut self, node: NodeId, number: usize, source: Reg) -> Option<Reg> {
        let value = node.result(number);
        if source.is_virtual() {
            let size = &mut self.function[source].size;
            *size = size_of(self.dag.vt(value)).max(*size);
            return Some(source);
        }
        self.dag.is_used(value).then(|| {
            let register = self.result_register(node, number);
            self.push(node, Opcode::COPY, &[Operand::Def(register), Operand::Use(source)]);
            register
        })
    }

    /// Appends an instruction on behalf of `node`.
    #[inline]
    pub(super) fn push(&mut self, node: NodeId, opcode: Opcode, operands: &[Operand]) -> MInst {
        let inst = self.function.push(self.block, opcode, operands);
        self.note(node, inst);
        inst
    }

    #[inline(always)]
    pub(super) fn note(&mut self, node: NodeId, inst: MInst) {
        let data = self.function[inst];
        if data.is(InstrFlags::WRITES_FLAGS) || matches!(data.opcode, Opcode::CALL_FRAME_SETUP | Opcode::STACK_RESTORE)
        {
            self.flags = None;
            self.flags_writer = Some(inst);
        }
        if data.is(InstrFlags::MAY_LOAD.union(InstrFlags::MAY_STORE)) && !data.is(InstrFlags::CALL) {
            self.describe_access(node, inst);
        }
        if self.selector.keeps_log {
            self.log(node, inst);
        }
    }

    fn describe_access(&mut self, node: NodeId, inst: MInst) {
        let load = NodeId(self.state(node).load);
        let access = if self.dag[node].has_memory() { node } else { load };
        if self.dag[access].has_memory() {
            let mut reference = machine_reference(self.dag.mem(access));
            if load.0 != 0 && !self.dag.mem(load).is_simple() {
                reference.flags |= mir::MemFlags::VOLATILE;
            }
            self.function.set_memory(inst, reference);
        }
    }

    #[cold]
    fn log(&mut self, node: NodeId, inst: MInst) {
        let rule = match self.state(node).choice {
            Choice::Rule(rule) => Some(&self.rules.names[self.rules.rules[usize::from(rule)].name.range()]),
            _ => None,
        };
        self.selector.log.push(Emitted { inst, node, rule });
    }
}
