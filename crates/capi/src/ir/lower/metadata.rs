//! Metadata. A reference only takes an id, and the contents follow at the end, so nothing recurses.

use limpid_ir::metadata::{self as dense, DebugLoc, DebugRecord, Field, NewNode, NodeKind, RecordKind, kinds};
use limpid_ir::{Function, Inst, Span};

use super::{Lowered, Lowering};
use crate::ir::metadata::{Operand, Storage};
use crate::ir::module::FLAGS;
use crate::ir::{Md, ModuleFlag, Record, Value};

impl Lowering {
    pub(super) fn metadata(&mut self, node: Md) -> limpid_ir::Md {
        let node = node.resolved();
        if node.lowered.get().0 != self.stamp || self.nodes.get(node.lowered.get().1.0 as usize) != Some(&node) {
            node.lowered.set((self.stamp, self.out.metadata.reserve()));
            self.nodes.push(node);
        }
        node.lowered.get().1
    }

    pub(super) fn define_nodes(&mut self) -> Lowered<()> {
        let mut operands = Vec::new();
        while let Some(&node) = self.nodes.get(self.defined_nodes) {
            operands.clear();
            operands.extend(node.operands().map(|operand| match operand {
                Operand::Null => dense::Operand::Null,
                Operand::Int(value) => dense::Operand::Int(value),
                Operand::Node(operand) => dense::Operand::Node(self.metadata(operand)),
            }));
            let contents = match (node.kind, node.value()) {
                (NodeKind::String, _) => NewNode::String(&node.text),
                (NodeKind::Value, Some(value)) => NewNode::Value(self.module_constant(value)?),
                (NodeKind::Value, None) => NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands: &[] },
                (kind, _) => {
                    NewNode::Operands { kind, distinct: node.storage() == Storage::Distinct, operands: &operands }
                }
            };
            self.out.metadata.define(limpid_ir::Md(self.defined_nodes as u32), contents);
            self.defined_nodes += 1;
        }
        Ok(())
    }

    pub(super) fn named_metadata(&mut self) -> Lowered<()> {
        for named in self.module.0.named_metadata.borrow().iter() {
            let name = named.name.borrow();
            if self.options.debug || !name.starts_with(b"llvm.dbg.") {
                let nodes = named.nodes().into_iter().map(|node| self.metadata(node)).collect();
                self.out.metadata.named.push(dense::NamedMetadata { name: (**name).into(), nodes });
            }
        }
        Ok(())
    }

    /// LLVM asks for the version only of debug info that it reads, and compiles what was built without one.
    pub(super) fn imply_debug_version(&mut self) -> Lowered<()> {
        const KEY: &[u8] = b"Debug Info Version";
        let context = self.module.context;
        if self.module.find_named(b"llvm.dbg.cu").is_none() || self.module.flag(KEY).is_some() {
            return Ok(());
        }
        let (key, value) = (context.metadata_string(KEY), context.int(32).number(3).as_metadata());
        let flag = self.metadata(ModuleFlag { behavior: ModuleFlag::WARNING, key, value }.node());
        match self.out.metadata.named.iter_mut().find(|named| *named.name == *FLAGS) {
            Some(flags) => flags.nodes.push(flag),
            None => self.out.metadata.named.push(dense::NamedMetadata { name: FLAGS.into(), nodes: vec![flag] }),
        }
        self.define_nodes()
    }

    pub(super) fn attachments(&mut self, owner: Value) -> Vec<(u32, limpid_ir::Md)> {
        let mut lowered = Vec::new();
        for (kind, node) in owner.attachments() {
            let name = || self.out.metadata.kind(&self.module.context.metadata_kind_name(kind));
            let kind = *self.attachment_kinds.entry(kind).or_insert_with(name);
            // A loop's id names locations, and through them all of the debug info.
            if self.options.debug || !matches!(kind, kinds::DBG | kinds::LOOP) {
                lowered.push((kind, self.metadata(node)));
            }
        }
        lowered
    }

    pub(super) fn location(&mut self, location: Option<Md>) -> Lowered<DebugLoc> {
        let location =
            location.filter(|it| it.kind == NodeKind::Location).ok_or("a source location must be a 'DILocation'")?;
        Ok(DebugLoc {
            line: location.int(Field::Line) as u32,
            column: location.int(Field::Column) as u32,
            scope: self.metadata(location.node(Field::Scope).ok_or("a source location needs a scope")?),
            inlined_at: location.node(Field::InlinedAt).map(|call| self.metadata(call)).into(),
        })
    }

    pub(super) fn record(&mut self, record: Record, before: Inst, body: &mut Function) -> Lowered<()> {
        let fields = record.fields();
        let start = body.debug.values.len();
        let values = record.values();
        for value in values.iter().flatten() {
            // The instruction may have been taken out of its block, which leaves the variable without a value.
            let is_here = value.is_constant() || value.lowered.get().0 == self.body_stamp;
            let value = self.operand(Some(if is_here { *value } else { value.ty().poison() }), body)?;
            body.debug.values.push(value);
        }
        if values.contains(&None) {
            body.debug.values.truncate(start);
        }
        let values = Span::since(&body.debug.values, start);
        if fields.expression.is_none() && fields.kind != RecordKind::Label {
            return Err("a debug record needs an expression".into());
        }
        body.debug.records.push(DebugRecord {
            before,
            kind: fields.kind,
            is_list: fields
                .values
                .is_some_and(|list| list.kind == NodeKind::ArgList && list.operand_count() == values.len as usize),
            location: self.location(fields.location)?,
            variable: self.metadata(fields.variable.ok_or("a debug record needs a variable or a label")?),
            expression: fields.expression.map(|expression| self.metadata(expression)).into(),
            values,
        });
        Ok(())
    }
}
