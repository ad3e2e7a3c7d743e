//! Turns conditional moves into branches, where a loop would otherwise wait for their conditions.
//!
//! A conditional move needs its condition and both inputs; past a branch the processor guesses and runs on. The pass
//! times two rounds of each innermost loop both ways, taking one guess in four to be wrong. These are the tests, and
//! the figures, of LLVM's `x86-cmov-conversion`.

use limpid_ir::metadata::kinds;
use limpid_machine::passes::Context;
use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{Edge, MBlock, MInst, MachineFunction, Operand, Reg};
use limpid_observe::Counter;
use smallvec::SmallVec;

use crate::isa::op;

/// The cycles that a wrong guess costs, and the guesses for each wrong one.
const MISPREDICTION: u32 = 16;
const GUESSES_PER_MISS: u32 = 4;
/// Branches must shorten two rounds by this many cycles, and by one part in this many.
const MIN_GAIN: u32 = 4;
const MIN_GAIN_PART: u32 = 8;
/// No more moves than this share a branch.
const MAX_GROUP: usize = 8;

/// The cycle in which a value is ready.
#[derive(Clone, Copy, Default)]
struct Ready {
    with_moves: u32,
    with_branches: u32,
}

impl Ready {
    fn later(self, other: Ready) -> Ready {
        Ready {
            with_moves: self.with_moves.max(other.with_moves),
            with_branches: self.with_branches.max(other.with_branches),
        }
    }

    fn gain(self) -> u32 {
        self.with_moves.saturating_sub(self.with_branches)
    }
}

#[derive(Clone, Copy, Default)]
struct Register {
    /// The header of the loop that the rest is about.
    header: Option<MBlock>,
    ready: Ready,
    uses: u32,
    is_load_address: bool,
}

/// An instruction that picks one of two virtual registers by the flags.
#[derive(Clone, Copy)]
struct ConditionalMove {
    result: Reg,
    if_true: Reg,
    if_false: Reg,
    /// Moves on a condition and on its opposite name the same one, with their inputs exchanged.
    condition: Operand,
}

impl ConditionalMove {
    #[inline]
    fn of(function: &MachineFunction, inst: MInst) -> Option<ConditionalMove> {
        if !matches!(function[inst].opcode, op::CMOV16rr | op::CMOV32rr | op::CMOV64rr) {
            return None;
        }
        let &[result, first, second, Operand::Imm(code)] = function.operands(inst) else { return None };
        let [result, first, second] = [result, first, second].map(|it| it.reg().filter(|reg| reg.is_virtual()));
        let (if_false, if_true) = if code & 1 == 0 { (first?, second?) } else { (second?, first?) };
        Some(ConditionalMove { result: result?, if_true, if_false, condition: Operand::Imm(code & !1) })
    }
}

/// Adjacent moves on one condition, which nothing else reads.
type Group = SmallVec<[(MInst, ConditionalMove); 2]>;

#[derive(Default)]
struct CmovConverter {
    /// By virtual register.
    registers: Vec<Register>,
    /// The groups of the loop at hand, in its order, and whether the condition of each comes late enough.
    candidates: Vec<(Group, bool)>,
    chosen: Vec<Group>,
    /// By block: the block that took over its successors.
    exits: Vec<Option<MBlock>>,
}

pub(super) fn run(cx: &mut Context) {
    if !cx.info.optimize_for_size && cx.function.layout.len() > 1 {
        CmovConverter::default().run(cx);
    }
}

impl CmovConverter {
    fn run(&mut self, cx: &mut Context) {
        cx.flow.update_loops(cx.function);
        let loops = &cx.flow.loops;
        for cycle in loops.iter() {
            let blocks = loops.nodes(cycle);
            if blocks.iter().all(|&block| loops.innermost(block) == Some(cycle)) {
                self.choose_in_loop(cx, blocks);
            }
        }
        if self.chosen.is_empty() {
            return;
        }
        self.exits.resize(cx.function.blocks.len(), None);
        // From the last group back, each instruction moves to a new block only once.
        while let Some(group) = self.chosen.pop() {
            let block = cx.function.block_of(group[0].0);
            let join = convert(cx, &group);
            self.exits[block.as_u32() as usize].get_or_insert(join);
            cx.observer.count(Counter::NumOfOptimizedCmovGroups);
        }
        let exit = |from: MBlock| self.exits[from.as_u32() as usize].unwrap_or(from);
        (0..self.exits.len() as u32).for_each(|block| cx.function.rename_phi_blocks(MBlock::from_u32(block), exit));
    }

    fn choose_in_loop(&mut self, cx: &Context, blocks: &[u32]) {
        self.candidates.clear();
        blocks.iter().for_each(|&block| self.find_groups(cx, MBlock::from_u32(block)));
        if self.candidates.is_empty() {
            return;
        }
        self.registers.resize(cx.function.reg_count(), Register::default());
        let [first, second] = [true, false].map(|is_first| self.time_round(cx, blocks, is_first));
        // If the path runs from round to round, branches must halve its growth.
        let growth = second.with_moves.saturating_sub(first.with_moves);
        let pays = match second.gain().checked_sub(first.gain()) {
            Some(0) => first.gain() * MIN_GAIN_PART >= first.with_moves,
            Some(more) => more * 2 >= growth && second.gain() * MIN_GAIN_PART >= second.with_moves,
            None => false,
        };
        if pays && second.gain() >= MIN_GAIN {
            // A choice between addresses to load from is a search, which cannot be guessed.
            let searches = |(_, choice): &(MInst, ConditionalMove)| {
                let result = &self.registers[choice.result.index()];
                result.uses == 1 && result.is_load_address
            };
            let worthy = self.candidates.drain(..).filter(|(group, is_late)| *is_late && !group.iter().any(searches));
            self.chosen.extend(worthy.map(|(group, _)| group));
        }
    }

    fn find_groups(&mut self, cx: &Context, block: MBlock) {
        let function = &*cx.function;
        let mut next = function.first(block);
        while let Some(first) = next {
            let as_move = |inst: MInst| Some((inst, ConditionalMove::of(function, inst)?));
            next = function.next(first);
            let Some((_, leader)) = as_move(first) else { continue };
            let moves = std::iter::successors(Some(first), |&inst| function.next(inst)).map_while(as_move);
            let group: Group = moves.take_while(|(_, it)| it.condition == leader.condition).take(MAX_GROUP).collect();
            let last = group[group.len() - 1].0;
            next = function.next(last);
            if !function.are_flags_read_after(last) && !group.iter().any(|&(inst, _)| is_unpredictable(cx, inst)) {
                self.candidates.push((group, true));
            }
        }
    }

    /// Times one more round of the loop, and returns when its last value is ready.
    fn time_round(&mut self, cx: &Context, blocks: &[u32], is_first: bool) -> Ready {
        let function = &*cx.function;
        let model = &cx.target.cpu_models()[0];
        let header = MBlock::from_u32(blocks[0]);
        let mut end = Ready::default();
        let mut flags = Ready::default();
        // The next move of a candidate: its group, and its place in that.
        let mut ahead = (0, 0);
        for inst in blocks.iter().flat_map(|&block| function.insts(MBlock::from_u32(block))) {
            let data = &function[inst];
            let mut ready = if data.is(InstrFlags::READS_FLAGS) { flags } else { Ready::default() };
            let loads = cx.target.plain_load_address(function, inst).is_some();
            for operand in function.operands(inst) {
                operand.for_each_use(|reg| {
                    if let Some(input) = register(&mut self.registers, header, reg) {
                        ready = ready.later(input.ready);
                        input.uses += u32::from(is_first);
                        input.is_load_address |= loads;
                    }
                });
            }
            if let Some((group, is_late)) = self.candidates.get_mut(ahead.0).filter(|it| it.0[ahead.1].0 == inst) {
                let inputs = [group[ahead.1].1.if_false, group[ahead.1].1.if_true];
                let [a, b] =
                    inputs.map(|reg| register(&mut self.registers, header, reg).map(|it| it.ready).unwrap_or_default());
                ready.with_branches = expected(a.with_branches, b.with_branches);
                let wait = flags.with_moves.saturating_sub(expected(a.with_moves, b.with_moves));
                *is_late &= is_first || wait * GUESSES_PER_MISS >= MISPREDICTION;
                ahead = if ahead.1 + 1 < group.len() { (ahead.0, ahead.1 + 1) } else { (ahead.0 + 1, 0) };
            }
            let latency = if data.opcode == Opcode::PHI { 0 } else { model.latency(function, inst).into() };
            let after = |cycle: u32| (cycle + latency).min(1 << 24);
            ready = Ready { with_moves: after(ready.with_moves), with_branches: after(ready.with_branches) };
            for result in function.operands(inst).iter().filter_map(Operand::def) {
                register(&mut self.registers, header, result).into_iter().for_each(|result| result.ready = ready);
            }
            if data.is(InstrFlags::WRITES_FLAGS) {
                flags = ready;
            }
            end = end.later(ready);
        }
        end
    }
}

/// What is known of `reg` in the loop at `header`. A value from outside is ready at once.
fn register(registers: &mut [Register], header: MBlock, reg: Reg) -> Option<&mut Register> {
    let register = reg.is_virtual().then(|| &mut registers[reg.index()])?;
    if register.header != Some(header) {
        *register = Register { header: Some(header), ..Register::default() };
    }
    Some(register)
}

/// When the chosen one of two inputs is ready, if the later is chosen three times in four.
fn expected(a: u32, b: u32) -> u32 {
    (3 * a.max(b) + a.min(b)).div_ceil(4)
}

fn is_unpredictable(cx: &Context, inst: MInst) -> bool {
    let attachments = cx.function[inst].origin.expand().map(|origin| cx.scope.function.attachments_of(origin));
    attachments.unwrap_or_default().iter().any(|attachment| attachment.kind == kinds::UNPREDICTABLE)
}

/// Ends the group's block with a branch to two empty blocks, and returns the block in which they join.
fn convert(cx: &mut Context, group: &Group) -> MBlock {
    let (first, leader) = group[0];
    let block = cx.function.block_of(first);
    let join = cx.function.split_after(group[group.len() - 1].0);
    cx.function.origin = cx.function[first].origin.expand();
    let [taken, other] = [(); 2].map(|()| cx.add_jump_block(join));
    let function = &mut *cx.function;
    let before = function.first(join);
    // A phi cannot read another of its block, so it takes what that one takes on the same edge.
    let mut done = SmallVec::<[ConditionalMove; 2]>::new();
    for &(inst, mut choice) in group {
        for earlier in &done {
            choice.if_true = if choice.if_true == earlier.result { earlier.if_true } else { choice.if_true };
            choice.if_false = if choice.if_false == earlier.result { earlier.if_false } else { choice.if_false };
        }
        let [if_true, if_false] = [choice.if_true, choice.if_false].map(Operand::Use);
        let operands = [Operand::Def(choice.result), if_true, Operand::Block(taken), if_false, Operand::Block(other)];
        function.replace(inst, Opcode::PHI, &operands);
        function.move_to(join, before, inst);
        done.push(choice);
    }
    function.push(block, op::JCC_1, &[Operand::Block(taken), leader.condition]);
    function.push(block, op::JMP_1, &[Operand::Block(other)]);
    for to in [taken, other] {
        function[block].successors.push(Edge { to, weight: 0.5 });
        function[to].frequency = function[block].frequency / 2.0;
    }
    function.origin = None;
    join
}
