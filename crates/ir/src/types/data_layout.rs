//! What a module's `target datalayout` says of alignments, read by LangRef's rules.
//!
//! A front end computes its offsets and sizes by that string, so its types must be laid out by it too, even where
//! today's ABI differs: before LLVM 18, x86-64 aligned `i128` to 8 bytes.

use std::collections::BTreeMap;

use crate::Align;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// By width in bits. Never empty.
    integers: BTreeMap<u64, Align>,
    /// The floats and vectors by width, and the pointers by address space, whose alignment is not their natural one.
    floats: BTreeMap<u64, Align>,
    vectors: BTreeMap<u64, Align>,
    pointers: BTreeMap<u64, Align>,
    /// The least alignment of a structure that is not packed.
    pub(super) aggregate: Align,
    is_foreign: bool,
}

/// The layout of all our targets, for a module that names none.
impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout {
            integers: [1, 8, 16, 32, 64, 128].map(|bits| (bits, natural(bits))).into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            pointers: BTreeMap::new(),
            aggregate: Align::ONE,
            is_foreign: false,
        }
    }
}

fn natural(bits: u64) -> Align {
    Align::from_log2((bits.div_ceil(8).next_power_of_two().trailing_zeros() as u8).min(Align::MAX_LOG2))
}

/// The width of a pointer on all our targets.
pub(super) fn pointer_bits(address_space: u64) -> u64 {
    if matches!(address_space, 270 | 271) { 32 } else { 64 }
}

impl DataLayout {
    /// Parts that are malformed, or say nothing of types, are passed over.
    pub fn parse(text: &[u8]) -> DataLayout {
        let mut layout = DataLayout::default();
        if !text.is_empty() {
            // LangRef's defaults.
            layout.integers.remove(&128);
            layout.integers.insert(64, natural(32));
        }
        for part in String::from_utf8_lossy(text).split('-') {
            layout.apply(part);
        }
        layout
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        self.is_foreign |= part == "E";
        let (letter, rest) = part.split_at_checked(1)?;
        let mut fields = rest.trim_start_matches(|flag: char| flag.is_ascii_alphabetic()).split(':');
        let mut number = || match fields.next()? {
            "" => Some(0),
            digits => digits.parse::<u32>().ok().map(u64::from),
        };
        let key = number()?;
        let bits = if letter == "p" { number()? } else { key };
        self.is_foreign |= letter == "p" && bits != pointer_bits(key);
        let align = Align::from_bytes((number()? / 8).max(1))?;
        let exceptions = match letter {
            "f" => &mut self.floats,
            "v" => &mut self.vectors,
            "p" => &mut self.pointers,
            "i" => return self.integers.insert(bits, align).map(drop),
            "a" => {
                self.aggregate = align;
                return Some(());
            }
            _ => return None,
        };
        if align == natural(bits) { exceptions.remove(&key) } else { exceptions.insert(key, align) }.map(drop)
    }

    /// Whether it is big-endian, or has pointers of another size than our targets'. Types follow neither.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// That of the narrowest listed integer that is at least as wide, or else of the widest.
    pub(super) fn integer(&self, bits: u64) -> Align {
        let listed = self.integers.range(bits..).next().or(self.integers.last_key_value());
        *listed.expect("some integers are listed").1
    }

    pub(super) fn float(&self, bits: u64) -> Align {
        self.floats.get(&bits).copied().unwrap_or(natural(bits))
    }

    pub(super) fn vector(&self, bits: u64) -> Align {
        self.vectors.get(&bits).copied().unwrap_or(natural(bits))
    }

    pub(super) fn pointer(&self, address_space: u64) -> Align {
        self.pointers.get(&address_space).copied().unwrap_or(natural(pointer_bits(address_space)))
    }
}

#[cfg(test)]
mod tests {
    use super::DataLayout;

    #[test]
    fn todays_layouts_are_the_default() {
        let x86 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
        let aarch64 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";
        for text in ["", x86, aarch64] {
            assert_eq!(DataLayout::parse(text.as_bytes()), DataLayout::default());
        }
    }

    #[test]
    fn an_unlisted_integer_is_aligned_as_the_next_wider_or_the_widest() {
        let layout = DataLayout::parse(b"e-i64:64-f80:32");
        assert_eq!([24, 64, 128, 256].map(|bits| layout.integer(bits).bytes()), [4, 8, 8, 8]);
        assert_eq!(layout.float(80).bytes(), 4);
        assert_eq!(DataLayout::parse(b"e").integer(64).bytes(), 4);
    }
}
