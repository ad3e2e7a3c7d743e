//! One thread's work on one function: load it, run a stage's passes, and store it.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use limpid_ir::print::{self, FunctionPrinter};
use limpid_ir::verify::Verifier;
use limpid_ir::{AttrKind, Function, Scope};
use limpid_observe::Topic;
use limpid_observe::events::optimizer::{Bisection, IrSnapshot};

use super::parse::{Condition, Step};
use super::table::{Kind, Pass, PassSet};
use super::{Context, Fault};
use crate::body::{self, Body, StoreBuffers, Stored};
use crate::ipo::{Program, Rank};
use crate::transform::cfg;

pub(super) struct Worker<'p> {
    body: Body<'p>,
    pub cx: Context<'p>,
    verifier: Verifier,
    buffers: StoreBuffers,
    /// The last function that was replaced, whose buffers a decoder can fill again.
    pub spent: Function,
    /// How many optional passes have come up, for `-opt-bisect-limit`.
    bisection: &'p AtomicU64,
}

impl<'p> Worker<'p> {
    pub fn new(program: &'p Program<'p>, bisection: &'p AtomicU64) -> Worker<'p> {
        Worker {
            body: Body::new(program),
            cx: Context::new(program.options),
            verifier: Verifier::default(),
            buffers: StoreBuffers::default(),
            spent: Function::default(),
            bisection,
        }
    }

    /// Turns a panic into an error that names the pass, and starts afresh after one.
    pub fn guarded<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Fault<E>>) -> Result<T, Fault<E>> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let fault = Fault::Internal(format!("{} (in the pass {})", message.unwrap_or("a panic"), self.cx.pass));
            let events = std::mem::take(&mut self.cx.observer.events);
            *self = Worker::new(self.body.program, self.bisection);
            self.cx.observer.events = events;
            Err(fault)
        })
    }

    /// The error is the verifier's message with the instruction.
    pub fn verify(&mut self, stored: &Stored) -> Result<(), String> {
        let scope = Scope::new(self.body.module, &stored.function);
        let checked = self.verifier.function_with(scope, stored.personality.is_some());
        checked.map_err(|(inst, invalid)| format!("{invalid}\n  {}", print::instruction(scope, inst)))
    }

    /// Runs `steps` on a function.
    pub fn optimize<E>(&mut self, stored: &mut Stored, steps: &[Step], rank: Rank) -> Result<(), Fault<E>> {
        self.cx.summary = None;
        self.cx.observer.interest.topics = self.cx.options.topics_for(self.body.module.name(stored.function.id));
        let attrs = self.body.module.attributes.list(stored.attrs).function();
        let is_optnone = attrs.has(AttrKind::OptimizeNone);
        let is_required = |pass: &Pass| {
            matches!(pass.kind, Kind::BottomUp(_))
                && (pass.name() == "always-inline" || (pass.name() == "inline" && is_optnone))
        };
        let has_work = steps.iter().any(|step| !is_required(step.pass) && !is_optnone)
            || (steps.iter().any(|step| is_required(step.pass)) && self.meets_always_inline(stored));
        if !has_work || attrs.has(AttrKind::Naked) || !(stored.is_canonical || body::can_load(&stored.function)) {
            return Ok(());
        }
        if !stored.is_canonical && self.cx.observer.wants(Topic::IR) && self.cx.observer.interest.only_changes {
            self.show(IrSnapshot::START, true, stored);
        }
        self.enter("load");
        body::load(&mut self.body, stored, rank);
        self.cx.inliner.start_function();
        self.cx.alias.forget();
        let mut has_changed = cfg::remove_unreachable(&mut self.body, &mut self.cx.flow) || !stored.is_canonical;
        // The passes that have run since the last change, and since the last that was more than a clean-up.
        let (mut idle, mut settled) = (PassSet::default(), PassSet::default());
        let mut is_deferred = stored.is_deferred;
        for group in steps.chunk_by(|first, second| first.condition == second.condition) {
            let is_chosen = match group[0].condition {
                Condition::Always => true,
                Condition::Small => {
                    is_deferred = !self.is_small() && !self.has_loops_over_noalias();
                    !is_deferred
                }
                Condition::Deferred => std::mem::take(&mut is_deferred),
            };
            for &Step { pass, is_lazy, needs_loops, .. } in group.iter().filter(|_| is_chosen) {
                let unchanged = if is_lazy { settled } else { idle };
                let is_idle = unchanged.contains(pass) || (needs_loops && !self.cx.flow.has_cycles());
                if is_idle || !(is_required(pass) || (!is_optnone && self.passes_bisection(pass))) {
                    continue;
                }
                if self.run(pass)? {
                    has_changed = true;
                    idle = PassSet::default();
                    if !pass.is_cleanup() {
                        settled = PassSet::default();
                    }
                }
                idle.insert(pass);
                settled.insert(pass);
            }
        }
        self.enter("store");
        if has_changed {
            // A body as it was read is far larger than what is left of it.
            if !stored.is_canonical {
                self.spent = std::mem::take(&mut stored.function);
            }
            body::store(&self.body, &mut self.cx.flow, &mut self.buffers, stored);
        }
        stored.is_deferred = is_deferred;
        Ok(())
    }

    /// Whether optimizing the function may decide that it is inlined. A smaller one is cheap enough as it is, and one
    /// that has a single call is inlined whatever it costs.
    fn is_small(&self) -> bool {
        const SIZES: RangeInclusive<usize> = 24..=200;
        SIZES.contains(&self.body.inst_count()) && !self.body.program.has_one_call(self.body.id())
    }

    /// Inlining forgets that an argument is `noalias`, so loops must gain from that first.
    fn has_loops_over_noalias(&self) -> bool {
        let mut params = self.body.args().map(|arg| self.body.attrs().param(arg.0 as usize));
        self.cx.flow.has_cycles() && params.any(|attrs| attrs.has(AttrKind::NoAlias) && !attrs.has(AttrKind::StructRet))
    }

    /// Whether the function is `alwaysinline`, or has a call that is.
    fn meets_always_inline(&self, stored: &Stored) -> bool {
        let (function, scope) = (&stored.function, Scope::new(self.body.module, &stored.function));
        scope.attrs().function().has(AttrKind::AlwaysInline)
            || function
                .body()
                .any(|inst| function[inst].opcode.is_call() && scope.call(inst).has_attr(AttrKind::AlwaysInline))
    }

    pub fn enter(&mut self, name: &'static str) {
        self.cx.pass = name;
        self.cx.observer.enter(name);
    }

    fn passes_bisection(&mut self, pass: &Pass) -> bool {
        let Some(limit) = self.cx.options.bisect_limit else { return true };
        let number = self.bisection.fetch_add(1, Ordering::Relaxed) + 1;
        self.cx.observer.emit(Bisection { number, pass: pass.name(), runs: number <= limit });
        number <= limit
    }

    fn show(&mut self, pass: &'static str, changed: bool, stored: &Stored) {
        let scope = Scope::new(self.body.module, &stored.function);
        self.cx.observer.emit(IrSnapshot { pass, changed, text: FunctionPrinter::new(scope).function() });
        self.cx.observer.events.extend(self.cx.options.annotate.map(|annotate| annotate(scope)));
    }

    fn run<E>(&mut self, pass: &Pass) -> Result<bool, Fault<E>> {
        let (Kind::Function(run) | Kind::BottomUp(run)) = pass.kind else {
            unreachable!("the stage is over functions")
        };
        self.enter(pass.name());
        let cfg_version = self.body.cfg_version();
        let changed = run(&mut self.body, &mut self.cx) | (self.body.cfg_version() != cfg_version);
        if changed {
            self.cx.alias.forget();
        }
        if self.body.cfg_version() != cfg_version {
            cfg::remove_unreachable(&mut self.body, &mut self.cx.flow);
        }
        let afters = &self.cx.observer.interest.after_passes;
        let is_shown = self.cx.observer.wants(Topic::IR)
            && (changed || !self.cx.observer.interest.only_changes)
            && (afters.is_empty() || afters.iter().any(|it| it == pass.name()));
        let is_checked = changed && self.cx.options.verifies_each;
        if is_shown || is_checked {
            self.cx.observer.enter("verify and print");
            let mut stored = Stored::default();
            body::store(&self.body, &mut self.cx.flow, &mut self.buffers, &mut stored);
            if is_shown {
                self.show(pass.name(), changed, &stored);
            }
            if is_checked {
                let checked = body::check(&self.body).and_then(|()| self.verify(&stored));
                checked
                    .map_err(|message| Fault::Internal(format!("the pass {} broke the IR: {message}", pass.name())))?;
            }
        }
        Ok(changed)
    }
}
