//! How an instruction is spelled.

use limpid_mc::PhysReg;

use super::Instruction;
use crate::encode::{Mem, Operand};
use crate::isa::{Cond, Extend, Kind, Row, Shape, Shift, float_value, op, reg};

/// Appends the instruction. `name` stands for its symbol or its distance.
pub(super) fn spell(instruction: &Instruction, name: Option<&[u8]>, out: &mut Vec<u8>) {
    let row = Row::of(instruction.opcode);
    out.extend_from_slice(row.mnemonic().as_bytes());
    let mut values = instruction.operands.iter();
    let mut previous = reg::X0;
    let mut separator = "\t";
    let mut closing = "";
    for form in row.forms() {
        let (text, is_attached) = match (form.kind, form.is_explicit().then(|| values.next()).flatten(), name) {
            (Kind::Cond { .. }, Some(&Operand::Imm(code)), _) if instruction.opcode == op::Bcc => {
                out.extend_from_slice(Cond::from_code(code as u8).name().as_bytes());
                continue;
            }
            (Kind::Lsl(_), Some(Operand::Imm(0)), _) => continue,
            (Kind::Rel(_), _, Some(name)) | (_, Some(Operand::Symbol(..)), Some(name)) => (name.to_vec(), false),
            (_, Some(Operand::Mem(Mem { base, symbol: Some(_), .. })), Some(name)) => {
                ([b"[", reg::name(*base, 8).as_bytes(), b", ", name, b"]"].concat(), false)
            }
            (_, Some(Operand::Mem(mem)), _) => (address(mem).into(), false),
            (kind, Some(&Operand::Reg(number)), _) => {
                previous = number;
                closing = if kind == (Kind::Base { pre: true }) { "]!" } else { closing };
                (register(kind, number).into(), false)
            }
            (kind, Some(&Operand::Imm(value)), _) => (immediate(kind, value).into(), kind == Kind::Index),
            (Kind::Literal(value), ..) => (format!("#{value}").into(), false),
            (Kind::FloatZero, ..) => ("#0.0".into(), false),
            _ => (reg::name(reg::x((previous.0 + 1) & 31), 8).into(), false),
        };
        out.extend_from_slice(if is_attached { b"" } else { separator.as_bytes() });
        out.extend(text);
        separator = ", ";
    }
    out.extend_from_slice(closing.as_bytes());
}

fn vector(register: PhysReg, Shape { lane, lanes }: Shape) -> String {
    let lanes = if lanes == 0 { String::new() } else { lanes.to_string() };
    format!("v{}.{lanes}{}", register.0 & 31, ["b", "h", "s", "d", "q"][lane.ilog2() as usize])
}

fn register(kind: Kind, register: PhysReg) -> String {
    match kind {
        Kind::Gpr { size, .. } | Kind::Scalar(size) => reg::name(register, size).into(),
        Kind::Vector(shape) => vector(register, shape),
        Kind::List(shape, count) => {
            let names: Vec<_> = (0..count).map(|step| vector(PhysReg(register.0 + step), shape)).collect();
            format!("{{ {} }}", names.join(", "))
        }
        _ => format!("[{}{}", reg::name(register, 8), if kind == (Kind::Base { pre: true }) { "" } else { "]" }),
    }
}

fn immediate(kind: Kind, value: i64) -> String {
    match kind {
        Kind::Index => format!("[{value}]"),
        Kind::Lsl(_) => format!("lsl #{value}"),
        Kind::Shift { .. } => format!("{} #{}", Shift::NAMES[value as usize >> 6], value & 63),
        Kind::Extend { .. } if value & 7 == 0 => Extend::NAMES[value as usize >> 3].into(),
        Kind::Extend { .. } => format!("{} #{}", Extend::NAMES[value as usize >> 3], value & 7),
        Kind::Add if value >= 4096 => format!("#{}, lsl #12", value >> 12),
        Kind::Logical(_) | Kind::Bytes => format!("#{value:#x}"),
        Kind::Float => format!("#{:?}", float_value(value as u8)),
        Kind::Cond { .. } => Cond::from_code(value as u8).name().into(),
        Kind::Named(names) => names.spell(value as u32).unwrap_or_default(),
        Kind::Rel(_) | Kind::Page => format!(".{value:+}"),
        _ => format!("#{value}"),
    }
}

fn address(mem: &Mem) -> String {
    let base = reg::name(mem.base, 8);
    let Some((index, extend, shift)) = mem.index else {
        return if mem.offset == 0 { format!("[{base}]") } else { format!("[{base}, #{}]", mem.offset) };
    };
    let index = reg::name(index, if matches!(extend, Extend::Uxtx | Extend::Sxtx) { 8 } else { 4 });
    match (extend, shift) {
        (Extend::Uxtx, 0) => format!("[{base}, {index}]"),
        (Extend::Uxtx, _) => format!("[{base}, {index}, lsl #{shift}]"),
        (_, 0) => format!("[{base}, {index}, {}]", Extend::NAMES[extend as usize]),
        _ => format!("[{base}, {index}, {} #{shift}]", Extend::NAMES[extend as usize]),
    }
}
