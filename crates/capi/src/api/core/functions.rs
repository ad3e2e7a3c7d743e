//! Functions, their parameters, and intrinsics.

use limpid_ir::CallingConv;

use super::globals::find;
use crate::api::prelude::*;
use crate::ir::intrinsics::{self, Intrinsic};
use crate::ir::{Kind, Text, Value};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddFunction(module: LLVMModuleRef, name: *const c_char, ty: LLVMTypeRef) -> LLVMValueRef {
    module.add_function(ty, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOrInsertFunction(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
    ty: LLVMTypeRef,
) -> LLVMValueRef {
    module.find_or_add_function(ty, bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedFunction(module: LLVMModuleRef, name: *const c_char) -> Option<LLVMValueRef> {
    find(module, Kind::Function, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedFunctionWithLength(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> Option<LLVMValueRef> {
    find(module, Kind::Function, bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDeleteFunction(function: LLVMValueRef) {
    function.delete_global();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMHasPersonalityFn(function: LLVMValueRef) -> LLVMBool {
    function.operand(Value::PERSONALITY).is_some().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPersonalityFn(function: LLVMValueRef) -> Option<LLVMValueRef> {
    function.operand(Value::PERSONALITY)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetPersonalityFn(function: LLVMValueRef, personality: Option<LLVMValueRef>) {
    function.set_function_operand(Value::PERSONALITY, personality);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMHasPrefixData(function: LLVMValueRef) -> LLVMBool {
    function.operand(Value::PREFIX).is_some().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPrefixData(function: LLVMValueRef) -> Option<LLVMValueRef> {
    function.operand(Value::PREFIX)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetPrefixData(function: LLVMValueRef, data: Option<LLVMValueRef>) {
    function.set_function_operand(Value::PREFIX, data);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMHasPrologueData(function: LLVMValueRef) -> LLVMBool {
    function.operand(Value::PROLOGUE).is_some().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPrologueData(function: LLVMValueRef) -> Option<LLVMValueRef> {
    function.operand(Value::PROLOGUE)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetPrologueData(function: LLVMValueRef, data: Option<LLVMValueRef>) {
    function.set_function_operand(Value::PROLOGUE, data);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFunctionCallConv(function: LLVMValueRef) -> c_uint {
    function.op().calling_conv.0.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetFunctionCallConv(function: LLVMValueRef, convention: c_uint) {
    function.update_op(|op| op.calling_conv = CallingConv(convention as u16));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetGC(function: LLVMValueRef) -> *const c_char {
    let name = &function.global().gc;
    if name.is_empty() { std::ptr::null() } else { name.as_ptr() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetGC(function: LLVMValueRef, name: *const c_char) {
    function.global_mut().gc = Text::new(c_str(name));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCountParams(function: LLVMValueRef) -> c_uint {
    function.args().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetParams(function: LLVMValueRef, out: *mut LLVMValueRef) {
    fill(out, function.args().iter().copied());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetParam(function: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    function.args().get(index as usize).copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetParamParent(arg: LLVMValueRef) -> Option<LLVMValueRef> {
    arg.parent()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstParam(function: LLVMValueRef) -> Option<LLVMValueRef> {
    function.args().first().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastParam(function: LLVMValueRef) -> Option<LLVMValueRef> {
    function.args().last().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextParam(arg: LLVMValueRef) -> Option<LLVMValueRef> {
    arg.parent()?.args().get(arg.arg_index() + 1).copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPreviousParam(arg: LLVMValueRef) -> Option<LLVMValueRef> {
    arg.parent()?.args().get(arg.arg_index().checked_sub(1)?).copied()
}

fn intrinsic(id: c_uint) -> &'static Intrinsic {
    intrinsics::by_id(id).unwrap_or_else(|| fatal(format_args!("no intrinsic has the number {id}")))
}

/// Zero for an unknown name. The numbers are limpid's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMLookupIntrinsicID(name: *const c_char, len: usize) -> c_uint {
    intrinsics::lookup(bytes(name, len)).map_or(0, |intrinsic| intrinsic.id)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIntrinsicID(function: LLVMValueRef) -> c_uint {
    intrinsics::lookup(&function.name())
        .filter(|_| function.kind() == Kind::Function)
        .map_or(0, |intrinsic| intrinsic.id)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIntrinsicDeclaration(
    module: LLVMModuleRef,
    id: c_uint,
    overloads: *mut LLVMTypeRef,
    count: usize,
) -> LLVMValueRef {
    intrinsic(id).declare(module, slice(overloads, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntrinsicGetType(
    context: LLVMContextRef,
    id: c_uint,
    overloads: *mut LLVMTypeRef,
    count: usize,
) -> Option<LLVMTypeRef> {
    intrinsic(id).ty(context, slice(overloads, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntrinsicGetName(id: c_uint, out_len: *mut usize) -> *const c_char {
    lend(intrinsic(id).name.as_bytes(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntrinsicCopyOverloadedName(
    id: c_uint,
    overloads: *mut LLVMTypeRef,
    count: usize,
    out_len: *mut usize,
) -> *mut c_char {
    let name = intrinsic(id).full_name(slice(overloads, count));
    set(out_len, name.len());
    message(name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntrinsicCopyOverloadedName2(
    _module: LLVMModuleRef,
    id: c_uint,
    overloads: *mut LLVMTypeRef,
    count: usize,
    out_len: *mut usize,
) -> *mut c_char {
    LLVMIntrinsicCopyOverloadedName(id, overloads, count, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntrinsicIsOverloaded(id: c_uint) -> LLVMBool {
    intrinsics::by_id(id).is_some_and(Intrinsic::is_overloaded).into()
}
