//! Source locations of inlined code: each gains the call as the last link of its `inlinedAt` chain.

use limpid_ir::Md;
use limpid_ir::metadata::{DebugLoc, Field, Metadata, NodeKind, Operand};
use rustc_hash::FxHashMap;

pub(super) struct Locations {
    /// The call's location.
    pub call: DebugLoc,
    /// For each link of the callee's chains, its copy. The end of a chain, `None`, becomes the call.
    links: FxHashMap<Option<Md>, Md>,
}

impl Locations {
    pub fn new(metadata: &mut Metadata, call: DebugLoc) -> Locations {
        Locations { call, links: FxHashMap::from_iter([(None, add_link(metadata, call))]) }
    }

    pub fn inlined(&mut self, metadata: &mut Metadata, location: DebugLoc) -> DebugLoc {
        let mut uncopied = Vec::new();
        let mut next = location.inlined_at.expand();
        let call = self.links[&None];
        while let Some(link) = next.filter(|_| !self.links.contains_key(&next)) {
            // Until it is copied a link stands for the call, which also ends a chain that is a cycle.
            self.links.insert(next, call);
            let Some(place) = DebugLoc::of(metadata.node(link)) else { break };
            uncopied.push((link, place));
            next = place.inlined_at.expand();
        }
        for (link, place) in uncopied.into_iter().rev() {
            let copy = add_link(metadata, self.relinked(place));
            self.links.insert(Some(link), copy);
        }
        self.relinked(location)
    }

    fn relinked(&self, location: DebugLoc) -> DebugLoc {
        DebugLoc { inlined_at: self.links[&location.inlined_at.expand()].into(), ..location }
    }
}

/// A distinct node, so that two calls on one line stay two.
fn add_link(metadata: &mut Metadata, location: DebugLoc) -> Md {
    let operands = NodeKind::Location.fields().iter().map(|spec| match spec.field {
        Field::Line => Operand::Int(location.line.into()),
        Field::Column => Operand::Int(location.column.into()),
        Field::Scope => Operand::Node(location.scope),
        Field::InlinedAt => location.inlined_at.expand().map_or(Operand::Null, Operand::Node),
        _ => Operand::Int(0),
    });
    metadata.push_operands(NodeKind::Location, true, operands)
}
