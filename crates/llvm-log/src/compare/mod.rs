//! Compares one function's records in two logs, to find where the runs part.
//!
//! Only what both logs print is compared, so a kind of record that one lacks, or one that is cut short, is no change.

mod dags;
mod dumps;
mod names;
mod picks;

use std::io;

use crate::body::Body;
use crate::function::Function;
use crate::log::{Kinds, Log};
use crate::parse::dag::LAST_STAGE;

/// In the order of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Ir,
    Dag,
    Machine,
    Schedule,
    /// The last machine IR.
    Code,
    Remarks,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["ir", "dag", "machine", "schedule", "code", "remarks"][self as usize]
    }
}

/// The first difference of its kind.
#[derive(Clone, Debug)]
pub struct Difference {
    pub stage: Stage,
    /// The pass, the DAG's stage, or the scheduler's phase.
    pub pass: String,
    /// Where it is, in words: `the Legalized DAG of %bb.2`.
    pub place: String,
    /// The first lines that differ. One may be empty.
    pub first: [String; 2],
    /// Both runs' texts. The second has the first's numbers for the same nodes, registers and blocks.
    pub listings: [Vec<String>; 2],
}

impl Difference {
    fn in_one_run(stage: Stage, pass: &str, place: &str, text: &str, is_first: bool) -> Self {
        let (run, texts) = if is_first { ("first", [text, ""]) } else { ("second", ["", text]) };
        Self::between(stage, pass, format!("{place}, which only the {run} log has"), texts)
    }

    fn between(stage: Stage, pass: &str, place: String, [before, after]: [&str; 2]) -> Self {
        let kept = if stage == Stage::Dag { names::SHARED } else { &[] };
        let listings = [before.lines().map(str::to_owned).collect(), names::renamed(before, after, kept)];
        let same = listings[0].iter().zip(&listings[1]).take_while(|(old, new)| old == new).count();
        let first = listings.each_ref().map(|lines| lines.get(same).map_or("", |line| line.trim()).to_owned());
        Self { stage, pass: pass.to_owned(), place, first, listings }
    }
}

/// The differences in the order of the pipeline, so the first is where the runs part.
pub fn compare([before, after]: [(&Log, &Function); 2]) -> io::Result<Vec<Difference>> {
    let is_whole = !before.1.is_cut_short && !after.1.is_cut_short;
    // Whether a record that one function lacks was not made, rather than not printed.
    let both_have = |count: fn(&Kinds) -> bool| is_whole && count(&before.0.kinds) && count(&after.0.kinds);
    let bodies = [before.0.body(before.1)?, after.0.body(after.1)?];
    let bodies = bodies.each_ref();
    let machine = bodies.map(|body| dumps::whole(&body.machine));
    let mut differences = Vec::new();
    differences.extend(dumps::first_difference(&bodies.map(|body| dumps::whole(&body.ir)), false).map(|it| it.1));
    differences.extend(dags::first_difference(bodies, both_have(|it| it.dags)));

    let pass = dumps::first_difference(&machine, is_whole);
    let code = pass.as_ref().filter(|_| is_whole).and_then(|(_, first)| dumps::last_difference(&machine, first));
    // The dumps tell better how a region came to have other instructions.
    let pick = picks::first_difference(bodies, pass.is_none() && both_have(|it| it.regions));
    match (pass, pick) {
        (Some((index, pass)), Some((phase, pick))) if index < dumps::scheduler_index(&machine[0], phase) => {
            differences.extend([pass, pick]);
        }
        (pass, pick) => differences.extend(pick.map(|it| it.1).into_iter().chain(pass.map(|it| it.1))),
    }
    differences.extend(code);

    let [old, new] = [before.1, after.1].map(remarks);
    if both_have(|it| it.remarks) && !names::are_same(&old, &new) {
        differences.push(Difference::between(Stage::Remarks, "", "the remarks".to_owned(), [&old, &new]));
    }
    Ok(differences)
}

fn remarks(function: &Function) -> String {
    function.remarks.iter().map(|remark| format!("{remark}\n")).collect()
}

/// What became of a function, as titled listings that are equal in two runs unless it changed.
pub fn outcome(body: &Body) -> Vec<(String, Vec<String>)> {
    let lines = |text: &str, kept: &[u8]| Vec::from_iter(names::canonical(text, kept).lines().map(str::to_owned));
    let selected = body.dags.iter().map(|it| &it.record).filter(|dag| dag.stage == LAST_STAGE);
    let picks = body.regions.iter().flat_map(|it| &it.record.picks);
    vec![
        ("Selected DAGs".to_owned(), selected.flat_map(|dag| lines(&dags::text(dag), b"%")).collect()),
        ("Picks".to_owned(), picks.map(picks::decision).collect()),
        (
            "The last machine IR".to_owned(),
            body.machine.last().map(|it| lines(&it.record.text, &[])).unwrap_or_default(),
        ),
    ]
}
