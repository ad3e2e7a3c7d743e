//! The first DAG, and the first stage of it, that differs between two runs.

use super::names::{SHARED, SharedNames, canonical};
use super::{Difference, Stage};
use crate::body::Body;
use crate::parse::dag::{Dag, FIRST_STAGE, postorder};

/// How what `-dag-dump-verbose` adds starts and ends.
const ANNOTATIONS: [(&str, &str); 3] = [(" [ORD=", "]"), (" [ID=", "]"), (" # D:0", "")];

/// The nodes in an order that follows from the graph alone.
pub(super) fn text(dag: &Dag) -> String {
    let nodes = dag.nodes();
    let from_root = (0..nodes.len()).rev();
    let mut text = String::new();
    for node in postorder(nodes, from_root) {
        let mut line = node.text;
        for (start, end) in ANNOTATIONS {
            while let Some((left, right)) = line.split_once(start).and_then(|it| Some((it.0, it.1.split_once(end)?.1)))
            {
                line = [left, right].concat();
            }
        }
        text.extend([&line, "\n"]);
    }
    text
}

/// If `both_have_all`, a DAG that only one run has is a difference too.
pub(super) fn first_difference(bodies: [&Body; 2], both_have_all: bool) -> Option<Difference> {
    let dumps = bodies.map(|body| Vec::from_iter(body.dags.iter().filter(|it| it.is_whole).map(|it| &it.record)));
    let [before, after] =
        dumps.each_ref().map(|dumps| Vec::from_iter(dumps.chunk_by(|_, next| next.stage != FIRST_STAGE)));
    // A stage is printed only if it changed something, so one that a run lacks shows at the next.
    let mut pairs = before.iter().zip(&after).flat_map(|(old, new)| {
        old.iter().filter_map(move |old| Some((old, new.iter().find(|new| new.stage == old.stage)?)))
    });
    let mut shared = SharedNames::default();
    let changed = pairs.find_map(|(dag, other)| {
        let old = text(dag);
        let new = shared.translate(&old, &text(other));
        let differs = old != new && canonical(&old, SHARED) != canonical(&new, SHARED);
        differs.then(|| Difference::between(Stage::Dag, dag.stage, place(dag), [&old, &new]))
    });
    changed.or_else(|| {
        let (dag, is_first) = match (before.get(after.len()), after.get(before.len())) {
            (Some(stages), _) => (stages[0], true),
            (_, stages) => (stages?[0], false),
        };
        both_have_all.then(|| Difference::in_one_run(Stage::Dag, dag.stage, &place(dag), &text(dag), is_first))
    })
}

fn place(dag: &Dag) -> String {
    format!("the {} DAG of %bb.{} {}", dag.stage, dag.owner.block, dag.owner.block_name).trim_end().to_owned()
}
