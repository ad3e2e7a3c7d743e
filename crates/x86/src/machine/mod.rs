//! What the machine IR passes need to know of x86-64.

mod encode;
mod expand;
mod frame;
mod models;
mod peephole;
mod upper_halves;
pub(crate) mod zmm;

use cranelift_entity::packed_option::PackedOption;
use limpid_machine::passes::{Context, Emitter, FrameLayout};
use limpid_machine::sched::CpuModel;
use limpid_machine::target::{ConditionalMove, Target};
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrFlags, InstrTable, Opcode, PhysReg, RegClass, RegSet, Registers};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::encode::{Emit, PADDING};
use crate::isa::reg::*;
use crate::isa::{Features, INSTRS, op};

pub static REGISTERS: Registers = Registers {
    allocation_order: [
        &[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, R12, R13, RBP],
        &[XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15],
    ],
    classes: [RegSet::range(RAX, R15), RegSet::range(XMM0, XMM15)],
    stack_pointer: RSP,
    frame_pointer: RBP,
    flags: EFLAGS,
    names: &[
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15", "eflags",
    ],
};

/// x86-64 with one function's features.
#[derive(Clone, Copy)]
pub struct X86Target {
    pub features: Features,
}

/// An empty function for x86-64's instructions.
pub fn new_function() -> MachineFunction {
    MachineFunction::new(INSTRS, EFLAGS)
}

impl X86Target {
    /// The opcodes that load and store a register's bytes.
    fn memory_moves(self, data: RegData) -> (Opcode, Opcode) {
        let (load, store) = match (data.class, data.size) {
            (RegClass::Int, 1) => (op::MOVZX32rm8, op::MOV8mr),
            (RegClass::Int, 2) => (op::MOVZX32rm16, op::MOV16mr),
            (RegClass::Int, 4) => (op::MOV32rm, op::MOV32mr),
            (RegClass::Int, _) => (op::MOV64rm, op::MOV64mr),
            (RegClass::Vector, ..=4) => (op::MOVSSrm, op::MOVSSmr),
            (RegClass::Vector, 8) => (op::MOVSDrm, op::MOVSDmr),
            (RegClass::Vector, 16) => (op::MOVAPSrm, op::MOVAPSmr),
            (RegClass::Vector, _) => (op::VMOVUPSYrm, op::VMOVUPSYmr),
        };
        (self.features.form_of(load), self.features.form_of(store))
    }
}

/// Whether the instruction picks one of its two inputs, so that they commute if its last operand is inverted.
fn is_conditional_move(opcode: Opcode) -> bool {
    matches!(opcode, op::CMOV16rr | op::CMOV32rr | op::CMOV64rr | op::CMOV_VR128 | op::CMOV_VR256)
}

fn invert_condition(condition: &mut Operand) {
    if let Operand::Imm(code) = condition {
        *code ^= 1;
    }
}

impl Target for X86Target {
    fn instructions(&self) -> InstrTable {
        INSTRS
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn cpu_models(&self) -> &'static [CpuModel] {
        &models::MODELS
    }

    fn jump_opcode(&self) -> Opcode {
        op::JMP_1
    }

    fn invert_branch(&self, function: &mut MachineFunction, branch: MInst) -> bool {
        let is_conditional = function[branch].opcode == op::JCC_1;
        if is_conditional {
            invert_condition(&mut function.operands_mut(branch)[1]);
        }
        is_conditional
    }

    fn converts_moves_to_branches(&self) -> bool {
        true
    }

    fn as_conditional_move(&self, function: &MachineFunction, inst: MInst) -> Option<ConditionalMove> {
        let (op::CMOV16rr | op::CMOV32rr | op::CMOV64rr, &[result, first, second, Operand::Imm(code)]) =
            (function[inst].opcode, function.operands(inst))
        else {
            return None;
        };
        let [result, first, second] = [result, first, second].map(|it| it.reg().filter(|reg| reg.is_virtual()));
        let (if_false, if_true) = if code & 1 == 0 { (first?, second?) } else { (second?, first?) };
        Some(ConditionalMove {
            result: result?,
            if_true,
            if_false,
            condition: Operand::Imm(code & !1),
            branch: op::JCC_1,
        })
    }

    fn load(&self, to: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (self.memory_moves(data).0, [Operand::Def(to), Operand::Mem(address)])
    }

    fn store(&self, from: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (self.memory_moves(data).1, [Operand::Mem(address), Operand::Use(from)])
    }

    fn plain_load_address(&self, function: &MachineFunction, inst: MInst) -> Option<Address> {
        use op::*;
        // Unaligned vector loads are left out, since most SSE instructions would fault on their addresses.
        let plain = [MOV32rm, MOV64rm, MOVSSrm, MOVSDrm, MOVAPSrm, MOVAPDrm, MOVDQArm, VMOVAPSYrm, VMOVDQAYrm];
        let is_plain = plain.into_iter().any(|opcode| self.features.form_of(opcode) == function[inst].opcode);
        function.operands(inst).get(1)?.address().copied().filter(|_| is_plain)
    }

    fn as_move(&self, function: &MachineFunction, inst: MInst) -> Option<(Operand, Operand, u8)> {
        let size = match function[inst].opcode {
            op::MOVZX32rm8 | op::MOV8mr => 1,
            op::MOVZX32rm16 | op::MOV16mr => 2,
            op::MOV32rr | op::MOV32rm | op::MOV32mr | op::MOVSSrm | op::MOVSSmr | op::VMOVSSrm | op::VMOVSSmr => 4,
            op::MOV64rr | op::MOV64rm | op::MOV64mr | op::MOVSDrm | op::MOVSDmr | op::VMOVSDrm | op::VMOVSDmr => 8,
            op::MOVAPSrr | op::MOVAPSrm | op::MOVAPSmr | op::VMOVAPSrr | op::VMOVAPSrm | op::VMOVAPSmr => 16,
            op::VMOVAPSYrr => 32,
            _ => return None,
        };
        Some((function.operands(inst)[0], function.operands(inst)[1], size))
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        dwarf_number(register)
    }

    fn is_commutable(&self, function: &MachineFunction, inst: MInst) -> bool {
        let operands = function.operands(inst);
        let first = operands.iter().take_while(|operand| operand.def().is_some()).count();
        (function[inst].is(InstrFlags::COMMUTABLE) || is_conditional_move(function[inst].opcode))
            && matches!(operands[first..], [Operand::Use(_) | Operand::Tied(..), Operand::Use(_), ..])
    }

    fn commute(&self, function: &mut MachineFunction, inst: MInst) {
        let inverts = is_conditional_move(function[inst].opcode);
        let first = function.operands(inst).iter().take_while(|operand| operand.def().is_some()).count();
        let (a, b) = (function.reg_at(inst, first), function.reg_at(inst, first + 1));
        let operands = function.operands_mut(inst);
        operands[first].set_reg(b);
        operands[first + 1].set_reg(a);
        if inverts {
            invert_condition(&mut operands[first + 2]);
        }
    }

    fn copied_input(
        &self,
        function: &MachineFunction,
        inst: MInst,
        definitions: &[PackedOption<MInst>],
    ) -> Option<Reg> {
        peephole::already_extended(function, inst, definitions)
    }

    fn test_in_memory(&self, function: &MachineFunction, inst: MInst, size: u8) -> Option<Opcode> {
        let (opcode, bytes) = match function[inst].opcode {
            op::TEST8rr => (op::CMP8mi, 1),
            op::TEST16rr => (op::CMP16mi, 2),
            op::TEST32rr => (op::CMP32mi, 4),
            op::TEST64rr => (op::CMP64mi32, 8),
            _ => return None,
        };
        (function.reg_at(inst, 0) == function.reg_at(inst, 1) && bytes <= size).then_some(opcode)
    }

    fn absorb_copy(&self, function: &mut MachineFunction, copy: MInst, _size: i64) -> bool {
        peephole::absorb_copy(*self, function, copy)
    }

    fn polish(&self, cx: &mut Context) {
        peephole::polish(*self, cx);
    }

    fn expand_selected(&self, cx: &mut Context) -> Result<(), Error> {
        expand::selected(*self, cx.function);
        Ok(())
    }

    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
        frame::lower(*self, cx, layout)
    }

    fn expand_allocated(&self, cx: &mut Context) {
        expand::allocated(*self, cx);
    }

    fn encode(&self, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
        encode::instruction(*self, emitter, inst)
    }

    fn encode_jump(&self, buffer: &mut CodeBuffer, to: Label) {
        buffer.jmp(to);
    }

    /// A jump through a table is not tracked.
    fn mark_landing(&self, buffer: &mut CodeBuffer, landing: Landing, _: Option<Opcode>) {
        if landing != Landing::Case {
            buffer.op(op::ENDBR64);
        }
    }

    fn padding(&self) -> Padding {
        PADDING
    }
}
