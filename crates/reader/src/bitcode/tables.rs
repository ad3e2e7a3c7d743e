//! What the numbers in records refer to. Filled while the module is read, and shared by every body's decoder.

use super::fault::{OrMalformed, Result};
use super::stream::Header;
use limpid_ir::{AttrListId, Md, Type, Value};

/// A value with its type, so that checking an operand takes one load.
#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub value: Value,
    pub ty: Type,
}

/// Where a body lies in the file.
#[derive(Clone, Copy, Default)]
pub struct BodyPlace {
    pub header: Header,
    pub block_count: u32,
    pub metadata: MetadataIds,
}

/// Bitcode numbers the metadata of each function on from the module's. In the store they follow one another.
#[derive(Clone, Copy, Default)]
pub struct MetadataIds {
    /// How many nodes the module has. They keep their numbers.
    pub shared: u32,
    /// What to add to the number of a function's own node.
    pub shift: u32,
    /// One past the last number.
    pub end: u32,
}

impl MetadataIds {
    #[inline(always)]
    pub fn unchecked(self, number: u32) -> Md {
        Md(if number < self.shared { number } else { number.wrapping_add(self.shift) })
    }

    #[inline(always)]
    pub fn get(self, number: u64) -> Result<Md> {
        (number < self.end.into()).then(|| self.unchecked(number as u32)).or_malformed("no such metadata")
    }
}

#[derive(Default)]
pub struct Tables {
    pub types: Vec<Type>,
    /// The empty list comes first.
    pub attribute_lists: Vec<AttrListId>,
    /// The store's kind for each of the file's kinds of attachment.
    pub metadata_kinds: Vec<Option<u32>>,
    /// Whether stores may have a `DIAssignID`, which debug info needs.
    pub tracks_assignments: bool,
    pub bundle_tags: Vec<Vec<u8>>,
    /// By global; all zero for one with no body.
    pub bodies: Vec<BodyPlace>,
}

impl Tables {
    #[inline(always)]
    pub fn ty(&self, number: u64) -> Result<Type> {
        self.types.get(number as usize).copied().or_malformed("no such type")
    }

    #[inline(always)]
    pub fn attribute_list(&self, number: u64) -> Result<AttrListId> {
        self.attribute_lists.get(number as usize).copied().or_malformed("no such attribute list")
    }

    #[inline]
    pub fn metadata_kind(&self, number: u64) -> Result<u32> {
        self.metadata_kinds.get(number as usize).copied().flatten().or_malformed("no such kind of metadata")
    }
}
