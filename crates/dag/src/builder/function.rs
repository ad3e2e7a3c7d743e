//! The walk over a function, and the dispatch on each instruction.
//!
//! Blocks are built in reverse postorder, so a value has its registers before any use but a phi's.

use limpid_ir::{Block, Inst, InstData, Opcode, Scope, Value};
use limpid_lowering::abi::CallLayout;
use limpid_lowering::libcalls::Libcall;
use limpid_lowering::{Hook, stack_protector};
use limpid_mir::{MBlock, MachineFunction};
use limpid_observe::events::dag::FunctionStart;
use limpid_observe::{Counter, Observer, Topic};
use limpid_target::{Error, Mode, Options};

use super::blocks::{BlockMap, start_of};
use super::calls::arguments::FunctionEntry;
use super::calls::{CallLowering, arguments, builtins, libcalls};
use super::chain::Chain;
use super::debug_values::DebugValues;
use super::named_blocks::NamedBlocks;
use super::protector::StackProtector;
use super::switches::SwitchLowering;
use super::values::ValueMap;
use super::{
    Builder, Result, aggregates, atomics, control, inductions, inline_asm, intrinsics, memory, operations, origins,
    phis, protector, wide,
};
use crate::prepare::{Placement, Prepared, needs_loop};
use crate::stages::{Stages, adopt_temporaries};
use crate::{Dag, Lowering, Node, Op, VtSet, prepare};
use phis::Phis;

/// One thread's instruction selector for whole functions.
#[derive(Default)]
pub struct DagSelector {
    prepared: Prepared,
    function: FunctionBuilder,
    dag: Dag,
    chain: Chain,
    values: ValueMap,
    blocks: BlockMap,
    debug_values: DebugValues,
    stages: Stages,
    own_layout: CallLayout,
    libcall_layout: CallLayout,
    named_blocks: NamedBlocks,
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
        if observer.wants(Topic::DAG) {
            observer.emit(FunctionStart);
        }
        let optimize = mode == Mode::Optimizing;
        let is_snippet = mode == Mode::Snippet;
        let checks_guard = !is_snippet && stack_protector::is_needed(scope);
        let context = prepare::Context {
            scope,
            lowering,
            optimize,
            is_pic: options.is_pic(),
            checks_guard,
            verify: options.verify_machine_code,
        };
        self.prepared.run(&context, observer)?;
        observer.enter("dag-build");
        match is_snippet {
            true => self.own_layout.of_snippet(lowering.conventions(), scope)?,
            false => self.own_layout.of_function(lowering.conventions(), scope)?,
        }
        self.dag.clear();
        self.dag.bool_type = lowering.bool_type();
        self.dag.shift_amount_type = lowering.shift_amount_type();
        self.dag.platform = options.platform;
        adopt_temporaries(&mut self.dag, machine);
        self.chain.clear();
        self.values.reset(scope.function);
        self.blocks.reset(scope.function, self.prepared.split_edges.count());
        self.debug_values.reset(scope.function);
        let [entry_hook, exit_hook] =
            if is_snippet { [None; 2] } else { Hook::of(scope.attrs().function(), options.platform.arch)? };
        let mut builder = Builder {
            scope,
            function: scope.function,
            types: scope.types(),
            lowering,
            options,
            layout: &self.own_layout,
            prepared: &self.prepared,
            dag: &mut self.dag,
            chain: &mut self.chain,
            values: &mut self.values,
            blocks: &mut self.blocks,
            debug_values: &mut self.debug_values,
            libcall_layout: &mut self.libcall_layout,
            stages: &mut self.stages,
            machine,
            observer,
            legal_types: lowering.legal_types().union(VtSet::NON_DATA),
            optimize,
            exit_hook,
            block: Block::ENTRY,
            mblock: MBlock::ENTRY,
            first_iv_register: 0,
            has_left: false,
        };
        self.function.build(&mut builder, checks_guard, entry_hook)?;
        if !is_snippet {
            self.named_blocks.find(scope);
            for &block in &self.named_blocks.own {
                machine[MBlock::from_u32(block.0)].address_taken = Some(block);
            }
            observer.count(Counter::NumEntryBlocks);
            observer.add(Counter::NumDAGBlocks, self.blocks.built_count() as u64);
        }
        Ok(())
    }
}

/// The parts that lower what takes more than its operands, each with the state that only it needs.
#[derive(Default)]
struct FunctionBuilder {
    entry: FunctionEntry,
    calls: CallLowering,
    phis: Phis,
    switches: SwitchLowering,
    protector: StackProtector,
}

impl FunctionBuilder {
    fn build(&mut self, cx: &mut Builder, checks_guard: bool, entry_hook: Option<Hook>) -> Result<()> {
        for block in cx.function.blocks() {
            cx.machine.add_block(Some(block));
        }
        cx.machine.frame.preserved = cx.layout.assignment.preserved;
        cx.dag.origin = Node::NO_ORIGIN;
        inductions::make_registers(cx);
        let wants_values = cx.observer.wants(Topic::VALUES);
        if wants_values {
            origins::note_inductions(cx);
        }
        self.phis.clear();
        self.entry = FunctionEntry::default();
        self.entry.receive_arguments(cx)?;
        if checks_guard {
            self.protector.set_guard(cx)?;
        }
        libcalls::call_hook(cx, entry_hook)?;
        for block in cx.prepared.info.cfg().reverse_postorder().iter().map(|&block| Block(block)) {
            self.build_split_edges_to(cx, block)?;
            if cx.blocks.is_reached(block) {
                let first_added = cx.machine.blocks.len() as u32;
                self.build_block(cx, block)?;
                cx.blocks.finish(block, first_added..cx.machine.blocks.len() as u32);
            }
        }
        self.phis.insert(cx.machine);
        cx.debug_values.name_stored(cx.scope, cx.values, cx.machine);
        if wants_values {
            origins::note_stored(cx);
        }
        cx.blocks.lay_out(cx.machine);
        cx.machine.origin = None;
        Ok(())
    }

    /// Builds the split edges that lead to `block`. All the blocks that take them come before it.
    #[inline]
    fn build_split_edges_to(&mut self, cx: &mut Builder, block: Block) -> Result<()> {
        for (number, edge) in cx.prepared.split_edges.leading_to(block) {
            let Some(own) = cx.blocks.split_block(number) else { continue };
            cx.start_block(own);
            cx.set_origin(cx.function.terminator(edge.from));
            for input in cx.prepared.info.edge_inputs(edge).filter(|input| cx.prepared.is_used(input.phi)) {
                self.phis.feed(cx, input.phi, block, input.value)?;
            }
            cx.jump(start_of(block))?;
            self.phis.connect(cx.blocks);
        }
        Ok(())
    }

    fn build_block(&mut self, cx: &mut Builder, block: Block) -> Result<()> {
        cx.block = block;
        cx.mblock = MBlock::from_u32(block.0);
        cx.has_left = false;
        for inst in cx.function.block_insts(block) {
            let placement = cx.prepared.placement(inst);
            if !placement.intersects(Placement::BUILT | Placement::STARTS_REGION) {
                continue;
            }
            cx.set_origin(inst);
            if placement.contains(Placement::IV_INCREMENT) {
                // Pointers go first, so that an increment's flags are still there for the branch.
                let is_pointer = cx.function[inst].opcode == Opcode::GetElementPtr;
                cx.dag.order = cx.function.terminator(block).0 - u32::from(is_pointer);
            }
            self.build_instruction(cx, inst, placement).map_err(|error| blame(error, inst))?;
            if cx.has_left {
                break;
            }
        }
        self.phis.connect(cx.blocks);
        Ok(())
    }

    #[inline]
    fn build_instruction(&mut self, cx: &mut Builder, inst: Inst, placement: Placement) -> Result<()> {
        let data = &cx.function[inst];
        let operands = cx.function.operands_of(data);
        if placement.contains(Placement::STARTS_REGION) {
            end_region_before(cx, inst)?;
            if !placement.contains(Placement::BUILT) {
                return Ok(());
            }
        }
        wide::check_effort(cx.scope, inst, data)?;
        match (data.opcode, operands) {
            (Opcode::Load, &[pointer]) => memory::load(cx, inst, data, pointer),
            (Opcode::Store, &[value, pointer]) => memory::store(cx, data, value, pointer),
            (Opcode::Call, _) => self.call(cx, inst, data),
            (Opcode::PHI, _) => phis::enter(cx, inst),
            (opcode, _) if opcode.is_terminator() => self.terminator(cx, inst, data, operands),
            (Opcode::Alloca, &[count]) => memory::alloca(cx, &mut self.protector, inst, data, count),
            (Opcode::ExtractValue, &[aggregate, ref indices @ ..]) => {
                aggregates::extract_value(cx, inst, aggregate, indices)
            }
            (Opcode::InsertValue, &[aggregate, member, ref indices @ ..]) => {
                aggregates::insert_value(cx, inst, aggregate, member, indices)
            }
            (Opcode::Select | Opcode::Freeze, _) if cx.is_aggregate(data.ty) => {
                aggregates::select_or_freeze(cx, inst, data, operands)
            }
            (_, &[a, b]) if needs_loop(cx.scope, data) => wide::lower(cx, inst, data, [a, b]),
            (Opcode::Mul, _) if !cx.prepared.loop_reduce.ivs().is_empty() => {
                inductions::multiply(cx, inst, data, operands)
            }
            (opcode, _) if opcode.is_pure() => {
                operations::lower(cx, data, operands).map(|value| cx.define(inst, value))
            }
            (Opcode::LandingPad, _) => control::landing_pad(cx, inst, data),
            (Opcode::AtomicRMW, &[pointer, operand]) => atomics::atomicrmw(cx, inst, data, pointer, operand),
            (Opcode::AtomicCmpXchg, &[pointer, expected, new]) => {
                atomics::cmpxchg(cx, inst, data, [pointer, expected, new])
            }
            (Opcode::Fence, _) => {
                atomics::fence(cx, data);
                Ok(())
            }
            (Opcode::VAArg, &[list]) => arguments::va_arg(cx, inst, data, list),
            (opcode, _) => Err(Error::unsupported(format!("the {} instruction", opcode.spelling()))),
        }
    }

    fn call(&mut self, cx: &mut Builder, inst: Inst, data: &InstData) -> Result<()> {
        let call = cx.scope.call(inst);
        match call.intrinsic() {
            Some(intrinsic) => intrinsics::lower(cx, &mut self.entry, call, data, intrinsic),
            None if call.global.is_none() && call.inline_asm().is_some() => inline_asm::lower(cx, call, data),
            None if cx.optimize && builtins::try_inline(cx, call, data)? => Ok(()),
            None => self.calls.lower(cx, &mut self.entry, call, data, None),
        }
    }

    fn terminator(&mut self, cx: &mut Builder, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        match data.opcode {
            Opcode::Ret => return self.entry.lower_return(cx, operands.first().copied()),
            Opcode::Invoke => return self.invoke(cx, inst, data, operands),
            Opcode::CallBr => inline_asm::lower(cx, cx.scope.call(inst), data)?,
            _ => {}
        }
        self.phis.feed_successors(cx, |_| true)?;
        match (data.opcode, operands) {
            (Opcode::Br, &[to]) => cx.jump(start_of(to.to_block())),
            (Opcode::Br, &[condition, if_true, if_false]) => {
                let weights = control::branch_weights(cx, inst, 2).map_or([0; 2], |weights| [weights[0], weights[1]]);
                let targets = [if_true, if_false].map(|it| cx.target(it.to_block()));
                control::branch_on(cx, condition, targets, weights)
            }
            (Opcode::Switch, _) => self.switches.lower(cx, inst, operands),
            (Opcode::Unreachable, _) => cx.finish_dag(),
            (Opcode::IndirectBr, &[address, ref targets @ ..]) => control::indirect_branch(cx, address, targets),
            (Opcode::Resume, &[exception]) => {
                let pointer = *aggregates::leaves_of(cx, exception)?
                    .first()
                    .ok_or_else(|| Error::invalid("resume of an empty value"))?;
                libcalls::call(cx, Libcall::UnwindResume, &[pointer], &[])?;
                cx.finish_dag()
            }
            (Opcode::CallBr, _) => {
                let mut successors = cx.function.successors(cx.block).map(start_of);
                let next = successors.next().ok_or_else(|| Error::invalid("a callbr has no default block"))?;
                successors.for_each(|label| cx.add_edge(label, 1));
                cx.add_edge(next, 31);
                cx.end_with(Op::BR, None, next.as_u32())
            }
            (opcode, _) => Err(Error::unsupported(format!("Windows exception handling ({})", opcode.spelling()))),
        }
    }

    fn invoke(&mut self, cx: &mut Builder, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        let [normal, pad] = [2, 1].map(|back| operands[operands.len() - back].to_block());
        let call = cx.scope.call(inst);
        if call.inline_asm().is_some_and(|asm| asm.can_unwind) {
            return Err(Error::unsupported("inline assembly that may unwind"));
        }
        // The pad stays a successor, so that it is built whatever the callee is; only a real call can get there.
        self.phis.feed_successors(cx, |block| block == pad)?;
        cx.final_chain();
        if call.intrinsic().is_some() || call.inline_asm().is_some() {
            self.call(cx, inst, data)?;
        } else {
            self.calls.lower(cx, &mut self.entry, call, data, Some(start_of(pad)))?;
        }
        self.phis.feed_successors(cx, |block| block != pad)?;
        let weights = control::branch_weights(cx, inst, 2).map_or([1 << 20, 1], |weights| [weights[0], weights[1]]);
        cx.add_edge(start_of(normal), weights[0]);
        cx.add_edge(start_of(pad), weights[1]);
        cx.end_with(Op::BR, None, normal.0)
    }
}

/// Ends the DAG here, checking the stack protector if the function is about to be left.
fn end_region_before(cx: &mut Builder, next: Inst) -> Result<()> {
    match cx.machine.frame.guard {
        Some(guard) if stack_protector::may_leave_by(cx.scope, next) => protector::check_guard(cx, guard.as_u32()),
        _ => cx.finish_dag(),
    }
}

/// Names `inst` in an error that names no instruction yet.
#[cold]
fn blame(error: Error, inst: Inst) -> Error {
    if error.inst().is_some() { error } else { error.at(inst) }
}
