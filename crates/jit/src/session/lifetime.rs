//! When constructors run, and when a unit's memory goes.
//!
//! Units may use each other in cycles, so counts are not enough. A removed unit is freed together with all that leads
//! to it, if none of that is pinned or still in its dylib.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashSet;

use super::unit::Unit;
use super::{Session, State, UnitId};
use crate::{Arguments, Stubs, lock};

pub(super) struct Node {
    unit: Arc<Unit>,
    /// The units that its code names, and the reverse.
    uses: Vec<UnitId>,
    users: FxHashSet<UnitId>,
    pins: usize,
    is_removed: bool,
}

impl Node {
    pub fn new(unit: Unit) -> Node {
        Node { unit: Arc::new(unit), uses: Vec::new(), users: FxHashSet::default(), pins: 0, is_removed: false }
    }
}

/// Keeps a unit and all that it uses in memory. Those that a session hands out are of linked units.
pub struct Pin {
    session: Arc<Session>,
    pub(super) unit: Arc<Unit>,
}

impl State {
    fn node(&mut self, id: UnitId) -> &mut Node {
        self.nodes.get_mut(&id).expect("a unit outlives its pins and its users")
    }

    pub fn is_present(&self, id: UnitId) -> bool {
        self.nodes.get(&id).is_some_and(|node| !node.is_removed)
    }

    pub fn add_use(&mut self, user: UnitId, provider: UnitId) {
        if self.node(provider).users.insert(user) {
            self.node(user).uses.push(provider);
        }
    }

    /// `start` and all that leads to it, if nothing keeps any of them.
    fn garbage(&self, start: UnitId) -> Option<Vec<UnitId>> {
        let is_kept = |id: &UnitId| self.nodes.get(id).is_none_or(|node| !node.is_removed || node.pins > 0);
        let mut found = vec![Some(start).filter(|id| !is_kept(id))?];
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(id) = found.get(next) {
            for user in self.nodes[id].users.iter().filter(|&&user| user != start && seen.insert(user)) {
                found.push(Some(*user).filter(|id| !is_kept(id))?);
            }
            next += 1;
        }
        Some(found)
    }

    /// What `roots` lead to through units that `follows` accepts. A unit comes after those that it uses, but for cycles.
    fn post_order(&self, roots: &[UnitId], follows: impl Fn(&Unit) -> bool) -> Vec<Arc<Unit>> {
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        let mut stack: Vec<(UnitId, bool)> = roots.iter().map(|&root| (root, false)).collect();
        while let Some((id, is_finished)) = stack.pop() {
            let node = &self.nodes[&id];
            if is_finished {
                order.push(node.unit.clone());
            } else if follows(&node.unit) && seen.insert(id) {
                stack.push((id, true));
                stack.extend(node.uses.iter().rev().map(|&provider| (provider, false)));
            }
        }
        order
    }
}

impl Session {
    pub(super) fn pin(self: &Arc<Self>, state: &mut State, id: UnitId) -> Option<Pin> {
        let node = state.nodes.get_mut(&id)?;
        node.pins += 1;
        Some(Pin { session: self.clone(), unit: node.unit.clone() })
    }

    /// Frees a unit's names. Removing it again does nothing.
    pub fn remove(&self, id: UnitId) {
        let mut guard = lock(&self.state);
        let state = &mut *guard;
        let Some(node) = state.nodes.get_mut(&id).filter(|node| !node.is_removed) else { return };
        node.is_removed = true;
        state.dylibs[node.unit.dylib.0].table.remove(id, &node.unit.declarations);
        drop(guard);
        self.collect(id);
    }

    /// Frees a unit if nothing keeps it, and then what only it has kept.
    fn collect(&self, first: UnitId) {
        let mut suspects = vec![first];
        while let Some(suspect) = suspects.pop() {
            let mut state = lock(&self.state);
            let Some(mut garbage) = state.garbage(suspect) else { continue };
            garbage.sort_unstable();
            // While their handlers run, they keep what they use, and no other thread takes them for garbage.
            garbage.iter().for_each(|&id| state.node(id).pins = 1);
            let units = state.post_order(&garbage, |unit| garbage.binary_search(&unit.id).is_ok());
            drop(state);
            // SAFETY: whoever added the units has vouched for their code.
            units.iter().rev().filter_map(|unit| unit.loaded.get()).for_each(|loaded| unsafe { loaded.finalize() });
            let mut state = lock(&self.state);
            for id in garbage {
                for provider in state.nodes.remove(&id).map(|node| node.uses).unwrap_or_default() {
                    if state.nodes.get_mut(&provider).is_some_and(|node| node.users.remove(&id)) {
                        suspects.push(provider);
                    }
                }
            }
        }
    }
}

impl Pin {
    /// Keeps this unit for as long as `user`, which is running, is in memory.
    pub fn keep_for(&self, user: UnitId) {
        lock(&self.session.state).add_use(user, self.unit.id);
    }

    pub fn stubs(&self) -> Option<&Stubs> {
        self.unit.loaded.get()?.stubs.as_deref()
    }

    /// Runs the constructors of the unit and of all that it uses, those first, unless they have run. Their destructors
    /// will run when their memory goes, or at `exit`. As with `dlopen`, one thread at a time runs constructors.
    ///
    /// # Safety
    /// That code is sound, and `arguments` is as `main` would have it.
    pub unsafe fn initialize(&self, arguments: Arguments) {
        let is_pending = |unit: &Unit| !unit.is_initialized.load(Ordering::Acquire);
        if !is_pending(&self.unit) {
            return;
        }
        let units = lock(&self.session.state).post_order(&[self.unit.id], is_pending);
        let loaded = || units.iter().filter_map(|unit| Some((unit, unit.loaded.get()?)));
        let mut _guard = None;
        if loaded().any(|(_, loaded)| loaded.has_structors()) {
            _guard = self.session.initializing.enter();
            for (_, loaded) in loaded().filter(|(unit, _)| !unit.is_initializing.swap(true, Ordering::Relaxed)) {
                unsafe {
                    loaded.schedule_destructors();
                    loaded.run_constructors(arguments);
                }
            }
            // A lookup within a constructor must not tell other threads that this one has ended.
            if _guard.is_none() {
                return;
            }
        }
        units.iter().for_each(|unit| unit.is_initialized.store(true, Ordering::Release));
    }

    /// Runs this unit's constructors or destructors alone, whether or not they have run.
    ///
    /// # Safety
    /// That code is sound.
    pub unsafe fn run_structors(&self, are_destructors: bool) {
        match self.unit.loaded.get() {
            Some(loaded) if are_destructors => unsafe { loaded.run_destructors() },
            Some(loaded) => unsafe { loaded.run_constructors(Arguments::NONE) },
            None => {}
        }
    }
}

impl Clone for Pin {
    fn clone(&self) -> Pin {
        self.session.pin(&mut lock(&self.session.state), self.unit.id).expect("it is pinned")
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut state = lock(&self.session.state);
        let node = state.node(self.unit.id);
        node.pins -= 1;
        if node.pins == 0 && node.is_removed {
            drop(state);
            self.session.collect(self.unit.id);
        }
    }
}
