//! LEB128 numbers, appended to a byte vector.

pub(crate) fn push_unsigned(out: &mut Vec<u8>, value: u64) {
    gimli::leb128::write::unsigned(out, value).expect("a vector takes any write");
}
