//! How an operand of inline assembly is written into its template, under each modifier letter.

use limpid_mc::PhysReg;
use limpid_mc::asm::Template;
use limpid_mc::code::Label;

use crate::encode::{Mem, Modifier, Symbol};
use crate::isa::reg;

/// What `$n` stands for.
#[derive(Clone, Copy, Debug)]
pub enum AsmOperand {
    /// A general, vector or x87 register, and the size in bytes of the value in it.
    Reg(PhysReg, u8),
    Imm(i64),
    Mem(Mem),
    /// An address plus an offset.
    Symbol(Symbol, i64),
    /// Where an `asm goto` may jump.
    Label(Label),
}

impl AsmOperand {
    /// False if `letter` does not apply to this kind of operand.
    pub(super) fn print(&self, letter: Option<u8>, intel: bool, out: &mut Template) -> bool {
        let (percent, dollar) = if intel { ("", "") } else { ("%", "$") };
        // These choose a register's size, and leave other operands as they are.
        let sized = letter.is_none_or(|letter| b"bhwkqxtV".contains(&letter));
        match (*self, letter) {
            (AsmOperand::Reg(register, _), Some(b'a')) => print_address(&Mem::at(register, 0), intel, out),
            (AsmOperand::Reg(register, _), Some(b'A')) => {
                out.push(format_args!("{}{percent}{}", if intel { "" } else { "*" }, reg::name(register, 8)));
            }
            (AsmOperand::Reg(register, size), _) => {
                let name = match (letter, reg::is_gpr(register)) {
                    (None | Some(b'V'), _) => reg::name(register, size),
                    (Some(b'h'), _) if register <= reg::RBX => reg::name(PhysReg(reg::AH.0 + register.0), 1),
                    (Some(b'b'), true) => reg::name(register, 1),
                    (Some(b'w'), true) => reg::name(register, 2),
                    (Some(b'k'), true) => reg::name(register, 4),
                    (Some(b'q' | b'P'), true) => reg::name(register, 8),
                    (Some(b'x'), false) => reg::name(register, 16),
                    (Some(b't'), false) => reg::name(register, 32),
                    _ => return false,
                };
                out.push(format_args!("{}{name}", if letter == Some(b'V') { "" } else { percent }));
            }
            (AsmOperand::Imm(value), _) if sized => out.push(format_args!("{dollar}{value}")),
            (AsmOperand::Imm(value), Some(b'c' | b'P' | b'p' | b'a')) => out.push(value),
            (AsmOperand::Imm(value), Some(b'n')) => out.push(value.wrapping_neg()),
            (AsmOperand::Mem(mem), Some(b'H')) => print_address(&mem.offset(8), intel, out),
            (AsmOperand::Mem(mem @ Mem { base: Some(reg::RIP), symbol: Some(symbol), .. }), Some(b'P')) => {
                print_symbol(symbol, mem.disp.into(), out);
            }
            (AsmOperand::Mem(mem), _) if sized || matches!(letter, Some(b'P' | b'a')) => {
                print_address(&mem, intel, out)
            }
            (AsmOperand::Symbol(symbol, offset), _) if sized => {
                out.push(if intel { "offset " } else { "$" });
                print_symbol(symbol, offset, out);
            }
            (AsmOperand::Symbol(symbol, offset), Some(b'c' | b'P' | b'p' | b'l')) => print_symbol(symbol, offset, out),
            (AsmOperand::Symbol(symbol, offset), Some(b'a')) => {
                print_address(&Mem::rip(symbol, offset as i32), intel, out)
            }
            (AsmOperand::Label(label), None | Some(b'l' | b'c' | b'P')) => print_symbol(label.into(), 0, out),
            _ => return false,
        }
        true
    }
}

fn print_symbol(symbol: Symbol, offset: i64, out: &mut Template) {
    let modifier = Modifier::TABLE.iter().find(|row| row.0 == symbol.modifier);
    out.push_referent(symbol.referent, &modifier.map_or(String::new(), |row| format!("@{}", row.1)), offset);
}

fn print_address(mem: &Mem, intel: bool, out: &mut Template) {
    let name = |register| reg::name(register, 8);
    if let Some(segment) = mem.segment {
        out.push(format_args!("{}{}:", if intel { "" } else { "%" }, name(segment)));
    }
    out.push(if intel { "[" } else { "" });
    let has_registers = mem.base.is_some() || mem.index.is_some();
    match mem.symbol {
        Some(symbol) => print_symbol(symbol, mem.disp.into(), out),
        // A template may put its own displacement in front, as in `4+%0` or `8%0`.
        None if mem.disp == 0 && has_registers && !intel && !out.text.ends_with(b"+") => {}
        None => out.push(mem.disp),
    }
    let base = mem.base.map_or(String::new(), |base| format!("{}{}", if intel { "+" } else { "%" }, name(base)));
    match (mem.index.map(name), intel) {
        (Some(index), true) => out.push(format_args!("{base}+{index}*{}]", mem.scale)),
        (None, true) => out.push(format_args!("{base}]")),
        (Some(index), false) => out.push(format_args!("({base},%{index},{})", mem.scale)),
        (None, false) if has_registers => out.push(format_args!("({base})")),
        (None, false) => {}
    }
}
