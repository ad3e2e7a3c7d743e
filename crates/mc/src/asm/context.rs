//! What a piece of assembly can see beyond its own text.
//!
//! As in LLVM, a module's pieces read as one file: the module's own assembly, and then each statement of each function.
//! So a statement sees the macros, constants and labels of those before it.

use std::path::PathBuf;
use std::rc::Rc;

use limpid_ir::Scope;
use limpid_target::{AsmSyntax, Options};
use rustc_hash::FxHashMap;

use super::source::Macros;

/// By name: a constant's value, or `None` for a symbol of another kind.
pub(super) type Defined = FxHashMap<Vec<u8>, Option<i64>>;

/// One thread's, for one module.
#[derive(Debug, Default)]
pub struct Context {
    /// Where `.include` and `.incbin` look, in order.
    pub(super) include_folders: Vec<PathBuf>,
    pub(super) module_syntax: AsmSyntax,
    /// The section that the text starts in.
    pub(super) code_section: CodeSection,
    /// What the text defines is forgotten, since its code may be thrown away or used twice.
    pub(super) is_tentative: bool,
    pub(super) macros: Rc<Macros>,
    pub(super) symbols: Defined,
}

#[derive(Debug, Default)]
pub(super) enum CodeSection {
    #[default]
    Text,
    Named(Vec<u8>),
    /// One of the function's own, or in its comdat group, which a plain name does not mean.
    Own,
}

impl CodeSection {
    pub fn is_named(&self, name: &[u8]) -> bool {
        match self {
            CodeSection::Text => name == b".text",
            CodeSection::Named(own) => name == own,
            CodeSection::Own => false,
        }
    }
}

impl Context {
    /// Ready for the module's own assembly.
    pub fn new(options: &Options) -> Context {
        let include_folders = options.include_folders.clone();
        Context { include_folders, module_syntax: options.asm_syntax, ..Context::default() }
    }

    /// Makes it ready for the statements of a function.
    pub fn enter(&mut self, scope: Scope, options: &Options, is_tentative: bool) {
        let module = scope.module;
        let function = &module[scope.function.id];
        self.is_tentative = is_tentative;
        self.code_section = match module.text(function.section) {
            _ if function.comdat.is_some() => CodeSection::Own,
            [] if options.function_sections => CodeSection::Own,
            [] => CodeSection::Text,
            name => CodeSection::Named(name.to_vec()),
        };
    }
}
