//! Removes copies between virtual registers, and instructions that repeat an earlier one.
//!
//! Reuse lengthens a live range, so a cheap instruction is reused only along straight code without calls.

use cranelift_entity::packed_option::PackedOption;
use limpid_mc::{InstrFlags, Opcode, SchedClass};
use limpid_mir::{Base, Flow, MBlock, MInst, MachineFunction, Operand};
use limpid_observe::Counter;

use super::{Renaming, compute_the_same, hash_inputs, movable_result};
use crate::passes::Context;

const MAX_TABLE: usize = 1024;

#[derive(Default)]
pub struct MachineCse {
    renaming: Renaming,
    /// The latest instruction with each hash, and its stretch. A collision only loses a chance.
    table: Vec<(PackedOption<MInst>, u32)>,
    /// By block: the stretch of straight code that it ends in.
    stretches: Vec<u32>,
    /// By virtual register.
    definitions: Vec<PackedOption<MInst>>,
}

impl MachineCse {
    pub fn run(&mut self, cx: &mut Context) {
        cx.flow.update_graph(cx.function);
        let function = &mut *cx.function;
        self.renaming.reset();
        self.table.clear();
        self.table.resize(function.inst_count().next_power_of_two().min(MAX_TABLE), Default::default());
        self.stretches.resize(function.blocks.len(), 0);
        self.definitions.clear();
        self.definitions.resize(function.reg_count(), None.into());
        let mut stretch_count = 0;
        for rank in 0..cx.flow.cfg.reverse_postorder().len() {
            let block = MBlock::from_u32(cx.flow.cfg.reverse_postorder()[rank]);
            stretch_count += 1;
            let mut stretch = match *cx.flow.cfg.predecessors(block.as_u32()) {
                [only] => self.stretches[only as usize],
                _ => stretch_count,
            };
            let mut next = function.first_after_phis(block);
            while let Some(inst) = next {
                next = function.next(inst);
                self.renaming.apply(function, inst);
                if function[inst].is(InstrFlags::CALL) {
                    stretch_count += 1;
                    stretch = stretch_count;
                    continue;
                }
                if function[inst].has_effects() {
                    continue;
                }
                if let [_, Operand::Use(_)] = function.operands(inst)
                    && let Some(input) = cx.target.copied_input(function, inst, &self.definitions)
                {
                    self.renaming.replace(function, inst, function.reg_at(inst, 0), input);
                    continue;
                }
                if let Some((to, from)) = function.as_copy(inst) {
                    if to.is_virtual() && from.is_virtual() {
                        self.renaming.replace(function, inst, to, from);
                    }
                    continue;
                }
                if let Some(result) =
                    function.operands(inst).first().and_then(|first| first.def()).filter(|r| r.is_virtual())
                {
                    self.definitions[result.index()] = inst.into();
                }
                let Some(result) =
                    movable_result(function, inst).filter(|_| function[inst].opcode != Opcode::IMPLICIT_DEF)
                else {
                    continue;
                };
                let place = hash_inputs(function, inst) as usize & (self.table.len() - 1);
                let (earlier, its_stretch) = self.table[place];
                match earlier.expand() {
                    Some(earlier)
                        if (its_stretch == stretch || is_costly(function, inst))
                            && compute_the_same(function, earlier, inst)
                            && reaches(cx.flow, function, earlier, inst) =>
                    {
                        self.renaming.replace(function, inst, result, function.reg_at(earlier, 0));
                        cx.observer.count(Counter::NumCSEs);
                    }
                    _ => self.table[place] = (inst.into(), stretch),
                }
            }
            self.stretches[block.as_u32() as usize] = stretch;
        }
        self.renaming.finish(function);
    }
}

/// Whether the result of `earlier` is there at `inst`, and near enough to be worth using.
fn reaches(flow: &mut Flow, function: &MachineFunction, earlier: MInst, inst: MInst) -> bool {
    let from = function.block_of(earlier);
    let to = function.block_of(inst);
    if from == to || is_as_cheap_as_a_move(function, inst) {
        return from == to;
    }
    flow.update_dominators(function);
    flow.dominates(from, to)
}

fn is_costly(function: &MachineFunction, inst: MInst) -> bool {
    use SchedClass::*;
    matches!(function.desc(inst).sched, Mul | Div32 | Div64 | FpDiv | FpSqrt | FpConvert | VecMul | Complex)
}

/// Whether making the value again costs no more than copying it.
pub(super) fn is_as_cheap_as_a_move(function: &MachineFunction, inst: MInst) -> bool {
    match function.operands(inst) {
        [_] => true,
        [_, Operand::Imm(value)] => i32::try_from(*value).is_ok() || u32::try_from(*value).is_ok(),
        [_, Operand::Symbol(..)] => true,
        [_, Operand::Mem(address)] => {
            matches!(address.base, Base::Frame(_))
                && address.index.is_none()
                && !function[inst].is(InstrFlags::MAY_LOAD)
        }
        _ => false,
    }
}
