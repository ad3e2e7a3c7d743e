//! Debug records. Each stands before an instruction, or at the end of a block that has no terminator yet.

use std::cell::Cell;

use limpid_ir::metadata::{NodeKind, RecordKind};

use super::Md;
use crate::ir::{Handle, Value};

pub type Record = Handle<Cell<RecordFields>>;

#[derive(Clone, Copy)]
pub struct RecordFields {
    pub kind: RecordKind,
    /// A wrapped value, an argument list, or `!{}`. A label has none.
    pub values: Option<Md>,
    /// The variable or the label.
    pub variable: Option<Md>,
    pub expression: Option<Md>,
    pub location: Option<Md>,
    /// The instruction or block.
    pub holder: Value,
}

impl Record {
    /// Adds a record after the others of its holder.
    pub fn insert(fields: RecordFields) -> Record {
        let pool = &fields.holder.context().0.metadata.records;
        let record = pool.reuse().inspect(|old| old.set(fields)).unwrap_or_else(|| pool.add(fields.into()));
        fields.holder.extra_mut().records.push(record);
        fields.holder.touch();
        record
    }

    pub fn fields(self) -> RecordFields {
        let old = self.get();
        let [values, variable, expression, location] =
            [old.values, old.variable, old.expression, old.location].map(|node| node.map(Md::resolved));
        RecordFields { values, variable, expression, location, ..old }
    }

    /// The values that it describes.
    pub fn values(self) -> Vec<Option<Value>> {
        match self.fields().values {
            Some(list) if list.kind == NodeKind::ArgList => list.operands().map(|it| it.node()?.value()).collect(),
            single => single.and_then(Md::value).map(Some).into_iter().collect(),
        }
    }

    /// The record that is `distance` places after this one, before the same instruction.
    pub fn neighbor(self, distance: isize) -> Option<Record> {
        let records = &self.get().holder.extra()?.records;
        records.get(records.iter().position(|&each| each == self)?.checked_add_signed(distance)?).copied()
    }

    pub(in crate::ir) fn release(self) {
        self.get().holder.context().metadata.records.release(self);
    }
}

impl Value {
    #[inline]
    pub fn has_records(self) -> bool {
        self.extra().is_some_and(|extra| !extra.records.is_empty())
    }

    pub fn records(self) -> Vec<Record> {
        self.extra().map_or(Vec::new(), |extra| extra.records.clone())
    }

    /// They go before those that `holder` has.
    pub(in crate::ir) fn move_records_to(self, holder: Value) {
        let records = std::mem::take(&mut self.extra_mut().records);
        records.iter().for_each(|record| record.update(|fields| RecordFields { holder, ..fields }));
        holder.extra_mut().records.splice(..0, records);
    }

    pub(super) fn delete_records(self) {
        if self.has_records() {
            self.extra_mut().records.drain(..).for_each(Record::release);
        }
    }
}
