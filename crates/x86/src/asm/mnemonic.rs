//! What a mnemonic may mean: its rows, and the synonyms, suffixes and built-in operands that assemblers accept.

use std::sync::LazyLock;

use limpid_mc::Opcode;
use rustc_hash::FxHashMap;

use crate::isa::{Cond, Row, opcodes};

/// The rows under each of AT&T's mnemonics, and under each of Intel's.
static ROWS: LazyLock<[FxHashMap<&str, Vec<Opcode>>; 2]> = LazyLock::new(|| {
    [Row::att, Row::intel].map(|spelling| {
        let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for opcode in opcodes().filter(|&opcode| !Row::of(opcode).internal) {
            rows.entry(spelling(Row::of(opcode))).or_default().push(opcode);
        }
        rows
    })
});

/// Other names, each tried after the name itself.
const SYNONYMS: &[(&str, &str)] = &[
    ("mov", "movabs"),
    ("movq", "movabsq"),
    ("movd", "movq"),
    ("vmovd", "vmovq"),
    ("movsx", "movsxd"),
    ("movzb", "movzx"),
    ("movzw", "movzx"),
    ("pushf", "pushfq"),
    ("popf", "popfq"),
    ("wait", "fwait"),
    ("xlat", "xlatb"),
    ("ud2a", "ud2"),
    ("retn", "ret"),
    ("loopz", "loope"),
    ("loopnz", "loopne"),
    ("fcompi", "fcomip"),
    ("fucompi", "fucomip"),
    ("fildq", "fildll"),
    ("fistpq", "fistpll"),
    ("fisttpq", "fisttpll"),
];

/// The predicates of `cmpps` and its relatives, by number. Without VEX there are only the first eight.
const PREDICATES: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq unord_s \
    neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";

/// One way to read a mnemonic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub rows: &'static [Opcode],
    /// The size, in bytes, that a suffix gave where the rows' own mnemonic has none.
    pub size: Option<u8>,
    /// A last operand that the mnemonic spelled: a condition, or a predicate.
    pub last: Option<i64>,
}

/// The readings of `mnemonic`, which is in lower case, the likeliest first.
pub(super) fn readings(mnemonic: &str, intel: bool) -> Vec<Reading> {
    let mut spellings = vec![(mnemonic.to_string(), None)];
    spellings.extend(SYNONYMS.iter().filter(|pair| pair.0 == mnemonic).map(|pair| (pair.1.into(), None)));
    spellings.extend(mnemonic.strip_prefix("sal").map(|suffix| (format!("shl{suffix}"), None)));
    spellings.extend(with_built_in_operand(mnemonic).map(|(stem, last)| (stem, Some(last))));
    let mut readings = Vec::new();
    for (spelling, last) in &spellings {
        let mut add = |syntax: usize, name: &str, size| {
            readings.extend(ROWS[syntax].get(name).map(|rows| Reading { rows, size, last: *last }));
        };
        if !intel {
            add(0, spelling, None);
        }
        let implied = SYNONYMS.iter().any(|pair| pair.0 == mnemonic && pair.1 == "movzx");
        add(1, spelling, implied.then(|| if mnemonic.ends_with('b') { 1 } else { 2 }));
        let suffixes = [('b', 1), ('w', 2), ('l', 4), ('q', 8), ('x', 16), ('y', 32)];
        for (suffix, size) in suffixes.into_iter().filter(|_| !intel && !spelling.starts_with('f')) {
            spelling.strip_suffix(suffix).into_iter().for_each(|stem| add(1, stem, Some(size)));
        }
    }
    readings
}

fn with_built_in_operand(mnemonic: &str) -> Option<(String, i64)> {
    for stem in ["j", "set", "cmov"] {
        let Some(rest) = mnemonic.strip_prefix(stem) else { continue };
        let whole = Cond::parse(rest.as_bytes()).map(|cond| (stem.to_string(), cond as i64));
        return whole.or_else(|| {
            let (name, suffix) = rest.split_at_checked(rest.len().checked_sub(1)?)?;
            Some((format!("{stem}{suffix}"), Cond::parse(name.as_bytes())? as i64))
        });
    }
    let (vex, rest) = mnemonic.strip_prefix('v').map_or(("", mnemonic), |rest| ("v", rest));
    if let Some(halves) = rest.strip_prefix("pclmul").and_then(|rest| rest.strip_suffix("dq")) {
        let choice = ["lqlq", "hqlq", "lqhq", "hqhq"].iter().position(|&known| known == halves)? as i64;
        return Some((format!("{vex}pclmulqdq"), choice & 1 | (choice & 2) << 3));
    }
    let rest = rest.strip_prefix("cmp")?;
    let (predicate, kind) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    let number = PREDICATES.split(' ').take(if vex.is_empty() { 8 } else { 32 }).position(|name| name == predicate)?;
    ["ps", "pd", "ss", "sd"].contains(&kind).then(|| (format!("{vex}cmp{kind}"), number as i64))
}
