//! Turns loads of a `select` or phi of pointers into a `select` or phi of loads, as `std::min` and `std::max` need.

use limpid_ir::{Block, Inst, Opcode, Value};
use smallvec::SmallVec;

use crate::analysis::is_dereferenceable;
use crate::body::Body;

const MOST_LOADS: usize = 8;
/// How far into its block a phi's load may be.
const MOST_SKIPPED: usize = 32;

/// Returns whether `merge` is gone.
pub(super) fn loads_through(body: &mut Body<'_>, merge: Inst) -> bool {
    if !matches!(body[merge].opcode, Opcode::Select | Opcode::PHI) {
        return false;
    }
    let loads: SmallVec<[Inst; MOST_LOADS]> = body.users(merge).take(MOST_LOADS + 1).collect();
    let is_possible = |&load: &Inst| {
        body[load].opcode == Opcode::Load && body[load].is_simple_access() && can_speculate(body, merge, load)
    };
    if loads.len() > MOST_LOADS || !loads.iter().all(is_possible) {
        return false;
    }
    for load in loads {
        let (ty, align) = (body[load].ty, body[load].align());
        let value =
            if let (Opcode::Select, &[condition, if_true, if_false]) = (body[merge].opcode, body.operands(merge)) {
                let mut builder = body.before(load);
                let [if_true, if_false] = [if_true, if_false].map(|pointer| builder.load(ty, pointer, align).into());
                builder.select(condition, if_true, if_false)
            } else {
                let phi = body.insert_phi(body.block_of(merge), ty);
                for (pointer, from) in body.incoming(merge).collect::<SmallVec<[(Value, Block); 4]>>() {
                    let loaded = body.before_terminator(from).load(ty, pointer, align);
                    body.add_incoming(phi, loaded.into(), from);
                }
                phi.into()
            };
        body.replace_and_erase(load, value);
    }
    body.erase(merge);
    true
}

fn can_speculate(body: &Body<'_>, merge: Inst, load: Inst) -> bool {
    let is_safe =
        |pointer| is_dereferenceable(body, pointer, body.types().store_size(body[load].ty), body[load].align());
    if body[merge].opcode == Opcode::Select {
        return body.operands(merge)[1..].iter().all(|&pointer| is_safe(pointer));
    }
    let is_quiet = |&inst: &Inst| body.effects(inst).is_removable();
    let block = body.block_of(merge);
    let is_first_access = body.insts(block).take(MOST_SKIPPED).take_while(is_quiet).any(|inst| inst == load);
    is_first_access
        && body.incoming(merge).all(|(pointer, from)| {
            body.jump_target(from).is_some() || (body.conditional_branch(from).is_some() && is_safe(pointer))
        })
}
