//! Builds SSA form for one variable at a time, from the values that it has at the ends of some blocks.
//!
//! It needs no dominator tree, so it works while the graph changes. It walks back from the uses to the definitions,
//! supposes a phi at each join on the way, and then removes the trivial ones until none is left. Only what remains is
//! made, so the result is pruned, and minimal if the graph is reducible.

use limpid_ir::{Block, Inst, Type, Value};
use smallvec::SmallVec;

use crate::body::{Body, Use};

/// What the variable holds on entry to a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Value(Value),
    /// Whatever it holds on entry to that block. A block that names itself needs a phi.
    Like(Block),
}

#[derive(Clone, Copy)]
struct Slot {
    /// The variable that the other fields are about.
    generation: u32,
    definition: Option<Value>,
    entry: Option<Entry>,
}

#[derive(Default)]
pub struct SsaUpdater {
    /// By block.
    slots: Vec<Slot>,
    generation: u32,
    ty: Option<Type>,
    joins: Vec<Block>,
    stack: Vec<Block>,
    /// The phis that were made for the current variable.
    pub new_phis: Vec<Inst>,
    /// How many blocks all its walks have passed, for a pass that must bound them.
    pub work: usize,
}

impl SsaUpdater {
    /// Starts on a variable. All its definitions come before any question, and no edge changes until the last.
    pub fn start(&mut self, body: &Body<'_>, ty: Type) {
        self.generation += 1;
        self.ty = Some(ty);
        self.new_phis.clear();
        if self.slots.len() < body.block_limit() {
            self.slots.resize(body.block_limit(), Slot { generation: 0, definition: None, entry: None });
        }
    }

    #[inline]
    fn slot(&mut self, block: Block) -> &mut Slot {
        let slot = &mut self.slots[block.0 as usize];
        if slot.generation != self.generation {
            *slot = Slot { generation: self.generation, definition: None, entry: None };
        }
        slot
    }

    /// Says what the variable holds at the end of a block.
    pub fn define(&mut self, block: Block, value: Value) {
        self.slot(block).definition = Some(value);
    }

    pub fn value_at_end(&mut self, body: &mut Body<'_>, block: Block) -> Value {
        self.slot(block).definition.unwrap_or_else(|| self.value_at_start(body, block))
    }

    /// On a path with no definition, the variable is `undef`.
    pub fn value_at_start(&mut self, body: &mut Body<'_>, block: Block) -> Value {
        if self.slot(block).entry.is_none() {
            self.explore(body, block);
            self.remove_trivial_phis(body);
            self.make_phis(body);
        }
        match self.resolve(block) {
            Entry::Value(value) => value,
            Entry::Like(_) => unreachable!("each join has been given its phi"),
        }
    }

    /// Makes a use read the variable. Unless it is a phi's, it must come before any definition in its own block.
    pub fn rewrite_use(&mut self, body: &mut Body<'_>, of: Use) {
        let block = body.use_block(of);
        let is_phi = body[of.user].opcode == limpid_ir::Opcode::PHI;
        let value = if is_phi { self.value_at_end(body, block) } else { self.value_at_start(body, block) };
        body.set_use(of, value);
    }

    /// After `original` has been copied: gives each of its uses outside the blocks that `is_inside` picks whichever of
    /// it and its `copies` reaches there. A copy is given with the block that defines it. Debug records out there forget
    /// the value.
    pub fn reconcile(
        &mut self,
        body: &mut Body<'_>,
        original: Inst,
        copies: impl IntoIterator<Item = (Block, Value)>,
        is_inside: impl Fn(Block) -> bool,
    ) {
        body.forget_records_outside(original, &is_inside);
        let uses: SmallVec<[Use; 8]> = body.uses(original).filter(|&each| !is_inside(body.use_block(each))).collect();
        if uses.is_empty() {
            return;
        }
        self.start(body, body[original].ty);
        self.define(body.block_of(original), original.into());
        copies.into_iter().for_each(|(block, copy)| self.define(block, copy));
        uses.into_iter().for_each(|each| self.rewrite_use(body, each));
    }

    /// Supposes a phi in each unvisited block from which a path without definitions leads to `start`.
    fn explore(&mut self, body: &Body<'_>, start: Block) {
        self.joins.clear();
        self.stack.push(start);
        self.slot(start).entry = Some(Entry::Like(start));
        while let Some(block) = self.stack.pop() {
            self.joins.push(block);
            self.work += 1;
            for &from in body.predecessors(block) {
                let slot = self.slot(from);
                if slot.definition.is_none() && slot.entry.is_none() {
                    slot.entry = Some(Entry::Like(from));
                    self.stack.push(from);
                }
            }
        }
    }

    /// A value, or a block that names itself.
    fn resolve(&mut self, block: Block) -> Entry {
        let entry = |slots: &[Slot], block: Block| slots[block.0 as usize].entry.expect("the block was explored");
        let mut last = block;
        let found = loop {
            match entry(&self.slots, last) {
                Entry::Like(next) if next != last => last = next,
                found => break found,
            }
        };
        let mut on_path = block;
        while let (true, Entry::Like(next)) = (on_path != last, entry(&self.slots, on_path)) {
            self.slots[on_path.0 as usize].entry = Some(found);
            on_path = next;
        }
        found
    }

    fn at_end(&mut self, block: Block) -> Entry {
        self.slots[block.0 as usize].definition.map_or_else(|| self.resolve(block), Entry::Value)
    }

    fn remove_trivial_phis(&mut self, body: &mut Body<'_>) {
        let mut joins = std::mem::take(&mut self.joins);
        // Those that were found last are the earliest, on which the others depend.
        joins.reverse();
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, joins.len()) != joins.len() {
            joins.retain(|&block| {
                let mut only = None;
                for &from in body.predecessors(block) {
                    let entry = self.at_end(from);
                    if entry != Entry::Like(block) && *only.get_or_insert(entry) != entry {
                        return true;
                    }
                }
                let undef = || Entry::Value(body.undef(self.ty.expect("a variable was started")));
                self.slots[block.0 as usize].entry = Some(only.unwrap_or_else(undef));
                false
            });
        }
        self.joins = joins;
    }

    fn make_phis(&mut self, body: &mut Body<'_>) {
        let first = self.new_phis.len();
        for &block in &self.joins {
            let phi = body.insert_phi(block, self.ty.expect("a variable was started"));
            self.slots[block.0 as usize].entry = Some(Entry::Value(phi.into()));
            self.new_phis.push(phi);
        }
        let mut operands: SmallVec<[Value; 16]> = SmallVec::new();
        for index in first..self.new_phis.len() {
            let phi = self.new_phis[index];
            operands.clear();
            for &from in body.predecessors(body.block_of(phi)) {
                let Entry::Value(value) = self.at_end(from) else { unreachable!("each join has been given its phi") };
                operands.extend([value, from.into()]);
            }
            body.set_operands(phi, &operands);
        }
    }
}
