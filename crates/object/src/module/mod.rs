//! [`ObjectBuilder`] turns a module's globals and its compiled functions into an [`Image`].
//!
//! Functions are added in the module's order, which alone decides the bytes. Variables come last, when every block
//! address is known. Symbol number n is global number n.

mod assembled_sections;
mod assembled_symbols;
mod emulated_tls;
mod functions;
pub(crate) mod large;
mod parts;
mod sections;
mod special;
mod symbols;
mod variables;

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use limpid_ir::{Block, ComdatId, GlobalId, Invalid, Module};
use limpid_platform::Platform;
use rustc_hash::FxHashMap;

pub use functions::PlacedFunction;

use crate::format::SectionKind;
use crate::image::{GroupId, Image, SectionId, SymbolId};
use crate::unwind::{EhFrameWriter, LsdaWriter};

#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectOptions {
    pub platform: Platform,
    pub position_independent: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// Whether variables that start as zeros take room in the file all the same.
    pub no_zeros_in_bss: bool,
    /// See [`is_large`](large::is_large).
    pub large_data_threshold: Option<u64>,
    /// Whether the image is for [`Image::write_assembly`], which prints unwind rules as `.cfi` directives.
    pub assembly: bool,
    /// Whether each function starts with an [`EntryStub`](crate::image::EntryStub).
    pub entry_stubs: bool,
}

pub struct ObjectBuilder<'m> {
    /// Open to whatever adds sections of its own, such as debug info.
    pub image: Image<'m>,
    module: &'m Module,
    options: ObjectOptions,
    /// Whether the object may become part of a shared library, where exported symbols can be overridden.
    shared: bool,
    has_debug_info: bool,
    has_executable_stack: bool,
    /// Members of `llvm.used`.
    retained: SecondaryMap<GlobalId, bool>,
    groups: SecondaryMap<ComdatId, PackedOption<GroupId>>,
    common_sections: [PackedOption<SectionId>; SectionKind::COUNT],
    /// Keyed by whether the symbol is temporary, and its name. It holds those that were sought, or at last all.
    by_name: FxHashMap<(bool, Cow<'m, [u8]>), SymbolId>,
    searches: u32,
    local_aliases: SecondaryMap<GlobalId, PackedOption<SymbolId>>,
    block_labels: FxHashMap<(GlobalId, Block), SymbolId>,
    /// The pointers through which exception tables name types, and `.eh_frame` names personalities.
    type_pointers: FxHashMap<GlobalId, SymbolId>,
    personality_pointers: FxHashMap<GlobalId, SymbolId>,
    assembled_sections: assembled_sections::AssembledSections<'m>,
    assembled_symbols: assembled_symbols::AssembledSymbols,
    differences: Vec<variables::Difference>,
    initialized_bytes: u64,
    eh_frame: EhFrameWriter,
    lsda_writer: LsdaWriter,
}

impl<'m> ObjectBuilder<'m> {
    pub fn new(module: &'m Module, options: ObjectOptions) -> Result<Self, Invalid> {
        let source_name = module.text(module.source_filename);
        let source_name = source_name.rsplit(|&byte| byte == b'/' || byte == 0).next().unwrap_or_default();
        let mut builder = Self {
            image: Image::new(options.platform, source_name),
            module,
            options,
            shared: options.position_independent && module.int_flag("PIE Level").unwrap_or(0) == 0,
            has_debug_info: module.debug_units().next().is_some(),
            has_executable_stack: false,
            retained: SecondaryMap::new(),
            groups: SecondaryMap::new(),
            common_sections: Default::default(),
            by_name: FxHashMap::default(),
            searches: 0,
            local_aliases: SecondaryMap::new(),
            block_labels: FxHashMap::default(),
            type_pointers: FxHashMap::default(),
            personality_pointers: FxHashMap::default(),
            assembled_sections: Default::default(),
            assembled_symbols: Default::default(),
            differences: Vec::new(),
            initialized_bytes: 0,
            eh_frame: EhFrameWriter::default(),
            lsda_writer: LsdaWriter::default(),
        };
        // Room that is not used costs no memory, while growing would copy what is there.
        let split = if options.function_sections || options.data_sections { module.globals.len() } else { 0 };
        builder.image.sections.reserve(2 * module.comdats.len().max(split) + 16);
        builder.groups.resize(module.comdats.len());
        builder.declare_globals()?;
        if options.platform.emulated_tls {
            builder.name_control_variables()?;
        }
        builder.find_retained();
        builder.common_section(SectionKind::Text);
        Ok(builder)
    }

    /// Adds the variables, aliases and notes. Afterwards every global has its place.
    pub fn finish(mut self) -> Result<Image<'m>, Invalid> {
        self.add_variables()?;
        self.add_aliases()?;
        self.image.file_info().add_notes(&mut self.image, self.module, self.has_executable_stack);
        self.place_subsections()?;
        self.weaken_weak_references();
        self.settle_aliases()?;
        if !self.differences.is_empty() {
            self.settle_differences()?;
        }
        self.settle_assembled_sections()?;
        self.apply_versions()?;
        self.check_local_symbols()?;
        Ok(self.image)
    }

    /// An error about a global.
    fn invalid(&self, global: GlobalId, message: impl std::fmt::Display) -> Invalid {
        Invalid::new(format!("in @{}: {message}", self.module.name(global).escape_ascii()))
    }
}

/// The symbol of a global.
#[inline]
pub fn symbol_of(global: GlobalId) -> SymbolId {
    SymbolId::from_u32(global.0)
}
