//! [`FunctionCode`]: everything that either tier yields for one function.
//!
//! All offsets count from the function's first byte. Nothing here knows where the function will be placed, so
//! functions compile on any thread and are merged later. One value is cleared and reused for many functions.

mod asm;
mod cfi;
mod exceptions;
mod variables;

pub use asm::{AsmGroup, AsmRole, AsmSection, AsmSymbol};
pub use cfi::{Cfi, CfiOp, InitialFrameState};
pub use exceptions::{CallSite, Clause, Exceptions, LandingPad, PadId, TypeInfo};
pub use variables::{DbgValueLoc, VariableLocation};

use limpid_ir::{Block, GlobalId, Inst, Md};

use crate::RelocKind;

/// A symbol known by name alone, numbered within one [`FunctionCode`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(u32);

/// What a relocation refers to. The addend is added to its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A function, variable, alias or ifunc of the module.
    Global(GlobalId),
    /// A library call, or a symbol named in assembly. It is the module's global of that name, if there is one.
    External(NameId),
    /// The start of this function's read-only data.
    Data,
    /// The start of this function's code.
    Code,
    /// An address-taken block of any function.
    BlockAddress(GlobalId, Block),
    /// An index into [`FunctionCode::sections`], and the offset of a label there. The offset is kept apart from the
    /// addend, since in a mergeable section the linker moves each entry on its own.
    Section(u32, u32),
}

/// A field that the linker fills in. The bytes under it stay zero (the instruction's other bits aside).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reloc {
    /// Where the field is.
    pub offset: u32,
    pub kind: RelocKind,
    pub target: Target,
    /// For a field relative to the end of an x86 instruction, it includes the -4.
    pub addend: i64,
}

/// The code from `offset` up to the next origin came from `inst`, or from no instruction (prologue, spills).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub offset: u32,
    pub inst: Option<Inst>,
    /// The code is also that of other instructions, from elsewhere in the source.
    pub is_ambiguous: bool,
}

/// How much stack a function takes, counted as LLVM does: without x86's return address and red zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StackUsage {
    pub bytes: u64,
    /// It takes more, by an amount that is known only at run time.
    pub is_dynamic: bool,
}

/// One compiled function, or the module's own assembly.
#[derive(Clone, Debug, Default)]
pub struct FunctionCode {
    pub bytes: Vec<u8>,
    /// The alignment that the code needs. The writer raises it to the function's `align`.
    pub align_log2: u8,
    /// In any order, except that the two of a TLS call sequence stay next to each other.
    pub relocs: Vec<Reloc>,
    /// Constants and jump tables. Entries must be position-independent: `Target::Code` with a PC-relative kind.
    pub data: Vec<u8>,
    pub data_align_log2: u8,
    pub data_relocs: Vec<Reloc>,
    /// The offset of every block that a `blockaddress` may name.
    pub block_addresses: Vec<(Block, u32)>,
    /// Unwind rules, sorted by offset.
    pub cfi: Vec<Cfi>,
    pub exceptions: Exceptions,
    /// Sorted by offset. Filled only when `Observer::wants_origins` says so.
    pub origins: Vec<Origin>,
    /// Where the prologue ends, which is where a debugger stops.
    pub prologue_end: u32,
    /// The DWARF register that [`DbgValueLoc::Frame`] is relative to; with none, it is the canonical frame address.
    pub frame_base: Option<u16>,
    /// Filled only when the function has debug info.
    pub variables: Vec<VariableLocation>,
    /// Whether it makes a trampoline, which is code that is most likely on the stack.
    pub makes_trampoline: bool,
    pub stack: StackUsage,
    /// `!func_sanitize`: the two words that a sanitized caller reads just below the entry.
    pub signature: Option<[u32; 2]>,
    /// Other sections that assembly switched to.
    pub sections: Vec<AsmSection>,
    /// Symbols that assembly defined or gave attributes.
    pub symbols: Vec<AsmSymbol>,
    /// Whether its assembly defines a macro or a symbol, which that of later functions can see.
    pub defines_for_assembler: bool,
    /// Whether its assembly includes a file.
    pub reads_files: bool,
    /// The node of its `!associated`.
    pub associated: Option<Md>,
    /// What its assembly warns of.
    pub warnings: Vec<String>,
    name_bytes: Vec<u8>,
    name_ends: Vec<u32>,
}

impl FunctionCode {
    /// The bytes of the code and of the sections that its assembly names.
    pub fn total_size(&self) -> usize {
        self.bytes.len() + self.sections.iter().map(|section| section.bytes.len()).sum::<usize>()
    }

    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.align_log2 = 0;
        self.relocs.clear();
        self.data.clear();
        self.data_align_log2 = 0;
        self.data_relocs.clear();
        self.block_addresses.clear();
        self.cfi.clear();
        self.exceptions.clear();
        self.origins.clear();
        self.prologue_end = 0;
        self.frame_base = None;
        self.variables.clear();
        self.makes_trampoline = false;
        self.stack = StackUsage::default();
        self.signature = None;
        self.sections.clear();
        self.symbols.clear();
        self.defines_for_assembler = false;
        self.reads_files = false;
        self.associated = None;
        self.warnings.clear();
        self.name_bytes.clear();
        self.name_ends.clear();
    }

    /// Numbers a symbol's name. Equal names may get different numbers; the writer merges them.
    pub fn add_name(&mut self, name: &[u8]) -> NameId {
        self.name_bytes.extend_from_slice(name);
        self.name_ends.push(self.name_bytes.len() as u32);
        NameId(self.name_ends.len() as u32 - 1)
    }

    /// The relocation target for a library call such as `memcpy`.
    pub fn external(&mut self, name: impl AsRef<[u8]>) -> Target {
        Target::External(self.add_name(name.as_ref()))
    }

    pub fn name(&self, id: NameId) -> &[u8] {
        let index = id.0 as usize;
        let start = if index == 0 { 0 } else { self.name_ends[index - 1] };
        &self.name_bytes[start as usize..self.name_ends[index] as usize]
    }

    /// Appends read-only bytes, and returns their offset from [`Target::Data`].
    pub fn add_data(&mut self, bytes: &[u8], align_log2: u8) -> u32 {
        self.data_align_log2 = self.data_align_log2.max(align_log2);
        let offset = self.data.len().next_multiple_of(1 << align_log2);
        self.data.resize(offset, 0);
        self.data.extend_from_slice(bytes);
        offset as u32
    }
}
