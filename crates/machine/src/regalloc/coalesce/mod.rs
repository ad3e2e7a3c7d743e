//! Leaves SSA form. Registers that a `PHI`, a `COPY` or a tied operand relates are merged into *webs* wherever their
//! live ranges allow, the most frequently run first. What cannot be merged gets copies.

mod edges;
mod webs;

use limpid_mc::Opcode;
use limpid_mir::{Flow, MBlock, MInst, MachineFunction, Operand, Reg};
use limpid_observe::{Counter, Topic};
use webs::Webs;

use super::liveness::Liveness;
use super::origins::SsaValues;
use crate::passes::Context;

const RARE_EDGE: f32 = 0.1;

/// Two registers that had better be one.
#[derive(Clone, Copy)]
enum Affinity {
    /// A `PHI`'s result and its input from a block, or the two ends of a `COPY` in that block.
    Move { to: Reg, from: Reg, block: MBlock },
    /// The operand of this index is tied.
    Tied(MInst, u8),
}

#[derive(Default)]
pub struct Coalescer {
    live: Liveness,
    webs: Webs,
    /// With keys that sort them: by falling frequency, then `PHI`s first, then in program order.
    affinities: Vec<(u64, Affinity)>,
    /// Registers that must be merged, which [`edges::isolate_phis`] has made sure that they can.
    forced: Vec<(Reg, Reg)>,
    /// By register: its definition, if that can be repeated anywhere.
    constants: Vec<Option<MInst>>,
    tied: Vec<MInst>,
    edges: edges::EdgeCopies,
}

impl Coalescer {
    /// `known` is the function's liveness, if an earlier pass has it.
    pub(crate) fn run(&mut self, cx: &mut Context, known: Option<&mut Liveness>) {
        let values = cx.observer.wants(Topic::VALUES).then(|| SsaValues::of(cx));
        self.coalesce(cx, known);
        if let Some(values) = values {
            values.report(cx, |reg| if self.affinities.is_empty() { reg } else { self.webs.name(reg) });
        }
    }

    fn coalesce(&mut self, cx: &mut Context, known: Option<&mut Liveness>) {
        cx.flow.update_graph(cx.function);
        self.forced.clear();
        let reg_count = cx.function.reg_count();
        edges::isolate_phis(cx, &mut self.forced);
        self.webs.reset(cx.function.reg_count());
        self.find_affinities(cx.function, cx.flow);
        if self.affinities.is_empty() {
            return;
        }
        match known.filter(|_| cx.function.reg_count() == reg_count) {
            Some(known) => std::mem::swap(&mut self.live, known),
            None => self.live.compute_virtual(cx.function, &cx.flow.cfg),
        }
        for &(a, b) in &self.forced {
            self.webs.merge(&self.live, a, b);
        }
        // After `longjmp`, values that looked dead are read again, so each must keep a place of its own.
        if !cx.info.calls_returns_twice && !cx.info.has_asm_goto {
            self.merge_all(cx);
        }
        self.webs.flatten(cx.function);
        self.replace_phis(cx);
        self.rename(cx.function);
        // A web has other definitions than its constant member's.
        self.webs.merged().for_each(|reg| self.constants[reg.index()] = None);
        for at in 0..self.tied.len() {
            self.satisfy_ties(cx.function, self.tied[at]);
        }
    }

    fn find_affinities(&mut self, function: &MachineFunction, flow: &Flow) {
        self.affinities.clear();
        self.tied.clear();
        self.constants.clear();
        self.constants.resize(function.reg_count(), None);
        let mut add = |frequency: f32, is_phi: bool, affinity| {
            let key = u64::from(!frequency.to_bits()) << 32 | u64::from(!is_phi) << 31 | self.affinities.len() as u64;
            self.affinities.push((key, affinity));
        };
        for home in flow.reverse_postorder() {
            let home_frequency = function[home].frequency;
            for inst in function.insts(home) {
                match (function[inst].opcode, function.operands(inst)) {
                    (Opcode::PHI, [Operand::Def(to), inputs @ ..]) => {
                        self.webs.note_phi(*to);
                        for pair in inputs.chunks_exact(2) {
                            let (Operand::Use(from), Operand::Block(block)) = (pair[0], pair[1]) else { continue };
                            let frequency_there = function[block].frequency;
                            let frequency = frequency_there.min(home_frequency);
                            // A constant for a rare edge out of a frequent block is better made on that edge.
                            let is_rare = home_frequency < frequency_there * RARE_EDGE && frequency_there > 1.5;
                            let frequency =
                                if is_rare && self.constants[from.index()].is_some() { 0.0 } else { frequency };
                            add(frequency, true, Affinity::Move { to: *to, from, block });
                        }
                    }
                    (Opcode::COPY, &[Operand::Def(to), Operand::Use(from)]) => {
                        match (to.as_physical(), from.as_physical()) {
                            (None, None) => add(home_frequency, false, Affinity::Move { to, from, block: home }),
                            (None, Some(register)) => self.webs.note_hint(to, register),
                            (Some(register), None) => self.webs.note_hint(from, register),
                            (Some(_), Some(_)) => {}
                        }
                    }
                    _ if !function.facts(inst).has_constraints && function[inst].opcode != Opcode::INLINEASM => {
                        if function.is_rematerializable(inst) {
                            self.constants[function.reg_at(inst, 0).index()] = Some(inst);
                        }
                    }
                    (_, operands) => {
                        let mut is_tied = false;
                        for (at, operand) in operands.iter().enumerate() {
                            if matches!(operand, Operand::Tied(reg, _) if reg.is_virtual()) {
                                add(home_frequency, false, Affinity::Tied(inst, at as u8));
                                is_tied = true;
                            }
                        }
                        self.tied.extend(is_tied.then_some(inst));
                    }
                }
            }
        }
    }

    fn merge_all(&mut self, cx: &mut Context) {
        self.affinities.sort_unstable_by_key(|entry| entry.0);
        // Those of no frequency are not to be merged.
        for at in 0..self.affinities.partition_point(|entry| entry.0 >> 32 != u64::from(u32::MAX)) {
            match self.affinities[at].1 {
                Affinity::Move { to, from, block } => _ = self.try_merge(cx.function, to, from, block),
                Affinity::Tied(inst, operand) => self.merge_tied(cx, inst, operand.into()),
            }
        }
        cx.observer.add(Counter::NumJoinsCapped, self.webs.capped);
    }

    /// A constant from afar stays out, so that it can be made again where it is needed.
    fn try_merge(&mut self, function: &MachineFunction, to: Reg, from: Reg, block: MBlock) -> bool {
        self.constants[from.index()].is_none_or(|definition| function.block_of(definition) == block)
            && self.webs.try_merge(&self.live, to, from)
    }

    fn merge_tied(&mut self, cx: &mut Context, inst: MInst, at: usize) {
        let Operand::Tied(first, def) = cx.function.operands(inst)[at] else { return };
        let result = cx.function.reg_at(inst, def.into());
        let block = cx.function.block_of(inst);
        let second = cx.function.operands(inst).get(at + 1).and_then(Operand::reg);
        let Some(second) = second.filter(|reg| reg.is_virtual() && cx.target.is_commutable(cx.function, inst)) else {
            self.try_merge(cx.function, result, first, block);
            return;
        };
        let mut choices = [first, second];
        if self.webs.attraction(result, second) > self.webs.attraction(result, first) {
            choices.reverse();
        }
        if choices.into_iter().find(|&input| self.try_merge(cx.function, result, input, block)) == Some(second) {
            cx.target.commute(cx.function, inst);
        }
    }

    /// Names each register after its web, and drops the copies that this makes empty.
    fn rename(&mut self, function: &mut MachineFunction) {
        if !self.webs.has_merged() {
            return;
        }
        for span in &self.live.spans {
            let mut next = function.first(span.block);
            while let Some(inst) = next {
                next = function.next(inst);
                let is_copy = function[inst].opcode == Opcode::COPY;
                let operands = function.operands_mut(inst);
                operands.iter_mut().for_each(|operand| operand.map_regs(|reg| self.webs.name(reg)));
                if is_copy && matches!(*operands, [Operand::Def(to), Operand::Use(from), ..] if to == from) {
                    function.remove(inst);
                }
            }
        }
    }

    /// Copies each tied input that is not in its result's web.
    fn satisfy_ties(&mut self, function: &mut MachineFunction, inst: MInst) {
        for at in 0..function.operands(inst).len() {
            let Operand::Tied(input, def) = function.operands(inst)[at] else { continue };
            let mut result = function.reg_at(inst, def.into());
            if input == result {
                continue;
            }
            let mut is_read = false;
            function.operands(inst).iter().for_each(|operand| operand.for_each_use(|reg| is_read |= reg == result));
            if is_read {
                let temporary = function.add_reg_like(result);
                function.insert_after(inst, Opcode::COPY, &[Operand::Def(result), Operand::Use(temporary)]);
                function.operands_mut(inst)[usize::from(def)].set_reg(temporary);
                result = temporary;
            }
            function.origin = function[inst].origin.expand();
            let copy = make_copy(function, &self.constants, result, input);
            function.link(function.block_of(inst), Some(inst), copy);
            function.operands_mut(inst)[at].set_reg(result);
        }
        function.origin = None;
    }
}

/// An instruction, in no block yet, that gives `to` the value of `from`.
fn make_copy(function: &mut MachineFunction, constants: &[Option<MInst>], to: Reg, from: Reg) -> MInst {
    match from.is_virtual().then(|| constants[from.index()]).flatten() {
        Some(definition) => {
            let inst = function.duplicate(definition);
            function.operands_mut(inst)[0] = Operand::Def(to);
            inst
        }
        None => function.create(Opcode::COPY, &[Operand::Def(to), Operand::Use(from)]),
    }
}
