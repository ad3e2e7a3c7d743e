//! One image's way into memory: it is placed, relocated against its imports, and sealed.

mod jumps;
mod layout;
mod loaded;
mod memory;
mod pages;
mod place;
mod relocate;
mod stubs;

use std::ops::Range;
use std::sync::Arc;

use limpid_object::RelocKind;
use rustc_hash::FxHashMap;

pub(crate) use loaded::Loaded;
pub use memory::{Allocator, Segment};
pub use place::Placement;
pub(crate) use stubs::Resolver;
pub use stubs::{FirstCall, Stubs};

use crate::error::shown;
use crate::tools::Description;
use crate::{Declaration, Error, Name};
use memory::Memory;
use relocate::Addresses;

/// How an import is sought, and what stands in if nothing is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Required,
    /// It is declared, and only code that comes later could use it.
    IfNeeded,
    /// Null will do.
    Weak,
    /// The object has this definition of its own, which another of its dylib may take the place of.
    Preemptible(usize),
    /// The loader has this stand-in for a function of the C library or of libgcc. Only a definition beats it.
    Provided(usize),
}

impl Binding {
    pub fn fallback(self) -> Option<usize> {
        match self {
            Binding::Required | Binding::IfNeeded => None,
            Binding::Weak => Some(0),
            Binding::Preemptible(address) | Binding::Provided(address) => Some(address),
        }
    }
}

pub(crate) struct Import {
    pub name: Name,
    pub binding: Binding,
    got_entry: Option<usize>,
    stub: Option<usize>,
}

/// A field that waits for an import.
struct Fixup {
    address: usize,
    kind: RelocKind,
    import: u32,
    addend: i64,
}

/// An array of pointers to constructors or destructors.
struct Structors {
    is_destructor: bool,
    priority: i32,
    pointers: Range<usize>,
    /// The import that names its comdat. If another module's copy of that wins, these do not run.
    key: Option<u32>,
}

/// An image that has its addresses, and is not yet linked. Nothing in it can run.
#[derive(Default)]
pub struct Object {
    /// `None` if it only names addresses that are elsewhere.
    memory: Option<Memory>,
    got: usize,
    pub(crate) exports: Vec<(Declaration, usize)>,
    pub(crate) imports: Vec<Import>,
    fixups: Vec<Fixup>,
    unwind_tables: Vec<usize>,
    structors: Vec<Structors>,
    /// Each ifunc's pointer and resolver.
    ifuncs: Vec<(usize, usize)>,
    /// The control variables of its thread-locals.
    thread_locals: Vec<usize>,
    /// Its `__dso_handle`, and whether its code can know that.
    handle: usize,
    uses_handle: bool,
    stubs: Option<Arc<Stubs>>,
    /// All that it defines, if it has stubs or its placement asks for that.
    scope: FxHashMap<Name, usize>,
    description: Description,
}

impl Object {
    /// Names for what is in memory already.
    pub fn absolute(symbols: Vec<(Declaration, usize)>) -> Object {
        Object { exports: symbols, ..Object::default() }
    }

    /// Says where the bodies come from that the image left out.
    pub fn set_first_call(&mut self, source: Arc<dyn FirstCall>) {
        self.stubs.iter().for_each(|stubs| drop(stubs.source.set(source.clone())));
    }

    /// The address of all that it defines, local symbols too. It must have no stubs.
    pub fn take_names(&mut self) -> FxHashMap<Name, usize> {
        std::mem::take(&mut self.scope)
    }

    /// Hides the other definitions from all but the object itself.
    pub fn retain_exports(&mut self, is_kept: impl Fn(&Declaration) -> bool) {
        self.exports.retain(|(declaration, _)| is_kept(declaration));
    }

    pub(crate) fn first_call(&self) -> Option<Arc<dyn FirstCall>> {
        self.stubs.as_ref()?.source.get().cloned()
    }

    /// `addresses` has one for each import, or none where nothing needs it.
    pub(crate) fn relocate(&mut self, addresses: &[Option<usize>]) -> Result<(), Error> {
        let Some(memory) = &mut self.memory else { return Ok(()) };
        for (import, address) in self.imports.iter().zip(addresses) {
            if let Some(entry) = import.got_entry {
                memory.at(entry)[..8].copy_from_slice(&address.unwrap_or(0).to_le_bytes());
            }
        }
        for &Fixup { address, kind, import, addend } in &self.fixups {
            let symbol = addresses[import as usize].unwrap_or(0);
            let Import { name, got_entry, stub, .. } = &self.imports[import as usize];
            let at =
                Addresses { field: address, symbol, got: self.got, got_entry: got_entry.unwrap_or(0), stub: *stub };
            relocate::apply(kind, memory.at(address), addend, at).map_err(|_| unfit(kind, name))?;
        }
        Ok(())
    }
}

fn unfit(kind: RelocKind, name: &[u8]) -> Error {
    Error::Unsupported(match shown(name) {
        name if kind.is_thread_local() => format!("in the JIT, assembly cannot name the thread-local '{name}'"),
        name => format!("a relocation of kind {kind:?} cannot reach '{name}': the code must be position-independent"),
    })
}
