//! A miss: the instruction's operands go where its snippet wants them, the snippet runs, and the result comes back.

use super::snippet::Snippet;
use super::{Cause, FastTarget, Kind, Selector};
use limpid_ir::limits::assembly::OUTPUT_BYTES;
use limpid_ir::{Inst, Type, Value};
use limpid_target::Error;
use smallvec::SmallVec;

impl<T: FastTarget> Selector<'_, T> {
    #[cold]
    pub(super) fn fall_back(&mut self, inst: Inst, cause: Cause) {
        self.state.misses.push((inst, cause));
        let mut cache = std::mem::take(&mut self.state.snippets);
        match cache.find(self.scope, inst, self.target, self.snippets, self.observer) {
            Err(error) => self.fail(error),
            Ok(snippet) if self.code.assembled + snippet.assembled > OUTPUT_BYTES => {
                self.fail(Error::limit(format!("inline assembly makes more than {} MiB", OUTPUT_BYTES >> 20)))
            }
            // A snippet has a frame of its own, and may be used many times.
            Ok(snippet) if !snippet.code.cfi.is_empty() => self.hand_over("asm-unwind-rules"),
            Ok(snippet) if snippet.code.defines_for_assembler => self.hand_over("asm-definitions"),
            Ok(snippet) => self.run_snippet(inst, snippet),
        }
        self.state.snippets = cache;
    }

    fn run_snippet(&mut self, inst: Inst, snippet: &Snippet) {
        let area = Self::frame_address(self.state.frame.temp_slot(snippet.area_size));
        let inputs = self.scope.function.operands(inst).iter().filter(|operand| operand.as_inst().is_some());
        let mut arguments = SmallVec::<[Value; 4]>::new();
        for (&operand, &offset) in inputs.zip(&snippet.input_offsets) {
            match offset {
                Some(offset) => self.store_value(area.plus(offset), operand),
                None => arguments.push(operand),
            }
            self.state.registers.locked = 0;
        }
        self.pass_in_registers(&arguments, &snippet.registers);
        if snippet.area_size != 0 {
            T::load_address(self, T::REGISTERS.first_argument, area);
        }
        if snippet.assembled != 0 && snippet.code.align_log2 > 0 {
            self.code.align(snippet.code.align_log2, u32::MAX, T::PADDING);
        }
        self.code.splice(&snippet.code);
        self.code.assembled += snippet.assembled;
        self.blocks_named |= snippet.names_blocks;
        self.state.frame.has_calls = true;
        self.state.registers.locked = 0;
        let ty = self.scope.function[inst].ty;
        match snippet.result {
            Some(register) if self.class(ty).kind == Kind::Memory => self.define_vector(inst, register),
            Some(register) => self.define(inst, register, false),
            None if ty != Type::VOID && self.is_used(inst) => self.load_value(inst, self.class(ty), area),
            None => {}
        }
    }
}
