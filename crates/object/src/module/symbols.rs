//! Symbols: one for each global, and those that are known only by name.

use std::borrow::Cow;

use limpid_ir::{Block, CallingConv, Constants, GlobalId, GlobalKind, Invalid, Linkage};
use limpid_platform::Arch;

use super::{ObjectBuilder, symbol_of};
use crate::constant::{Base, global_offset};
use crate::image::{Binding, Definition, RelocKind, Symbol, SymbolId, SymbolType, Visibility};

/// Most modules name only a few library functions. After this many searches, all names are hashed.
const MAX_SEARCHES: u32 = 24;

impl<'m> ObjectBuilder<'m> {
    pub(super) fn declare_globals(&mut self) -> Result<(), Invalid> {
        let module = self.module;
        self.image.symbols.reserve(2 * module.globals.len());
        let mut unnamed = 0;
        for (id, global) in &module.globals {
            let name = match module.name(id) {
                [] => {
                    unnamed += 1;
                    Cow::Owned(format!("__unnamed_{unnamed}").into_bytes())
                }
                name => self.options.platform.object_format.mangle(name),
            };
            if memchr::memchr(0, &name).is_some() || module.text(global.section).contains(&0) {
                return Err(self.invalid(id, "an object file cannot hold a name with a zero byte"));
            }
            let binding = match global.linkage {
                Linkage::Private => Binding::Temporary,
                Linkage::Internal => Binding::Local,
                Linkage::Common => Binding::Global,
                linkage if linkage.is_weak_for_linker() => Binding::Weak,
                _ => Binding::Global,
            };
            let ty = match global.kind {
                _ if global.tls.is_some() => SymbolType::ThreadLocal,
                _ if !global.is_emitted() => SymbolType::Unknown,
                GlobalKind::IFunc(_) => SymbolType::IFunc,
                _ if module.types.as_function(global.value_type).is_some() => SymbolType::Function,
                GlobalKind::Alias(_) => SymbolType::Unknown,
                _ => SymbolType::Object,
            };
            let visibility = match global.visibility {
                limpid_ir::Visibility::Default => Visibility::Default,
                limpid_ir::Visibility::Hidden => Visibility::Hidden,
                limpid_ir::Visibility::Protected => Visibility::Protected,
            };
            let has_variant_pcs = self.image.platform.arch == Arch::AArch64 && self.has_variant_pcs(id);
            self.image.symbols.push(Symbol { binding, ty, visibility, has_variant_pcs, ..Symbol::external(name) });
        }
        Ok(())
    }

    /// Whether a global is, or is an alias of, a function that does not follow AAPCS64's use of registers.
    fn has_variant_pcs(&self, id: GlobalId) -> bool {
        use CallingConv as C;
        let module = self.module;
        let target = match module[id].kind {
            GlobalKind::Alias(aliasee) => global_offset(Constants::of_module(module), aliasee).map_or(id, |it| it.0),
            _ => id,
        };
        module[target].as_function().is_some_and(|function| {
            matches!(
                function.calling_conv,
                C::AARCH64_VECTOR_PCS | C::PRESERVE_MOST | C::PRESERVE_ALL | C::PRESERVE_NONE
            )
        })
    }

    pub(super) fn find_symbol(&mut self, temporary: bool, name: &[u8]) -> Option<SymbolId> {
        let by_name: &rustc_hash::FxHashMap<(bool, Cow<[u8]>), SymbolId> = &self.by_name;
        let known = by_name.get(&(temporary, name.into())).copied();
        if known.is_some() || self.searches > MAX_SEARCHES {
            return known;
        }
        let mut globals = (self.module.globals.values().zip(&self.image.symbols))
            .map(|(global, (id, symbol))| (global.linkage == Linkage::Private, &symbol.name, id));
        self.searches += 1;
        if self.searches > MAX_SEARCHES {
            self.by_name.extend(globals.map(|(private, name, id)| ((private, name.clone()), id)));
            return self.find_symbol(temporary, name);
        }
        let (_, found, id) = globals.find(|global| **global.1 == *name && global.0 == temporary)?;
        self.by_name.insert((temporary, found.clone()), id);
        Some(id)
    }

    /// The symbol that assembly text would mean by `name`. It is added if it is new.
    pub(super) fn symbol_named(&mut self, name: &[u8]) -> SymbolId {
        let private = self.options.platform.object_format.private_prefix();
        let (temporary, name) = name.strip_prefix(private.as_bytes()).map_or((false, name), |rest| (true, rest));
        self.find_symbol(temporary, name).unwrap_or_else(|| {
            let binding = if temporary { Binding::Temporary } else { Binding::Global };
            let symbol = self.image.symbols.push(Symbol { binding, ..Symbol::external(name.to_vec()) });
            self.by_name.insert((temporary, name.to_vec().into()), symbol);
            symbol
        })
    }

    #[inline]
    pub(super) fn define(&mut self, symbol: SymbolId, definition: Definition, size: u64) -> Result<(), Invalid> {
        let symbol = &mut self.image.symbols[symbol];
        if symbol.definition != Definition::Undefined {
            return Err(Invalid::new(format!("the symbol '{}' is defined twice", symbol.name.escape_ascii())));
        }
        symbol.definition = definition;
        symbol.size = size;
        Ok(())
    }

    /// The symbol by which code names a global. In a shared library, a linker refuses a direct reference to an
    /// exported symbol, so one that the IR promises is not overridden goes by a local name.
    #[inline]
    pub(super) fn code_symbol(&mut self, id: GlobalId, relocation: RelocKind) -> SymbolId {
        let global = &self.module[id];
        let has_local_name = self.shared
            && global.dso_local
            && global.linkage == Linkage::External
            && global.visibility == limpid_ir::Visibility::Default
            && global.comdat.is_none()
            && !global.is_declaration()
            && !matches!(global.kind, GlobalKind::IFunc(_))
            && relocation.needs_only_address();
        if !has_local_name {
            return symbol_of(id);
        }
        self.local_aliases[id].expand().unwrap_or_else(|| {
            let alias = Symbol { definition: Definition::Alias(symbol_of(id), 0), ..Symbol::temporary() };
            let alias = self.image.symbols.push(alias);
            self.local_aliases[id] = alias.into();
            alias
        })
    }

    /// A block's label. Until its function says where it is, it stands at the function's start, where it stays if
    /// the block was removed.
    pub(super) fn block_label(&mut self, function: GlobalId, block: Block) -> SymbolId {
        *self.block_labels.entry((function, block)).or_insert_with(|| {
            let definition = Definition::Alias(symbol_of(function), 0);
            self.image.symbols.push(Symbol { definition, ..Symbol::temporary() })
        })
    }

    pub(super) fn base_symbol(&mut self, base: Base) -> SymbolId {
        match base {
            Base::Global(global) | Base::Plt(global) => symbol_of(global),
            Base::Block(function, block) => self.block_label(function, block),
        }
    }

    pub(super) fn add_aliases(&mut self) -> Result<(), Invalid> {
        let module = self.module;
        for (id, global) in module.globals.iter().filter(|(_, global)| global.is_emitted()) {
            let (GlobalKind::Alias(aliasee) | GlobalKind::IFunc(aliasee)) = global.kind else { continue };
            let (target, offset) = global_offset(Constants::of_module(module), aliasee)
                .filter(|&(target, _)| module[target].is_emitted() && module[target].linkage != Linkage::Common)
                .ok_or_else(|| self.invalid(id, "an alias must name a place that this module defines"))?;
            let size = match module[target].kind {
                GlobalKind::Function(_) if offset == 0 => self.image.symbols[symbol_of(target)].size,
                _ if global.tls.is_some() && self.options.platform.emulated_tls => super::emulated_tls::CONTROL_SIZE,
                _ => module.types.alloc_size(global.value_type),
            };
            self.define(symbol_of(id), Definition::Alias(symbol_of(target), offset), size)?;
        }
        Ok(())
    }

    pub(super) fn settle_aliases(&mut self) -> Result<(), Invalid> {
        self.image.resolve_aliases().map_err(|alias| {
            Invalid::new(format!("the alias '{}' leads to itself", self.image.symbols[alias].name.escape_ascii()))
        })
    }

    pub(super) fn check_local_symbols(&self) -> Result<(), Invalid> {
        let mut relocations = self.image.sections.values().flat_map(|section| &section.relocations);
        let is_lost = |symbol: &Symbol| symbol.is_local() && symbol.definition == Definition::Undefined;
        // Symbols are fewer than relocations, and only a group's signature is usually local and undefined.
        if !self.image.symbols.values().any(is_lost) {
            return Ok(());
        }
        match relocations.find(|relocation| is_lost(&self.image.symbols[relocation.symbol])) {
            Some(relocation) => {
                let name = self.image.symbols[relocation.symbol].name.escape_ascii();
                Err(Invalid::new(format!("the local symbol '{name}' is used but never defined")))
            }
            None => Ok(()),
        }
    }
}
