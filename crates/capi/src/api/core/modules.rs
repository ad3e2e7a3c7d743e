//! Modules, their flags and their named metadata.

use super::enums::*;
use super::metadata::as_node;
use super::write_file;
use crate::api::prelude::*;
use crate::ir::{DataLayout, Md, Module, ModuleFlag, NamedMetadata, Text};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMModuleCreateWithNameInContext(
    name: *const c_char,
    context: LLVMContextRef,
) -> LLVMModuleRef {
    Module::new(context, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMModuleCreateWithName(name: *const c_char) -> LLVMModuleRef {
    Module::new(global_context(), c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCloneModule(module: LLVMModuleRef) -> LLVMModuleRef {
    module.duplicate()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeModule(module: Option<LLVMModuleRef>) {
    if let Some(module) = module {
        module.dispose();
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleContext(module: LLVMModuleRef) -> LLVMContextRef {
    module.context
}

/// Debug info is always in records.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsNewDbgInfoFormat(_module: LLVMModuleRef) -> LLVMBool {
    1
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetIsNewDbgInfoFormat(_module: LLVMModuleRef, uses_records: LLVMBool) {
    if uses_records == 0 {
        fatal("debug info is always in records, and never in calls of intrinsics");
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleIdentifier(module: LLVMModuleRef, out_len: *mut usize) -> *const c_char {
    lend(&module.identifier.borrow(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetModuleIdentifier(module: LLVMModuleRef, text: *const c_char, len: usize) {
    module.identifier.replace(Text::new(bytes(text, len)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSourceFileName(module: LLVMModuleRef, out_len: *mut usize) -> *const c_char {
    lend(&module.source_filename.borrow(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetSourceFileName(module: LLVMModuleRef, text: *const c_char, len: usize) {
    module.source_filename.replace(Text::new(bytes(text, len)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDataLayoutStr(module: LLVMModuleRef) -> *const c_char {
    module.layout.borrow().text.as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDataLayout(module: LLVMModuleRef) -> *const c_char {
    LLVMGetDataLayoutStr(module)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetDataLayout(module: LLVMModuleRef, text: *const c_char) {
    module.layout.replace(DataLayout::parse(c_str(text)).unwrap_or_else(|error| fatal(error)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTarget(module: LLVMModuleRef) -> *const c_char {
    module.triple.borrow().as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetTarget(module: LLVMModuleRef, triple: *const c_char) {
    module.triple.replace(Text::new(c_str(triple)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleInlineAsm(module: LLVMModuleRef, out_len: *mut usize) -> *const c_char {
    lend(&module.asm.borrow(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetModuleInlineAsm2(module: LLVMModuleRef, text: *const c_char, len: usize) {
    // The new text may be a part of the old.
    let _old = module.asm.take();
    module.append_asm(bytes(text, len));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetModuleInlineAsm(module: LLVMModuleRef, text: *const c_char) {
    LLVMSetModuleInlineAsm2(module, text, c_str(text).len());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAppendModuleInlineAsm(module: LLVMModuleRef, text: *const c_char, len: usize) {
    module.append_asm(bytes(text, len));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDumpModule(module: LLVMModuleRef) {
    eprint!("{module}");
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPrintModuleToFile(
    module: LLVMModuleRef,
    path: *const c_char,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(guard(|| write_file(path, module.to_string().as_bytes())), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPrintModuleToString(module: LLVMModuleRef) -> *mut c_char {
    message(module.to_string())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCopyModuleFlagsMetadata(
    module: LLVMModuleRef,
    out_len: *mut usize,
) -> *mut LLVMModuleFlagEntry {
    let entries: Vec<_> = module.flags().into_iter().map(LLVMModuleFlagEntry).collect();
    set(out_len, entries.len());
    export_array(&entries)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeModuleFlagsMetadata(entries: *mut LLVMModuleFlagEntry) {
    libc::free(entries.cast());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMModuleFlagEntriesGetFlagBehavior(
    entries: *mut LLVMModuleFlagEntry,
    index: c_uint,
) -> LLVMModuleFlagBehavior {
    ((*entries.add(index as usize)).0.behavior as c_uint).saturating_sub(1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMModuleFlagEntriesGetKey(
    entries: *mut LLVMModuleFlagEntry,
    index: c_uint,
    out_len: *mut usize,
) -> *const c_char {
    lend(&entries.add(index as usize).read().0.key.text, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMModuleFlagEntriesGetMetadata(
    entries: *mut LLVMModuleFlagEntry,
    index: c_uint,
) -> LLVMMetadataRef {
    (*entries.add(index as usize)).0.value
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleFlag(
    module: LLVMModuleRef,
    key: *const c_char,
    len: usize,
) -> Option<LLVMMetadataRef> {
    module.flag(bytes(key, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddModuleFlag(
    module: LLVMModuleRef,
    behavior: LLVMModuleFlagBehavior,
    key: *const c_char,
    len: usize,
    value: LLVMMetadataRef,
) {
    module.add_flag(ModuleFlag {
        behavior: u64::from(behavior) + 1,
        key: module.context.metadata_string(bytes(key, len)),
        value,
    });
}

fn neighbor(named: NamedMetadata, distance: isize) -> Option<NamedMetadata> {
    let all = named.module.get().0.named_metadata.borrow();
    all.get(all.iter().position(|&each| each == named)?.checked_add_signed(distance)?).copied()
}

unsafe fn named_nodes(module: Module, name: *const c_char) -> Vec<Md> {
    module.find_named(c_str(name)).map_or(Vec::new(), NamedMetadata::nodes)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstNamedMetadata(module: LLVMModuleRef) -> Option<LLVMNamedMDNodeRef> {
    module.named_metadata.borrow().first().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastNamedMetadata(module: LLVMModuleRef) -> Option<LLVMNamedMDNodeRef> {
    module.named_metadata.borrow().last().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextNamedMetadata(named: LLVMNamedMDNodeRef) -> Option<LLVMNamedMDNodeRef> {
    neighbor(named, 1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPreviousNamedMetadata(named: LLVMNamedMDNodeRef) -> Option<LLVMNamedMDNodeRef> {
    neighbor(named, -1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedMetadata(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> Option<LLVMNamedMDNodeRef> {
    module.find_named(bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetOrInsertNamedMetadata(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> LLVMNamedMDNodeRef {
    module.named(bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedMetadataName(named: LLVMNamedMDNodeRef, out_len: *mut usize) -> *const c_char {
    lend(&named.name.borrow(), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedMetadataNumOperands(module: LLVMModuleRef, name: *const c_char) -> c_uint {
    named_nodes(module, name).len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedMetadataOperands(
    module: LLVMModuleRef,
    name: *const c_char,
    out: *mut LLVMValueRef,
) {
    fill(out, named_nodes(module, name).into_iter().map(Md::as_value));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddNamedMetadataOperand(
    module: LLVMModuleRef,
    name: *const c_char,
    node: Option<LLVMValueRef>,
) {
    let named = module.named(c_str(name));
    node.inspect(|&node| named.push(as_node(node)));
}
