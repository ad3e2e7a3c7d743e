//! Splits textual IR into tokens.
//!
//! A token borrows the input and nothing is allocated. Keywords are not told apart here: the parser matches a word's
//! bytes where it expects one. Any bytes give tokens, ending in `End`; what fits no rule is an `Invalid` token.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    End,
    Invalid,
    /// A keyword, type name or other bare word.
    Word,
    /// `name:` or `"name":`, as a block's label or a field's name.
    Label,
    /// `12:`
    LabelId,
    /// `%name`
    Local,
    /// `%12`
    LocalId,
    /// `@name`
    Global,
    /// `@12`
    GlobalId,
    /// `$name`
    Comdat,
    /// `!name`
    MetaName,
    /// `!12`
    MetaId,
    /// `#12`
    AttributeGroup,
    /// `#dbg_value`
    Record,
    /// `^12`
    SummaryId,
    String,
    /// Decimal digits, maybe after a minus sign.
    Int,
    /// Any other literal that starts with a digit or a sign.
    Float,
    Ellipsis,
    /// One of `= , * [ ] { } < > ( ) ! | :`.
    Punct(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// The token without its sigil, quotes or colon. Escapes are not decoded.
    pub text: &'a [u8],
    /// Where the token starts in the input.
    pub offset: usize,
    /// The value of a numbered name, or the magnitude of an `Int`. It is `u64::MAX` past 19 digits.
    pub number: u64,
}

impl<'a> Token<'a> {
    /// The text of a `Word`, and otherwise nothing.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.kind == Kind::Word { self.text } else { &[] }
    }

    /// The bytes that a name or string stands for.
    #[inline]
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if self.text.contains(&b'\\') { Cow::Owned(unescape(self.text)) } else { Cow::Borrowed(self.text) }
    }
}

/// Decodes `\\` and `\XX`. Any other backslash stands for itself.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let hex = |digit: u8| char::from(digit).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, rest) = match (first, rest) {
            (b'\\', [b'\\', rest @ ..]) => (b'\\', rest),
            (b'\\', [high, low, after @ ..]) => match (hex(*high), hex(*low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, after),
                _ => (b'\\', rest),
            },
            _ => (*first, rest),
        };
        bytes.push(byte);
        text = rest;
    }
    bytes
}

const SPACE: u8 = 1;
/// May be part of a keyword.
const WORD: u8 = 2;
/// May be part of an unquoted name or label.
const NAME: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    input: &'a [u8],
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(input: &'a [u8], position: usize) -> Self {
        Self { input, position }
    }

    /// The offset just past the last token.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether the next token is `!name`.
    #[inline]
    pub fn is_before_metadata_name(&self) -> bool {
        matches!(self.byte(self.skip(self.position, SPACE)), b'!' | b';' | b'/')
            && self.clone().next_token().kind == Kind::MetaName
    }

    /// The byte at `offset`, or 0 past the end.
    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.input.get(offset).copied().unwrap_or(0)
    }

    /// The first offset from `offset` on whose byte is not of `class`.
    #[inline]
    fn skip(&self, mut offset: usize, class: u8) -> usize {
        while self.input.get(offset).is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0) {
            offset += 1;
        }
        offset
    }

    /// Reads decimal digits, and returns their value and their end.
    #[inline]
    pub fn digits(&self, start: usize) -> (u64, usize) {
        let (mut value, mut end) = (0u64, start);
        while let digit @ 0..=9 = self.byte(end).wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit));
            end += 1;
        }
        (if end - start > 19 { u64::MAX } else { value }, end)
    }

    /// Makes the token that covers `offset..end` and whose text is `text`.
    #[inline]
    fn token(&mut self, kind: Kind, offset: usize, text: std::ops::Range<usize>, end: usize) -> Token<'a> {
        self.position = end;
        Token { kind, text: &self.input[text], offset, number: 0 }
    }

    #[inline]
    pub fn next_token(&mut self) -> Token<'a> {
        loop {
            let start = self.skip(self.position, SPACE);
            let Some(&first) = self.input.get(start) else {
                let end = self.input.len();
                return self.token(Kind::End, end, end..end, end);
            };
            return match first {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
                b'%' => self.name(start, Kind::Local, Kind::LocalId),
                b'=' | b',' | b'*' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'(' | b')' | b'|' | b':' => {
                    self.token(Kind::Punct(first), start, start..start + 1, start + 1)
                }
                b'0'..=b'9' | b'-' | b'+' => self.number(start),
                b'@' => self.name(start, Kind::Global, Kind::GlobalId),
                b'!' => self.metadata(start),
                b';' | b'/' => match comment_end(self.input, start) {
                    Some(end) => {
                        self.position = end;
                        continue;
                    }
                    None => self.invalid(start),
                },
                _ => self.rare(start),
            };
        }
    }

    fn rare(&mut self, start: usize) -> Token<'a> {
        match self.input[start] {
            b'"' => {
                let mut token = self.quoted(start, start, Kind::String);
                if token.kind == Kind::String && self.byte(self.position) == b':' {
                    self.position += 1;
                    token.kind = Kind::Label;
                }
                token
            }
            b'#' => self.name(start, Kind::Record, Kind::AttributeGroup),
            b'^' => self.name(start, Kind::Invalid, Kind::SummaryId),
            first @ (b'$' | b'.') => match self.label(start, start) {
                Some(label) => label,
                None if first == b'$' => self.name(start, Kind::Comdat, Kind::Invalid),
                None if self.input[start..].starts_with(b"...") => {
                    self.token(Kind::Ellipsis, start, start..start + 3, start + 3)
                }
                None => self.invalid(start),
            },
            _ => self.invalid(start),
        }
    }

    fn invalid(&mut self, start: usize) -> Token<'a> {
        self.token(Kind::Invalid, start, start..start + 1, start + 1)
    }

    /// The label that starts at `start`, if there is one. The bytes before `known` are already known to fit.
    #[inline]
    fn label(&mut self, start: usize, known: usize) -> Option<Token<'a>> {
        let end = self.skip(known, NAME);
        (self.byte(end) == b':').then(|| self.token(Kind::Label, start, start..end, end + 1))
    }

    #[inline]
    fn word(&mut self, start: usize) -> Token<'a> {
        let end = self.skip(start + 1, WORD);
        if self.byte(end) != b' '
            && let Some(label) = self.label(start, end)
        {
            return label;
        }
        self.token(Kind::Word, start, start..end, end)
    }

    /// The token that starts with the `%` that is next.
    #[inline(always)]
    pub fn local(&mut self) -> Token<'a> {
        self.name(self.position, Kind::Local, Kind::LocalId)
    }

    /// The end of an unquoted name. Those of C++ and Rust are long, so sixteen bytes are tested at a time.
    fn name_end(&self, mut offset: usize) -> usize {
        let is_name = |b: u8| {
            let is_letter = (b | 32).wrapping_sub(b'a') < 26;
            is_letter | (b.wrapping_sub(b'0') < 10) | (b.wrapping_sub(b'-') < 2) | (b == b'_') | (b == b'$')
        };
        while let Some(chunk) = self.input[offset..].first_chunk::<16>() {
            let mut marks = *chunk;
            for mark in &mut marks {
                *mark = u8::from(!is_name(*mark)).wrapping_neg();
            }
            match u128::from_le_bytes(marks) {
                0 => offset += 16,
                marks => return offset + marks.trailing_zeros() as usize / 8,
            }
        }
        self.skip(offset, NAME)
    }

    /// A name or number after a sigil.
    #[inline(always)]
    fn name(&mut self, start: usize, named: Kind, numbered: Kind) -> Token<'a> {
        match self.byte(start + 1) {
            b'0'..=b'9' => {
                let (number, end) = self.digits(start + 1);
                Token { number, ..self.token(numbered, start, start + 1..end, end) }
            }
            b'"' => self.quoted(start, start + 1, named),
            _ => match self.name_end(start + 1) {
                end if end == start + 1 => self.invalid(start),
                end => self.token(named, start, start + 1..end, end),
            },
        }
    }

    fn quoted(&mut self, start: usize, quote: usize, kind: Kind) -> Token<'a> {
        match memchr(b'"', &self.input[quote + 1..]) {
            Some(len) => self.token(kind, start, quote + 1..quote + 1 + len, quote + len + 2),
            None => self.invalid(quote),
        }
    }

    #[inline]
    fn metadata(&mut self, start: usize) -> Token<'a> {
        if self.byte(start + 1).is_ascii_digit() {
            return self.name(start, Kind::MetaName, Kind::MetaId);
        }
        let mut end = self.skip(start + 1, NAME);
        while self.byte(end) == b'\\' {
            end = self.skip(end + 1, NAME);
        }
        if end == start + 1 {
            return self.token(Kind::Punct(b'!'), start, start..end, end);
        }
        self.token(Kind::MetaName, start, start + 1..end, end)
    }

    #[inline]
    fn number(&mut self, start: usize) -> Token<'a> {
        let first = self.input[start];
        let digits = start + usize::from(!first.is_ascii_digit());
        let (number, end) = self.digits(digits);
        let next = self.byte(end);
        if next == b':' && digits == start {
            return Token { number, ..self.token(Kind::LabelId, start, start..end, end + 1) };
        }
        if let Some(label) = self.label(start, end).filter(|_| first != b'+') {
            return label;
        }
        let is_hex = next == b'x' && self.input[digits..end] == *b"0";
        if end > digits && first != b'+' && next != b'.' && !is_hex {
            return Token { number, ..self.token(Kind::Int, start, start..end, end) };
        }
        self.float(start, end)
    }

    /// The rest of `1.5e+3`, `0xK4000…`, `-0x1.8p-2`, `+inf` or `-nan`. The parser checks the form.
    fn float(&mut self, start: usize, mut end: usize) -> Token<'a> {
        let mut has_point = false;
        loop {
            end = self.skip(end, WORD);
            match self.byte(end) {
                b'.' if !has_point => has_point = true,
                b'+' | b'-' if has_point && matches!(self.byte(end - 1), b'e' | b'E' | b'p' | b'P') => {}
                _ => return self.token(Kind::Float, start, start..end, end),
            }
            end += 1;
        }
    }
}

/// The end of the `;` or `/* */` comment that starts at `start`, if one does and it ends.
pub(super) fn comment_end(input: &[u8], start: usize) -> Option<usize> {
    match &input[start..] {
        [b';', rest @ ..] => Some(memchr2(b'\n', b'\r', rest).map_or(input.len(), |len| start + 1 + len)),
        [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|len| start + len + 4),
        _ => None,
    }
}
