//! The call through a thread-local's descriptor, in the exact form that linkers rewrite.

use limpid_mc::code::CodeBuffer;
use limpid_object::RelocKind;

use super::{Emit, Mem, Modifier, Symbol};
use crate::isa::op::{CALL64m, LEA64r};
use crate::isa::reg::RAX;

/// Leaves the variable's offset from the thread pointer in `rax`.
pub fn tls_descriptor_call(buffer: &mut CodeBuffer, variable: Symbol) {
    buffer.rm(LEA64r, RAX, Mem::rip(Symbol { modifier: Modifier::TlsDesc, ..variable }, 0));
    buffer.reloc(buffer.offset(), RelocKind::TlsDescCall, variable.referent, 0);
    buffer.m(CALL64m, Mem::at(RAX, 0));
}
