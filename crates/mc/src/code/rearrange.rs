//! Putting code where it was not emitted: a prologue in front of its body, and a finished snippet inside a function.

use limpid_object::{FunctionCode, Reloc, Target};

use super::buffer::{CodeBuffer, FragmentKind, Label, Site, UNBOUND};

/// Where the body ended and the prologue began, in the bytes and in each table.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrologueMark {
    offset: u32,
    labels: usize,
    fragments: usize,
    fixups: usize,
    relocs: usize,
    cfi: usize,
    origins: usize,
}

impl CodeBuffer {
    /// Ends the body. What is emitted next, with its new labels, relocations, unwind rules and origins, is the prologue.
    pub fn begin_prologue(&mut self) -> PrologueMark {
        PrologueMark {
            offset: self.offset(),
            labels: self.labels.len(),
            fragments: self.fragments.len(),
            fixups: self.fixups.len(),
            relocs: self.code.relocs.len(),
            cfi: self.code.cfi.len(),
            origins: self.code.origins.len(),
        }
    }

    /// Moves the prologue to the front, and returns its size. Every label and table follows, and `prologue_end`, which
    /// is taken as an offset in the body, moves with the body.
    pub fn end_prologue(&mut self, mark: PrologueMark) -> u32 {
        let (body, size) = (mark.offset, self.offset() - mark.offset);
        self.bytes[..self.len].rotate_right(size as usize);
        let own_fragments = self.fragments.len() - mark.fragments;
        for (index, label) in self.labels.iter_mut().enumerate().filter(|(_, label)| label.offset != UNBOUND.offset) {
            if index < mark.labels {
                label.offset += size;
                label.fragments += own_fragments as u32;
            } else {
                label.offset -= body;
                label.fragments -= mark.fragments as u32;
            }
        }
        let mut realign = false;
        for (index, fragment) in self.fragments.iter_mut().enumerate() {
            fragment.offset = if index < mark.fragments { fragment.offset + size } else { fragment.offset - body };
            realign |= matches!(fragment.kind, FragmentKind::Align { .. });
        }
        self.fragments.rotate_right(own_fragments);
        self.move_tables(Some(mark), |offset| offset + size, |offset| offset - body);
        self.code.cfi.rotate_left(mark.cfi);
        self.code.origins.rotate_left(mark.origins);
        if realign {
            self.relax();
        }
        size
    }

    /// Maps every recorded offset: through `prologue` if it was recorded after `mark`, and else through `body`.
    pub(super) fn move_tables(
        &mut self,
        mark: Option<PrologueMark>,
        body: impl Fn(u32) -> u32,
        prologue: impl Fn(u32) -> u32,
    ) {
        let mark = mark.unwrap_or_default();
        let moved = |index: usize, split: usize, offset: &mut u32| {
            *offset = if index < split { body(*offset) } else { prologue(*offset) };
        };
        let code = &mut self.code;
        self.fixups.iter_mut().enumerate().for_each(|(i, fixup)| moved(i, mark.fixups, &mut fixup.offset));
        code.relocs.iter_mut().enumerate().for_each(|(i, reloc)| moved(i, mark.relocs, &mut reloc.offset));
        code.cfi.iter_mut().enumerate().for_each(|(i, cfi)| moved(i, mark.cfi, &mut cfi.offset));
        code.origins.iter_mut().enumerate().for_each(|(i, origin)| moved(i, mark.origins, &mut origin.offset));
        for (_, offset) in &mut code.block_addresses {
            *offset = body(*offset);
        }
        for site in &mut code.exceptions.call_sites {
            site.start = body(site.start);
            site.end = body(site.end);
        }
        for pad in &mut code.exceptions.pads {
            pad.offset = body(pad.offset);
        }
        for variable in &mut code.variables {
            variable.start = body(variable.start);
            if variable.end != u32::MAX {
                variable.end = body(variable.end);
            }
        }
        code.prologue_end = body(code.prologue_end);
    }

    /// Appends a position-independent snippet with its data, relocations, sections and symbols.
    pub fn splice(&mut self, snippet: &FunctionCode) {
        let base = self.offset();
        let splice = Splice {
            snippet,
            start: self.here(),
            data: self.code.add_data(&snippet.data, snippet.data_align_log2),
            sections: self.code.sections.len(),
        };
        self.put_bytes(&snippet.bytes);
        self.code.makes_trampoline |= snippet.makes_trampoline;
        // The prologue adds the frame, below which one snippet at a time has its own.
        self.code.stack.bytes = self.code.stack.bytes.max(snippet.stack.bytes);
        for reloc in &snippet.relocs {
            let reloc = splice.reloc(self, Site::Reloc(self.code.relocs.len()), reloc, base);
            self.code.relocs.push(reloc);
        }
        for reloc in &snippet.data_relocs {
            let reloc = splice.reloc(self, Site::DataReloc(self.code.data_relocs.len()), reloc, splice.data);
            self.code.data_relocs.push(reloc);
        }
        self.code.reads_files |= snippet.reads_files;
        self.code.warnings.extend_from_slice(&snippet.warnings);
        for section in &snippet.sections {
            let mut section = section.clone();
            // Only the section of what it is linked to counts, so the offset of the snippet does not.
            section.linked_to = section.linked_to.map(|target| splice.renumbered(self, target));
            for (index, reloc) in section.relocs.iter_mut().enumerate() {
                *reloc = splice.reloc(self, Site::SectionReloc(self.code.sections.len(), index), reloc, 0);
            }
            self.code.sections.push(section);
        }
        for &(mut symbol) in &snippet.symbols {
            let site = Site::Symbol(self.code.symbols.len());
            symbol.name = self.code.add_name(snippet.name(symbol.name));
            symbol.value = symbol.value.map(|(target, addend)| splice.target(self, site, target, addend));
            self.code.symbols.push(symbol);
        }
    }
}

/// Where the parts of a snippet land in the function.
struct Splice<'a> {
    snippet: &'a FunctionCode,
    start: Label,
    data: u32,
    sections: usize,
}

impl Splice<'_> {
    fn renumbered(&self, buffer: &mut CodeBuffer, target: Target) -> Target {
        match target {
            Target::External(name) => buffer.code.external(self.snippet.name(name)),
            Target::Section(index, offset) => Target::Section(index + self.sections as u32, offset),
            _ => target,
        }
    }

    fn target(&self, buffer: &mut CodeBuffer, site: Site, target: Target, addend: i64) -> (Target, i64) {
        match target {
            Target::Data => (target, addend + i64::from(self.data)),
            Target::Code => (buffer.target_at(site, self.start.into()), addend),
            _ => (self.renumbered(buffer, target), addend),
        }
    }

    fn reloc(&self, buffer: &mut CodeBuffer, site: Site, reloc: &Reloc, base: u32) -> Reloc {
        let (target, addend) = self.target(buffer, site, reloc.target, reloc.addend);
        Reloc { offset: reloc.offset + base, kind: reloc.kind, target, addend }
    }
}
