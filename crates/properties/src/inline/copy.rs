//! Copies a callee's instructions into a caller, with their constants, attachments and debug info.

use limpid_ir::edit::{Editor, Position};
use limpid_ir::metadata::{DebugRecord, kinds};
use limpid_ir::{Block, Const, Constant, Inst, InstData, Module, Opcode, TailKind, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locations::Locations;

/// The attachments that hold for a copy too. Alias scopes, for one, speak of a single call of their function.
const KEPT_ATTACHMENTS: &[u32] = &[
    kinds::TBAA,
    kinds::PROF,
    kinds::RANGE,
    kinds::INVARIANT_LOAD,
    kinds::NONTEMPORAL,
    kinds::NONNULL,
    kinds::UNPREDICTABLE,
];

pub(super) struct Copier<'a> {
    pub module: &'a mut Module,
    pub caller: &'a mut Editor,
    pub callee: &'a Editor,
    pub call: Inst,
    /// By the callee's block.
    pub blocks: Vec<Block>,
    /// By the callee's instruction or argument. One that is used before it is copied has a stand-in here.
    pub values: Vec<Option<Value>>,
    pub constants: FxHashMap<Const, Const>,
    /// `None` if the call has no location, in which case the copy has no debug info.
    pub locations: Option<Locations>,
}

impl Copier<'_> {
    /// What a value of the callee is in the caller.
    pub fn value(&mut self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => *self.values[inst.0 as usize].get_or_insert_with(|| {
                let stand_in = InstData::new(Opcode::Freeze, self.callee[inst].ty);
                self.caller.insert(Position::Before(self.call), stand_in, &[]).into()
            }),
            ValueKind::Const(constant) => {
                self.caller.import_constant(self.callee.function(), constant, &mut self.constants).into()
            }
            ValueKind::Block(block) => self.blocks[block.0 as usize].into(),
            ValueKind::Index(_) => value,
        }
    }

    fn values(&mut self, values: &[Value]) -> SmallVec<[Value; 8]> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    pub fn copy(&mut self, inst: Inst, at: Position) -> Inst {
        let source = self.callee.function();
        let mut data = self.callee[inst];
        if data.opcode == Opcode::Call && data.tail_kind() == TailKind::Tail {
            // What were the callee's arguments may be the caller's allocas.
            data.detail = TailKind::None as u8;
        }
        let operands = self.values(source.operands(inst));
        let bundles = source.bundles_of(inst);
        let inputs: Vec<_> =
            bundles.iter().map(|bundle| self.values(&source.operand_pool[bundle.operands.range()])).collect();
        let copy = self.caller.insert(at, data, &operands);
        for (bundle, inputs) in bundles.iter().zip(inputs) {
            self.caller.bundle_newest(&source.text[bundle.tag.range()], &inputs);
        }
        for attachment in source.attachments_of(inst).iter().filter(|each| KEPT_ATTACHMENTS.contains(&each.kind)) {
            self.caller.attach_to_newest(attachment.kind, attachment.node);
        }
        if let Some(stand_in) = self.values[inst.0 as usize].replace(copy.into()).and_then(Value::as_inst) {
            self.caller.replace_all_uses(stand_in, copy.into());
            self.caller.remove(stand_in);
        }
        self.copy_debug_info(inst, copy);
        copy
    }

    /// Gives `copy` the location of `inst`, and the records that stand before it.
    pub fn copy_debug_info(&mut self, inst: Inst, copy: Inst) {
        let Some(locations) = &mut self.locations else { return };
        let own = self.callee.function().debug.location(inst);
        let location = own.map_or(locations.call, |own| locations.inlined(&mut self.module.metadata, own));
        if own.is_some() || self.callee[inst].opcode != Opcode::Alloca {
            self.caller.set_location(copy, location);
        }
        self.copy_records(inst, copy);
    }

    pub fn copy_records(&mut self, inst: Inst, before: Inst) {
        let callee = self.callee;
        for record in callee.records_before(inst) {
            let Some(locations) = &mut self.locations else { return };
            let location = locations.inlined(&mut self.module.metadata, record.location);
            let values: Vec<Value> =
                callee.function().debug.values_of(record).iter().map(|&value| self.described(value)).collect();
            self.caller.add_record(before, DebugRecord { location, ..*record }, &values);
        }
    }

    /// What a copied record names. An expression would outlive its last use there, and so keep counting in `Uses`.
    fn described(&mut self, value: Value) -> Value {
        let copy =
            value.as_inst().map_or(Some(value), |inst| self.callee.surviving(inst)).map(|value| self.value(value));
        let scope = self.caller.scope(self.module);
        let is_plain =
            |copy: &Value| copy.as_const().is_none_or(|constant| scope.constant(constant).operands().is_empty());
        copy.filter(is_plain).unwrap_or_else(|| {
            let ty = self.callee.scope(self.module).ty(value);
            self.caller.constants_mut().push(ty, Constant::Poison).into()
        })
    }
}
