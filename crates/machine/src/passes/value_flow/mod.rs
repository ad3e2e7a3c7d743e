//! Follows values through the passes after register allocation, for `-verify-machineinstrs`.
//!
//! The allocation checker proves the code as the allocator leaves it. After each later pass, every instruction must
//! still read the results of the same instructions, and at least as many of their bytes, through whatever copies,
//! spills and reloads now lie between. A pass that lets one instruction stand for another says so with a
//! [`Substitution`].

mod outline;
mod reaching;
#[cfg(test)]
mod tests;

use outline::{Location, Outline, Step};
use reaching::{Classes, Reads, fingerprint};

use limpid_mc::Opcode;
use limpid_mir::{MInst, Substitution};
use limpid_target::Error;

use super::Context;
use super::verify::Form;

/// What an instruction is to the checker. An opcode cannot tell: a reload and an extension of a slot may share one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It was a `COPY`, or the allocator made it.
    Moves,
    Computes,
    /// See [`Substitution::Argument`].
    Ignored,
}

#[derive(Default)]
pub struct ValueFlow {
    /// By instruction.
    roles: Vec<Role>,
    /// The function as the last pass left it.
    outline: Option<Outline>,
}

impl ValueFlow {
    /// Starts from a function that was read in this form.
    pub fn resume(cx: &Context, form: Form) -> ValueFlow {
        let function = &*cx.function;
        let role = |inst: MInst| match function[inst].opcode == Opcode::COPY || function.is_plain_spill(inst) {
            true => Role::Moves,
            false => Role::Computes,
        };
        let count = if form == Form::Ssa { 0 } else { function.inst_count() as u32 };
        let roles: Vec<Role> = (0..count).map(MInst::from_u32).map(role).collect();
        let outline = (form >= Form::Allocated).then(|| Outline::of(cx, &roles, form));
        ValueFlow { roles, outline }
    }

    /// To be called after every pass.
    pub fn check(&mut self, cx: &mut Context, form: Form, pass: &str) -> Result<(), Error> {
        if form == Form::Ssa {
            return Ok(());
        }
        let substitutions = std::mem::take(&mut cx.function.substitutions);
        self.assign_roles(cx, form, &substitutions);
        if form == Form::TwoAddress {
            return Ok(());
        }
        let after = Outline::of(cx, &self.roles, form);
        if let Some(mut before) = self.outline.take().filter(|before| *before != after) {
            if form > Form::Allocated {
                before.forget_slots();
            }
            compare(&before, &after, &Classes::new(self.roles.len(), &substitutions)).map_err(|fault| {
                Error::internal(format!("bad machine code after {pass}, in {}", fault.describe(cx)))
            })?;
        }
        self.outline = Some(after);
        Ok(())
    }

    fn assign_roles(&mut self, cx: &Context, form: Form, substitutions: &[Substitution]) {
        let is_allocation = form == Form::Allocated && self.outline.is_none();
        for inst in (self.roles.len() as u32..cx.function.inst_count() as u32).map(MInst::from_u32) {
            let moves = is_allocation || cx.function[inst].opcode == Opcode::COPY;
            self.roles.push(if moves { Role::Moves } else { Role::Computes });
        }
        let index = |inst: MInst| inst.as_u32() as usize;
        for &substitution in substitutions {
            match substitution {
                Substitution::Duplicate { original, copy } => self.roles[index(copy)] = self.roles[index(original)],
                Substitution::Argument(inst) => self.roles[index(inst)] = Role::Ignored,
                Substitution::Shared { .. } | Substitution::Fused(..) => {}
            }
        }
    }
}

/// An instruction that does not get what it read before the pass.
#[derive(Debug, PartialEq)]
struct Fault {
    inst: MInst,
    /// Where it read the value then.
    location: Location,
    /// How many of the value's bytes it still gets.
    width: Option<u8>,
}

impl Fault {
    fn describe(&self, cx: &Context) -> String {
        let (text, location) = cx.with_printer(|printer| match self.location {
            Location::Register(register) => (printer.inst(self.inst), printer.reg(register.into()).to_string()),
            Location::Slot(slot) => (printer.inst(self.inst), slot.to_string()),
        });
        let problem = self.width.map_or("no longer gets".to_owned(), |width| format!("gets only {width} bytes of"));
        format!("{}: `{text}` {problem} the value that it read from {location}", cx.function.block_of(self.inst))
    }
}

/// By leader: what each class of instructions reads, with one of its members.
fn reads_by_class<'a>(outline: &'a Outline, classes: &Classes) -> Vec<Option<(&'a Step, Reads)>> {
    let mut all: Vec<Option<(&Step, Reads)>> = vec![None; classes.count()];
    reaching::solve(outline, classes, |step, reads| {
        let class = classes.leader(step.inst);
        match &mut all[class.as_u32() as usize] {
            Some((_, known)) if classes.is_fused(class) => known.extend(reads),
            Some((_, known)) => known.iter_mut().zip(reads).for_each(|(known, read)| known.meet(read)),
            unseen => *unseen = Some((step, reads)),
        }
    });
    all
}

fn compare(before: &Outline, after: &Outline, classes: &Classes) -> Result<(), Fault> {
    let wanted = reads_by_class(before, classes);
    let found = reads_by_class(after, classes);
    for pair in wanted.iter().zip(&found) {
        let (Some((old_step, old_reads)), Some((step, reads))) = pair else { continue };
        let class = classes.leader(step.inst);
        let is_fused = classes.is_fused(class);
        let keeps_order = !is_fused && old_step.opcode == step.opcode && !step.is_commutable;
        let own = fingerprint(class.as_u32(), 0);
        for (at, old) in old_reads.iter().enumerate() {
            // What the parts of a fused instruction passed to each other is gone.
            let Some(value) = old.value.filter(|value| !is_fused || value.sources & own != own) else { continue };
            let candidates = if keeps_order { reads.get(at..=at).unwrap_or(&[]) } else { &reads[..] };
            let alike = candidates.iter().filter_map(|read| read.value).filter(|new| new.sources == value.sources);
            let width = alike.map(|new| new.width).max();
            if width < Some(value.width) {
                return Err(Fault { inst: step.inst, location: old.location, width });
            }
        }
    }
    Ok(())
}
