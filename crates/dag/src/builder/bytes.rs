//! Copying and filling memory: short runs inline, the rest by the C library.

use limpid_lowering::libcalls::Libcall;
use limpid_ir::{AttrKind, Call, Intrinsic};
use smallvec::SmallVec;

use super::{Builder, Result};
use crate::{MemFlags, MemRef, Op, Val, Vt};

/// The most accesses that replace a call of `memcpy` or `memmove`; a fill may have twice as many.
const MAX_PIECES: u64 = 8;

pub(super) type Pieces = SmallVec<[(Vt, u64); 16]>;

/// Types and offsets that cover `size` bytes. With `may_overlap`, the last piece goes back over the one before.
pub(super) fn pieces(size: u64, widest: Vt, may_overlap: bool) -> Pieces {
    let of_size = |bytes: u64| {
        if bytes > 8 { widest.vector(bytes as u32 / widest.element().bytes()) } else { Vt::int(bytes as u32 * 8) }
    };
    let (mut pieces, mut done) = (Pieces::new(), 0);
    while done < size {
        let rest = size - done;
        let mut bytes = (1 << rest.ilog2()).min(widest.bytes().into());
        if may_overlap && done != 0 && rest < widest.bytes().into() {
            bytes = rest.next_power_of_two();
        }
        pieces.push((of_size(bytes), done.min(size - bytes)));
        done += bytes;
    }
    pieces
}

impl Builder<'_> {
    /// The widest type for copying or filling places that are aligned to `align` bytes.
    fn widest_piece(&self, align: u32) -> Vt {
        let widest = self.lowering.widest_memory_type();
        if self.lowering.allows_access(&MemRef::new(widest, align)) { widest } else { Vt::int(align * 8) }
    }

    fn pieces_of(&self, size: u64, align: u32, flags: MemFlags) -> Pieces {
        let may_overlap = !flags.contains(MemFlags::VOLATILE) && !self.lowering.has_strict_alignment();
        pieces(size, self.widest_piece(align), may_overlap)
    }

    fn inline_limit(&self, align: u32) -> u64 {
        let pieces =
            if self.scope.attrs().function().has(AttrKind::OptimizeForSize) { MAX_PIECES / 2 } else { MAX_PIECES };
        pieces * u64::from(self.widest_piece(align).bytes())
    }

    /// Copies between places that are the same or do not overlap.
    pub(super) fn copy_bytes(&mut self, to: (Val, MemRef), from: (Val, MemRef), size: u64) -> Result<()> {
        if size <= self.inline_limit(to.1.align.min(from.1.align)) {
            self.copy_inline(to, from, size, false);
            return Ok(());
        }
        let size = self.dag.constant(Vt::I64, size);
        self.call_library(Libcall::Memcpy, &[to.0, from.0, size], &[]).map(drop)
    }

    pub(super) fn clear_bytes(&mut self, to: (Val, MemRef), size: u64) -> Result<()> {
        let zero = self.dag.zero(Vt::I32);
        if size <= 2 * self.inline_limit(to.1.align) {
            self.fill_inline(to, zero, size);
            return Ok(());
        }
        let size = self.dag.constant(Vt::I64, size);
        self.call_library(Libcall::Memset, &[to.0, zero, size], &[]).map(drop)
    }

    fn copy_inline(&mut self, to: (Val, MemRef), from: (Val, MemRef), size: u64, places_overlap: bool) {
        let pieces = self.pieces_of(size, to.1.align.min(from.1.align), to.1.flags | from.1.flags);
        let batch = if places_overlap { pieces.len().max(1) } else { 2 };
        for batch in pieces.chunks(batch) {
            let read = |&(vt, offset): &(Vt, u64)| {
                let address = self.add_offset(from.0, offset as i64);
                self.constant_at(address, vt).unwrap_or_else(|| self.read(address, from.1.part(vt, offset)))
            };
            let values: SmallVec<[Val; 8]> = batch.iter().map(read).collect();
            for (&(vt, offset), value) in batch.iter().zip(values) {
                let address = self.add_offset(to.0, offset as i64);
                self.write(value, address, to.1.part(vt, offset));
            }
        }
    }

    /// The integer at an address, if that is within a constant array of bytes.
    pub(super) fn constant_at(&mut self, address: Val, vt: Vt) -> Option<Val> {
        let node = &self.dag[address];
        if node.op != Op::GLOBAL_ADDRESS || !vt.is_small_int() || !self.optimize {
            return None;
        }
        let global = &self.scope.module[limpid_ir::GlobalId(node.aux)];
        let is_final = global.linkage.is_local()
            && global.as_variable().is_some_and(|it| it.is_constant && !it.externally_initialized);
        let limpid_ir::Constant::Data(bytes) = self.scope.constant(global.as_variable()?.initializer?) else {
            return None;
        };
        let bytes = bytes.get(usize::try_from(node.data).ok()?..)?.get(..vt.bytes() as usize).filter(|_| is_final)?;
        Some(self.constant_from_bytes(vt, bytes))
    }

    fn fill_inline(&mut self, to: (Val, MemRef), byte: Val, size: u64) {
        const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
        let byte = self.dag.zext_or_trunc(byte, Vt::I8);
        let word = self.dag.zext_or_trunc(byte, Vt::I64);
        let word = self.dag.binary_imm(Op::MUL, word, EVERY_BYTE);
        for (vt, offset) in self.pieces_of(size, to.1.align, to.1.flags) {
            let value = match vt {
                Vt::I8 => byte,
                _ if vt.is_vector() => {
                    let words = self.dag.splat(Vt::I64.vector(vt.bytes() / 8), word);
                    self.dag.bitcast(words, vt)
                }
                _ => self.dag.zext_or_trunc(word, vt),
            };
            let address = self.add_offset(to.0, offset as i64);
            self.write(value, address, to.1.part(vt, offset));
        }
    }

    /// `llvm.memcpy`, `llvm.memmove`, `llvm.memset` and their inline forms.
    pub(super) fn memory_intrinsic(&mut self, call: Call, intrinsic: Intrinsic) -> Result<()> {
        let &[destination, source, length, volatile] = call.args() else { return Err(super::intrinsics::bad_call()) };
        let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
        let mut place = |index, pointer| -> Result<_> {
            let align = call.param_with(index, AttrKind::Alignment).and_then(|set| set.align());
            let (address, mut mem) = self.place(pointer, align.map_or(1, |align| align.bytes()))?;
            if self.scope.as_int(volatile) == Some(1) {
                mem.flags = (mem.flags | MemFlags::VOLATILE) - MemFlags::INVARIANT;
            }
            Ok((address, mem))
        };
        let to = place(0, destination)?;
        let from = if is_fill { (self.value(source)?, MemRef::new(Vt::I8, 1)) } else { place(1, source)? };
        let is_segmented = to.1.address_space >= 256 || from.1.address_space >= 256;
        let must_inline = is_segmented || matches!(intrinsic, Intrinsic::MemcpyInline | Intrinsic::MemsetInline);
        let align = if is_fill { to.1.align } else { to.1.align.min(from.1.align) };
        let limit = if must_inline { 1 << 20 } else { self.inline_limit(align) << u32::from(is_fill) };
        match self.scope.as_int(length).filter(|&size| size <= limit) {
            Some(size) if is_fill => self.fill_inline(to, from.0, size),
            Some(size) => self.copy_inline(to, from, size, intrinsic == Intrinsic::Memmove),
            None if must_inline => {
                return Err(limpid_target::Error::unsupported(
                    "a copy or fill of variable or huge size that cannot be a call",
                ));
            }
            None => {
                let length = self.value(length)?;
                let length = self.dag.zext_or_trunc(length, Vt::I64);
                let (name, second) = match intrinsic {
                    Intrinsic::Memset => (Libcall::Memset, self.dag.zext_or_trunc(from.0, Vt::I32)),
                    Intrinsic::Memmove => (Libcall::Memmove, from.0),
                    _ => (Libcall::Memcpy, from.0),
                };
                self.call_library_as(call.inst, name, &[to.0, second, length])?;
            }
        }
        Ok(())
    }
}
