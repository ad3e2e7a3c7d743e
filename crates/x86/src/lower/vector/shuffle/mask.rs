//! Shuffle masks: for each lane of the result, a lane of the two inputs, `UNDEF` or `ZERO`.

use smallvec::SmallVec;

pub type Mask = SmallVec<[i32; 32]>;

pub const UNDEF: i32 = -1;
pub const ZERO: i32 = -2;

/// Whether each defined lane is what `expected` gives for its position.
pub fn matches(mask: &[i32], expected: impl Fn(i32) -> i32) -> bool {
    mask.iter().zip(0..).all(|(&lane, position)| lane == UNDEF || lane == expected(position))
}

/// The same shuffle with lanes twice as wide.
pub fn widened(mask: &[i32]) -> Option<Mask> {
    let pair = |pair: &[i32]| match (pair[0], pair[1]) {
        (low @ ..0, high @ ..0) => Some(low.min(high)),
        (UNDEF, high) => (high % 2 == 1).then_some(high / 2),
        (low, high) => (low >= 0 && low % 2 == 0 && (high == UNDEF || high == low + 1)).then_some(low / 2),
    };
    mask.chunks(2).map(pair).collect()
}

/// The same shuffle with each lane cut in `scale`.
pub fn narrowed(mask: &[i32], scale: i32) -> Mask {
    mask.iter()
        .flat_map(|&lane| (0..scale).map(move |part| if lane < 0 { lane } else { lane * scale + part }))
        .collect()
}

/// The mask of `group` lanes that every group follows, if none takes lanes from another.
pub fn repeated(mask: &[i32], group: i32) -> Option<Mask> {
    let lanes = mask.len() as i32;
    let mut common = Mask::from_elem(UNDEF, group as usize);
    for (&lane, position) in mask.iter().zip(0..).filter(|&(&lane, _)| lane != UNDEF) {
        if lane >= 0 && lane % lanes / group != position / group {
            return None;
        }
        let local = if lane < 0 { lane } else { lane % group + lane / lanes * group };
        let slot = &mut common[(position % group) as usize];
        if ![UNDEF, local].contains(slot) {
            return None;
        }
        *slot = local;
    }
    Some(common)
}

/// Two bits for each of four lanes. Undefined lanes stay where they are.
pub fn immediate(mask: &[i32]) -> u32 {
    mask.iter()
        .zip(0..)
        .map(|(&lane, position)| (if lane < 0 { position } else { lane as u32 & 3 }) << (2 * position))
        .sum()
}

/// One bit for each lane, set where `is_set` holds of it.
pub fn bit_set(mask: &[i32], is_set: impl Fn(i32) -> bool) -> u32 {
    mask.iter().zip(0..).map(|(&lane, position)| u32::from(is_set(lane)) << position).sum()
}

/// The lanes that come from input 0 or 1, counted within it; the others become `otherwise`.
pub fn of_input(mask: &[i32], input: i32, otherwise: i32) -> Mask {
    let lanes = mask.len() as i32;
    let own = |&lane: &i32| match lane {
        UNDEF => UNDEF,
        _ if lane >= 0 && lane / lanes == input => lane % lanes,
        _ => otherwise,
    };
    mask.iter().map(own).collect()
}

/// The mask that merges two inputs whose lanes are in place already.
pub fn in_place(mask: &[i32]) -> Mask {
    let lanes = mask.len() as i32;
    mask.iter()
        .zip(0..)
        .map(|(&lane, position)| if lane < 0 { lane } else { position + lane / lanes * lanes })
        .collect()
}
