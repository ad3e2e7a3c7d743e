//! The events of machine IR passes.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Event, TextStyle, Topic};

/// A function's machine IR after a pass.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub pass: &'static str,
    /// In the order of the code.
    pub blocks: Vec<SnapshotBlock>,
}

#[derive(Clone, Debug)]
pub struct SnapshotBlock {
    pub number: u32,
    /// `bb.3 (landing-pad)`.
    pub heading: String,
    /// Each with the edge's weight, which is a probability once frequencies are estimated.
    pub successors: Vec<(u32, f32)>,
    /// Each instruction's text, and the index of the IR instruction that it came from.
    pub insts: Vec<(String, Option<u32>)>,
}

impl Event for Snapshot {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if !style.topics.contains(Topic::MACHINE) {
            return;
        }
        let _ =
            writeln!(out, "# *** IR Dump After {} ***:\n# Machine code for function {}:", self.pass, style.function);
        for block in &self.blocks {
            let _ = writeln!(out, "\n{}:", block.heading);
            let total: f32 = block.successors.iter().map(|edge| edge.1).sum();
            let successors = block.successors.iter().map(|&(to, weight)| match total > 0.0 {
                true => format!("%bb.{to}({:.2}%)", 100.0 * weight / total),
                false => format!("%bb.{to}"),
            });
            if !block.successors.is_empty() {
                let _ = writeln!(out, "  successors: {}", successors.collect::<Vec<_>>().join(", "));
            }
            for (text, _) in &block.insts {
                let _ = writeln!(out, "  {text}");
            }
        }
        let _ = writeln!(out, "\n# End machine code for function {}.\n", style.function);
    }

    fn to_json(&self) -> Value {
        let block = |block: &SnapshotBlock| {
            let insts: Vec<_> = block.insts.iter().map(|(text, inst)| json!({"text": text, "inst": inst})).collect();
            let successors: Vec<_> = block.successors.iter().map(|edge| edge.0).collect();
            json!({"number": block.number, "name": block.heading, "successors": successors, "insts": insts})
        };
        json!({"event": "machine", "pass": self.pass, "blocks": self.blocks.iter().map(block).collect::<Vec<_>>()})
    }

    fn after_pass(&self) -> Option<&str> {
        Some(self.pass)
    }
}

/// A store to a spill slot, or a load from one.
#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub block: u32,
    /// The virtual register, as it is named after coalescing.
    pub register: u32,
    pub is_store: bool,
    /// The index of the IR instruction beside which it stands.
    pub inst: Option<u32>,
}

impl Event for Spill {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::REGALLOC) {
            let action = if self.is_store { "spill" } else { "reload" };
            let _ = writeln!(out, "{action} %{} in {}:%bb.{}", self.register, style.function, self.block);
        }
    }

    fn to_json(&self) -> Value {
        let kind = if self.is_store { "spill" } else { "reload" };
        json!({"event": "spill", "kind": kind, "block": self.block, "register": self.register, "inst": self.inst})
    }
}
