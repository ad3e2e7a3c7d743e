//! Source locations and debug records of a body that is being changed.
//!
//! A record stands before an instruction, and moves on to the next if that is erased or moved. Its values are weak
//! uses: they follow `replace_all_uses`, but keep nothing alive and are in no use list, so `-g` cannot change the code.
//! One whose value is gone, or no longer dominates it, says "optimized out" once the body is stored.

use limpid_ir::metadata::{DebugLoc, DebugRecord, Field, Metadata, NewNode, NodeKind, Operand, operations};
use limpid_ir::{Inst, Md, Span, Value};
use smallvec::SmallVec;

use super::uses::NONE;

/// An interned source location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loc(u32);

impl Loc {
    pub const NONE: Loc = Loc(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

#[derive(Clone, Copy)]
struct Links {
    /// The records before the instruction.
    first: u32,
    last: u32,
    /// Its newest weak use.
    weak_use: u32,
}

const UNLINKED: Links = Links { first: NONE, last: NONE, weak_use: NONE };

#[derive(Default)]
pub struct DebugInfo {
    locations: Vec<DebugLoc>,
    /// Each with the next before the same instruction. `before` may be an erased instruction that led to that one.
    records: Vec<(DebugRecord, u32)>,
    values: Vec<Value>,
    /// By value: its record and the next weak use. A list may hold slots that have since been given other values.
    weak_uses: Vec<(RecordId, u32)>,
    /// By instruction, and only as long as needed.
    links: Vec<Links>,
}

impl DebugInfo {
    pub(super) fn clear(&mut self) {
        self.locations.clear();
        self.records.clear();
        self.values.clear();
        self.weak_uses.clear();
        self.links.clear();
    }

    #[inline]
    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    #[inline]
    pub fn add_location(&mut self, location: DebugLoc) -> Loc {
        if self.locations.last() != Some(&location) {
            self.locations.push(location);
        }
        Loc(self.locations.len() as u32)
    }

    #[inline]
    pub fn location(&self, loc: Loc) -> Option<DebugLoc> {
        self.locations.get((loc.0 as usize).wrapping_sub(1)).copied()
    }

    /// Line 0 in the same scope: for code that no longer runs just when its line does.
    pub fn without_line(&mut self, loc: Loc) -> Loc {
        self.location(loc).map_or(loc, |location| self.add_location(DebugLoc { line: 0, column: 0, ..location }))
    }

    /// The location of an instruction that stands for two.
    pub fn merged(&mut self, first: Loc, second: Loc) -> Loc {
        let place = |loc| self.location(loc).map(|location| (location.line, location.scope, location.inlined_at));
        if place(first) == place(second) { first } else { self.without_line(first) }
    }

    fn links(&self, inst: Inst) -> Links {
        self.links.get(inst.0 as usize).copied().unwrap_or(UNLINKED)
    }

    fn links_mut(&mut self, inst: Inst) -> &mut Links {
        if self.links.len() <= inst.0 as usize {
            self.links.resize(inst.0 as usize + 1, UNLINKED);
        }
        &mut self.links[inst.0 as usize]
    }

    /// Adds a record just before `before`, after those that stand there.
    pub fn add_record(&mut self, before: Inst, record: DebugRecord, values: &[Value]) -> RecordId {
        let id = self.new_record(before, record, values);
        let links = self.links_mut(before);
        let last = std::mem::replace(&mut links.last, id.0);
        if last == NONE {
            links.first = id.0;
        } else {
            self.records[last as usize].1 = id.0;
        }
        id
    }

    /// Adds a record ahead of all that stand before `before`.
    pub fn add_record_first(&mut self, before: Inst, record: DebugRecord, values: &[Value]) {
        let id = self.new_record(before, record, values);
        self.prepend(before, id.0, id.0);
    }

    fn new_record(&mut self, before: Inst, record: DebugRecord, values: &[Value]) -> RecordId {
        let id = RecordId(self.records.len() as u32);
        let span = Span::push(&mut self.values, values);
        self.records.push((DebugRecord { before, values: span, ..record }, NONE));
        for (slot, value) in span.range().zip(values) {
            let next = value.as_inst().map(|inst| std::mem::replace(&mut self.links_mut(inst).weak_use, slot as u32));
            self.weak_uses.push((id, next.unwrap_or(NONE)));
        }
        id
    }

    fn prepend(&mut self, inst: Inst, first: u32, last: u32) {
        let links = self.links_mut(inst);
        let next = std::mem::replace(&mut links.first, first);
        if next == NONE {
            links.last = last;
        }
        self.records[last as usize].1 = next;
    }

    pub fn record(&self, id: RecordId) -> &DebugRecord {
        &self.records[id.0 as usize].0
    }

    pub fn values(&self, id: RecordId) -> &[Value] {
        &self.values[self.record(id).values.range()]
    }

    pub fn records_before(&self, inst: Inst) -> impl Iterator<Item = RecordId> {
        let id = |index: u32| (index != NONE).then_some(RecordId(index));
        std::iter::successors(id(self.links(inst).first), move |known| id(self.records[known.0 as usize].1))
    }

    /// The records that name `inst`.
    pub fn users(&self, inst: Inst) -> SmallVec<[RecordId; 4]> {
        self.weak_slots(inst).map(|slot| self.weak_uses[slot].0).collect()
    }

    #[inline]
    pub fn has_users(&self, inst: Inst) -> bool {
        self.links(inst).weak_use != NONE
    }

    fn weak_slots(&self, inst: Inst) -> impl Iterator<Item = usize> {
        let slot = |index: u32| (index != NONE).then_some(index as usize);
        let all = std::iter::successors(slot(self.links(inst).weak_use), move |&known| slot(self.weak_uses[known].1));
        all.filter(move |&slot| self.values[slot] == inst.into())
    }

    /// Makes a record say "optimized out".
    pub fn forget(&mut self, id: RecordId) {
        let span = self.record(id).values;
        self.values[span.range()].fill(Self::GONE);
    }

    /// Makes the variables that `inst` holds, or that live where it points, "optimized out".
    pub fn forget_users(&mut self, inst: Inst) {
        self.users(inst).into_iter().for_each(|id| self.forget(id));
    }

    /// What a forgotten record holds.
    pub const GONE: Value = Value::index(0);

    pub(super) fn set_expression(&mut self, id: RecordId, expression: Md) {
        self.records[id.0 as usize].0.expression = expression.into();
    }

    pub(super) fn set_anchor(&mut self, id: RecordId, before: Inst) {
        self.records[id.0 as usize].0.before = before;
    }

    /// Makes the records that name `old` name `new`.
    pub fn replace(&mut self, old: Inst, new: Value) {
        if !self.has_users(old) {
            return;
        }
        let mut slot = std::mem::replace(&mut self.links_mut(old).weak_use, NONE);
        while let Some(&(_, next)) = self.weak_uses.get(slot as usize) {
            if self.values[slot as usize] == old.into() {
                self.values[slot as usize] = new;
                if let Some(new) = new.as_inst() {
                    self.weak_uses[slot as usize].1 = std::mem::replace(&mut self.links_mut(new).weak_use, slot);
                }
            }
            slot = next;
        }
    }

    /// Hands the records before `from`, which is being erased, to `to`, ahead of its own.
    #[inline]
    pub(super) fn bequeath(&mut self, from: Inst, to: Inst) {
        let Links { first, last, weak_use } = self.links(from);
        if first != NONE {
            *self.links_mut(from) = Links { weak_use, ..UNLINKED };
            self.prepend(to, first, last);
        }
    }

    /// Moves the records before `from` to `to`, ahead of its own.
    pub fn move_records(&mut self, from: Inst, to: Inst) {
        let mut index = self.links(from).first;
        while let Some((record, next)) = self.records.get_mut(index as usize) {
            record.before = to;
            index = *next;
        }
        self.bequeath(from, to);
    }

    /// As [`move_records`](Self::move_records), for where only some paths had those values: they are forgotten.
    pub fn move_records_as_unknown(&mut self, from: Inst, to: Inst) {
        let records: SmallVec<[RecordId; 8]> = self.records_before(from).collect();
        for id in records {
            if self.record(id).kind == limpid_ir::metadata::RecordKind::Value {
                self.forget(id);
            }
        }
        self.move_records(from, to);
    }
}

/// A `DIExpression`, taken apart.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub operations: SmallVec<[u64; 8]>,
    pub is_stack_value: bool,
    /// The offset and size, in bits, of the part of the variable that it describes.
    pub fragment: Option<(u64, u64)>,
}

impl Expression {
    pub const DEREF: u64 = 0x06;
    pub const CONSTU: u64 = 0x10;
    pub const MINUS: u64 = 0x1c;
    pub const PLUS_UCONST: u64 = 0x23;
    const STACK_VALUE: u64 = 0x9f;

    /// `None` if it has an operation that the optimizer does not know.
    pub fn of(metadata: &Metadata, record: &DebugRecord) -> Option<Expression> {
        let mut words = metadata.node(record.expression.expand()?).operands().map(Operand::as_int);
        let mut expression = Expression::default();
        while let Some(word) = words.next() {
            match word? {
                operations::FRAGMENT => expression.fragment = Some((words.next()??, words.next()??)),
                Self::STACK_VALUE => expression.is_stack_value = true,
                word @ (Self::CONSTU | Self::PLUS_UCONST) => expression.operations.extend([word, words.next()??]),
                word @ (Self::DEREF | Self::MINUS) => expression.operations.push(word),
                _ => return None,
            }
        }
        (!record.is_list).then_some(expression)
    }

    /// Adds `offset` to the value before all else.
    pub fn prepend_offset(&mut self, offset: i64) {
        match (&mut self.operations[..], offset) {
            (_, 0) => {}
            ([Self::PLUS_UCONST, known, ..], 1..) => *known = known.wrapping_add(offset as u64),
            (_, 1..) => self.operations.insert_from_slice(0, &[Self::PLUS_UCONST, offset as u64]),
            _ => self.operations.insert_from_slice(0, &[Self::CONSTU, offset.unsigned_abs(), Self::MINUS]),
        }
    }

    pub fn intern(&self, metadata: &Metadata) -> Md {
        let stack_value = self.is_stack_value.then_some(Self::STACK_VALUE);
        let fragment = self.fragment.into_iter().flat_map(|(offset, size)| [operations::FRAGMENT, offset, size]);
        let words = self.operations.iter().copied().chain(stack_value).chain(fragment);
        let operands: SmallVec<[Operand; 8]> = words.map(Operand::Int).collect();
        metadata.intern(NewNode::Operands { kind: NodeKind::Expression, distinct: false, operands: &operands })
    }
}

/// The size of a `DILocalVariable`, in bits.
pub fn variable_bits(metadata: &Metadata, variable: Md) -> Option<u64> {
    const MOST_TYPEDEFS: usize = 32;
    let types = std::iter::successors(metadata.node(variable).node(Field::Type), |ty| ty.node(Field::BaseType));
    types.take(MOST_TYPEDEFS).map(|ty| ty.int(Field::Size)).find(|&size| size != 0)
}
