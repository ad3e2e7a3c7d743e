//! The operands that the encoder takes.

use limpid_mc::{PhysReg, code};
use limpid_object::RelocKind;

use crate::isa::{Cond, reg};

/// What is wanted of a symbol, as in `symbol@GOTPCREL`. With the field's place it decides the relocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Modifier {
    /// Its address. A call or a jump goes through the PLT where it must.
    #[default]
    None,
    Plt,
    GotPcRel,
    GotTpOff,
    TpOff,
    DtpOff,
    TlsGd,
    TlsLd,
    TlsDesc,
    Got,
    GotOff,
    PltOff,
}

impl Modifier {
    /// Each modifier's spelling, and its relocations in a 32-bit and a 64-bit field.
    pub(crate) const TABLE: [(Modifier, &'static str, RelocKind, RelocKind); 11] = [
        (Modifier::Plt, "PLT", RelocKind::PltPcRel32, RelocKind::None),
        (Modifier::GotPcRel, "GOTPCREL", RelocKind::GotPcRel32, RelocKind::GotPcRel64),
        (Modifier::GotTpOff, "GOTTPOFF", RelocKind::X86GotTpRel, RelocKind::None),
        (Modifier::TpOff, "TPOFF", RelocKind::TpRel32, RelocKind::TpRel64),
        (Modifier::DtpOff, "DTPOFF", RelocKind::DtpRel32, RelocKind::DtpRel64),
        (Modifier::TlsGd, "TLSGD", RelocKind::X86TlsGeneralDynamic, RelocKind::None),
        (Modifier::TlsLd, "TLSLD", RelocKind::X86TlsLocalDynamic, RelocKind::None),
        (Modifier::TlsDesc, "TLSDESC", RelocKind::X86TlsDesc, RelocKind::None),
        (Modifier::Got, "GOT", RelocKind::GotEntryOffset32, RelocKind::GotEntryOffset64),
        (Modifier::GotOff, "GOTOFF", RelocKind::None, RelocKind::GotBaseRel64),
        (Modifier::PltOff, "PLTOFF", RelocKind::None, RelocKind::PltGotBaseRel64),
    ];

    /// The relocation for a field of `size` bytes; `plain` is that of a bare address. `RelocKind::None` if the
    /// modifier has no such field.
    #[inline]
    pub(crate) fn relocation(self, size: u8, plain: RelocKind) -> RelocKind {
        match (self as usize).checked_sub(1).map(|index| Modifier::TABLE[index]) {
            None => plain,
            Some((_, _, narrow, _)) if size == 4 => narrow,
            Some((_, _, _, wide)) if size == 8 => wide,
            Some(_) => RelocKind::None,
        }
    }
}

pub type Symbol = code::Symbol<Modifier>;

/// `segment:[base + index * scale + symbol + disp]`. With [`reg::RIP`] as the base there is no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub base: Option<PhysReg>,
    /// Never `rsp`.
    pub index: Option<PhysReg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub segment: Option<PhysReg>,
    /// The address is computed in 32 bits.
    pub narrow: bool,
    pub disp: i32,
    pub symbol: Option<Symbol>,
}

impl Mem {
    #[inline]
    pub const fn absolute(disp: i32) -> Mem {
        Mem { base: None, index: None, scale: 1, segment: None, narrow: false, disp, symbol: None }
    }

    #[inline]
    pub const fn at(base: PhysReg, disp: i32) -> Mem {
        Mem { base: Some(base), ..Mem::absolute(disp) }
    }

    #[inline]
    pub const fn indexed(base: PhysReg, index: PhysReg, scale: u8, disp: i32) -> Mem {
        Mem { index: Some(index), scale, ..Mem::at(base, disp) }
    }

    /// `symbol + disp`, reached relative to the instruction.
    #[inline]
    pub fn rip(symbol: impl Into<Symbol>, disp: i32) -> Mem {
        Mem { symbol: Some(symbol.into()), ..Mem::at(reg::RIP, disp) }
    }

    /// `fs:[disp]`, in the thread's control block.
    #[inline]
    pub const fn thread(disp: i32) -> Mem {
        Mem { segment: Some(reg::FS), ..Mem::absolute(disp) }
    }

    /// The address `bytes` further on.
    #[inline]
    pub const fn offset(self, bytes: i32) -> Mem {
        Mem { disp: self.disp.wrapping_add(bytes), ..self }
    }
}

impl code::Memory for Mem {
    type Modifier = Modifier;
}

/// Of an `Imm`, only the operation's width counts. It may also be a condition code, or an x87 register's number.
pub type Operand = code::Operand<Mem>;

impl From<Cond> for Operand {
    #[inline]
    fn from(cond: Cond) -> Operand {
        Operand::Imm(cond as i64)
    }
}
