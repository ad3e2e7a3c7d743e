//! The x86-64 side of the fast tier.
//!
//! Integers narrower than 32 bits are computed in 32. `r11` and `xmm15` are the scratch registers. Floats use the SSE
//! encodings whatever the subtarget; only a 256-bit argument or result needs AVX.

mod atomic;
mod branch;
mod float;
mod frame;
mod integer;
mod intrinsics;
mod moves;
mod operand;
mod wide;
mod x87;

use crate::abi::X86Abi;
use crate::encode::Emit;
use crate::isa::{Features, op, reg::*};
use crate::machine::X86Target;
use branch::Test;
use limpid_fast::{Address, Callee, Class, FastTarget, Registers, Selected, Source, WordOp};
use limpid_ir::{
    Align, AtomicOrdering, AttrKind, AttrSet, FloatPredicate, GlobalId, Inst, IntPredicate, Intrinsic, Opcode, Type,
    Value,
};
use limpid_lowering::abi::{Abi, Part, SavedRegister};
use limpid_machine::target::Target as _;
use limpid_mc::code::Label;
use limpid_mc::{PhysReg, RegSet};
use limpid_object::Target;
use limpid_target::GlobalAccess;

type Selector<'a> = limpid_fast::Selector<'a, X86Fast>;

const SCRATCH: PhysReg = R11;
const VECTOR_SCRATCH: PhysReg = XMM15;

/// The fast tier's target for functions with one set of attributes.
#[derive(Clone, Debug)]
pub struct X86Fast {
    features: Features,
    abi: X86Abi,
    /// Why such functions go through the DAG, if they do.
    usable: Selected,
    probe_interval: Option<u64>,
    marks_entry: bool,
    has_red_zone: bool,
    /// The offsets of the epilogues that wait for the size of the frame.
    releases: Vec<u32>,
}

impl X86Fast {
    pub fn new(features: Features, abi: X86Abi, options: &limpid_target::Options, attrs: &AttrSet) -> X86Fast {
        let usable = if !features.contains(Features::BASELINE) || attrs.has(AttrKind::NoImplicitFloat) {
            Err("no-vector-registers")
        } else if attrs.string("stackrealign").is_some() {
            Err("frame-attribute")
        } else {
            Ok(())
        };
        X86Fast {
            features,
            abi,
            usable,
            probe_interval: options.probe_interval(attrs),
            marks_entry: options.marks_landings(attrs) && X86Target { features }.marks_entry(attrs),
            has_red_zone: !attrs.has(AttrKind::NoRedZone)
                && options.probe_interval(attrs).is_none_or(|it| it > frame::RED_ZONE),
            releases: Vec::new(),
        }
    }
}

impl FastTarget for X86Fast {
    type Cond = Test;
    type WordOperand = Source;

    const PADDING: limpid_mc::code::Padding = crate::encode::PADDING;
    const REGISTERS: Registers = Registers {
        int: RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10]).0 as u64,
        vector: RegSet::range(XMM0, XMM14).0 as u64,
        pinnable: &[RBX, R12, R13, R14, R15],
        int_scratch: SCRATCH,
        vector_scratch: VECTOR_SCRATCH,
        call_target: R10,
        first_argument: RDI,
        exception: [RAX, RDX],
        frame: RBP,
        stack: RSP,
    };
    const INCOMING_OFFSET: i32 = 16;
    const ADDRESSES_GLOBALS: bool = true;

    fn abi(&self) -> &dyn Abi {
        &self.abi
    }

    #[inline]
    fn dwarf_number(register: PhysReg) -> u16 {
        crate::isa::reg::dwarf_number(register)
    }

    fn subtarget_key(&self) -> u64 {
        self.features.bits().into()
    }

    fn inlines(&self, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        match intrinsic {
            Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven => self.features.contains(Features::SSE41),
            Fma => self.features.contains(Features::FMA),
            _ => false,
        }
    }

    fn start_function(s: &mut Selector) -> Selected {
        s.target.releases.clear();
        s.target.usable
    }

    #[inline]
    fn invert(cond: Test) -> Test {
        cond.inverted()
    }

    #[inline]
    fn jump(s: &mut Selector, label: Label) {
        s.code.jmp(label);
    }

    fn jump_to(s: &mut Selector, address: PhysReg) {
        s.code.r(op::JMP64r, address);
    }

    fn trap(s: &mut Selector) {
        s.code.op(op::TRAP);
    }

    fn wide_float(s: &mut Selector, inst: Inst) -> Option<Selected> {
        let types = [s.scope.function[inst].ty, s.scope.ty(s.scope.function.operands(inst)[0])];
        types.contains(&Type::X86_FP80).then(|| x87::select(s, inst))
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
        align_down => moves::align_down, (register: PhysReg, align: Align);
        multiply_imm => integer::multiply_imm, (register: PhysReg, factor: u64);
        send_special => x87::push, (part: &Part, address: Address);
        receive_special => x87::pop, (part: &Part, address: Address);

        compare_imm => branch::compare_imm, (predicate: IntPredicate, left: PhysReg, size: u8, right: i64) -> Test;
        set => branch::set, (cond: Test, to: PhysReg);
        set_byte => branch::set_byte, (cond: Test, to: PhysReg);
        copy_if => branch::copy_if, (cond: Test, to: PhysReg, from: PhysReg);
        branch => branch::branch, (cond: Test, label: Label);
        jump_table => branch::jump_table, (value: PhysReg, size: u8, low: i64, labels: &[Label], otherwise: Label);
        mark_landing => branch::mark_landing, ();

        call => frame::call, (callee: Callee, vector_args: Option<u8>, tail: bool);
        ret => frame::ret, ();
        prologue => frame::prologue, ();
        save_vector_arguments => frame::save_vector_arguments, (save_area: i32, registers: &[SavedRegister]);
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

        take_word_operands => wide::take_operands, (left: Value, right: Value) -> ([PhysReg; 2], [Source; 2]);
        word_op => wide::word_op, (op: WordOp, left: PhysReg, right: Source);
        sign_word => wide::sign_word, (word: PhysReg) -> PhysReg;
        compare_words => wide::compare, (predicate: IntPredicate, left: [PhysReg; 2], right: [Source; 2]) -> Test;
        multiply_words => wide::multiply, (left: Value, right: Value) -> [PhysReg; 2];
        shift_words => wide::shift, (opcode: Opcode, value: Value, count: Value) -> [PhysReg; 2];
    }
}
