//! IR constants as nodes.

use limpid_ir::{Const, Constant, GlobalId, InstData, Type, Value};
use limpid_lowering::libcalls::Libcall;
use limpid_target::{Error, GlobalAccess, is_bound_locally};
use smallvec::SmallVec;

use super::{Builder, Result, operations};
use crate::call::library_call;
use crate::{Op, Val, Vt};

/// A scalar or vector constant, as it is held.
pub fn lower(cx: &mut Builder, constant: Const) -> Result<Val> {
    let constants = cx.scope.constants();
    let ty = constants.ty(constant);
    let vt = cx.held_vt(ty)?;
    Ok(match constants.get(constant) {
        Constant::Int(bits) | Constant::Float(bits) => cx.dag.constant(vt, bits),
        Constant::Global(global) | Constant::NoCfi(global) | Constant::DsoLocalEquivalent(global) => {
            let address = global_address(cx, global)?;
            cx.dag.zext_or_trunc(address, vt)
        }
        Constant::Zero => cx.dag.zero(vt),
        Constant::Undef | Constant::Poison if ty == Type::I1 => cx.dag.zero(vt),
        Constant::Undef | Constant::Poison => cx.dag.undef(vt),
        Constant::WideInt(limbs) => cx.dag.wide_constant(vt, limbs),
        Constant::WideFloat(bits) => cx.dag.float_from_bits(vt, bits),
        Constant::Splat(lane) => {
            let lane = cx.exact(lane.into())?;
            cx.dag.splat(vt, lane)
        }
        Constant::Aggregate(lanes) => {
            let lanes: Result<SmallVec<[Val; 16]>> = lanes.iter().map(|&lane| cx.exact(lane.into())).collect();
            cx.dag.node(Op::BUILD_VECTOR, vt, &lanes?)
        }
        Constant::Data(bytes) => from_bytes(cx, vt, bytes),
        Constant::Expr(expression) => {
            let data = InstData::new(expression.opcode, ty).with_flags(expression.flags);
            let data = data.with_detail(expression.detail).with_source_type(expression.source_type);
            let operands: SmallVec<[Value; 4]> = expression.operands.iter().map(|&it| it.into()).collect();
            operations::lower(cx, &data, &operands)?
        }
        Constant::BlockAddress(function, block) => cx.dag.leaf(Op::BLOCK_ADDRESS, vt, block.0.into(), function.0),
        Constant::PtrAuth(_) => return Err(Error::unsupported("ptrauth constants")),
        Constant::InlineAsm(_) | Constant::Metadata(_) | Constant::LocalMetadata(_) => {
            return Err(Error::invalid("inline assembly or metadata is used as a value"));
        }
    })
}

/// A scalar or vector whose elements are whole bytes, at most eight, from its memory image.
pub fn from_bytes(cx: &mut Builder, vt: Vt, bytes: &[u8]) -> Val {
    let element = vt.element();
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
    let lanes = bytes.chunks_exact(element.bytes() as usize).take(vt.lanes() as usize);
    let lanes: SmallVec<[Val; 16]> = lanes.map(|lane| cx.dag.constant(element, number(lane))).collect();
    if vt.is_vector() { cx.dag.node(Op::BUILD_VECTOR, vt, &lanes) } else { lanes[0] }
}

pub fn global_address(cx: &mut Builder, global: GlobalId) -> Result<Val> {
    let module = cx.scope.module;
    Ok(match cx.options.access(module, global) {
        GlobalAccess::Direct => cx.dag.global_address(global.0, 0),
        GlobalAccess::Large => cx.dag.leaf(Op::GLOBAL_LARGE_ADDRESS, Vt::PTR, cx.options.is_pic().into(), global.0),
        GlobalAccess::Got => cx.dag.leaf(Op::GLOBAL_GOT_ADDRESS, Vt::PTR, 0, global.0),
        GlobalAccess::ThreadLocal(model) => cx.dag.leaf(Op::GLOBAL_TLS_ADDRESS, Vt::PTR, model as u64, global.0),
        GlobalAccess::EmulatedThreadLocal => {
            let op = if is_bound_locally(&module[global]) { Op::GLOBAL_ADDRESS } else { Op::GLOBAL_GOT_ADDRESS };
            let control = cx.dag.leaf(op, Vt::PTR, 0, global.0);
            library_call(cx.dag, cx.lowering, Libcall::EmutlsGetAddress, None, &[control], &[Vt::PTR])?[0]
        }
    })
}
