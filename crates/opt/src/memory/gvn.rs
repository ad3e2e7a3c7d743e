//! `gvn`: replaces a load with what memory is known to hold, and removes a store of what it holds already.
//!
//! From each load it walks back, through phis of the address too, until every path has met an access that gives the
//! value or one that may spoil it. If just one way into a join lacks the value, the load moves there. `instcombine`
//! numbers all other values.

use limpid_ir::{AttrKind, Block, Inst, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{WHOLE_BASE, is_copy, is_fill, is_marker_of, neighbourhoods, written_by};
use crate::analysis::{Address, AliasResult, Effects, Location, is_speculatable};
use crate::body::Body;
use crate::pipeline::{Context, source_location};
use crate::simplify::load_from_constant;
use crate::transform::bytes::{convert, filled, is_plain, lane_size, part_of};
use crate::transform::cfg;

/// How many accesses and blocks one load may walk past. A block, or a question of aliasing, counts for more.
const BUDGET: i32 = 400;
const QUERY: i32 = 4;
const MOST_PREDECESSORS: usize = 32;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let mut gvn = Gvn {
        accesses: Vec::new(),
        spans: vec![(0, 0); body.block_limit()],
        seen: FxHashSet::default(),
        budget: 0,
        body,
        cx,
    };
    let blocks: Vec<Block> = gvn.cx.flow.rpo().collect();
    if !gvn.list_accesses(&blocks) {
        return false;
    }
    let mut changed = false;
    for block in blocks {
        let (start, end) = gvn.spans[block.0 as usize];
        (start..end).for_each(|index| changed |= gvn.visit(block, index as usize));
    }
    changed
}

struct Access {
    inst: Inst,
    /// What it loads or certainly writes, once that has been asked.
    location: Option<Option<Location>>,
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
    Clobber(Inst),
    /// The walk ran out of budget.
    Unknown,
    /// Nothing in the block touches the location.
    Nothing,
}

struct Gvn<'a, 'p, 'c> {
    body: &'a mut Body<'p>,
    cx: &'a mut Context<'c>,
    /// The loads, and all that writes or allocates, by block.
    accesses: Vec<Access>,
    spans: Vec<(u32, u32)>,
    /// The neighbourhoods in which something could give a value. A load elsewhere need not walk at all.
    seen: FxHashSet<(Value, i64)>,
    budget: i32,
}

/// The blocks that a walk has entered from their ends.
type Visited = FxHashMap<Block, (Address, Found)>;

impl Gvn<'_, '_, '_> {
    /// Returns whether there are any loads.
    fn list_accesses(&mut self, blocks: &[Block]) -> bool {
        let (body, mut has_loads) = (&*self.body, false);
        for &block in blocks {
            let start = self.accesses.len() as u32;
            for inst in body.insts(block) {
                has_loads |= body[inst].opcode == Opcode::Load;
                if body[inst].opcode == Opcode::Load || body.effects(inst).may_write() {
                    self.accesses.push(Access { inst, location: None });
                }
            }
            self.spans[block.0 as usize] = (start, self.accesses.len() as u32);
        }
        if has_loads && self.cx.flow.has_cycles() {
            // A store late in a loop may serve a load early in it.
            self.cx.flow.update_loops(body);
            for &block in blocks.iter().filter(|&&block| self.cx.flow.innermost(block).is_some()) {
                let (start, end) = self.spans[block.0 as usize];
                let stores = self.accesses[start as usize..end as usize]
                    .iter()
                    .filter(|it| body[it.inst].opcode == Opcode::Store);
                self.seen.extend(stores.flat_map(|store| neighbourhoods(&Location::of_access(body, store.inst))));
            }
        }
        has_loads
    }

    fn refresh(&mut self, index: usize) {
        let (body, access) = (&*self.body, &mut self.accesses[index]);
        if access.location.as_ref().is_none_or(|known| known.as_ref().is_some_and(|it| it.is_stale(body))) {
            let is_load = body[access.inst].opcode == Opcode::Load && body[access.inst].is_simple_access();
            access.location = Some(if is_load {
                Some(Location::of_access(body, access.inst))
            } else {
                written_by(body, access.inst)
            });
        }
    }

    fn visit(&mut self, block: Block, index: usize) -> bool {
        let inst = self.accesses[index].inst;
        self.refresh(index);
        let Some(Some(location)) = self.accesses[index].location.clone() else { return false };
        let body = &*self.body;
        let is_merged = |part: Value| body.def(part, Opcode::PHI).is_some();
        let is_fresh = location
            .object
            .as_inst()
            .is_some_and(|it| body[it].opcode == Opcode::Alloca || is_zeroed_allocation(body, it));
        let mut is_promising = self.seen.contains(&(location.address.base, WHOLE_BASE))
            || is_fresh
            || location.address.parts().any(is_merged);
        neighbourhoods(&location).for_each(|key| is_promising |= !self.seen.insert(key));
        self.budget = BUDGET;
        match body[inst].opcode {
            Opcode::Load if is_promising || self.cx.wants_remarks() => self.load(block, index, &location, is_promising),
            Opcode::Store if is_promising => self.store(block, index, &location),
            _ => false,
        }
    }

    /// Erases a store of the value that the block has just loaded or stored there.
    fn store(&mut self, block: Block, index: usize, location: &Location) -> bool {
        let store = self.accesses[index].inst;
        let value = self.body.operand(store, 0);
        if value.as_inst().is_some_and(|inst| self.body[inst].opcode != Opcode::Load) {
            return false;
        }
        self.budget = BUDGET / 8;
        let Found::Value(Source { inst, offset }) = self.scan(block, index, location, self.body.ty(value)) else {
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
        if !is_held || (body[inst].opcode != Opcode::Call && Location::of_access(body, inst).tbaa != location.tbaa) {
            return false;
        }
        body.erase(store);
        self.cx.observer.count(Counter::NumFastStores);
        true
    }

    /// Without `is_promising` it only finds what to remark.
    fn load(&mut self, block: Block, index: usize, location: &Location, is_promising: bool) -> bool {
        let load = self.accesses[index].inst;
        let ty = self.body[load].ty;
        let mut visited = Visited::default();
        let mut found = self.scan(block, index, location, ty);
        if matches!(found, Found::Nothing) && !self.walk(block, location, ty, &mut visited) {
            found = Found::Unknown;
        }
        let value = match found {
            _ if !is_promising => None,
            Found::Value(source) => Some(self.materialize(source, load)),
            Found::Nothing => self.merge(block, load, location, &visited),
            _ => None,
        };
        let Some(value) = value else {
            self.explain(load, found, &visited);
            return false;
        };
        self.cx.observer.count(Counter::NumGVNLoad);
        self.cx.remark(self.body, load, RemarkKind::Passed, "LoadElim", |remark| {
            remark.text("load of type ").arg("Type", limpid_ir::print::ty(self.body.types(), ty)).text(" eliminated");
        });
        self.body.replace_and_erase(load, value);
        true
    }

    fn explain(&mut self, load: Inst, found: Found, visited: &Visited) {
        if !self.cx.wants_remarks() {
            return;
        }
        let body = &*self.body;
        let all = std::iter::once(found).chain(visited.values().map(|it| it.1));
        let Some(clobber) =
            all.filter_map(|found| if let Found::Clobber(inst) = found { Some(inst) } else { None }).max()
        else {
            return;
        };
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

    /// Looks back through a block, from the access before `end` or from its last.
    fn scan(&mut self, block: Block, end: usize, location: &Location, ty: Type) -> Found {
        let (start, last) = self.spans.get(block.0 as usize).copied().unwrap_or_default();
        for index in (start as usize..end.min(last as usize)).rev() {
            let inst = self.accesses[index].inst;
            self.budget -= 1;
            if self.budget < 0 {
                return Found::Unknown;
            }
            if self.body.is_erased(inst) {
                continue;
            }
            self.refresh(index);
            let (body, alias) = (&mut *self.body, &mut self.cx.alias);
            match self.accesses[index].location.as_ref().and_then(Option::as_ref) {
                Some(other) if body[inst].opcode == Opcode::Load => {
                    // A wider load would be poison for the sake of other bytes.
                    let is_same = other.size == location.size && other.offset_of(location) == Some(0);
                    if is_same
                        && (body[inst].ty == ty || [body[inst].ty, ty].iter().all(|&ty| is_whole_scalar(body, ty)))
                    {
                        return Found::Value(Source { inst, offset: 0 });
                    }
                }
                Some(other) => {
                    self.budget -= QUERY;
                    if alias.alias(body, other, location) != AliasResult::No {
                        let source = other.offset_of(location).map(|offset| Source { inst, offset });
                        return source
                            .filter(|&source| can_forward(body, source, ty, location))
                            .map_or(Found::Clobber(inst), Found::Value);
                    }
                }
                None if is_marker_of(body, inst, Intrinsic::LifetimeStart, location.object) => {
                    return Found::Value(Source { inst, offset: 0 });
                }
                None if location.object == inst.into()
                    && body[inst].opcode == Opcode::Call
                    && is_zeroed_allocation(body, inst) =>
                {
                    return Found::Value(Source { inst, offset: 0 });
                }
                None => {
                    self.budget -= QUERY;
                    if alias.may_write(body, inst, location) || location.object == inst.into() {
                        return Found::Clobber(inst);
                    }
                }
            }
        }
        Found::Nothing
    }

    /// Walks back from the start of `first`. Returns whether each block that it met has one address.
    fn walk(&mut self, first: Block, location: &Location, ty: Type, visited: &mut Visited) -> bool {
        let mut work: SmallVec<[(Block, Location); 4]> = smallvec::smallvec![(first, location.clone())];
        while let Some((block, location)) = work.pop() {
            let sources: SmallVec<[Block; 4]> =
                self.body.predecessors(block).iter().copied().take(MOST_PREDECESSORS + 1).collect();
            self.budget -= QUERY * sources.len() as i32;
            let is_open = (1..=MOST_PREDECESSORS).contains(&sources.len()) && self.budget >= 0;
            let translate = |&from: &Block| location.translated(self.body, block, from);
            let Some(locations) =
                is_open.then(|| sources.iter().map(translate).collect::<Option<SmallVec<[_; 2]>>>()).flatten()
            else {
                match visited.get_mut(&block).filter(|_| block != first) {
                    Some(entry) => entry.1 = Found::Unknown,
                    None => return false,
                }
                continue;
            };
            for (from, location) in sources.into_iter().zip(locations) {
                if let Some(known) = visited.get(&from) {
                    if known.0 != location.address {
                        return false;
                    }
                    continue;
                }
                let found = self.scan(from, usize::MAX, &location, ty);
                visited.insert(from, (location.address.clone(), found));
                match found {
                    // Its start was left with the load's own address.
                    Found::Nothing if from == first => return false,
                    Found::Nothing => work.push((from, location)),
                    _ => {}
                }
            }
        }
        true
    }

    /// The blocks at whose ends some path lacks the value.
    fn lacking(&self, visited: &Visited) -> FxHashSet<Block> {
        let mut work: SmallVec<[Block; 8]> =
            visited.iter().filter(|it| matches!(it.1.1, Found::Clobber(_) | Found::Unknown)).map(|it| *it.0).collect();
        let mut lacking: FxHashSet<Block> = work.iter().copied().collect();
        while let Some(block) = work.pop() {
            let is_passed = |next: &Block| visited.get(next).is_some_and(|it| matches!(it.1, Found::Nothing));
            work.extend(self.body.successors(block).filter(|next| is_passed(next) && lacking.insert(*next)));
        }
        lacking
    }

    /// The load's value as phis of what the walk found, with one more load if that is what it takes.
    fn merge(&mut self, block: Block, load: Inst, location: &Location, visited: &Visited) -> Option<Value> {
        let mut sources: SmallVec<[(Block, Source); 4]> = visited
            .iter()
            .filter_map(|(&block, it)| if let Found::Value(source) = it.1 { Some((block, source)) } else { None })
            .collect();
        if sources.is_empty() {
            return None;
        }
        let lacking = self.lacking(visited);
        let moved =
            if lacking.is_empty() { None } else { Some(self.move_to_edge(block, load, location, visited, &lacking)?) };
        sources.sort_unstable_by_key(|source| source.0);
        let values: SmallVec<[(Block, Value); 4]> =
            sources.iter().map(|&(block, source)| (block, self.materialize(source, load))).collect();
        let (body, ssa) = (&mut *self.body, &mut self.cx.ssa);
        ssa.start(body, body[load].ty);
        values.into_iter().chain(moved).for_each(|(block, value)| ssa.define(block, value));
        let value = ssa.value_at_start(body, block);
        ssa.new_phis.iter().for_each(|&phi| body.set_loc(phi, body.loc(load)));
        Some(value)
    }

    /// Copies the load onto the one edge into the nearest join that lacks its value.
    fn move_to_edge(
        &mut self,
        mut join: Block,
        load: Inst,
        location: &Location,
        visited: &Visited,
        lacking: &FxHashSet<Block>,
    ) -> Option<(Block, Value)> {
        const MOST_PASSED: usize = 64;
        let body = &mut *self.body;
        let mut passed: SmallVec<[Inst; 16]> =
            body.insts(join).take_while(|&inst| inst != load).take(MOST_PASSED).collect();
        let mut is_anticipated = true;
        while let Some(from) = body.only_predecessor(join) {
            visited.get(&from).filter(|it| {
                matches!(it.1, Found::Nothing) && it.0 == location.address && passed.len() < MOST_PASSED
            })?;
            is_anticipated &= body.jump_target(from).is_some();
            passed.extend(body.insts(from).take(MOST_PASSED));
            join = from;
        }
        let is_certain = passed.len() < MOST_PASSED && passed.iter().all(|&inst| body.effects(inst).always_continues());
        let is_safe = is_certain || (is_speculatable(body, load) && !body.has_attr(AttrKind::SanitizeAddress));
        let mut ways = body.predecessors(join).iter().copied().filter(|from| lacking.contains(from));
        let from =
            ways.next().filter(|_| ways.next().is_none() && is_anticipated && is_safe && !body.optimizes_for_size())?;
        let address = &visited[&from].0;
        let is_defined_by_edge = address.parts().any(|part| part == body.terminator(from).into());
        let known = |block: Block| (block.0 as usize) < self.spans.len();
        let is_back_edge = known(from) && known(join) && self.cx.flow.rpo_index(from) >= self.cx.flow.rpo_index(join);
        let home = match body.jump_target(from) {
            Some(_) => from,
            None if is_back_edge || is_defined_by_edge => return None,
            None => cfg::split_edge(body, from, join)?,
        };
        let (loc, end) = (body.loc(load), body.terminator(home));
        let pointer = address.build(&mut body.before(end));
        let copy = body.insert_copy(crate::body::At::Before(end), load, &[pointer]);
        if !is_certain {
            body.speculate(copy, end);
        }
        let loc = body.debug.without_line(loc);
        body.set_loc(copy, loc);
        self.cx.observer.count(Counter::NumPRELoad);
        Some((home, copy.into()))
    }

    /// Makes, next to the source, the value that `load` would find.
    fn materialize(&mut self, Source { inst, offset }: Source, load: Inst) -> Value {
        let body = &mut *self.body;
        let (ty, size) = (body[load].ty, body.types().store_size(body[load].ty));
        let value = match (body[inst].opcode, body.intrinsic(inst)) {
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
