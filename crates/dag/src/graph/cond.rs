//! The conditions of `SETCC`.

use super::sign_extend;

/// A comparison. As in LLVM, `Ugt`, `Uge`, `Ult` and `Ule` mean "unsigned" on integers and "or unordered" on floats;
/// `Eq` to `Ne` are the signed integer comparisons, and are never used on floats.
///
/// The number's bits are: 1 equal, 2 greater, 4 less, 8 unordered or unsigned, 16 signed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Cond {
    Oeq = 1,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Eq = 17,
    Gt,
    Ge,
    Lt,
    Le,
    Ne,
}

impl Cond {
    /// The inverse of `as u8`.
    #[inline]
    pub fn from_bits(bits: u8) -> Cond {
        use Cond::*;
        const ALL: [Cond; 23] =
            [Eq, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, Eq, Eq, Eq, Gt, Ge, Lt, Le, Ne];
        ALL[usize::from(bits)]
    }

    /// The condition that gives the same answer with the operands swapped.
    pub fn swapped(self) -> Cond {
        let bits = self as u8;
        Cond::from_bits(bits & !6 | (bits & 2) << 1 | (bits & 4) >> 1)
    }

    /// The opposite condition, on floats or on integers.
    pub fn inverse(self, is_float: bool) -> Cond {
        Cond::from_bits(self as u8 ^ if is_float { 15 } else { 7 })
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Cond::Eq | Cond::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Cond::Gt | Cond::Ge | Cond::Lt | Cond::Le)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Cond::Ugt | Cond::Uge | Cond::Ult | Cond::Ule)
    }

    pub fn holds_when_equal(self) -> bool {
        self as u8 & 1 != 0
    }

    /// The unsigned twin of a signed comparison; others are unchanged.
    pub fn to_unsigned(self) -> Cond {
        if self.is_signed() { Cond::from_bits(self as u8 - 8) } else { self }
    }

    /// The signed twin of an unsigned comparison; others are unchanged.
    pub fn to_signed(self) -> Cond {
        if self.is_unsigned() { Cond::from_bits(self as u8 + 8) } else { self }
    }

    /// Compares two zero-extended integers of `bits` bits.
    pub fn evaluate(self, a: u64, b: u64, bits: u32) -> bool {
        let order = if self.is_signed() { sign_extend(a, bits).cmp(&sign_extend(b, bits)) } else { a.cmp(&b) };
        let bit = match order {
            std::cmp::Ordering::Equal => 1,
            std::cmp::Ordering::Greater => 2,
            std::cmp::Ordering::Less => 4,
        };
        self as u8 & bit != 0
    }

    pub fn name(self) -> &'static str {
        const NAMES: [&str; 23] = [
            "", "setoeq", "setogt", "setoge", "setolt", "setole", "setone", "seto", "setuo", "setueq", "setugt",
            "setuge", "setult", "setule", "setune", "", "", "seteq", "setgt", "setge", "setlt", "setle", "setne",
        ];
        NAMES[self as usize]
    }
}
