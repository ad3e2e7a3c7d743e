//! LangRef's integer operations on one lane.

use ethnum::{I256, U256};

use crate::program::Flags;
use crate::value::{ones, signed};

/// A result, whose bits above its width may be set, and the flags that would make it poison. `None` is always poison.
pub type Outcome = Option<(U256, Flags)>;

fn flag_if(flag: Flags, holds: bool) -> Flags {
    if holds { flag } else { Flags::empty() }
}

fn signed_range(bits: u32) -> (I256, I256) {
    let largest = ones(bits - 1).as_i256();
    (!largest, largest)
}

/// `add`, `sub` or `mul`, and whether it wraps as unsigned and as signed.
fn wrapping(name: &str, a: U256, b: U256, bits: u32) -> (U256, Flags) {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let ((result, carries), (exact, overflows)) = match name {
        "add" => (a.overflowing_add(b), x.overflowing_add(y)),
        "sub" => (a.overflowing_sub(b), x.overflowing_sub(y)),
        _ => (a.overflowing_mul(b), x.overflowing_mul(y)),
    };
    let wraps = flag_if(Flags::NUW, carries || result > ones(bits));
    (result, wraps | flag_if(Flags::NSW, overflows || exact != signed(result, bits)))
}

/// Whether a division by `b` is defined. An unknown dividend may be the smallest number.
pub fn can_divide(name: &str, a: Option<U256>, b: U256, bits: u32) -> bool {
    let may_overflow = name.starts_with('s') && b == ones(bits) && a.is_none_or(|a| a == U256::ONE << (bits - 1));
    b != 0 && !may_overflow
}

pub fn binary(name: &str, a: U256, b: U256, bits: u32) -> Outcome {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let amount = || (b < U256::from(bits)).then(|| b.as_u32());
    let loses_bits = |by: u32| flag_if(Flags::EXACT, a & ones(by) != 0);
    Some(match name {
        "add" | "sub" | "mul" => wrapping(name, a, b, bits),
        "and" => (a & b, Flags::empty()),
        "or" => (a | b, flag_if(Flags::DISJOINT, a & b != 0)),
        "xor" => (a ^ b, Flags::empty()),
        "shl" => {
            let by = amount()?;
            let result = (a << by) & ones(bits);
            (result, flag_if(Flags::NUW, result >> by != a) | flag_if(Flags::NSW, signed(result, bits) >> by != x))
        }
        "lshr" => (a >> amount()?, loses_bits(amount()?)),
        "ashr" => ((x >> amount()?).as_u256(), loses_bits(amount()?)),
        "udiv" => (a / b, flag_if(Flags::EXACT, a % b != 0)),
        "sdiv" => ((x / y).as_u256(), flag_if(Flags::EXACT, x % y != 0)),
        "urem" => (a % b, Flags::empty()),
        "srem" => ((x % y).as_u256(), Flags::empty()),
        "smin" => (x.min(y).as_u256(), Flags::empty()),
        "smax" => (x.max(y).as_u256(), Flags::empty()),
        "umin" => (a.min(b), Flags::empty()),
        "umax" => (a.max(b), Flags::empty()),
        _ => panic!("no evaluation of {name}"),
    })
}

/// Whether `sadd.with.overflow` or one of its kin overflows.
pub fn overflows(name: &str, a: U256, b: U256, bits: u32) -> bool {
    wrapping(&name[1..4], a, b, bits).1.contains(if name.starts_with('s') { Flags::NSW } else { Flags::NUW })
}

pub fn intrinsic(name: &str, operands: &[U256], bits: u32) -> Outcome {
    let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
    let (x, y) = (signed(a, bits), signed(b, bits));
    let edge = |result: U256, is_edge| Some((result, flag_if(Flags::EDGE_IS_POISON, is_edge)));
    let (smallest, largest) = signed_range(bits);
    let result = match name {
        "abs" => return edge(x.unsigned_abs(), x == smallest),
        "ctlz" => return edge((a.leading_zeros() + bits - 256).into(), a == 0),
        "cttz" => return edge(a.trailing_zeros().min(bits).into(), a == 0),
        "ctpop" => a.count_ones().into(),
        "bswap" => a.swap_bytes() >> (256 - bits),
        "bitreverse" => a.reverse_bits() >> (256 - bits),
        "scmp" => I256::from(x.cmp(&y) as i8).as_u256(),
        "ucmp" => I256::from(a.cmp(&b) as i8).as_u256(),
        "fshl" | "fshr" => match (operands[2] % U256::from(bits)).as_u32() {
            0 => [a, b][usize::from(name == "fshr")],
            by if name == "fshl" => a << by | b >> (bits - by),
            by => a << (bits - by) | b >> by,
        },
        "uadd.sat" | "usub.sat" | "ushl.sat" => match binary(&name[1..4], a, b, bits)? {
            (result, flags) if !flags.contains(Flags::NUW) => result,
            _ if name == "usub.sat" => U256::ZERO,
            _ => U256::MAX,
        },
        "sadd.sat" | "ssub.sat" | "sshl.sat" => match binary(&name[1..4], a, b, bits)? {
            (result, flags) if !flags.contains(Flags::NSW) => result,
            _ => if x < 0 { smallest } else { largest }.as_u256(),
        },
        _ if name.ends_with("with.overflow") => wrapping(&name[1..4], a, b, bits).0,
        _ => return binary(name, a, b, bits),
    };
    Some((result, Flags::empty()))
}

pub fn compare(predicate: &str, a: U256, b: U256, bits: u32) -> Outcome {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let order = if predicate.starts_with('s') { x.cmp(&y) } else { a.cmp(&b) };
    let holds = match &predicate[predicate.len() - 2..] {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    };
    Some((holds.into(), flag_if(Flags::SAMESIGN, (x < 0) != (y < 0))))
}

pub fn cast(name: &str, a: U256, from: u32, to: u32) -> Outcome {
    let x = signed(a, from);
    Some(match name {
        "trunc" => (a, flag_if(Flags::NUW, a > ones(to)) | flag_if(Flags::NSW, signed(a, to) != x)),
        "zext" => (a, flag_if(Flags::NNEG, x < 0)),
        _ => (x.as_u256(), Flags::empty()),
    })
}
