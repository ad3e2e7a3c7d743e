//! A store of names and strings.
//!
//! Mangled names are most of the bytes of some modules. If the input outlives everything, they stay where they are.

use crate::Span;

/// A longer input is copied from, so that its length and the copies' always fit a [`Span`].
const MAX_LASTING: usize = 1 << 30;

/// Offsets count through the lasting input, and then on through the copies.
#[derive(Debug, Default)]
pub struct Text {
    lasting: &'static [u8],
    copies: Vec<u8>,
}

impl Text {
    /// A store that does not copy what lies within `input`.
    pub fn over(input: &'static [u8]) -> Text {
        Text { lasting: if input.len() <= MAX_LASTING { input } else { &[] }, copies: Vec::new() }
    }

    pub fn add(&mut self, bytes: &[u8]) -> Span {
        let offset = bytes.as_ptr().addr().wrapping_sub(self.lasting.as_ptr().addr());
        if offset.saturating_add(bytes.len()) <= self.lasting.len() {
            return Span { start: offset as u32, len: bytes.len() as u32 };
        }
        let copy = Span::push(&mut self.copies, bytes);
        Span { start: copy.start + self.lasting.len() as u32, ..copy }
    }

    #[inline]
    pub fn get(&self, span: Span) -> &[u8] {
        match span.start.checked_sub(self.lasting.len() as u32) {
            None => &self.lasting[span.range()],
            Some(start) => &self.copies[Span { start, ..span }.range()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_outside_the_input_is_copied() {
        static INPUT: [u8; 6] = *b"abcdef";
        let mut text = Text::over(&INPUT);
        let pieces: [&[u8]; 5] = [&INPUT[2..], b"xy", &INPUT[6..], &INPUT[..1], b""];
        let spans = pieces.map(|piece| text.add(piece));
        assert_eq!(spans.map(|span| text.get(span)), pieces);
        assert_eq!(text.copies, b"xy");
    }
}
