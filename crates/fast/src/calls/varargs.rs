//! A variadic function's side of its unnamed arguments. `va_arg` is a miss, since clang expands it itself.

use limpid_ir::{Align, Value};
use limpid_lowering::abi::{Assignment, VaListField};

use crate::class::Class;
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;
use crate::{address, bytes};

/// Saves the argument registers that `va_arg` may read. The named arguments are still in theirs.
pub fn save_unnamed_arguments<T: FastTarget>(s: &mut Selector<T>, named: &Assignment) {
    let varargs = match s.target.abi().varargs(s.scope.decl().calling_conv, named) {
        Ok(varargs) => varargs,
        Err(error) => return s.fail(error),
    };
    let save_area = match varargs.incoming_offset {
        Some(offset) => T::INCOMING_OFFSET + offset as i32,
        None => s.state.frame.reserve(varargs.save_area_size.into(), Align::from_log2(4)),
    };
    for saved in &varargs.int_registers {
        T::store(s, T::frame_address(save_area).plus(saved.offset), 8, saved.register);
    }
    T::save_vector_arguments(s, save_area, &varargs.vector_registers);
    let stack = T::INCOMING_OFFSET + named.unnamed_stack_offset() as i32;
    let source = |field| match field {
        VaListField::I32(number) => Source::Imm((number as u32).into()),
        VaListField::InSaveArea(offset) => Source::FrameAddress(save_area + offset as i32),
        VaListField::StackArguments => Source::FrameAddress(stack),
    };
    s.state.frame.va_list = varargs.fields.iter().map(|&(offset, field)| (offset, source(field))).collect();
}

pub fn va_start<T: FastTarget>(s: &mut Selector<T>, list: Value) {
    let list = address::take_address(s, list);
    for (offset, source) in s.state.frame.va_list.clone() {
        let class = if matches!(source, Source::Imm(_)) { Class::int(32) } else { Class::WORD };
        s.store_source(list.plus(offset), source, class);
    }
}

pub fn va_copy<T: FastTarget>(s: &mut Selector<T>, to: Value, from: Value) {
    let to = address::take_address(s, to);
    let from = address::take_address(s, from);
    bytes::copy_bytes(s, to, from, s.target.abi().va_list_size(s.scope.decl().calling_conv));
}
