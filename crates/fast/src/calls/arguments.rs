//! The function's own side of the calling convention: its arguments and its result.

use limpid_ir::{AttrKind, Value};
use limpid_lowering::abi::{Assignment, Location};
use limpid_mc::PhysReg;

use super::{CallLowering, passing, varargs};
use crate::class::{Class, Kind};
use crate::operands::Address;
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;
use crate::{bytes, memory, protector};

pub fn receive_arguments<T: FastTarget>(s: &mut Selector<T>, assignment: &Assignment) {
    if s.scope.signature().variadic {
        varargs::save_unnamed_arguments(s, assignment);
    }
    if let Some(register) = assignment.result_pointer.or_else(|| sret_register(s, assignment)) {
        let slot = s.state.frame.new_slot(8);
        T::store(s, T::frame_address(slot), 8, register);
        s.state.frame.result_pointer = Some(slot);
    }
    for (arg, argument) in s.scope.function.args().zip(&assignment.args) {
        let parts = &assignment.parts[argument.parts.range()];
        match (argument.byval, parts) {
            (Some(copy), _) => s.define_frame_address(arg, T::INCOMING_OFFSET + copy.offset as i32),
            _ if !s.is_used(arg) => {}
            (None, &[part])
                if let Location::Stack(offset) = part.location
                    && s.class_of(arg.into()).kind != Kind::Memory =>
            {
                s.value(arg).borrow_home(T::INCOMING_OFFSET + offset as i32, false);
            }
            (None, _) => passing::receive(s, arg, parts),
        }
    }
}

/// The register of the `sret` argument, if the function must return it.
fn sret_register<T: FastTarget>(s: &mut Selector<T>, assignment: &Assignment) -> Option<PhysReg> {
    assignment.returned_pointer?;
    let attrs = s.scope.attrs();
    let index = (0..assignment.args.len()).find(|&index| attrs.param(index).has(AttrKind::StructRet))?;
    let Location::Reg(register) = assignment.parts_of(index).first()?.location else {
        s.hand_over("calling-convention");
        return None;
    };
    Some(register)
}

pub fn ret<T: FastTarget>(s: &mut Selector<T>, calls: &mut CallLowering, value: Option<Value>) {
    if calls.has_left(s.position) {
        return;
    }
    if value.is_some() || s.state.frame.result_pointer.is_some() {
        calls.with_own_layout(s, |s, assignment| send_result(s, value, assignment));
    }
    protector::check(s);
    T::ret(s);
}

fn send_result<T: FastTarget>(s: &mut Selector<T>, value: Option<Value>, assignment: &Assignment) {
    let pointer = s.state.frame.result_pointer.map(Source::Frame);
    match (value, pointer.filter(|_| assignment.result_pointer.is_some())) {
        (Some(value), Some(pointer)) => {
            let register = s.temp(Kind::Int);
            s.load_source(register, pointer, Class::WORD);
            memory::store_value(s, Address::at(register, 0), value);
        }
        (Some(value), None) if passing::is_passed_as_bytes(s, value, &assignment.result) => {
            let home = bytes::take_memory(s, value);
            // Special locations are filled last first.
            for part in assignment.result.iter().rev() {
                passing::send(s, part, Source::Frame(home.wrapping_add_unsigned(part.piece.offset)));
            }
        }
        (Some(value), None) => {
            let source = s.take(value);
            assignment.result.iter().for_each(|part| passing::send(s, part, source));
        }
        (None, _) => {}
    }
    if let Some((register, pointer)) = assignment.returned_pointer.zip(pointer) {
        s.load_source(register, pointer, Class::WORD);
    }
}
