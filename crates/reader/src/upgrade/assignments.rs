//! Turns `#dbg_assign` records into plain ones, so that no later stage meets them.
//!
//! Such a record names both a value and the memory that it was stored to. While the store still exists, the variable
//! is in that memory, where later writes show too; once the store has been optimized away, only the value is right.

use limpid_ir::metadata::{DebugRecord, Metadata, NewNode, NodeKind, Operand, RecordKind, kinds, operations};
use limpid_ir::{Function, Md, Module, Opcode, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub const DEREF: u64 = 6;

pub fn expression(metadata: &Metadata, operands: impl Iterator<Item = Operand>) -> Md {
    metadata.intern(NewNode::Operands {
        kind: NodeKind::Expression,
        distinct: false,
        operands: &Vec::from_iter(operands),
    })
}

pub fn to_plain_records(module: &Module, function: &mut Function) {
    let (metadata, debug) = (&module.metadata, &mut function.debug);
    // By id: whether an alloca has it, rather than only stores.
    let mut stores = FxHashMap::<Md, bool>::default();
    for attachment in function.attachments.extract_if(.., |attachment| attachment.kind == kinds::ASSIGN_ID) {
        *stores.entry(attachment.node).or_default() |=
            function.insts[attachment.inst.0 as usize].opcode == Opcode::Alloca;
    }
    let mut in_memory = vec![None; debug.records.len()];
    for assignment in debug.assignments.drain(..) {
        let has_address = debug.values[assignment.address as usize].as_inst().is_some();
        let is_alloca = stores.get(&assignment.id).filter(|_| has_address);
        in_memory[assignment.record as usize] = is_alloca.map(|&is_alloca| (assignment, is_alloca));
    }
    let variable = |record: &DebugRecord| (record.variable, record.location.inlined_at);
    let (mut allocated, mut moving) = (FxHashSet::default(), FxHashSet::default());
    for (record, in_memory) in debug.records.iter().zip(&in_memory) {
        match in_memory {
            Some((_, true)) => _ = allocated.insert(variable(record)),
            Some((_, false)) => {}
            None => _ = moving.insert(variable(record)),
        }
    }
    let mut in_memory = in_memory.into_iter();
    debug.records.retain_mut(|record| {
        let Some((assignment, is_alloca)) = in_memory.next().flatten() else { return true };
        // A variable that never leaves its alloca needs only be declared.
        let stays = allocated.contains(&variable(record)) && !moving.contains(&variable(record));
        if stays && !is_alloca {
            return false;
        }
        let own = record.expression.expand().map(|own| metadata.node(own));
        let is_fragment =
            |start: &usize| own.is_some_and(|own| own.operand(*start) == Operand::Int(operations::FRAGMENT));
        let start = own.and_then(|own| own.operands().len().checked_sub(3)).filter(is_fragment);
        let fragment = own.into_iter().flat_map(|own| own.operands().skip(start.unwrap_or(usize::MAX)));
        let address = metadata.node(assignment.expression).operands().chain((!stays).then_some(Operand::Int(DEREF)));
        record.expression = expression(metadata, address.chain(fragment)).into();
        record.kind = if stays { RecordKind::Declare } else { RecordKind::Value };
        record.is_list = false;
        record.values = Span { start: assignment.address, len: 1 };
        true
    });
}
