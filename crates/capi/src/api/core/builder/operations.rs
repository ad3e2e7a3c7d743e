//! The pure operations. Each gives a constant instead of an instruction where LLVM's builder would.

use limpid_ir::Opcode::{self, *};
use limpid_ir::{FloatPredicate, InstFlags, IntPredicate};

use crate::api::core::enums::*;
use crate::api::prelude::*;
use crate::ir::{Builder, Op, Value, fold};

const PLAIN: InstFlags = InstFlags::empty();

family! {
    fn(builder: LLVMBuilderRef, left: LLVMValueRef, right: LLVMValueRef, name: *const c_char) -> LLVMValueRef;
    LLVMBuildAdd => builder.binary(Add, PLAIN, left, right, c_str(name)),
    LLVMBuildNSWAdd => builder.binary(Add, InstFlags::NSW, left, right, c_str(name)),
    LLVMBuildNUWAdd => builder.binary(Add, InstFlags::NUW, left, right, c_str(name)),
    LLVMBuildFAdd => builder.binary(FAdd, PLAIN, left, right, c_str(name)),
    LLVMBuildSub => builder.binary(Sub, PLAIN, left, right, c_str(name)),
    LLVMBuildNSWSub => builder.binary(Sub, InstFlags::NSW, left, right, c_str(name)),
    LLVMBuildNUWSub => builder.binary(Sub, InstFlags::NUW, left, right, c_str(name)),
    LLVMBuildFSub => builder.binary(FSub, PLAIN, left, right, c_str(name)),
    LLVMBuildMul => builder.binary(Mul, PLAIN, left, right, c_str(name)),
    LLVMBuildNSWMul => builder.binary(Mul, InstFlags::NSW, left, right, c_str(name)),
    LLVMBuildNUWMul => builder.binary(Mul, InstFlags::NUW, left, right, c_str(name)),
    LLVMBuildFMul => builder.binary(FMul, PLAIN, left, right, c_str(name)),
    LLVMBuildUDiv => builder.binary(UDiv, PLAIN, left, right, c_str(name)),
    LLVMBuildExactUDiv => builder.binary(UDiv, InstFlags::EXACT, left, right, c_str(name)),
    LLVMBuildSDiv => builder.binary(SDiv, PLAIN, left, right, c_str(name)),
    LLVMBuildExactSDiv => builder.binary(SDiv, InstFlags::EXACT, left, right, c_str(name)),
    LLVMBuildFDiv => builder.binary(FDiv, PLAIN, left, right, c_str(name)),
    LLVMBuildURem => builder.binary(URem, PLAIN, left, right, c_str(name)),
    LLVMBuildSRem => builder.binary(SRem, PLAIN, left, right, c_str(name)),
    LLVMBuildFRem => builder.binary(FRem, PLAIN, left, right, c_str(name)),
    LLVMBuildShl => builder.binary(Shl, PLAIN, left, right, c_str(name)),
    LLVMBuildLShr => builder.binary(LShr, PLAIN, left, right, c_str(name)),
    LLVMBuildAShr => builder.binary(AShr, PLAIN, left, right, c_str(name)),
    LLVMBuildAnd => builder.binary(And, PLAIN, left, right, c_str(name)),
    LLVMBuildOr => builder.binary(Or, PLAIN, left, right, c_str(name)),
    LLVMBuildXor => builder.binary(Xor, PLAIN, left, right, c_str(name)),
}

family! {
    fn(builder: LLVMBuilderRef, value: LLVMValueRef, name: *const c_char) -> LLVMValueRef;
    LLVMBuildNeg => LLVMBuildSub(builder, value.ty().null(), value, name),
    LLVMBuildNSWNeg => LLVMBuildNSWSub(builder, value.ty().null(), value, name),
    LLVMBuildNUWNeg => LLVMBuildNUWSub(builder, value.ty().null(), value, name),
    LLVMBuildNot => LLVMBuildXor(builder, value, value.ty().all_ones(), name),
    LLVMBuildFNeg => builder.operation(Op::new(FNeg), value.ty(), None, &[value], c_str(name)),
    LLVMBuildFreeze => builder.build(Op::new(Freeze), value.ty(), &[value], c_str(name)),
    LLVMBuildIsNull => LLVMBuildICmp(builder, LLVMIntEQ, value, value.ty().null(), name),
    LLVMBuildIsNotNull => LLVMBuildICmp(builder, LLVMIntNE, value, value.ty().null(), name),
}

family! {
    fn(builder: LLVMBuilderRef, value: LLVMValueRef, ty: LLVMTypeRef, name: *const c_char) -> LLVMValueRef;
    LLVMBuildTrunc => builder.cast(Trunc, value, ty, c_str(name)),
    LLVMBuildZExt => builder.cast(ZExt, value, ty, c_str(name)),
    LLVMBuildSExt => builder.cast(SExt, value, ty, c_str(name)),
    LLVMBuildFPToUI => builder.cast(FPToUI, value, ty, c_str(name)),
    LLVMBuildFPToSI => builder.cast(FPToSI, value, ty, c_str(name)),
    LLVMBuildUIToFP => builder.cast(UIToFP, value, ty, c_str(name)),
    LLVMBuildSIToFP => builder.cast(SIToFP, value, ty, c_str(name)),
    LLVMBuildFPTrunc => builder.cast(FPTrunc, value, ty, c_str(name)),
    LLVMBuildFPExt => builder.cast(FPExt, value, ty, c_str(name)),
    LLVMBuildPtrToInt => builder.cast(PtrToInt, value, ty, c_str(name)),
    LLVMBuildIntToPtr => builder.cast(IntToPtr, value, ty, c_str(name)),
    LLVMBuildBitCast => builder.cast(BitCast, value, ty, c_str(name)),
    LLVMBuildAddrSpaceCast => builder.cast(AddrSpaceCast, value, ty, c_str(name)),
    LLVMBuildZExtOrBitCast => builder.cast(fold::unless_same_width(ZExt, value.ty(), ty), value, ty, c_str(name)),
    LLVMBuildSExtOrBitCast => builder.cast(fold::unless_same_width(SExt, value.ty(), ty), value, ty, c_str(name)),
    LLVMBuildTruncOrBitCast => builder.cast(fold::unless_same_width(Trunc, value.ty(), ty), value, ty, c_str(name)),
    LLVMBuildPointerCast => builder.cast(fold::pointer_cast_opcode(value.ty(), ty), value, ty, c_str(name)),
    LLVMBuildFPCast => builder.resize(FPTrunc, FPExt, value, ty, c_str(name)),
    LLVMBuildIntCast => builder.resize(Trunc, SExt, value, ty, c_str(name)),
}

fn opcode_of_class(number: LLVMOpcode, class: &str, is_of_class: fn(Opcode) -> bool) -> Opcode {
    OPCODES
        .find(number)
        .filter(|&it| is_of_class(it))
        .unwrap_or_else(|| fatal(format_args!("opcode {number} is no {class}")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildBinOp(
    builder: LLVMBuilderRef,
    opcode: LLVMOpcode,
    left: LLVMValueRef,
    right: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.binary(opcode_of_class(opcode, "binary operation", Opcode::is_binary), PLAIN, left, right, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildCast(
    builder: LLVMBuilderRef,
    opcode: LLVMOpcode,
    value: LLVMValueRef,
    ty: LLVMTypeRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.cast(opcode_of_class(opcode, "cast", Opcode::is_cast), value, ty, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildIntCast2(
    builder: LLVMBuilderRef,
    value: LLVMValueRef,
    ty: LLVMTypeRef,
    is_signed: LLVMBool,
    name: *const c_char,
) -> LLVMValueRef {
    builder.resize(Trunc, if is_signed != 0 { SExt } else { ZExt }, value, ty, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCastOpcode(
    value: LLVMValueRef,
    is_from_signed: LLVMBool,
    ty: LLVMTypeRef,
    is_to_signed: LLVMBool,
) -> LLVMOpcode {
    OPCODES.number(fold::cast_opcode(value.ty(), is_from_signed != 0, ty, is_to_signed != 0))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildICmp(
    builder: LLVMBuilderRef,
    predicate: LLVMIntPredicate,
    left: LLVMValueRef,
    right: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    let predicate = IntPredicate::from_code(predicate.into()).expect("it is a predicate of integers");
    builder.compare(ICmp, predicate as u8, left, right, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildFCmp(
    builder: LLVMBuilderRef,
    predicate: LLVMRealPredicate,
    left: LLVMValueRef,
    right: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.compare(FCmp, FloatPredicate::ALL[predicate as usize] as u8, left, right, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildSelect(
    builder: LLVMBuilderRef,
    condition: LLVMValueRef,
    if_true: LLVMValueRef,
    if_false: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.operation(Op::new(Select), if_true.ty(), None, &[condition, if_true, if_false], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildExtractElement(
    builder: LLVMBuilderRef,
    vector: LLVMValueRef,
    index: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.operation(Op::new(ExtractElement), vector.ty().scalar(), None, &[vector, index], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildInsertElement(
    builder: LLVMBuilderRef,
    vector: LLVMValueRef,
    lane: LLVMValueRef,
    index: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    builder.operation(Op::new(InsertElement), vector.ty(), None, &[vector, lane, index], c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildShuffleVector(
    builder: LLVMBuilderRef,
    left: LLVMValueRef,
    right: LLVMValueRef,
    mask: LLVMValueRef,
    name: *const c_char,
) -> LLVMValueRef {
    if !mask.is_constant() {
        fatal("the mask of a shuffle must be a constant");
    }
    let (op, ty) = (Op::new(ShuffleVector), left.ty().scalar().shaped_like(mask.ty()));
    let folded =
        (left.is_constant() && right.is_constant()).then(|| fold::constant(op, ty, None, &[left, right, mask]));
    folded.flatten().unwrap_or_else(|| builder.build(op, ty, &[left, right], c_str(name)).with_indices(mask.as_mask()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildExtractValue(
    builder: LLVMBuilderRef,
    aggregate: LLVMValueRef,
    index: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    // If there is no such member, the verifier will say so.
    let ty = aggregate.ty().member(index.into()).unwrap_or(aggregate.ty());
    let build = || builder.build(Op::new(ExtractValue), ty, &[aggregate], c_str(name)).with_indices(vec![index]);
    aggregate.element(index.into()).unwrap_or_else(build)
}
pub(super) fn insert_value(builder: &Builder, aggregate: Value, member: Value, index: c_uint, name: &[u8]) -> Value {
    let build =
        || builder.build(Op::new(InsertValue), aggregate.ty(), &[aggregate, member], name).with_indices(vec![index]);
    fold::insert_value(aggregate, member, index.into()).unwrap_or_else(build)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBuildInsertValue(
    builder: LLVMBuilderRef,
    aggregate: LLVMValueRef,
    member: LLVMValueRef,
    index: c_uint,
    name: *const c_char,
) -> LLVMValueRef {
    insert_value(&builder, aggregate, member, index, c_str(name))
}
