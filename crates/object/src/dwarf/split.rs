//! What only split DWARF has: the skeleton unit, and the tables through which the split unit names addresses and strings.
//!
//! The `.dwo` sections are never linked, so they hold no relocations. Version 4 is GNU's extension, which DWARF 5 adopted
//! with other numbers and with headers.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::Output;
use super::lists::SectionOffset;
use super::tree::{Tree, UnitKind};
use crate::image::{Image, RelocKind, Relocation, SectionSpec, SymbolId};

/// Asks for split DWARF.
#[derive(Clone, Debug)]
pub struct SplitDwarf {
    /// The name under which a debugger seeks the `.dwo` sections.
    pub file: Vec<u8>,
    /// Whether they are an image of their own. If not, they stay in the object, and the linker leaves them out.
    pub is_separate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    Absolute(SymbolId, u32),
    ThreadLocal(SymbolId),
}

/// The contents of `.debug_addr`.
#[derive(Default)]
pub(super) struct AddressPool {
    addresses: Vec<Address>,
    indices: FxHashMap<Address, u32>,
}

impl AddressPool {
    pub fn index(&mut self, symbol: SymbolId, offset: u32) -> u32 {
        self.intern(Address::Absolute(symbol, offset))
    }

    pub fn thread_local_index(&mut self, symbol: SymbolId) -> u32 {
        self.intern(Address::ThreadLocal(symbol))
    }

    fn intern(&mut self, address: Address) -> u32 {
        *self.indices.entry(address).or_insert_with(|| {
            self.addresses.push(address);
            self.addresses.len() as u32 - 1
        })
    }

    fn write(&self, out: &mut Output) {
        for &address in &self.addresses {
            match address {
                Address::Absolute(symbol, offset) => out.address(symbol, offset),
                Address::ThreadLocal(symbol) => {
                    let kind = RelocKind::DtpRel64;
                    out.relocations.push(Relocation { offset: out.position().into(), kind, symbol, addend: 0 });
                    out.bytes.extend([0; 8]);
                }
            }
        }
    }
}

/// The unit that stays in the object, and leads a debugger to the split one.
pub(super) struct Skeleton {
    pub file: Vec<u8>,
    pub id: u64,
    version: u16,
    tree: Tree,
    abbreviations: Output,
    info: Output,
    addresses: Output,
}

impl Skeleton {
    pub fn new(version: u16, file: Vec<u8>, image: &mut Image) -> Skeleton {
        let [abbreviations, info, mut addresses] = [".debug_abbrev", ".debug_info", ".debug_addr"]
            .map(|name| Output::open(image, name, SectionSpec::UNLOADED));
        if version >= 5 {
            // Room for the length; the version; the sizes of an address and a segment selector.
            addresses.bytes.extend([0, 0, 0, 0, 5, 0, 8, 0]);
        }
        Skeleton { file, id: 0, version, tree: Tree::new(1), abbreviations, info, addresses }
    }

    /// Adds what both halves say to the open entry of `tree`.
    pub fn identify(&self, tree: &mut Tree) {
        if self.version >= 5 {
            tree.inline_string(DW_AT_dwo_name, &self.file);
        } else {
            tree.inline_string(DW_AT_GNU_dwo_name, &self.file);
            tree.long_word(DW_AT_GNU_dwo_id, self.id);
        }
    }

    /// Opens its one entry, once it has its id. `ranges` is the start of the split unit's range lists.
    pub fn open(&mut self, directory: &[u8], ranges: SectionOffset) -> &mut Tree {
        let mut tree = std::mem::take(&mut self.tree);
        let addresses = (self.addresses.start, self.addresses.position());
        if self.version >= 5 {
            tree.open(0, DW_TAG_skeleton_unit);
            tree.section_offset(DW_AT_addr_base, addresses);
        } else {
            tree.open(0, DW_TAG_compile_unit);
            tree.section_offset(DW_AT_GNU_addr_base, addresses);
            tree.section_offset(DW_AT_GNU_ranges_base, ranges);
        }
        if !directory.is_empty() {
            tree.inline_string(DW_AT_comp_dir, directory);
        }
        self.identify(&mut tree);
        self.tree = tree;
        &mut self.tree
    }

    pub fn finish(mut self, pool: &AddressPool) -> [Output; 3] {
        self.tree.write(self.version, UnitKind::Skeleton(self.id), &mut self.info, &mut self.abbreviations);
        pool.write(&mut self.addresses);
        if self.version >= 5 {
            self.addresses.end_length(4);
        }
        [self.abbreviations, self.info, self.addresses]
    }
}

pub(super) fn write_string_offsets(version: u16, offsets: &[u32], out: &mut Output) {
    if version >= 5 {
        // The length, then the version and two bytes of padding.
        out.bytes.extend([4 + 4 * offsets.len() as u32, 5].into_iter().flat_map(u32::to_le_bytes));
    }
    out.bytes.extend(offsets.iter().flat_map(|offset| offset.to_le_bytes()));
}
