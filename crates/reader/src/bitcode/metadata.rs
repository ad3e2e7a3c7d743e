//! Metadata blocks. Debug-info records are mapped to nodes by the schema's record positions.

use super::cursor::Cursor;
use super::fault::{OrMalformed, Result, ensure, malformed, unknown};
use super::fields::{Fields, unrotate};
use super::format::{VERSIONED_LANGUAGE, metadata_code::*};
use super::stream::{Block, Record};
use super::tables::{MetadataIds, Tables, Typed};
use limpid_ir::metadata::{Field, FieldSpec, FieldType, MAX_FIELDS, NamedMetadata, NewNode, NodeKind, Operand, Packed};
use limpid_ir::{Constant, Constants, GlobalAttachment, Md, Module, limits};

pub struct MetadataReader<'r> {
    module: &'r mut Module,
    tables: &'r Tables,
    values: &'r [Typed],
    references: References,
    lengths: Vec<u32>,
}

/// Turns numbers into nodes, which may not have been read yet.
#[derive(Default)]
struct References {
    ids: MetadataIds,
    /// One more than the highest number seen, to be checked when the block ends.
    highest: u64,
}

impl References {
    /// Decodes one more than a node's number, or zero for null.
    #[inline(always)]
    fn optional(&mut self, encoded: u64) -> Operand {
        self.highest = self.highest.max(encoded);
        let id = Md(self.ids.unchecked((encoded as u32).wrapping_sub(1)).0 & limits::MAX_ENTITIES);
        if encoded == 0 { Operand::Null } else { Operand::Node(id) }
    }

    fn required(&mut self, number: u64) -> Md {
        self.optional(number.saturating_add(1)).as_node().unwrap_or(Md(0))
    }
}

impl<'r> MetadataReader<'r> {
    pub fn new(module: &'r mut Module, tables: &'r Tables, values: &'r [Typed]) -> Self {
        Self { module, tables, values, references: References::default(), lengths: Vec::new() }
    }

    pub fn count(&self) -> u32 {
        self.module.metadata.len() as u32
    }

    /// Reads a block of the module's, or, given how many nodes the module has, a function's.
    pub fn read<'a>(
        &mut self,
        shared: Option<u32>,
        mut block: Block,
        cursor: &mut Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<MetadataIds> {
        let shift = shared.map_or(0, |shared| self.count() - shared);
        self.references = References { ids: MetadataIds { shared: shared.unwrap_or(0), shift, end: 0 }, highest: 0 };
        // What wraps a function's values comes last, and no node may refer to it.
        let mut first_local = u32::MAX;
        let mut name = Vec::new();
        while let Some(code) = block.next_record(cursor, record)? {
            let mut fields = Fields(record.operands());
            match code {
                VALUE => {
                    let [_, number] = fields.array()?;
                    if let Some(constant) = self.values.get(number as usize) {
                        let constant = constant.value.to_const();
                        let is_asm = matches!(self.module.constants.get(constant), Constant::InlineAsm(_));
                        ensure(!is_asm, "metadata wraps inline assembly")?;
                        self.module.metadata.push(NewNode::Value(constant));
                    } else {
                        first_local = first_local.min(self.count());
                        self.module.metadata.push_local(number.try_into().ok().or_malformed("no such value")?);
                    }
                }
                TUPLE | DISTINCT_TUPLE => {
                    let operands = fields.0.iter().map(|&encoded| self.references.optional(encoded));
                    self.module.metadata.push_operands(NodeKind::Tuple, code == DISTINCT_TUPLE, operands);
                }
                STRINGS => self.strings(fields, record.blob)?,
                NAME => name = record.bytes(0),
                NAMED => {
                    let nodes = fields.0.iter().map(|&number| self.references.required(number)).collect();
                    self.module.metadata.named.push(NamedMetadata { name: std::mem::take(&mut name).into(), nodes });
                }
                GLOBAL_ATTACHMENT => self.global_attachment(fields)?,
                INDEX_OFFSET | INDEX => {}
                _ => match NodeKind::from_code(code) {
                    Some(NodeKind::ArgList) => {
                        first_local = first_local.min(self.count());
                        let numbers = fields.0.iter().map(|&number| Operand::Int(number));
                        self.module.metadata.push_operands(NodeKind::ArgList, false, numbers);
                    }
                    Some(kind) => self.debug_node(kind, fields.0)?,
                    None => return unknown("metadata record", code.into()),
                },
            }
        }
        ensure(self.count() < limits::MAX_ENTITIES, "there are more metadata nodes than the limit")?;
        let known = first_local.min(self.count()) - shift;
        ensure(self.references.highest <= known.into(), "metadata refers to a node that is not there")?;
        ensure(shared.is_some() || first_local == u32::MAX, "the module's metadata wraps a function's value")?;
        Ok(MetadataIds { end: self.count() - shift, ..self.references.ids })
    }

    /// The blob holds the lengths, as 6-bit VBRs, and then the text.
    fn strings(&mut self, mut fields: Fields, blob: &[u8]) -> Result<()> {
        const DAMAGED: &str = "the metadata strings do not fit their record";
        let [count, offset] = fields.array()?;
        let (lengths, text) = blob.split_at_checked(offset as usize).or_malformed(DAMAGED)?;
        ensure(count <= lengths.len() as u64 * 8 / 6, DAMAGED)?;
        let (mut cursor, mut total) = (Cursor::new(lengths, 0), 0u64);
        self.lengths.clear();
        self.lengths.extend((0..count).map(|_| {
            let length = cursor.vbr6();
            total = total.saturating_add(length);
            length as u32
        }));
        ensure(total <= text.len() as u64, DAMAGED)?;
        self.module.metadata.push_strings(text, self.lengths.iter().copied());
        Ok(())
    }

    fn global_attachment(&mut self, mut fields: Fields) -> Result<()> {
        let value = self.values.get(fields.next()? as usize);
        let global = value.and_then(|value| self.module.constants.as_global(value.value.to_const()));
        let global = global.or_malformed("metadata is attached to no global")?;
        while !fields.is_empty() {
            let [kind, node] = fields.array()?;
            let (kind, node) = (self.tables.metadata_kind(kind)?, self.references.required(node));
            self.module.attachments.push(GlobalAttachment { global, kind, node });
        }
        Ok(())
    }

    fn debug_node(&mut self, kind: NodeKind, record: &[u64]) -> Result<()> {
        let Some(&head) = record.first() else { return malformed("a debug-info record is empty") };
        let distinct = head & 1 != 0;
        if kind == NodeKind::Expression {
            self.module.metadata.push_operands(kind, distinct, record[1..].iter().map(|&word| Operand::Int(word)));
            return Ok(());
        }
        // Sizes and offsets have been nodes since LLVM 21.
        let sizes_are_nodes = head & if kind == NodeKind::CompositeType { 4 } else { 2 } != 0;
        let mut operands = [Packed::default(); MAX_FIELDS];
        let operands = &mut operands[..kind.fields().len()];
        // Each arm packs for itself, where the sort of operand is known.
        macro_rules! packed {
            ($operand:expr) => {{
                let operand = $operand;
                self.module.metadata.pack(operand)
            }};
        }
        for (operand, spec) in operands.iter_mut().zip(kind.fields()) {
            *operand = match (spec.position, record.get(usize::from(spec.position))) {
                (0, _) => packed!(self.irregular(kind, spec, record)?),
                (_, None) if matches!(spec.ty, FieldType::Node | FieldType::String | FieldType::Bound) => continue,
                (_, None) => packed!(Operand::Int(spec.default.into())),
                (_, Some(&encoded)) => match spec.ty {
                    FieldType::Node | FieldType::String => packed!(self.references.optional(encoded)),
                    FieldType::Bound => packed!(self.number_or_node(encoded)),
                    FieldType::Size if sizes_are_nodes && encoded != 0 => packed!(self.number_or_node(encoded)),
                    FieldType::Bool => packed!(Operand::Int((encoded != 0).into())),
                    _ => packed!(Operand::Int(encoded)),
                },
            };
        }
        self.module.metadata.push_packed(kind, distinct, operands);
        Ok(())
    }

    /// Unwraps a constant integer. LLVM writes those before any node.
    fn number_or_node(&mut self, encoded: u64) -> Operand {
        let operand = self.references.optional(encoded);
        let constant = operand.as_node().and_then(|id| self.module.metadata.node(id).as_value());
        let number = constant.and_then(|constant| Constants::of_module(self.module).as_index(constant));
        number.map_or(operand, |number| Operand::Int(number as u64))
    }

    /// A field that is packed with another, or has an encoding of its own.
    fn irregular(&mut self, kind: NodeKind, spec: &FieldSpec, record: &[u64]) -> Result<Operand> {
        let at = |position: usize| record.get(position).copied();
        let number = match spec.field {
            Field::Scope => return Ok(Operand::Node(self.references.required(at(3).unwrap_or(u64::MAX)))),
            Field::Operands => {
                let operands = record.iter().skip(4).map(|&encoded| self.references.optional(encoded));
                let operands = &operands.collect::<Vec<_>>();
                let tuple = NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands };
                return Ok(if operands.is_empty() {
                    Operand::Null
                } else {
                    Operand::Node(self.module.metadata.intern(tuple))
                });
            }
            Field::IsUnsigned | Field::ExportSymbols | Field::IsArtificial => Some(record[0] >> 1 & 1),
            Field::Value => Some(enumerator(record)? as u64),
            Field::HighBits => Some((enumerator(record)? >> 64) as u64),
            Field::DwarfAddressSpace => at(12).and_then(|encoded| encoded.checked_sub(1)),
            Field::EnumKind => at(24).filter(|&kind| kind < u32::MAX.into()),
            Field::CoroSuspendIdx => at(6).filter(|&index| index != u64::MAX),
            Field::Language => at(1).filter(|language| language & VERSIONED_LANGUAGE == 0),
            Field::SourceLanguageName => at(1).and_then(|language| language.checked_sub(VERSIONED_LANGUAGE)),
            // Each is a count of words above a width, and the words.
            Field::Numerator => at(10).map(|word| unrotate(word) as u64),
            Field::Denominator => {
                at(9).and_then(|head| at(11 + (head >> 32) as usize)).map(|word| unrotate(word) as u64)
            }
            _ => return unknown("field of debug-info record", kind as u64),
        };
        Ok(number.map_or(Operand::Null, Operand::Int))
    }
}

/// An enumerator's value, extended to 128 bits.
fn enumerator(record: &[u64]) -> Result<u128> {
    let &[flags, bits @ 1..=128, _, ref words @ ..] = record else {
        return malformed("an enumerator has no value, or one of more than 128 bits");
    };
    let word = |index: usize| u128::from(words.get(index).map_or(0, |&word| unrotate(word) as u64));
    let raised = (word(0) | word(1) << 64) << (128 - bits);
    Ok(if flags & 2 != 0 { raised >> (128 - bits) } else { (raised as i128 >> (128 - bits)) as u128 })
}
