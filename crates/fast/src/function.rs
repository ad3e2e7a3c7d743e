//! The walk over a function, and the dispatch on each instruction.

use limpid_ir::{Access, AttrKind, AttrSetId, Block, CallingConv, Inst, InstData, Opcode, Value, limits};
use limpid_lowering::Hook;
use limpid_object::Origin;
use limpid_target::Error;
use rustc_hash::FxHashMap;

use crate::allocas::Allocas;
use crate::block_addresses::BlockAddresses;
use crate::calls::{CallLowering, arguments};
use crate::edges::Edges;
use crate::exceptions::LandingPads;
use crate::fallback::Fallback;
use crate::selector::{Assumptions, Cause, Selected, Selector, Stop};
use crate::switches::SwitchLowering;
use crate::target::FastTarget;
use crate::{address, aggregate, allocas, exceptions, intrinsics, memory, protector, scalar};

/// The parts that lower what takes more than its operands, each with the state that only it needs.
#[derive(Default)]
pub struct FunctionSelector {
    allocas: Allocas,
    calls: CallLowering,
    edges: Edges,
    addresses: BlockAddresses,
    switches: SwitchLowering,
    pads: LandingPads,
    fallback: Fallback,
    /// Whether functions with these attributes call profiling hooks.
    hooked: FxHashMap<AttrSetId, bool>,
}

impl FunctionSelector {
    pub fn select_function<T: FastTarget>(&mut self, s: &mut Selector<T>) -> Result<(), Stop> {
        T::start_function(s).map_err(Stop::HandOver)?;
        s.analyze();
        self.edges.start_function(s);
        self.addresses.clear();
        self.pads.clear();
        self.calls.start_function();
        self.fallback.start_function();
        self.enter(s);
        if let Some(stop) = s.stop.take() {
            return Err(stop);
        }
        let origins = s.observer.wants_origins();
        if origins {
            s.debug_values().start();
        }
        let is_usual = !origins && s.skipped == 0 && !s.scope.types().has_address_spaces();
        for position in 0..s.state.blocks.count() {
            let block = self.start_block(s, position);
            if is_usual {
                self.select_block::<true, T>(s, block, false)
            } else {
                self.select_block::<false, T>(s, block, origins)
            }?;
            s.end_block();
        }
        if origins {
            s.debug_values().finish();
        }
        self.pads.finish(s.code);
        self.addresses.finish(s, &mut self.edges);
        check_frame(s);
        let mark = s.code.begin_prologue();
        T::prologue(s);
        s.code.end_prologue(mark);
        s.code.code.stack.is_dynamic = s.state.frame.has_dynamic_allocas;
        T::finish_function(s);
        s.stop.take().map_or(Ok(()), Err)
    }

    fn enter<T: FastTarget>(&mut self, s: &mut Selector<T>) {
        let conv = s.options.platform.calling_conv(s.scope.decl().calling_conv);
        let attrs = s.scope.attrs().function();
        if !matches!(conv, CallingConv::C | CallingConv::FAST | CallingConv::X86_64_SYSV) {
            return s.hand_over("calling-convention");
        }
        if attrs.has(AttrKind::Naked) || attrs.has(AttrKind::StackAlignment) {
            return s.hand_over("frame-attribute");
        }
        let is_hooked = self.hooked.entry(s.scope.attrs().function_id());
        if *is_hooked.or_insert_with(|| Hook::is_wanted(attrs)) {
            return s.hand_over("profiling");
        }
        self.allocas.place_static(s);
        self.calls.with_own_layout(s, |s, assignment| arguments::receive_arguments(s, assignment));
        if let Some(slot) = s.state.frame.stack_guard {
            T::load_stack_guard(s, T::REGISTERS.int_scratch);
            T::store(s, T::frame_address(slot), 8, T::REGISTERS.int_scratch);
        }
        s.end_instruction();
        s.code.code.prologue_end = s.code.offset();
    }

    #[inline]
    fn start_block<T: FastTarget>(&mut self, s: &mut Selector<T>, position: u32) -> Block {
        let block = s.state.blocks.at(position);
        s.position = position;
        s.code.bind(self.edges.block_label(block));
        if s.state.blocks.indirect_branches() != 0 {
            T::mark_landing(s);
        }
        block
    }

    /// `USUAL` says that nothing is watched or skipped, and that all pointers are plain.
    #[inline(always)]
    fn select_block<const USUAL: bool, T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        block: Block,
        origins: bool,
    ) -> Result<(), Stop> {
        let function = s.scope.function;
        let mut range = function.block_range(block);
        if origins {
            s.debug_values().update(None);
        } else if block == Block::ENTRY {
            // The allocas that have their offsets need nothing more.
            range.start += s.state.values.leading_frame_addresses(range.clone());
        }
        for (data, index) in function.insts[range.start as usize..range.end as usize].iter().zip(range.start..) {
            let inst = Inst(index);
            if origins {
                note_origin(s, inst);
            } else if USUAL && data.opcode == Opcode::Load && memory::leave_variable_in_frame(s, inst, data) {
                continue;
            }
            if let Err(cause) = self.select::<USUAL, T>(s, inst, data, function.operands_of(data)) {
                self.fallback.select(s, inst, cause);
            }
            s.end_instruction();
            if origins {
                s.debug_values().update(Some(inst));
            }
            if s.stop.is_some() {
                return Err(take_stop(s, inst));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn select<'a, const USUAL: bool, T: FastTarget>(
        &mut self,
        s: &mut Selector<'a, T>,
        inst: Inst,
        data: &'a InstData,
        operands: &'a [Value],
    ) -> Selected {
        use Opcode::*;
        if !USUAL && s.skipped != 0 && is_skipped(s, inst, data) {
            return Err("forced");
        }
        if !USUAL && let Some(&pointer) = operands.last().filter(|_| matches!(data.opcode, Load | Store)) {
            memory::check_address_space(s, pointer)?;
        }
        match data.opcode {
            Load => return memory::load(s, inst, data, operands[0]),
            Store => return memory::store(s, inst, data, operands[0], operands[1]),
            Call => return self.call(s, inst, data, operands),
            Br => self.edges.branch(s, operands),
            Alloca => allocas::alloca(s, inst, data, operands[0]),
            PHI => {}
            Ret => arguments::ret(s, &mut self.calls, operands.first().copied()),
            Switch => self.switches.lower(s, &mut self.edges, inst, operands),
            IndirectBr => self.addresses.indirect_branch(s, &mut self.edges, operands),
            Invoke => self.pads.invoke(s, &mut self.edges, &mut self.calls, inst, data, operands),
            LandingPad => exceptions::landing_pad(s, inst, data),
            Resume => exceptions::resume(s, operands[0]),
            Unreachable => T::trap(s),
            Fence if data.access().sync_scope == Access::SINGLE_THREAD => {}
            Fence => T::fence(s, data.access().ordering),
            AtomicCmpXchg | AtomicRMW => return memory::atomic(s, inst, data),
            VAArg => return Err("va-arg"),
            CallBr => s.hand_over("asm-goto"),
            CleanupRet | CatchRet | CatchSwitch | CleanupPad | CatchPad | Argument => {
                s.fail(Error::unsupported("Windows exception handling"))
            }
            // The commonest operations come first, so that they take only one jump through a table.
            GetElementPtr if s.is_used(inst) => return address::element_pointer(s, inst, data, operands),
            ICmp | FCmp if s.is_used(inst) => return scalar::compare(s, &mut self.calls, inst, data, operands),
            _ if !s.is_used(inst) => s.discard(operands),
            Select => return scalar::select(s, inst, data, operands),
            ExtractValue => aggregate::extract_value(s, inst, data, operands),
            InsertValue => aggregate::insert_value(s, inst, data, operands),
            ExtractElement => return aggregate::extract_element(s, inst, data, operands),
            InsertElement => return aggregate::insert_element(s, inst, data, operands),
            ShuffleVector => return Err("vector-type"),
            Freeze => scalar::rename(s, inst, operands[0]),
            FNeg => return scalar::negate(s, &mut self.calls, inst, data, operands[0]),
            opcode if opcode.is_binary() => {
                return scalar::binary(s, &mut self.calls, inst, data, operands[0], operands[1]);
            }
            _ => return scalar::cast(s, &mut self.calls, inst, data, operands[0]),
        }
        Ok(())
    }

    #[inline(always)]
    fn call<'a, T: FastTarget>(
        &mut self,
        s: &mut Selector<'a, T>,
        inst: Inst,
        data: &'a InstData,
        operands: &[Value],
    ) -> Selected {
        protector::check_before(s, inst);
        if self.calls.try_plain_call(s, inst, data, operands, None) { Ok(()) } else { self.any_call(s, inst, data) }
    }

    #[inline(never)]
    fn any_call<'a, T: FastTarget>(&mut self, s: &mut Selector<'a, T>, inst: Inst, data: &'a InstData) -> Selected {
        let call = s.scope.call(inst);
        if let Some(intrinsic) = call.intrinsic() {
            return intrinsics::select(s, &mut self.calls, inst, intrinsic, call.args());
        }
        if call.global.is_none() && call.inline_asm().is_some() {
            return Err("inline-asm");
        }
        self.calls.call_function(s, call, data, None);
        Ok(())
    }

    /// Those of the last function.
    pub fn misses(&self) -> &[(Inst, Cause)] {
        self.fallback.misses()
    }

    pub fn forget_assembly(&mut self) {
        self.fallback.forget_assembly();
    }
}

#[cold]
fn take_stop<T: FastTarget>(s: &mut Selector<T>, inst: Inst) -> Stop {
    match s.stop.take().expect("the walk has stopped") {
        Stop::Error(error) => Stop::Error(error.at(inst)),
        stop => stop,
    }
}

fn note_origin<T: FastTarget>(s: &mut Selector<T>, inst: Inst) {
    let origin = Origin { offset: s.code.offset(), inst: Some(inst), is_ambiguous: false };
    // What was folded into an instruction with no source location lends it its own.
    let function = s.scope.function;
    let lends = |folded: Inst| {
        function.debug.location(inst).is_none()
            && function.debug.location(folded).is_some()
            && function.block_of(folded) == function.block_of(inst)
    };
    match s.code.code.origins.last_mut() {
        Some(last) if last.offset == origin.offset && last.inst.is_some_and(lends) => {}
        Some(last) if last.offset == origin.offset => *last = origin,
        _ => s.code.code.origins.push(origin),
    }
}

/// Whether `-fast-isel-skip` covers the instruction. Only computation can miss.
#[cold]
fn is_skipped<T: FastTarget>(s: &Selector<T>, inst: Inst, data: &InstData) -> bool {
    use Opcode::*;
    s.skipped >> data.opcode as u8 & 1 != 0
        && match data.opcode {
            Call => s.scope.call(inst).intrinsic().is_some_and(intrinsics::computes),
            opcode => opcode.is_pure() || matches!(opcode, Load | Store | Fence | AtomicCmpXchg | AtomicRMW),
        }
}

/// Checks the finished frame against the limit, and against what was assumed of it.
fn check_frame<T: FastTarget>(s: &mut Selector<T>) {
    let frame = &s.state.frame;
    if frame.size() > limits::MAX_FRAME_SIZE {
        let limit = limits::MAX_FRAME_SIZE;
        s.fail(Error::limit(format!("the stack frame is larger than the limit of {limit} bytes")));
    } else if frame.has_dynamic_allocas && frame.outgoing_align.bytes() > 16 {
        s.hand_over("over-aligned-argument");
    } else if frame.has_dynamic_allocas && frame.outgoing_size() != s.assumed.outgoing {
        s.stop.get_or_insert(Stop::Restart(Assumptions { outgoing: frame.outgoing_size(), ..s.assumed }));
    }
}
