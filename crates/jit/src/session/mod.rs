//! The symbol tables, and the life of what they name. The model is that of LLVM's ORC.
//!
//! A *dylib* is a table of names, with a search order for its imports. A *unit* is what is added and removed as one.
//! Looking a name up compiles and links its unit and all that this reaches. Removing a unit frees its names at once, and
//! its memory when no [`Pin`] and no remaining unit leads to it.
//!
//! The state's lock is never held while the client's code runs, which includes dropping a unit.

mod lifetime;
mod link;
mod reentrant;
mod table;
mod unit;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

pub use lifetime::Pin;
pub use reentrant::ReentrantLock;
pub use table::{Declaration, Strength};
pub use unit::Materializer;

use crate::{Error, Library, Object, lock};
use lifetime::Node;
use table::Table;
use unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DylibId(usize);

/// Never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(u64);

/// Hears of a name that its dylib lacks, and may define it. Generators run one at a time.
pub type Generator = Arc<dyn Fn(&[u8]) -> Result<(), Error> + Send + Sync>;

#[derive(Default)]
struct Dylib {
    table: Table,
    generators: Vec<Generator>,
    /// After itself, a dylib's units search these, then the libraries, and then perhaps the process.
    link_order: Arc<[DylibId]>,
    libraries: Arc<[Library]>,
    searches_process: bool,
}

#[derive(Default)]
struct State {
    dylibs: Vec<Dylib>,
    nodes: FxHashMap<UnitId, Node>,
}

#[derive(Default)]
pub struct Session {
    state: Mutex<State>,
    next_unit: AtomicU64,
    /// Held from the first relocation of a set of units until all of them are ready.
    linking: Mutex<()>,
    generating: ReentrantLock,
    initializing: ReentrantLock,
}

impl Session {
    pub fn add_dylib(&self, link_order: &[DylibId], searches_process: bool) -> DylibId {
        let dylibs = &mut lock(&self.state).dylibs;
        dylibs.push(Dylib { link_order: link_order.into(), searches_process, ..Dylib::default() });
        DylibId(dylibs.len() - 1)
    }

    pub fn add_generator(&self, dylib: DylibId, generator: Generator) {
        lock(&self.state).dylibs[dylib.0].generators.push(generator);
    }

    pub fn add_library(&self, dylib: DylibId, library: Library) {
        let libraries = &mut lock(&self.state).dylibs[dylib.0].libraries;
        *libraries = libraries.iter().copied().chain([library]).collect();
    }

    /// # Safety
    /// Linking runs the object's ifunc resolvers, and removing it runs the handlers that it has registered.
    pub unsafe fn add(&self, dylib: DylibId, object: Object) -> Result<UnitId, Error> {
        self.insert(Unit::placed(self.new_id(), dylib, object))
    }

    /// Adds names whose object is made when one of them is first needed.
    ///
    /// # Safety
    /// As for [`Session::add`].
    pub unsafe fn add_deferred(
        &self,
        dylib: DylibId,
        declarations: Vec<Declaration>,
        materializer: Materializer,
    ) -> Result<UnitId, Error> {
        self.insert(Unit::deferred(self.new_id(), dylib, declarations, materializer))
    }

    fn new_id(&self) -> UnitId {
        UnitId(self.next_unit.fetch_add(1, Ordering::Relaxed))
    }

    fn insert(&self, unit: Unit) -> Result<UnitId, Error> {
        let id = unit.id;
        let mut state = lock(&self.state);
        state.dylibs[unit.dylib.0].table.insert(id, &unit.declarations)?;
        state.nodes.insert(id, Node::new(unit));
        Ok(id)
    }

    /// Whether a dylib's table has this name, with no generator asked.
    pub fn defines(&self, dylib: DylibId, name: &[u8]) -> bool {
        lock(&self.state).dylibs[dylib.0].table.find(name, true).is_some()
    }

    /// Keeps other threads' generators from running while the result lives.
    pub fn exclude_generators(&self) -> impl Sized {
        self.generating.enter()
    }

    /// Removes every unit, the latest first, and every generator.
    pub fn clear(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        let mut units: Vec<UnitId> = state.nodes.keys().copied().collect();
        let generators: Vec<_> = state.dylibs.iter_mut().map(|it| std::mem::take(&mut it.generators)).collect();
        drop(state);
        units.sort_unstable();
        units.into_iter().rev().for_each(|unit| self.remove(unit));
        drop(generators);
    }
}
