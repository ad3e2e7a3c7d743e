//! Copies instructions and blocks within a body, with their locations, attachments and debug records.

use limpid_ir::{Block, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{Effects, is_pure};
use crate::body::{At, Body};
use crate::simplify::simplify;

/// Whether a block may be copied at all.
pub fn can_copy(body: &Body<'_>, block: Block) -> bool {
    let is_unique = |inst| {
        body.effects(inst).contains(Effects::NO_DUPLICATE)
            || body[inst].ty == Type::TOKEN
            || matches!(body[inst].opcode, Opcode::IndirectBr | Opcode::CallBr)
            || body.static_alloca_size(inst).is_some()
    };
    !body.is_address_taken(block) && !body.insts(block).any(is_unique)
}

/// What each original instruction and block has become. Anything else stands for itself.
#[derive(Default)]
pub struct ValueMap(FxHashMap<Value, Value>);

impl ValueMap {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn insert(&mut self, original: impl Into<Value>, copy: impl Into<Value>) {
        self.0.insert(original.into(), copy.into());
    }

    pub fn contains(&self, original: impl Into<Value>) -> bool {
        self.0.contains_key(&original.into())
    }

    #[inline]
    pub fn get(&self, original: impl Into<Value>) -> Value {
        let original = original.into();
        if original.as_const().is_some() { original } else { self.0.get(&original).copied().unwrap_or(original) }
    }

    pub fn block(&self, original: Block) -> Block {
        self.get(original).to_block()
    }

    /// Copies an instruction that is no phi, with its operands mapped, unless that simplifies. Returns what it became.
    /// The debug records before it are not copied.
    pub fn copy(&mut self, body: &mut Body<'_>, inst: Inst, at: At) -> Value {
        let operands: SmallVec<[Value; 8]> = body.operands(inst).iter().map(|&operand| self.get(operand)).collect();
        let data = body[inst];
        let simpler =
            if is_pure(body, inst) || data.opcode == Opcode::Load { simplify(body, &data, &operands) } else { None };
        let copy = simpler.unwrap_or_else(|| body.insert_copy(at, inst, &operands).into());
        self.insert(inst, copy);
        copy
    }

    /// Copies the debug records before `inst`, with their values mapped, to just before `before`.
    pub fn copy_records(&self, body: &mut Body<'_>, inst: Inst, before: Inst) {
        let records: SmallVec<[_; 8]> = body.debug.records_before(inst).collect();
        for id in records {
            let values: SmallVec<[Value; 2]> = body.debug.values(id).iter().map(|&value| self.get(value)).collect();
            body.debug.add_record(before, *body.debug.record(id), &values);
        }
    }

    /// Appends copies of a block's instructions after its phis, terminator and debug records too, to `to`.
    pub fn copy_contents(&mut self, body: &mut Body<'_>, block: Block, to: Block) {
        let mut pending: SmallVec<[Inst; 4]> = SmallVec::new();
        let mut next = Some(body.first_non_phi(block));
        while let Some(inst) = next {
            next = body.next(inst);
            let limit = body.inst_limit();
            self.copy(body, inst, At::End(to));
            if body.debug.has_records() {
                pending.push(inst);
                if body.inst_limit() != limit {
                    pending.drain(..).for_each(|inst| self.copy_records(body, inst, body.terminator(to)));
                }
            }
        }
    }

    /// Copies blocks, given so that each follows those of them that dominate it.
    ///
    /// A phi that is mapped already is not copied. A copied phi keeps the entries of edges within the region alone, so
    /// the caller adds those for the edges that it leads in. Phis outside gain an entry for each copied edge to them.
    /// Other uses outside are left for [`SsaUpdater::reconcile`](super::ssa::SsaUpdater::reconcile).
    pub fn copy_blocks(&mut self, body: &mut Body<'_>, blocks: &[Block]) {
        let first_copy = body.block_limit() as u32;
        for &block in blocks {
            self.insert(block, body.add_block());
        }
        let mut phis: SmallVec<[(Inst, Inst); 8]> = SmallVec::new();
        for &block in blocks {
            let copy = self.block(block);
            body.for_each_phi(block, |body, phi| {
                if !self.contains(phi) {
                    phis.push((phi, body.insert_copy(At::End(copy), phi, &[])));
                    self.insert(phi, phis[phis.len() - 1].1);
                }
            });
            self.copy_contents(body, block, copy);
        }
        for (phi, copy) in phis {
            let inside = body.incoming(phi).filter(|&(_, from)| self.block(from).0 >= first_copy);
            let operands: SmallVec<[Value; 8]> =
                inside.flat_map(|(value, from)| [self.get(value), self.get(from)]).collect();
            body.set_operands(copy, &operands);
        }
        for &block in blocks {
            let copy = self.block(block);
            for exit in body.distinct_successors(copy).into_iter().filter(|exit| exit.0 < first_copy) {
                body.for_each_phi(exit, |body, phi| {
                    body.add_incoming(phi, self.get(body.incoming_value(phi, block)), copy)
                });
            }
        }
    }
}
