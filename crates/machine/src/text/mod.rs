//! Machine IR as text that can be read back, for `-stop-after`, `-start-after` and `-run-pass`.
//!
//! A file is a header line, the module's IR, and a section for each function. A function that is written and read again
//! compiles to the same bytes, so the text keeps every number that a pass could break a tie by. The format is described
//! in the manual's page on machine IR; a change that old files would not survive needs a new [`VERSION`].

mod cursor;
mod file;
mod operands;
mod properties;
mod reader;
mod writer;

use limpid_ir::{GlobalId, Module};
use rustc_hash::FxHashMap;

pub use file::{FunctionText, MirFile, header};
pub(crate) use reader::read;
pub(crate) use writer::write;

const VERSION: u32 = 1;

/// How a module's globals are spelt: as in its IR, with the `@`.
pub struct GlobalNames {
    names: Vec<String>,
    ids: FxHashMap<String, GlobalId>,
}

impl GlobalNames {
    pub fn of(module: &Module) -> GlobalNames {
        let names = limpid_ir::print::global_names(module);
        let ids = names.iter().cloned().zip(module.globals.keys()).collect();
        GlobalNames { names, ids }
    }

    pub fn name(&self, global: GlobalId) -> &str {
        &self.names[global.as_u32() as usize]
    }

    pub fn find(&self, name: &str) -> Option<GlobalId> {
        self.ids.get(name).copied()
    }
}
