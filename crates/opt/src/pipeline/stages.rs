//! Runs one stage's passes on every function: as bodies are decoded, in any order, or bottom-up.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

use limpid_ir::print::FunctionPrinter;
use limpid_ir::verify::Verifier;
use limpid_ir::{
    AttrKind, Block, Bodies, Constant, Constants, Function, GlobalId, GlobalKind, Intrinsic, Module, Scope,
};
use limpid_observe::events::optimizer::IrSnapshot;
use limpid_observe::{Event, Observer, Topic};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parse::Step;
use super::queue::Queue;
use super::table::Pass;
use super::worker::Worker;
use super::{Error, Fault, Options};
use crate::body::Stored;
use crate::ipo::reachability::{Reachability, for_each_reference};
use crate::ipo::{CallGraph, Finished, Program, Rank, Unit, function_attrs};

/// The instructions that pay for a thread.
const INSTS_PER_THREAD: usize = 4000;
/// Bytes of bitcode for each instruction, roughly.
const BYTES_PER_INST: usize = 8;

/// What the stages gather besides the bodies.
pub(super) struct Records<E> {
    pub totals: Observer,
    pub events: FxHashMap<GlobalId, Vec<Box<dyn Event>>>,
    /// That of the first function in the module, so that it does not depend on timing.
    pub error: Option<Error<E>>,
}

impl<E> Records<E> {
    fn note(&mut self, module: &Module, function: GlobalId, worker: &mut Worker<'_>, fault: Option<Fault<E>>) {
        if !worker.cx.observer.events.is_empty() {
            self.events.entry(function).or_default().append(&mut worker.cx.observer.events);
        }
        if let Some(fault) = fault.filter(|_| self.error.as_ref().is_none_or(|known| function < known.id)) {
            self.error = Some(Error { id: function, function: module.name(function).into(), fault });
        }
    }

    fn add_totals(&mut self, worker: &mut Worker<'_>) {
        worker.cx.observer.stop_clock();
        self.totals.statistics.merge(&worker.cx.observer.statistics);
        self.totals.timings.merge(&worker.cx.observer.timings);
    }
}

pub(super) struct Stages<'a, 'm, E> {
    pub unit: Unit<'m>,
    pub options: &'a Options,
    pub records: Records<E>,
    pub bisection: AtomicU64,
}

/// The numbers of the blocks whose addresses are taken, by function.
type Labels = FxHashMap<GlobalId, Vec<Block>>;

fn block_addresses(constants: Constants<'_>, pool: &limpid_ir::ConstPool) -> impl Iterator<Item = (GlobalId, Block)> {
    pool.handles().filter_map(move |it| {
        if let Constant::BlockAddress(function, block) = constants.get(it) { Some((function, block)) } else { None }
    })
}

impl<E: Send> Stages<'_, '_, E> {
    fn threads(&self, insts: usize) -> usize {
        match self.options.threads {
            _ if self.options.bisect_limit.is_some() => 1,
            0 if insts < 2 * INSTS_PER_THREAD => 1,
            0 => (insts / INSTS_PER_THREAD).min(std::thread::available_parallelism().map_or(1, usize::from)),
            count => count,
        }
    }

    fn stored_threads(&self) -> usize {
        self.threads(self.unit.stored().map(|(_, stored)| stored.function.insts.len()).sum())
    }

    /// Decodes the bodies and runs `passes` on them. With `prunes`, only those that the exported names lead to.
    pub fn decode(&mut self, source: &dyn Bodies<Error = E>, passes: &[Step], prunes: bool) {
        let module = &*self.unit.module;
        let mut labels = Labels::default();
        for (function, block) in block_addresses(Constants::of_module(module), &module.constants) {
            labels.entry(function).or_default().push(block);
        }
        let threads = self.threads(module.definitions().map(|id| source.size(id)).sum::<usize>() / BYTES_PER_INST);
        let program = Program::new(&self.unit, self.options, None);
        let bodies = loop {
            let (bodies, foreign) = decode_reachable(
                &program,
                source,
                passes,
                prunes,
                &labels,
                (threads, &self.bisection),
                &mut self.records,
            );
            // One function may take the address of a block in another, which then has to be done again.
            let missed: Vec<_> = foreign
                .into_iter()
                .filter(|(function, block)| labels.get(function).is_none_or(|it| !it.contains(block)))
                .collect();
            if missed.is_empty() {
                break bodies;
            }
            missed.into_iter().for_each(|(function, block)| labels.entry(function).or_default().push(block));
            self.records.events.clear();
        };
        let (_, initializers) = program.into_results();
        self.unit.bodies = bodies;
        self.unit.adopt_late_globals(initializers);
    }

    /// Runs `passes` on each function, after its callees if `is_bottom_up`.
    pub fn run(&mut self, passes: &[Step], is_bottom_up: bool) {
        let threads = self.stored_threads();
        let graph = is_bottom_up.then(|| CallGraph::new(&self.unit));
        let order: Vec<GlobalId> = graph.as_ref().map(|graph| graph.order.clone()).unwrap_or_else(|| {
            // The largest first, so that no thread is left with one at the end.
            let mut sized: Vec<_> = self
                .unit
                .stored()
                .map(|(id, stored)| (Reverse(stored.function.insts.len() * usize::from(threads > 1)), id))
                .collect();
            sized.sort_unstable();
            sized.into_iter().map(|it| it.1).collect()
        });
        let waits = graph.as_ref().map_or_else(|| vec![0; order.len()], |graph| graph.dependency_counts.clone());
        let ready = (0..order.len() as u32).filter(|&job| waits[job as usize] == 0).map(Reverse).collect();
        let slots: Vec<Mutex<Option<Box<Stored>>>> =
            std::mem::take(&mut self.unit.bodies).into_iter().map(Mutex::new).collect();
        let program = Program::new(&self.unit, self.options, graph.as_ref());
        Queue::new(ready, (waits, &mut self.records)).run(threads, |queue| {
            let worker = std::cell::RefCell::new(Worker::new(&program, &self.bisection));
            let run = |job: u32| {
                let (id, worker) = (order[job as usize], &mut *worker.borrow_mut());
                let mut slot = slots[id.0 as usize].lock().unwrap_or_else(PoisonError::into_inner);
                let stored = slot.as_mut().expect("the function has its body");
                let result = worker.guarded(|worker| {
                    worker.optimize(stored, passes, if is_bottom_up { Rank(job) } else { Rank::FIRST })
                });
                let fault = result.err();
                if is_bottom_up {
                    program.publish(
                        id,
                        Finished {
                            stored: slot.take(),
                            summary: worker.cx.summary.take(),
                            copied: std::mem::take(&mut worker.cx.inliner.copied),
                            ..Finished::default()
                        },
                    );
                }
                worker.cx.observer.stop_clock();
                fault
            };
            queue.serve(run, |job, fault, (waits, records), ready| {
                records.note(program.module, order[job as usize], &mut worker.borrow_mut(), fault);
                for &dependent in graph.iter().flat_map(|graph| &graph.dependents[job as usize]) {
                    waits[dependent as usize] -= 1;
                    ready.extend((waits[dependent as usize] == 0).then_some(Reverse(dependent)));
                }
            });
            queue.with_shared(|shared| shared.1.add_totals(&mut worker.borrow_mut()));
        });
        let (finished, initializers) = program.into_results();
        self.unit.bodies =
            slots.into_iter().map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner)).collect();
        self.take_back(finished);
        self.unit.adopt_late_globals(initializers);
    }

    /// Shows and checks each function, if that is asked for.
    pub fn after_module_pass(&mut self, pass: &Pass) {
        let (options, interest) = (self.options, &self.options.interest);
        let is_named = interest.after_passes.iter().any(|name| name == pass.name());
        let mut verifier = Verifier::default();
        for (id, stored) in self.unit.stored().filter(|_| is_named || options.verifies_each) {
            let scope = Scope::new(self.unit.module, &stored.function);
            if is_named && options.topics_for(scope.name()).contains(Topic::IR) {
                let snapshot =
                    IrSnapshot { pass: pass.name(), changed: true, text: FunctionPrinter::new(scope).function() };
                self.records.events.entry(id).or_default().push(Box::new(snapshot));
            }
            if let Some(Err((_, invalid))) = options.verifies_each.then(|| verifier.function(scope)) {
                let fault = Fault::Internal(format!("the pass {} broke the IR: {invalid}", pass.name()));
                self.records.error.get_or_insert(Error { id, function: scope.name().into(), fault });
            }
        }
    }

    /// Returns the bodies of a bottom-up stage to the unit, and gives their functions what was learnt of them.
    fn take_back(&mut self, finished: impl Iterator<Item = Option<Box<Finished>>>) {
        let mut known = FxHashMap::default();
        for finished in finished.flatten() {
            let Finished { stored: Some(mut stored), summary, .. } = *finished else { continue };
            if let Some(summary) = summary {
                let module = &*self.unit.module;
                stored.attrs = *known
                    .entry((stored.attrs, summary))
                    .or_insert_with_key(|key| function_attrs::with_summary(module, key.0, &key.1));
            }
            let id = stored.function.id;
            if let GlobalKind::Function(decl) = &mut self.unit.module.globals[id].kind {
                decl.attrs = stored.attrs;
                decl.personality = stored.personality;
            }
            self.unit.bodies[id.0 as usize] = Some(stored);
        }
    }
}

type Decoded = (Vec<Option<Box<Stored>>>, Vec<(GlobalId, Block)>);

/// The bodies, and the blocks whose addresses other functions than their own take.
fn decode_reachable<E: Send>(
    program: &Program<'_>,
    source: &dyn Bodies<Error = E>,
    passes: &[Step],
    prunes: bool,
    labels: &Labels,
    (threads, bisection): (usize, &AtomicU64),
    records: &mut Records<E>,
) -> Decoded {
    let module = program.module;
    let mut reachability = Reachability::from_roots(module);
    module.definitions().filter(|_| !prunes).for_each(|id| reachability.mark(module, id));
    let ready = reachability.pending.drain(..).map(|id| Reverse(id.0)).collect();
    let decoded: Decoded = (module.globals.keys().map(|_| None).collect(), Vec::new());
    let shared = Queue::new(ready, (reachability, decoded, records)).run(threads, |queue| {
        let worker = std::cell::RefCell::new(Worker::new(program, bisection));
        let mut decoder = source.decoder(module, program.options.detail);
        let run = |job: u32| {
            let (id, mut foreign, mut references) = (GlobalId(job), Vec::new(), SmallVec::<[GlobalId; 32]>::new());
            let result = worker.borrow_mut().guarded(|worker| {
                worker.enter("read bodies");
                let mut raw = Box::new(Stored { function: std::mem::take(&mut worker.spent), ..Stored::default() });
                decoder.decode(id, &mut raw.function).map_err(Fault::Read)?;
                foreign = describe(module, &mut raw, labels);
                refuse_unlowered(module, &raw.function)?;
                if program.options.verifies_input {
                    worker.enter("verify");
                    worker.verify(&raw).map_err(Fault::Invalid)?;
                }
                worker.optimize(&mut raw, passes, Rank::FIRST)?;
                for_each_reference(module, &raw, |global| references.push(global));
                worker.cx.observer.stop_clock();
                Ok(raw)
            });
            (result, foreign, references)
        };
        queue.serve(run, |job, (result, foreign, references), (reachability, decoded, records), ready| {
            let fault = result.map(|stored| decoded.0[job as usize] = Some(stored)).err();
            records.note(module, GlobalId(job), &mut worker.borrow_mut(), fault);
            decoded.1.extend(foreign);
            references.into_iter().for_each(|global| reachability.mark(module, global));
            ready.extend(reachability.pending.drain(..).map(|id| Reverse(id.0)));
        });
        queue.with_shared(|shared| shared.2.add_totals(&mut worker.borrow_mut()));
    });
    shared.1
}

/// Fills in what the module says of a body that was just decoded. Returns the other functions' blocks that it names.
fn describe(module: &Module, raw: &mut Stored, labels: &Labels) -> Vec<(GlobalId, Block)> {
    let (id, function) = (raw.function.id, &raw.function);
    raw.attrs = module.function(id).attrs;
    raw.personality = module.function(id).personality;
    let (own, foreign): (Vec<_>, Vec<_>) =
        block_addresses(Scope::new(module, function).constants(), &function.constants).partition(|it| it.0 == id);
    let blocks = own.into_iter().map(|it| it.1).chain(labels.get(&id).into_iter().flatten().copied());
    raw.labels =
        blocks.filter(|block| (block.0 as usize) < function.block_count()).map(|block| (block, block)).collect();
    raw.labels.sort_unstable();
    raw.labels.dedup();
    foreign
}

/// Refuses what only a pass of LLVM's gives its meaning.
fn refuse_unlowered<E>(module: &Module, function: &Function) -> Result<(), Fault<E>> {
    let scope = Scope::new(module, function);
    let is_coroutine_call = |data: &limpid_ir::InstData| {
        let callee = data.opcode.is_call().then(|| scope.as_global(function.operands_of(data)[0])).flatten();
        let is_unknown =
            |&id: &GlobalId| module[id].as_function().is_some_and(|decl| decl.intrinsic == Some(Intrinsic::Unknown));
        callee.filter(is_unknown).is_some_and(|id| module.name(id).starts_with(b"llvm.coro."))
    };
    if scope.attrs().function().has(AttrKind::PresplitCoroutine) || function.insts.iter().any(is_coroutine_call) {
        return Err(Fault::Unsupported(
            "coroutines need LLVM's passes, which limpid's optimizer lacks; run LLVM's opt on the module first".into(),
        ));
    }
    let attrs = scope.attrs().function();
    if attrs.string("instrument-function-entry").or(attrs.string("instrument-function-exit")).is_some() {
        return Err(Fault::Unsupported(
            "-finstrument-functions needs a pass that limpid's optimizer lacks; run LLVM's opt on the module first"
                .into(),
        ));
    }
    Ok(())
}
