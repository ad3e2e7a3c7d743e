//! An object that can run. Dropping it takes it out of the process.

use std::sync::Arc;

use super::memory::Memory;
use super::{Binding, Object, Stubs};
use crate::runtime::{self, Arguments, ThreadExits};
use crate::system::process;
use crate::tools::Announcement;
use crate::{Error, lock};

pub struct Loaded {
    pub stubs: Option<Arc<Stubs>>,
    /// In the order of their priorities. Destructors run backwards.
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    ifuncs: Vec<(usize, usize)>,
    unwind_tables: Vec<usize>,
    thread_locals: Vec<usize>,
    handle: usize,
    /// Only if the code can register anything under the handle.
    thread_exits: Option<ThreadExits>,
    _announcement: Announcement,
    _memory: Option<Memory>,
}

impl Object {
    /// Follows [`Object::relocate`], with the same addresses.
    pub(crate) fn seal(mut self, addresses: &[Option<usize>]) -> Result<Loaded, Error> {
        let mut constructors = Vec::new();
        let mut destructors = Vec::new();
        if let Some(memory) = &mut self.memory {
            let is_preempted = |key: u32| match self.imports[key as usize].binding {
                Binding::Preemptible(own) => addresses[key as usize] != Some(own),
                _ => false,
            };
            for array in self.structors.iter().filter(|array| !array.key.is_some_and(is_preempted)) {
                let (pointers, _) = memory.at(array.pointers.start)[..array.pointers.len()].as_chunks();
                let list = if array.is_destructor { &mut destructors } else { &mut constructors };
                list.extend(pointers.iter().copied().map(usize::from_le_bytes).filter(|&function| function != 0));
            }
            memory.seal()?;
        }
        if let Some(stubs) = &self.stubs {
            let bound = self.imports.iter().zip(addresses);
            self.scope.extend(bound.filter_map(|(import, address)| Some((import.name.clone(), (*address)?))));
            stubs.scope.get_or_init(|| self.scope);
        }
        // SAFETY: each table is whole, and stays until it is deregistered.
        self.unwind_tables.iter().for_each(|&table| unsafe { process::__register_frame(table) });
        Ok(Loaded {
            stubs: self.stubs,
            constructors,
            destructors,
            ifuncs: self.ifuncs,
            unwind_tables: self.unwind_tables,
            thread_locals: self.thread_locals,
            handle: self.handle,
            thread_exits: self.uses_handle.then(|| ThreadExits::new(self.handle)),
            _announcement: self.description.announce(),
            _memory: self.memory,
        })
    }
}

// Each of these runs the module's code, which whoever added it has vouched for, once all that it uses is linked.
impl Loaded {
    pub unsafe fn resolve_ifuncs(&self) {
        for &(pointer, resolver) in &self.ifuncs {
            unsafe { (pointer as *mut usize).write(process::resolve_ifunc(resolver)) };
        }
    }

    pub fn has_structors(&self) -> bool {
        !self.constructors.is_empty() || !self.destructors.is_empty()
    }

    pub unsafe fn run_constructors(&self, arguments: Arguments) {
        self.constructors.iter().for_each(|&function| unsafe { arguments.call(function) });
    }

    pub unsafe fn run_destructors(&self) {
        self.destructors.iter().rev().for_each(|&function| unsafe { Arguments::NONE.call(function) });
    }

    /// Has the destructors run at `exit` or at [`Self::finalize`], after all that is registered later.
    pub unsafe fn schedule_destructors(&self) {
        for &function in &self.destructors {
            unsafe { process::__cxa_atexit(function, 0, self.handle) };
        }
    }

    /// Runs what was registered for the module's end.
    pub unsafe fn finalize(&self) {
        if let Some(exits) = &self.thread_exits {
            unsafe { exits.run_and_close() };
        }
        if self.thread_exits.is_some() || !self.destructors.is_empty() {
            unsafe { process::__cxa_finalize(self.handle) };
        }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.stubs.iter().for_each(|stubs| lock(&stubs.parts).clear());
        // SAFETY: the pages are still mapped, and nothing runs in them.
        unsafe {
            self.unwind_tables.iter().for_each(|&table| process::__deregister_frame(table));
            runtime::free_thread_locals(&self.thread_locals);
        }
    }
}
