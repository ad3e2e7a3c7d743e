//! Generic values, and calls that pass them.

use limpid_ir::FloatKind;

use crate::api::prelude::*;
use crate::ir::{Type, TypeKind};

/// An integer, a pointer, a `float` or a `double`, as a register holds it.
pub struct GenericValue {
    bits: u64,
    /// Of an integer.
    width: u32,
}

pub type LLVMGenericValueRef = Owned<GenericValue>;

const MAX_INTEGERS: usize = 16;
const MAX_FLOATS: usize = 8;

/// Calls a function whose parameters and result are all of those kinds.
///
/// Both ABIs assign integers and floats to their registers independently, and give each further integer a stack slot of
/// its own. So one prototype with enough of each serves all.
pub(super) unsafe fn call(address: usize, ty: Type, arguments: &[LLVMGenericValueRef]) -> Result<GenericValue, String> {
    let is_float = |ty: Type| match ty.kind {
        TypeKind::Float(FloatKind::Float | FloatKind::Double) => Ok(true),
        TypeKind::Int(..=64) | TypeKind::Pointer(_) | TypeKind::Void => Ok(false),
        _ => Err(format!("a generic value cannot be of the type {ty}")),
    };
    if arguments.len() != ty.params().len() {
        return Err(format!("a function of the type {ty} cannot take {} arguments", arguments.len()));
    }
    let mut integers = Vec::new();
    let mut floats = Vec::new();
    for (&param, argument) in ty.params().iter().zip(arguments) {
        if is_float(param)? { floats.push(f64::from_bits(argument.bits)) } else { integers.push(argument.bits) }
    }
    if integers.len() > MAX_INTEGERS || floats.len() > MAX_FLOATS {
        return Err(format!("at most {MAX_INTEGERS} integers and {MAX_FLOATS} floats can be passed as generic values"));
    }
    integers.resize(MAX_INTEGERS, 0);
    floats.resize(MAX_FLOATS, 0.0);
    let bits = if is_float(ty.result())? {
        call_widest::<f64>(address, &integers, &floats).to_bits()
    } else {
        call_widest::<u64>(address, &integers, &floats)
    };
    Ok(GenericValue { bits, width: ty.result().int_bits().unwrap_or(64) })
}

#[rustfmt::skip]
unsafe fn call_widest<R>(address: usize, i: &[u64], f: &[f64]) -> R {
    // As a variadic call, it also tells an x86 callee how many floats there are.
    let function = std::mem::transmute::<usize, unsafe extern "C" fn(u64, ...) -> R>(address);
    function(
        i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], i[9], i[10], i[11], i[12], i[13], i[14], i[15],
        f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
    )
}

fn extend(bits: u64, width: u32, is_signed: LLVMBool) -> u64 {
    let spare = 64 - width.min(64);
    if is_signed != 0 { ((bits << spare) as i64 >> spare) as u64 } else { bits << spare >> spare }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateGenericValueOfInt(
    ty: LLVMTypeRef,
    number: c_ulonglong,
    is_signed: LLVMBool,
) -> LLVMGenericValueRef {
    let width = ty.int_bits().unwrap_or(64);
    Owned::new(GenericValue { bits: extend(number, width, is_signed), width })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateGenericValueOfPointer(pointer: *mut c_void) -> LLVMGenericValueRef {
    Owned::new(GenericValue { bits: pointer as u64, width: 64 })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateGenericValueOfFloat(ty: LLVMTypeRef, number: c_double) -> LLVMGenericValueRef {
    let bits = if ty.bits() == 32 { (number as f32).to_bits().into() } else { number.to_bits() };
    Owned::new(GenericValue { bits, width: 1 })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGenericValueIntWidth(value: LLVMGenericValueRef) -> c_uint {
    value.width
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGenericValueToInt(value: LLVMGenericValueRef, is_signed: LLVMBool) -> c_ulonglong {
    extend(value.bits, value.width, is_signed)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGenericValueToPointer(value: LLVMGenericValueRef) -> *mut c_void {
    value.bits as _
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGenericValueToFloat(ty: LLVMTypeRef, value: LLVMGenericValueRef) -> c_double {
    if ty.bits() == 32 { f32::from_bits(value.bits as u32).into() } else { f64::from_bits(value.bits) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeGenericValue(value: Option<LLVMGenericValueRef>) {
    Owned::dispose(value);
}
