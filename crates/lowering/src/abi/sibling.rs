//! When a call can be a jump, as far as the places of the caller and the callee decide it.

use super::{Assignment, Extension, Location, Part};

impl Assignment {
    /// Whether a callee can return straight to this function's caller.
    pub fn can_hand_return_to(&self, callee: &Assignment, result_is_returned: bool) -> bool {
        let suits = |(ours, theirs): (&Part, &Part)| {
            let is_extended = match ours.extension {
                Extension::None => true,
                Extension::Bool => matches!(theirs.extension, Extension::Bool | Extension::Zero),
                extension => extension == theirs.extension,
            };
            ours.location == theirs.location && is_extended
        };
        let results_agree = match result_is_returned {
            true => self.result.len() == callee.result.len() && self.result.iter().zip(&callee.result).all(suits),
            false => self.result.iter().chain(&callee.result).all(|part| matches!(part.location, Location::Reg(_))),
        };
        let keeps_arguments = |part: &Part| !matches!(part.location, Location::Reg(it) if self.preserved.contains(it));
        results_agree
            && self.returned_pointer.is_none()
            && self.result_pointer.is_none()
            && callee.result_pointer.is_none()
            && !callee.has_indirect_arguments()
            && callee.preserved.covers(&self.preserved)
            && callee.parts.iter().all(keeps_arguments)
            && self.stack_shift(callee).is_some()
            && (callee.stack_size == 0 || self.callee_pops != 0)
    }

    /// How much higher than this function's a tail callee's stack arguments start, so that both end alike.
    pub fn stack_shift(&self, callee: &Assignment) -> Option<i64> {
        match i64::from(self.callee_pops) - i64::from(callee.callee_pops) {
            0 => (callee.stack_size <= self.stack_size).then_some(0),
            shift => (shift % 16 == 0).then_some(shift),
        }
    }
}
