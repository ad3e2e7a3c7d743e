//! An engine in the manner of MCJIT. It owns its modules, which the client may change until they are compiled.
//!
//! A module is compiled when one of its names is first needed. If two define a name, others use the first that was
//! compiled, and each uses its own.

use std::sync::{Arc, Mutex, Weak};

use limpid::driver::Job;
use limpid_jit::{
    Allocator, Declaration, DylibId, Error, Name, Object, Pin, Placement, Session, Strength, Tools, UnitId,
};
use rustc_hash::FxHashMap;

use crate::api::core::LLVMDSWarning;
use crate::api::orc::{client_error, symbol_name};
use crate::api::prelude::*;
use crate::api::support::{ADDED_SYMBOLS, open_process};
use crate::api::target_machine::{compile, lower, telling_warnings};
use crate::codegen::machine::Machine;
use crate::ir::{DataLayout, Module, Value};

struct Member {
    module: Module,
    /// Its unit, and all that it defines.
    compiled: Option<(UnitId, FxHashMap<Name, usize>)>,
    /// For its names that another module had, until that was removed.
    inherited: Vec<UnitId>,
}

#[derive(Default)]
struct State {
    members: Vec<Member>,
    mappings: FxHashMap<Vec<u8>, UnitId>,
    /// The code of a module that was taken back stays, as the client may still call it.
    retired: Vec<Pin>,
}

pub struct Engine {
    pub machine: Machine,
    pub layout: DataLayout,
    pub error: Mutex<Option<String>>,
    job: Job,
    pub allocator: Option<Arc<dyn Allocator>>,
    session: Arc<Session>,
    dylib: DylibId,
    /// Never held while the session is called.
    state: Mutex<State>,
}

// SAFETY: the client uses a context on one thread at a time, and so the modules too.
unsafe impl Send for Engine {}
unsafe impl Sync for Engine {}

impl Engine {
    pub fn new(machine: Machine, job: Job, allocator: Option<Arc<dyn Allocator>>) -> Arc<Engine> {
        open_process();
        let session = Arc::new(Session::default());
        let dylib = session.add_dylib(&[], true);
        Arc::new_cyclic(|engine: &Weak<Engine>| {
            let engine = engine.clone();
            let generate =
                move |name: &[u8]| engine.upgrade().map_or(Ok(()), |it| it.generate(name)).map_err(client_error);
            session.add_generator(dylib, Arc::new(generate));
            let layout = machine.data_layout();
            Engine { machine, layout, error: Mutex::default(), job, allocator, session, dylib, state: Mutex::default() }
        })
    }

    pub fn add(&self, module: Module) {
        if module.layout.borrow().text.is_empty() {
            module.layout.replace(self.layout.clone());
        }
        lock(&self.state).members.push(Member { module, compiled: None, inherited: Vec::new() });
    }

    /// Gives a module back to the client. Its names are free again.
    pub fn remove(&self, module: Module) {
        let removed = lock(&self.state).members.extract_if(.., |member| member.module == module).next();
        if let Some(Member { compiled: Some((unit, _)), inherited, .. }) = removed {
            inherited.into_iter().for_each(|unit| self.session.remove(unit));
            let pin = self.session.link(unit).ok().flatten();
            lock(&self.state).retired.extend(pin);
            self.session.remove(unit);
        }
    }

    pub fn modules(&self) -> Vec<Module> {
        lock(&self.state).members.iter().map(|member| member.module).collect()
    }

    /// Modules that are linked from now on take `name` to be at `address`. Zero removes the mapping.
    pub fn map(&self, name: Vec<u8>, address: usize) -> Result<(), String> {
        let old = lock(&self.state).mappings.remove(&name);
        old.inspect(|&unit| self.session.remove(unit));
        if address != 0 {
            let unit = self.define(&name, address)?;
            lock(&self.state).mappings.insert(name, unit);
        }
        Ok(())
    }

    fn define(&self, name: &[u8], address: usize) -> Result<UnitId, String> {
        let declaration = Declaration { name: name.into(), strength: Strength::Strong, is_hidden: false };
        unsafe { self.session.add(self.dylib, Object::absolute(vec![(declaration, address)])) }
            .map_err(|it| it.to_string())
    }

    /// The first definition of `name` that `accepts` takes.
    pub fn find(&self, name: &[u8], accepts: impl Fn(Value) -> bool) -> Option<Value> {
        let plain = name.strip_prefix(limpid_jit::THREAD_LOCAL_PREFIX).unwrap_or(name);
        let verbatim = [&[1], plain].concat();
        let found =
            self.modules().into_iter().filter_map(|module| module.find(plain).or_else(|| module.find(&verbatim)));
        found.filter(|global| !global.is_declaration()).find(|&global| accepts(global))
    }

    fn generate(&self, name: &[u8]) -> Result<(), String> {
        let is_exported = |global: Value| crate::api::orc::declaration_of(global).is_some();
        let added = lock(&ADDED_SYMBOLS).get(name).copied();
        match (self.find(name, is_exported).and_then(Value::module), added) {
            (Some(module), _) => self.export(module, name),
            (None, Some(address)) => self.define(name, address).map(drop),
            (None, None) => Ok(()),
        }
    }

    fn export(&self, module: Module, name: &[u8]) -> Result<(), String> {
        self.compile(module)?;
        let own = self.with_member(module, |member| member.compiled.as_ref()?.1.get(name).copied())?;
        if let Some(address) = own.filter(|_| !self.session.defines(self.dylib, name)) {
            let unit = self.define(name, address)?;
            self.with_member(module, |member| member.inherited.push(unit))?;
            self.link(module).inspect_err(|_| self.session.remove(unit))?;
        }
        Ok(())
    }

    fn with_member<T>(&self, module: Module, work: impl FnOnce(&mut Member) -> T) -> Result<T, String> {
        let mut state = lock(&self.state);
        let member = state.members.iter_mut().find(|member| member.module == module);
        member.map(work).ok_or_else(|| "the module is not this engine's".to_owned())
    }

    fn compile(&self, module: Module) -> Result<UnitId, String> {
        let _one_at_a_time = self.session.exclude_generators();
        if let Some(unit) = self.with_member(module, |member| Some(member.compiled.as_ref()?.0))? {
            return Ok(unit);
        }
        let mut source = guard(|| lower(module))?;
        let tools = Tools { debugger: source.module().debug_units().next().is_some(), perf_map: false };
        let mut compiled = compile(&mut source, &self.job)?;
        telling_warnings(&compiled).for_each(|warning| unsafe { diagnose(module.context, LLVMDSWarning, warning) });
        let placement = Placement { tools, allocator: self.allocator.clone(), keeps_names: true };
        let mut object = Object::place_with(&mut compiled.image, &placement).map_err(|error| error.to_string())?;
        let names = object.take_names();
        object.retain_exports(|it| it.strength != Strength::Strong || !self.session.defines(self.dylib, &it.name));
        let unit = unsafe { self.session.add(self.dylib, object) }.map_err(|error| error.to_string())?;
        self.with_member(module, |member| member.compiled = Some((unit, names)))?;
        Ok(unit)
    }

    pub fn link(&self, module: Module) -> Result<Pin, String> {
        let pin = self.session.link(self.compile(module)?).map_err(|error| error.to_string())?;
        Ok(pin.expect("a member's unit is in the session"))
    }

    fn lookup(&self, name: &[u8]) -> Result<Option<usize>, String> {
        let found = self.session.lookup(self.dylib, name, true).map_err(|error: Error| error.to_string())?;
        Ok(found.map(|(_, address)| address))
    }

    /// Of a mapping, or of anything that a module defines.
    pub fn address_of_name(&self, name: &[u8]) -> Result<Option<usize>, String> {
        match self.find(name, |_| true) {
            _ if self.session.defines(self.dylib, name) => self.lookup(name),
            Some(global) => self.address_of(global),
            None => Ok(None),
        }
    }

    pub fn address_of(&self, global: Value) -> Result<Option<usize>, String> {
        let name = symbol_name(global);
        let is_shared = global.is_declaration() || global.global().linkage.is_weak_for_linker();
        let address = match global.module().filter(|_| !is_shared) {
            Some(module) => {
                self.link(module)?;
                self.with_member(module, |member| member.compiled.as_ref()?.1.get(&*name).copied())?
            }
            None => self.lookup(&name)?.or_else(|| self.session.find_in_libraries(self.dylib, &name)),
        };
        let is_thread_local = global.global().tls.is_some();
        Ok(address.map(|it| if is_thread_local { unsafe { limpid_jit::thread_local_address(it) } } else { it }))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let state = std::mem::take(&mut *lock(&self.state));
        drop(state.retired);
        self.session.clear();
        state.members.into_iter().for_each(|member| member.module.dispose());
    }
}
