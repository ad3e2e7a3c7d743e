//! The lowering of vector operations.

use limpid_codegen::Error;
use limpid_codegen::dag::{Action, Dag, Extension, Level, NodeId, Op, Vals, Vt, VtSet};

use super::X86Lowering;
use crate::isa::Features;

pub fn legal_types(_features: Features) -> VtSet {
    VtSet::of(&[Vt::V16I8, Vt::V8I16, Vt::V4I32, Vt::V2I64, Vt::V4F32, Vt::V2F64])
}

pub fn action(_features: Features, op: Op, vt: Vt) -> Action {
    match op {
        Op::LOAD | Op::STORE | Op::BITCAST | Op::UNDEF | Op::FREEZE => Action::Legal,
        Op::ADD | Op::SUB | Op::AND | Op::OR | Op::XOR if vt.is_int() => Action::Legal,
        Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FSQRT => Action::Legal,
        Op::SELECT | Op::FNEG | Op::FABS | Op::FCOPYSIGN => Action::Custom,
        _ => Action::Expand,
    }
}

pub fn has_extending_load(_features: Features, _extension: Extension, _vt: Vt, _memory: Vt) -> bool {
    false
}

pub fn is_cheap_shuffle(_features: Features, _vt: Vt, _mask: &[i32]) -> bool {
    false
}

pub fn lower(_x86: &X86Lowering, _dag: &mut Dag, _node: NodeId) -> Result<Option<Vals>, Error> {
    Ok(None)
}

pub fn combine(_x86: &X86Lowering, _dag: &mut Dag, _node: NodeId, _level: Level) -> Option<(&'static str, Vals)> {
    None
}
