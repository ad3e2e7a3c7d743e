//! Copying and filling memory: short runs inline, the rest by the C library.

use limpid_ir::{AttrKind, Call, Constant, GlobalId, Intrinsic};
use limpid_lowering::libcalls::Libcall;
use limpid_target::Error;
use smallvec::SmallVec;

use super::calls::libcalls;
use super::intrinsics::bad_call;
use super::{Builder, MemOperand, Result, constants, memory};
use crate::{MemFlags, MemRef, Op, Val, Vt};

/// The most accesses that replace a call of `memcpy` or `memmove`; a fill may have twice as many.
const MAX_PIECES: u64 = 8;

pub type Pieces = SmallVec<[(Vt, u64); 16]>;

/// Types and offsets that cover `size` bytes. With `may_overlap`, the last piece goes back over the one before.
pub fn pieces(size: u64, widest: Vt, may_overlap: bool) -> Pieces {
    let of_size = |bytes: u64| {
        if bytes > 8 { widest.vector(bytes as u32 / widest.element().bytes()) } else { Vt::int(bytes as u32 * 8) }
    };
    let mut pieces = Pieces::new();
    let mut done = 0;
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

/// The widest type for copying or filling memory that is aligned to `align` bytes.
fn widest_piece(cx: &Builder, align: u32) -> Vt {
    let widest = cx.lowering.widest_memory_type();
    if cx.lowering.allows_access(&MemRef::new(widest, align)) { widest } else { Vt::int(align * 8) }
}

fn pieces_of(cx: &Builder, size: u64, align: u32, flags: MemFlags) -> Pieces {
    let may_overlap = !flags.contains(MemFlags::VOLATILE) && !cx.lowering.has_strict_alignment();
    pieces(size, widest_piece(cx, align), may_overlap)
}

fn inline_limit(cx: &Builder, align: u32) -> u64 {
    let pieces = if cx.scope.attrs().function().has(AttrKind::OptimizeForSize) { MAX_PIECES / 2 } else { MAX_PIECES };
    pieces * u64::from(widest_piece(cx, align).bytes())
}

/// Copies between ranges that are the same or do not overlap.
pub fn copy_bytes(cx: &mut Builder, to: MemOperand, from: MemOperand, size: u64) -> Result<()> {
    if size <= inline_limit(cx, to.1.align.min(from.1.align)) {
        copy_inline(cx, to, from, size, false);
        return Ok(());
    }
    let size = cx.dag.constant(Vt::I64, size);
    libcalls::call(cx, Libcall::Memcpy, &[to.0, from.0, size], &[]).map(drop)
}

pub fn clear_bytes(cx: &mut Builder, to: MemOperand, size: u64) -> Result<()> {
    let zero = cx.dag.zero(Vt::I32);
    if size <= 2 * inline_limit(cx, to.1.align) {
        fill_inline(cx, to, zero, size);
        return Ok(());
    }
    let size = cx.dag.constant(Vt::I64, size);
    libcalls::call(cx, Libcall::Memset, &[to.0, zero, size], &[]).map(drop)
}

fn copy_inline(cx: &mut Builder, to: MemOperand, from: MemOperand, size: u64, may_overlap: bool) {
    let pieces = pieces_of(cx, size, to.1.align.min(from.1.align), to.1.flags | from.1.flags);
    let batch = if may_overlap { pieces.len().max(1) } else { 2 };
    for batch in pieces.chunks(batch) {
        let read = |&(vt, offset): &(Vt, u64)| {
            let address = cx.add_offset(from.0, offset as i64);
            constant_at(cx, address, vt).unwrap_or_else(|| cx.read(address, from.1.part(vt, offset)))
        };
        let values: SmallVec<[Val; 8]> = batch.iter().map(read).collect();
        for (&(vt, offset), value) in batch.iter().zip(values) {
            let address = cx.add_offset(to.0, offset as i64);
            cx.write(value, address, to.1.part(vt, offset));
        }
    }
}

/// The integer at an address, if that is within a constant array of bytes.
pub fn constant_at(cx: &mut Builder, address: Val, vt: Vt) -> Option<Val> {
    let node = &cx.dag[address];
    if node.op != Op::GLOBAL_ADDRESS || !vt.is_small_int() || !cx.optimize {
        return None;
    }
    let global = &cx.scope.module[GlobalId(node.aux)];
    let is_final = global.linkage.is_local()
        && global.as_variable().is_some_and(|it| it.is_constant && !it.externally_initialized);
    let Constant::Data(bytes) = cx.scope.constant(global.as_variable()?.initializer?) else {
        return None;
    };
    let bytes = bytes.get(usize::try_from(node.data).ok()?..)?.get(..vt.bytes() as usize).filter(|_| is_final)?;
    Some(constants::from_bytes(cx, vt, bytes))
}

fn fill_inline(cx: &mut Builder, to: MemOperand, byte: Val, size: u64) {
    const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
    let byte = cx.dag.zext_or_trunc(byte, Vt::I8);
    let word = cx.dag.zext_or_trunc(byte, Vt::I64);
    let word = cx.dag.binary_imm(Op::MUL, word, EVERY_BYTE);
    for (vt, offset) in pieces_of(cx, size, to.1.align, to.1.flags) {
        let value = match vt {
            Vt::I8 => byte,
            _ if vt.is_vector() => {
                let words = cx.dag.splat(Vt::I64.vector(vt.bytes() / 8), word);
                cx.dag.bitcast(words, vt)
            }
            _ => cx.dag.zext_or_trunc(word, vt),
        };
        let address = cx.add_offset(to.0, offset as i64);
        cx.write(value, address, to.1.part(vt, offset));
    }
}

/// `llvm.memcpy`, `llvm.memmove`, `llvm.memset` and their inline forms.
pub fn memory_intrinsic(cx: &mut Builder, call: Call, intrinsic: Intrinsic) -> Result<()> {
    let &[destination, source, length, volatile] = call.args() else { return Err(bad_call()) };
    let is_fill = matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline);
    let mut operand = |index, pointer| -> Result<_> {
        let align = call.param_with(index, AttrKind::Alignment).and_then(|set| set.align());
        let (address, mut mem) = memory::mem_operand(cx, pointer, align.map_or(1, |align| align.bytes()))?;
        if cx.scope.as_int(volatile) == Some(1) {
            mem.flags = (mem.flags | MemFlags::VOLATILE) - MemFlags::INVARIANT;
        }
        Ok((address, mem))
    };
    let to = operand(0, destination)?;
    let from = if is_fill { (cx.value(source)?, MemRef::new(Vt::I8, 1)) } else { operand(1, source)? };
    let is_segmented = to.1.address_space >= 256 || from.1.address_space >= 256;
    let must_inline = is_segmented || matches!(intrinsic, Intrinsic::MemcpyInline | Intrinsic::MemsetInline);
    let align = if is_fill { to.1.align } else { to.1.align.min(from.1.align) };
    let limit = if must_inline { 1 << 20 } else { inline_limit(cx, align) << u32::from(is_fill) };
    match cx.scope.as_int(length).filter(|&size| size <= limit) {
        Some(size) if is_fill => fill_inline(cx, to, from.0, size),
        Some(size) => copy_inline(cx, to, from, size, intrinsic == Intrinsic::Memmove),
        None if must_inline => {
            return Err(Error::unsupported("a copy or fill of variable or huge size that cannot be a call"));
        }
        None => {
            let length = cx.value(length)?;
            let length = cx.dag.zext_or_trunc(length, Vt::I64);
            let (name, second) = match intrinsic {
                Intrinsic::Memset => (Libcall::Memset, cx.dag.zext_or_trunc(from.0, Vt::I32)),
                Intrinsic::Memmove => (Libcall::Memmove, from.0),
                _ => (Libcall::Memcpy, from.0),
            };
            libcalls::call_as(cx, call.inst, name, &[to.0, second, length])?;
        }
    }
    Ok(())
}
