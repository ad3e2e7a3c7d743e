//! Blocks, and the places of instructions in them.

use crate::api::prelude::*;
use crate::ir::{Kind, Value};

fn function_of(block: Option<Value>) -> Value {
    block.and_then(Value::parent).expect("the block must be in a function")
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBasicBlockAsValue(block: Option<LLVMBasicBlockRef>) -> Option<LLVMValueRef> {
    block
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMValueAsBasicBlock(value: Option<LLVMValueRef>) -> Option<LLVMBasicBlockRef> {
    value
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMValueIsBasicBlock(value: LLVMValueRef) -> LLVMBool {
    LLVMBool::from(value.kind() == Kind::Block)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBasicBlockName(block: LLVMBasicBlockRef) -> *const c_char {
    block.name_text().as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBasicBlockParent(block: LLVMBasicBlockRef) -> Option<LLVMValueRef> {
    block.parent()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBasicBlockTerminator(block: LLVMBasicBlockRef) -> Option<LLVMValueRef> {
    block.terminator()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCountBasicBlocks(function: LLVMValueRef) -> c_uint {
    function.children.iter().count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBasicBlocks(function: LLVMValueRef, out: *mut LLVMBasicBlockRef) {
    fill(out, function.children.iter());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstBasicBlock(function: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    function.children.first()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetEntryBasicBlock(function: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    function.children.first()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastBasicBlock(function: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    function.children.last()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextBasicBlock(block: LLVMBasicBlockRef) -> Option<LLVMBasicBlockRef> {
    block.next()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPreviousBasicBlock(block: LLVMBasicBlockRef) -> Option<LLVMBasicBlockRef> {
    block.previous()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateBasicBlockInContext(
    context: LLVMContextRef,
    name: *const c_char,
) -> LLVMBasicBlockRef {
    context.block(c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAppendExistingBasicBlock(function: LLVMValueRef, block: LLVMBasicBlockRef) {
    block.insert_block(function, None);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInsertExistingBasicBlockAfterInsertBlock(
    builder: LLVMBuilderRef,
    block: LLVMBasicBlockRef,
) {
    block.insert_block(function_of(builder.block), builder.block.and_then(Value::next));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAppendBasicBlockInContext(
    context: LLVMContextRef,
    function: Option<LLVMValueRef>,
    name: *const c_char,
) -> LLVMBasicBlockRef {
    let block = context.block(c_str(name));
    function.inspect(|&function| block.insert_block(function, None));
    block
}

/// The block is in the function's context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAppendBasicBlock(function: LLVMValueRef, name: *const c_char) -> LLVMBasicBlockRef {
    LLVMAppendBasicBlockInContext(function.context(), Some(function), name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInsertBasicBlockInContext(
    context: LLVMContextRef,
    next: LLVMBasicBlockRef,
    name: *const c_char,
) -> LLVMBasicBlockRef {
    let block = context.block(c_str(name));
    LLVMMoveBasicBlockBefore(block, next);
    block
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInsertBasicBlock(next: LLVMBasicBlockRef, name: *const c_char) -> LLVMBasicBlockRef {
    LLVMInsertBasicBlockInContext(next.context(), next, name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDeleteBasicBlock(block: LLVMBasicBlockRef) {
    block.delete_block();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveBasicBlockFromParent(block: LLVMBasicBlockRef) {
    block.remove_block();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMoveBasicBlockBefore(block: LLVMBasicBlockRef, next: LLVMBasicBlockRef) {
    block.insert_block(function_of(Some(next)), Some(next));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMoveBasicBlockAfter(block: LLVMBasicBlockRef, previous: LLVMBasicBlockRef) {
    block.insert_block(function_of(Some(previous)), previous.next());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstInstruction(block: LLVMBasicBlockRef) -> Option<LLVMValueRef> {
    block.children.first()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastInstruction(block: LLVMBasicBlockRef) -> Option<LLVMValueRef> {
    block.children.last()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInstructionParent(inst: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    inst.parent()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextInstruction(inst: LLVMValueRef) -> Option<LLVMValueRef> {
    inst.next()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPreviousInstruction(inst: LLVMValueRef) -> Option<LLVMValueRef> {
    inst.previous()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionRemoveFromParent(inst: LLVMValueRef) {
    inst.remove_instruction();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionEraseFromParent(inst: LLVMValueRef) {
    inst.delete_instruction();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDeleteInstruction(inst: LLVMValueRef) {
    inst.delete_instruction();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionClone(inst: LLVMValueRef) -> Option<LLVMValueRef> {
    (inst.kind() == Kind::Instruction).then(|| inst.duplicate())
}
