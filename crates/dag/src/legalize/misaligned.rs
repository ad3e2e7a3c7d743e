//! Cuts a load or store into pieces that are no wider than its alignment, for targets on which others may fault.

use smallvec::smallvec;

use crate::{Dag, Extension, MemRef, NodeId, Op, Val, Vals, Vt};

/// The results that replace a `LOAD` or `STORE` of a legal type of up to 16 bytes: its own, if it is aligned.
pub fn split_misaligned(dag: &mut Dag, node: NodeId) -> Vals {
    let mem = *dag.mem(node);
    if mem.align >= mem.vt.bytes() {
        return dag.results(node);
    }
    let mut pieces = Pieces { chain: dag.operand(node, 0), mem, done: Vec::new() };
    if dag.op(node) == Op::STORE {
        let [_, value, address] = dag.args(node);
        pieces.store(dag, value, address);
        return smallvec![dag.token_factor(&pieces.done)];
    }
    let value = pieces.load(dag, dag.operand(node, 1), dag[node].extension(), dag[node].vt);
    smallvec![value, dag.token_factor(&pieces.done)]
}

struct Pieces {
    chain: Val,
    mem: MemRef,
    /// The chain of each piece so far.
    done: Vec<Val>,
}

impl Pieces {
    /// The offset of each piece in the word that starts at `start`, and the type of all.
    fn within_word(&self, start: u32) -> (impl Iterator<Item = u32> + use<>, Vt) {
        let end = self.mem.vt.bytes().min(start + 8);
        ((start..end).step_by(self.mem.align as usize), Vt::int(self.mem.align * 8))
    }

    fn load(&mut self, dag: &mut Dag, address: Val, extension: Extension, vt: Vt) -> Val {
        if self.mem.vt.bytes() > 8 {
            let words = [0, 8].map(|start| self.load_word(dag, address, start, Extension::Zero));
            let whole = dag.node(Op::BUILD_VECTOR, Vt::V2I64, &words);
            return dag.bitcast(whole, vt);
        }
        let top = if extension == Extension::Sign { extension } else { Extension::Zero };
        let word = self.load_word(dag, address, 0, top);
        let bits = dag.zext_or_trunc(word, Vt::int(vt.bits()));
        dag.bitcast(bits, vt)
    }

    /// `top` is how the last piece of the whole access is extended.
    fn load_word(&mut self, dag: &mut Dag, address: Val, start: u32, top: Extension) -> Val {
        let (offsets, piece) = self.within_word(start);
        let mut word = dag.zero(Vt::I64);
        for offset in offsets {
            let extension = if offset + piece.bytes() == self.mem.vt.bytes() { top } else { Extension::Zero };
            let place = dag.offset_address(address, offset.into());
            let bits = dag.extending_load(extension, Vt::I64, self.chain, place, self.mem.part(piece, offset.into()));
            self.done.push(dag.chain_of(bits));
            let shifted = dag.binary_imm(Op::SHL, bits, u64::from(offset - start) * 8);
            word = dag.binary(Op::OR, word, shifted);
        }
        word
    }

    fn store(&mut self, dag: &mut Dag, value: Val, address: Val) {
        if self.mem.vt.bytes() <= 8 {
            let bits = dag.bitcast(value, Vt::int(dag.vt(value).bits()));
            let word = dag.anyext_or_trunc(bits, Vt::I64);
            return self.store_word(dag, word, address, 0);
        }
        let words = dag.bitcast(value, Vt::V2I64);
        for lane in 0..2 {
            let word = dag.extract_lane(words, lane);
            self.store_word(dag, word, address, 8 * lane);
        }
    }

    fn store_word(&mut self, dag: &mut Dag, word: Val, address: Val, start: u32) {
        let (offsets, piece) = self.within_word(start);
        for offset in offsets {
            let bits = dag.binary_imm(Op::SRL, word, u64::from(offset - start) * 8);
            let place = dag.offset_address(address, offset.into());
            self.done.push(dag.store(self.chain, bits, place, self.mem.part(piece, offset.into())));
        }
    }
}
