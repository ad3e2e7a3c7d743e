//! What a loop does to memory, for asking about one location in all iterations. Answers turn to "it may" once a budget
//! in proportion to the loop's size is spent.

use limpid_ir::{Inst, Opcode};

use crate::analysis::{AliasAnalysis, Effects, Location, ModRef, Shape};
use crate::body::Body;

pub(super) struct Accesses {
    /// Those of all instructions together.
    pub effects: Effects,
    /// Whether a call may leave the loop and its function for good, as one that calls `longjmp` or `exit` does.
    pub may_jump_out: bool,
    /// Each in the loop's order, with a plain access's location once it was needed.
    writers: Vec<(Inst, Option<Location>)>,
    readers: Vec<(Inst, Option<Location>)>,
    budget: usize,
}

impl Accesses {
    pub fn of(body: &Body<'_>, shape: &Shape) -> Accesses {
        const BASE_BUDGET: usize = 512;
        const BUDGET_PER_ACCESS: usize = 16;
        let (mut effects, mut writers, mut readers) =
            (Effects::empty(), Vec::with_capacity(12), Vec::with_capacity(12));
        let mut may_jump_out = false;
        for inst in shape.insts(body) {
            let own = body.effects(inst);
            effects |= own;
            may_jump_out |= own.contains(Effects::MAY_NOT_RETURN) && body[inst].opcode.is_call();
            if own.intersects(Effects::WRITES - Effects::HIDDEN) {
                writers.push((inst, None));
            } else if own.intersects(Effects::READS - Effects::HIDDEN) {
                readers.push((inst, None));
            }
        }
        let budget = BASE_BUDGET + BUDGET_PER_ACCESS * (writers.len() + readers.len());
        Accesses { effects, may_jump_out, writers, readers, budget }
    }

    pub fn writers(&self) -> impl Iterator<Item = Inst> {
        self.writers.iter().map(|it| it.0)
    }

    /// The location must be invariant, or [anywhere](Location::anywhere) in its object.
    pub fn may_write(&mut self, body: &Body<'_>, alias: &mut AliasAnalysis, of: &Location, except: &[Inst]) -> bool {
        any_does(body, alias, &mut self.writers, &mut self.budget, (ModRef::MOD, of), except)
    }

    pub fn may_read(&mut self, body: &Body<'_>, alias: &mut AliasAnalysis, of: &Location, except: &[Inst]) -> bool {
        any_does(body, alias, &mut self.readers, &mut self.budget, (ModRef::REF, of), except)
            || any_does(body, alias, &mut self.writers, &mut self.budget, (ModRef::REF, of), except)
    }

    /// Forgets an instruction that has left the loop, or is about to be erased.
    pub fn remove(&mut self, insts: &[Inst]) {
        self.writers.retain(|it| !insts.contains(&it.0));
        self.readers.retain(|it| !insts.contains(&it.0));
        // Locations may name the values that go.
        self.writers.iter_mut().chain(&mut self.readers).for_each(|it| it.1 = None);
    }
}

fn any_does(
    body: &Body<'_>,
    alias: &mut AliasAnalysis,
    accesses: &mut [(Inst, Option<Location>)],
    budget: &mut usize,
    (what, location): (ModRef, &Location),
    except: &[Inst],
) -> bool {
    accesses.iter_mut().filter(|it| !except.contains(&it.0)).any(|(inst, own)| {
        let data = &body[*inst];
        let Some(left) = budget.checked_sub(1) else { return true };
        *budget = left;
        if matches!(data.opcode, Opcode::Load | Opcode::Store) && data.is_simple_access() {
            let is_that_kind = (data.opcode == Opcode::Store) == (what == ModRef::MOD);
            let own = own.get_or_insert_with(|| Location::of_access(body, *inst));
            if !is_that_kind || !alias.may_alias(body, location, own) {
                return false;
            }
        }
        alias.mod_ref(body, *inst, location).contains(what)
    })
}
