//! Reports where the values that debug records name are. It only looks, so debug info cannot change the code.
//!
//! An alloca is in one place for good. Any other value is watched from its definition to its death, and its place is
//! noted between instructions.

use limpid_ir::{Inst, Scope, Span};
use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;
use limpid_object::{DbgValueLoc, VariableLocation};

use crate::class::{Class, Kind};
use crate::values::{ValueMap, keeps_home};

/// More values than this at once go unreported, so that watching stays linear.
const MAX_WATCHED: usize = 64;

#[derive(Clone, Copy)]
struct Watched {
    value: Inst,
    /// In [`DebugValues::named`].
    records: Span,
    place: DbgValueLoc,
    since: u32,
}

#[derive(Default)]
pub struct DebugValues {
    /// Each value that may move, with a record that names it. Sorted.
    named: Vec<(Inst, u32)>,
    live: Vec<Watched>,
    /// Where the current instruction's code starts.
    started: u32,
}

impl DebugValues {
    /// A walk that stopped early has left its values here.
    pub fn clear(&mut self) {
        self.named.clear();
        self.live.clear();
    }
}

/// What is watched, together with what there is to see.
pub struct Tracker<'a> {
    pub state: &'a mut DebugValues,
    pub scope: Scope<'a>,
    pub values: &'a ValueMap,
    pub code: &'a mut CodeBuffer,
    pub dwarf_number: fn(PhysReg) -> u16,
}

impl Tracker<'_> {
    /// Comes after the arguments have been received.
    pub fn start(&mut self) {
        let debug = &self.scope.function.debug;
        for (record, data) in (0..).zip(&debug.records) {
            let Some(inst) = debug.values_of(data).first().and_then(|value| value.as_inst()) else { continue };
            if let Some(offset) = self.values[inst].frame_address() {
                let place = DbgValueLoc::Frame(offset);
                self.code.code.variables.push(VariableLocation { record, start: 0, end: u32::MAX, place });
            } else {
                self.state.named.push((inst, record));
            }
        }
        self.state.named.sort_unstable();
        self.scope.function.args().for_each(|argument| self.watch(argument));
        self.state.started = self.code.offset();
    }

    fn place_of(&self, inst: Inst) -> Option<DbgValueLoc> {
        let value = &self.values[inst];
        let is_live = value.is_live();
        if value.frame_address().is_some() {
            Some(DbgValueLoc::Frame(value.home()))
        } else if value.is_in_home() && (is_live || keeps_home(self.scope, inst)) {
            Some(DbgValueLoc::InFrame(value.home()))
        } else {
            value.register().filter(|_| is_live).map(|register| DbgValueLoc::Register((self.dwarf_number)(register)))
        }
    }

    fn watch(&mut self, value: Inst) {
        let DebugValues { named, live, .. } = &self.state;
        let start = named.partition_point(|entry| entry.0 < value);
        let len = named[start..].iter().take_while(|entry| entry.0 == value).count() as u32;
        if let Some(place) = (len != 0 && live.len() < MAX_WATCHED).then(|| self.place_of(value)).flatten() {
            let records = Span { start: start as u32, len };
            let since = self.code.offset();
            self.state.live.push(Watched { value, records, place, since });
        }
    }

    /// Notes what has moved since the last update, and starts to watch what was just `defined`.
    #[inline]
    pub fn update(&mut self, defined: Option<Inst>) {
        if !self.state.named.is_empty() {
            self.note_moves();
            defined.into_iter().for_each(|inst| self.watch(inst));
            self.state.started = self.code.offset();
        }
    }

    /// A value that is stored ahead of a call must be found there while the call runs.
    #[inline]
    pub fn note_stored(&mut self, inst: Inst, home: i32) {
        if let Some(index) = self.state.live.iter().position(|watched| watched.value == inst) {
            self.note_move(index, Some(DbgValueLoc::InFrame(home)));
        }
    }

    fn note_moves(&mut self) {
        for index in (0..self.state.live.len()).rev() {
            self.note_move(index, self.place_of(self.state.live[index].value));
        }
    }

    fn note_move(&mut self, index: usize, place: Option<DbgValueLoc>) {
        let watched = self.state.live[index];
        let now = self.code.offset();
        if place == Some(watched.place) {
            return;
        }
        // A scalar's slot is not reused before the instruction ends. Anything else may change at its first byte.
        let is_scalar = Class::of(self.scope.types(), self.scope.function[watched.value].ty).kind != Kind::Memory;
        let lasts = is_scalar && !matches!(watched.place, DbgValueLoc::Register(_));
        self.report(watched, if lasts { now } else { now.min(self.state.started + 1) });
        match place {
            Some(place) => self.state.live[index] = Watched { place, since: now, ..watched },
            None => _ = self.state.live.swap_remove(index),
        }
    }

    fn report(&mut self, Watched { records, place, since: start, .. }: Watched, end: u32) {
        let records = self.state.named[records.range()].iter().filter(|_| start < end);
        self.code.code.variables.extend(records.map(|&(_, record)| VariableLocation { record, start, end, place }));
    }

    pub fn finish(&mut self) {
        while let Some(watched) = self.state.live.pop() {
            self.report(watched, self.code.offset());
        }
    }
}
