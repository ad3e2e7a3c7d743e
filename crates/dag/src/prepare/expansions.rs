//! The instructions that the builder expands into several machine blocks, so that a region ends in their middle.

use limpid_ir::{InstData, Opcode, Scope, Type};

pub const WIDEST_LIBRARY_DIVISION: u32 = 128;
const WIDEST_STRAIGHT_PRODUCT: u32 = 1024;

/// Whether this instruction is built as a loop.
#[inline]
pub fn needs_loop(scope: Scope, data: &InstData) -> bool {
    let widest = match data.opcode {
        Opcode::Mul => WIDEST_STRAIGHT_PRODUCT,
        Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => WIDEST_LIBRARY_DIVISION,
        _ => return false,
    };
    scope.types().int_bits(data.ty).is_some_and(|bits| bits > widest)
}

/// Whether a call may be of `sqrt` or `sqrtf`, which needs the library only to set `errno`.
#[inline]
pub fn is_errno_sqrt(scope: Scope, call: &InstData) -> bool {
    (call.ty == Type::DOUBLE || call.ty == Type::FLOAT)
        && match *scope.function.operands_of(call) {
            [callee, argument] if scope.ty(argument) == call.ty => {
                let name: &[u8] = if call.ty == Type::DOUBLE { b"sqrt" } else { b"sqrtf" };
                scope.as_global(callee).is_some_and(|global| scope.module.name(global) == name)
            }
            _ => false,
        }
}

/// Whether the builder may end the DAG between reading this instruction's operands and defining its result.
pub fn may_branch_inside(scope: Scope, data: &InstData) -> bool {
    match data.opcode {
        Opcode::AtomicRMW => true,
        Opcode::Store => {
            data.is_atomic() && scope.types().store_size(scope.ty(scope.function.operands_of(data)[0])) > 8
        }
        Opcode::Call => is_errno_sqrt(scope, data),
        _ => needs_loop(scope, data),
    }
}
