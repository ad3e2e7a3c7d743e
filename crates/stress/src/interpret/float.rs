//! LangRef's floating-point operations on one lane, in software. A NaN that an operation makes counts as poison.

use std::cmp::Ordering;

use ethnum::U256;
use rustc_apfloat::{Float, FloatConvert, Round, Status, ieee};

use super::integer::Outcome;
use crate::program::Flags;
use crate::value::{ones, signed};

/// Evaluates `$body` with `$F` naming the software float of `$bits` bits.
macro_rules! with_format {
    ($bits:expr, $F:ident => $body:expr) => {
        with_format!($bits, $F => $body, 16 Half, 32 Single, 64 Double, _ Quad)
    };
    ($bits:expr, $F:ident => $body:expr, $($width:tt $software:ident),*) => {
        match $bits {
            $($width => {
                type $F = ieee::$software;
                $body
            })*
        }
    };
}

fn read<F: Float>(bits: U256) -> F {
    F::from_bits(bits.as_u128())
}

/// The fast-math flags that these values belie.
fn belied<F: Float>(values: &[F]) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NNAN, values.iter().any(|value| value.is_nan()));
    flags.set(Flags::NINF, values.iter().any(|value| value.is_infinite()));
    flags
}

fn computed<F: Float>(value: F) -> Outcome {
    (!value.is_nan()).then(|| (value.to_bits().into(), belied(&[value])))
}

fn compute<F: Float>(name: &str, operands: &[U256]) -> Outcome {
    let values: Vec<F> = operands.iter().map(|&bits| read(bits)).collect();
    let (a, b) = (values[0], values[values.len().min(2) - 1]);
    let sign = U256::ONE << (F::BITS as u32 - 1);
    let exactly = |bits| Some((bits, belied(&values)));
    let integral = |round| a.round_to_integral(round).value;
    let (result, flags) = computed(match name {
        "fneg" => return exactly(operands[0] ^ sign),
        "fabs" => return exactly(operands[0] & !sign),
        "copysign" => return exactly(operands[0] & !sign | operands[1] & sign),
        "fadd" => (a + b).value,
        "fsub" => (a - b).value,
        "fmul" => (a * b).value,
        "fdiv" => (a / b).value,
        "fma" => a.mul_add(b, values[2]).value,
        "sqrt" if F::BITS == 32 => F::from_bits(f32::from_bits(operands[0].as_u32()).sqrt().to_bits().into()),
        "sqrt" => F::from_bits(f64::from_bits(operands[0].as_u64()).sqrt().to_bits().into()),
        "floor" => integral(Round::TowardNegative),
        "ceil" => integral(Round::TowardPositive),
        "trunc" => integral(Round::TowardZero),
        "round" => integral(Round::NearestTiesToAway),
        "rint" | "roundeven" => integral(Round::NearestTiesToEven),
        _ if a.is_signaling() || b.is_signaling() => return None,
        "minnum" | "maxnum" if a.is_zero() && b.is_zero() => return None,
        "minnum" | "maxnum" if a.is_nan() => b,
        "minnum" | "maxnum" if b.is_nan() => a,
        "minnum" | "minimum" => a.minimum(b),
        "maxnum" | "maximum" => a.maximum(b),
        _ => panic!("no evaluation of {name}"),
    })?;
    Some((result, flags | belied(&values)))
}

pub fn operation(name: &str, operands: &[U256], bits: u32) -> Outcome {
    with_format!(bits, F => compute::<F>(name, operands))
}

pub fn compare(predicate: &str, a: U256, b: U256, bits: u32) -> Outcome {
    let (order, flags) = with_format!(bits, F => {
        let values = [a, b].map(read::<F>);
        (values[0].partial_cmp(&values[1]), belied(&values))
    });
    let holds = match (order, &predicate[1..]) {
        (None, _) => predicate.starts_with('u'),
        (Some(_), "rd") => true,
        (Some(_), "no") => false,
        (Some(Ordering::Less), relation) => ["lt", "le", "ne"].contains(&relation),
        (Some(Ordering::Equal), relation) => ["le", "eq", "ge"].contains(&relation),
        (Some(Ordering::Greater), relation) => ["gt", "ge", "ne"].contains(&relation),
    };
    Some((holds.into(), flags))
}

/// Integers have at most 128 bits here.
pub fn cast(name: &str, a: U256, from: u32, to: u32) -> Outcome {
    let exact = || -> ieee::Quad { with_format!(from, F => read::<F>(a).convert(&mut false).value) };
    let (result, status) = match name {
        "fpext" | "fptrunc" => return with_format!(to, F => computed::<F>(exact().convert(&mut false).value)),
        "uitofp" => return with_format!(to, F => computed(F::from_u128(a.as_u128()).value)),
        "sitofp" => return with_format!(to, F => computed(F::from_i128(signed(a, from).as_i128()).value)),
        _ if exact().is_nan() => (U256::ZERO, Status::INVALID_OP),
        "fptoui" | "fptoui.sat" => {
            let converted = exact().to_u128(to as usize);
            (converted.value.into(), converted.status)
        }
        _ => {
            // Asked for one bit, the library would saturate to the wrong end.
            let converted = exact().to_i128(128);
            let largest = ones(to - 1).as_i128();
            let clamped = converted.value.clamp(!largest, largest);
            ((clamped as u128).into(), if clamped == converted.value { converted.status } else { Status::INVALID_OP })
        }
    };
    (name.ends_with(".sat") || !status.contains(Status::INVALID_OP)).then_some((result, Flags::empty()))
}

pub fn signals(value: U256, bits: u32) -> bool {
    with_format!(bits, F => read::<F>(value).is_signaling())
}

/// The bits of the nearest float of `bits` bits.
pub fn nearest(value: f64, bits: u32) -> U256 {
    let value = ieee::Double::from_bits(value.to_bits().into());
    with_format!(bits, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits().into())
}
