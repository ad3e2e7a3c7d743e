//! What a variadic function saves on entry, and what `va_start` writes. A target describes both, and each tier emits
//! them from that.

use limpid_mc::PhysReg;
use smallvec::SmallVec;

/// The value that `va_start` gives one field of a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaListField {
    I32(i32),
    /// The address that is this many bytes into the save area.
    InSaveArea(u32),
    /// The address of the first unnamed argument on the stack.
    StackArguments,
}

/// An argument register that the named arguments leave over.
#[derive(Clone, Copy, Debug)]
pub struct SavedRegister {
    pub register: PhysReg,
    /// In the save area.
    pub offset: u32,
}

#[derive(Clone, Debug, Default)]
pub struct VarArgs {
    /// The save area is aligned to 16 bytes.
    pub save_area_size: u32,
    /// Where the area is among the incoming stack arguments, if it is not a slot of the function's own.
    pub incoming_offset: Option<u32>,
    /// Of these 8 bytes each are saved, and of the vector registers 16.
    pub int_registers: SmallVec<[SavedRegister; 8]>,
    pub vector_registers: SmallVec<[SavedRegister; 8]>,
    /// Each with its offset in the `va_list`.
    pub fields: SmallVec<[(u32, VaListField); 5]>,
}
