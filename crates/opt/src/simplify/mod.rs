//! Finds the constant or the existing value that an instruction equals. It makes no instruction, looks at no use list
//! and needs no analysis, so it can be asked before the instruction exists.

mod integers;
mod memory;

use limpid_ir::{InstData, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::body::Body;
pub use memory::{from_bytes, load_from_constant};

/// `data` is not a phi. If it has effects, an answer means that it need not run.
pub fn simplify(body: &mut Body<'_>, data: &InstData, operands: &[Value]) -> Option<Value> {
    match (data.opcode, operands) {
        (Opcode::Load, &[pointer]) if data.is_simple_access() => load_from_constant(body, pointer, 0, data.ty),
        (Opcode::GetElementPtr, &[pointer, index]) if data.ty == Type::PTR => {
            let offset = body.as_signed(index)?.wrapping_mul(body.types().alloc_size(data.source_type) as i64);
            match pointer.as_const() {
                Some(_) => Some(body.offset_address(pointer, offset, data.flags)),
                None => (offset == 0).then_some(pointer),
            }
        }
        (Opcode::Select, &[condition, if_true, if_false]) => match body.as_int_or_splat(condition) {
            Some(condition) => Some(if condition != 0 { if_true } else { if_false }),
            None => (if_true == if_false).then_some(if_true),
        },
        (Opcode::ExtractValue, &[aggregate, ref indices @ ..]) => extract_value(body, aggregate, indices),
        (Opcode::Call, &[callee, ref args @ ..]) => {
            let intrinsic = body.module[body.as_global(callee)?].as_function()?.intrinsic?;
            (intrinsic == Intrinsic::SsaCopy).then(|| args[0])
        }
        (opcode, _) if opcode.is_pure() => integers::simplify(body, data, operands),
        _ => None,
    }
}

fn extract_value(body: &mut Body<'_>, mut aggregate: Value, indices: &[Value]) -> Option<Value> {
    const MOST_INSERTS: usize = 64;
    for _ in 0..MOST_INSERTS {
        if aggregate.as_const().is_some() {
            return indices.iter().try_fold(aggregate, |value, index| body.member(value, index.to_index().into()));
        }
        let operands: SmallVec<[Value; 4]> = body.operands(body.def(aggregate, Opcode::InsertValue)?).into();
        match indices.strip_prefix(&operands[2..]) {
            Some([]) => return Some(operands[1]),
            Some(rest) => return extract_value(body, operands[1], rest),
            None if operands[2..].starts_with(indices) => return None,
            None => aggregate = operands[0],
        }
    }
    None
}
