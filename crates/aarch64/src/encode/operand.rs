//! The operands that the encoder takes, and the relocations that symbols in them become.

use limpid_mc::{PhysReg, code};
use limpid_object::RelocKind;

use crate::isa::{Cond, Extend};

/// What is wanted of a symbol. In `adrp` it means that thing's page, and in `add` or an address its low 12 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Modifier {
    /// Its address.
    #[default]
    None,
    Got,
    GotTpRel,
    TlsDesc,
    /// The low 12 bits of its offset from the thread pointer.
    TpRel,
    /// The next 12.
    TpRelHigh,
}

/// Where in an instruction a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixupKind {
    Page,
    Add,
    /// The offset of an access of so many bytes.
    Access(u8),
    Adr,
    Literal,
    Call,
    Jump,
    Branch19,
    Branch14,
}

impl Modifier {
    /// Each modifier in each place that takes it, with its spelling and its relocation.
    pub(crate) const TABLE: &[(Modifier, FixupKind, &str, RelocKind)] = &[
        (Modifier::None, FixupKind::Call, "", RelocKind::AArch64Call26),
        (Modifier::None, FixupKind::Page, "", RelocKind::AArch64Page21),
        (Modifier::None, FixupKind::Add, "lo12", RelocKind::AArch64AddLo12),
        (Modifier::Got, FixupKind::Page, "got", RelocKind::AArch64GotPage21),
        (Modifier::Got, FixupKind::Access(8), "got_lo12", RelocKind::AArch64GotLo12),
        (Modifier::None, FixupKind::Access(8), "lo12", RelocKind::AArch64Mem64Lo12),
        (Modifier::None, FixupKind::Access(4), "lo12", RelocKind::AArch64Mem32Lo12),
        (Modifier::None, FixupKind::Access(1), "lo12", RelocKind::AArch64Mem8Lo12),
        (Modifier::None, FixupKind::Access(2), "lo12", RelocKind::AArch64Mem16Lo12),
        (Modifier::None, FixupKind::Access(16), "lo12", RelocKind::AArch64Mem128Lo12),
        (Modifier::None, FixupKind::Jump, "", RelocKind::AArch64Jump26),
        (Modifier::None, FixupKind::Adr, "", RelocKind::AArch64Adr21),
        (Modifier::None, FixupKind::Literal, "", RelocKind::AArch64Literal19),
        (Modifier::None, FixupKind::Branch19, "", RelocKind::AArch64Branch19),
        (Modifier::None, FixupKind::Branch14, "", RelocKind::AArch64Branch14),
        (Modifier::GotTpRel, FixupKind::Page, "gottprel", RelocKind::AArch64GotTpRelPage21),
        (Modifier::GotTpRel, FixupKind::Access(8), "gottprel_lo12", RelocKind::AArch64GotTpRelLo12),
        (Modifier::TlsDesc, FixupKind::Page, "tlsdesc", RelocKind::AArch64TlsDescPage21),
        (Modifier::TlsDesc, FixupKind::Access(8), "tlsdesc_lo12", RelocKind::AArch64TlsDescLoadLo12),
        (Modifier::TlsDesc, FixupKind::Add, "tlsdesc_lo12", RelocKind::AArch64TlsDescAddLo12),
        (Modifier::TpRel, FixupKind::Add, "tprel_lo12_nc", RelocKind::AArch64TpRelLo12),
        (Modifier::TpRelHigh, FixupKind::Add, "tprel_hi12", RelocKind::AArch64TpRelHi12),
    ];

    #[inline]
    pub(crate) fn relocation(self, fixup: FixupKind) -> Option<RelocKind> {
        Modifier::TABLE.iter().find(|row| (row.0, row.1) == (self, fixup)).map(|row| row.3)
    }
}

pub type Symbol = code::Symbol<Modifier>;

/// `base` plus one of: an offset; an extended and shifted index; the low 12 bits of `symbol + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub base: PhysReg,
    /// The extension is one of 32 or 64 bits. The shift is 0, or that of the access's size.
    pub index: Option<(PhysReg, Extend, u8)>,
    pub offset: i32,
    pub symbol: Option<Symbol>,
}

impl Mem {
    #[inline]
    pub const fn at(base: PhysReg, offset: i32) -> Mem {
        Mem { base, index: None, offset, symbol: None }
    }

    #[inline]
    pub const fn indexed(base: PhysReg, index: PhysReg, extend: Extend, shift: u8) -> Mem {
        Mem { index: Some((index, extend, shift)), ..Mem::at(base, 0) }
    }

    /// For a `page` register that `adrp` has set. The address must be aligned to the access's size.
    #[inline]
    pub const fn in_page(page: PhysReg, symbol: Symbol, offset: i32) -> Mem {
        Mem { symbol: Some(symbol), ..Mem::at(page, offset) }
    }

    /// Whether a single load or store of `size` bytes takes `offset`.
    #[inline]
    pub const fn reaches(offset: i64, size: u8) -> bool {
        let size = size as i64;
        offset >= -256 && offset < 256 || offset >= 0 && offset < 4096 * size && offset & (size - 1) == 0
    }
}

impl code::Memory for Mem {
    type Modifier = Modifier;
}

/// An `Imm` is a plain value; or a condition, `isa::shifted`, `isa::extended`, or `isa::float_immediate`.
pub type Operand = code::Operand<Mem>;

impl From<Cond> for Operand {
    #[inline]
    fn from(cond: Cond) -> Operand {
        Operand::Imm(cond as i64)
    }
}
