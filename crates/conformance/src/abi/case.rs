//! One case of the sweep: functions on two sides, which move values from `@input` to `@output` by way of calls.

use std::fmt::Write;

use super::types::{Leaf, Type};

/// The size of both buffers. `driver.c` has it too.
pub const BUFFER_SIZE: usize = 8192;

/// The bytes of `@input`, the same in every case. No float among them is a NaN or a denormal.
pub fn input() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let is_tame = |byte: &u8| !matches!(byte & 0x7C, 0 | 0x7C);
    std::iter::repeat_with(|| random.u8(..)).filter(is_tame).take(BUFFER_SIZE).collect()
}

pub struct Case {
    pub name: String,
    /// The first side defines `@run$`. A `$` stands for the case's number in its module.
    pub sides: [String; 2],
    /// What `@output` must start with. Each value is at the same offset in both buffers.
    pub expected: Vec<u8>,
    input: &'static [u8],
    temporaries: usize,
}

/// A value of some type, whose leaves are at these offsets.
pub struct Slot {
    pub ty: Type,
    offsets: Vec<usize>,
}

impl Slot {
    pub fn offset(&self) -> usize {
        self.offsets[0]
    }
}

pub fn address(buffer: &str, offset: usize) -> String {
    format!("getelementptr (i8, ptr @{buffer}, i64 {offset})")
}

impl Case {
    pub fn new(name: String) -> Case {
        static INPUT: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(input);
        Case { name, sides: Default::default(), expected: Vec::new(), input: &INPUT, temporaries: 0 }
    }

    pub fn line(&mut self, side: usize, text: impl std::fmt::Display) {
        let _ = writeln!(self.sides[side], "{text}");
    }

    /// Adds an instruction, and gives its name.
    pub fn value(&mut self, side: usize, instruction: impl std::fmt::Display) -> String {
        self.temporaries += 1;
        let name = format!("%t{}", self.temporaries);
        self.line(side, format_args!("  {name} = {instruction}"));
        name
    }

    /// Finds room for a value that is to arrive unchanged.
    pub fn slot(&mut self, ty: &Type) -> Slot {
        let offsets = ty.leaves.iter().map(|leaf| self.expect(leaf, ty.attribute == "signext")).collect();
        Slot { ty: ty.clone(), offsets }
    }

    fn expect(&mut self, leaf: &Leaf, is_signed: bool) -> usize {
        let (start, size) = (self.expected.len(), leaf.stored_size());
        for lane in self.input[start..][..size * leaf.lanes.unwrap_or(1)].chunks(size) {
            let bits = leaf.int_bits().unwrap_or(size * 8);
            let bit =
                |at: usize| (at < bits || is_signed) && lane[at.min(bits - 1) / 8] >> (at.min(bits - 1) % 8) & 1 != 0;
            let byte = |index: usize| (0..8).fold(0, |byte, at| byte | u8::from(bit(index * 8 + at)) << at);
            self.expected.extend((0..size).map(byte));
        }
        start
    }

    /// Reads a value from `@input`. Truncation leaves stray bits above an integer.
    pub fn load(&mut self, side: usize, slot: &Slot) -> String {
        let mut whole = "poison".to_owned();
        for (leaf, &offset) in slot.ty.leaves.iter().zip(&slot.offsets) {
            let (own, stored) = spellings(leaf);
            let mut value =
                self.value(side, format!("load volatile {stored}, ptr {}, align 1", address("input", offset)));
            if own != stored {
                value = self.value(side, format!("trunc {stored} {value} to {own}"));
            }
            whole = match &*leaf.path {
                "" => value,
                path => self.value(side, format!("insertvalue {} {whole}, {own} {value}{path}", slot.ty.text)),
            };
        }
        whole
    }

    /// Writes a value to `@output`, extending integers.
    pub fn store(&mut self, side: usize, slot: &Slot, whole: &str) {
        for (leaf, &offset) in slot.ty.leaves.iter().zip(&slot.offsets) {
            let (own, stored) = spellings(leaf);
            let mut value = match &*leaf.path {
                "" => whole.to_owned(),
                path => self.value(side, format!("extractvalue {} {whole}{path}", slot.ty.text)),
            };
            if own != stored {
                let extend = if slot.ty.attribute == "signext" { "sext" } else { "zext" };
                value = self.value(side, format!("{extend} {own} {value} to {stored}"));
            }
            self.line(side, format!("  store volatile {stored} {value}, ptr {}, align 1", address("output", offset)));
        }
    }
}

/// A leaf's type, and its type in the buffers.
fn spellings(leaf: &Leaf) -> (String, String) {
    let stored = leaf.int_bits().map_or(leaf.scalar.to_owned(), |_| format!("i{}", leaf.stored_size() * 8));
    (leaf.with_scalar(leaf.scalar), leaf.with_scalar(&stored))
}
