//! How many bytes lie between a pointer and the end of its object, as far as one function shows.
//!
//! `_FORTIFY_SOURCE` checks nothing where the answer is unknown.

use limpid_ir::{AttrKind, Constant, GepStep, GepWalk, GlobalId, Inst, Linkage, Opcode, Scope, Type, Value};
use smallvec::SmallVec;

/// How many values one question may look at.
const MAX_STEPS: u32 = 100;

pub(super) enum Size {
    Bytes(u64),
    Product(Value, Factor),
}

#[derive(Clone, Copy)]
pub(super) enum Factor {
    Value(Value),
    Number(u64),
}

struct Search<'a> {
    scope: Scope<'a>,
    wants_minimum: bool,
    null_is_unknown: bool,
    steps_left: u32,
}

/// The answer of type `ty`, for the intrinsic's three flags.
pub(super) fn of(
    scope: Scope,
    pointer: Value,
    ty: Type,
    [wants_minimum, null_is_unknown, is_dynamic]: [bool; 3],
) -> Option<Size> {
    let mut search = Search { scope, wants_minimum, null_is_unknown, steps_left: MAX_STEPS };
    if let Some(bytes) = search.remaining(pointer, 0) {
        return Some(Size::Bytes(bytes));
    }
    let (count, factor) = allocation(scope, pointer.as_inst().filter(|_| is_dynamic)?)?;
    let needs_cast = scope.ty(count) != ty || matches!(factor, Factor::Value(it) if scope.ty(it) != ty);
    (!needs_cast).then_some(Size::Product(count, factor))
}

/// The two factors of the size of what an instruction allocates.
fn allocation(scope: Scope, inst: Inst) -> Option<(Value, Factor)> {
    let data = &scope.function[inst];
    match data.opcode {
        Opcode::Alloca => {
            Some((scope.function.operands(inst)[0], Factor::Number(scope.types().alloc_size(data.source_type))))
        }
        Opcode::Call | Opcode::Invoke => {
            let call = scope.call(inst);
            let indices = [call.site_attrs(), call.callee_attrs()]
                .iter()
                .find_map(|it| it.function().int(AttrKind::AllocSize))?;
            let argument = |index: u32| call.args().get(index as usize).copied();
            Some((argument((indices >> 32) as u32)?, argument(indices as u32).map_or(Factor::Number(1), Factor::Value)))
        }
        _ => None,
    }
}

impl Search<'_> {
    /// The bytes that are left `offset` bytes past `pointer`.
    fn remaining(&mut self, pointer: Value, offset: i64) -> Option<u64> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let scope = self.scope;
        let whole = |size: u64| Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)));
        let Some(inst) = pointer.as_inst() else {
            return match scope.constant(pointer.as_const()?) {
                Constant::Zero if !self.null_is_unknown && scope.ty(pointer) == Type::PTR => whole(0),
                Constant::Undef | Constant::Poison => whole(0),
                Constant::Global(global) => whole(self.size_of_global(global)?),
                Constant::Expr(expr) => {
                    let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&it| it.into()).collect();
                    self.derived(expr.opcode, expr.source_type, &operands, offset)
                }
                _ => None,
            };
        };
        if let Some((count, factor)) = allocation(scope, inst) {
            let factor = match factor {
                Factor::Value(value) => scope.as_int(value)?,
                Factor::Number(number) => number,
            };
            return whole(scope.as_int(count)?.checked_mul(factor)?);
        }
        let data = &scope.function[inst];
        match data.opcode {
            Opcode::Argument => {
                whole(scope.types().alloc_size(scope.attrs().param(inst.0 as usize).ty(AttrKind::ByVal)?))
            }
            opcode => self.derived(opcode, data.source_type, scope.function.operands_of(data), offset),
        }
    }

    fn derived(&mut self, opcode: Opcode, source_type: Type, operands: &[Value], mut offset: i64) -> Option<u64> {
        match opcode {
            Opcode::BitCast => self.remaining(operands[0], offset),
            Opcode::GetElementPtr => {
                let constants = self.scope.constants();
                let mut walk = GepWalk::new(constants, source_type);
                for &index in &operands[1..] {
                    offset = offset.checked_add(match walk.step(index)? {
                        GepStep::Field(field) => field as i64,
                        GepStep::Scaled(size) => constants.as_index(index.as_const()?)?.checked_mul(size as i64)?,
                    })?;
                }
                self.remaining(operands[0], offset)
            }
            Opcode::Select => self.bound(operands[1..].iter(), offset),
            Opcode::PHI => self.bound(operands.iter().step_by(2), offset),
            _ => None,
        }
    }

    /// The least or the greatest answer for several pointers.
    fn bound<'v>(&mut self, pointers: impl Iterator<Item = &'v Value>, offset: i64) -> Option<u64> {
        let sizes: SmallVec<[u64; 2]> = pointers.map(|&it| self.remaining(it, offset)).collect::<Option<_>>()?;
        if self.wants_minimum { sizes.into_iter().min() } else { sizes.into_iter().max() }
    }

    /// The definition that the linker chooses may be larger than one that it can replace, or than a declaration.
    fn size_of_global(&self, id: GlobalId) -> Option<u64> {
        let global = &self.scope.module[id];
        let is_final = global.as_variable()?.initializer.is_some()
            && !matches!(global.linkage, Linkage::WeakAny | Linkage::LinkOnceAny | Linkage::Common);
        let is_known = is_final || self.wants_minimum && global.linkage != Linkage::ExternWeak;
        is_known.then(|| self.scope.types().alloc_size(global.value_type))
    }
}
