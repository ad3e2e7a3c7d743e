//! What a body holds beside its instructions: its own metadata, source locations, debug records, names and attachments.

use super::Body;
use crate::constants::Slot;
use crate::fields::node_code;
use crate::stream::{Block, BlockFormat};
use limpid_ir::metadata::{DebugLoc, DebugRecord, NodeKind, RecordKind};
use limpid_ir::{Const, Constant, Scope, Type, Value};
use limpid_reader::format::{function_code as code, metadata_code, small_code};

/// Metadata that the IR holds in a body, and not as a node of the store.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum OwnNode {
    /// The line, the column, and one more than the numbers of the scope and of the call that it was inlined at.
    Location([u64; 4]),
    Value(Type, u32),
    ArgList(Box<[u64]>),
    /// `!{}`, which stands for no value.
    Empty,
}

/// The values in an operand of type `metadata`: one, those of a `!DIArgList`, or none if it is a node of the store.
pub fn wrapped_values(scope: Scope, operand: Const) -> Vec<Value> {
    let wrapped = |&wrapper: &Const| match scope.constant(wrapper) {
        Constant::LocalMetadata(value) => Some(value),
        _ => None,
    };
    wrapped(&operand).into_iter().chain(scope.constant(operand).operands().iter().filter_map(wrapped)).collect()
}

impl Body<'_, '_> {
    /// A constant that only metadata names. If it cannot be written, the variable is optimized out.
    pub(super) fn described_constant(&mut self, constant: Const) -> Slot {
        let (constants, table) = (self.scope.constants(), &mut self.tables.constants);
        table.add(constants, constant).unwrap_or_else(|_| table.poison(constants.ty(constant)))
    }

    fn described_value(&mut self, value: Value) -> u32 {
        match value.as_const().map(|constant| self.described_constant(constant)) {
            Some(slot) => self.tables.constants.number(slot),
            None => self.number(value),
        }
    }

    fn own_node(&mut self, node: OwnNode) -> u64 {
        (self.tables.metadata.count() + self.own_nodes.number(node)).into()
    }

    fn value_node(&mut self, value: Value) -> u64 {
        let number = self.described_value(value);
        self.own_node(OwnNode::Value(self.scope.ty(value), number))
    }

    fn values_node(&mut self, values: &[Value], is_list: bool) -> u64 {
        match values {
            _ if is_list => {
                let members = values.iter().map(|&value| self.value_node(value)).collect();
                self.own_node(OwnNode::ArgList(members))
            }
            &[value, ..] => self.value_node(value),
            [] => self.own_node(OwnNode::Empty),
        }
    }

    /// The number, as metadata, of an operand of type `metadata`.
    pub(super) fn metadata_operand(&mut self, operand: Const) -> u64 {
        match self.scope.constant(operand) {
            Constant::Metadata(node) if self.tables.metadata.optional(node) != 0 => self.tables.metadata.number(node),
            other => self.values_node(&wrapped_values(self.scope, operand), matches!(other, Constant::Aggregate(_))),
        }
    }

    fn location_fields(&self, location: DebugLoc) -> [u64; 4] {
        let metadata = &self.tables.metadata;
        let inlined_at = location.inlined_at.expand().map_or(0, |call| metadata.optional(call));
        [location.line.into(), location.column.into(), metadata.optional(location.scope), inlined_at]
    }

    /// The distance to a record's value, if the record can name it without a node: only one that is already defined.
    fn bare_value(&mut self, record: &DebugRecord) -> Option<u64> {
        let (RecordKind::Value, false, &[value]) =
            (record.kind, record.is_list, self.scope.function.debug.values_of(record))
        else {
            return None;
        };
        let distance = self.number_after(record.before).checked_sub(self.described_value(value))?;
        (distance > 0).then_some(distance.into())
    }

    pub(super) fn write_own_metadata(&mut self, operands: &[Const], outer: &mut Block, format: &BlockFormat) {
        let debug = &self.scope.function.debug;
        self.own_nodes.truncate(0);
        self.debug_operands.clear();
        for record in &debug.records {
            let location = self.own_node(OwnNode::Location(self.location_fields(record.location)));
            let value = match self.bare_value(record) {
                Some(distance) => distance,
                None if record.kind == RecordKind::Label => 0,
                None => self.values_node(debug.values_of(record), record.is_list),
            };
            self.debug_operands.push([location, value]);
        }
        for &operand in operands {
            self.metadata_operand(operand);
        }
        if self.own_nodes.order.is_empty() {
            return;
        }
        let mut block = outer.enter(format);
        let location_code = node_code(NodeKind::Location);
        for node in &self.own_nodes.order {
            match *node {
                OwnNode::Location([line, column, scope, inlined_at]) => {
                    block.record(location_code, &[0, line, column, scope.wrapping_sub(1), inlined_at, 0, 0, 0]);
                }
                OwnNode::Value(ty, number) => {
                    block.record(metadata_code::VALUE, &[self.tables.types.number(ty), number.into()]);
                }
                OwnNode::ArgList(ref members) => block.record(node_code(NodeKind::ArgList), members),
                OwnNode::Empty => block.record(metadata_code::TUPLE, &[]),
            }
        }
        block.end();
    }

    pub(super) fn write_location(&self, location: DebugLoc, block: &mut Block) {
        let [line, column, scope, inlined_at] = self.location_fields(location);
        block.record(code::LOCATION, &[line, column, scope, inlined_at, 0, 0, 0]);
    }

    pub(super) fn write_debug_record(&mut self, record: &DebugRecord, [location, value]: [u64; 2], block: &mut Block) {
        let variable = self.tables.metadata.number(record.variable);
        let code = match record.kind {
            RecordKind::Label => return block.record(code::DEBUG_LABEL, &[location, variable]),
            RecordKind::Declare => code::DEBUG_DECLARE,
            RecordKind::DeclareValue => code::DEBUG_DECLARE_VALUE,
            RecordKind::Value if self.bare_value(record).is_some() => code::DEBUG_BARE_VALUE,
            RecordKind::Value => code::DEBUG_VALUE,
        };
        let expression = self.tables.metadata.number(record.expression.expect("only a label has no expression"));
        block.record(code, &[location, variable, expression, value]);
    }

    pub(super) fn write_names(&self, outer: &mut Block, format: &BlockFormat) {
        let function = self.scope.function;
        let values = function.inst_names.iter().zip(&function.insts).zip(self.numbers.iter());
        let values = values.filter(|((_, data), _)| data.ty != Type::VOID);
        let values = values.map(|((name, _), &number)| (small_code::VALUE_NAME, number, name));
        let blocks = function.block_names.iter().zip(function.blocks());
        let blocks = blocks.map(|(name, block)| (small_code::BLOCK_NAME, block.0, name));
        let mut names = values.chain(blocks).filter(|(_, _, name)| !name.is_empty()).peekable();
        if names.peek().is_some() {
            let mut block = outer.enter(format);
            names.for_each(|(code, number, name)| block.text(code, &[number.into()], &function.text[name.range()]));
            block.end();
        }
    }

    pub(super) fn write_attachments(&mut self, outer: &mut Block, format: &BlockFormat) {
        let function = self.scope.function;
        if function.own_attachments.is_empty() && function.attachments.is_empty() {
            return;
        }
        let mut block = outer.enter(format);
        if !function.own_attachments.is_empty() {
            self.record.clear();
            self.record
                .extend(function.own_attachments.iter().flat_map(|&(kind, node)| self.tables.attachment(kind, node)));
            block.record(small_code::ATTACHMENT, self.record);
        }
        for attachments in function.attachments.chunk_by(|first, second| first.inst == second.inst) {
            self.record.clear();
            self.record.push((attachments[0].inst.0 - function.arg_count).into());
            self.record.extend(attachments.iter().flat_map(|each| self.tables.attachment(each.kind, each.node)));
            block.record(small_code::ATTACHMENT, self.record);
        }
        block.end();
    }
}
