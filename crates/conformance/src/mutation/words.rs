//! Damage to text, a word or a line at a time. The fuzz targets include this file too.

use fastrand::Rng;

const NUMBERS: [&str; 12] =
    ["0", "1", "-1", "3", "7", "33", "65", "129", "65536", "2147483647", "4294967296", "18446744073709551615"];
pub const TYPES: [&str; 12] = [
    "i1",
    "i8",
    "i24",
    "i64",
    "i128",
    "i200",
    "half",
    "x86_fp80",
    "fp128",
    "<3 x i8>",
    "<9 x i1>",
    "{ i8, [2 x float] }",
];

/// Changes words and lines rather than bytes, so that many results are still valid and reach the code generator.
pub fn damage(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!._$".contains(byte);
    let mut words: Vec<&[u8]> = text.chunk_by(|first, second| is_word(first) && is_word(second)).collect();
    let Some(at) =
        (0..20).map(|_| rng.usize(..words.len().max(1))).find(|&at| words.get(at).is_some_and(|word| *word != b" "))
    else {
        return text.to_vec();
    };
    let (old, byte) = (words[at], [rng.u8(..)]);
    let is_type = |word: &[u8]| matches!(word, [b'i', b'0'..=b'9', ..] | b"float" | b"double");
    match rng.u8(..10) {
        0..=5 if old[0].is_ascii_digit() => words[at] = NUMBERS[rng.usize(..NUMBERS.len())].as_bytes(),
        0..=7 if is_type(old) => {
            let new = TYPES[rng.usize(..TYPES.len())].as_bytes();
            words.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
        }
        0..=6 => {
            let near = words[at.saturating_sub(400)..].iter().take(800).copied();
            let alike: Vec<_> = near
                .filter(|word| word[0] == old[0] || word[0].is_ascii_alphabetic() && old[0].is_ascii_alphabetic())
                .collect();
            words[at] = alike[rng.usize(..alike.len())];
        }
        7 => words[at] = &byte,
        8 => words[at] = b"",
        _ => {
            let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
            let from = rng.usize(..lines.len());
            let line = if rng.bool() { lines.remove(from) } else { lines[from] };
            lines.insert((from + rng.usize(..8)).min(lines.len()), line);
            return lines.concat();
        }
    }
    words.concat()
}
