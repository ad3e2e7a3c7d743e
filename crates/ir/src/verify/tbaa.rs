//! The rules for the tags of type-based alias analysis.
//!
//! A tag is a base type, the type that is accessed, and its offset in the base. A scalar type is a name and a parent, a
//! structure is a name and pairs of a type and an offset, and the root is a name alone.

use super::metadata::{arity, integer_at, tuple_at};
use crate::metadata::Node;
use crate::{Module, limits};

pub(super) fn is_tag(module: &Module, tag: Node<'_>) -> bool {
    let (Some(len @ 3..), Some(base)) = (arity(tag), tuple_at(tag, 0)) else {
        // The form from before tags had paths is the scalar type itself.
        return arity(tag) == Some(1) || is_scalar(module, tag, true);
    };
    let (Some(access), Some(offset)) = (tuple_at(tag, 1), number_at(module, tag, 2)) else { return false };
    // Types that start with their parent also have sizes. No front end writes them unless it is asked to.
    if tuple_at(access, 0).is_some() {
        return matches!(len, 4 | 5) && integer_at(module, tag, 3).is_some();
    }
    let is_flagged_well = len == 3 || len == 4 && matches!(number_at(module, tag, 3), Some(0 | 1));
    is_flagged_well && is_scalar(module, access, false) && leads_to(module, base, offset, access)
}

fn number_at(module: &Module, node: Node<'_>, index: usize) -> Option<u64> {
    module.metadata_int(node.element(index)?)
}

fn is_root(ty: Node<'_>) -> bool {
    arity(ty) < Some(2)
}

/// Whether a type and its parents are scalars up to a root. An old tag has a flag where they have a zero.
fn is_scalar(module: &Module, mut ty: Node<'_>, mut is_tag: bool) -> bool {
    for _ in 0..limits::MAX_NESTING {
        let ends_well = match arity(ty) {
            Some(3) => number_at(module, ty, 2).is_some_and(|number| number <= u64::from(is_tag)),
            len => len == Some(2),
        };
        match tuple_at(ty, 1).filter(|_| ends_well && ty.element(0).and_then(Node::as_string).is_some()) {
            Some(parent) if is_root(parent) => return true,
            Some(parent) if parent.id() != ty.id() => {
                ty = parent;
                is_tag = false;
            }
            _ => return false,
        }
    }
    true
}

/// Whether `access` is what lies at `offset` in `ty`.
fn leads_to<'m>(module: &Module, mut ty: Node<'m>, mut offset: u64, access: Node<'_>) -> bool {
    for _ in 0..limits::MAX_NESTING {
        // Equal nodes are one to LLVM, so names tell scalars apart.
        if ty.id() == access.id() || (is_scalar(module, ty, false) && name(ty) == name(access)) {
            return offset == 0;
        }
        // Offsets ascend, so the field is the last that starts in time.
        let starts = |field: usize| number_at(module, ty, 2 * field + 2);
        let (mut field, mut end) = (0, arity(ty).unwrap_or(0) / 2);
        while field + 1 < end {
            let middle = (field + end) / 2;
            if starts(middle).is_some_and(|start| start <= offset) { field = middle } else { end = middle }
        }
        let start = if arity(ty) == Some(2) { Some(0) } else { starts(field) };
        match (tuple_at(ty, 2 * field + 1), start.and_then(|start| offset.checked_sub(start))) {
            (Some(inner), Some(rest)) if inner.id() != ty.id() => {
                ty = inner;
                offset = rest;
            }
            _ => return false,
        }
    }
    true
}

fn name(ty: Node<'_>) -> Option<&[u8]> {
    ty.element(0)?.as_string()
}
