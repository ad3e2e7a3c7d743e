//! ELF objects, unwind tables and assembly text.
//!
//! Internal to limpid: this interface changes without notice.

mod code;
pub mod constant;
mod disassemble;
mod leb128;

pub use code::*;
pub use disassemble::{Decoded, Disassembler, Operands, SymbolicField};

/// ELF's constants, among them the relocation types `R_X86_64_*` and `R_AARCH64_*`.
pub use object::elf as reloc;

/// The machines that objects are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Machine {
    #[default]
    X86_64,
    AArch64,
}
