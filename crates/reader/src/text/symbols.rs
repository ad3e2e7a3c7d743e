//! The names that a module defines, and where its bodies are.
//!
//! The outline fills in every name. Definitions are set once as the tables are read, and then all threads share them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use limpid_ir::{AttrSetId, Block, ComdatId, Const, GlobalId, Md, Type, Value};
use rustc_hash::FxHashMap;

use super::keywords;
use super::lexer::{Kind, Lexer, Token};

/// What follows a sigil. `%1` and `%"1"` differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Text(Cow<'a, [u8]>),
    Number(u64),
}

impl<'a> Name<'a> {
    #[inline]
    pub fn of(token: &Token<'a>) -> Name<'a> {
        match token.kind {
            Kind::LocalId | Kind::GlobalId | Kind::LabelId => Name::Number(token.number),
            _ => Name::Text(token.unescaped()),
        }
    }

    /// Empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Name::Text(text) => text,
            Name::Number(_) => &[],
        }
    }
}

/// Where a global is in the input.
#[derive(Default)]
pub(super) struct DefinitionSpan {
    /// Where its definition starts.
    pub start: usize,
    /// A function's body, with its braces.
    pub body: Range<usize>,
    /// A body's labels, found if a `blockaddress` asks.
    labels: OnceLock<FxHashMap<Name<'static>, Block>>,
}

impl DefinitionSpan {
    pub fn new(start: usize, body: Range<usize>) -> DefinitionSpan {
        DefinitionSpan { start, body, labels: OnceLock::new() }
    }
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// Indices into `types`.
    pub type_names: FxHashMap<Name<'a>, u32>,
    pub types: Vec<OnceLock<Type>>,
    pub globals: FxHashMap<Name<'a>, GlobalId>,
    /// By global.
    pub places: Vec<DefinitionSpan>,
    /// For an intrinsic that is not declared, and a type that its first call did not have: the declaration that serves.
    pub overloads: FxHashMap<(Value, Type), Value>,
    pub comdats: FxHashMap<Cow<'a, [u8]>, ComdatId>,
    /// Each with the offset of its last definition, which is the one that counts.
    pub attribute_groups: FxHashMap<u64, (usize, OnceLock<AttrSetId>)>,
    /// The numbers of the metadata nodes, ascending. A number's index is its node.
    pub node_numbers: Vec<u64>,
    /// The tuples that bodies spell in place, by offset, each with its end. They may hold constants, which must be the
    /// module's, so they are read with the tables.
    pub body_tuples: FxHashMap<usize, (Md, usize)>,
}

impl Symbols<'_> {
    /// The globals' addresses are the first constants of the module.
    #[inline]
    pub fn address(&self, global: GlobalId) -> Const {
        Const(global.0)
    }

    #[inline]
    pub fn node(&self, number: u64) -> Option<Md> {
        if self.node_numbers.get(number as usize) == Some(&number) {
            return Some(Md(number as u32));
        }
        self.node_numbers.binary_search(&number).ok().map(|index| Md(index as u32))
    }

    /// Where a numbered node is defined, or else the start of the input. It is for an error, and scans the input again.
    #[cold]
    pub fn node_place(&self, input: &[u8], node: Md) -> usize {
        let number = self.node_numbers.get(node.0 as usize);
        let nodes = super::outline::scan(input).map(|outline| outline.nodes).unwrap_or_default();
        nodes.iter().find(|it| Some(&it.number) == number).map_or(0, |it| it.range.start as usize)
    }

    /// The block of `function` that has this label.
    pub fn block(&self, input: &[u8], function: GlobalId, label: &Name<'_>) -> Option<Block> {
        let place = &self.places[function.0 as usize];
        let labels: &FxHashMap<Name<'_>, Block> = place.labels.get_or_init(|| find_labels(&input[place.body.clone()]));
        labels.get(label).copied()
    }
}

/// A block's number is that of the terminators before it. Labels inside round brackets name fields.
fn find_labels(body: &[u8]) -> FxHashMap<Name<'static>, Block> {
    let mut lexer = Lexer::new(body, 0);
    let (mut labels, mut block, mut depth) = (FxHashMap::default(), Block::ENTRY, 0i64);
    loop {
        let token = lexer.next_token();
        match token.kind {
            Kind::End => return labels,
            Kind::Punct(b'(') => depth += 1,
            Kind::Punct(b')') => depth -= 1,
            Kind::Label if depth == 0 => _ = labels.insert(Name::Text(token.unescaped().into_owned().into()), block),
            Kind::LabelId if depth == 0 => _ = labels.insert(Name::Number(token.number), block),
            Kind::Word if keywords::opcode(token.text).is_some_and(|opcode| opcode.is_terminator()) => block.0 += 1,
            _ => {}
        }
    }
}
