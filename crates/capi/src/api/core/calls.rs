//! Calls, operand bundles, and the instructions of exceptions.

use limpid_ir::{CallingConv, Opcode, TailKind};

use super::enums::*;
use super::instructions::{LLVMGetSuccessor, LLVMSetSuccessor};
use crate::api::prelude::*;
use crate::ir::{Bundle, Text, Value};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateOperandBundle(
    tag: *const c_char,
    len: usize,
    operands: *mut LLVMValueRef,
    count: c_uint,
) -> LLVMOperandBundleRef {
    Owned::new(Bundle { tag: Text::new(bytes(tag, len)), operands: slice(operands, count).to_vec() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeOperandBundle(bundle: Option<LLVMOperandBundleRef>) {
    Owned::dispose(bundle);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOperandBundleTag(bundle: LLVMOperandBundleRef, out_len: *mut usize) -> *const c_char {
    lend(&bundle.tag, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumOperandBundleArgs(bundle: LLVMOperandBundleRef) -> c_uint {
    bundle.operands.len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOperandBundleArgAtIndex(bundle: LLVMOperandBundleRef, index: c_uint) -> LLVMValueRef {
    bundle.operands[index as usize]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumOperandBundles(call: LLVMValueRef) -> c_uint {
    call.bundles().len() as c_uint
}

/// The caller disposes of the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOperandBundleAtIndex(call: LLVMValueRef, index: c_uint) -> LLVMOperandBundleRef {
    let (tag, operands) = call.bundles().swap_remove(index as usize);
    Owned::new(Bundle { tag, operands: operands.filter_map(|operand| call.operand(operand)).collect() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumArgOperands(call: LLVMValueRef) -> c_uint {
    call.arg_count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetArgOperand(pad: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    pad.operand(index as usize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetArgOperand(pad: LLVMValueRef, index: c_uint, value: Option<LLVMValueRef>) {
    pad.set_operand(index as usize, value);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCalledFunctionType(call: LLVMValueRef) -> LLVMTypeRef {
    call.source_type()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCalledValue(call: LLVMValueRef) -> Option<LLVMValueRef> {
    call.callee()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInstructionCallConv(call: LLVMValueRef) -> c_uint {
    call.op().calling_conv.0.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetInstructionCallConv(call: LLVMValueRef, convention: c_uint) {
    call.update_op(|op| op.calling_conv = CallingConv(convention as u16));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsTailCall(call: LLVMValueRef) -> LLVMBool {
    matches!(LLVMGetTailCallKind(call), LLVMTailCallKindTail | LLVMTailCallKindMustTail).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetTailCall(call: LLVMValueRef, is_tail: LLVMBool) {
    LLVMSetTailCallKind(call, if is_tail != 0 { LLVMTailCallKindTail } else { LLVMTailCallKindNone });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTailCallKind(call: LLVMValueRef) -> LLVMTailCallKind {
    if keeps_tail_kind(call) { call.op().detail.into() } else { LLVMTailCallKindNone }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetTailCallKind(call: LLVMValueRef, kind: LLVMTailCallKind) {
    if keeps_tail_kind(call) {
        call.update_op(|op| op.detail = TailKind::ALL[kind as usize] as u8);
    }
}

/// As in LLVM, an `invoke` remembers one too, although it means nothing there.
fn keeps_tail_kind(call: Value) -> bool {
    call.is(Opcode::Call) || call.is(Opcode::Invoke)
}

/// Which successor an instruction unwinds to.
fn unwind_successor(inst: Value) -> Option<c_uint> {
    match inst.opcode() {
        Opcode::Invoke => Some(1),
        Opcode::CatchSwitch if inst.handlers().start == 1 => None,
        _ => Some(0),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNormalDest(invoke: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    LLVMGetSuccessor(invoke, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetNormalDest(invoke: LLVMValueRef, block: Option<LLVMBasicBlockRef>) {
    LLVMSetSuccessor(invoke, 0, block);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetUnwindDest(inst: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    LLVMGetSuccessor(inst, unwind_successor(inst)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetUnwindDest(inst: LLVMValueRef, block: Option<LLVMBasicBlockRef>) {
    LLVMSetSuccessor(inst, unwind_successor(inst).expect("it unwinds to a block"), block);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallBrDefaultDest(call: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    LLVMGetSuccessor(call, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallBrNumIndirectDests(call: LLVMValueRef) -> c_uint {
    call.call_blocks().skip(1).len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallBrIndirectDest(call: LLVMValueRef, index: c_uint) -> Option<LLVMBasicBlockRef> {
    LLVMGetSuccessor(call, index + 1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumClauses(pad: LLVMValueRef) -> c_uint {
    pad.operand_count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetClause(pad: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    pad.operand(index as usize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddClause(pad: LLVMValueRef, clause: LLVMValueRef) {
    pad.push_operand(clause);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddHandler(catch_switch: LLVMValueRef, block: LLVMBasicBlockRef) {
    catch_switch.push_operand(block);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumHandlers(catch_switch: LLVMValueRef) -> c_uint {
    catch_switch.handlers().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetHandlers(catch_switch: LLVMValueRef, out: *mut Option<LLVMBasicBlockRef>) {
    fill(out, catch_switch.handlers().map(|index| catch_switch.operand(index)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetParentCatchSwitch(pad: LLVMValueRef) -> Option<LLVMValueRef> {
    pad.callee()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetParentCatchSwitch(pad: LLVMValueRef, catch_switch: Option<LLVMValueRef>) {
    pad.set_operand(pad.arg_count(), catch_switch);
}
