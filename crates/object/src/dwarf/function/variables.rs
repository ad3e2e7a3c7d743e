//! A function's variables and labels, and where each is.
//!
//! The tiers report the places of debug records' values. Here those are joined into one list for each variable, whose
//! fragments may be in different places at once.

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::metadata::{Field, Node, NodeKind, RecordKind};
use limpid_ir::{Constant, Md, Scope, Span, limits};
use rustc_hash::FxHashMap;

use super::super::expression::{Expression, Fragment, push_piece};
use super::flow::{Change, Flow, State};
use super::scopes::Scopes;
use super::{FunctionInfo, Location};
use crate::{DbgValueLoc, FunctionCode, VariableLocation};

/// How many fragments of one variable are described at once. With their limit, an expression fits DWARF 4's 64 KiB.
const MAX_FRAGMENTS: usize = 64;
const MAX_FRAGMENT_BYTES: usize = 1000;

/// A variable or a label, in one scope of the code.
#[derive(Clone, Copy)]
pub(in crate::dwarf) struct Local {
    pub node: Md,
    pub scope: u32,
    /// A parameter's number from 1, and the highest number for anything else.
    rank: u32,
    /// In [`FunctionInfo::locations`]. A label has at most one, which starts where it is.
    pub locations: Span,
}

/// One place of one fragment.
#[derive(Clone, Copy)]
struct Piece {
    local: u32,
    start: u32,
    end: u32,
    fragment: Fragment,
    /// In [`Variables::bytes`].
    expression: Span,
}

#[derive(Default)]
pub(super) struct Variables {
    /// `None` for one whose scope has no code.
    numbers: FxHashMap<(Md, PackedOption<Md>), Option<u32>>,
    /// By record.
    owners: Vec<Option<u32>>,
    /// The places of the values of `#dbg_value` records.
    places: Vec<VariableLocation>,
    /// The variable, number and fragment of each such record.
    assignments: Vec<(u32, u32, Fragment)>,
    flow: Flow,
    pieces: Vec<Piece>,
    bytes: Vec<u8>,
    active: Vec<Piece>,
}

impl Variables {
    pub fn describe(
        &mut self,
        scope: Scope,
        subprogram: Node,
        code: &FunctionCode,
        scopes: &Scopes,
        info: &mut FunctionInfo,
    ) {
        let metadata = &scope.module.metadata;
        let records = &scope.function.debug.records;
        if self.numbers.capacity() > 4 * self.numbers.len() + 64 {
            self.numbers = FxHashMap::default();
        }
        self.numbers.clear();
        self.owners.clear();
        self.pieces.clear();
        self.bytes.clear();
        for node in subprogram.list(Field::RetainedNodes) {
            self.local(node, None.into(), scopes, info);
        }
        for record in records {
            let owner = self.local(metadata.node(record.variable), record.location.inlined_at, scopes, info);
            self.owners.push(owner);
        }
        let size = code.bytes.len() as u32;
        self.places.clear();
        for location in &code.variables {
            match records[location.record as usize].kind {
                RecordKind::Value => self.places.push(*location),
                // What holds for good needs no list, though the prologue has yet to make its frame.
                _ if location.end == u32::MAX => {
                    _ = self.add_piece(scope, VariableLocation { start: 0, ..*location }, size)
                }
                _ => _ = self.add_piece(scope, *location, size),
            }
        }
        self.follow_values(scope, code, info);
        self.add_labels(scope, code);
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.sort_by_key(|piece| (piece.local, piece.start));
        for pieces in pieces.chunk_by(|first, second| first.local == second.local) {
            let start = info.locations.len();
            self.join(pieces, metadata.node(info.locals[pieces[0].local as usize].node), info);
            info.locals[pieces[0].local as usize].locations = Span::since(&info.locations, start);
        }
        self.pieces = pieces;
        info.locals.sort_by_key(|local| (local.scope, local.rank));
    }

    fn local(
        &mut self,
        node: Node,
        inlined_at: PackedOption<Md>,
        scopes: &Scopes,
        info: &mut FunctionInfo,
    ) -> Option<u32> {
        *self.numbers.entry((node.id(), inlined_at)).or_insert_with(|| {
            matches!(node.kind(), NodeKind::LocalVariable | NodeKind::Label).then_some(())?;
            let scope = scopes.find(node.node(Field::Scope)?, inlined_at)?;
            let rank = (node.int(Field::Arg) as u32).wrapping_sub(1);
            info.locals.push(Local { node: node.id(), scope, rank, locations: Span::EMPTY });
            Some(info.locals.len() as u32 - 1)
        })
    }

    /// Adds the pieces of variables that `#dbg_value` records describe.
    fn follow_values(&mut self, scope: Scope, code: &FunctionCode, info: &FunctionInfo) {
        let metadata = &scope.module.metadata;
        let debug = &scope.function.debug;
        let mut assignments = std::mem::take(&mut self.assignments);
        assignments.clear();
        for ((index, record), owner) in (0..).zip(&debug.records).zip(&self.owners) {
            if let (RecordKind::Value, &Some(local), Some(expression)) =
                (record.kind, owner, record.expression.expand())
            {
                assignments.push((local, index, Expression::fragment_of(metadata.node(expression))));
            }
        }
        if !assignments.is_empty() {
            assignments.sort_unstable();
            self.places.sort_unstable_by_key(|place| (place.record, place.start));
            self.flow.start(scope.function, code);
        }
        let meaning = |record: u32| {
            let record = &debug.records[record as usize];
            (record.expression, debug.values_of(record))
        };
        let mut fragments = Vec::new();
        let mut changes = Vec::new();
        let mut stretches = Vec::new();
        for assignments in assignments.chunk_by(|first, second| first.0 == second.0) {
            let owner = info.locals[assignments[0].0 as usize].scope;
            let ranges = &info.ranges[info.scopes[owner as usize].ranges.range()];
            let ranges = ranges.iter().map(|range| (range.start, range.end));
            let ranges = ranges.chain((owner == 0).then_some((0, u32::MAX)));
            fragments.clear();
            fragments.extend(assignments.iter().map(|assignment| assignment.2));
            fragments.sort_unstable();
            fragments.dedup();
            for &fragment in &fragments {
                if !self.flow.spend(assignments.len()) {
                    break;
                }
                changes.clear();
                changes.extend(assignments.iter().filter(|it| it.2.overlaps(fragment)).map(|&(_, record, own)| {
                    Change { record, state: if own == fragment { State::Record(record) } else { State::Unknown } }
                }));
                let same = |first, second| first == second || meaning(first) == meaning(second);
                self.flow.stretches(scope.function, &changes, ranges.clone(), same, &mut stretches);
                for (start, end, record) in stretches.drain(..) {
                    self.add_stretch(scope, record, start, end);
                }
            }
        }
        self.assignments = assignments;
    }

    /// Adds a piece for each place that the value of `record` has within `start..end`.
    fn add_stretch(&mut self, scope: Scope, record: u32, start: u32, end: u32) {
        let debug = &scope.function.debug;
        if let Some(constant) = debug.values_of(&debug.records[record as usize]).first().and_then(|it| it.as_const()) {
            let number = match scope.constant(constant) {
                Constant::Int(bits) | Constant::Float(bits) => bits,
                Constant::Zero => 0,
                _ => return,
            };
            self.add_piece(
                scope,
                VariableLocation { record, start, end, place: DbgValueLoc::Constant(number as i64) },
                end,
            );
            return;
        }
        let mut index = self.places.partition_point(|place| place.record < record);
        while let Some(&place) = self.places.get(index).filter(|place| place.record == record && place.start < end) {
            if place.end > start {
                self.add_piece(scope, VariableLocation { start: place.start.max(start), ..place }, end);
            }
            index += 1;
            if !self.flow.spend(1) {
                return;
            }
        }
    }

    /// The piece stops at `limit` at the latest.
    fn add_piece(&mut self, scope: Scope, location: VariableLocation, limit: u32) -> Option<()> {
        let record = &scope.function.debug.records[location.record as usize];
        let local = self.owners[location.record as usize]?;
        let start = location.start;
        let end = location.end.min(limit);
        let &[value] = scope.function.debug.values_of(record) else { return None };
        let expression = Expression::parse(scope.module.metadata.node(record.expression.expand()?))?;
        let bits = scope.types().bits(scope.ty(value));
        let first = self.bytes.len();
        expression.locate(location.place, bits, record.kind == RecordKind::Declare, &mut self.bytes)?;
        let fragment = expression.fragment;
        let expression = Span::since(&self.bytes, first);
        let is_usable = start < end && expression.len as usize <= MAX_FRAGMENT_BYTES;
        is_usable.then(|| self.pieces.push(Piece { local, start, end, fragment, expression }))
    }

    /// A label is where the first code that follows it in its block is.
    fn add_labels(&mut self, scope: Scope, code: &FunctionCode) {
        let function = scope.function;
        let mut starts = Vec::new();
        for (record, &owner) in function.debug.records.iter().zip(&self.owners) {
            let (RecordKind::Label, Some(local)) = (record.kind, owner) else { continue };
            if starts.is_empty() {
                starts.extend(code.origins.iter().filter_map(|origin| Some((origin.inst?, origin.offset))));
                starts.sort_unstable();
            }
            let next = starts.get(starts.partition_point(|start| start.0 < record.before));
            if let Some(&(_, start)) = next.filter(|next| function.block_of(next.0) == function.block_of(record.before))
            {
                self.pieces.push(Piece {
                    local,
                    start,
                    end: start + 1,
                    fragment: Fragment::WHOLE,
                    expression: Span::EMPTY,
                });
            }
        }
    }

    /// Makes one location for each stretch of code in which the same pieces, which are sorted by start, hold.
    fn join(&mut self, mut pieces: &[Piece], variable: Node, info: &mut FunctionInfo) {
        if let &[Piece { start, end, fragment: Fragment::WHOLE, expression, .. }] = pieces {
            let expression = Span::push(&mut info.expressions, &self.bytes[expression.range()]);
            return info.locations.push(Location { start, end, expression });
        }
        let first = info.locations.len();
        let mut at = 0;
        self.active.clear();
        loop {
            self.active.retain(|piece| piece.end > at);
            if self.active.is_empty() {
                let Some(next) = pieces.first() else { return };
                at = next.start;
            }
            while let Some((&piece, rest)) = pieces.split_first().filter(|(piece, _)| piece.start <= at) {
                // Of two places for the same bits, the one that lasts longer stays.
                if !self.active.iter().any(|other| other.fragment.overlaps(piece.fragment) && other.end >= piece.end) {
                    self.active.retain(|other| !other.fragment.overlaps(piece.fragment));
                    self.active.extend((self.active.len() < MAX_FRAGMENTS).then_some(piece));
                }
                pieces = rest;
            }
            let ends = self.active.iter().map(|piece| piece.end).chain(pieces.first().map(|next| next.start));
            let end = ends.min().unwrap_or(at);
            let start = info.expressions.len();
            self.compose(variable, &mut info.expressions);
            let expression = Span::since(&info.expressions, start);
            let is_same = |other: Span| info.expressions[other.range()] == info.expressions[start..];
            match info.locations[first..].last_mut() {
                Some(last) if last.end == at && is_same(last.expression) => {
                    last.end = end;
                    info.expressions.truncate(start);
                }
                _ => info.locations.push(Location { start: at, end, expression }),
            }
            at = end;
        }
    }

    fn compose(&mut self, variable: Node, out: &mut Vec<u8>) {
        self.active.sort_unstable_by_key(|piece| piece.fragment);
        let mut described = 0;
        for &Piece { fragment, expression, .. } in &self.active {
            if fragment.offset > described {
                push_piece(out, fragment.offset - described);
            }
            out.extend_from_slice(&self.bytes[expression.range()]);
            if fragment != Fragment::WHOLE {
                push_piece(out, fragment.size);
            }
            described = fragment.end();
        }
        if described != Fragment::WHOLE.end() {
            // Without a last gap, gdb takes the rest for something that exists.
            let types = std::iter::successors(variable.node(Field::Type), |ty| ty.node(Field::BaseType));
            let size = types.take(limits::MAX_NESTING as usize).map(|ty| ty.int(Field::Size)).find(|&size| size != 0);
            size.filter(|&size| size > described).into_iter().for_each(|size| push_piece(out, size - described));
        }
    }
}
