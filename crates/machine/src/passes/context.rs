//! What every pass is given.

use std::any::Any;

use limpid_ir::{AttrKind, Scope};
use limpid_mc::{InstrFlags, PhysReg, RegSet};
use limpid_mir::{Edge, Flow, MBlock, MInst, MachineFunction, Operand, Printer};
use limpid_observe::Observer;
use limpid_target::{Mode, Options};

use crate::target::Target;

/// Facts about the whole function.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionInfo {
    pub optimize_for_size: bool,
    /// Has no prologue or epilogue.
    pub is_naked: bool,
    pub calls_returns_twice: bool,
    /// Has an `asm goto`, after which a register may have several definitions.
    pub has_asm_goto: bool,
    pub has_calls: bool,
    pub has_lifetime_markers: bool,
    /// Moves the stack pointer itself.
    pub has_dynamic_stack: bool,
    /// The most bytes that a call passes on the stack.
    pub outgoing_bytes: u64,
    /// The register that is set to point at the top of the frame.
    pub frame_pointer: Option<PhysReg>,
    /// The register that addresses locals when neither the stack pointer nor the frame pointer can.
    pub base_pointer: Option<PhysReg>,
    /// The registers that are not to be allocated.
    pub reserved: RegSet,
    /// The registers that calls are said to clobber, but of which they keep as much as the function has to.
    pub kept_by_calls: RegSet,
}

impl FunctionInfo {
    pub(crate) fn of(scope: Scope) -> FunctionInfo {
        let attributes = scope.attrs().function();
        FunctionInfo {
            optimize_for_size: attributes.has(AttrKind::OptimizeForSize) || attributes.has(AttrKind::MinSize),
            is_naked: attributes.has(AttrKind::Naked),
            ..FunctionInfo::default()
        }
    }
}

pub struct Context<'a> {
    pub function: &'a mut MachineFunction,
    pub flow: &'a mut Flow,
    pub target: &'a dyn Target,
    /// The IR that the machine function's origins refer to.
    pub scope: Scope<'a>,
    pub options: &'a Options,
    pub observer: &'a mut Observer,
    pub mode: Mode,
    pub info: FunctionInfo,
}

impl Context<'_> {
    /// The target, for a pass of its own.
    pub fn target_as<T: Target + Copy>(&self) -> T {
        *(self.target as &dyn Any).downcast_ref().expect("a target's passes run only on its own functions")
    }

    pub fn with_printer<R>(&self, print: impl FnOnce(&Printer) -> R) -> R {
        let global_name = |global| String::from_utf8_lossy(self.scope.module.name(global)).into_owned();
        print(&Printer { function: self.function, global_name: &global_name, is_exact: false })
    }

    /// Whether `inst` is a call that has this attribute in the IR.
    #[inline]
    pub fn calls_with(&self, inst: MInst, attribute: AttrKind) -> bool {
        self.function[inst].is(InstrFlags::CALL) && self.comes_from_call_with(inst, attribute)
    }

    /// As [`Self::calls_with`], for any part of the call's code, which for an intrinsic may hold no call.
    #[inline]
    pub fn comes_from_call_with(&self, inst: MInst, attribute: AttrKind) -> bool {
        self.function[inst].origin.expand().is_some_and(|origin| {
            self.scope.function[origin].opcode.is_call() && self.scope.call(origin).has_attr(attribute)
        })
    }

    /// Ends `from`, which has no other successors, with a jump.
    pub fn add_jump(&mut self, from: MBlock, to: MBlock) {
        self.function.push(from, self.target.jump_opcode(), &[Operand::Block(to)]);
        self.function[from].successors.push(Edge { to, weight: 1.0 });
        self.flow.invalidate();
    }

    /// A new block that only jumps to `to`, and that nothing leads to yet.
    pub fn add_jump_block(&mut self, to: MBlock) -> MBlock {
        let block = self.function.add_block(None);
        self.add_jump(block, to);
        block
    }
}
