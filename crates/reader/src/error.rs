//! Why a file could not be read.

use limpid_ir::Invalid;
use std::fmt;

/// A place in textual IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextPosition {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line, or the part of a long one that is near the place, with nothing that a terminal would act on.
    pub excerpt: String,
    /// How many characters of `excerpt` come before the place.
    pub caret: usize,
}

impl TextPosition {
    /// How many bytes of a line are shown on each side of the place.
    const CONTEXT: usize = 80;

    /// The place `offset` bytes into `text`.
    pub fn new(text: &[u8], offset: usize) -> TextPosition {
        let (before, after) = text.split_at(offset.min(text.len()));
        let left = &before[memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
        let right = &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
        let shown = |bytes| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let lead = shown(&left[left.len().saturating_sub(Self::CONTEXT)..]);
        TextPosition {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: String::from_utf8_lossy(left).chars().count() + 1,
            caret: lead.chars().count(),
            excerpt: lead + &shown(&right[..right.len().min(Self::CONTEXT)]),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    place: Option<TextPosition>,
}

/// One pointer wide, so that results on hot paths stay in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Error {
        Error(Box::new(Details { message: message.into(), place: None }))
    }

    /// An error `offset` bytes into the textual IR `text`.
    #[cold]
    pub fn at(text: &[u8], offset: usize, message: impl Into<String>) -> Error {
        Error(Box::new(Details { message: message.into(), place: Some(TextPosition::new(text, offset)) }))
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn place(&self) -> Option<&TextPosition> {
        self.0.place.as_ref()
    }
}

impl From<Invalid> for Error {
    #[cold]
    fn from(invalid: Invalid) -> Error {
        Error::new(invalid.message)
    }
}

/// `LINE:COLUMN: cause` and an excerpt, or the cause alone.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(TextPosition { line, column, excerpt, caret }) => {
                write!(formatter, "{line}:{column}: {}\n{excerpt}\n{:caret$}^", self.message(), "")
            }
            None => formatter.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}
