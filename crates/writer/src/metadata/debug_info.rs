//! The records of debug-info nodes. Most fields go where the schema says; the rest are placed here.

use super::{MetadataTable, has_computed_size};
use crate::fields::{active_words, rotate};
use limpid_ir::metadata::{Field, FieldType, Node, NodeKind, Operand};
use limpid_reader::format::VERSIONED_LANGUAGE;

/// LLVM 22 refuses a longer record. The schema's further fields are those of LLVM 23.
const BASIC_TYPE_OPERANDS: usize = 9;

/// The bits above `distinct` in a record's first operand. Most say which of LLVM's past layouts it has.
fn head_bits(node: Node, sizes_are_nodes: bool) -> u64 {
    match node.kind() {
        NodeKind::Expression | NodeKind::Subprogram => 3,
        NodeKind::Subrange | NodeKind::GlobalVariable => 2,
        NodeKind::SubroutineType | NodeKind::LocalVariable => 1,
        NodeKind::CompositeType => 1 | u64::from(sizes_are_nodes) << 1,
        NodeKind::Enumerator => 2 | node.int(Field::IsUnsigned),
        NodeKind::Namespace => node.int(Field::ExportSymbols),
        NodeKind::Label => node.int(Field::IsArtificial),
        _ => sizes_are_nodes.into(),
    }
}

#[inline]
fn put(record: &mut Vec<u64>, position: usize, value: u64) {
    if record.len() <= position {
        record.resize(position + 1, 0);
    }
    record[position] = value;
}

impl MetadataTable<'_> {
    pub(super) fn debug_record(&self, node: Node, record: &mut Vec<u64>) {
        let sizes_are_nodes = has_computed_size(node);
        record.push(head_bits(node, sizes_are_nodes) << 1 | u64::from(node.is_distinct()));
        for (spec, operand) in node.kind().fields().iter().zip(node.operands()).filter(|field| field.0.position != 0) {
            let is_node = spec.ty == FieldType::Bound || spec.ty == FieldType::Size && sizes_are_nodes;
            let value = match operand {
                Operand::Int(value) if !is_node => value,
                _ => self.reference(operand),
            };
            put(record, spec.position.into(), value);
        }
        self.irregular_fields(node, record);
    }

    fn irregular_fields(&self, node: Node, record: &mut Vec<u64>) {
        let optional = |field| node.get(field).as_int();
        match node.kind() {
            NodeKind::Expression => record.extend(node.operands().filter_map(Operand::as_int)),
            NodeKind::Location => put(record, 3, self.reference(node.get(Field::Scope)).wrapping_sub(1)),
            NodeKind::Generic => {
                let operands = node.node(Field::Operands).into_iter().flat_map(Node::operands);
                record.extend(operands.map(|operand| self.reference(operand)));
            }
            NodeKind::Enumerator => {
                let words = [node.int(Field::Value), node.int(Field::HighBits)];
                let extension = if node.int(Field::IsUnsigned) == 0 { (words[0] as i64 >> 63) as u64 } else { 0 };
                let words = if words[1] == extension { &words[..1] } else { &words };
                put(record, 1, 64 * words.len() as u64);
                record.extend(active_words(words));
            }
            NodeKind::BasicType => record.truncate(BASIC_TYPE_OPERANDS),
            NodeKind::FixedPointType => {
                // Each is a count of words above a width, and the words.
                for field in [Field::Numerator, Field::Denominator] {
                    record.extend([1 << 32 | 64, rotate(node.int(field) as i64)]);
                }
            }
            NodeKind::DerivedType => {
                put(record, 12, optional(Field::DwarfAddressSpace).map_or(0, |space| space + 1));
                // No pointer authentication. LLVM reads the annotations only if this follows them.
                put(record, 14, 0);
            }
            NodeKind::CompositeType => put(record, 24, optional(Field::EnumKind).unwrap_or(u32::MAX.into())),
            NodeKind::CompileUnit => match node.int(Field::SourceLanguageName) {
                0 => put(record, 1, node.int(Field::Language)),
                name => put(record, 1, name | VERSIONED_LANGUAGE),
            },
            NodeKind::Label => put(record, 6, optional(Field::CoroSuspendIdx).unwrap_or(u64::MAX)),
            _ => {}
        }
    }
}
