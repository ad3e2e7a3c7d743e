//! Long stretches that repeat a few bytes, as `.fill` and alignment make them. Each is printed as one line.

use super::data::push_numbers;
use super::put;

/// Shorter stretches may be real instructions, whose mnemonics a reader wants.
const MIN_LENGTH: usize = 1024;
/// Covers the largest unit of `.fill`, and the longest instruction that pads.
const MAX_PERIOD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fill {
    period: usize,
    count: usize,
}

impl Fill {
    /// The fill that `bytes` start with. Its pattern is a whole number of `unit`s.
    pub fn at_start_of(bytes: &[u8], unit: usize) -> Option<Self> {
        let start = bytes.first_chunk::<MIN_LENGTH>()?;
        let repeats_after =
            |&period: &usize| start[0] == start[period] && start[period..] == start[..MIN_LENGTH - period];
        let period = (unit..=MAX_PERIOD).step_by(unit).find(repeats_after)?;
        let repeated = bytes.iter().zip(&bytes[period..]).take_while(|(early, late)| early == late).count();
        Some(Self { period, count: 1 + repeated / period })
    }

    pub fn length(self) -> usize {
        self.period * self.count
    }

    /// Prints the line, without its newline. `bytes` are those that it was found in.
    pub fn print(self, bytes: &[u8], out: &mut Vec<u8>) {
        let pattern = &bytes[..self.period];
        // GNU as keeps only the low four bytes of a value of `.fill`.
        if matches!(self.period, 1 | 2 | 4) {
            let value = pattern.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
            put!(*out, "\t.fill\t{}, {}, {value:#x}", self.count, self.period);
        } else {
            put!(*out, "\t.rept\t{};", self.count);
            push_numbers(out, pattern);
            put!(*out, "; .endr");
        }
    }
}
