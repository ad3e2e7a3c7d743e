//! A miss: the instruction's operands go to an area of the frame, its snippet runs, and the result comes back.

use super::{Cause, FastTarget, Selector};
use crate::Error;
use limpid_ir::limits::assembly::OUTPUT_BYTES;
use limpid_ir::{Inst, Type};

impl<T: FastTarget> Selector<'_, T> {
    #[cold]
    pub(super) fn fall_back(&mut self, inst: Inst, cause: Cause) {
        self.state.misses.push((inst, cause));
        let (data, operands) = (&self.scope.function[inst], self.scope.function.operands(inst));
        let mut cache = std::mem::take(&mut self.state.snippets);
        match cache.find(self.scope, inst, self.target.subtarget_key(), self.snippets, self.observer) {
            Err(error) => self.fail(error),
            Ok(snippet) if self.code.assembled + snippet.assembled > OUTPUT_BYTES => {
                self.fail(Error::limit(format!("inline assembly makes more than {} MiB", OUTPUT_BYTES >> 20)))
            }
            Ok(snippet) => {
                self.code.assembled += snippet.assembled;
                let area = Self::frame_address(self.state.frame.temp_slot(snippet.area_size));
                let inputs = operands.iter().filter(|operand| operand.as_inst().is_some());
                for (&operand, &offset) in inputs.zip(&snippet.input_offsets) {
                    self.store_value(area.plus(offset), operand);
                    self.state.registers.locked = 0;
                }
                self.spill_all();
                self.state.frame.has_calls = true;
                T::load_address(self, T::REGISTERS.first_argument, area);
                self.code.splice(&snippet.code);
                self.blocks_named |= snippet.names_blocks;
                if data.ty != Type::VOID && self.is_used(inst) {
                    self.load_value(inst, self.class(data.ty), area);
                }
            }
        }
        self.state.snippets = cache;
    }
}
