//! A selection DAG after a stage, and the lines between two dumps that say which nodes were rewritten.

use std::ops::Range;

use limpid_observe::events::dag::{Combined, Graph, GraphNode};
use rustc_hash::FxHashMap;

use super::{Fit, Item, Reader, Record, leading_number};
use crate::vocabulary::intern;

const HEADING: &str = " selection DAG:";
/// A symbol is printed raw between single quotes, and inline assembly is a symbol.
const SYMBOL: &str = "ExternalSymbol";

pub(crate) const FIRST_STAGE: &str = "Initial";
pub(crate) const LAST_STAGE: &str = "Selected";

/// The block that a DAG is for.
#[derive(Clone, Default)]
pub(crate) struct Owner {
    pub function: String,
    pub block: u32,
    pub block_name: String,
}

pub(crate) struct Dag {
    pub owner: Owner,
    pub stage: &'static str,
    /// The nodes' lines as they were printed. The root is last.
    pub text: String,
    rewrites: Rewrites,
}

/// What happened since the last dump.
#[derive(Default)]
pub(super) struct Rewrites {
    /// The node that is being selected or combined, and its operation.
    subject: Option<(u32, String)>,
    /// By node: the operation that it was selected for.
    matched: Vec<(u32, String)>,
    /// Each is the rule, the node, its operation, and its replacement.
    combines: Vec<(&'static str, u32, String, u32)>,
}

impl Rewrites {
    /// Returns whether the line is about a rewrite.
    pub fn read(&mut self, line: &str) -> bool {
        let node_after = |starts: &[&str]| starts.iter().find_map(|start| split_node(line.strip_prefix(start)?));
        if let Some((id, _, op)) = node_after(&["ISEL: Starting selection on root node: ", "Combining: "]) {
            self.subject = Some((id, op.to_owned()));
        } else if let Some((id, ..)) = node_after(&["  Morphed node: ", "  Created node: "]) {
            self.matched.extend(self.subject.as_ref().map(|(_, op)| (id, format!("pattern for {op}"))));
        } else if let Some((replacement, ..)) = node_after(&[" ... into: "]) {
            self.combines.extend(self.subject.take().map(|(node, op)| ("combine", node, op, replacement)));
        } else if let Some(rule) = named_rule(line) {
            self.matched.push(rule);
        } else if let Some(combine) = named_combine(line) {
            self.combines.push(combine);
        } else {
            return false;
        }
        true
    }
}

/// limpid's `ISEL: rule NAME gives t5: …`.
fn named_rule(line: &str) -> Option<(u32, String)> {
    let (rule, node) = line.strip_prefix("ISEL: rule ")?.split_once(" gives ")?;
    Some((split_node(node)?.0, rule.to_owned()))
}

/// limpid's `Combine: NAME replaces t5 (add) by t7`.
fn named_combine(line: &str) -> Option<(&'static str, u32, String, u32)> {
    let (rule, rest) = line.strip_prefix("Combine: ")?.split_once(" replaces t")?;
    let (node, rest) = leading_number(rest)?;
    let (op, replacement) = rest.strip_prefix(" (")?.rsplit_once(") by t")?;
    Some((intern(rule), node, op.to_owned(), replacement.parse().ok()?))
}

/// The id, the types and the operation in `t7: i32,ch = load<…> t0, t2`.
fn split_node(line: &str) -> Option<(u32, &str, &str)> {
    let (id, rest) = leading_number(line.strip_prefix('t')?)?;
    let (types, rest) = rest.strip_prefix(':')?.split_once('=')?;
    Some((id, types.trim(), rest.trim_start().split([' ', '<', '\'', ',']).next()?))
}

pub(super) fn is_heading(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_uppercase()) && line.contains(HEADING)
}

/// Where the text of the first quoted symbol starts.
fn symbol_start(line: &str) -> Option<usize> {
    let name = line.find(SYMBOL)? + SYMBOL.len();
    let quote = name + line[name..].bytes().take_while(|&byte| byte == b':' || byte.is_ascii_alphanumeric()).count();
    line[quote..].starts_with('\'').then_some(quote + 1)
}

/// The quote that ends a symbol. Assembly may have quotes too, so what follows must be what follows an operand.
fn symbol_end(text: &str) -> Option<usize> {
    let is_end = |rest: &str| rest.is_empty() || [", ", " [", " # D:"].iter().any(|next| rest.starts_with(next));
    text.match_indices('\'').map(|(at, _)| at).find(|&at| is_end(&text[at + 1..]))
}

pub(super) fn closes_symbol(line: &str) -> bool {
    symbol_end(line).is_some()
}

pub(super) fn has_open_symbol(line: &str) -> bool {
    line.contains('\'') && symbol_start(line).is_some_and(|start| !closes_symbol(&line[start..]))
}

/// The bytes of a node's line that are a symbol's text, where `t0` is a RISC-V register and no node.
pub(crate) fn symbol_range(line: &str) -> Range<usize> {
    symbol_start(line).map_or(0..0, |start| start..symbol_end(&line[start..]).map_or(line.len(), |end| start + end))
}

/// The operands that have lines of their own, each as a node and one of its results.
fn operands(line: &str) -> Vec<(u32, u32)> {
    let symbol = symbol_range(line);
    let operand = |at: usize| {
        let (id, rest) = leading_number(&line[at + 2..])?;
        let (result, rest) = rest.strip_prefix(':').and_then(leading_number).unwrap_or((0, rest));
        (rest.is_empty() || rest.starts_with([',', ' '])).then_some((id, result))
    };
    line.match_indices(" t").filter(|(at, _)| !symbol.contains(at)).filter_map(|(at, _)| operand(at)).collect()
}

impl Dag {
    pub fn combines(&self) -> impl Iterator<Item = Combined> {
        self.rewrites.combines.iter().map(|&(rule, node, ref op, replacement)| Combined {
            block: self.owner.block,
            rule,
            node,
            op: op.clone(),
            replacement,
        })
    }

    /// In the order of the lines.
    pub fn nodes(&self) -> Vec<GraphNode> {
        let rules: FxHashMap<u32, &str> = self.rewrites.matched.iter().map(|(id, rule)| (*id, rule.as_str())).collect();
        let node = |line: &str| {
            let text = line.trim_start();
            let (id, types, op) = split_node(text)?;
            Some(GraphNode {
                id,
                op: op.to_owned(),
                text: text.to_owned(),
                types: types.split(',').map(str::to_owned).collect(),
                operands: operands(text),
                inst: None,
                rule: rules.get(&id).map(|rule| intern(rule)),
                depth: Some(((line.len() - text.len()) as u32 / 2).saturating_sub(1)),
            })
        };
        self.text.lines().filter_map(node).collect()
    }

    /// Each node comes after its operands. A dump that is sorted already keeps its order.
    pub fn sorted(&self) -> Graph {
        let nodes = self.nodes();
        let starts = 0..nodes.len();
        let Owner { block, block_name, .. } = self.owner.clone();
        Graph { block, block_name, stage: self.stage, nodes: postorder(nodes, starts) }
    }
}

/// The nodes in the order in which depth-first searches from each of `starts` leave them.
pub(crate) fn postorder(nodes: Vec<GraphNode>, starts: impl Iterator<Item = usize>) -> Vec<GraphNode> {
    let indices: FxHashMap<u32, usize> = nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
    let mut unvisited: Vec<Option<GraphNode>> = nodes.into_iter().map(Some).collect();
    let mut order = Vec::new();
    let mut stack = Vec::new();
    for start in starts {
        stack.extend(unvisited[start].take().map(|node| (node, 0)));
        while let Some((node, next)) = stack.pop() {
            let Some(&(operand, _)) = node.operands.get(next) else {
                order.push(node);
                continue;
            };
            stack.push((node, next + 1));
            stack.extend(indices.get(&operand).and_then(|&index| unvisited[index].take()).map(|node| (node, 0)));
        }
    }
    order
}

pub(super) struct DagReader(Dag);

impl DagReader {
    /// Reads `Initial selection DAG: %bb.0 'f:entry'`. A heading without a block is about the `last` one.
    pub fn open(line: &str, last: &mut Owner, rewrites: &mut Rewrites) -> Option<Self> {
        let (stage, rest) = line.split_once(HEADING).filter(|_| is_heading(line))?;
        if let Some(rest) = rest.strip_prefix(" %bb.") {
            let (block, rest) = leading_number(rest)?;
            let names = rest.strip_prefix(" '")?.strip_suffix('\'')?;
            // Either name may have a colon in it.
            let known = names.strip_prefix(&last.function).and_then(|rest| rest.strip_prefix(':'));
            let (function, name) = known.map(|name| (last.function.as_str(), name)).or(names.rsplit_once(':'))?;
            *last = Owner { function: function.to_owned(), block, block_name: name.to_owned() };
        }
        let rewrites = std::mem::take(rewrites);
        Some(Self(Dag { owner: last.clone(), stage: intern(stage), text: String::new(), rewrites }))
    }
}

impl Reader for DagReader {
    fn line(&mut self, line: &str) -> Fit {
        if line.starts_with("  ") && split_node(line.trim_start()).is_some() {
            self.0.text.extend([line, "\n"]);
            Fit::Inside
        } else if line.starts_with("SelectionDAG has ") {
            Fit::Inside
        } else if line.is_empty() && !self.0.text.is_empty() {
            Fit::Last
        } else {
            Fit::Stray
        }
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        Some(Item { function: Some(self.0.owner.function.clone()), record: Record::Dag(self.0), is_whole: saw_last })
    }
}
