//! Types, and values as lists of lanes.

use std::fmt;
use std::rc::Rc;

use ethnum::{I256, U256};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    /// Of at most 256 bits.
    Int(u32),
    /// The IEEE format of 16, 32, 64 or 128 bits.
    Float(u32),
    Pointer,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type {
    pub scalar: Scalar,
    /// `None` for a scalar, which is not a vector of one lane.
    pub length: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Lane {
    Known(U256),
    /// Arbitrary but fixed, as what `freeze` makes of poison. Lanes with one number are equal.
    Frozen(u64),
    /// Poison, or anything else that LangRef leaves open, such as the payload of a NaN.
    Poison,
}

pub type Value = Rc<[Lane]>;

pub fn ones(bits: u32) -> U256 {
    if bits == 0 { U256::ZERO } else { U256::MAX >> (256 - bits) }
}

pub fn signed(value: U256, bits: u32) -> I256 {
    (value << (256 - bits)).as_i256() >> (256 - bits)
}

impl Lane {
    pub fn known(self) -> Option<U256> {
        if let Lane::Known(bits) = self { Some(bits) } else { None }
    }
}

impl Type {
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const POINTER: Type = Type { scalar: Scalar::Pointer, length: None };

    pub const fn int(bits: u32) -> Type {
        Type { scalar: Scalar::Int(bits), length: None }
    }

    pub fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_))
    }

    pub fn is_vector(self) -> bool {
        self.length.is_some()
    }

    pub fn lanes(self) -> usize {
        self.length.unwrap_or(1) as usize
    }

    pub fn lane_bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) | Scalar::Float(bits) => bits,
            Scalar::Pointer => 64,
        }
    }

    pub fn bits(self) -> u32 {
        self.lane_bits() * self.length.unwrap_or(1)
    }

    /// How many a store writes.
    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// Whether a store writes bytes that any other type may read.
    pub fn has_plain_bytes(self) -> bool {
        self.scalar != Scalar::Pointer && self.lane_bits().is_multiple_of(8)
    }

    pub fn element(self) -> Type {
        Type { length: None, ..self }
    }

    pub fn vector(self, length: u32) -> Type {
        Type { length: Some(length), ..self }
    }

    /// As many lanes of another scalar.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn mask(self) -> Type {
        self.with(Scalar::Int(1))
    }

    pub fn splat(self, lane: Lane) -> Value {
        std::iter::repeat_n(lane, self.lanes()).collect()
    }

    /// The type as an intrinsic's name spells it.
    pub fn suffix(self) -> String {
        let scalar = match self.scalar {
            Scalar::Int(bits) => format!("i{bits}"),
            Scalar::Float(bits) => format!("f{bits}"),
            Scalar::Pointer => "p0".to_owned(),
        };
        match self.length {
            Some(length) => format!("v{length}{scalar}"),
            None => scalar,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.length, self.scalar) {
            (Some(length), _) => write!(out, "<{length} x {}>", self.element()),
            (None, Scalar::Int(bits)) => write!(out, "i{bits}"),
            (None, Scalar::Float(16)) => out.write_str("half"),
            (None, Scalar::Float(32)) => out.write_str("float"),
            (None, Scalar::Float(64)) => out.write_str("double"),
            (None, Scalar::Float(_)) => out.write_str("fp128"),
            (None, Scalar::Pointer) => out.write_str("ptr"),
        }
    }
}
