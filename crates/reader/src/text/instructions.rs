//! Instructions other than calls. Each pushes its operands in the order that [`Opcode`] gives.

use limpid_ir::{Access, Align, AtomicOrdering, InstData, InstFlags, Opcode, RmwOp, Type, TypeKind, Value};

use super::body::BodyParser;
use super::parser::{Result, fault};

impl BodyParser<'_> {
    /// What follows `opcode`.
    #[inline]
    pub fn operation(&mut self, opcode: Opcode) -> Result<InstData> {
        use Opcode::*;
        let is_atomic = matches!(opcode, Load | Store) && self.parser.eat_word("atomic");
        let mut data = InstData::new(opcode, Type::VOID).with_flags(self.parser.flags(opcode)?);
        data.ty = match opcode {
            Load | Store | AtomicCmpXchg | AtomicRMW | Fence => return self.memory_access(data, is_atomic),
            Alloca => return self.alloca(data),
            GetElementPtr => return self.getelementptr(data),
            LandingPad => return self.landingpad(data),
            CatchSwitch => return self.catchswitch(data),
            ICmp | FCmp => {
                data.detail = self.parser.predicate(opcode)?;
                let operands = self.pair()?;
                self.parser.result_type(opcode, &[operands])?
            }
            _ if opcode.is_binary() => self.pair()?,
            _ if opcode.is_cast() => self.operand().and_then(|_| self.parser.cast_target())?,
            _ if opcode.is_terminator() => self.terminator(opcode).map(|()| Type::VOID)?,
            PHI => self.phi()?,
            ExtractValue | InsertValue => self.member_access(opcode)?,
            VAArg => {
                self.operand()?;
                self.parser.expect(b',')?;
                self.parser.ty()?
            }
            CatchPad | CleanupPad => self.pad()?,
            _ => {
                let count = if matches!(opcode, FNeg | Freeze) { 1 } else { 3 - usize::from(opcode == ExtractElement) };
                let mut types = [self.operand()?; 3];
                for ty in &mut types[1..count] {
                    *ty = self.next_operand()?;
                }
                self.parser.result_type(opcode, &types[..count])?
            }
        };
        Ok(data)
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        self.function.operand_pool.push(value);
    }

    /// Pushes a value that is written with its type, and returns that.
    #[inline]
    pub fn operand(&mut self) -> Result<Type> {
        let (ty, value) = self.typed_value()?;
        self.push(value);
        Ok(ty)
    }

    fn next_operand(&mut self) -> Result<Type> {
        self.parser.expect(b',')?;
        self.operand()
    }

    /// Pushes a value that is written without its type.
    fn bare_operand(&mut self, ty: Type) -> Result<()> {
        self.value(ty).map(|value| self.push(value))
    }

    /// `T a, b`.
    fn pair(&mut self) -> Result<Type> {
        let ty = self.operand()?;
        self.parser.expect(b',')?;
        self.bare_operand(ty).map(|()| ty)
    }

    pub fn label(&mut self) -> Result<()> {
        self.parser.expect_word("label")?;
        self.bare_operand(Type::LABEL)
    }

    fn next_label(&mut self) -> Result<()> {
        self.parser.expect(b',')?;
        self.label()
    }

    /// Any number of items between brackets, with commas between them.
    pub fn list(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut has_more = self.parser.start_list(open, close)?;
        while has_more {
            item(self)?;
            has_more = self.parser.continue_list(close)?;
        }
        Ok(())
    }

    fn terminator(&mut self, opcode: Opcode) -> Result<()> {
        match opcode {
            Opcode::Ret => match self.value_type()? {
                Type::VOID => Ok(()),
                ty => self.bare_operand(ty),
            },
            Opcode::Br if self.parser.token.word() == b"label" => self.label(),
            Opcode::Br => {
                self.operand()?;
                self.next_label()?;
                self.next_label()
            }
            Opcode::Switch => {
                self.operand()?;
                self.next_label()?;
                self.parser.expect(b'[')?;
                while !self.parser.eat(b']') {
                    self.constant_operand()?;
                    self.next_label()?;
                }
                Ok(())
            }
            Opcode::IndirectBr => {
                self.operand()?;
                self.parser.expect(b',')?;
                self.list(b'[', b']', Self::label)
            }
            Opcode::Resume => self.operand().map(drop),
            Opcode::CatchRet | Opcode::CleanupRet => {
                self.parser.expect_word("from")?;
                self.bare_operand(Type::TOKEN)?;
                if opcode == Opcode::CleanupRet {
                    return self.unwind_destination().map(drop);
                }
                self.parser.expect_word("to")?;
                self.label()
            }
            _ => Ok(()),
        }
    }

    fn constant_operand(&mut self) -> Result<()> {
        self.parser.typed_constant().map(|constant| self.push(constant.into()))
    }

    fn phi(&mut self) -> Result<Type> {
        let ty = self.value_type()?;
        let mut has_more = self.parser.at(b'[');
        while has_more {
            self.parser.expect(b'[')?;
            self.bare_operand(ty)?;
            self.parser.expect(b',')?;
            self.bare_operand(Type::LABEL)?;
            self.parser.expect(b']')?;
            has_more = self.parser.eat_list_comma();
        }
        Ok(ty)
    }

    fn getelementptr(&mut self, mut data: InstData) -> Result<InstData> {
        let source_type = self.parser.ty()?;
        let base = self.next_operand()?;
        let mut widest = base;
        while self.parser.eat_list_comma() {
            let index = self.operand()?;
            if self.parser.types.is_vector(index) {
                widest = index;
            }
        }
        data.ty = self.parser.result_type(data.opcode, &[base, widest])?;
        Ok(data.with_source_type(source_type))
    }

    fn member_access(&mut self, opcode: Opcode) -> Result<Type> {
        let aggregate = self.operand()?;
        if opcode == Opcode::InsertValue {
            self.next_operand()?;
        }
        self.parser.expect(b',')?;
        let mut member = aggregate;
        loop {
            let offset = self.parser.token.offset;
            let index: u32 = self.parser.unsigned()?;
            let found = self.parser.types.member(member, index.into()).filter(|_| index <= Value::MAX_INDEX);
            member = found.ok_or_else(|| fault(offset, "the aggregate has no such member"))?.0;
            self.push(Value::index(index));
            if !self.parser.eat_list_comma() {
                return Ok(if opcode == Opcode::InsertValue { aggregate } else { member });
            }
        }
    }

    fn alloca(&mut self, mut data: InstData) -> Result<InstData> {
        let (offset, start) = (self.parser.token.offset, self.function.operand_pool.len());
        let (source_type, types) = (self.parser.ty()?, self.parser.types);
        // Without `align` it is the data layout's preferred alignment, which for a structure is at least 8.
        let mut innermost = source_type;
        while let TypeKind::Array { element, .. } = *types.kind(innermost) {
            innermost = element;
        }
        let least = if types.is_aggregate(innermost) { Align::from_log2(3) } else { Align::ONE };
        let (mut align, mut ty) = (types.align(source_type).max(least), Type::PTR);
        while self.parser.eat_list_comma() {
            if self.parser.eat_word("align") {
                align = self.parser.alignment()?;
            } else if let Some(space) = self.parser.address_space()? {
                ty = types.pointer(space).map_err(|invalid| fault(offset, invalid))?;
            } else if self.function.operand_pool.len() == start {
                self.operand()?;
            } else {
                return Err(self.parser.expected("'align' or 'addrspace'"));
            }
        }
        if self.function.operand_pool.len() == start {
            let one = self.parser.pool.push_int(types, Type::I32, 1);
            self.push(one.into());
        }
        data.ty = ty;
        Ok(data.with_source_type(source_type).with_access(Access::plain(align)))
    }

    #[inline]
    fn memory_access(&mut self, mut data: InstData, is_atomic: bool) -> Result<InstData> {
        let (opcode, offset, types) = (data.opcode, self.parser.token.offset, self.parser.types);
        let accessed = match opcode {
            Opcode::Load => {
                data.ty = self.parser.ty()?;
                self.next_operand().map(|_| data.ty)?
            }
            Opcode::Store => self.operand().and_then(|stored| self.next_operand().map(|_| stored))?,
            Opcode::AtomicCmpXchg => {
                self.operand()?;
                let compared = self.next_operand()?;
                data.ty = self.parser.pair_type(compared, Type::I1, offset)?;
                self.next_operand()?
            }
            Opcode::AtomicRMW => {
                data.detail = self.parser.keyword("an atomic operation", RmwOp::from_spelling)? as u8;
                self.operand()?;
                data.ty = self.next_operand()?;
                data.ty
            }
            _ => Type::I8,
        };
        let mut access = Access::plain(types.align(accessed));
        if is_atomic || !matches!(opcode, Opcode::Load | Opcode::Store) {
            access.align = Align::from_bytes(types.store_size(accessed)).unwrap_or(access.align);
            access.sync_scope = self.sync_scope()?;
            access.ordering = self.ordering()?;
            if opcode == Opcode::AtomicCmpXchg {
                access.failure_ordering = self.ordering()?;
            }
        }
        if opcode != Opcode::Fence && self.parser.eat_list_comma() {
            self.parser.expect_word("align")?;
            access.align = self.parser.alignment()?;
        } else if is_atomic {
            return Err(fault(offset, "an atomic load or store must state its alignment"));
        }
        Ok(data.with_access(access))
    }

    fn sync_scope(&mut self) -> Result<u8> {
        if !self.parser.eat_word("syncscope") {
            return Ok(Access::SYSTEM);
        }
        let offset = self.parser.token.offset;
        let name = self.parser.bracketed(|parser| parser.string())?;
        let index = self.module.sync_scopes.iter().position(|scope| **scope == *name);
        index.map(|index| index as u8).ok_or_else(|| fault(offset, "a comment cannot stand inside 'syncscope'"))
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        self.parser.keyword("an atomic ordering", AtomicOrdering::from_spelling)
    }

    fn landingpad(&mut self, mut data: InstData) -> Result<InstData> {
        data.ty = self.parser.ty()?;
        data.flags.set(InstFlags::CLEANUP, self.parser.eat_word("cleanup"));
        while let word @ (b"catch" | b"filter") = self.parser.token.word() {
            let offset = self.parser.take().offset;
            let ty = self.parser.ty()?;
            if matches!(self.parser.types.kind(ty), TypeKind::Array { .. }) != (word == b"filter") {
                return Err(fault(offset, "a 'filter' takes an array, and a 'catch' does not"));
            }
            self.parser.constant(ty).map(|clause| self.push(clause.into()))?;
        }
        Ok(data)
    }

    fn parent_pad(&mut self) -> Result<()> {
        self.parser.expect_word("within")?;
        self.bare_operand(Type::TOKEN)
    }

    fn pad(&mut self) -> Result<Type> {
        self.parent_pad()?;
        self.list(b'[', b']', |this| this.operand().map(drop)).map(|()| Type::TOKEN)
    }

    fn catchswitch(&mut self, mut data: InstData) -> Result<InstData> {
        self.parent_pad()?;
        self.list(b'[', b']', Self::label)?;
        data.flags.set(InstFlags::HAS_UNWIND_BLOCK, self.unwind_destination()?);
        data.ty = Type::TOKEN;
        Ok(data)
    }

    /// `unwind to caller` or `unwind label %block`. Says whether it is a block.
    fn unwind_destination(&mut self) -> Result<bool> {
        self.parser.expect_word("unwind")?;
        if self.parser.eat_word("to") {
            return self.parser.expect_word("caller").map(|()| false);
        }
        self.label().map(|()| true)
    }
}
