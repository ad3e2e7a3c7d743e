//! The tree of a function's lexical blocks and inlined calls, and the code that each covers.

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::Md;
use limpid_ir::metadata::{DebugLoc, Field, Metadata, Node, NodeKind};
use rustc_hash::FxHashMap;

use super::FunctionInfo;

/// The function's own scope.
const ROOT: u32 = 0;

/// How many changes of file may wrap one scope. Front ends use one or two.
const MAX_FILE_SCOPES: usize = 64;

#[derive(Clone, Copy)]
pub(in crate::dwarf) struct CodeScope {
    /// A subprogram or a lexical block.
    pub node: Md,
    /// The location of the call whose inlined body it is, or is part of.
    pub inlined_at: PackedOption<Md>,
    pub parent: u32,
    depth: u32,
    /// Where its current range starts.
    opened: u32,
}

#[derive(Clone, Copy)]
pub(in crate::dwarf) struct ScopeRange {
    pub scope: u32,
    pub start: u32,
    pub end: u32,
}

type Key = (Md, PackedOption<Md>);

#[derive(Default)]
pub(super) struct Scopes {
    list: Vec<CodeScope>,
    numbers: FxHashMap<Key, u32>,
    ranges: Vec<ScopeRange>,
    current: u32,
    chain: Vec<Key>,
}

/// A `DILexicalBlockFile` only changes the file of the scope around it.
fn without_files(mut scope: Node<'_>) -> Node<'_> {
    for _ in 0..MAX_FILE_SCOPES {
        match scope.node(Field::Scope) {
            Some(outer) if scope.kind() == NodeKind::LexicalBlockFile => scope = outer,
            _ => break,
        }
    }
    scope
}

impl Scopes {
    pub fn start(&mut self, subprogram: Md) {
        for scope in self.list.drain(..) {
            self.numbers.remove(&(scope.node, scope.inlined_at));
        }
        self.list.push(CodeScope { node: subprogram, inlined_at: None.into(), parent: ROOT, depth: 0, opened: 0 });
        self.current = ROOT;
    }

    /// The scope that `node` has within one inlined call, if any code is in it.
    pub fn find(&self, node: Node, inlined_at: PackedOption<Md>) -> Option<u32> {
        let node = without_files(node).id();
        if node == self.list[0].node && inlined_at.is_none() {
            return Some(ROOT);
        }
        self.numbers.get(&(node, inlined_at)).copied()
    }

    fn find_or_add(&mut self, metadata: &Metadata, mut location: DebugLoc) -> u32 {
        // Each scope is entered in the table on the way up, so that a cycle comes back to one, and so to the root.
        let mut parent = loop {
            let node = without_files(metadata.node(location.scope));
            let key = (node.id(), location.inlined_at);
            let outer = match node.kind() {
                NodeKind::LexicalBlock => node.get(Field::Scope).as_node().map(|scope| DebugLoc { scope, ..location }),
                NodeKind::Subprogram => location.inlined_at.expand().and_then(|call| DebugLoc::of(metadata.node(call))),
                _ => None,
            };
            let Some(outer) = outer else { break ROOT };
            if let Some(&known) = self.numbers.get(&key) {
                break known;
            }
            self.numbers.insert(key, ROOT);
            self.chain.push(key);
            location = outer;
        };
        while let Some(key @ (node, inlined_at)) = self.chain.pop() {
            let depth = self.list[parent as usize].depth + 1;
            self.list.push(CodeScope { node, inlined_at, parent, depth, opened: 0 });
            parent = self.list.len() as u32 - 1;
            self.numbers.insert(key, parent);
        }
        parent
    }

    /// The code from `offset` on is in the scope of `location`.
    pub fn enter(&mut self, metadata: &Metadata, location: DebugLoc, offset: u32) {
        let scope = self.find_or_add(metadata, location);
        self.switch_to(scope, offset);
    }

    /// Closes and opens ranges up to the scope that holds both the current one and the new.
    fn switch_to(&mut self, scope: u32, offset: u32) {
        let (mut leaving, mut entering) = (std::mem::replace(&mut self.current, scope), scope);
        while leaving != entering {
            let CodeScope { parent, depth, opened, .. } = self.list[leaving as usize];
            let entered = &mut self.list[entering as usize];
            if depth >= entered.depth {
                if opened < offset {
                    self.ranges.push(ScopeRange { scope: leaving, start: opened, end: offset });
                }
                leaving = parent;
            } else {
                (entered.opened, entering) = (offset, entered.parent);
            }
        }
    }

    pub fn finish(&mut self, size: u32, info: &mut FunctionInfo) {
        self.switch_to(ROOT, size);
        self.ranges.sort_unstable_by_key(|range| u64::from(range.scope) << 32 | u64::from(range.start));
        info.ranges.append(&mut self.ranges);
        info.scopes.extend_from_slice(&self.list);
    }
}
