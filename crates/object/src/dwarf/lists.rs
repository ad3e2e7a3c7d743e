//! Lists of address ranges and of locations. Each names its function once, and counts from there.

use std::hash::{Hash, Hasher};

use gimli::constants::*;

use super::Output;
use super::split::AddressPool;
use crate::PlacedFunction;
use crate::image::SymbolId;
use crate::leb128::push_unsigned;

/// A place in a section: a label at the section's start, and an offset.
pub(super) type SectionOffset = (SymbolId, u32);

/// How an entry names a list. A split unit has no relocations.
#[derive(Clone, Copy)]
pub(super) enum ListReference {
    Relocated(SectionOffset),
    Offset(u32),
    Index(DwForm, u32),
}

/// The size of a section's header in DWARF 5, without its table of offsets.
const HEADER_SIZE: usize = 12;

pub(super) struct Lists {
    ranges: List,
    locations: List,
    /// The skeleton's ranges, if they are in another section than the split unit's.
    skeleton_ranges: Option<List>,
    /// Present if the unit is split.
    pub addresses: Option<AddressPool>,
}

struct List {
    out: Output,
    is_version_5: bool,
    /// Where each list that is named by its index starts, counted from the end of the header.
    starts: Vec<u32>,
}

impl List {
    fn new(version: u16, mut out: Output) -> List {
        if version >= 5 {
            // Room for the length; the version; the sizes of an address and a segment selector; the number of offsets.
            out.bytes.extend([0, 0, 0, 0, 5, 0, 8, 0, 0, 0, 0, 0]);
        }
        List { out, is_version_5: version >= 5, starts: Vec::new() }
    }

    fn here(&self) -> SectionOffset {
        (self.out.start, self.out.position())
    }

    #[inline]
    fn begin(&mut self, is_split: bool, form: DwForm) -> ListReference {
        if !is_split {
            ListReference::Relocated(self.here())
        } else if self.is_version_5 {
            self.starts.push(self.out.position() - HEADER_SIZE as u32);
            ListReference::Index(form, self.starts.len() as u32 - 1)
        } else {
            ListReference::Offset(self.out.position())
        }
    }

    fn base(&mut self, kind: u8, function: SymbolId) {
        if self.is_version_5 {
            self.out.bytes.push(kind);
        } else {
            self.out.bytes.extend([0xff; 8]);
        }
        self.out.address(function, 0);
    }

    fn indexed(&mut self, kind: u8, index: u32) {
        self.out.bytes.push(kind);
        push_unsigned(&mut self.out.bytes, index.into());
    }

    /// The range is not empty.
    fn pair(&mut self, kind: u8, start: u32, end: u32) {
        let bytes = &mut self.out.bytes;
        if self.is_version_5 {
            bytes.push(kind);
            push_unsigned(bytes, start.into());
            push_unsigned(bytes, end.into());
        } else {
            bytes.extend(u64::from(start).to_le_bytes());
            bytes.extend(u64::from(end).to_le_bytes());
        }
    }

    #[inline]
    fn expression(&mut self, expression: &[u8]) {
        if self.is_version_5 {
            push_unsigned(&mut self.out.bytes, expression.len() as u64);
        } else {
            self.out.bytes.extend((expression.len() as u16).to_le_bytes());
        }
        self.out.bytes.extend_from_slice(expression);
    }

    fn end(&mut self) {
        self.out.bytes.extend_from_slice(if self.is_version_5 { &[0] } else { &[0; 16] });
    }

    fn finish(self) -> Output {
        let List { mut out, is_version_5, starts } = self;
        if is_version_5 {
            let count = starts.len() as u32;
            out.bytes[HEADER_SIZE - 4..HEADER_SIZE].copy_from_slice(&count.to_le_bytes());
            let table = starts.iter().flat_map(|start| (start + 4 * count).to_le_bytes());
            out.bytes.splice(HEADER_SIZE..HEADER_SIZE, table);
            out.end_length(4);
        }
        out
    }
}

impl Lists {
    pub fn new(version: u16, ranges: Output, locations: Output) -> Lists {
        let ranges = List::new(version, ranges);
        Lists { ranges, locations: List::new(version, locations), skeleton_ranges: None, addresses: None }
    }

    /// Before DWARF 5 a split unit's ranges stay in the object, so `split_ranges` is `None`.
    pub fn split(version: u16, ranges: Output, split_ranges: Option<Output>, locations: Output) -> Lists {
        let mut lists = Lists::new(version, ranges, locations);
        lists.skeleton_ranges = split_ranges.map(|out| std::mem::replace(&mut lists.ranges, List::new(version, out)));
        lists.addresses = Some(AddressPool::default());
        lists
    }

    pub fn ranges_start(&self) -> SectionOffset {
        (self.ranges.out.start, 0)
    }

    pub fn hash_bytes(&self, hasher: &mut impl Hasher) {
        (&self.ranges.out.bytes, &self.locations.out.bytes).hash(hasher);
    }

    /// The ranges of a whole unit or a skeleton.
    pub fn add_code(&mut self, code: &[PlacedFunction]) -> SectionOffset {
        let list = self.skeleton_ranges.as_mut().unwrap_or(&mut self.ranges);
        let place = list.here();
        for placed in code {
            if list.is_version_5 {
                list.out.bytes.push(DW_RLE_start_length.0);
                list.out.address(placed.start, 0);
                push_unsigned(&mut list.out.bytes, placed.size.into());
            } else {
                list.out.address(placed.start, 0);
                list.out.address(placed.start, placed.size);
            }
        }
        list.end();
        place
    }

    pub fn add_ranges(&mut self, function: SymbolId, ranges: impl Iterator<Item = (u32, u32)>) -> ListReference {
        let list = &mut self.ranges;
        let reference = list.begin(self.addresses.is_some(), DW_FORM_rnglistx);
        match &mut self.addresses {
            Some(pool) if list.is_version_5 => list.indexed(DW_RLE_base_addressx.0, pool.index(function, 0)),
            _ => list.base(DW_RLE_base_address.0, function),
        }
        ranges.for_each(|(start, end)| list.pair(DW_RLE_offset_pair.0, start, end));
        list.end();
        reference
    }

    /// No expression is longer than 65,535 bytes.
    pub fn add_locations<'a>(
        &mut self,
        function: SymbolId,
        locations: impl Iterator<Item = (u32, u32, &'a [u8])>,
    ) -> ListReference {
        let list = &mut self.locations;
        let reference = list.begin(self.addresses.is_some(), DW_FORM_loclistx);
        if let Some(pool) = &mut self.addresses {
            // Each entry has an address of its own, as GCC's do: GNU's extension of DWARF 4 has no pairs of offsets,
            // and gdb 13 finds no variable through those of DWARF 5 in a split unit.
            for (start, end, expression) in locations {
                list.indexed(DW_LLE_startx_length.0, pool.index(function, start));
                if list.is_version_5 {
                    push_unsigned(&mut list.out.bytes, (end - start).into());
                } else {
                    list.out.bytes.extend((end - start).to_le_bytes());
                }
                list.expression(expression);
            }
            list.out.bytes.push(DW_LLE_end_of_list.0);
            return reference;
        }
        list.base(DW_LLE_base_address.0, function);
        for (start, end, expression) in locations {
            list.pair(DW_LLE_offset_pair.0, start, end);
            list.expression(expression);
        }
        list.end();
        reference
    }

    pub fn finish(self) -> impl Iterator<Item = Output> {
        [self.ranges, self.locations].into_iter().chain(self.skeleton_ranges).map(List::finish)
    }
}
