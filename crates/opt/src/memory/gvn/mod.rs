//! `gvn`: replaces a load with what memory is known to hold, and removes a store of what it holds already.
//!
//! From each load it walks back, through phis of the address too, until every path has met an access that gives the
//! value or one that may spoil it. If just one way into a join lacks the value, the load moves there. `instcombine`
//! numbers the values that do not depend on memory.

mod calls;

use limpid_ir::metadata::kinds;
use limpid_ir::{AttrKind, Block, Inst, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{WHOLE_BASE, is_copy, is_fill, is_marker_of, neighbourhoods, written_by};
use crate::analysis::{Address, AliasResult, Effects, Location, is_speculatable, strip_offset};
use crate::body::{At, Body};
use crate::pipeline::{Context, source_location};
use crate::simplify::load_from_constant;
use crate::transform::bytes::{convert, filled, is_plain, lane_size, part_of};
use crate::transform::cfg;

/// How many accesses and blocks one load may walk past. A block, or a question of aliasing, counts for more.
const BUDGET: i32 = 400;
const QUERY: i32 = 4;
const MOST_PREDECESSORS: usize = 32;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    calls::run(body, cx) | (body.has_any(Opcode::Load) && eliminate_loads(body, cx))
}

fn eliminate_loads(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let mut tables = std::mem::take(&mut cx.gvn);
    let mut gvn = Gvn { tables: &mut tables, budget: 0, clobber: None, body, cx };
    let mut changed = false;
    if gvn.list_accesses() {
        for index in 0..gvn.tables.accesses.len() {
            changed |= gvn.visit(index);
        }
    }
    for access in tables.accesses.iter().filter(|_| !tables.replaced.is_empty()) {
        if tables.replaced.contains_key(&access.inst) {
            body.erase(access.inst);
        }
    }
    tables.replaced = FxHashMap::default();
    cx.gvn = tables;
    changed
}

struct Access {
    inst: Inst,
    is_load: bool,
    /// In `locations`: what it loads or certainly writes.
    location: Option<u32>,
}

/// Where a value comes from: an instruction, and how far into what that accesses it lies.
#[derive(Clone, Copy)]
struct Source {
    inst: Inst,
    offset: u64,
}

#[derive(Clone, Copy)]
enum Found {
    Value(Source),
    /// Something may spoil it, or the walk ran out of budget.
    Lacking,
    /// Nothing in the block touches the location.
    Nothing,
}

/// What a walk found in a block that it entered from the end.
#[derive(Clone, Copy)]
struct Visit {
    /// The load whose walk it was.
    load: Inst,
    /// In `walked`.
    location: u32,
    found: Found,
}

#[derive(Default)]
pub(crate) struct Tables {
    /// The loads, and all that writes, by block in reverse postorder.
    accesses: Vec<Access>,
    locations: Vec<Location>,
    /// By block.
    spans: Vec<(u32, u32)>,
    visits: Vec<Option<Visit>>,
    /// The neighbourhoods in which something could give a value. A load elsewhere need not walk at all.
    seen: FxHashSet<(Value, i64)>,
    /// The current load's location, and what that becomes beyond phis.
    walked: Vec<Location>,
    /// The blocks that the current walk has passed through, and those in which it found the value.
    passed: Vec<Block>,
    sources: Vec<(Block, Source)>,
    /// Loads whose values came from other blocks. They stay until the end, so that later ones share their phis.
    replaced: FxHashMap<Inst, Value>,
}

struct Gvn<'a, 'p, 'c> {
    body: &'a mut Body<'p>,
    cx: &'a mut Context<'c>,
    tables: &'a mut Tables,
    budget: i32,
    /// The last write that ended a walk.
    clobber: Option<Inst>,
}

impl Gvn<'_, '_, '_> {
    /// Returns whether there are any loads.
    fn list_accesses(&mut self) -> bool {
        let (body, tables, flow) = (&*self.body, &mut *self.tables, &mut self.cx.flow);
        tables.accesses.clear();
        tables.spans.clear();
        tables.spans.resize(body.block_limit(), (0, 0));
        for block in flow.rpo() {
            let start = tables.accesses.len() as u32;
            for inst in body.insts(block).filter(|&inst| body.effects(inst).intersects(Effects::MEMORY)) {
                let is_load = body[inst].opcode == Opcode::Load && body[inst].is_simple_access();
                if is_load || body.effects(inst).may_write() {
                    tables.accesses.push(Access { inst, is_load, location: None });
                }
            }
            tables.spans[block.0 as usize] = (start, tables.accesses.len() as u32);
        }
        if !tables.accesses.iter().any(|access| access.is_load) {
            return false;
        }
        tables.locations.clear();
        tables.visits.clear();
        tables.visits.resize(body.block_limit(), None);
        tables.seen.clear();
        tables.seen.shrink_to(tables.accesses.len());
        if flow.has_cycles() {
            // A store late in a loop may serve a load early in it.
            flow.update_loops(body);
            for store in
                tables.accesses.iter().map(|access| access.inst).filter(|&inst| body[inst].opcode == Opcode::Store)
            {
                if flow.innermost(body.block_of(store)).is_some() {
                    let (base, offset) = strip_offset(body, body.operand(store, 1));
                    tables.seen.insert((Address::of(body, base).base, offset >> 4));
                }
            }
        }
        true
    }

    fn visit(&mut self, index: usize) -> bool {
        let (body, tables) = (&*self.body, &mut *self.tables);
        let Access { inst, is_load, .. } = tables.accesses[index];
        let Some(location) = (if is_load { Some(Location::of_access(body, inst)) } else { written_by(body, inst) })
        else {
            return false;
        };
        let is_merged =
            |part: Value| body.def(part, Opcode::PHI).is_some_and(|phi| body.block_of(phi) == body.block_of(inst));
        let is_fresh = |object: Inst| body[object].opcode == Opcode::Alloca || is_zeroed_allocation(body, object);
        let mut is_promising = false;
        neighbourhoods(&location).for_each(|key| is_promising |= !tables.seen.insert(key));
        is_promising = is_promising
            || location.address.parts().any(is_merged)
            || location.object.as_inst().is_some_and(is_fresh)
            || tables.seen.contains(&(location.address.base, WHOLE_BASE));
        tables.accesses[index].location = Some(tables.locations.len() as u32);
        tables.locations.push(location);
        if !is_promising && !self.cx.wants_remarks() {
            return false;
        }
        tables.walked.clear();
        tables.walked.extend(tables.locations.last().cloned());
        self.budget = BUDGET;
        match body[inst].opcode {
            Opcode::Load => self.load(index, is_promising),
            Opcode::Store if is_promising => self.store(index),
            _ => false,
        }
    }

    /// Erases a store of the value that the block has just loaded or stored there.
    fn store(&mut self, index: usize) -> bool {
        let store = self.tables.accesses[index].inst;
        let value = self.body.operand(store, 0);
        if value.as_inst().is_some_and(|inst| self.body[inst].opcode != Opcode::Load) {
            return false;
        }
        self.budget = BUDGET / 8;
        let Found::Value(Source { inst, offset }) = self.scan(self.body.block_of(store), index, 0, self.body.ty(value))
        else {
            return false;
        };
        let body = &mut *self.body;
        let is_held = match body[inst].opcode {
            Opcode::Load => value == inst.into(),
            Opcode::Store => offset == 0 && body.operand(inst, 0) == value,
            _ => {
                body.is_zero(value)
                    && (is_zeroed_allocation(body, inst)
                        || (is_fill(body, inst) && body.is_zero(body.operand(inst, 2))))
            }
        };
        // The store may give the memory another type, which later loads would rely on.
        if !is_held
            || (body[inst].opcode != Opcode::Call && Location::of_access(body, inst).tbaa != self.tables.walked[0].tbaa)
        {
            return false;
        }
        body.erase(store);
        self.cx.observer.count(Counter::NumFastStores);
        true
    }

    /// Without `is_promising` it only finds what to remark.
    fn load(&mut self, index: usize, is_promising: bool) -> bool {
        let load = self.tables.accesses[index].inst;
        let ty = self.body[load].ty;
        self.clobber = None;
        let found = self.scan(self.body.block_of(load), index, 0, ty);
        let value = match found {
            _ if !is_promising => None,
            Found::Value(source) => Some(self.materialize(source, load)),
            Found::Nothing => self.look_in_other_blocks(load),
            Found::Lacking => None,
        };
        let Some(value) = value else {
            self.explain(load);
            return false;
        };
        self.cx.observer.count(Counter::NumGVNLoad);
        self.cx.remark(self.body, load, RemarkKind::Passed, "LoadElim", |remark| {
            remark.text("load of type ").arg("Type", limpid_ir::print::ty(self.body.types(), ty)).text(" eliminated");
        });
        self.body.replace_all_uses(load, value);
        if matches!(found, Found::Nothing) && !may_make_poison(self.body, load) {
            self.tables.replaced.insert(load, value);
        } else {
            self.body.erase(load);
        }
        true
    }

    fn explain(&mut self, load: Inst) {
        let (body, Some(clobber)) = (&*self.body, self.clobber) else { return };
        self.cx.remark(body, load, RemarkKind::Missed, "LoadClobbered", |remark| {
            remark.text("load of type ").arg("Type", limpid_ir::print::ty(body.types(), body[load].ty));
            remark
                .text(" not eliminated because it is clobbered by ")
                .arg("ClobberedBy", body[clobber].opcode.spelling());
            if let Some(callee) = body[clobber].opcode.is_call().then(|| body.call(clobber).global).flatten() {
                remark.text(" of ").arg("Callee", String::from_utf8_lossy(body.module.name(callee)));
            }
            if let Some(at) = source_location(body, clobber) {
                remark.text(" at ").arg("ClobberLoc", format_args!("{}:{}:{}", at.file, at.line, at.column));
            }
        });
    }

    /// Looks back through a block, from the access before `end` or from its last, for one of the walked locations.
    fn scan(&mut self, block: Block, end: usize, walked: u32, ty: Type) -> Found {
        let (body, tables, alias) = (&*self.body, &*self.tables, &mut self.cx.alias);
        let (start, last) = tables.spans.get(block.0 as usize).copied().unwrap_or_default();
        let location = &tables.walked[walked as usize];
        for &Access { inst, is_load, location: known } in
            tables.accesses[start as usize..end.min(last as usize)].iter().rev()
        {
            self.budget -= if is_load { 1 } else { QUERY };
            if self.budget < 0 {
                return Found::Lacking;
            }
            if body.is_erased(inst) {
                continue;
            }
            // What lies round a loop has not been visited, and its operands may yet change.
            let fresh;
            let other = match known {
                Some(index) => Some(&tables.locations[index as usize]),
                None => {
                    fresh = if is_load { Some(Location::of_access(body, inst)) } else { written_by(body, inst) };
                    fresh.as_ref()
                }
            };
            let offset = match other {
                // A wider load would be poison for the sake of other bytes.
                Some(other) if is_load => {
                    let is_alike =
                        || body[inst].ty == ty || [body[inst].ty, ty].iter().all(|&ty| is_whole_scalar(body, ty));
                    let is_same = other.address.offset == location.address.offset && other.size == location.size;
                    // A speculated load may have the wrong tag, and then its walk passed writes that matter.
                    let may_be_stale =
                        || other.tbaa.is_some() && other.tbaa != location.tbaa && tables.replaced.contains_key(&inst);
                    if !(is_same && other.address == location.address && is_alike()) || may_be_stale() {
                        continue;
                    }
                    Some(0)
                }
                Some(other) if alias.alias(body, other, location) == AliasResult::No => continue,
                Some(other) => {
                    other.offset_of(location).filter(|&offset| can_forward(body, Source { inst, offset }, ty, location))
                }
                None if is_marker_of(body, inst, Intrinsic::LifetimeStart, location.object) => Some(0),
                None if location.object == inst.into() => is_zeroed_allocation(body, inst).then_some(0),
                None if alias.may_write(body, inst, location) => None,
                None => continue,
            };
            self.clobber = Some(inst).filter(|_| offset.is_none()).or(self.clobber);
            return offset.map_or(Found::Lacking, |offset| Found::Value(Source { inst, offset }));
        }
        Found::Nothing
    }

    /// What a walked location is on the edge from `from` to `block`.
    fn translate(&mut self, walked: u32, block: Block, from: Block) -> Option<u32> {
        let (body, location) = (&*self.body, &self.tables.walked[walked as usize]);
        let is_here = |part: Value| part.as_inst().is_some_and(|inst| body.block_of(inst) == block);
        if !location.address.parts().any(is_here) {
            return Some(walked);
        }
        let translated = location.translated(body, block, from)?;
        self.tables.walked.push(translated);
        Some(self.tables.walked.len() as u32 - 1)
    }

    /// Whether every path to the end of `first` gives the value. If so, the places are added to the sources.
    fn is_available(&mut self, load: Inst, join: Block, first: Block, walked: u32) -> bool {
        let (known, ty) = (self.tables.sources.len(), self.body[load].ty);
        self.tables.passed.clear();
        let mut work: SmallVec<[(Block, u32); 16]> = smallvec::smallvec![(first, walked)];
        let mut is_available = true;
        while let Some((block, location)) = work.pop().filter(|_| is_available) {
            if self.tables.visits.len() <= block.0 as usize {
                self.tables.visits.resize(self.body.block_limit(), None);
            }
            let earlier = self.tables.visits[block.0 as usize].filter(|visit| visit.load == load);
            let found = earlier.map_or_else(|| self.scan(block, usize::MAX, location, ty), |visit| visit.found);
            let address = |location: u32| &self.tables.walked[location as usize].address;
            // A block can hold the value of one address only, and the join holds that of the load's own.
            let other =
                earlier.map(|visit| visit.location).or((block == join && matches!(found, Found::Nothing)).then_some(0));
            if other.is_some_and(|other| other != location && address(other) != address(location)) {
                is_available = false;
                break;
            }
            self.tables.visits[block.0 as usize] = Some(Visit { load, location, found });
            match found {
                Found::Value(source) => self.tables.sources.push((block, source)),
                Found::Lacking => is_available = false,
                Found::Nothing if earlier.is_some() => {}
                Found::Nothing => {
                    let count = self.body.predecessors(block).len();
                    self.tables.passed.push(block);
                    self.budget -= QUERY * count.min(BUDGET as usize) as i32;
                    is_available = count > 0 && self.budget >= 0;
                    for index in 0..if is_available { count } else { 0 } {
                        let from = self.body.predecessors(block)[index];
                        match self.translate(location, block, from) {
                            Some(location) => work.push((from, location)),
                            None => is_available = false,
                        }
                    }
                }
            }
        }
        if !is_available {
            let Tables { sources, passed, visits, .. } = self.tables;
            sources.truncate(known);
            for block in passed {
                visits[block.0 as usize].iter_mut().for_each(|visit| visit.found = Found::Lacking);
            }
        }
        is_available
    }

    /// The load's value as phis of what other blocks give, with one more load if that is what it takes.
    fn look_in_other_blocks(&mut self, load: Inst) -> Option<Value> {
        let (home, ty) = (self.body.block_of(load), self.body[load].ty);
        let (mut join, mut is_anticipated) = (home, true);
        while let Some(from) = self.body.only_predecessor(join) {
            self.translate(0, join, from).filter(|&walked| walked == 0)?;
            self.budget -= QUERY;
            match self.scan(from, usize::MAX, 0, ty) {
                Found::Value(source) => return Some(self.materialize(source, load)),
                Found::Nothing if self.budget >= 0 => {}
                _ => return None,
            }
            is_anticipated &= self.body.jump_target(from).is_some();
            join = from;
        }
        let ways: SmallVec<[Block; 4]> =
            Some(self.body.predecessors(join)).filter(|ways| ways.len() <= MOST_PREDECESSORS)?.into();
        let mut lacking = None;
        self.tables.sources.clear();
        for from in ways {
            let walked = self.translate(0, join, from)?;
            if !self.is_available(load, join, from, walked)
                && (!is_anticipated || lacking.replace((from, walked)).is_some())
            {
                return None;
            }
        }
        let mut sources = std::mem::take(&mut self.tables.sources);
        sources.sort_unstable_by_key(|source| source.0);
        sources.dedup_by_key(|source| source.0);
        let moved = match lacking {
            _ if sources.is_empty() => return None,
            Some((from, walked)) => Some(self.move_to_edge(load, from, join, walked)?),
            None => None,
        };
        let values: SmallVec<[(Block, Value); 4]> =
            sources.iter().map(|&(block, source)| (block, self.materialize(source, load))).collect();
        self.tables.sources = sources;
        let (body, ssa) = (&mut *self.body, &mut self.cx.ssa);
        ssa.start(body, ty);
        values.into_iter().chain(moved).for_each(|(block, value)| ssa.define(block, value));
        let value = ssa.value_at_start(body, home);
        ssa.new_phis.iter().for_each(|&phi| body.set_loc(phi, body.loc(load)));
        Some(value)
    }

    /// Copies the load onto the edge from `from` to `join`, which leads straight on to it.
    fn move_to_edge(&mut self, load: Inst, from: Block, join: Block, walked: u32) -> Option<(Block, Value)> {
        const MOST_PASSED: usize = 64;
        let (body, address) = (&mut *self.body, &self.tables.walked[walked as usize].address);
        let onward =
            |&inst: &Inst| body.next(inst).or_else(|| Some(body.first(body.jump_target(body.block_of(inst))?)));
        let mut passed = std::iter::successors(Some(body.first(join)), onward).take(MOST_PASSED);
        let is_certain = passed.find(|&inst| inst == load || !body.effects(inst).always_continues()) == Some(load);
        if body.optimizes_for_size()
            || !(is_certain || (is_speculatable(body, load) && !body.has_attr(AttrKind::SanitizeAddress)))
        {
            return None;
        }
        let is_known = |block: Block| (block.0 as usize) < self.tables.spans.len();
        let is_back_edge =
            is_known(from) && is_known(join) && self.cx.flow.rpo_index(from) >= self.cx.flow.rpo_index(join);
        let home = match body.jump_target(from) {
            Some(_) => from,
            None if is_back_edge => return None,
            None => cfg::split_edge(body, from, join)?,
        };
        let end = body.terminator(home);
        let pointer = address.build(&mut body.before(end));
        let copy = body.insert_copy(At::Before(end), load, &[pointer]);
        if !is_certain {
            body.retain_attachments(copy, |kind, _| kind == kinds::TBAA);
        }
        let loc = body.debug.without_line(body.loc(load));
        body.set_loc(copy, loc);
        self.cx.observer.count(Counter::NumPRELoad);
        Some((home, copy.into()))
    }

    /// Makes, next to the source, the value that `load` would find.
    fn materialize(&mut self, Source { inst, offset }: Source, load: Inst) -> Value {
        let body = &mut *self.body;
        let (ty, size) = (body[load].ty, body.types().store_size(body[load].ty));
        let value = match (body[inst].opcode, body.intrinsic(inst)) {
            (Opcode::Load, _) if let Some(&value) = self.tables.replaced.get(&inst) => value,
            (Opcode::Load, _) => {
                if body[inst].ty == ty {
                    body.intersect(inst, load)
                } else {
                    body.drop_poison_flags(inst)
                }
                inst.into()
            }
            (Opcode::Store, _) => {
                let stored = body.operand(inst, 0);
                part_of(&mut body.before(inst), stored, offset, size)
            }
            (_, Some(Intrinsic::LifetimeStart)) => return body.undef(ty),
            (_, Some(Intrinsic::Memset)) => {
                let byte = body.operand(inst, 2);
                filled(&mut body.before(inst), byte, ty)
            }
            (_, Some(_)) => {
                let (from, align) =
                    (body.operand(inst, 2), body.call(inst).site_attrs().param(1).align().unwrap_or_default());
                load_from_constant(body, from, offset as i64, ty).unwrap_or_else(|| {
                    let mut builder = body.before(inst);
                    let pointer = builder.offset(from, offset as i64);
                    builder.load(ty, pointer, align.at_offset(offset)).into()
                })
            }
            _ => return body.zero(ty),
        };
        let after = body.next(inst).expect("a source is no terminator");
        if body.ty(value) == ty { value } else { convert(&mut body.before(after), value, ty) }
    }
}

/// Whether a load's metadata may make it poison, which the loads that give its value may then be too.
fn may_make_poison(body: &Body<'_>, load: Inst) -> bool {
    body.attachment(load, kinds::NOUNDEF).is_none()
        && body.attachments(load).any(|(kind, _)| matches!(kind, kinds::RANGE | kinds::NONNULL | kinds::ALIGN))
}

/// Whether a type is a plain scalar with no padding bits.
fn is_whole_scalar(body: &Body<'_>, ty: Type) -> bool {
    is_plain(body.types(), ty) && body.types().bits(ty).is_multiple_of(8)
}

/// Whether `inst` is a call that returns zeroed memory, as `calloc` does.
fn is_zeroed_allocation(body: &Body<'_>, inst: Inst) -> bool {
    const ZEROED_ALLOCATION: u64 = 1 | 16;
    body[inst].opcode == Opcode::Call
        && body
            .call(inst)
            .callee_attrs()
            .function()
            .int(AttrKind::AllocKind)
            .is_some_and(|kind| kind & ZEROED_ALLOCATION == ZEROED_ALLOCATION)
        && !body.call(inst).has_attr(AttrKind::NoBuiltin)
}

/// Whether a load of `ty` can be served by a write that covers it.
fn can_forward(body: &Body<'_>, Source { inst, offset }: Source, ty: Type, location: &Location) -> bool {
    let types = body.types();
    let is_convertible = |ty| is_plain(types, ty) || lane_size(types, ty).is_some();
    if body[inst].opcode != Opcode::Store {
        // Reading the source in place of the copy pays only if the copy may then go.
        let is_temporary =
            body.def(location.object, Opcode::Alloca).is_some() || body.operand(inst, 2).as_const().is_some();
        return is_convertible(ty)
            && (!is_copy(body, inst) || (is_temporary && body.ty(body.operand(inst, 2)) == Type::PTR));
    }
    let stored = body.accessed_type(inst);
    match (lane_size(types, stored), lane_size(types, ty)) {
        _ if stored == ty => true,
        (Some(lane), wanted) => {
            // A poison lane must spoil only the lanes that it overlaps.
            is_convertible(ty)
                && offset.is_multiple_of(lane)
                && types.store_size(ty).is_multiple_of(lane)
                && wanted.is_some() | is_whole_scalar(body, ty)
        }
        (None, _) => is_plain(types, stored) && is_convertible(ty) && body.effects(inst) == Effects::WRITES_ARGS,
    }
}
