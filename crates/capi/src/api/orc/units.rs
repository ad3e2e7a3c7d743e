//! Materialization units: names, and the way to get their addresses.

use std::sync::{Arc, Mutex, OnceLock};

use limpid_jit::{Declaration, Object, UnitId};

use super::client_error;
use super::dylibs::LLVMOrcJITDylibRef;
use super::responsibilities::{LLVMOrcMaterializationResponsibilityRef, Responsibility};
use super::symbols::*;
use crate::api::error::{LLVMErrorRef, export_error};
use crate::api::prelude::*;

pub type LLVMOrcMaterializationUnitRef = Owned<Unit>;
pub type LLVMOrcMaterializationUnitMaterializeFunction =
    Option<unsafe extern "C" fn(context: *mut c_void, responsibility: LLVMOrcMaterializationResponsibilityRef)>;
pub type LLVMOrcMaterializationUnitDiscardFunction = Option<
    unsafe extern "C" fn(context: *mut c_void, dylib: LLVMOrcJITDylibRef, name: LLVMOrcSymbolStringPoolEntryRef),
>;
pub type LLVMOrcMaterializationUnitDestroyFunction = Option<unsafe extern "C" fn(context: *mut c_void)>;

type Recipe = Box<dyn FnOnce(LLVMOrcJITDylibRef) -> Result<Object, String> + Send>;

pub struct Unit {
    pub declarations: Vec<Declaration>,
    /// Set when it is defined.
    pub id: Arc<OnceLock<UnitId>>,
    recipe: Recipe,
}

impl Unit {
    pub fn new(
        declarations: Vec<Declaration>,
        recipe: impl FnOnce(LLVMOrcJITDylibRef) -> Result<Object, String> + Send + 'static,
    ) -> Unit {
        Unit { declarations, id: Arc::default(), recipe: Box::new(recipe) }
    }

    pub fn materialize(self, dylib: LLVMOrcJITDylibRef) -> Result<Object, String> {
        (self.recipe)(dylib)
    }
}

/// A client's context, with the function that frees it unless it is handed back.
pub struct Disposable(pub Opaque, pub Option<unsafe extern "C" fn(*mut c_void)>);

impl Disposable {
    fn hand_back(mut self) -> *mut c_void {
        self.1 = None;
        self.0.get()
    }
}

impl Drop for Disposable {
    fn drop(&mut self) {
        self.1.inspect(|dispose| unsafe { dispose(self.0.get()) });
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeMaterializationUnit(unit: Option<LLVMOrcMaterializationUnitRef>) {
    Owned::dispose(unit);
}

/// `discard` is never called: a weak symbol that another overrides stays, in case that one is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateCustomMaterializationUnit(
    _name: *const c_char,
    context: *mut c_void,
    pairs: LLVMOrcCSymbolFlagsMapPairs,
    count: usize,
    initializer: LLVMOrcSymbolStringPoolEntryRef,
    materialize: LLVMOrcMaterializationUnitMaterializeFunction,
    _discard: LLVMOrcMaterializationUnitDiscardFunction,
    destroy: LLVMOrcMaterializationUnitDestroyFunction,
) -> LLVMOrcMaterializationUnitRef {
    let symbols: Vec<_> = slice(pairs, count).iter().map(|pair| (adopt(pair.Name), pair.Flags)).collect();
    let initializer = (!initializer.is_null()).then(|| adopt(initializer));
    let context = Disposable(Opaque::new(context), destroy);
    Owned::new(Unit::new(symbols.iter().map(|(name, flags)| flags.declare(name)).collect(), move |dylib| {
        let (responsibility, outcome) = Responsibility::new(dylib, symbols, initializer);
        materialize.ok_or("the unit cannot be materialized")?(context.hand_back(), Owned::new(responsibility));
        outcome.recv().unwrap_or_else(|_| Err("the client has dropped its responsibility".to_owned()))
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcAbsoluteSymbols(
    pairs: LLVMOrcCSymbolMapPairs,
    count: usize,
) -> LLVMOrcMaterializationUnitRef {
    let symbol = |pair: &LLVMOrcCSymbolMapPair| (pair.Sym.Flags.declare(&adopt(pair.Name)), pair.Sym.Address as usize);
    let symbols: Vec<_> = slice(pairs, count).iter().map(symbol).collect();
    Owned::new(Unit::new(symbols.iter().map(|symbol| symbol.0.clone()).collect(), |_| Ok(Object::absolute(symbols))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITDylibDefine(
    dylib: LLVMOrcJITDylibRef,
    mut unit: LLVMOrcMaterializationUnitRef,
) -> LLVMErrorRef {
    // If this fails, the unit is still the client's, and must be whole.
    let recipe = std::mem::replace(&mut unit.recipe, Box::new(|_| unreachable!("it is put back")));
    let shared = Arc::new(Mutex::new(Some(recipe)));
    let lent = shared.clone();
    let materialize = move || {
        let recipe = lock(&lent).take().expect("a unit is materialized once");
        recipe(dylib).map_err(client_error)
    };
    let defined = dylib.default_tracker().add_deferred(unit.declarations.clone(), Box::new(materialize));
    match defined {
        Ok(id) => drop(unit.take().id.set(id)),
        Err(_) => lock(&shared).take().into_iter().for_each(|recipe| unit.recipe = recipe),
    }
    export_error(defined.map(drop))
}
