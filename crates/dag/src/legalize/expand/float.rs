//! Floating-point operations that need no library: signs, classes, minima and maxima.

use super::{Has, Rewrite, Term};
use crate::{Cond, NodeFlags, Op, Vt};

/// Where a float's fields are.
#[derive(Clone, Copy)]
pub struct Format {
    /// The bits below the exponent.
    pub stored: u32,
    /// The bits after the binary point. Only `x86_fp80` stores the one before it.
    pub fraction: u32,
    pub bias: u32,
}

impl Format {
    pub fn of(vt: Vt) -> Format {
        let (stored, fraction) = match vt.element() {
            Vt::F16 => (10, 10),
            Vt::BF16 => (7, 7),
            Vt::F32 => (23, 23),
            Vt::F64 => (52, 52),
            Vt::F80 => (64, 63),
            _ => (112, 112),
        };
        Format { stored, fraction, bias: (1 << (vt.element_bits() - stored - 2)) - 1 }
    }

    /// The bits of 2^`exponent`, or of infinity if that is too large.
    pub fn power_of_two(self, exponent: u32) -> u128 {
        let leading = u128::from(self.stored - self.fraction) << self.fraction;
        u128::from(exponent.min(self.bias + 1) + self.bias) << self.stored | leading
    }
}

pub(super) fn single<'t>(rewrite: Rewrite<'t>, has: Has) -> Option<Term<'t>> {
    let Rewrite { node, a, b, .. } = rewrite;
    let vt = node.vt;
    let magnitude = || a.as_int() & a.as_int().ones(0..a.bits() - 1);
    Some(match node.op {
        Op::FNEG => (a.as_int() ^ a.as_int().sign_bit()).cast(vt),
        Op::FABS => magnitude().cast(vt),
        Op::FCOPYSIGN => (magnitude() | (b.as_int() & b.as_int().sign_bit())).cast(vt),
        Op::FCANONICALIZE => a.binary(Op::FMUL, a.float(1.0)),
        Op::FROUND if has(Op::FTRUNC) && matches!(vt.element(), Vt::F32 | Vt::F64) => {
            // Exactly a half would carry the number just below a half up to one.
            let almost_half = (a.float(0.5).as_int() - 1).cast(vt);
            a.binary(Op::FADD, almost_half.binary(Op::FCOPYSIGN, a)).unary(Op::FTRUNC)
        }
        op if (Op::FMINNUM..=Op::FMAXIMUMNUM).contains(&op) => extremum(rewrite),
        Op::IS_FPCLASS => is_in_classes(a, node.data as u32).boolean_as(vt),
        _ => return None,
    })
}

fn extremum(Rewrite { node, a, b, .. }: Rewrite) -> Term {
    let is_minimum = matches!(node.op, Op::FMINNUM | Op::FMINIMUM | Op::FMINIMUMNUM);
    let mut result = a.compare(if is_minimum { Cond::Olt } else { Cond::Ogt }, b).select(a, b);
    if !matches!(node.op, Op::FMINNUM | Op::FMAXNUM) && !node.flags.contains(NodeFlags::NSZ) {
        // Equal numbers differ at most in the sign of zero.
        let merged = a.as_int().binary(if is_minimum { Op::OR } else { Op::AND }, b.as_int());
        result = a.compare(Cond::Oeq, b).select(merged.cast(node.vt), result);
    }
    match node.op {
        _ if node.flags.contains(NodeFlags::NNAN) => result,
        Op::FMINIMUM | Op::FMAXIMUM => a.is_nan().select(a, result),
        _ => b.is_nan().select(a, result),
    }
}

/// The bits of `llvm.is.fpclass`, of which the lowest two are the signalling and the quiet NaNs.
const ALL_CLASSES: u32 = 0x3ff;

/// Each class is a range of the magnitude's bits, taken as an integer, so each run of classes is one test.
fn is_in_classes(x: Term, classes: u32) -> Term {
    let format = Format::of(x.vt());
    let bits = x.as_int();
    let mut magnitude = bits & bits.ones(0..x.bits() - 1);
    if format.stored != format.fraction {
        magnitude = ((magnitude >> format.stored) << format.fraction) | (magnitude & bits.ones(0..format.fraction));
    }
    let infinity = u128::from(2 * format.bias + 1) << format.fraction;
    let quiet = infinity + (1 << (format.fraction - 1));
    // Where zeros, subnormals, normals, infinities, signalling and quiet NaNs start, and where the last end.
    let starts = [0, 1, 1 << format.fraction, infinity, infinity + 1, quiet, infinity + (1 << format.fraction)];
    let constant = |value: u128| bits.map(|dag, like| dag.float_from_bits(dag.vt(like), value));
    let within = |set: u32| {
        let mut rest = set;
        let mut any = None;
        while rest != 0 {
            let first = rest.trailing_zeros() as usize;
            let end = first + (rest >> first).trailing_ones() as usize;
            rest &= !0 << end;
            let test = match (first, end) {
                (0 | 3, _) if end == first + 1 => magnitude.compare(Cond::Eq, constant(starts[first])),
                (_, 6) => magnitude.compare(Cond::Ge, constant(starts[first])),
                (0, _) => magnitude.compare(Cond::Lt, constant(starts[end])),
                _ => (magnitude - constant(starts[first])).compare(Cond::Ult, constant(starts[end] - starts[first])),
            };
            any = Some(any.map_or(test, |any| any | test));
        }
        any
    };
    let positive = classes >> 6 & 15;
    let negative = (classes >> 2 & 15).reverse_bits() >> 28;
    let tests = [
        within(positive & negative | (classes & 3) << 4),
        within(positive & !negative).map(|test| test & bits.compare_imm(Cond::Ge, 0)),
        within(negative & !positive).map(|test| test & bits.compare_imm(Cond::Lt, 0)),
    ];
    let holds = tests.into_iter().flatten().reduce(|any, test| any | test);
    let holds = holds.unwrap_or_else(|| bits.compare(Cond::Ne, bits));
    if format.stored == format.fraction {
        return holds;
    }
    // Where the stored integer bit contradicts the exponent, glibc and LLVM see a NaN that is of neither kind.
    let has_integer_bit = bits.low(64).compare_imm(Cond::Lt, 0);
    let has_exponent = (bits & bits.ones(format.stored..x.bits() - 1)).compare_imm(Cond::Ne, 0);
    let mismatch = has_integer_bit ^ has_exponent;
    let is_all_but_one_kind = matches!(!classes & ALL_CLASSES, 1 | 2);
    if classes & 3 == 3 || is_all_but_one_kind { holds | mismatch } else { holds & (mismatch ^ 1) }
}
