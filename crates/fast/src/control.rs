//! Blocks' labels, branches, switches and landing pads.

use super::blocks::NOWHERE;
use super::selector::{Assumptions, Stop};
use super::{Callee, Class, FastTarget, Kind, Selector, Source};
use limpid_lowering::libcalls::Libcall;
use limpid_ir::{Block, Constant, Inst, InstData, IntPredicate, Opcode, Value, limits};
use limpid_lowering::switch::{Case, Cluster, ClusterKind, Clusters, Strategy};
use limpid_mc::PhysReg;
use limpid_mc::code::Label;
use limpid_object::PadId;
use limpid_target::Error;

/// So few clusters are tested one after another.
const MAX_LINEAR_CLUSTERS: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct BlockState {
    /// In `deaths`: the first of the values that die with this block.
    pub first_death: Option<u32>,
    /// The latest stub that leads here, with the position of the block that it leaves.
    pub stub: Option<(u32, Label)>,
    /// Where a `blockaddress` of this block leads, if not to its start.
    address: Option<Label>,
    pad: Option<PadId>,
}

#[derive(Default)]
pub(super) struct ControlState {
    /// The position of the block that is being emitted.
    pub position: u32,
    /// Whether a tail call in it has left the function.
    pub has_left: bool,
    pub blocks: Vec<BlockState>,
    /// Linked lists of values.
    pub deaths: Vec<(Inst, Option<u32>)>,
    /// Edges of the current terminator whose moves are still to be emitted.
    pub stubs: Vec<(Label, Block)>,
    first_label: Option<Label>,
    pads: Vec<(PadId, Label)>,
    clusters: Clusters,
    table: Vec<Label>,
}

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn start_blocks(&mut self) {
        let (control, count) = (&mut self.state.control, self.scope.function.block_count());
        control.position = 0;
        control.blocks.clear();
        control.blocks.resize(count, BlockState::default());
        control.deaths.clear();
        control.stubs.clear();
        control.pads.clear();
        control.first_label = Some(self.code.new_labels(count));
        self.blocks_named |= self.state.blocks.indirect_branches != 0;
    }

    #[inline]
    pub(super) fn block_label(&self, block: Block) -> Label {
        self.state.control.first_label.expect("the blocks have labels").nth(block.0)
    }

    #[inline]
    pub(super) fn is_next(&self, block: Block) -> bool {
        self.state.blocks.positions[block.0 as usize] == self.state.control.position + 1
    }

    /// Whether any code follows the current terminator.
    pub fn has_more_blocks(&self) -> bool {
        (self.state.control.position as usize) + 1 < self.state.blocks.order.len()
    }

    #[inline]
    pub(super) fn start_block(&mut self, position: u32) -> Block {
        let block = self.state.blocks.order[position as usize];
        (self.state.control.position, self.state.control.has_left) = (position, false);
        self.code.bind(self.block_label(block));
        if self.state.blocks.indirect_branches != 0 {
            T::mark_landing(self);
        }
        block
    }

    #[inline]
    pub(super) fn end_block(&mut self, block: Block) {
        self.forget_registers();
        if let Some(first_death) = self.state.control.blocks[block.0 as usize].first_death {
            self.bury(first_death);
        }
    }

    /// Turns labels into the offsets that the function's tables hold.
    pub(super) fn finish_blocks(&mut self) {
        for &(pad, label) in &self.state.control.pads {
            self.code.code.exceptions.pads[pad as usize].offset = self.code.label_offset(label).unwrap_or_default();
        }
        if self.blocks_named {
            for (block, state) in self.scope.function.blocks().zip(&self.state.control.blocks) {
                let reachable = self.state.blocks.positions[block.0 as usize] != NOWHERE;
                let label = state.address.unwrap_or(self.block_label(if reachable { block } else { Block::ENTRY }));
                let offset = self.code.label_offset(label).unwrap_or_default();
                self.code.code.block_addresses.push((block, offset));
            }
        }
        let frame = &self.state.frame;
        if frame.size() > limits::MAX_FRAME_SIZE {
            let limit = limits::MAX_FRAME_SIZE;
            self.fail(Error::limit(format!("the stack frame is larger than the limit of {limit} bytes")));
        } else if frame.has_dynamic_allocas && frame.outgoing_align.bytes() > 16 {
            self.hand_over("over-aligned-argument");
        } else if frame.has_dynamic_allocas && frame.outgoing_size() != self.assumed.outgoing {
            self.stop.get_or_insert(Stop::Restart(Assumptions { outgoing: frame.outgoing_size(), ..self.assumed }));
        }
    }

    #[inline]
    pub(super) fn branch(&mut self, operands: &[Value]) {
        let &[condition, if_true, if_false] = operands else { return self.take_edge(operands[0].to_block()) };
        let (mut taken, mut other) = (if_true.to_block(), if_false.to_block());
        let mut cond = self.take_cond(condition);
        // The edge that is not branched to needs no stub, and may fall through.
        if (self.has_phis(taken), self.is_next(taken)) > (self.has_phis(other), self.is_next(other)) {
            (cond, taken, other) = (T::invert(cond), other, taken);
        }
        let label = self.edge_label(taken);
        T::branch(self, cond, label);
        self.take_edge(other);
    }

    /// A `blockaddress` leads to the stub of the edge, which works only if no other `indirectbr` needs another.
    pub(super) fn indirect_branch(&mut self, operands: &[Value]) {
        let address = self.take_reg(operands[0], Class::WORD);
        T::jump_to(self, address);
        for block in operands[1..].iter().map(|block| block.to_block()) {
            if self.has_phis(block) && self.state.blocks.indirect_branches > 1 {
                return self.hand_over("several-indirect-branches");
            }
            self.state.control.blocks[block.0 as usize].address = Some(self.edge_label(block));
        }
        self.emit_stubs(true);
    }

    pub(super) fn switch(&mut self, inst: Inst, operands: &[Value]) {
        let (class, default) = (self.class_of(operands[0]), operands[1].to_block());
        if class.kind == Kind::Memory {
            self.test_wide_cases(inst, operands[0]);
            return self.take_edge(default);
        }
        let (function, constants) = (self.scope.function, self.scope.constants());
        let cases = function
            .cases(inst)
            .filter_map(|(value, target)| Some(Case { value: constants.as_index(value)?, target, weight: 1 }));
        let no_tables = self.scope.attrs().function().string("no-jump-tables") == Some(b"true");
        let mut clusters = std::mem::take(&mut self.state.control.clusters);
        clusters.build(cases, default, Strategy { jump_tables: !no_tables, bit_tests: false });
        let size = class.working_size();
        let value = self.take_extended(operands[0], class, true, size);
        self.search(&clusters, &clusters.clusters, (value, size), default);
        self.state.control.clusters = clusters;
        self.take_edge(default);
    }

    /// Branches to the case that `value` is in, and goes on if it is in none of `run`.
    fn search(&mut self, all: &Clusters, run: &[Cluster], (value, size): (PhysReg, u8), default: Block) {
        if run.len() > MAX_LINEAR_CLUSTERS {
            let ((below, above), upper_half) = (run.split_at(run.len() / 2), self.code.new_label());
            let cond = T::compare_imm(self, IntPredicate::Sge, value, size, above[0].low);
            T::branch(self, cond, upper_half);
            self.search(all, below, (value, size), default);
            let otherwise = self.edge_label(default);
            T::jump(self, otherwise);
            self.code.bind(upper_half);
            return self.search(all, above, (value, size), default);
        }
        for cluster in run {
            let next = self.code.new_label();
            match cluster.kind {
                ClusterKind::Range(block) => {
                    let mut predicate = IntPredicate::Eq;
                    if cluster.low != cluster.high {
                        let cond = T::compare_imm(self, IntPredicate::Slt, value, size, cluster.low);
                        T::branch(self, cond, next);
                        predicate = IntPredicate::Sle;
                    }
                    let (cond, label) =
                        (T::compare_imm(self, predicate, value, size, cluster.high), self.edge_label(block));
                    T::branch(self, cond, label);
                }
                ClusterKind::Table(entries) => {
                    let mut table = std::mem::take(&mut self.state.control.table);
                    table.clear();
                    table.extend(all.table_entries[entries.range()].iter().map(|&block| self.edge_label(block)));
                    T::jump_table(self, value, size, cluster.low, &table, next);
                    self.state.control.table = table;
                }
                ClusterKind::Bits(_) => unreachable!("no bit tests were asked for"),
            }
            self.code.bind(next);
        }
    }

    /// Compares an integer of more than 64 bits with each case, a word at a time.
    #[cold]
    fn test_wide_cases(&mut self, inst: Inst, value: Value) {
        let bits = self.scope.types().bits(self.scope.ty(value));
        let (home, word) = (self.take_memory(value), self.temp(Kind::Int));
        for (case, block) in self.scope.function.cases(inst) {
            let Constant::WideInt(words) = self.scope.constant(case) else { continue };
            let next = self.code.new_label();
            for (index, &expected) in (0..).zip(words) {
                let class = Class::int((bits - index as u64 * 64).min(64) as u8);
                T::extend(self, word, Source::Frame(home + index * 8), class, false, 8);
                let cond = T::compare_imm(self, IntPredicate::Ne, word, 8, expected as i64);
                T::branch(self, cond, next);
            }
            let label = self.edge_label(block);
            T::jump(self, label);
            self.code.bind(next);
        }
    }

    /// The pad at which exceptions of the current `invoke` land: the block, or the stub of its edge.
    pub(super) fn pad_for(&mut self, block: Block) -> PadId {
        if let Some(pad) = self.state.control.blocks[block.0 as usize].pad {
            return pad;
        }
        let function = self.scope.function;
        let first = function.block_insts(block).find(|&inst| function[inst].opcode != Opcode::PHI);
        let Some(landing_pad) = first.filter(|&inst| function[inst].opcode == Opcode::LandingPad) else {
            self.fail(Error::unsupported("unwinding to anything but a landingpad, as Windows exceptions do"));
            return 0;
        };
        let (pad, label) =
            (self.code.code.exceptions.add_landing_pad(self.scope, landing_pad, 0), self.edge_label(block));
        self.state.control.pads.push((pad, label));
        if !self.has_phis(block) {
            self.state.control.blocks[block.0 as usize].pad = Some(pad);
        }
        pad
    }

    pub(super) fn landing_pad(&mut self, inst: Inst, data: &InstData) {
        T::mark_landing(self);
        let types = self.scope.types();
        if self.class(data.ty).kind != Kind::Memory {
            return self.define(inst, T::REGISTERS.exception[0], false);
        }
        let home = Self::frame_address(self.define_memory(inst));
        for (leaf, register) in types.leaves(data.ty).zip(T::REGISTERS.exception) {
            self.store_register(home.plus(leaf.offset as u32), types.store_size(leaf.ty).min(8) as u32, register);
        }
    }

    pub(super) fn resume(&mut self, exception: Value) {
        let source = match self.class_of(exception).kind {
            Kind::Memory => Source::Frame(self.take_memory(exception)),
            _ => self.take(exception),
        };
        self.load_source(T::REGISTERS.first_argument, source, Class::WORD);
        self.state.frame.has_calls = true;
        T::call(self, Callee::Library(Libcall::UnwindResume), None, false);
    }
}
