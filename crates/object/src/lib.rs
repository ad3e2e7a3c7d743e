//! Object files, unwind tables, debug info and assembly text.
//!
//! Each function arrives as a [`FunctionCode`]. The [`ObjectBuilder`] places those and the module's variables in an
//! [`image::Image`], which is then written as an object or printed as assembly. Only [`elf`] knows ELF's numbers and
//! section names: another format is one more such module, with an `ObjectFileInfo` and a writer.
//!
//! Internal to limpid: this interface changes without notice.

pub mod constant;
pub mod elf;
pub mod image;

mod assembly;
mod code;
mod destination;
mod disassemble;
mod dwarf;
mod format;
mod leb128;
mod module;
mod unwind;

pub use assembly::{AssemblyError, Line, Listing};
pub use code::*;
pub use destination::Destination;
pub use disassemble::{Decoded, Disassembler, Operands, SymbolicField};
pub use dwarf::{DebugInfo, Describer, FunctionInfo, SplitDwarf};
pub use format::Compression;
pub use image::RelocKind;
pub use module::large::is_large;
pub use module::{ObjectBuilder, ObjectOptions, PlacedFunction, symbol_of};
