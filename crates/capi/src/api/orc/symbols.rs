//! Interned names, and the structures that pass symbols.

#![expect(non_snake_case, reason = "the fields have LLVM's names")]

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use limpid_jit::{Declaration, Strength};
use rustc_hash::FxHashMap;

use crate::api::prelude::*;

pub type LLVMOrcJITTargetAddress = u64;
pub type LLVMOrcExecutorAddress = u64;
pub type LLVMJITSymbolTargetFlags = u8;
pub type LLVMOrcSymbolStringPoolRef = &'static StringPool;
/// The inside of an [`Entry`].
pub type LLVMOrcSymbolStringPoolEntryRef = *const CString;
pub type LLVMOrcCSymbolFlagsMapPairs = *mut LLVMOrcCSymbolFlagsMapPair;
pub type LLVMOrcCSymbolMapPairs = *mut LLVMOrcCSymbolMapPair;
pub type LLVMOrcCLookupSet = *mut LLVMOrcCLookupSetElement;

c_enum! {
    LLVMJITSymbolGenericFlags {
        LLVMJITSymbolGenericFlagsNone = 0, LLVMJITSymbolGenericFlagsExported = 1, LLVMJITSymbolGenericFlagsWeak = 2,
        LLVMJITSymbolGenericFlagsCallable = 4, LLVMJITSymbolGenericFlagsMaterializationSideEffectsOnly = 8,
    }
}
c_enum! { LLVMOrcLookupKind { LLVMOrcLookupKindStatic = 0, LLVMOrcLookupKindDLSym = 1 } }
c_enum! {
    LLVMOrcJITDylibLookupFlags {
        LLVMOrcJITDylibLookupFlagsMatchExportedSymbolsOnly = 0, LLVMOrcJITDylibLookupFlagsMatchAllSymbols = 1,
    }
}
c_enum! {
    LLVMOrcSymbolLookupFlags {
        LLVMOrcSymbolLookupFlagsRequiredSymbol = 0, LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol = 1,
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct LLVMJITSymbolFlags {
    pub GenericFlags: u8,
    pub TargetFlags: u8,
}

#[repr(C)]
pub struct LLVMJITEvaluatedSymbol {
    pub Address: LLVMOrcExecutorAddress,
    pub Flags: LLVMJITSymbolFlags,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct LLVMOrcCSymbolFlagsMapPair {
    pub Name: LLVMOrcSymbolStringPoolEntryRef,
    pub Flags: LLVMJITSymbolFlags,
}

#[repr(C)]
pub struct LLVMOrcCSymbolMapPair {
    pub Name: LLVMOrcSymbolStringPoolEntryRef,
    pub Sym: LLVMJITEvaluatedSymbol,
}

#[repr(C)]
pub struct LLVMOrcCLookupSetElement {
    pub Name: LLVMOrcSymbolStringPoolEntryRef,
    pub LookupFlags: LLVMOrcSymbolLookupFlags,
}

pub type Entry = Arc<CString>;

#[derive(Default)]
pub struct StringPool(Mutex<FxHashMap<Box<[u8]>, Entry>>);

impl StringPool {
    pub fn intern(&self, name: &[u8]) -> Entry {
        lock(&self.0).entry(name.into()).or_insert_with(|| Arc::new(CString::new(name).unwrap_or_default())).clone()
    }
}

/// Takes over a reference that the client has retained.
pub unsafe fn adopt(entry: LLVMOrcSymbolStringPoolEntryRef) -> Entry {
    Arc::from_raw(entry)
}

impl LLVMJITSymbolFlags {
    pub const EXPORTED: Self = Self { GenericFlags: LLVMJITSymbolGenericFlagsExported as u8, TargetFlags: 0 };

    pub fn of(declaration: &Declaration) -> Self {
        let exported = if declaration.is_hidden { 0 } else { LLVMJITSymbolGenericFlagsExported };
        let weak = if declaration.strength == Strength::Strong { 0 } else { LLVMJITSymbolGenericFlagsWeak };
        Self { GenericFlags: (exported | weak) as u8, TargetFlags: 0 }
    }

    pub fn declare(self, name: &CString) -> Declaration {
        let has = |flag| c_uint::from(self.GenericFlags) & flag != 0;
        let strength = if has(LLVMJITSymbolGenericFlagsWeak) { Strength::Weak } else { Strength::Strong };
        Declaration { name: name.to_bytes().into(), strength, is_hidden: !has(LLVMJITSymbolGenericFlagsExported) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcSymbolStringPoolClearDeadEntries(pool: LLVMOrcSymbolStringPoolRef) {
    lock(&pool.0).retain(|_, entry| Arc::strong_count(entry) > 1);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcRetainSymbolStringPoolEntry(entry: LLVMOrcSymbolStringPoolEntryRef) {
    Arc::increment_strong_count(entry);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcReleaseSymbolStringPoolEntry(entry: LLVMOrcSymbolStringPoolEntryRef) {
    Arc::decrement_strong_count(entry);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcSymbolStringPoolEntryStr(entry: LLVMOrcSymbolStringPoolEntryRef) -> *const c_char {
    (*entry).as_ptr()
}
