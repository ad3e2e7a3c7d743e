//! How an operand of inline assembly is written into its template, under each modifier letter.

use limpid_mc::PhysReg;
use limpid_mc::asm::Template;
use limpid_mc::code::Referent;

use crate::isa::reg;

/// What `$n` stands for.
#[derive(Clone, Copy, Debug)]
pub enum AsmOperand {
    Reg(PhysReg),
    Imm(i64),
    /// Memory at the address in this register.
    Mem(PhysReg),
    /// A symbol, or where an `asm goto` may jump, plus an offset.
    Symbol(Referent, i64),
}

impl AsmOperand {
    /// False if `letter` does not apply to this kind of operand.
    pub(super) fn print(&self, letter: Option<u8>, out: &mut Template) -> bool {
        let scalar = letter.and_then(|letter| b"bhsdq".iter().position(|&known| known == letter));
        match (*self, letter, scalar) {
            (AsmOperand::Mem(base), None | Some(b'a'), _) | (AsmOperand::Reg(base), Some(b'a'), _) => {
                out.push(format_args!("[{}]", reg::name(base, 8)));
            }
            (AsmOperand::Reg(register), None, _) if reg::is_vector(register) => {
                out.push(format_args!("v{}", register.0 & 31))
            }
            (AsmOperand::Reg(register), _, Some(log2)) if reg::is_vector(register) => {
                out.push(reg::name(register, 1 << log2))
            }
            (AsmOperand::Reg(register), None | Some(b'w' | b'x'), _) if reg::is_gpr(register) => {
                out.push(reg::name(register, if letter == Some(b'w') { 4 } else { 8 }));
            }
            (AsmOperand::Imm(0), Some(b'w' | b'x'), _) => return AsmOperand::Reg(reg::ZR).print(letter, out),
            (AsmOperand::Imm(value), None | Some(b'w' | b'x' | b'c' | b'a'), _) => out.push(value),
            (AsmOperand::Imm(value), Some(b'n'), _) => out.push(value.wrapping_neg()),
            (AsmOperand::Symbol(referent, offset), None | Some(b'c' | b'l' | b'a'), _) => {
                out.push_referent(referent, "", offset)
            }
            _ => return false,
        }
        true
    }
}
