//! Target.h: data layouts, for any target.

mod initializers;

use super::prelude::*;
use crate::ir::DataLayout;

pub type LLVMTargetDataRef = *mut DataLayout;
/// Nothing makes one.
pub type LLVMTargetLibraryInfoRef = *mut u8;

c_enum! { LLVMByteOrdering { LLVMBigEndian = 0, LLVMLittleEndian = 1 } }

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleDataLayout(module: LLVMModuleRef) -> LLVMTargetDataRef {
    module.layout.as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetModuleDataLayout(module: LLVMModuleRef, layout: LLVMTargetDataRef) {
    module.layout.replace((*layout).clone());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTargetData(text: *const c_char) -> LLVMTargetDataRef {
    Box::into_raw(Box::new(DataLayout::parse(c_str(text)).unwrap_or_else(|error| fatal(error))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeTargetData(layout: LLVMTargetDataRef) {
    if !layout.is_null() {
        drop(Box::from_raw(layout));
    }
}

/// Does nothing, as the old pass managers run nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddTargetLibraryInfo(_info: LLVMTargetLibraryInfoRef, _manager: LLVMPassManagerRef) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCopyStringRepOfTargetData(layout: LLVMTargetDataRef) -> *mut c_char {
    let text: &[u8] = &(*layout).text;
    message(text)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMByteOrder(layout: LLVMTargetDataRef) -> LLVMByteOrdering {
    if (*layout).is_big_endian { LLVMBigEndian } else { LLVMLittleEndian }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPointerSize(layout: LLVMTargetDataRef) -> c_uint {
    LLVMPointerSizeForAS(layout, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPointerSizeForAS(layout: LLVMTargetDataRef, space: c_uint) -> c_uint {
    (*layout).pointer_bits(space).div_ceil(8)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntPtrType(layout: LLVMTargetDataRef) -> LLVMTypeRef {
    LLVMIntPtrTypeForAS(layout, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntPtrTypeForAS(layout: LLVMTargetDataRef, space: c_uint) -> LLVMTypeRef {
    LLVMIntPtrTypeForASInContext(global_context(), layout, space)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntPtrTypeInContext(context: LLVMContextRef, layout: LLVMTargetDataRef) -> LLVMTypeRef {
    LLVMIntPtrTypeForASInContext(context, layout, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIntPtrTypeForASInContext(
    context: LLVMContextRef,
    layout: LLVMTargetDataRef,
    space: c_uint,
) -> LLVMTypeRef {
    context.int((*layout).pointer_bits(space))
}

family! {
    fn(layout: LLVMTargetDataRef, ty: LLVMTypeRef) -> c_ulonglong;
    LLVMSizeOfTypeInBits => (*layout).size_in_bits(ty),
    LLVMStoreSizeOfType => (*layout).store_size(ty),
    LLVMABISizeOfType => (*layout).alloc_size(ty),
}

family! {
    fn(layout: LLVMTargetDataRef, ty: LLVMTypeRef) -> c_uint;
    LLVMABIAlignmentOfType => (*layout).abi_align(ty).bytes() as c_uint,
    LLVMCallFrameAlignmentOfType => (*layout).abi_align(ty).bytes() as c_uint,
    LLVMPreferredAlignmentOfType => (*layout).preferred_align(ty).bytes() as c_uint,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPreferredAlignmentOfGlobal(layout: LLVMTargetDataRef, variable: LLVMValueRef) -> c_uint {
    (*layout).preferred_align_of_global(variable).bytes() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMElementAtOffset(
    layout: LLVMTargetDataRef,
    ty: LLVMTypeRef,
    offset: c_ulonglong,
) -> c_uint {
    (*layout).field_offsets(ty).partition_point(|&start| start <= offset).saturating_sub(1) as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOffsetOfElement(layout: LLVMTargetDataRef, ty: LLVMTypeRef, index: c_uint) -> c_ulonglong {
    (*layout).field_offsets(ty)[index as usize]
}
