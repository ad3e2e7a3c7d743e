//! Replaces calls of `llvm.dbg.*` with debug records, and closes the gaps that they leave.
//!
//! In such a call, a `!DIArgList(…)` is a constant aggregate of type `metadata` whose members wrap the values.

use super::assignments::{self, DEREF};
use crate::Error;
use limpid_ir::metadata::{Assignment, DebugRecord, FunctionDebug, Operand, RecordKind};
use limpid_ir::{Const, Constant, Function, Inst, Md, Module, Opcode, Scope, Span, Type, Value};

/// What follows `llvm.dbg.` in the name of the callee of `inst`.
fn debug_callee<'m>(module: &'m Module, function: &Function, inst: Inst) -> Option<&'m [u8]> {
    let data = &function[inst];
    (data.opcode == Opcode::Call && data.ty == Type::VOID).then_some(())?;
    module.name(Scope::new(module, function).as_global(function.operands_of(data)[0])?).strip_prefix(b"llvm.dbg.")
}

pub fn to_records(module: &Module, function: &mut Function) -> Result<(), Error> {
    if !function.body().any(|inst| debug_callee(module, function, inst).is_some()) {
        return Ok(());
    }
    // For each instruction, its new index; for a call that goes, that of the next one that stays.
    let mut moved = Vec::with_capacity(function.insts.len());
    let old = std::mem::take(&mut function.debug);
    let mut debug = FunctionDebug::default();
    debug.values.clone_from(&old.values);
    let mut next = 0;
    for inst in (0..function.insts.len() as u32).map(Inst) {
        moved.push(next);
        let before = Inst(next);
        debug.records.extend(old.records_before(inst).iter().map(|&record| DebugRecord { before, ..record }));
        match (debug_callee(module, function, inst), old.location(inst)) {
            (Some(name), Some(location)) => {
                let call = DebugCall { scope: Scope::new(module, function), arguments: function.call_args(inst) };
                let start = debug.values.len();
                let (kind, is_list, variable, expression) = call.read(name, &mut debug.values).ok_or_else(|| {
                    Error::new(format!("a call of llvm.dbg.{} has the wrong arguments", String::from_utf8_lossy(name)))
                })?;
                let (values, expression) = (Span::since(&debug.values, start), expression.into());
                if let Some((id, address, expression)) = call.assignment() {
                    let (record, at) = (debug.records.len() as u32, debug.values.len() as u32);
                    debug.assignments.push(Assignment { record, id, address: at, expression });
                    debug.values.push(address);
                }
                debug.records.push(DebugRecord { before, kind, is_list, location, variable, expression, values });
            }
            // Locations were not asked for, or the call has none, which says nothing to a debugger.
            (Some(_), None) => {}
            (None, location) => {
                location.into_iter().for_each(|location| debug.set_location(before, location));
                next += 1;
            }
        }
    }
    moved.push(next);
    function.debug = debug;
    if next as usize != function.insts.len() {
        renumber(function, &moved);
    }
    Ok(())
}

struct DebugCall<'a> {
    scope: Scope<'a>,
    arguments: &'a [Value],
}

impl DebugCall<'_> {
    fn node(&self, index: usize) -> Option<Md> {
        let constant = self.scope.constant(self.arguments.get(index)?.as_const()?);
        if let Constant::Metadata(node) = constant { Some(node) } else { None }
    }

    fn wrapped(&self, wrapper: Const) -> Option<Value> {
        match self.scope.constant(wrapper) {
            Constant::LocalMetadata(value) => Some(value),
            Constant::Metadata(node) => self.scope.module.metadata.node(node).as_value().map(Value::from),
            _ => None,
        }
    }

    /// The id, address and address expression of an `llvm.dbg.assign`.
    fn assignment(&self) -> Option<(Md, Value, Md)> {
        Some((self.node(3)?, self.wrapped(self.arguments.get(4)?.as_const()?)?, self.node(5)?))
    }

    /// Appends the values, and gives the kind, whether they are a list, the variable and the expression.
    fn read(&self, name: &[u8], values: &mut Vec<Value>) -> Option<(RecordKind, bool, Md, Option<Md>)> {
        let kind = match name {
            b"label" => return Some((RecordKind::Label, false, self.node(0)?, None)),
            b"declare" => RecordKind::Declare,
            b"value" | b"assign" | b"addr" => RecordKind::Value,
            _ => return None,
        };
        let first = self.arguments.first()?.as_const()?;
        let list = if let Constant::Aggregate(members) = self.scope.constant(first) { Some(members) } else { None };
        values.extend(list.unwrap_or(&[first]).iter().filter_map(|&wrapper| self.wrapped(wrapper)));
        // Long ago an offset came second.
        let variable = if name == b"value" && self.arguments.len() == 4 { 2 } else { 1 };
        let mut expression = self.node(variable + 1)?;
        if name == b"addr" {
            let metadata = &self.scope.module.metadata;
            let operands = [Operand::Int(DEREF)].into_iter().chain(metadata.node(expression).operands());
            expression = assignments::expression(metadata, operands);
        }
        Some((kind, list.is_some(), self.node(variable)?, Some(expression)))
    }
}

/// Drops the instructions whose new index is that of the next, and updates every reference to the rest.
fn renumber(function: &mut Function, moved: &[u32]) {
    let stays = |index: usize| moved[index] != moved[index + 1];
    let new = |inst: Inst| Inst(moved[inst.0 as usize]);
    let update = |value: &mut Value| *value = value.as_inst().map_or(*value, |inst| new(inst).into());
    let mut indices = 0..;
    function.insts.retain(|_| indices.next().is_some_and(stays));
    let mut indices = 0..;
    function.inst_names.retain(|_| indices.next().is_some_and(stays));
    function.block_ends.iter_mut().for_each(|end| *end = moved[*end as usize]);
    function.operand_pool.iter_mut().for_each(update);
    function.debug.values.iter_mut().for_each(update);
    function.attachments.retain(|entry| stays(entry.inst.0 as usize));
    function.attachments.iter_mut().for_each(|entry| entry.inst = new(entry.inst));
    function.bundles.retain(|entry| stays(entry.inst.0 as usize));
    function.bundles.iter_mut().for_each(|entry| entry.inst = new(entry.inst));
    for handle in function.constants.handles() {
        if let Constant::LocalMetadata(mut value) = function.constants.get(handle) {
            update(&mut value);
            function.constants.replace(handle, Type::METADATA, Constant::LocalMetadata(value));
        }
    }
}
