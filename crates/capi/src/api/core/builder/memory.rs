//! Allocation, addresses, loads, stores and atomics.

use limpid_ir::{Access, Align, InstFlags, Opcode, RmwOp};

use crate::api::core::enums::*;
use crate::api::core::instructions::sync_scope;
use crate::api::prelude::*;
use crate::ir::{Builder, Op, Type, Value, fold};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAlloca(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.alloca(ty, None, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildArrayAlloca(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    count: Option<LLVMValueRef>,
    name: *const c_char,
) -> LLVMValueRef {
    builder.alloca(ty, count, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildMalloc(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.malloc(ty, None, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildArrayMalloc(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    count: Option<LLVMValueRef>,
    name: *const c_char,
) -> LLVMValueRef {
    builder.malloc(ty, count, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildFree(builder: LLVMBuilderRef, pointer: LLVMValueRef) -> LLVMValueRef {
    builder.free(pointer)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildGlobalString(
    builder: LLVMBuilderRef,
    text: *const c_char,
    name: *const c_char,
) -> LLVMValueRef {
    builder.global_string(c_str(text), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildGlobalStringPtr(
    builder: LLVMBuilderRef,
    text: *const c_char,
    name: *const c_char,
) -> LLVMValueRef {
    builder.global_string(c_str(text), c_str(name))
}

fn align(bytes: c_uint) -> Option<Align> {
    Align::from_bytes(bytes.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildMemSet(
    builder: LLVMBuilderRef,
    pointer: LLVMValueRef,
    byte: LLVMValueRef,
    len: LLVMValueRef,
    pointer_align: c_uint,
) -> LLVMValueRef {
    builder.memory_intrinsic(b"llvm.memset", [pointer, byte, len], &[align(pointer_align)])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildMemCpy(
    builder: LLVMBuilderRef,
    to: LLVMValueRef,
    to_align: c_uint,
    from: LLVMValueRef,
    from_align: c_uint,
    len: LLVMValueRef,
) -> LLVMValueRef {
    builder.memory_intrinsic(b"llvm.memcpy", [to, from, len], &[to_align, from_align].map(align))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildMemMove(
    builder: LLVMBuilderRef,
    to: LLVMValueRef,
    to_align: c_uint,
    from: LLVMValueRef,
    from_align: c_uint,
    len: LLVMValueRef,
) -> LLVMValueRef {
    builder.memory_intrinsic(b"llvm.memmove", [to, from, len], &[to_align, from_align].map(align))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildLoad2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    pointer: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.build(builder.plain_access(Opcode::Load, ty), ty, &[pointer], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildStore(
    builder: LLVMBuilderRef,
    value: LLVMValueRef,
    pointer: LLVMValueRef,
) -> LLVMValueRef {
    builder.effect(builder.plain_access(Opcode::Store, value.ty()), &[value, pointer])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildVAArg(
    builder: LLVMBuilderRef,
    list: LLVMValueRef,
    ty: LLVMTypeRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.build(Op::new(Opcode::VAArg), ty, &[list], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildGEP2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    builder.getelementptr(ty, base, slice(indices, count), InstFlags::empty(), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildInBoundsGEP2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    LLVMBuildGEPWithNoWrapFlags(builder, ty, base, indices, count, name, LLVMGEPFlagInBounds)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildGEPWithNoWrapFlags(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
    flags: LLVMGEPNoWrapFlags,
) -> LLVMValueRef {
    builder.getelementptr(ty, base, slice(indices, count), NO_WRAP.flags(flags), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildStructGEP2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    field: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let indices = [0, field].map(|index| builder.context.int(32).number(index.into()));
    builder.getelementptr(ty, base, &indices, NO_WRAP.flags(LLVMGEPFlagInBounds | LLVMGEPFlagNUW), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildPtrDiff2(
    builder: LLVMBuilderRef,
    element: LLVMTypeRef,
    left: LLVMValueRef,
    right: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    let [left, right] =
        [left, right].map(|pointer| builder.cast(Opcode::PtrToInt, pointer, builder.context.int(64), b""));
    let bytes = builder.binary(Opcode::Sub, InstFlags::empty(), left, right, b"");
    builder.binary(Opcode::SDiv, InstFlags::EXACT, bytes, fold::size_of(element), c_str(name))
}

/// An atomic access of a `ty`, which is aligned to its size.
fn atomic(builder: &Builder, ty: Type, ordering: LLVMAtomicOrdering, scope: c_uint) -> Access {
    let align = builder.with_layout(|layout| layout.natural_align(ty));
    Access { ordering: ORDERINGS.get(ordering), sync_scope: scope as u8, ..Access::plain(align) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildFence(
    builder: LLVMBuilderRef,
    ordering: LLVMAtomicOrdering,
    is_single_thread: LLVMBool,
    name: *const c_char,
) -> LLVMValueRef {
    LLVMBuildFenceSyncScope(builder, ordering, sync_scope(is_single_thread), name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildFenceSyncScope(
    builder: LLVMBuilderRef,
    ordering: LLVMAtomicOrdering,
    scope: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let access = atomic(&builder, builder.context.int(8), ordering, scope);
    builder.build(Op::new(Opcode::Fence).with_access(access), builder.context.void(), &[], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAtomicRMW(
    builder: LLVMBuilderRef,
    operation: LLVMAtomicRMWBinOp,
    pointer: LLVMValueRef,
    value: LLVMValueRef,
    ordering: LLVMAtomicOrdering,
    is_single_thread: LLVMBool,
) -> LLVMValueRef {
    LLVMBuildAtomicRMWSyncScope(builder, operation, pointer, value, ordering, sync_scope(is_single_thread))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAtomicRMWSyncScope(
    builder: LLVMBuilderRef,
    operation: LLVMAtomicRMWBinOp,
    pointer: LLVMValueRef,
    value: LLVMValueRef,
    ordering: LLVMAtomicOrdering,
    scope: c_uint,
) -> LLVMValueRef {
    let op = Op::new(Opcode::AtomicRMW).with_detail(RmwOp::ALL[operation as usize] as u8);
    builder.build(op.with_access(atomic(&builder, value.ty(), ordering, scope)), value.ty(), &[pointer, value], b"")
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAtomicCmpXchg(
    builder: LLVMBuilderRef,
    pointer: LLVMValueRef,
    expected: LLVMValueRef,
    new: LLVMValueRef,
    success: LLVMAtomicOrdering,
    failure: LLVMAtomicOrdering,
    is_single_thread: LLVMBool,
) -> LLVMValueRef {
    LLVMBuildAtomicCmpXchgSyncScope(builder, pointer, expected, new, success, failure, sync_scope(is_single_thread))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAtomicCmpXchgSyncScope(
    builder: LLVMBuilderRef,
    pointer: LLVMValueRef,
    expected: LLVMValueRef,
    new: LLVMValueRef,
    success: LLVMAtomicOrdering,
    failure: LLVMAtomicOrdering,
    scope: c_uint,
) -> LLVMValueRef {
    let access = Access { failure_ordering: ORDERINGS.get(failure), ..atomic(&builder, new.ty(), success, scope) };
    let ty = builder.context.structure(&[Value::ty(expected), builder.context.int(1)], false);
    builder.build(Op::new(Opcode::AtomicCmpXchg).with_access(access), ty, &[pointer, expected, new], b"")
}
