//! The names in a dump that mean nothing by themselves: numbered nodes, registers, blocks and metadata, and addresses.
//!
//! Two texts are the same if a one-to-one renaming turns one into the other.

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::parse::dag::symbol_range;

/// After this long, the remaining lines are paired roughly.
const PATIENCE: Duration = Duration::from_secs(1);
/// An address has fewer digits than the 16 of a floating-point constant.
const ADDRESS_DIGITS: Range<usize> = 6..16;

/// What stands before a number, and the kind of thing that it then names. The longest comes first.
const PREFIXES: [(&str, u8); 6] =
    [("%ir-block.", b'i'), ("%ir.", b'i'), ("%bb.", b'b'), ("%", b'%'), ("!", b'!'), ("#", b'#')];

/// The kinds that a DAG uses and does not define: virtual registers, and the addresses of blocks.
pub(super) const SHARED: &[u8] = b"%x";

/// A kind, and the digits.
type Name<'a> = (u8, &'a str);

/// The kind and the digits' place of the name that starts at `at`, if one does.
fn name_at(line: &str, at: usize) -> Option<(u8, Range<usize>)> {
    let bytes = line.as_bytes();
    let before = at.checked_sub(1).map(|index| bytes[index]);
    let run = |start: usize, is_digit: fn(&u8) -> bool| {
        start..start + bytes[start..].iter().copied().take_while(is_digit).count()
    };
    let (kind, start) = match bytes[at] {
        // `fi#0` and `cp#0` are places in the frame and the pool.
        b'#' if before != Some(b' ') => return None,
        b'%' | b'!' | b'#' => {
            PREFIXES.iter().find(|(it, _)| line[at..].starts_with(it)).map(|&(it, kind)| (kind, at + it.len()))?
        }
        b't' if matches!(before, None | Some(b' ')) => (b't', at + 1),
        b'b' if at == 0 && line.starts_with("bb.") => (b'b', 3),
        b'0' if matches!(before, Some(b' ' | b'<')) && line[at..].starts_with("0x") => {
            let digits = run(at + 2, u8::is_ascii_hexdigit);
            return (ADDRESS_DIGITS.contains(&digits.len()) && bytes.get(digits.end) == Some(&b'>'))
                .then_some((b'x', digits));
        }
        // A label in IR.
        b'0'..=b'9' if at == 0 => (b'%', 0),
        _ => return None,
    };
    let digits = run(start, u8::is_ascii_digit);
    let ends_word = |next: &u8| !next.is_ascii_alphanumeric() && *next != b'_' && (kind != b't' || *next != b'.');
    (!digits.is_empty() && bytes.get(digits.end).is_none_or(ends_word)).then_some((kind, digits))
}

/// Copies `line` to `out`, with `write` in charge of each name's digits. Quoted text has no names.
fn rewrite<'a>(line: &'a str, out: &mut String, mut write: impl FnMut(Name<'a>, &mut String)) {
    let symbol = symbol_range(line);
    let mut is_quoted = false;
    let mut copied = 0;
    for (at, byte) in line.bytes().enumerate() {
        if at < copied || symbol.contains(&at) {
            continue;
        }
        is_quoted ^= byte == b'"';
        if let Some((kind, digits)) = name_at(line, at).filter(|_| !is_quoted) {
            out.push_str(&line[copied..digits.start]);
            copied = digits.end;
            write((kind, &line[digits]), out);
        }
    }
    out.push_str(&line[copied..]);
}

/// The text with its names numbered in the order of their first appearance, but for the kinds that are `kept`.
pub(super) fn canonical(text: &str, kept: &[u8]) -> String {
    let mut numbers: FxHashMap<Name, usize> = FxHashMap::default();
    let mut out = String::with_capacity(text.len());
    for line in text.lines() {
        rewrite(line, &mut out, |name, out| {
            if kept.contains(&name.0) {
                return out.push_str(name.1);
            }
            let next = numbers.len();
            let _ = write!(out, "{}", numbers.entry(name).or_insert(next));
        });
        out.push('\n');
    }
    out
}

pub(super) fn are_same(before: &str, after: &str) -> bool {
    before == after || canonical(before, &[]) == canonical(after, &[])
}

/// Gives the [`SHARED`] names of one run's DAGs those of the other's, in the same way throughout a function.
///
/// One DAG alone cannot tell `sub %0, %1` from `sub %1, %0`, since it defines neither.
#[derive(Default)]
pub(super) struct SharedNames {
    partners: FxHashMap<(u8, String), String>,
    taken: FxHashSet<(u8, String)>,
}

impl SharedNames {
    /// Registers that are new on both sides are paired in the order of their numbers, and addresses as they appear.
    pub fn translate(&mut self, before: &str, after: &str) -> String {
        let owned = |(kind, digits): Name| (kind, digits.to_owned());
        let [old_names, new_names] = [before, after].map(|text| split(text).1.concat());
        for &kind in SHARED {
            let [mut old, mut new] = [&old_names, &new_names].map(|names| {
                let mut seen = FxHashSet::default();
                let mut names = Vec::from_iter(names.iter().copied().filter(|&it| it.0 == kind && seen.insert(it)));
                if kind == b'%' {
                    names.sort_unstable_by_key(|&(_, digits)| (digits.len(), digits));
                }
                names
            });
            old.retain(|&name| !self.taken.contains(&owned(name)));
            new.retain(|&name| !self.partners.contains_key(&owned(name)));
            for (old, new) in old.into_iter().zip(new) {
                self.taken.insert(owned(old));
                self.partners.insert(owned(new), old.1.to_owned());
            }
        }
        let mut out = String::new();
        for line in after.lines() {
            rewrite(line, &mut out, |name, out| match self.partners.get(&owned(name)) {
                Some(partner) => out.push_str(partner),
                None => out.extend([name.1, if SHARED.contains(&name.0) { "′" } else { "" }]),
            });
            out.push('\n');
        }
        out
    }
}

/// Each line without its names, and those.
fn split(text: &str) -> (Vec<String>, Vec<Vec<Name<'_>>>) {
    let split_line = |line| {
        let mut shape = String::new();
        let mut names = Vec::new();
        rewrite(line, &mut shape, |name, _| names.push(name));
        (shape, names)
    };
    text.lines().map(split_line).unzip()
}

/// The lines of `after`, with the names that the same things have in `before`. So only true changes are left.
///
/// Lines are paired by their shapes, and each pair votes. A name without a partner gets a prime if `before` has it too.
pub(super) fn renamed(before: &str, after: &str, kept: &[u8]) -> Vec<String> {
    let (old_shapes, old_names) = split(before);
    let (new_shapes, new_names) = split(after);
    let deadline = Some(Instant::now() + PATIENCE);
    let mut votes: FxHashMap<(Name, Name), u32> = FxHashMap::default();
    for change in capture_diff_slices_deadline(Algorithm::Patience, &old_shapes, &new_shapes, deadline) {
        let (tag, old, new) = change.as_tag_tuple();
        for (old, new) in old_names[old].iter().zip(&new_names[new]) {
            // A line that changed is still likely to define what it did.
            let voters = if tag == DiffTag::Equal { usize::MAX } else { 1 };
            for pair in new.iter().copied().zip(old.iter().copied()).take(voters).filter(|(new, old)| new.0 == old.0) {
                *votes.entry(pair).or_default() += if tag == DiffTag::Equal { 2 } else { 1 };
            }
        }
    }
    let mut votes = Vec::from_iter(votes);
    votes.sort_unstable_by_key(|&((new, old), count)| (std::cmp::Reverse(count), new != old, new, old));
    let mut partners: FxHashMap<Name, Name> = FxHashMap::default();
    let mut taken = FxHashSet::default();
    for ((new, old), _) in votes {
        if !partners.contains_key(&new) && taken.insert(old) {
            partners.insert(new, old);
        }
    }
    let used: FxHashSet<Name> = old_names.into_iter().flatten().collect();
    let rename = |line| {
        let mut out = String::new();
        rewrite(line, &mut out, |name, out| match partners.get(&name) {
            _ if kept.contains(&name.0) => out.push_str(name.1),
            Some(partner) => out.push_str(partner.1),
            None => out.extend([name.1, if used.contains(&name) { "′" } else { "" }]),
        });
        out
    };
    after.lines().map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_addresses_are_no_changes() {
        let same = [
            ("t3: ch = br t1, BasicBlock:ch<a 0x55eb49c32ac8>", "t9: ch = br t2, BasicBlock:ch<a 0x7f0000001230>"),
            ("bb.1:\n  %4:gr32 = PHI %2, %bb.1, !tbaa !7", "bb.2:\n  %5:gr32 = PHI %9, %bb.2, !tbaa !8"),
            ("4:\n  br label %4", "7:\n  br label %7"),
        ];
        same.iter().for_each(|(before, after)| assert!(are_same(before, after), "{before}"));
        let different = [
            ("t3: i32 = sub t1, t1", "t3: i32 = sub t1, t2"),
            ("ConstantPool:i64<double 0x400921FB54442D18>", "ConstantPool:i64<double 0x400921FB54442D19>"),
            ("$t0 = ADD $t1, 1", "$t2 = ADD $t1, 1"),
            ("TargetExternalSymbol:i64'mv t0, t1'", "TargetExternalSymbol:i64'mv t2, t1'"),
            ("INLINEASM &\"add x0, x0, #1\"", "INLINEASM &\"add x0, x0, #2\""),
            ("LOAD %stack.1", "LOAD %stack.2"),
        ];
        different.iter().for_each(|(before, after)| assert!(!are_same(before, after), "{before}"));
    }

    #[test]
    fn registers_keep_their_order_and_their_partners() {
        let mut shared = SharedNames::default();
        assert_eq!(shared.translate("sub %0, %1", "sub %10, %9"), "sub %1, %0\n");
        assert_eq!(shared.translate("neg %0", "neg %10"), "neg %1\n");
        assert_eq!(
            shared.translate("br <0xaaaaaa>, <0xbbbbbb>", "br <0xcccccc>, <0xdddddd>"),
            "br <0xaaaaaa>, <0xbbbbbb>\n"
        );
        assert_eq!(shared.translate("br <0xaaaaaa>", "br <0xdddddd>"), "br <0xbbbbbb>\n");
    }

    #[test]
    fn an_inserted_line_does_not_change_those_after_it() {
        let before = "%0 = A\n%1 = B %0\n%2 = C %1, %0";
        let after = "%0 = A\n%1 = NEW %0\n%2 = B %0\n%3 = C %2, %0";
        assert_eq!(renamed(before, after, &[]), ["%0 = A", "%1′ = NEW %0", "%1 = B %0", "%2 = C %1, %0"]);
    }
}
