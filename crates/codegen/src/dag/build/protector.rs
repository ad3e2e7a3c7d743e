//! The stack protector: a guard value above the locals, set on entry and checked before each return.

use limpid_ir::{AttrKind, Opcode, Scope, Type, TypeKind, Types};

use super::{Builder, Result};
use crate::dag::{Cond, MemFlags, MemRef, Val, Vt};
use crate::mir::FrameObject;

/// Whether `ty` is or holds an array of bytes of at least `size` bytes.
fn has_buffer(types: &Types, ty: Type, size: u64) -> bool {
    match types.kind(ty) {
        TypeKind::Array { element, len } => *element == Type::I8 && *len >= size,
        TypeKind::Struct(structure) => structure.fields.iter().any(|&field| has_buffer(types, field, size)),
        _ => false,
    }
}

/// Whether the function's attributes and locals call for a guard. Under `sspstrong` any `alloca` does.
pub(super) fn is_needed(scope: Scope) -> bool {
    let attrs = scope.attrs().function();
    let is_strong = attrs.has(AttrKind::StackProtectStrong);
    if attrs.has(AttrKind::StackProtectReq) || !is_strong && !attrs.has(AttrKind::StackProtect) {
        return attrs.has(AttrKind::StackProtectReq) && !attrs.has(AttrKind::Naked);
    }
    let size = attrs.string("stack-protector-buffer-size").and_then(|text| str::from_utf8(text).ok()?.parse().ok());
    let size = size.unwrap_or(8);
    scope.function.insts.iter().filter(|data| data.opcode == Opcode::Alloca).any(|data| {
        let count = scope.as_int(scope.function.operands_of(data)[0]);
        is_strong || count.is_none_or(|count| count >= size) || has_buffer(scope.types(), data.source_type, size)
    })
}

impl Builder<'_> {
    fn guard_place(&mut self, slot: u32) -> (Val, MemRef) {
        let mem = MemRef::slot(Vt::PTR, 8, slot);
        (self.dag.frame_index(slot), MemRef { flags: mem.flags | MemFlags::VOLATILE, ..mem })
    }

    pub(super) fn reference_guard(&mut self) -> Val {
        let chain = self.ordered_chain();
        self.lowering.stack_guard(self.dag, chain)
    }

    pub(super) fn set_guard(&mut self) -> Result<()> {
        let slot = self.new_slot(8, 3)?;
        self.machine.frame.guard = Some(FrameObject::from_u32(slot));
        let (reference, (address, mem)) = (self.reference_guard(), self.guard_place(slot));
        self.write(reference, address, mem);
        Ok(())
    }

    /// Ends the machine block with the check, and goes on in a new one.
    pub(super) fn check_guard(&mut self, slot: u32) -> Result<()> {
        let (reference, (address, mem)) = (self.reference_guard(), self.guard_place(slot));
        let guard = self.read(address, mem);
        let is_intact = self.dag.setcc(reference, guard, Cond::Eq);
        let (intact, smashed) = (self.new_block(), self.new_block());
        self.branch(is_intact, [intact, smashed], [1 << 20, 1])?;
        self.start_block(smashed);
        self.call_library("__stack_chk_fail", &[], &[])?;
        self.finish_dag()?;
        self.start_block(intact);
        Ok(())
    }
}
