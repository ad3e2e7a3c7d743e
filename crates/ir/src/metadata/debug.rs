//! A function's source locations and debug records.

use super::{Field, Node, NodeKind};
use crate::{Inst, Md, Span, Value};
use cranelift_entity::packed_option::PackedOption;

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugLoc {
    pub line: u32,
    pub column: u32,
    pub scope: Md,
    /// The `DILocation` of the call that this code was inlined into.
    pub inlined_at: PackedOption<Md>,
}

impl DebugLoc {
    /// What a `DILocation` says; `None` for any other node.
    #[inline]
    pub fn of(node: Node<'_>) -> Option<DebugLoc> {
        (node.kind() == NodeKind::Location).then_some(())?;
        Some(DebugLoc {
            line: node.int(Field::Line) as u32,
            column: node.int(Field::Column) as u32,
            scope: node.get(Field::Scope).as_node()?,
            inlined_at: node.get(Field::InlinedAt).as_node().into(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// `#dbg_declare`: the value is the variable's address, for all of its scope.
    Declare,
    /// `#dbg_declare_value`: the value is the variable's, for all of its scope.
    DeclareValue,
    /// `#dbg_value`: the variable has this value from here on.
    Value,
    /// `#dbg_label`.
    Label,
}

/// A debug record, or the call of an `llvm.dbg.*` intrinsic that older IR has in its place.
#[derive(Clone, Copy, Debug)]
pub struct DebugRecord {
    /// The instruction that it stands before.
    pub before: Inst,
    pub kind: RecordKind,
    /// Whether the values are a `!DIArgList(…)`. Otherwise there is one, or none for `!{}`.
    pub is_list: bool,
    pub location: DebugLoc,
    /// A `DILocalVariable` or a `DILabel`.
    pub variable: Md,
    /// A `DIExpression`. A label has none.
    pub expression: PackedOption<Md>,
    /// In [`FunctionDebug::values`]. These are not uses.
    pub values: Span,
}

/// What a `#dbg_assign` says beyond the `#dbg_value` that it is first read as.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// In [`FunctionDebug::records`].
    pub record: u32,
    /// The `DIAssignID` that it shares with its store.
    pub id: Md,
    /// In [`FunctionDebug::values`].
    pub address: u32,
    /// The `DIExpression` of the address.
    pub expression: Md,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionDebug {
    /// Only readers see any: they make plain records of them.
    pub assignments: Vec<Assignment>,
    /// Sorted by instruction.
    pub records: Vec<DebugRecord>,
    pub values: Vec<Value>,
    /// By instruction: one more than an index into `locations`, or zero. Shorter than the function if the rest are.
    location_of: Vec<u32>,
    locations: Vec<DebugLoc>,
}

impl FunctionDebug {
    #[inline]
    pub fn clear(&mut self) {
        self.assignments.clear();
        self.records.clear();
        self.values.clear();
        self.location_of.clear();
        self.locations.clear();
    }

    #[inline]
    pub fn location(&self, inst: Inst) -> Option<DebugLoc> {
        self.locations.get((*self.location_of.get(inst.0 as usize)? as usize).wrapping_sub(1)).copied()
    }

    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: DebugLoc) {
        self.locations.push(location);
        self.repeat_location(inst);
    }

    /// Gives `inst` the location that was set last.
    #[inline]
    pub fn repeat_location(&mut self, inst: Inst) {
        let (index, latest) = (inst.0 as usize, self.locations.len() as u32);
        if let Some(entry) = self.location_of.get_mut(index) {
            *entry = latest;
        } else {
            if self.location_of.len() < index {
                self.location_of.resize(index, 0);
            }
            self.location_of.push(latest);
        }
    }

    /// The records that stand before `inst`.
    pub fn records_before(&self, inst: Inst) -> &[DebugRecord] {
        let rest = &self.records[self.records.partition_point(|record| record.before < inst)..];
        &rest[..rest.iter().take_while(|record| record.before == inst).count()]
    }

    pub fn values_of(&self, record: &DebugRecord) -> &[Value] {
        &self.values[record.values.range()]
    }
}
