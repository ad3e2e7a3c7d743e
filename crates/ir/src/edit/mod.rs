//! The edit layer: a function with linked instruction order and use lists, for the few passes that change IR.
//!
//! [`Editor::load`] builds it from a dense [`Function`], and [`Editor::finish`] makes a dense one again. In between,
//! handles are stable: an instruction or block keeps its number whatever happens to it, and new ones get the next.
//! Every edit takes time in proportion to what it changes. The editor keeps its own tables consistent, and leaves it to
//! the pass to keep the IR valid.
//!
//! `blockaddress` names a block by number. Blocks keep theirs through `finish` as long as none is removed and new ones
//! come from [`Editor::add_block`].

mod finish;
mod order;
mod uses;

use std::collections::LinkedList;

use rustc_hash::FxHashMap;

use crate::metadata::{DebugLoc, DebugRecord};
use crate::{
    Attachment, Block, Bundle, Const, ConstPool, Function, Inst, InstData, InstFlags, Md, Module, Scope, Span, Value,
};
use order::{BlockLinks, InstLinks};
use uses::UseLinks;

pub use finish::Renumbering;
pub use uses::Use;

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Before(Inst),
    /// After the block's last instruction.
    End(Block),
}

/// A function that is being changed. It can be reused for the next.
#[derive(Clone, Default)]
pub struct Editor {
    /// Holds the instructions, operands, constants and side tables. Its `block_ends` are empty.
    function: Function,
    insts: Vec<InstLinks>,
    blocks: Vec<BlockLinks>,
    last_block: Option<Block>,
    /// By slot of the operand pool.
    slots: Vec<UseLinks>,
    /// Debug records stay where they are when the instruction after them goes.
    records: FxHashMap<Position, LinkedList<DebugRecord>>,
    /// What took over the uses of an instruction, for the debug records that name it.
    replacements: FxHashMap<Inst, Value>,
    /// The instructions that were touched, if anyone asked to be told.
    journal: Option<Vec<Inst>>,
}

impl std::ops::Index<Inst> for Editor {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.function[inst]
    }
}

impl Editor {
    /// Starts to edit a copy of `source`. Its handles mean the same here.
    pub fn load(&mut self, source: &Function) {
        let function = &mut self.function;
        function.id = source.id;
        function.arg_count = source.arg_count;
        function.insts.clone_from(&source.insts);
        function.operand_pool.clone_from(&source.operand_pool);
        function.constants.clone_from(&source.constants);
        function.bundles.clone_from(&source.bundles);
        function.attachments.clone_from(&source.attachments);
        function.own_attachments.clone_from(&source.own_attachments);
        function.debug.clone_from(&source.debug);
        function.text.clone_from(&source.text);
        function.inst_names.clone_from(&source.inst_names);
        function.block_names.clone_from(&source.block_names);
        (self.records, self.replacements, self.journal) = Default::default();
        for record in function.debug.records.drain(..) {
            self.records.entry(Position::Before(record.before)).or_default().push_back(record);
        }
        self.load_order(source);
        self.slots.clear();
        self.slots.resize(source.operand_pool.len(), UseLinks::default());
        source.body().for_each(|inst| self.link_operands(inst));
    }

    /// For questions about one instruction or value: operands, types, calls, names, locations. Ask the editor itself
    /// about blocks and order.
    #[inline]
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// [`function`](Self::function) with its module.
    #[inline]
    pub fn scope<'a>(&'a self, module: &'a Module) -> Scope<'a> {
        Scope::new(module, &self.function)
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.function.operands(inst)
    }

    /// For adding constants.
    pub fn constants_mut(&mut self) -> &mut ConstPool {
        &mut self.function.constants
    }

    /// Copies a constant of `source` into this function. `copies` remembers what was copied from there already.
    pub fn import_constant(
        &mut self,
        source: &Function,
        constant: Const,
        copies: &mut FxHashMap<Const, Const>,
    ) -> Const {
        if let Some(known) = if constant.is_local() { copies.get(&constant) } else { Some(&constant) } {
            return *known;
        }
        let value = source.constants.get(constant);
        let operands: Vec<Const> =
            value.operands().iter().map(|&each| self.import_constant(source, each, copies)).collect();
        let value = value.with_operands(&operands);
        let copy = self.function.constants.push(source.constants.ty(constant), value);
        copies.insert(constant, copy);
        copy
    }

    /// Adds an instruction that has no name, location or attachments.
    pub fn insert(&mut self, at: Position, mut data: InstData, operands: &[Value]) -> Inst {
        let inst = Inst(self.function.insts.len() as u32);
        data.operands = self.push_operands(operands);
        data.flags.remove(InstFlags::HAS_BUNDLES);
        self.function.insts.push(data);
        self.insts.push(InstLinks::new(inst));
        self.link_operands(inst);
        self.place(inst, at);
        inst
    }

    /// Adds an instruction that does part of the work of `origin`, and has its source location.
    pub fn insert_for(&mut self, origin: Inst, at: Position, data: InstData, operands: &[Value]) -> Inst {
        let inst = self.insert(at, data, operands);
        self.insts[inst.0 as usize].origin = self.insts[origin.0 as usize].origin;
        if let Some(location) = self.function.debug.location(origin) {
            self.set_location(inst, location);
        }
        inst
    }

    /// Adds a copy of an instruction that has no bundles, with the same operands.
    pub fn duplicate(&mut self, original: Inst, at: Position) -> Inst {
        let operands = smallvec::SmallVec::<[Value; 8]>::from_slice(self.operands(original));
        self.insert_for(original, at, self[original], &operands)
    }

    /// Makes `inst` do something else. It keeps its place, uses, name, location, attachments and bundles.
    pub fn replace(&mut self, inst: Inst, mut data: InstData, operands: &[Value]) {
        self.unlink_operands(inst);
        let old = self[inst];
        data.flags.set(InstFlags::HAS_BUNDLES, old.flags.contains(InstFlags::HAS_BUNDLES));
        if operands.len() <= old.operands.len as usize {
            data.operands = Span { len: operands.len() as u32, ..old.operands };
            self.function.operand_pool[data.operands.range()].copy_from_slice(operands);
        } else {
            data.operands = self.push_operands(operands);
        }
        self.function.insts[inst.0 as usize] = data;
        self.link_operands(inst);
        self.touch(inst);
    }

    /// Takes an instruction out for good. Whatever still uses it must go too.
    pub fn remove(&mut self, inst: Inst) {
        self.unlink_operands(inst);
        self.unplace(inst);
    }

    fn push_operands(&mut self, operands: &[Value]) -> Span {
        self.slots.resize(self.slots.len() + operands.len(), UseLinks::default());
        Span::push(&mut self.function.operand_pool, operands)
    }

    pub fn set_location(&mut self, inst: Inst, location: DebugLoc) {
        self.function.debug.set_location(inst, location);
    }

    /// Attaches metadata to the instruction that was added last.
    pub fn attach_to_newest(&mut self, kind: u32, node: Md) {
        let inst = Inst(self.function.insts.len() as u32 - 1);
        self.function.attachments.push(Attachment { inst, kind, node });
    }

    /// Gives the call that was added last an operand bundle.
    pub fn bundle_newest(&mut self, tag: &[u8], inputs: &[Value]) {
        let inst = Inst(self.function.insts.len() as u32 - 1);
        let (tag, operands) = (Span::push(&mut self.function.text, tag), self.push_operands(inputs));
        self.function.bundles.push(Bundle { inst, tag, operands });
        self.function.insts[inst.0 as usize].flags |= InstFlags::HAS_BUNDLES;
        operands.range().for_each(|slot| self.link(slot as u32, inst));
    }

    /// The debug records that stand before `inst`. Their own `before` means nothing here.
    pub fn records_before(&self, inst: Inst) -> impl Iterator<Item = &DebugRecord> {
        self.records.get(&Position::Before(inst)).into_iter().flatten()
    }

    /// Adds a debug record of these values directly before `inst`.
    pub fn add_record(&mut self, before: Inst, record: DebugRecord, values: &[Value]) {
        let values = Span::push(&mut self.function.debug.values, values);
        self.records.entry(Position::Before(before)).or_default().push_back(DebugRecord { values, ..record });
    }

    /// From now on, notes each instruction that is added, removed, changed or moved.
    pub fn start_journal(&mut self) {
        self.journal = Some(Vec::new());
    }

    /// The instructions that were touched since the last call, in ascending order.
    pub fn take_journal(&mut self) -> Vec<Inst> {
        let mut touched = self.journal.as_mut().map(std::mem::take).unwrap_or_default();
        touched.sort_unstable();
        touched.dedup();
        touched
    }

    #[inline]
    fn touch(&mut self, inst: Inst) {
        if let Some(journal) = &mut self.journal {
            journal.push(inst);
        }
    }
}
