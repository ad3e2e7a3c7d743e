//! Metadata. A reference only numbers a node, and the definitions follow at the module's end, so nothing recurses.

use super::writer::{Printer, Writer};
use crate::Md;
use crate::metadata::{
    DebugLoc, Field, FieldSpec, FieldType, Node, NodeKind, Operand, operation_arity, operation_name, operations,
};

impl Writer {
    pub fn metadata_name(&mut self, name: &[u8]) {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte);
        let (first, rest) = name.split_at(name.len().min(1));
        self.put("!");
        self.escape(first, |byte| is_plain(byte) && !byte.is_ascii_digit());
        self.escape(rest, is_plain);
    }
}

impl Printer<'_> {
    /// Each attachment after `before`, in the order of their kinds' names.
    pub fn attachments(&mut self, before: &str, attachments: impl Iterator<Item = (u32, Md)>) {
        let metadata = &self.constants.module.metadata;
        let attachments = attachments.filter(|_| self.is_module).map(|(kind, node)| (metadata.kind_name(kind), node));
        let mut named: Vec<(&[u8], Md)> = attachments.collect();
        named.sort_by_key(|&(name, _)| name);
        for (name, node) in named {
            self.put(before);
            self.metadata_name(name);
            self.put(" ");
            self.metadata(node);
        }
    }

    pub fn location(&mut self, location: DebugLoc) {
        put!(self, "!DILocation(line: {}, column: {}, scope: ", location.line, location.column);
        self.metadata(location.scope);
        if let Some(call) = location.inlined_at.expand() {
            self.put(", inlinedAt: ");
            self.metadata(call);
        }
        self.put(")");
    }

    /// A use of a node, a string or a value.
    pub fn metadata(&mut self, id: Md) {
        let node = self.constants.module.metadata.node(id);
        if let Some(text) = node.as_string() {
            self.put("!");
            self.string(text);
        } else if let Some(constant) = node.as_value() {
            self.typed_value(constant.into());
        } else if node.kind() == NodeKind::Expression {
            self.dwarf_expression(node);
        } else if node.kind() == NodeKind::Tuple && node.operands().len() == 0 && !node.is_distinct() {
            self.put("!{}");
        } else {
            let number = self.nodes.number(id);
            put!(self, "!{number}");
        }
    }

    fn operand(&mut self, operand: Operand) {
        match operand {
            Operand::Null => self.put("null"),
            Operand::Int(value) => put!(self, "{value}"),
            Operand::Node(id) => self.metadata(id),
        }
    }

    fn elements(&mut self, node: Node<'_>) {
        self.put("{");
        for (index, operand) in node.operands().enumerate() {
            self.separate(index);
            self.operand(operand);
        }
        self.put("}");
    }

    fn dwarf_expression(&mut self, node: Node<'_>) {
        self.put("!DIExpression(");
        let (mut operation, mut arguments_left) = (0, 0);
        for (index, value) in node.operands().filter_map(Operand::as_int).enumerate() {
            self.separate(index);
            if arguments_left == 0 {
                operation = value;
                arguments_left = operation_arity(value);
                match operation_name(value) {
                    Some(name) => self.put(name),
                    None => put!(self, "{value}"),
                }
            } else {
                arguments_left -= 1;
                let is_encoding = operation == operations::CONVERT && arguments_left == 0;
                self.number(if is_encoding { FieldType::Encoding } else { FieldType::Unsigned }, value);
            }
        }
        self.put(")");
    }

    fn number(&mut self, ty: FieldType, value: u64) {
        let _infallible = ty.write(&mut self.out, value);
    }

    /// What follows `!N = `.
    pub fn node_definition(&mut self, node: Node<'_>) {
        self.put(if node.is_distinct() { "distinct !" } else { "!" });
        if node.kind().name().is_empty() {
            return self.elements(node);
        }
        put!(self, "{}(", node.kind().name());
        let fields = node.kind().fields().iter().zip(node.operands());
        for (index, (spec, operand)) in fields.filter(|&(spec, operand)| is_printed(node, spec, operand)).enumerate() {
            self.separate(index);
            put!(self, "{}: ", spec.field.name());
            match (spec.ty, operand) {
                (FieldType::String, _) => self.string(node.string(spec.field)),
                (FieldType::Operands, Operand::Node(list)) => self.elements(self.constants.module.metadata.node(list)),
                (FieldType::Enumerator, Operand::Int(low)) => {
                    let value = u128::from(low) | u128::from(node.int(Field::HighBits)) << 64;
                    if node.int(Field::IsUnsigned) == 0 {
                        put!(self, "{}", value as i128)
                    } else {
                        put!(self, "{value}")
                    }
                }
                (ty, Operand::Int(value)) => self.number(ty, value),
                _ => self.operand(operand),
            }
        }
        self.put(")");
    }
}

fn is_printed(node: Node<'_>, spec: &FieldSpec, operand: Operand) -> bool {
    let zero_counts = matches!(spec.ty, FieldType::Bound | FieldType::Optional | FieldType::EnumKind);
    match (spec.ty, operand) {
        (FieldType::Hidden, _) => false,
        _ if spec.always_printed => true,
        // A unit names its language in one of two ways, and must use one.
        _ if spec.field == Field::Language => node.int(Field::SourceLanguageName) == 0,
        (FieldType::String, _) => !node.string(spec.field).is_empty(),
        (_, Operand::Int(value)) => zero_counts || value != u64::from(spec.default),
        (_, operand) => operand != Operand::Null,
    }
}
