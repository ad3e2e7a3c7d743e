//! Where each of an image's sections goes.
//!
//! There are three segments, each of whole pages: code, with the stubs, the GOT and the unwind table; read-only data;
//! and writable data. A module of nothing but code so takes one page and one change of protection.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use limpid_object::image::{
    Definition, Image, Section, SectionFlags, SectionId, SectionName, SectionSpec, SectionType,
};

use crate::Error;
use crate::system::memory::page_size;

/// In the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Area {
    Code,
    Unwind,
    ReadOnly,
    Data,
    Zeros,
    /// Last, so that all else is within reach of the code.
    Large,
}

/// Everything is an offset from the object's start, which has the alignment `align`, until [`Layout::rebase`].
#[derive(Default)]
pub struct Layout {
    /// `None` for a section that is not loaded.
    pub sections: SecondaryMap<SectionId, Option<usize>>,
    /// Room for the loader's own: among the code, and among the writable data.
    pub sealed_extra: usize,
    pub writable_extra: usize,
    pub unwind_tables: Vec<usize>,
    pub segments: [Range<usize>; 3],
    /// The largest alignment of a section.
    pub align: usize,
    size: usize,
}

/// For one symbol's own section, the part of the name before the symbol's.
pub fn name_of<'a>(section: &'a Section) -> &'a [u8] {
    match &section.name {
        SectionName::Plain(name) => name,
        SectionName::PerSymbol(prefix, _) => prefix.as_bytes(),
    }
}

/// The name of a section that `__start_NAME` and `__stop_NAME` can bound, and nothing for any other.
fn bounded_name<'a>(section: &'a Section) -> &'a [u8] {
    Some(name_of(section)).filter(|name| !name.starts_with(b".")).unwrap_or_default()
}

/// Gives each common symbol a place, as a linker does.
pub fn allocate_commons(image: &mut Image) {
    for id in image.symbols.keys() {
        if let Definition::Common { align_log2 } = image.symbols[id].definition {
            let section = image.section(&b".bss"[..], SectionSpec::ZERO_FILL);
            let offset = image.sections[section].align(align_log2, 0);
            image.sections[section].grow_to(offset + image.symbols[id].size, 0);
            image.symbols[id].definition = Definition::At(section, offset);
        }
    }
}

fn area_of(section: &Section) -> Result<Option<Area>, Error> {
    use SectionFlags as F;
    let name = name_of(section);
    let has = |flags| section.spec.has(flags);
    let refuse =
        |why| Err(Error::Unsupported(format!("the JIT cannot load the section {}: {why}", name.escape_ascii())));
    Ok(Some(match name {
        b".note.GNU-stack" if has(F::EXECUTE) => {
            return Err(Error::Unsupported(
                "a trampoline needs an executable stack, which the JIT does not give".into(),
            ));
        }
        _ if !has(F::ALLOC) => return Ok(None),
        _ if has(F::THREAD_LOCAL) => return refuse("only the IR can define a thread-local"),
        _ if has(F::EXECUTE) && has(F::WRITE) => return refuse("it is both writable and executable"),
        b".init" | b".fini" => return refuse("nothing would run it"),
        _ if name.starts_with(b".ctors") || name.starts_with(b".dtors") => return refuse("nothing would run it"),
        _ if has(F::EXECUTE) => Area::Code,
        b".eh_frame" => Area::Unwind,
        _ if has(F::LARGE) && has(F::WRITE) => Area::Large,
        _ if section.spec.ty == SectionType::ZeroFill => Area::Zeros,
        _ if has(F::WRITE) && !name.starts_with(b".data.rel.ro") => Area::Data,
        _ => Area::ReadOnly,
    }))
}

impl Layout {
    pub fn new(image: &Image, sealed_extra: usize, writable_extra: usize) -> Result<Layout, Error> {
        let mut order = Vec::with_capacity(image.sections.len());
        for (id, section) in &image.sections {
            order.extend(area_of(section)?.map(|area| (area, bounded_name(section), id)));
        }
        // Sections that share such a name stand together, in the most permissive area that one of them needs.
        order.sort_unstable_by_key(|&(area, name, id)| (name, area, id));
        for namesakes in order.chunk_by_mut(|a, b| a.1 == b.1).filter(|it| !it[0].1.is_empty()) {
            let area = namesakes[namesakes.len() - 1].0;
            namesakes.iter_mut().filter(|it| it.0 != Area::Code).for_each(|it| it.0 = area);
        }
        order.sort_unstable();

        let aligns = order.iter().map(|it| 1 << image.sections[it.2].align_log2);
        let mut layout = Layout { align: aligns.fold(16, usize::max), ..Layout::default() };
        let mut order = order.into_iter().map(|(area, _, id)| (area, id)).peekable();
        let mut place_through = |layout: &mut Layout, last: Area| {
            while let Some((area, id)) = order.next_if(|it| it.0 <= last) {
                let section = &image.sections[id];
                let is_table = area == Area::Unwind && section.size() > 0;
                let terminator = if is_table { 4 } else { 0 };
                let offset = layout.reserve(section.size() as usize + terminator, 1 << section.align_log2);
                layout.sections[id] = Some(offset);
                layout.unwind_tables.extend(is_table.then_some(offset));
            }
        };
        place_through(&mut layout, Area::Code);
        layout.sealed_extra = layout.reserve(sealed_extra, 16);
        place_through(&mut layout, Area::Unwind);
        layout.end_segment(0);
        place_through(&mut layout, Area::ReadOnly);
        layout.end_segment(1);
        layout.writable_extra = layout.reserve(writable_extra, 16);
        place_through(&mut layout, Area::Large);
        layout.end_segment(2);
        Ok(layout)
    }

    /// The next starts at a page, and is as aligned as any section, so that it can be moved by itself.
    fn end_segment(&mut self, index: usize) {
        self.segments[index].end = self.size;
        self.size = self.size.next_multiple_of(page_size().max(self.align));
        self.segments.get_mut(index + 1).into_iter().for_each(|next| next.start = self.size);
    }

    /// Turns the offsets into addresses, for segments that start at these.
    pub fn rebase(&mut self, starts: [usize; 3]) {
        let sections = self.sections.values_mut().flatten();
        for offset in sections.chain(&mut self.unwind_tables).chain([&mut self.sealed_extra, &mut self.writable_extra])
        {
            // An empty section may be at a segment's very end.
            let holds = |it: &Range<usize>| it.contains(offset);
            let index = self.segments.iter().position(holds).or(self.segments.iter().position(|it| *offset <= it.end));
            let index = index.expect("all is within a segment");
            *offset = starts[index] + (*offset - self.segments[index].start);
        }
    }

    fn reserve(&mut self, size: usize, align: usize) -> usize {
        let offset = self.size.next_multiple_of(align);
        self.size = offset + size;
        offset
    }

    /// What `__start_NAME` and `__stop_NAME` bound, if the image has such sections.
    pub fn bounds(&self, image: &Image, name: &[u8]) -> Option<Range<usize>> {
        let namesakes = image.sections.iter().filter(|(_, section)| !name.is_empty() && bounded_name(section) == name);
        let ranges = namesakes.filter_map(|(id, it)| self.sections[id].map(|at| at..at + it.size() as usize));
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }
}
