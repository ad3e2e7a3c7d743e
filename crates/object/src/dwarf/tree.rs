//! The tree of debugging information entries, and its bytes in `.debug_info` and `.debug_abbrev`.
//!
//! An entry gets its place in the tree first, so that others can refer to it, and its attributes later: one entry at a
//! time, between [`Tree::open`] and [`Tree::close`], encoded at once. Only offsets wait until the tree is written.

use std::hash::{Hash, Hasher};

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::lists::{ListReference, SectionOffset};
use super::{Output, push_c_string};
use crate::image::{RelocKind, Relocation, SymbolId};
use crate::leb128::{push_signed, push_unsigned, unsigned_size};

/// An entry. Those of the units come first, each numbered as its unit is.
pub(super) type Die = u32;

/// No unit's entry is a child or a sibling, so the first can stand for none.
const NONE: Die = 0;

#[derive(Clone, Copy, Default)]
struct Entry {
    unit: u32,
    /// The parent, until the entry is among its children.
    awaited_by: Option<Die>,
    first_child: Die,
    last_child: Die,
    next: Die,
    /// The number of its tag and attribute forms; zero until it has been closed.
    shape: u32,
    /// Its attributes in `bytes`, and the first of its `fixups`, which run to the end of those.
    start: u32,
    end: u32,
    first_fixup: u32,
}

#[derive(Clone, Copy)]
enum Target {
    /// An entry of the same unit.
    UnitRef(Die),
    SectionRef(Die),
    Offset(SymbolId, u32),
    Address(SymbolId, u32),
    ThreadLocal(SymbolId),
}

/// A field at an offset in `bytes` that is filled in when the tree is written.
#[derive(Clone, Copy)]
struct Fixup {
    at: u32,
    target: Target,
}

/// A field of a location expression that the linker fills in.
#[derive(Clone, Copy)]
pub(super) struct LinkedField {
    pub at: u32,
    pub symbol: SymbolId,
    pub is_thread_local: bool,
}

/// What the units of a tree are. The two halves of a split unit share an id.
#[derive(Clone, Copy)]
pub(super) enum UnitKind {
    Whole,
    Skeleton(u64),
    Split(u64),
}

#[derive(Default)]
pub(super) struct Tree {
    entries: Vec<Entry>,
    units: u32,
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
    current: Die,
    /// The open entry's tag, and then each attribute's name above its form.
    shape: Vec<u32>,
    shapes: Vec<Box<[u32]>>,
    shape_numbers: FxHashMap<Box<[u32]>, u32>,
}

impl Tree {
    pub fn new(units: u32) -> Tree {
        Tree { entries: (0..units).map(|unit| Entry { unit, ..Entry::default() }).collect(), units, ..Tree::default() }
    }

    #[inline]
    pub fn unit(&self, die: Die) -> u32 {
        self.entries[die as usize].unit
    }

    /// Adds a last child. It must be opened and closed before the tree is written.
    #[inline]
    pub fn add(&mut self, parent: Die) -> Die {
        let die = self.reserve(parent);
        self.link(die);
        die
    }

    /// Makes a child that [`link`](Self::link) will put among its siblings.
    #[inline]
    pub fn reserve(&mut self, parent: Die) -> Die {
        self.entries.push(Entry { unit: self.unit(parent), awaited_by: Some(parent), ..Entry::default() });
        self.entries.len() as Die - 1
    }

    /// Makes a reserved entry the last child of its parent. Does nothing the second time.
    #[inline]
    pub fn link(&mut self, die: Die) {
        let Some(parent) = self.entries[die as usize].awaited_by.take() else { return };
        let parent = &mut self.entries[parent as usize];
        match std::mem::replace(&mut parent.last_child, die) {
            NONE => parent.first_child = die,
            previous => self.entries[previous as usize].next = die,
        }
    }

    #[inline]
    pub fn open(&mut self, die: Die, tag: DwTag) {
        self.current = die;
        let entry = &mut self.entries[die as usize];
        entry.start = self.bytes.len() as u32;
        entry.first_fixup = self.fixups.len() as u32;
        self.shape.clear();
        self.shape.push(tag.0.into());
    }

    pub fn close(&mut self) {
        let shape = self.shape_numbers.get(&self.shape[..]).copied().unwrap_or_else(|| {
            self.shapes.push(self.shape[..].into());
            self.shape_numbers.insert(self.shape[..].into(), self.shapes.len() as u32);
            self.shapes.len() as u32
        });
        let entry = &mut self.entries[self.current as usize];
        entry.shape = shape;
        entry.end = self.bytes.len() as u32;
    }

    pub fn is_closed(&self, die: Die) -> bool {
        self.entries[die as usize].shape != 0
    }

    /// The unit of the open entry.
    #[inline]
    pub fn current_unit(&self) -> u32 {
        self.unit(self.current)
    }

    #[inline]
    fn attribute(&mut self, name: DwAt, form: DwForm) {
        self.shape.push(u32::from(name.0) << 16 | u32::from(form.0));
    }

    #[inline]
    fn field<const SIZE: usize>(&mut self, name: DwAt, form: DwForm, target: Target) {
        self.attribute(name, form);
        self.fixups.push(Fixup { at: self.bytes.len() as u32, target });
        self.bytes.extend([0; SIZE]);
    }

    #[inline]
    pub fn flag(&mut self, name: DwAt, is_set: bool) {
        if is_set {
            self.attribute(name, DW_FORM_flag_present);
        }
    }

    #[inline]
    pub fn unsigned(&mut self, name: DwAt, value: u64) {
        self.attribute(name, DW_FORM_udata);
        push_unsigned(&mut self.bytes, value);
    }

    #[inline]
    pub fn nonzero(&mut self, name: DwAt, value: u64) {
        if value != 0 {
            self.unsigned(name, value);
        }
    }

    pub fn signed(&mut self, name: DwAt, value: i64) {
        self.attribute(name, DW_FORM_sdata);
        push_signed(&mut self.bytes, value);
    }

    /// Some readers take an inlined call's line, or the size of code, only in a fixed form.
    #[inline]
    pub fn word(&mut self, name: DwAt, value: u32) {
        self.attribute(name, DW_FORM_data4);
        self.bytes.extend(value.to_le_bytes());
    }

    pub fn long_word(&mut self, name: DwAt, value: u64) {
        self.attribute(name, DW_FORM_data8);
        self.bytes.extend(value.to_le_bytes());
    }

    /// An index into the table of addresses, strings or lists that `form` implies.
    pub fn index(&mut self, name: DwAt, form: DwForm, index: u32) {
        self.attribute(name, form);
        push_unsigned(&mut self.bytes, index.into());
    }

    #[inline]
    pub fn list(&mut self, name: DwAt, list: ListReference) {
        match list {
            ListReference::Relocated(place) => self.section_offset(name, place),
            ListReference::Index(form, index) => self.index(name, form, index),
            ListReference::Offset(offset) => {
                self.attribute(name, DW_FORM_sec_offset);
                self.bytes.extend(offset.to_le_bytes());
            }
        }
    }

    pub fn hash_attributes(&self, hasher: &mut impl Hasher) {
        (&self.bytes, &self.shapes).hash(hasher);
    }

    #[inline]
    pub fn inline_string(&mut self, name: DwAt, text: &[u8]) {
        self.attribute(name, DW_FORM_string);
        push_c_string(&mut self.bytes, text);
    }

    #[inline]
    pub fn shared_string(&mut self, name: DwAt, (section, offset): SectionOffset) {
        self.field::<4>(name, DW_FORM_strp, Target::Offset(section, offset));
    }

    pub fn section_offset(&mut self, name: DwAt, (section, offset): SectionOffset) {
        self.field::<4>(name, DW_FORM_sec_offset, Target::Offset(section, offset));
    }

    #[inline]
    pub fn address(&mut self, name: DwAt, symbol: SymbolId, offset: u32) {
        self.field::<8>(name, DW_FORM_addr, Target::Address(symbol, offset));
    }

    pub fn zero_address(&mut self, name: DwAt) {
        self.attribute(name, DW_FORM_addr);
        self.bytes.extend([0; 8]);
    }

    #[inline]
    pub fn reference(&mut self, name: DwAt, die: Die) {
        if self.unit(die) == self.current_unit() {
            self.field::<4>(name, DW_FORM_ref4, Target::UnitRef(die));
        } else {
            self.field::<4>(name, DW_FORM_ref_addr, Target::SectionRef(die));
        }
    }

    pub fn block(&mut self, name: DwAt, bytes: &[u8]) {
        self.counted(name, DW_FORM_block, bytes);
    }

    #[inline]
    pub fn expression(&mut self, name: DwAt, bytes: &[u8]) {
        self.counted(name, DW_FORM_exprloc, bytes);
    }

    pub fn linked_expression(&mut self, name: DwAt, bytes: &[u8], fields: &[LinkedField]) {
        self.expression(name, bytes);
        let start = (self.bytes.len() - bytes.len()) as u32;
        self.fixups.extend(fields.iter().map(|&LinkedField { at, symbol, is_thread_local }| Fixup {
            at: start + at,
            target: if is_thread_local { Target::ThreadLocal(symbol) } else { Target::Address(symbol, 0) },
        }));
    }

    #[inline]
    fn counted(&mut self, name: DwAt, form: DwForm, bytes: &[u8]) {
        self.attribute(name, form);
        push_unsigned(&mut self.bytes, bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    /// Each shape has two abbreviations: one without children, and then one with.
    #[inline]
    fn code(entry: &Entry) -> u64 {
        u64::from(entry.shape) * 2 - u64::from(entry.first_child == NONE)
    }

    /// Visits a unit's entries in order, with `None` for the end of each list of children.
    #[inline]
    fn walk(&self, unit: Die, mut visit: impl FnMut(Option<(Die, &Entry)>)) {
        let mut die = unit;
        let mut siblings = Vec::new();
        loop {
            let entry = &self.entries[die as usize];
            visit(Some((die, entry)));
            die = entry.next;
            if entry.first_child != NONE {
                siblings.push(std::mem::replace(&mut die, entry.first_child));
            }
            while die == NONE {
                let Some(next) = siblings.pop() else { return };
                visit(None);
                die = next;
            }
        }
    }

    pub fn write(&mut self, version: u16, kind: UnitKind, info: &mut Output, abbreviations: &mut Output) {
        let (unit_type, id) = match kind {
            UnitKind::Whole => (DW_UT_compile, None),
            UnitKind::Skeleton(id) => (DW_UT_skeleton, Some(id)),
            UnitKind::Split(id) => (DW_UT_split_compile, Some(id)),
        };
        let id = id.filter(|_| version >= 5);
        let header_size = 11 + u32::from(version >= 5) + id.map_or(0, |_| 8);
        let mut offsets = vec![0; self.entries.len()];
        let mut used = vec![false; 2 * self.shapes.len() + 1];
        let mut position = info.position();
        for unit in 0..self.units {
            position += header_size;
            self.walk(unit, |entry| {
                let Some((die, entry)) = entry else { return position += 1 };
                offsets[die as usize] = position;
                used[Self::code(entry) as usize] = true;
                position += unsigned_size(Self::code(entry)) as u32 + entry.end - entry.start;
            });
        }
        info.bytes.reserve_exact((position - info.position()) as usize);
        for unit in 0..self.units {
            let unit_start = info.position();
            let length = info.begin_length();
            info.bytes.extend(version.to_le_bytes());
            info.bytes.extend([unit_type.0, 8].into_iter().filter(|_| version >= 5));
            if !matches!(kind, UnitKind::Split(_)) {
                let offset = info.position().into();
                info.relocations.push(Relocation {
                    offset,
                    kind: RelocKind::SectionOffset32,
                    symbol: abbreviations.start,
                    addend: 0,
                });
            }
            info.bytes.extend([0; 4].into_iter().chain((version < 5).then_some(8)));
            info.bytes.extend(id.into_iter().flat_map(u64::to_le_bytes));
            self.walk(unit, |entry| match entry {
                Some((_, entry)) => self.write_entry(entry, &offsets, unit_start, info),
                None => info.bytes.push(0),
            });
            info.end_length(length);
        }
        self.write_abbreviations(&used, &mut abbreviations.bytes);
    }

    #[inline]
    fn write_entry(&self, entry: &Entry, offsets: &[u32], unit_start: u32, info: &mut Output) {
        push_unsigned(&mut info.bytes, Self::code(entry));
        let start = info.bytes.len();
        info.bytes.extend_from_slice(&self.bytes[entry.start as usize..entry.end as usize]);
        for fixup in self.fixups[entry.first_fixup as usize..].iter().take_while(|fixup| fixup.at < entry.end) {
            let at = start + (fixup.at - entry.start) as usize;
            let (kind, symbol, addend) = match fixup.target {
                Target::UnitRef(die) => {
                    info.bytes[at..at + 4].copy_from_slice(&(offsets[die as usize] - unit_start).to_le_bytes());
                    continue;
                }
                Target::SectionRef(die) => (RelocKind::SectionOffset32, info.start, offsets[die as usize]),
                Target::Offset(symbol, addend) => (RelocKind::SectionOffset32, symbol, addend),
                Target::Address(symbol, addend) => (RelocKind::Abs64, symbol, addend),
                Target::ThreadLocal(symbol) => (RelocKind::DtpRel64, symbol, 0),
            };
            info.relocations.push(Relocation { offset: at as u64, kind, symbol, addend: addend.into() });
        }
    }

    fn write_abbreviations(&self, used: &[bool], out: &mut Vec<u8>) {
        for code in (1..used.len()).filter(|&code| used[code]) {
            let shape = &self.shapes[(code - 1) / 2];
            push_unsigned(out, code as u64);
            push_unsigned(out, shape[0].into());
            out.push(u8::from(code.is_multiple_of(2)));
            for &attribute in shape[1..].iter().chain(&[0]) {
                push_unsigned(out, (attribute >> 16).into());
                push_unsigned(out, (attribute & 0xffff).into());
            }
        }
        out.push(0);
    }
}
