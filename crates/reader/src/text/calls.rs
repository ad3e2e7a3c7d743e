//! `call`, `invoke` and `callbr`, and the calls of `llvm.dbg.*` that stand for debug records.

use limpid_ir::metadata::RecordKind;
use limpid_ir::{AttrSetId, Bundle, Constant, Inst, InstData, InstFlags, Opcode, Span, TailKind, Type, Value};
use smallvec::SmallVec;

use super::body::BodyParser;
use super::lexer::Kind;
use super::parser::{Result, fault};

impl BodyParser<'_> {
    /// Reads what follows `opcode` and appends the call, unless it is a debug record.
    pub fn call(&mut self, opcode: Opcode, tail: TailKind) -> Result<Option<Inst>> {
        let start = self.function.operand_pool.len();
        let flags = self.parser.flags(opcode)?;
        let calling_conv = self.parser.calling_conv()?;
        let mut sets =
            SmallVec::<[AttrSetId; 12]>::from_slice(&[AttrSetId::default(), self.parser.value_attributes()?]);
        let offset = self.parser.token.offset;
        let space = self.parser.address_space()?.unwrap_or(0);
        let pointer = self.parser.types.pointer(space).map_err(|invalid| fault(offset, invalid))?;
        let written = self.parser.ty()?;
        if self.debug_intrinsic()? {
            return Ok(None);
        }
        let callee = if self.parser.eat_word("asm") { self.parser.inline_asm()?.into() } else { self.value(pointer)? };
        self.push(callee);

        let mut params = SmallVec::<[Type; 12]>::new();
        self.list(b'(', b')', |this| {
            // A `musttail` call passes on its caller's variable arguments so.
            if tail == TailKind::MustTail && this.parser.token.kind == Kind::Ellipsis {
                this.parser.advance();
                return Ok(());
            }
            let ty = this.value_type()?;
            params.push(ty);
            let is_metadata = ty == Type::METADATA;
            sets.push(if is_metadata { AttrSetId::default() } else { this.parser.value_attributes()? });
            if is_metadata { this.metadata_operand() } else { this.value(ty) }.map(|arg| this.push(arg))
        })?;
        let (function_type, result) = match self.parser.types.as_function(written) {
            Some(signature) => (written, signature.result),
            None => (self.parser.function_type(written, &params, false, offset)?, written),
        };
        if let Some(&overload) = self.parser.symbols.overloads.get(&(callee, function_type)) {
            self.function.operand_pool[start] = overload;
        }
        sets[0] = self.parser.function_attributes()?;
        let attrs = self.parser.intern_attribute_list(&sets);
        let data = InstData::new(opcode, result).with_flags(flags).with_detail(tail as u8);
        self.finish_call(data.with_call(function_type, calling_conv, attrs), start).map(Some)
    }

    /// Reads the bundles and blocks of a call whose operands so far are in the pool from `start` on.
    fn finish_call(&mut self, mut data: InstData, mut start: usize) -> Result<Inst> {
        if self.parser.at(b'[') {
            // The bundles' operands come between the arguments and the blocks, and must not.
            let own = start..self.function.operand_pool.len();
            self.list(b'[', b']', Self::bundle)?;
            data.flags |= InstFlags::HAS_BUNDLES;
            start = self.function.operand_pool.len();
            self.function.operand_pool.extend_from_within(own);
        }
        if data.opcode != Opcode::Call {
            self.parser.expect_word("to")?;
            self.label()?;
        }
        if data.opcode == Opcode::Invoke {
            self.parser.expect_word("unwind")?;
            self.label()?;
        } else if data.opcode == Opcode::CallBr {
            self.list(b'[', b']', Self::label)?;
        }
        Ok(self.function.push_with_operands_since(data, start))
    }

    fn bundle(&mut self) -> Result<()> {
        let tag = Span::push(&mut self.function.text, &self.parser.string()?);
        let start = self.function.operand_pool.len();
        self.list(b'(', b')', |this| {
            let ty = this.value_type()?;
            if ty == Type::METADATA { this.metadata_operand() } else { this.value(ty) }.map(|input| this.push(input))
        })?;
        let (inst, operands) =
            (Inst(self.function.insts.len() as u32), Span::since(&self.function.operand_pool, start));
        self.function.bundles.push(Bundle { inst, tag, operands });
        Ok(())
    }

    fn metadata_operand(&mut self) -> Result<Value> {
        let constant = if self.parser.at_metadata() {
            Constant::Metadata(self.parser.metadata()?)
        } else {
            Constant::LocalMetadata(self.typed_value()?.1)
        };
        let wrapper = self.parser.pool.push(Type::METADATA, constant);
        self.wrappers.push(wrapper);
        Ok(wrapper.into())
    }

    /// Reads the rest of a call as a debug record, if the callee that is next is `llvm.dbg.*`.
    #[inline]
    fn debug_intrinsic(&mut self) -> Result<bool> {
        let callee = self.parser.token;
        let kind = match callee.text.strip_prefix(b"llvm.dbg.").filter(|_| callee.kind == Kind::Global) {
            Some(b"declare" | b"addr") => RecordKind::Declare,
            Some(b"value" | b"assign") => RecordKind::Value,
            Some(b"label") => RecordKind::Label,
            _ => return Ok(false),
        };
        self.parser.advance();
        self.parser.expect(b'(')?;
        self.parser.expect_word("metadata")?;
        self.rest_of_record(kind, callee.text.ends_with(b"assign"), true).map(|()| true)
    }
}
