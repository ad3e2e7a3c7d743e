//! How an instruction is spelled, in AT&T's syntax and in Intel's, as GNU `as` reads them.

use std::fmt::Display;
use std::io::Write;

use limpid_mc::{InstrFlags, PhysReg};
use smallvec::SmallVec;

use super::Instruction;
use crate::encode::{Mem, Modifier, Operand};
use crate::isa::{Cond, Kind, Row, desc_of, reg};

/// Intel's name for each size of memory operand, in bytes.
pub(crate) const SIZE_NAMES: [(&str, u8); 9] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("tbyte", 10),
    ("xmmword", 16),
    ("ymmword", 32),
    ("xword", 10),
    ("oword", 16),
];

/// Words that GNU `as` never takes for a symbol in Intel's syntax, besides registers and sizes.
const RESERVED: &str = "and eq ge gt le lt mod ne not offset or shl shr xor short near far flat fword mmword zmmword";

/// A symbol or label in an operand.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub text: &'a [u8],
    pub modifier: Modifier,
    pub offset: i64,
}

pub(super) struct Speller<'a> {
    pub intel: bool,
    /// What stands for the displacement.
    pub address: Option<Name<'a>>,
    /// What stands for the immediate, or for a branch's destination.
    pub immediate: Option<Name<'a>>,
    pub out: &'a mut Vec<u8>,
}

impl Speller<'_> {
    /// Appends the instruction. False if a name in it would be misread.
    pub fn instruction(&mut self, instruction: &Instruction) -> bool {
        let row = Row::of(instruction.opcode);
        let mut values = instruction.operands.iter();
        let mut operands: SmallVec<[_; 5]> =
            row.forms().iter().map(|form| (form.kind, form.is_explicit().then(|| values.next()).flatten())).collect();
        self.text(match instruction.prefix {
            Some(0xF0) => "lock ",
            Some(0xF2) => "repne ",
            Some(_) => "rep ",
            None => "",
        });
        let mnemonic = if self.intel { row.intel() } else { row.att() };
        if let Some(&(Kind::Cond, Some(&Operand::Imm(code)))) = operands.last() {
            let (stem, suffix) = mnemonic.split_at(row.intel().len());
            self.show(format_args!("{stem}{}{suffix}", Cond::from_code(code as u8).name()));
            operands.pop();
        } else {
            self.text(mnemonic);
        }
        if !self.intel {
            self.text(narrowing_suffix(row));
            operands.reverse();
        }
        let transfers = desc_of(instruction.opcode).is(InstrFlags::BRANCH | InstrFlags::CALL);
        for (at, &(kind, value)) in operands.iter().enumerate() {
            self.text(if at == 0 { "\t" } else { ", " });
            if transfers && !self.intel && !matches!(kind, Kind::Rel(_)) {
                self.text("*");
            }
            self.operand(kind, value, instruction.length);
        }
        !self.intel || ![self.address, self.immediate].iter().flatten().any(|name| is_reserved(name.text))
    }

    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn show(&mut self, value: impl Display) {
        write!(self.out, "{value}").expect("writing to memory succeeds");
    }

    fn register(&mut self, register: PhysReg, size: u8) {
        self.text(if self.intel { "" } else { "%" });
        self.text(reg::name(register, size));
    }

    fn name(&mut self, name: Name) {
        // A leading dollar would read as an immediate.
        let enclose = name.text.starts_with(b"$") && !self.intel;
        self.text(if enclose { "(" } else { "" });
        self.out.extend_from_slice(name.text);
        self.text(if enclose { ")" } else { "" });
        if let Some(row) = Modifier::TABLE.iter().find(|row| row.0 == name.modifier) {
            self.show(format_args!("@{}", row.1));
        }
        if name.offset != 0 {
            self.show(format_args!("{:+}", name.offset));
        }
    }

    fn operand(&mut self, kind: Kind, value: Option<&Operand>, length: usize) {
        match (kind, value, self.immediate) {
            (Kind::Fixed(reg::ST0, _), ..) => self.text(if self.intel { "st" } else { "%st" }),
            (Kind::Fixed(register, size), ..) => self.register(register, size),
            (Kind::Gpr(size), Some(&Operand::Reg(register)), _) => self.register(register, size),
            (_, Some(&Operand::Reg(register)), _) => self.register(register, if kind == Kind::Ymm { 32 } else { 16 }),
            (_, Some(Operand::Mem(mem)), _) if self.intel => self.intel_address(mem, kind),
            (_, Some(Operand::Mem(mem)), _) => self.att_address(mem, kind),
            (Kind::Rel(_), _, Some(name)) => self.name(name),
            (Kind::Rel(_), Some(&Operand::Imm(distance)), _) => {
                self.show(format_args!(".{:+}", distance + length as i64))
            }
            (_, Some(_), Some(name)) => {
                self.text(if self.intel { "offset " } else { "$" });
                self.name(name);
            }
            _ => {
                self.text(if self.intel { "" } else { "$" });
                self.show(if let Some(&Operand::Imm(value)) = value { value } else { 1 });
            }
        }
    }

    fn segment(&mut self, mem: &Mem) {
        if let Some(segment) = mem.segment {
            self.register(segment, 2);
            self.text(":");
        }
    }

    fn att_address(&mut self, mem: &Mem, kind: Kind) {
        self.segment(mem);
        let has_registers = mem.base.is_some() || mem.index.is_some();
        match self.address {
            Some(name) => self.name(name),
            None if mem.disp != 0 || !has_registers => self.show(mem.disp),
            None => {}
        }
        if !has_registers {
            return;
        }
        self.text("(");
        if let Some(base) = mem.base {
            self.register(base, base_size(mem));
        }
        if let Some(index) = mem.index {
            self.text(",");
            self.register(index, index_size(mem, kind));
            if mem.scale != 1 {
                self.show(format_args!(",{}", mem.scale));
            }
        }
        self.text(")");
    }

    fn intel_address(&mut self, mem: &Mem, kind: Kind) {
        if let Kind::Mem(size) | Kind::Vsib { size, .. } = kind
            && let Some((name, _)) = SIZE_NAMES.iter().find(|entry| entry.1 == size)
        {
            self.show(format_args!("{name} ptr "));
        }
        self.segment(mem);
        self.text("[");
        let mut separator = "";
        if let Some(base) = mem.base {
            self.register(base, base_size(mem));
            separator = " + ";
        }
        if let Some(index) = mem.index {
            self.show(format_args!("{separator}{}*", mem.scale));
            self.register(index, index_size(mem, kind));
            separator = " + ";
        }
        match self.address {
            Some(name) => {
                self.text(separator);
                self.name(name);
            }
            None if separator.is_empty() => self.show(mem.disp),
            None if mem.disp < 0 => self.show(format_args!(" - {}", mem.disp.unsigned_abs())),
            None if mem.disp > 0 => self.show(format_args!(" + {}", mem.disp)),
            None => {}
        }
        self.text("]");
    }
}

fn base_size(mem: &Mem) -> u8 {
    if mem.narrow { 4 } else { 8 }
}

fn index_size(mem: &Mem, kind: Kind) -> u8 {
    match kind {
        Kind::Vsib { ymm: true, .. } => 32,
        Kind::Vsib { .. } => 16,
        _ => base_size(mem),
    }
}

/// In AT&T's syntax nothing else gives the size of a narrowing conversion's source in memory.
fn narrowing_suffix(row: &Row) -> &'static str {
    match (row.att(), row.forms().get(1).map(|form| form.kind)) {
        ("vcvtpd2ps" | "vcvtpd2dq" | "vcvttpd2dq", Some(Kind::Mem(16))) => "x",
        ("vcvtpd2ps" | "vcvtpd2dq" | "vcvttpd2dq", Some(Kind::Mem(32))) => "y",
        _ => "",
    }
}

fn is_reserved(name: &[u8]) -> bool {
    let mut words = RESERVED.split(' ').chain(SIZE_NAMES.iter().map(|entry| entry.0));
    let stem = name.split(u8::is_ascii_digit).next().unwrap_or_default();
    let mut files = ["k", "mm", "xmm", "ymm", "zmm", "cr", "dr", "db", "tr", "tmm", "bnd"].iter();
    let is_numbered = stem.len() < name.len() && name[stem.len()..].iter().all(u8::is_ascii_digit);
    words.any(|word| word.as_bytes().eq_ignore_ascii_case(name))
        || reg::parse(name).is_some()
        || is_numbered && files.any(|file| file.as_bytes().eq_ignore_ascii_case(stem))
}
