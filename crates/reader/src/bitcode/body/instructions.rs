//! Decodes any record of a function block from its operands.

use super::super::fault::{OrMalformed, Result, ensure, malformed, unknown};
use super::super::fields::{Fields, fast_math, flag, shape, unrotate};
use super::super::format::function_code as code;
use super::Body;
use super::operands::WRONG_TYPE;
use limpid_ir::metadata::RecordKind;
use limpid_ir::{
    Access, AtomicOrdering, Constant, Function, InstData, InstFlags, Opcode, RmwOp, Scope, Type, TypeKind, Value,
};

fn no_result(opcode: Opcode) -> InstData {
    InstData::new(opcode, Type::VOID)
}

impl Body<'_> {
    #[inline(never)]
    pub fn record(&mut self, function: &mut Function, code: u32, mut fields: Fields) -> Result<()> {
        let fields = &mut fields;
        match code {
            code::CALL => self.call(function, *fields),
            code::ALLOCA => self.alloca(function, *fields),
            code::INVOKE => self.invoke(function, *fields),
            code::LOAD | code::LOAD_ATOMIC => {
                let pointer = self.typed(fields)?;
                let [ty, align, volatile] = fields.array()?;
                let ty = self.tables.ty(ty)?;
                let access = self.access(pointer, ty, align)?;
                let access = if code == code::LOAD { access } else { self.atomic(access, fields.array()?)? };
                self.load(function, pointer, ty, access, volatile)
            }
            code::STORE | code::STORE_ATOMIC => {
                let (pointer, value) = (self.typed(fields)?, self.typed(fields)?);
                let [align, volatile] = fields.array()?;
                let access = self.access(pointer, value.ty, align)?;
                let access = if code == code::STORE { access } else { self.atomic(access, fields.array()?)? };
                self.store(function, pointer, value, access, volatile)
            }
            code::GEP => {
                let [flags, source] = fields.array()?;
                self.address(function, flags, source, *fields)
            }
            code::BINARY => {
                let left = self.typed(fields)?;
                let right = self.value(fields, left.ty)?;
                self.binary(function, left, right, fields.next()?, fields.or_zero())
            }
            code::COMPARE => {
                let left = self.typed(fields)?;
                let right = self.value(fields, left.ty)?;
                self.compare(function, left, right, fields.next()?, fields.or_zero())
            }
            code::CAST => {
                let operand = self.typed(fields)?;
                self.cast(function, operand, fields.next()?, fields.next()?, fields.or_zero())
            }
            code::BR => match *fields.0 {
                [target] => self.jump(function, target),
                [if_true, if_false, condition] => self.branch(function, if_true, if_false, condition),
                _ => malformed("a branch has neither one target nor two"),
            },
            code::RET => {
                let value = if fields.is_empty() { None } else { Some(self.typed(fields)?) };
                self.ret(function, value)
            }
            code::UNREACHABLE => self.push(function, no_result(Opcode::Unreachable), []),
            code::PHI => self.phi(function, fields),
            code::SELECT => self.select(function, fields),
            code::SWITCH => self.switch(function, fields),
            code::EXTRACT_VALUE | code::INSERT_VALUE => self.member(function, code == code::INSERT_VALUE, fields),
            code::LANDING_PAD => self.landing_pad(function, fields),
            code::LOCATION => self.location(function, fields.array()?),
            code::SAME_LOCATION => self.same_location(function),
            code::DEBUG_DECLARE => self.debug_record(function, RecordKind::Declare, false, *fields),
            code::DEBUG_DECLARE_VALUE => self.debug_record(function, RecordKind::DeclareValue, false, *fields),
            code::DEBUG_VALUE => self.debug_record(function, RecordKind::Value, false, *fields),
            code::DEBUG_ASSIGN => self.assignment(function, *fields),
            code::DEBUG_BARE_VALUE => self.debug_record(function, RecordKind::Value, true, *fields),
            code::DEBUG_LABEL => self.debug_record(function, RecordKind::Label, false, *fields),
            // The number of blocks was taken when the module was read.
            code::DECLARE_BLOCKS | code::BLOCK_ADDRESS_USERS => Ok(()),
            code::EXTRACT_ELEMENT..=code::SHUFFLE => self.vector(function, code, fields),
            code::FENCE | code::CMPXCHG | code::ATOMIC_RMW => self.synchronization(function, code, fields),
            code::CLEANUP_RET..=code::CATCH_SWITCH => self.funclet(function, code, fields),
            _ => self.rare(function, code, fields),
        }
    }

    fn phi(&mut self, function: &mut Function, fields: &mut Fields) -> Result<()> {
        let ty = self.tables.ty(fields.next()?)?;
        self.check_value_type(ty)?;
        let opens_block = |last: &InstData| last.opcode == Opcode::PHI || last.opcode.is_terminator();
        ensure(
            function.insts.last().is_some_and(opens_block),
            "a phi is not at the start of a block with predecessors",
        )?;
        let (start, (edges, flags)) = (function.operand_pool.len(), fields.0.as_chunks());
        for &[distance, block] in edges {
            let value = self.numbered(self.absolute(unrotate(distance) as u64), ty)?;
            function.operand_pool.extend_from_slice(&[value, self.block(block)?]);
        }
        let flags = fast_math(Fields(flags).or_zero());
        self.push_since(function, InstData::new(Opcode::PHI, ty).with_flags(flags), start);
        Ok(())
    }

    fn select(&mut self, function: &mut Function, fields: &mut Fields) -> Result<()> {
        let if_true = self.typed(fields)?;
        let (if_false, condition) = (self.value(fields, if_true.ty)?, self.typed(fields)?);
        self.check_value_type(if_true.ty)?;
        ensure(condition.ty == Type::I1 || condition.ty == self.types.with_element(if_true.ty, Type::I1)?, WRONG_TYPE)?;
        let data = InstData::new(Opcode::Select, if_true.ty).with_flags(fast_math(fields.or_zero()));
        self.push(function, data, [condition.value, if_true.value, if_false])
    }

    fn switch(&mut self, function: &mut Function, fields: &mut Fields) -> Result<()> {
        let (ty, start) = (self.tables.ty(fields.next()?)?, function.operand_pool.len());
        ensure(self.types.int_bits(ty).is_some(), WRONG_TYPE)?;
        function.operand_pool.extend([self.value(fields, ty)?, self.successor(fields.next()?)?]);
        while !fields.is_empty() {
            let [case, target] = fields.array()?;
            let case = self.numbered(case as u32, ty)?;
            let constant = case.as_const().map(|case| Scope::new(self.module, function).constant(case));
            ensure(matches!(constant, Some(Constant::Int(_) | Constant::WideInt(_))), "a case is not a number")?;
            function.operand_pool.extend([case, self.successor(target)?]);
        }
        self.push_since(function, no_result(Opcode::Switch), start);
        Ok(())
    }

    /// `extractvalue` or `insertvalue`.
    fn member(&mut self, function: &mut Function, inserts: bool, fields: &mut Fields) -> Result<()> {
        const NO_MEMBER: &str = "an aggregate has no such member";
        let (aggregate, start) = (self.typed(fields)?, function.operand_pool.len());
        self.check_value_type(aggregate.ty)?;
        let inserted = if inserts { Some(self.typed(fields)?) } else { None };
        function.operand_pool.push(aggregate.value);
        function.operand_pool.extend(inserted.map(|inserted| inserted.value));
        ensure(!fields.is_empty(), NO_MEMBER)?;
        let mut ty = aggregate.ty;
        for &index in fields.0 {
            ty = self.types.member(ty, index).filter(|_| index <= Value::MAX_INDEX.into()).or_malformed(NO_MEMBER)?.0;
            function.operand_pool.push(Value::index(index as u32));
        }
        let data = match inserted {
            Some(inserted) if inserted.ty == ty => InstData::new(Opcode::InsertValue, aggregate.ty),
            Some(_) => return malformed(WRONG_TYPE),
            None => InstData::new(Opcode::ExtractValue, ty),
        };
        self.push_since(function, data, start);
        Ok(())
    }

    fn landing_pad(&mut self, function: &mut Function, fields: &mut Fields) -> Result<()> {
        let [ty, is_cleanup, count] = fields.array()?;
        let (ty, start) = (self.tables.ty(ty)?, function.operand_pool.len());
        self.check_value_type(ty)?;
        for _ in 0..count {
            let (is_filter, clause) = (fields.next()? != 0, self.typed(fields)?);
            self.check_value_type(clause.ty)?;
            let is_array = matches!(self.types.kind(clause.ty), TypeKind::Array { .. });
            ensure(clause.value.as_const().is_some() && is_array == is_filter, "a landing pad has an invalid clause")?;
            function.operand_pool.push(clause.value);
        }
        let data = InstData::new(Opcode::LandingPad, ty).with_flags(flag(is_cleanup, InstFlags::CLEANUP));
        self.push_since(function, data, start);
        Ok(())
    }

    #[inline(never)]
    fn vector(&mut self, function: &mut Function, code: u32, fields: &mut Fields) -> Result<()> {
        let vector = self.typed(fields)?;
        ensure(self.types.is_vector(vector.ty), WRONG_TYPE)?;
        let element = self.types.scalar(vector.ty);
        if code == code::SHUFFLE {
            let (second, mask) = (self.value(fields, vector.ty)?, self.typed(fields)?);
            let is_mask = matches!(shape(self.types, mask.ty), (Some(_), TypeKind::Int(32)));
            let constant = mask.value.as_const().filter(|_| is_mask).or_malformed("a shuffle has no constant mask")?;
            let (constants, limit) =
                (Scope::new(self.module, function).constants(), 2 * self.types.member_count(vector.ty));
            let in_range = |lane| constants.int_lane(constant, lane as usize).is_none_or(|index| index < limit);
            ensure((0..self.types.member_count(mask.ty)).all(in_range), "a shuffle names no lane")?;
            let data = InstData::new(Opcode::ShuffleVector, self.types.with_element(mask.ty, element)?);
            return self.push(function, data, [vector.value, second, mask.value]);
        }
        let inserted = if code == code::INSERT_ELEMENT { Some(self.value(fields, element)?) } else { None };
        let index = self.typed(fields)?;
        ensure(self.types.int_bits(index.ty).is_some(), WRONG_TYPE)?;
        match inserted {
            Some(inserted) => self.push(
                function,
                InstData::new(Opcode::InsertElement, vector.ty),
                [vector.value, inserted, index.value],
            ),
            None => self.push(function, InstData::new(Opcode::ExtractElement, element), [vector.value, index.value]),
        }
    }

    fn ordering(code: u64) -> Result<AtomicOrdering> {
        AtomicOrdering::from_code(code).filter(|_| code != 0).or_malformed("no such atomic ordering")
    }

    fn atomic(&self, access: Access, [ordering, scope]: [u64; 2]) -> Result<Access> {
        ensure(scope < self.module.sync_scopes.len().min(256) as u64, "no such synchronization scope")?;
        Ok(Access { ordering: Self::ordering(ordering)?, sync_scope: scope as u8, ..access })
    }

    #[inline(never)]
    fn synchronization(&mut self, function: &mut Function, code: u32, fields: &mut Fields) -> Result<()> {
        if code == code::FENCE {
            let access = self.atomic(Access::plain(limpid_ir::Align::ONE), fields.array()?)?;
            return self.push(function, no_result(Opcode::Fence).with_access(access), []);
        }
        let (pointer, value) = (self.typed(fields)?, self.typed(fields)?);
        ensure(self.types.bits(value.ty) != 0, WRONG_TYPE)?;
        if code == code::ATOMIC_RMW {
            let [operation, volatile, ordering, scope, align] = fields.array()?;
            let Some(operation) = RmwOp::from_code(operation) else { return unknown("atomic operation", operation) };
            let access = self.atomic(self.access(pointer, value.ty, align)?, [ordering, scope])?;
            let data = InstData::new(Opcode::AtomicRMW, value.ty).with_detail(operation as u8).with_access(access);
            return self.push(
                function,
                data.with_flags(flag(volatile, InstFlags::VOLATILE)),
                [pointer.value, value.value],
            );
        }
        let replacement = self.value(fields, value.ty)?;
        let [volatile, ordering, scope, failure, weak, align] = fields.array()?;
        let access = self.atomic(self.access(pointer, value.ty, align)?, [ordering, scope])?;
        let data = InstData::new(Opcode::AtomicCmpXchg, self.types.literal_struct(&[value.ty, Type::I1], false)?)
            .with_access(Access { failure_ordering: Self::ordering(failure)?, ..access })
            .with_flags(flag(volatile, InstFlags::VOLATILE) | flag(weak, InstFlags::WEAK));
        self.push(function, data, [pointer.value, value.value, replacement])
    }

    /// The instructions of Windows exceptions.
    #[inline(never)]
    fn funclet(&mut self, function: &mut Function, code: u32, fields: &mut Fields) -> Result<()> {
        let start = function.operand_pool.len();
        function.operand_pool.push(self.value(fields, Type::TOKEN)?);
        let data = match code {
            code::CLEANUP_RET if fields.0.len() <= 1 => no_result(Opcode::CleanupRet),
            code::CATCH_RET if fields.0.len() == 1 => no_result(Opcode::CatchRet),
            code::CATCH_PAD | code::CLEANUP_PAD => {
                for _ in 0..fields.next()? {
                    function.operand_pool.push(self.typed(fields)?.value);
                }
                fields.0 = &[];
                InstData::new(if code == code::CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad }, Type::TOKEN)
            }
            code::CATCH_SWITCH => {
                let unwinds = fields.next()? < fields.0.len() as u64;
                InstData::new(Opcode::CatchSwitch, Type::TOKEN)
                    .with_flags(flag(unwinds.into(), InstFlags::HAS_UNWIND_BLOCK))
            }
            _ => return malformed("a return from a funclet has the wrong number of targets"),
        };
        self.push_with_successors(function, data, start, fields.0)
    }

    fn push_with_successors(
        &mut self,
        function: &mut Function,
        data: InstData,
        start: usize,
        blocks: &[u64],
    ) -> Result<()> {
        for &block in blocks {
            function.operand_pool.push(self.successor(block)?);
        }
        self.push_since(function, data, start);
        Ok(())
    }

    #[inline(never)]
    fn rare(&mut self, function: &mut Function, code: u32, fields: &mut Fields) -> Result<()> {
        match code {
            code::BUNDLE => self.bundle(function, *fields),
            code::CALL_BR => self.call_with_branches(function, *fields),
            code::RESUME | code::FREEZE => {
                let operand = self.typed(fields)?;
                self.check_value_type(operand.ty)?;
                let data = if code == code::RESUME {
                    no_result(Opcode::Resume)
                } else {
                    InstData::new(Opcode::Freeze, operand.ty)
                };
                self.push(function, data, [operand.value])
            }
            code::UNARY => {
                let operand = self.typed(fields)?;
                ensure(
                    fields.next()? == 0 && matches!(shape(self.types, operand.ty).1, TypeKind::Float(_)),
                    WRONG_TYPE,
                )?;
                let data = InstData::new(Opcode::FNeg, operand.ty).with_flags(fast_math(fields.or_zero()));
                self.push(function, data, [operand.value])
            }
            code::VA_ARG | code::INDIRECT_BR => {
                let (ty, start) = (self.tables.ty(fields.next()?)?, function.operand_pool.len());
                ensure(self.types.is_pointer(ty), WRONG_TYPE)?;
                function.operand_pool.push(self.value(fields, ty)?);
                if code == code::INDIRECT_BR {
                    return self.push_with_successors(function, no_result(Opcode::IndirectBr), start, fields.0);
                }
                let result = self.tables.ty(fields.next()?)?;
                self.check_value_type(result)?;
                self.push_with_successors(function, InstData::new(Opcode::VAArg, result), start, &[])
            }
            _ => unknown("instruction", code.into()),
        }
    }
}
