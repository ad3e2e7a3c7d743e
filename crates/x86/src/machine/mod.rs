//! What the machine IR passes need to know of x86-64.

mod cmov_conversion;
mod encode;
mod frame;
mod models;
mod peephole;
mod upper_halves;
pub(crate) mod zmm;

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::{AttrKind, AttrSet};
use limpid_machine::TargetPass;
use limpid_machine::passes::{Context, Emitter, FrameLayout, TargetFrame, swap_by_xor};
use limpid_machine::sched::CpuModel;
use limpid_machine::target::Target;
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrFlags, InstrTable, Opcode, PhysReg, RegisterInfo};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::encode::{Emit, PADDING};
use crate::isa::reg::*;
use crate::isa::{Features, INSTRS, REGISTERS, bank, op};

pub static PASSES: [TargetPass; 4] = [
    TargetPass::optional("x86-cmov-conversion", "stack-coloring", cmov_conversion::run),
    TargetPass::required("x86-split-zmm-arguments", "postrapseudos", zmm::split_arguments),
    TargetPass::required("x86-issue-vzeroupper", "postrapseudos", upper_halves::clear_before_calls),
    TargetPass::optional("peephole-opt", "postrapseudos", peephole::run),
];

/// x86-64 with one function's features.
#[derive(Clone, Copy)]
pub struct X86Target {
    pub features: Features,
}

impl X86Target {
    /// The opcodes that load and store a register's bytes.
    fn memory_moves(self, data: RegData) -> (Opcode, Opcode) {
        let (load, store) = match (data.bank, data.size) {
            (bank::GPR, 1) => (op::MOVZX32rm8, op::MOV8mr),
            (bank::GPR, 2) => (op::MOVZX32rm16, op::MOV16mr),
            (bank::GPR, 4) => (op::MOV32rm, op::MOV32mr),
            (bank::GPR, _) => (op::MOV64rm, op::MOV64mr),
            (_, ..=4) => (op::MOVSSrm, op::MOVSSmr),
            (_, 8) => (op::MOVSDrm, op::MOVSDmr),
            (_, 16) => (op::MOVAPSrm, op::MOVAPSmr),
            (_, _) => (op::VMOVUPSYrm, op::VMOVUPSYmr),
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

    fn registers(&self) -> &'static RegisterInfo {
        &REGISTERS
    }

    fn passes(&self) -> &'static [TargetPass] {
        &PASSES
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

    fn is_commutable(&self, function: &MachineFunction, inst: MInst) -> bool {
        let operands = function.operands(inst);
        let first = operands.iter().take_while(|operand| operand.def().is_some()).count();
        (function[inst].is(InstrFlags::COMMUTABLE) || is_conditional_move(function[inst].opcode))
            && matches!(operands[first..], [Operand::Use(_) | Operand::Tied(..), Operand::Use(_), ..])
    }

    fn commute(&self, function: &mut MachineFunction, inst: MInst) {
        let inverts = is_conditional_move(function[inst].opcode);
        let first = function.operands(inst).iter().take_while(|operand| operand.def().is_some()).count();
        let a = function.reg_at(inst, first);
        let b = function.reg_at(inst, first + 1);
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

    fn absorb_copy(&self, function: &mut MachineFunction, copy: MInst) -> bool {
        peephole::absorb_copy(*self, function, copy)
    }

    fn finalize_lowering(&self, cx: &mut Context) {
        if self.features.contains(Features::AVX) {
            upper_halves::mark_wide_arguments(cx.function);
        }
    }

    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
        frame::Frame::new(*self, cx, layout).lower(cx)
    }

    fn copy_opcode(&self, to: PhysReg, _from: PhysReg, size: Option<i64>) -> Opcode {
        match (is_gpr(to), size) {
            (true, Some(..=4)) => op::MOV32rr,
            (true, _) => op::MOV64rr,
            (false, Some(17..)) => op::VMOVAPSYrr,
            (false, _) => self.features.form_of(op::MOVAPSrr),
        }
    }

    fn expand_swap(&self, function: &mut MachineFunction, swap: MInst) {
        match *function.operands(swap) {
            [first @ Operand::Def(reg), second, a, b, _] if is_gpr(reg.allocated()) => {
                function.replace(swap, op::XCHG64rr, &[first, second, a, b])
            }
            [.., Operand::Imm(32)] => swap_by_xor(function, swap, op::VXORPSYrr),
            _ => swap_by_xor(function, swap, self.features.form_of(op::XORPSrr)),
        }
    }

    fn encode(&self, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
        encode::instruction(*self, emitter, inst)
    }

    fn encode_jump(&self, buffer: &mut CodeBuffer, to: Label) {
        buffer.jmp(to);
    }

    /// One that is `nocf_check` may be reached only by `notrack`.
    fn marks_entry(&self, attrs: &AttrSet) -> bool {
        !attrs.has(AttrKind::NoCfCheck)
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
