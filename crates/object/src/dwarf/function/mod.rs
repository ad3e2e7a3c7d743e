//! What debug info says about one compiled function: its rows of the line table, its scopes, and its variables.

mod flow;
mod scopes;
mod variables;

use limpid_ir::metadata::{DebugLoc, Field, NodeKind};
use limpid_ir::{Md, Scope, Span};

use super::lines::Row;
use crate::FunctionCode;
pub(super) use scopes::{CodeScope, ScopeRange};
pub(super) use variables::Local;

/// Offsets count from the function's first byte. It is empty for a function with no debug info.
#[derive(Default)]
pub struct FunctionInfo {
    pub(super) frame_base: Option<u16>,
    pub(super) rows: Vec<Row>,
    /// The function's own comes first, and each comes after its parent.
    pub(super) scopes: Vec<CodeScope>,
    /// Each scope's are together, in order of offset.
    pub(super) ranges: Vec<ScopeRange>,
    /// Sorted by scope, with parameters first and in order.
    pub(super) locals: Vec<Local>,
    pub(super) locations: Vec<Location>,
    pub(super) expressions: Vec<u8>,
}

impl FunctionInfo {
    pub(super) fn subprogram(&self) -> Option<Md> {
        self.scopes.first().map(|scope| scope.node)
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.scopes.clear();
        self.ranges.clear();
        self.locals.clear();
        self.locations.clear();
        self.expressions.clear();
    }
}

/// Where a variable is while the program counter is in `start..end`.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub start: u32,
    pub end: u32,
    /// In [`FunctionInfo::expressions`].
    pub expression: Span,
}

/// Describes functions. One for each thread, since it reuses its buffers.
#[derive(Default)]
pub struct Describer {
    scopes: scopes::Scopes,
    variables: variables::Variables,
}

impl Describer {
    /// The function was decoded with its debug detail, and compiled with origins.
    pub fn describe(&mut self, scope: Scope, code: &FunctionCode, info: &mut FunctionInfo) {
        info.clear();
        let subprogram = scope.function.subprogram().map(|id| scope.module.metadata.node(id));
        let Some(subprogram) = subprogram.filter(|node| node.kind() == NodeKind::Subprogram) else { return };
        let size = code.bytes.len() as u32;
        let file = subprogram.get(Field::File).as_node().unwrap_or(subprogram.id());
        let line = [Field::ScopeLine, Field::Line]
            .map(|field| subprogram.int(field) as u32)
            .into_iter()
            .find(|&line| line != 0);
        info.rows.push(Row {
            offset: 0,
            line: line.unwrap_or(0),
            file,
            column: 0,
            is_statement: true,
            ends_prologue: false,
        });
        self.scopes.start(subprogram.id());
        self.follow_origins(scope, code, &mut info.rows);
        info.frame_base = code.frame_base;
        self.scopes.finish(size, info);
        self.variables.describe(scope, subprogram, code, &self.scopes, info);
    }

    /// Makes the rows and the scopes' ranges. As in LLVM, code with no location continues the row before it, unless it
    /// starts a block, and only a row that changes the line is a statement.
    fn follow_origins(&mut self, scope: Scope, code: &FunctionCode, rows: &mut Vec<Row>) {
        let metadata = &scope.module.metadata;
        let function = scope.function;
        let size = code.bytes.len() as u32;
        let mut last: Option<DebugLoc> = None;
        let mut file = rows[0].file;
        let mut last_inst = None;
        let mut statement = (0, file);
        let mut in_prologue = true;
        for (index, origin) in code.origins.iter().enumerate() {
            let offset = origin.offset.max(code.prologue_end);
            let end = code.origins.get(index + 1).map_or(size, |next| next.offset.min(size));
            let Some(inst) = origin.inst.filter(|_| offset < end) else { continue };
            let previous = last_inst.replace(inst);
            // No line is better than one that may be wrong.
            let nowhere =
                || Some(DebugLoc { line: 0, column: 0, scope: function.subprogram()?, inlined_at: None.into() });
            let Some(location) = (if origin.is_ambiguous { nowhere() } else { function.debug.location(inst) }) else {
                if last.is_some() && previous.is_some_and(|it| function.block_of(it) != function.block_of(inst)) {
                    push_row(rows, Row { offset, line: 0, file, column: 0, is_statement: false, ends_prologue: false });
                    last = None;
                }
                continue;
            };
            if last == Some(location) {
                continue;
            }
            if last.is_none_or(|last| (last.scope, last.inlined_at) != (location.scope, location.inlined_at)) {
                file = metadata.node(location.scope).get(Field::File).as_node().unwrap_or(file);
                self.scopes.enter(metadata, location, offset);
            }
            last = Some(location);
            let line = location.line;
            if line != 0 || !in_prologue {
                let is_statement = line != 0 && std::mem::replace(&mut statement, (line, file)) != (line, file);
                let column = location.column.try_into().unwrap_or(0);
                let ends_prologue = std::mem::take(&mut in_prologue);
                push_row(rows, Row { offset, line, file, column, is_statement, ends_prologue });
            }
        }
    }
}

#[inline]
fn push_row(rows: &mut Vec<Row>, row: Row) {
    if rows.last().is_some_and(|last| last.offset <= row.offset) {
        rows.push(row);
    }
}
