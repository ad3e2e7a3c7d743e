//! A function's body. One pass numbers its values, and a second writes the instructions.

use limpid_ir::{self as dense, Constant, Function, Inst, InstData, InstFlags, Opcode, Span};

use super::{Lowered, Lowering, in_global};
use crate::ir::{Kind, Md, Value};

impl Lowering {
    pub(super) fn body(&mut self, function: Value) -> Lowered<Function> {
        self.body_stamp = self.module.context.new_stamp();
        let mut body = Function::default();
        let id = self.global_id(function)?;
        body.reset(id, &self.out.function_type(id).params);
        self.number(function, &mut body).map_err(|error| in_global(function, &error))?;
        body.own_attachments = self.attachments(function);
        let mut last_location = None;
        for block in function.children.iter() {
            for inst in block.children.iter() {
                let lowered = self
                    .instruction(inst, &mut body)
                    .and_then(|index| self.details(inst, index, &mut body, &mut last_location));
                lowered.map_err(|error| in_global(function, &format!("{error}\n{inst}")))?;
            }
        }
        Ok(body)
    }

    /// Also checks that each block ends with its only terminator.
    fn number(&self, function: Value, body: &mut Function) -> Lowered<()> {
        let (mut count, mut operands) = (0, 0);
        let mut mark = |value: Value, body: &mut Function| {
            value.lowered.set((self.body_stamp, Inst(count).into()));
            if self.options.names && value.has_name() && !value.ty().is_void() {
                body.set_inst_name(Inst(count), &value.name());
            }
            count += 1;
            operands += value.operand_count();
        };
        function.args().iter().for_each(|&arg| mark(arg, body));
        for (index, block) in (0..).map(dense::Block).zip(function.children.iter()) {
            block.lowered.set((self.body_stamp, index.into()));
            if self.options.names && block.has_name() {
                body.set_block_name(index, &block.name());
            }
            if block.terminator().is_none() {
                return Err(format!("the block {} does not have a terminator", block.as_operand()));
            }
            for inst in block.children.iter() {
                if inst.opcode().is_terminator() && inst.next().is_some() {
                    return Err(format!(
                        "a terminator stands in the middle of the block {}\n{inst}",
                        block.as_operand()
                    ));
                }
                mark(inst, body);
            }
        }
        body.insts.reserve(count as usize);
        body.operand_pool.reserve(operands + 8);
        Ok(())
    }

    #[inline]
    pub(super) fn operand(&mut self, operand: Option<Value>, body: &mut Function) -> Lowered<dense::Value> {
        match operand {
            Some(value)
                if value.lowered.get().0 == self.body_stamp
                    && value.kind() != Kind::Block
                    && value.context() == self.module.context =>
            {
                Ok(value.lowered.get().1)
            }
            _ => self.new_operand(operand, body),
        }
    }

    fn new_operand(&mut self, operand: Option<Value>, body: &mut Function) -> Lowered<dense::Value> {
        let value = operand.ok_or("an operand is null, or has been deleted")?;
        let ty = self.ty(value.ty())?;
        let asm;
        let constant = match value.kind() {
            _ if value.is_constant() => return Ok(self.constant(value, Some(&mut body.constants), 0)?.into()),
            Kind::InlineAsm => {
                asm = value.as_inline_asm();
                Constant::InlineAsm(&asm)
            }
            Kind::Metadata => match value.as_metadata().value() {
                Some(local) if local.is_local() => Constant::LocalMetadata(self.operand(Some(local), body)?),
                _ => Constant::Metadata(self.metadata(value.as_metadata())),
            },
            Kind::Block => return Err(format!("the block {} is no value", value.as_operand())),
            _ => return Err(format!("the operand {} belongs to another function, or to none", value.as_operand())),
        };
        Ok(body.constants.push(ty, constant).into())
    }

    fn block(&self, operand: Option<Value>) -> Lowered<dense::Value> {
        let block = operand.filter(|it| it.kind() == Kind::Block).ok_or("a block is missing, or has been deleted")?;
        match block.lowered.get() {
            (stamp, lowered) if stamp == self.body_stamp => Ok(lowered),
            _ => Err(format!("the block {} belongs to another function, or to none", block.as_operand())),
        }
    }

    #[inline]
    fn push_values(&mut self, values: impl Iterator<Item = Option<Value>>, body: &mut Function) -> Lowered<()> {
        for value in values {
            let lowered = self.operand(value, body)?;
            body.operand_pool.push(lowered);
        }
        Ok(())
    }

    fn push_blocks(&self, blocks: impl Iterator<Item = Option<Value>>, body: &mut Function) -> Lowered<()> {
        for block in blocks {
            body.operand_pool.push(self.block(block)?);
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, inst: Value, body: &mut Function) -> Lowered<Inst> {
        use Opcode::*;
        let op = inst.op();
        // An `invoke` is never a tail call, whatever it was marked.
        let detail = if op.opcode == Opcode::Invoke { 0 } else { op.detail };
        let mut data = InstData::new(op.opcode, self.ty(inst.ty())?).with_flags(op.flags).with_detail(detail);
        if let Some(source_type) = inst.own_source_type() {
            data.source_type = self.ty(source_type)?;
        }
        if op.opcode.is_call() {
            return self.call(inst, data, body);
        }
        let start = body.operand_pool.len();
        match op.opcode {
            Alloca | Load | Store | Fence | AtomicCmpXchg | AtomicRMW => {
                data = data.with_access(op.access);
                self.push_values(inst.operands(), body)?;
            }
            Switch => {
                self.push_values(inst.operands().take(1), body)?;
                self.push_blocks(inst.operands().skip(1).take(1), body)?;
                for (index, block) in inst.operands().skip(2).enumerate() {
                    let case = inst.key(index).filter(|case| case.is_constant()).ok_or("a case must be a constant")?;
                    let pair = [self.operand(Some(case), body)?, self.block(block)?];
                    body.operand_pool.extend(pair);
                }
            }
            PHI => {
                for (index, value) in inst.operands().enumerate() {
                    let pair = [self.operand(value, body)?, self.block(inst.key(index))?];
                    body.operand_pool.extend(pair);
                }
            }
            CatchSwitch => {
                self.push_values(inst.operands().take(1), body)?;
                self.push_blocks(
                    inst.handlers().chain(1..inst.handlers().start).map(|index| inst.operand(index)),
                    body,
                )?;
            }
            Br | IndirectBr | CatchRet | CleanupRet => {
                self.push_values(inst.operands().take(inst.successor_operands().start), body)?;
                self.push_blocks(inst.successors(), body)?;
            }
            CatchPad | CleanupPad => {
                self.push_values([inst.callee()].into_iter().chain(inst.operands().take(inst.arg_count())), body)?
            }
            ShuffleVector => self.push_values(inst.operands().chain([Some(inst.mask())]), body)?,
            ExtractValue | InsertValue => {
                self.push_values(inst.operands(), body)?;
                body.operand_pool.extend(
                    inst.indices().iter().map(|&index| dense::Value::index(index.min(dense::Value::MAX_INDEX))),
                );
            }
            LandingPad if !inst.operands().flatten().all(Value::is_constant) => {
                return Err("a clause must be a constant".into());
            }
            _ => self.push_values(inst.operands(), body)?,
        }
        Ok(body.push_with_operands_since(data, start))
    }

    fn call(&mut self, call: Value, mut data: InstData, body: &mut Function) -> Lowered<Inst> {
        if !call.source_type().is_function() {
            return Err(format!("a call needs a function type, not '{}'", call.source_type()));
        }
        for (tag, operands) in call.bundles() {
            let start = body.operand_pool.len();
            self.push_values(operands.map(|index| call.operand(index)), body)?;
            let (tag, operands) = (Span::push(&mut body.text, &tag), Span::since(&body.operand_pool, start));
            body.bundles.push(dense::Bundle { inst: Inst(body.insts.len() as u32), tag, operands });
            data.flags |= InstFlags::HAS_BUNDLES;
        }
        let start = body.operand_pool.len();
        self.push_values([call.callee()].into_iter().chain(call.operands().take(call.arg_count())), body)?;
        self.push_blocks(call.successors(), body)?;
        let data = data.with_call(data.source_type, call.op().calling_conv, self.attribute_list(call)?);
        Ok(body.push_with_operands_since(data, start))
    }

    /// An instruction's location, debug records and attachments.
    #[inline]
    fn details(
        &mut self,
        inst: Value,
        index: Inst,
        body: &mut Function,
        last_location: &mut Option<Md>,
    ) -> Lowered<()> {
        if let Some(location) = inst.location().filter(|_| self.options.debug) {
            if last_location.replace(location) == Some(location) {
                body.debug.repeat_location(index);
            } else {
                body.debug.set_location(index, self.location(Some(location))?);
            }
        }
        if inst.extra().is_some() {
            let attachments = self.attachments(inst).into_iter();
            body.attachments.extend(attachments.map(|(kind, node)| dense::Attachment { inst: index, kind, node }));
            if self.options.debug {
                inst.records().into_iter().try_for_each(|record| self.record(record, index, body))?;
            }
        }
        Ok(())
    }
}
