//! Finds names, and links all that a unit reaches.
//!
//! First each of those units is placed and has its imports found, on the caller's thread and beside other lookups. That
//! changes nothing that a later attempt could trip over. Only when all is found are they linked, in one step.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::table::Definition;
use super::unit::{Stage, Unit};
use super::{DylibId, Pin, Session, UnitId};
use crate::load::{Binding, Resolver};
use crate::{Arguments, Error, Name, lock, runtime};

/// The units that a link has come upon, in that order. They stay for as long as it lasts.
#[derive(Default)]
struct Reached {
    pins: Vec<Pin>,
    positions: FxHashMap<UnitId, usize>,
}

impl Reached {
    fn unit(&self, id: UnitId) -> &Arc<Unit> {
        &self.pins[self.positions[&id]].unit
    }
}

/// What one unit's imports are to be.
struct Plan {
    unit: Arc<Unit>,
    addresses: Vec<Option<usize>>,
    providers: Vec<UnitId>,
    /// Where each of its own weak names leads.
    preemptions: Vec<(Name, Definition)>,
}

impl Session {
    /// Links the definition of `name` in this dylib, and gives its address.
    pub fn lookup(
        self: &Arc<Self>,
        dylib: DylibId,
        name: &[u8],
        sees_hidden: bool,
    ) -> Result<Option<(Pin, usize)>, Error> {
        let mut reached = Reached::default();
        let Some(definition) = self.find_or_generate(dylib, name, sees_hidden, &mut reached)? else { return Ok(None) };
        self.link_reached(&mut reached)?;
        let pin = reached.pins.swap_remove(0);
        Ok(pin.unit.address(definition.index).map(|address| (pin, address)))
    }

    /// Seeks a name where a dylib's units do after all dylibs.
    pub fn find_in_libraries(&self, dylib: DylibId, name: &[u8]) -> Option<usize> {
        let state = lock(&self.state);
        let libraries = state.dylibs[dylib.0].libraries.clone();
        let searches_process = state.dylibs[dylib.0].searches_process;
        drop(state);
        runtime::find_in_libraries(name, &libraries, searches_process)
    }

    /// Links a unit. `None` if it is removed.
    pub fn link(self: &Arc<Self>, unit: UnitId) -> Result<Option<Pin>, Error> {
        let mut state = lock(&self.state);
        // One that is removed may be running its destructors.
        let Some(pin) = state.is_present(unit).then(|| self.pin(&mut state, unit)).flatten() else { return Ok(None) };
        drop(state);
        let mut reached = Reached { pins: vec![pin], positions: FxHashMap::from_iter([(unit, 0)]) };
        self.link_reached(&mut reached)?;
        Ok(Some(reached.pins.swap_remove(0)))
    }

    fn find(
        self: &Arc<Self>,
        dylib: DylibId,
        name: &[u8],
        sees_hidden: bool,
        reached: &mut Reached,
    ) -> Option<Definition> {
        let mut state = lock(&self.state);
        let definition = state.dylibs[dylib.0].table.find(name, sees_hidden)?;
        reached.positions.entry(definition.unit).or_insert_with(|| {
            reached.pins.push(self.pin(&mut state, definition.unit).expect("a unit outlives its names"));
            reached.pins.len() - 1
        });
        Some(definition)
    }

    fn find_or_generate(
        self: &Arc<Self>,
        dylib: DylibId,
        name: &[u8],
        sees_hidden: bool,
        reached: &mut Reached,
    ) -> Result<Option<Definition>, Error> {
        if let Some(definition) = self.find(dylib, name, sees_hidden, reached) {
            return Ok(Some(definition));
        }
        let generators = lock(&self.state).dylibs[dylib.0].generators.clone();
        if generators.is_empty() {
            return Ok(None);
        }
        let _guard = self.generating.enter();
        for generator in generators {
            if !self.defines(dylib, name) {
                generator(name)?;
            }
        }
        Ok(self.find(dylib, name, sees_hidden, reached))
    }

    /// The first definition in the dylibs that a unit of `home` searches.
    fn find_import(
        self: &Arc<Self>,
        home: DylibId,
        name: &[u8],
        binding: Binding,
        reached: &mut Reached,
    ) -> Result<Option<Definition>, Error> {
        if let Binding::Preemptible(_) = binding {
            return Ok(self.find(home, name, true, reached));
        }
        let others = lock(&self.state).dylibs[home.0].link_order.clone();
        for &dylib in std::iter::once(&home).chain(&*others) {
            let found = match binding {
                Binding::Provided(_) => self.find(dylib, name, dylib == home, reached),
                _ => self.find_or_generate(dylib, name, dylib == home, reached)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// `None` if another thread has linked the unit meanwhile.
    fn plan(
        self: &Arc<Self>,
        unit: Arc<Unit>,
        reached: &mut Reached,
        missing: &mut Vec<Name>,
    ) -> Result<Option<Plan>, Error> {
        unit.place()?;
        let (imports, first_call): (Vec<_>, _) = match &*lock(&unit.stage) {
            Stage::Placed(object) => {
                (object.imports.iter().map(|it| (it.name.clone(), it.binding)).collect(), object.first_call())
            }
            Stage::Failed(error) => return Err(error.clone()),
            _ => return Ok(None),
        };
        let mut plan = Plan { unit, addresses: Vec::new(), providers: Vec::new(), preemptions: Vec::new() };
        for (name, binding) in imports {
            let mut address = None;
            if let Some(definition) = self.find_import(plan.unit.dylib, &name, binding, reached)? {
                let provider = reached.unit(definition.unit);
                provider.place()?;
                address = provider.address(definition.index);
                if address.is_some() {
                    plan.providers.extend((definition.unit != plan.unit.id).then_some(definition.unit));
                    if let Binding::Preemptible(_) = binding {
                        plan.preemptions.push((name.clone(), definition));
                    }
                }
            } else if matches!(binding, Binding::Required | Binding::IfNeeded | Binding::Weak) {
                address = self.find_in_libraries(plan.unit.dylib, &name);
            }
            address = address.or(binding.fallback());
            let is_needed = || binding == Binding::Required || first_call.as_ref().is_some_and(|it| it.needs(&name));
            if address.is_none() && is_needed() {
                missing.push(name);
            }
            plan.addresses.push(address);
        }
        Ok(Some(plan))
    }

    fn link_reached(self: &Arc<Self>, reached: &mut Reached) -> Result<(), Error> {
        if reached.pins[0].unit.is_ready.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut plans = Vec::new();
        let mut missing = Vec::new();
        let mut next = 0;
        while let Some(unit) = reached.pins.get(next).map(|pin| pin.unit.clone()) {
            plans.extend(self.plan(unit, reached, &mut missing)?);
            next += 1;
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            missing.dedup();
            return Err(Error::Unresolved(missing));
        }
        let guard = lock(&self.linking);
        // Another thread's link may have failed for good meanwhile, or have done some of this one's.
        for pin in &reached.pins {
            if let Stage::Failed(error) = &*lock(&pin.unit.stage) {
                return Err(error.clone());
            }
        }
        plans.retain(|plan| !plan.unit.is_ready.load(Ordering::Relaxed));
        for plan in &plans {
            if let Stage::Placed(object) = &mut *lock(&plan.unit.stage) {
                object.relocate(&plan.addresses)?;
            }
        }
        if !self.bind(&plans) {
            drop(guard);
            return self.link_reached(reached);
        }
        if let Err(error) = plans.iter().try_for_each(|plan| self.seal(plan)) {
            plans.iter().for_each(|plan| *lock(&plan.unit.stage) = Stage::Failed(error.clone()));
            return Err(error);
        }
        // SAFETY: whoever added the units has vouched for their code.
        plans.iter().rev().filter_map(|plan| plan.unit.loaded.get()).for_each(|it| unsafe { it.resolve_ifuncs() });
        plans.iter().for_each(|plan| plan.unit.is_ready.store(true, Ordering::Release));
        Ok(())
    }

    /// Records who uses whom, and which definition each weak name has. False if another thread has changed one of those.
    fn bind(&self, plans: &[Plan]) -> bool {
        let mut state = lock(&self.state);
        let is_stale = |plan: &Plan| {
            let table = &state.dylibs[plan.unit.dylib.0].table;
            plan.preemptions.iter().any(|(name, planned)| table.find(name, true).is_some_and(|now| now != *planned))
        };
        if plans.iter().any(is_stale) {
            return false;
        }
        for Plan { unit, providers, preemptions, .. } in plans {
            providers.iter().for_each(|&provider| state.add_use(unit.id, provider));
            let table = &mut state.dylibs[unit.dylib.0].table;
            preemptions.iter().for_each(|(name, definition)| table.bind(unit.id, name, *definition));
        }
        true
    }

    fn seal(self: &Arc<Self>, plan: &Plan) -> Result<(), Error> {
        if let Stage::Placed(object) = std::mem::replace(&mut *lock(&plan.unit.stage), Stage::Linked) {
            let loaded = object.seal(&plan.addresses)?;
            if let Some(stubs) = &loaded.stubs {
                stubs.resolver.get_or_init(|| self.resolver_for(&plan.unit));
            }
            plan.unit.loaded.get_or_init(|| loaded);
        }
        Ok(())
    }

    fn resolver_for(self: &Arc<Self>, unit: &Unit) -> Resolver {
        let (session, dylib, user) = (Arc::downgrade(self), unit.dylib, unit.id);
        Box::new(move |name| {
            let Some(session) = session.upgrade() else { return Ok(runtime::find_in_libraries(name, &[], true)) };
            let Some((pin, address)) = session.lookup(dylib, name, true)? else {
                return Ok(session.find_in_libraries(dylib, name));
            };
            pin.keep_for(user);
            // SAFETY: whoever added the units has vouched for their code.
            unsafe { pin.initialize(Arguments::NONE) };
            Ok(Some(address))
        })
    }
}
