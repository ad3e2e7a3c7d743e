//! What the machine IR passes ask of a target.

use crate::mc::{InstrTable, Opcode, PhysReg, RegClass, RegSet};

/// A target's register files.
#[derive(Debug)]
pub struct Registers {
    /// For each class, the registers that may be allocated, the preferred first. A class has at most 32, and their
    /// numbers span no more than that.
    pub allocation_order: [&'static [PhysReg]; 2],
    /// For each class, all its registers.
    pub classes: [RegSet; 2],
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
    /// Addresses the locals of a frame that is both over-aligned and of variable size.
    pub base_pointer: PhysReg,
    pub flags: PhysReg,
    /// By register number: the name of the whole register.
    pub names: &'static [&'static str],
}

impl Registers {
    pub fn class_of(&self, register: PhysReg) -> RegClass {
        if self.classes[RegClass::Int.index()].contains(register) { RegClass::Int } else { RegClass::Vector }
    }
}

/// A target, with the features of the function that is being compiled.
pub trait Target {
    fn instructions(&self) -> InstrTable;

    fn registers(&self) -> &'static Registers;

    /// The unconditional jump, whose one operand is a block.
    fn jump_opcode(&self) -> Opcode;
}
