//! How x86 branches, distances and padding are written once the layout is known.

use limpid_mc::code::{BranchKind, CodeBuffer, Field, Label, Padding};

pub(super) static JUMP: BranchKind =
    BranchKind { short_size: 2, long_size: 5, short_reach: (-126, 129), write: write_branch };
/// Its code is the condition.
pub(super) static CONDITIONAL: BranchKind =
    BranchKind { short_size: 2, long_size: 6, short_reach: (-126, 129), write: write_branch };
/// The code of an unconditional jump.
pub(super) const ALWAYS: u32 = 16;

fn write_branch(code: u32, distance: i64, out: &mut [u8]) -> bool {
    let distance = distance - out.len() as i64;
    match out {
        [opcode, field] => {
            *opcode = if code == ALWAYS { 0xEB } else { 0x70 | code as u8 };
            write_signed::<1>(std::slice::from_mut(field), distance)
        }
        [opcode, field @ ..] if code == ALWAYS => {
            *opcode = 0xE9;
            write_signed::<4>(field, distance)
        }
        _ => {
            out[..2].copy_from_slice(&[0x0F, 0x80 | code as u8]);
            write_signed::<4>(&mut out[2..], distance)
        }
    }
}

pub(super) static REL8: Field = Field { write: write_signed::<1> };
pub(super) static REL32: Field = Field { write: write_signed::<4> };

fn write_signed<const SIZE: usize>(bytes: &mut [u8], value: i64) -> bool {
    bytes[..SIZE].copy_from_slice(&value.to_le_bytes()[..SIZE]);
    matches!(value >> (SIZE * 8 - 1), 0 | -1)
}

/// For `CodeBuffer::align`.
pub const PADDING: Padding = Padding::Code(fill_with_nops);

/// Fills `out` with as few no-operation instructions as every processor decodes quickly.
pub fn fill_with_nops(out: &mut [u8]) {
    const NOPS: [&[u8]; 10] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0F, 0x1F, 0x00],
        &[0x0F, 0x1F, 0x40, 0x00],
        &[0x0F, 0x1F, 0x44, 0x00, 0x00],
        &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
        &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x2E, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    for chunk in out.chunks_mut(NOPS.len()) {
        chunk.copy_from_slice(NOPS[chunk.len() - 1]);
    }
}

/// A jump to `label + offset` that keeps its size.
pub(crate) fn fixed_jump(buffer: &mut CodeBuffer, cond: Option<u8>, label: Label, offset: i64, is_long: bool) {
    let (kind, code) = cond.map_or((&JUMP, ALWAYS), |cond| (&CONDITIONAL, cond.into()));
    let (size, field, width) = if is_long { (kind.long_size, &REL32, 4) } else { (kind.short_size, &REL8, 1) };
    write_branch(code, 0, buffer.extend(size.into()));
    buffer.fixup(buffer.offset() - width, field, label, offset.wrapping_sub(width.into()));
}
