//! A client's duty to supply the symbols of a unit of its own. A unit is supplied as a whole.

#![expect(non_snake_case, reason = "the fields have LLVM's names")]

use std::sync::{Arc, mpsc};

use limpid_jit::{Declaration, Object};

use super::dylibs::LLVMOrcJITDylibRef;
use super::session::LLVMOrcExecutionSessionRef;
use super::symbols::*;
use super::units::LLVMOrcMaterializationUnitRef;
use crate::api::error::{LLVMErrorRef, export_error};
use crate::api::prelude::*;

pub type LLVMOrcMaterializationResponsibilityRef = Owned<Responsibility>;
pub type LLVMOrcCDependenceMapPairs = *mut LLVMOrcCDependenceMapPair;

#[repr(C)]
pub struct LLVMOrcCSymbolsList {
    pub Symbols: *mut LLVMOrcSymbolStringPoolEntryRef,
    pub Length: usize,
}

#[repr(C)]
pub struct LLVMOrcCDependenceMapPair {
    pub JD: LLVMOrcJITDylibRef,
    pub Names: LLVMOrcCSymbolsList,
}

#[repr(C)]
pub struct LLVMOrcCSymbolDependenceGroup {
    pub Symbols: LLVMOrcCSymbolsList,
    pub Dependencies: LLVMOrcCDependenceMapPairs,
    pub NumDependencies: usize,
}

type Outcome = Result<Object, String>;

pub struct Responsibility {
    dylib: LLVMOrcJITDylibRef,
    symbols: Vec<(Entry, LLVMJITSymbolFlags)>,
    initializer: Option<Entry>,
    resolved: Vec<(Declaration, usize)>,
    waiter: mpsc::Sender<Outcome>,
}

impl Responsibility {
    /// The receiver gets the outcome, unless the client drops the responsibility without one.
    pub fn new(
        dylib: LLVMOrcJITDylibRef,
        symbols: Vec<(Entry, LLVMJITSymbolFlags)>,
        initializer: Option<Entry>,
    ) -> (Responsibility, mpsc::Receiver<Outcome>) {
        let (waiter, receiver) = mpsc::channel();
        (Responsibility { dylib, symbols, initializer, resolved: Vec::new(), waiter }, receiver)
    }

    /// Only the first outcome counts.
    pub fn fulfil(&self, outcome: Outcome) {
        drop(self.waiter.send(outcome));
    }
}

fn indivisible(function: &str) -> LLVMErrorRef {
    export_error(Err(format!(
        "{function} is not implemented by limpid, where a unit's symbols are fixed and come together"
    )))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeMaterializationResponsibility(
    responsibility: Option<LLVMOrcMaterializationResponsibilityRef>,
) {
    Owned::dispose(responsibility);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityGetTargetDylib(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
) -> LLVMOrcJITDylibRef {
    responsibility.dylib
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityGetExecutionSession(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
) -> LLVMOrcExecutionSessionRef {
    responsibility.dylib.jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityGetSymbols(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
    out_count: *mut usize,
) -> LLVMOrcCSymbolFlagsMapPairs {
    let pair = |(name, flags): &(Entry, _)| LLVMOrcCSymbolFlagsMapPair { Name: Arc::as_ptr(name), Flags: *flags };
    set(out_count, responsibility.symbols.len());
    export_array(&responsibility.symbols.iter().map(pair).collect::<Vec<_>>())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeCSymbolFlagsMap(pairs: LLVMOrcCSymbolFlagsMapPairs) {
    libc::free(pairs.cast());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityGetInitializerSymbol(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
) -> LLVMOrcSymbolStringPoolEntryRef {
    responsibility.initializer.as_ref().map_or(std::ptr::null(), Arc::as_ptr)
}

/// All of the unit's symbols count as requested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityGetRequestedSymbols(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
    out_count: *mut usize,
) -> *mut LLVMOrcSymbolStringPoolEntryRef {
    set(out_count, responsibility.symbols.len());
    export_array(&responsibility.symbols.iter().map(|(name, _)| Arc::as_ptr(name)).collect::<Vec<_>>())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeSymbols(symbols: *mut LLVMOrcSymbolStringPoolEntryRef) {
    libc::free(symbols.cast());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityNotifyResolved(
    mut responsibility: LLVMOrcMaterializationResponsibilityRef,
    pairs: LLVMOrcCSymbolMapPairs,
    count: usize,
) -> LLVMErrorRef {
    let pairs = slice(pairs, count).iter();
    responsibility
        .resolved
        .extend(pairs.map(|pair| (pair.Sym.Flags.declare(&adopt(pair.Name)), pair.Sym.Address as usize)));
    std::ptr::null_mut()
}

/// The dependencies are not looked at: the client has looked them up, and so they are linked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityNotifyEmitted(
    mut responsibility: LLVMOrcMaterializationResponsibilityRef,
    groups: *mut LLVMOrcCSymbolDependenceGroup,
    count: usize,
) -> LLVMErrorRef {
    for group in slice(groups, count) {
        let dependencies = slice(group.Dependencies, group.NumDependencies).iter().map(|pair| &pair.Names);
        for list in dependencies.chain([&group.Symbols]) {
            slice(list.Symbols, list.Length).iter().for_each(|&name| drop(adopt(name)));
        }
    }
    let resolved = std::mem::take(&mut responsibility.resolved);
    responsibility.fulfil(Ok(Object::absolute(resolved)));
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityFailMaterialization(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
) {
    responsibility.fulfil(Err("the client's materialization has failed".to_owned()));
}

/// The unit must have all of the symbols.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityReplace(
    responsibility: LLVMOrcMaterializationResponsibilityRef,
    unit: LLVMOrcMaterializationUnitRef,
) -> LLVMErrorRef {
    let unit = unit.take();
    if unit.declarations.len() != responsibility.symbols.len() {
        return indivisible("Replacing some symbols with LLVMOrcMaterializationResponsibilityReplace");
    }
    responsibility.fulfil(unit.materialize(responsibility.dylib));
    std::ptr::null_mut()
}

/// Not implemented: it returns an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityDefineMaterializing(
    _responsibility: LLVMOrcMaterializationResponsibilityRef,
    _pairs: LLVMOrcCSymbolFlagsMapPairs,
    _count: usize,
) -> LLVMErrorRef {
    indivisible("LLVMOrcMaterializationResponsibilityDefineMaterializing")
}

/// Not implemented: it returns an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcMaterializationResponsibilityDelegate(
    _responsibility: LLVMOrcMaterializationResponsibilityRef,
    _symbols: *mut LLVMOrcSymbolStringPoolEntryRef,
    _count: usize,
    _out_responsibility: *mut LLVMOrcMaterializationResponsibilityRef,
) -> LLVMErrorRef {
    indivisible("LLVMOrcMaterializationResponsibilityDelegate")
}
