//! Variables into SSA values, after Braun et al., "Simple and Efficient Construction of Static Single Assignment Form".
//!
//! A read that its own block cannot answer becomes a phi without operands. They are filled in when the function is
//! finished and every edge is known, so no block has to be sealed. That reads the variable in each predecessor, which
//! adds to the same list, so nothing recurses. Then the phis that merge only one value give way to it.

use std::collections::hash_map::Entry;

use limpid_ir as ir;
use limpid_ir::analysis::{Cfg, Dominators};
use limpid_ir::metadata::RecordKind;
use limpid_ir::{Block, Inst, InstData, Opcode, Span, Value};
use rustc_hash::FxHashMap;

use super::Fault;
use super::draft::{Draft, Item, Part, Step};
use crate::module::Tables;
use crate::{Caller, DebugVariable};

/// How often the phis are searched for needless ones. Any that are left after that are only slower.
const MAX_SWEEPS: usize = 16;

/// The blocks that set a variable.
#[derive(Clone, Copy, PartialEq)]
enum Writers {
    None,
    One(Block),
    Several,
}

struct Variable {
    ty: ir::Type,
    writers: Writers,
    description: Option<DebugVariable>,
    caller: Caller,
}

/// The value of a variable at the start of a block.
#[derive(Clone, Copy)]
struct Read {
    variable: u32,
    block: Block,
    phi: Inst,
}

#[derive(Default)]
pub(super) struct Variables {
    list: Vec<Variable>,
    /// A variable's value at the end of a block, as far as that is built.
    latest: FxHashMap<(u32, Block), Value>,
    /// In the order of their phis.
    reads: Vec<Read>,
    /// Each instruction that was assigned, and where.
    writes: Vec<(Inst, Block, Caller)>,
}

impl Variables {
    pub fn add(&mut self, ty: ir::Type, caller: Caller) -> u32 {
        self.list.push(Variable { ty, writers: Writers::None, description: None, caller });
        self.list.len() as u32 - 1
    }

    #[inline]
    pub fn info(&self, variable: u32) -> (ir::Type, Option<DebugVariable>) {
        let variable = &self.list[variable as usize];
        (variable.ty, variable.description)
    }

    pub fn describe(&mut self, variable: u32, description: DebugVariable) {
        self.list[variable as usize].description = Some(description);
    }

    /// Whether an instruction stands for a variable's value, and so may not last.
    pub fn is_read(&self, inst: Inst) -> bool {
        self.reads.binary_search_by_key(&inst, |read| read.phi).is_ok()
    }

    pub fn read(&mut self, function: &mut ir::Function, variable: u32, block: Block) -> Value {
        match self.latest.entry((variable, block)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let phi = function.push(InstData::new(Opcode::PHI, self.list[variable as usize].ty), &[]);
                self.reads.push(Read { variable, block, phi });
                *unknown.insert(phi.into())
            }
        }
    }

    pub fn write(&mut self, variable: u32, block: Block, value: Value, caller: Caller) {
        self.latest.insert((variable, block), value);
        self.writes.extend(value.as_inst().map(|inst| (inst, block, caller)));
        let writers = &mut self.list[variable as usize].writers;
        let is_only = *writers == Writers::None || *writers == Writers::One(block);
        *writers = if is_only { Writers::One(block) } else { Writers::Several };
    }
}

/// What each instruction of a draft gave way to, or else itself.
pub(super) struct Replacements(Vec<Value>);

impl Replacements {
    /// The value that stands for `value` now. This halves the path to it.
    fn find(&mut self, mut value: Value) -> Value {
        while let Some(inst) = value.as_inst().filter(|inst| self.0[inst.0 as usize] != value) {
            let next = self.0[inst.0 as usize];
            value = next.as_inst().map_or(next, |next| self.0[next.0 as usize]);
            self.0[inst.0 as usize] = value;
        }
        value
    }

    /// The instructions that are gone, each with a value that is not.
    pub fn iter(&self) -> impl Iterator<Item = (Inst, Value)> {
        (0..).map(Inst).zip(self.0.iter().copied()).filter(|&(inst, value)| value != inst.into())
    }
}

/// Places the phis that the variables need.
pub(super) fn resolve(tables: &mut Tables, draft: &mut Draft) -> Result<Replacements, Fault> {
    if draft.variables.list.is_empty() {
        return Ok(Replacements(Vec::new()));
    }
    let (mut cfg, mut dominators) = (Cfg::default(), Dominators::default());
    cfg.compute(draft.blocks.len(), |block, out| {
        let operands = draft.blocks[block as usize].terminator.map_or(&[][..], |inst| draft.function.operands(inst));
        out.extend(operands.iter().filter_map(|operand| Some(operand.as_block()?.0)));
    });
    dominators.compute(&cfg);
    check_writes(draft, &dominators)?;
    fill_phis(tables, draft, &cfg, &dominators);
    let (phis, replacements) = remove_needless_phis(tables, draft, &cfg);
    for Read { variable, block, phi } in phis {
        let Variable { description, caller, .. } = draft.variables.list[variable as usize];
        draft.place(Step { block, part: Part::Head, item: Item::Inst(phi), caller });
        if let Some(description) = description {
            let item = draft.new_record(tables, RecordKind::Value, description, phi.into());
            draft.place(Step { block, part: Part::PhiRecords, item, caller });
        }
    }
    Ok(replacements)
}

/// An assignment is a use that the verifier does not see.
fn check_writes(draft: &Draft, dominators: &Dominators) -> Result<(), Fault> {
    let mut homes = vec![Block::ENTRY; draft.function.insts.len()];
    for step in &draft.steps {
        if let Item::Inst(inst) = step.item {
            homes[inst.0 as usize] = step.block;
        }
    }
    for read in &draft.variables.reads {
        homes[read.phi.0 as usize] = read.block;
    }
    match draft.variables.writes.iter().find(|(inst, at, _)| !dominators.dominates(homes[inst.0 as usize].0, at.0)) {
        Some(&(_, _, caller)) => {
            Err(Fault::new("a variable is set to a value that does not dominate this place", caller))
        }
        None => Ok(()),
    }
}

fn fill_phis(tables: &mut Tables, draft: &mut Draft, cfg: &Cfg, dominators: &Dominators) {
    let (function, variables) = (&mut draft.function, &mut draft.variables);
    let mut next = 0;
    while let Some(&Read { variable, block, phi }) = variables.reads.get(next) {
        next += 1;
        let Variable { ty, writers, .. } = variables.list[variable as usize];
        let sources = match &writers {
            _ if block == Block::ENTRY || !cfg.is_reachable(block.0) => &[],
            Writers::None => &[],
            // Most variables are set once. This spares the walk through every block between there and here.
            Writers::One(writer) if *writer != block && dominators.dominates(writer.0, block.0) => {
                std::slice::from_ref(&writer.0)
            }
            _ => cfg.predecessors(block.0),
        };
        let start = function.operand_pool.len();
        for source in sources.iter().copied().map(Block) {
            let is_live = cfg.is_reachable(source.0);
            let value = if is_live { variables.read(function, variable, source) } else { tables.poison(ty).into() };
            function.operand_pool.extend([value, source.into()]);
        }
        function.insts[phi.0 as usize].operands = Span::since(&function.operand_pool, start);
    }
}

/// Returns the phis that stay.
fn remove_needless_phis(tables: &mut Tables, draft: &Draft, cfg: &Cfg) -> (Vec<Read>, Replacements) {
    let function = &draft.function;
    let mut replacements = Replacements((0..function.insts.len() as u32).map(|inst| Inst(inst).into()).collect());
    // Whether the phi gave way to its only value. With none at all, the variable was never set.
    let mut gives_way = |&Read { phi, .. }: &Read| {
        let live = function.incoming(phi).filter(|(_, source)| cfg.is_reachable(source.0));
        let mut values = live.map(|(value, _)| replacements.find(value)).filter(|&value| value != phi.into());
        let first = values.next();
        let is_needless = values.all(|value| Some(value) == first);
        if is_needless {
            replacements.0[phi.0 as usize] = first.unwrap_or_else(|| tables.zero(function[phi].ty).into());
        }
        is_needless
    };
    let mut phis = draft.variables.reads.clone();
    phis.sort_by_key(|read| cfg.rpo_index(read.block.0));
    // Going forward follows chains of merges, and going backward takes nested loops from the inside out.
    for _ in 0..MAX_SWEEPS {
        let count = phis.len();
        phis.retain(|read| !gives_way(read));
        phis.reverse();
        if phis.len() == count {
            break;
        }
    }
    phis.sort_unstable_by_key(|read| read.variable);
    for read in &draft.variables.reads {
        replacements.0[read.phi.0 as usize] = replacements.find(read.phi.into());
    }
    (phis, replacements)
}
