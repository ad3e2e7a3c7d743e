//! Decides, before any DAG is built, where each instruction is computed.
//!
//! A *region* is a run of instructions that is sure to share one DAG: a block, or a piece of one. A value that other
//! regions use is either *exported* in virtual registers, or *sunk*: built again in each region that uses it, so that
//! an address folds into its access and a compare into its branch. The IR itself is never changed.

mod detours;
mod inductions;
mod sinking;

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_ir::{Block, Function, Inst, InstData, IntPredicate, Intrinsic, Opcode, Scope, TailKind, Type, Value};

pub use inductions::{Factor, counter_and_offset, products};

use super::{library, memory, wide};
use crate::Lowering;
use detours::{Candidate, Detour};
use inductions::Multiple;

/// A longer block is cut into regions of this many instructions, which keeps each DAG in the cache.
const MAX_REGION: u32 = 4096;
/// How deep a tree of `and` and `or` is turned into branches.
const MAX_SPLIT_DEPTH: u32 = 5;
/// The region of a use that may be in any.
const ELSEWHERE: u32 = u32::MAX;
const NO_ENTRY: u32 = u32::MAX;

bitflags::bitflags! {
    /// The ways in which other regions use a value.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Far: u16 {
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
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Fate: u16 {
        /// Built in its own place.
        const BUILT = 1;
        const EXPORTED = 1 << 1;
        const SUNK = 1 << 2;
        /// An `and`, `or` or `not` that becomes branches.
        const SPLIT = 1 << 3;
        /// A new DAG starts here.
        const CUT = 1 << 4;
        /// Its own region uses it.
        const NEAR = 1 << 5;
        /// It steps a phi, and comes as late as it can so that it may take the phi's register.
        const STEP = 1 << 6;
        /// It is exported extended: to 32 bits, or if `WIDE` to 64.
        const ZERO_EXTENDED = 1 << 7;
        const SIGN_EXTENDED = 1 << 8;
        const WIDE = 1 << 9;
    }
}

#[derive(Clone, Copy, Default)]
pub struct InstPlan {
    region: u32,
    pub uses: u32,
    /// Of an aggregate, the leaves that other regions read.
    pub far_leaves: u16,
    far: Far,
    sink_depth: u8,
    pub fate: Fate,
    /// Whether some use does more than test it for equality with zero.
    is_ordered_or_escapes: bool,
}

/// What a phi takes from one predecessor.
#[derive(Clone, Copy)]
pub struct PhiInput {
    pub phi: Inst,
    pub block: Block,
    pub value: Value,
    /// The detour that hands it over, if the predecessor does not.
    pub detour: Option<u32>,
    next: u32,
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

/// What the plan depends on, besides the function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scope: Scope<'a>,
    pub lowering: &'a dyn Lowering,
    pub optimize: bool,
    pub is_pic: bool,
    /// Whether the stack protector is checked before each return.
    pub checks_guard: bool,
}

#[derive(Default)]
pub struct Plan {
    pub cfg: Cfg,
    /// These two are computed only if `has_loops`.
    dominators: Dominators,
    loops: Loops,
    has_loops: bool,
    candidates: Vec<Candidate>,
    /// Sorted by the block that they lead to.
    pub detours: Vec<Detour>,
    /// Sorted by counter.
    pub multiples: Vec<Multiple>,
    insts: Vec<InstPlan>,
    phi_inputs: Vec<PhiInput>,
    /// For each block, the latest of the `phi_inputs` that it provides.
    last_phi_input: Vec<u32>,
    /// Whether lifetime markers name only whole allocas, and at least two: else they are of no use.
    pub keeps_lifetimes: bool,
    pub has_musttail: bool,
    pub has_va_start: bool,
}

impl std::ops::Index<Inst> for Plan {
    type Output = InstPlan;
    #[inline]
    fn index(&self, inst: Inst) -> &InstPlan {
        &self.insts[inst.0 as usize]
    }
}

impl InstPlan {
    pub fn is_only_tested_for_zero(&self) -> bool {
        !self.is_ordered_or_escapes
    }
}

/// Whether the builder may end the DAG between reading this instruction's operands and defining its result.
fn may_branch_inside(scope: Scope, data: &InstData) -> bool {
    match data.opcode {
        Opcode::AtomicRMW => true,
        Opcode::Store => {
            data.is_atomic() && scope.types().store_size(scope.ty(scope.function.operands_of(data)[0])) > 8
        }
        Opcode::Call => library::is_errno_sqrt(scope, data),
        _ => wide::needs_loop(scope, data),
    }
}

impl Plan {
    pub fn compute(&mut self, context: Context) {
        let function = context.scope.function;
        self.cfg.compute(function.block_count(), |block, out| {
            out.extend(function.successors(Block(block)).map(|successor| successor.0));
        });
        self.insts.clear();
        self.insts.resize(function.insts.len(), InstPlan::default());
        self.phi_inputs.clear();
        self.last_phi_input.clear();
        self.last_phi_input.resize(function.block_count(), NO_ENTRY);
        self.count_uses(context);
        self.detours.clear();
        self.multiples.clear();
        if context.optimize && !self.phi_inputs.is_empty() {
            self.find_loops();
            self.plan_detours(context.scope);
            if self.has_loops {
                self.plan_multiples(context);
            }
        }
        for index in (0..self.cfg.reverse_postorder().len()).rev() {
            self.place_block(context, Block(self.cfg.reverse_postorder()[index]));
        }
        for inst in function.args() {
            let extension = self.early_extension(context, inst, &function[inst]);
            let argument = &mut self.insts[inst.0 as usize];
            argument.fate |= extension;
            argument.fate.set(Fate::EXPORTED, !argument.far.is_empty());
            argument.fate.set(Fate::BUILT, argument.fate.intersects(Fate::EXPORTED | Fate::NEAR));
        }
    }

    fn find_loops(&mut self) {
        let cfg = &self.cfg;
        self.has_loops = cfg.has_cycles();
        if self.has_loops {
            self.dominators.compute(cfg);
            self.loops.compute(cfg, &self.dominators);
        }
    }

    /// The values that `block` hands to its successors' phis. Those for one successor are together.
    pub fn phi_inputs(&self, block: Block) -> impl Iterator<Item = &PhiInput> {
        let first = self.phi_inputs.get(self.last_phi_input[block.0 as usize] as usize);
        std::iter::successors(first, |input| self.phi_inputs.get(input.next as usize))
    }

    /// Numbers the regions, counts uses, and files each phi's inputs under their predecessors.
    fn count_uses(&mut self, context: Context) {
        let (scope, function) = (context.scope, context.scope.function);
        (self.has_musttail, self.has_va_start) = (false, false);
        let (mut region, mut lifetimes, mut has_odd_lifetime) = (0, 0, false);
        for block in function.blocks().filter(|block| self.cfg.is_reachable(block.0)) {
            let mut length = 0;
            for inst in function.block_insts(block) {
                let data = &function[inst];
                let operands = function.operands_of(data);
                length += u32::from(data.opcode != Opcode::PHI);
                let intrinsic = if data.opcode == Opcode::Call { scope.call(inst).intrinsic() } else { None };
                self.has_va_start |= intrinsic == Some(Intrinsic::VaStart);
                if intrinsic.is_some_and(Intrinsic::is_marker) {
                    // Markers must not move a cut, or debug intrinsics would change the code.
                    length -= 1;
                    if let Some(subject) = memory::lifetime_subject(scope, inst) {
                        lifetimes += 1;
                        has_odd_lifetime |= subject.as_inst().is_some_and(|it| function[it].opcode != Opcode::Alloca);
                    }
                    continue;
                }
                let is_musttail = data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail;
                self.has_musttail |= is_musttail;
                if length > MAX_REGION
                    || context.checks_guard && limpid_lowering::stack_protector::may_leave_by(scope, inst)
                {
                    self.insts[inst.0 as usize].fate = Fate::CUT;
                    (region, length) = (region + 1, 0);
                }
                region += u32::from(may_branch_inside(scope, data));
                self.insts[inst.0 as usize].region = region;
                for used in operands.iter().filter_map(|operand| operand.as_inst()) {
                    self.insts[used.0 as usize].uses += 1;
                }
                if data.opcode == Opcode::PHI {
                    for (value, predecessor) in function.incoming(inst) {
                        let last = &mut self.last_phi_input[predecessor.0 as usize];
                        if self.phi_inputs.get(*last as usize).is_none_or(|input| input.phi != inst) {
                            let next = std::mem::replace(last, self.phi_inputs.len() as u32);
                            self.phi_inputs.push(PhiInput { phi: inst, block, value, detour: None, next });
                        }
                    }
                }
            }
            region += 1;
        }
        self.keeps_lifetimes = context.optimize && lifetimes > 2 && !has_odd_lifetime;
    }

    #[inline]
    fn note_use(&mut self, value: Value, region: u32, kind: Far) {
        self.note_use_of_leaves(value, region, kind, !0);
    }

    #[inline]
    fn note_use_of_leaves(&mut self, value: Value, region: u32, kind: Far, leaves: u16) {
        let Some(inst) = value.as_inst() else { return };
        let plan = &mut self.insts[inst.0 as usize];
        plan.is_ordered_or_escapes |= kind != Far::TEST;
        if plan.region == region {
            plan.fate |= Fate::NEAR;
        } else {
            plan.far |= kind;
            plan.far_leaves |= leaves;
        }
    }

    /// Walks a block backwards. Every use of an instruction, but by a phi, has been seen by the time it is reached.
    fn place_block(&mut self, context: Context, block: Block) {
        let (scope, function) = (context.scope, context.scope.function);
        let last_region = self[function.terminator(block)].region;
        let mut entry = self.last_phi_input[block.0 as usize];
        while let Some(&input) = self.phi_inputs.get(entry as usize) {
            if self[input.phi].uses != 0 {
                self.note_use(input.value, if input.detour.is_some() { ELSEWHERE } else { last_region }, Far::PHI);
                if let Some(step) =
                    input.value.as_inst().filter(|&step| context.optimize && steps(function, step, input.phi))
                {
                    self.insts[step.0 as usize].fate |= Fate::STEP;
                }
            }
            entry = input.next;
        }
        for inst in function.block_insts(block).rev() {
            let data = &function[inst];
            let plan = self[inst];
            let is_near = plan.fate.contains(Fate::NEAR);
            let is_needed = match data.opcode {
                Opcode::PHI => {
                    self.insts[inst.0 as usize].fate.set(Fate::BUILT, plan.uses != 0);
                    continue;
                }
                Opcode::Load => is_near || !data.is_simple_access(),
                Opcode::Alloca => is_near,
                Opcode::Call if scope.call(inst).intrinsic().is_some_and(|it| it.is_marker()) => {
                    self.insts[inst.0 as usize].fate.set(Fate::BUILT, self.keeps_lifetimes);
                    continue;
                }
                opcode => is_near || !opcode.is_pure(),
            };
            let mut fate = if is_needed { Fate::BUILT } else { Fate::empty() };
            if !plan.far.is_empty() {
                fate |= if self.sinks(context, inst, data) {
                    Fate::SUNK
                } else {
                    Fate::BUILT | Fate::EXPORTED | self.early_extension(context, inst, data)
                };
            }
            self.insts[inst.0 as usize].fate |= fate;
            if fate.contains(Fate::BUILT) {
                self.note_operands(context, data, plan.region - u32::from(may_branch_inside(scope, data)));
            }
            if fate.contains(Fate::SUNK) {
                self.note_operands(context, data, ELSEWHERE);
                for used in function.operands_of(data).iter().filter_map(|operand| operand.as_inst()) {
                    let depth = &mut self.insts[used.0 as usize].sink_depth;
                    *depth = (*depth).max(plan.sink_depth + 1);
                }
            }
        }
    }

    fn note_operands(&mut self, context: Context, data: &InstData, region: u32) {
        let scope = context.scope;
        let operands = scope.function.operands_of(data);
        match (data.opcode, operands) {
            (Opcode::Load, &[address]) => self.note_use(address, region, Far::ADDRESS),
            (Opcode::Store, &[value, address]) => {
                self.note_use(value, region, Far::PLAIN);
                self.note_use(address, region, Far::ADDRESS);
            }
            (Opcode::GetElementPtr, &[base, ref indices @ ..]) => {
                let is_constant = indices.iter().all(|index| index.as_const().is_some());
                self.note_use(base, region, if is_constant { Far::ADDRESS } else { Far::OFFSET });
                indices.iter().for_each(|&index| self.note_use(index, region, Far::PLAIN));
            }
            (Opcode::ICmp, &[tested, other])
                if data.int_predicate() <= IntPredicate::Ne && other.as_const().is_some() =>
            {
                self.note_use(tested, region, if scope.as_int(other) == Some(0) { Far::TEST } else { Far::EQUAL });
            }
            (Opcode::ZExt | Opcode::SExt, &[narrow]) if data.ty <= Type::I64 => {
                let kind = if data.opcode == Opcode::ZExt { Far::ZERO_EXTENDED } else { Far::SIGN_EXTENDED };
                self.note_use(narrow, region, if data.ty == Type::I64 { kind | Far::WIDE } else { kind });
            }
            (Opcode::ExtractValue, &[aggregate, index]) if is_pair_of_scalars(scope, scope.ty(aggregate)) => {
                self.note_use_of_leaves(aggregate, region, Far::PLAIN, 1 << index.to_index());
            }
            (Opcode::Br, &[condition, if_true, if_false]) if context.optimize && if_true != if_false => {
                self.split_condition(scope, condition, region, region, 0);
            }
            (Opcode::Call | Opcode::Invoke, _) => {
                operands.iter().for_each(|&it| self.note_use(it, region, Far::OFFSET))
            }
            _ => operands.iter().for_each(|&operand| self.note_use(operand, region, Far::PLAIN)),
        }
    }

    /// Marks the logic at the top of a branch's condition, and the uses of the tests that it joins. Only the first
    /// test is in the branch's own DAG.
    fn split_condition(&mut self, scope: Scope, condition: Value, home: u32, region: u32, depth: u32) {
        let inst = condition.as_inst().filter(|&inst| self[inst].uses == 1 && self[inst].region == home);
        let Some((inst, logic)) =
            inst.filter(|_| depth < MAX_SPLIT_DEPTH).and_then(|it| Some((it, Logic::of(scope, it)?)))
        else {
            return self.note_use(condition, region, Far::PLAIN);
        };
        self.insts[inst.0 as usize].fate |= Fate::SPLIT;
        match logic {
            Logic::Not(inner) => self.split_condition(scope, inner, home, region, depth + 1),
            Logic::And(first, second) | Logic::Or(first, second) => {
                self.split_condition(scope, first, home, region, depth + 1);
                self.split_condition(scope, second, home, ELSEWHERE, depth + 1);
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
