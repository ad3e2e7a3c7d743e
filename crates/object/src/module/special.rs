//! The variables that are orders to the back end: `llvm.used`, and the lists of constructors and destructors.

use limpid_ir::{Const, Constant, Constants, GlobalId, Invalid, Linkage};

use super::{ObjectBuilder, symbol_of};
use crate::constant::global_offset;
use crate::format::Structor;
use crate::image::SectionSpec;

/// The priority that runs last, and has the section without a number.
const DEFAULT_PRIORITY: u64 = 65535;

impl<'m> ObjectBuilder<'m> {
    fn members(&self, constant: Const) -> &'m [Const] {
        if let Constant::Aggregate(members) = self.module.constants.get(constant) { members } else { &[] }
    }

    fn named_global(&self, constant: Const) -> Option<GlobalId> {
        global_offset(Constants::of_module(self.module), constant).map(|(global, _)| global)
    }

    pub(super) fn find_retained(&mut self) {
        let module = self.module;
        let is_list = |id: &GlobalId| module[*id].linkage == Linkage::Appending && module.name(*id) == b"llvm.used";
        let list = module.globals.keys().find(is_list).and_then(|id| module[id].as_variable()?.initializer);
        for &member in list.map_or(&[][..], |list| self.members(list)) {
            if let Some(global) = self.named_global(member) {
                self.retained[global] = true;
            }
        }
    }

    /// Returns whether the variable is special, and has been dealt with.
    pub(super) fn add_special(&mut self, id: GlobalId, initializer: Const) -> Result<bool, Invalid> {
        let global = &self.module[id];
        match self.module.name(id) {
            _ if self.module.text(global.section) == b"llvm.metadata" => {}
            _ if global.linkage != Linkage::Appending => return Ok(false),
            b"llvm.used" | b"llvm.compiler.used" => {}
            b"llvm.global_ctors" => self.add_structors(initializer, Structor::Constructor),
            b"llvm.global_dtors" => self.add_structors(initializer, Structor::Destructor),
            _ => return Err(self.invalid(id, "only LLVM's own lists can have appending linkage in an object file")),
        }
        Ok(true)
    }

    fn add_structors(&mut self, list: Const, structor: Structor) {
        for &entry in self.members(list) {
            let &[priority, function, ref key @ ..] = self.members(entry) else { break };
            let Some(function) = self.named_global(function) else { break };
            // An entry with a key runs only if the linker keeps this module's copy of the key.
            let key = key.first().and_then(|&key| self.named_global(key));
            if key.is_some_and(|key| !self.module[key].is_emitted()) {
                continue;
            }
            let priority = self.module.constants.as_int(priority).filter(|&priority| priority < DEFAULT_PRIORITY);
            let (name, spec) = self.image.file_info().structor_section(structor, priority);
            let group = key.and_then(|key| self.group_of(key));
            let section = self.image.section(name.into_bytes(), SectionSpec { group, ..spec });
            self.image.sections[section].align(3, 0);
            self.image.append_pointer(section, symbol_of(function), 0);
        }
    }
}
