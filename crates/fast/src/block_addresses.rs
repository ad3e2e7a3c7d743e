//! `indirectbr`, and where each `blockaddress` leads.

use limpid_ir::{Block, Value};
use limpid_mc::code::Label;
use rustc_hash::FxHashMap;

use crate::blocks::NOWHERE;
use crate::class::Class;
use crate::edges;
use crate::edges::Edges;
use crate::selector::Selector;
use crate::target::FastTarget;

#[derive(Default)]
pub struct BlockAddresses {
    /// For the targets of an `indirectbr`: the block's start, or the stub of that edge.
    labels: FxHashMap<Block, Label>,
}

impl BlockAddresses {
    #[inline]
    pub fn clear(&mut self) {
        if !self.labels.is_empty() {
            self.labels = FxHashMap::default();
        }
    }

    /// A `blockaddress` leads to the stub of the edge, which works only if no other `indirectbr` needs another.
    pub fn indirect_branch<T: FastTarget>(&mut self, s: &mut Selector<T>, edges: &mut Edges, operands: &[Value]) {
        let address = s.take_reg(operands[0], Class::WORD);
        T::jump_to(s, address);
        for block in operands[1..].iter().map(|block| block.to_block()) {
            if edges::has_phis(s, block) && s.state.blocks.indirect_branches() > 1 {
                return s.hand_over("several-indirect-branches");
            }
            self.labels.insert(block, edges.edge_label(s, block));
        }
        edges.emit_stubs(s, true);
    }

    /// Reports where each block is, if a `blockaddress` may name one.
    pub fn finish<T: FastTarget>(&mut self, s: &mut Selector<T>, edges: &mut Edges) {
        if !s.blocks_named && s.state.blocks.indirect_branches() == 0 {
            return;
        }
        for block in s.scope.function.blocks() {
            let is_reachable = s.state.blocks.position(block) != NOWHERE;
            let start = edges.block_label(if is_reachable { block } else { Block::ENTRY });
            let label = self.labels.get(&block).copied().unwrap_or(start);
            let offset = s.code.label_offset(label).unwrap_or_default();
            s.code.code.block_addresses.push((block, offset));
        }
    }
}
