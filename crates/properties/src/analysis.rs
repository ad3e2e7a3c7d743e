//! A fresh analysis of every function in a module. Each body is decoded once, counted and forgotten.

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_ir::{Block, Detail, Function, GlobalId, Scope};
use limpid_reader::{Error, Parsed};

use crate::count::{self, BlockShape, Counts, Tally, Thresholds};
use crate::table::{INSTRUCTIONS, Property, Set, USES};
use crate::uses::{Finder, Mention, UseCounts, constant_operands};

/// Less input than this is not worth another thread.
const BYTES_FOR_A_THREAD: usize = 4 << 20;

/// The properties of a module's functions, in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    set: Set,
    names: Vec<Box<[u8]>>,
    /// Row after row, each as wide as `set`.
    values: Vec<u32>,
}

impl Rows {
    pub fn new(set: Set) -> Rows {
        Rows { set, names: Vec::new(), values: Vec::new() }
    }

    fn width(&self) -> usize {
        self.set.properties().len()
    }

    pub fn push(&mut self, name: &[u8], counts: &Counts) {
        self.names.push(name.into());
        self.values.extend_from_slice(&counts.0[..self.width()]);
    }

    /// Each function's name, and its values by [`Property::index`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &[u32])> {
        self.names.iter().map(|name| &**name).zip(self.values.chunks_exact(self.width()))
    }
}

/// Analyses each function that has a body. A large module is shared out among up to `threads` threads.
pub fn analyse(parsed: &Parsed<'_>, set: Set, thresholds: &Thresholds, threads: usize) -> Result<Rows, Error> {
    let functions: Vec<GlobalId> = parsed.module.definitions().collect();
    let bytes: usize = functions.iter().map(|&function| parsed.bodies.size(function)).sum();
    let shares = threads.min(bytes / BYTES_FOR_A_THREAD).max(1);
    let mut chunks = functions.chunks(functions.len().div_ceil(shares).max(1));
    let work = |chunk| analyse_bodies(parsed, chunk, set, thresholds);
    let results: Vec<_> = std::thread::scope(|scope| {
        let first = chunks.next();
        let others: Vec<_> = chunks.map(|chunk| scope.spawn(move || work(chunk))).collect();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.map(work).into_iter().chain(joined).collect()
    });

    let mut rows = Rows::new(set);
    let mut uses = UseCounts::of_tables(&parsed.module);
    for result in results {
        let (mut part, mentions) = result?;
        if rows.names.is_empty() {
            rows = part;
        } else {
            rows.names.append(&mut part.names);
            rows.values.append(&mut part.values);
        }
        mentions.into_iter().for_each(|mention| uses.add(mention));
    }
    let width = rows.width();
    for (row, &function) in rows.values.chunks_exact_mut(width).zip(&functions) {
        row[USES.index()] = uses.property(&parsed.module, function);
    }
    Ok(rows)
}

/// Every property of one function but `Uses`, which depends on the others.
pub fn analyse_function(scope: Scope<'_>, thresholds: &Thresholds) -> Counts {
    let mut sums =
        Sums { counts: Counts::default(), finder: Finder::new(scope.constants()), mentions: &mut Vec::new() };
    Analyser::default().function(scope, thresholds, &mut sums);
    sums.counts
}

/// The rows of some functions, without `Uses`, and the mentions in their bodies.
fn analyse_bodies(
    parsed: &Parsed<'_>,
    functions: &[GlobalId],
    set: Set,
    thresholds: &Thresholds,
) -> Result<(Rows, Vec<Mention>), Error> {
    let mut decoder = parsed.bodies.decoder(&parsed.module, Detail::default());
    let mut function = Function::default();
    let mut analyser = Analyser::default();
    let mut rows = Rows::new(set);
    let mut mentions = Vec::new();
    rows.values.reserve_exact(functions.len() * rows.width());
    for &id in functions {
        decoder.decode(id, &mut function)?;
        let scope = Scope::new(&parsed.module, &function);
        let mut sums =
            Sums { counts: Counts::default(), finder: Finder::new(scope.constants()), mentions: &mut mentions };
        sums.finder.in_pool(&function.constants, &mut |mention| sums.mentions.push(mention));
        analyser.function(scope, thresholds, &mut sums);
        rows.push(scope.name(), &sums.counts);
    }
    Ok((rows, mentions))
}

/// Buffers that are kept from one function to the next.
#[derive(Default)]
struct Analyser {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    sizes: Vec<u32>,
}

/// What is gathered from one function.
struct Sums<'a> {
    counts: Counts,
    finder: Finder<'a>,
    mentions: &'a mut Vec<Mention>,
}

impl Tally for Sums<'_> {
    #[inline(always)]
    fn add(&mut self, property: Property, amount: u32) {
        self.counts[property] += amount;
    }

    #[inline]
    fn global(&mut self, global: GlobalId) {
        if let Some(mention) = self.finder.of_global(global) {
            self.mentions.push(mention);
        }
    }
}

impl Analyser {
    /// Adds every property but `Uses`, and the functions that operands name.
    fn function(&mut self, scope: Scope<'_>, thresholds: &Thresholds, sums: &mut Sums<'_>) {
        let function = scope.function;
        let cfg = &mut self.cfg;
        cfg.compute(function.block_count(), |block, out| out.extend(function.successors(Block(block)).map(|to| to.0)));
        self.sizes.clear();
        let mut may_loop = false;
        for block in function.blocks() {
            let (before, Some(place)) = (sums.counts[INSTRUCTIONS], cfg.rpo_index(block.0)) else {
                for inst in function.block_insts(block) {
                    constant_operands(scope, inst, |operand| sums.mentions.extend(sums.finder.direct(operand)));
                }
                continue;
            };
            for inst in function.block_insts(block) {
                count::instruction(scope, inst, thresholds, sums);
            }
            let mut shape = BlockShape { size: sums.counts[INSTRUCTIONS] - before, ..BlockShape::default() };
            shape.successors = cfg.successors(block.0).len() as u32;
            for &from in cfg.predecessors(block.0) {
                shape.predecessors += 1;
                shape.branching_predecessors += u32::from(cfg.is_reachable(from) && cfg.successors(from).len() > 1);
                may_loop |= cfg.rpo_index(from) >= Some(place);
            }
            count::block(shape, thresholds, |property, amount| sums.add(property, amount));
            self.sizes.push(shape.size);
        }
        sums.counts.set_size_buckets(thresholds, self.sizes.iter().copied());
        if may_loop {
            self.dominators.compute(cfg);
            self.loops.compute(cfg, &self.dominators);
            sums.counts.set_loops(&self.loops);
        }
    }
}
