//! Stack probes, as both tiers make them.

use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;

use super::{Emit, Mem};
use crate::isa::reg::{SP, ZR};
use crate::isa::{Cond, op};

/// A callee may assume that the stack was touched this close above its stack pointer.
pub const MAX_UNPROBED: i64 = 1024;

/// Moves the stack pointer down to `limit`. With an `interval`, it touches the stack that often, and at the end.
pub fn lower_stack_pointer(buffer: &mut CodeBuffer, limit: PhysReg, interval: Option<u64>) {
    let touch = |buffer: &mut CodeBuffer| buffer.access(op::LDRXui, ZR, Mem::at(SP, 0));
    let Some(interval) = interval else { return buffer.mov(SP, limit) };
    let again = buffer.here();
    touch(buffer);
    buffer.add_imm(SP, SP, -(interval as i64));
    buffer.regs(op::CMPXrr_sp, [SP, limit]);
    buffer.branch_if(Cond::Hi, again);
    buffer.mov(SP, limit);
    touch(buffer);
}
