//! Long stretches that repeat a few bytes, as `.fill` and alignment make them. Each is printed as one line.

use super::data::push_numbers;
use super::put;

/// Shorter stretches may be real instructions, whose mnemonics a reader wants.
const MIN_LENGTH: usize = 1024;
/// Covers the largest unit of `.fill`, and the longest instruction that pads.
const MAX_PERIOD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fill<'a> {
    pattern: &'a [u8],
    count: usize,
}

impl<'a> Fill<'a> {
    /// The fill that `bytes` start with. Its pattern is a whole number of `unit`s.
    pub fn at_start_of(bytes: &'a [u8], unit: usize) -> Option<Self> {
        let start = bytes.first_chunk::<MIN_LENGTH>()?;
        let repeats_after =
            |&period: &usize| start[0] == start[period] && start[period..] == start[..MIN_LENGTH - period];
        let pattern = &bytes[..(unit..=MAX_PERIOD).step_by(unit).find(repeats_after)?];
        let repeated = bytes.iter().zip(&bytes[pattern.len()..]).take_while(|(early, late)| early == late).count();
        Some(Self { pattern, count: 1 + repeated / pattern.len() })
    }

    pub fn length(self) -> usize {
        self.pattern.len() * self.count
    }

    /// Prints the line, without its newline.
    pub fn print(self, out: &mut Vec<u8>) {
        // GNU as keeps only the low four bytes of a value of `.fill`.
        if matches!(self.pattern.len(), 1 | 2 | 4) {
            let value = self.pattern.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
            put!(*out, "\t.fill\t{}, {}, {value:#x}", self.count, self.pattern.len());
        } else {
            put!(*out, "\t.rept\t{};", self.count);
            push_numbers(out, self.pattern);
            put!(*out, "; .endr");
        }
    }
}
