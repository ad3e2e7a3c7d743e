//! Objects and their bytes. A pointer is an object's number above a 64-bit offset.

use ethnum::U256;

use super::Undefined;
use crate::program::Global;
use crate::value::{Lane, Type, Value};

struct Object {
    /// `None` where nothing is known.
    bytes: Vec<Option<u8>>,
    /// What was stored that bytes cannot hold: pointers, frozen lanes, and types with padding bits.
    wholes: Vec<(usize, Type, Value)>,
    align: usize,
    is_live: bool,
}

pub struct Memory {
    objects: Vec<Object>,
    /// A `tail` call is under way, which may touch no stack object below this one.
    pub floor: usize,
}

/// A range that may be accessed.
#[derive(Clone, Copy)]
pub struct ByteRange {
    object: usize,
    offset: usize,
    size: usize,
    pub align: usize,
}

pub fn pointer(object: usize, offset: i64) -> Lane {
    Lane::Known(U256::from(object as u64) << 64u32 | U256::from(offset as u64))
}

/// The object and the offset.
pub fn parts(pointer: Lane) -> Option<(usize, i64)> {
    pointer.known().map(|bits| ((bits >> 64u32).as_usize(), bits.as_i64()))
}

impl Memory {
    pub fn new() -> Memory {
        let mut memory = Memory { objects: Vec::new(), floor: 0 };
        for global in Global::ALL {
            let object = memory.allocate(global.size(), Global::ALIGN);
            if global != Global::Results {
                memory.objects[object].bytes = Global::table().take(global.size()).map(Some).collect();
            }
        }
        memory
    }

    pub fn allocate(&mut self, size: usize, align: usize) -> usize {
        self.objects.push(Object { bytes: vec![None; size], wholes: Vec::new(), align, is_live: true });
        self.objects.len() - 1
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// Starts or ends an object's life. Either way its contents are lost.
    pub fn set_live(&mut self, object: usize, is_live: bool) {
        let object = &mut self.objects[object];
        object.is_live = is_live;
        object.bytes.fill(None);
        object.wholes.clear();
    }

    pub fn is_in_bounds(&self, object: usize, offset: i128) -> bool {
        self.objects[object].is_live && (0..=self.objects[object].bytes.len() as i128).contains(&offset)
    }

    pub fn place(&self, pointer: Lane, size: usize, writes: bool) -> Result<ByteRange, Undefined> {
        let (object, offset) = parts(pointer).ok_or(Undefined)?;
        let is_allowed = self.is_in_bounds(object, offset.into())
            && self.is_in_bounds(object, i128::from(offset) + size as i128)
            && !(writes && object == Global::Table as usize)
            && !(Global::ALL.len()..self.floor).contains(&object);
        let align = 1 << (self.objects[object].align | offset as usize).trailing_zeros();
        is_allowed.then_some(ByteRange { object, offset: offset as usize, size, align }).ok_or(Undefined)
    }

    pub fn read(&self, place: ByteRange) -> &[Option<u8>] {
        &self.objects[place.object].bytes[place.offset..][..place.size]
    }

    pub fn write(&mut self, place: ByteRange, bytes: impl IntoIterator<Item = Option<u8>>) {
        let object = &mut self.objects[place.object];
        object.wholes.retain(|&(at, ty, _)| at + ty.bytes() <= place.offset || at >= place.offset + place.size);
        object.bytes[place.offset..][..place.size].iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
    }

    /// A type without plain bytes may only be read back as it was stored.
    pub fn load(&self, place: ByteRange, ty: Type) -> Result<Value, Undefined> {
        let wholes = &self.objects[place.object].wholes;
        if let Some(whole) = wholes.iter().find(|whole| (whole.0, whole.1) == (place.offset, ty)) {
            return Ok(whole.2.clone());
        }
        let lane = |bytes: &[Option<u8>]| {
            let bits = bytes.iter().rev().try_fold(U256::ZERO, |bits, &byte| Some(bits << 8u32 | U256::from(byte?)));
            bits.map_or(Lane::Poison, Lane::Known)
        };
        let lanes = || self.read(place).chunks(ty.element().bytes()).map(lane).collect();
        ty.has_plain_bytes().then(lanes).ok_or(Undefined)
    }

    pub fn store(&mut self, place: ByteRange, ty: Type, value: &Value) {
        let bytes = |lane: &Lane| {
            let bytes = lane.known().filter(|_| ty.has_plain_bytes()).map(U256::to_le_bytes);
            (0..ty.element().bytes()).map(move |at| bytes.map(|bytes| bytes[at]))
        };
        self.write(place, value.iter().flat_map(bytes));
        if !ty.has_plain_bytes() || value.iter().any(|lane| matches!(lane, Lane::Frozen(_))) {
            self.objects[place.object].wholes.push((place.offset, ty, value.clone()));
        }
    }

    /// Up to the last known byte.
    pub fn into_results(mut self) -> Vec<Option<u8>> {
        let mut bytes = self.objects.swap_remove(Global::Results as usize).bytes;
        bytes.truncate(bytes.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        bytes
    }
}

impl ByteRange {
    pub fn overlaps(self, other: ByteRange) -> bool {
        self.object == other.object && self.offset.abs_diff(other.offset) < self.size
    }
}
