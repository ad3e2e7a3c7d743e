//! Checks the invariants of a [`Body`] that the IR verifier cannot see in its stored form.

use limpid_ir::{Block, Opcode, Type, Value};

use super::{Body, Properties};

/// The error says what is broken.
pub fn check(body: &Body<'_>) -> Result<(), String> {
    let mut edges: Vec<(Block, Block)> = Vec::new();
    let mut listed: Vec<(Block, Block)> = Vec::new();
    let mut counted = Properties::default();
    for block in body.blocks() {
        counted.blocks += 1;
        let fail = |what: &str| Err(format!("{what} in {block}"));
        if !body.insts(block).last().is_some_and(|last| body[last].opcode.is_terminator()) {
            return fail("no terminator");
        }
        edges.extend(body.distinct_successors(block).into_iter().map(|to| (block, to)));
        listed.extend(body.predecessors(block).iter().map(|&from| (from, block)));
        for inst in body.insts(block) {
            counted.add(body[inst].opcode);
            let is_gone = |operand: &Value| {
                operand.as_inst().is_some_and(|def| body.is_erased(def))
                    || operand.as_block().is_some_and(|block| body.is_erased_block(block))
            };
            let is_plain_gep = || matches!(body.operands(inst), &[_, index] if body.ty(index) == Type::I64);
            match body[inst].opcode {
                _ if body.operands(inst).iter().any(is_gone) => return fail("an erased operand"),
                Opcode::PHI if body.incoming(inst).len() != body.predecessors(block).len() => {
                    return fail("a phi without one entry for each predecessor");
                }
                Opcode::GetElementPtr if body[inst].ty == Type::PTR && !is_plain_gep() => {
                    return fail("a getelementptr without one i64 index");
                }
                opcode if opcode.is_terminator() && body.next(inst).is_some() => return fail("an early terminator"),
                _ => {}
            }
        }
    }
    if counted != *body.properties() {
        return Err("the properties are not those of the instructions".to_owned());
    }
    edges.sort_unstable();
    listed.sort_unstable();
    if edges == listed { Ok(()) } else { Err("the predecessors are not those of the edges".to_owned()) }
}
