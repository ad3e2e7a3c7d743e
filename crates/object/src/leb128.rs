//! LEB128 numbers, appended to a byte vector.

use gimli::leb128::write;

#[inline]
pub(crate) fn push_unsigned(out: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => out.push(value as u8),
        _ => _ = write::unsigned(out, value).expect("a vector takes any write"),
    }
}

#[inline]
pub(crate) fn push_signed(out: &mut Vec<u8>, value: i64) {
    write::signed(out, value).expect("a vector takes any write");
}

pub(crate) use write::uleb128_size as unsigned_size;
