//! The tables that `limpid_rulegen::combine` writes, their types, and what the Rust in a rule may use.

use limpid_ir::InstFlags;

use crate::simplify::Int;
pub use generated::*;

/// The class of the terms whose type is `i1`.
pub const BOOL: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Operation {
    pub op: Op,
    /// What it is if its operands are swapped.
    pub swapped: Op,
    flags: u8,
    conditional_flags: u8,
    pub is_one_use: bool,
    /// Terms. Zero, which is the root, stands for none.
    pub operands: [u8; 3],
}

impl Operation {
    #[inline]
    pub fn flags(self) -> InstFlags {
        InstFlags::from_bits_retain(u32::from(self.flags) << 8)
    }

    /// Those written `flag?`: the result has one if each term of the pattern that names it has it.
    #[inline]
    pub fn conditional_flags(self) -> InstFlags {
        InstFlags::from_bits_retain(u32::from(self.conditional_flags) << 8)
    }
}

#[derive(Clone, Copy)]
pub enum Form {
    Any,
    Constant,
    Literal(i8),
    /// The value of an earlier term.
    Same(u8),
    /// An index into `CONSTANTS`.
    Computed(u16),
    Operation(Operation),
}

/// What a [`Form::Literal`] is at some width.
#[inline]
pub fn literal(literal: i8, bits: u32) -> Int {
    match literal {
        i8::MIN => Int::smin(bits),
        i8::MAX => Int::smax(bits),
        _ => Int::from_signed(bits, literal.into()),
    }
}

pub struct Term {
    pub form: Form,
    /// The first term that has this one's type, or [`BOOL`].
    pub class: u8,
}

pub struct Rule {
    /// Where its terms start in `TERMS`: the pattern's and then the result's, each in preorder.
    first: u16,
    /// The term at the root of the result.
    pub result: u8,
    pub guard: Option<u16>,
    /// A bit for each term that must be checked to have the type of its class.
    pub assumed: u32,
    /// A bit for each term that must be checked to be an integer of at most 128 bits.
    pub integers: u32,
}

impl Rule {
    #[inline]
    pub fn pattern(&self) -> &'static [Term] {
        &TERMS[self.first.into()..][..self.result.into()]
    }

    pub fn term(&self, index: u8) -> &'static Term {
        &TERMS[usize::from(self.first) + usize::from(index)]
    }
}

/// Masks over up to 64 of `VARIANTS`, which are rules with a bit for each term whose operands are swapped.
pub struct Group {
    pub first: u16,
    /// Those that make no instruction, count no uses and ask for no facts.
    pub simplifying: u64,
    /// Those whose first two operands are one value.
    pub needs_equal: u64,
    /// Those whose last operand is an `i1`.
    pub needs_bool: u64,
    /// Those of whose last two operands one is an operand of the other.
    pub needs_nested: u64,
    /// By operand, those that are in any of `by_trait`.
    pub needs_traits: [u64; 3],
    /// By operand, those that need it to have one use, a constant second operand, `nuw`, `nsw`, or any other flag.
    pub by_trait: [[u64; 5]; 3],
    /// By operand and [`Op`], those that allow it.
    pub by_kind: [[u64; KINDS]; 3],
}

#[derive(Clone, Copy)]
pub enum Fact {
    ZeroIn(Int),
    SignBits(u32),
    NonZero,
    NotPoison,
}

/// What the terms of a pattern stand for.
pub trait Captures {
    fn int(&self, term: u8) -> Int;
    fn bits(&self, term: u8) -> u32;
    fn is_known(&self, term: u8, fact: Fact) -> bool;
}

type Function<T> = fn(&dyn Captures) -> T;

/// What a name in lower case is to a guard. A guard may rely on a fact, but never on its absence.
#[derive(Clone, Copy)]
struct Operand<'a>(&'a dyn Captures, u8);

impl Operand<'_> {
    fn bits(self) -> u32 {
        self.0.bits(self.1)
    }

    fn is_zero_in(self, mask: Int) -> bool {
        self.0.is_known(self.1, Fact::ZeroIn(mask))
    }

    fn is_non_negative(self) -> bool {
        self.is_zero_in(Int::smin(self.bits()))
    }

    fn fits_unsigned(self, bits: u32) -> bool {
        self.is_zero_in(!Int::low(self.bits(), bits))
    }

    fn fits_signed(self, bits: u32) -> bool {
        self.0.is_known(self.1, Fact::SignBits((self.bits() + 1).saturating_sub(bits)))
    }

    fn is_non_zero(self) -> bool {
        self.0.is_known(self.1, Fact::NonZero)
    }

    fn is_not_poison(self) -> bool {
        self.0.is_known(self.1, Fact::NotPoison)
    }
}

#[allow(non_snake_case, clippy::useless_conversion)]
mod generated {
    use std::ops::{BitAnd, BitOr, BitXor, Shr};

    use super::Form::{Any, Computed, Constant, Literal, Same};
    use super::{BOOL, Form, Function, Group, InstFlags, Int, Operand, Operation, Rule, Term};

    const NUW: u8 = (InstFlags::NUW.bits() >> 8) as u8;
    const NSW: u8 = (InstFlags::NSW.bits() >> 8) as u8;
    const EXACT: u8 = (InstFlags::EXACT.bits() >> 8) as u8;
    const DISJOINT: u8 = (InstFlags::DISJOINT.bits() >> 8) as u8;
    const NNEG: u8 = (InstFlags::NNEG.bits() >> 8) as u8;

    const fn t(form: Form, class: u8) -> Term {
        Term { form, class }
    }

    const fn o(op: Op, swapped: Op, flags: u8, conditional_flags: u8, is_one_use: bool, operands: [u8; 3]) -> Form {
        Form::Operation(Operation { op, swapped, flags, conditional_flags, is_one_use, operands })
    }

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}
