//! Type-based alias analysis, over struct-path tags.
//!
//! A tag is `(base type, access type, offset)`. A scalar type is `(name, parent, 0)`, and a structure
//! `(name, field type, offset, …)`. Any other form may alias anything.

use limpid_ir::metadata::{Node, NodeKind};
use limpid_ir::{Md, Module};

/// Bounds every walk, since nodes may form cycles.
const MOST_LEVELS: usize = 32;

#[derive(Clone, Copy)]
struct Tag<'m> {
    base: Node<'m>,
    access: Node<'m>,
    offset: u64,
}

pub(super) fn may_alias(module: &Module, first: Md, second: Md) -> bool {
    let (Some(first), Some(second)) = (tag(module, first), tag(module, second)) else { return true };
    let common =
        ancestors(first.access).find(|&ty| ancestors(second.access).any(|other| is_same(module, ty, other, 0)));
    let Some(common) = common else { return true };
    contains(module, first, second, common).or_else(|| contains(module, second, first, common)).unwrap_or(false)
}

fn tag(module: &Module, id: Md) -> Option<Tag<'_>> {
    let node = module.metadata.node(id);
    let (base, access) = (node.element(0)?, node.element(1)?);
    base.element(0)?.as_string()?;
    Some(Tag { base, access, offset: module.metadata_int(node.element(2)?)? })
}

fn ancestors(ty: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(ty), |ty| ty.element(1)).take(MOST_LEVELS)
}

/// LLVM makes equal nodes one as it reads them, and we do not.
fn is_same(module: &Module, first: Node<'_>, second: Node<'_>, depth: usize) -> bool {
    if first.id() == second.id() || depth == MOST_LEVELS {
        return true;
    }
    match (first.kind(), second.kind()) {
        (NodeKind::Tuple, NodeKind::Tuple) => {
            first.operands().len() == second.operands().len()
                && first.elements().zip(second.elements()).all(|(left, right)| is_same(module, left, right, depth + 1))
        }
        (NodeKind::String, NodeKind::String) => first.as_string() == second.as_string(),
        (NodeKind::Value, NodeKind::Value) => module.metadata_int(first) == module.metadata_int(second),
        _ => false,
    }
}

/// If `inner` may be an access to a part of the object that `outer` accesses: whether they may be the same member.
fn contains(module: &Module, outer: Tag<'_>, inner: Tag<'_>, common: Node<'_>) -> Option<bool> {
    let is_whole = |tag: Tag<'_>| is_same(module, tag.base, tag.access, 0);
    if is_whole(outer) && is_same(module, outer.access, common, 0) {
        return Some(true);
    }
    let (mut ty, mut offset) = (outer.base, outer.offset);
    for _ in 0..MOST_LEVELS {
        if is_same(module, ty, inner.base, 0) {
            return Some(offset == inner.offset || is_same(module, ty, outer.access, 0) || is_whole(inner));
        }
        let start = |field: usize| ty.element(2 * field + 2).and_then(|it| module.metadata_int(it)).unwrap_or(0);
        let field = (0..ty.operands().len() / 2).rfind(|&field| start(field) <= offset)?;
        offset -= start(field);
        ty = ty.element(2 * field + 1)?;
    }
    Some(true)
}
