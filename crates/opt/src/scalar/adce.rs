//! `adce`: erases the instructions on which no effect depends, even those that use each other in a cycle.

use limpid_ir::{Inst, Opcode};
use limpid_observe::Counter;

use crate::body::Body;
use crate::pipeline::Context;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let all = || body.blocks().flat_map(|block| body.insts(block));
    let mut is_live = vec![false; body.inst_limit()];
    let mut work = Vec::with_capacity(body.inst_count());
    work.extend(all().filter(|&inst| !body.effects(inst).is_removable()));
    work.iter().for_each(|inst| is_live[inst.0 as usize] = true);
    let mut live = 0;
    while let Some(inst) = work.pop() {
        live += usize::from(body[inst].opcode != Opcode::Argument);
        let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
        work.extend(operands.filter(|operand| !std::mem::replace(&mut is_live[operand.0 as usize], true)));
    }
    if live == body.inst_count() {
        return false;
    }
    let dead: Vec<Inst> = all().filter(|inst| !is_live[inst.0 as usize]).collect();
    for &inst in dead.iter().rev() {
        if body.is_used(inst) {
            let poison = body.poison(body[inst].ty);
            body.replace_all_uses(inst, poison);
        }
        body.erase(inst);
    }
    cx.observer.add(Counter::NumRemoved, dead.len() as u64);
    !dead.is_empty()
}
