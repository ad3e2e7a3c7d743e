//! `inline` and `always-inline`: copy callees, which the bottom-up order has simplified already, into a caller.
//!
//! Each call is judged once, and again only if it has gained constant arguments since. A call that came with an
//! inlined body was judged there, so the same holds for it.

mod cost;
mod legality;
mod locations;
mod splice;

use limpid_ir::{AttrKind, GlobalId, Inst, Opcode};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use crate::analysis::strip_offset;
use crate::body::{Body, Stored};
use crate::pipeline::Context;
use crate::transform::cfg;
use cost::Figures;
pub(crate) use legality::Callee;

/// What the inliner keeps from one run on a function to the next.
#[derive(Default)]
pub(crate) struct State {
    /// By call.
    sites: Vec<Site>,
    /// Each inlining: the callee, and the one that its call came with.
    history: Vec<(GlobalId, Option<u32>)>,
    /// See [`Finished::copied`](super::Finished::copied).
    pub copied: u64,
    pairs: legality::Pairs,
    simulator: cost::Simulator,
    maps: splice::Maps,
}

#[derive(Clone, Copy, Default)]
struct Site {
    /// How much was known of its arguments when it was last judged.
    judged_with: Option<u8>,
    /// The inlining that it came with, in `history`.
    origin: Option<u32>,
}

impl State {
    pub fn start_function(&mut self) {
        self.sites.clear();
        self.history.clear();
    }

    fn site(&mut self, call: Inst) -> &mut Site {
        if self.sites.len() <= call.0 as usize {
            self.sites.resize(call.0 as usize + 1, Site::default());
        }
        &mut self.sites[call.0 as usize]
    }

    fn came_with(&self, origin: Option<u32>, callee: GlobalId) -> bool {
        let mut chain = std::iter::successors(origin, |&index| self.history[index as usize].1);
        chain.any(|index| self.history[index as usize].0 == callee)
    }
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    inline_calls(body, cx, body.has_attr(AttrKind::OptimizeNone))
}

pub fn run_always(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    inline_calls(body, cx, true)
}

fn has_defined_callee(body: &Body<'_>, inst: Inst) -> bool {
    matches!(body[inst].opcode, Opcode::Call | Opcode::Invoke)
        && body.intrinsic(inst).is_none()
        && body.call(inst).decl.is_some_and(|decl| decl.has_body)
}

fn inline_calls(body: &mut Body<'_>, cx: &mut Context<'_>, is_always_only: bool) -> bool {
    if body.properties().call_sites() == 0 {
        return false;
    }
    cx.flow.update_order(body);
    let mut calls: Vec<Inst> =
        cx.flow.rpo().flat_map(|block| body.insts(block)).filter(|&inst| has_defined_callee(body, inst)).collect();
    let count = cx.inliner.history.len();
    while !calls.is_empty() {
        // Straight callees go first and in order, since their results may be the next calls' arguments. The others go
        // backwards, so that splitting a block moves each instruction once.
        let mut branching: SmallVec<[_; 8]> = SmallVec::new();
        for call in std::mem::take(&mut calls) {
            let Some(callee) = decide(body, cx, call, is_always_only) else { continue };
            if callee.1.properties.blocks == 1 {
                inline(body, cx, call, callee, &mut calls);
            } else {
                branching.push((call, callee));
            }
        }
        branching.into_iter().rev().for_each(|(call, callee)| inline(body, cx, call, callee, &mut calls));
        // Passes may take it that no instruction is its own operand, which only holds in reachable code.
        if !calls.is_empty() {
            cfg::remove_unreachable(body, &mut cx.flow);
        }
    }
    cx.inliner.history.len() != count
}

/// The number of a call's arguments that are constants or point into `alloca`s.
fn known_arguments(body: &Body<'_>, call: Inst) -> u8 {
    let is_known = |&&arg: &&limpid_ir::Value| {
        strip_offset(body, arg).0.as_inst().is_none_or(|base| body[base].opcode == Opcode::Alloca)
    };
    body.call_args(call).iter().filter(is_known).count().min(u8::MAX.into()) as u8
}

fn decide<'p>(
    body: &mut Body<'p>,
    cx: &mut Context<'_>,
    call: Inst,
    is_always_only: bool,
) -> Option<(&'p Stored, &'p Callee)> {
    if body.is_erased(call) || !has_defined_callee(body, call) {
        return None;
    }
    let (id, is_always) = (body.call(call).global?, body.call(call).has_attr(AttrKind::AlwaysInline));
    let (known, site) = (known_arguments(body, call), cx.inliner.site(call));
    if (is_always_only && !is_always) || site.judged_with >= Some(known) {
        return None;
    }
    site.judged_with = Some(known);
    let origin = site.origin;
    cx.observer.count(Counter::NumCallsAnalyzed);
    let verdict = match legality::check(body, &mut cx.inliner.pairs, call, id, is_always) {
        Ok(_) if cx.inliner.came_with(origin, id) => Err("recursive"),
        Ok(callee) if is_always => Ok((callee, None)),
        Ok(callee) => Ok((callee, Some(cx.inliner.simulator.figures(body, call, callee, origin.is_none())))),
        Err(reason) => Err(reason),
    };
    let is_accepted = verdict.is_ok_and(|(_, figures)| figures.is_none_or(Figures::is_cheap));
    if let Ok(((_, callee), Some(_))) = verdict {
        show_properties(body, cx, call, callee);
    }
    explain(body, cx, call, verdict.map(|verdict| verdict.1), is_accepted);
    let (callee, _) = verdict.ok().filter(|_| is_accepted)?;
    legality::adopt_attributes(body, &mut cx.inliner.pairs, callee.0);
    Some(callee)
}

fn show_properties(body: &Body<'_>, cx: &mut Context<'_>, call: Inst, callee: &Callee) {
    cx.remark(body, call, RemarkKind::Analysis, "Properties", |remark| {
        let id = body.call(call).global.expect("the call is direct");
        for (start, role, id, properties) in
            [("'", "Callee", id, &callee.properties), ("; '", "Caller", body.id(), body.properties())]
        {
            remark.text(start).arg(role, String::from_utf8_lossy(body.module.name(id))).text("' has");
            for (name, figure) in properties.figures() {
                remark.text(format_args!(" {name}=")).arg(name, figure);
            }
        }
    });
}

fn explain(
    body: &Body<'_>,
    cx: &mut Context<'_>,
    call: Inst,
    verdict: Result<Option<Figures>, &str>,
    is_accepted: bool,
) {
    let (kind, name) = match verdict {
        Ok(None) => (RemarkKind::Passed, "AlwaysInline"),
        Ok(_) if is_accepted => (RemarkKind::Passed, "Inlined"),
        Ok(_) => (RemarkKind::Missed, "TooCostly"),
        Err(_) => (RemarkKind::Missed, "NeverInline"),
    };
    cx.remark(body, call, kind, name, |remark| {
        let name = |id| String::from_utf8_lossy(body.module.name(id));
        remark.text("'").arg("Callee", name(body.call(call).global.expect("the call is direct")));
        remark
            .text(if is_accepted { "' inlined into '" } else { "' not inlined into '" })
            .arg("Caller", name(body.id()));
        match verdict {
            Ok(None) => remark.text("' with (cost=always): ").arg("Reason", "always inline attribute"),
            Ok(Some(Figures { cost, threshold })) => {
                remark.text(if is_accepted { "' with (cost=" } else { "' because too costly to inline (cost=" });
                remark.arg("Cost", cost).text(", threshold=").arg("Threshold", threshold).text(")")
            }
            Err(reason) => remark.text("' because it should never be inlined (cost=never): ").arg("Reason", reason),
        };
    });
}

/// Adds to `calls` those that came with the body and deserve judging.
fn inline(
    body: &mut Body<'_>,
    cx: &mut Context<'_>,
    call: Inst,
    (stored, callee): (&Stored, &Callee),
    calls: &mut Vec<Inst>,
) {
    let state = &mut cx.inliner;
    let (origin, parent) = (Some(state.history.len() as u32), state.site(call).origin);
    state.history.push((stored.function.id, parent));
    state.copied = state.copied.saturating_add(callee.copied).saturating_add(callee.properties.instructions as u64);
    cx.observer.count(Counter::NumInlined);
    let copies: SmallVec<[(Inst, Inst); 8]> = splice::inline(body, call, stored, callee, &mut state.maps);
    let scope = limpid_ir::Scope::new(body.module, &stored.function);
    // A function that is always inlined may lack the features, or the hints, of its callers.
    let has_new_context = scope.attrs().function().has(AttrKind::AlwaysInline)
        || !legality::has_same_features(body, &mut state.pairs, stored);
    for (original, copy) in copies {
        // One that the callee had in view and declined is judged again only with more to go on.
        let target = scope.call(original).global.and_then(|id| body.program.graph?.rank(id));
        let was_judged =
            target.is_some() && target < body.program.graph.and_then(|graph| graph.rank(stored.function.id));
        let is_known =
            |&&arg: &&limpid_ir::Value| arg.as_inst().is_none_or(|inst| scope.function[inst].opcode == Opcode::Alloca);
        let known = scope.function.call_args(original).iter().filter(is_known).count().min(u8::MAX.into()) as u8;
        *state.site(copy) = Site { judged_with: (was_judged && !has_new_context).then_some(known), origin };
        calls.push(copy);
    }
}
