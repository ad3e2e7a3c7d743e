//! Adds the symbols that assembly defined or described. Versions and weak references wait for the module's end, since
//! they depend on what it defines and uses.

use limpid_ir::Invalid;
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ObjectBuilder;
use super::functions::Labels;
use crate::image::{Binding, Definition, SectionId, Symbol, SymbolId};
use crate::{AsmBinding, AsmRole, AsmSymbol, AsmSymbolKind, AsmVisibility, FunctionCode, Target};

struct Version {
    original: SymbolId,
    name: Vec<u8>,
    replaces: bool,
}

#[derive(Default)]
pub(super) struct AssembledSymbols {
    /// Those that assembly has given a binding.
    bound: FxHashSet<SymbolId>,
    weakly_referenced: FxHashSet<SymbolId>,
    versions: Vec<Version>,
}

impl ObjectBuilder<'_> {
    /// `sections` are those of the code's pieces.
    pub(super) fn add_assembled_symbol(
        &mut self,
        said: &AsmSymbol,
        code: &FunctionCode,
        sections: &[SectionId],
        labels: &Labels,
    ) -> Result<(), Invalid> {
        let value = said.value.map(|(target, offset)| (self.target_symbol(target, 0, code, labels), offset));
        if let (AsmRole::Version { replaces }, Some((original, _))) = (said.role, value) {
            self.assembled_symbols.versions.push(Version { original, name: code.name(said.name).to_vec(), replaces });
            return Ok(());
        }
        let id = self.symbol_named(code.name(said.name));
        let Symbol { definition: before, size: size_before, .. } = self.image.symbols[id];
        let definition = match said.role {
            AsmRole::Absolute(number) => Some(Definition::Absolute(number)),
            AsmRole::Common { align_log2 } => Some(Definition::Common { align_log2 }),
            _ => value.map(|(target, offset)| Definition::Alias(target, offset)),
        };
        // A statement that was inlined twice says these twice.
        let is_repeated = said.role != AsmRole::Plain && definition == Some(before);
        if let Some(definition) = definition.filter(|_| !is_repeated) {
            self.define(id, definition, size_before)?;
        }
        if said.role == AsmRole::WeakReference {
            self.assembled_symbols.weakly_referenced.extend(value.map(|(target, _)| target));
            self.image.symbols[id].binding = Binding::Local;
            return Ok(());
        }

        let symbol = &mut self.image.symbols[id];
        if let Some(binding) = said.binding {
            self.assembled_symbols.bound.insert(id);
            symbol.is_kept = binding != AsmBinding::Local;
            symbol.binding = match binding {
                AsmBinding::Local => Binding::Local,
                AsmBinding::Global => Binding::Global,
                AsmBinding::Weak => Binding::Weak,
                AsmBinding::Unique => Binding::Unique,
            };
        } else if definition.is_some()
            && symbol.binding == Binding::Global
            && !self.assembled_symbols.bound.contains(&id)
        {
            symbol.binding = Binding::Local;
        }
        symbol.visibility = said.visibility.map_or(symbol.visibility, |visibility| match visibility {
            AsmVisibility::Internal => elf::STV_INTERNAL,
            AsmVisibility::Hidden => elf::STV_HIDDEN,
            AsmVisibility::Protected => elf::STV_PROTECTED,
        });
        let is_thread_local = |index: u32| self.image.sections[sections[index as usize]].spec.has(elf::SHF_TLS);
        symbol.kind = match (said.kind, said.value) {
            (_, Some((Target::Section(index, _), _))) if is_thread_local(index) => elf::STT_TLS,
            (Some(AsmSymbolKind::ThreadLocal), _) => elf::STT_TLS,
            _ if symbol.kind == elf::STT_TLS => elf::STT_TLS,
            (Some(AsmSymbolKind::Function), _) => elf::STT_FUNC,
            (Some(AsmSymbolKind::Object), _) => elf::STT_OBJECT,
            (Some(AsmSymbolKind::Indirect), _) => elf::STT_GNU_IFUNC,
            (None, _) => symbol.kind,
        };
        symbol.has_variant_pcs |= said.has_variant_pcs;
        symbol.size = said.size.unwrap_or(symbol.size).max(if is_repeated { size_before } else { 0 });
        Ok(())
    }

    /// Makes weak each undefined symbol that only `.weakref` names. Aliases are not yet bypassed.
    pub(super) fn weaken_weak_references(&mut self) {
        let mut targets = std::mem::take(&mut self.assembled_symbols.weakly_referenced);
        if targets.is_empty() {
            return;
        }
        for relocation in self.image.sections.values().flat_map(|section| &section.relocations) {
            targets.remove(&relocation.symbol);
        }
        for &target in targets.difference(&self.assembled_symbols.bound) {
            let symbol = &mut self.image.symbols[target];
            if symbol.definition == Definition::Undefined {
                symbol.binding = Binding::Weak;
            }
        }
    }

    /// A defined symbol gains each versioned name. An undefined one is renamed, so that all its users get the version.
    pub(super) fn apply_versions(&mut self) -> Result<(), Invalid> {
        let mut new_names = FxHashMap::default();
        let mut added = FxHashSet::default();
        for Version { original, mut name, mut replaces } in std::mem::take(&mut self.assembled_symbols.versions) {
            let symbol = self.image.symbols[original].clone();
            let invalid = |fault| Invalid::new(format!("the symbol '{}' {fault}", symbol.name.escape_ascii()));
            let is_defined = symbol.definition != Definition::Undefined;
            let at = name.iter().position(|&byte| byte == b'@').unwrap_or(0);
            if name[at..].starts_with(b"@@@") {
                // The default version if it is defined here, and a plain reference if not.
                name.drain(at..at + if is_defined { 1 } else { 2 });
                replaces = true;
            } else if name[at..].starts_with(b"@@") && !is_defined {
                return Err(invalid("has a default version, but no definition"));
            }
            if replaces || !is_defined {
                if new_names.insert(original, name.clone()).is_some_and(|other| other != name) {
                    return Err(invalid("is replaced by two versions"));
                }
            } else if added.insert((original, name.clone())) {
                self.image.symbols.push(Symbol { name: name.into(), ..symbol });
            }
        }
        for (original, name) in new_names {
            self.image.symbols[original].name = name.into();
        }
        Ok(())
    }
}
