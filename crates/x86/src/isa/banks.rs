//! The register banks and classes, as the shared passes see them.

use limpid_mc::{BankInfo, ClassInfo, PhysReg, RegSet, RegisterInfo, TypeBanks};

use super::reg::*;

pub const ALL_GPRS: RegSet = RegSet::range(RAX, R15);
pub const ALL_VECTORS: RegSet = RegSet::range(XMM0, XMM15);

/// In the order of [`REGISTERS`].
pub mod bank {
    use limpid_mc::RegBank;

    pub const GPR: RegBank = RegBank(0);
    pub const VECTOR: RegBank = RegBank(1);
}

/// In the order of [`REGISTERS`]. The build script names them in the instruction table.
pub mod class {
    use limpid_mc::RegClass;

    pub const GPR: RegClass = RegClass(0);
    pub const VECTOR: RegClass = RegClass(1);
}

const GPR_ORDER: &[PhysReg] = &[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, R12, R13, RBP];
const VECTOR_ORDER: &[PhysReg] =
    &[XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15];

pub static REGISTERS: RegisterInfo = RegisterInfo {
    banks: &[
        BankInfo::new(["gr", "GPR"], ALL_GPRS, 8, GPR_ORDER),
        BankInfo::new(["vr", "VEC"], ALL_VECTORS, 16, VECTOR_ORDER),
    ],
    classes: &[
        ClassInfo { bank: bank::GPR, allowed: ALL_GPRS },
        ClassInfo { bank: bank::VECTOR, allowed: ALL_VECTORS },
    ],
    type_banks: TypeBanks { integer: bank::GPR, float: bank::VECTOR, vector: bank::VECTOR, mask: bank::VECTOR },
    stack_pointer: RSP,
    frame_pointer: RBP,
    flags: Some(EFLAGS),
    names: &[
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15", "eflags",
    ],
    dwarf_number,
}
.checked();
