//! The compiled instruction table: for each opcode, its description, its encoding and its spelling.

use limpid_mc::{Fold, InstrDesc, InstrTable, Opcode, PhysReg, Role, SchedClass};

use super::{Features, Kind, Slot, class, op};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// What the shared passes know of each opcode.
pub static INSTRS: InstrTable = InstrTable(&DESCS);

#[inline]
pub fn desc_of(opcode: Opcode) -> &'static InstrDesc {
    INSTRS.get(opcode)
}

/// Every opcode of the table, in order.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (0..ROWS.len() as u16).map(|index| Opcode(Opcode::FIRST_TARGET + index))
}

/// The row for the intrinsic `llvm.x86.NAME`. Its inputs, implicit ones last, are the intrinsic's arguments in order,
/// with a pointer as the memory operand.
pub fn intrinsic(name: &[u8]) -> Option<Opcode> {
    let name = name.strip_prefix(b"llvm.x86.").unwrap_or(name);
    INTRINSICS.binary_search_by_key(&name, |entry| entry.0.as_bytes()).ok().map(|at| INTRINSICS[at].1)
}

/// An operand as assembly writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub kind: Kind,
    pub slot: Slot,
    /// Its place in `InstrDesc::operands`.
    pub index: u8,
}

impl Form {
    /// Whether the encoder is given a value for it.
    #[inline]
    pub fn is_explicit(&self) -> bool {
        !matches!(self.kind, Kind::Fixed(..) | Kind::One)
    }
}

/// An opcode's spelling, requirements and relatives.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    intel: u16,
    att: u16,
    forms: u16,
    /// The VEX form, with the same explicit operands and none tied; or the opcode itself.
    pub vex: Opcode,
    /// The 256-bit form; or the opcode itself.
    pub wide: Opcode,
    pub requires: Features,
    /// Only the compiler uses it: it has no encoding, or its bytes decode as another row.
    pub internal: bool,
    /// It faults unless its memory operand is aligned to its size.
    pub needs_alignment: bool,
}

impl Row {
    #[inline]
    pub fn of(opcode: Opcode) -> &'static Row {
        &ROWS[usize::from(opcode.0 - Opcode::FIRST_TARGET)]
    }

    pub fn intel(&self) -> &'static str {
        MNEMONICS[usize::from(self.intel)]
    }

    pub fn att(&self) -> &'static str {
        MNEMONICS[usize::from(self.att)]
    }

    /// The operands in Intel's order.
    #[inline]
    pub fn forms(&self) -> &'static [Form] {
        FORMS[usize::from(self.forms)]
    }
}

bitflags::bitflags! {
    /// In the order in which the build script numbers them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        const VEX = 1 << 0;
        const L = 1 << 1;
        /// The typed emitters leave it to the general encoder.
        const GENERAL = 1 << 2;
        const DIGIT = 1 << 3;
        const RM_FIRST = 1 << 4;
        const IN_OPCODE = 1 << 5;
        const BYTE_REG = 1 << 6;
        const BYTE_RM = 1 << 7;
        /// With bit 1 of the opcode set, the immediate is a byte.
        const IMM8 = 1 << 8;
        /// With bit 4 of the opcode set, it shifts by one and has no immediate.
        const ONE = 1 << 9;
        const EXCHANGE = 1 << 10;
        const GOT = 1 << 11;
    }
}

/// An opcode's fixed bytes, packed for the encoder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    /// Escape bytes, the opcode and any further fixed byte, the first lowest.
    pub opcode: u32,
    pub prefixes: u16,
    pub traits: Traits,
    pub prefix_count: u8,
    pub opcode_len: u8,
    pub map: u8,
    pub digit: u8,
    /// `REX.W`, or 0.
    pub rex: u8,
    pub imm_size: u8,
    /// The opcode of the form for the accumulator or, under VEX, of the form with reg and rm swapped; or 0.
    pub alternative: u8,
}

impl Encoding {
    #[inline(always)]
    pub fn of(opcode: Opcode) -> &'static Encoding {
        &ENCODINGS[usize::from(opcode.0.wrapping_sub(Opcode::FIRST_TARGET))]
    }

    #[inline(always)]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.bits() & traits.bits() != 0
    }
}

const fn encoding([prefixes, opcode]: [u32; 2], bytes: [u8; 7], traits: u16) -> Encoding {
    let [prefix_count, opcode_len, map, digit, rex, imm_size, alternative] = bytes;
    let (prefixes, traits) = (prefixes as u16, Traits::from_bits_retain(traits));
    Encoding { opcode, prefixes, traits, prefix_count, opcode_len, map, digit, rex, imm_size, alternative }
}

const fn row(indices: [u16; 3], [vex, wide]: [Opcode; 2], requires: Features, internal: bool, aligned: bool) -> Row {
    let [intel, att, forms] = indices;
    Row { intel, att, forms, vex, wide, requires, internal, needs_alignment: aligned }
}
