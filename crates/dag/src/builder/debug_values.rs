//! Tells the machine function which registers and stack slots the debug records name. It only looks, so debug info
//! cannot change the code; a value whose node was combined or folded away goes unreported.

use std::ops::RangeInclusive;

use limpid_ir::{Function, Inst, Scope, Type};
use limpid_mir::{FrameObject, MachineFunction, Reg, Variable, VariableValue};

use super::values::{Storage, ValueMap};
use crate::select::Selector;

#[derive(Default)]
pub struct DebugValues {
    /// Each instruction that a debug record names, with that record. Sorted.
    named: Vec<(Inst, u32)>,
}

impl DebugValues {
    pub fn reset(&mut self, function: &Function) {
        let debug = &function.debug;
        let named = |(record, data)| Some((debug.values_of(data).first()?.as_inst()?, record));
        self.named.clear();
        self.named.extend((0..).zip(&debug.records).filter_map(named));
        self.named.sort_unstable();
    }

    /// Names those of `insts` that stay within the DAG that has just been selected.
    pub fn name_selected(
        &self,
        scope: Scope,
        insts: RangeInclusive<u32>,
        values: &ValueMap,
        selector: &Selector,
        machine: &mut MachineFunction,
    ) {
        let end = self.named.partition_point(|named| named.0.0 <= *insts.end());
        for &(inst, record) in self.named[..end].iter().rev() {
            if inst.0 < *insts.start() || values.is_from_earlier_dag(inst) {
                break;
            }
            if let Some(node) = values.node(inst)
                && values.storage(inst) == Storage::None
                && fits_register(scope, inst)
                && let Some(reg) = selector.register_of(node).filter(|reg| reg.is_virtual())
            {
                machine.variables.push(variable(scope, inst, record, VariableValue::Reg(reg)));
            }
        }
    }

    /// Names the values that have storage.
    pub fn name_stored(&self, scope: Scope, values: &ValueMap, machine: &mut MachineFunction) {
        for &(inst, record) in &self.named {
            let value = match values.storage(inst) {
                Storage::Registers(number) | Storage::Extended(number) if fits_register(scope, inst) => {
                    VariableValue::Reg(Reg::from_index(number as usize))
                }
                Storage::SlotAddress(slot) => VariableValue::Frame(FrameObject::from_u32(slot)),
                _ => continue,
            };
            machine.variables.push(variable(scope, inst, record, value));
        }
    }
}

fn fits_register(scope: Scope, inst: Inst) -> bool {
    let ty = scope.function[inst].ty;
    (Type::I1..=Type::PTR).contains(&ty) || ty == Type::FLOAT || ty == Type::DOUBLE
}

fn variable(scope: Scope, inst: Inst, record: u32, value: VariableValue) -> Variable {
    Variable { record, size: scope.types().store_size(scope.function[inst].ty) as u8, value }
}
