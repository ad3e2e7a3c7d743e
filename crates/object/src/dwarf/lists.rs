//! Lists of address ranges and of locations. Each names its function once, and counts from there.

use gimli::constants::*;

use super::Output;
use crate::PlacedFunction;
use crate::image::SymbolId;
use crate::leb128::push_unsigned;

/// A place in a section: a label at the section's start, and an offset.
pub(super) type SectionOffset = (SymbolId, u32);

pub(super) struct Lists {
    ranges: List,
    locations: List,
}

struct List {
    out: Output,
    /// In DWARF 5, where the length in the section's header counts from.
    header: Option<usize>,
}

impl List {
    fn new(version: u16, mut out: Output) -> List {
        let header = (version >= 5).then(|| {
            let start = out.begin_length();
            // The version, the sizes of an address and a segment selector, and no table of offsets.
            out.bytes.extend([5, 0, 8, 0, 0, 0, 0, 0]);
            start
        });
        List { out, header }
    }

    fn here(&self) -> SectionOffset {
        (self.out.start, self.out.position())
    }

    fn base(&mut self, kind: u8, function: SymbolId) {
        match self.header {
            Some(_) => self.out.bytes.push(kind),
            None => self.out.bytes.extend([0xff; 8]),
        }
        self.out.address(function, 0);
    }

    /// The range is not empty.
    fn pair(&mut self, kind: u8, start: u32, end: u32) {
        let bytes = &mut self.out.bytes;
        if self.header.is_some() {
            bytes.push(kind);
            push_unsigned(bytes, start.into());
            push_unsigned(bytes, end.into());
        } else {
            bytes.extend(u64::from(start).to_le_bytes());
            bytes.extend(u64::from(end).to_le_bytes());
        }
    }

    fn end(&mut self) {
        self.out.bytes.extend_from_slice(if self.header.is_some() { &[0] } else { &[0; 16] });
    }
}

impl Lists {
    pub fn new(version: u16, ranges: Output, locations: Output) -> Lists {
        Lists { ranges: List::new(version, ranges), locations: List::new(version, locations) }
    }

    /// The ranges of a unit.
    pub fn add_code(&mut self, code: &[PlacedFunction]) -> SectionOffset {
        let (place, List { out, header }) = (self.ranges.here(), &mut self.ranges);
        for placed in code {
            if header.is_some() {
                out.bytes.push(DW_RLE_start_length.0);
                out.address(placed.start, 0);
                push_unsigned(&mut out.bytes, placed.size.into());
            } else {
                out.address(placed.start, 0);
                out.address(placed.start, placed.size);
            }
        }
        self.ranges.end();
        place
    }

    pub fn add_ranges(&mut self, function: SymbolId, ranges: impl Iterator<Item = (u32, u32)>) -> SectionOffset {
        let (place, list) = (self.ranges.here(), &mut self.ranges);
        list.base(DW_RLE_base_address.0, function);
        ranges.for_each(|(start, end)| list.pair(DW_RLE_offset_pair.0, start, end));
        list.end();
        place
    }

    /// No expression is longer than 65,535 bytes.
    pub fn add_locations<'a>(
        &mut self,
        function: SymbolId,
        locations: impl Iterator<Item = (u32, u32, &'a [u8])>,
    ) -> SectionOffset {
        let (place, list) = (self.locations.here(), &mut self.locations);
        list.base(DW_LLE_base_address.0, function);
        for (start, end, expression) in locations {
            list.pair(DW_LLE_offset_pair.0, start, end);
            match list.header {
                Some(_) => push_unsigned(&mut list.out.bytes, expression.len() as u64),
                None => list.out.bytes.extend((expression.len() as u16).to_le_bytes()),
            }
            list.out.bytes.extend_from_slice(expression);
        }
        list.end();
        place
    }

    pub fn finish(self) -> [Output; 2] {
        [self.ranges, self.locations].map(|List { mut out, header }| {
            header.into_iter().for_each(|start| out.end_length(start));
            out
        })
    }
}
