//! Brings selection's output into the form that later passes rely on, and fills in the function's info.
//!
//! Afterwards every block is reachable, and lists each successor once. A `PHI` has one input for each of two or more
//! predecessors. An `invoke` or an `asm goto` is its block's first terminator, and leads to blocks of its own in which
//! its results are picked up. The frame holds the largest outgoing area, so call sequences need no markers, except
//! where the callee pops.

use limpid_ir::AttrKind;
use limpid_mc::{InstrFlags, Opcode};
use limpid_mir::{Edge, MBlock, MInst, MachineFunction, Operand, SymbolKind};
use limpid_target::Error;
use smallvec::SmallVec;

use super::Context;
use super::call_clobbers::CallClobbers;

#[derive(Default)]
pub struct FinalizeIsel {
    /// Calls and assembly that may jump.
    jumping: Vec<MInst>,
    /// By block: the block that took over its normal successors.
    exits: Vec<Option<MBlock>>,
    /// By block, with a meaning for each step.
    marks: Vec<u32>,
}

impl FinalizeIsel {
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Error> {
        cx.function.origin = None;
        self.scan(cx);
        self.end_blocks_at_jumps(cx);
        cx.target.finalize_lowering(cx);
        cx.function.origin = None;
        merge_repeated_edges(cx.function, &mut self.marks);
        cx.flow.invalidate();
        cx.function.drop_unreachable(cx.flow);
        cx.flow.update_graph(cx.function);
        self.prune_phis(cx)
    }

    fn scan(&mut self, cx: &mut Context) {
        self.jumping.clear();
        let function = &mut *cx.function;
        let info = &mut cx.info;
        let mut clobbers = CallClobbers::default();
        for at in 0..function.layout.len() {
            let block = function.layout[at];
            let mut next = function.first(block);
            while let Some(inst) = next {
                next = function.next(inst);
                let data = &function[inst];
                if !data.is(InstrFlags::CALL | InstrFlags::SIDE_EFFECTS) {
                    continue;
                }
                let operands = function.operands(inst);
                match data.opcode {
                    Opcode::CALL_FRAME_SETUP => {
                        info.outgoing_bytes = info.outgoing_bytes.max(operands[0].imm().unwrap_or(0) as u64);
                        function.remove(inst);
                    }
                    Opcode::CALL_FRAME_DESTROY if operands.get(1).and_then(Operand::imm).unwrap_or(0) == 0 => {
                        function.remove(inst)
                    }
                    Opcode::LIFETIME_START | Opcode::LIFETIME_END => info.has_lifetime_markers = true,
                    Opcode::DYN_ALLOCA | Opcode::STACK_RESTORE => info.has_dynamic_stack = true,
                    _ if data.opcode == Opcode::INLINEASM || data.is(InstrFlags::CALL) => {
                        let origin = data.origin.expand().filter(|&origin| cx.scope.function[origin].opcode.is_call());
                        let call = origin.map(|origin| cx.scope.call(origin));
                        // Assembly may push, or call, and then wants an aligned stack and no red zone.
                        info.has_calls |= !data.is(InstrFlags::RETURN);
                        info.calls_returns_twice |= call.is_some_and(|call| call.has_attr(AttrKind::ReturnsTwice));
                        if operands.iter().any(|operand| matches!(operand, Operand::Unwind(_) | Operand::Block(_))) {
                            self.jumping.push(inst);
                        }
                        if data.is(InstrFlags::CALL) {
                            clobbers.settle(function, inst);
                        }
                    }
                    _ => {}
                }
            }
            if function.ends_in_computed_goto(block) {
                let table = function.insts_reversed(block).find_map(|inst| jump_table(function, inst));
                function[block].jump_table = table;
            }
        }
        info.kept_by_calls = clobbers.kept_by_calls();
    }

    fn end_blocks_at_jumps(&mut self, cx: &mut Context) {
        if self.jumping.is_empty() {
            return;
        }
        self.exits.clear();
        self.exits.resize(cx.function.blocks.len(), None);
        for &inst in &self.jumping {
            let function = &mut *cx.function;
            let block = function.block_of(inst);
            let tail = function.split_after(inst);
            function[inst].flags |= InstrFlags::BRANCH;
            self.exits[block.as_u32() as usize] = Some(tail);
            cx.add_jump(block, tail);
            for at in 0..cx.function.operands(inst).len() {
                match cx.function.operands(inst)[at] {
                    Operand::Unwind(pad) => {
                        cx.function[tail].successors.retain(|edge| edge.to != pad);
                        cx.function[block].successors.push(Edge { to: pad, weight: f32::EPSILON });
                    }
                    Operand::Block(to) => {
                        let own = repeat_tail(cx, tail, block, to);
                        cx.function.operands_mut(inst)[at] = Operand::Block(own);
                        cx.function[block].successors.push(Edge { to: own, weight: 0.1 });
                        cx.info.has_asm_goto = true;
                    }
                    _ => {}
                }
            }
            if cx.function[inst].opcode == Opcode::INLINEASM {
                let jump = cx.function.last(tail).and_then(|last| cx.function.operands(last).first()?.block());
                cx.function[tail].successors.retain(|edge| Some(edge.to) == jump);
            }
        }
        for at in 0..self.exits.len() {
            let block = MBlock::from_u32(at as u32);
            if cx.function[block].landing_pad.is_none() {
                cx.function.rename_phi_blocks(block, |from| {
                    self.exits.get(from.as_u32() as usize).copied().flatten().unwrap_or(from)
                });
            }
        }
    }

    fn prune_phis(&mut self, cx: &mut Context) -> Result<(), Error> {
        let function = &mut *cx.function;
        self.marks.clear();
        self.marks.resize(function.blocks.len(), u32::MAX);
        for at in 0..function.layout.len() {
            let block = function.layout[at];
            let mut next = function.first(block);
            while let Some(phi) = next.filter(|&inst| function[inst].opcode == Opcode::PHI) {
                next = function.next(phi);
                cx.flow.predecessors(block).for_each(|from| self.marks[from.as_u32() as usize] = phi.as_u32());
                let operands = function.operands_mut(phi);
                let mut kept = 1;
                for input in (1..operands.len()).step_by(2) {
                    let mark = operands[input + 1].block().map(|from| &mut self.marks[from.as_u32() as usize]);
                    if let Some(mark) = mark.filter(|mark| **mark == phi.as_u32()) {
                        *mark = u32::MAX;
                        operands.copy_within(input..input + 2, kept);
                        kept += 2;
                    }
                }
                if kept / 2 != cx.flow.predecessors(block).len() {
                    return Err(Error::invalid("a phi has no value for one of its block's predecessors"));
                }
                function.truncate_operands(phi, if kept == 3 { 2 } else { kept });
                if kept == 3 {
                    function.set_opcode(phi, Opcode::COPY);
                }
            }
        }
        Ok(())
    }
}

fn jump_table(function: &MachineFunction, inst: MInst) -> Option<u32> {
    function.operands(inst).iter().find_map(|operand| {
        let symbol = match *operand {
            Operand::Mem(address) => address.symbol?,
            Operand::Symbol(symbol, _) => symbol,
            _ => return None,
        };
        if let SymbolKind::JumpTable(table) = symbol.kind() { Some(table) } else { None }
    })
}

/// A block that picks up an `asm goto`'s results as `tail` does, and goes on to `to`, in place of `from`.
fn repeat_tail(cx: &mut Context, tail: MBlock, from: MBlock, to: MBlock) -> MBlock {
    let block = cx.add_jump_block(to);
    let function = &mut *cx.function;
    let jump = function.last(block);
    for inst in function.insts(tail).filter(|&inst| !function[inst].is_terminator()).collect::<SmallVec<[_; 8]>>() {
        let copy = function.duplicate(inst);
        function.link(block, jump, copy);
    }
    for phi in function.phis(to).collect::<SmallVec<[_; 8]>>() {
        let input = function.operands(phi)[1..].chunks_exact(2).find(|pair| pair[1] == Operand::Block(from));
        if let Some(value) = input.map(|pair| pair[0]) {
            function.add_operands(phi, &[value, Operand::Block(block)]);
        }
    }
    block
}

/// Joins the edges that have the same ends, and adds their weights.
pub fn merge_repeated_edges(function: &mut MachineFunction, places: &mut Vec<u32>) {
    places.resize(function.blocks.len().max(places.len()), 0);
    for &block in &function.layout {
        let edges = &mut function.blocks[block].successors;
        let mut kept = 0;
        for at in 0..edges.len() {
            let edge = edges[at];
            let place = &mut places[edge.to.as_u32() as usize];
            if (*place as usize) < kept && edges[*place as usize].to == edge.to {
                edges[*place as usize].weight += edge.weight;
            } else {
                *place = kept as u32;
                edges[kept] = edge;
                kept += 1;
            }
        }
        edges.truncate(kept);
    }
}
