//! A variadic function's side of its unnamed arguments. `va_arg` is a miss, since clang expands it itself.

use limpid_ir::{Align, Value};
use limpid_lowering::abi::{Assignment, VaListField};

use super::{Class, FastTarget, Selector, Source};

impl<T: FastTarget> Selector<'_, T> {
    /// Saves the argument registers that `va_arg` may read. The named arguments are still in theirs.
    pub(super) fn save_unnamed_arguments(&mut self, named: &Assignment) {
        let varargs = match self.target.abi().varargs(self.scope.decl().calling_conv, named) {
            Ok(varargs) => varargs,
            Err(error) => return self.fail(error),
        };
        let save_area = match varargs.incoming_offset {
            Some(offset) => T::INCOMING_OFFSET + offset as i32,
            None => self.state.frame.reserve(varargs.save_area_size.into(), Align::from_log2(4)),
        };
        for saved in &varargs.int_registers {
            T::store(self, Self::frame_address(save_area).plus(saved.offset), 8, saved.register);
        }
        T::save_vector_arguments(self, save_area, &varargs.vector_registers);
        let stack = T::INCOMING_OFFSET + named.unnamed_stack_offset() as i32;
        let source = |field| match field {
            VaListField::I32(number) => Source::Imm((number as u32).into()),
            VaListField::InSaveArea(offset) => Source::FrameAddress(save_area + offset as i32),
            VaListField::StackArguments => Source::FrameAddress(stack),
        };
        self.state.frame.va_list = varargs.fields.iter().map(|&(offset, field)| (offset, source(field))).collect();
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let list = self.take_address(list);
        for (offset, source) in self.state.frame.va_list.clone() {
            let class = if matches!(source, Source::Imm(_)) { Class::int(32) } else { Class::WORD };
            self.store_source(list.plus(offset), source, class);
        }
    }

    pub(super) fn va_copy(&mut self, to: Value, from: Value) {
        let to = self.take_address(to);
        let from = self.take_address(from);
        self.copy_bytes(to, from, self.target.abi().va_list_size(self.scope.decl().calling_conv));
    }
}
