//! Checks that each value can be had in every region that needs it.

use limpid_ir::{Block, Inst, Opcode, Value};

use super::{CodeGenPrepare, ELSEWHERE, Input, Logic, Placement};
use crate::prepare::notes::Finding;

struct Verifier<'a> {
    input: &'a Input<'a>,
    result: &'a CodeGenPrepare,
}

pub fn verify(input: &Input, result: &CodeGenPrepare) -> Result<(), Finding> {
    let verifier = Verifier { input, result };
    for &block in input.info.cfg().reverse_postorder() {
        verifier.block(Block(block))?;
    }
    for derived in input.loop_reduce.ivs() {
        verifier.require(derived.iv, derived.invariants(), ELSEWHERE)?;
    }
    Ok(())
}

impl Verifier<'_> {
    fn block(&self, block: Block) -> Result<(), Finding> {
        let scope = self.input.context.scope;
        for inst in scope.function.block_insts(block) {
            let opcode = scope.function[inst].opcode;
            let placement = self.result.placement(inst);
            let is_marker = opcode == Opcode::Call && scope.call(inst).intrinsic().is_some_and(|it| it.is_marker());
            if opcode == Opcode::PHI || is_marker {
                continue;
            }
            if placement.intersects(Placement::SUNK | Placement::MERGED) && !opcode.is_pure() {
                return Err(Finding { inst, what: "an instruction that is not pure is moved" });
            }
            let may_be_dropped = opcode.is_pure()
                || opcode == Opcode::Alloca
                || opcode == Opcode::Load && scope.function[inst].is_simple_access();
            if placement.contains(Placement::BUILT) {
                self.require(inst, scope.function.operands(inst).iter().copied(), self.input.region_of_operands(inst))?;
            } else if !may_be_dropped {
                return Err(Finding { inst, what: "an instruction with side effects is not built" });
            }
        }
        for input in self.input.info.phi_inputs(block) {
            if self.result.placement(input.phi).contains(Placement::BUILT) {
                self.require(input.phi, [input.value], self.input.region_of_edge(block, input.block))?;
            }
        }
        Ok(())
    }

    fn require(&self, user: Inst, values: impl IntoIterator<Item = Value>, region: u32) -> Result<(), Finding> {
        match values.into_iter().all(|value| self.is_available(value, region)) {
            true => Ok(()),
            false => {
                Err(Finding { inst: user, what: "an operand is neither in its user's DAG, nor exported, nor sunk" })
            }
        }
    }

    fn is_available(&self, value: Value, region: u32) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        let scope = self.input.context.scope;
        let placement = self.result.placement(inst);
        if placement.contains(Placement::MERGED) {
            return match Logic::of(scope, inst) {
                Some(Logic::Not(inner)) => self.is_available(inner, region),
                Some(Logic::And(first, second) | Logic::Or(first, second)) => {
                    self.is_available(first, region) && self.is_available(second, ELSEWHERE)
                }
                None => false,
            };
        }
        let is_in_reach = placement.contains(Placement::EXPORTED)
            || scope.function[inst].opcode == Opcode::PHI
            || self.input.info.region(inst) == region;
        placement.contains(Placement::BUILT) && is_in_reach
            || placement.contains(Placement::SUNK)
                && scope.function.operands(inst).iter().all(|&operand| self.is_available(operand, ELSEWHERE))
    }
}
