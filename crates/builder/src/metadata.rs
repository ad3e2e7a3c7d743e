//! Metadata other than debug info. Equal nodes are one node, as in LLVM: alias analysis tells types apart by identity.

use limpid_ir as ir;
use limpid_ir::metadata::{NamedMetadata, NewNode, NodeKind, Operand, kinds};
use limpid_ir::{Const, Constant, GlobalAttachment, Md};
use rustc_hash::FxHashMap;

use crate::module::Tables;
use crate::{Checked, Global, Metadata, Module, Value};

const MODULE_FLAGS: &str = "llvm.module.flags";

/// What a linker of IR does when two modules have the same flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FlagBehaviour {
    Error = 1,
    Warning = 2,
    Override = 4,
    Append = 5,
    AppendUnique = 6,
    Max = 7,
    Min = 8,
}

#[derive(Default)]
pub(crate) struct NodeCache {
    strings: FxHashMap<Box<str>, Md>,
    values: FxHashMap<Const, Md>,
    nodes: FxHashMap<(NodeKind, Box<[Operand]>), Md>,
}

/// # Metadata
impl Module {
    /// `!"text"`.
    #[track_caller]
    pub fn md_string(&self, text: &str) -> Metadata {
        self.make_node(|tables| Ok(tables.md_string(text)))
    }

    /// A constant, as a member of a tuple.
    #[track_caller]
    pub fn md_constant(&self, constant: impl Into<Value>) -> Metadata {
        let constant = constant.into();
        self.make_node(|tables| {
            require!(constant.ty != ir::Type::METADATA, "this is metadata already");
            Ok(tables.md_constant(tables.constant(constant)?))
        })
    }

    /// `!{…}`.
    #[track_caller]
    pub fn md_tuple(&self, members: &[Metadata]) -> Metadata {
        self.make_node(|tables| Ok(tables.node(NodeKind::Tuple, &tables.md_operands(members)?)))
    }

    /// `distinct !{…}`, which equals no other node.
    #[track_caller]
    pub fn md_distinct_tuple(&self, members: &[Metadata]) -> Metadata {
        self.make_node(|tables| {
            let operands = &tables.md_operands(members)?;
            Ok(tables.ir.metadata.push(NewNode::Operands { kind: NodeKind::Tuple, distinct: true, operands }))
        })
    }

    /// A distinct tuple of itself and then `rest`: the form of a loop's id, an alias scope and its domain.
    #[track_caller]
    pub fn md_self_referring(&self, rest: &[Metadata]) -> Metadata {
        self.make_node(|tables| {
            let (rest, id) = (tables.md_operands(rest)?, tables.ir.metadata.reserve());
            let operands = &[&[Operand::Node(id)][..], &rest].concat();
            tables.ir.metadata.define(id, NewNode::Operands { kind: NodeKind::Tuple, distinct: true, operands });
            Ok(id)
        })
    }

    /// Metadata as the argument of an intrinsic.
    #[track_caller]
    pub fn md_argument(&self, metadata: Metadata) -> Value {
        self.edit(|tables| {
            let node = tables.metadata(metadata)?;
            let wrapper = tables.ir.constants.push(ir::Type::METADATA, Constant::Metadata(node));
            Ok(tables.constant_handle(wrapper))
        })
    }

    /// Attaches a tuple to a function or a variable. `kind` comes without its `!`.
    #[track_caller]
    pub fn attach_to_global(&self, global: impl Into<Global>, kind: &str, node: Metadata) {
        let global = global.into();
        self.edit(|tables| {
            let (global, (kind, node)) = (tables.global(global)?, tables.attachment(kind, node)?);
            let is_object = tables.ir[global].as_function().is_some() || tables.ir[global].as_variable().is_some();
            require!(is_object, "only a function or a variable has attachments");
            tables.ir.attachments.push(GlobalAttachment { global, kind, node });
            Ok(())
        })
    }

    /// Appends a tuple to the list `!name`, such as `llvm.ident`.
    #[track_caller]
    pub fn add_named_metadata(&self, name: &str, node: Metadata) {
        self.edit(|tables| {
            require!(!matches!(name, "" | "llvm.dbg.cu"), "metadata cannot have the name {name:?}");
            let node = tables.tuple(node)?;
            tables.named_list(name).push(node);
            Ok(())
        })
    }

    /// Sets a module flag, such as `PIC Level` or `Dwarf Version`.
    #[track_caller]
    pub fn set_module_flag(&self, behaviour: FlagBehaviour, key: &str, value: Metadata) {
        self.edit(|tables| tables.set_module_flag(behaviour, key, tables.metadata(value)?))
    }

    #[track_caller]
    fn make_node(&self, work: impl FnOnce(&mut Tables) -> Checked<Md>) -> Metadata {
        self.edit(|tables| work(tables).map(|node| tables.metadata_handle(node)))
    }
}

impl Tables {
    pub fn md_string(&mut self, text: &str) -> Md {
        self.nodes.strings.get(text).copied().unwrap_or_else(|| {
            let node = self.ir.metadata.push(NewNode::String(text.as_bytes()));
            self.nodes.strings.insert(text.into(), node);
            node
        })
    }

    pub fn md_constant(&mut self, constant: Const) -> Md {
        *self.nodes.values.entry(constant).or_insert_with(|| self.ir.metadata.push(NewNode::Value(constant)))
    }

    /// The one node, not distinct, with these operands.
    pub fn node(&mut self, kind: NodeKind, operands: &[Operand]) -> Md {
        let add = || self.ir.metadata.push(NewNode::Operands { kind, distinct: false, operands });
        *self.nodes.nodes.entry((kind, operands.into())).or_insert_with(add)
    }

    fn md_operands(&self, members: &[Metadata]) -> Checked<Vec<Operand>> {
        members.iter().map(|&member| self.metadata(member).map(Operand::Node)).collect()
    }

    fn tuple(&self, node: Metadata) -> Checked<Md> {
        let node = self.metadata(node)?;
        require!(self.ir.metadata.node(node).kind() == NodeKind::Tuple, "a tuple is needed here");
        Ok(node)
    }

    pub fn attachment(&self, kind: &str, node: Metadata) -> Checked<(u32, Md)> {
        let number = self.ir.metadata.kind(kind.as_bytes());
        let is_free = !kind.is_empty() && !matches!(number, kinds::DBG | kinds::ASSIGN_ID);
        require!(is_free, "a tuple cannot be attached as {kind:?}");
        Ok((number, self.tuple(node)?))
    }

    pub fn named_list(&mut self, name: &str) -> &mut Vec<Md> {
        let lists = &mut self.ir.metadata.named;
        let index = lists.iter().position(|list| *list.name == *name.as_bytes()).unwrap_or(lists.len());
        if index == lists.len() {
            lists.push(NamedMetadata { name: name.as_bytes().into(), nodes: Vec::new() });
        }
        &mut lists[index].nodes
    }

    pub fn set_module_flag(&mut self, behaviour: FlagBehaviour, key: &str, value: Md) -> Checked {
        let behaviour = self.int(ir::Type::I32, behaviour as i128)?;
        let operands = [self.md_constant(behaviour), self.md_string(key), value].map(Operand::Node);
        let flag = self.node(NodeKind::Tuple, &operands);
        let known = self.ir.metadata.named(MODULE_FLAGS).position(|flag| flag.operand(1) == operands[1]);
        let flags = self.named_list(MODULE_FLAGS);
        match known {
            Some(index) => flags[index] = flag,
            None => flags.push(flag),
        }
        Ok(())
    }
}
