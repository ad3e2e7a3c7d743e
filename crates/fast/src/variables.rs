//! Reports where the values that debug records name are. It only looks, so debug info cannot change the code.
//!
//! An alloca is in one place for good. Any other value is watched from its definition to its death, and its place is
//! noted between instructions.

use super::values::Flags;
use super::{FastTarget, Kind, Selector};
use limpid_ir::{Inst, Opcode, Span};
use limpid_object::{Place, VariableLocation};

/// More values than this at once go unreported, so that watching stays linear.
const MAX_WATCHED: usize = 64;

#[derive(Clone, Copy)]
struct Watched {
    value: Inst,
    /// In [`Watch::named`].
    records: Span,
    place: Place,
    since: u32,
}

#[derive(Default)]
pub(super) struct Watch {
    /// Each value that may move, with a record that names it. Sorted.
    named: Vec<(Inst, u32)>,
    live: Vec<Watched>,
    /// Where the current instruction's code starts.
    started: u32,
}

impl Watch {
    /// A walk that stopped early has left its values here.
    pub fn clear(&mut self) {
        self.named.clear();
        self.live.clear();
    }
}

impl<T: FastTarget> Selector<'_, T> {
    /// Whether the value's home stays its own after its death. Such values are few, and are often the addresses of
    /// variables, which a debugger should show to the end of their scopes.
    #[inline]
    pub(super) fn keeps_home(&self, inst: Inst) -> bool {
        let data = &self.scope.function[inst];
        matches!(data.opcode, Opcode::Argument | Opcode::Alloca) && self.class(data.ty).kind == Kind::Int
    }

    /// Comes after the arguments have been received.
    pub(super) fn start_watching(&mut self) {
        let (debug, state) = (&self.scope.function.debug, &mut *self.state);
        for (record, data) in (0..).zip(&debug.records) {
            let Some(inst) = debug.values_of(data).first().and_then(|value| value.as_inst()) else { continue };
            let value = &state.values[inst.0 as usize];
            if value.flags.contains(Flags::FRAME_ADDRESS) {
                let place = Place::Frame(value.home);
                self.code.code.variables.push(VariableLocation { record, start: 0, end: u32::MAX, place });
            } else {
                state.watch.named.push((inst, record));
            }
        }
        state.watch.named.sort_unstable();
        self.scope.function.args().for_each(|argument| self.watch(argument));
        self.state.watch.started = self.code.offset();
    }

    fn place_of(&self, inst: Inst) -> Option<Place> {
        let value = &self.state.values[inst.0 as usize];
        let is_live = match value.flags.contains(Flags::NON_LOCAL) {
            true => value.register.is_some() || value.flags.contains(Flags::OWNS_HOME),
            false => value.uses != 0,
        };
        if value.flags.contains(Flags::FRAME_ADDRESS) {
            Some(Place::Frame(value.home))
        } else if value.flags.contains(Flags::IN_HOME) && (is_live || self.keeps_home(inst)) {
            Some(Place::InFrame(value.home))
        } else {
            value.register.filter(|_| is_live).map(|register| Place::Register(T::dwarf_number(register)))
        }
    }

    fn watch(&mut self, value: Inst) {
        let Watch { named, live, .. } = &self.state.watch;
        let start = named.partition_point(|entry| entry.0 < value);
        let len = named[start..].iter().take_while(|entry| entry.0 == value).count() as u32;
        if let Some(place) = (len != 0 && live.len() < MAX_WATCHED).then(|| self.place_of(value)).flatten() {
            let (records, since) = (Span { start: start as u32, len }, self.code.offset());
            self.state.watch.live.push(Watched { value, records, place, since });
        }
    }

    /// Notes what has moved since the last look, and starts to watch what was just `defined`.
    #[inline]
    pub(super) fn look(&mut self, defined: Option<Inst>) {
        if !self.state.watch.named.is_empty() {
            self.note_moves();
            defined.into_iter().for_each(|inst| self.watch(inst));
            self.state.watch.started = self.code.offset();
        }
    }

    /// A value that is stored ahead of a call must be found there while the call runs.
    #[inline]
    pub(super) fn note_stored(&mut self, inst: Inst, home: i32) {
        if let Some(index) = self.state.watch.live.iter().position(|watched| watched.value == inst) {
            self.note_move(index, Some(Place::InFrame(home)));
        }
    }

    fn note_moves(&mut self) {
        for index in (0..self.state.watch.live.len()).rev() {
            self.note_move(index, self.place_of(self.state.watch.live[index].value));
        }
    }

    fn note_move(&mut self, index: usize, place: Option<Place>) {
        let (watched, now) = (self.state.watch.live[index], self.code.offset());
        if place == Some(watched.place) {
            return;
        }
        // A scalar's slot is not reused before the instruction ends. Anything else may change at its first byte.
        let is_scalar = self.class_of(watched.value.into()).kind != Kind::Memory;
        let lasts = is_scalar && !matches!(watched.place, Place::Register(_));
        self.report(watched, if lasts { now } else { now.min(self.state.watch.started + 1) });
        match place {
            Some(place) => self.state.watch.live[index] = Watched { place, since: now, ..watched },
            None => _ = self.state.watch.live.swap_remove(index),
        }
    }

    fn report(&mut self, Watched { records, place, since: start, .. }: Watched, end: u32) {
        let records = self.state.watch.named[records.range()].iter().filter(|_| start < end);
        self.code.code.variables.extend(records.map(|&(_, record)| VariableLocation { record, start, end, place }));
    }

    pub(super) fn stop_watching(&mut self) {
        while let Some(watched) = self.state.watch.live.pop() {
            self.report(watched, self.code.offset());
        }
    }
}
