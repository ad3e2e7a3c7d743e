//! What one program is made of, and the numbers that it works on.

use ethnum::U256;
use fastrand::Rng;

use crate::interpret::float::nearest;
use crate::value::{Lane, Scalar, Type, Value, ones};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Arithmetic,
    Intrinsic,
    Idiom,
    Convert,
    Select,
    Lanes,
    Freeze,
    Assign,
    Branch,
    Switch,
    Loop,
    ArrayLoop,
    CrowdedLoop,
    Exit,
    Call,
    Memory,
    Bytes,
    Scope,
    Stack,
}

pub struct Style {
    /// Both lists repeat what is to be common.
    pub types: Vec<Type>,
    pub kinds: Vec<Kind>,
    pub helper_count: usize,
    /// The most statements at a function's top level.
    pub length: usize,
    /// The most values that a function starts with and keeps.
    pub pressure: usize,
    pub parameter_count: usize,
    /// These three are percentages.
    pub poison: u32,
    pub promises: u32,
    pub locality: u32,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn scalar(rng: &mut Rng, odd: u32, floats: u32) -> Scalar {
    if rng.u32(..100) < floats {
        return Scalar::Float(pick(rng, &[32, 32, 32, 32, 32, 64, 64, 64, 64, 64, 16, 128]));
    }
    Scalar::Int(match rng.u32(..100) < odd {
        false => pick(rng, &[1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64]),
        true if rng.bool() => rng.u32(2..64),
        true => pick(rng, &[4, 24, 31, 33, 48, 63, 65, 72, 96, 127, 128, 128, 128, 128, 129, 192, 200, 256]),
    })
}

fn length(rng: &mut Rng, scalar: Scalar) -> u32 {
    let bits = Type { scalar, length: None }.bits().next_power_of_two().max(8);
    let length = match rng.u8(..10) {
        0..5 => pick(rng, &[64, 128, 128, 128, 256, 256, 512]) / bits,
        5..8 => pick(rng, &[2, 4, 4, 8, 16]),
        _ => pick(rng, &[1, 3, 3, 5, 6, 7, 9, 12, 17]),
    };
    length.clamp(1, if bits > 64 { 3 } else { (640 / bits).min(32) })
}

impl Style {
    pub fn random(rng: &mut Rng) -> Style {
        let (odd, floats) = (pick(rng, &[0, 0, 20, 60]), pick(rng, &[0, 0, 0, 25, 60]));
        let vectors = pick(rng, &[0, 0, 0, 30, 80]);
        let mut types = Vec::new();
        let mut shared_length = None;
        for _ in 0..rng.usize(2..7) {
            let scalar = scalar(rng, odd, floats);
            let mut ty = Type { scalar, length: None };
            if rng.u32(..100) < vectors {
                // Vectors of one length can be cast to each other.
                let own = length(rng, scalar);
                let shared = *shared_length.get_or_insert(own);
                ty = ty.vector(if rng.u8(..3) != 0 && shared * ty.bits() <= 512 { shared } else { own });
            }
            types.push(ty);
        }
        use Kind::*;
        let mut kinds = vec![Arithmetic; 6];
        for kind in [Intrinsic, Idiom, Convert, Select, Lanes, Assign, Memory] {
            kinds.extend(std::iter::repeat_n(kind, pick(rng, &[0, 1, 3, 6])));
        }
        for kind in [Freeze, Branch, Switch, Loop, ArrayLoop, CrowdedLoop, Exit, Call, Bytes, Scope, Stack] {
            kinds.extend(std::iter::repeat_n(kind, pick(rng, &[0, 0, 0, 1, 1, 2])));
        }
        Style {
            types,
            kinds,
            helper_count: pick(rng, &[0, 1, 1, 2, 3]),
            length: pick(rng, &[4, 10, 16, 24]),
            pressure: pick(rng, &[0, 2, 4, 12, 32]),
            parameter_count: pick(rng, &[2, 4, 4, 8, 20]),
            poison: pick(rng, &[0, 0, 8, 30]),
            promises: pick(rng, &[0, 30, 90]),
            locality: pick(rng, &[20, 60, 90]),
        }
    }
}

fn random_bits(rng: &mut Rng) -> U256 {
    U256::from_words(rng.u128(..), rng.u128(..))
}

/// A number that is likely to sit on a boundary: of the type, of a field, or of an immediate's range.
pub fn edge_bits(rng: &mut Rng, scalar: Scalar) -> U256 {
    let bits = Type { scalar, length: None }.bits();
    if let Scalar::Float(_) = scalar {
        let magnitude = match rng.u8(..16) {
            0 => pick(rng, &[f64::INFINITY, f64::NAN, 1e-40, 1e-310, 65504.0, 1e38]),
            1 | 2 => pick(rng, &[0.0, 0.5, 1.0, 2.0]),
            3 => 2f64.powi(pick(rng, &[7, 8, 15, 16, 24, 31, 32, 53, 63, 64])) - f64::from(rng.u8(..2)),
            4..10 => f64::from(rng.u8(..80)) / 4.0,
            _ => rng.f64() * 2f64.powi(rng.i32(-3..14)),
        };
        return nearest(if rng.u8(..3) == 0 { -magnitude } else { magnitude }, bits);
    }
    let bit = rng.u32(..bits);
    let near = ethnum::I256::from(rng.i8(-1..=1)).as_u256();
    let value = match rng.u8(..12) {
        0 => near,
        1 => (U256::ONE << (bits - 1)).wrapping_add(near),
        2 => (U256::ONE << bit).wrapping_add(near),
        3 => !ones(bit),
        4 => ones(pick(rng, &[7, 8, 8, 15, 16, 16, 31, 32, 32, 64])),
        5 => ones(bit + 1) & !ones(rng.u32(..=bit)),
        6..9 => ethnum::I256::from(rng.i8(-20..70)).as_u256(),
        9 => random_bits(rng) & ones(bit + 1),
        _ => random_bits(rng),
    };
    value & ones(bits)
}

pub fn edge_value(rng: &mut Rng, ty: Type) -> Value {
    match rng.bool() {
        true => ty.splat(Lane::Known(edge_bits(rng, ty.scalar))),
        false => (0..ty.lanes()).map(|_| Lane::Known(edge_bits(rng, ty.scalar))).collect(),
    }
}

pub fn input_value(rng: &mut Rng, ty: Type) -> Value {
    let mut lane = || match ty.is_int() && rng.bool() {
        true => random_bits(rng) & ones(ty.lane_bits()),
        false => edge_bits(rng, ty.scalar),
    };
    (0..ty.lanes()).map(|_| Lane::Known(lane())).collect()
}
