//! Bytes that are not instructions: strings, numbers, and fields that hold an address or a distance.

use super::fill::Fill;
use super::names::push_string;
use super::{Printer, put, relocations_in};
use crate::elf;
use crate::image::{RelocKind, Relocation, SectionId};

/// The shortest run of one byte that gets a directive of its own.
const MIN_RUN: usize = 8;

impl Printer<'_> {
    /// Prints `start..end`, and returns where it stopped, which is past `end` if a field straddles that.
    pub(super) fn data(&mut self, id: SectionId, start: u64, end: u64) -> u64 {
        let section = &self.image.sections[id];
        if section.is_zero_fill() {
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
        // A section that is not loaded is at address 0.
        let kind = if relocation.kind == RelocKind::SectionOffset32 { RelocKind::Abs32 } else { relocation.kind };
        for (size, directive) in [(8, "\t.quad\t"), (4, "\t.long\t"), (2, "\t.short\t"), (1, "\t.byte\t")] {
            let relative = RelocKind::pc_relative(size) == Some(kind);
            if position == relocation.offset && (relative || RelocKind::absolute(size) == Some(kind)) {
                let addend = Addend(relocation.addend);
                let here = if relative { "-." } else { "" };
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
        let name = elf::relocation_name(self.image.platform.arch, relocation.kind);
        put!(self.out, "{}", name.expect("a target makes only the relocations that it has"));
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
    let mut printed = 0;
    let mut position = 0;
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
