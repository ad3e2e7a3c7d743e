//! The values of integer and floating-point literals.

use limpid_ir::{FloatKind, limits};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Status};

use super::lexer::{Kind, Token};

/// An integer of any size in two's complement: its low words, and whether all the rest are ones.
pub(super) struct BigInt {
    pub words: Vec<u64>,
    pub negative: bool,
}

impl BigInt {
    /// Reads a decimal, `u0x` or `s0x` literal; `Ok(None)` if the token is none of them.
    pub fn parse(token: &Token<'_>) -> Result<Option<BigInt>, String> {
        match (token.kind, token.text) {
            (Kind::Int, digits) if digits.len() > limits::MAX_DECIMAL_DIGITS => Err(format!(
                "a decimal integer is longer than the limit of {} digits; write it as u0x…",
                limits::MAX_DECIMAL_DIGITS
            )),
            (Kind::Int, [b'-', digits @ ..]) => Ok(Some(Self::decimal(digits).negated())),
            (Kind::Int, digits) => Ok(Some(Self::decimal(digits))),
            (Kind::Word, [sign @ (b'u' | b's'), b'0', b'x', digits @ ..]) => Ok(Self::hex(digits, *sign == b's')),
            _ => Ok(None),
        }
    }

    fn decimal(digits: &[u8]) -> BigInt {
        let mut words = vec![0];
        for chunk in digits.chunks(19) {
            let scale = 10u128.pow(chunk.len() as u32);
            let mut carry = chunk.iter().fold(0, |value, digit| value * 10 + u128::from(digit - b'0'));
            for word in &mut words {
                carry += u128::from(*word) * scale;
                *word = carry as u64;
                carry >>= 64;
            }
            words.extend((carry != 0).then_some(carry as u64));
        }
        BigInt { words, negative: false }
    }

    fn negated(mut self) -> BigInt {
        let mut carry = true;
        for word in &mut self.words {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
        BigInt { negative: !carry, ..self }
    }

    /// As in LLVM, the highest bit that is set is the sign of a signed literal.
    fn hex(digits: &[u8], signed: bool) -> Option<BigInt> {
        let mut words: Vec<u64> = digits.rchunks(16).map(|chunk| Some(hex(chunk)? as u64)).collect::<Option<_>>()?;
        let top = words.iter().rposition(|&word| word != 0).filter(|_| signed);
        if let Some(top) = top {
            words.truncate(top + 1);
            words[top] |= !(u64::MAX >> words[top].leading_zeros());
        }
        (!words.is_empty()).then_some(BigInt { words, negative: top.is_some() })
    }

    /// The word at `index`, extended as far as need be.
    pub fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(if self.negative { u64::MAX } else { 0 })
    }
}

fn hex(digits: &[u8]) -> Option<u128> {
    let is_hex = digits.iter().all(u8::is_ascii_hexdigit);
    u128::from_str_radix(str::from_utf8(digits).ok().filter(|_| is_hex)?, 16).ok()
}

/// The bits of the float that `text` spells, or `None` if it spells none of this kind. `payload` is the number in
/// brackets after `+nan` or `+snan`.
pub(super) fn float_bits(kind: FloatKind, text: &[u8], payload: Option<&[u8]>) -> Option<u128> {
    let fitting = |bits: u128| (u128::BITS - bits.leading_zeros() <= kind.bits()).then_some(bits);
    match (kind, text) {
        (_, [b'f', b'0', b'x', digits @ ..]) if digits.len() * 4 == kind.bits() as usize => hex(digits),
        (FloatKind::Half, [b'0', b'x', b'H', digits @ ..])
        | (FloatKind::BFloat, [b'0', b'x', b'R', digits @ ..])
        | (FloatKind::X86Fp80, [b'0', b'x', b'K', digits @ ..]) => fitting(hex(digits)?),
        // These two put the low half first.
        (FloatKind::Fp128, [b'0', b'x', b'L', digits @ ..])
        | (FloatKind::PpcFp128, [b'0', b'x', b'M', digits @ ..]) => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            let half = |digits: &[u8]| if digits.is_empty() { Some(0) } else { u64::try_from(hex(digits)?).ok() };
            Some(u128::from(half(low)?) | u128::from(half(high)?) << 64)
        }
        (_, [b'0', b'x', digits @ ..]) if !digits.contains(&b'.') => {
            let double = u64::try_from(hex(digits)?).ok()?;
            match kind {
                FloatKind::Double => Some(double.into()),
                FloatKind::Float => narrow::<Single>(double),
                FloatKind::Half => narrow::<Half>(double),
                FloatKind::BFloat => narrow::<BFloat>(double),
                _ => None,
            }
        }
        _ => {
            let payload = match payload {
                Some(payload) => Some(hex(payload.strip_prefix(b"0x")?)?),
                None => None,
            };
            let spelled = match kind {
                FloatKind::Half => spelled::<Half>,
                FloatKind::BFloat => spelled::<BFloat>,
                FloatKind::Float => spelled::<Single>,
                FloatKind::Double => spelled::<Double>,
                FloatKind::X86Fp80 => spelled::<X87DoubleExtended>,
                FloatKind::Fp128 => spelled::<Quad>,
                FloatKind::PpcFp128 => spelled::<DoubleDouble>,
            };
            spelled(str::from_utf8(text).ok()?, payload)
        }
    }
}

/// A double's value in a narrower format, if that holds it exactly. A signalling NaN stays one.
fn narrow<F: Float>(double: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let value = Double::from_bits(double.into());
    if value.is_nan() {
        let dropped = Double::PRECISION - F::PRECISION;
        let fraction = double & ((1 << 52) - 1);
        let infinity = if value.is_negative() { -F::INFINITY } else { F::INFINITY };
        let is_exact = fraction.trailing_zeros() as usize >= dropped;
        return is_exact.then(|| infinity.to_bits() | u128::from(fraction >> dropped));
    }
    let mut inexact = false;
    let narrowed: F = value.convert(&mut inexact).value;
    (!inexact).then(|| narrowed.to_bits())
}

/// A decimal or C-style hexadecimal literal, an infinity or a NaN.
fn spelled<F: Float>(text: &str, payload: Option<u128>) -> Option<u128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let magnitude = match unsigned {
        "inf" => F::INFINITY,
        "qnan" | "nan" => F::qnan(payload),
        "snan" => F::snan(payload),
        _ if unsigned.len() > limits::MAX_DECIMAL_DIGITS || !unsigned.contains('.') => return None,
        _ => {
            let parsed = F::from_str_r(unsigned, rustc_apfloat::Round::NearestTiesToEven).ok()?;
            // Up to LLVM 22 every literal is a double, and may overflow.
            (F::BITS == 64 || !parsed.status.contains(Status::OVERFLOW)).then_some(parsed.value)?
        }
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}
