//! The analyses that every pass before the DAG reads, as in LLVM's `FunctionLoweringInfo`: regions, uses, the inputs of
//! phis by predecessor, and loops. Unreachable blocks count for nothing.

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_ir::{Block, Inst, Intrinsic, Opcode, Scope, TailKind, Value};
use limpid_lowering::stack_protector;

use super::Context;
use super::expansions::may_branch_inside;

/// A longer block is cut into regions of this many instructions, which keeps each DAG in the cache.
const MAX_REGION: u32 = 4096;
const NO_ENTRY: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct InstInfo {
    region: u32,
    uses: u32,
}

/// What a phi takes from one predecessor.
#[derive(Clone, Copy)]
pub struct PhiInput {
    pub phi: Inst,
    /// The phi's.
    pub block: Block,
    pub value: Value,
    next: u32,
}

/// An edge to a block that has phis.
#[derive(Clone, Copy)]
pub struct PhiEdge {
    pub from: Block,
    pub to: Block,
    first_input: u32,
}

#[derive(Default)]
pub struct FunctionInfo {
    cfg: Cfg,
    /// These two are computed only if `has_loops`.
    dominators: Dominators,
    loops: Loops,
    has_loops: bool,
    insts: Vec<InstInfo>,
    region_starts: Vec<Inst>,
    phi_inputs: Vec<PhiInput>,
    /// For each block, the latest of the `phi_inputs` that it provides.
    last_phi_input: Vec<u32>,
    keeps_lifetimes: bool,
    has_musttail: bool,
    has_va_start: bool,
}

/// The pointer of a call that starts or ends a lifetime.
pub fn lifetime_subject(scope: Scope, call: Inst) -> Option<Value> {
    let call = scope.call(call);
    matches!(call.intrinsic()?, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
        .then(|| call.args().last().copied())?
}

impl FunctionInfo {
    pub fn compute(&mut self, context: &Context) {
        let function = context.scope.function;
        self.cfg.compute(function.block_count(), |block, out| {
            out.extend(function.successors(Block(block)).map(|successor| successor.0));
        });
        self.insts.clear();
        self.insts.resize(function.insts.len(), InstInfo::default());
        self.region_starts.clear();
        self.phi_inputs.clear();
        self.last_phi_input.clear();
        self.last_phi_input.resize(function.block_count(), NO_ENTRY);
        self.count_uses(context);
        self.has_loops = context.optimize && self.has_phis() && self.cfg.has_cycles();
        if self.has_loops {
            self.dominators.compute(&self.cfg);
            self.loops.compute(&self.cfg, &self.dominators);
        }
    }

    /// Numbers the regions, counts uses, and files each phi's inputs under their predecessors.
    fn count_uses(&mut self, context: &Context) {
        let scope = context.scope;
        let function = context.scope.function;
        self.has_musttail = false;
        self.has_va_start = false;
        let mut region = 0;
        let mut lifetimes = 0;
        let mut has_odd_lifetime = false;
        for block in function.blocks().filter(|block| self.cfg.is_reachable(block.0)) {
            let mut length = 0;
            for inst in function.block_insts(block) {
                let data = &function[inst];
                let operands = function.operands_of(data);
                length += u32::from(data.opcode != Opcode::PHI);
                let intrinsic = if data.opcode == Opcode::Call { scope.call(inst).intrinsic() } else { None };
                self.has_va_start |= intrinsic == Some(Intrinsic::VaStart);
                if intrinsic.is_some_and(Intrinsic::is_marker) {
                    // Markers must not move the end of a region, or debug intrinsics would change the code.
                    length -= 1;
                    if let Some(subject) = lifetime_subject(scope, inst) {
                        lifetimes += 1;
                        has_odd_lifetime |= subject.as_inst().is_some_and(|it| function[it].opcode != Opcode::Alloca);
                    }
                    continue;
                }
                let is_musttail = data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail;
                self.has_musttail |= is_musttail;
                if length > MAX_REGION || context.checks_guard && stack_protector::may_leave_by(scope, inst) {
                    self.region_starts.push(inst);
                    region += 1;
                    length = 0;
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
                            self.phi_inputs.push(PhiInput { phi: inst, block, value, next });
                        }
                    }
                }
            }
            region += 1;
        }
        self.keeps_lifetimes = context.optimize && lifetimes > 2 && !has_odd_lifetime;
    }

    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    /// They are found only when optimizing, and only in a function that has phis.
    pub fn loops(&self) -> Option<&Loops> {
        self.has_loops.then_some(&self.loops)
    }

    #[inline]
    pub fn region(&self, inst: Inst) -> u32 {
        self.insts[inst.0 as usize].region
    }

    #[inline]
    pub fn uses(&self, inst: Inst) -> u32 {
        self.insts[inst.0 as usize].uses
    }

    /// The instructions before which the builder must end its DAG.
    pub fn region_starts(&self) -> &[Inst] {
        &self.region_starts
    }

    /// Whether lifetime markers name only whole allocas, and at least two: else they are of no use.
    pub fn keeps_lifetimes(&self) -> bool {
        self.keeps_lifetimes
    }

    pub fn has_musttail(&self) -> bool {
        self.has_musttail
    }

    pub fn has_va_start(&self) -> bool {
        self.has_va_start
    }

    pub fn has_phis(&self) -> bool {
        !self.phi_inputs.is_empty()
    }

    fn inputs_from(&self, first: u32) -> impl Iterator<Item = &PhiInput> {
        std::iter::successors(self.phi_inputs.get(first as usize), |input| self.phi_inputs.get(input.next as usize))
    }

    /// The values that `block` hands to its successors' phis. Those for one successor are together.
    pub fn phi_inputs(&self, block: Block) -> impl Iterator<Item = &PhiInput> {
        self.inputs_from(self.last_phi_input[block.0 as usize])
    }

    pub fn phi_edges(&self, from: Block) -> impl Iterator<Item = PhiEdge> {
        let edge_at = move |first_input| {
            Some(PhiEdge { from, to: self.phi_inputs.get(first_input as usize)?.block, first_input })
        };
        let next = move |edge: &PhiEdge| edge_at(self.edge_inputs(*edge).last()?.next);
        std::iter::successors(edge_at(self.last_phi_input[from.0 as usize]), next)
    }

    pub fn edge_inputs(&self, edge: PhiEdge) -> impl Iterator<Item = &PhiInput> {
        self.inputs_from(edge.first_input).take_while(move |input| input.block == edge.to)
    }
}
