//! The constraints of inline assembly, as GCC defines them for x86-64.

use limpid_codegen::dag::{AsmConstraint, AsmPlace, Vt};
use limpid_codegen::mc::{PhysReg, RegSet};

use super::X86Lowering;
use crate::isa::{Cond, reg};

const INTEGER: RegSet = RegSet::range(reg::RAX, reg::R15).without(reg::RSP);
const VECTOR: RegSet = RegSet::range(reg::XMM0, reg::XMM15);

/// The condition of an output such as `{@ccz}`.
pub fn flag_condition(code: &str) -> Option<Cond> {
    Cond::parse(code.trim_matches(['{', '}']).strip_prefix("@cc")?.as_bytes())
}

/// The allocatable register that `name` is, or is a part of.
pub fn named_register(name: &str) -> Option<PhysReg> {
    let name = name.trim_matches(['{', '}']).to_ascii_lowercase().replace("zmm", "xmm");
    let (register, _) = reg::parse(name.as_bytes())?;
    if reg::is_high_byte(register) {
        return Some(PhysReg(register.0 - reg::AH.0));
    }
    (reg::is_gpr(register) || reg::is_vector(register)).then_some(register)
}

/// The legal type as which a register of this kind carries a `vt`.
fn carrier(x86: &X86Lowering, is_integer: bool, vt: Vt) -> Option<Vt> {
    match (is_integer, vt.bits()) {
        (true, bits @ ..=64) => Some(Vt::int(bits.next_power_of_two().max(8))),
        (true, _) => None,
        _ if !vt.is_scalar_int() && x86.legal_types.contains(vt) => Some(vt),
        (false, ..=32) => Some(Vt::F32),
        (false, ..=64) => Some(Vt::F64),
        (false, bits) => Some(Vt::I64.vector(bits.next_power_of_two() / 64)).filter(|&vt| x86.legal_types.contains(vt)),
    }
}

pub fn parse(x86: &X86Lowering, code: &str, vt: Vt) -> Option<AsmConstraint> {
    let range = |min, max| Some(AsmConstraint::Immediate { min, max });
    let any = |set| Some(AsmConstraint::Register(AsmPlace::Any(set), carrier(x86, set != VECTOR, vt)?));
    let fixed =
        |register| Some(AsmConstraint::Register(AsmPlace::Fixed(register), carrier(x86, reg::is_gpr(register), vt)?));
    match code {
        "r" | "q" | "l" | "p" => any(INTEGER),
        "R" => any(RegSet::range(reg::RAX, reg::RDI).without(reg::RSP)),
        "Q" => any(RegSet::range(reg::RAX, reg::RBX)),
        "x" | "v" | "Yi" | "Yt" | "Y2" => any(VECTOR),
        "a" | "A" => fixed(reg::RAX),
        "b" => fixed(reg::RBX),
        "c" => fixed(reg::RCX),
        "d" => fixed(reg::RDX),
        "S" => fixed(reg::RSI),
        "D" => fixed(reg::RDI),
        "Yz" | "Y0" => fixed(reg::XMM0),
        "I" => range(0, 31),
        "J" => range(0, 63),
        "K" => range(-128, 127),
        "L" | "Z" => range(0, u32::MAX.into()),
        "M" => range(0, 3),
        "N" => range(0, 255),
        "O" => range(0, 127),
        "e" => range(i32::MIN.into(), i32::MAX.into()),
        _ if flag_condition(code).is_some() => Some(AsmConstraint::Flags),
        _ => fixed(named_register(code.strip_prefix('{')?)?),
    }
}
