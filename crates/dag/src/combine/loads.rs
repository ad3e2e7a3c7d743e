//! Loads: dropping, forwarding, widening, narrowing and merging them.

use smallvec::SmallVec;

use super::{Combine, Rewrite};
use crate::{Extension, Level, MemRef, NodeId, Op, Val, Vt};

/// A load that gives some bytes of a wider integer, at this many bits up.
type Piece = (Val, u64);

impl Combine<'_> {
    pub(super) fn load(&mut self, node: NodeId) -> Rewrite {
        let [chain, address] = self.dag.args(node);
        let is_used = self.dag.is_used(node.value());
        let follows_store = self.dag.op(chain) == Op::STORE;
        if is_used && !follows_store || !self.dag.mem(node).is_simple() {
            return None;
        }
        let vt = self.dag[node].vt;
        let mem = self.dag.mem(node);
        let rewrite = if is_used {
            let [_, stored, place] = self.dag.args(chain);
            let written = self.dag.mem(chain);
            let is_same = place == address && written.vt == mem.vt && written.address_space == mem.address_space;
            (is_same && written.is_simple() && self.dag.vt(stored) == vt && mem.vt == vt)
                .then_some(("forward-store", stored))?
        } else {
            ("load-unused", self.dag.undef(vt))
        };
        self.replace(node.result(1), chain);
        Some(rewrite)
    }

    /// A load of `memory` at `offset` bytes into what `load` reads, which takes its place in the chain and the source.
    pub(super) fn reload(&mut self, load: Val, offset: u64, memory: Vt, extension: Extension, vt: Vt) -> Val {
        let [chain, address] = self.dag.args(load);
        let mem = self.dag.mem(load).part(memory, offset);
        let standing = (self.dag.origin, self.dag.order);
        self.dag.stand_at(load.node());
        let address = self.dag.offset_address(address, offset as i64);
        let new = self.dag.extending_load(extension, vt, chain, address, mem);
        (self.dag.origin, self.dag.order) = standing;
        self.replace(load.node().result(1), new.node().result(1));
        new
    }

    /// The extension `node` of a load, as one load. The load's other users truncate that.
    pub(super) fn extend_load(&mut self, node: NodeId, op: Op, load: Val) -> Rewrite {
        let vt = self.dag[node].vt;
        let narrow = self.dag.vt(load);
        let memory = self.dag.mem(load).vt;
        let extension = match (op, self.dag[load].extension()) {
            (Op::SIGN_EXTEND, Extension::None | Extension::Any | Extension::Sign) => Extension::Sign,
            (Op::ZERO_EXTEND, Extension::Sign) => return None,
            (Op::ANY_EXTEND, Extension::Sign) => Extension::Sign,
            _ => Extension::Zero,
        };
        let is_shared = !self.dag.has_one_use(load);
        let is_refined = self.dag[load].extension() == Extension::Any && is_shared;
        if !self.lowering.is_legal_type(vt) || !self.lowering.has_extending_load(extension, vt, memory) || is_refined {
            return None;
        }
        if is_shared && (vt.is_vector() || !self.can(Op::TRUNCATE, narrow)) {
            return None;
        }
        let wide = self.reload(load, 0, memory, extension, vt);
        if is_shared {
            let standing = (self.dag.origin, self.dag.order);
            self.dag.stand_at(load.node());
            let truncated = self.dag.node(Op::TRUNCATE, narrow, &[wide]);
            (self.dag.origin, self.dag.order) = standing;
            self.replace(load, truncated);
            self.release(load.node());
        }
        Some(("extending-load", wide))
    }

    /// The `bits` bits of `value` from `start` up, extended to `vt`, if it is a load that can read just those.
    pub(super) fn load_part(&mut self, value: Val, start: u32, bits: u32, extension: Extension, vt: Vt) -> Option<Val> {
        if !self.is_single(Op::LOAD, value) || !matches!(bits, 8 | 16 | 32 | 64) || !start.is_multiple_of(8) {
            return None;
        }
        let mem = self.dag.mem(value);
        let memory = Vt::int(bits);
        let is_loadable = self.lowering.is_legal_type(vt)
            && (vt == memory || self.lowering.has_extending_load(extension, vt, memory))
            && self.lowering.allows_access(&mem.part(memory, (start / 8).into()));
        (mem.is_simple() && mem.vt.is_scalar_int() && start + bits <= mem.vt.bits() && is_loadable)
            .then(|| self.reload(value, (start / 8).into(), memory, extension, vt))
    }

    /// As [`Combine::load_part`], for the low bits of a load that may be shifted down.
    pub(super) fn narrow_load(&mut self, value: Val, bits: u32, extension: Extension, vt: Vt) -> Option<Val> {
        match self.with_constant(Op::SRL, value).or_else(|| self.with_constant(Op::SRA, value)) {
            Some((load, by)) if self.dag.has_one_use(value) => {
                self.load_part(load, u32::try_from(by).ok()?, bits, extension, vt)
            }
            _ => self.load_part(value, 0, bits, extension, vt),
        }
    }

    /// Gathers the zero-extended loads that a tree of `or`s and shifts puts side by side.
    fn gather(&self, value: Val, shift: u64, depth: u32, pieces: &mut SmallVec<[Piece; 8]>) -> Option<()> {
        if depth > 0 && !self.dag.has_one_use(value) || depth > 10 || pieces.len() == 8 {
            return None;
        }
        match self.dag.op(value) {
            Op::OR => self.dag.operands(value).iter().try_for_each(|&part| self.gather(part, shift, depth + 1, pieces)),
            Op::SHL => {
                let (inner, by) = self.with_constant(Op::SHL, value)?;
                self.gather(inner, shift + by, depth + 1, pieces)
            }
            Op::LOAD if self.dag[value].extension() == Extension::Zero && self.dag.mem(value).is_simple() => {
                pieces.push((value, shift));
                Some(())
            }
            _ => None,
        }
    }

    /// Loads of neighbouring bytes that are assembled into one integer, in either byte order, as one load.
    pub(super) fn merge_loads(&mut self, node: NodeId) -> Rewrite {
        let vt = self.dag[node].vt;
        let is_inner =
            self.dag.has_one_use(node.value()) && self.dag.uses(node).all(|slot| self.dag.op(slot.user) == Op::OR);
        let mut pieces = SmallVec::new();
        if self.level != Level::Initial || !vt.is_small_int() || !self.lowering.is_legal_type(vt) || is_inner {
            return None;
        }
        self.gather(node.value(), 0, 0, &mut pieces)?;
        let place = |load: Val| self.dag.split_address(self.dag.operand(load, 1));
        pieces.sort_unstable_by_key(|&(load, _)| place(load).1);
        let first = pieces[0].0;
        let count = pieces.len() as u64;
        let mem = *self.dag.mem(first);
        let (base, start) = place(first);
        let size = u64::from(mem.vt.bytes());
        let chain = self.dag.operand(first, 0);
        let is_run = pieces.iter().zip(0..).all(|(&(load, _), index)| {
            let other = self.dag.mem(load);
            let is_alike =
                other.vt == mem.vt && other.address_space == mem.address_space && self.dag.operand(load, 0) == chain;
            is_alike && place(load) == (base, start.wrapping_add((index * size) as i64))
        });
        let is_little = pieces.iter().zip(0..).all(|(&(_, shift), index)| shift == index * size * 8);
        let is_big = size == 1 && pieces.iter().zip(1..).all(|(&(_, shift), index)| shift == (count - index) * 8);
        let memory = Vt::int((count * size * 8) as u32);
        let fits = matches!(memory, Vt::I16 | Vt::I32 | Vt::I64) && memory.bits() <= vt.bits();
        if !is_run || !fits || !is_little && !is_big || !self.lowering.allows_access(&MemRef { vt: memory, ..mem }) {
            return None;
        }
        let address = self.dag.operand(first, 1);
        let last = pieces.iter().map(|&(load, _)| load.node()).max_by_key(|&load| self.dag[load].order)?;
        self.dag.stand_at(last);
        let whole = self.dag.load(chain, address, MemRef { vt: memory, ..mem });
        pieces.iter().for_each(|&(load, _)| self.replace(load.node().result(1), whole.node().result(1)));
        let ordered = if is_little { whole } else { self.dag.unary(Op::BSWAP, whole) };
        Some(("merge-loads", self.dag.zext_or_trunc(ordered, vt)))
    }
}
