//! Lazy re-exports: stubs that look their target up on their first call.

#![expect(non_snake_case, reason = "the fields have LLVM's names")]

use std::sync::{Arc, OnceLock};

use limpid_jit::{FirstCall, Name, Object, Stubs, UnitId};

use super::dylibs::LLVMOrcJITDylibRef;
use super::symbols::*;
use super::units::{LLVMOrcMaterializationUnitRef, Unit};
use super::{Jit, LLVMOrcExecutionSessionRef, describe};
use crate::api::error::{LLVMErrorRef, give};
use crate::api::prelude::*;

/// It holds nothing, since stubs belong to their unit.
pub type LLVMOrcIndirectStubsManagerRef = Owned<u8>;
/// It holds the address of the function that is called in place of one that cannot be found.
pub type LLVMOrcLazyCallThroughManagerRef = Owned<usize>;
pub type LLVMOrcCSymbolAliasMapPairs = *mut LLVMOrcCSymbolAliasMapPair;

#[repr(C)]
pub struct LLVMOrcCSymbolAliasMapEntry {
    pub Name: LLVMOrcSymbolStringPoolEntryRef,
    pub Flags: LLVMJITSymbolFlags,
}

#[repr(C)]
pub struct LLVMOrcCSymbolAliasMapPair {
    pub Name: LLVMOrcSymbolStringPoolEntryRef,
    pub Entry: LLVMOrcCSymbolAliasMapEntry,
}

struct Reexports {
    source: LLVMOrcJITDylibRef,
    /// Each stub's name, and its target's.
    names: Vec<(Name, Entry)>,
    error_handler: usize,
    unit: Arc<OnceLock<UnitId>>,
}

impl FirstCall for Reexports {
    fn supply(&self, stubs: &Stubs, symbol: u32) {
        let (name, target) = &self.names[symbol as usize];
        let jit = self.source.jit;
        let found = jit.session.lookup(self.source.id, target.to_bytes(), true).map_err(describe);
        match found.and_then(|found| found.ok_or_else(|| Jit::not_found(&[target.to_bytes()]))) {
            Ok((pin, address)) => {
                self.unit.get().inspect(|&&user| pin.keep_for(user));
                stubs.redirect(name, address);
            }
            Err(error) if self.error_handler == 0 => fatal(error),
            Err(error) => {
                jit.report(error);
                stubs.redirect(name, self.error_handler);
            }
        }
    }

    fn needs(&self, _: &[u8]) -> bool {
        false
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLazyReexports(
    calls: LLVMOrcLazyCallThroughManagerRef,
    _stubs: LLVMOrcIndirectStubsManagerRef,
    source: LLVMOrcJITDylibRef,
    aliases: LLVMOrcCSymbolAliasMapPairs,
    count: usize,
) -> LLVMOrcMaterializationUnitRef {
    let aliases = slice(aliases, count);
    let declarations: Vec<_> = aliases.iter().map(|alias| alias.Entry.Flags.declare(&adopt(alias.Name))).collect();
    let names =
        declarations.iter().zip(aliases).map(|(it, alias)| (it.name.clone(), adopt(alias.Entry.Name))).collect();
    let id = Arc::<OnceLock<UnitId>>::default();
    let reexports = Arc::new(Reexports { source, names, error_handler: *calls, unit: id.clone() });
    let mut unit = Unit::new(declarations, move |_| {
        let names: Vec<Name> = reexports.names.iter().map(|pair| pair.0.clone()).collect();
        Object::lazy_functions(&names, reexports).map_err(describe)
    });
    unit.id = id;
    Owned::new(unit)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateLocalIndirectStubsManager(
    _triple: *const c_char,
) -> LLVMOrcIndirectStubsManagerRef {
    Owned::new(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeIndirectStubsManager(manager: Option<LLVMOrcIndirectStubsManagerRef>) {
    Owned::dispose(manager);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateLocalLazyCallThroughManager(
    _triple: *const c_char,
    _jit: LLVMOrcExecutionSessionRef,
    error_handler: LLVMOrcJITTargetAddress,
    out_manager: *mut LLVMOrcLazyCallThroughManagerRef,
) -> LLVMErrorRef {
    give(out_manager, Ok(Owned::new(error_handler as usize)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeLazyCallThroughManager(manager: Option<LLVMOrcLazyCallThroughManagerRef>) {
    Owned::dispose(manager);
}
