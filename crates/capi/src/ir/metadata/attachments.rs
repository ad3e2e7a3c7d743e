//! The metadata that is attached to instructions and globals. An instruction's location is apart from the rest.

use limpid_ir::metadata::{NodeKind, kinds};

use super::{Md, Storage};
use crate::ir::{Kind, Module, Value};

impl Value {
    #[inline]
    pub fn location(self) -> Option<Md> {
        self.location.get().map(Md::resolved)
    }

    pub fn set_location(self, location: Option<Md>) {
        self.location.set(location);
        self.touch();
    }

    /// Sorted by kind, and without an instruction's location.
    #[inline]
    pub fn attachments(self) -> Vec<(u32, Md)> {
        self.extra()
            .map_or(Vec::new(), |extra| extra.attachments.iter().map(|&(kind, node)| (kind, node.resolved())).collect())
    }

    /// The same, after the location.
    pub fn all_attachments(self) -> Vec<(u32, Md)> {
        self.location().map(|location| (kinds::DBG, location)).into_iter().chain(self.attachments()).collect()
    }

    pub fn attachment(self, kind: u32) -> Option<Md> {
        Some(self.all_attachments().into_iter().find(|each| each.0 == kind)?.1)
    }

    /// Replaces all that have this kind.
    pub fn set_attachment(self, kind: u32, node: Option<Md>) {
        if kind == kinds::DBG && self.kind() == Kind::Instruction {
            return self.set_location(node);
        }
        self.remove_attachments(|other| other == kind);
        node.inspect(|&node| self.add_attachment(kind, node));
    }

    pub fn add_attachment(self, kind: u32, node: Md) {
        let attachments = &mut self.extra_mut().attachments;
        attachments.insert(attachments.partition_point(|each| each.0 <= kind), (kind, node));
        self.touch();
    }

    pub fn remove_attachments(self, is_removed: impl Fn(u32) -> bool) {
        if self.extra().is_some() {
            self.extra_mut().attachments.retain(|each| !is_removed(each.0));
            self.touch();
        }
    }
}

impl Module {
    /// Returns whether there was any.
    pub fn strip_debug_info(self) -> bool {
        let mut has_changed = self.remove_named_metadata(|name| name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov");
        let mut loops = rustc_hash::FxHashMap::default();
        for value in self.globals().flat_map(|global| global.instructions().chain([global])) {
            has_changed |= value.attachment(kinds::DBG).is_some() || value.has_records();
            value.set_attachment(kinds::DBG, None);
            value.delete_records();
            if let Some(id) = value.attachment(kinds::LOOP) {
                value.set_attachment(kinds::LOOP, *loops.entry(id).or_insert_with(|| without_locations(id)));
            }
        }
        has_changed
    }
}

/// A loop's id without its locations, unless they are all that it says.
fn without_locations(id: Md) -> Option<Md> {
    let kept: Vec<_> =
        id.operands().filter(|it| it.node().is_none_or(|node| node.kind != NodeKind::Location)).collect();
    if kept.len() == id.operand_count() {
        return Some(id);
    }
    let new = (kept.len() > 1).then(|| id.context.node(NodeKind::Tuple, Storage::Distinct, kept))?;
    new.set_operand(0, new.into());
    Some(new)
}
