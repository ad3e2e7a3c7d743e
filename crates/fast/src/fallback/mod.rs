//! A miss: the instruction's operands go where its snippet wants them, the snippet runs, and the result comes back.

mod snippet;
mod wrapper;

use limpid_ir::limits::assembly::OUTPUT_BYTES;
use limpid_ir::{Inst, Type, Value};
use limpid_target::Error;
use smallvec::SmallVec;

use crate::calls::passing;
use crate::class::Kind;
use crate::selector::{Cause, Selector};
use crate::target::FastTarget;
use crate::{memory, vectors};
use snippet::{Snippet, SnippetCache};

#[derive(Default)]
pub struct Fallback {
    cache: SnippetCache,
    /// Those of the current function.
    misses: Vec<(Inst, Cause)>,
}

impl Fallback {
    pub fn start_function(&mut self) {
        self.misses.clear();
    }

    pub fn misses(&self) -> &[(Inst, Cause)] {
        &self.misses
    }

    pub fn forget_assembly(&mut self) {
        self.cache.forget_assembly();
    }

    #[cold]
    pub fn select<T: FastTarget>(&mut self, s: &mut Selector<T>, inst: Inst, cause: Cause) {
        self.misses.push((inst, cause));
        match self.cache.find(s.scope, inst, s.target, s.snippets, s.observer) {
            Err(error) => s.fail(error),
            Ok(snippet) if s.code.assembled + snippet.assembled > OUTPUT_BYTES => {
                s.fail(Error::limit(format!("inline assembly makes more than {} MiB", OUTPUT_BYTES >> 20)))
            }
            // A snippet has a frame of its own, and may be used many times.
            Ok(snippet) if !snippet.code.cfi.is_empty() => s.hand_over("asm-unwind-rules"),
            Ok(snippet) if snippet.code.defines_for_assembler => s.hand_over("asm-definitions"),
            Ok(snippet) => run_snippet(s, inst, snippet),
        }
    }
}

fn run_snippet<T: FastTarget>(s: &mut Selector<T>, inst: Inst, snippet: &Snippet) {
    let area = T::frame_address(s.state.frame.temp_slot(snippet.area_size));
    let inputs = s.scope.function.operands(inst).iter().filter(|operand| operand.as_inst().is_some());
    let mut arguments = SmallVec::<[Value; 4]>::new();
    for (&operand, &offset) in inputs.zip(&snippet.input_offsets) {
        match offset {
            Some(offset) => memory::store_value(s, area.plus(offset), operand),
            None => arguments.push(operand),
        }
        s.state.registers.unlock_all();
    }
    passing::pass_in_registers(s, &arguments, &snippet.registers);
    if snippet.area_size != 0 {
        T::load_address(s, T::REGISTERS.first_argument, area);
    }
    if snippet.assembled != 0 && snippet.code.align_log2 > 0 {
        s.code.align(snippet.code.align_log2, u32::MAX, T::PADDING);
    }
    s.code.splice(&snippet.code);
    s.code.assembled += snippet.assembled;
    s.blocks_named |= snippet.names_blocks;
    s.state.frame.has_calls = true;
    s.state.registers.unlock_all();
    let ty = s.scope.function[inst].ty;
    match snippet.result {
        Some(register) if s.class(ty).kind == Kind::Memory => vectors::define_vector(s, inst, register),
        Some(register) => s.define(inst, register, false),
        None if ty != Type::VOID && s.is_used(inst) => memory::load_value(s, inst, s.class(ty), area),
        None => {}
    }
}
