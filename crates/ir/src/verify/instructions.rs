//! The rules that one instruction must keep by itself.

use super::Checked;
use super::operations::{Operation, holds_floats, is_float, is_int, is_sized, is_value};
use crate::{
    AtomicOrdering, Const, Constant, Inst, InstData, InstFlags, Opcode, RmwOp, Scope, Type, TypeKind, Types, ValueKind,
    print,
};

/// Checks `inst`, which is no call, and whose operands have the types `operands`.
#[inline]
pub(super) fn check(scope: Scope<'_>, inst: Inst, operands: &[Type]) -> Checked {
    use Opcode::*;
    let (data, types) = (&scope.function[inst], scope.types());
    let spell = |ty| print::ty(types, ty);
    if data.flags.intersects(InstFlags::FAST) && matches!(data.opcode, PHI | Select) {
        require!(holds_floats(types, data.ty), "fast-math flags need a floating-point result");
    }
    match (data.opcode, operands) {
        (Load | Store | AtomicCmpXchg | AtomicRMW | Fence, _) => return memory_access(types, data, operands),
        (opcode, _) if opcode.is_pure() => return operation(scope, inst, operands),
        (Alloca, &[count]) => {
            require!(is_sized(types, data.source_type), "'{}' has no size to allocate", spell(data.source_type));
            require!(types.int_bits(count).is_some(), "the count of an 'alloca' must be an integer");
        }
        (Ret, _) => {
            let (found, expected) = (operands.first().copied().unwrap_or(Type::VOID), scope.signature().result);
            require!(found == expected, "the function returns '{}', not '{}'", spell(expected), spell(found));
        }
        (Br, &[condition, _, _]) => require!(condition == Type::I1, "a condition is an i1, not '{}'", spell(condition)),
        (Switch, &[value, ..]) => return switch(scope, inst, value),
        (IndirectBr | VAArg, &[pointer, ..]) => {
            require!(types.is_pointer(pointer), "expected a pointer, not '{}'", spell(pointer));
            require!(data.opcode != VAArg || is_value(types, data.ty), "no argument has type '{}'", spell(data.ty));
        }
        (PHI, _) => {
            require!(is_value(types, data.ty) && data.ty != Type::TOKEN, "a phi cannot have type '{}'", spell(data.ty));
            require!(operands.iter().step_by(2).all(|&ty| ty == data.ty), "a phi's values must have its type");
        }
        (LandingPad, _) => {
            require!(is_value(types, data.ty), "a landing pad cannot have type '{}'", spell(data.ty));
            require!(
                !operands.is_empty() || data.flags.contains(InstFlags::CLEANUP),
                "a landing pad needs a clause or 'cleanup'"
            );
            let is_clause = |&ty: &Type| types.is_pointer(ty) || matches!(types.kind(ty), TypeKind::Array { .. });
            require!(operands.iter().all(is_clause), "a clause is a pointer or an array");
        }
        (CatchRet | CleanupRet | CatchPad, _) => {
            let wanted = [CatchPad, CleanupPad, CatchSwitch]
                [usize::from(data.opcode != CatchRet) + usize::from(data.opcode == CatchPad)];
            let pad = scope.function.operands(inst)[0].as_inst();
            require!(
                pad.is_some_and(|pad| scope.function[pad].opcode == wanted),
                "this needs a '{}'",
                wanted.spelling()
            );
        }
        _ => {}
    }
    Ok(())
}

#[inline]
fn operation(scope: Scope<'_>, inst: Inst, operands: &[Type]) -> Checked {
    let InstData { opcode, ty: result, source_type, .. } = scope.function[inst];
    let constant = &|index: usize| match scope.function.operands(inst)[index].kind() {
        ValueKind::Const(constant) => Some(scope.constant(constant)),
        ValueKind::Index(index) => Some(Constant::Int(index.into())),
        _ => None,
    };
    let lookup = &|constant: Const| (scope.constants().ty(constant), scope.constant(constant));
    Operation { types: scope.types(), opcode, result, source_type, operands, constant, lookup }.check()
}

fn switch(scope: Scope<'_>, inst: Inst, ty: Type) -> Checked {
    require!(scope.types().int_bits(ty).is_some(), "a switch needs an integer, not '{}'", print::ty(scope.types(), ty));
    let mut cases: Vec<(u64, &[u64])> = Vec::new();
    for (case, _) in scope.function.cases(inst) {
        require!(scope.constants().ty(case) == ty, "a case must have the type of the switch's value");
        match scope.constant(case) {
            Constant::Int(value) => cases.push((value, &[])),
            Constant::WideInt(words) => cases.push((0, words)),
            _ => require!(false, "a case must be a plain integer"),
        }
    }
    cases.sort_unstable();
    require!(cases.windows(2).all(|pair| pair[0] != pair[1]), "two cases have the same value");
    Ok(())
}

#[inline]
fn memory_access(types: &Types, data: &InstData, operands: &[Type]) -> Checked {
    let (pointer, accessed) = match (data.opcode, operands) {
        (Opcode::Load, &[pointer]) => (pointer, data.ty),
        (Opcode::Store, &[value, pointer]) | (_, &[pointer, value, ..]) => (pointer, value),
        _ => (Type::PTR, Type::I8),
    };
    require!(types.is_pointer(pointer), "an address is a pointer, not '{}'", print::ty(types, pointer));
    require!(is_sized(types, accessed), "memory cannot hold '{}', which has no size", print::ty(types, accessed));
    if matches!(data.opcode, Opcode::Load | Opcode::Store) && !data.is_atomic() {
        return Ok(());
    }
    atomic(types, data, accessed, operands)
}

fn atomic(types: &Types, data: &InstData, accessed: Type, operands: &[Type]) -> Checked {
    use AtomicOrdering::*;
    let access = data.access();
    let is_word = types.int_bits(accessed).is_some() || types.is_pointer(accessed);
    let (is_ordered, is_typed) = match data.opcode {
        Opcode::Load => (!matches!(access.ordering, Release | AcqRel), true),
        Opcode::Store => (!matches!(access.ordering, Acquire | AcqRel), true),
        Opcode::Fence => (access.ordering >= Acquire, true),
        Opcode::AtomicCmpXchg => {
            let can_fail = matches!(access.failure_ordering, Monotonic | Acquire | SeqCst);
            (access.ordering >= Monotonic && can_fail, is_word && operands.last() == Some(&accessed))
        }
        _ => {
            use RmwOp::*;
            let is_typed = match data.rmw_op() {
                Xchg => is_word || types.float_kind(accessed).is_some(),
                FAdd | FSub | FMax | FMin | FMaximum | FMinimum => is_float(types, accessed),
                _ => is_int(types, accessed) && is_word,
            };
            (access.ordering >= Monotonic, is_typed)
        }
    };
    let (name, bits) = (data.opcode.spelling(), types.bits(accessed));
    require!(is_ordered, "'{name}' cannot have this ordering");
    require!(
        is_typed && bits >= 8 && bits.is_power_of_two(),
        "this atomic '{name}' cannot work on '{}'",
        print::ty(types, accessed)
    );
    Ok(())
}
