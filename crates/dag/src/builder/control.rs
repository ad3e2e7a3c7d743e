//! Terminators and landing pads. Each function here that ends a machine block also finishes its DAG.

use limpid_lowering::libcalls::Libcall;
use limpid_ir::metadata::kinds;
use limpid_ir::{Block, Inst, InstData, Opcode, Value};
use limpid_mir::MBlock;
use limpid_target::Error;
use smallvec::SmallVec;

use super::plan::{Fate, Logic};
use super::{Builder, Result};
use crate::{Op, Val, Vals, Vt};

/// The machine block in which an IR block starts.
pub(super) fn start_of(block: Block) -> MBlock {
    MBlock::from_u32(block.0)
}

impl Builder<'_> {
    /// Adds an edge from the current machine block.
    pub(super) fn add_edge(&mut self, to: MBlock, weight: u32) {
        self.machine.add_successor(self.mblock, to, weight);
        if let Some(is_reached) = self.tables.is_reached.get_mut(to.as_u32() as usize) {
            *is_reached = true;
            self.tables.phis.edges.push((Block(to.as_u32()), self.mblock));
        }
    }

    /// Ends the machine block with a node that takes `operand`, if any.
    pub(super) fn end_with(&mut self, op: Op, operand: Option<Val>, aux: u32) -> Result<()> {
        self.final_chain();
        self.effect(op, operand, 0, aux);
        self.finish_dag()
    }

    pub(super) fn jump(&mut self, to: MBlock) -> Result<()> {
        self.add_edge(to, 0);
        self.end_with(Op::BR, None, to.as_u32())
    }

    /// Goes to the first target if `condition` holds, and else to the second. Weights of 0 are unknown.
    pub(super) fn branch(&mut self, condition: Val, targets: [MBlock; 2], weights: [u32; 2]) -> Result<()> {
        if targets[0] == targets[1] {
            return self.jump(targets[0]);
        }
        self.add_edge(targets[0], weights[0]);
        self.add_edge(targets[1], weights[1]);
        self.final_chain();
        self.effect(Op::BRCOND, Some(condition), 0, targets[0].as_u32());
        self.end_with(Op::BR, None, targets[1].as_u32())
    }

    /// The `!prof` weights of a terminator, one for each of its `count` successors and none of them 0.
    pub(super) fn branch_weights(&self, inst: Inst, count: usize) -> Option<SmallVec<[u32; 2]>> {
        let module = self.scope.module;
        let attachment = self.function.attachments_of(inst).iter().find(|it| it.kind == kinds::PROF)?;
        let mut elements = module.metadata.node(attachment.node).elements();
        elements.next()?.as_string().filter(|&kind| kind == b"branch_weights")?;
        let weights: SmallVec<[u32; 2]> =
            elements.filter_map(|it| module.metadata_int(it)).map(|it| it.clamp(1, u32::MAX.into()) as u32).collect();
        (weights.len() == count).then_some(weights)
    }

    pub(super) fn terminator(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        match data.opcode {
            Opcode::Ret => return self.return_from_function(operands.first().copied()),
            Opcode::Invoke => return self.invoke(inst, data, operands),
            Opcode::CallBr => self.inline_assembly(self.scope.call(inst), data)?,
            _ => {}
        }
        self.offer_to_phis(|_| true)?;
        match (data.opcode, operands) {
            (Opcode::Br, &[to]) => self.jump(start_of(to.to_block())),
            (Opcode::Br, &[condition, if_true, if_false]) => {
                let weights = self.branch_weights(inst, 2).map_or([0; 2], |weights| [weights[0], weights[1]]);
                let targets = [if_true, if_false].map(|it| self.target(it.to_block()));
                self.branch_on(condition, targets, weights)
            }
            (Opcode::Switch, _) => self.switch(inst, operands),
            (Opcode::Unreachable, _) => self.finish_dag(),
            (Opcode::IndirectBr, &[address, ref targets @ ..]) => self.indirect_branch(address, targets),
            (Opcode::Resume, &[exception]) => {
                let pointer =
                    *self.leaves(exception)?.first().ok_or_else(|| Error::invalid("resume of an empty value"))?;
                self.call_library(Libcall::UnwindResume, &[pointer], &[])?;
                self.finish_dag()
            }
            (Opcode::CallBr, _) => {
                let mut successors = self.function.successors(self.block).map(start_of);
                let next = successors.next().ok_or_else(|| Error::invalid("a callbr has no default block"))?;
                successors.for_each(|label| self.add_edge(label, 1));
                self.add_edge(next, 31);
                self.end_with(Op::BR, None, next.as_u32())
            }
            (opcode, _) => Err(Error::unsupported(format!("Windows exception handling ({})", opcode.spelling()))),
        }
    }

    /// Branches on a condition, with a branch for each test that the plan has split off.
    fn branch_on(&mut self, condition: Value, [if_true, if_false]: [MBlock; 2], [yes, no]: [u32; 2]) -> Result<()> {
        let split = condition.as_inst().filter(|&inst| self.plan[inst].fate.contains(Fate::SPLIT));
        // Each of two tests is taken to decide half of the cases that one test alone can.
        let (first, second, rest) = match split.and_then(|inst| Logic::of(self.scope, inst)) {
            None => {
                let condition = self.value(condition)?;
                return self.branch(condition, [if_true, if_false], [yes, no]);
            }
            Some(Logic::Not(inner)) => return self.branch_on(inner, [if_false, if_true], [no, yes]),
            Some(Logic::Or(first, second)) => {
                let (rest, half) = (self.new_block(), yes.div_ceil(2));
                ((first, [if_true, rest], [half, half.saturating_add(no)]), (second, [half, no]), rest)
            }
            Some(Logic::And(first, second)) => {
                let (rest, half) = (self.new_block(), no.div_ceil(2));
                ((first, [rest, if_false], [half.saturating_add(yes), half]), (second, [yes, half]), rest)
            }
        };
        self.branch_on(first.0, first.1, first.2)?;
        self.start_block(rest);
        self.branch_on(second.0, [if_true, if_false], second.1)
    }

    fn indirect_branch(&mut self, address: Value, targets: &[Value]) -> Result<()> {
        let mut targets: Vec<Block> = targets.iter().map(|target| target.to_block()).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            self.machine[start_of(target)].address_taken = Some(target);
            self.add_edge(start_of(target), 0);
        }
        let address = self.value(address)?;
        self.end_with(Op::BRIND, Some(address), 0)
    }

    fn invoke(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        let [normal, pad] = [2, 1].map(|back| operands[operands.len() - back].to_block());
        let call = self.scope.call(inst);
        if call.inline_asm().is_some_and(|asm| asm.can_unwind) {
            return Err(Error::unsupported("inline assembly that may unwind"));
        }
        // The pad stays a successor, so that it is built whatever the callee is; only a real call can get there.
        self.offer_to_phis(|block| block == pad)?;
        self.final_chain();
        if call.intrinsic().is_some() || call.inline_asm().is_some() {
            self.call(inst, data)?;
        } else {
            self.call_function(call, data, Some(start_of(pad)))?;
        }
        self.offer_to_phis(|block| block != pad)?;
        let weights = self.branch_weights(inst, 2).map_or([1 << 20, 1], |weights| [weights[0], weights[1]]);
        self.add_edge(start_of(normal), weights[0]);
        self.add_edge(start_of(pad), weights[1]);
        self.end_with(Op::BR, None, normal.0)
    }

    pub(super) fn landing_pad(&mut self, inst: Inst, data: &InstData) -> Result<()> {
        self.machine[self.mblock].landing_pad = Some(self.machine.exceptions.add_landing_pad(self.scope, inst, 0));
        if self.plan[inst].uses == 0 {
            return Ok(());
        }
        let types = self.leaf_types(data.ty)?;
        if types.len() > 2 || !types.iter().all(|vt| vt.is_small_int()) {
            return Err(Error::unsupported("a landingpad whose value is not a pointer and a selector"));
        }
        let registers = self.lowering.exception_registers();
        let receive = |(vt, register): (Vt, _)| {
            let value = self.read_physical(register, if vt == Vt::I32 { vt } else { Vt::I64 });
            self.dag.zext_or_trunc(value, vt)
        };
        let leaves: Vals = types.into_iter().zip(registers).map(receive).collect();
        self.define_leaves(inst, &leaves);
        Ok(())
    }
}
