//! Values that cross blocks: when they die, and the moves that feed phis.
//!
//! The moves of an edge only read the state, and use only the scratch registers, so that each edge of a terminator
//! can start from the same state.

use super::values::Flags;
use super::{Class, FastTarget, Kind, Selector, Source};
use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_mc::code::Label;
use limpid_target::Error;
use smallvec::SmallVec;

/// What a phi takes on the edge from the block at position `from`.
#[derive(Clone, Copy, Debug)]
pub(super) struct PhiInput {
    pub from: u32,
    pub phi: Inst,
    pub value: Value,
}

impl<T: FastTarget> Selector<'_, T> {
    /// Arranges for a value that is defined at `position` to die at the end of its interval, and returns that end.
    pub(super) fn schedule_death(&mut self, inst: Inst, position: u32) -> u32 {
        let last_use = Inst(self.state.values[inst.0 as usize].last);
        let blocks = &self.state.blocks;
        let end = blocks.live_until(position, blocks.position_near(self.scope.function, last_use, position));
        let control = &mut self.state.control;
        let first = &mut control.blocks[self.state.blocks.order[end as usize].0 as usize].first_death;
        control.deaths.push((inst, first.replace(control.deaths.len() as u32)));
        end
    }

    /// Frees what the values that die with a block held.
    #[inline(never)]
    pub(super) fn bury(&mut self, first_death: u32) {
        let mut next = Some(first_death);
        while let Some(index) = next {
            let inst;
            (inst, next) = self.state.control.deaths[index as usize];
            let value = self.value(inst);
            if value.flags.contains(Flags::OWNS_HOME) {
                self.free_home(inst);
            } else if let Some(register) = value.register.take_if(|_| value.flags.contains(Flags::PINNED)) {
                self.state.registers.return_pin(register);
            }
        }
        self.state.frame.free_pending();
    }

    #[inline]
    pub(super) fn has_phis(&self, block: Block) -> bool {
        let function = self.scope.function;
        !self.state.phi_inputs.is_empty() && function[Inst(function.block_range(block).start)].opcode == Opcode::PHI
    }

    /// Where to branch to take the edge to `block`: the block, or a stub that `emit_stubs` must then emit.
    #[inline]
    pub(super) fn edge_label(&mut self, block: Block) -> Label {
        if !self.has_phis(block) {
            return self.block_label(block);
        }
        let control = &mut self.state.control;
        let stub = &mut control.blocks[block.0 as usize].stub;
        match *stub {
            Some((from, label)) if from == control.position => label,
            _ => {
                let label = self.code.new_label();
                *stub = Some((control.position, label));
                control.stubs.push((label, block));
                label
            }
        }
    }

    /// Takes the edge to `block` from here, and then emits the stubs of the terminator's other edges.
    #[inline]
    pub(super) fn take_edge(&mut self, block: Block) {
        if self.state.control.stubs.is_empty() {
            self.move_and_jump(block, true);
        } else {
            self.move_and_jump(block, false);
            self.emit_stubs(false);
        }
    }

    /// `indirect` says that the stubs are reached by an indirect jump.
    pub(super) fn emit_stubs(&mut self, indirect: bool) {
        while let Some((label, block)) = self.state.control.stubs.pop() {
            self.code.bind(label);
            if indirect {
                T::mark_landing(self);
            }
            self.move_and_jump(block, self.state.control.stubs.is_empty());
        }
    }

    #[inline(always)]
    fn move_and_jump(&mut self, block: Block, may_fall_through: bool) {
        if self.has_phis(block) {
            self.feed_phis(block);
        }
        if !(may_fall_through && self.is_next(block)) {
            T::jump(self, self.block_label(block));
        }
    }

    #[inline(never)]
    fn feed_phis(&mut self, block: Block) {
        let (position, range) = (self.state.control.position, self.scope.function.block_range(block));
        let inputs = &self.state.phi_inputs;
        let inputs = &inputs[inputs.partition_point(|input| (input.from, input.phi.0) < (position, range.start))..];
        let inputs = inputs.iter().take_while(|input| input.from == position && input.phi.0 < range.end);
        let mut moves = SmallVec::<[(Inst, Value, Option<i32>); 8]>::new();
        inputs.for_each(|input| moves.push((input.phi, input.value, None)));
        moves.dedup_by_key(|(phi, ..)| *phi);
        if moves.len() != self.scope.function.phis(block).count() {
            return self.fail(Error::invalid("a phi has no value for one of its block's predecessors"));
        }
        moves.retain(|&mut (phi, value, _)| self.is_used(phi) && value != phi.into());
        // The moves happen at once. An input that one of them overwrites is set aside first.
        for (_, value, saved) in &mut moves {
            let function = self.scope.function;
            if value.as_inst().is_some_and(|input| range.contains(&input.0) && function[input].opcode == Opcode::PHI) {
                let slot = self.temp_slot(self.scope.ty(*value));
                self.move_to_frame(slot, *value, None);
                *saved = Some(slot);
            }
        }
        for &(phi, value, saved) in &moves {
            self.place_phi(phi, block);
            let state = *self.value(phi);
            match state.register.filter(|_| state.flags.contains(Flags::PINNED)) {
                Some(register) => {
                    let source = saved.map_or_else(|| self.peek(value), Source::Frame);
                    self.load_source(register, source, self.class_of(value));
                }
                None => self.move_to_frame(state.home, value, saved),
            }
        }
    }

    /// Writes a value, or its saved copy, to the frame without taking it.
    fn move_to_frame(&mut self, slot: i32, value: Value, saved: Option<i32>) {
        let (to, ty) = (Self::frame_address(slot), self.scope.ty(value));
        let class = self.class(ty);
        if let (Kind::Memory, Some(constant)) = (class.kind, value.as_const()) {
            return self.store_constant(to, constant);
        }
        match saved.map_or_else(|| self.peek(value), Source::Frame) {
            Source::Frame(from) if class.kind == Kind::Memory => self.copy_value(to, Self::frame_address(from), ty),
            _ if class.kind == Kind::Memory => {}
            source => self.store_source(to, source, class),
        }
    }

    /// Gives a phi its place, at the first edge that feeds it.
    fn place_phi(&mut self, phi: Inst, block: Block) {
        if self.value(phi).flags.intersects(Flags::IN_HOME | Flags::PINNED) {
            return;
        }
        let (position, ty) = (self.state.blocks.positions[block.0 as usize], self.scope.function[phi].ty);
        self.schedule_death(phi, position);
        let worth_a_pin = Class::of(self.scope.types(), ty).kind == Kind::Int && self.state.blocks.is_hot(position);
        if let Some(register) = worth_a_pin.then(|| self.state.registers.take_pin()).flatten() {
            let value = self.value(phi);
            value.register = Some(register);
            value.flags |= Flags::PINNED;
        } else {
            let home = self.new_slot(ty);
            let value = self.value(phi);
            value.home = home;
            value.flags |= Flags::IN_HOME | Flags::OWNS_HOME;
        }
    }
}
