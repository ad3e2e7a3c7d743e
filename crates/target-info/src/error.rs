//! Why a function could not be compiled. The driver adds the function's name and prints the instruction.

use std::fmt;

use limpid_ir::Inst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Valid IR that we cannot compile.
    Unsupported,
    /// The input is wrong: invalid IR, or bad inline assembly.
    Invalid,
    /// The input is past a stated limit.
    Limit,
    /// A bug of ours, such as a checker's finding.
    Internal,
}

/// One pointer wide, so that a `Result` is cheap on hot paths.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    inst: Option<Inst>,
}

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, inst: None }))
    }

    /// `construct` is a noun phrase: "the ghccc calling convention".
    pub fn unsupported(construct: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, construct.into())
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    /// `message` names the limit and its value.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message.into())
    }

    /// Names the instruction at fault, in place of any that was named before.
    pub fn at(mut self, inst: Inst) -> Self {
        self.0.inst = Some(inst);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn inst(&self) -> Option<Inst> {
        self.0.inst
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.kind {
            ErrorKind::Unsupported => write!(f, "not supported: {}", self.0.message),
            _ => f.write_str(&self.0.message),
        }
    }
}

impl std::error::Error for Error {}
