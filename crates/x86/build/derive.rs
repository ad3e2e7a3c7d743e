//! Rows and links that the table implies: locked, VEX, 256-bit and `_Int` twins, and memory folds.

use std::collections::HashMap;

use crate::kind::{Kind, Slot};
use crate::row::{Operand, Row};

pub fn add_with_twins(mut row: Row, features: &[&str], rows: &mut Vec<Row>) {
    row.feature = features.first().copied().unwrap_or_default().into();
    if row.has("lock") && row.memory().is_some() {
        rows.push(locked(&row));
    }
    if !row.operands.first().is_some_and(|operand| operand.merges) {
        return add_vector_twins(row, features, rows);
    }
    let mut whole = renamed(&row, |name| format!("{name}_Int"));
    whole.operands[0] = Operand { read: true, merges: false, ..whole.operands[0] };
    row.intrinsic = None;
    let first = rows.len();
    add_vector_twins(row, features, rows);
    add_vector_twins(whole, features, rows);
    // Assembly spells the legacy form without the merged input, and the VEX form with it.
    for row in &mut rows[first + 1..first + 3] {
        row.attributes.0.push("alias".into());
    }
}

fn add_vector_twins(mut row: Row, features: &[&str], rows: &mut Vec<Row>) {
    let names = row.intrinsic.take().unwrap_or_default();
    let mut names = names.split('|').filter(|name| !name.is_empty()).map(String::from);
    let mut vex = features.get(1).map(|feature| vex_twin(&row, feature));
    let wide = row.name.contains('.').then(|| Row {
        feature: features.last().copied().unwrap_or_default().into(),
        ..wide_twin(vex.as_ref().unwrap_or(&row))
    });
    row.intrinsic = names.next();
    row.wide_twin = wide.as_ref().map(|wide| wide.name.clone());
    if let Some(vex) = &mut vex {
        row.vex_twin = Some(vex.name.replace('.', ""));
        vex.wide_twin = row.wide_twin.clone();
    }
    rows.extend([Some(row), vex].iter().flatten().map(|row| renamed(row, |name| name.replace('.', ""))));
    rows.extend(wide.map(|wide| Row { intrinsic: names.next(), ..wide }));
}

fn renamed(row: &Row, rename: impl Fn(&str) -> String) -> Row {
    Row { name: rename(&row.name), memory_twin: row.memory_twin.as_deref().map(&rename), ..row.clone() }
}

fn locked(row: &Row) -> Row {
    let mut twin = renamed(row, |name| format!("LOCK_{name}"));
    twin.encoding.as_mut().expect("a locked row has an encoding").prefixes.push(0xF0);
    twin.attributes.0.extend(["alias".into(), "effects".into()]);
    twin.class = "Complex".into();
    twin
}

/// The same operation with the same explicit operands, but with no input tied to the result.
fn vex_twin(row: &Row, feature: &str) -> Row {
    let mut twin = renamed(row, |name| if name.starts_with("V_") { format!("{name}_VEX") } else { format!("V{name}") });
    twin.intel = format!("v{}", row.intel);
    twin.att = format!("v{}", row.att);
    twin.feature = feature.into();
    let encoding = twin.encoding.as_mut().expect("a row with a VEX twin has an encoding");
    encoding.vex = true;
    encoding.w |= encoding.w_if_vex;
    let first = twin.operands[0];
    if first.merges {
        twin.operands[0].slot = Slot::RegAndVvvv;
    } else if first.read && first.written {
        let (result, input) = if encoding.digit.is_some() { (Slot::Vvvv, Slot::Rm) } else { (first.slot, Slot::Vvvv) };
        twin.operands[0] = Operand { read: false, slot: result, ..first };
        twin.operands.insert(1, Operand { written: false, slot: input, ..first });
    }
    twin
}

fn wide_twin(row: &Row) -> Row {
    let mut twin = renamed(row, |name| name.replace('.', "Y"));
    twin.encoding.as_mut().expect("a row with a wide twin has an encoding").l = true;
    for operand in &mut twin.operands {
        operand.kind = match operand.kind {
            Kind::Xmm if !operand.half => Kind::Ymm,
            Kind::Mem(size) if operand.half => Kind::Mem((size * 2).min(16)),
            Kind::Mem(16) => Kind::Mem(32),
            kind => kind,
        };
    }
    twin
}

/// Pairs each register form with the rows that take one of its operands from memory.
pub fn link_folds(rows: &mut [Row]) {
    let mut memory_forms: HashMap<String, Vec<Row>> = HashMap::new();
    for row in rows.iter().filter(|row| row.memory().is_some() && !row.name.starts_with("LOCK_")) {
        memory_forms.entry(row.intel.clone()).or_default().push(row.clone());
    }
    for row in rows.iter_mut().filter(|row| row.memory().is_none() && !row.has("nofold") && row.encoding.is_some()) {
        let Some(candidates) = memory_forms.get(&row.intel) else { continue };
        for at in (0..row.operands.len()).filter(|&at| row.operands[at].is_register()) {
            let twin = candidates.iter().find(|twin| folds_into(row, at, twin));
            row.folds.extend(twin.map(|twin| (at, twin.name.clone())));
        }
    }
}

fn folds_into(row: &Row, at: usize, twin: &Row) -> bool {
    let (register, Some(&memory)) = (row.operands[at], twin.operands.get(at)) else { return false };
    let Kind::Mem(size) = memory.kind else { return false };
    let same_size = register.kind == Kind::Gpr(size);
    if register.either {
        return row.memory_twin.as_ref() == Some(&twin.name) && (same_size || !register.written);
    }
    let alike = |(index, (ours, theirs)): (usize, (&Operand, &Operand))| {
        (index == at || ours.kind == theirs.kind) && (ours.read, ours.written) == (theirs.read, theirs.written)
    };
    same_size
        && row.has("effects") == twin.has("effects")
        && !twin.has("alias")
        && row.operands.len() == twin.operands.len()
        && row.operands.iter().zip(&twin.operands).enumerate().all(alike)
}
