//! ELF objects, unwind tables and assembly text.
//!
//! Each function arrives as a [`FunctionCode`]. The [`ObjectBuilder`] places those and the module's variables in an
//! [`image::Image`], which is then written as ELF or printed as assembly.
//!
//! Internal to limpid: this interface changes without notice.

pub mod constant;
pub mod image;

mod assembly;
mod code;
mod destination;
mod disassemble;
mod dwarf;
mod elf;
mod leb128;
mod machine;
mod module;
mod unwind;

pub use assembly::{AssemblyError, Line, Listing};
pub use code::*;
pub use destination::Destination;
pub use disassemble::{Decoded, Disassembler, Operands, SymbolicField};
pub use dwarf::{DebugInfo, Describer, FunctionInfo, SplitDwarf};
pub use elf::Compression;
pub use machine::Machine;
pub use module::large::SHF_X86_64_LARGE;
pub use module::large::is_large;
pub use module::{ObjectBuilder, ObjectOptions, PlacedFunction, symbol_of};

/// ELF's constants, among them the relocation types `R_X86_64_*` and `R_AARCH64_*`.
pub use object::elf as reloc;
