//! Dylibs, and the trackers that own their units.

use std::sync::{Arc, Mutex, Weak};

use limpid_jit::{Declaration, DylibId, Materializer, Object, UnitId};
use rustc_hash::FxHashMap;

use super::{Jit, describe};
use crate::api::error::{LLVMErrorRef, export_error};
use crate::api::prelude::*;

pub type LLVMOrcJITDylibRef = &'static Dylib;
/// The inside of an `Arc`.
pub type LLVMOrcResourceTrackerRef = &'static Tracker;

pub struct Dylib {
    pub jit: &'static Jit,
    pub name: Vec<u8>,
    pub id: DylibId,
    own: Weak<Dylib>,
    trackers: Mutex<Trackers>,
}

#[derive(Default)]
struct Trackers {
    /// A tracker that has been removed has no entry, and is of no more use.
    units: FxHashMap<u64, Vec<UnitId>>,
    next: u64,
    default: Option<Arc<Tracker>>,
}

/// It may outlive its JIT, if all that the client does with it then is to release it.
pub struct Tracker {
    dylib: Weak<Dylib>,
    id: u64,
}

impl Dylib {
    pub fn new(jit: &'static Jit, name: &[u8], id: DylibId) -> Arc<Dylib> {
        Arc::new_cyclic(|own| Dylib { jit, name: name.to_vec(), id, own: own.clone(), trackers: Mutex::default() })
    }

    pub fn lend(self: &Arc<Self>) -> LLVMOrcJITDylibRef {
        // SAFETY: the JIT keeps it for as long as the client may use it.
        unsafe { &*Arc::as_ptr(self) }
    }

    fn new_tracker(&self, trackers: &mut Trackers) -> Arc<Tracker> {
        trackers.next += 1;
        trackers.units.insert(trackers.next, Vec::new());
        Arc::new(Tracker { dylib: self.own.clone(), id: trackers.next })
    }

    pub fn default_tracker(&self) -> Arc<Tracker> {
        let mut trackers = lock(&self.trackers);
        if let Some(tracker) = trackers.default.as_ref().filter(|it| trackers.units.contains_key(&it.id)) {
            return tracker.clone();
        }
        let tracker = self.new_tracker(&mut trackers);
        // The old one locks when it is dropped.
        let _old = trackers.default.replace(tracker.clone());
        drop(trackers);
        tracker
    }

    fn remove(&self, mut units: Vec<UnitId>) {
        units.sort_unstable();
        units.into_iter().rev().for_each(|unit| self.jit.session.remove(unit));
    }
}

impl Tracker {
    pub fn dylib(&self) -> Result<LLVMOrcJITDylibRef, String> {
        Ok(self.dylib.upgrade().ok_or("the resource tracker's JIT is gone")?.lend())
    }

    fn track(&self, add: impl FnOnce(&Dylib) -> Result<UnitId, limpid_jit::Error>) -> Result<UnitId, String> {
        let dylib = self.dylib()?;
        let unit = add(dylib).map_err(describe)?;
        if lock(&dylib.trackers).units.get_mut(&self.id).map(|units| units.push(unit)).is_none() {
            dylib.jit.session.remove(unit);
            return Err("the resource tracker has been removed".to_owned());
        }
        Ok(unit)
    }

    pub unsafe fn add(&self, object: Object) -> Result<UnitId, String> {
        self.track(|dylib| dylib.jit.session.add(dylib.id, object))
    }

    pub unsafe fn add_deferred(
        &self,
        declarations: Vec<Declaration>,
        materializer: Materializer,
    ) -> Result<UnitId, String> {
        self.track(|dylib| dylib.jit.session.add_deferred(dylib.id, declarations, materializer))
    }

    /// Afterwards this one counts as removed.
    fn transfer(&self, dylib: &Dylib, to: impl FnOnce() -> u64) {
        let units = lock(&dylib.trackers).units.remove(&self.id).unwrap_or_default();
        if !units.is_empty() {
            let to = to();
            lock(&dylib.trackers).units.entry(to).or_default().extend(units);
        }
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.dylib.upgrade().inspect(|dylib| self.transfer(dylib, || dylib.default_tracker().id));
    }
}

family! {
    fn(dylib: LLVMOrcJITDylibRef) -> LLVMOrcResourceTrackerRef;
    LLVMOrcJITDylibCreateResourceTracker => &*Arc::into_raw(dylib.new_tracker(&mut lock(&dylib.trackers))),
    LLVMOrcJITDylibGetDefaultResourceTracker => &*Arc::into_raw(dylib.default_tracker()),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcReleaseResourceTracker(tracker: LLVMOrcResourceTrackerRef) {
    Arc::decrement_strong_count(tracker);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcResourceTrackerTransferTo(
    from: LLVMOrcResourceTrackerRef,
    to: LLVMOrcResourceTrackerRef,
) {
    if let Some(dylib) = from.dylib.upgrade().filter(|_| from.id != to.id) {
        from.transfer(&dylib, || to.id);
    }
}

/// Code that other modules were linked to stays in memory until they go too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcResourceTrackerRemove(tracker: LLVMOrcResourceTrackerRef) -> LLVMErrorRef {
    export_error(tracker.dylib().map(|dylib| {
        let units = lock(&dylib.trackers).units.remove(&tracker.id);
        dylib.remove(units.unwrap_or_default());
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITDylibClear(dylib: LLVMOrcJITDylibRef) -> LLVMErrorRef {
    let units =
        lock(&dylib.trackers).units.extract_if(|_, units| !units.is_empty()).flat_map(|(_, units)| units).collect();
    dylib.remove(units);
    std::ptr::null_mut()
}
