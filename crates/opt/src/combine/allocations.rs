//! Removes an `alloca` or an allocation that is only written and freed.

use limpid_ir::{AttrKind, Call, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::rewrite::Site;
use crate::analysis::is_noalias_call;
use crate::body::Body;
use crate::ipo::infer_attrs::forbids_builtin;
use crate::transform::cfg;

/// Bits of `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;

/// Functions that may be removed in pairs: the name, what it does, and its family.
const LIBRARY: &[(&str, u64, &str)] = &[
    ("malloc", ALLOCATES, "malloc"),
    ("calloc", ALLOCATES, "malloc"),
    ("free", FREES, "malloc"),
    ("_Znwm", ALLOCATES, "_Znwm"),
    ("_ZnwmRKSt9nothrow_t", ALLOCATES, "_Znwm"),
    ("_ZdlPv", FREES, "_Znwm"),
    ("_ZdlPvm", FREES, "_Znwm"),
    ("_Znam", ALLOCATES, "_Znam"),
    ("_ZnamRKSt9nothrow_t", ALLOCATES, "_Znam"),
    ("_ZdaPv", FREES, "_Znam"),
    ("_ZdaPvm", FREES, "_Znam"),
];

/// The family of a call that does this.
fn family<'a>(body: &Body<'_>, call: Call<'a>, action: u64) -> Option<&'a [u8]> {
    let (decl, site, callee) = (call.decl?, call.site_attrs().function(), call.callee_attrs().function());
    if let Some(kind) = callee.int(AttrKind::AllocKind) {
        return callee.string("alloc-family").filter(|_| kind & action != 0 && !site.has(AttrKind::NoBuiltin));
    }
    let name = body.module.name(call.global?);
    let &(name, _, family) = LIBRARY.iter().find(|row| row.1 == action && row.0.as_bytes() == name)?;
    // A program may replace `operator new`. Only the calls that are marked, as those of `new` expressions are, may go.
    let is_library = family == "malloc"
        && !decl.has_body
        && ![site, callee, body.attrs().function()].into_iter().any(|attrs| forbids_builtin(attrs, name));
    (is_library || site.has(AttrKind::Builtin)).then_some(family.as_bytes())
}

/// Each instruction that uses the object or an offset from it, after that offset; `None` if one may read it.
fn idle_users(body: &Body<'_>, object: Inst) -> Option<SmallVec<[Inst; 16]>> {
    const MOST_USERS: usize = 512;
    let is_alloca = body[object].opcode == Opcode::Alloca;
    let mut users: SmallVec<[Inst; 16]> = smallvec::smallvec![object];
    let mut next = 0;
    while let Some(&pointer) = users.get(next) {
        next += 1;
        for each in body.uses(pointer).filter(|_| body[pointer].ty == Type::PTR) {
            let (user, index) = (each.user, body.operand_index(each));
            let is_idle = match (body[user].opcode, body.intrinsic(user)) {
                (Opcode::GetElementPtr, _) => body[user].ty == Type::PTR,
                (Opcode::Store, _) => index == 1 && body[user].is_simple_access(),
                (Opcode::ICmp, _) => {
                    pointer == object
                        && body[user].int_predicate() <= IntPredicate::Ne
                        && body.is_zero(body.operand(user, 1))
                        && !body.has_attr(AttrKind::NullPointerIsValid)
                }
                (Opcode::Call, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => true,
                (Opcode::Call, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) => {
                    index == 1 && body.is_zero(body.operand(user, 4))
                }
                (Opcode::Call, None) if !is_alloca && index == 1 && body[user].ty == Type::VOID => {
                    body[user].tail_kind() != limpid_ir::TailKind::MustTail
                        && family(body, body.call(user), FREES)
                            .is_some_and(|freed| Some(freed) == family(body, body.call(object), ALLOCATES))
                }
                _ => false,
            };
            if !is_idle || users.len() == MOST_USERS {
                return None;
            }
            users.push(user);
        }
    }
    Some(users)
}

#[inline]
pub fn remove_unread(site: &mut Site<'_, '_>) -> Option<Value> {
    let (object, body) = (site.inst, &mut *site.body);
    let is_alloca = body[object].opcode == Opcode::Alloca;
    if body[object].ty != Type::PTR || !(is_alloca || is_noalias_call(body, object)) {
        return None;
    }
    let users = idle_users(body, object)?;
    if !is_alloca {
        family(body, body.call(object), ALLOCATES)?;
    }
    for &user in users[1..].iter().rev() {
        if body[user].opcode == Opcode::ICmp {
            let answer = body.bool(body[user].int_predicate() == IntPredicate::Ne);
            body.replace_all_uses(user, answer);
        }
        body.erase(user);
    }
    if body[object].opcode != Opcode::Invoke {
        return Some(super::rewrite::ERASED);
    }
    let call = cfg::change_to_call(body, object);
    body.erase(call);
    Some(object.into())
}
