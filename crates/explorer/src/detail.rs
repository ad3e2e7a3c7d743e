//! Everything about one function: its IR, its DAGs, its machine IR after each pass, its schedules and its assembly.
//!
//! Most lines stay the same from one stage to the next, so texts are numbered and stored once.

use std::any::Any;

use limpid_ir::Scope;
use limpid_observe::Event;
use limpid_observe::events::dag::{Combined, FunctionStart, Graph};
use limpid_observe::events::fast::Miss;
use limpid_observe::events::machine::Snapshot;
use limpid_observe::events::registers::{RegisterValues, SpillAccess};
use limpid_observe::events::schedule::{Phase, Pick, Queues, Region, Side};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::AssemblyLine;
use crate::ir::listing;
use crate::sources::Sources;

#[derive(Default)]
pub(crate) struct Texts<'a> {
    numbers: FxHashMap<&'a str, usize>,
    pub texts: Vec<&'a str>,
}

impl<'a> Texts<'a> {
    pub fn has(&self, text: &str) -> bool {
        self.numbers.contains_key(text)
    }

    pub fn number(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }
}

/// The DAGs of one block.
struct BlockDags {
    number: u32,
    name: String,
    /// The missed instruction, if this block is part of its fallback.
    miss: Option<u32>,
    stages: Vec<String>,
}

#[derive(Default)]
struct Builder<'a> {
    texts: Texts<'a>,
    /// While the events are those of one miss's fallback: that instruction.
    miss: Option<u32>,
    /// The fallback's own `ret`, which only hands the result back.
    fallback_return: Option<u32>,
    registers: Vec<Value>,
    webs: &'a [(u32, Vec<u32>)],
    dags: Vec<BlockDags>,
    last_graph: Vec<i64>,
    combines: Vec<Value>,
    passes: Vec<String>,
    last_snapshot: Option<&'a Snapshot>,
    regions: Vec<String>,
    /// The region whose picks are arriving.
    region: Option<(String, Vec<String>)>,
    spills: Vec<Value>,
    region_spills: Vec<Value>,
}

/// One function, and all that was recorded as it compiled.
pub struct Traced<'a> {
    /// Without it, the page has no IR and no source.
    pub scope: Option<Scope<'a>>,
    pub events: &'a [Box<dyn Event>],
    pub assembly: &'a [AssemblyLine],
}

/// The JSON text of a `Detail`. It is put together from pieces of text, since a tree of values would be many times larger.
pub fn detail(&Traced { scope, events, assembly }: &Traced, sources: &mut Sources) -> String {
    let misses: Vec<&Miss> = events.iter().filter_map(|event| typed(&**event)).collect();
    // The fast selector runs the DAG once for each miss, in their order, unless it hands over the whole function.
    let is_fallback = !misses.is_empty() && scope.is_some_and(|scope| misses.len() < scope.function.body().len());
    let mut missed = misses.iter().map(|miss| miss.inst);
    let mut builder = Builder::default();
    for event in events {
        if typed::<FunctionStart>(&**event).is_some() {
            builder.miss = missed.next().filter(|_| is_fallback);
            builder.fallback_return = None;
        } else if let Some(graph) = typed(&**event) {
            builder.add_graph(graph);
        } else if let Some(Combined { rule, node, op, replacement, .. }) = typed(&**event) {
            builder.combines.push(json!([rule, node, op, replacement]));
        } else if let Some(snapshot) = typed(&**event) {
            builder.add_snapshot(snapshot);
        } else if builder.miss.is_some() {
            continue;
        } else if let Some(values) = typed(&**event) {
            builder.add_registers(values);
        } else if let Some(region) = typed(&**event) {
            builder.open_region(region);
        } else if let Some(pick) = typed(&**event) {
            builder.add_pick(pick);
        } else {
            builder.add_other(event.to_json());
        }
    }

    let ir = scope.map(|scope| listing(scope, sources)).unwrap_or_default();
    let spill_code = events.iter().filter_map(|event| typed::<SpillAccess>(&**event)).map(|access| {
        let line = assembly.partition_point(|line| line.offset <= access.offset).saturating_sub(1);
        json!([line, access.register, access.is_store])
    });
    let assembly_lines = assembly.iter().map(|line| {
        let look = [(line.is_label, "label"), (line.is_padding, "padding")].into_iter().find(|it| it.0);
        json!([line.text, line.inst, look.map_or("", |it| it.1), line.cost])
    });
    let dags = builder.dags.iter().map(|BlockDags { number, name, miss, stages }| {
        format!(
            r#"{{"number":{number},"name":{},"miss":{},"stages":[{}]}}"#,
            json!(name),
            json!(miss),
            stages.join(",")
        )
    });
    let members = [
        ("texts", serde_json::to_string(&builder.texts.texts).unwrap_or_default()),
        ("blocks", Value::from(ir.blocks).to_string()),
        ("source", Value::from(ir.source).to_string()),
        ("arguments", Value::from(ir.arguments).to_string()),
        ("assembly", Value::from_iter(assembly_lines).to_string()),
        ("spillCode", Value::from_iter(spill_code).to_string()),
        ("registers", Value::from(builder.registers).to_string()),
        ("webs", json!(builder.webs).to_string()),
        ("misses", Value::from_iter(misses.iter().map(|miss| json!([miss.inst, miss.cause]))).to_string()),
        ("spills", Value::from(builder.spills).to_string()),
        ("regionSpills", Value::from(builder.region_spills).to_string()),
        ("dags", format!("[{}]", dags.collect::<Vec<_>>().join(","))),
        ("passes", format!("[{}]", builder.passes.join(","))),
        ("regions", format!("[{}]", builder.regions.join(","))),
    ];
    format!("{{{}}}", members.map(|(name, value)| format!("\"{name}\":{value}")).join(","))
}

pub(crate) fn typed<T: Event>(event: &dyn Event) -> Option<&T> {
    (event as &dyn Any).downcast_ref()
}

fn number_or_none(number: Option<u32>) -> i64 {
    number.map_or(-1, i64::from)
}

fn text(numbers: &[i64]) -> String {
    serde_json::to_string(numbers).unwrap_or_default()
}

impl<'a> Builder<'a> {
    /// Each node is its id, its text, its IR instruction, its rule, and its count of operands; then each operand's id,
    /// doubled, plus one for a chain.
    fn add_graph(&mut self, graph: &'a Graph) {
        let shown: FxHashMap<u32, &[String]> =
            graph.nodes.iter().filter(|node| node.depth.is_some()).map(|node| (node.id, &*node.types)).collect();
        self.fallback_return =
            self.fallback_return.or_else(|| graph.nodes.iter().find(|node| node.op == "return")?.inst);
        let mut numbers = Vec::new();
        for node in graph.nodes.iter().filter(|node| node.depth.is_some()) {
            let rule = node.rule.map_or(-1, |rule| self.texts.number(rule) as i64);
            let inst = match self.miss {
                Some(miss) => node.inst.filter(|_| node.inst != self.fallback_return).and(Some(miss)),
                None => node.inst,
            };
            numbers.extend([node.id.into(), self.texts.number(&node.text) as i64, number_or_none(inst), rule, 0]);
            let first = numbers.len();
            numbers.extend(node.operands.iter().filter_map(|&(id, result)| {
                Some(2 * i64::from(id) + i64::from(shown.get(&id)?.get(result as usize)? == "ch"))
            }));
            numbers[first - 1] = (numbers.len() - first) as i64;
        }
        let name = self.texts.number(graph.stage);
        let combines = Value::from(std::mem::take(&mut self.combines));
        // After FastISel, LLVM may make several DAGs for one block.
        let same_block = graph.stage != "Initial"
            && self.dags.last().is_some_and(|block| (block.number, block.miss) == (graph.block, self.miss));
        let nodes = if same_block && numbers == self.last_graph { "null".to_owned() } else { text(&numbers) };
        let stage = format!(r#"{{"name":{name},"nodes":{nodes},"combines":{combines}}}"#);
        self.last_graph = numbers;
        match self.dags.last_mut() {
            Some(block) if same_block => block.stages.push(stage),
            _ => self.dags.push(BlockDags {
                number: graph.block,
                name: graph.block_name.clone(),
                miss: self.miss,
                stages: vec![stage],
            }),
        }
    }

    /// A block is its heading, then a text and an IR instruction for each line. A pass that changed nothing has no blocks.
    fn add_snapshot(&mut self, snapshot: &'a Snapshot) {
        if self.miss.is_some() {
            return;
        }
        let lines = |snapshot: &'a Snapshot| snapshot.blocks.iter().map(|block| (&block.heading, &block.insts));
        let unchanged = self.last_snapshot.replace(snapshot).is_some_and(|last| lines(last).eq(lines(snapshot)));
        let blocks = snapshot.blocks.iter().filter(|_| !unchanged).map(|block| {
            let mut numbers = vec![self.texts.number(&block.heading) as i64];
            for (line, inst) in &block.insts {
                numbers.extend([self.texts.number(line) as i64, number_or_none(*inst)]);
            }
            text(&numbers)
        });
        self.passes.push(format!(
            r#"{{"name":{},"blocks":[{}]}}"#,
            json!(snapshot.pass),
            blocks.collect::<Vec<_>>().join(",")
        ));
    }

    fn add_registers(&mut self, RegisterValues { values, webs }: &'a RegisterValues) {
        for value in values {
            let definition = self.texts.number(&value.definition);
            self.registers.push(json!([
                value.register,
                value.role.name(),
                value.inst.as_ref().map(|it| it.0),
                definition
            ]));
        }
        self.webs = webs;
    }

    fn open_region(&mut self, Region { phase, number, block, keeps_order, nodes, .. }: &'a Region) {
        let phase = if *phase == Phase::PreRa { "pre-RA" } else { "post-RA" };
        let texts: Vec<i64> = nodes.iter().map(|node| self.texts.number(&node.text) as i64).collect();
        let insts: Vec<i64> = nodes.iter().map(|node| number_or_none(node.inst)).collect();
        let texts = text(&texts);
        let insts = text(&insts);
        let region = format!(
            r#"{{"phase":"{phase}","region":{number},"block":{block},"keepsOrder":{keeps_order},"texts":{texts},"insts":{insts}}}"#
        );
        self.region = Some((region, Vec::new()));
    }

    fn add_pick(&mut self, pick: &Pick) {
        let [top, bottom] = pick.queues.each_ref().map(|queues| {
            queues.as_ref().map(|Queues { available, pending }| {
                (available, pending.iter().map(|(node, why)| (node, why.to_string())).collect::<Vec<_>>())
            })
        });
        let detail = pick.detail.map(|detail| detail.to_string());
        let fields =
            (pick.node, matches!(pick.side, Side::Top), pick.reason.label(), pick.runner_up, detail, top, bottom);
        if let Some((_, picks)) = &mut self.region {
            picks.extend(serde_json::to_string(&fields));
        }
    }

    fn add_other(&mut self, event: Value) {
        match (event["event"].as_str(), &mut self.region) {
            (Some("spill"), _) => self.spills.push(event),
            (Some("region-spills"), _) => self.region_spills.push(event),
            (Some("schedule"), Some((region, picks))) => {
                self.regions.push(format!(r#"{{"region":{region},"picks":[{}],"result":{event}}}"#, picks.join(",")));
            }
            _ => {}
        }
    }
}
