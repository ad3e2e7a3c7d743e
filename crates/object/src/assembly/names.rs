//! How symbols are spelt. A name from the input is quoted unless it is a plain identifier, so it stays a name.

use super::put;
use crate::image::{Binding, Image, SymbolId};

pub(super) struct Names {
    text: Vec<u8>,
    ends: Vec<usize>,
    /// What the printer's own labels start with. No symbol of the input does.
    pub label_prefix: String,
}

impl Names {
    pub fn new(image: &Image) -> Self {
        let temporaries = || image.symbols.values().filter(|symbol| symbol.binding == Binding::Temporary);
        let underscores = |name: &[u8]| name.iter().take_while(|&&byte| byte == b'_').count();
        let clashes = temporaries().filter_map(|symbol| Some(underscores(symbol.name.strip_prefix(b"BB")?) + 1));
        let private = image.platform.object_format.private_prefix();
        let label_prefix = format!("{private}BB{}", "_".repeat(clashes.max().unwrap_or(0)));
        let mut names = Self { text: Vec::new(), ends: vec![0], label_prefix };
        for (id, symbol) in &image.symbols {
            match (symbol.binding, &*symbol.name) {
                (Binding::Temporary, []) => put!(names.text, "{}{}", names.label_prefix, id.as_u32()),
                (Binding::Temporary, name) => push_symbol(&mut names.text, &[private.as_bytes(), name].concat()),
                (_, name) => push_symbol(&mut names.text, name),
            }
            names.ends.push(names.text.len());
        }
        names
    }

    pub fn get(&self, symbol: SymbolId) -> &[u8] {
        let index = symbol.as_u32() as usize;
        &self.text[self.ends[index]..self.ends[index + 1]]
    }
}

pub(super) fn is_identifier(name: &[u8]) -> bool {
    let continues = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
    name.first().is_some_and(|&first| !first.is_ascii_digit() && first != b'$')
        && name != b"."
        && name.iter().all(continues)
}

/// The assembler splits an instruction's operands before it reads their quotes, so punctuation can confuse it.
pub(super) fn suits_operand(spelling: &[u8]) -> bool {
    let name = spelling.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or_default();
    name.iter().all(|byte| !byte.is_ascii_punctuation() || b"_.$-/:<>".contains(byte))
}

/// Between a symbol's quotes, only the quote and the backslash have escapes.
fn push_symbol(out: &mut Vec<u8>, name: &[u8]) {
    if is_identifier(name) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}

pub(super) fn push_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            b'\n' => out.extend_from_slice(b"\\n"),
            b' '..=b'~' => out.push(byte),
            _ => put!(*out, "\\{byte:03o}"),
        }
    }
    out.push(b'"');
}
