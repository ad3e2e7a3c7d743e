//! A function's assembly, with the IR instruction and the run-time cost of each line.

use limpid_object::{Line, Origin};

use crate::heat::Heat;

/// Code is aligned to a multiple of this, if at all.
const LEAST_ALIGNMENT: u32 = 8;

#[derive(Clone, Debug, Default)]
pub struct AssemblyLine {
    /// From the function's start.
    pub offset: u32,
    pub text: String,
    pub inst: Option<u32>,
    pub is_label: bool,
    /// A no-op that aligns what follows.
    pub is_padding: bool,
    pub cost: u64,
}

pub fn assembly(lines: Vec<Line>, origins: &[Origin], heat: Option<&Heat>) -> Vec<AssemblyLine> {
    let mut assembly = Vec::with_capacity(lines.len());
    let mut pads = false;
    for Line { offset, is_label, text } in lines.into_iter().rev() {
        let is_padding = pads && !is_label && is_no_op(&text);
        pads = is_padding || is_label && offset % LEAST_ALIGNMENT == 0;
        let origin = origins[..origins.partition_point(|origin| origin.offset <= offset)].last();
        let inst = origin.and_then(|origin| origin.inst).filter(|_| !is_label && !is_padding).map(|inst| inst.0);
        let cost = heat.filter(|_| !is_label).and_then(|heat| heat.by_offset.get(&offset)).copied().unwrap_or(0);
        assembly.push(AssemblyLine { offset, text, inst, is_label, is_padding, cost });
    }
    assembly.reverse();
    assembly
}

fn is_no_op(text: &str) -> bool {
    let mut words = text.split_whitespace().skip_while(|word| ["data16", "cs"].contains(word));
    words.next().is_some_and(|mnemonic| ["nop", "nopw", "nopl"].contains(&mnemonic))
}
