//! Rotates a loop's blocks so that the fewest branches are taken: typically so that its test comes last.

use std::ops::Range;

use limpid_mir::{MBlock, MachineFunction};

/// What an unconditional jump costs beyond a conditional branch that is taken.
const JUMP_COST: f32 = 0.5;

/// What the branches at the end of `block` cost if `next` follows it.
fn branch_cost(function: &MachineFunction, block: MBlock, next: Option<MBlock>) -> f32 {
    let taken = match function[block].successors[..] {
        [only] if Some(only.to) == next => 0.0,
        [_] => 1.0 + JUMP_COST,
        [a, b] if Some(a.to) == next => b.weight,
        [a, b] if Some(b.to) == next => a.weight,
        [a, b] => 1.0 + JUMP_COST * a.weight.min(b.weight),
        _ => 0.0,
    };
    taken * function[block].frequency
}

/// Rotates `order[range]`, which does not start the function.
pub fn rotate(function: &MachineFunction, order: &mut [MBlock], range: Range<usize>) {
    let before = order[range.start - 1];
    let after = order.get(range.end).copied();
    let blocks = &mut order[range];
    let top = blocks[0];
    let bottom = blocks[blocks.len() - 1];
    let cost = |block, next| branch_cost(function, block, next);
    let closing = cost(bottom, Some(top)) - cost(bottom, after) - cost(before, Some(top));
    let change = |at: usize| {
        closing + cost(before, Some(blocks[at])) + cost(blocks[at - 1], after) - cost(blocks[at - 1], Some(blocks[at]))
    };
    let best = (1..blocks.len()).map(|at| (change(at), at)).min_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((_, at)) = best.filter(|&(change, _)| change < -0.02 * function[top].frequency) {
        blocks.rotate_left(at);
    }
}
