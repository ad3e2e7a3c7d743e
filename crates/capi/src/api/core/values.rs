//! What every value has: a type, a name, uses and operands.

use super::enums::*;
use super::metadata::node_operands;
use crate::api::prelude::*;
use crate::ir::{Kind, TypeKind, Value};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTypeOf(value: LLVMValueRef) -> LLVMTypeRef {
    value.ty()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetValueContext(value: LLVMValueRef) -> LLVMContextRef {
    value.context()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetValueKind(value: LLVMValueRef) -> LLVMValueKind {
    match (value.kind(), value.ty().kind) {
        (Kind::Argument, _) => LLVMArgumentValueKind,
        (Kind::Block, _) => LLVMBasicBlockValueKind,
        (Kind::InlineAsm, _) => LLVMInlineAsmValueKind,
        (Kind::Metadata, _) => LLVMMetadataAsValueValueKind,
        // LLVM has no number for the two constants either.
        (Kind::Instruction | Kind::Deleted | Kind::DsoLocalEquivalent | Kind::NoCfi, _) => LLVMInstructionValueKind,
        (Kind::Function, _) => LLVMFunctionValueKind,
        (Kind::Variable, _) => LLVMGlobalVariableValueKind,
        (Kind::Alias, _) => LLVMGlobalAliasValueKind,
        (Kind::IFunc, _) => LLVMGlobalIFuncValueKind,
        (Kind::BlockAddress, _) => LLVMBlockAddressValueKind,
        (Kind::PtrAuth, _) => LLVMConstantPtrAuthValueKind,
        (Kind::Expr, _) => LLVMConstantExprValueKind,
        (Kind::Aggregate, TypeKind::Array(_)) => LLVMConstantArrayValueKind,
        (Kind::Aggregate, TypeKind::Vector { .. }) => LLVMConstantVectorValueKind,
        (Kind::Aggregate, _) => LLVMConstantStructValueKind,
        (Kind::Undef, _) => LLVMUndefValueValueKind,
        (Kind::Poison, _) => LLVMPoisonValueValueKind,
        (Kind::Zero, TypeKind::Pointer(_)) => LLVMConstantPointerNullValueKind,
        (Kind::Zero, TypeKind::Token) => LLVMConstantTokenNoneValueKind,
        (Kind::Zero, TypeKind::Target) => LLVMConstantTargetNoneValueKind,
        (Kind::Zero, _) => LLVMConstantAggregateZeroValueKind,
        (Kind::Data, TypeKind::Array(_)) => LLVMConstantDataArrayValueKind,
        (Kind::Data, _) => LLVMConstantDataVectorValueKind,
        (Kind::Int, _) => LLVMConstantIntValueKind,
        (Kind::Float, _) => LLVMConstantFPValueKind,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetValueName2(value: LLVMValueRef, out_len: *mut usize) -> *const c_char {
    lend(&value.name(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetValueName(value: LLVMValueRef) -> *const c_char {
    value.name_text().as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetValueName2(value: LLVMValueRef, name: *const c_char, len: usize) {
    value.set_name(bytes(name, len));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetValueName(value: LLVMValueRef, name: *const c_char) {
    value.set_name(c_str(name));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDumpValue(value: LLVMValueRef) {
    eprint!("{value}");
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPrintValueToString(value: Option<LLVMValueRef>) -> *mut c_char {
    message(value.map_or("Printing <null> Value".into(), |value| value.to_string()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMReplaceAllUsesWith(old: LLVMValueRef, new: LLVMValueRef) {
    old.replace_all_uses_with(new);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsConstant(value: LLVMValueRef) -> LLVMBool {
    value.is_constant().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsUndef(value: LLVMValueRef) -> LLVMBool {
    value.is_undefined().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsPoison(value: LLVMValueRef) -> LLVMBool {
    LLVMBool::from(value.kind() == Kind::Poison)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsNull(value: LLVMValueRef) -> LLVMBool {
    value.is_null().into()
}

/// As in LLVM, a plain constant has no list of its uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstUse(value: LLVMValueRef) -> Option<LLVMUseRef> {
    value.first_use()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextUse(this: LLVMUseRef) -> Option<LLVMUseRef> {
    this.next()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetUser(this: LLVMUseRef) -> LLVMValueRef {
    this.user()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetUsedValue(this: LLVMUseRef) -> Option<LLVMValueRef> {
    this.value()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOperand(value: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    match value.kind() {
        Kind::Metadata => *node_operands(value).get(index as usize)?,
        Kind::Function => value.operand(index as usize).or_else(|| Some(value.context().pointer(0).null())),
        _ => value.operand(index as usize),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOperandUse(value: LLVMValueRef, index: c_uint) -> Option<LLVMUseRef> {
    value.operand_use(index as usize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetOperand(user: LLVMValueRef, index: c_uint, value: Option<LLVMValueRef>) {
    Value::set_operand(user, index as usize, value);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumOperands(value: LLVMValueRef) -> c_int {
    (if value.kind() == Kind::Metadata { node_operands(value).len() } else { value.operand_count() }) as c_int
}
