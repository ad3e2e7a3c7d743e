//! What must be known of every body before any is written.

use crate::constants::Refusal;
use crate::module::Tables;
use limpid_ir::metadata::DebugLoc;
use limpid_ir::{Const, Constant, Function, Scope, Value};
use rustc_hash::FxHashSet;

/// The operands of every instruction and bundle. The pool itself may hold stale ones too.
pub(super) fn operands(function: &Function) -> impl Iterator<Item = Value> {
    let spans =
        function.insts.iter().map(|data| data.operands).chain(function.bundles.iter().map(|each| each.operands));
    spans.flat_map(|span| function.operand_pool[span.range()].iter().copied())
}

/// Adds a body's metadata to the module's, and numbers the types that its abbreviations must have room for.
pub fn survey<'a>(scope: Scope<'a>, tables: &mut Tables<'a>) -> Result<(), Refusal> {
    let function = scope.function;
    for data in &function.insts {
        tables.types.number(data.ty);
        tables.types.number(data.source_type);
    }
    for &(_, node) in &function.own_attachments {
        tables.add_metadata(node)?;
    }
    for attachment in &function.attachments {
        tables.add_metadata(attachment.node)?;
    }
    for inst in function.body() {
        function.debug.location(inst).map_or(Ok(()), |location| add_location(location, tables))?;
    }
    for record in &function.debug.records {
        add_location(record.location, tables)?;
        tables.add_metadata(record.variable)?;
        record.expression.expand().map_or(Ok(()), |expression| tables.add_metadata(expression))?;
    }
    let mut seen = FxHashSet::default();
    operands(function).filter_map(Value::as_const).try_for_each(|constant| visit(scope, constant, &mut seen, tables))
}

#[inline]
fn add_location(location: DebugLoc, tables: &mut Tables) -> Result<(), Refusal> {
    tables.add_metadata(location.scope)?;
    location.inlined_at.expand().map_or(Ok(()), |call| tables.add_metadata(call))
}

/// Recursion is bounded by the limit on nesting.
fn visit(scope: Scope, constant: Const, seen: &mut FxHashSet<Const>, tables: &mut Tables) -> Result<(), Refusal> {
    match scope.constant(constant) {
        Constant::Metadata(node) => tables.add_metadata(node)?,
        Constant::BlockAddress(owner, _) if owner != scope.function.id => {
            let users = tables.block_address_users.entry(owner).or_default();
            if users.last() != Some(&scope.function.id) {
                users.push(scope.function.id);
            }
        }
        other if !other.operands().is_empty() && seen.insert(constant) => {
            other.operands().iter().try_for_each(|&operand| visit(scope, operand, seen, tables))?;
        }
        _ => {}
    }
    Ok(())
}
