//! The compiled instruction table: for each opcode, its description, its bits and its operands.

use limpid_mc::{InstrDesc, InstrTable, Opcode, Role, SchedClass};

use super::{Features, Names, class, op};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// What the shared passes know of each opcode.
pub static INSTRS: InstrTable = InstrTable(&DESCS);

#[inline]
pub fn desc_of(opcode: Opcode) -> &'static InstrDesc {
    INSTRS.get(opcode)
}

/// Every opcode of the table, in order.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (Opcode::FIRST_TARGET..).take(ROWS.len()).map(Opcode)
}

/// The row for the intrinsic `llvm.aarch64.NAME`, types included. Its inputs are the intrinsic's arguments in order.
pub fn intrinsic(name: &[u8]) -> Option<Opcode> {
    let name = name.strip_prefix(b"llvm.aarch64.").unwrap_or(name);
    INTRINSICS.binary_search_by_key(&name, |entry| entry.0.as_bytes()).ok().map(|at| INTRINSICS[at].1)
}

/// So many lanes of so many bytes. With no lanes, it is one lane whose index follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub lane: u8,
    pub lanes: u8,
}

/// How an address is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// An unsigned offset in units of the access. The encoder moves on to the next three modes where it must.
    Scaled,
    Unscaled,
    IndexW,
    IndexX,
    Pair,
    Base,
}

/// What an operand is; `table/README.md` describes each. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Gpr {
        size: u8,
        sp: bool,
    },
    Scalar(u8),
    Vector(Shape),
    List(Shape, u8),
    /// A base register that is written back, before or after the access.
    Base {
        pre: bool,
    },
    Mem(Mode, u8),
    Index,
    Unsigned,
    Signed(u8),
    Reversed,
    Lsl(u8),
    Shift {
        size: u8,
        ror: bool,
    },
    Extend {
        x: bool,
    },
    Add,
    Logical(u8),
    Move {
        size: u8,
        inverted: bool,
    },
    Float,
    Bytes,
    LslAmount(u8),
    Lsb(u8),
    Width {
        size: u8,
        insert: bool,
    },
    Cond {
        inverted: bool,
    },
    Named(Names),
    /// A distance from the instruction, in units of so many bytes.
    Rel(u8),
    Page,
    Next,
    Literal(u16),
    FloatZero,
}

/// Up to three ranges of bits, as lowest bit and length, the most significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field(pub [(u8, u8); 3]);

impl Field {
    #[inline]
    pub fn width(self) -> u32 {
        self.0.iter().map(|&(_, length)| u32::from(length)).sum()
    }

    /// The low bits of `value`, in their places.
    #[inline]
    pub fn scatter(self, mut value: u32) -> u32 {
        self.0.iter().rev().fold(0, |word, &(at, length)| {
            let part = value & ((1 << length) - 1);
            value >>= length;
            word | part << at
        })
    }

    pub fn gather(self, word: u32) -> u32 {
        self.0.iter().fold(0, |value, &(at, length)| value << length | word >> at & ((1 << length) - 1))
    }
}

/// An operand as assembly writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub kind: Kind,
    /// A register's number is in each range. An address also has its base at bit 5.
    pub field: Field,
    /// Its place in `InstrDesc::operands`.
    pub index: u8,
}

impl Form {
    /// Whether the encoder is given a value for it.
    #[inline]
    pub fn is_explicit(&self) -> bool {
        !matches!(self.kind, Kind::Next | Kind::Literal(_) | Kind::FloatZero)
    }
}

/// Who uses a row, besides the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// It has no bits of its own.
    Pseudo,
    Internal,
    /// The assembler.
    Parsed,
    /// The assembler and the decoder.
    Printed,
}

/// An opcode's encoding, spelling and requirements.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub bits: u32,
    /// The bits that no operand takes.
    pub mask: u32,
    mnemonic: u16,
    forms: u16,
    pub requires: Features,
    pub usage: Usage,
}

impl Row {
    #[inline(always)]
    pub fn of(opcode: Opcode) -> &'static Row {
        &ROWS[usize::from(opcode.0.wrapping_sub(Opcode::FIRST_TARGET))]
    }

    pub fn mnemonic(&self) -> &'static str {
        MNEMONICS[usize::from(self.mnemonic)]
    }

    #[inline]
    pub fn forms(&self) -> &'static [Form] {
        FORMS[usize::from(self.forms)]
    }
}
