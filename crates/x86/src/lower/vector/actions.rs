//! Which vector types and operations each level of the instruction set has.

use limpid_dag::{Action, Extension, Op, Vt, VtSet};

use crate::isa::Features;

pub fn legal_types(features: Features) -> VtSet {
    const XMM: VtSet = VtSet::of(&[Vt::V16I8, Vt::V8I16, Vt::V4I32, Vt::V2I64, Vt::V4F32, Vt::V2F64]);
    const YMM: VtSet = VtSet::of(&[Vt::V32I8, Vt::V16I16, Vt::V8I32, Vt::V4I64, Vt::V8F32, Vt::V4F64]);
    if features.contains(Features::AVX) { XMM.union(YMM) } else { XMM }
}

pub fn action(features: Features, op: Op, vt: Vt) -> Action {
    let bits = vt.element_bits();
    let has = |needed| features.contains(needed);
    let custom_if = |is_possible| if is_possible { Action::Custom } else { Action::Expand };
    match op {
        Op::LOAD | Op::STORE | Op::BITCAST | Op::AND | Op::OR | Op::XOR => Action::Legal,
        Op::UNDEF | Op::COPY_FROM_REG | Op::FREEZE | Op::PIN | Op::ASSERT_ZEXT | Op::ASSERT_SEXT => Action::Legal,
        Op::SELECT | Op::VSELECT | Op::SETCC | Op::SIGN_BITS => Action::Custom,
        Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE => Action::Custom,
        _ if (Op::SIGN_EXTEND_VECTOR_INREG..=Op::FP_TO_SINT_LOW).contains(&op) => Action::Custom,
        _ if (Op::BUILD_VECTOR..=Op::VECTOR_SHUFFLE).contains(&op) => Action::Custom,
        Op::MLOAD | Op::MSTORE => custom_if(bits >= 32 && has(Features::AVX)),
        Op::SINT_TO_FP | Op::FP_TO_SINT => custom_if(bits == 32),
        Op::FP_EXTEND | Op::FP_ROUND | Op::FNEG | Op::FABS | Op::FCOPYSIGN => Action::Custom,
        Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FSQRT => Action::Legal,
        Op::FMA if has(Features::FMA) => Action::Legal,
        Op::FFLOOR | Op::FCEIL | Op::FTRUNC | Op::FRINT | Op::FNEARBYINT | Op::FROUNDEVEN if has(Features::SSE41) => {
            Action::Legal
        }
        _ => match integer_action(features, op, bits) {
            Action::Legal if vt.bits() == 256 && !has(Features::AVX2) => Action::Custom,
            action => action,
        },
    }
}

fn integer_action(features: Features, op: Op, bits: u32) -> Action {
    match (op, bits) {
        (Op::ADD | Op::SUB, _) => Action::Legal,
        (Op::SADDSAT | Op::UADDSAT | Op::SSUBSAT | Op::USUBSAT | Op::AVGCEILU, 8 | 16) => Action::Legal,
        (Op::UMIN | Op::UMAX, 8) | (Op::SMIN | Op::SMAX | Op::MUL | Op::MULHS | Op::MULHU, 16) => Action::Legal,
        (Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX, ..=32) if features.contains(Features::SSE41) => Action::Legal,
        (Op::ABS, ..=32) if features.contains(Features::SSSE3) => Action::Legal,
        (Op::MUL | Op::SHL | Op::SRL | Op::SRA, _) | (Op::MULHS | Op::MULHU, 32) | (Op::VECREDUCE_ADD, 8) => {
            Action::Custom
        }
        (Op::CTPOP, 8) if !features.contains(Features::SSSE3) => Action::Expand,
        (Op::CTPOP, _) => Action::Custom,
        _ => Action::Expand,
    }
}

/// A load is folded into the extension that follows it instead.
pub fn has_extending_load(_features: Features, _extension: Extension, _vt: Vt, _memory: Vt) -> bool {
    false
}

pub fn is_cheap_shuffle(features: Features, vt: Vt, mask: &[i32]) -> bool {
    let mut defined = mask.iter().filter(|&&lane| lane >= 0);
    let has_one_input = defined.clone().all(|&lane| lane < mask.len() as i32);
    let first = defined.next();
    defined.all(|lane| Some(lane) == first)
        || match vt.bits() {
            128 => vt.lanes() <= 4 || has_one_input && features.contains(Features::SSSE3),
            _ => vt.lanes() <= 8 && has_one_input && features.contains(Features::AVX2),
        }
}
