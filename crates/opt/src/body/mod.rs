//! A function's body while passes change it: instructions in linked lists, with use lists and interned constants.
//!
//! - Handles are never reused, so a table indexed by them stays valid while instructions come and go.
//! - A block's predecessors are distinct, and a phi has exactly one entry for each, however many edges it has.
//! - A `getelementptr` of one pointer has one index, of type `i64`. A constant index counts bytes.
//! - The inputs of a call's operand bundles follow its arguments, as if they were more of those.
//! - Between passes, every block is reachable, but for empty ones whose address is taken.

mod builder;
mod check;
mod constants;
mod debug;
mod edit;
mod load;
mod properties;
mod store;
mod uses;

pub use builder::Builder;
pub use check::check;
pub use constants::{gep_offset, int_bits, low_mask};
pub use debug::{DebugInfo, Expression, Loc, RecordId, variable_bits};
pub use load::{can_load, load};
pub use properties::Properties;
pub use store::{StoreBuffers, Stored, store};
pub use uses::Use;

use limpid_ir::{
    AttrKind, AttrList, AttrListId, Block, Call, Const, Function, GlobalId, Inst, InstData, Intrinsic, Md, Module,
    Opcode, Scope, Span, Type, TypeKind, Types, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::Cell;

use crate::analysis::Effects;
use crate::ipo::{Program, Rank};
use uses::{NONE, UseLists};

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    Before(Inst),
    End(Block),
}

/// What has happened to an instruction since `instcombine` last saw it, which lets that pass over most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    None,
    /// Something has changed about an operand, or about its uses.
    Nearby,
    /// It is new, or has changed itself.
    Own,
}

#[derive(Clone)]
struct Node {
    /// [`NONE`] once it is erased. An argument's is the entry block.
    block: u32,
    previous: u32,
    /// An erased instruction keeps this, so that a [`Cursor`] can go on from it.
    next: u32,
    loc: Loc,
    /// Where its attachments start.
    attachments: u32,
    /// Ascends within a block whose `is_numbered` is set.
    order: Cell<u32>,
    effects: Effects,
    intrinsic: Option<Intrinsic>,
}

#[derive(Clone)]
struct BlockData {
    first: u32,
    last: u32,
    predecessors: SmallVec<[Block; 4]>,
    is_numbered: Cell<bool>,
    is_erased: bool,
    is_address_taken: bool,
}

/// Ends each run of attachments.
const END_OF_RUN: (u32, Md) = (NONE, Md(0));
/// The kind of a mock attachment whose node is an index into `bundles`.
const BUNDLES: u32 = NONE - 1;

pub struct Body<'p> {
    pub program: &'p Program<'p>,
    pub module: &'p Module,
    /// Says which functions' summaries this one may read.
    pub rank: Rank,
    pub debug: DebugInfo,
    /// The function's attributes and personality, which inlining may change.
    pub attr_list: AttrListId,
    pub personality: Option<Const>,
    /// Holds the instructions, operands, constants and names. Its order means nothing.
    function: Function,
    nodes: Vec<Node>,
    /// By instruction.
    novelty: Vec<Novelty>,
    blocks: Vec<BlockData>,
    uses: UseLists,
    interner: constants::Interner,
    attachments: Vec<(u32, Md)>,
    /// For some calls, each bundle's tag and number of inputs.
    bundles: Vec<Vec<(Span, u32)>>,
    /// Each block whose address is taken, with the number that `blockaddress` constants give it.
    labels: Vec<(Block, Block)>,
    /// For phis' entries, and for predecessors.
    fingers: [Finger; 2],
    properties: Properties,
    cfg_version: u64,
    calls_returns_twice: bool,
    /// Spare the locks on the module's tables.
    type_cache: FxHashMap<TypeKind, Type>,
    declaration_cache: FxHashMap<(Intrinsic, SmallVec<[Type; 4]>), GlobalId>,
}

impl std::ops::Index<Inst> for Body<'_> {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.function[inst]
    }
}

#[inline]
fn some_inst(index: u32) -> Option<Inst> {
    (index != NONE).then_some(Inst(index))
}

/// Where the last search of a long list ended. The edges of a large join are mostly dealt with in their order, or its
/// reverse, so searching outwards from there takes constant time.
#[derive(Default)]
struct Finger(Cell<usize>);

impl Finger {
    /// At most one index below `len` matches.
    #[inline]
    fn find(&self, len: usize, matches: impl Fn(usize) -> bool) -> Option<usize> {
        const SHORT: usize = 32;
        if len <= SHORT {
            return (0..len).find(|&index| matches(index));
        }
        let start = self.0.get() % len;
        let mut outwards = (0..=len / 2).flat_map(|step| [(start + step) % len, (start + len - step) % len]);
        outwards.find(|&index| matches(index)).inspect(|&index| self.0.set(index))
    }
}

/// Walks a block that changes meanwhile. It passes over what is inserted between the last instruction that it gave and
/// the next. That next one may be erased, but not moved.
pub struct Cursor(u32);

impl Cursor {
    #[inline]
    pub fn next(&mut self, body: &Body<'_>) -> Option<Inst> {
        loop {
            let node = body.nodes.get(self.0 as usize)?;
            let inst = Inst(std::mem::replace(&mut self.0, node.next));
            if node.block != NONE {
                return Some(inst);
            }
        }
    }
}

/// The function as a whole.
impl<'p> Body<'p> {
    /// An empty body, for [`load`] to fill again and again.
    pub fn new(program: &'p Program<'p>) -> Body<'p> {
        Body {
            program,
            module: program.module,
            rank: Rank::FIRST,
            debug: DebugInfo::default(),
            attr_list: AttrListId::default(),
            personality: None,
            function: Function::default(),
            nodes: Vec::new(),
            novelty: Vec::new(),
            blocks: Vec::new(),
            uses: UseLists::default(),
            interner: constants::Interner::default(),
            attachments: Vec::new(),
            bundles: Vec::new(),
            labels: Vec::new(),
            fingers: Default::default(),
            properties: Properties::default(),
            cfg_version: 0,
            calls_returns_twice: false,
            type_cache: FxHashMap::default(),
            declaration_cache: FxHashMap::default(),
        }
    }

    /// Whether it has had a call such as `setjmp`. Any call may then lead back there, by an edge that is not in the graph.
    #[inline]
    pub fn calls_returns_twice(&self) -> bool {
        self.calls_returns_twice
    }

    #[inline]
    pub fn id(&self) -> GlobalId {
        self.function.id
    }

    #[inline]
    pub fn types(&self) -> &'p Types {
        &self.module.types
    }

    /// The function's own attributes.
    #[inline]
    pub fn attrs(&self) -> AttrList<'p> {
        self.module.attributes.list(self.attr_list)
    }

    #[inline]
    pub fn has_attr(&self, kind: AttrKind) -> bool {
        self.attrs().function().has(kind)
    }

    /// Whether the function is `optsize` or `minsize`.
    pub fn optimizes_for_size(&self) -> bool {
        self.has_attr(AttrKind::OptimizeForSize) || self.has_attr(AttrKind::MinSize)
    }

    pub fn subprogram(&self) -> Option<Md> {
        self.function.subprogram()
    }

    /// For questions about types, constants and calls alone: it knows neither the blocks nor the order.
    #[inline]
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(self.module, &self.function)
    }

    pub fn args(&self) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<> {
        self.function.args()
    }

    /// How many instructions are in blocks.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.properties.instructions
    }

    #[inline]
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// Whether any instruction has this opcode, which spares a pass the search.
    #[inline]
    pub fn has_any(&self, opcode: Opcode) -> bool {
        self.properties.count(opcode) > 0
    }

    /// Every instruction's number is below this.
    #[inline]
    pub fn inst_limit(&self) -> usize {
        self.nodes.len()
    }

    /// Every block's number is below this.
    #[inline]
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }

    /// Changes whenever a block or an edge does.
    #[inline]
    pub fn cfg_version(&self) -> u64 {
        self.cfg_version
    }

    /// The blocks by number, which is no useful order but that the entry is first.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        (0..self.blocks.len() as u32).map(Block).filter(|&block| !self.is_erased_block(block))
    }
}

/// Types.
impl Body<'_> {
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.scope().ty(value)
    }

    /// The width of a scalar integer type.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        int_bits(self.module, ty)
    }

    /// The width of an integer type, or of a vector's integer lanes.
    #[inline]
    pub fn lane_bits(&self, ty: Type) -> Option<u32> {
        self.int_bits(ty).or_else(|| self.int_bits(self.types().scalar(ty)))
    }

    /// A type that the caller knows to be valid.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        let types = self.types();
        *self.type_cache.entry(kind).or_insert_with_key(|kind| types.intern(kind.clone()).expect("the type is valid"))
    }

    pub fn int_type(&mut self, bits: u32) -> Type {
        match bits {
            1 | 8 | 16 | 32 | 64 | 128 => self.types().int(bits).expect("the width is valid"),
            _ => self.intern_type(TypeKind::Int(bits)),
        }
    }

    pub fn vector_type(&mut self, element: Type, len: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, len, scalable: false })
    }

    /// `element`, or a vector of it with the shape of `ty` if that is a vector.
    #[inline]
    pub fn with_element(&mut self, ty: Type, element: Type) -> Type {
        match *self.types().kind(ty) {
            TypeKind::Vector { len, scalable, .. } => self.intern_type(TypeKind::Vector { element, len, scalable }),
            _ => element,
        }
    }

    /// The one type of this size that a `getelementptr` indexes.
    pub fn stride_type(&mut self, bytes: u64) -> Type {
        match bytes {
            1 => Type::I8,
            _ => self.intern_type(TypeKind::Array { element: Type::I8, len: bytes }),
        }
    }
}

/// Instructions.
impl Body<'_> {
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.function.operands(inst)
    }

    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The instruction that `value` is, if it has this opcode.
    #[inline]
    pub fn def(&self, value: Value, opcode: Opcode) -> Option<Inst> {
        value.as_inst().filter(|&inst| self[inst].opcode == opcode)
    }

    /// The pointer, the index and the stride in bytes of a `getelementptr` of one pointer.
    #[inline]
    pub fn as_gep(&self, value: Value) -> Option<(Value, Value, u64)> {
        let gep = self.def(value, Opcode::GetElementPtr).filter(|&gep| self[gep].ty == Type::PTR)?;
        let &[pointer, index] = self.operands(gep) else { return None };
        let source_type = self[gep].source_type;
        Some((pointer, index, if source_type == Type::I8 { 1 } else { self.types().alloc_size(source_type) }))
    }

    /// The pointer of a `load`, `store`, `cmpxchg` or `atomicrmw`.
    #[inline]
    pub fn pointer_operand(&self, inst: Inst) -> Value {
        self.operand(inst, usize::from(self[inst].opcode == Opcode::Store))
    }

    /// The type that a `load`, `store`, `cmpxchg` or `atomicrmw` accesses.
    #[inline]
    pub fn accessed_type(&self, inst: Inst) -> Type {
        match self[inst].opcode {
            Opcode::Load => self[inst].ty,
            Opcode::Store => self.ty(self.operand(inst, 0)),
            _ => self.ty(self.operand(inst, 1)),
        }
    }

    /// The size of an `alloca` in the entry block whose count is constant.
    pub fn static_alloca_size(&self, inst: Inst) -> Option<u64> {
        let data = &self[inst];
        let is_static = data.opcode == Opcode::Alloca && data.flags.is_empty() && self.block_of(inst) == Block::ENTRY;
        let element = Some(&self.types()[data.source_type]).filter(|element| is_static && element.sized)?;
        self.as_int(self.operand(inst, 0))?.checked_mul(element.alloc_size)
    }

    #[inline]
    pub fn call(&self, inst: Inst) -> Call<'_> {
        self.scope().call(inst)
    }

    #[inline]
    pub fn call_args(&self, call: Inst) -> &[Value] {
        self.function.call_args(call)
    }

    /// The intrinsic that `inst` calls, if it does.
    #[inline]
    pub fn intrinsic(&self, inst: Inst) -> Option<Intrinsic> {
        self.nodes[inst.0 as usize].intrinsic
    }

    #[inline]
    pub fn effects(&self, inst: Inst) -> Effects {
        self.nodes[inst.0 as usize].effects
    }

    #[inline]
    pub fn loc(&self, inst: Inst) -> Loc {
        self.nodes[inst.0 as usize].loc
    }

    /// The kind and node of each piece of metadata on an instruction.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> impl Iterator<Item = (u32, Md)> + Clone {
        let start = self.nodes[inst.0 as usize].attachments as usize;
        self.attachments[start..].iter().copied().take_while(|attachment| attachment.0 != NONE)
    }

    #[inline]
    pub fn attachment(&self, inst: Inst, kind: u32) -> Option<Md> {
        self.attachments(inst).find(|attachment| attachment.0 == kind).map(|attachment| attachment.1)
    }

    #[inline]
    pub fn is_erased(&self, inst: Inst) -> bool {
        self.nodes[inst.0 as usize].block == NONE
    }

    /// Arguments count as the entry block's.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        debug_assert!(!self.is_erased(inst));
        Block(self.nodes[inst.0 as usize].block)
    }

    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        some_inst(self.nodes[inst.0 as usize].next)
    }

    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        some_inst(self.nodes[inst.0 as usize].previous)
    }

    /// The instructions that certainly ran just before `inst`, nearest first, as far as one path leads there.
    pub fn preceding(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        let previous = |&inst: &Inst| {
            self.previous(inst).or_else(|| Some(self.terminator(self.only_predecessor(self.block_of(inst))?)))
        };
        std::iter::successors(Some(inst), previous).skip(1)
    }

    /// Whether `first` is strictly before `second`, which is in the same block.
    pub fn comes_before(&self, first: Inst, second: Inst) -> bool {
        self.position(first) < self.position(second)
    }

    /// A number that ascends through the instruction's block, and holds until something is inserted there.
    #[inline]
    pub fn position(&self, inst: Inst) -> u32 {
        let block = self.block_of(inst);
        if !self.blocks[block.0 as usize].is_numbered.replace(true) {
            let step = (u32::MAX / 2 / self.nodes.len() as u32).max(1);
            for (index, inst) in (1..).zip(self.insts(block)) {
                self.nodes[inst.0 as usize].order.set(index * step);
            }
        }
        self.nodes[inst.0 as usize].order.get()
    }

    /// The instruction that a debug record stands before; `None` if its block is gone.
    pub fn record_position(&mut self, record: RecordId) -> Option<Inst> {
        let before = Cursor(self.debug.record(record).before.0).next(self)?;
        self.debug.set_anchor(record, before);
        Some(before)
    }

    /// Makes the debug records that are not in the blocks that `is_inside` picks forget the value of `inst`.
    pub fn forget_records_outside(&mut self, inst: Inst, is_inside: impl Fn(Block) -> bool) {
        for record in self.debug.users(inst) {
            if !self.record_position(record).is_some_and(|before| is_inside(self.block_of(before))) {
                self.debug.forget(record);
            }
        }
    }
}

/// Uses.
impl Body<'_> {
    #[inline]
    pub fn uses(&self, inst: Inst) -> impl Iterator<Item = Use> + Clone {
        self.uses.iter(inst)
    }

    /// The user of each use, with repeats.
    #[inline]
    pub fn users(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone {
        self.uses.iter(inst).map(|each| each.user)
    }

    #[inline]
    pub fn is_used(&self, inst: Inst) -> bool {
        self.uses.iter(inst).next().is_some()
    }

    /// The user of an instruction that has exactly one use.
    #[inline]
    pub fn only_user(&self, inst: Inst) -> Option<Inst> {
        let mut users = self.users(inst);
        users.next().filter(|_| users.next().is_none())
    }

    #[inline]
    pub fn has_one_use(&self, inst: Inst) -> bool {
        self.only_user(inst).is_some()
    }

    /// Which of its user's operands a use is.
    #[inline]
    pub fn operand_index(&self, of: Use) -> usize {
        (of.slot - self[of.user].operands.start) as usize
    }

    /// The block where the value is needed: for a phi, the predecessor.
    #[inline]
    pub fn use_block(&self, of: Use) -> Block {
        match self[of.user].opcode {
            Opcode::PHI => self.function.operand_pool[of.slot as usize + 1].to_block(),
            _ => self.block_of(of.user),
        }
    }

    /// Whether nothing uses `inst`, and nothing is lost if it does not run.
    #[inline]
    pub fn is_trivially_dead(&self, inst: Inst) -> bool {
        !self.is_used(inst) && self.effects(inst).is_removable()
    }
}

/// Blocks.
impl Body<'_> {
    #[inline]
    pub fn is_erased_block(&self, block: Block) -> bool {
        self.blocks[block.0 as usize].is_erased
    }

    /// Such a block is never copied, merged into another or bypassed.
    #[inline]
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.blocks[block.0 as usize].is_address_taken
    }

    /// The block that a `blockaddress` constant names, if it is this function's.
    pub fn addressed_block(&self, value: Value) -> Option<Block> {
        let limpid_ir::Constant::BlockAddress(function, label) = self.constant(value)? else { return None };
        self.labels.iter().find(|each| function == self.id() && each.1 == label).map(|each| each.0)
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        std::iter::successors(some_inst(self.blocks[block.0 as usize].first), |&inst| self.next(inst))
    }

    #[inline]
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        std::iter::successors(some_inst(self.blocks[block.0 as usize].last), |&inst| self.previous(inst))
    }

    #[inline]
    pub fn cursor(&self, block: Block) -> Cursor {
        Cursor(self.blocks[block.0 as usize].first)
    }

    #[inline]
    pub fn cursor_at(&self, first: Inst) -> Cursor {
        Cursor(first.0)
    }

    /// The first instruction of a block that is not empty.
    #[inline]
    pub fn first(&self, block: Block) -> Inst {
        Inst(self.blocks[block.0 as usize].first)
    }

    /// The last instruction of a block that is not empty.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        Inst(self.blocks[block.0 as usize].last)
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| self[inst].opcode == Opcode::PHI)
    }

    #[inline]
    pub fn has_phis(&self, block: Block) -> bool {
        self.phis(block).next().is_some()
    }

    #[inline]
    pub fn first_non_phi(&self, block: Block) -> Inst {
        self.insts(block).find(|&inst| self[inst].opcode != Opcode::PHI).expect("a block ends in a terminator")
    }

    /// The first instruction before which anything may be put: what follows the phis and the `landingpad`.
    pub fn insertion_point(&self, block: Block) -> Inst {
        let first = self.first_non_phi(block);
        self.next(first).filter(|_| self[first].opcode == Opcode::LandingPad).unwrap_or(first)
    }

    /// The first instruction before which `inst`'s value may be used; `None` for an `invoke` or a `callbr`.
    pub fn point_after(&self, inst: Inst) -> Option<Inst> {
        match self[inst].opcode {
            Opcode::PHI | Opcode::Argument => Some(self.insertion_point(self.block_of(inst))),
            _ => self.next(inst),
        }
    }

    pub fn is_landing_pad(&self, block: Block) -> bool {
        self[self.first_non_phi(block)].opcode == Opcode::LandingPad
    }

    /// Each once, in no order.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block.0 as usize].predecessors
    }

    /// The one predecessor, which may have several edges to the block.
    #[inline]
    pub fn only_predecessor(&self, block: Block) -> Option<Block> {
        if let &[only] = self.predecessors(block) { Some(only) } else { None }
    }

    /// In operand order, with repeats. A block that lacks its terminator has none.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let last = some_inst(self.blocks[block.0 as usize].last).filter(|&last| self[last].opcode.is_terminator());
        last.map_or(&[][..], |last| self.operands(last)).iter().filter_map(|operand| operand.as_block())
    }

    /// Each successor once, by number.
    #[inline]
    pub fn distinct_successors(&self, block: Block) -> SmallVec<[Block; 4]> {
        let last = some_inst(self.blocks[block.0 as usize].last).filter(|&last| self[last].opcode == Opcode::Br);
        let (first, second) = match last.map(|branch| self.operands(branch)) {
            Some(&[only]) => (only.to_block(), only.to_block()),
            Some(&[_, first, second]) => (first.to_block(), second.to_block()),
            _ => return self.sorted_successors(block),
        };
        SmallVec::from_buf_and_len(
            [first.min(second), first.max(second), first, first],
            1 + usize::from(first != second),
        )
    }

    fn sorted_successors(&self, block: Block) -> SmallVec<[Block; 4]> {
        let mut successors: SmallVec<[Block; 4]> = self.successors(block).collect();
        successors.sort_unstable();
        successors.dedup();
        successors
    }

    /// The target of a block that ends in an unconditional branch.
    #[inline]
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        match (self[self.terminator(block)].opcode, self.operands(self.terminator(block))) {
            (Opcode::Br, &[target]) => Some(target.to_block()),
            _ => None,
        }
    }

    /// The condition, and the targets if it is true and false, of a block that ends in a conditional branch.
    #[inline]
    pub fn conditional_branch(&self, block: Block) -> Option<(Value, Block, Block)> {
        match (self[self.terminator(block)].opcode, self.operands(self.terminator(block))) {
            (Opcode::Br, &[condition, if_true, if_false]) => Some((condition, if_true.to_block(), if_false.to_block())),
            _ => None,
        }
    }

    /// A switch's cases, without its default.
    pub fn cases(&self, switch: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone {
        self.operands(switch)[2..].chunks_exact(2).map(|pair| (pair[0], pair[1].to_block()))
    }

    /// A phi's values with their blocks.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone {
        self.operands(phi).chunks_exact(2).map(|pair| (pair[0], pair[1].to_block()))
    }

    /// The index of the operand that a phi has for a predecessor.
    #[inline]
    pub fn incoming_index(&self, phi: Inst, from: Block) -> Option<usize> {
        let operands = self.operands(phi);
        Some(2 * self.fingers[0].find(operands.len() / 2, |entry| operands[2 * entry + 1] == from.into())?)
    }

    /// The value that a phi has for a predecessor.
    #[inline]
    pub fn incoming_value(&self, phi: Inst, from: Block) -> Value {
        self.operand(phi, self.incoming_index(phi, from).expect("a phi has an entry for each predecessor"))
    }

    /// What `value` is on the edge from `from` to `block`: a phi of that block stands for its entry.
    #[inline]
    pub fn translate(&self, value: Value, block: Block, from: Block) -> Value {
        let phi = self.def(value, Opcode::PHI).filter(|&phi| self.block_of(phi) == block);
        phi.map_or(value, |phi| self.incoming_value(phi, from))
    }
}
