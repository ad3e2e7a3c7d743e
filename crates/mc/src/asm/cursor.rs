//! Reading the tokens of one statement. Every method first skips blanks.

use std::borrow::Cow;

use super::{AsmError, quoted};

/// The unread rest of a statement. Copy it to look ahead.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(&'a [u8]);

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Cursor(text)
    }

    pub fn rest(&mut self) -> &'a [u8] {
        self.0 = self.0.trim_ascii_start();
        self.0
    }

    /// The number of unread bytes, blanks included.
    pub(super) fn remaining(&self) -> usize {
        self.0.len()
    }

    pub fn take_rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0).trim_ascii()
    }

    pub fn peek(&mut self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    /// Takes `text` if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        self.rest().strip_prefix(text.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<(), AsmError> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The fault that `what` is not next.
    pub fn expected(&mut self, what: &str) -> AsmError {
        match self.rest() {
            [] => format!("expected {what} at the end"),
            rest => format!("expected {what} at {}", quoted(rest)),
        }
    }

    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let (taken, rest) = rest.split_at(rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len()));
        self.0 = rest;
        taken
    }

    /// A run of letters, digits, `_`, `.` and `$`, which may be empty.
    pub fn word(&mut self) -> &'a [u8] {
        self.take_while(is_name_byte)
    }

    /// Takes the word `keyword`, in either case, if it is next.
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        self.attempt(|ahead| ahead.word().eq_ignore_ascii_case(keyword.as_bytes()).then_some(())).is_some()
    }

    /// Runs `parse`, and takes what it read only if it succeeds.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let result = parse(&mut ahead)?;
        *self = ahead;
        Some(result)
    }

    /// A symbol's name, bare or in quotes.
    pub fn name(&mut self) -> Result<Cow<'a, [u8]>, AsmError> {
        let name = if self.peek() == Some(b'"') { Cow::Owned(self.string()?) } else { Cow::Borrowed(self.word()) };
        if name.is_empty() || name.contains(&0) { Err(self.expected("a name")) } else { Ok(name) }
    }

    pub fn string(&mut self) -> Result<Vec<u8>, AsmError> {
        self.expect("\"")?;
        let mut bytes = Vec::new();
        while self.0.first() != Some(&b'"') {
            bytes.push(self.character().ok_or("a string has no closing quote")?);
        }
        self.0 = &self.0[1..];
        Ok(bytes)
    }

    /// One byte, or one escape sequence. Blanks count.
    pub(super) fn character(&mut self) -> Option<u8> {
        let first = *self.0.split_off_first()?;
        if first != b'\\' {
            return Some(first);
        }
        let (radix, most) = match self.0.first()? {
            b'0'..=b'7' => (8, 3),
            b'x' | b'X' => self.0.split_off_first().map(|_| (16, usize::MAX))?,
            _ => {
                let letter = *self.0.split_off_first()?;
                return Some(b"btnvfr".iter().position(|&known| known == letter).map_or(letter, |at| 8 + at as u8));
            }
        };
        let digits = self.0.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, (value * radix + digit) & 0xFF));
        self.0 = &self.0[count..];
        Some(value as u8)
    }
}
