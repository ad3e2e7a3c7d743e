//! Finds and numbers the metadata that is reachable. All of it goes in the module's block.
//!
//! The order is the one that LLVM reads quickest: strings, values, distinct nodes, and then uniqued nodes, each after
//! its operands unless they form a cycle. Readers rely on strings and values coming first.

mod debug_info;
mod records;

use crate::constants::{ConstantTable, Refusal, Slot};
use crate::numbering::Numbering;
use limpid_ir::metadata::{FieldType, Node, NodeKind, Operand};
use limpid_ir::{Constants, Md, Module};
use rustc_hash::FxHashMap;

/// Where a node is, within its class.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Unseen,
    /// A uniqued node whose operands are being visited.
    Open,
    /// A value that names a global which is left out.
    Null,
    String(u32),
    Value(u32),
    Distinct(u32),
    Uniqued(u32),
}

pub struct MetadataTable<'a> {
    module: &'a Module,
    /// By [`table_index`](limpid_ir::metadata::Metadata::table_index).
    positions: Vec<Position>,
    strings: Numbering<&'a [u8]>,
    values: Numbering<Slot>,
    /// The values that stand for numbers in debug info, such as the bounds of arrays.
    integers: FxHashMap<u64, u32>,
    distinct: Vec<Md>,
    /// How many of `distinct` have had their operands visited.
    distinct_done: usize,
    uniqued: Vec<Md>,
    /// Open nodes, each with the index of its next operand.
    stack: Vec<(Md, usize)>,
}

/// Whether a record has its sizes and offsets as nodes. It does only if one of them is not a plain number.
fn has_computed_size(node: Node) -> bool {
    let mut fields = node.kind().fields().iter().zip(node.operands());
    fields.any(|(spec, operand)| spec.ty == FieldType::Size && operand.as_node().is_some())
}

impl<'a> MetadataTable<'a> {
    pub fn new(module: &'a Module) -> Self {
        MetadataTable {
            module,
            positions: vec![Position::Unseen; module.metadata.table_len()],
            strings: Numbering::default(),
            values: Numbering::default(),
            integers: FxHashMap::default(),
            distinct: Vec::new(),
            distinct_done: 0,
            uniqued: Vec::new(),
            stack: Vec::new(),
        }
    }

    #[inline]
    fn position(&self, id: Md) -> Position {
        self.positions[self.module.metadata.table_index(id)]
    }

    /// Adds `root` and all that it reaches.
    #[inline]
    pub fn add(&mut self, root: Md, constants: &mut ConstantTable<'a>) -> Result<(), Refusal> {
        if self.position(root) == Position::Unseen { self.walk(root, constants) } else { Ok(()) }
    }

    fn walk(&mut self, root: Md, constants: &mut ConstantTable<'a>) -> Result<(), Refusal> {
        let metadata = &self.module.metadata;
        self.discover(root, constants)?;
        loop {
            let (id, start) = match (self.stack.pop(), self.distinct.get(self.distinct_done)) {
                (Some(open), _) => open,
                (None, Some(&id)) => {
                    self.distinct_done += 1;
                    (id, 0)
                }
                (None, None) => return Ok(()),
            };
            let node = metadata.node(id);
            let unseen = |index| node.operand(index).as_node().filter(|&id| self.position(id) == Position::Unseen);
            match (start..node.operands().len()).find_map(|index| Some((index, unseen(index)?))) {
                Some((index, operand)) => {
                    self.stack.push((id, index + 1));
                    self.discover(operand, constants)?;
                }
                None => self.close(node, constants),
            }
        }
    }

    fn discover(&mut self, id: Md, constants: &mut ConstantTable<'a>) -> Result<(), Refusal> {
        let node = self.module.metadata.node(id);
        let position = if let Some(text) = node.as_string() {
            Position::String(self.strings.number(text))
        } else if let Some(constant) = node.as_value() {
            match constants.add(Constants::of_module(self.module), constant) {
                Err(Refusal::LeftOut(_)) => Position::Null,
                slot => Position::Value(self.values.number(slot?)),
            }
        } else if matches!(node.kind(), NodeKind::Undefined | NodeKind::Local | NodeKind::ArgList) {
            return Err(Refusal::Misplaced);
        } else if node.is_distinct() {
            self.distinct.push(id);
            Position::Distinct(self.distinct.len() as u32 - 1)
        } else {
            self.stack.push((id, 0));
            Position::Open
        };
        self.positions[self.module.metadata.table_index(id)] = position;
        Ok(())
    }

    /// Finishes a node whose operands have all been seen.
    fn close(&mut self, node: Node, constants: &mut ConstantTable<'a>) {
        for (spec, operand) in node.kind().fields().iter().zip(node.operands()) {
            if let Operand::Int(value) = operand
                && (spec.ty == FieldType::Bound || spec.ty == FieldType::Size && has_computed_size(node))
            {
                self.integers.insert(value, self.values.number(constants.int64(value)));
            }
        }
        if !node.is_distinct() {
            self.positions[self.module.metadata.table_index(node.id())] = Position::Uniqued(self.uniqued.len() as u32);
            self.uniqued.push(node.id());
        }
    }

    /// How many nodes the module has. A function's own are numbered on from there.
    pub fn count(&self) -> u32 {
        (self.strings.order.len() + self.values.order.len() + self.distinct.len() + self.uniqued.len()) as u32
    }

    /// One more than a node's number, or zero for null. Numbers are final only when everything has been added.
    #[inline]
    pub fn optional(&self, id: Md) -> u64 {
        let first_value = self.strings.order.len() as u32;
        let first_node = first_value + self.values.order.len() as u32;
        let number = match self.position(id) {
            Position::Null => return 0,
            Position::String(index) => index,
            Position::Value(index) => first_value + index,
            Position::Distinct(index) => first_node + index,
            Position::Uniqued(index) => first_node + self.distinct.len() as u32 + index,
            Position::Unseen | Position::Open => unreachable!("the node has been added"),
        };
        u64::from(number) + 1
    }

    /// The number of a node that is not a value.
    #[inline]
    pub fn number(&self, id: Md) -> u64 {
        self.optional(id) - 1
    }

    /// As [`optional`](Self::optional), for any operand in a place where records have a node.
    #[inline]
    fn reference(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Null => 0,
            Operand::Node(id) => self.optional(id),
            Operand::Int(value) => self.strings.order.len() as u64 + u64::from(self.integers[&value]) + 1,
        }
    }
}
