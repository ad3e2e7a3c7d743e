//! Builds a function's DAGs from its IR, and drives each through to machine IR.
//!
//! Blocks are built in reverse postorder, so a value has its registers before any use but a phi's. Machine block `n`
//! is IR block `n`; the blocks that switches, split conditions and retry loops add come after those in number, and
//! beside their IR block in the layout.

mod aggregates;
mod arguments;
mod assembly;
mod atomics;
mod bytes;
mod calls;
mod constants;
mod constrained;
mod constraints;
mod control;
mod intrinsics;
mod library;
mod memory;
mod multiples;
mod named_blocks;
mod operations;
mod parts;
mod phis;
mod plan;
mod protector;
mod switches;
mod tail_calls;
mod values;
mod variables;
mod vector_intrinsics;
mod wide;

use limpid_ir::{Block, Function, Inst, Opcode, Scope, Types};
use limpid_lowering::abi::CallLayout;
use limpid_lowering::switch::Clusters;
use limpid_lowering::{Hook, stack_protector};
use limpid_mir::{MBlock, MachineFunction};
use limpid_object::FunctionCode;
use limpid_observe::events::dag::FunctionStart;
use limpid_observe::{Counter, Observer, Topic};
use limpid_target::{Error, Mode, Options};

pub use calls::library_call;

use super::stages::{Job, Stages, adopt_temporaries};
use super::{Dag, Lowering, Node, Op, Val, Vt, VtSet};
use arguments::Entry;
use named_blocks::NamedBlocks;
use phis::Phis;
use plan::{Fate, Plan};
use values::Binding;

type Result<T> = std::result::Result<T, Error>;

/// The builder's buffers.
#[derive(Default)]
struct Tables {
    bindings: Vec<Binding>,
    /// The values of the current DAG's small aggregates.
    leaves: Vec<Val>,
    /// The chains of the loads since the last side effect.
    loads: Vec<Val>,
    /// The chains of copies to registers that nothing waits for yet.
    exports: Vec<Val>,
    phis: Phis,
    /// For each IR block that was built, the machine blocks that were added for it.
    added_blocks: Vec<Option<std::ops::Range<u32>>>,
    /// Whether some machine block leads to each IR block.
    is_reached: Vec<bool>,
    /// Each instruction that a debug record names, with that record. Sorted.
    named: Vec<(Inst, u32)>,
    /// The machine block of each of the plan's detours, once an edge has taken it.
    detour_blocks: Vec<Option<MBlock>>,
    /// For each IR block, the last IR block whose edges to it take a detour, and that detour.
    detour_to: Vec<Option<(Block, u32)>>,
    /// The register of the plan's first multiple; the others follow it.
    first_multiple: u32,
    makes_trampoline: bool,
    /// By instruction, if the function has a stack guard.
    exposures: Vec<stack_protector::Exposure>,
    call_layout: CallLayout,
    clusters: Clusters,
}

/// One thread's instruction selector for whole functions.
#[derive(Default)]
pub struct DagSelector {
    dag: Dag,
    plan: Plan,
    tables: Tables,
    stages: Stages,
    own_layout: CallLayout,
    named_blocks: NamedBlocks,
}

/// The building of one function.
struct Builder<'a> {
    scope: Scope<'a>,
    function: &'a Function,
    types: &'a Types,
    lowering: &'a dyn Lowering,
    options: &'a Options,
    /// Where the function's own arguments and result are.
    layout: &'a CallLayout,
    plan: &'a Plan,
    dag: &'a mut Dag,
    tables: &'a mut Tables,
    stages: &'a mut Stages,
    machine: &'a mut MachineFunction,
    observer: &'a mut Observer,
    legal_types: VtSet,
    optimize: bool,
    entry: Entry,
    exit_hook: Option<Hook>,
    block: Block,
    /// The machine block that the current DAG is for.
    mblock: MBlock,
    /// The last side effect.
    chain: Val,
    /// Numbers the DAGs from 1.
    epoch: u32,
    /// A tail call has ended the current block early.
    has_left: bool,
}

impl DagSelector {
    /// Fills `machine`, which is empty, with the function in `scope`. Only the optimizing mode combines and sinks.
    pub fn run(
        &mut self,
        scope: Scope,
        lowering: &dyn Lowering,
        options: &Options,
        mode: Mode,
        machine: &mut MachineFunction,
        observer: &mut Observer,
    ) -> Result<()> {
        observer.enter("dag-build");
        if observer.wants(Topic::DAG) {
            observer.emit(FunctionStart);
        }
        let (optimize, is_snippet) = (mode == Mode::Optimizing, mode == Mode::Snippet);
        let checks_guard = !is_snippet && stack_protector::is_needed(scope);
        self.plan.compute(plan::Context { scope, lowering, optimize, is_pic: options.is_pic(), checks_guard });
        match is_snippet {
            true => self.own_layout.of_snippet(lowering.conventions(), scope)?,
            false => self.own_layout.of_function(lowering.conventions(), scope)?,
        }
        self.dag.clear();
        (self.dag.bool_type, self.dag.shift_amount_type) = (lowering.bool_type(), lowering.shift_amount_type());
        adopt_temporaries(&mut self.dag, machine);
        self.tables.reset(scope.function, &self.plan);
        let [entry_hook, exit_hook] =
            if is_snippet { [None; 2] } else { Hook::of(scope.attrs().function(), options.platform.arch)? };
        let mut builder = Builder {
            scope,
            function: scope.function,
            types: scope.types(),
            lowering,
            options,
            layout: &self.own_layout,
            plan: &self.plan,
            dag: &mut self.dag,
            tables: &mut self.tables,
            stages: &mut self.stages,
            machine,
            observer,
            legal_types: lowering.legal_types().union(VtSet::NON_DATA),
            optimize,
            entry: Entry::default(),
            exit_hook,
            block: Block::ENTRY,
            mblock: MBlock::ENTRY,
            chain: Val::ENTRY,
            epoch: 1,
            has_left: false,
        };
        builder.build_function(checks_guard, entry_hook)?;
        self.named_blocks.own.clear();
        if !is_snippet {
            self.named_blocks.find(scope);
            for &block in &self.named_blocks.own {
                machine[MBlock::from_u32(block.0)].address_taken = Some(block);
            }
            observer.count(Counter::NumEntryBlocks);
            observer.add(Counter::NumDAGBlocks, self.tables.added_blocks.iter().flatten().count() as u64);
        }
        Ok(())
    }

    /// Adds to the finished code of the last function what its machine IR could not hold.
    pub fn complete(&self, code: &mut FunctionCode) {
        self.named_blocks.complete(code);
        code.makes_trampoline = self.tables.makes_trampoline;
    }
}

impl Tables {
    fn reset(&mut self, function: &Function, plan: &Plan) {
        self.makes_trampoline = false;
        self.detour_blocks.clear();
        self.detour_blocks.resize(plan.detours.len(), None);
        self.detour_to.clear();
        self.detour_to.resize(if plan.detours.is_empty() { 0 } else { function.block_count() }, None);
        self.bindings.clear();
        self.bindings.resize(function.insts.len(), Binding::NONE);
        self.leaves.clear();
        self.loads.clear();
        self.exports.clear();
        self.phis.clear();
        variables::find_named(function, &mut self.named);
        self.added_blocks.clear();
        self.added_blocks.resize(function.block_count(), None);
        self.is_reached.clear();
        self.is_reached.resize(function.block_count(), false);
    }
}

impl Builder<'_> {
    fn build_function(&mut self, checks_guard: bool, entry_hook: Option<Hook>) -> Result<()> {
        for block in self.function.blocks() {
            self.machine.add_block(Some(block));
        }
        self.machine.frame.preserved = self.layout.assignment.preserved;
        self.machine.frame.preserves_upper_halves = self.layout.assignment.preserves_upper_halves;
        self.dag.origin = Node::NO_ORIGIN;
        self.tables.first_multiple = self.machine.reg_count() as u32;
        self.plan.multiples.iter().for_each(|_| _ = self.new_registers(Vt::I64));
        self.receive_arguments()?;
        if checks_guard {
            self.set_guard()?;
        }
        self.call_hook(entry_hook)?;
        self.tables.is_reached[0] = true;
        for &block in self.plan.cfg.reverse_postorder() {
            self.build_detours_to(Block(block))?;
            if self.tables.is_reached[block as usize] {
                let first_added = self.machine.blocks.len() as u32;
                self.build_block(Block(block))?;
                self.tables.added_blocks[block as usize] = Some(first_added..self.machine.blocks.len() as u32);
            }
        }
        self.place_phis();
        self.name_variables();
        self.machine.layout.clear();
        for (block, added) in (0..).zip(&self.tables.added_blocks) {
            let blocks = added.iter().flat_map(|added| std::iter::once(block).chain(added.clone()));
            self.machine.layout.extend(blocks.map(MBlock::from_u32));
        }
        self.machine.origin = None;
        Ok(())
    }

    fn build_block(&mut self, block: Block) -> Result<()> {
        (self.block, self.mblock, self.has_left) = (block, MBlock::from_u32(block.0), false);
        for inst in self.function.block_insts(block) {
            let fate = self.plan[inst].fate;
            if !fate.intersects(Fate::BUILT | Fate::CUT) {
                continue;
            }
            self.stand_at(inst);
            if fate.contains(Fate::STEP) {
                // Pointers go first, so that a counter's flags are still there for the branch.
                let is_pointer = self.function[inst].opcode == Opcode::GetElementPtr;
                self.dag.order = self.function.terminator(block).0 - u32::from(is_pointer);
            }
            self.build_instruction(inst, fate).map_err(|error| blame(error, inst))?;
            if self.has_left {
                break;
            }
        }
        self.connect_phis();
        Ok(())
    }

    #[inline]
    fn stand_at(&mut self, inst: Inst) {
        (self.dag.origin, self.dag.order) = (inst.0, inst.0);
    }

    #[inline]
    fn build_instruction(&mut self, inst: Inst, fate: Fate) -> Result<()> {
        let data = &self.function[inst];
        let operands = self.function.operands_of(data);
        if fate.contains(Fate::CUT) {
            self.cut_before(inst)?;
            if !fate.contains(Fate::BUILT) {
                return Ok(());
            }
        }
        wide::check_effort(self.scope, inst, data)?;
        match (data.opcode, operands) {
            (Opcode::Load, &[pointer]) => self.load(inst, data, pointer),
            (Opcode::Store, &[value, pointer]) => self.store(data, value, pointer),
            (Opcode::Call, _) => self.call(inst, data),
            (Opcode::PHI, _) => self.enter_phi(inst),
            (opcode, _) if opcode.is_terminator() => self.terminator(inst, data, operands),
            (Opcode::Alloca, &[count]) => self.alloca(inst, data, count),
            (Opcode::ExtractValue, &[aggregate, ref indices @ ..]) => self.extract_value(inst, aggregate, indices),
            (Opcode::InsertValue, &[aggregate, member, ref indices @ ..]) => {
                self.insert_value(inst, aggregate, member, indices)
            }
            (Opcode::Select | Opcode::Freeze, _) if self.is_aggregate(data.ty) => {
                self.choose_aggregate(inst, data, operands)
            }
            (_, &[a, b]) if wide::needs_loop(self.scope, data) => self.wide_arithmetic(inst, data, [a, b]),
            (Opcode::Mul, _) if !self.plan.multiples.is_empty() => self.multiply(inst, data, operands),
            (opcode, _) if opcode.is_pure() => self.pure(data, operands).map(|value| self.define(inst, value)),
            (Opcode::LandingPad, _) => self.landing_pad(inst, data),
            (Opcode::AtomicRMW, &[pointer, operand]) => self.atomicrmw(inst, data, pointer, operand),
            (Opcode::AtomicCmpXchg, &[pointer, expected, new]) => self.cmpxchg(inst, data, [pointer, expected, new]),
            (Opcode::Fence, _) => {
                self.fence(data);
                Ok(())
            }
            (Opcode::VAArg, &[list]) => self.va_arg(inst, data, list),
            (opcode, _) => Err(Error::unsupported(format!("the {} instruction", opcode.spelling()))),
        }
    }

    /// Ends the DAG here, checking the stack protector if the function is about to be left.
    fn cut_before(&mut self, next: Inst) -> Result<()> {
        match self.machine.frame.guard {
            Some(guard) if stack_protector::may_leave_by(self.scope, next) => self.check_guard(guard.as_u32()),
            _ => self.finish_dag(),
        }
    }

    /// Selects the current DAG into the current machine block, and starts an empty one.
    fn finish_dag(&mut self) -> Result<()> {
        self.dag.root = self.final_chain();
        let (origin, order) = (self.dag.origin, self.dag.order);
        if self.dag.op(self.dag.root) != Op::ENTRY_TOKEN {
            self.stages.run(&mut Job {
                scope: self.scope,
                lowering: self.lowering,
                dag: self.dag,
                machine: self.machine,
                block: self.mblock,
                observer: self.observer,
                legal_types: self.legal_types,
                optimize: self.optimize,
                verify: self.options.verify_machine_code,
            })?;
            self.observer.enter("dag-build");
            self.name_selected_variables(order);
        }
        self.dag.clear();
        self.tables.leaves.clear();
        (self.dag.origin, self.dag.order) = (origin, order);
        (self.chain, self.epoch) = (Val::ENTRY, self.epoch + 1);
        Ok(())
    }

    /// A new machine block that is part of the current IR block.
    fn new_block(&mut self) -> MBlock {
        self.machine.add_block(Some(self.block))
    }

    /// Goes on in another machine block. The last one is finished.
    fn start_block(&mut self, block: MBlock) {
        self.mblock = block;
    }
}

/// Names `inst` in an error that names no instruction yet.
#[cold]
fn blame(error: Error, inst: Inst) -> Error {
    if error.inst().is_some() { error } else { error.at(inst) }
}
