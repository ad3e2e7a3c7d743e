//! Types and values as the test sees them: a value is a list of lanes, and a lane is a bit pattern.

use std::fmt;

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};

use crate::float::Format;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scalar {
    Int(u32),
    Float(Format),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Type {
    pub scalar: Scalar,
    /// `None` for a scalar, which is not the same type as a vector of one lane.
    pub length: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Lane {
    Bits(BigUint),
    /// A NaN whose sign and payload the IR leaves open.
    Nan,
    /// Poison, or any other result that the IR leaves open.
    Any,
}

pub type Value = Vec<Lane>;

pub fn power(bit: u32) -> BigUint {
    BigUint::from(1u8) << bit
}

pub fn ones(bits: u32) -> BigUint {
    power(bits) - 1u8
}

pub fn signed(value: &BigUint, bits: u32) -> BigInt {
    let wide = BigInt::from(value.clone());
    if value.bit(u64::from(bits) - 1) { wide - BigInt::from(power(bits)) } else { wide }
}

pub fn wrap(value: BigInt, bits: u32) -> BigUint {
    (value & BigInt::from(ones(bits))).into_parts().1
}

pub fn random_bits(rng: &mut Rng, bits: u32) -> BigUint {
    BigUint::new((0..bits.div_ceil(32)).map(|_| rng.u32(..)).collect()) & ones(bits)
}

/// An integer that is likely to sit on a boundary: of the type, of a limb, or of a float's precision.
pub fn edge_integer(rng: &mut Rng, bits: u32) -> BigUint {
    let bit = rng.u32(..bits);
    let near = BigInt::from(rng.i8(-1..=1));
    let value = match rng.u8(..12) {
        0 => near,
        1 => BigInt::from(power(bits - 1)) + near,
        2 => BigInt::from(power(bit)) + near,
        3 => near - BigInt::from(power(bit)),
        4 => BigInt::from(power(bit / 8 * 8)) + near,
        5 => BigInt::from(rng.i32(-20..70)),
        6 => BigInt::from(random_bits(rng, bit + 1)),
        7 => -BigInt::from(random_bits(rng, bit + 1)),
        8 => {
            let precision = [8, 11, 24, 53, 64, 113][rng.usize(..6)];
            BigInt::from(power(bit) + power(bit.saturating_sub(precision))) + near
        }
        _ => BigInt::from(random_bits(rng, bits)),
    };
    wrap(value, bits)
}

impl Lane {
    pub fn bits(&self) -> Option<&BigUint> {
        match self {
            Lane::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn truth(value: bool) -> Lane {
        Lane::Bits(BigUint::from(value))
    }
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits,
            Scalar::Float(format) => format.bits(),
        }
    }
}

impl Type {
    pub fn int(bits: u32) -> Type {
        Type { scalar: Scalar::Int(bits), length: None }
    }

    pub fn lanes(self) -> usize {
        self.length.unwrap_or(1) as usize
    }

    pub fn bits(self) -> u32 {
        self.scalar.bits() * self.length.unwrap_or(1)
    }

    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    pub fn element(self) -> Type {
        Type { length: None, ..self }
    }

    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn mask(self) -> Type {
        self.with(Scalar::Int(1))
    }

    /// The type as it is spelt in an intrinsic's name.
    pub fn suffix(self) -> String {
        let scalar = match self.scalar {
            Scalar::Int(bits) => format!("i{bits}"),
            Scalar::Float(Format::Brain) => "bf16".to_owned(),
            Scalar::Float(format) => format!("f{}", format.bits()),
        };
        self.length.map_or(scalar.clone(), |length| format!("v{length}{scalar}"))
    }

    pub fn edge_lane(self, rng: &mut Rng) -> Lane {
        Lane::Bits(match self.scalar {
            Scalar::Int(bits) => edge_integer(rng, bits),
            Scalar::Float(format) => format.edge(rng),
        })
    }

    /// The lanes side by side, lowest first, as memory and `bitcast` see them. `None` unless all are exact.
    pub fn pack(self, value: &[Lane]) -> Option<BigUint> {
        value.iter().rev().try_fold(BigUint::ZERO, |packed, lane| Some((packed << self.scalar.bits()) | lane.bits()?))
    }

    pub fn unpack(self, packed: &BigUint) -> Value {
        let bits = self.scalar.bits();
        (0..self.lanes()).map(|lane| Lane::Bits((packed >> (lane * bits as usize)) & ones(bits))).collect()
    }

    pub fn literal(self, value: &[Lane]) -> String {
        let lane = |lane: &Lane| match (lane, self.scalar) {
            (Lane::Bits(value), Scalar::Int(bits)) => signed(value, bits).to_string(),
            (Lane::Bits(value), Scalar::Float(format)) => format.literal(value),
            (Lane::Nan, _) => "nan".to_owned(),
            (Lane::Any, _) => "poison".to_owned(),
        };
        if self.length.is_none() {
            return lane(&value[0]);
        }
        let lanes: Vec<_> = value.iter().map(|value| format!("{} {}", self.element(), lane(value))).collect();
        format!("<{}>", lanes.join(", "))
    }

    pub fn allows(self, expected: &Lane, actual: &Lane) -> bool {
        match (expected, actual, self.scalar) {
            (Lane::Any, ..) => true,
            (Lane::Nan, Lane::Bits(bits), Scalar::Float(format)) => format.is_nan(bits),
            _ => expected == actual,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.length, self.scalar) {
            (Some(length), _) => write!(out, "<{length} x {}>", self.element()),
            (None, Scalar::Int(bits)) => write!(out, "i{bits}"),
            (None, Scalar::Float(format)) => out.write_str(format.name()),
        }
    }
}
