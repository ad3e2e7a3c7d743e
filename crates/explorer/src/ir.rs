//! A function's IR as the page shows it: blocks with their loops, instructions, and the source lines behind them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_ir::metadata::Field;
use limpid_ir::print::FunctionPrinter;
use limpid_ir::{Block, Inst, Md, Scope};
use serde_json::{Value, json};

use crate::sources::{Sources, path_of, short_names};

#[derive(Default)]
pub(crate) struct Listing {
    pub arguments: Vec<String>,
    pub blocks: Vec<Value>,
    pub source: Vec<Value>,
}

pub(crate) fn listing(scope: Scope, sources: &mut Sources) -> Listing {
    let function = scope.function;
    let mut cfg = Cfg::default();
    let mut dominators = Dominators::default();
    let mut loops = Loops::default();
    cfg.compute(function.block_count(), |block, out| out.extend(function.successors(Block(block)).map(|it| it.0)));
    dominators.compute(&cfg);
    loops.compute(&cfg, &dominators);

    // One file may have several nodes, and the first of them stands for all.
    let mut rows: BTreeMap<(PathBuf, u32), (Md, Vec<u32>)> = BTreeMap::new();
    for inst in function.body() {
        if let Some((file, line)) = source_line(scope, inst) {
            let path = path_of(scope.module.metadata.node(file));
            rows.entry((path, line)).or_insert((file, Vec::new())).1.push(inst.0);
        }
    }
    let files = short_names(rows.keys().map(|(path, _)| path.as_path()));
    let source = rows.iter().map(|((path, line), (file, insts))| {
        let found = sources.line(scope.module.metadata.node(*file), *line);
        let file = &files[path.as_path()];
        json!({"file": file, "line": line, "text": found.ok(), "missing": found.err(), "insts": insts})
    });

    let printer = FunctionPrinter::new(scope);
    let blocks = function.blocks().map(|block| {
        json!({
            "label": printer.label(block),
            "successors": cfg.successors(block.0),
            "depth": loops.node_depth(block.0),
            "isHeader": loops.is_header(block.0),
            "first": function.block_range(block).start,
            "insts": function.block_insts(block).map(|inst| printer.instruction(inst)).collect::<Vec<_>>(),
        })
    });
    let arguments = function.args().map(|argument| printer.typed_value(argument.into())).collect();
    Listing { arguments, blocks: blocks.collect(), source: source.collect() }
}

pub(crate) fn source_line(scope: Scope, inst: Inst) -> Option<(Md, u32)> {
    let location = scope.function.debug.location(inst).filter(|location| location.line != 0)?;
    Some((scope.module.metadata.node(location.scope).node(Field::File)?.id(), location.line))
}
