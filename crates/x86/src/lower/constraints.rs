//! The constraints of inline assembly, as GCC defines them for x86-64.

use limpid_dag::{AsmConstraint, AsmRegisters, StackOperand, Vt};
use limpid_mc::{PhysReg, RegSet};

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
    let any = |set| Some(AsmConstraint::Register(AsmRegisters::Any(set), carrier(x86, set != VECTOR, vt)?));
    let fixed = |register| {
        Some(AsmConstraint::Register(AsmRegisters::Fixed(register), carrier(x86, reg::is_gpr(register), vt)?))
    };
    let stack = |depth| matches!(vt, Vt::F32 | Vt::F64 | Vt::F80).then_some(AsmConstraint::Stack(depth));
    match code {
        "t" | "{st}" | "{st(0)}" => stack(Some(0)),
        "u" | "{st(1)}" => stack(Some(1)),
        "f" => stack(None),
        "r" | "q" | "l" | "p" => any(INTEGER),
        "R" => any(RegSet::range(reg::RAX, reg::RDI).without(reg::RSP).without(reg::RBP)),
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

/// Names a register in place of each `$N` for which `depth_of` has one.
fn name_stack_registers(template: &[u8], depth_of: impl Fn(usize) -> Option<usize>) -> Vec<u8> {
    let mut text = Vec::new();
    let mut rest = template;
    while let Some(dollar) = rest.iter().position(|&byte| byte == b'$') {
        text.extend_from_slice(&rest[..dollar]);
        rest = &rest[dollar..];
        let digits =
            |from: usize| &rest[from..from + rest[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()];
        let (number, length) = match rest.get(1) {
            Some(b'{') => (digits(2), rest.iter().position(|&byte| byte == b'}').map_or(rest.len(), |end| end + 1)),
            Some(b'$') => (digits(1), 2),
            _ => (digits(1), 1 + digits(1).len()),
        };
        match str::from_utf8(number).ok().and_then(|number| depth_of(number.parse().ok()?)) {
            Some(depth) => text.extend_from_slice(format!("%st({depth})").as_bytes()),
            None => text.extend_from_slice(&rest[..length]),
        }
        rest = &rest[length..];
    }
    [&text, rest].concat()
}

/// Pushes the inputs, deepest first, and afterwards pops the outputs and then the inputs that are left.
pub fn with_x87_stack(template: &[u8], operands: &[StackOperand]) -> Vec<u8> {
    let mut sorted = operands.to_vec();
    sorted.sort_by_key(|operand| operand.depth.unwrap_or(u8::MAX));
    let (outputs, inputs): (Vec<_>, Vec<_>) = sorted.into_iter().partition(|operand| operand.is_output);
    let depth_of =
        |number| [&inputs, &outputs].iter().find_map(|list| list.iter().position(|operand| operand.number == number));
    let moved = |mnemonic: &str, operand: &StackOperand| {
        let suffix = match operand.vt {
            Vt::F32 => 's',
            Vt::F64 => 'l',
            _ => 't',
        };
        format!("\n{mnemonic}{suffix} ${}\n", operand.number)
    };
    let before: String = inputs.iter().rev().map(|input| moved("fld", input)).collect();
    let mut after: String = outputs.iter().map(|output| moved("fstp", output)).collect();
    after.extend(inputs.iter().filter(|input| !input.is_consumed).map(|_| "\nfstp %st(0)"));
    [before.as_bytes(), &name_stack_registers(template, depth_of), after.as_bytes()].concat()
}
