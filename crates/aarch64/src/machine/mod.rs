//! What the machine IR passes need to know of AArch64.

mod accesses;
mod atomic;
mod encode;
mod frame;
mod models;

pub use atomic::Atomic;

use limpid_machine::TargetPass;
use limpid_machine::passes::{Context, Emitter, FrameLayout, TargetFrame, swap_by_xor};
use limpid_machine::sched::CpuModel;
use limpid_machine::target::Target;
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrTable, Opcode, PhysReg, RegisterInfo};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::encode::{Emit, PADDING};
use crate::isa::reg::{SP, is_vector};
use crate::isa::{Features, INSTRS, REGISTERS, bank, op};

pub static PASSES: [TargetPass; 1] =
    [TargetPass::optional("peephole-opt", "postrapseudos", |cx| accesses::merge(cx.function))];

/// An address's `mode`: how much of its index counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IndexMode {
    Whole,
    Unsigned,
    Signed,
}

/// AArch64 with one function's features.
#[derive(Clone, Copy)]
pub struct AArch64Target {
    pub features: Features,
}

/// The opcodes that load and store a register's bytes.
fn memory_moves(data: RegData) -> (Opcode, Opcode) {
    match (data.bank, data.size) {
        (bank::GPR, 1) => (op::LDRBBui, op::STRBBui),
        (bank::GPR, 2) => (op::LDRHHui, op::STRHHui),
        (bank::GPR, 4) => (op::LDRWui, op::STRWui),
        (bank::GPR, _) => (op::LDRXui, op::STRXui),
        (_, ..=4) => (op::LDRSui, op::STRSui),
        (_, 8) => (op::LDRDui, op::STRDui),
        (_, _) => (op::LDRQui, op::STRQui),
    }
}

impl Target for AArch64Target {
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

    fn hoists_all_constants(&self) -> bool {
        true
    }

    fn jump_opcode(&self) -> Opcode {
        op::B
    }

    fn invert_branch(&self, function: &mut MachineFunction, branch: MInst) -> bool {
        const OPPOSITES: [[Opcode; 2]; 3] = [[op::CBZW, op::CBNZW], [op::CBZX, op::CBNZX], [op::TBZX, op::TBNZX]];
        let opcode = function[branch].opcode;
        if let (op::Bcc, [Operand::Imm(code), ..]) = (opcode, function.operands_mut(branch)) {
            *code ^= 1;
            return true;
        }
        let pair = OPPOSITES.iter().find(|pair| pair.contains(&opcode));
        pair.inspect(|pair| function.set_opcode(branch, pair[usize::from(pair[0] == opcode)])).is_some()
    }

    fn load(&self, to: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (memory_moves(data).0, [Operand::Def(to), Operand::Mem(address)])
    }

    fn store(&self, from: Reg, data: RegData, address: Address) -> (Opcode, [Operand; 2]) {
        (memory_moves(data).1, [Operand::Use(from), Operand::Mem(address)])
    }

    fn plain_load_address(&self, function: &MachineFunction, inst: MInst) -> Option<Address> {
        let is_plain = matches!(function[inst].opcode, op::LDRWui | op::LDRXui | op::LDRSui | op::LDRDui | op::LDRQui);
        function.operands(inst).get(1)?.address().copied().filter(|_| is_plain)
    }

    fn as_move(&self, function: &MachineFunction, inst: MInst) -> Option<(Operand, Operand, u8)> {
        let operands = function.operands(inst);
        let size = function.desc(inst).mem_size;
        match function[inst].opcode {
            op::MOVWrr => Some((operands[0], operands[1], 4)),
            op::MOVXrr | op::FMOVDr => Some((operands[0], operands[1], 8)),
            op::MOVv16i8 => Some((operands[0], operands[1], 16)),
            op::LDRBBui | op::LDRHHui | op::LDRWui | op::LDRXui | op::LDRSui | op::LDRDui | op::LDRQui => {
                Some((operands[0], operands[1], size))
            }
            op::STRBBui | op::STRHHui | op::STRWui | op::STRXui | op::STRSui | op::STRDui | op::STRQui => {
                Some((operands[1], operands[0], size))
            }
            _ => None,
        }
    }

    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
        frame::Frame::new(cx, layout).lower(cx)
    }

    fn copy_opcode(&self, to: PhysReg, from: PhysReg, size: Option<i64>) -> Opcode {
        match size {
            Some(..=8) if is_vector(to) && self.features.contains(Features::NO_NEON) => op::FMOVDr,
            _ if is_vector(to) => op::MOVv16i8,
            _ if to == SP || from == SP => op::MOVXrr_sp,
            Some(..=4) => op::MOVWrr,
            _ => op::MOVXrr,
        }
    }

    fn expand_swap(&self, function: &mut MachineFunction, swap: MInst) {
        use Operand::{Def, Imm, Use};
        let [a, b] = [0, 1].map(|at| function.reg_at(swap, at));
        if !is_vector(a.allocated()) {
            swap_by_xor(function, swap, op::EORXrr);
        } else if !self.features.contains(Features::NO_NEON) {
            swap_by_xor(function, swap, op::EORv16i8);
        } else {
            let stack = SP.into();
            function.insert_before(swap, op::STPQpre, &[Def(stack), Use(stack), Use(a), Use(b), Imm(-32)]);
            function.replace(swap, op::LDPQpost, &[Def(stack), Def(b), Def(a), Use(stack), Imm(32)]);
        }
    }

    fn encode(&self, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
        encode::instruction(*self, emitter, inst)
    }

    fn encode_jump(&self, buffer: &mut CodeBuffer, to: Label) {
        buffer.jump(to);
    }

    /// A call may land on `paciasp` too.
    fn mark_landing(&self, buffer: &mut CodeBuffer, landing: Landing, next: Option<Opcode>) {
        if landing != Landing::Call || next != Some(op::PACIASP) {
            buffer.mark_landing(landing);
        }
    }

    fn padding(&self) -> Padding {
        PADDING
    }
}
