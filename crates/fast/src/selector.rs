//! The walk over a function, and the dispatch on each instruction.

use super::FastTarget;
use super::blocks::Blocks;
use super::calls::CallState;
use super::control::ControlState;
use super::edges::PhiInput;
use super::frame::Frame;
use super::registers::RegisterFile;
use super::snippet::{SnippetCache, SnippetCompiler};
use super::values::{Flags, ValueState};
use super::variables::Watch;
use limpid_ir::{AttrSetId, Block, Inst, InstData, Opcode, Scope, Value};
use limpid_mc::code::CodeBuffer;
use limpid_object::Origin;
use limpid_observe::Observer;
use limpid_target::{Error, Options};
use rustc_hash::FxHashMap;

/// Why something was not selected: a few words joined by dashes, as the counters show them.
pub type Cause = &'static str;
pub type Selected = Result<(), Cause>;

/// Why the walk ends early.
pub(super) enum Stop {
    Error(Error),
    HandOver(Cause),
    /// An assumption was wrong, and the function must start again with these.
    Restart(Assumptions),
}

/// What is taken for granted about a function, since it nearly always holds and is known only later.
#[derive(Clone, Copy, Default)]
pub(super) struct Assumptions {
    /// It calls `setjmp` or its like, so no slot or register may be shared.
    pub returns_twice: bool,
    /// The bytes of arguments that a dynamic alloca must leave room for.
    pub outgoing: u64,
}

/// The buffers that one function after another reuses.
#[derive(Default)]
pub(super) struct State {
    pub values: Vec<ValueState>,
    pub registers: RegisterFile,
    pub frame: Frame,
    pub blocks: Blocks,
    /// Sorted by predecessor, then by phi.
    pub phi_inputs: Vec<PhiInput>,
    /// The static allocas that are placed after the others, with their sizes.
    pub later_allocas: Vec<(Inst, u64)>,
    /// By instruction, if the function has a stack guard.
    pub exposures: Vec<limpid_lowering::stack_protector::Exposure>,
    pub calls: CallState,
    pub control: ControlState,
    pub snippets: SnippetCache,
    pub misses: Vec<(Inst, Cause)>,
    pub constant_bytes: Vec<u8>,
    pub watch: Watch,
    /// Whether functions with these attributes call profiling hooks.
    pub hooked: FxHashMap<AttrSetId, bool>,
}

/// One function on its way through the fast tier.
pub struct Selector<'a, T> {
    pub scope: Scope<'a>,
    pub options: &'a Options,
    pub target: &'a mut T,
    pub code: &'a mut CodeBuffer,
    pub(super) state: &'a mut State,
    pub(super) snippets: &'a mut dyn SnippetCompiler,
    pub(super) observer: &'a mut Observer,
    pub(super) skipped: u128,
    pub(super) facts: &'a super::ModuleFacts,
    pub(super) assumed: Assumptions,
    /// Whether a `blockaddress` names one of the function's blocks.
    pub(super) blocks_named: bool,
    /// Set in the middle of an instruction, which then finishes with harmless stand-ins.
    pub(super) stop: Option<Stop>,
}

impl<'a, T: FastTarget> Selector<'a, T> {
    pub(super) fn compile_function(&mut self) -> Result<(), Stop> {
        T::start_function(self).map_err(Stop::HandOver)?;
        self.state.misses.clear();
        self.state.registers.clear();
        self.state.watch.clear();
        self.state.blocks.arrange(self.scope.function);
        self.find_uses();
        self.start_blocks();
        self.enter();
        if let Some(stop) = self.stop.take() {
            return Err(stop);
        }
        let origins = self.observer.wants_origins();
        if origins {
            self.start_watching();
        }
        let is_usual = !origins && self.skipped == 0 && !self.scope.types().has_address_spaces();
        for position in 0..self.state.blocks.order.len() {
            let block = self.start_block(position as u32);
            if is_usual {
                self.select_block::<true>(block, false)
            } else {
                self.select_block::<false>(block, origins)
            }?;
            self.end_block(block);
        }
        self.stop_watching();
        self.finish_blocks();
        let mark = self.code.begin_prologue();
        T::prologue(self);
        self.code.end_prologue(mark);
        self.code.code.stack.is_dynamic = self.state.frame.has_dynamic_allocas;
        T::finish_function(self);
        self.stop.take().map_or(Ok(()), Err)
    }

    /// `USUAL` says that nothing is watched or skipped, and that all pointers are plain.
    #[inline(always)]
    fn select_block<const USUAL: bool>(&mut self, block: Block, origins: bool) -> Result<(), Stop> {
        let function = self.scope.function;
        let mut range = function.block_range(block);
        if origins {
            self.look(None);
        } else if block == Block::ENTRY {
            // The allocas that have their places need nothing more.
            let placed = &self.state.values[range.start as usize..range.end as usize];
            range.start += placed.iter().take_while(|value| value.flags.contains(Flags::FRAME_ADDRESS)).count() as u32;
        }
        for (data, index) in function.insts[range.start as usize..range.end as usize].iter().zip(range.start..) {
            let inst = Inst(index);
            if origins {
                self.note_origin(inst);
            } else if USUAL && data.opcode == Opcode::Load && self.leave_variable_in_frame(inst, data) {
                continue;
            }
            if let Err(cause) = self.select::<USUAL>(inst, data, function.operands_of(data)) {
                self.fall_back(inst, cause);
            }
            self.end_instruction();
            if origins {
                self.look(Some(inst));
            }
            if self.stop.is_some() {
                return Err(self.take_stop(inst));
            }
        }
        Ok(())
    }

    #[cold]
    fn take_stop(&mut self, inst: Inst) -> Stop {
        match self.stop.take().expect("the walk has stopped") {
            Stop::Error(error) => Stop::Error(error.at(inst)),
            stop => stop,
        }
    }

    fn note_origin(&mut self, inst: Inst) {
        let origin = Origin { offset: self.code.offset(), inst: Some(inst), is_ambiguous: false };
        // What was folded into an instruction with no source location lends it its own.
        let function = self.scope.function;
        let lends = |folded: Inst| {
            function.debug.location(inst).is_none()
                && function.debug.location(folded).is_some()
                && function.block_of(folded) == function.block_of(inst)
        };
        match self.code.code.origins.last_mut() {
            Some(last) if last.offset == origin.offset && last.inst.is_some_and(lends) => {}
            Some(last) if last.offset == origin.offset => *last = origin,
            _ => self.code.code.origins.push(origin),
        }
    }

    #[inline(always)]
    fn select<const USUAL: bool>(&mut self, inst: Inst, data: &'a InstData, operands: &'a [Value]) -> Selected {
        use Opcode::*;
        if !USUAL && self.skipped != 0 && self.is_skipped(inst, data) {
            return Err("forced");
        }
        if !USUAL && let Some(&pointer) = operands.last().filter(|_| matches!(data.opcode, Load | Store)) {
            self.check_address_space(pointer)?;
        }
        match data.opcode {
            Load => return self.load(inst, data, operands[0]),
            Store => return self.store(inst, data, operands[0], operands[1]),
            Call => return self.call(inst, data, operands),
            Br => self.branch(operands),
            Alloca => self.alloca(inst, data, operands[0]),
            PHI => {}
            Ret => self.ret(operands.first().copied()),
            Switch => self.switch(inst, operands),
            IndirectBr => self.indirect_branch(operands),
            Invoke => self.invoke(inst, data, operands),
            LandingPad => self.landing_pad(inst, data),
            Resume => self.resume(operands[0]),
            Unreachable => T::trap(self),
            Fence | AtomicCmpXchg | AtomicRMW => return self.atomic(inst, operands),
            VAArg => return Err("va-arg"),
            CallBr => self.hand_over("asm-goto"),
            CleanupRet | CatchRet | CatchSwitch | CleanupPad | CatchPad | Argument => {
                self.fail(Error::unsupported("Windows exception handling"))
            }
            // The commonest operations come first, so that they take only one jump through a table.
            GetElementPtr if self.is_used(inst) => return self.element_pointer(inst, data, operands),
            ICmp | FCmp if self.is_used(inst) => return self.compare(inst, data, operands),
            _ if !self.is_used(inst) => self.discard(operands),
            Select => return self.choose(inst, data, operands),
            ExtractValue => self.extract_value(inst, data, operands),
            InsertValue => self.insert_value(inst, data, operands),
            ExtractElement => return self.extract_element(inst, data, operands),
            InsertElement => return self.insert_element(inst, data, operands),
            ShuffleVector => return Err("vector-type"),
            Freeze => self.rename(inst, operands[0]),
            FNeg => return self.negate(inst, data, operands[0]),
            opcode if opcode.is_binary() => return self.binary(inst, data, operands[0], operands[1]),
            _ => return self.cast(inst, data, operands[0]),
        }
        Ok(())
    }

    /// Whether `-fast-isel-skip` covers the instruction. Only computation can miss.
    #[cold]
    fn is_skipped(&self, inst: Inst, data: &InstData) -> bool {
        use Opcode::*;
        self.skipped >> data.opcode as u8 & 1 != 0
            && match data.opcode {
                Call => self.scope.call(inst).intrinsic().is_some_and(super::intrinsics::computes),
                opcode => opcode.is_pure() || matches!(opcode, Load | Store | Fence | AtomicCmpXchg | AtomicRMW),
            }
    }

    /// Gives up the operands of an instruction whose result nobody needs.
    pub fn discard(&mut self, operands: &[Value]) {
        for inst in operands.iter().filter_map(|operand| operand.as_inst()) {
            self.release(inst);
        }
    }

    /// The only instruction that uses `inst`, if that comes later in its block and before anything writes memory.
    /// Until then, `inst` may wait to become part of it.
    #[inline]
    pub(super) fn folding_user(&self, inst: Inst) -> Option<&'a InstData> {
        let value = &self.state.values[inst.0 as usize];
        let foldable = value.uses == 1 && !value.flags.intersects(Flags::NON_LOCAL.union(Flags::CROSSES_WRITE));
        (foldable && self.skipped == 0).then(|| &self.scope.function[Inst(value.last)])
    }

    /// Ends the function with an error, once the current instruction is done.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.stop.get_or_insert(Stop::Error(error));
    }

    /// Sends the whole function through the DAG, once the current instruction is done.
    #[cold]
    pub fn hand_over(&mut self, cause: Cause) {
        self.stop.get_or_insert(Stop::HandOver(cause));
    }
}
