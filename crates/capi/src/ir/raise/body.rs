//! A function's body. An operand that is defined later is set once all instructions exist.

use limpid_ir::metadata::{DebugLoc, DebugRecord, NodeKind, RecordKind};
use limpid_ir::{self as dense, Access, Constant, Function, Inst, InstFlags, Opcode, Scope, ValueKind};

use super::Raising;
use crate::ir::metadata::{RecordFields, Storage};
use crate::ir::{Kind, Md, Op, Record, Text, Value};

/// The body so far.
struct Body<'a> {
    scope: Scope<'a>,
    blocks: Vec<Value>,
    /// The arguments and instructions.
    values: Vec<Value>,
    /// A user, which of its operands is missing, and what belongs there.
    missing: Vec<(Value, usize, dense::Value)>,
}

impl Raising<'_> {
    pub(super) fn body(&mut self, dense: &Function) {
        let function = self.globals[dense.id.0 as usize];
        let blocks = dense.blocks().map(|block| self.block(dense.id, block)).collect();
        let mut body = Body {
            scope: Scope::new(self.source, dense),
            blocks,
            values: function.args().to_vec(),
            missing: Vec::new(),
        };
        self.constants[1].clear();
        self.constants[1].resize(dense.constants.len(), None);
        dense.args().for_each(|arg| body.values[arg.0 as usize].set_name(dense.inst_name(arg)));
        dense.own_attachments.iter().for_each(|&(kind, node)| self.attach(function, kind, node));
        let mut last_location = None;
        for id in dense.blocks() {
            let block = body.blocks[id.0 as usize];
            block.set_name(dense.block_name(id));
            block.insert_block(function, None);
            for id in dense.block_insts(id) {
                let inst = self.instruction(&mut body, id);
                inst.insert_instruction(block, None, false);
                inst.set_name(dense.inst_name(id));
                body.values.push(inst);
                if let Some(place) = dense.debug.location(id) {
                    last_location = last_location
                        .filter(|&(last, _)| last == place)
                        .or_else(|| Some((place, self.location(place))));
                    inst.set_location(last_location.map(|(_, node)| node));
                }
            }
        }
        for (user, index, operand) in std::mem::take(&mut body.missing) {
            user.set_operand(index, self.value(&body, operand));
        }
        dense.attachments.iter().for_each(|each| self.attach(body.values[each.inst.0 as usize], each.kind, each.node));
        dense.debug.records.iter().for_each(|record| self.record(&body, record));
    }

    /// `None` for an instruction that does not exist yet.
    fn value(&mut self, body: &Body, operand: dense::Value) -> Option<Value> {
        match operand.kind() {
            ValueKind::Inst(inst) => body.values.get(inst.0 as usize).copied(),
            ValueKind::Block(block) => Some(body.blocks[block.0 as usize]),
            ValueKind::Index(index) => Some(self.context.int(32).number(index.into())),
            ValueKind::Const(id) => match body.scope.constant(id) {
                Constant::LocalMetadata(local) => Some(self.value(body, local)?.as_metadata().as_value()),
                _ => Some(self.constant(body.scope.constants(), id)),
            },
        }
    }

    fn instruction(&mut self, body: &mut Body, id: Inst) -> Value {
        use Opcode::*;
        let (scope, function) = (body.scope, body.scope.function);
        let (data, given) = (&function[id], function.operands(id));
        let mut op = Op::new(data.opcode).with_flags(data.flags - InstFlags::HAS_BUNDLES).with_detail(data.detail);
        op.calling_conv = data.calling_conv;
        if matches!(data.opcode, Alloca | Load | Store | Fence | AtomicCmpXchg | AtomicRMW) {
            op.access = self.access(data.access());
        }
        let has_source_type = data.opcode.is_call() || matches!(data.opcode, Alloca | GetElementPtr);
        let source_type = has_source_type.then(|| self.ty(data.source_type));
        let inst = Value::new(Kind::Instruction, self.ty(data.ty), op, source_type);

        let mut operands = smallvec::SmallVec::<[dense::Value; 8]>::from_slice(given);
        match data.opcode {
            Br if given.len() == 3 => operands.swap(1, 2),
            Switch | PHI => {
                let (fixed, pairs) = given.split_at(if data.opcode == Switch { 2 } else { 0 });
                let key = usize::from(data.opcode == PHI);
                operands = fixed.iter().copied().chain(pairs.chunks_exact(2).map(|pair| pair[1 - key])).collect();
                inst.extra_mut().keys = pairs.chunks_exact(2).filter_map(|pair| self.value(body, pair[key])).collect();
            }
            ShuffleVector => {
                inst.extra_mut().indices =
                    operands.pop().and_then(|mask| self.value(body, mask)).map_or(Vec::new(), Value::as_mask)
            }
            ExtractValue | InsertValue => {
                let path = operands.drain(if data.opcode == ExtractValue { 1.. } else { 2.. });
                inst.extra_mut().indices = path.map(dense::Value::to_index).collect();
            }
            CatchPad | CleanupPad => operands.rotate_left(1),
            CatchSwitch if data.flags.contains(InstFlags::HAS_UNWIND_BLOCK) => operands[1..].rotate_right(1),
            Call | Invoke | CallBr => {
                let mut end = function.call_args(id).len();
                operands.rotate_left(1);
                inst.bits.set((given.len() - 1 - end) as u64);
                inst.attributes.set(self.attribute_list(data.attrs()));
                for bundle in function.bundles_of(id) {
                    let inputs = &function.operand_pool[bundle.operands.range()];
                    operands.insert_from_slice(end, inputs);
                    end += inputs.len();
                    inst.extra_mut().bundles.push((Text::new(&function.text[bundle.tag.range()]), inputs.len()));
                }
            }
            _ => {}
        }
        let raise = |(index, &operand): (usize, &dense::Value)| {
            if let Some(Constant::InlineAsm(asm)) = operand.as_const().map(|constant| scope.constant(constant)) {
                return Some(inst.source_type().inline_asm(asm));
            }
            self.value(body, operand).or_else(|| {
                body.missing.push((inst, index, operand));
                None
            })
        };
        let operands: smallvec::SmallVec<[_; 8]> = operands.iter().enumerate().map(raise).collect();
        inst.init_operands(operands.into_iter());
        inst
    }

    /// The same, with the context's number for its scope.
    fn access(&self, access: Access) -> Access {
        let scope =
            self.source.sync_scopes.get(usize::from(access.sync_scope)).filter(|_| access.sync_scope > Access::SYSTEM);
        Access { sync_scope: scope.map_or(access.sync_scope, |name| self.context.sync_scope(name) as u8), ..access }
    }

    fn location(&mut self, place: DebugLoc) -> Md {
        let inlined_at = place.inlined_at.map(|call| self.metadata(call));
        self.context.location(place.line, place.column, Some(self.metadata(place.scope)), inlined_at)
    }

    fn record(&mut self, body: &Body, record: &DebugRecord) {
        let given = body.scope.function.debug.values_of(record).iter();
        let values: Vec<Option<Md>> = given.map(|&value| Some(self.value(body, value)?.as_metadata())).collect();
        let values = match values[..] {
            _ if record.kind == RecordKind::Label => None,
            _ if record.is_list => Some(self.context.node(
                NodeKind::ArgList,
                Storage::Uniqued,
                values.into_iter().map(Into::into).collect(),
            )),
            [value] => value,
            _ => Some(self.context.tuple([])),
        };
        Record::insert(RecordFields {
            kind: record.kind,
            values,
            variable: Some(self.metadata(record.variable)),
            expression: record.expression.map(|expression| self.metadata(expression)),
            location: Some(self.location(record.location)),
            holder: body.values[record.before.0 as usize],
        });
    }
}
