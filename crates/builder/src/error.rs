//! The builder's one error type.

use std::fmt;
use std::panic::Location;

use limpid_ir::Invalid;

use crate::Caller;

/// Why a function or a module is not valid IR. It prints as the call that is at fault, the cause and the instruction.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    caller: Option<Caller>,
    function: Option<String>,
    instruction: Option<String>,
}

impl Error {
    pub(crate) fn new(cause: Invalid, caller: Option<Caller>) -> Self {
        Self(Box::new(Details { message: cause.message, caller, function: None, instruction: None }))
    }

    pub(crate) fn in_function(mut self, name: &[u8], instruction: Option<String>) -> Self {
        self.0.function = Some(String::from_utf8_lossy(name).into_owned());
        self.0.instruction = instruction;
        self
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The call of the builder, in your own source, that is at fault.
    pub fn caller(&self) -> Option<&'static Location<'static>> {
        self.0.caller
    }

    /// The function that was being built.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The instruction as text, or only its opcode if it could not be made.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, caller, function, instruction } = &*self.0;
        caller.iter().try_for_each(|caller| write!(f, "{caller}: "))?;
        function.iter().try_for_each(|name| write!(f, "in function @{}: ", name.escape_debug()))?;
        f.write_str(message)?;
        instruction.iter().try_for_each(|text| write!(f, "\n  {text}"))
    }
}

impl std::error::Error for Error {}
