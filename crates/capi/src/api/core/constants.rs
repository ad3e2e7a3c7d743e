//! Constants, constant expressions and inline assembly.

use limpid_ir::{FloatKind, InlineAsm, InstFlags, Opcode};
use num_bigint::BigInt;

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::fold::{self, float};
use crate::ir::{Kind, Op, Shape, Type, Value};

family! {
    fn(ty: LLVMTypeRef) -> LLVMValueRef;
    LLVMConstNull => ty.null(),
    LLVMConstPointerNull => ty.null(),
    LLVMConstAllOnes => ty.all_ones(),
    LLVMGetUndef => ty.undef(),
    LLVMGetPoison => ty.poison(),
    LLVMSizeOf => fold::size_of(ty),
    LLVMAlignOf => fold::align_of(ty),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstInt(ty: LLVMTypeRef, value: c_ulonglong, is_signed: LLVMBool) -> LLVMValueRef {
    if is_signed != 0 && ty.scalar().bits() > 64 { ty.big_number(&(value as i64).into()) } else { ty.number(value) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstIntOfArbitraryPrecision(
    ty: LLVMTypeRef,
    count: c_uint,
    words: *const u64,
) -> LLVMValueRef {
    ty.number_from_words(slice(words, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstIntOfString(ty: LLVMTypeRef, text: *const c_char, radix: u8) -> LLVMValueRef {
    LLVMConstIntOfStringAndSize(ty, text, c_str(text).len() as c_uint, radix)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstIntOfStringAndSize(
    ty: LLVMTypeRef,
    text: *const c_char,
    len: c_uint,
    radix: u8,
) -> LLVMValueRef {
    let text = bytes(text, len);
    let value = (2..=36).contains(&radix).then(|| BigInt::parse_bytes(text, radix.into())).flatten();
    ty.big_number(
        &value.unwrap_or_else(|| fatal(format_args!("'{}' is no number in base {radix}", text.escape_ascii()))),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstReal(ty: LLVMTypeRef, value: c_double) -> LLVMValueRef {
    float::from_double(ty, value)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstRealOfString(ty: LLVMTypeRef, text: *const c_char) -> LLVMValueRef {
    LLVMConstRealOfStringAndSize(ty, text, c_str(text).len() as c_uint)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstRealOfStringAndSize(
    ty: LLVMTypeRef,
    text: *const c_char,
    len: c_uint,
) -> LLVMValueRef {
    let text = String::from_utf8_lossy(bytes(text, len));
    float::parse(ty, &text).unwrap_or_else(|| fatal(format_args!("{text:?} is no number of type '{ty}'")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstFPFromBits(ty: LLVMTypeRef, words: *const u64) -> LLVMValueRef {
    ty.number_from_words(slice(words, ty.scalar().bits().div_ceil(64)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstIntGetZExtValue(constant: LLVMValueRef) -> c_ulonglong {
    constant.as_int().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstIntGetSExtValue(constant: LLVMValueRef) -> c_longlong {
    constant.as_signed().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstRealGetDouble(constant: LLVMValueRef, out_loses_info: *mut LLVMBool) -> c_double {
    let (bits, loses_info) =
        constant.as_float().map_or((0, true), |(kind, bits)| float::convert(kind, bits, FloatKind::Double));
    set(out_loses_info, loses_info.into());
    f64::from_bits(bits as u64)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstStringInContext2(
    context: LLVMContextRef,
    text: *const c_char,
    len: usize,
    lacks_zero: LLVMBool,
) -> LLVMValueRef {
    context.string(bytes(text, len), lacks_zero == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstStringInContext(
    context: LLVMContextRef,
    text: *const c_char,
    len: c_uint,
    lacks_zero: LLVMBool,
) -> LLVMValueRef {
    context.string(bytes(text, len), lacks_zero == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstString(text: *const c_char, len: c_uint, lacks_zero: LLVMBool) -> LLVMValueRef {
    LLVMConstStringInContext(global_context(), text, len, lacks_zero)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsConstantString(constant: LLVMValueRef) -> LLVMBool {
    LLVMBool::from(
        constant.kind() == Kind::Data
            && constant.ty().lanes().is_none()
            && constant.ty().data_element_size() == Some(1),
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAsString(constant: LLVMValueRef, out_len: *mut usize) -> *const c_char {
    LLVMGetRawDataValues(constant, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetRawDataValues(constant: LLVMValueRef, out_len: *mut usize) -> *const c_char {
    lend_optional((constant.kind() == Kind::Data).then(|| constant.bytes()), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstStructInContext(
    context: LLVMContextRef,
    fields: *mut LLVMValueRef,
    count: c_uint,
    is_packed: LLVMBool,
) -> LLVMValueRef {
    let types: Vec<Type> = slice(fields, count).iter().map(|field| field.ty()).collect();
    context.structure(&types, is_packed != 0).aggregate(slice(fields, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstStruct(
    fields: *mut LLVMValueRef,
    count: c_uint,
    is_packed: LLVMBool,
) -> LLVMValueRef {
    LLVMConstStructInContext(global_context(), fields, count, is_packed)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstNamedStruct(
    ty: LLVMTypeRef,
    fields: *mut LLVMValueRef,
    count: c_uint,
) -> LLVMValueRef {
    ty.aggregate(slice(fields, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstArray(
    element: LLVMTypeRef,
    elements: *mut LLVMValueRef,
    len: c_uint,
) -> LLVMValueRef {
    LLVMConstArray2(element, elements, len.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstArray2(element: LLVMTypeRef, elements: *mut LLVMValueRef, len: u64) -> LLVMValueRef {
    let elements = slice(elements, len);
    // As in LLVM, plain numbers decide the array's type themselves.
    let is_like_first = |it: &Value| matches!(it.kind(), Kind::Int | Kind::Float) && it.ty() == elements[0].ty();
    let element = elements.first().filter(|_| elements.iter().all(is_like_first)).map_or(element, |first| first.ty());
    element.array(len).aggregate(elements)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstDataArray(element: LLVMTypeRef, data: *const c_char, size: usize) -> LLVMValueRef {
    let element_size = element.array(0).data_element_size().filter(|&each| size.is_multiple_of(each));
    let element_size = element_size.unwrap_or_else(|| fatal(format_args!("{size} bytes are no array of '{element}'")));
    element.array((size / element_size) as u64).data(bytes(data, size))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstVector(lanes: *mut LLVMValueRef, count: c_uint) -> LLVMValueRef {
    slice(lanes, count)[0].ty().vector(count, false).aggregate(slice(lanes, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAggregateElement(constant: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    constant.element(index.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetElementAsConstant(constant: LLVMValueRef, index: c_uint) -> Option<LLVMValueRef> {
    constant.element(index.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstantPtrAuth(
    pointer: LLVMValueRef,
    key: LLVMValueRef,
    discriminator: LLVMValueRef,
    address: LLVMValueRef,
) -> LLVMValueRef {
    Shape::new(Kind::PtrAuth, pointer.ty(), &[pointer, key, discriminator, address]).intern()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMBlockAddress(_function: LLVMValueRef, block: LLVMBasicBlockRef) -> LLVMValueRef {
    block.block_address()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetBlockAddressBasicBlock(address: LLVMValueRef) -> Option<LLVMBasicBlockRef> {
    address.operand(0)
}

fn binary(opcode: Opcode, flags: InstFlags, left: Value, right: Value) -> Value {
    fold::expression(Op::new(opcode).with_flags(flags), left.ty(), None, &[left, right])
}

fn cast(opcode: Opcode, constant: Value, ty: Type) -> Value {
    if constant.ty() == ty { constant } else { fold::expression(Op::new(opcode), ty, None, &[constant]) }
}

family! {
    fn(constant: LLVMValueRef) -> Option<LLVMValueRef>;
    LLVMGetConstantPtrAuthPointer => constant.operand(0),
    LLVMGetConstantPtrAuthKey => constant.operand(1),
    LLVMGetConstantPtrAuthDiscriminator => constant.operand(2),
    LLVMGetConstantPtrAuthAddrDiscriminator => constant.operand(3),
    LLVMGetBlockAddressFunction => constant.operand(0).and_then(Value::parent),
}

family! {
    fn(constant: LLVMValueRef) -> LLVMValueRef;
    LLVMConstNeg => LLVMConstSub(constant.ty().null(), constant),
    LLVMConstNSWNeg => LLVMConstNSWSub(constant.ty().null(), constant),
    LLVMConstNUWNeg => LLVMConstNeg(constant),
    LLVMConstNot => LLVMConstXor(constant, constant.ty().all_ones()),
}

family! {
    fn(left: LLVMValueRef, right: LLVMValueRef) -> LLVMValueRef;
    LLVMConstAdd => binary(Opcode::Add, InstFlags::empty(), left, right),
    LLVMConstNSWAdd => binary(Opcode::Add, InstFlags::NSW, left, right),
    LLVMConstNUWAdd => binary(Opcode::Add, InstFlags::NUW, left, right),
    LLVMConstSub => binary(Opcode::Sub, InstFlags::empty(), left, right),
    LLVMConstNSWSub => binary(Opcode::Sub, InstFlags::NSW, left, right),
    LLVMConstNUWSub => binary(Opcode::Sub, InstFlags::NUW, left, right),
    LLVMConstXor => binary(Opcode::Xor, InstFlags::empty(), left, right),
}

family! {
    fn(constant: LLVMValueRef, ty: LLVMTypeRef) -> LLVMValueRef;
    LLVMConstTrunc => cast(Opcode::Trunc, constant, ty),
    LLVMConstPtrToInt => cast(Opcode::PtrToInt, constant, ty),
    LLVMConstIntToPtr => cast(Opcode::IntToPtr, constant, ty),
    LLVMConstBitCast => cast(Opcode::BitCast, constant, ty),
    LLVMConstAddrSpaceCast => cast(Opcode::AddrSpaceCast, constant, ty),
    LLVMConstTruncOrBitCast => cast(fold::unless_same_width(Opcode::Trunc, constant.ty(), ty), constant, ty),
    LLVMConstPointerCast => cast(fold::pointer_cast_opcode(constant.ty(), ty), constant, ty),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetConstOpcode(constant: LLVMValueRef) -> LLVMOpcode {
    OPCODES.number(constant.opcode())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstGEP2(
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
) -> LLVMValueRef {
    LLVMConstGEPWithNoWrapFlags(ty, base, indices, count, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstInBoundsGEP2(
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
) -> LLVMValueRef {
    LLVMConstGEPWithNoWrapFlags(ty, base, indices, count, LLVMGEPFlagInBounds)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstGEPWithNoWrapFlags(
    ty: LLVMTypeRef,
    base: LLVMValueRef,
    indices: *mut LLVMValueRef,
    count: c_uint,
    flags: LLVMGEPNoWrapFlags,
) -> LLVMValueRef {
    let operands = [&[base], slice(indices, count)].concat();
    fold::expression(
        Op::new(Opcode::GetElementPtr).with_flags(NO_WRAP.flags(flags)),
        fold::address_type(&operands),
        Some(ty),
        &operands,
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstExtractElement(vector: LLVMValueRef, index: LLVMValueRef) -> LLVMValueRef {
    fold::expression(Op::new(Opcode::ExtractElement), vector.ty().scalar(), None, &[vector, index])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstInsertElement(
    vector: LLVMValueRef,
    lane: LLVMValueRef,
    index: LLVMValueRef,
) -> LLVMValueRef {
    fold::expression(Op::new(Opcode::InsertElement), vector.ty(), None, &[vector, lane, index])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstShuffleVector(
    left: LLVMValueRef,
    right: LLVMValueRef,
    mask: LLVMValueRef,
) -> LLVMValueRef {
    fold::expression(
        Op::new(Opcode::ShuffleVector),
        left.ty().scalar().shaped_like(mask.ty()),
        None,
        &[left, right, mask],
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsm(
    ty: LLVMTypeRef,
    text: *const c_char,
    text_len: usize,
    constraints: *const c_char,
    constraints_len: usize,
    has_side_effects: LLVMBool,
    aligns_stack: LLVMBool,
    dialect: LLVMInlineAsmDialect,
    can_unwind: LLVMBool,
) -> LLVMValueRef {
    ty.inline_asm(&InlineAsm {
        text: bytes(text, text_len).into(),
        constraints: bytes(constraints, constraints_len).into(),
        side_effects: has_side_effects != 0,
        align_stack: aligns_stack != 0,
        intel_syntax: dialect == LLVMInlineAsmDialectIntel,
        can_unwind: can_unwind != 0,
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMConstInlineAsm(
    ty: LLVMTypeRef,
    text: *const c_char,
    constraints: *const c_char,
    has_side_effects: LLVMBool,
    aligns_stack: LLVMBool,
) -> LLVMValueRef {
    let (text_len, constraints_len) = (c_str(text).len(), c_str(constraints).len());
    LLVMGetInlineAsm(
        ty,
        text,
        text_len,
        constraints,
        constraints_len,
        has_side_effects,
        aligns_stack,
        LLVMInlineAsmDialectATT,
        0,
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmAsmString(asm: LLVMValueRef, out_len: *mut usize) -> *const c_char {
    lend(asm.asm_strings().0, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmConstraintString(asm: LLVMValueRef, out_len: *mut usize) -> *const c_char {
    lend(asm.asm_strings().1, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmDialect(asm: LLVMValueRef) -> LLVMInlineAsmDialect {
    asm.as_inline_asm().intel_syntax.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmFunctionType(asm: LLVMValueRef) -> LLVMTypeRef {
    asm.source_type()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmHasSideEffects(asm: LLVMValueRef) -> LLVMBool {
    asm.as_inline_asm().side_effects.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmNeedsAlignedStack(asm: LLVMValueRef) -> LLVMBool {
    asm.as_inline_asm().align_stack.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetInlineAsmCanUnwind(asm: LLVMValueRef) -> LLVMBool {
    asm.as_inline_asm().can_unwind.into()
}
