//! Turns a DAG into events. Everything here borrows the graph immutably, and runs only when a dump is asked for.

mod order;
mod text;

use limpid_observe::events::dag::{Combined, Graph, GraphNode};

use super::combine::Fired;
use super::job::Job;
use super::select::Selector;
use super::{Dag, Node, NodeId};
use text::Speller;

/// Reports the job's DAG as it is after `stage`.
#[cold]
pub(super) fn graph(job: &mut Job, stage: &'static str) {
    let event = describe(job, job.dag, stage, &[]);
    job.observer.emit(event);
}

/// Reports the instructions that the selector has just made, as a graph.
#[cold]
pub(super) fn selected(job: &mut Job, selector: &Selector) {
    let (dag, rules) = selector.selected(job.dag, job.machine);
    let event = describe(job, &dag, "Selected", &rules);
    job.observer.emit(event);
}

#[cold]
pub(super) fn combines(job: &mut Job, log: &[Fired]) {
    for fired in log {
        let block = job.block.as_u32();
        let op = text::op_name(job.lowering, fired.op).to_owned();
        job.observer.emit(Combined {
            block,
            rule: fired.rule,
            node: fired.node.0,
            op,
            replacement: fired.replacement.node().0,
        });
    }
}

fn describe(job: &Job, dag: &Dag, stage: &'static str, rules: &[Option<&'static str>]) -> Graph {
    let speller = Speller { dag, scope: job.scope, lowering: job.lowering };
    let describe_node = |(id, depth): (NodeId, Option<u32>)| GraphNode {
        id: id.0,
        op: text::op_name(job.lowering, dag.op(id)).to_owned(),
        text: speller.line(id),
        types: dag.types(id).iter().map(ToString::to_string).collect(),
        operands: dag.operands(id).iter().map(|operand| (operand.node().0, operand.number() as u32)).collect(),
        inst: Some(dag[id].origin).filter(|&origin| origin != Node::NO_ORIGIN),
        rule: rules.get(id.index()).copied().flatten(),
        depth,
    };
    let name = job.machine[job.block].origin.map_or(&[][..], |block| job.scope.function.block_name(block));
    Graph {
        block: job.block.as_u32(),
        block_name: name.escape_ascii().to_string(),
        stage,
        nodes: order::lines(dag, job.observer.wants_sorted_dags()).into_iter().map(describe_node).collect(),
    }
}
