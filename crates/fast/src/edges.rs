//! Blocks' labels, branches, and the moves that feed phis.
//!
//! The moves of an edge only read the state, and use only the scratch registers, so that each edge of a terminator
//! can start from the same state. An edge that is branched to has them in a *stub*, after the terminator.

use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_mc::code::Label;
use limpid_target::Error;
use smallvec::SmallVec;

use crate::class::{Class, Kind};
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;
use crate::{bytes, scalar};

#[derive(Default)]
pub struct Edges {
    first_label: Option<Label>,
    /// Edges of the current terminator whose moves are still to be emitted.
    stubs: Vec<(Label, Block)>,
    /// By block, if the function has phis: the latest stub that leads there, with the position that it leaves.
    latest_stubs: Vec<Option<(u32, Label)>>,
}

impl Edges {
    pub fn start_function<T: FastTarget>(&mut self, s: &mut Selector<T>) {
        let count = s.scope.function.block_count();
        self.first_label = Some(s.code.new_labels(count));
        self.stubs.clear();
        self.latest_stubs.clear();
        if s.state.liveness.has_phis() {
            self.latest_stubs.resize(count, None);
        }
    }

    #[inline]
    pub fn block_label(&self, block: Block) -> Label {
        self.first_label.expect("the blocks have labels").nth(block.0)
    }

    #[inline]
    pub fn has_stubs(&self) -> bool {
        !self.stubs.is_empty()
    }

    #[inline]
    pub fn branch<T: FastTarget>(&mut self, s: &mut Selector<T>, operands: &[Value]) {
        let &[condition, if_true, if_false] = operands else { return self.take_edge(s, operands[0].to_block()) };
        let mut taken = if_true.to_block();
        let mut other = if_false.to_block();
        let mut cond = scalar::take_cond(s, condition);
        // The edge that is not branched to needs no stub, and may fall through.
        if (has_phis(s, taken), is_next(s, taken)) > (has_phis(s, other), is_next(s, other)) {
            cond = T::invert(cond);
            std::mem::swap(&mut taken, &mut other);
        }
        let label = self.edge_label(s, taken);
        T::branch(s, cond, label);
        self.take_edge(s, other);
    }

    /// Where to branch to take the edge to `block`: the block, or a stub that [`Edges::emit_stubs`] must then emit.
    #[inline]
    pub fn edge_label<T: FastTarget>(&mut self, s: &mut Selector<T>, block: Block) -> Label {
        if !has_phis(s, block) {
            return self.block_label(block);
        }
        let stub = &mut self.latest_stubs[block.0 as usize];
        match *stub {
            Some((from, label)) if from == s.position => label,
            _ => {
                let label = s.code.new_label();
                *stub = Some((s.position, label));
                self.stubs.push((label, block));
                label
            }
        }
    }

    /// Takes the edge to `block` from here, and then emits the stubs of the terminator's other edges.
    #[inline]
    pub fn take_edge<T: FastTarget>(&mut self, s: &mut Selector<T>, block: Block) {
        if self.stubs.is_empty() {
            self.move_and_jump(s, block, true);
        } else {
            self.move_and_jump(s, block, false);
            self.emit_stubs(s, false);
        }
    }

    /// `indirect` says that the stubs are reached by an indirect jump.
    pub fn emit_stubs<T: FastTarget>(&mut self, s: &mut Selector<T>, indirect: bool) {
        while let Some((label, block)) = self.stubs.pop() {
            s.code.bind(label);
            if indirect {
                T::mark_landing(s);
            }
            self.move_and_jump(s, block, self.stubs.is_empty());
        }
    }

    #[inline(always)]
    fn move_and_jump<T: FastTarget>(&mut self, s: &mut Selector<T>, block: Block, may_fall_through: bool) {
        if has_phis(s, block) {
            feed_phis(s, block);
        }
        if !(may_fall_through && is_next(s, block)) {
            T::jump(s, self.block_label(block));
        }
    }
}

#[inline]
fn is_next<T: FastTarget>(s: &Selector<T>, block: Block) -> bool {
    s.state.blocks.position(block) == s.position + 1
}

#[inline]
pub fn has_phis<T: FastTarget>(s: &Selector<T>, block: Block) -> bool {
    let function = s.scope.function;
    s.state.liveness.has_phis() && function[Inst(function.block_range(block).start)].opcode == Opcode::PHI
}

#[inline(never)]
fn feed_phis<T: FastTarget>(s: &mut Selector<T>, block: Block) {
    let range = s.scope.function.block_range(block);
    let inputs = s.state.liveness.phi_inputs(s.position, range.clone());
    let mut moves = SmallVec::<[(Inst, Value, Option<i32>); 8]>::new();
    inputs.for_each(|input| moves.push((input.phi, input.value, None)));
    moves.dedup_by_key(|(phi, ..)| *phi);
    if moves.len() != s.scope.function.phis(block).count() {
        return s.fail(Error::invalid("a phi has no value for one of its block's predecessors"));
    }
    moves.retain(|&mut (phi, value, _)| s.is_used(phi) && value != phi.into());
    // The moves happen at once. An input that one of them overwrites is set aside first.
    for (_, value, saved) in &mut moves {
        let function = s.scope.function;
        if value.as_inst().is_some_and(|input| range.contains(&input.0) && function[input].opcode == Opcode::PHI) {
            let slot = s.temp_slot(s.scope.ty(*value));
            move_to_frame(s, slot, *value, None);
            *saved = Some(slot);
        }
    }
    for &(phi, value, saved) in &moves {
        assign_phi(s, phi, block);
        let state = *s.value(phi);
        match state.pinned_register() {
            Some(register) => {
                let source = saved.map_or_else(|| s.peek(value), Source::Frame);
                s.load_source(register, source, s.class_of(value));
            }
            None => move_to_frame(s, state.home(), value, saved),
        }
    }
}

/// Writes a value, or its saved copy, to the frame without taking it.
fn move_to_frame<T: FastTarget>(s: &mut Selector<T>, slot: i32, value: Value, saved: Option<i32>) {
    let to = T::frame_address(slot);
    let ty = s.scope.ty(value);
    let class = s.class(ty);
    if let (Kind::Memory, Some(constant)) = (class.kind, value.as_const()) {
        return bytes::store_constant(s, to, constant);
    }
    match saved.map_or_else(|| s.peek(value), Source::Frame) {
        Source::Frame(from) if class.kind == Kind::Memory => bytes::copy_value(s, to, T::frame_address(from), ty),
        _ if class.kind == Kind::Memory => {}
        source => s.store_source(to, source, class),
    }
}

/// Gives a phi its register or its home, at the first edge that feeds it.
fn assign_phi<T: FastTarget>(s: &mut Selector<T>, phi: Inst, block: Block) {
    if s.value(phi).is_in_home() || s.value(phi).pinned_register().is_some() {
        return;
    }
    let position = s.state.blocks.position(block);
    let ty = s.scope.function[phi].ty;
    s.schedule_death(phi, position);
    let worth_a_pin = Class::of(s.scope.types(), ty).kind == Kind::Int && s.state.blocks.is_hot(position);
    if let Some(register) = worth_a_pin.then(|| s.state.registers.take_pin()).flatten() {
        s.value(phi).pin(register);
    } else {
        let home = s.new_slot(ty);
        s.value(phi).own_home(home);
    }
}
