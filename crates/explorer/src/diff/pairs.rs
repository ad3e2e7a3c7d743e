//! Two listings side by side.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

/// Unchanged lines shown around a change.
const CONTEXT: usize = 4;
/// After this long, the remaining lines are paired roughly.
const PATIENCE: Duration = Duration::from_secs(1);

/// The rows of a `Pairs`; none if the listings are the same.
pub fn side_by_side(old: &[String], new: &[String]) -> Value {
    // One new branch renumbers all later labels, so their numbers count only where nothing else differs.
    let [old_keys, new_keys] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|it| without_label_number(it))));
    let changes = if old_keys == new_keys { changes(old, new) } else { changes(&old_keys, &new_keys) };
    let mut rows = Vec::new();
    for group in group_diff_ops(changes, CONTEXT) {
        rows.extend((!rows.is_empty()).then_some(Value::Null));
        for (tag, left, right) in group.iter().map(DiffOp::as_tag_tuple) {
            let row = |at| json!([tag != DiffTag::Equal, old[left.clone()].get(at), new[right.clone()].get(at)]);
            rows.extend((0..left.len().max(right.len())).map(row));
        }
    }
    rows.into()
}

fn changes<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + PATIENCE))
}

fn without_label_number(line: &str) -> &str {
    let bare = line.trim_end_matches(':').trim_end_matches(|letter: char| letter.is_ascii_digit());
    if bare.ends_with(".L") { bare } else { line }
}
