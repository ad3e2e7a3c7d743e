//! The library's one error type.

use std::fmt;

use limpid_observe::events::fast::SourceLocation;
use limpid_reader::TextPosition;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not valid IR, or is past a stated limit.
    InvalidInput,
    /// The input is valid, but uses something that limpid cannot compile.
    Unsupported,
    /// An option is unknown, or has a value that it cannot take.
    InvalidOption,
    /// A file or another program failed.
    Io,
    /// A bug in limpid.
    Internal,
    /// In the JIT: a symbol is undefined, or is defined twice.
    Link,
}

/// Why a module was not compiled. It prints as the place, the cause and an excerpt.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    place: Option<TextPosition>,
    function: Option<String>,
    instruction: Option<String>,
    /// Where that instruction comes from, according to the debug info.
    origin: Option<SourceLocation>,
    closed_pipe: bool,
    warnings: Vec<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let (file, place, function, instruction, origin, closed_pipe, warnings) = Default::default();
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            file,
            place,
            function,
            instruction,
            origin,
            closed_pipe,
            warnings,
        }))
    }

    pub(crate) fn option(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidOption, message)
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// `action` is what could not be done: "write x.o".
    pub(crate) fn io(action: impl fmt::Display, cause: &std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, format_args!("cannot {action}: {cause}"));
        error.0.closed_pipe = cause.kind() == std::io::ErrorKind::BrokenPipe;
        error
    }

    pub(crate) fn reading(cause: limpid_reader::Error) -> Self {
        let mut error = Self::invalid(cause.message());
        error.0.place = cause.place().cloned();
        error
    }

    pub(crate) fn in_function(mut self, name: &[u8]) -> Self {
        self.0.function = Some(String::from_utf8_lossy(name).into_owned());
        self
    }

    pub(crate) fn at_instruction(mut self, text: String, origin: Option<SourceLocation>) -> Self {
        self.0.instruction = Some(text);
        self.0.origin = origin.filter(|origin| origin.line != 0);
        self
    }

    pub(crate) fn after_warnings(mut self, warnings: Vec<String>) -> Self {
        self.0.warnings = warnings;
        self
    }

    /// Names the file that the error is about, unless one is named already.
    #[cfg(feature = "cli")]
    pub(crate) fn in_file(mut self, name: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| name.to_string());
        self
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.0.closed_pipe
    }

    /// Whether it is about an instruction that has no debug location.
    #[cfg(feature = "cli")]
    pub(crate) fn lacks_source_line(&self) -> bool {
        self.0.instruction.is_some() && self.0.origin.is_none()
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The function that was being compiled.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The warnings that were given before the compilation failed.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The line in textual IR, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line)
    }

    /// The column in textual IR, from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { kind, message, file, place, function, instruction, origin, .. } = &*self.0;
        match (file, place) {
            _ if let Some(SourceLocation { file, line, column }) = origin => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), Some(TextPosition { line, column, .. })) => write!(f, "{file}:{line}:{column}: ")?,
            (None, Some(TextPosition { line, column, .. })) => write!(f, "{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, None) => {}
        }
        if let Some(function) = function {
            write!(f, "in function @{}: ", function.escape_debug())?;
        }
        if *kind == ErrorKind::Internal {
            f.write_str("internal error: ")?;
        }
        f.write_str(message)?;
        if let Some(TextPosition { excerpt, caret, .. }) = place {
            write!(f, "\n{excerpt}\n{:caret$}^", "")?;
        }
        instruction.iter().try_for_each(|text| write!(f, "\n  {text}"))
    }
}

impl std::error::Error for Error {}

impl From<crate::ir::Error> for Error {
    fn from(cause: crate::ir::Error) -> Self {
        let mut error = Self::invalid(cause.message());
        error.0.function = cause.function().map(str::to_owned);
        error.0.instruction = cause.instruction().map(str::to_owned);
        error.0.origin = cause.caller().map(|caller| SourceLocation {
            file: caller.file().to_owned(),
            line: caller.line(),
            column: caller.column(),
        });
        error
    }
}
