//! What a body holds beside its instructions: source locations, debug records, names and attachments.

use super::super::cursor::Cursor;
use super::super::fault::{OrMalformed, Result, ensure};
use super::super::fields::Fields;
use super::super::format::small_code;
use super::super::stream::{Block, Record};
use super::Body;
use limpid_ir::metadata::{Assignment, DebugLoc, DebugRecord, NodeKind, RecordKind, kinds};
use limpid_ir::{Attachment, Function, Inst, Md, Span};

/// Locations and records follow the instruction that they belong to.
#[inline(always)]
fn last_instruction(function: &Function) -> Result<Inst> {
    ensure(function.insts.len() > function.arg_count as usize, "debug info belongs to no instruction")?;
    Ok(Inst(function.insts.len() as u32 - 1))
}

impl Body<'_> {
    #[inline(always)]
    pub fn location(&self, function: &mut Function, [line, column, scope, inlined_at]: [u64; 4]) -> Result<()> {
        if self.detail.debug {
            let ids = self.place.metadata;
            let inlined_at = if inlined_at == 0 { None } else { Some(ids.get(inlined_at - 1)?) }.into();
            let scope = ids.get(scope.wrapping_sub(1))?;
            let location = DebugLoc { line: line as u32, column: column as u32, scope, inlined_at };
            function.debug.set_location(last_instruction(function)?, location);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn same_location(&self, function: &mut Function) -> Result<()> {
        if self.detail.debug {
            function.debug.repeat_location(last_instruction(function)?);
        }
        Ok(())
    }

    /// A node that is not a wrapper for a value of this function.
    #[inline]
    fn node(&self, number: u64) -> Result<Md> {
        let id = self.place.metadata.get(number)?;
        let is_wrapper = matches!(self.module.metadata.node(id).kind(), NodeKind::Local | NodeKind::ArgList);
        ensure(!is_wrapper, "a value stands where a metadata node belongs")?;
        Ok(id)
    }

    /// `is_bare` says that the record names its value directly, and not through metadata.
    pub fn debug_record(
        &mut self,
        function: &mut Function,
        kind: RecordKind,
        is_bare: bool,
        mut fields: Fields,
    ) -> Result<()> {
        if !self.detail.debug {
            return Ok(());
        }
        let (metadata, ids) = (&self.module.metadata, self.place.metadata);
        let [location, variable] = fields.array()?;
        let location =
            DebugLoc::of(metadata.node(ids.get(location)?)).or_malformed("a debug record has no location")?;
        let (before, start) = (last_instruction(function)?, function.debug.values.len());
        let (mut expression, mut is_list) = (None, false);
        if kind != RecordKind::Label {
            let [number, value] = fields.array()?;
            expression = Some(self.node(number)?);
            if is_bare {
                function.debug.values.push(self.numbered_any(self.absolute(value))?);
            } else {
                let node = metadata.node(ids.get(value)?);
                is_list = node.kind() == NodeKind::ArgList;
                if is_list {
                    self.list_values(node, &mut function.debug.values)?;
                }
                function.debug.values.extend(self.unwrap(node)?);
            }
        }
        let (variable, expression) = (self.node(variable)?, expression.into());
        let values = Span::since(&function.debug.values, start);
        function.debug.records.push(DebugRecord { before, kind, is_list, location, variable, expression, values });
        Ok(())
    }

    pub fn assignment(&mut self, function: &mut Function, mut fields: Fields) -> Result<()> {
        let record = function.debug.records.len() as u32;
        self.debug_record(function, RecordKind::Value, false, fields)?;
        let [_, _, _, _, id, expression, address] = fields.array()?;
        if self.detail.debug
            && let Some(value) = self.unwrap(self.module.metadata.node(self.place.metadata.get(address)?))?
        {
            let (id, expression, address) =
                (self.node(id)?, self.node(expression)?, function.debug.values.len() as u32);
            function.debug.assignments.push(Assignment { record, id, address, expression });
            function.debug.values.push(value);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn names<'a>(
        &self,
        function: &mut Function,
        mut block: Block,
        cursor: &mut Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<()> {
        let mut name = Vec::new();
        while let Some(code) = block.next_record(cursor, record)? {
            let mut fields = Fields(record.operands());
            let number = fields.next()?;
            name.clear();
            name.extend(fields.0.iter().map(|&byte| byte as u8));
            if code == small_code::VALUE_NAME {
                let inst = self.values.get(number as usize).and_then(|named| named.value.as_inst());
                function.set_inst_name(inst.or_malformed("a name belongs to no value")?, &name);
            } else if code == small_code::BLOCK_NAME {
                function.set_block_name(self.block(number)?.to_block(), &name);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn attachments<'a>(
        &self,
        function: &mut Function,
        mut block: Block,
        cursor: &mut Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<()> {
        let may_assign = self.detail.debug && self.tables.tracks_assignments;
        while block.next_record(cursor, record)?.is_some() {
            let operands = record.operands();
            let (owner, pairs) = operands.split_at(operands.len() % 2);
            if !owner.is_empty() && !self.detail.attachments && !may_assign {
                // The function's own come first.
                break;
            }
            for &[kind, node] in pairs.as_chunks().0 {
                let (kind, node) = (self.tables.metadata_kind(kind)?, self.node(node)?);
                if let &[index] = owner {
                    ensure(index < function.body().len() as u64, "metadata is attached to nothing")?;
                    let inst = Inst(function.arg_count + index as u32);
                    let in_order = function.attachments.last().is_none_or(|last| last.inst <= inst);
                    ensure(in_order, "attachments are out of order")?;
                    if self.detail.attachments || kind == kinds::ASSIGN_ID {
                        function.attachments.push(Attachment { inst, kind, node });
                    }
                } else {
                    function.own_attachments.push((kind, node));
                }
            }
        }
        Ok(())
    }
}
