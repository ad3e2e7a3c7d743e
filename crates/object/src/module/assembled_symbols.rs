//! Adds the symbols that assembly defined or described. Versions and weak references wait for the module's end, since
//! they depend on what it defines and uses.

use limpid_ir::Invalid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ObjectBuilder;
use super::functions::Labels;
use crate::image::{Binding, Definition, RelocKind, SectionFlags, SectionId, Symbol, SymbolId, SymbolType};
use crate::{AsmRole, AsmSymbol, FunctionCode, Target};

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
        asm: &AsmSymbol,
        code: &FunctionCode,
        sections: &[SectionId],
        labels: &Labels,
    ) -> Result<(), Invalid> {
        let value =
            asm.value.map(|(target, offset)| (self.target_symbol(target, RelocKind::None, code, labels), offset));
        if let (AsmRole::Version { replaces }, Some((original, _))) = (asm.role, value) {
            self.assembled_symbols.versions.push(Version { original, name: code.name(asm.name).to_vec(), replaces });
            return Ok(());
        }
        let id = self.symbol_named(code.name(asm.name));
        let Symbol { definition: before, size: size_before, .. } = self.image.symbols[id];
        let definition = match asm.role {
            AsmRole::Absolute(number) => Some(Definition::Absolute(number)),
            AsmRole::Common { align_log2 } => Some(Definition::Common { align_log2 }),
            _ => value.map(|(target, offset)| Definition::Alias(target, offset)),
        };
        // A statement that was inlined twice says these twice.
        let is_repeated = asm.role != AsmRole::Plain && definition == Some(before);
        if let Some(definition) = definition.filter(|_| !is_repeated) {
            self.define(id, definition, size_before)?;
        }
        if asm.role == AsmRole::WeakReference {
            self.assembled_symbols.weakly_referenced.extend(value.map(|(target, _)| target));
            self.image.symbols[id].binding = Binding::Local;
            return Ok(());
        }

        let symbol = &mut self.image.symbols[id];
        if let Some(binding) = asm.binding {
            self.assembled_symbols.bound.insert(id);
            symbol.is_kept = binding != Binding::Local;
            symbol.binding = binding;
        } else if definition.is_some()
            && symbol.binding == Binding::Global
            && !self.assembled_symbols.bound.contains(&id)
        {
            symbol.binding = Binding::Local;
        }
        symbol.visibility = asm.visibility.unwrap_or(symbol.visibility);
        let is_thread_local =
            |index: u32| self.image.sections[sections[index as usize]].spec.has(SectionFlags::THREAD_LOCAL);
        symbol.ty = match asm.value {
            Some((Target::Section(index, _), _)) if is_thread_local(index) => SymbolType::ThreadLocal,
            _ if symbol.ty == SymbolType::ThreadLocal => SymbolType::ThreadLocal,
            _ => asm.ty.unwrap_or(symbol.ty),
        };
        symbol.has_variant_pcs |= asm.has_variant_pcs;
        symbol.size = asm.size.unwrap_or(symbol.size).max(if is_repeated { size_before } else { 0 });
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
