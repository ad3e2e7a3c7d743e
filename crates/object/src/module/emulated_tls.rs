//! Emulated thread-locals, in the form that libgcc and compiler-rt share.
//!
//! The symbol of such a global names its control variable: four words that hold the size, the alignment, room for the
//! library, and the address of the initial value or else null.

use limpid_ir::{Const, Constants, GlobalId, GlobalKind, Invalid, Linkage};

use super::variables::Contents;
use super::{ObjectBuilder, symbol_of};
use crate::constant::{self, global_offset};
use crate::format::SectionKind;
use crate::image::{Binding, Definition, SectionFlags, SectionSpec, SymbolType};

pub(super) const CONTROL_SIZE: u64 = 32;

impl ObjectBuilder<'_> {
    pub(super) fn name_control_variables(&mut self) -> Result<(), Invalid> {
        let module = self.module;
        for (id, global) in module.globals.iter().filter(|(_, global)| global.tls.is_some()) {
            if let GlobalKind::Alias(aliasee) = global.kind
                && !matches!(global_offset(Constants::of_module(module), aliasee), Some((it, 0)) if module[it].tls.is_some())
            {
                return Err(self.invalid(id, "an emulated thread-local alias must name a whole thread-local"));
            }
            let symbol = &mut self.image.symbols[symbol_of(id)];
            symbol.name = [b"__emutls_v.", &*symbol.name].concat().into();
            symbol.ty = if global.is_emitted() { SymbolType::Object } else { SymbolType::Unknown };
            // A common symbol holds only zeros, which a control variable does not.
            if global.linkage == Linkage::Common {
                symbol.binding = Binding::Weak;
            }
        }
        Ok(())
    }

    pub(super) fn add_control_variable(
        &mut self,
        id: GlobalId,
        initializer: Const,
        align_log2: u8,
    ) -> Result<(), Invalid> {
        let group = self.group_of(id);
        let mut template = None;
        if !constant::is_zero(Constants::of_module(self.module), initializer) {
            let mut contents = Contents::default();
            self.encode(id, initializer, &mut contents)?;
            let (prefix, spec) = self.image.file_info().standard_section(SectionKind::ReadOnlyWithRel);
            let section = self.image.own_section(prefix, symbol_of(id), SectionSpec { group, ..spec });
            self.image.sections[section].align(align_log2.min(4), 0);
            template = Some(self.image.label(section, 0));
            self.append_contents(id, section, &contents)?;
        }
        // A section that the global names is for thread-local data, which this is not.
        let (prefix, mut spec) = self.image.file_info().standard_section(SectionKind::Data);
        spec.group = group;
        if self.retained[id] {
            spec.flags |= SectionFlags::RETAIN;
        }
        let section = self.image.own_section(prefix, symbol_of(id), spec);
        self.image.sections[section].align(3, 0);
        let size = self.module.types.alloc_size(self.module[id].value_type);
        self.image.sections[section].bytes.extend([size, 1 << align_log2, 0].into_iter().flat_map(u64::to_le_bytes));
        match template {
            Some(template) => self.image.append_pointer(section, template, 0),
            None => self.image.sections[section].grow_to(CONTROL_SIZE, 0),
        }
        self.define(symbol_of(id), Definition::At(section, 0), CONTROL_SIZE)
    }
}
