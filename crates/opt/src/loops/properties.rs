//! A loop's `!llvm.loop` properties, which are on its latch's branch. Names are given without `llvm.loop.`.

use limpid_ir::metadata::{NewNode, Node, NodeKind, Operand, kinds};
use limpid_ir::{AttrKind, Block, Md};
use smallvec::SmallVec;

use crate::analysis::Shape;
use crate::body::Body;

fn all<'p>(body: &Body<'p>, latch: Block) -> impl Iterator<Item = Node<'p>> + use<'p> {
    let metadata = &body.module.metadata;
    let id = body.attachment(body.terminator(latch), kinds::LOOP);
    id.into_iter().flat_map(|id| metadata.node(id).elements().skip(1))
}

fn name_of(property: Node<'_>) -> Option<&[u8]> {
    (property.kind() == NodeKind::Tuple).then(|| property.element(0)?.as_string()?.strip_prefix(b"llvm.loop."))?
}

/// The number that a property has; 1 if it has none.
pub fn get(body: &Body<'_>, latch: Block, name: &str) -> Option<u64> {
    let property = all(body, latch).find(|&property| name_of(property) == Some(name.as_bytes()))?;
    Some(property.element(1).and_then(|value| body.module.metadata_int(value)).unwrap_or(1))
}

/// Whether a property is there, and is not false.
pub fn has(body: &Body<'_>, latch: Block, name: &str) -> bool {
    get(body, latch, name).is_some_and(|value| value != 0)
}

/// Gives the loop an id of its own, with more properties that have no value. It loses those whose names start with
/// one of `dropped`.
pub fn add(body: &mut Body<'_>, latch: Block, names: &[&str], dropped: &[&str]) {
    let metadata = &body.module.metadata;
    let is_dropped = |name: &[u8]| {
        dropped.iter().any(|it| name.starts_with(it.as_bytes())) || names.iter().any(|it| name == it.as_bytes())
    };
    let mut properties: SmallVec<[Md; 8]> =
        all(body, latch).filter(|&property| !name_of(property).is_some_and(is_dropped)).map(Node::id).collect();
    properties.extend(names.iter().map(|name| {
        let operands = &[Operand::Node(metadata.intern(NewNode::String(format!("llvm.loop.{name}").as_bytes())))];
        metadata.intern(NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands })
    }));
    body.attach(body.terminator(latch), kinds::LOOP, Some(metadata.add_self_referring(&properties)));
}

/// Whether it is undefined for the loop to run for ever without an effect that others can see.
pub fn must_progress(body: &Body<'_>, shape: &Shape) -> bool {
    body.has_attr(AttrKind::MustProgress)
        || body.has_attr(AttrKind::WillReturn)
        || has(body, shape.latch, "mustprogress")
}
