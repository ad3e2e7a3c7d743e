//! Sections. Number 0 is where the text starts: the function's code, or `.text`. Each other has a buffer of its own.

use limpid_object::reloc::*;
use limpid_object::{AsmSection, FunctionCode, Target};
use rustc_hash::FxHashMap;

use super::{Assembler, Cursor, Fault, quoted};
use crate::code::{CodeBuffer, Site};

#[derive(Debug)]
pub(super) struct Section {
    header: AsmSection,
    pub buffer: CodeBuffer,
}

#[derive(Debug, Default)]
pub(super) struct Sections {
    /// Section `n` is entry `n - 1`. They keep their numbers from pass to pass.
    pub others: Vec<Section>,
    by_name: FxHashMap<Vec<u8>, usize>,
    pub current: usize,
    previous: usize,
    stack: Vec<(usize, usize)>,
}

impl Sections {
    pub fn restart(&mut self) {
        (self.current, self.previous) = (0, 0);
        self.stack.clear();
        self.others.iter_mut().for_each(|section| section.buffer.clear());
    }

    /// The number of the section with `header`'s name. The first header to give the flags counts.
    pub fn number(&mut self, header: AsmSection) -> usize {
        if header.name == b".text" {
            return 0;
        }
        let number = *self.by_name.entry(header.name.clone()).or_insert(self.others.len() + 1);
        match self.others.get_mut(number - 1) {
            Some(section) if section.header.flags.is_none() => section.header = header,
            Some(_) => {}
            None => self.others.push(Section { header, buffer: CodeBuffer::new() }),
        }
        number
    }

    pub fn holds_code(&self) -> bool {
        let Some(Section { header, .. }) = self.current.checked_sub(1).map(|at| &self.others[at]) else { return true };
        let named_so = header.name.starts_with(b".text") || matches!(&header.name[..], b".init" | b".fini");
        header.flags.map_or(named_so, |flags| flags & u64::from(SHF_EXECINSTR) != 0)
    }

    /// The section that stands for a subsection of the current one. Subsection 0 is that section itself.
    fn subsection(&self, number: i64) -> AsmSection {
        const MARK: &[u8] = b".subsection.";
        let text = AsmSection { name: b".text".into(), ..AsmSection::default() };
        let mut header = self.current.checked_sub(1).map_or(text, |at| self.others[at].header.clone());
        header.name.truncate(header.name.windows(MARK.len()).position(|it| it == MARK).unwrap_or(usize::MAX));
        if number != 0 {
            header.name.extend([MARK, number.to_string().as_bytes()].concat());
            header.flags.get_or_insert(u64::from(SHF_ALLOC | SHF_EXECINSTR));
        }
        header
    }

    fn switch(&mut self, number: usize) {
        (self.previous, self.current) = (self.current, number);
    }
}

impl Assembler<'_> {
    /// Carries out a directive that changes the section. False if `name` is none.
    pub(super) fn section_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault> {
        let header = match name {
            b".text" | b".data" | b".bss" => AsmSection { name: name.to_vec(), ..AsmSection::default() },
            b".section" | b".pushsection" => self.section_header(cursor)?,
            b".previous" => {
                self.sections.switch(self.sections.previous);
                return Ok(true);
            }
            b".popsection" => {
                let sections = &mut self.sections;
                (sections.current, sections.previous) = sections.stack.pop().ok_or("there is no `.pushsection`")?;
                return Ok(true);
            }
            // What counts is that the code is out of line.
            b".subsection" => match self.constant(cursor)? {
                _ if !self.sections.holds_code() => return Err("only code can have subsections".into()),
                number => self.sections.subsection(number),
            },
            _ => return Ok(false),
        };
        if name == b".pushsection" {
            self.sections.stack.push((self.sections.current, self.sections.previous));
        }
        let number = self.sections.number(header);
        self.sections.switch(number);
        Ok(true)
    }

    /// `name, "flags", @type, entry size, group…`
    fn section_header(&mut self, cursor: &mut Cursor) -> Result<AsmSection, Fault> {
        let name = match cursor.peek() {
            Some(b'"') => cursor.name()?.into_owned(),
            Some(_) => cursor.take_while(|byte| byte != b',' && byte > b' ').to_vec(),
            None => return Err(cursor.expected("a section's name")),
        };
        let mut header = AsmSection { name, ..AsmSection::default() };
        if !cursor.eat(",") {
            return Ok(header);
        }
        let letters = cursor.string()?;
        let flag = |letter: &u8| match letter {
            b'a' => Ok(SHF_ALLOC),
            b'w' => Ok(SHF_WRITE),
            b'x' => Ok(SHF_EXECINSTR),
            b'M' => Ok(SHF_MERGE),
            b'S' => Ok(SHF_STRINGS),
            b'T' => Ok(SHF_TLS),
            b'R' => Ok(SHF_GNU_RETAIN),
            b'e' => Ok(SHF_EXCLUDE),
            // Outside its group, or unlinked, a section is merely kept more often.
            b'G' | b'?' | b'o' => Ok(0),
            _ => Err(format!("unknown section flag {}", quoted(&[*letter]))),
        };
        header.flags =
            Some(letters.iter().try_fold(0, |flags, letter| flag(letter).map(|bit| flags | u64::from(bit)))?);
        if cursor.eat(",") {
            let _ = cursor.eat("@") || cursor.eat("%");
            header.kind = Some(match &*cursor.name()? {
                b"progbits" => SHT_PROGBITS,
                b"nobits" => SHT_NOBITS,
                b"note" => SHT_NOTE,
                b"init_array" => SHT_INIT_ARRAY,
                b"fini_array" => SHT_FINI_ARRAY,
                b"preinit_array" => SHT_PREINIT_ARRAY,
                b"unwind" => SHT_X86_64_UNWIND,
                other => return Err(format!("unknown section type {}", quoted(other))),
            });
        }
        if letters.contains(&b'M') {
            cursor.expect(",")?;
            header.entry_size = self.constant(cursor)? as u64;
        }
        cursor.take_rest();
        Ok(header)
    }

    /// Completes the other sections, and points relocations from `first_reloc` on, and all of theirs, at their labels.
    pub(super) fn export_sections(&mut self, first_reloc: usize) -> Result<(), Fault> {
        let first = self.main.code.sections.len();
        let mut finished = Vec::new();
        for Section { header, buffer } in &mut self.sections.others {
            let mut code = FunctionCode::default();
            buffer.relax();
            buffer.finish(&mut code).map_err(|error| error.to_string())?;
            finished.push(AsmSection {
                bytes: code.bytes,
                relocs: code.relocs,
                align_log2: code.align_log2,
                ..header.clone()
            });
        }
        for (number, mut section) in (first..).zip(finished) {
            for (index, reloc) in section.relocs.iter_mut().enumerate() {
                let (target, offset) = match reloc.target {
                    Target::Code => (Target::Section(number as u32), 0),
                    target => self.final_target(target, Site::SectionReloc(number, index), first),
                };
                (reloc.target, reloc.addend) = (target, reloc.addend.wrapping_add(offset));
            }
            self.main.code.sections.push(section);
        }
        for index in first_reloc..self.main.code.relocs.len() {
            let (target, offset) = self.final_target(self.main.code.relocs[index].target, Site::Reloc(index), first);
            let reloc = &mut self.main.code.relocs[index];
            (reloc.target, reloc.addend) = (target, reloc.addend.wrapping_add(offset));
        }
        self.export_symbols(first)
    }
}
