//! Terminators, phis, calls and pads.

use limpid_ir::{InstFlags, Opcode};

use super::operations::insert_value;
use crate::api::prelude::*;
use crate::ir::{Builder, Bundle, Op, Type, TypeKind, Value};

fn terminate(builder: &Builder, opcode: Opcode, operands: &[Value]) -> Value {
    builder.effect(Op::new(opcode), operands)
}

fn with_room(inst: Value, operands: c_uint) -> Value {
    inst.reserve_operands(operands as usize);
    inst
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildRetVoid(builder: LLVMBuilderRef) -> LLVMValueRef {
    terminate(&builder, Opcode::Ret, &[])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildRet(builder: LLVMBuilderRef, value: Option<LLVMValueRef>) -> LLVMValueRef {
    terminate(&builder, Opcode::Ret, value.as_slice())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildAggregateRet(
    builder: LLVMBuilderRef,
    members: *mut LLVMValueRef,
    count: c_uint,
) -> LLVMValueRef {
    let function = builder.block.and_then(Value::parent).expect("the builder must be in a function");
    let insert = |aggregate, (index, &member)| insert_value(&builder, aggregate, member, index, b"mrv");
    let aggregate = (0..).zip(slice(members, count)).fold(function.source_type().result().poison(), insert);
    terminate(&builder, Opcode::Ret, &[aggregate])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildBr(builder: LLVMBuilderRef, block: LLVMBasicBlockRef) -> LLVMValueRef {
    terminate(&builder, Opcode::Br, &[block])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCondBr(
    builder: LLVMBuilderRef,
    condition: LLVMValueRef,
    if_true: LLVMBasicBlockRef,
    if_false: LLVMBasicBlockRef,
) -> LLVMValueRef {
    terminate(&builder, Opcode::Br, &[condition, if_false, if_true])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildSwitch(
    builder: LLVMBuilderRef,
    value: LLVMValueRef,
    default: LLVMBasicBlockRef,
    cases: c_uint,
) -> LLVMValueRef {
    with_room(terminate(&builder, Opcode::Switch, &[value, default]), cases)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildIndirectBr(
    builder: LLVMBuilderRef,
    address: LLVMValueRef,
    blocks: c_uint,
) -> LLVMValueRef {
    with_room(terminate(&builder, Opcode::IndirectBr, &[address]), blocks)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildUnreachable(builder: LLVMBuilderRef) -> LLVMValueRef {
    terminate(&builder, Opcode::Unreachable, &[])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildResume(builder: LLVMBuilderRef, exception: LLVMValueRef) -> LLVMValueRef {
    terminate(&builder, Opcode::Resume, &[exception])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildPhi(builder: LLVMBuilderRef, ty: LLVMTypeRef, name: *const c_char) -> LLVMValueRef {
    builder.insert_operation(Value::instruction(Op::new(Opcode::PHI), ty, None, &[]), c_str(name))
}

unsafe fn bundle_list<'a>(bundles: *mut LLVMOperandBundleRef, count: c_uint) -> Vec<&'a Bundle> {
    slice(bundles, count).iter().map(|bundle| &**bundle).collect()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCall2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    callee: LLVMValueRef,
    args: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    LLVMBuildCallWithOperandBundles(builder, ty, callee, args, count, std::ptr::null_mut(), 0, name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCallWithOperandBundles(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    callee: LLVMValueRef,
    args: *mut LLVMValueRef,
    count: c_uint,
    bundles: *mut LLVMOperandBundleRef,
    bundle_count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let call = Value::call(Opcode::Call, ty, callee, slice(args, count), &bundle_list(bundles, bundle_count), &[]);
    builder.insert_operation(call, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildInvoke2(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    callee: LLVMValueRef,
    args: *mut LLVMValueRef,
    count: c_uint,
    normal: LLVMBasicBlockRef,
    unwind: LLVMBasicBlockRef,
    name: *const c_char,
) -> LLVMValueRef {
    LLVMBuildInvokeWithOperandBundles(builder, ty, callee, args, count, normal, unwind, std::ptr::null_mut(), 0, name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildInvokeWithOperandBundles(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    callee: LLVMValueRef,
    args: *mut LLVMValueRef,
    count: c_uint,
    normal: LLVMBasicBlockRef,
    unwind: LLVMBasicBlockRef,
    bundles: *mut LLVMOperandBundleRef,
    bundle_count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let bundles = bundle_list(bundles, bundle_count);
    builder
        .insert(Value::call(Opcode::Invoke, ty, callee, slice(args, count), &bundles, &[normal, unwind]), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCallBr(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    callee: LLVMValueRef,
    default: LLVMBasicBlockRef,
    others: *mut LLVMBasicBlockRef,
    other_count: c_uint,
    args: *mut LLVMValueRef,
    count: c_uint,
    bundles: *mut LLVMOperandBundleRef,
    bundle_count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let (bundles, blocks) = (bundle_list(bundles, bundle_count), [&[default], slice(others, other_count)].concat());
    builder.insert(Value::call(Opcode::CallBr, ty, callee, slice(args, count), &bundles, &blocks), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildLandingPad(
    builder: LLVMBuilderRef,
    ty: LLVMTypeRef,
    personality: Option<LLVMValueRef>,
    clauses: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    if let Some(function) = builder.block.and_then(Value::parent).filter(|_| personality.is_some()) {
        function.set_function_operand(Value::PERSONALITY, personality);
    }
    with_room(builder.build(Op::new(Opcode::LandingPad), ty, &[], c_str(name)), clauses)
}
fn token(builder: &Builder) -> Type {
    builder.context.ty(TypeKind::Token, &[])
}

fn pad(builder: &Builder, opcode: Opcode, parent: Option<Value>, args: &[Value], name: &[u8]) -> Value {
    builder.build(Op::new(opcode), token(builder), &[args, &[parent.unwrap_or(token(builder).null())]].concat(), name)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCatchPad(
    builder: LLVMBuilderRef,
    parent: Option<LLVMValueRef>,
    args: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    pad(&builder, Opcode::CatchPad, parent, slice(args, count), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCleanupPad(
    builder: LLVMBuilderRef,
    parent: Option<LLVMValueRef>,
    args: *mut LLVMValueRef,
    count: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    pad(&builder, Opcode::CleanupPad, parent, slice(args, count), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCatchSwitch(
    builder: LLVMBuilderRef,
    parent: Option<LLVMValueRef>,
    unwind: Option<LLVMBasicBlockRef>,
    handlers: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    let flags = if unwind.is_some() { InstFlags::HAS_UNWIND_BLOCK } else { InstFlags::empty() };
    let operands = [&[parent.unwrap_or(token(&builder).null())], unwind.as_slice()].concat();
    with_room(
        builder.build(Op::new(Opcode::CatchSwitch).with_flags(flags), token(&builder), &operands, c_str(name)),
        handlers,
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCatchRet(
    builder: LLVMBuilderRef,
    pad: LLVMValueRef,
    block: LLVMBasicBlockRef,
) -> LLVMValueRef {
    terminate(&builder, Opcode::CatchRet, &[pad, block])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCleanupRet(
    builder: LLVMBuilderRef,
    pad: LLVMValueRef,
    unwind: Option<LLVMBasicBlockRef>,
) -> LLVMValueRef {
    terminate(&builder, Opcode::CleanupRet, &[&[pad], unwind.as_slice()].concat())
}
