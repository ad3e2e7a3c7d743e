//! Relocations, by what they compute. Each object format has a table from these to its own types.

use super::SymbolId;

/// A field that is filled in once addresses are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocKind,
    pub symbol: SymbolId,
    pub addend: i64,
}

/// What a field holds. A number in a name is the field's width in bits.
///
/// `S` is the symbol's address, `A` the addend, and `P` the address of the field itself, so an x86 displacement has the
/// distance to its instruction's end in `A`. `GOT` is the start of the global offset table, and `G` the address of the
/// symbol's entry there. `L` is `S`, or a stub that jumps to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocKind {
    /// No field. It only makes the linker keep the symbol.
    None,

    /// `S + A`
    Abs8,
    Abs16,
    Abs32,
    /// The same, in a field that the processor sign-extends.
    Abs32Signed,
    Abs64,
    /// `S + A - P`
    PcRel8,
    PcRel16,
    PcRel32,
    PcRel64,
    /// `L + A - P`
    PltPcRel32,
    /// The offset of `S + A` in its section, which is not loaded. Debug sections name each other so.
    SectionOffset32,
    /// The symbol's size, plus `A`.
    Size32,
    Size64,

    /// `G + A - P`
    GotPcRel32,
    GotPcRel64,
    /// `G + A - GOT`
    GotEntryOffset32,
    GotEntryOffset64,
    /// `GOT + A - P`
    GotBasePcRel32,
    GotBasePcRel64,
    /// `S + A - GOT`
    GotBaseRel64,
    /// `L + A - GOT`
    PltGotBaseRel64,

    /// A thread-local's offset from the thread pointer.
    TpRel32,
    TpRel64,
    /// A thread-local's offset in its module's block.
    DtpRel32,
    DtpRel64,
    /// No field. It marks the call through a descriptor, for a linker that rewrites the sequence.
    TlsDescCall,

    /// [`GotPcRel32`](Self::GotPcRel32) in an instruction that a linker may rewrite to use `S`.
    X86RelaxableGot,
    /// The same, where the instruction has a REX prefix.
    X86RelaxableGotRex,
    /// From `P` to the argument of `__tls_get_addr`, for the variable or for its module.
    X86TlsGeneralDynamic,
    X86TlsLocalDynamic,
    /// From `P` to an entry that holds the offset from the thread pointer.
    X86GotTpRel,
    /// From `P` to the variable's descriptor.
    X86TlsDesc,

    /// `L + A - P` in `bl` and in `b`.
    AArch64Call26,
    AArch64Jump26,
    /// `S + A - P` in a conditional branch, in `tbz`, in a literal load and in `adr`.
    AArch64Branch19,
    AArch64Branch14,
    AArch64Literal19,
    AArch64Adr21,
    /// In `adrp`: the 4 KiB pages from `P` to `S + A`.
    AArch64Page21,
    /// The low 12 bits of `S + A`, in `add` and in an access of so many bits.
    AArch64AddLo12,
    AArch64Mem8Lo12,
    AArch64Mem16Lo12,
    AArch64Mem32Lo12,
    AArch64Mem64Lo12,
    AArch64Mem128Lo12,
    /// The page and the low bits of `G`.
    AArch64GotPage21,
    AArch64GotLo12,
    /// Those of an entry that holds the offset from the thread pointer.
    AArch64GotTpRelPage21,
    AArch64GotTpRelLo12,
    /// In `add`: the halves of a 24-bit offset from the thread pointer, and the whole of a 12-bit one.
    AArch64TpRelHi12,
    AArch64TpRelLo12,
    AArch64TpRel12,
    /// The page of the variable's descriptor, and its low bits in a load and in `add`.
    AArch64TlsDescPage21,
    AArch64TlsDescLoadLo12,
    AArch64TlsDescAddLo12,
}

impl RelocKind {
    /// The kind that stores an address in `size` bytes.
    pub fn absolute(size: u64) -> Option<Self> {
        match size {
            1 => Some(Self::Abs8),
            2 => Some(Self::Abs16),
            4 => Some(Self::Abs32),
            8 => Some(Self::Abs64),
            _ => None,
        }
    }

    /// The kind that stores, in `size` bytes, the distance from them to an address.
    pub fn pc_relative(size: u64) -> Option<Self> {
        match size {
            1 => Some(Self::PcRel8),
            2 => Some(Self::PcRel16),
            4 => Some(Self::PcRel32),
            8 => Some(Self::PcRel64),
            _ => None,
        }
    }

    /// Whether any symbol at the same address would do, as it would not for the GOT or a thread-local.
    #[inline]
    pub fn needs_only_address(self) -> bool {
        use RelocKind::*;
        matches!(self, Abs8 | Abs16 | Abs32 | Abs32Signed | Abs64 | PcRel8 | PcRel16 | PcRel32 | PcRel64)
            || matches!(self, PltPcRel32 | SectionOffset32 | GotBaseRel64)
            || matches!(self, AArch64Call26 | AArch64Jump26 | AArch64Branch19 | AArch64Branch14 | AArch64Literal19)
            || matches!(self, AArch64Adr21 | AArch64Page21 | AArch64AddLo12 | AArch64Mem8Lo12 | AArch64Mem16Lo12)
            || matches!(self, AArch64Mem32Lo12 | AArch64Mem64Lo12 | AArch64Mem128Lo12)
    }

    /// Whether its symbol must be a thread-local.
    pub fn is_thread_local(self) -> bool {
        use RelocKind::*;
        matches!(self, TpRel32 | TpRel64 | DtpRel32 | DtpRel64 | TlsDescCall)
            || matches!(self, X86TlsGeneralDynamic | X86TlsLocalDynamic | X86GotTpRel | X86TlsDesc)
            || matches!(self, AArch64GotTpRelPage21 | AArch64GotTpRelLo12)
            || matches!(self, AArch64TpRelHi12 | AArch64TpRelLo12 | AArch64TpRel12)
            || matches!(self, AArch64TlsDescPage21 | AArch64TlsDescLoadLo12 | AArch64TlsDescAddLo12)
    }

    /// The kind that computes the same, and that no linker rewrites.
    pub fn without_relaxation(self) -> Self {
        match self {
            Self::X86RelaxableGot | Self::X86RelaxableGotRex => Self::GotPcRel32,
            kind => kind,
        }
    }
}
