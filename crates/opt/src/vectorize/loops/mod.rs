//! `loop-vectorize`: puts a vector loop before an innermost counted loop, which then runs the iterations that are left,
//! or all of them if a check fails.
//!
//! | Step | Question |
//! |---|---|
//! | [`legality`] | Has the loop a count, and only instructions whose order may change? |
//! | [`phis`] | What does each iteration take from the one before? |
//! | [`accesses`] | How does each address move? |
//! | [`dependences`] | How many iterations can run at once, and what must be checked at run time? |
//! | [`plan`], [`narrowing`] | Which vector operations are needed, whatever the width? |
//! | [`factor`] | Which width and interleave count cost least? |
//! | [`skeleton`], [`emit`] | The blocks and checks; the instructions |
//!
//! Each interleaved part is a whole copy of the vector body, so dependences limit the width alone.

mod accesses;
mod dependences;
mod emit;
mod factor;
mod legality;
mod narrowing;
mod phis;
mod plan;
mod skeleton;

use limpid_ir::Inst;
use limpid_observe::Counter;
use limpid_observe::events::optimizer::{Remark, RemarkKind};

use super::cost::Costs;
use crate::analysis::Shape;
use crate::analysis::evolution::{Evolution, Linear};
use crate::body::{Body, Loc};
use crate::loops::{for_each_innermost_loop, properties, remark};
use crate::pipeline::{Context, Level};
use factor::Factor;

/// Why a loop stays as it is.
#[derive(Clone, Copy, Debug)]
struct Refusal {
    /// The remark's name, which is LLVM's where it has one.
    name: &'static str,
    why: &'static str,
    culprit: Option<Inst>,
}

fn refusal(name: &'static str, why: &'static str, culprit: impl Into<Option<Inst>>) -> Refusal {
    Refusal { name, why, culprit: culprit.into() }
}

/// What pragmas and the optimization level ask for.
#[derive(Clone, Copy)]
struct Hints {
    is_forced: bool,
    width: Option<u32>,
    interleave: Option<u32>,
    /// The code must not grow.
    saves_size: bool,
}

impl Hints {
    fn of(body: &Body<'_>, cx: &Context<'_>, shape: &Shape) -> Result<Hints, Refusal> {
        let get = |name| properties::get(body, shape.latch, name);
        let count = |name, most| get(name).filter(|it| it.is_power_of_two() && *it <= most).map(|it| it as u32);
        let (width, interleave) = (count("vectorize.width", 64), count("interleave.count", 16));
        let is_forced = get("vectorize.enable") == Some(1) || width.is_some();
        let disabled = |why| Err(refusal("MissedExplicitlyDisabled", why, None));
        if properties::has(body, shape.latch, "isvectorized") {
            return disabled("the loop has already been vectorized");
        }
        if get("vectorize.enable") == Some(0) || width == Some(1) || (!is_forced && get("disable_nonforced").is_some())
        {
            return disabled("vectorization is explicitly disabled");
        }
        if !is_forced && matches!(cx.options.level, Level::O1 | Level::Oz) {
            return disabled("only a pragma enables vectorization at this optimization level");
        }
        let saves_size = !is_forced && (body.optimizes_for_size() || cx.options.level == Level::Os);
        Ok(Hints { is_forced, width, interleave, saves_size })
    }
}

/// All that is known of a loop that can be vectorized.
struct Candidate {
    /// How often the back edge is taken.
    count: Linear,
    /// How many iterations the scalar loop must run at least.
    held_back: u64,
    phis: phis::Phis,
    memory: accesses::Memory,
    dependences: dependences::Dependences,
    plan: plan::Plan,
}

pub(crate) fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_innermost_loop(body, cx, |body, cx, shape| {
        cx.observer.add(Counter::LoopsAnalyzed, 1);
        let Err(Refusal { name, why, culprit }) = vectorize(body, cx, shape) else { return true };
        let write = |remark: &mut Remark| _ = remark.text("loop not vectorized: ").text(why);
        match culprit.filter(|&inst| body.loc(inst) != Loc::NONE) {
            Some(inst) => cx.remark(body, inst, RemarkKind::Missed, name, write),
            None => remark(body, cx, shape, RemarkKind::Missed, name, write),
        }
        false
    })
}

fn vectorize(body: &mut Body<'_>, cx: &mut Context<'_>, shape: &Shape) -> Result<(), Refusal> {
    let hints = Hints::of(body, cx, shape)?;
    let steps = legality::steps(body, &cx.flow, shape)?;
    let costs = Costs::of(body, cx).map_err(|why| refusal("NoVectorRegisters", why, None))?;
    let mut evolution = Evolution::new(body, &cx.flow, shape);
    let count = legality::count(&mut evolution)?;
    let phis = phis::classify(body, &mut evolution)?;
    let memory = accesses::Memory::of(body, &mut evolution, &steps)?;
    let dependences = dependences::analyze(body, &mut cx.alias, &memory, hints)?;
    let plan = plan::build(body, &cx.flow, &mut evolution, &phis, &memory)?;
    let held_back = legality::held_back(body, &mut evolution, &phis, &memory);
    let candidate = Candidate { count, held_back, phis, memory, dependences, plan };
    let (factor, epilogue) = factor::choose(body, &evolution, &steps, &candidate, costs, hints)?;

    let Factor { width, interleave } = factor;
    remark(body, cx, shape, RemarkKind::Passed, "Vectorized", |remark| {
        remark.text("vectorized loop (vectorization width: ").arg("VectorizationFactor", width);
        remark.text(", interleaved count: ").arg("InterleaveCount", interleave).text(")");
    });
    cx.observer.add(Counter::LoopsVectorized, 1);
    skeleton::build(body, cx, &mut evolution, &candidate, factor, epilogue);
    Ok(())
}
