//! `adce`: erases the instructions on which no effect depends, even those that use each other in a cycle.

use limpid_ir::Inst;
use limpid_observe::Counter;

use crate::body::Body;
use crate::pipeline::Context;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let all = || body.blocks().flat_map(|block| body.insts(block));
    let mut is_live = vec![false; body.inst_limit()];
    let mut work: Vec<Inst> = all().filter(|&inst| !body.effects(inst).is_removable()).collect();
    work.iter().for_each(|inst| is_live[inst.0 as usize] = true);
    while let Some(inst) = work.pop() {
        let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
        work.extend(operands.filter(|operand| !std::mem::replace(&mut is_live[operand.0 as usize], true)));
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
