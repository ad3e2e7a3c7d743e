//! The checks of the stack guard, before each return and each call that can only throw.

use limpid_ir::Inst;
use limpid_lowering::libcalls::Libcall;
use limpid_lowering::stack_protector::throws;

use crate::operands::Callee;
use crate::selector::Selector;
use crate::target::FastTarget;

/// Uses no register but the integer scratch one, unless the guard has been overwritten.
#[inline]
pub fn check<T: FastTarget>(s: &mut Selector<T>) {
    if let Some(slot) = s.state.frame.stack_guard {
        s.state.frame.has_calls = true;
        let cond = T::stack_guard_differs(s, slot);
        s.only_if(cond, |s| T::call(s, Callee::Library(Libcall::StackCheckFail), None, false));
    }
}

#[inline(always)]
pub fn check_before<T: FastTarget>(s: &mut Selector<T>, call: Inst) {
    if s.state.frame.stack_guard.is_some() && throws(s.scope, call) {
        check(s);
    }
}
