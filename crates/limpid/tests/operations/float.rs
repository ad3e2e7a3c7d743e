//! Floating-point arithmetic on bit patterns, in software, for each of the IR's formats.

use std::cmp::Ordering;

use fastrand::Rng;
use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::{Float, FloatConvert, Round, ieee};

use crate::value::{Lane, edge_integer, ones, power, random_bits};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Half,
    Brain,
    Single,
    Double,
    Extended,
    Quad,
}

pub const FORMATS: [Format; 6] =
    [Format::Half, Format::Brain, Format::Single, Format::Double, Format::Extended, Format::Quad];

/// Evaluates `$body` with `$F` naming the software float of `$format`.
macro_rules! with_format {
    ($format:expr, $F:ident => $body:expr) => {
        with_format!($format, $F => $body,
            Half Half, Brain BFloat, Single Single, Double Double, Extended X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $F:ident => $body:expr, $($variant:ident $software:ident),*) => {
        match $format {
            $(Format::$variant => {
                type $F = ieee::$software;
                $body
            })*
        }
    };
}

fn read<F: Float>(bits: &BigUint) -> F {
    F::from_bits(u128::try_from(bits).expect("a float has at most 128 bits"))
}

fn lane<F: Float>(value: F) -> Lane {
    if value.is_nan() { Lane::Nan } else { Lane::Bits(value.to_bits().into()) }
}

/// `magnitude` × 2^`exponent`, rounded once.
fn from_scaled<F: Float>(negative: bool, magnitude: &BigUint, exponent: i32) -> F {
    let sign = if negative { "-" } else { "" };
    format!("{sign}0x{magnitude:x}p{exponent}").parse().expect("a hexadecimal float")
}

/// The magnitude of a finite value that is not zero, as an integer and a power of two.
fn to_scaled<F: Float>(value: F) -> (BigUint, i32) {
    let exponent = value.ilogb() - (F::PRECISION as i32 - 1);
    (value.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

fn square_root<F: Float>(value: F) -> F {
    if value.is_negative() && !value.is_zero() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (magnitude, exponent) = to_scaled(value);
    let shift = 300 + exponent.rem_euclid(2);
    let square = magnitude << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    from_scaled(false, &(root | BigUint::from(inexact)), (exponent - shift) / 2)
}

fn compute<F: Float>(name: &str, operands: &[F]) -> Lane {
    let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
    let integral = |round| a.round_to_integral(round).value;
    lane(match name {
        "fadd" => (a + b).value,
        "fsub" => (a - b).value,
        "fmul" => (a * b).value,
        "fdiv" => (a / b).value,
        "frem" => a.c_fmod(b).value,
        "fma" => a.mul_add(b, operands[2]).value,
        "fmuladd" => {
            let (fused, apart) = (lane(a.mul_add(b, operands[2]).value), lane(((a * b).value + operands[2]).value));
            return if fused == apart { fused } else { Lane::Any };
        }
        "sqrt" => square_root(a),
        "canonicalize" => a,
        "floor" => integral(Round::TowardNegative),
        "ceil" => integral(Round::TowardPositive),
        "trunc" => integral(Round::TowardZero),
        "round" => integral(Round::NearestTiesToAway),
        "rint" | "nearbyint" | "roundeven" => integral(Round::NearestTiesToEven),
        _ if a.is_signaling() || b.is_signaling() => return Lane::Any,
        "minnum" | "maxnum" if a.is_zero() && b.is_zero() && a.is_negative() != b.is_negative() => return Lane::Any,
        "minnum" | "maxnum" | "minimumnum" | "maximumnum" if a.is_nan() => b,
        "minnum" | "maxnum" | "minimumnum" | "maximumnum" if b.is_nan() => a,
        "minnum" | "minimum" | "minimumnum" => a.minimum(b),
        "maxnum" | "maximum" | "maximumnum" => a.maximum(b),
        _ => panic!("no evaluation of {name}"),
    })
}

impl Format {
    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128"][self as usize]
    }

    pub fn bits(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    pub fn is_nan(self, bits: &BigUint) -> bool {
        with_format!(self, F => read::<F>(bits).is_nan())
    }

    /// The bits of `lane`, with some quiet NaN standing for an open one.
    pub fn operand(self, lane: &Lane) -> Option<BigUint> {
        match lane {
            Lane::Nan => Some(with_format!(self, F => F::NAN.to_bits().into())),
            _ => lane.bits().cloned(),
        }
    }

    pub fn compute(self, name: &str, operands: &[BigUint]) -> Lane {
        with_format!(self, F => compute(name, &operands.iter().map(read::<F>).collect::<Vec<_>>()))
    }

    pub fn compare(self, a: &BigUint, b: &BigUint) -> Option<Ordering> {
        with_format!(self, F => read::<F>(a).partial_cmp(&read::<F>(b)))
    }

    pub fn convert(self, bits: &BigUint, to: Format) -> Lane {
        let exact: ieee::Quad = with_format!(self, F => read::<F>(bits).convert(&mut false).value);
        with_format!(to, F => lane::<F>(exact.convert(&mut false).value))
    }

    pub fn scale(self, bits: &BigUint, exponent: i32) -> Lane {
        with_format!(self, F => lane(read::<F>(bits).scalbn(exponent)))
    }

    /// The fraction and, for a finite value, the exponent.
    pub fn split(self, bits: &BigUint) -> (Lane, Option<i32>) {
        let mut exponent = 0;
        with_format!(self, F => {
            let fraction = read::<F>(bits).frexp(&mut exponent);
            (lane(fraction), fraction.is_finite().then_some(exponent))
        })
    }

    pub fn nearest(self, value: &BigInt) -> Lane {
        with_format!(self, F => lane(from_scaled::<F>(value.sign() == Sign::Minus, value.magnitude(), 0)))
    }

    /// Rounded toward zero. Infinities give a value beyond every tested width, and NaNs give `None`.
    pub fn to_integer(self, bits: &BigUint) -> Option<BigInt> {
        with_format!(self, F => {
            let value = read::<F>(bits);
            let magnitude = if value.is_finite_non_zero() {
                let (magnitude, exponent) = to_scaled(value);
                if exponent < 0 { magnitude >> -exponent } else { magnitude << exponent }
            } else if value.is_zero() {
                BigUint::ZERO
            } else {
                power(20_000)
            };
            let sign = if value.is_negative() { Sign::Minus } else { Sign::Plus };
            (!value.is_nan()).then(|| BigInt::from_biguint(sign, magnitude))
        })
    }

    /// The position of the value's class in the mask of `llvm.is.fpclass`.
    pub fn class(self, bits: &BigUint) -> u32 {
        with_format!(self, F => {
            let value = read::<F>(bits);
            let size = [value.is_zero(), value.is_denormal(), value.is_finite(), true].iter().position(|&is| is);
            let size = size.expect("the last class takes the rest") as u32;
            match (value.is_nan(), value.is_negative()) {
                (true, _) => u32::from(!value.is_signaling()),
                (_, true) => 5 - size,
                _ => 6 + size,
            }
        })
    }

    pub fn edge(self, rng: &mut Rng) -> BigUint {
        with_format!(self, F => {
            let precision = F::PRECISION as u32;
            let value: F = match rng.u8(..14) {
                0 => F::ZERO,
                1 => [F::INFINITY, F::NAN, F::NAN][rng.usize(..3)],
                2 => [F::largest(), F::SMALLEST, F::smallest_normalized()][rng.usize(..3)],
                3 | 4 => from_scaled(false, &rng.u32(..40).into(), -rng.i32(0..3)),
                5 => from_scaled(false, &ones(precision), rng.i32(-1..3) - precision as i32),
                6 => {
                    let limit = [7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127, 128][rng.usize(..12)];
                    let limit: F = from_scaled(false, &power(limit), 0);
                    [limit, limit.next_down().value, limit.next_up().value][rng.usize(..3)]
                }
                7 => from_scaled(false, &random_bits(rng, precision), rng.i32(F::MIN_EXP - 20..F::MAX_EXP) - precision as i32),
                8 => {
                    let bits = rng.u32(1..260);
                    from_scaled(false, &edge_integer(rng, bits), 0)
                }
                9 => from_scaled(false, &edge_integer(rng, precision), rng.i32(-150..10)),
                _ => from_scaled(false, &random_bits(rng, precision), rng.i32(-4..20) - precision as i32),
            };
            (if rng.u8(..3) == 0 { -value } else { value }).to_bits().into()
        })
    }

    pub fn literal(self, bits: &BigUint) -> String {
        match self {
            Format::Half => format!("0xH{bits:04X}"),
            Format::Brain => format!("0xR{bits:04X}"),
            Format::Single => {
                let wide: ieee::Double = read::<ieee::Single>(bits).convert(&mut false).value;
                format!("0x{:016X}", wide.to_bits())
            }
            Format::Double => format!("0x{bits:016X}"),
            Format::Extended => format!("0xK{bits:020X}"),
            Format::Quad => format!("0xL{:016X}{:016X}", bits & ones(64), bits >> 64),
        }
    }
}
