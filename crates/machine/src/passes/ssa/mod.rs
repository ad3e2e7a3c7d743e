//! Optimizations of machine IR in SSA form.

pub mod cse;
pub mod licm;
pub mod sink;
pub mod stack_coloring;

use std::hash::{Hash, Hasher};

use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{MInst, MachineFunction, Operand, Reg, RegNames};
use rustc_hash::FxHasher;

/// The result of `inst`, if it may run anywhere that its inputs reach, or not at all.
#[inline]
fn movable_result(function: &MachineFunction, inst: MInst) -> Option<Reg> {
    let is_stable = !function[inst].is(InstrFlags::MAY_LOAD) || function.is_invariant_load(inst);
    is_stable.then(|| isolated_result(function, inst)).flatten()
}

/// The result of `inst`, if it does nothing but compute that one virtual register from virtual registers and memory.
#[inline]
fn isolated_result(function: &MachineFunction, inst: MInst) -> Option<Reg> {
    let data = &function[inst];
    let [Operand::Def(result), inputs @ ..] = function.operands(inst) else { return None };
    if data.has_effects() || data.is(InstrFlags::READS_FLAGS) || !result.is_virtual() || data.opcode == Opcode::PHI {
        return None;
    }
    let mut is_plain = function.facts(inst).implicit.is_empty();
    for operand in inputs {
        operand.for_each_use(|reg| is_plain &= reg.is_virtual());
        is_plain &= operand.def().is_none();
    }
    let is_movable = is_plain && !(data.is(InstrFlags::WRITES_FLAGS) && function.are_flags_read_after(inst));
    is_movable.then_some(*result)
}

/// A hash of what an instruction computes.
fn hash_inputs(function: &MachineFunction, inst: MInst) -> u64 {
    let mut hasher = FxHasher::default();
    function[inst].opcode.hash(&mut hasher);
    function.operands(inst)[1..].iter().for_each(|operand| operand.hash(&mut hasher));
    hasher.finish()
}

fn compute_the_same(function: &MachineFunction, a: MInst, b: MInst) -> bool {
    function[a].opcode == function[b].opcode && function.operands(a)[1..] == function.operands(b)[1..]
}

/// Virtual registers that are to give way to others.
#[derive(Default)]
struct Renaming {
    names: RegNames,
    is_empty: bool,
}

impl Renaming {
    fn reset(&mut self) {
        self.is_empty = true;
    }

    /// Removes `inst`, whose result `old` is the same as `new`.
    fn replace(&mut self, function: &mut MachineFunction, inst: MInst, old: Reg, new: Reg) {
        function[new].size = function[new].size.max(function[old].size);
        function.remove(inst);
        if std::mem::take(&mut self.is_empty) {
            self.names.reset(function.reg_count());
        }
        self.names.set(old, new);
    }

    #[inline]
    fn apply(&self, function: &mut MachineFunction, inst: MInst) {
        if !self.is_empty {
            function.operands_mut(inst).iter_mut().for_each(|operand| operand.map_uses(|reg| self.names.of(reg)));
        }
    }

    /// Renames what a walk in reverse postorder cannot: the inputs of `PHI`s, and variables.
    fn finish(&self, function: &mut MachineFunction) {
        if self.is_empty {
            return;
        }
        for at in 0..function.layout.len() {
            let mut next = function.first(function.layout[at]);
            while let Some(phi) = next.filter(|&inst| function[inst].opcode == Opcode::PHI) {
                next = function.next(phi);
                self.apply(function, phi);
            }
        }
        function.variables.iter_mut().for_each(|variable| variable.value.rename(|reg| self.names.of(reg)));
    }
}
