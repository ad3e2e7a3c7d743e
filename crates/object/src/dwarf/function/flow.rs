//! Which `#dbg_value` record gives a variable its value at each point in the code.
//!
//! Code stands where the instruction that it came from does. A record holds from there to the next for the same bits,
//! and into a block if every way in agrees on it. Each variable costs only the blocks between its scope and its
//! records, and a function has a budget in proportion to its size, past which variables go without locations.

use limpid_ir::analysis::Cfg;
use limpid_ir::{Block, Function};

use crate::FunctionCode;

/// How many runs and blocks may be visited, for each that the function has.
const BUDGET: usize = 400;

/// A stretch of code from one block, with no record in between its instructions.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    end: u32,
    block: u32,
    /// How many of the function's records stand before its instructions.
    epoch: u32,
}

/// What is known of a variable at some point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// No way to this point has been followed yet.
    Unreached,
    Record(u32),
    Unknown,
}

/// A record that changes a variable, and what it leaves it as.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub record: u32,
    pub state: State,
}

#[derive(Clone, Copy)]
struct BlockState {
    /// The query that the other fields are for.
    query: u32,
    entry: State,
    /// What the block's last change leaves, if it has one.
    exit: Option<State>,
    is_needed: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    cfg: Cfg,
    runs: Vec<Run>,
    /// By instruction: its block, and its epoch.
    positions: Vec<(u32, u32)>,
    blocks: Vec<BlockState>,
    query: u32,
    budget: usize,
    wanted: Vec<Run>,
    needed: Vec<u32>,
}

impl Flow {
    pub fn start(&mut self, function: &Function, code: &FunctionCode) {
        let successors = |block, out: &mut Vec<u32>| out.extend(function.successors(Block(block)).map(|it| it.0));
        self.cfg.compute(function.block_count(), successors);
        let records = &function.debug.records;
        let mut epoch = 0;
        self.positions.clear();
        self.positions.resize(function.arg_count as usize, (0, 0));
        for block in function.blocks() {
            for inst in function.block_insts(block) {
                epoch += records[epoch..].iter().take_while(|record| record.before <= inst).count();
                self.positions.push((block.0, epoch as u32));
            }
        }
        self.runs.clear();
        for (index, origin) in code.origins.iter().enumerate() {
            let end = code.origins.get(index + 1).map_or(code.bytes.len() as u32, |next| next.offset);
            let Some(inst) = origin.inst.filter(|_| origin.offset < end) else { continue };
            let (block, epoch) = self.positions[inst.0 as usize];
            match self.runs.last_mut() {
                Some(last) if (last.block, last.epoch) == (block, epoch) => last.end = end,
                // The prologue counts with what follows it, so that parameters show at the function's first byte.
                None if block == 0 => self.runs.push(Run { start: 0, end, block, epoch }),
                _ => self.runs.push(Run { start: origin.offset, end, block, epoch }),
            }
        }
        self.blocks.clear();
        self.blocks.resize(
            function.block_count(),
            BlockState { query: 0, entry: State::Unknown, exit: None, is_needed: false },
        );
        self.query = 0;
        self.budget = BUDGET * (self.runs.len() + self.blocks.len() + records.len());
    }

    /// Takes some work out of the budget, if it is there.
    pub fn spend(&mut self, work: usize) -> bool {
        self.budget = self.budget.saturating_sub(work);
        self.budget > 0
    }

    fn block(&mut self, block: u32) -> &mut BlockState {
        let state = &mut self.blocks[block as usize];
        if state.query != self.query {
            *state = BlockState { query: self.query, entry: State::Unreached, exit: None, is_needed: false };
        }
        state
    }

    /// Appends, in order, a start, an end and a record for each stretch of `scope` in which a record holds. `changes`
    /// are in order, and `same` says whether two records mean the same.
    pub fn stretches(
        &mut self,
        function: &Function,
        changes: &[Change],
        scope: impl Iterator<Item = (u32, u32)>,
        same: impl Fn(u32, u32) -> bool,
        out: &mut Vec<(u32, u32, u32)>,
    ) {
        self.query += 1;
        self.wanted.clear();
        for (start, end) in scope {
            let runs = self.runs[self.runs.partition_point(|run| run.end <= start)..].iter();
            let clipped = |run: &Run| Run { start: run.start.max(start), end: run.end.min(end), ..*run };
            self.wanted.extend(runs.take_while(|run| run.start < end).map(clipped));
        }
        let block_of = |flow: &Flow, change: &Change| {
            flow.positions[function.debug.records[change.record as usize].before.0 as usize].0
        };
        for change in changes {
            self.block(block_of(self, change)).exit = Some(change.state);
        }
        let own_state = |flow: &Flow, run: Run| {
            let last = changes[..changes.partition_point(|change| change.record < run.epoch)].last();
            last.filter(|change| block_of(flow, change) == run.block).map(|change| change.state)
        };
        self.needed.clear();
        for index in 0..self.wanted.len() {
            let run = self.wanted[index];
            if own_state(self, run).is_none() {
                self.need(run.block);
            }
        }
        self.settle_entries(&same);
        self.spend(self.wanted.len());
        let mut follows = false;
        for &run in &self.wanted {
            let state = own_state(self, run).unwrap_or(self.blocks[run.block as usize].entry);
            match (state, out.last_mut()) {
                (State::Record(record), Some(last)) if follows && same(last.2, record) => last.1 = run.end,
                (State::Record(record), _) => out.push((run.start, run.end, record)),
                _ => {}
            }
            follows = matches!(state, State::Record(_));
        }
    }

    fn need(&mut self, block: u32) {
        if !std::mem::replace(&mut self.block(block).is_needed, true) {
            self.needed.push(block);
        }
    }

    /// Finds the state at the entry of each needed block, and of those that it depends on.
    fn settle_entries(&mut self, same: &impl Fn(u32, u32) -> bool) {
        let cfg = std::mem::take(&mut self.cfg);
        let meet = |first, second| match (first, second) {
            (State::Unreached, other) | (other, State::Unreached) => other,
            (State::Record(one), State::Record(other)) if same(one, other) => first,
            _ => State::Unknown,
        };
        let mut searched = 0;
        while let Some(&block) = self.needed.get(searched) {
            let mut entry = if block == 0 { State::Unknown } else { State::Unreached };
            for &predecessor in cfg.predecessors(block) {
                match self.block(predecessor).exit {
                    Some(exit) => entry = meet(entry, exit),
                    None => self.need(predecessor),
                }
            }
            self.spend(1 + cfg.predecessors(block).len());
            self.block(block).entry = entry;
            searched += 1;
        }
        // A state changes at most twice, so each edge is followed at most three times.
        while let Some(block) = self.needed.pop() {
            let BlockState { entry, exit: None, .. } = *self.block(block) else { continue };
            for &successor in cfg.successors(block) {
                let next = self.block(successor);
                if next.is_needed && meet(next.entry, entry) != next.entry {
                    next.entry = meet(next.entry, entry);
                    self.needed.push(successor);
                }
            }
        }
        self.cfg = cfg;
    }
}
