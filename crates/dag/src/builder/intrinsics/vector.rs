//! Intrinsics that rearrange whole vectors, reduce floats, or access memory under a mask.

use limpid_ir::{AttrKind, Call, InstData, Intrinsic, Value};
use limpid_target::Error;
use smallvec::SmallVec;

use super::bad_call;
use crate::builder::operations::node_flags;
use crate::builder::{Builder, Result, aggregates, intrinsics, memory, operations};
use crate::{Cond, MemFlags, MemRef, NodeFlags, Op, Val, Vt};

fn shuffle_by(cx: &mut Builder, a: Val, b: Val, lanes: u32, source: impl Fn(u32) -> u32) -> Val {
    let mask: SmallVec<[i32; 32]> = (0..lanes).map(|lane| source(lane) as i32).collect();
    operations::shuffle(cx, a, b, &mask)
}

/// `0, 1, 2…` in a vector of type `vt`.
fn lane_numbers(cx: &mut Builder, vt: Vt) -> Val {
    let lanes: SmallVec<[Val; 16]> = (0..vt.lanes()).map(|it| cx.dag.constant(vt.element(), it.into())).collect();
    cx.dag.node(Op::BUILD_VECTOR, vt, &lanes)
}

/// With SVE only the processor knows it, unless the function is built for one length.
fn vector_scale(cx: &Builder) -> Result<u64> {
    let attrs = cx.scope.attrs().function();
    let own = String::from_utf8_lossy(attrs.string("target-features").unwrap_or_default());
    let has_sve = [&*own, &cx.options.features].iter().any(|list| list.contains("+sve") || list.contains("+sme"));
    match attrs.int(AttrKind::VScaleRange).map(|range| (range >> 32, range & u64::from(u32::MAX))) {
        Some((least, most)) if least == most => Ok(least),
        None if !has_sve => Ok(1),
        _ => Err(Error::unsupported("llvm.vscale for scalable vectors (SVE)")),
    }
}

pub fn lower(cx: &mut Builder, call: Call, data: &InstData, intrinsic: Intrinsic) -> Result<()> {
    use Intrinsic::*;
    let unsupported = |builder: &Builder| {
        let name = call.global.map_or(&[][..], |global| builder.scope.module.name(global));
        Err(Error::unsupported(format!("the intrinsic {}", name.escape_ascii())))
    };
    if matches!(
        intrinsic,
        MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | MaskedExpandLoad | MaskedCompressStore
    ) {
        return masked_access(cx, call, intrinsic);
    }
    if !(VectorReduceAdd..=VectorExtractLastActive).contains(&intrinsic) {
        return unsupported(cx);
    }
    let operands = cx.exact_all(call.args())?;
    if let (VectorDeinterleave2, &[both]) = (intrinsic, &operands[..]) {
        let lanes = cx.dag.vt(both).lanes() / 2;
        let halves = [0, 1].map(|first| shuffle_by(cx, both, both, lanes, |lane| 2 * lane + first));
        aggregates::define_leaves(cx, call.inst, &halves);
        return Ok(());
    }
    let vt = cx.vt(data.ty)?;
    let flags = node_flags(data.flags);
    let lanes = vt.lanes();
    let last_immediate =
        |builder: &Builder| intrinsics::immediate(builder, call.args()[operands.len() - 1]).map(|it| it as u32);
    let value = match (intrinsic, &operands[..]) {
        (VectorReduceFAdd | VectorReduceFMul, &[start, vector]) => {
            let [ordered, unordered, step] = match intrinsic {
                VectorReduceFAdd => [Op::VECREDUCE_SEQ_FADD, Op::VECREDUCE_FADD, Op::FADD],
                _ => [Op::VECREDUCE_SEQ_FMUL, Op::VECREDUCE_FMUL, Op::FMUL],
            };
            if flags.contains(NodeFlags::REASSOC) {
                let reduced = cx.dag.make(unordered, vt, &[vector], 0, flags);
                cx.dag.make(step, vt, &[start, reduced], 0, flags)
            } else {
                cx.dag.make(ordered, vt, &operands, 0, flags)
            }
        }
        (VectorPartialReduceAdd, &[start, wide]) => (0..cx.dag.vt(wide).lanes() / lanes).fold(start, |sum, part| {
            let part = cx.dag.extract_subvector(wide, part * lanes, lanes);
            cx.dag.binary(Op::ADD, sum, part)
        }),
        (VectorExtract, &[vector, _]) => {
            let first = last_immediate(cx)?;
            shuffle_by(cx, vector, vector, lanes, |lane| first + lane)
        }
        (VectorInsert, &[vector, part, _]) => {
            let first = last_immediate(cx)?;
            let inside = first..first + cx.dag.vt(part).lanes();
            let part = cx.dag.resize_vector(part, lanes);
            shuffle_by(cx, vector, part, lanes, |lane| if inside.contains(&lane) { lanes + lane - first } else { lane })
        }
        (VectorReverse, &[vector]) => shuffle_by(cx, vector, vector, lanes, |lane| lanes - 1 - lane),
        (VectorSpliceLeft | VectorSpliceRight, &[a, b, _]) => {
            let by = last_immediate(cx)?.min(lanes);
            shuffle_by(cx, a, b, lanes, |lane| lane + if intrinsic == VectorSpliceLeft { by } else { lanes - by })
        }
        (VectorInterleave2, &[a, b]) => shuffle_by(cx, a, b, lanes, |lane| lane / 2 + lane % 2 * (lanes / 2)),
        (StepVector, _) => lane_numbers(cx, vt),
        (Vscale, _) => {
            let scale = vector_scale(cx)?;
            cx.dag.constant(vt, scale)
        }
        (GetActiveLaneMask, &[base, limit]) => {
            let room = cx.dag.binary(Op::USUBSAT, limit, base);
            let wide = cx.dag.vt(room).vector(lanes);
            let numbers = lane_numbers(cx, wide);
            let room = cx.dag.splat(wide, room);
            cx.dag.setcc_as(vt, numbers, room, Cond::Ult)
        }
        (CttzElts, &[vector, _]) => {
            let own = cx.dag.vt(vector);
            let zero = cx.dag.zero(cx.dag.vt(vector));
            let mask = cx.dag.setcc_as(own.with_element(Vt::I1), vector, zero, Cond::Ne);
            let bits = cx.dag.bitcast(mask, Vt::int(own.lanes()));
            let count = cx.dag.unary(Op::CTTZ, bits);
            cx.dag.zext_or_trunc(count, vt)
        }
        (VectorExtractLastActive, &[vector, mask, otherwise]) => {
            (0..cx.dag.vt(vector).lanes()).fold(otherwise, |earlier, lane| {
                let is_active = cx.dag.extract_lane(mask, lane);
                let value = cx.dag.extract_lane(vector, lane);
                let is_active = cx.hold(is_active);
                cx.dag.select(is_active, value, earlier)
            })
        }
        _ => return unsupported(cx),
    };
    cx.define_exact(call.inst, value);
    Ok(())
}

/// Older IR has the alignment as an argument after the address; newer IR has it as the address's attribute.
fn masked_access(cx: &mut Builder, call: Call, intrinsic: Intrinsic) -> Result<()> {
    let (op, is_store) = match intrinsic {
        Intrinsic::MaskedLoad => (Op::MLOAD, false),
        Intrinsic::MaskedGather => (Op::MGATHER, false),
        Intrinsic::MaskedExpandLoad => (Op::EXPAND_LOAD, false),
        Intrinsic::MaskedStore => (Op::MSTORE, true),
        Intrinsic::MaskedScatter => (Op::MSCATTER, true),
        _ => (Op::COMPRESS_STORE, true),
    };
    let (mut arguments, pointer): (SmallVec<[Value; 4]>, _) = (call.args().into(), usize::from(is_store));
    let align = match arguments.len() {
        4 => intrinsics::immediate(cx, arguments.remove(pointer + 1))?.max(1),
        3 => call.param_with(pointer, AttrKind::Alignment).and_then(|set| set.align()).map_or(1, |it| it.bytes()),
        _ => return Err(bad_call()),
    };
    let mut operands = cx.exact_all(&arguments)?;
    let (address, mem) = memory::mem_operand(cx, arguments[pointer], align)?;
    let vt = cx.dag.vt(operands[if is_store { 0 } else { 2 }]);
    if matches!(op, Op::MLOAD | Op::MSTORE) && !vt.element_bits().is_multiple_of(8) {
        return Err(Error::unsupported("a masked load or store of lanes that are not whole bytes"));
    }
    let mem = MemRef { vt, flags: MemFlags::empty(), ..mem };
    operands[pointer] = address;
    operands.insert(0, cx.ordered_chain());
    let node = cx.dag.memory_node(op, &[vt, Vt::CHAIN][pointer..], &operands, mem, 0);
    cx.chain.set_root(cx.dag.chain_of(node));
    if !is_store {
        cx.define(call.inst, node.value());
    }
    Ok(())
}
