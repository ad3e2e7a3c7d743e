//! What the fast tier needs of a machine, and of the DAG.
//!
//! The *primitives* emit a few instructions each. They allocate no register, and leave the flags alone unless they say
//! otherwise. The *selections* take their operands and define their results through the [`Selector`]; one that misses
//! must do so before it takes or emits anything.

use limpid_ir::{Align, AtomicOrdering, FloatPredicate, GlobalId, Inst, IntPredicate, Intrinsic, Opcode, Scope, Value};
use limpid_lowering::abi::{Abi, Part, SavedRegister};
use limpid_mc::PhysReg;
use limpid_mc::code::Label;
use limpid_object::{FunctionCode, Target};
use limpid_observe::Observer;
use limpid_target::{Error, GlobalAccess};

use crate::class::Class;
use crate::operands::{Address, Callee, WordOp};
use crate::selector::{Selected, Selector};
use crate::values::Source;

/// The roles of a machine's registers. Bit `n` of a mask stands for `PhysReg(n)`.
pub struct Registers {
    /// The caller-saved registers that hold values, which include all that pass C's arguments and results.
    pub int: u64,
    pub vector: u64,
    /// Callee-saved integer registers, in the order in which they are put to use.
    pub pinnable: &'static [PhysReg],
    /// These two hold nothing from one primitive to the next, unless the shared code put it there.
    pub int_scratch: PhysReg,
    pub vector_scratch: PhysReg,
    /// Holds the address of an indirect call. It is in `int`.
    pub call_target: PhysReg,
    pub first_argument: PhysReg,
    /// Where a landing pad finds the exception and its selector.
    pub exception: [PhysReg; 2],
    pub frame: PhysReg,
    pub stack: PhysReg,
}

/// Implements functions of [`FastTarget`] by the functions that do the work.
#[macro_export]
macro_rules! delegate_fast_target {
    ($($name:ident => $function:path, ($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $name(s: &mut $crate::Selector<Self>, $($parameter: $type),*) $(-> $result)? {
            $function(s, $($parameter),*)
        }
    )*};
}

/// The optimizing pipeline in its snippet mode.
pub trait SnippetCompiler {
    /// Compiles the wrapper function in `scope` into `code`, which is empty.
    fn compile_snippet(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error>;
}

pub trait FastTarget: Sized {
    /// A test of the flags.
    type Cond: Copy;
    /// Where the second operand of a [`WordOp`] may be.
    type WordOperand: Copy;

    const REGISTERS: Registers;
    /// From the frame pointer up to the arguments on the stack.
    const INCOMING_OFFSET: i32;
    /// Whether a load or store can name a global that is reached directly.
    const ADDRESSES_GLOBALS: bool;
    const PADDING: limpid_mc::code::Padding;

    #[inline]
    fn frame_address(offset: i32) -> Address {
        Address::at(Self::REGISTERS.frame, offset)
    }

    fn abi(&self) -> &dyn Abi;
    /// Differs between any two subtargets that could give different code.
    fn subtarget_key(&self) -> u64;
    fn dwarf_number(register: PhysReg) -> u16;
    /// Whether `llc` needs no library for this function of `float` and `double`, so that a program may not link one.
    fn inlines(&self, intrinsic: Intrinsic) -> bool;
    /// Comes before anything is emitted. Says why the function's attributes rule out this tier, if they do.
    fn start_function(s: &mut Selector<Self>) -> Selected;
    /// Comes when all the code is in its place, the prologue too.
    fn finish_function(_s: &mut Selector<Self>) {}

    /// Copies 128 bits between vector registers, and otherwise 64.
    fn copy(s: &mut Selector<Self>, to: PhysReg, from: PhysReg);
    /// `size` is a power of two, and at least 2 for a vector register. An integer is zero-extended.
    fn load(s: &mut Selector<Self>, to: PhysReg, size: u8, from: Address);
    fn store(s: &mut Selector<Self>, to: Address, size: u8, from: PhysReg);
    /// May overwrite the integer scratch register.
    fn store_imm(s: &mut Selector<Self>, to: Address, size: u8, bits: u64);
    /// For a vector register it clears the other bits, and may overwrite the integer scratch register.
    fn load_imm(s: &mut Selector<Self>, to: PhysReg, bits: u64);
    fn load_address(s: &mut Selector<Self>, to: PhysReg, address: Address);
    /// May change the flags. It misses for an address that takes a call, such as some thread-locals'.
    fn load_symbol(s: &mut Selector<Self>, to: PhysReg, target: Target, access: GlobalAccess, offset: i32) -> Selected;
    /// Extends a `Reg` or `Frame` source to `size` bytes, 4 or 8, with zeros above. May change the flags.
    fn extend(s: &mut Selector<Self>, to: PhysReg, from: Source, class: Class, signed: bool, size: u8);
    /// Copies `size` bytes, a multiple of 16, or fills them with zeros. The addresses are a register and an offset.
    /// It changes the flags and both scratch registers.
    fn copy_loop(s: &mut Selector<Self>, to: Address, from: Option<Address>, size: u32);
    /// Multiplies 64 bits in place. May change the flags and the integer scratch register.
    fn multiply_imm(s: &mut Selector<Self>, register: PhysReg, factor: u64);
    /// Rounds an address down, in place. May change the flags.
    fn align_down(s: &mut Selector<Self>, register: PhysReg, align: Align);
    /// Moves a part that is not in a plain register or stack slot from or to the bytes at `address`.
    fn send_special(s: &mut Selector<Self>, part: &Part, address: Address);
    fn receive_special(s: &mut Selector<Self>, part: &Part, address: Address);

    fn invert(cond: Self::Cond) -> Self::Cond;
    /// Compares `size` bytes, 4 or 8. May overwrite the integer scratch register.
    fn compare_imm(s: &mut Selector<Self>, predicate: IntPredicate, left: PhysReg, size: u8, right: i64) -> Self::Cond;
    /// Sets all 64 bits of `to` to 0 or 1.
    fn set(s: &mut Selector<Self>, cond: Self::Cond, to: PhysReg);
    /// As `set`, for the lowest byte alone.
    fn set_byte(s: &mut Selector<Self>, cond: Self::Cond, to: PhysReg) {
        Self::set(s, cond, to);
    }
    /// Copies an integer register if `cond` holds.
    fn copy_if(s: &mut Selector<Self>, cond: Self::Cond, to: PhysReg, from: PhysReg);
    fn branch(s: &mut Selector<Self>, cond: Self::Cond, label: Label);
    fn jump(s: &mut Selector<Self>, label: Label);
    fn jump_to(s: &mut Selector<Self>, address: PhysReg);
    /// Jumps to `labels[value - low]`, overwriting `value`, or to `otherwise` with `value` intact.
    fn jump_table(s: &mut Selector<Self>, value: PhysReg, size: u8, low: i64, labels: &[Label], otherwise: Label);
    /// Marks a place that an indirect jump may reach, where the module asks for that.
    fn mark_landing(s: &mut Selector<Self>);
    /// Makes a plain address of a return address that was read from a frame.
    fn strip_return_address(_: &mut Selector<Self>, _register: PhysReg) {}
    fn trap(s: &mut Selector<Self>);

    /// The call instruction itself. `vector_args` is given for a variadic callee. A tail call leaves the frame first.
    fn call(s: &mut Selector<Self>, callee: Callee, vector_args: Option<u8>, tail: bool);
    /// Leaves the frame and returns.
    fn ret(s: &mut Selector<Self>);
    /// Emits the prologue, after the body, when the frame is known. It leaves the argument registers alone.
    fn prologue(s: &mut Selector<Self>);
    /// Saves the vector registers that `va_arg` may read, at `save_area` from the frame pointer.
    fn save_vector_arguments(s: &mut Selector<Self>, save_area: i32, registers: &[SavedRegister]) {
        for saved in registers {
            Self::store(s, Self::frame_address(save_area).plus(saved.offset), 16, saved.register);
        }
    }
    /// Takes `size` bytes of stack below the frame, and leaves their address in the same register. The
    /// `outgoing` bytes at the stack pointer move down with it.
    fn grow_stack(s: &mut Selector<Self>, size: PhysReg, align: Align, outgoing: i32);
    fn load_stack_guard(s: &mut Selector<Self>, to: PhysReg);
    /// Holds if the frame's word at `offset` is not the stack guard. It uses only the integer scratch register.
    fn stack_guard_differs(s: &mut Selector<Self>, offset: i32) -> Self::Cond;

    /// Any binary operation on integers that fit a register.
    fn int_binary(s: &mut Selector<Self>, inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value);
    /// `fadd`, `fsub`, `fmul` or `fdiv` on `float` or `double`.
    fn float_binary(s: &mut Selector<Self>, inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value);
    fn float_negate(s: &mut Selector<Self>, inst: Inst, class: Class, value: Value);
    /// A numeric conversion between two values that each fit a register, of which at least one is a float.
    fn convert(s: &mut Selector<Self>, inst: Inst, opcode: Opcode, to: Class, from: Class, value: Value) -> Selected;
    fn compare_int(
        s: &mut Selector<Self>,
        predicate: IntPredicate,
        class: Class,
        left: Value,
        right: Value,
    ) -> Self::Cond;
    /// The predicate is neither `true` nor `false`.
    fn compare_float(
        s: &mut Selector<Self>,
        predicate: FloatPredicate,
        class: Class,
        left: Value,
        right: Value,
    ) -> Self::Cond;
    /// Holds if the `i1` is true.
    fn test(s: &mut Selector<Self>, value: Value) -> Self::Cond;
    /// `add`, `sub` or `mul` on the machine's own integers. Gives the result, and the test for its overflow.
    fn overflowing(
        s: &mut Selector<Self>,
        opcode: Opcode,
        signed: bool,
        class: Class,
        operands: [Value; 2],
    ) -> (PhysReg, Self::Cond);

    /// Takes two `i128`s, the first in registers that may be changed. Each pair of words has the low one first.
    fn take_word_operands(s: &mut Selector<Self>, left: Value, right: Value) -> ([PhysReg; 2], [Self::WordOperand; 2]);
    /// `left op= right` on one word.
    fn word_op(s: &mut Selector<Self>, op: WordOp, left: PhysReg, right: Self::WordOperand);
    /// A register in which every bit is the sign of `word`.
    fn sign_word(s: &mut Selector<Self>, word: PhysReg) -> PhysReg;
    /// The predicate is an equality, a "less than" or a "greater or equal".
    fn compare_words(
        s: &mut Selector<Self>,
        predicate: IntPredicate,
        left: [PhysReg; 2],
        right: [Self::WordOperand; 2],
    ) -> Self::Cond;
    fn multiply_words(s: &mut Selector<Self>, left: Value, right: Value) -> [PhysReg; 2];
    fn shift_words(s: &mut Selector<Self>, opcode: Opcode, value: Value, count: Value) -> [PhysReg; 2];
    /// An operation on a float that is too wide for a register, if the machine has instructions for its format.
    fn wide_float(_s: &mut Selector<Self>, _inst: Inst) -> Option<Selected> {
        None
    }

    /// A fence that other threads see.
    fn fence(s: &mut Selector<Self>, ordering: AtomicOrdering);
    /// A `cmpxchg` or `atomicrmw`, or an atomic load or store, on one of the machine's own integers, which is aligned.
    fn atomic(s: &mut Selector<Self>, inst: Inst, class: Class) -> Selected;
    /// The address of a thread-local whose model takes a call.
    fn dynamic_thread_local(s: &mut Selector<Self>, inst: Inst, global: GlobalId);
    /// An intrinsic that is particular to the machine, whatever its type. False if it is no such one.
    fn special_intrinsic(s: &mut Selector<Self>, inst: Inst, intrinsic: Intrinsic, args: &[Value]) -> bool;
    /// Any other whose first argument is a `float` or `double`, even one that the library has.
    fn float_intrinsic(
        s: &mut Selector<Self>,
        inst: Inst,
        intrinsic: Intrinsic,
        class: Class,
        args: &[Value],
    ) -> Selected;
    /// Any other whose first argument is one of the machine's own integers.
    fn int_intrinsic(
        s: &mut Selector<Self>,
        inst: Inst,
        intrinsic: Intrinsic,
        class: Class,
        args: &[Value],
    ) -> Selected;
}
