//! Source locations of inlined code: each gains the call as the last link of its `inlinedAt` chain.

use limpid_ir::Md;
use limpid_ir::metadata::{DebugLoc, Field, Metadata, NewNode, NodeKind, Operand};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) struct Locations<'m> {
    metadata: &'m Metadata,
    call: DebugLoc,
    /// For each link of the callee's chains, its copy. The end of a chain, `None`, becomes the call.
    links: FxHashMap<Option<Md>, Md>,
}

impl<'m> Locations<'m> {
    pub fn new(metadata: &'m Metadata, call: DebugLoc) -> Locations<'m> {
        Locations { metadata, call, links: FxHashMap::default() }
    }

    pub fn inlined(&mut self, location: DebugLoc) -> DebugLoc {
        let mut uncopied: SmallVec<[(Option<Md>, DebugLoc); 8]> = SmallVec::new();
        let mut next = location.inlined_at.expand();
        let mut outer = loop {
            if let Some(&copy) = self.links.get(&next) {
                break Some(copy);
            }
            // A chain that is a cycle ends where it would repeat.
            let is_new = |_: &Md| uncopied.len() < 64 || uncopied.iter().all(|link| link.0 != next);
            let Some(place) = next.filter(is_new).and_then(|link| DebugLoc::of(self.metadata.node(link))) else {
                let call = *self.links.entry(None).or_insert_with(|| add_link(self.metadata, self.call));
                break Some(call);
            };
            uncopied.push((next, place));
            next = place.inlined_at.expand();
        };
        for (link, place) in uncopied.into_iter().rev() {
            let copy = add_link(self.metadata, DebugLoc { inlined_at: outer.into(), ..place });
            self.links.insert(link, copy);
            outer = Some(copy);
        }
        DebugLoc { inlined_at: outer.into(), ..location }
    }
}

/// A distinct node, so that two calls on one line stay two.
fn add_link(metadata: &Metadata, location: DebugLoc) -> Md {
    let operand = |spec: &limpid_ir::metadata::FieldSpec| match spec.field {
        Field::Line => Operand::Int(location.line.into()),
        Field::Column => Operand::Int(location.column.into()),
        Field::Scope => Operand::Node(location.scope),
        Field::InlinedAt => location.inlined_at.expand().map_or(Operand::Null, Operand::Node),
        _ => Operand::Int(0),
    };
    let operands: SmallVec<[Operand; 8]> = NodeKind::Location.fields().iter().map(operand).collect();
    metadata.intern(NewNode::Operands { kind: NodeKind::Location, distinct: true, operands: &operands })
}
