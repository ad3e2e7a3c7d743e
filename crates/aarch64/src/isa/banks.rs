//! The register banks and classes, as the shared passes see them.
//!
//! `x16` and `x17` are never allocated: encoding reaches far addresses through the first, and pseudo-instructions use
//! both. Nor is `x30`, which holds the return address wherever the frame has not saved it; nor `x18`, which some
//! platforms keep for themselves.

use limpid_mc::{BankInfo, ClassInfo, PhysReg, RegSet, RegisterInfo, TypeBanks};

use super::reg::{FP, NZCV, SP, dwarf_number, v, x};

const ALL_GPRS: RegSet = RegSet::range(x(0), SP);
const ALL_VECTORS: RegSet = RegSet::range(v(0), v(31));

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
    /// `v0` to `v15`, from which an operation by element takes a lane of 16 bits.
    pub const LOW_VECTOR: RegClass = RegClass(2);
}

macro_rules! registers {
    ($file:ident: $($number:literal)*) => { &[$($file($number)),*] };
}

macro_rules! names {
    ($($number:literal)*) => { &[$(concat!("x", $number),)* "sp", $(concat!("v", $number),)* "v31", "nzcv"] };
}

const GPR_ORDER: &[PhysReg] = registers!(x: 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 19 20 21 22 23 24 25 26 27 28 29);
const VECTOR_ORDER: &[PhysReg] =
    registers!(v: 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 8 9 10 11 12 13 14 15);

pub static REGISTERS: RegisterInfo = RegisterInfo {
    banks: &[
        BankInfo::new(["gr", "GPR"], ALL_GPRS, 8, GPR_ORDER),
        BankInfo::new(["vr", "VEC"], ALL_VECTORS, 16, VECTOR_ORDER),
    ],
    classes: &[
        ClassInfo { bank: bank::GPR, allowed: ALL_GPRS },
        ClassInfo { bank: bank::VECTOR, allowed: ALL_VECTORS },
        ClassInfo { bank: bank::VECTOR, allowed: RegSet::range(v(0), v(15)) },
    ],
    type_banks: TypeBanks { integer: bank::GPR, float: bank::VECTOR, vector: bank::VECTOR, mask: bank::VECTOR },
    stack_pointer: SP,
    frame_pointer: FP,
    flags: Some(NZCV),
    names: names!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30),
    dwarf_number,
}
.checked();
