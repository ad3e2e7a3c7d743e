//! Sections. Number 0 is where the text starts: the function's code, or `.text`. Each other has a buffer of its own.
//!
//! As in LLVM, a section is told from others by its name, its group, what it is linked to and its unique id. Here each
//! subsection counts as a section, and the object writer joins them.

use limpid_object::elf::{SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, section_type_numbered};
use limpid_object::image::{SectionFlags, SectionType};
use limpid_object::{AsmGroup, AsmSection, FunctionCode, Target};
use limpid_platform::Arch;
use rustc_hash::FxHashMap;

use super::symbols::SymbolId;
use super::{AsmError, Assembler, Cursor, quoted};
use crate::code::{CodeBuffer, Site};

#[derive(Debug)]
pub(super) struct Section {
    header: AsmSection,
    linked_to: Option<SymbolId>,
    pub buffer: CodeBuffer,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    name: Vec<u8>,
    group: Option<AsmGroup>,
    linked_to: Option<SymbolId>,
    unique: Option<u32>,
    subsection: u32,
}

#[derive(Debug, Default)]
pub(super) struct Sections {
    /// Section `n` is entry `n - 1`. They keep their numbers from pass to pass.
    pub others: Vec<Section>,
    numbers: FxHashMap<Key, usize>,
    pub current: usize,
    previous: usize,
    stack: Vec<(usize, usize)>,
}

impl Sections {
    pub fn restart(&mut self) {
        self.current = 0;
        self.previous = 0;
        self.stack.clear();
        self.others.iter_mut().for_each(|section| section.buffer.clear());
    }

    /// The number of the section that `header` means. The first header to give the flags counts.
    pub fn number(&mut self, header: AsmSection, linked_to: Option<SymbolId>) -> Result<usize, AsmError> {
        let number = self.find_or_add(&header, linked_to);
        match number.checked_sub(1).map(|at| &mut self.others[at].header) {
            Some(known) if known.flags.is_none() => *known = header,
            Some(known)
                if header.flags.is_some_and(|flags| !flags.is_empty()) && known.all_flags() != header.all_flags() =>
            {
                return Err("the section had other flags before".into());
            }
            _ => {}
        }
        Ok(number)
    }

    fn find_or_add(&mut self, header: &AsmSection, linked_to: Option<SymbolId>) -> usize {
        let AsmSection { name, group, unique, subsection, .. } = header.clone();
        if name.is_empty() && subsection == 0 {
            return 0;
        }
        *self.numbers.entry(Key { name, group, linked_to, unique, subsection }).or_insert_with(|| {
            self.others.push(Section { header: header.clone(), linked_to, buffer: CodeBuffer::new() });
            self.others.len()
        })
    }

    fn get(&self, number: usize) -> Option<&Section> {
        number.checked_sub(1).map(|at| &self.others[at])
    }

    pub fn holds_code(&self) -> bool {
        self.get(self.current).is_none_or(|Section { header, .. }| {
            header.name.is_empty() || header.all_flags().contains(SectionFlags::EXECUTE)
        })
    }

    pub fn is_in_subsection(&self) -> bool {
        self.get(self.current).is_some_and(|section| section.header.subsection != 0)
    }

    /// The number of another subsection of `section`.
    pub fn subsection(&mut self, section: usize, subsection: u32) -> usize {
        let (header, linked_to) = self.get(section).map(|it| (it.header.clone(), it.linked_to)).unwrap_or_default();
        self.find_or_add(&AsmSection { subsection, ..header }, linked_to)
    }

    fn current_group(&self) -> Option<AsmGroup> {
        match self.get(self.current) {
            Some(Section { header, .. }) if !header.name.is_empty() => header.group.clone(),
            _ => Some(AsmGroup::OfCode),
        }
    }

    fn switch(&mut self, number: usize) {
        self.previous = std::mem::replace(&mut self.current, number);
    }

    pub fn go_back(&mut self) -> Result<(), AsmError> {
        self.switch(self.previous);
        Ok(())
    }

    pub fn pop(&mut self) -> Result<(), AsmError> {
        (self.current, self.previous) = self.stack.pop().ok_or("there is no `.pushsection`")?;
        Ok(())
    }
}

impl Assembler<'_> {
    /// Runs `emit` in another section.
    pub(super) fn in_section(
        &mut self,
        number: usize,
        emit: impl FnOnce(&mut Self) -> Result<(), AsmError>,
    ) -> Result<(), AsmError> {
        let current = std::mem::replace(&mut self.sections.current, number);
        let result = emit(self);
        self.sections.current = current;
        result
    }

    fn subsection_number(&mut self, cursor: &mut Cursor) -> Result<u32, AsmError> {
        let number = if cursor.at_end() { 0 } else { self.constant(cursor)? };
        let number = i32::try_from(number).ok().and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| "the subsection's number is out of range".into())
    }

    pub(super) fn subsection(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let subsection = self.subsection_number(cursor)?;
        let number = self.sections.subsection(self.sections.current, subsection);
        self.sections.switch(number);
        Ok(())
    }

    /// `.text` and its like.
    pub(super) fn standard_section(&mut self, cursor: &mut Cursor, name: &str) -> Result<(), AsmError> {
        let subsection = self.subsection_number(cursor)?;
        self.switch_section(AsmSection::named(name), None, subsection)
    }

    fn switch_section(
        &mut self,
        header: AsmSection,
        linked_to: Option<SymbolId>,
        subsection: u32,
    ) -> Result<(), AsmError> {
        let is_plain = header.group.is_none() && header.unique.is_none() && linked_to.is_none();
        let is_code_section = is_plain && self.context.code_section.is_named(&header.name);
        let section = if is_code_section { 0 } else { self.sections.number(header, linked_to)? };
        let number = self.sections.subsection(section, subsection);
        self.sections.switch(number);
        Ok(())
    }

    /// `name, subsection, "flags", @type, entry size, linked symbol, group, comdat, unique, id`
    pub(super) fn section(&mut self, cursor: &mut Cursor, pushes: bool) -> Result<(), AsmError> {
        let name = match cursor.peek() {
            Some(b'"') => cursor.name()?.into_owned(),
            _ => cursor.take_while(|byte| byte != b',' && byte > b' ').to_vec(),
        };
        if name.is_empty() {
            return Err(cursor.expected("a section's name"));
        }
        let mut header = AsmSection::named(name);
        let mut more = cursor.eat(",");
        let mut subsection = 0;
        let mut linked_to = None;
        if more && pushes && cursor.peek() != Some(b'"') {
            subsection = self.subsection_number(cursor)?;
            more = cursor.eat(",");
        }
        if more {
            linked_to = self.section_attributes(cursor, &mut header)?;
        }
        if pushes {
            self.sections.stack.push((self.sections.current, self.sections.previous));
        }
        self.switch_section(header, linked_to, subsection)
    }

    /// Reads all from the flags on, and returns the symbol that the section is linked to.
    fn section_attributes(
        &mut self,
        cursor: &mut Cursor,
        header: &mut AsmSection,
    ) -> Result<Option<SymbolId>, AsmError> {
        let letters = cursor.string()?;
        let mut flags = SectionFlags::empty();
        // `G` and `?` ask for a group, which implies its flag.
        for &letter in letters.iter().filter(|letter| !b"G?".contains(letter)) {
            let flag = SECTION_FLAG_LETTERS.iter().find(|row| row.1 == letter).map(|row| row.0);
            let flag = flag.filter(|&flag| flag != SectionFlags::LARGE || self.dialect.arch == Arch::X86_64);
            flags |= flag.ok_or_else(|| format!("the section flag {} is unknown or unsupported", quoted(&[letter])))?;
        }
        header.flags = Some(flags);
        if cursor.eat(",") {
            header.ty = Some(self.section_type(cursor)?);
        }
        if flags.contains(SectionFlags::MERGE) {
            cursor.expect(",")?;
            let size = u32::try_from(self.constant(cursor)?).ok().filter(|&size| size > 0);
            header.entry_size = size.ok_or("the entry size is out of range")?.into();
        }
        let mut linked_to = None;
        if flags.contains(SectionFlags::LINK_ORDER) {
            cursor.expect(",")?;
            linked_to = self.factor(cursor)?.symbol;
        }
        if letters.contains(&b'G') {
            cursor.expect(",")?;
            let signature = cursor.name()?.into_owned();
            header.group = Some(AsmGroup::Named { signature, is_comdat: eat_argument(cursor, "comdat") });
        } else if letters.contains(&b'?') {
            header.group = self.sections.current_group();
        }
        if eat_argument(cursor, "unique") {
            cursor.expect(",")?;
            header.unique = Some(u32::try_from(self.constant(cursor)?).map_err(|_| "the unique id is out of range")?);
        }
        Ok(linked_to)
    }

    fn section_type(&mut self, cursor: &mut Cursor) -> Result<SectionType, AsmError> {
        let _ = cursor.eat("@") || cursor.eat("%");
        if cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let number = u32::try_from(self.constant(cursor)?).map_err(|_| "the section type is out of range")?;
            return Ok(section_type_numbered(number));
        }
        let name = cursor.name()?;
        let known = SECTION_TYPE_NAMES.iter().find(|row| row.1.as_bytes() == &*name);
        known.map(|row| row.0).ok_or_else(|| format!("the section type {} is unknown or unsupported", quoted(&name)))
    }

    /// Completes the other sections, and points relocations from `first_reloc` on, and all of theirs, at their labels.
    pub(super) fn export_sections(&mut self, first_reloc: usize) -> Result<(), AsmError> {
        let first = self.main.code.sections.len();
        let mut finished = Vec::new();
        for index in 0..self.sections.others.len() {
            let linked_to = self.sections.others[index].linked_to.map(|symbol| self.section_of(symbol, first));
            let Section { header, buffer, .. } = &mut self.sections.others[index];
            let mut code = FunctionCode::default();
            buffer.relax();
            buffer.finish(&mut code).map_err(|error| error.to_string())?;
            finished.push(AsmSection {
                bytes: code.bytes,
                relocs: code.relocs,
                align_log2: code.align_log2,
                linked_to,
                ..header.clone()
            });
        }
        for (number, mut section) in (first..).zip(finished) {
            for (index, reloc) in section.relocs.iter_mut().enumerate() {
                let (target, offset) = match reloc.target {
                    Target::Code => (Target::Section(number as u32, 0), 0),
                    target => self.final_target(target, Site::SectionReloc(number, index), first),
                };
                reloc.target = target;
                reloc.addend = reloc.addend.wrapping_add(offset);
            }
            self.main.code.sections.push(section);
        }
        for index in first_reloc..self.main.code.relocs.len() {
            let (target, offset) = self.final_target(self.main.code.relocs[index].target, Site::Reloc(index), first);
            let reloc = &mut self.main.code.relocs[index];
            reloc.target = target;
            reloc.addend = reloc.addend.wrapping_add(offset);
        }
        self.export_symbols(first)
    }
}

/// Takes a comma and `word`, if they are next.
fn eat_argument(cursor: &mut Cursor, word: &str) -> bool {
    cursor.attempt(|ahead| (ahead.eat(",") && ahead.eat_word(word)).then_some(())).is_some()
}
