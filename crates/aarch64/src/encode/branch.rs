//! How branches, distances and padding are written once the layout is known.

use limpid_mc::code::{BranchKind, CodeBuffer, Field, Padding};

use super::FixupKind;
use crate::isa::{self, Row, op};

/// The code of these is the instruction. The long form is its inverse, which skips a `b`.
pub(super) static CONDITIONAL: BranchKind = conditional::<19>();
pub(super) static BIT_TEST: BranchKind = conditional::<14>();

const fn conditional<const BITS: u8>() -> BranchKind {
    BranchKind {
        short_size: 4,
        long_size: 8,
        short_reach: (-(2 << BITS), (2 << BITS) - 4),
        write: write_branch::<BITS>,
    }
}

fn write_branch<const BITS: u8>(word: u32, distance: i64, out: &mut [u8]) -> bool {
    if out.len() == 4 {
        out.copy_from_slice(&word.to_le_bytes());
        return write_distance::<5, BITS>(out, distance);
    }
    let inverse = word ^ if word >> 24 == 0x54 { 1 } else { 1 << 24 };
    out[..4].copy_from_slice(&(inverse | 2 << 5).to_le_bytes());
    out[4..].copy_from_slice(&Row::of(op::B).bits.to_le_bytes());
    write_distance::<0, 26>(&mut out[4..], distance - 4)
}

fn write_distance<const AT: u8, const BITS: u8>(bytes: &mut [u8], distance: i64) -> bool {
    insert(bytes, isa::Field([(AT, BITS), (0, 0), (0, 0)]), distance >> 2) && distance & 3 == 0
}

fn insert(bytes: &mut [u8], field: isa::Field, value: i64) -> bool {
    let word = bytes.first_chunk_mut().expect("a whole instruction");
    *word = (u32::from_le_bytes(*word) | field.scatter(value as u32)).to_le_bytes();
    matches!(value >> (field.width() - 1), 0 | -1)
}

/// The field that holds a label's distance, for the places that have one.
#[inline]
pub(super) fn distance_field(fixup: FixupKind) -> Option<&'static Field> {
    match fixup {
        FixupKind::Call | FixupKind::Jump => Some(&Field { write: write_distance::<0, 26> }),
        FixupKind::Literal | FixupKind::Branch19 => Some(&Field { write: write_distance::<5, 19> }),
        FixupKind::Branch14 => Some(&Field { write: write_distance::<5, 14> }),
        FixupKind::Adr => {
            Some(&Field { write: |bytes, distance| insert(bytes, isa::Field([(5, 19), (29, 2), (0, 0)]), distance) })
        }
        _ => None,
    }
}

/// Lengthens the conditional branches that do not reach, which only a large function can have. Call it before `finish`.
pub fn reach_all_labels(buffer: &mut CodeBuffer) {
    if i64::from(buffer.offset()) > BIT_TEST.short_reach.1 {
        buffer.relax();
    }
}

/// For `CodeBuffer::align`.
pub const PADDING: Padding = Padding::Code(|gap| {
    let (odd, words) = gap.split_at_mut(gap.len() % 4);
    odd.fill(0);
    words.chunks_mut(4).for_each(|word| word.copy_from_slice(&Row::of(op::NOP).bits.to_le_bytes()));
});
