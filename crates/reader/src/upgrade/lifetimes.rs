//! Lifetime markers now name an alloca itself. They used to take any pointer, most often a cast of one.

use limpid_ir::{Constant, Function, Inst, Intrinsic, Module, Opcode, Scope, Value, limits};

/// The alloca that `pointer` is the very start of.
fn alloca_under(scope: Scope, mut pointer: Value) -> Option<Inst> {
    for _ in 0..limits::MAX_NESTING {
        let inst = pointer.as_inst()?;
        pointer = match (scope.function[inst].opcode, scope.function.operands(inst)) {
            (Opcode::Alloca, _) => return Some(inst),
            (Opcode::BitCast, &[source]) => source,
            (Opcode::GetElementPtr, [base, indices @ ..]) if indices.iter().all(|&it| scope.as_int(it) == Some(0)) => {
                *base
            }
            _ => return None,
        };
    }
    None
}

/// A marker whose alloca cannot be told may concern any, so then none in the function says anything.
pub fn point_at_allocas(module: &Module, function: &mut Function) {
    let scope = Scope::new(module, function);
    let is_marker = |&inst: &Inst| {
        function[inst].opcode == Opcode::Call
            && function.operands(inst).len() == 2
            && matches!(scope.call(inst).intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    };
    let describe = |inst: Inst| {
        let pointer = function.operands(inst)[1];
        (function[inst].operands.start as usize + 1, scope.ty(pointer), alloca_under(scope, pointer))
    };
    let markers: Vec<_> = function.body().filter(is_marker).map(describe).collect();
    let are_clear = markers.iter().all(|&(_, ty, alloca)| alloca.is_some_and(|alloca| function[alloca].ty == ty));
    for (slot, ty, alloca) in markers {
        function.operand_pool[slot] = match alloca {
            Some(alloca) if are_clear => alloca.into(),
            _ => function.constants.push(ty, Constant::Poison).into(),
        };
    }
}
