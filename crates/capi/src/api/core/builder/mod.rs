//! The builder of instructions: where it stands, and what it adds to each.

mod control;
mod memory;
mod operations;

use crate::api::prelude::*;
use crate::ir::{Builder, Value};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateBuilderInContext(context: LLVMContextRef) -> LLVMBuilderRef {
    Owned::new(Builder::new(context))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateBuilder() -> LLVMBuilderRef {
    LLVMCreateBuilderInContext(global_context())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeBuilder(builder: Option<LLVMBuilderRef>) {
    Owned::dispose(builder);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBuilderContext(builder: LLVMBuilderRef) -> LLVMContextRef {
    builder.context
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPositionBuilder(
    mut builder: LLVMBuilderRef,
    block: Option<LLVMBasicBlockRef>,
    next: Option<LLVMValueRef>,
) {
    builder.position(block, next, false);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPositionBuilderBeforeDbgRecords(
    mut builder: LLVMBuilderRef,
    block: Option<LLVMBasicBlockRef>,
    next: Option<LLVMValueRef>,
) {
    builder.position(block, next, true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPositionBuilderBefore(mut builder: LLVMBuilderRef, next: LLVMValueRef) {
    builder.position(next.parent(), Some(next), false);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPositionBuilderBeforeInstrAndDbgRecords(mut builder: LLVMBuilderRef, next: LLVMValueRef) {
    builder.position(next.parent(), Some(next), true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPositionBuilderAtEnd(mut builder: LLVMBuilderRef, block: Option<LLVMBasicBlockRef>) {
    builder.position(block, None, false);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMClearInsertionPosition(mut builder: LLVMBuilderRef) {
    builder.position(None, None, false);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInsertBlock(builder: LLVMBuilderRef) -> Option<LLVMBasicBlockRef> {
    builder.block
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInsertIntoBuilder(builder: LLVMBuilderRef, inst: LLVMValueRef) {
    LLVMInsertIntoBuilderWithName(builder, inst, c"".as_ptr());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInsertIntoBuilderWithName(
    builder: LLVMBuilderRef,
    inst: LLVMValueRef,
    name: *const c_char,
) {
    // The name may be the instruction's own, which it can lose on its way in.
    let name = c_str(name).to_vec();
    inst.remove_instruction();
    builder.insert(inst, &name);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCurrentDebugLocation2(builder: LLVMBuilderRef) -> Option<LLVMMetadataRef> {
    builder.location
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetCurrentDebugLocation2(mut builder: LLVMBuilderRef, location: Option<LLVMMetadataRef>) {
    builder.location = location;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCurrentDebugLocation(builder: LLVMBuilderRef) -> LLVMValueRef {
    builder.location.unwrap_or_else(|| builder.context.tuple([])).as_value()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetCurrentDebugLocation(mut builder: LLVMBuilderRef, location: Option<LLVMValueRef>) {
    builder.location = location.map(Value::as_metadata);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetInstDebugLocation(builder: LLVMBuilderRef, inst: LLVMValueRef) {
    inst.set_location(builder.location.or(inst.location()));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddMetadataToInst(builder: LLVMBuilderRef, inst: LLVMValueRef) {
    LLVMSetInstDebugLocation(builder, inst);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuilderGetDefaultFPMathTag(builder: LLVMBuilderRef) -> Option<LLVMMetadataRef> {
    builder.float_accuracy
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuilderSetDefaultFPMathTag(mut builder: LLVMBuilderRef, tag: Option<LLVMMetadataRef>) {
    builder.float_accuracy = tag;
}
