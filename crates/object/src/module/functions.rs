//! Places one compiled function: its code, its read-only data, and what an unwinder needs.

use limpid_ir::{AttrKind, Const, Constants, FunctionDecl, GlobalId, Invalid};

use super::{ObjectBuilder, symbol_of};
use crate::constant::global_offset;
use crate::format::SectionKind;
use crate::image::{
    Binding, CodeRange, Definition, EhInfo, Group, RelocKind, Relocation, SectionId, SectionSpec, Symbol, SymbolId,
    SymbolType, Visibility,
};
use crate::{FunctionCode, Reloc, Target};

/// Personalities that do nothing in a function without landing pads, which then needs no table.
const PASSIVE_PERSONALITIES: [&[u8]; 4] =
    [b"__gxx_personality_v0", b"__gcc_personality_v0", b"__objc_personality_v0", b"rust_eh_personality"];

/// Where a function's code went.
#[derive(Clone, Copy, Debug)]
pub struct PlacedFunction {
    pub section: SectionId,
    /// Of the first byte of [`FunctionCode::bytes`].
    pub offset: u64,
    /// A label at `offset`.
    pub start: SymbolId,
    pub size: u32,
}

/// The labels that one [`FunctionCode`]'s targets stand for.
pub(super) struct Labels {
    pub code: SymbolId,
    pub data: SymbolId,
    pub sections: Vec<SymbolId>,
}

impl ObjectBuilder<'_> {
    pub fn add_function(&mut self, id: GlobalId, code: &FunctionCode) -> Result<PlacedFunction, Invalid> {
        let global = &self.module[id];
        let decl = self.module.function(id);
        let section = self.section_for_global(id, SectionKind::Text, code.associated);
        if self.image.sections[section].is_zero_fill() {
            return Err(self.invalid(id, "a function cannot be in a section of zeros"));
        }
        self.budget(id, code.total_size() as u64)?;
        self.has_executable_stack |= code.makes_trampoline;
        let align_log2 = code.align_log2.max(global.align.map_or(0, |align| align.log2()));
        if align_log2 > 12 {
            self.budget(id, 1 << align_log2)?;
        }
        let fill = self.image.platform.arch.trap_fill();
        self.image.sections[section].align(align_log2, fill);
        self.add_leading_data(id, section, decl.prefix)?;
        if let Some(words) = code.signature {
            let section = &mut self.image.sections[section];
            if decl.prefix.is_none() {
                // The entry keeps its alignment.
                section.grow_to(section.size() + (1u64 << align_log2).saturating_sub(8), fill);
            }
            section.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        }
        let entry = self.image.sections[section].size();
        if self.options.entry_stubs {
            self.reserve_stub(id, section, Some(code.align_log2));
        }
        self.add_leading_data(id, section, decl.prologue)?;

        let offset = self.image.sections[section].size();
        // Even a function with no code has an address of its own.
        let size = self.image.platform.arch.min_instruction_size().max(code.bytes.len() as u64);
        self.image.sections[section].bytes.extend_from_slice(&code.bytes);
        self.image.sections[section].grow_to(offset + size, fill);
        self.define(symbol_of(id), Definition::At(section, entry), offset + size - entry)?;
        let placed = PlacedFunction { section, offset, start: self.image.label(section, offset), size: size as u32 };
        for &(block, at) in &code.block_addresses {
            let label = self.block_label(id, block);
            self.image.symbols[label].definition = Definition::At(section, offset + u64::from(at));
        }
        self.link(Some(id), placed, code)?;

        let attrs = self.module.attributes.list(decl.attrs).function();
        let unwinds = attrs.has(AttrKind::UWTable) || !attrs.has(AttrKind::NoUnwind) || decl.personality.is_some();
        let has_frame = unwinds || self.has_debug_info;
        let eh_info = self.add_lsda(id, decl, placed, code)?;
        if self.options.assembly {
            let cfi = has_frame.then(|| code.cfi.clone());
            self.image.code_ranges.push(CodeRange { section, start: offset, end: offset + size, cfi, eh_info });
        } else if has_frame {
            self.eh_frame.add(&mut self.image, placed.start, placed.size, &code.cfi, eh_info);
        }
        Ok(placed)
    }

    fn add_leading_data(&mut self, id: GlobalId, section: SectionId, data: Option<Const>) -> Result<(), Invalid> {
        let Some(constant) = data else { return Ok(()) };
        let mut contents = Default::default();
        self.encode(id, constant, &mut contents)?;
        self.append_contents(id, section, &contents)
    }

    /// Adds all that comes with code that is already placed: its data, other sections, symbols and relocations.
    pub(super) fn link(
        &mut self,
        function: Option<GlobalId>,
        placed: PlacedFunction,
        code: &FunctionCode,
    ) -> Result<(), Invalid> {
        let mut labels = Labels { code: placed.start, data: placed.start, sections: Vec::new() };
        let mut data_place = None;
        if !code.data.is_empty() {
            let is_address = |reloc: &Reloc| reloc.kind == RelocKind::Abs64;
            let relocated = self.options.position_independent && code.data_relocs.iter().any(is_address);
            let kind = if relocated { SectionKind::ReadOnlyWithRel } else { SectionKind::ReadOnly };
            let section = match function {
                Some(function) if self.options.function_sections || !code.data_relocs.is_empty() => {
                    self.companion_section(function, placed.section, kind)
                }
                _ => self.common_section(kind),
            };
            let offset = self.image.sections[section].align(code.data_align_log2, 0);
            self.image.sections[section].bytes.extend_from_slice(&code.data);
            labels.data = self.image.label(section, offset);
            data_place = Some((section, offset));
        }
        if !code.sections.is_empty() || !code.symbols.is_empty() {
            self.add_assembled(code, placed.section, &mut labels)?;
        }
        if let Some((section, offset)) = data_place {
            self.add_relocations(section, offset, &code.data_relocs, code, &labels);
        }
        self.add_relocations(placed.section, placed.offset, &code.relocs, code, &labels);
        Ok(())
    }

    pub(super) fn add_relocations(
        &mut self,
        section: SectionId,
        base: u64,
        relocs: &[Reloc],
        code: &FunctionCode,
        labels: &Labels,
    ) {
        let mut relocations = std::mem::take(&mut self.image.sections[section].relocations);
        relocations.extend(relocs.iter().map(|reloc| Relocation {
            offset: base + u64::from(reloc.offset),
            kind: reloc.kind,
            symbol: self.target_symbol(reloc.target, reloc.kind, code, labels),
            addend: reloc.addend,
        }));
        self.image.sections[section].relocations = relocations;
    }

    #[inline]
    pub(super) fn target_symbol(
        &mut self,
        target: Target,
        kind: RelocKind,
        code: &FunctionCode,
        labels: &Labels,
    ) -> SymbolId {
        match target {
            Target::Global(global) => self.code_symbol(global, kind),
            Target::External(name) => {
                let symbol = self.symbol_named(code.name(name));
                if kind.is_thread_local() {
                    self.image.symbols[symbol].ty = SymbolType::ThreadLocal;
                }
                symbol
            }
            Target::Data => labels.data,
            Target::Code => labels.code,
            Target::BlockAddress(function, block) => self.block_label(function, block),
            Target::Section(index, 0) => labels.sections[index as usize],
            Target::Section(index, offset) => {
                let definition = Definition::Alias(labels.sections[index as usize], offset.into());
                self.image.symbols.push(Symbol { definition, ..Symbol::temporary() })
            }
        }
    }

    fn add_lsda(
        &mut self,
        id: GlobalId,
        decl: &FunctionDecl,
        placed: PlacedFunction,
        code: &FunctionCode,
    ) -> Result<Option<EhInfo>, Invalid> {
        let has_pads = !code.exceptions.call_sites.is_empty();
        let personality = decl.personality.and_then(|it| global_offset(Constants::of_module(self.module), it));
        let personality = match personality {
            Some((it, _)) if has_pads || !PASSIVE_PERSONALITIES.contains(&self.module.name(it)) => it,
            None if has_pads => {
                return Err(self.invalid(id, "a function with a landing pad needs a personality function"));
            }
            _ => return Ok(None),
        };
        let types: Vec<_> = code.exceptions.types().iter().map(|it| it.map(|it| self.type_pointer(it))).collect();
        let section = self.companion_section(id, placed.section, SectionKind::ExceptionTable);
        let lsda = self.lsda_writer.add(&mut self.image, section, &code.exceptions, placed.size, &types);
        Ok(Some(EhInfo { personality: self.personality_pointer(personality), lsda }))
    }

    fn type_pointer(&mut self, type_info: GlobalId) -> SymbolId {
        if let Some(&pointer) = self.type_pointers.get(&type_info) {
            return pointer;
        }
        let section = self.common_section(SectionKind::ReadOnlyWithRel);
        let offset = self.image.sections[section].align(3, 0);
        self.image.append_pointer(section, symbol_of(type_info), 0);
        *self.type_pointers.entry(type_info).or_insert(self.image.label(section, offset))
    }

    /// `DW.ref.NAME`, which all objects of a program share so that the linker can merge their CIEs.
    fn personality_pointer(&mut self, personality: GlobalId) -> SymbolId {
        if self.module[personality].linkage.is_local() {
            return self.type_pointer(personality);
        }
        *self.personality_pointers.entry(personality).or_insert_with(|| {
            let image = &mut self.image;
            let name = [b"DW.ref.", &*image.symbols[symbol_of(personality)].name].concat();
            let pointer = image.symbols.push(Symbol {
                binding: Binding::Weak,
                ty: SymbolType::Object,
                visibility: Visibility::Hidden,
                size: 8,
                ..Symbol::external(name)
            });
            let group = Some(image.groups.push(Group { signature: pointer, is_comdat: true }));
            let (prefix, spec) = image.file_info().standard_section(SectionKind::Data);
            let section = image.own_section(prefix, pointer, SectionSpec { group, ..spec });
            image.symbols[pointer].definition = Definition::At(section, image.sections[section].align(3, 0));
            image.append_pointer(section, symbol_of(personality), 0);
            pointer
        })
    }
}
