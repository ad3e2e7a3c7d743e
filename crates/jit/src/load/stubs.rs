//! Functions whose code arrives late, or is replaced.
//!
//! Such a function's address is that of its stub, for as long as its module lives. The new code comes as a *part*: an
//! image that names the module's symbols, local ones too, and defines none for others. Old code stays until the module
//! goes, since a thread may be in it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use limpid_object::image::Image;
use rustc_hash::FxHashMap;

use super::{Binding, Loaded, Object, jumps};
use crate::system::process::keeping_errno;
use crate::{Error, Name, Tools, lock};

/// The source of a module's missing bodies.
pub trait FirstCall: Send + Sync {
    /// Redirects the stub of the symbol with this number in the image, or does not return. Threads may come at once.
    fn supply(&self, stubs: &Stubs, symbol: u32);

    /// Whether any body needs this symbol. It is asked only about those that are declared and cannot be found.
    fn needs(&self, name: &[u8]) -> bool;
}

/// Finds the names that only the code generator brings in, such as `memset`.
pub(crate) type Resolver = Box<dyn Fn(&[u8]) -> Result<Option<usize>, Error> + Send + Sync>;

/// What a stub jumps through. It lies among its module's writable data.
#[repr(C)]
pub(super) struct Record {
    pub target: AtomicUsize,
    pub trampoline: usize,
    pub stubs: *const Stubs,
    pub symbol: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Stub {
    pub address: usize,
    pub record: usize,
}

/// A module's stubs. Only its [`Loaded`] lends them out, so their records are mapped.
#[derive(Default)]
pub struct Stubs {
    pub(super) by_name: FxHashMap<Name, Stub>,
    /// Every name of the module, as it was bound.
    pub(super) scope: OnceLock<FxHashMap<Name, usize>>,
    pub(crate) resolver: OnceLock<Resolver>,
    pub(super) source: OnceLock<Arc<dyn FirstCall>>,
    pub(super) tools: Tools,
    pub(super) parts: Mutex<Vec<Loaded>>,
}

impl Stubs {
    fn target(&self, name: &[u8]) -> Option<(&AtomicUsize, usize)> {
        let stub = self.by_name.get(name)?;
        // SAFETY: the record lives as long as `self` can be reached.
        Some((unsafe { &(*(stub.record as *const Record)).target }, stub.address))
    }

    /// Whether this function has a stub, and no code yet.
    pub fn is_waiting(&self, name: &[u8]) -> bool {
        self.target(name).is_some_and(|(target, stub)| target.load(Ordering::Acquire) == jumps::waiting_target(stub))
    }

    /// Sends all later calls of a function to `address`. A name without a stub is passed over.
    pub fn redirect(&self, name: &[u8], address: usize) {
        if let Some((target, _)) = self.target(name) {
            target.store(address, Ordering::Release);
        }
    }

    /// Links a part, and redirects each function that it defines.
    pub fn load(&self, image: &mut Image) -> Result<(), Error> {
        let scope = self.scope.get().expect("a module is linked before its parts");
        let resolve = self.resolver.get().expect("a module is linked before its parts");
        let mut part = Object::place_part(image, self.tools)?;
        let mut missing = Vec::new();
        let addresses = part.imports.iter().map(|import| {
            let own = scope.get(&import.name).copied();
            let found = own.or(import.binding.fallback().filter(|&address| address != 0));
            let found = if found.is_some() { found } else { resolve(&import.name)? };
            let found = found.or(import.binding.fallback());
            missing.extend((found.is_none() && import.binding != Binding::IfNeeded).then(|| import.name.clone()));
            Ok(found)
        });
        let addresses: Vec<_> = addresses.collect::<Result<_, Error>>()?;
        if !missing.is_empty() {
            return Err(Error::Unresolved(missing));
        }
        part.relocate(&addresses)?;
        let exports = std::mem::take(&mut part.exports);
        let loaded = part.seal(&addresses)?;
        lock(&self.parts).push(loaded);
        exports.iter().for_each(|(declaration, address)| self.redirect(&declaration.name, *address));
        Ok(())
    }
}

/// The trampoline calls this, and then takes the stub's jump again.
pub(super) unsafe extern "C" fn first_call(record: *const Record) {
    // SAFETY: the stub is running, so its module is alive.
    let (stubs, symbol) = unsafe { (&*(*record).stubs, (*record).symbol) };
    keeping_errno(|| stubs.source.get().expect("a stub without a body has a source").supply(stubs, symbol as u32));
}
