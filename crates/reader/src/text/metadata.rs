//! Metadata: strings, tuples, and the debug-info nodes that `ir`'s schema describes.

use limpid_ir::Md;
use limpid_ir::metadata::{
    Field, FieldSpec, FieldType, Metadata, NamedMetadata, NewNode, NodeKind, Operand, parse_expression_word,
    subprogram_flags,
};

use super::lexer::{Kind, Token};
use super::outline::NodeEntity;
use super::parser::{Parser, Result, Stage, fault};

/// Fields that LLVM has and our schema leaves out, since nothing that we write depends on them.
fn is_dropped_field(name: &[u8]) -> bool {
    name.starts_with(b"ptrAuth") || matches!(name, b"dialect" | b"property")
}

/// The fields that older text has in place of a subprogram's `spFlags`, with the bits that they set.
fn subprogram_bits(name: &[u8]) -> Option<u64> {
    match name {
        b"isLocal" => Some(subprogram_flags::LOCAL),
        b"isDefinition" => Some(subprogram_flags::DEFINITION),
        b"isOptimized" => Some(subprogram_flags::OPTIMIZED),
        b"virtuality" => Some(subprogram_flags::VIRTUALITY),
        _ => None,
    }
}

impl Stage<'_> {
    #[inline]
    pub fn metadata(&self) -> &Metadata {
        match self {
            Stage::Tables(metadata) => metadata,
            Stage::Body(metadata, _) => metadata,
        }
    }

    /// Adds a node, under the id `reserved` if it has one.
    fn add(&mut self, node: NewNode<'_>, reserved: Option<Md>) -> Md {
        match (self, reserved) {
            (Stage::Tables(metadata), Some(id)) => {
                metadata.define(id, node);
                id
            }
            (Stage::Tables(metadata), None) => metadata.push(node),
            (Stage::Body(metadata, _), _) => metadata.intern(node),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn named_metadata(&mut self) -> Result<()> {
        let name = self.take().unescaped().into();
        self.expect(b'=')?;
        self.expect(b'!')?;
        let mut nodes = Vec::new();
        self.list(b'{', b'}', |parser| parser.node().map(|node| nodes.push(node)))?;
        if let Stage::Tables(metadata) = &mut self.stage {
            metadata.named.push(NamedMetadata { name, nodes });
        }
        Ok(())
    }

    /// Defines the nodes that were reserved for `nodes`, in their order.
    pub fn numbered_nodes(&mut self, nodes: &[NodeEntity]) -> Result<()> {
        for (index, entity) in nodes.iter().enumerate() {
            self.seek(entity.range.start as usize);
            self.advance();
            self.expect(b'=')?;
            self.spelled_node(Some(Md(index as u32)))?;
            self.end_entity(entity.range.end as usize)?;
        }
        Ok(())
    }

    /// `!kind !node`, when the current token is the kind.
    #[inline]
    pub fn attachment(&mut self) -> Result<(u32, Md)> {
        let name = self.take();
        let kind = match name.text {
            b"dbg" => limpid_ir::metadata::kinds::DBG,
            text => *self.kind_cache.entry(text).or_insert_with(|| self.stage.metadata().kind(&name.unescaped())),
        };
        Ok((kind, self.node()?))
    }

    /// A numbered node, or one that is spelled in place.
    #[inline]
    pub fn node(&mut self) -> Result<Md> {
        if self.token.kind == Kind::MetaId {
            let token = self.take();
            return self.symbols.node(token.number).ok_or_else(|| self.undefined("metadata", &token));
        }
        if let Some(&(tuple, end)) = self.symbols.body_tuples.get(&self.token.offset) {
            self.jump(end);
            return Ok(tuple);
        }
        self.nested(|parser| parser.spelled_node(None))
    }

    /// Whether a node or a string is next, rather than a typed value.
    pub fn at_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::MetaId | Kind::MetaName | Kind::Punct(b'!')) || self.token.word() == b"distinct"
    }

    /// A node, a string or a constant.
    pub fn metadata(&mut self) -> Result<Md> {
        if self.at(b'!') && self.peek().kind == Kind::String {
            self.advance();
            let text = self.string()?;
            return Ok(self.stage.add(NewNode::String(&text), None));
        }
        if self.at_metadata() {
            return self.node();
        }
        let offset = self.token.offset;
        let constant = self.typed_constant()?;
        if constant.is_local() {
            return Err(fault(offset, "a node that holds a constant must be defined outside the function"));
        }
        Ok(self.stage.add(NewNode::Value(constant), None))
    }

    fn metadata_or_null(&mut self) -> Result<Operand> {
        if self.eat_word("null") { Ok(Operand::Null) } else { self.metadata().map(Operand::Node) }
    }

    fn spelled_node(&mut self, reserved: Option<Md>) -> Result<Md> {
        let distinct = self.eat_word("distinct");
        if self.eat(b'!') {
            return self.tuple(distinct, reserved);
        }
        let name = self.token;
        let kind =
            NodeKind::from_name(name.text).filter(|&kind| name.kind == Kind::MetaName && kind != NodeKind::ArgList);
        let kind = kind.ok_or_else(|| self.expected("a metadata node"))?;
        if !distinct && matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId) {
            return Err(fault(name.offset, "this node must be 'distinct'"));
        }
        self.advance();
        let start = self.node_operands.len();
        if kind == NodeKind::Expression {
            self.list(b'(', b')', |parser| {
                let value = parser.eat_keyword(parse_expression_word).map_or_else(|| parser.unsigned(), Ok)?;
                parser.node_operands.push(Operand::Int(value));
                Ok(())
            })?;
        } else {
            self.fields(kind, name.offset)?;
        }
        Ok(self.finish_node(kind, distinct, start, reserved))
    }

    fn tuple(&mut self, distinct: bool, reserved: Option<Md>) -> Result<Md> {
        let start = self.node_operands.len();
        self.list(b'{', b'}', |parser| parser.metadata_or_null().map(|operand| parser.node_operands.push(operand)))?;
        Ok(self.finish_node(NodeKind::Tuple, distinct, start, reserved))
    }

    fn finish_node(&mut self, kind: NodeKind, distinct: bool, start: usize, reserved: Option<Md>) -> Md {
        let id = self.stage.add(NewNode::Operands { kind, distinct, operands: &self.node_operands[start..] }, reserved);
        self.node_operands.truncate(start);
        id
    }

    /// Pushes one operand for each of the kind's fields.
    fn fields(&mut self, kind: NodeKind, offset: usize) -> Result<()> {
        let (specs, start) = (kind.fields(), self.node_operands.len());
        self.node_operands.extend(specs.iter().map(|spec| match spec.ty {
            FieldType::Node | FieldType::String | FieldType::Bound | FieldType::Optional | FieldType::Operands => {
                Operand::Null
            }
            FieldType::EnumKind => Operand::Null,
            _ => Operand::Int(spec.default.into()),
        }));
        let (mut seen, mut next, mut old_flags) = (0u64, 0, subprogram_flags::DEFINITION);
        self.list(b'(', b')', |parser| {
            let label = parser.field_label()?;
            // Fields nearly always come in the schema's order.
            let mut slots = (next..specs.len()).chain(0..next);
            let Some(slot) = slots.find(|&slot| specs[slot].field.name().as_bytes() == label.text) else {
                return parser.other_field(kind, &label, &mut old_flags);
            };
            if seen & 1 << slot != 0 {
                return Err(fault(label.offset, "this field is given twice"));
            }
            seen |= 1 << slot;
            next = slot + 1;
            parser.field(&specs[slot], start + slot)
        })?;
        let is_missing = |slot: usize| seen & 1 << slot == 0;
        if let Some(slot) = kind.slot(Field::SpFlags).filter(|&slot| is_missing(slot)) {
            self.node_operands[start + slot] = Operand::Int(old_flags);
        }
        match (0..specs.len()).find(|&slot| specs[slot].required && is_missing(slot)) {
            Some(slot) => Err(fault(offset, format_args!("the field '{}' is missing", specs[slot].field.name()))),
            None => Ok(()),
        }
    }

    fn field_label(&mut self) -> Result<Token<'a>> {
        let is_label = self.token.kind == Kind::Label && !self.token.text.is_empty();
        if is_label { Ok(self.take()) } else { Err(self.expected("the name of a field")) }
    }

    fn other_field(&mut self, kind: NodeKind, label: &Token<'_>, old_flags: &mut u64) -> Result<()> {
        if let Some(bits) = subprogram_bits(label.text).filter(|_| kind == NodeKind::Subprogram) {
            let value = self.eat_keyword(|word| match word {
                b"false" | b"DW_VIRTUALITY_none" => Some(0),
                b"true" => Some(bits),
                b"DW_VIRTUALITY_virtual" => Some(1),
                b"DW_VIRTUALITY_pure_virtual" => Some(2),
                _ => None,
            });
            *old_flags = *old_flags & !bits | value.map_or_else(|| self.unsigned(), Ok)? & bits;
        } else if is_dropped_field(label.text) {
            self.advance();
        } else {
            return Err(fault(label.offset, format_args!("a {} has no such field", kind.name())));
        }
        Ok(())
    }

    /// Reads a field's value into `node_operands[index]`.
    fn field(&mut self, spec: &FieldSpec, index: usize) -> Result<()> {
        let is_number = self.token.kind == Kind::Int;
        self.node_operands[index] = match spec.ty {
            FieldType::Size if is_number => Operand::Int(self.unsigned()?),
            FieldType::Bound if is_number => Operand::Int(self.signed()? as u64),
            FieldType::Node | FieldType::Size | FieldType::Bound => self.metadata_or_null()?,
            FieldType::Operands => Operand::Node(self.tuple(false, None)?),
            FieldType::String => match &*self.string()? {
                [] => Operand::Null,
                text => Operand::Node(self.stage.add(NewNode::String(text), None)),
            },
            FieldType::Bool if is_number => return Err(self.expected("'true' or 'false'")),
            FieldType::Signed => Operand::Int(self.signed()? as u64),
            FieldType::Enumerator => {
                let value = self.big_int()?.ok_or_else(|| self.expected("an integer"))?;
                self.node_operands[index + 1] = Operand::Int(value.word(1));
                Operand::Int(value.word(0))
            }
            _ => Operand::Int(self.field_number(spec)?),
        };
        Ok(())
    }

    /// A number, a word that stands for one, or flags joined by `|`.
    fn field_number(&mut self, spec: &FieldSpec) -> Result<u64> {
        let (ty, most, mut value) = (spec.ty, spec.most(), 0);
        loop {
            if self.token.kind == Kind::Int && self.token.number > most {
                return Err(fault(self.token.offset, format_args!("this field is at most {most}")));
            }
            value |= match self.token.kind {
                Kind::Word => self.keyword("a value for this field", |word| ty.parse_word(word))?,
                _ => self.unsigned()?,
            };
            if !matches!(ty, FieldType::Flags | FieldType::SubprogramFlags) || !self.eat(b'|') {
                return Ok(value);
            }
        }
    }
}
