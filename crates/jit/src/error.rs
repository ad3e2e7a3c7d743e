//! Why something could not be added, found or linked.

use std::fmt;
use std::sync::Arc;

use crate::{Name, THREAD_LOCAL_PREFIX};

/// An error lists at most this many names.
const MAX_LISTED: usize = 20;

#[derive(Clone, Debug)]
pub enum Error {
    Unresolved(Vec<Name>),
    Duplicate(Name),
    /// The image needs what only a static linker gives, or a field cannot reach its symbol.
    Unsupported(String),
    /// What could not be done, and the system's reason.
    System(String),
    /// From a [`Materializer`](crate::Materializer) or a [`Generator`](crate::Generator).
    Client(Arc<dyn std::error::Error + Send + Sync>),
}

/// A name as the IR has it.
pub(crate) fn shown(name: &[u8]) -> impl fmt::Display {
    String::from_utf8_lossy(name.strip_prefix(THREAD_LOCAL_PREFIX).unwrap_or(name))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Unresolved(names) => {
                let listed: Vec<_> = names.iter().take(MAX_LISTED).map(|name| format!("'{}'", shown(name))).collect();
                let plural = if names.len() == 1 { "" } else { "s" };
                write!(f, "undefined symbol{plural} {}", listed.join(", "))?;
                match names.len() - listed.len() {
                    0 => Ok(()),
                    more => write!(f, " and {more} more"),
                }
            }
            Error::Duplicate(name) => write!(f, "the symbol '{}' is already defined", shown(name)),
            Error::Unsupported(message) | Error::System(message) => f.write_str(message),
            Error::Client(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
