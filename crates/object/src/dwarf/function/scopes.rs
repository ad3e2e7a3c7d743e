//! The tree of a function's lexical blocks and inlined calls, and the code that each covers.
//!
//! A scope that only wraps another covers the same code, and shares its ranges. So a deep chain of inlined calls costs
//! no more than its innermost.

use cranelift_entity::packed_option::PackedOption;
use limpid_ir::metadata::{DebugLoc, Field, Metadata, Node, NodeKind};
use limpid_ir::{Md, Span};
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
    /// In [`FunctionInfo::ranges`]. The function's own scope has none.
    pub ranges: Span,
}

/// What is worked out about a scope on the way to its ranges.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    has_own_code: bool,
    children: u32,
    last_child: u32,
    /// The nearest scope around it that is no mere wrapper.
    outer: u32,
    /// Where its current range starts.
    opened: u32,
}

impl Extent {
    fn is_wrapper(self) -> bool {
        !self.has_own_code && self.children == 1
    }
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
    extents: Vec<Extent>,
    /// Each change of scope, and its offset.
    switches: Vec<(u32, u32)>,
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
        self.list.push(CodeScope { node: subprogram, inlined_at: None.into(), parent: ROOT, ranges: Span::EMPTY });
        self.extents.clear();
        self.extents.push(Extent { has_own_code: true, ..Extent::default() });
        self.switches.clear();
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
            let outer = &mut self.extents[parent as usize];
            outer.children += 1;
            outer.last_child = self.list.len() as u32;
            let depth = outer.depth + 1;
            self.extents.push(Extent { depth, ..Extent::default() });
            self.list.push(CodeScope { node, inlined_at, parent, ranges: Span::EMPTY });
            parent = self.list.len() as u32 - 1;
            self.numbers.insert(key, parent);
        }
        parent
    }

    /// The code from `offset` on is in the scope of `location`.
    pub fn enter(&mut self, metadata: &Metadata, location: DebugLoc, offset: u32) {
        let scope = self.find_or_add(metadata, location);
        self.extents[scope as usize].has_own_code = true;
        self.switches.push((scope, offset));
    }

    pub fn finish(&mut self, size: u32, info: &mut FunctionInfo) {
        for (index, scope) in self.list.iter().enumerate() {
            let parent = self.extents[scope.parent as usize];
            self.extents[index].outer = if parent.is_wrapper() { parent.outer } else { scope.parent };
        }
        let mut current = ROOT;
        for &(scope, offset) in self.switches.iter().chain(&[(ROOT, size)]) {
            switch(&mut self.extents, current, scope, offset, &mut info.ranges);
            current = scope;
        }
        info.ranges.sort_unstable_by_key(|range| u64::from(range.scope) << 32 | u64::from(range.start));
        let mut start = 0;
        for ranges in info.ranges.chunk_by(|first, second| first.scope == second.scope) {
            let len = ranges.len() as u32;
            self.list[ranges[0].scope as usize].ranges = Span { start, len };
            start += len;
        }
        for (index, extent) in self.extents.iter().enumerate().rev().filter(|(_, extent)| extent.is_wrapper()) {
            self.list[index].ranges = self.list[extent.last_child as usize].ranges;
        }
        info.scopes.extend_from_slice(&self.list);
    }
}

/// Closes and opens ranges up to the scope that holds both the one that is left and the one that is entered.
fn switch(extents: &mut [Extent], mut leaving: u32, mut entering: u32, offset: u32, ranges: &mut Vec<ScopeRange>) {
    while leaving != entering {
        let Extent { outer, depth, opened, .. } = extents[leaving as usize];
        let entered = &mut extents[entering as usize];
        if depth >= entered.depth {
            if opened < offset {
                ranges.push(ScopeRange { scope: leaving, start: opened, end: offset });
            }
            leaving = outer;
        } else {
            entered.opened = offset;
            entering = entered.outer;
        }
    }
}
