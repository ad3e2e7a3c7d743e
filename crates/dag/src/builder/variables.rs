//! Tells the machine function which registers and stack slots the debug records name. It only looks, so debug info
//! cannot change the code; a value whose node was combined or folded away goes unreported.

use limpid_ir::{Function, Inst, Type};
use limpid_mir::{FrameObject, Reg, Variable, VariableValue};

use super::Builder;
use super::values::Home;

/// Lists each instruction that a debug record names, with that record, in order.
pub(super) fn find_named(function: &Function, named: &mut Vec<(Inst, u32)>) {
    let debug = &function.debug;
    named.clear();
    named.extend(
        (0..).zip(&debug.records).filter_map(|(at, data)| Some((debug.values_of(data).first()?.as_inst()?, at))),
    );
    named.sort_unstable();
}

impl Builder<'_> {
    /// Names the values that stay within the DAG that has just been selected, which ended at instruction `last`.
    pub(super) fn name_selected_variables(&mut self, last: u32) {
        let first = if self.epoch == 1 { 0 } else { self.function.block_range(self.block).start };
        for index in (0..self.tables.named.partition_point(|named| named.0.0 <= last)).rev() {
            let (inst, record) = self.tables.named[index];
            let binding = self.tables.bindings[inst.0 as usize];
            if inst.0 < first || (1..self.epoch).contains(&binding.epoch) {
                break;
            }
            if binding.epoch == self.epoch
                && binding.home == Home::Nowhere
                && self.fits_register(inst)
                && let Some(reg) = self.stages.selector.register_of(binding.value).filter(|reg| reg.is_virtual())
            {
                self.name_variable(inst, record, VariableValue::Reg(reg));
            }
        }
    }

    /// Names the values that have a home.
    pub(super) fn name_variables(&mut self) {
        for index in 0..self.tables.named.len() {
            let (inst, record) = self.tables.named[index];
            let value = match self.tables.bindings[inst.0 as usize].home {
                Home::Registers(number) | Home::Extended(number) if self.fits_register(inst) => {
                    VariableValue::Reg(Reg::from_index(number as usize))
                }
                Home::SlotAddress(slot) => VariableValue::Frame(FrameObject::from_u32(slot)),
                _ => continue,
            };
            self.name_variable(inst, record, value);
        }
    }

    fn fits_register(&self, inst: Inst) -> bool {
        let ty = self.function[inst].ty;
        (Type::I1..=Type::PTR).contains(&ty) || ty == Type::FLOAT || ty == Type::DOUBLE
    }

    fn name_variable(&mut self, inst: Inst, record: u32, value: VariableValue) {
        let size = self.types.store_size(self.function[inst].ty) as u8;
        self.machine.variables.push(Variable { record, size, value });
    }
}
