//! Tells the machine function which registers and stack slots the debug records name. It only looks, so debug info
//! cannot change the code; a value that never leaves its DAG has no register of its own, and goes unreported.

use limpid_ir::Type;

use super::Builder;
use super::values::Home;
use crate::mir::{FrameObject, Reg, Variable, VariableValue};

impl Builder<'_> {
    pub(super) fn name_variables(&mut self) {
        let debug = &self.function.debug;
        for (record, data) in (0..).zip(&debug.records) {
            let Some(inst) = debug.values_of(data).first().and_then(|value| value.as_inst()) else { continue };
            let ty = self.function[inst].ty;
            let fits_register = (Type::I8..=Type::PTR).contains(&ty) || ty == Type::FLOAT || ty == Type::DOUBLE;
            let value = match self.tables.bindings[inst.0 as usize].home {
                Home::Registers(number) if fits_register => VariableValue::Reg(Reg::from_index(number as usize)),
                Home::SlotAddress(slot) => VariableValue::Frame(FrameObject::from_u32(slot)),
                _ => continue,
            };
            self.machine.variables.push(Variable { record, size: self.types.store_size(ty) as u8, value });
        }
    }
}
