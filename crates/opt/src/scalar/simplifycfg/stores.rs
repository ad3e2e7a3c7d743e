//! Stores that end the arms of a branch, and that can become one store of a `select`.

use limpid_ir::{Access, Block, Inst, Opcode, Value};

use crate::body::{At, Body};

/// For each side of a branch, the last store to one place on the way to the join. At least one is in an arm.
#[derive(Clone, Copy)]
pub(super) struct FinalStores(pub [Inst; 2]);

impl FinalStores {
    /// `sides` are the arms, with `head` itself for a side that has none.
    pub fn find(body: &Body<'_>, head: Block, sides: [Block; 2]) -> Option<FinalStores> {
        let is_plain_store = |&inst: &Inst| body[inst].opcode == Opcode::Store && body[inst].is_simple_access();
        let own =
            sides.map(|side| body.previous(body.terminator(side)).filter(|_| side != head).filter(is_plain_store));
        // A store on a side that had none adds no race, if the same place was written just before.
        let earlier = || last_write(body, head).filter(is_plain_store);
        let [first, second] = match own {
            [Some(first), Some(second)] => [first, second],
            [Some(first), None] => [first, earlier()?],
            [None, Some(second)] => [earlier()?, second],
            [None, None] => return None,
        };
        let ty = body.accessed_type(first);
        let is_same_place = are_equal(body, body.pointer_operand(first), body.pointer_operand(second), 3);
        (is_same_place && ty == body.accessed_type(second) && !body.types().is_aggregate(ty))
            .then_some(FinalStores([first, second]))
    }

    /// Puts one store in the place of those in the arms, whose other instructions are before `branch` by now.
    pub fn merge(self, body: &mut Body<'_>, branch: Inst, arms: &[Block]) {
        let FinalStores([first, second]) = self;
        let (condition, pointer) = (body.operand(branch, 0), body.pointer_operand(first));
        let [if_true, if_false] = self.0.map(|store| body.operand(store, 0));
        let value = body.before(branch).select(condition, if_true, if_false);
        let merged = body.insert_copy(At::Before(branch), first, &[value, pointer]);
        let align = body[first].align().min(body[second].align());
        body.update(merged, |data| data.with_access(Access::plain(align)));
        body.intersect(merged, second);
        let loc = body.debug.merged(body.loc(first), body.loc(second));
        body.set_loc(merged, loc);
        for store in self.0 {
            if arms.contains(&body.block_of(store)) {
                body.erase(store);
            }
        }
    }
}

/// The last instruction that may write before the end of `block`, if that is close by on the only way there.
fn last_write(body: &Body<'_>, block: Block) -> Option<Inst> {
    const MOST_STEPS: usize = 12;
    let end = body.terminator(block);
    std::iter::once(end).chain(body.preceding(end)).take(MOST_STEPS).find(|&inst| body.effects(inst).may_write())
}

/// Whether two pointers are computed alike from the same values.
fn are_equal(body: &Body<'_>, first: Value, second: Value, depth: u32) -> bool {
    let (Some(left), Some(right)) = (first.as_inst(), second.as_inst()) else { return first == second };
    let shape = |inst: Inst| (body[inst].opcode, body[inst].flags, body[inst].ty, body[inst].source_type);
    let is_arithmetic = matches!(body[left].opcode, Opcode::GetElementPtr | Opcode::SExt | Opcode::ZExt | Opcode::Add);
    let mut pairs = body.operands(left).iter().zip(body.operands(right));
    left == right
        || (depth > 0
            && is_arithmetic
            && shape(left) == shape(right)
            && pairs.all(|(&first, &second)| are_equal(body, first, second, depth - 1)))
}
