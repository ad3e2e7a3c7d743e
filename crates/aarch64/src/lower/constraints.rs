//! The constraints of inline assembly, as GCC defines them for AArch64.

use limpid_dag::{AsmConstraint, AsmRegisters, Vt};
use limpid_mc::{PhysReg, RegSet};

use super::LEGAL_TYPES;
use crate::isa::Cond;
use crate::isa::reg::{self, v, x};

pub const INTEGER: RegSet = RegSet::range(x(0), x(30));

/// The condition of an output such as `{@cceq}`.
pub fn flag_condition(code: &str) -> Option<Cond> {
    Cond::parse(code.trim_matches(['{', '}']).strip_prefix("@cc")?.as_bytes())
}

/// The register that `name` is, or is a part of.
pub fn named_register(name: &str) -> Option<PhysReg> {
    let (register, _) = reg::parse(name.trim_matches(['{', '}']).as_bytes())?;
    (register <= v(31)).then_some(register)
}

/// The legal type as which a register of this kind carries a `vt`.
fn carrier(is_integer: bool, vt: Vt) -> Option<Vt> {
    match (is_integer, vt.bits()) {
        (true, bits @ ..=64) => Some(Vt::int(bits.next_power_of_two().max(8))),
        (true, _) | (false, 129..) => None,
        _ if !vt.is_scalar_int() && LEGAL_TYPES.contains(vt) => Some(vt),
        (false, ..=32) => Some(Vt::F32),
        (false, ..=64) => Some(Vt::F64),
        (false, _) => Some(Vt::V2I64),
    }
}

pub fn parse(code: &str, vt: Vt) -> Option<AsmConstraint> {
    let range = |min, max| Some(AsmConstraint::Immediate { min, max });
    let any = |set| Some(AsmConstraint::Register(AsmRegisters::Any(set), carrier(set == INTEGER, vt)?));
    match code {
        "r" | "p" => any(INTEGER),
        "w" => any(RegSet::range(v(0), v(31))),
        "x" => any(RegSet::range(v(0), v(15))),
        "y" => any(RegSet::range(v(0), v(7))),
        "Q" => Some(AsmConstraint::Memory),
        "I" => range(0, 0xff_f000),
        "J" => range(-0xff_f000, 0),
        "K" | "M" => Some(AsmConstraint::Bits(32)),
        "L" | "N" => Some(AsmConstraint::Bits(64)),
        "Z" | "z" => range(0, 0),
        _ if flag_condition(code).is_some() => Some(AsmConstraint::Flags),
        _ => {
            let register = named_register(code.strip_prefix('{')?)?;
            Some(AsmConstraint::Register(AsmRegisters::Fixed(register), carrier(!reg::is_vector(register), vt)?))
        }
    }
}
