//! Stores: dropping them, storing less, and merging neighbours.

use super::{Combine, Rewrite};
use crate::{Level, MemRef, NodeId, Op, Val, Vt};

/// How many earlier stores are searched for a neighbour.
const MERGE_WINDOW: usize = 6;

impl Combine<'_> {
    pub(super) fn store(&mut self, node: NodeId) -> Rewrite {
        let [chain, value, address] = self.dag.args(node);
        let mem = *self.dag.mem(node);
        let op = self.dag.op(value);
        let vt = self.dag.vt(value);
        if !mem.is_simple() || self.level == Level::Legal {
            return None;
        }
        let (rule, new, memory) = match op {
            Op::UNDEF => return Some(("store-undefined", chain)),
            Op::CONSTANT_FP if matches!(vt, Vt::F32 | Vt::F64) && self.level == Level::Initial => {
                ("store-float-bits", self.dag.bitcast(value, vt.to_int()), vt.to_int())
            }
            Op::BITCAST if mem.vt == vt && self.level == Level::Initial => {
                let source = self.dag.operand(value, 0);
                let is_direct = self.lowering.is_legal_type(self.dag.vt(source)) || !self.lowering.is_legal_type(vt);
                is_direct.then(|| ("store-uncast", source, self.dag.vt(source)))?
            }
            Op::CONSTANT | Op::SRL | Op::TRUNCATE | Op::BSWAP | Op::COPY_FROM_REG if self.level == Level::Initial => {
                return self.merge_stores(node);
            }
            _ if vt.is_small_int() && mem.vt != vt => {
                ("store-demands-less", self.simplify(value, mem.vt.mask())?, mem.vt)
            }
            _ => return None,
        };
        Some((rule, self.dag.store(chain, new, address, MemRef { vt: memory, ..mem })))
    }

    /// A store's address as a base and an offset. Offsets into one global count as having one base.
    fn stored_place(&self, store: Val) -> ((Val, u32), i64) {
        let (base, offset) = self.dag.split_address(self.dag.operand(store, 2));
        match &self.dag[base] {
            node if node.op == Op::GLOBAL_ADDRESS => ((Val::NONE, node.aux), offset.wrapping_add(node.data as i64)),
            _ => ((base, 0), offset),
        }
    }

    /// The integer whose bits from some position up are `value`'s, and that position.
    fn slice_of(&self, mut value: Val) -> (Val, u64) {
        if self.dag.op(value) == Op::TRUNCATE {
            value = self.dag.operand(value, 0);
        }
        self.with_constant(Op::SRL, value).unwrap_or((value, 0))
    }

    /// One value for two stored side by side, each of type `half`.
    fn joined(&mut self, low: Val, high: Val, half: Vt) -> Option<Val> {
        let whole = Vt::int(half.bits() * 2);
        match (self.dag.as_constant(low), self.dag.as_constant(high)) {
            (Some(0), Some(0)) if half == Vt::I64 => {
                self.lowering.widest_memory_type().is_vector().then(|| self.dag.zero(Vt::V2I64))
            }
            _ if half == Vt::I64 => None,
            (Some(low), Some(high)) => Some(self.dag.constant(whole, low & half.mask() | high << half.bits())),
            _ => self.adjacent_slices(low, high, half).or_else(|| {
                let unswapped = |value: Val| match self.dag.op(value) {
                    Op::BSWAP if self.dag.vt(value) == half => Some(self.dag.operand(value, 0)),
                    _ => (half == Vt::I8).then_some(value),
                };
                let [low, high] = [unswapped(high)?, unswapped(low)?];
                let reversed = self.adjacent_slices(low, high, half)?;
                Some(self.dag.unary(Op::BSWAP, reversed))
            }),
        }
    }

    /// The run of bits that `low` and `high` are the halves of, if they are neighbours in one integer.
    fn adjacent_slices(&mut self, low: Val, high: Val, half: Vt) -> Option<Val> {
        let (source, start) = self.slice_of(low);
        let upper = self.slice_of(high);
        let whole = Vt::int(half.bits() * 2);
        let fits = start + u64::from(whole.bits()) <= self.dag.vt(source).bits().into();
        (upper == (source, start + u64::from(half.bits())) && fits).then(|| {
            let shifted = self.dag.binary_imm(Op::SRL, source, start);
            self.dag.anyext_or_trunc(shifted, whole)
        })
    }

    /// Merges a store with an earlier one of the same size beside it, across stores to other parts of the object.
    fn merge_stores(&mut self, node: NodeId) -> Rewrite {
        let mut earlier = self.dag.operand(node, 0);
        let mem = *self.dag.mem(node);
        if !self.is_single(Op::STORE, earlier) || !matches!(mem.vt, Vt::I8 | Vt::I16 | Vt::I32 | Vt::I64) {
            return None;
        }
        let (base, offset) = self.stored_place(node.value());
        let size = i64::from(mem.vt.bytes());
        // The neighbour moves down to this store, so nothing between may touch its bytes: these two say which can.
        let mut below_is_free = true;
        let mut above_is_free = true;
        for _ in 0..MERGE_WINDOW {
            if !self.is_single(Op::STORE, earlier) {
                break;
            }
            let other = *self.dag.mem(earlier);
            let (other_base, other_offset) = self.stored_place(earlier);
            if other_base != base || !other.is_simple() || other.address_space != mem.address_space {
                break;
            }
            let distance = other_offset.wrapping_sub(offset);
            if other.vt == mem.vt && (distance == -size && below_is_free || distance == size && above_is_free) {
                let [low, high] = if distance < 0 { [earlier, node.value()] } else { [node.value(), earlier] };
                let wider = MemRef { vt: Vt::int(2 * mem.vt.bits()), ..*self.dag.mem(low) };
                if self.lowering.allows_access(&wider)
                    && let Some(value) = self.joined(self.dag.operand(low, 1), self.dag.operand(high, 1), mem.vt)
                {
                    let address = self.dag.operand(low, 2);
                    let whole = MemRef { vt: self.dag.vt(value), ..*self.dag.mem(low) };
                    self.replace(earlier, self.dag.operand(earlier, 0));
                    let merged = self.dag.store(self.dag.operand(node, 0), value, address, whole);
                    self.release(earlier.node());
                    return Some(("merge-stores", merged));
                }
            }
            let end = distance.saturating_add(other.vt.bytes().into());
            below_is_free &= distance >= 0 || end <= -size;
            above_is_free &= distance >= 2 * size || end <= size;
            earlier = self.dag.operand(earlier, 0);
        }
        None
    }
}
