//! What the legalizer does with each operation.

use limpid_dag::Action::{self, Custom, Expand, Legal, Promote};
use limpid_dag::{Op, Vt};

#[inline]
pub fn scalar(op: Op, vt: Vt) -> Action {
    match op {
        Op::GLOBAL_TLS_ADDRESS | Op::CONSTANT_FP | Op::BRCOND | Op::BR_JT | Op::SELECT | Op::ATOMIC_CMP_SWAP => Custom,
        Op::FRAMEADDR | Op::RETURNADDR | Op::ADDROFRETURNADDR | Op::READCYCLECOUNTER => Custom,
        Op::GET_ROUNDING | Op::SET_ROUNDING | Op::EH_SJLJ_SETJMP | Op::EH_SJLJ_LONGJMP => Custom,
        Op::ATOMIC_LOAD | Op::ATOMIC_STORE if vt == Vt::I128 => Custom,
        Op::LOAD | Op::STORE | Op::BITCAST => Legal,
        // Leaves and copies, and then atomics, control flow and calls.
        _ if op <= Op::FREEZE || op >= Op::ATOMIC_LOAD => Legal,
        _ if vt.is_int() => integer(op, vt),
        Op::FCOPYSIGN => Custom,
        Op::FNEG | Op::FABS if vt == Vt::F128 => Custom,
        _ if vt == Vt::F128 => Expand,
        Op::SETCC | Op::FP16_TO_FP | Op::FP_TO_FP16 | Op::LROUND | Op::LRINT => Custom,
        Op::FP_EXTEND | Op::FP_ROUND => Legal,
        _ => float(op),
    }
}

#[inline]
fn integer(op: Op, vt: Vt) -> Action {
    let is_wide = vt.bits() >= 32;
    let if_wide = |action| if is_wide { action } else { Promote };
    match op {
        Op::ADD | Op::SUB | Op::AND | Op::OR | Op::XOR | Op::SHL | Op::BSWAP => Legal,
        Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE => Legal,
        Op::SETCC | Op::SIGN_EXTEND_INREG | Op::MUL => Custom,
        Op::SRL | Op::SRA | Op::SDIV | Op::UDIV | Op::BITREVERSE => if_wide(Legal),
        Op::CTLZ | Op::CTTZ | Op::CTLZ_ZERO_UNDEF | Op::CTTZ_ZERO_UNDEF => if_wide(Legal),
        Op::SREM | Op::UREM | Op::CTPOP | Op::ABS => if_wide(Custom),
        Op::SINT_TO_FP | Op::UINT_TO_FP | Op::FP_TO_SINT | Op::FP_TO_UINT => if_wide(Legal),
        Op::ROTR if is_wide => Legal,
        Op::MULHS | Op::MULHU if vt == Vt::I64 => Legal,
        Op::MULHS | Op::MULHU | Op::ROTL | Op::FSHL | Op::FSHR | Op::SETCCCARRY if is_wide => Custom,
        Op::SADDO | Op::UADDO | Op::SSUBO | Op::USUBO if is_wide => Custom,
        Op::UADDO_CARRY | Op::USUBO_CARRY | Op::SADDO_CARRY | Op::SSUBO_CARRY if is_wide => Custom,
        Op::FP_TO_SINT_SAT | Op::FP_TO_UINT_SAT if is_wide => Custom,
        _ => Expand,
    }
}

/// What `float`, `double` and their vectors have alike.
fn float(op: Op) -> Action {
    match op {
        Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FMA | Op::FNEG | Op::FABS | Op::FSQRT => Legal,
        Op::FMINNUM | Op::FMAXNUM | Op::FMINIMUM | Op::FMAXIMUM => Legal,
        Op::FFLOOR | Op::FCEIL | Op::FTRUNC | Op::FRINT | Op::FNEARBYINT | Op::FROUND | Op::FROUNDEVEN => Legal,
        _ => Expand,
    }
}

pub fn vector(op: Op, vt: Vt) -> Action {
    let bits = vt.element_bits();
    match op {
        Op::LOAD | Op::STORE | Op::BITCAST | Op::AND | Op::OR | Op::XOR | Op::VSELECT => Legal,
        Op::UNDEF | Op::COPY_FROM_REG | Op::FREEZE | Op::PIN | Op::ASSERT_ZEXT | Op::ASSERT_SEXT => Legal,
        Op::SELECT | Op::SETCC | Op::FCOPYSIGN | Op::SIGN_BITS => Custom,
        _ if (Op::SIGN_EXTEND_VECTOR_INREG..=Op::FP_TO_SINT_LOW).contains(&op) => Custom,
        Op::BUILD_VECTOR | Op::SCALAR_TO_VECTOR | Op::EXTRACT_VECTOR_ELT | Op::INSERT_VECTOR_ELT => Custom,
        Op::VECTOR_SHUFFLE => Custom,
        Op::SINT_TO_FP | Op::UINT_TO_FP | Op::FP_TO_SINT | Op::FP_TO_UINT => Legal,
        _ if vt.is_float() => float(op),
        Op::ADD | Op::SUB | Op::ABS | Op::BSWAP | Op::SADDSAT | Op::UADDSAT | Op::SSUBSAT | Op::USUBSAT => Legal,
        Op::CTPOP | Op::BITREVERSE if bits == 8 => Legal,
        Op::SHL | Op::SRL | Op::SRA | Op::CTPOP | Op::VECREDUCE_ADD => Custom,
        Op::MUL if bits == 64 => Custom,
        _ if bits == 64 => Expand,
        Op::MUL | Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX | Op::ABDS | Op::ABDU => Legal,
        Op::AVGFLOORS | Op::AVGFLOORU | Op::AVGCEILS | Op::AVGCEILU | Op::CTLZ | Op::CTLZ_ZERO_UNDEF => Legal,
        Op::MULHS | Op::MULHU => Custom,
        Op::VECREDUCE_SMAX | Op::VECREDUCE_SMIN | Op::VECREDUCE_UMAX | Op::VECREDUCE_UMIN => Custom,
        _ => Expand,
    }
}
