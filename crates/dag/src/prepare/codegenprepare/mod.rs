//! `codegenprepare`: decides where each instruction is built.
//!
//! A value that other regions use is either *exported* in virtual registers, or *sunk*: built again in each region
//! that uses it, so that an address folds into its access and a compare into its branch. Dead code is not built.

mod sinking;
mod verify;

use limpid_ir::{Block, Function, Inst, InstData, IntPredicate, Opcode, Scope, Type, Value};

pub use verify::verify;

use super::Context;
use super::break_crit_edges::SplitEdges;
use super::expansions::may_branch_inside;
use super::function_info::{FunctionInfo, PhiInput};
use super::loop_reduce::LoopReduce;
use super::notes::Notes;

/// How deep a tree of `and` and `or` is turned into branches.
const MAX_MERGE_DEPTH: u32 = 5;
/// The region of a use that may be in any.
const ELSEWHERE: u32 = u32::MAX;

bitflags::bitflags! {
    /// The ways in which other regions use a value.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct OutsideUses: u16 {
        const PLAIN = 1;
        const PHI = 1 << 1;
        /// The address of an access, perhaps plus a constant.
        const ADDRESS = 1 << 2;
        /// A use that can add a constant for free: the base of an indexed address, or a call's argument.
        const OFFSET = 1 << 3;
        /// Compared with zero.
        const TEST = 1 << 4;
        /// Compared with another constant for equality.
        const EQUAL = 1 << 5;
        const ZERO_EXTENDED = 1 << 6;
        const SIGN_EXTENDED = 1 << 7;
        /// Extended to 64 bits.
        const WIDE = 1 << 8;
    }
}

bitflags::bitflags! {
    /// Where and how an instruction is built.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Placement: u16 {
        /// Built where it stands.
        const BUILT = 1;
        /// Other regions read it from virtual registers.
        const EXPORTED = 1 << 1;
        /// Built again in each other region that uses it.
        const SUNK = 1 << 2;
        /// An `and`, `or` or `not` that becomes branches.
        const MERGED = 1 << 3;
        /// A new DAG starts here.
        const STARTS_REGION = 1 << 4;
        const USED_LOCALLY = 1 << 5;
        /// It steps a phi, and comes as late as it can so that it may take the phi's register.
        const IV_INCREMENT = 1 << 6;
        /// It is exported extended: to 32 bits, or if `WIDE` to 64.
        const ZERO_EXTENDED = 1 << 7;
        const SIGN_EXTENDED = 1 << 8;
        const WIDE = 1 << 9;
    }
}

#[derive(Clone, Copy, Default)]
struct InstState {
    placement: Placement,
    outside_uses: OutsideUses,
    /// Of an aggregate, the leaves that other regions read.
    exported_leaves: u16,
    sink_depth: u8,
    /// Whether some use does more than test it for equality with zero.
    is_ordered_or_escapes: bool,
}

/// A boolean operation on scalars.
#[derive(Clone, Copy)]
pub enum Logic {
    And(Value, Value),
    Or(Value, Value),
    Not(Value),
}

impl Logic {
    pub fn of(scope: Scope, inst: Inst) -> Option<Logic> {
        let data = &scope.function[inst];
        if data.ty != Type::I1 {
            return None;
        }
        match (data.opcode, scope.function.operands_of(data)) {
            (Opcode::And, &[a, b]) => Some(Logic::And(a, b)),
            (Opcode::Or, &[a, b]) => Some(Logic::Or(a, b)),
            (Opcode::Xor, &[a, b]) if scope.as_int(b) == Some(1) => Some(Logic::Not(a)),
            (Opcode::Select, &[a, b, c]) if scope.as_int(c) == Some(0) => Some(Logic::And(a, b)),
            (Opcode::Select, &[a, b, c]) if scope.as_int(b) == Some(1) => Some(Logic::Or(a, c)),
            _ => None,
        }
    }
}

/// The function, with what the earlier passes made of it.
pub struct Input<'a> {
    pub context: Context<'a>,
    pub info: &'a FunctionInfo,
    pub split_edges: &'a SplitEdges,
    pub loop_reduce: &'a LoopReduce,
}

impl Input<'_> {
    /// The region in which an instruction that is built where it stands reads its operands.
    #[inline]
    fn region_of_operands(&self, inst: Inst) -> u32 {
        let scope = self.context.scope;
        self.info.region(inst) - u32::from(may_branch_inside(scope, &scope.function[inst]))
    }

    /// The region in which an edge's values are handed to its phis.
    fn region_of_edge(&self, from: Block, to: Block) -> u32 {
        match self.split_edges.on(from, to) {
            Some(_) => ELSEWHERE,
            None => self.info.region(self.context.scope.function.terminator(from)),
        }
    }
}

#[derive(Default)]
pub struct CodeGenPrepare {
    insts: Vec<InstState>,
}

impl CodeGenPrepare {
    pub fn run(&mut self, input: &Input) {
        let function = input.context.scope.function;
        self.insts.clear();
        self.insts.resize(function.insts.len(), InstState::default());
        for start in input.info.region_starts() {
            self.insts[start.0 as usize].placement = Placement::STARTS_REGION;
        }
        for value in input.loop_reduce.ivs().iter().flat_map(|derived| derived.invariants()) {
            self.note_use(input, value, ELSEWHERE, OutsideUses::PHI);
        }
        for &block in input.info.cfg().reverse_postorder().iter().rev() {
            self.place_block(input, Block(block));
        }
        for inst in function.args() {
            let InstState { placement, outside_uses, .. } = &mut self.insts[inst.0 as usize];
            *placement |= sinking::early_extension(input, *outside_uses, inst, &function[inst]);
            placement.set(Placement::EXPORTED, !outside_uses.is_empty());
            placement.set(Placement::BUILT, placement.intersects(Placement::EXPORTED | Placement::USED_LOCALLY));
        }
    }

    #[inline]
    pub fn placement(&self, inst: Inst) -> Placement {
        self.insts[inst.0 as usize].placement
    }

    /// Of an aggregate, a bit for each leaf that other regions read.
    pub fn exported_leaves(&self, inst: Inst) -> u16 {
        self.insts[inst.0 as usize].exported_leaves
    }

    pub fn is_only_tested_for_zero(&self, inst: Inst) -> bool {
        !self.insts[inst.0 as usize].is_ordered_or_escapes
    }

    pub fn describe(&self, notes: &mut Notes) {
        const WORDS: [(Placement, &str); 8] = [
            (Placement::STARTS_REGION, "starts a new DAG"),
            (Placement::EXPORTED, "exported"),
            (Placement::ZERO_EXTENDED, "zero-extended"),
            (Placement::SIGN_EXTENDED, "sign-extended"),
            (Placement::WIDE, "to 64 bits"),
            (Placement::SUNK, "sunk into its users' blocks"),
            (Placement::MERGED, "becomes branches"),
            (Placement::IV_INCREMENT, "stepped last"),
        ];
        for (inst, InstState { placement, .. }) in (0..).map(Inst).zip(&self.insts) {
            if !placement.intersects(Placement::BUILT | Placement::SUNK | Placement::MERGED) {
                notes.add(inst, "not built".into());
            }
            for (_, word) in WORDS.into_iter().filter(|word| placement.contains(word.0)) {
                notes.add(inst, word.into());
            }
        }
    }

    #[inline]
    fn note_use(&mut self, input: &Input, value: Value, region: u32, kind: OutsideUses) {
        self.note_use_of_leaves(input, value, region, kind, !0);
    }

    #[inline]
    fn note_use_of_leaves(&mut self, input: &Input, value: Value, region: u32, kind: OutsideUses, leaves: u16) {
        let Some(inst) = value.as_inst() else { return };
        let state = &mut self.insts[inst.0 as usize];
        state.is_ordered_or_escapes |= kind != OutsideUses::TEST;
        if input.info.region(inst) == region {
            state.placement |= Placement::USED_LOCALLY;
        } else {
            state.outside_uses |= kind;
            state.exported_leaves |= leaves;
        }
    }

    /// Walks a block backwards. Every use of an instruction, but by a phi, has been seen by the time it is reached.
    fn place_block(&mut self, input: &Input, block: Block) {
        let scope = input.context.scope;
        let function = input.context.scope.function;
        for &PhiInput { phi, block: to, value, .. } in input.info.phi_inputs(block) {
            if input.info.uses(phi) == 0 {
                continue;
            }
            self.note_use(input, value, input.region_of_edge(block, to), OutsideUses::PHI);
            if let Some(step) = value.as_inst().filter(|&step| input.context.optimize && steps(function, step, phi)) {
                self.insts[step.0 as usize].placement |= Placement::IV_INCREMENT;
            }
        }
        for inst in function.block_insts(block).rev() {
            let data = &function[inst];
            let state = self.insts[inst.0 as usize];
            let is_used_locally = state.placement.contains(Placement::USED_LOCALLY);
            let is_needed = match data.opcode {
                Opcode::PHI => {
                    self.insts[inst.0 as usize].placement.set(Placement::BUILT, input.info.uses(inst) != 0);
                    continue;
                }
                Opcode::Load => is_used_locally || !data.is_simple_access(),
                Opcode::Alloca => is_used_locally,
                Opcode::Call if scope.call(inst).intrinsic().is_some_and(|it| it.is_marker()) => {
                    self.insts[inst.0 as usize].placement.set(Placement::BUILT, input.info.keeps_lifetimes());
                    continue;
                }
                opcode => is_used_locally || !opcode.is_pure(),
            };
            let mut placement = if is_needed { Placement::BUILT } else { Placement::empty() };
            if !state.outside_uses.is_empty() {
                placement |= if sinking::sinks(input, state, data) {
                    Placement::SUNK
                } else {
                    Placement::BUILT
                        | Placement::EXPORTED
                        | sinking::early_extension(input, state.outside_uses, inst, data)
                };
            }
            self.insts[inst.0 as usize].placement |= placement;
            if placement.contains(Placement::BUILT) {
                self.note_operands(input, data, input.region_of_operands(inst));
            }
            if placement.contains(Placement::SUNK) {
                self.note_operands(input, data, ELSEWHERE);
                for used in function.operands_of(data).iter().filter_map(|operand| operand.as_inst()) {
                    let depth = &mut self.insts[used.0 as usize].sink_depth;
                    *depth = (*depth).max(state.sink_depth + 1);
                }
            }
        }
    }

    fn note_operands(&mut self, input: &Input, data: &InstData, region: u32) {
        let scope = input.context.scope;
        let operands = scope.function.operands_of(data);
        match (data.opcode, operands) {
            (Opcode::Load, &[address]) => self.note_use(input, address, region, OutsideUses::ADDRESS),
            (Opcode::Store, &[value, address]) => {
                self.note_use(input, value, region, OutsideUses::PLAIN);
                self.note_use(input, address, region, OutsideUses::ADDRESS);
            }
            (Opcode::GetElementPtr, &[base, ref indices @ ..]) => {
                let is_constant = indices.iter().all(|index| index.as_const().is_some());
                self.note_use(
                    input,
                    base,
                    region,
                    if is_constant { OutsideUses::ADDRESS } else { OutsideUses::OFFSET },
                );
                indices.iter().for_each(|&index| self.note_use(input, index, region, OutsideUses::PLAIN));
            }
            (Opcode::ICmp, &[tested, other])
                if data.int_predicate() <= IntPredicate::Ne && other.as_const().is_some() =>
            {
                self.note_use(
                    input,
                    tested,
                    region,
                    if scope.as_int(other) == Some(0) { OutsideUses::TEST } else { OutsideUses::EQUAL },
                );
            }
            (Opcode::ZExt | Opcode::SExt, &[narrow]) if data.ty <= Type::I64 => {
                let kind =
                    if data.opcode == Opcode::ZExt { OutsideUses::ZERO_EXTENDED } else { OutsideUses::SIGN_EXTENDED };
                self.note_use(
                    input,
                    narrow,
                    region,
                    if data.ty == Type::I64 { kind | OutsideUses::WIDE } else { kind },
                );
            }
            (Opcode::ExtractValue, &[aggregate, index]) if is_pair_of_scalars(scope, scope.ty(aggregate)) => {
                self.note_use_of_leaves(input, aggregate, region, OutsideUses::PLAIN, 1 << index.to_index());
            }
            (Opcode::Br, &[condition, if_true, if_false]) if input.context.optimize && if_true != if_false => {
                self.merge_condition(input, condition, region, region, 0);
            }
            (Opcode::Call | Opcode::Invoke, _) => {
                operands.iter().for_each(|&it| self.note_use(input, it, region, OutsideUses::OFFSET))
            }
            _ => operands.iter().for_each(|&operand| self.note_use(input, operand, region, OutsideUses::PLAIN)),
        }
    }

    /// Marks the logic at the top of a branch's condition, and the uses of the tests that it joins. Only the first
    /// test is in the branch's own DAG.
    fn merge_condition(&mut self, input: &Input, condition: Value, home: u32, region: u32, depth: u32) {
        let inst = condition.as_inst().filter(|&inst| input.info.uses(inst) == 1 && input.info.region(inst) == home);
        let Some((inst, logic)) =
            inst.filter(|_| depth < MAX_MERGE_DEPTH).and_then(|it| Some((it, Logic::of(input.context.scope, it)?)))
        else {
            return self.note_use(input, condition, region, OutsideUses::PLAIN);
        };
        self.insts[inst.0 as usize].placement |= Placement::MERGED;
        match logic {
            Logic::Not(inner) => self.merge_condition(input, inner, home, region, depth + 1),
            Logic::And(first, second) | Logic::Or(first, second) => {
                self.merge_condition(input, first, home, region, depth + 1);
                self.merge_condition(input, second, home, ELSEWHERE, depth + 1);
            }
        }
    }
}

/// Whether `inst` adds a constant to `phi`.
fn steps(function: &Function, inst: Inst, phi: Inst) -> bool {
    matches!(function[inst].opcode, Opcode::Add | Opcode::GetElementPtr)
        && matches!(*function.operands(inst), [base, by] if base == Value::from(phi) && by.as_const().is_some())
}

fn is_pair_of_scalars(scope: Scope, ty: Type) -> bool {
    let types = scope.types();
    let is_scalar = |index| types.member(ty, index).is_some_and(|(member, _)| !types.is_aggregate(member));
    types.member_count(ty) == 2 && is_scalar(0) && is_scalar(1)
}
