//! Instructions: a function's bytes are decoded, its branch targets get labels, and then each is printed.

use limpid_platform::Arch;

use super::data::push_numbers;
use super::fill::Fill;
use super::names::{Names, suits_operand};
use super::{Printer, put, relocations_in};
use crate::image::{CodeRange, Image, SectionId, SymbolId};
use crate::unwind::{DIRECT, INDIRECT};
use crate::{Disassembler, Operands, PlacedFunction, SymbolicField};

/// One instruction, a unit that is none, or a fill.
struct Piece {
    offset: u64,
    length: u64,
    fill: Option<Fill>,
    decoded: bool,
    target: Option<u64>,
    /// The number of its label, if something branches to it.
    label: Option<usize>,
}

/// One line of a function's assembly.
#[derive(Clone, Debug)]
pub struct Line {
    /// From the function's start.
    pub offset: u32,
    pub is_label: bool,
    pub text: String,
}

/// Prints single functions of a finished image, for people to read.
pub struct Listing<'a>(Printer<'a>);

impl<'a> Listing<'a> {
    pub fn new(image: &'a mut Image<'_>, disassembler: &'a dyn Disassembler) -> Self {
        image.sort_relocations();
        Self(Printer { names: Names::new(image), image, disassembler, out: Vec::new() })
    }

    pub fn lines(&mut self, function: PlacedFunction) -> Vec<Line> {
        let printer = &mut self.0;
        let PlacedFunction { section, offset: start, size, .. } = function;
        let pieces = printer.decode(section, start, start + u64::from(size), &[]);
        let mut lines = Vec::with_capacity(pieces.len());
        for piece in &pieces {
            let offset = (piece.offset - start) as u32;
            lines.extend(piece.label.map(|number| Line { offset, is_label: true, text: format!(".L{number}:") }));
            printer.out.clear();
            printer.instruction(section, piece, &pieces, ".L");
            // A reader wants the meaning, not what makes an assembler keep the length.
            let text = String::from_utf8_lossy(&printer.out);
            let comment = format!("\t{}\t", comment_start(printer.image.platform.arch));
            let text = text.split_once(&comment).map_or(&*text, |(_, meaning)| meaning).trim();
            let text =
                text.split_once("} ").filter(|_| text.starts_with('{')).map_or(text, |(_, rest)| rest).to_owned();
            lines.push(Line { offset, is_label: false, text });
        }
        lines
    }
}

impl Printer<'_> {
    pub(super) fn code(&mut self, range: &CodeRange, symbols: &mut &[(u64, SymbolId)]) {
        let mut rules = range.cfi.as_deref().unwrap_or_default().iter().peekable();
        let inner_symbols = symbols.iter().map(|&(offset, _)| offset).take_while(|&offset| offset < range.end);
        let mut stops: Vec<u64> =
            rules.clone().map(|it| range.start + u64::from(it.offset)).chain(inner_symbols).collect();
        stops.sort_unstable();
        let pieces = self.decode(range.section, range.start, range.end, &stops);
        let prefix = format!("{}{}_{}_", self.names.label_prefix, range.section.as_u32(), range.start);

        if range.cfi.is_some() {
            put!(self.out, "\t.cfi_startproc\n");
        }
        if let Some(eh_info) = range.eh_info {
            self.around(&format!("\t.cfi_personality {INDIRECT}, "), eh_info.personality, format_args!(""));
            self.around(&format!("\t.cfi_lsda {DIRECT}, "), eh_info.lsda, format_args!(""));
        }
        for piece in &pieces {
            while let Some(rule) = rules.next_if(|rule| range.start + u64::from(rule.offset) <= piece.offset) {
                self.cfi(rule.op);
            }
            self.labels(symbols, piece.offset);
            if let Some(number) = piece.label {
                put!(self.out, "{prefix}{number}:\n");
            }
            self.instruction(range.section, piece, &pieces, &prefix);
        }
        rules.for_each(|rule| self.cfi(rule.op));
        if range.cfi.is_some() {
            put!(self.out, "\t.cfi_endproc\n");
        }
    }

    /// Splits `start..end` into pieces, none of which runs over one of the sorted `stops`.
    fn decode(&self, section: SectionId, start: u64, end: u64, stops: &[u64]) -> Vec<Piece> {
        let section = &self.image.sections[section];
        let relocations = relocations_in(&section.relocations, start, end);
        let mut pieces = Vec::new();
        let mut offset = start;
        let mut ahead = relocations;
        let unit = self.image.platform.arch.min_instruction_size();
        while offset < end {
            let stop = stops.get(stops.partition_point(|&stop| stop <= offset)).map_or(end, |&stop| stop.min(end));
            while ahead.first().is_some_and(|relocation| relocation.offset < offset) {
                ahead = &ahead[1..];
            }
            // A fill stops an instruction's length before a relocation, which belongs to one.
            let plain_end = ahead.first().map_or(stop, |next| next.offset.saturating_sub(16).clamp(offset, stop));
            let fill = Fill::at_start_of(&section.bytes[offset as usize..plain_end as usize], unit as usize);
            let decoded = self.disassembler.decode(&section.bytes[offset as usize..stop as usize]);
            let decoded = decoded.filter(|_| fill.is_none());
            let undecoded_length = fill.map_or(unit.min(stop - offset), |fill| fill.length() as u64);
            let length = decoded.map_or(undecoded_length, |decoded| decoded.length.into());
            let relative = decoded.and_then(|decoded| decoded.relative);
            let relative = relative.filter(|_| relocations_in(relocations, offset, offset + length).is_empty());
            let target = relative.map(|distance| offset.wrapping_add_signed(distance));
            pieces.push(Piece { offset, length, fill, decoded: decoded.is_some(), target, label: None });
            offset += length;
        }
        for index in 0..pieces.len() {
            if let Some(target) = piece_at(&pieces, pieces[index].target) {
                pieces[target].label = Some(0);
            }
        }
        pieces.iter_mut().filter_map(|piece| piece.label.as_mut()).zip(1..).for_each(|(label, number)| *label = number);
        pieces
    }

    fn instruction(&mut self, section: SectionId, piece: &Piece, pieces: &[Piece], label_prefix: &str) {
        let section = &self.image.sections[section];
        let bytes = &section.bytes[piece.offset as usize..][..piece.length as usize];
        if let Some(fill) = piece.fill {
            fill.print(bytes, &mut self.out);
            return self.out.push(b'\n');
        }
        let relocations = relocations_in(&section.relocations, piece.offset, piece.offset + piece.length);
        let fields: Vec<SymbolicField> = relocations
            .iter()
            .map(|relocation| SymbolicField {
                offset: (relocation.offset - piece.offset) as u32,
                kind: relocation.kind,
                symbol: self.names.get(relocation.symbol),
                addend: relocation.addend,
            })
            .collect();
        let label = piece.target.map(|target| match piece_at(pieces, Some(target)).and_then(|it| pieces[it].label) {
            Some(number) => format!("{label_prefix}{number}"),
            None => format!(".{:+}", target.wrapping_sub(piece.offset) as i64),
        });
        let operands = Operands { fields: &fields, label: label.as_deref().map(str::as_bytes) };

        let line_start = self.out.len();
        self.out.push(b'\t');
        let printed = piece.decoded && self.disassembler.print(bytes, operands, &mut self.out);
        if !printed || !fields.iter().all(|field| suits_operand(field.symbol)) {
            let meaning = self.out.split_off(line_start);
            relocations.iter().for_each(|relocation| self.raw_relocation(relocation, piece.offset));
            push_numbers(&mut self.out, bytes);
            if piece.decoded {
                put!(self.out, "\t{}", comment_start(self.image.platform.arch));
                self.out.extend(meaning.iter().map(|&byte| if byte == b'\n' { b';' } else { byte }));
            }
        }
        self.out.push(b'\n');
    }
}

fn comment_start(arch: Arch) -> &'static str {
    match arch {
        Arch::X86_64 => "#",
        Arch::AArch64 => "//",
    }
}

fn piece_at(pieces: &[Piece], offset: Option<u64>) -> Option<usize> {
    pieces.binary_search_by_key(&offset?, |piece| piece.offset).ok()
}
