//! Where source variables are while a function runs.

/// Where the value that a debug record names is kept. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DbgValueLoc {
    /// The value is the address frame base + offset: an `alloca`.
    Frame(i32),
    /// The value is stored at frame base + offset: a spill slot.
    InFrame(i32),
    /// The value is the address register + offset.
    Address {
        register: u16,
        offset: i32,
    },
    /// The value is stored at register + offset.
    InMemory {
        register: u16,
        offset: i32,
    },
    Register(u16),
    Constant(i64),
}

/// While the program counter is in `start..end`, the value that a debug record names is at `place`.
///
/// This says nothing of where the record itself holds, which the DWARF writer works out. It needs no entry for a
/// constant, and makes no use of one for a record with several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariableLocation {
    /// The record's index among the function's debug records.
    pub record: u32,
    pub start: u32,
    /// `u32::MAX` is the function's end.
    pub end: u32,
    pub place: DbgValueLoc,
}
