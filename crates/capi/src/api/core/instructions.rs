//! What instructions say: their flags, predicates, orderings, successors and indices.

use limpid_ir::{Access, InstFlags, Opcode, RmwOp};

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::{Kind, POISON_LANE, Value};

pub(super) fn sync_scope(is_single_thread: LLVMBool) -> c_uint {
    if is_single_thread != 0 { Access::SINGLE_THREAD } else { Access::SYSTEM }.into()
}

fn has(inst: Value, flag: InstFlags) -> LLVMBool {
    inst.op().flags.contains(flag).into()
}

/// A flag that the instruction cannot have is left off.
fn switch(inst: Value, flag: InstFlags, is_on: LLVMBool) {
    inst.update_op(|op| op.flags.set(flag & InstFlags::allowed_on(op.opcode), is_on != 0));
}

family! {
    fn(inst: LLVMValueRef) -> LLVMBool;
    LLVMGetNUW => has(inst, InstFlags::NUW),
    LLVMGetNSW => has(inst, InstFlags::NSW),
    LLVMGetExact => has(inst, InstFlags::EXACT),
    LLVMGetNNeg => has(inst, InstFlags::NNEG),
    LLVMGetIsDisjoint => has(inst, InstFlags::DISJOINT),
    LLVMGetICmpSameSign => has(inst, InstFlags::SAMESIGN),
    LLVMGetVolatile => has(inst, InstFlags::VOLATILE),
    LLVMGetWeak => has(inst, InstFlags::WEAK),
    LLVMIsInBounds => has(inst, InstFlags::INBOUNDS),
    LLVMIsCleanup => has(inst, InstFlags::CLEANUP),
    LLVMIsAtomic => inst.is_atomic().into(),
    LLVMIsAtomicSingleThread => (inst.is_atomic() && inst.op().access.sync_scope == Access::SINGLE_THREAD).into(),
    LLVMIsConditional => (inst.is(Opcode::Br) && inst.operand_count() == 3).into(),
    LLVMCanValueUseFastMathFlags => inst.is_float_operation().into(),
}

family! {
    fn(inst: LLVMValueRef, is_on: LLVMBool) -> ();
    LLVMSetNUW => switch(inst, InstFlags::NUW, is_on),
    LLVMSetNSW => switch(inst, InstFlags::NSW, is_on),
    LLVMSetExact => switch(inst, InstFlags::EXACT, is_on),
    LLVMSetNNeg => switch(inst, InstFlags::NNEG, is_on),
    LLVMSetIsDisjoint => switch(inst, InstFlags::DISJOINT, is_on),
    LLVMSetICmpSameSign => switch(inst, InstFlags::SAMESIGN, is_on),
    LLVMSetVolatile => switch(inst, InstFlags::VOLATILE, is_on),
    LLVMSetWeak => switch(inst, InstFlags::WEAK, is_on),
    LLVMSetCleanup => inst.update_op(|op| op.flags.set(InstFlags::CLEANUP, is_on != 0)),
    LLVMSetIsInBounds =>
        switch(inst, if is_on != 0 { NO_WRAP.flags(LLVMGEPFlagInBounds) } else { InstFlags::INBOUNDS }, is_on),
    LLVMSetAtomicSingleThread => LLVMSetAtomicSyncScopeID(inst, sync_scope(is_on)),
}

/// Zero for a value that is no instruction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInstructionOpcode(inst: LLVMValueRef) -> LLVMOpcode {
    if inst.kind() == Kind::Instruction { OPCODES.number(inst.opcode()) } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetICmpPredicate(inst: LLVMValueRef) -> LLVMIntPredicate {
    if inst.is(Opcode::ICmp) { LLVMIntEQ + c_uint::from(inst.op().detail) } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFCmpPredicate(inst: LLVMValueRef) -> LLVMRealPredicate {
    if inst.is(Opcode::FCmp) { inst.op().detail.into() } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFastMathFlags(inst: LLVMValueRef) -> LLVMFastMathFlags {
    FAST_MATH.mask(inst.op().flags)
}

/// As in LLVM, this adds to the flags that the instruction has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetFastMathFlags(inst: LLVMValueRef, flags: LLVMFastMathFlags) {
    switch(inst, FAST_MATH.flags(flags), 1);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAllocatedType(alloca: LLVMValueRef) -> LLVMTypeRef {
    alloca.source_type()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetGEPSourceElementType(address: LLVMValueRef) -> LLVMTypeRef {
    address.source_type()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGEPGetNoWrapFlags(address: LLVMValueRef) -> LLVMGEPNoWrapFlags {
    let flags = address.op().flags;
    NO_WRAP.mask(flags - InstFlags::NUSW) | if flags.contains(InstFlags::NUSW) { LLVMGEPFlagNUSW } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGEPSetNoWrapFlags(address: LLVMValueRef, flags: LLVMGEPNoWrapFlags) {
    address.update_op(|op| op.flags = NO_WRAP.flags(flags));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOrdering(inst: LLVMValueRef) -> LLVMAtomicOrdering {
    ORDERINGS.number(inst.op().access.ordering)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetOrdering(inst: LLVMValueRef, ordering: LLVMAtomicOrdering) {
    inst.update_op(|op| op.access.ordering = ORDERINGS.get(ordering));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCmpXchgSuccessOrdering(inst: LLVMValueRef) -> LLVMAtomicOrdering {
    LLVMGetOrdering(inst)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetCmpXchgSuccessOrdering(inst: LLVMValueRef, ordering: LLVMAtomicOrdering) {
    LLVMSetOrdering(inst, ordering);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCmpXchgFailureOrdering(inst: LLVMValueRef) -> LLVMAtomicOrdering {
    ORDERINGS.number(inst.op().access.failure_ordering)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetCmpXchgFailureOrdering(inst: LLVMValueRef, ordering: LLVMAtomicOrdering) {
    inst.update_op(|op| op.access.failure_ordering = ORDERINGS.get(ordering));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAtomicRMWBinOp(inst: LLVMValueRef) -> LLVMAtomicRMWBinOp {
    inst.op().detail.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetAtomicRMWBinOp(inst: LLVMValueRef, operation: LLVMAtomicRMWBinOp) {
    inst.update_op(|op| op.detail = RmwOp::ALL[operation as usize] as u8);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAtomicSyncScopeID(inst: LLVMValueRef) -> c_uint {
    inst.op().access.sync_scope.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetAtomicSyncScopeID(inst: LLVMValueRef, scope: c_uint) {
    inst.update_op(|op| op.access.sync_scope = scope as u8);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumSuccessors(terminator: LLVMValueRef) -> c_uint {
    terminator.successor_operands().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSuccessor(terminator: LLVMValueRef, index: c_uint) -> Option<LLVMBasicBlockRef> {
    terminator.operand(terminator.successor_operand(index as usize)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetSuccessor(terminator: LLVMValueRef, index: c_uint, block: Option<LLVMBasicBlockRef>) {
    terminator.set_operand(terminator.successor_operand(index as usize).expect("there is such a successor"), block);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCondition(branch: LLVMValueRef) -> Option<LLVMValueRef> {
    branch.operand(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetCondition(branch: LLVMValueRef, condition: Option<LLVMValueRef>) {
    branch.set_operand(0, condition);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSwitchDefaultDest(inst: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    inst.operand(1)
}

/// `successor` counts the default, so the first case is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSwitchCaseValue(inst: LLVMValueRef, successor: c_uint) -> Option<LLVMValueRef> {
    inst.key((successor as usize).checked_sub(1)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetSwitchCaseValue(inst: LLVMValueRef, successor: c_uint, case: LLVMValueRef) {
    inst.set_key(successor as usize - 1, case);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddCase(inst: LLVMValueRef, case: LLVMValueRef, block: LLVMBasicBlockRef) {
    inst.push_keyed(block, case);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddDestination(branch: LLVMValueRef, block: LLVMBasicBlockRef) {
    branch.push_operand(block);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddIncoming(
    phi: LLVMValueRef,
    values: *mut LLVMValueRef,
    blocks: *mut LLVMBasicBlockRef,
    count: c_uint,
) {
    slice(values, count).iter().zip(slice(blocks, count)).for_each(|(&value, &block)| phi.push_keyed(value, block));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCountIncoming(phi: LLVMValueRef) -> c_uint {
    phi.operand_count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIncomingValue(phi: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    phi.operand(index as usize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIncomingBlock(phi: LLVMValueRef, index: c_uint) -> Option<LLVMBasicBlockRef> {
    phi.key(index as usize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumIndices(inst: LLVMValueRef) -> c_uint {
    (if inst.opcode() == Opcode::GetElementPtr { inst.operand_count() - 1 } else { inst.indices().len() }) as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIndices(inst: LLVMValueRef) -> *const c_uint {
    inst.indices().as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumMaskElements(shuffle: LLVMValueRef) -> c_uint {
    shuffle.indices().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMaskValue(shuffle: LLVMValueRef, lane: c_uint) -> c_int {
    shuffle.indices()[lane as usize] as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetUndefMaskElem() -> c_int {
    POISON_LANE as c_int
}
