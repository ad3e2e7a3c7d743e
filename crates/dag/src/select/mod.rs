//! Instruction selection: covers a legal DAG with a target's rules, and appends machine IR to a block.
//!
//! Three walks, none of which changes the graph:
//! 1. `order` lines the nodes up as the source had them.
//! 2. `cover` goes backwards, and finds a rule for each node whose result something still needs.
//! 3. `emit` goes forwards, and runs each rule's actions.
//!
//! A leaf is selected where it is first needed in a register. Flags are a node's last operand; their producer has no
//! chain, and is emitted directly before a consumer, again if something has overwritten them since.

mod builtin;
mod cover;
mod emit;
mod matcher;
mod order;
mod selected;
pub mod table;

use limpid_ir::{Block, GlobalId, Module};
use limpid_mc::{Opcode, RegBank, RegSet};
use limpid_mir::{Address, MBlock, MInst, MachineFunction, Operand, Reg, Symbol, Via};
use limpid_target::Error;

use super::graph::{Dag, MemRef, NodeId, Op, Val, Vt};
use table::{RuleSet, Span};

/// What the selector asks of a target.
pub trait Selection {
    fn rules(&self) -> &'static RuleSet;

    /// The bits that the rules' features are tested against.
    fn feature_bits(&self) -> u64;

    /// Every register that a call could destroy.
    fn all_registers(&self) -> RegSet;

    /// The name of one of the target's nodes.
    fn node_name(&self, op: Op) -> &'static str;

    /// Runs the matcher with this number. A predicate that holds answers [`operand`]`(value)`.
    fn match_operand(&self, matcher: u8, context: &mut Context, value: Val) -> Option<Operand>;

    /// The best address for `pointer`, for a folded load or for inline assembly.
    fn match_address(&self, context: &mut Context, pointer: Val) -> Address;

    /// The opcode to use where a rule says `opcode`, with the same operands: on x86, the VEX twin.
    fn encoding(&self, opcode: Opcode) -> Opcode {
        opcode
    }

    /// Whether `opcode`, the memory twin of some instruction, may do this load itself.
    fn can_fold(&self, _opcode: Opcode, _load: &MemRef) -> bool {
        true
    }

    /// Whether `writer` left the flags as the users of `node` need them, so that the comparison `opcode operands`,
    /// for which `node` stands, can be left out.
    fn has_compared(&self, _function: &MachineFunction, _writer: MInst, _comparison: &Comparison) -> bool {
        false
    }
}

/// An instruction that only sets the flags, before it is emitted.
pub struct Comparison<'a> {
    /// The operation of the node that it was selected for.
    pub op: Op,
    pub opcode: Opcode,
    pub operands: &'a [Operand],
}

/// What a target's matchers work with.
pub struct Context<'a> {
    pub module: &'a Module,
    pub dag: &'a Dag,
    pub function: &'a mut MachineFunction,
    /// The access whose address is being matched.
    pub access: Option<&'a MemRef>,
}

impl Context<'_> {
    /// The symbol and offset that a leaf is the address of.
    pub fn symbol(&mut self, value: Val) -> Option<(Symbol, i64)> {
        let node = &self.dag[value];
        Some(match node.op {
            Op::GLOBAL_ADDRESS => (Symbol::global(GlobalId::from_u32(node.aux), Via::Direct), node.data as i64),
            Op::EXTERNAL_SYMBOL => (self.function.external(self.dag.symbol_name(value)), 0),
            Op::CONSTANT_POOL => {
                let (bytes, align) = self.dag.pool_entry(value);
                (self.function.constants.add(bytes, align.trailing_zeros() as u8), 0)
            }
            Op::BLOCK_ADDRESS => {
                (self.function.block_address(GlobalId::from_u32(node.aux), Block::from_u32(node.data as u32)), 0)
            }
            _ => return None,
        })
    }
}

/// In what a matcher returns, the stand-in for the register that `value` will be in.
#[inline]
pub fn register(value: Val) -> Reg {
    Reg::from_index(value.node().index() * Val::MAX_RESULTS + value.number())
}

/// `value` in a register, as a matcher's answer.
#[inline]
pub fn operand(value: Val) -> Operand {
    Operand::Use(register(value))
}

/// The inverse of [`register`].
#[inline]
fn value_of(stand_in: Reg) -> Val {
    NodeId((stand_in.index() / Val::MAX_RESULTS) as u32).result(stand_in.index() % Val::MAX_RESULTS)
}

/// The bank that a legal type lives in.
#[inline]
pub fn bank_of(function: &MachineFunction, vt: Vt) -> RegBank {
    let banks = &function.registers().type_banks;
    match vt {
        _ if vt.is_scalar_int() => banks.integer,
        _ if !vt.is_vector() => banks.float,
        _ if vt.element_bits() == 1 => banks.mask,
        _ => banks.vector,
    }
}

/// The bytes of a register that holds a legal type.
#[inline]
pub fn size_of(vt: Vt) -> u8 {
    vt.bytes().next_power_of_two() as u8
}

/// How a node becomes instructions.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Choice {
    /// Nothing needs it, or a user computes it.
    #[default]
    Skipped,
    /// An operation that means the same on every target.
    Builtin,
    /// The node names its instruction.
    Machine,
    Rule(u16),
}

/// A load that an instruction does itself, in place of reading one of the rule's inputs from a register.
#[derive(Clone, Copy)]
struct FoldedInput {
    input: u8,
    /// The instruction's first two arguments change places.
    commuted: bool,
    opcode: Opcode,
}

/// What the walks know about one node.
#[derive(Clone, Copy, Default)]
struct State {
    /// The place in the order, from 1; 0 until it has one.
    position: u32,
    /// The earliest position of anything that the chain puts after this node.
    limit: u32,
    /// The latest position at which the node may be emitted again for its flags; 0 if none needs them.
    reach: u32,
    /// It is no leaf, and has no position yet.
    lacks_place: bool,
    needed: bool,
    /// Its last operand is flags. Known once it is chosen.
    reads_flags: bool,
    /// Some instruction reads it from a register, perhaps as part of an address that looks through its only user.
    is_read: bool,
    /// A load that is part of its user.
    folded: bool,
    choice: Choice,
    input_count: u16,
    first_input: u32,
    /// The load that is part of this node's instructions, or the entry token.
    load: u32,
    folded_input: Option<FoldedInput>,
    /// The register in which other blocks expect the first result.
    destination: Option<Reg>,
    /// The register of the first result, once emitted.
    register: Option<Reg>,
    /// Where the registers of the further results are in `Selector::more_registers`.
    more_registers: u32,
}

/// An instruction, and why it was emitted.
#[derive(Clone, Copy)]
pub struct Emitted {
    pub inst: MInst,
    pub node: NodeId,
    pub rule: Option<&'static str>,
}

/// The buffers of selection. One is reused for every block of a thread.
#[derive(Default)]
pub struct Selector {
    /// For each operation, its groups of rules.
    groups: Vec<Span>,
    states: Vec<State>,
    slots: matcher::Slots,
    keys: Vec<u64>,
    path: Vec<(NodeId, u32)>,
    order: Vec<NodeId>,
    /// What the rules matched, with stand-ins for registers.
    inputs: Vec<Operand>,
    more_registers: Vec<Option<Reg>>,
    /// The inputs of the instruction that is being made.
    arguments: Vec<Operand>,
    /// Set this to have each block's instructions listed in `log`.
    pub keeps_log: bool,
    pub log: Vec<Emitted>,
}

/// The selection of one block.
struct Run<'a> {
    module: &'a Module,
    selector: &'a mut Selector,
    dag: &'a Dag,
    function: &'a mut MachineFunction,
    target: &'a dyn Selection,
    rules: &'static RuleSet,
    features: u64,
    block: MBlock,
    /// The node whose flags the machine holds.
    flags: Option<NodeId>,
    /// The instruction that last wrote the flags.
    flags_writer: Option<MInst>,
}

impl Selector {
    /// Appends the instructions of `dag`, whose types and operations are legal, to `block`.
    ///
    /// Every stack slot that the graph names is already the frame object of the same number.
    pub fn run(
        &mut self,
        module: &Module,
        dag: &Dag,
        target: &dyn Selection,
        function: &mut MachineFunction,
        block: MBlock,
    ) -> Result<(), Error> {
        let rules = target.rules();
        if self.groups.is_empty() {
            self.index(rules);
        }
        self.inputs.clear();
        self.more_registers.clear();
        self.log.clear();
        self.line_up(dag);
        let features = target.feature_bits();
        let mut run = Run {
            module,
            selector: self,
            dag,
            function,
            target,
            rules,
            features,
            block,
            flags: None,
            flags_writer: None,
        };
        run.cover()?;
        run.emit_all()
    }

    /// The register that `value` was computed in by the last run, if it needed one.
    #[inline]
    pub fn register_of(&self, value: Val) -> Option<Reg> {
        let state = &self.states[value.node().index()];
        match value.number() {
            0 => state.register,
            _ if state.more_registers == 0 => None,
            number => self.more_registers[state.more_registers as usize + number - 2],
        }
    }

    fn index(&mut self, rules: &RuleSet) {
        self.groups.resize(Op::FIRST_MACHINE.into(), Span::default());
        for (index, group) in rules.groups.iter().enumerate().rev() {
            let span = &mut self.groups[group.op.index()];
            *span = Span(index as u16, span.1 + 1);
        }
    }
}

impl Run<'_> {
    #[inline]
    fn state(&mut self, node: impl Into<NodeId>) -> &mut State {
        &mut self.selector.states[node.into().index()]
    }

    /// The node whose flags `node` reads.
    #[inline(always)]
    fn flags_source(&self, node: NodeId) -> Option<NodeId> {
        let reads_flags = self.selector.states[node.index()].reads_flags;
        if reads_flags { self.dag.operands(node).last().map(|last| last.node()) } else { None }
    }

    /// The operands of `node`, without its chain.
    #[inline]
    fn value_operands(dag: &Dag, node: NodeId) -> &[Val] {
        &dag.operands(node)[usize::from(dag[node].has_chain())..]
    }
}
