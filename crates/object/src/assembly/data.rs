//! Bytes that are not instructions: strings, numbers, and fields that hold an address or a distance.

use object::elf::*;

use super::fill::Fill;
use super::names::push_string;
use super::{Printer, put, relocations_in};
use crate::Machine;
use crate::image::{Relocation, SectionId};
use crate::machine::R_AARCH64_PLT32;

/// The shortest run of one byte that gets a directive of its own.
const MIN_RUN: usize = 8;

impl Printer<'_> {
    /// Prints `start..end`, and returns where it stopped, which is past `end` if a field straddles that.
    pub(super) fn data(&mut self, id: SectionId, start: u64, end: u64) -> u64 {
        let section = &self.image.sections[id];
        if section.holds_only_zeros() {
            put!(self.out, "\t.zero\t{}\n", end - start);
            return end;
        }
        let mut position = start;
        for relocation in relocations_in(&section.relocations, start, end) {
            if position < relocation.offset {
                push_bytes(&mut self.out, &section.bytes[position as usize..relocation.offset as usize]);
                position = relocation.offset;
            }
            position += self.field(relocation, position);
        }
        if position < end {
            push_bytes(&mut self.out, &section.bytes[position as usize..end as usize]);
        }
        position.max(end)
    }

    /// Prints a relocation, and returns how many bytes the directive stands for.
    fn field(&mut self, relocation: &Relocation, position: u64) -> u64 {
        let machine = self.image.machine;
        for (size, directive) in [(8, "\t.quad\t"), (4, "\t.long\t"), (2, "\t.short\t"), (1, "\t.byte\t")] {
            let relative = machine.relative(size) == Some(relocation.kind);
            if position == relocation.offset && (relative || machine.absolute(size) == Some(relocation.kind)) {
                let (addend, here) = (Addend(relocation.addend), if relative { "-." } else { "" });
                self.around(directive, relocation.symbol, format_args!("{addend}{here}"));
                return size;
            }
        }
        self.raw_relocation(relocation, position);
        0
    }

    /// Prints a relocation apart from the bytes that it covers.
    pub(super) fn raw_relocation(&mut self, relocation: &Relocation, position: u64) {
        put!(self.out, "\t.reloc\t.{}, ", Addend(relocation.offset.wrapping_sub(position) as i64));
        match relocation_name(self.image.machine, relocation.kind) {
            Some(name) => put!(self.out, "{name}"),
            None => put!(self.out, "{}", relocation.kind),
        }
        self.around(", ", relocation.symbol, format_args!("{}", Addend(relocation.addend)));
    }
}

/// Prints with its sign, or not at all if it is zero.
struct Addend(i64);

impl std::fmt::Display for Addend {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "{:+}", self.0) }
    }
}

pub(super) fn push_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    let (mut printed, mut position) = (0, 0);
    for run in bytes.chunk_by(|a, b| a == b) {
        if run.len() >= MIN_RUN && !is_text(run[0]) {
            push_mixed(out, &bytes[printed..position]);
            match run[0] {
                0 => put!(*out, "\t.zero\t{}\n", run.len()),
                byte => put!(*out, "\t.fill\t{}, 1, {byte:#04x}\n", run.len()),
            }
            printed = position + run.len();
        }
        position += run.len();
    }
    push_mixed(out, &bytes[printed..]);
}

fn is_text(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n')
}

fn push_mixed(out: &mut Vec<u8>, mut bytes: &[u8]) {
    let mostly_text = 4 * bytes.iter().filter(|&&byte| is_text(byte)).count() >= 3 * bytes.len();
    while !bytes.is_empty() {
        let fill = Fill::at_start_of(bytes, 1);
        let (line, rest) =
            bytes.split_at(fill.map_or(bytes.len().min(if mostly_text { 96 } else { 16 }), Fill::length));
        match fill {
            Some(fill) => fill.print(line, out),
            None if mostly_text => {
                put!(*out, "\t.ascii\t");
                push_string(out, line);
            }
            None => push_numbers(out, line),
        }
        out.push(b'\n');
        bytes = rest;
    }
}

/// Prints a `.byte` directive, without its newline.
pub(super) fn push_numbers(out: &mut Vec<u8>, bytes: &[u8]) {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    out.extend_from_slice(b"\t.byte");
    for (index, byte) in bytes.iter().enumerate() {
        out.extend([if index == 0 { b'\t' } else { b',' }, b'0', b'x', digit(byte >> 4), digit(byte & 15)]);
    }
}

fn relocation_name(machine: Machine, kind: u32) -> Option<&'static str> {
    macro_rules! named {
        ($($name:ident)*) => { [$(($name, stringify!($name))),*].iter().find(|it| it.0 == kind).map(|it| it.1) };
    }
    match machine {
        Machine::X86_64 => named!(
            R_X86_64_NONE R_X86_64_64 R_X86_64_PC32 R_X86_64_GOT32 R_X86_64_PLT32 R_X86_64_GOTPCREL R_X86_64_32
            R_X86_64_32S R_X86_64_16 R_X86_64_PC16 R_X86_64_8 R_X86_64_PC8 R_X86_64_DTPOFF64 R_X86_64_TPOFF64
            R_X86_64_TLSGD R_X86_64_TLSLD R_X86_64_DTPOFF32 R_X86_64_GOTTPOFF R_X86_64_TPOFF32 R_X86_64_PC64
            R_X86_64_GOTOFF64 R_X86_64_GOTPC32 R_X86_64_GOT64 R_X86_64_GOTPCREL64 R_X86_64_GOTPC64 R_X86_64_PLTOFF64
            R_X86_64_SIZE32 R_X86_64_SIZE64 R_X86_64_GOTPC32_TLSDESC R_X86_64_TLSDESC_CALL R_X86_64_GOTPCRELX
            R_X86_64_REX_GOTPCRELX
        ),
        Machine::AArch64 => named!(
            R_AARCH64_NONE R_AARCH64_ABS64 R_AARCH64_ABS32 R_AARCH64_PREL64 R_AARCH64_PREL32 R_AARCH64_PLT32
            R_AARCH64_LD_PREL_LO19 R_AARCH64_ADR_PREL_LO21 R_AARCH64_ADR_PREL_PG_HI21 R_AARCH64_ADD_ABS_LO12_NC
            R_AARCH64_LDST8_ABS_LO12_NC R_AARCH64_LDST16_ABS_LO12_NC R_AARCH64_LDST32_ABS_LO12_NC
            R_AARCH64_LDST64_ABS_LO12_NC R_AARCH64_LDST128_ABS_LO12_NC R_AARCH64_TSTBR14 R_AARCH64_CONDBR19
            R_AARCH64_JUMP26 R_AARCH64_CALL26 R_AARCH64_ADR_GOT_PAGE R_AARCH64_LD64_GOT_LO12_NC
            R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC R_AARCH64_TLSLE_ADD_TPREL_HI12
            R_AARCH64_TLSLE_ADD_TPREL_LO12 R_AARCH64_TLSLE_ADD_TPREL_LO12_NC R_AARCH64_TLSDESC_ADR_PAGE21
            R_AARCH64_TLSDESC_LD64_LO12 R_AARCH64_TLSDESC_ADD_LO12 R_AARCH64_TLSDESC_CALL
        ),
    }
}
