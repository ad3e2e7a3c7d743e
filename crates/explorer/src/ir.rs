//! A function's IR as the page shows it: blocks with their loops, instructions, and the source lines behind them.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use limpid_ir::analysis::{Cfg, Dominators, Loops};
use limpid_ir::metadata::Field;
use limpid_ir::print::FunctionPrinter;
use limpid_ir::{Block, Inst, Scope};
use serde_json::{Value, json};

/// Larger files are not source that anyone reads.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

pub(crate) struct Listing {
    pub blocks: Vec<Value>,
    pub source: Vec<Value>,
}

pub(crate) fn listing(scope: Scope, sources: &mut Sources) -> Listing {
    let function = scope.function;
    let (mut cfg, mut dominators, mut loops) = (Cfg::default(), Dominators::default(), Loops::default());
    cfg.compute(function.block_count(), |block, out| out.extend(function.successors(Block(block)).map(|it| it.0)));
    dominators.compute(&cfg);
    loops.compute(&cfg, &dominators);

    let mut rows: BTreeMap<(PathBuf, u32), Vec<u32>> = BTreeMap::new();
    for inst in function.body() {
        if let Some(place) = source_line(scope, inst) {
            rows.entry(place).or_default().push(inst.0);
        }
    }
    let source = rows.iter().map(|((path, line), insts)| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        json!({"file": file, "line": line, "text": sources.line(path, *line), "insts": insts})
    });

    let printer = FunctionPrinter::new(scope);
    let blocks = function.blocks().map(|block| {
        let text = |inst| printer.instruction(inst);
        // Attachments are numbers that the page has nothing for.
        let bare = |inst| text(inst).split(", !").next().unwrap_or_default().to_owned();
        json!({
            "label": printer.label(block),
            "successors": cfg.successors(block.0),
            "depth": loops.node_depth(block.0),
            "isHeader": loops.is_header(block.0),
            "first": function.block_range(block).start,
            "insts": function.block_insts(block).map(bare).collect::<Vec<_>>(),
        })
    });
    Listing { blocks: blocks.collect(), source: source.collect() }
}

fn source_line(scope: Scope, inst: Inst) -> Option<(PathBuf, u32)> {
    let location = scope.function.debug.location(inst).filter(|location| location.line != 0)?;
    let file = scope.module.metadata.node(location.scope).node(Field::File)?;
    let part = |field| std::ffi::OsStr::from_bytes(file.string(field));
    Some((Path::new(part(Field::Directory)).join(part(Field::Filename)), location.line))
}

/// The source files that debug info names, each read once.
#[derive(Default)]
pub struct Sources(BTreeMap<PathBuf, (String, Vec<usize>)>);

impl Sources {
    /// `None` where the file is not to be had.
    fn line(&mut self, path: &Path, number: u32) -> Option<&str> {
        let (text, starts) = self.0.entry(path.to_owned()).or_insert_with(|| {
            let is_source = path.metadata().is_ok_and(|it| it.is_file() && (1..=MAX_SOURCE_BYTES).contains(&it.len()));
            let bytes = is_source.then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes).into_owned();
            let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            (text, starts)
        });
        text[*starts.get(number as usize - 1)?..].lines().next()
    }
}
