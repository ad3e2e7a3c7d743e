//! Types.

use limpid_ir::FloatKind;

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::TypeKind;

family! {
    fn(context: LLVMContextRef) -> LLVMTypeRef;
    LLVMInt1TypeInContext => context.int(1),
    LLVMInt8TypeInContext => context.int(8),
    LLVMInt16TypeInContext => context.int(16),
    LLVMInt32TypeInContext => context.int(32),
    LLVMInt64TypeInContext => context.int(64),
    LLVMInt128TypeInContext => context.int(128),
    LLVMHalfTypeInContext => context.float(FloatKind::Half),
    LLVMBFloatTypeInContext => context.float(FloatKind::BFloat),
    LLVMFloatTypeInContext => context.float(FloatKind::Float),
    LLVMDoubleTypeInContext => context.float(FloatKind::Double),
    LLVMX86FP80TypeInContext => context.float(FloatKind::X86Fp80),
    LLVMFP128TypeInContext => context.float(FloatKind::Fp128),
    LLVMPPCFP128TypeInContext => context.float(FloatKind::PpcFp128),
    LLVMVoidTypeInContext => context.void(),
    LLVMLabelTypeInContext => context.ty(TypeKind::Label, &[]),
    LLVMX86AMXTypeInContext => context.ty(TypeKind::X86Amx, &[]),
    LLVMTokenTypeInContext => context.ty(TypeKind::Token, &[]),
    LLVMMetadataTypeInContext => context.ty(TypeKind::Metadata, &[]),
}

family! {
    fn() -> LLVMTypeRef;
    LLVMInt1Type => LLVMInt1TypeInContext(global_context()),
    LLVMInt8Type => LLVMInt8TypeInContext(global_context()),
    LLVMInt16Type => LLVMInt16TypeInContext(global_context()),
    LLVMInt32Type => LLVMInt32TypeInContext(global_context()),
    LLVMInt64Type => LLVMInt64TypeInContext(global_context()),
    LLVMInt128Type => LLVMInt128TypeInContext(global_context()),
    LLVMHalfType => LLVMHalfTypeInContext(global_context()),
    LLVMBFloatType => LLVMBFloatTypeInContext(global_context()),
    LLVMFloatType => LLVMFloatTypeInContext(global_context()),
    LLVMDoubleType => LLVMDoubleTypeInContext(global_context()),
    LLVMX86FP80Type => LLVMX86FP80TypeInContext(global_context()),
    LLVMFP128Type => LLVMFP128TypeInContext(global_context()),
    LLVMPPCFP128Type => LLVMPPCFP128TypeInContext(global_context()),
    LLVMVoidType => LLVMVoidTypeInContext(global_context()),
    LLVMLabelType => LLVMLabelTypeInContext(global_context()),
    LLVMX86AMXType => LLVMX86AMXTypeInContext(global_context()),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTypeKind(ty: LLVMTypeRef) -> LLVMTypeKind {
    match ty.kind {
        TypeKind::Void => LLVMVoidTypeKind,
        TypeKind::Label => LLVMLabelTypeKind,
        TypeKind::Metadata => LLVMMetadataTypeKind,
        TypeKind::Token => LLVMTokenTypeKind,
        TypeKind::X86Amx => LLVMX86_AMXTypeKind,
        TypeKind::Int(_) => LLVMIntegerTypeKind,
        TypeKind::Float(FloatKind::Half) => LLVMHalfTypeKind,
        TypeKind::Float(FloatKind::BFloat) => LLVMBFloatTypeKind,
        TypeKind::Float(FloatKind::Float) => LLVMFloatTypeKind,
        TypeKind::Float(FloatKind::Double) => LLVMDoubleTypeKind,
        TypeKind::Float(FloatKind::X86Fp80) => LLVMX86_FP80TypeKind,
        TypeKind::Float(FloatKind::Fp128) => LLVMFP128TypeKind,
        TypeKind::Float(FloatKind::PpcFp128) => LLVMPPC_FP128TypeKind,
        TypeKind::Pointer(_) => LLVMPointerTypeKind,
        TypeKind::Vector { scalable: false, .. } => LLVMVectorTypeKind,
        TypeKind::Vector { scalable: true, .. } => LLVMScalableVectorTypeKind,
        TypeKind::Array(_) => LLVMArrayTypeKind,
        TypeKind::Struct { .. } | TypeKind::Identified => LLVMStructTypeKind,
        TypeKind::Function { .. } => LLVMFunctionTypeKind,
        TypeKind::Target => LLVMTargetExtTypeKind,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTypeIsSized(ty: LLVMTypeRef) -> LLVMBool {
    ty.is_sized().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTypeContext(ty: LLVMTypeRef) -> LLVMContextRef {
    ty.context
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDumpType(ty: LLVMTypeRef) {
    eprint!("{ty}");
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPrintTypeToString(ty: Option<LLVMTypeRef>) -> *mut c_char {
    message(ty.map_or("Printing <null> Type".into(), |ty| ty.to_string()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntTypeInContext(context: LLVMContextRef, bits: c_uint) -> LLVMTypeRef {
    context.int(bits)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntType(bits: c_uint) -> LLVMTypeRef {
    global_context().int(bits)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetIntTypeWidth(ty: LLVMTypeRef) -> c_uint {
    ty.int_bits().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFunctionType(
    result: LLVMTypeRef,
    params: *mut LLVMTypeRef,
    count: c_uint,
    is_variadic: LLVMBool,
) -> LLVMTypeRef {
    result.function(slice(params, count), is_variadic != 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsFunctionVarArg(ty: LLVMTypeRef) -> LLVMBool {
    ty.is_variadic().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetReturnType(ty: LLVMTypeRef) -> LLVMTypeRef {
    ty.result()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCountParamTypes(ty: LLVMTypeRef) -> c_uint {
    ty.params().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetParamTypes(ty: LLVMTypeRef, out: *mut LLVMTypeRef) {
    fill(out, ty.params().iter().copied());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStructTypeInContext(
    context: LLVMContextRef,
    fields: *mut LLVMTypeRef,
    count: c_uint,
    is_packed: LLVMBool,
) -> LLVMTypeRef {
    context.structure(slice(fields, count), is_packed != 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStructType(fields: *mut LLVMTypeRef, count: c_uint, is_packed: LLVMBool) -> LLVMTypeRef {
    LLVMStructTypeInContext(global_context(), fields, count, is_packed)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStructCreateNamed(context: LLVMContextRef, name: *const c_char) -> LLVMTypeRef {
    context.identified_struct(c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTypeByName2(context: LLVMContextRef, name: *const c_char) -> Option<LLVMTypeRef> {
    context.find_struct(c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTypeByName(module: LLVMModuleRef, name: *const c_char) -> Option<LLVMTypeRef> {
    module.context.find_struct(c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStructName(ty: LLVMTypeRef) -> *const c_char {
    if ty.name.is_empty() { std::ptr::null() } else { ty.name.as_ptr() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStructSetBody(
    ty: LLVMTypeRef,
    fields: *mut LLVMTypeRef,
    count: c_uint,
    is_packed: LLVMBool,
) {
    if ty.kind == TypeKind::Identified {
        ty.set_body(slice(fields, count), is_packed != 0).unwrap_or_else(|error| fatal(error));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCountStructElementTypes(ty: LLVMTypeRef) -> c_uint {
    LLVMGetNumContainedTypes(ty)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStructElementTypes(ty: LLVMTypeRef, out: *mut LLVMTypeRef) {
    LLVMGetSubtypes(ty, out);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStructGetTypeAtIndex(ty: LLVMTypeRef, index: c_uint) -> Option<LLVMTypeRef> {
    ty.member(index.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsPackedStruct(ty: LLVMTypeRef) -> LLVMBool {
    ty.is_packed().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsOpaqueStruct(ty: LLVMTypeRef) -> LLVMBool {
    ty.is_opaque().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsLiteralStruct(ty: LLVMTypeRef) -> LLVMBool {
    matches!(ty.kind, TypeKind::Struct { .. }).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetElementType(ty: LLVMTypeRef) -> Option<LLVMTypeRef> {
    ty.members().first().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSubtypes(ty: LLVMTypeRef, out: *mut LLVMTypeRef) {
    fill(out, ty.members().iter().copied());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNumContainedTypes(ty: LLVMTypeRef) -> c_uint {
    ty.members().len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMArrayType(element: LLVMTypeRef, len: c_uint) -> LLVMTypeRef {
    element.array(len.into())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMArrayType2(element: LLVMTypeRef, len: u64) -> LLVMTypeRef {
    element.array(len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetArrayLength(ty: LLVMTypeRef) -> c_uint {
    ty.member_count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetArrayLength2(ty: LLVMTypeRef) -> u64 {
    ty.member_count()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPointerType(pointee: LLVMTypeRef, address_space: c_uint) -> LLVMTypeRef {
    pointee.context.pointer(address_space)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPointerTypeInContext(context: LLVMContextRef, address_space: c_uint) -> LLVMTypeRef {
    context.pointer(address_space)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPointerTypeIsOpaque(_ty: LLVMTypeRef) -> LLVMBool {
    1
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPointerAddressSpace(ty: LLVMTypeRef) -> c_uint {
    ty.address_space().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMVectorType(element: LLVMTypeRef, len: c_uint) -> LLVMTypeRef {
    element.vector(len, false)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMScalableVectorType(element: LLVMTypeRef, len: c_uint) -> LLVMTypeRef {
    element.vector(len, true)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetVectorSize(ty: LLVMTypeRef) -> c_uint {
    ty.member_count() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetExtTypeInContext(
    context: LLVMContextRef,
    name: *const c_char,
    types: *mut LLVMTypeRef,
    type_count: c_uint,
    integers: *mut c_uint,
    integer_count: c_uint,
) -> LLVMTypeRef {
    context.target_type(c_str(name), slice(types, type_count), slice(integers, integer_count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetExtTypeName(ty: LLVMTypeRef) -> *const c_char {
    ty.name.as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetExtTypeNumTypeParams(ty: LLVMTypeRef) -> c_uint {
    LLVMGetNumContainedTypes(ty)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetExtTypeTypeParam(ty: LLVMTypeRef, index: c_uint) -> LLVMTypeRef {
    ty.members()[index as usize]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetExtTypeNumIntParams(ty: LLVMTypeRef) -> c_uint {
    ty.integers.len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetExtTypeIntParam(ty: LLVMTypeRef, index: c_uint) -> c_uint {
    ty.integers[index as usize]
}
