//! Metadata and debug records.

use limpid_ir::metadata::{
    Field, FieldSpec, FieldType, NodeKind, RecordKind, operation_arity, operation_name, operations, subprogram_flags,
};

use super::Printer;
use crate::ir::metadata::{Operand, Storage};
use crate::ir::{Md, Record, Value};

impl Printer {
    /// Each attachment after `before`.
    pub fn attachments(&mut self, before: &str, owner: Value) {
        for (kind, node) in owner.all_attachments() {
            self.put(before);
            self.writer.metadata_name(&owner.context().metadata_kind_name(kind));
            self.put(" ");
            self.metadata(Some(node));
        }
    }

    pub fn record(&mut self, record: Record) {
        let it = record.fields();
        let open = match it.kind {
            RecordKind::Label => return self.list("#dbg_label(", [it.variable, it.location], ")", Self::metadata),
            RecordKind::Declare => "#dbg_declare(",
            RecordKind::DeclareValue => "#dbg_declare_value(",
            RecordKind::Value => "#dbg_value(",
        };
        self.list(open, [it.values, it.variable, it.expression, it.location], ")", Self::metadata);
    }

    /// A use of a node, a string or a value.
    pub fn metadata(&mut self, node: Option<Md>) {
        let Some(node) = node else { return self.put("null") };
        match node.kind {
            NodeKind::String => self.list("!", [&*node.text], "", Self::string),
            NodeKind::Value if node.value().is_none() => self.put("!{}"),
            NodeKind::Value => self.typed(node.value()),
            NodeKind::ArgList => self.list("!DIArgList(", node.references(), ")", Self::metadata),
            NodeKind::Expression => self.dwarf_expression(node),
            kind => match self.slots.node(node) {
                Some(number) => put!(self, "!{number}"),
                None if kind == NodeKind::Location => self.definition(node),
                None => put!(self, "<{:p}>", node.0),
            },
        }
    }

    /// A use, and the definition if it is of a node.
    pub fn metadata_alone(&mut self, node: Md) {
        self.metadata(Some(node));
        if node.is_node() && node.kind != NodeKind::Expression {
            self.put(" = ");
            self.definition(node);
        }
    }

    fn number(&mut self, ty: FieldType, value: u64) {
        let _infallible = ty.write(&mut self.writer.out, value);
    }

    fn dwarf_expression(&mut self, node: Md) {
        let (mut operation, mut arguments_left) = (0, 0);
        self.list("!DIExpression(", node.operands(), ")", |printer, operand| {
            let Operand::Int(value) = operand else { return };
            if arguments_left > 0 {
                arguments_left -= 1;
                let is_encoding = operation == operations::CONVERT && arguments_left == 0;
                return printer.number(if is_encoding { FieldType::Encoding } else { FieldType::Unsigned }, value);
            }
            operation = value;
            arguments_left = operation_arity(value);
            match operation_name(value) {
                Some(name) => printer.put(name),
                None => put!(printer, "{value}"),
            }
        });
    }

    fn definition(&mut self, node: Md) {
        self.put(match node.storage() {
            Storage::Uniqued => "!",
            Storage::Distinct => "distinct !",
            Storage::Temporary => "<temporary!> !",
        });
        if node.kind == NodeKind::Tuple {
            return self.list("{", node.references(), "}", Self::metadata);
        }
        self.put(node.kind.name());
        let fields =
            node.kind.fields().iter().zip(node.operands()).filter(|&(spec, operand)| is_printed(node, spec, operand));
        self.list("(", fields, ")", |printer, (spec, operand)| {
            put!(printer, "{}: ", spec.field.name());
            match (spec.ty, operand) {
                (FieldType::String, _) => printer.string(node.string(spec.field).map_or(&[], |text| text)),
                (FieldType::Operands, Operand::Node(list)) => printer.list("{", list.references(), "}", Self::metadata),
                (FieldType::Enumerator, Operand::Int(low)) => {
                    let value = u128::from(low) | u128::from(node.int(Field::HighBits)) << 64;
                    if node.int(Field::IsUnsigned) == 0 {
                        put!(printer, "{}", value as i128)
                    } else {
                        put!(printer, "{value}")
                    }
                }
                (ty, Operand::Int(value)) => printer.number(ty, value),
                _ => printer.metadata(operand.node()),
            }
        });
    }
}

fn is_printed(node: Md, spec: &FieldSpec, operand: Operand) -> bool {
    match (spec.field, spec.ty, operand) {
        (_, FieldType::Hidden, _) => false,
        (Field::Name | Field::Line | Field::File, ..) if matches!(node.kind, NodeKind::Module | NodeKind::Label) => {
            !matches!(operand, Operand::Null | Operand::Int(0))
        }
        _ if spec.always_printed => true,
        // A unit names its language in one of two ways, and must use one.
        (Field::Language, ..) => node.int(Field::SourceLanguageName) == 0,
        (Field::VirtualIndex, ..) if node.int(Field::SpFlags) & subprogram_flags::VIRTUALITY != 0 => true,
        (_, FieldType::Bound | FieldType::Optional | FieldType::EnumKind, Operand::Int(_)) => true,
        (_, _, Operand::Int(value)) => value != u64::from(spec.default),
        (field, FieldType::String, Operand::Node(text)) => field == Field::Source || !text.text.is_empty(),
        _ => operand != Operand::Null,
    }
}
