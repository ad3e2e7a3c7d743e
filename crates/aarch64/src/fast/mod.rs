//! The AArch64 side of the fast tier.
//!
//! Integers narrower than 32 bits are computed in 32. `x17` and `v31` are the scratch registers of the shared code.
//! Within one primitive, `x16` holds an address that is out of reach, and `x30`, which the frame saves, is spare.

mod atomic;
mod branch;
mod float;
mod frame;
mod integer;
mod intrinsics;
mod moves;
mod wide;

use branch::Test;
use frame::FarBase;
use limpid_fast::{Address, Callee, Class, FastTarget, Registers, Selected, Source, WordOp};
use limpid_ir::{
    Align, AtomicOrdering, AttrKind, AttrSet, FloatPredicate, GlobalId, Inst, IntPredicate, Intrinsic, Opcode, Value,
};
use limpid_lowering::abi::{Abi, Part};
use limpid_mc::code::Label;
use limpid_mc::{self as mc, PhysReg, RegSet};
use limpid_object::Target;
use limpid_target::{GlobalAccess, Landing, Options, ReturnSigning};

use crate::abi::AArch64Abi;
use crate::encode::Emit;
use crate::isa::reg::{self, v, x};
use crate::isa::{Features, op};

type Selector<'a> = limpid_fast::Selector<'a, AArch64Fast>;

const SCRATCH: PhysReg = reg::X17;
const SPARE: PhysReg = reg::LR;
const VECTOR_SCRATCH: PhysReg = v(31);

/// The 32-bit opcode, or for 8 bytes the 64-bit one.
#[inline(always)]
fn pick(size: u8, narrow: mc::Opcode, wide: mc::Opcode) -> mc::Opcode {
    if size == 8 { wide } else { narrow }
}

/// The fast tier's target for functions with one set of attributes.
#[derive(Clone, Debug)]
pub struct AArch64Fast {
    features: Features,
    abi: AArch64Abi,
    /// Why such functions go through the DAG, if they do.
    usable: Selected,
    probe_interval: Option<u64>,
    marks_landings: bool,
    /// Every frame saves it, so it is signed in all or in none.
    signs_return_address: bool,
    far_base: FarBase,
}

impl AArch64Fast {
    pub fn new(features: Features, abi: AArch64Abi, options: &Options, attrs: &AttrSet) -> AArch64Fast {
        let usable = if attrs.has(AttrKind::NoImplicitFloat) || features.contains(Features::NO_NEON) {
            Err("no-vector-registers")
        } else if features.contains(Features::STRICT_ALIGN) {
            Err("strict-align")
        } else {
            Ok(())
        };
        AArch64Fast {
            features,
            abi,
            usable,
            probe_interval: options.probe_interval(attrs),
            marks_landings: options.marks_landings(attrs),
            signs_return_address: options.signs_returns(attrs) != ReturnSigning::Never,
            far_base: FarBase::Possible,
        }
    }
}

impl FastTarget for AArch64Fast {
    type Cond = Test;
    type WordOperand = PhysReg;

    const PADDING: limpid_mc::code::Padding = crate::encode::PADDING;
    const REGISTERS: Registers = Registers {
        int: RegSet::range(x(0), x(15)).0 as u64,
        vector: RegSet::range(v(0), v(7)).union(RegSet::range(v(16), v(30))).0 as u64,
        pinnable: &[x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26)],
        int_scratch: SCRATCH,
        vector_scratch: VECTOR_SCRATCH,
        call_target: x(9),
        first_argument: x(0),
        exception: [x(0), x(1)],
        frame: reg::FP,
        stack: reg::SP,
    };
    const INCOMING_OFFSET: i32 = 16;
    const ADDRESSES_GLOBALS: bool = false;

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    #[inline]
    fn dwarf_number(register: PhysReg) -> u16 {
        reg::dwarf_number(register)
    }

    fn subtarget_key(&self) -> u64 {
        self.features.bits().into()
    }

    /// What needs no library is selected here.
    fn inlines(&self, _: Intrinsic) -> bool {
        false
    }

    fn start_function(s: &mut Selector) -> Selected {
        s.target.far_base = FarBase::Possible;
        s.target.usable
    }

    fn send_special(_: &mut Selector, part: &Part, _: Address) {
        unreachable!("{part:?} is in a register or on the stack")
    }

    fn receive_special(_: &mut Selector, part: &Part, _: Address) {
        unreachable!("{part:?} is in a register or on the stack")
    }

    #[inline]
    fn invert(cond: Test) -> Test {
        cond.inverted()
    }

    #[inline]
    fn jump(s: &mut Selector, label: Label) {
        s.code.jump(label);
    }

    fn jump_to(s: &mut Selector, address: PhysReg) {
        s.code.regs(op::BR, [address]);
    }

    fn mark_landing(s: &mut Selector) {
        if s.target.marks_landings {
            s.code.mark_landing(Landing::Jump);
        }
    }

    fn strip_return_address(s: &mut Selector, register: PhysReg) {
        s.code.strip_signature(register, register);
    }

    fn trap(s: &mut Selector) {
        s.code.with(op::BRK, [], [1]);
    }

    fn align_down(s: &mut Selector, register: PhysReg, align: Align) {
        s.code.with(op::ANDXri, [register, register], [align.bytes().wrapping_neg() as i64]);
    }

    limpid_fast::delegate_fast_target! {
        copy => moves::copy, (to: PhysReg, from: PhysReg);
        load => moves::load, (to: PhysReg, size: u8, from: Address);
        store => moves::store, (to: Address, size: u8, from: PhysReg);
        store_imm => moves::store_imm, (to: Address, size: u8, bits: u64);
        load_imm => moves::load_imm, (to: PhysReg, bits: u64);
        load_address => moves::load_address, (to: PhysReg, address: Address);
        load_symbol => moves::load_symbol, (to: PhysReg, target: Target, access: GlobalAccess, offset: i32) -> Selected;
        extend => moves::extend, (to: PhysReg, from: Source, class: Class, signed: bool, size: u8);
        copy_loop => moves::copy_loop, (to: Address, from: Option<Address>, size: u32);
        multiply_imm => integer::multiply_imm, (register: PhysReg, factor: u64);

        compare_imm => branch::compare_imm, (predicate: IntPredicate, left: PhysReg, size: u8, right: i64) -> Test;
        set => branch::set, (cond: Test, to: PhysReg);
        copy_if => branch::copy_if, (cond: Test, to: PhysReg, from: PhysReg);
        branch => branch::branch, (cond: Test, label: Label);
        jump_table => branch::jump_table, (value: PhysReg, size: u8, low: i64, labels: &[Label], otherwise: Label);

        call => frame::call, (callee: Callee, vector_args: Option<u8>, tail: bool);
        ret => frame::ret, ();
        prologue => frame::prologue, ();
        finish_function => frame::finish, ();
        grow_stack => frame::grow_stack, (size: PhysReg, align: Align, outgoing: i32);
        load_stack_guard => frame::load_stack_guard, (to: PhysReg);
        stack_guard_differs => frame::stack_guard_differs, (offset: i32) -> Test;

        int_binary => integer::binary, (inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value);
        float_binary => float::binary, (inst: Inst, opcode: Opcode, class: Class, left: Value, right: Value);
        float_negate => float::negate, (inst: Inst, class: Class, value: Value);
        convert => float::convert, (inst: Inst, opcode: Opcode, to: Class, from: Class, value: Value) -> Selected;
        compare_int => branch::compare_int, (predicate: IntPredicate, class: Class, left: Value, right: Value) -> Test;
        compare_float => float::compare, (predicate: FloatPredicate, class: Class, left: Value, right: Value) -> Test;
        test => branch::test, (value: Value) -> Test;
        fence => atomic::fence, (ordering: AtomicOrdering);
        atomic => atomic::select, (inst: Inst, class: Class) -> Selected;
        dynamic_thread_local => intrinsics::dynamic_thread_local, (inst: Inst, global: GlobalId);
        special_intrinsic => intrinsics::special, (inst: Inst, intrinsic: Intrinsic, args: &[Value]) -> bool;
        float_intrinsic => intrinsics::on_floats,
            (inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected;
        int_intrinsic => intrinsics::on_integers,
            (inst: Inst, intrinsic: Intrinsic, class: Class, args: &[Value]) -> Selected;
        overflowing => intrinsics::overflowing,
            (opcode: Opcode, signed: bool, class: Class, operands: [Value; 2]) -> (PhysReg, Test);

        take_word_operands => wide::take_operands, (left: Value, right: Value) -> ([PhysReg; 2], [PhysReg; 2]);
        word_op => wide::word_op, (op: WordOp, left: PhysReg, right: PhysReg);
        sign_word => wide::sign_word, (word: PhysReg) -> PhysReg;
        compare_words => wide::compare, (predicate: IntPredicate, left: [PhysReg; 2], right: [PhysReg; 2]) -> Test;
        multiply_words => wide::multiply, (left: Value, right: Value) -> [PhysReg; 2];
        shift_words => wide::shift, (opcode: Opcode, value: Value, count: Value) -> [PhysReg; 2];
    }
}
