//! Intrinsics that rearrange whole vectors, reduce floats, or access memory under a mask.

use limpid_ir::{AttrKind, Call, InstData, Intrinsic, Value};
use limpid_target::Error;
use smallvec::SmallVec;

use super::intrinsics::bad_call;
use super::operations::node_flags;
use super::{Builder, Result};
use crate::{Cond, MemFlags, MemRef, NodeFlags, Op, Val, Vt};

impl Builder<'_> {
    fn shuffle_by(&mut self, a: Val, b: Val, lanes: u32, source: impl Fn(u32) -> u32) -> Val {
        let mask: SmallVec<[i32; 32]> = (0..lanes).map(|lane| source(lane) as i32).collect();
        self.shuffle(a, b, &mask)
    }

    /// `0, 1, 2…` in a vector of type `vt`.
    fn lane_numbers(&mut self, vt: Vt) -> Val {
        let lanes: SmallVec<[Val; 16]> = (0..vt.lanes()).map(|it| self.dag.constant(vt.element(), it.into())).collect();
        self.dag.node(Op::BUILD_VECTOR, vt, &lanes)
    }

    /// With SVE only the processor knows it, unless the function is built for one length.
    fn vector_scale(&self) -> Result<u64> {
        let attrs = self.scope.attrs().function();
        let own = String::from_utf8_lossy(attrs.string("target-features").unwrap_or_default());
        let has_sve = [&*own, &self.options.features].iter().any(|list| list.contains("+sve") || list.contains("+sme"));
        match attrs.int(AttrKind::VScaleRange).map(|range| (range >> 32, range & u64::from(u32::MAX))) {
            Some((least, most)) if least == most => Ok(least),
            None if !has_sve => Ok(1),
            _ => Err(Error::unsupported("llvm.vscale for scalable vectors (SVE)")),
        }
    }

    pub(super) fn vector_intrinsic(&mut self, call: Call, data: &InstData, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        let unsupported = |builder: &Self| {
            let name = call.global.map_or(&[][..], |global| builder.scope.module.name(global));
            Err(Error::unsupported(format!("the intrinsic {}", name.escape_ascii())))
        };
        if matches!(
            intrinsic,
            MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | MaskedExpandLoad | MaskedCompressStore
        ) {
            return self.masked_access(call, intrinsic);
        }
        if !(VectorReduceAdd..=VectorExtractLastActive).contains(&intrinsic) {
            return unsupported(self);
        }
        let operands = self.exact_all(call.args())?;
        if let (VectorDeinterleave2, &[both]) = (intrinsic, &operands[..]) {
            let lanes = self.dag.vt(both).lanes() / 2;
            let halves = [0, 1].map(|first| self.shuffle_by(both, both, lanes, |lane| 2 * lane + first));
            self.define_leaves(call.inst, &halves);
            return Ok(());
        }
        let (vt, flags) = (self.vt(data.ty)?, node_flags(data.flags));
        let lanes = vt.lanes();
        let last_immediate = |builder: &Self| builder.immediate(call.args()[operands.len() - 1]).map(|it| it as u32);
        let value = match (intrinsic, &operands[..]) {
            (VectorReduceFAdd | VectorReduceFMul, &[start, vector]) => {
                let [ordered, unordered, step] = match intrinsic {
                    VectorReduceFAdd => [Op::VECREDUCE_SEQ_FADD, Op::VECREDUCE_FADD, Op::FADD],
                    _ => [Op::VECREDUCE_SEQ_FMUL, Op::VECREDUCE_FMUL, Op::FMUL],
                };
                if flags.contains(NodeFlags::REASSOC) {
                    let reduced = self.dag.make(unordered, vt, &[vector], 0, flags);
                    self.dag.make(step, vt, &[start, reduced], 0, flags)
                } else {
                    self.dag.make(ordered, vt, &operands, 0, flags)
                }
            }
            (VectorPartialReduceAdd, &[start, wide]) => {
                (0..self.dag.vt(wide).lanes() / lanes).fold(start, |sum, part| {
                    let part = self.dag.extract_subvector(wide, part * lanes, lanes);
                    self.dag.binary(Op::ADD, sum, part)
                })
            }
            (VectorExtract, &[vector, _]) => {
                let first = last_immediate(self)?;
                self.shuffle_by(vector, vector, lanes, |lane| first + lane)
            }
            (VectorInsert, &[vector, part, _]) => {
                let first = last_immediate(self)?;
                let (inside, part) = (first..first + self.dag.vt(part).lanes(), self.dag.resize_vector(part, lanes));
                self.shuffle_by(
                    vector,
                    part,
                    lanes,
                    |lane| if inside.contains(&lane) { lanes + lane - first } else { lane },
                )
            }
            (VectorReverse, &[vector]) => self.shuffle_by(vector, vector, lanes, |lane| lanes - 1 - lane),
            (VectorSpliceLeft | VectorSpliceRight, &[a, b, _]) => {
                let by = last_immediate(self)?.min(lanes);
                self.shuffle_by(a, b, lanes, |lane| lane + if intrinsic == VectorSpliceLeft { by } else { lanes - by })
            }
            (VectorInterleave2, &[a, b]) => self.shuffle_by(a, b, lanes, |lane| lane / 2 + lane % 2 * (lanes / 2)),
            (StepVector, _) => self.lane_numbers(vt),
            (Vscale, _) => {
                let scale = self.vector_scale()?;
                self.dag.constant(vt, scale)
            }
            (GetActiveLaneMask, &[base, limit]) => {
                let room = self.dag.binary(Op::USUBSAT, limit, base);
                let wide = self.dag.vt(room).vector(lanes);
                let (numbers, room) = (self.lane_numbers(wide), self.dag.splat(wide, room));
                self.dag.setcc_as(vt, numbers, room, Cond::Ult)
            }
            (CttzElts, &[vector, _]) => {
                let (own, zero) = (self.dag.vt(vector), self.dag.zero(self.dag.vt(vector)));
                let mask = self.dag.setcc_as(own.with_element(Vt::I1), vector, zero, Cond::Ne);
                let bits = self.dag.bitcast(mask, Vt::int(own.lanes()));
                let count = self.dag.unary(Op::CTTZ, bits);
                self.dag.zext_or_trunc(count, vt)
            }
            (VectorExtractLastActive, &[vector, mask, otherwise]) => {
                (0..self.dag.vt(vector).lanes()).fold(otherwise, |earlier, lane| {
                    let (is_active, value) = (self.dag.extract_lane(mask, lane), self.dag.extract_lane(vector, lane));
                    let is_active = self.hold(is_active);
                    self.dag.select(is_active, value, earlier)
                })
            }
            _ => return unsupported(self),
        };
        self.define_exact(call.inst, value);
        Ok(())
    }

    /// Older IR has the alignment as an argument after the address; newer IR has it as the address's attribute.
    fn masked_access(&mut self, call: Call, intrinsic: Intrinsic) -> Result<()> {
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
            4 => self.immediate(arguments.remove(pointer + 1))?.max(1),
            3 => call.param_with(pointer, AttrKind::Alignment).and_then(|set| set.align()).map_or(1, |it| it.bytes()),
            _ => return Err(bad_call()),
        };
        let mut operands = self.exact_all(&arguments)?;
        let (address, mem) = self.place(arguments[pointer], align)?;
        let vt = self.dag.vt(operands[if is_store { 0 } else { 2 }]);
        if matches!(op, Op::MLOAD | Op::MSTORE) && !vt.element_bits().is_multiple_of(8) {
            return Err(Error::unsupported("a masked load or store of lanes that are not whole bytes"));
        }
        let mem = MemRef { vt, flags: MemFlags::empty(), ..mem };
        operands[pointer] = address;
        operands.insert(0, self.ordered_chain());
        let node = self.dag.memory_node(op, &[vt, Vt::CHAIN][pointer..], &operands, mem, 0);
        self.chain = self.dag.chain_of(node);
        if !is_store {
            self.define(call.inst, node.value());
        }
        Ok(())
    }
}
