//! What a loop's control flow and instructions must be like.
//!
//! The vector loop runs only iterations that are known to be whole, so it has none of the loop's exits. Branches inside
//! become selects, and both their sides run.

use limpid_ir::{Inst, Intrinsic, Opcode, Type};

use super::accesses::Memory;
use super::phis::Phis;
use super::{Refusal, refusal};
use crate::analysis::evolution::{Evolution, Linear};
use crate::analysis::{Flow, Shape, is_speculatable};
use crate::body::Body;
use crate::vectorize::element_size;

const MOST_INSTRUCTIONS: usize = 500;

/// One of the loop's instructions.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub inst: Inst,
    /// Some whole iterations may lack it.
    pub is_conditional: bool,
}

/// The instructions, each after those that can run before it in an iteration.
pub(super) fn steps(body: &Body<'_>, flow: &Flow, shape: &Shape) -> Result<Vec<Step>, Refusal> {
    let mut blocks = shape.blocks.clone();
    blocks.sort_unstable_by_key(|&block| flow.rpo_index(block));
    let mut steps = Vec::new();
    for block in blocks {
        let is_conditional = !flow.dominates(block, shape.latch);
        for inst in body.insts(block) {
            check(body, inst, is_conditional)?;
            steps.push(Step { inst, is_conditional });
            if steps.len() > MOST_INSTRUCTIONS {
                return Err(refusal("LoopTooLarge", "the loop is too large", None));
            }
        }
    }
    Ok(steps)
}

fn check(body: &Body<'_>, inst: Inst, is_conditional: bool) -> Result<(), Refusal> {
    use Intrinsic::{Assume, DoNothing, NoaliasScopeDecl};
    let (name, why) = match body[inst].opcode {
        Opcode::Br | Opcode::PHI => return Ok(()),
        Opcode::Switch => ("LoopContainsSwitch", "loop contains a switch statement"),
        Opcode::Load if !body[inst].is_simple_access() => {
            ("NonSimpleLoad", "read with atomic ordering or volatile read")
        }
        Opcode::Store if !body[inst].is_simple_access() => {
            ("NonSimpleStore", "write with atomic ordering or volatile write")
        }
        Opcode::Store if is_conditional => ("ConditionalStore", "store that is conditionally executed"),
        Opcode::Load | Opcode::Store if element_size(body.accessed_type(inst)).is_none() => {
            ("CantVectorizeType", "the type that is loaded or stored cannot be vectorized")
        }
        Opcode::Load | Opcode::Store => return Ok(()),
        _ if matches!(body.intrinsic(inst), Some(Assume | DoNothing | NoaliasScopeDecl)) => return Ok(()),
        opcode if opcode.is_call() && (body.intrinsic(inst).is_none() || !body.effects(inst).is_empty()) => {
            ("CantVectorizeLibcall", "call instruction cannot be vectorized")
        }
        opcode if !opcode.is_pure() && opcode != Opcode::Call => {
            ("CantVectorizeInstruction", "instruction cannot be vectorized")
        }
        _ if is_conditional && !is_speculatable(body, inst) => {
            ("NoCFGForSelect", "an instruction that may trap is conditionally executed")
        }
        _ => return Ok(()),
    };
    Err(refusal(name, why, inst))
}

pub(super) fn count(evolution: &mut Evolution<'_>) -> Result<Linear, Refusal> {
    let is_partly_counted = evolution.exits.iter().any(|exit| exit.bound.is_some());
    evolution.count().ok_or(match is_partly_counted {
        true => refusal("UncountableExit", "the loop has an early exit that depends on its data", None),
        false => refusal("CantComputeNumberOfIterations", "could not determine number of loop iterations", None),
    })
}

/// How many iterations must be left to the scalar loop.
pub(super) fn held_back(body: &Body<'_>, evolution: &mut Evolution<'_>, phis: &Phis, memory: &Memory) -> u64 {
    let shape = evolution.shape;
    // The last iteration is then not whole. A group that reads into the next iteration needs that one to be whole.
    if shape.exits.len() > 1 || shape.latch_exit().is_none() {
        return 1 + u64::from(memory.reads_ahead());
    }
    let mut is_known_afterwards = |inst: Inst| {
        let has_base = body[inst].ty != Type::PTR
            || evolution.base(body, inst.into()).is_some_and(|base| evolution.recurrence(body, base).is_some());
        phis.is_carried(inst.into()) || (has_base && evolution.recurrence(body, inst.into()).is_some())
    };
    let lacks_value = shape.insts(body).any(|inst| shape.is_used_outside(body, inst) && !is_known_afterwards(inst));
    u64::from(lacks_value || memory.reads_ahead())
}
