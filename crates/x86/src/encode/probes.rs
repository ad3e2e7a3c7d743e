//! Stack probes, as both tiers make them.

use limpid_mc::PhysReg;
use limpid_mc::code::CodeBuffer;

use super::{Emit, Mem};
use crate::isa::reg::RSP;
use crate::isa::{Cond, op};

/// Moves the stack pointer down to `limit`. With an `interval`, it touches the stack that often, and at the end.
pub fn lower_stack_pointer(buffer: &mut CodeBuffer, limit: PhysReg, interval: Option<u64>) {
    let touch = |buffer: &mut CodeBuffer| buffer.mr(op::TEST32mr, Mem::at(RSP, 0), RSP);
    let Some(interval) = interval else { return buffer.rr(op::MOV64rr, RSP, limit) };
    let again = buffer.here();
    touch(buffer);
    buffer.ri(op::SUB64ri32, RSP, interval as i64);
    buffer.rr(op::CMP64rr, RSP, limit);
    buffer.jcc(Cond::A, again);
    buffer.rr(op::MOV64rr, RSP, limit);
    touch(buffer);
}
