//! What all globals have, and variables, aliases and ifuncs.

use limpid_ir::{Align, DllStorage, TlsModel, UnnamedAddr, Visibility};

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::{Kind, Module, Text, Value};

pub(super) fn find(module: Module, kind: Kind, name: &[u8]) -> Option<Value> {
    module.find(name).filter(|global| global.kind() == kind)
}

family! {
    fn(module: LLVMModuleRef) -> Option<LLVMValueRef>;
    LLVMGetFirstGlobal => module.variables.first(),
    LLVMGetLastGlobal => module.variables.last(),
    LLVMGetFirstFunction => module.functions.first(),
    LLVMGetLastFunction => module.functions.last(),
    LLVMGetFirstGlobalAlias => module.aliases.first(),
    LLVMGetLastGlobalAlias => module.aliases.last(),
    LLVMGetFirstGlobalIFunc => module.ifuncs.first(),
    LLVMGetLastGlobalIFunc => module.ifuncs.last(),
}

family! {
    fn(global: LLVMValueRef) -> Option<LLVMValueRef>;
    LLVMGetNextGlobal => global.next(),
    LLVMGetPreviousGlobal => global.previous(),
    LLVMGetNextFunction => global.next(),
    LLVMGetPreviousFunction => global.previous(),
    LLVMGetNextGlobalAlias => global.next(),
    LLVMGetPreviousGlobalAlias => global.previous(),
    LLVMGetNextGlobalIFunc => global.next(),
    LLVMGetPreviousGlobalIFunc => global.previous(),
    LLVMGetInitializer => global.operand(0),
    LLVMAliasGetAliasee => global.operand(0),
    LLVMGetGlobalIFuncResolver => global.operand(0),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetGlobalParent(global: LLVMValueRef) -> Option<LLVMModuleRef> {
    global.module()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsDeclaration(global: LLVMValueRef) -> LLVMBool {
    global.is_declaration().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalGetValueType(global: LLVMValueRef) -> LLVMTypeRef {
    global.source_type()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLinkage(global: LLVMValueRef) -> LLVMLinkage {
    LINKAGES.number(global.global().linkage)
}

/// As in LLVM, a linkage that is obsolete changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetLinkage(global: LLVMValueRef, linkage: LLVMLinkage) {
    if let Some(linkage) = LINKAGES.find(linkage) {
        global.global_mut().set_linkage(linkage);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSection(global: LLVMValueRef) -> *const c_char {
    let section = &global.global().section;
    if section.is_empty() { std::ptr::null() } else { section.as_ptr() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetSection(global: LLVMValueRef, section: *const c_char) {
    global.global_mut().section = Text::new(c_str(section));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetVisibility(global: LLVMValueRef) -> LLVMVisibility {
    global.global().visibility as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetVisibility(global: LLVMValueRef, visibility: LLVMVisibility) {
    global.global_mut().set_visibility(Visibility::ALL[visibility as usize]);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDLLStorageClass(global: LLVMValueRef) -> LLVMDLLStorageClass {
    global.global().dll_storage as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetDLLStorageClass(global: LLVMValueRef, class: LLVMDLLStorageClass) {
    global.global_mut().dll_storage = DllStorage::ALL[class as usize];
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetUnnamedAddress(global: LLVMValueRef) -> LLVMUnnamedAddr {
    match global.global().unnamed_addr {
        UnnamedAddr::None => LLVMNoUnnamedAddr,
        UnnamedAddr::Local => LLVMLocalUnnamedAddr,
        UnnamedAddr::Global => LLVMGlobalUnnamedAddr,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetUnnamedAddress(global: LLVMValueRef, kind: LLVMUnnamedAddr) {
    global.global_mut().unnamed_addr = [UnnamedAddr::None, UnnamedAddr::Local, UnnamedAddr::Global][kind as usize];
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMHasUnnamedAddr(global: LLVMValueRef) -> LLVMBool {
    LLVMBool::from(global.global().unnamed_addr == UnnamedAddr::Global)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetUnnamedAddr(global: LLVMValueRef, is_unnamed: LLVMBool) {
    global.global_mut().unnamed_addr = if is_unnamed != 0 { UnnamedAddr::Global } else { UnnamedAddr::None };
}

/// Of a global, or of an instruction that allocates or accesses memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAlignment(value: LLVMValueRef) -> c_uint {
    let align = if value.is_global() { value.global().align } else { Some(value.op().access.align) };
    align.map_or(0, |align| align.bytes() as c_uint)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetAlignment(value: LLVMValueRef, bytes: c_uint) {
    // LLVM takes the power of two below any other number.
    let align = bytes.checked_ilog2().map(|log2| Align::from_log2(log2 as u8));
    if value.is_global() {
        value.global_mut().align = align;
    } else {
        value.update_op(|op| op.access.align = align.unwrap_or(Align::ONE));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddGlobal(module: LLVMModuleRef, ty: LLVMTypeRef, name: *const c_char) -> LLVMValueRef {
    module.add_global(Kind::Variable, ty, module.layout.borrow().globals_space, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddGlobalInAddressSpace(
    module: LLVMModuleRef,
    ty: LLVMTypeRef,
    name: *const c_char,
    address_space: c_uint,
) -> LLVMValueRef {
    module.add_global(Kind::Variable, ty, address_space, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedGlobal(module: LLVMModuleRef, name: *const c_char) -> Option<LLVMValueRef> {
    find(module, Kind::Variable, c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedGlobalWithLength(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> Option<LLVMValueRef> {
    find(module, Kind::Variable, bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDeleteGlobal(variable: LLVMValueRef) {
    variable.delete_global();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetInitializer(variable: LLVMValueRef, initializer: Option<LLVMValueRef>) {
    variable.set_initializer(initializer);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsThreadLocal(variable: LLVMValueRef) -> LLVMBool {
    variable.global().tls.is_some().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetThreadLocal(variable: LLVMValueRef, is_local: LLVMBool) {
    variable.global_mut().tls = (is_local != 0).then_some(TlsModel::GeneralDynamic);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetThreadLocalMode(variable: LLVMValueRef) -> LLVMThreadLocalMode {
    variable.global().tls.map_or(LLVMNotThreadLocal, |model| model as c_uint + 1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetThreadLocalMode(variable: LLVMValueRef, mode: LLVMThreadLocalMode) {
    variable.global_mut().tls = TlsModel::from_code(mode.into());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsGlobalConstant(variable: LLVMValueRef) -> LLVMBool {
    variable.global().is_constant.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetGlobalConstant(variable: LLVMValueRef, is_constant: LLVMBool) {
    variable.global_mut().is_constant = is_constant != 0;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsExternallyInitialized(variable: LLVMValueRef) -> LLVMBool {
    variable.global().externally_initialized.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetExternallyInitialized(variable: LLVMValueRef, is_external: LLVMBool) {
    variable.global_mut().externally_initialized = is_external != 0;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddAlias2(
    module: LLVMModuleRef,
    ty: LLVMTypeRef,
    address_space: c_uint,
    target: Option<LLVMValueRef>,
    name: *const c_char,
) -> LLVMValueRef {
    let alias = module.add_global(Kind::Alias, ty, address_space, c_str(name));
    alias.set_initializer(target);
    alias
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedGlobalAlias(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> Option<LLVMValueRef> {
    find(module, Kind::Alias, bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAliasSetAliasee(alias: LLVMValueRef, target: Option<LLVMValueRef>) {
    alias.set_initializer(target);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddGlobalIFunc(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
    ty: LLVMTypeRef,
    address_space: c_uint,
    resolver: Option<LLVMValueRef>,
) -> LLVMValueRef {
    let ifunc = module.add_global(Kind::IFunc, ty, address_space, bytes(name, len));
    ifunc.set_initializer(resolver);
    ifunc
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNamedGlobalIFunc(
    module: LLVMModuleRef,
    name: *const c_char,
    len: usize,
) -> Option<LLVMValueRef> {
    find(module, Kind::IFunc, bytes(name, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetGlobalIFuncResolver(ifunc: LLVMValueRef, resolver: Option<LLVMValueRef>) {
    ifunc.set_initializer(resolver);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMEraseGlobalIFunc(ifunc: LLVMValueRef) {
    ifunc.delete_global();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveGlobalIFunc(ifunc: LLVMValueRef) {
    ifunc.remove_from_module();
}
