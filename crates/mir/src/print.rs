//! Prints instructions in the style of LLVM's machine IR: briefly for dumps and messages, or exactly, to be read back.

use std::fmt::{self, Display, Write};

use limpid_ir::GlobalId;
use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_object::CfiOp;

use super::{Address, Base, MBlock, MInst, MachineFunction, MemBase, MemFlags, Operand, Reg, Symbol, SymbolKind, Via};

/// Writes instructions as text.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub function: &'a MachineFunction,
    /// A global's name, without the `@`.
    pub global_name: &'a dyn Fn(GlobalId) -> String,
    /// Whether nothing is left out.
    pub is_exact: bool,
}

/// Text in quotes, with `\XX` for each byte that is not plain, as LLVM spells it.
pub fn quoted(bytes: &[u8]) -> String {
    let spelt = |&byte: &u8| match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(spelt).collect::<String>())
}

impl Printer<'_> {
    /// One instruction: `%2:gr32 = ADD %0(tied-def 0), %1, implicit-def $flags`.
    pub fn inst(&self, inst: MInst) -> String {
        let operands = self.function.operands(inst);
        let desc = self.function.desc(inst);
        let leading_defs = operands.iter().take_while(|operand| operand.def().is_some()).count();
        let mut out = String::with_capacity(96);
        for (index, operand) in operands[..leading_defs].iter().enumerate() {
            self.operand(operand, &mut out);
            out.push_str(if index + 1 == leading_defs { " = " } else { ", " });
        }
        out.push_str(desc.name);
        if let (Opcode::CFI_INSTRUCTION, &[Operand::Imm(rule)]) = (self.function[inst].opcode, operands) {
            return format!("{out} {}", self.unwind_rule(self.function.frame.unwind.rules[rule as usize]));
        }
        let mut separator = " ";
        for (index, operand) in operands.iter().enumerate().skip(leading_defs) {
            out.push_str(std::mem::replace(&mut separator, ", "));
            let implicit = index >= desc.operands.len() && !self.function[inst].opcode.is_generic();
            out.push_str(match operand {
                Operand::Def(_) if implicit => "implicit-def ",
                Operand::Use(_) if implicit => "implicit ",
                Operand::Def(_) => "def ",
                _ => "",
            });
            self.operand(operand, &mut out);
        }
        for (kind, set) in [("implicit-def", desc.implicit_defs), ("implicit", desc.implicit_uses)] {
            for register in set.iter() {
                let _ = write!(out, "{}{kind} ${}", std::mem::replace(&mut separator, ", "), self.physical(register));
            }
        }
        self.memory(inst, &mut out);
        out
    }

    /// A block's heading: `bb.3 (landing-pad)`.
    pub fn block_heading(&self, block: MBlock) -> String {
        let data = &self.function[block];
        let mut notes = Vec::new();
        notes.extend(data.landing_pad.map(|_| "landing-pad".to_owned()));
        notes.extend(data.address_taken.map(|_| "address-taken".to_owned()));
        notes.extend((data.align_log2 > 0).then(|| format!("align {}", 1 << data.align_log2)));
        notes.extend((data.frequency > 0.0).then(|| format!("frequency {:.3}", data.frequency)));
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
        format!("bb.{}{notes}", block.as_u32())
    }

    /// A register as an operand spells it: `%7` or `$r8`.
    pub fn reg(&self, reg: Reg) -> impl Display + use<> {
        let name = reg.as_physical().map(|register| self.physical(register));
        fmt::from_fn(move |f| match name {
            Some(name) => write!(f, "${name}"),
            None => write!(f, "%{}", reg.index()),
        })
    }

    fn physical(&self, register: PhysReg) -> &'static str {
        self.function.registers().names.get(register.index()).copied().unwrap_or("?")
    }

    /// `{$r0..$r3, $r8}`.
    pub fn register_set(&self, set: RegSet) -> String {
        let registers: Vec<PhysReg> = set.iter().collect();
        let bank_of = |register| self.function.registers().bank_of(register);
        let runs = registers.chunk_by(|&a, &b| a.0 + 1 == b.0 && bank_of(a) == bank_of(b)).map(|run| match *run {
            [first, .., last] => format!("${}..${}", self.physical(first), self.physical(last)),
            _ => format!("${}", self.physical(run[0])),
        });
        format!("{{{}}}", runs.collect::<Vec<_>>().join(", "))
    }

    /// The register that unwind rules give this number.
    pub fn dwarf_register(&self, number: u16) -> String {
        let registers = self.function.registers();
        let register = registers.all().iter().find(|&register| (registers.dwarf_number)(register) == number);
        format!("${}", register.map_or("?", |register| self.physical(register)))
    }

    pub fn external(&self, index: u32) -> String {
        let name = &self.function.externals[index as usize];
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_plain { format!("&{name}") } else { format!("&{}", quoted(name.as_bytes())) }
    }

    fn unwind_rule(&self, rule: CfiOp) -> String {
        match rule {
            CfiOp::DefCfa { register, offset } => format!("def_cfa {} {offset}", self.dwarf_register(register)),
            CfiOp::DefCfaRegister(register) => format!("def_cfa_register {}", self.dwarf_register(register)),
            CfiOp::DefCfaOffset(offset) => format!("def_cfa_offset {offset}"),
            CfiOp::Offset { register, offset } => format!("offset {} {offset}", self.dwarf_register(register)),
            CfiOp::Restore(register) => format!("restore {}", self.dwarf_register(register)),
            CfiOp::NegateRaState => "negate_ra_sign_state".to_owned(),
            _ => unreachable!("frame lowering makes no other rules"),
        }
    }

    fn operand(&self, operand: &Operand, out: &mut String) {
        let _ = match *operand {
            Operand::Def(reg) | Operand::EarlyDef(reg) => {
                if matches!(operand, Operand::EarlyDef(_)) {
                    out.push_str("early-clobber ");
                }
                let _ = write!(out, "{}", self.reg(reg));
                if !reg.is_virtual() {
                    return;
                }
                let data = self.function[reg];
                write!(out, ":{}{}", self.function.registers().bank(data.bank).name, u32::from(data.size) * 8)
            }
            Operand::Use(reg) => write!(out, "{}", self.reg(reg)),
            Operand::Tied(reg, def) => write!(out, "{}(tied-def {def})", self.reg(reg)),
            Operand::Imm(value) => write!(out, "{value}"),
            Operand::Mem(address) => self.address(&address, out),
            Operand::Symbol(symbol, 0) => write!(out, "{}", self.symbol(symbol)),
            Operand::Symbol(symbol, offset) => write!(out, "{} + {offset}", self.symbol(symbol)),
            Operand::Block(block) => write!(out, "{block}"),
            Operand::Frame(object) => write!(out, "{object}"),
            Operand::Unwind(block) => write!(out, "unwind {block}"),
            Operand::Clobbers(_) if self.is_exact => write!(out, "clobbers {}", self.register_set(operand.clobbered())),
            Operand::Clobbers(_) => write!(out, "<clobbers {} registers>", operand.clobbered().len()),
            Operand::PartialClobbers(..) => {
                let (set, bytes) = operand.as_partial_clobbers().expect("it is one");
                write!(out, "clobbers-above {bytes} {}", self.register_set(set))
            }
        };
    }

    fn address(&self, address: &Address, out: &mut String) -> fmt::Result {
        out.push('[');
        if address.mode != 0 {
            write!(out, "mode {}: ", address.mode)?;
        }
        let start = out.len();
        let term =
            |out: &mut String, term: &dyn Display| write!(out, "{}{term}", if out.len() > start { " + " } else { "" });
        match address.base {
            Base::None => {}
            Base::Reg(reg) => term(out, &self.reg(reg))?,
            Base::Frame(object) => term(out, &object)?,
            Base::Pc => term(out, &"$pc")?,
        }
        if let Some(index) = address.index {
            term(out, &format_args!("{}*{}", self.reg(index), address.scale))?;
        } else if self.is_exact && address.scale != 0 {
            term(out, &format_args!("$noreg*{}", address.scale))?;
        }
        if let Some(symbol) = address.symbol {
            term(out, &self.symbol(symbol))?;
        }
        if address.disp != 0 || out.len() == start {
            term(out, &address.disp)?;
        }
        out.write_char(']')
    }

    fn symbol(&self, symbol: Symbol) -> String {
        let name = match symbol.kind() {
            SymbolKind::Global(global) => format!("@{}", (self.global_name)(global)),
            SymbolKind::External(index) => self.external(index),
            SymbolKind::Constant(index) => format!("%const.{index}"),
            SymbolKind::JumpTable(index) => format!("%jump-table.{index}"),
            SymbolKind::BlockAddress(index) if self.is_exact => format!("%block-address.{index}"),
            SymbolKind::BlockAddress(index) => {
                let (function, block) = self.function.block_addresses[index as usize];
                format!("blockaddress(@{}, %ir-block.{})", (self.global_name)(function), block.as_u32())
            }
        };
        match symbol.via() {
            Via::Direct => name,
            via => format!("target-flags({}) {name}", format!("{via:?}").to_lowercase()),
        }
    }

    fn memory(&self, inst: MInst, out: &mut String) {
        let Some(memory) = self.function.memory(inst) else { return };
        out.push_str(" :: (");
        let brief = MemFlags::VOLATILE | MemFlags::ATOMIC | MemFlags::INVARIANT;
        let shown = if self.is_exact { memory.flags } else { memory.flags & brief };
        for (_, word) in MemFlags::WORDS.iter().filter(|(flag, _)| shown.contains(*flag)) {
            let _ = write!(out, "{word} ");
        }
        let data = &self.function[inst];
        let (access, preposition) = match (data.is(InstrFlags::MAY_LOAD), data.is(InstrFlags::MAY_STORE)) {
            (true, true) => ("load store", "on"),
            (false, true) => ("store", "into"),
            _ => ("load", "from"),
        };
        let _ = write!(out, "{access} (s{})", u64::from(memory.size) * 8);
        let _ = match memory.base {
            MemBase::Frame(object) => write!(out, " {preposition} {object}"),
            MemBase::Global(global) => write!(out, " {preposition} @{}", (self.global_name)(global)),
            MemBase::Value(value) if self.is_exact => match value.as_const() {
                Some(constant) => write!(out, " {preposition} %ir-const.{}", constant.as_u32()),
                None => write!(out, " {preposition} %ir.{}", value.as_inst().expect("it is a pointer").as_u32()),
            },
            MemBase::Unknown | MemBase::Value(_) => Ok(()),
        };
        if self.is_exact && memory.offset != 0 {
            let _ = write!(out, " + {}", memory.offset);
        }
        if self.is_exact && memory.align_log2 != 0 {
            let _ = write!(out, ", align {}", 1u64 << memory.align_log2);
        }
        out.push(')');
    }
}
