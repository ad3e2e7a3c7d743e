//! [`MachineFunction`]: blocks of linked instructions over one operand pool, and the means to build and edit them.
//!
//! Removed instructions and blocks keep their numbers. One value is reset and reused for every function.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use limpid_ir::{Block, GlobalId, Inst};
use limpid_mc::{InstrDesc, InstrFlags, InstrTable, Opcode, RegBank, RegSet, RegisterInfo, Role};
use limpid_object::{Exceptions, PadId};
use smallvec::SmallVec;

use super::effects::OpcodeFacts;
use super::{
    ConstantPool, Frame, InlineAsm, InstData, MInst, MemFlags, MemRef, Operand, Reg, Substitution, Symbol, SymbolKind,
    Variable, Via,
};

/// A block of a [`MachineFunction`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MBlock(u32);
entity_impl!(MBlock, "%bb.");

impl MBlock {
    pub const ENTRY: MBlock = MBlock(0);
}

/// An edge to a successor.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: MBlock,
    /// Relative to the block's other edges; 0 if unknown. Once frequencies are estimated, a probability.
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub successors: SmallVec<[Edge; 2]>,
    /// The IR block that this is, or is a part of.
    pub origin: Option<Block>,
    /// Its code stands for that of several places in the source.
    pub has_many_sources: bool,
    /// Set if the block is a landing pad: its entry in [`MachineFunction::exceptions`].
    pub landing_pad: Option<PadId>,
    /// Set if a `blockaddress` may name the block: the IR block that it names.
    pub address_taken: Option<Block>,
    /// How often the block runs for each run of the entry.
    pub frequency: f32,
    pub align_log2: u8,
    /// The table that the block jumps through. Selection need not set it.
    pub jump_table: Option<u32>,
    /// The block reads the flags that its only predecessor leaves, as it may once they are past changing.
    pub inherits_flags: bool,
    /// After frame lowering: the block is entered with the frame set up.
    pub in_frame: bool,
    first: PackedOption<MInst>,
    last: PackedOption<MInst>,
}

/// What a virtual register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegData {
    pub bank: RegBank,
    /// The low bytes that matter, which copies and spills keep: a power of two.
    pub size: u8,
}

#[derive(Debug)]
pub struct MachineFunction {
    pub blocks: PrimaryMap<MBlock, BlockData>,
    /// The blocks that exist, in the order of the code. The entry is first.
    pub layout: Vec<MBlock>,
    pub frame: Frame,
    pub constants: ConstantPool,
    pub jump_tables: Vec<Vec<MBlock>>,
    pub externals: Vec<Cow<'static, str>>,
    pub block_addresses: Vec<(GlobalId, Block)>,
    pub inline_asm: Vec<InlineAsm>,
    pub variables: Vec<Variable>,
    /// Selection adds pads and type ids; emission fills in the offsets and call sites.
    pub exceptions: Exceptions,
    /// A `freeze` may pass an undefined register on, whose users must then all see the same bits.
    pub has_freeze: bool,
    /// What the latest passes did that the verifier cannot see for itself.
    pub substitutions: Vec<Substitution>,
    /// The origin that new instructions get.
    pub origin: Option<Inst>,
    pub reg_origins: crate::RegOrigins,
    table: InstrTable,
    /// By opcode. Filled on first use.
    opcodes: Vec<OpcodeFacts>,
    registers: &'static RegisterInfo,
    /// Some operand, now or in the past, allows only a part of its bank.
    has_restrictions: bool,
    insts: PrimaryMap<MInst, InstData>,
    operands: Vec<Operand>,
    memory: Vec<MemRef>,
    regs: Vec<RegData>,
}

/// Building.
impl MachineFunction {
    pub fn new(table: InstrTable, registers: &'static RegisterInfo) -> Self {
        Self {
            blocks: PrimaryMap::new(),
            layout: Vec::new(),
            frame: Frame::default(),
            constants: ConstantPool::default(),
            jump_tables: Vec::new(),
            externals: Vec::new(),
            block_addresses: Vec::new(),
            inline_asm: Vec::new(),
            variables: Vec::new(),
            exceptions: Exceptions::default(),
            has_freeze: false,
            substitutions: Vec::new(),
            origin: None,
            reg_origins: Default::default(),
            table,
            opcodes: Vec::new(),
            registers,
            has_restrictions: false,
            insts: PrimaryMap::new(),
            operands: Vec::new(),
            memory: Vec::new(),
            regs: Vec::new(),
        }
    }

    /// Empties the function, which then has no blocks, and keeps its memory.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.layout.clear();
        self.frame.clear();
        self.constants.clear();
        self.jump_tables.clear();
        self.externals.clear();
        self.block_addresses.clear();
        self.inline_asm.clear();
        self.variables.clear();
        self.exceptions = Exceptions::default();
        self.has_freeze = false;
        self.has_restrictions = false;
        self.substitutions.clear();
        self.origin = None;
        self.reg_origins.clear();
        self.insts.clear();
        self.operands.clear();
        self.memory.clear();
        self.regs.clear();
    }

    /// Adds a block at the end of the layout.
    pub fn add_block(&mut self, origin: Option<Block>) -> MBlock {
        let block = self.blocks.push(BlockData { origin, ..BlockData::default() });
        self.layout.push(block);
        block
    }

    /// Adds an edge. `weight` is relative to the block's other edges, from branch weights; 0 leaves it to heuristics.
    /// Repeated edges are merged later.
    pub fn add_successor(&mut self, from: MBlock, to: MBlock, weight: u32) {
        self.blocks[from].successors.push(Edge { to, weight: weight as f32 });
    }

    /// A new virtual register, of which the low `size` bytes matter.
    #[inline]
    pub fn add_reg(&mut self, bank: RegBank, size: u8) -> Reg {
        debug_assert!(size.is_power_of_two());
        self.regs.push(RegData { bank, size });
        Reg::from_index(self.regs.len() - 1)
    }

    /// A new virtual register of the same bank and size as `other`.
    pub fn add_reg_like(&mut self, other: Reg) -> Reg {
        self.add_reg(self[other].bank, self[other].size)
    }

    /// The symbol of a library function. Calls go through the PLT.
    pub fn external(&mut self, name: impl Into<Cow<'static, str>>) -> Symbol {
        let name = name.into();
        // The library's names are few, so the search is bounded.
        let index = self.externals.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.externals.push(name);
            self.externals.len() - 1
        });
        Symbol::new(SymbolKind::External(index as u32), Via::Plt)
    }

    /// The symbol of a new jump table. An entry is 32 bits: the block's address less the table's.
    pub fn add_jump_table(&mut self, targets: Vec<MBlock>) -> Symbol {
        self.jump_tables.push(targets);
        Symbol::new(SymbolKind::JumpTable(self.jump_tables.len() as u32 - 1), Via::Direct)
    }

    /// The symbol of `blockaddress(function, block)`.
    pub fn block_address(&mut self, function: GlobalId, block: Block) -> Symbol {
        self.block_addresses.push((function, block));
        Symbol::new(SymbolKind::BlockAddress(self.block_addresses.len() as u32 - 1), Via::Direct)
    }

    /// Appends an instruction to `block`.
    #[inline]
    pub fn push(&mut self, block: MBlock, opcode: Opcode, operands: &[Operand]) -> MInst {
        let inst = self.create(opcode, operands);
        self.link(block, None, inst);
        inst
    }

    /// Appends `to = COPY from`.
    pub fn push_copy(&mut self, block: MBlock, to: impl Into<Reg>, from: impl Into<Reg>) -> MInst {
        self.push(block, Opcode::COPY, &[Operand::Def(to.into()), Operand::Use(from.into())])
    }

    /// Appends an `INLINEASM`. It keeps its order with every memory access, and destroys the flags.
    pub fn push_inline_asm(&mut self, block: MBlock, asm: InlineAsm, operands: &[Operand]) -> MInst {
        let inst = self.push(block, Opcode::INLINEASM, operands);
        self.add_operands(inst, &[Operand::Imm(self.inline_asm.len() as i64)]);
        self.add_inline_asm(asm);
        self[inst].flags |= InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE;
        inst
    }

    pub fn add_inline_asm(&mut self, asm: InlineAsm) {
        self.has_restrictions |= asm.arguments.iter().any(|argument| argument.allowed != RegSet::ALL);
        self.inline_asm.push(asm);
    }

    /// Inserts an instruction before `before`, or at the end of `block`.
    pub fn insert(&mut self, block: MBlock, before: Option<MInst>, opcode: Opcode, operands: &[Operand]) -> MInst {
        let inst = self.create(opcode, operands);
        self.link(block, before, inst);
        inst
    }

    /// Inserts an instruction before `anchor`, with the same origin.
    pub fn insert_before(&mut self, anchor: MInst, opcode: Opcode, operands: &[Operand]) -> MInst {
        let inst = self.insert(self.block_of(anchor), Some(anchor), opcode, operands);
        self[inst].origin = self[anchor].origin;
        inst
    }

    /// Inserts an instruction after `anchor`, with the same origin.
    pub fn insert_after(&mut self, anchor: MInst, opcode: Opcode, operands: &[Operand]) -> MInst {
        let inst = self.insert(self.block_of(anchor), self.next(anchor), opcode, operands);
        self[inst].origin = self[anchor].origin;
        inst
    }

    /// Makes an instruction that is in no block yet.
    pub fn create(&mut self, opcode: Opcode, operands: &[Operand]) -> MInst {
        let first_operand = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.create_from_pool(opcode, first_operand)
    }

    /// Appends an instruction that defines `results` from `inputs`.
    #[inline]
    pub fn push_defining(&mut self, block: MBlock, opcode: Opcode, results: &[Reg], inputs: &[Operand]) -> MInst {
        let first_operand = self.operands.len();
        results.iter().for_each(|&result| self.operands.push(Operand::Def(result)));
        self.operands.extend_from_slice(inputs);
        let inst = self.create_from_pool(opcode, first_operand);
        self.link(block, None, inst);
        inst
    }

    #[inline(always)]
    fn create_from_pool(&mut self, opcode: Opcode, first_operand: usize) -> MInst {
        let &OpcodeFacts { flags, has_constraints, .. } = self.learn(opcode);
        let inst = self.insts.push(InstData {
            opcode,
            flags,
            origin: self.origin.into(),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            first_operand: first_operand as u32,
            operand_count: (self.operands.len() - first_operand) as u32,
            memory: u32::MAX,
        });
        if has_constraints {
            self.constrain(inst);
        }
        inst
    }

    /// Makes a copy of `inst` that is in no block yet.
    pub fn duplicate(&mut self, inst: MInst) -> MInst {
        let data = self[inst];
        let first_operand = self.operands.len() as u32;
        self.operands.extend_from_within(self.operand_range(inst));
        self.insts.push(InstData {
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            first_operand,
            ..data
        })
    }

    /// Says what `inst` loads or stores.
    pub fn set_memory(&mut self, inst: MInst, memory: MemRef) {
        self.insts[inst].memory = self.memory.len() as u32;
        self.memory.push(memory);
        if memory.flags.intersects(MemFlags::VOLATILE | MemFlags::ATOMIC) {
            self[inst].flags |= InstrFlags::SIDE_EFFECTS;
        }
    }

    /// Appends operands: a `PHI`'s next pair, for one. Repeated calls take amortized constant time only while no other
    /// instruction is made in between, so give a `PHI` all its pairs at once.
    pub fn add_operands(&mut self, inst: MInst, operands: &[Operand]) {
        let range = self.operand_range(inst);
        if range.end != self.operands.len() {
            self.insts[inst].first_operand = self.operands.len() as u32;
            self.operands.extend_from_within(range);
        }
        self.operands.extend_from_slice(operands);
        self.insts[inst].operand_count += operands.len() as u32;
    }
}

/// Editing.
impl MachineFunction {
    /// Changes the opcode, and brings the flags and the operands' ties in line with it.
    pub fn set_opcode(&mut self, inst: MInst, opcode: Opcode) {
        let has_constraints = self.learn(opcode).has_constraints;
        let mut flags = self.implied_flags(inst, opcode);
        // An invoke stays the end of its block.
        if flags.contains(InstrFlags::CALL) {
            flags |= self[inst].flags & InstrFlags::BRANCH;
        }
        let had_constraints = self.facts(inst).has_constraints;
        self[inst].opcode = opcode;
        self[inst].flags = flags;
        if has_constraints || had_constraints {
            self.constrain(inst);
        }
    }

    /// The flags that `opcode` and the memory reference of `inst` call for.
    #[inline]
    pub fn implied_flags(&self, inst: MInst, opcode: Opcode) -> InstrFlags {
        let is_ordered = |memory: &MemRef| memory.flags.intersects(MemFlags::VOLATILE | MemFlags::ATOMIC);
        let flags = self.opcodes[usize::from(opcode.0)].flags;
        if self.memory(inst).is_some_and(is_ordered) { flags | InstrFlags::SIDE_EFFECTS } else { flags }
    }

    #[inline]
    fn learn(&mut self, opcode: Opcode) -> &OpcodeFacts {
        if self.opcodes.is_empty() {
            self.opcodes = OpcodeFacts::of_all(self.table, self.registers);
        }
        &self.opcodes[usize::from(opcode.0)]
    }

    /// Marks the operands that the description calls tied or early.
    fn constrain(&mut self, inst: MInst) {
        self.has_restrictions |= self.facts(inst).is_restricted;
        let desc = self.desc(inst);
        let mut ties = 0;
        for (operand, role) in self.operands_mut(inst).iter_mut().zip(desc.operands) {
            match (role, *operand) {
                (Role::Tied(_), Operand::Use(reg) | Operand::Tied(reg, _)) => {
                    *operand = Operand::Tied(reg, ties);
                    ties += 1;
                }
                (Role::Use(_), Operand::Tied(reg, _)) => *operand = Operand::Use(reg),
                (Role::EarlyDef(_), Operand::Def(reg)) => *operand = Operand::EarlyDef(reg),
                _ => {}
            }
        }
    }

    /// Gives `inst` a new opcode and operands. It keeps its place, origin and memory reference.
    pub fn replace(&mut self, inst: MInst, opcode: Opcode, operands: &[Operand]) {
        if operands.len() <= self[inst].operand_count as usize {
            self.operands_mut(inst)[..operands.len()].copy_from_slice(operands);
        } else {
            self.insts[inst].first_operand = self.operands.len() as u32;
            self.operands.extend_from_slice(operands);
        }
        self.insts[inst].operand_count = operands.len() as u32;
        self.set_opcode(inst, opcode);
    }

    /// Keeps the first `count` operands.
    pub fn truncate_operands(&mut self, inst: MInst, count: usize) {
        self.insts[inst].operand_count = self[inst].operand_count.min(count as u32);
    }

    /// Forgets what `inst` was known to load or store.
    pub fn clear_memory(&mut self, inst: MInst) {
        self.insts[inst].memory = u32::MAX;
    }

    /// Puts an instruction that is in no block before `before`, or at the end of `block`.
    #[inline]
    pub fn link(&mut self, block: MBlock, before: Option<MInst>, inst: MInst) {
        let previous = match before {
            Some(next) => std::mem::replace(&mut self.insts[next].previous, inst.into()),
            None => std::mem::replace(&mut self.blocks[block].last, inst.into()),
        };
        match previous.expand() {
            Some(previous) => self.insts[previous].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        let data = &mut self.insts[inst];
        data.block = block.into();
        data.previous = previous;
        data.next = before.into();
    }

    /// Takes an instruction out of its block. It may be linked again.
    #[inline]
    pub fn remove(&mut self, inst: MInst) {
        let InstData { previous, next, .. } = self[inst];
        let block = self.insts[inst].block.take().expect("the instruction is in a block");
        match previous.expand() {
            Some(previous) => self.insts[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next.expand() {
            Some(next) => self.insts[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Removes `inst`, whose work `survivor` has taken on beside its own.
    pub fn fuse_into(&mut self, inst: MInst, survivor: MInst) {
        self.substitutions.push(Substitution::Fused(survivor, inst));
        self.remove(inst);
    }

    /// Notes that `part`, which is new, does some of the work of `whole`.
    pub fn note_expansion(&mut self, whole: MInst, part: MInst) {
        self.substitutions.push(Substitution::Fused(whole, part));
    }

    /// Visits the instructions in the order of the code. `visit` may remove its own, and does not see those that it
    /// adds.
    #[inline]
    pub fn edit_each(&mut self, mut visit: impl FnMut(&mut MachineFunction, MInst)) {
        for at in 0..self.layout.len() {
            let mut next = self.first(self.layout[at]);
            while let Some(inst) = next {
                next = self.next(inst);
                visit(self, inst);
            }
        }
    }

    /// Moves `inst` before `before`, or to the end of `block`.
    pub fn move_to(&mut self, block: MBlock, before: Option<MInst>, inst: MInst) {
        self.remove(inst);
        self.link(block, before, inst);
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: MInst) -> &mut [Operand] {
        let range = self.operand_range(inst);
        &mut self.operands[range]
    }
}

/// Reading.
impl MachineFunction {
    #[inline]
    fn operand_range(&self, inst: MInst) -> std::ops::Range<usize> {
        let data = &self.insts[inst];
        data.first_operand as usize..data.first_operand as usize + data.operand_count as usize
    }

    #[inline]
    pub fn operands(&self, inst: MInst) -> &[Operand] {
        &self.operands[self.operand_range(inst)]
    }

    /// The register of the operand at `index`, which is one.
    #[inline]
    pub fn reg_at(&self, inst: MInst, index: usize) -> Reg {
        self.operands(inst)[index].reg().expect("the operand is a register")
    }

    /// The destination and the source, if `inst` is a `COPY`.
    #[inline(always)]
    pub fn as_copy(&self, inst: MInst) -> Option<(Reg, Reg)> {
        if self[inst].opcode != Opcode::COPY {
            return None;
        }
        let [Operand::Def(to), Operand::Use(from), ..] = *self.operands(inst) else { unreachable!("it is a copy") };
        Some((to, from))
    }

    #[inline]
    pub fn facts(&self, inst: MInst) -> &OpcodeFacts {
        &self.opcodes[usize::from(self[inst].opcode.0)]
    }

    #[inline]
    pub fn table(&self) -> InstrTable {
        self.table
    }

    #[inline]
    pub fn registers(&self) -> &'static RegisterInfo {
        self.registers
    }

    /// Whether any operand may allow only a part of its bank.
    #[inline]
    pub fn has_restrictions(&self) -> bool {
        self.has_restrictions
    }

    /// The bank of a physical or a virtual register, if it is in one.
    pub fn bank_of(&self, reg: Reg) -> Option<RegBank> {
        reg.as_physical().map_or_else(|| Some(self[reg].bank), |register| self.registers.bank_of(register))
    }

    #[inline]
    pub fn desc(&self, inst: MInst) -> &'static InstrDesc {
        self.facts(inst).desc
    }

    #[inline]
    pub fn memory(&self, inst: MInst) -> Option<&MemRef> {
        self.memory.get(self[inst].memory as usize)
    }

    /// How many instructions were ever made: a bound for tables indexed by them.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// How many virtual registers there are.
    #[inline]
    pub fn reg_count(&self) -> usize {
        self.regs.len()
    }

    #[inline]
    pub fn is_linked(&self, inst: MInst) -> bool {
        self[inst].block.is_some()
    }

    #[inline]
    pub fn block_of(&self, inst: MInst) -> MBlock {
        self[inst].block.expect("the instruction is in a block")
    }

    #[inline]
    pub fn first(&self, block: MBlock) -> Option<MInst> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last(&self, block: MBlock) -> Option<MInst> {
        self.blocks[block].last.expand()
    }

    #[inline]
    pub fn next(&self, inst: MInst) -> Option<MInst> {
        self[inst].next.expand()
    }

    #[inline]
    pub fn previous(&self, inst: MInst) -> Option<MInst> {
        self[inst].previous.expand()
    }

    #[inline]
    pub fn insts(&self, block: MBlock) -> impl Iterator<Item = MInst> + '_ {
        std::iter::successors(self.first(block), |&inst| self.next(inst))
    }

    #[inline]
    pub fn insts_reversed(&self, block: MBlock) -> impl Iterator<Item = MInst> + '_ {
        std::iter::successors(self.last(block), |&inst| self.previous(inst))
    }

    pub fn phis(&self, block: MBlock) -> impl Iterator<Item = MInst> + '_ {
        self.insts(block).take_while(|&inst| self[inst].opcode == Opcode::PHI)
    }

    /// The first instruction that is no `PHI`.
    pub fn first_after_phis(&self, block: MBlock) -> Option<MInst> {
        self.insts(block).find(|&inst| self[inst].opcode != Opcode::PHI)
    }

    /// The first of the branches and returns that end the block.
    #[inline]
    pub fn first_terminator(&self, block: MBlock) -> Option<MInst> {
        self.insts_reversed(block).take_while(|&inst| self[inst].is_terminator()).last()
    }

    #[inline]
    pub fn successors(&self, block: MBlock) -> impl ExactSizeIterator<Item = MBlock> + '_ {
        self.blocks[block].successors.iter().map(|edge| edge.to)
    }
}

macro_rules! index_by {
    ($key:ty => $value:ty, |$function:ident, $index:ident| $place:expr) => {
        impl Index<$key> for MachineFunction {
            type Output = $value;
            #[inline]
            fn index(&self, $index: $key) -> &$value {
                let $function = self;
                &$place
            }
        }

        impl IndexMut<$key> for MachineFunction {
            #[inline]
            fn index_mut(&mut self, $index: $key) -> &mut $value {
                let $function = self;
                &mut $place
            }
        }
    };
}

index_by!(MInst => InstData, |function, inst| function.insts[inst]);
index_by!(MBlock => BlockData, |function, block| function.blocks[block]);
index_by!(Reg => RegData, |function, reg| function.regs[reg.index()]);
