//! What the legalizer does with each operation on a scalar.

use limpid_dag::Action::{self, Custom, Expand, Legal, Promote};
use limpid_dag::{Op, Vt};

use crate::isa::Features;

#[inline]
pub fn scalar(features: Features, op: Op, vt: Vt) -> Action {
    match op {
        Op::GLOBAL_TLS_ADDRESS | Op::CONSTANT_FP | Op::BRCOND | Op::BR_JT | Op::SELECT | Op::PREFETCH => Custom,
        Op::GLOBAL_LARGE_ADDRESS | Op::ATOMIC_FENCE | Op::FRAMEADDR | Op::RETURNADDR | Op::READCYCLECOUNTER => Custom,
        Op::GET_ROUNDING | Op::SET_ROUNDING | Op::EH_SJLJ_SETJMP | Op::EH_SJLJ_LONGJMP => Custom,
        Op::LOAD | Op::STORE if vt == Vt::F80 => Custom,
        Op::LOAD | Op::STORE | Op::BITCAST | Op::MEMBARRIER => Legal,
        // Leaves and copies, and then control flow and calls.
        _ if op <= Op::FREEZE || op >= Op::BR => Legal,
        _ if vt.is_int() => integer(features, op, vt),
        _ => float(features, op, vt),
    }
}

#[inline]
fn integer(features: Features, op: Op, vt: Vt) -> Action {
    let if_wide = |action| if vt.bits() >= 32 { action } else { Promote };
    match op {
        Op::ADD | Op::SUB | Op::AND | Op::OR | Op::XOR => Legal,
        Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR => Legal,
        Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE => Legal,
        Op::MUL | Op::SETCC | Op::SETCCCARRY | Op::SIGN_EXTEND_INREG => Custom,
        Op::SADDO | Op::UADDO | Op::SSUBO | Op::USUBO | Op::SMULO | Op::UMULO => Custom,
        Op::UADDO_CARRY | Op::USUBO_CARRY | Op::SADDO_CARRY | Op::SSUBO_CARRY => Custom,
        Op::SDIV | Op::UDIV | Op::SREM | Op::UREM | Op::ABS => if_wide(Custom),
        Op::MULHS | Op::MULHU if vt.bits() >= 32 => Custom,
        Op::SDIVREM | Op::UDIVREM | Op::SMUL_LOHI | Op::UMUL_LOHI | Op::FSHL | Op::FSHR if vt.bits() >= 32 => Legal,
        Op::BSWAP => Legal,
        Op::CTLZ | Op::CTTZ | Op::CTLZ_ZERO_UNDEF | Op::CTTZ_ZERO_UNDEF => if_wide(Legal),
        Op::CTPOP if features.contains(Features::POPCNT) => if_wide(Legal),
        Op::SINT_TO_FP | Op::FP_TO_SINT => if_wide(Legal),
        Op::UINT_TO_FP | Op::FP_TO_UINT => Custom,
        Op::ATOMIC_LOAD | Op::ATOMIC_STORE | Op::ATOMIC_CMP_SWAP if vt == Vt::I128 => Custom,
        _ if (Op::ATOMIC_LOAD..=Op::ATOMIC_LOAD_XOR).contains(&op) => Legal,
        _ => Expand,
    }
}

fn float(features: Features, op: Op, vt: Vt) -> Action {
    let given = |feature, action| if features.contains(feature) { action } else { Expand };
    match (op, vt) {
        (Op::FNEG | Op::FABS | Op::FCOPYSIGN, _) => Custom,
        (_, Vt::F128) => Expand,
        (Op::SETCC, _) => Custom,
        (Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FSQRT | Op::FP_EXTEND | Op::FP_ROUND, Vt::F80) => Custom,
        (Op::SINT_TO_FP | Op::UINT_TO_FP | Op::FP_TO_SINT | Op::FP_TO_UINT, Vt::F80) => Custom,
        (_, Vt::F80) => Expand,
        (Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FSQRT | Op::FP_EXTEND | Op::FP_ROUND, _) => Legal,
        (Op::FMINNUM | Op::FMAXNUM | Op::LRINT, _) => Custom,
        (Op::FMA, _) => given(Features::FMA, Legal),
        (Op::FFLOOR | Op::FCEIL | Op::FTRUNC | Op::FRINT | Op::FNEARBYINT | Op::FROUNDEVEN, _) => {
            given(Features::SSE41, Legal)
        }
        (Op::FP16_TO_FP | Op::FP_TO_FP16, Vt::F32) => given(Features::F16C, Custom),
        _ => Expand,
    }
}
