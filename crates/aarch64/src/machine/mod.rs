//! What the machine IR passes need to know of AArch64.
//!
//! `x16` and `x17` are never allocated: encoding reaches far addresses through the first, and pseudo-instructions use
//! both. Nor is `x30`, which holds the return address wherever the frame has not saved it; nor `x18`, which some
//! platforms keep for themselves.

mod accesses;
mod atomic;
mod encode;
mod expand;
mod frame;
mod models;

pub use atomic::Atomic;

use limpid_machine::passes::{Context, Emitter, FrameLayout};
use limpid_machine::sched::CpuModel;
use limpid_machine::target::Target;
use limpid_mc::code::{CodeBuffer, Label, Padding};
use limpid_mc::{InstrFlags, InstrTable, Opcode, PhysReg, RegClass, RegSet, Registers};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Reg, RegData};
use limpid_target::{Error, Landing};

use crate::abi::{CALLEE_SAVED, keeps_whole_vectors, kept_halves};
use crate::encode::{Emit, PADDING};
use crate::isa::reg::{FP, NZCV, SP, dwarf_number, v, x};
use crate::isa::{Features, INSTRS, op};

macro_rules! registers {
    ($file:ident: $($number:literal)*) => { &[$($file($number)),*] };
}

macro_rules! names {
    ($($number:literal)*) => { &[$(concat!("x", $number),)* "sp", $(concat!("v", $number),)* "v31", "nzcv"] };
}

pub static REGISTERS: Registers = Registers {
    allocation_order: [
        registers!(x: 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 19 20 21 22 23 24 25 26 27 28 29),
        registers!(v: 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 8 9 10 11 12 13 14 15),
    ],
    classes: [RegSet::range(x(0), SP), RegSet::range(v(0), v(31))],
    stack_pointer: SP,
    frame_pointer: FP,
    flags: NZCV,
    names: names!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30),
};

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

/// An empty function for AArch64's instructions.
pub fn new_function() -> MachineFunction {
    MachineFunction::new(INSTRS, NZCV)
}

/// The opcodes that load and store a register's bytes.
fn memory_moves(data: RegData) -> (Opcode, Opcode) {
    match (data.class, data.size) {
        (RegClass::Int, 1) => (op::LDRBBui, op::STRBBui),
        (RegClass::Int, 2) => (op::LDRHHui, op::STRHHui),
        (RegClass::Int, 4) => (op::LDRWui, op::STRWui),
        (RegClass::Int, _) => (op::LDRXui, op::STRXui),
        (RegClass::Vector, ..=4) => (op::LDRSui, op::STRSui),
        (RegClass::Vector, 8) => (op::LDRDui, op::STRDui),
        (RegClass::Vector, _) => (op::LDRQui, op::STRQui),
    }
}

impl Target for AArch64Target {
    fn instructions(&self) -> InstrTable {
        INSTRS
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn cpu_models(&self) -> &'static [CpuModel] {
        &models::MODELS
    }

    fn hoists_all_constants(&self) -> bool {
        true
    }

    fn kept_in_part(&self, function: &MachineFunction, clobbered: RegSet) -> RegSet {
        if keeps_whole_vectors(function.frame.preserved) {
            RegSet::EMPTY
        } else {
            kept_halves(CALLEE_SAVED - clobbered)
        }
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
        let (operands, size) = (function.operands(inst), function.desc(inst).mem_size);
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

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        dwarf_number(register)
    }

    /// With three operands, no instruction gains from it.
    fn is_commutable(&self, _: &MachineFunction, _: MInst) -> bool {
        false
    }

    fn commute(&self, function: &mut MachineFunction, inst: MInst) {
        debug_assert!(function[inst].is(InstrFlags::COMMUTABLE));
        function.operands_mut(inst).swap(1, 2);
    }

    fn polish(&self, cx: &mut Context) {
        accesses::merge(cx.function);
    }

    fn expand_selected(&self, cx: &mut Context) -> Result<(), Error> {
        expand::selected(cx.function);
        Ok(())
    }

    fn lower_frame(&self, cx: &mut Context, layout: &FrameLayout) -> Result<(), Error> {
        frame::lower(cx, layout)
    }

    fn expand_allocated(&self, cx: &mut Context) {
        expand::allocated(cx.function, self.features);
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
