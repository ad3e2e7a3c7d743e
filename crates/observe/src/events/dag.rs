//! The selection DAG's events: a graph after a stage, and the combines that fired on the way to it.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Event, TextStyle, Topic};

/// One node of a [`Graph`].
#[derive(Clone, Debug)]
pub struct GraphNode {
    pub id: u32,
    /// The operation's name.
    pub op: String,
    /// The node's line: `t7: i32 = add t2, Constant:i32<1>`.
    pub text: String,
    pub types: Vec<String>,
    /// A node and one of its results, for each operand.
    pub operands: Vec<(u32, u32)>,
    /// The index of the IR instruction that it came from.
    pub inst: Option<u32>,
    /// The selection rule that made it.
    pub rule: Option<&'static str>,
    /// How far its line is indented; `None` for a leaf, which its users spell out instead.
    pub depth: Option<u32>,
}

/// The DAG of a machine block after a stage.
#[derive(Clone, Debug)]
pub struct Graph {
    pub block: u32,
    /// The IR block's name, if it has one.
    pub block_name: String,
    /// LLVM's name for the stage, such as `Optimized lowered`.
    pub stage: &'static str,
    /// In the order of their lines.
    pub nodes: Vec<GraphNode>,
}

impl Event for Graph {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if !style.topics.contains(Topic::DAG) {
            return;
        }
        let Graph { block, block_name, stage, nodes } = self;
        if style.topics.contains(Topic::RULES) {
            for (node, rule) in nodes.iter().filter_map(|node| Some((node, node.rule?))) {
                let _ = writeln!(out, "ISEL: rule {rule} gives {}", node.text);
            }
        }
        let _ = writeln!(out, "\n{stage} selection DAG: %bb.{block} '{}:{block_name}'", style.function);
        let _ = writeln!(out, "SelectionDAG has {} nodes:", nodes.len());
        for (node, depth) in nodes.iter().filter_map(|node| Some((node, node.depth?))) {
            let _ = writeln!(out, "{:indent$}{}", "", node.text, indent = 2 + 2 * depth as usize);
        }
        out.push('\n');
    }

    fn to_json(&self) -> Value {
        let node = |node: &GraphNode| {
            let GraphNode { id, op, text, types, operands, inst, rule, .. } = node;
            json!({"id": id, "text": text, "op": op, "types": types, "operands": operands, "inst": inst, "rule": rule})
        };
        let nodes: Vec<_> = self.nodes.iter().map(node).collect();
        json!({"event": "dag", "block": self.block, "block_name": self.block_name, "stage": self.stage, "nodes": nodes})
    }

    fn to_graphviz(&self, function: &str) -> Option<(String, String)> {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let title = format!("{} selection DAG: %bb.{} {function}:{}", self.stage, self.block, self.block_name);
        let mut graph = format!("digraph dag {{\n  label={};\n  rankdir=BT;\n  node [shape=box];\n", quoted(&title));
        let mut drawn: Vec<&GraphNode> = self.nodes.iter().filter(|node| node.depth.is_some()).collect();
        drawn.sort_unstable_by_key(|node| node.id);
        for node in &drawn {
            let _ = writeln!(graph, "  t{} [label={}];", node.id, quoted(&node.text));
            for &(id, result) in &node.operands {
                let Ok(index) = drawn.binary_search_by_key(&id, |operand| operand.id) else { continue };
                let look = match drawn[index].types[result as usize].as_str() {
                    "ch" => " [color=blue, style=dashed]",
                    "flags" => " [color=red, style=bold]",
                    _ => "",
                };
                let _ = writeln!(graph, "  t{} -> t{id}{look};", node.id);
            }
        }
        graph.push_str("}\n");
        Some((format!("bb.{}.{}", self.block, self.stage.to_lowercase().replace([' ', '/'], "-")), graph))
    }
}

/// A combine that fired.
#[derive(Clone, Debug)]
pub struct Combined {
    pub block: u32,
    pub rule: &'static str,
    /// The node that was replaced, and its operation.
    pub node: u32,
    pub op: String,
    /// The node that took its place.
    pub replacement: u32,
}

impl Event for Combined {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::RULES) {
            let _ =
                writeln!(out, "Combine: {} replaces t{} ({}) by t{}", self.rule, self.node, self.op, self.replacement);
        }
    }

    fn to_json(&self) -> Value {
        let Combined { block, rule, node, op, replacement } = self;
        json!({"event": "combine", "block": block, "rule": rule, "node": node, "op": op, "replacement": replacement})
    }
}

/// The start of a function's selection.
#[derive(Clone, Copy, Debug)]
pub struct FunctionStart;

impl Event for FunctionStart {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::DAG) {
            let _ = writeln!(out, "\n=== {}", style.function);
        }
    }

    fn to_json(&self) -> Value {
        json!({"event": "isel"})
    }
}

/// A function's IR after a pass that comes before the DAG, with that pass's decisions as notes.
#[derive(Clone, Debug)]
pub struct AnnotatedIr {
    pub pass: &'static str,
    pub arguments: Vec<AnnotatedLine>,
    /// Each with its label.
    pub blocks: Vec<(String, Vec<AnnotatedLine>)>,
}

#[derive(Clone, Debug)]
pub struct AnnotatedLine {
    /// The index of the instruction or argument.
    pub inst: u32,
    pub text: String,
    pub notes: Vec<String>,
}

impl Event for AnnotatedIr {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if !style.topics.contains(Topic::MACHINE) {
            return;
        }
        let _ = writeln!(out, "; *** IR Dump After {} on {} ***", self.pass, style.function);
        for argument in self.arguments.iter().filter(|argument| !argument.notes.is_empty()) {
            let _ = writeln!(out, "; argument {}: {}", argument.text, argument.notes.join(", "));
        }
        for (label, lines) in &self.blocks {
            let _ = writeln!(out, "{label}:");
            for line in lines {
                let separator = if line.notes.is_empty() { "" } else { "  ; " };
                let _ = writeln!(out, "  {}{separator}{}", line.text, line.notes.join(", "));
            }
        }
        out.push('\n');
    }

    fn to_json(&self) -> Value {
        let lines = self.arguments.iter().chain(self.blocks.iter().flat_map(|block| &block.1));
        let noted = lines.filter(|line| !line.notes.is_empty());
        let insts: Vec<_> =
            noted.map(|line| json!({"inst": line.inst, "text": line.text, "notes": line.notes})).collect();
        json!({"event": "prepare", "pass": self.pass, "insts": insts})
    }

    fn after_pass(&self) -> Option<&str> {
        Some(self.pass)
    }
}
