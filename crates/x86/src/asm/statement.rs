//! One instruction: its prefixes, mnemonic and operands, and the shorthands that stand for other operands.

use limpid_mc::asm::{AsmError, Assembler, Cursor, Value, quoted};
use limpid_mc::code::Referent;
use limpid_object::RelocKind;
use limpid_target::AsmSyntax;

use super::argument::{Argument, immediate};
use super::matcher::{Match, choose};
use super::mnemonic::readings;
use super::{att, intel};
use crate::encode::{Operand, Symbol, encode_written, fixed_jump};
use crate::isa::{Encoding, Kind, op, reg};

const PREFIXES: [(&str, u8); 19] = [
    ("lock", 0xF0),
    ("rep", 0xF3),
    ("repe", 0xF3),
    ("repz", 0xF3),
    ("repne", 0xF2),
    ("repnz", 0xF2),
    ("xacquire", 0xF2),
    ("xrelease", 0xF3),
    ("bnd", 0xF2),
    ("notrack", 0x3E),
    ("data16", 0x66),
    ("addr32", 0x67),
    ("rex64", 0x48),
    ("es", 0x26),
    ("cs", 0x2E),
    ("ss", 0x36),
    ("ds", 0x3E),
    ("fs", 0x64),
    ("gs", 0x65),
];

/// x87 instructions that are `fwait` and then the one with `fn` for `f`.
const WAITING: [&str; 6] = ["fstsw", "fstcw", "fstenv", "fsave", "finit", "fclex"];

pub(super) struct Instructions {
    intel: bool,
}

impl Instructions {
    pub fn new(syntax: AsmSyntax) -> Self {
        Instructions { intel: syntax == AsmSyntax::Intel }
    }

    pub fn instruction(&self, assembler: &mut Assembler, cursor: &mut Cursor) -> Result<(), AsmError> {
        let is_long = cursor.eat("{disp32}");
        let _ = cursor.eat("{vex}") || cursor.eat("{disp8}");
        while let Some(&(_, byte)) = PREFIXES.iter().find(|prefix| cursor.eat_word(prefix.0)) {
            assembler.buffer().put_bytes(&[byte]);
        }
        if cursor.at_end() {
            return Ok(());
        }
        let word = cursor.word();
        let mut mnemonic = String::from_utf8_lossy(word).to_ascii_lowercase();
        if WAITING.contains(&mnemonic.as_str()) {
            assembler.buffer().put_bytes(&[0x9B]);
            mnemonic.insert(1, 'n');
        }
        if readings(&mnemonic, self.intel).is_empty() && !is_string(&mnemonic) {
            return Err(format!("the instruction {} is unknown or unsupported", quoted(word)));
        }
        let mut arguments = Vec::new();
        let parse = if self.intel { intel::argument } else { att::argument };
        assembler
            .each(cursor, |assembler, cursor| parse(assembler, cursor).map(|argument| arguments.push(argument)))?;
        if !self.intel {
            arguments.reverse();
        }
        self.expand_shorthand(&mut mnemonic, &mut arguments);
        emit(assembler, self.find(&mnemonic, &mut arguments)?, is_long)
    }

    fn find(&self, mnemonic: &str, arguments: &mut [Argument]) -> Result<Match, AsmError> {
        let commutes = mnemonic.starts_with("xchg") || mnemonic.starts_with("test");
        for _ in 0..=u8::from(commutes) {
            for reading in readings(mnemonic, self.intel) {
                if let Some(found) = choose(&reading, arguments)? {
                    return Ok(found);
                }
            }
            arguments.reverse();
        }
        Err(format!("no form of `{mnemonic}` takes these operands"))
    }

    fn expand_shorthand(&self, mnemonic: &mut String, arguments: &mut Vec<Argument>) {
        let second = Argument::Reg((reg::ST1, 10));
        match (mnemonic.as_str(), &arguments[..]) {
            ("fadd" | "fmul" | "fsub" | "fsubr" | "fdiv" | "fdivr", []) => {
                mnemonic.push('p');
                arguments.push(second);
            }
            ("faddp" | "fmulp" | "fsubp" | "fsubrp" | "fdivp" | "fdivrp" | "fxch", []) => arguments.push(second),
            ("fcom" | "fcomp" | "fcomi" | "fcomip" | "fucom" | "fucomp" | "fucomi" | "fucomip", []) => {
                arguments.push(second)
            }
            ("fnstsw", []) => arguments.push(Argument::Reg((reg::RAX, 2))),
            ("imul" | "imulw" | "imull" | "imulq", &[register, Argument::Imm(_)]) => arguments.insert(0, register),
            ("int", [Argument::Imm(number)]) if *number == Value::of(3) => {
                *mnemonic = "int3".into();
                *arguments = Vec::new();
            }
            (name, [_, ..]) if is_string(name) => {
                let Some(size) = string_size(arguments) else { return };
                if let (4, Some(size)) = (name.len(), size) {
                    mnemonic.push(['b', 'w', if self.intel { 'd' } else { 'l' }, 'q'][size.min(8).ilog2() as usize]);
                }
                arguments.clear();
            }
            _ => {}
        }
    }
}

fn is_string(mnemonic: &str) -> bool {
    let suffix = ["movs", "cmps", "stos", "lods", "scas"].iter().find_map(|stem| mnemonic.strip_prefix(stem));
    suffix.is_some_and(|suffix| ["", "b", "w", "l", "d", "q"].contains(&suffix))
}

/// If these are just the operands that a string instruction implies, the size that they give.
fn string_size(arguments: &[Argument]) -> Option<Option<u8>> {
    arguments.iter().try_fold(None, |size, argument| match *argument {
        Argument::Reg((reg::RAX, size)) => Some(Some(size)),
        Argument::Mem(address) if address.index.is_none() && address.displacement == Value::of(0) => {
            let is_flat = matches!(address.segment, None | Some(reg::ES | reg::DS));
            (is_flat && matches!(address.base, Some((reg::RSI | reg::RDI, 8)))).then_some(size.or(address.size))
        }
        _ => None,
    })
}

fn emit(assembler: &mut Assembler, found: Match, is_long: bool) -> Result<(), AsmError> {
    let mut operands = Vec::new();
    let mut has_high_byte = false;
    let mut needs_rex = Encoding::of(found.opcode).rex != 0;
    for (kind, argument) in found.operands {
        operands.push(match (kind, argument) {
            (_, Argument::Reg((register, size))) => {
                has_high_byte |= reg::is_high_byte(register);
                needs_rex |= reg::is_gpr(register) && register.0 >= if size == 1 { 4 } else { 8 };
                register.into()
            }
            (Kind::Rel(_), Argument::Bare(value)) | (_, Argument::Imm(value)) => immediate(assembler, value)?,
            _ => {
                let mem = argument.address().unwrap_or_default().resolve(assembler)?;
                needs_rex |= [mem.base, mem.index].iter().flatten().any(|register| register.0 & 8 != 0);
                mem.into()
            }
        });
    }
    if has_high_byte && needs_rex {
        return Err("`ah`, `bh`, `ch` and `dh` cannot be used in an instruction that needs a REX prefix".into());
    }
    let buffer = assembler.buffer();
    let first_reloc = buffer.code.relocs.len();
    match (found.opcode, &mut operands[..]) {
        (
            op::JMP_1 | op::JCC_1,
            [Operand::Symbol(Symbol { referent: Referent::Label(label), .. }, offset), rest @ ..],
        ) if is_long || *offset != 0 => {
            let cond =
                rest.first().and_then(|cond| if let &Operand::Imm(code) = cond { Some(code as u8) } else { None });
            // `jmp .+2` is written with a short jump in mind.
            fixed_jump(buffer, cond, *label, *offset, is_long || offset.unsigned_abs() > 120);
        }
        _ => encode_written(buffer, found.opcode, &operands),
    }
    if buffer.code.relocs[first_reloc..].iter().any(|reloc| matches!(reloc.kind, RelocKind::None | RelocKind::PcRel8)) {
        return Err("no relocation can fill this operand".into());
    }
    Ok(())
}
