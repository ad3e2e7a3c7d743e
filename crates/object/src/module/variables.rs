//! Places each variable and writes its initializer.

use limpid_ir::limits::{MAX_INITIALIZED_DATA, MAX_TYPE_SIZE};
use limpid_ir::{Const, Constant, Constants, GlobalId, Invalid, Linkage, Module, TypeKind, UnnamedAddr};

use super::{ObjectBuilder, symbol_of};
use crate::constant::{self, Base, Field};
use crate::format::{Mergeable, SectionKind};
use crate::image::{Definition, RelocKind, Relocation, SectionFlags, SectionId, SymbolId};

/// An encoded constant.
#[derive(Default)]
pub(super) struct Contents {
    bytes: Vec<u8>,
    fields: Vec<Field>,
}

/// A field that holds the distance between two symbols, which must wait until both have their places.
pub(super) struct Difference {
    owner: GlobalId,
    section: SectionId,
    field: Field,
    plus: SymbolId,
    minus: SymbolId,
}

impl ObjectBuilder<'_> {
    pub(super) fn add_variables(&mut self) -> Result<(), Invalid> {
        let mut contents = Contents::default();
        for (id, global) in self.module.globals.iter().filter(|(_, global)| global.is_emitted()) {
            let Some(initializer) = global.as_variable().and_then(|variable| variable.initializer) else { continue };
            if !self.add_special(id, initializer)? {
                self.add_variable(id, initializer, &mut contents)?;
            }
        }
        Ok(())
    }

    fn add_variable(&mut self, id: GlobalId, initializer: Const, contents: &mut Contents) -> Result<(), Invalid> {
        let module = self.module;
        let global = &self.module[id];
        let size = module.types.alloc_size(global.value_type);
        let align_log2 = self.alignment(id, size);
        if global.tls.is_some() && self.options.platform.emulated_tls {
            return self.add_control_variable(id, initializer, align_log2);
        }
        if global.linkage == Linkage::Common && global.tls.is_none() {
            return self.define(symbol_of(id), Definition::Common { align_log2 }, size.max(1));
        }
        let constant = global.as_variable().is_some_and(|variable| variable.is_constant);
        let zero = constant::is_zero(Constants::of_module(module), initializer);
        let in_zeros = zero && !constant && global.section.is_empty() && !self.options.no_zeros_in_bss;
        if !zero {
            self.encode(id, initializer, contents)?;
        }
        let has_address = !zero && contents.fields.iter().any(|field| field.minus.is_none());
        let kind = match global.tls {
            Some(_) if in_zeros => SectionKind::ThreadBss,
            Some(_) => SectionKind::ThreadData,
            None if in_zeros => SectionKind::Bss,
            None if !constant => SectionKind::Data,
            None if has_address && self.options.position_independent => SectionKind::ReadOnlyWithRel,
            None => SectionKind::ReadOnly,
        };
        let may_merge = kind == SectionKind::ReadOnly
            && !zero
            && contents.fields.is_empty()
            && global.unnamed_addr == UnnamedAddr::Global
            && self.is_ordinary(id);
        let merged = if may_merge { self.mergeable_section(initializer, align_log2) } else { None };
        let section = merged.unwrap_or_else(|| self.section_for_global(id, kind, None));

        if self.image.sections[section].is_zero_fill() {
            if !zero {
                return Err(self.invalid(id, "its section can hold only zeros"));
            }
            if self.image.sections[section].size() + size > MAX_TYPE_SIZE {
                return Err(
                    self.invalid(id, format!("the variables are larger than the limit of {MAX_TYPE_SIZE} bytes"))
                );
            }
        } else {
            self.budget(id, (1 << align_log2) + if zero { size } else { 0 })?;
        }
        let offset = self.image.sections[section].align(align_log2, 0);
        if zero {
            self.image.sections[section].grow_to(offset + size.max(in_zeros.into()), 0);
        } else {
            self.append_contents(id, section, contents)?;
        }
        self.define(symbol_of(id), Definition::At(section, offset), size)
    }

    /// LLVM's "preferred" alignment.
    fn alignment(&self, id: GlobalId, size: u64) -> u8 {
        let global = &self.module[id];
        let natural = self.module.types.align(global.value_type).log2();
        let is_struct = matches!(self.module.types.kind(global.value_type), TypeKind::Struct(_));
        match global.align {
            Some(align) if !global.section.is_empty() => align.log2(),
            Some(align) => align.log2().max(natural),
            None if size > 16 => natural.max(4),
            None if is_struct => natural.max(3),
            None => natural,
        }
    }

    /// The section in which the linker merges equal copies of this constant, if its shape has one.
    fn mergeable_section(&mut self, initializer: Const, align_log2: u8) -> Option<SectionId> {
        let Module { types, constants, .. } = self.module;
        let ty = constants.ty(initializer);
        let align = 1_u64 << align_log2;
        let contents = if let Constant::Data(bytes) = constants.get(initializer)
            && let &TypeKind::Array { element, .. } = types.kind(ty)
            && let Some(bits @ (8 | 16 | 32)) = types.int_bits(element)
            && is_c_string(bytes, bits as usize / 8)
        {
            Mergeable::CString { char_size: bits / 8, align }
        } else {
            match types.alloc_size(ty) {
                size @ (4 | 8 | 16 | 32) if align <= size => Mergeable::Constant { size: size as u32 },
                _ => return None,
            }
        };
        let (name, spec) = self.image.file_info().mergeable_section(contents);
        Some(self.image.section(name, spec))
    }

    /// Books `bytes` of the file before they are allocated.
    pub(super) fn budget(&mut self, id: GlobalId, bytes: u64) -> Result<(), Invalid> {
        self.initialized_bytes += bytes;
        if self.initialized_bytes > MAX_INITIALIZED_DATA {
            let message =
                format!("the code and initialized data are larger than the limit of {MAX_INITIALIZED_DATA} bytes");
            return Err(self.invalid(id, message));
        }
        Ok(())
    }

    pub(super) fn encode(&mut self, id: GlobalId, constant: Const, contents: &mut Contents) -> Result<(), Invalid> {
        let size = self.module.types.alloc_size(self.module.constants.ty(constant));
        self.budget(id, size)?;
        contents.bytes.clear();
        contents.bytes.resize(size as usize, 0);
        contents.fields.clear();
        constant::encode(Constants::of_module(self.module), constant, &mut contents.bytes, &mut contents.fields)
            .map_err(|error| self.invalid(id, error))
    }

    pub(super) fn append_contents(&mut self, id: GlobalId, section: SectionId, it: &Contents) -> Result<(), Invalid> {
        let base = self.image.sections[section].size();
        self.image.sections[section].bytes.extend_from_slice(&it.bytes);
        for field in &it.fields {
            let field = Field { offset: base + field.offset, ..*field };
            let plus = self.base_symbol(field.plus);
            if let Some(minus) = field.minus {
                let minus = self.base_symbol(minus);
                self.differences.push(Difference { owner: id, section, field, plus, minus });
                continue;
            }
            let kind = self.field_relocation(id, field, RelocKind::absolute)?;
            let relocation = Relocation { offset: field.offset, kind, symbol: plus, addend: field.addend };
            self.image.sections[section].relocations.push(relocation);
        }
        Ok(())
    }

    fn field_relocation(
        &self,
        id: GlobalId,
        field: Field,
        of_size: fn(u64) -> Option<RelocKind>,
    ) -> Result<RelocKind, Invalid> {
        let kind = of_size(field.size).filter(|&kind| self.image.has_relocation(kind));
        kind.ok_or_else(|| self.invalid(id, format!("no relocation stores an address in {} bytes", field.size)))
    }

    /// A difference within one section is a number. One from the field's own section is a relative relocation.
    pub(super) fn settle_differences(&mut self) -> Result<(), Invalid> {
        for Difference { owner, section, field, plus, minus } in std::mem::take(&mut self.differences) {
            match (self.image.symbols[plus].definition, self.image.symbols[minus].definition) {
                (_, Definition::At(home, from)) if home == section => {
                    let kind = match field.plus {
                        Base::Plt(_) if field.size == 4 => RelocKind::PltPcRel32,
                        _ => self.field_relocation(owner, field, RelocKind::pc_relative)?,
                    };
                    let symbol =
                        if let Base::Global(global) = field.plus { self.code_symbol(global, kind) } else { plus };
                    let addend = field.addend.wrapping_add(field.offset.wrapping_sub(from) as i64);
                    self.image.sections[section].relocations.push(Relocation {
                        offset: field.offset,
                        kind,
                        symbol,
                        addend,
                    });
                }
                (Definition::At(a, to), Definition::At(b, from))
                    if a == b && !self.image.sections[a].spec.has(SectionFlags::MERGE) =>
                {
                    let distance = field.addend.wrapping_add(to.wrapping_sub(from) as i64).to_le_bytes();
                    let bytes = &mut self.image.sections[section].bytes[field.offset as usize..];
                    bytes[..field.size as usize].copy_from_slice(&distance[..field.size as usize]);
                }
                _ => {
                    return Err(
                        self.invalid(owner, "no relocation can express the distance between two other sections")
                    );
                }
            }
        }
        // The relocations above may have asked for local aliases.
        self.settle_aliases()
    }
}

/// Whether the last unit, and no other, is zero.
fn is_c_string(bytes: &[u8], unit: usize) -> bool {
    let first_zero = match unit {
        1 => memchr::memchr(0, bytes),
        _ => bytes.chunks(unit).position(|unit| unit.iter().all(|&byte| byte == 0)),
    };
    first_zero.is_some_and(|index| (index + 1) * unit == bytes.len())
}
