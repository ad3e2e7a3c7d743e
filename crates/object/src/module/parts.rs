//! For a JIT: functions whose addresses are known before their code is, and that code as an image of its own.

use limpid_ir::{GlobalId, Invalid};
use rustc_hash::FxHashMap;

use super::{ObjectBuilder, symbol_of};
use crate::FunctionCode;
use crate::format::SectionKind;
use crate::image::{Binding, Definition, EntryStub, Image, STUB_SIZE, SectionId, SectionName, SymbolId};

impl<'m> ObjectBuilder<'m> {
    /// A body that is to follow keeps its own alignment.
    pub(super) fn reserve_stub(&mut self, id: GlobalId, section: SectionId, body_align_log2: Option<u8>) {
        let section = &mut self.image.sections[section];
        let entry = section.size();
        let fill = self.image.platform.arch.trap_fill();
        section.grow_to(entry + STUB_SIZE, fill);
        let body = body_align_log2.map(|align_log2| section.align(align_log2, fill) - entry);
        self.image.stubs.push(EntryStub { symbol: symbol_of(id), body });
    }

    /// Defines each of these functions as a stub with no body.
    pub fn add_stubs(&mut self, functions: &[GlobalId]) -> Result<(), Invalid> {
        for &id in functions {
            let section = self.section_for_global(id, SectionKind::Text, None);
            let align_log2 = self.module[id].align.map_or(0, |align| align.log2()).max(STUB_SIZE.ilog2() as u8);
            self.budget(id, 1 << align_log2)?;
            let entry = self.image.sections[section].align(align_log2, self.image.platform.arch.trap_fill());
            self.reserve_stub(id, section, None);
            self.define(symbol_of(id), Definition::At(section, entry), STUB_SIZE)?;
        }
        Ok(())
    }

    /// An image of one function alone, in which all of the module's symbols are global. A builder that makes these
    /// makes nothing else. The cost does not grow with the module.
    ///
    /// The function has no assembly, and takes the address of no other function's block.
    pub fn part(&mut self, id: GlobalId, code: &FunctionCode) -> Result<Image<'m>, Invalid> {
        self.add_function(id, code)?;
        let symbols = std::mem::take(&mut self.image.symbols);
        let groups = std::mem::take(&mut self.image.groups);
        let mut sections = std::mem::replace(&mut self.image, Image::empty(self.options.platform)).sections;
        (self.image.symbols, self.image.groups) = (symbols, groups);

        let mut part = Image::empty(self.options.platform);
        let mut copies = FxHashMap::default();
        self.copy_symbol(symbol_of(id), &mut part, &mut copies);
        for section in sections.values_mut() {
            section.spec.group = None;
            section.spec.linked_to = None;
            if let SectionName::PerSymbol(prefix, _) = section.name {
                section.name = SectionName::Plain(prefix.as_bytes().into());
            }
            for relocation in &mut section.relocations {
                relocation.symbol = self.copy_symbol(relocation.symbol, &mut part, &mut copies);
            }
        }
        part.sections = sections;
        part.resolve_aliases().map_err(|_| self.invalid(id, "an alias leads to itself"))?;

        self.image.symbols[symbol_of(id)].definition = Definition::Undefined;
        self.common_sections = Default::default();
        self.block_labels.clear();
        self.type_pointers.clear();
        self.personality_pointers.clear();
        self.eh_frame = Default::default();
        Ok(part)
    }

    fn copy_symbol(&self, id: SymbolId, part: &mut Image<'m>, copies: &mut FxHashMap<SymbolId, SymbolId>) -> SymbolId {
        if let Some(&copy) = copies.get(&id) {
            return copy;
        }
        let mut symbol = self.image.symbols[id].clone();
        if symbol.is_local() && (id.as_u32() as usize) < self.module.globals.len() {
            symbol.binding = Binding::Global;
        }
        let copy = part.symbols.push(symbol);
        copies.insert(id, copy);
        if let Definition::Alias(target, offset) = part.symbols[copy].definition {
            part.symbols[copy].definition = Definition::Alias(self.copy_symbol(target, part, copies), offset);
        }
        copy
    }
}
