//! `dse`: erases a write if, on every path, its bytes are overwritten or their object dies before anything reads them.

use limpid_ir::{AttrKind, Block, Inst, Intrinsic, Opcode, Value};
use limpid_observe::Counter;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::{WHOLE_BASE, is_marker_of, neighbourhoods, written_by};
use crate::analysis::{AliasAnalysis, Effects, Location, is_noalias_call};
use crate::body::Body;
use crate::pipeline::Context;

/// How many instructions one write may look past. One that touches memory counts for more.
const BUDGET: i32 = 320;
const QUERY: i32 = 5;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if !body.has_any(Opcode::Store) && !body.has_any(Opcode::Call) {
        return false;
    }
    // The neighbourhoods of later writes. A write to lasting memory elsewhere need not look at all.
    let mut overwritten =
        FxHashSet::with_capacity_and_hasher(body.properties().count(Opcode::Store) as usize, FxBuildHasher);
    let mut count = 0;
    for block in cx.flow.rpo().rev() {
        let mut next = Some(body.terminator(block));
        while let Some(inst) = next {
            next = body.previous(inst);
            let Some(location) = body.effects(inst).may_write().then(|| written_by(body, inst)).flatten() else {
                continue;
            };
            let lifetime = Lifetime::of(body, location.object);
            let mut is_promising =
                lifetime != Lifetime::Lasting || overwritten.contains(&(location.address.base, WHOLE_BASE));
            neighbourhoods(&location).for_each(|key| is_promising |= !overwritten.insert(key));
            if !is_promising {
                continue;
            }
            let mut search = Search {
                body,
                alias: &mut cx.alias,
                flow: &cx.flow,
                location,
                lifetime,
                budget: BUDGET,
                missing: u64::MAX,
                passes_call: false,
            };
            if search.finds_dead(inst) {
                // A backtrace would show the variable without this write.
                let stale =
                    search.location.object.as_inst().filter(|_| search.passes_call && lifetime == Lifetime::Frame);
                stale.into_iter().for_each(|object| body.debug.forget_users(object));
                body.erase(inst);
                count += 1;
            }
        }
    }
    cx.observer.add(Counter::NumFastStores, count);
    count > 0
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifetime {
    /// It dies with the frame.
    Frame,
    /// The caller does not look at it after a return, or after unwinding.
    Argument {
        dies_on_return: bool,
        dies_on_unwind: bool,
    },
    Heap,
    Lasting,
}

impl Lifetime {
    fn of(body: &Body<'_>, object: Value) -> Lifetime {
        let Some(inst) = object.as_inst() else { return Lifetime::Lasting };
        match body[inst].opcode {
            Opcode::Alloca => Lifetime::Frame,
            Opcode::Argument => match body.attrs().param(inst.0 as usize) {
                attrs if attrs.has(AttrKind::ByVal) => Lifetime::Frame,
                attrs if attrs.has(AttrKind::DeadOnReturn) || attrs.has(AttrKind::DeadOnUnwind) => Lifetime::Argument {
                    dies_on_return: matches!(attrs.get(AttrKind::DeadOnReturn), Some(limpid_ir::Attr::Flag(_))),
                    dies_on_unwind: attrs.has(AttrKind::DeadOnUnwind),
                },
                _ => Lifetime::Lasting,
            },
            _ if is_noalias_call(body, inst) => Lifetime::Heap,
            _ => Lifetime::Lasting,
        }
    }
}

struct Search<'a, 'p> {
    body: &'a Body<'p>,
    alias: &'a mut AliasAnalysis,
    flow: &'a crate::analysis::Flow,
    location: Location,
    lifetime: Lifetime,
    budget: i32,
    /// While the search is in the write's own block, a bit for each byte that is yet to be overwritten.
    missing: u64,
    passes_call: bool,
}

impl Search<'_, '_> {
    fn finds_dead(&mut self, write: Inst) -> bool {
        let body = self.body;
        let is_invariant =
            self.location.address.parts().all(|part| part.as_inst().is_none_or(|it| body.block_of(it) == Block::ENTRY));
        let mut visited: SmallVec<[Block; 16]> = SmallVec::new();
        let mut work: SmallVec<[Inst; 8]> = body.next(write).into_iter().collect();
        if let Some(size @ 1..64) = self.location.size {
            self.missing = (1 << size) - 1;
        }
        while let Some(first) = work.pop() {
            let block = body.block_of(first);
            match self.follow(first) {
                Some(true) => continue,
                Some(false) => return false,
                None => self.missing = u64::MAX,
            }
            for next in body.successors(block) {
                // Round a loop the address may be another. And one that never ends would hide the write from other threads.
                let is_back_edge = self.flow.rpo_index(next) <= self.flow.rpo_index(block);
                self.budget -= QUERY;
                if self.budget < 0 || (is_back_edge && !(is_invariant && self.lifetime == Lifetime::Frame)) {
                    return false;
                }
                if !visited.contains(&next) {
                    visited.push(next);
                    work.push(body.first(next));
                }
            }
        }
        true
    }

    /// Whether the bytes die, or may be seen, from `first` to the end of its block; `None` if neither happens.
    fn follow(&mut self, first: Inst) -> Option<bool> {
        let body = self.body;
        for inst in std::iter::successors(Some(first), |&inst| body.next(inst)) {
            let effects = body.effects(inst);
            self.budget -= if effects.intersects(Effects::MEMORY) { QUERY } else { 1 };
            self.passes_call |= body[inst].opcode.is_call() && body.intrinsic(inst).is_none();
            if effects.is_empty() && self.budget >= 0 {
                continue;
            }
            if self.ends_object(inst) {
                return Some(true);
            }
            let dies_on = |is_return: bool| match self.lifetime {
                Lifetime::Frame => true,
                Lifetime::Argument { dies_on_return, dies_on_unwind } => {
                    if is_return {
                        dies_on_return
                    } else {
                        dies_on_unwind
                    }
                }
                _ => false,
            };
            let is_seen_on_unwind = effects.contains(Effects::MAY_UNWIND) && !dies_on(false);
            let is_seen_on_return = body[inst].opcode == Opcode::Ret && !dies_on(true);
            // `longjmp` may come back to a `setjmp` here, and signal handlers may watch what volatile accesses do.
            let is_opaque = effects.contains(Effects::NO_DUPLICATE)
                || (effects.contains(Effects::MAY_NOT_RETURN) && self.lifetime == Lifetime::Lasting);
            if self.budget < 0
                || is_seen_on_unwind
                || is_seen_on_return
                || is_opaque
                || self.alias.may_read(body, inst, &self.location)
            {
                return Some(false);
            }
            if effects.may_write() && self.is_overwritten_by(inst) {
                return Some(true);
            }
        }
        None
    }

    fn ends_object(&self, inst: Inst) -> bool {
        const FREE: u64 = 4;
        let (body, object) = (self.body, self.location.object);
        let frees = || {
            let call = body.call(inst);
            call.callee_attrs().function().int(AttrKind::AllocKind).is_some_and(|kind| kind & FREE != 0)
                && call.args().first() == Some(&object)
                && call.callee_attrs().param(0).has(AttrKind::AllocatedPointer)
        };
        is_marker_of(body, inst, Intrinsic::LifetimeEnd, object) || (body[inst].opcode == Opcode::Call && frees())
    }

    fn is_overwritten_by(&mut self, inst: Inst) -> bool {
        let Some(later) = written_by(self.body, inst) else { return false };
        let Some((distance, size)) = self.location.address.distance_to(&later.address).zip(later.size) else {
            return false;
        };
        if self.missing != u64::MAX {
            let bits_below = |at: i64| (1u64 << at.clamp(0, 63)) - 1;
            self.missing &= !(bits_below(distance.saturating_add_unsigned(size)) & !bits_below(distance));
        }
        self.missing == 0 || later.offset_of(&self.location).is_some()
    }
}
