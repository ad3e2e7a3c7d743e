//! Constants, in the forms that bitcode would give them: all zeros as `Zero`, plain arrays as `Data`, and expressions
//! folded. Whether an expression's operands suit it is the verifier's question.

use limpid_ir::fold::{self, Folded};
use limpid_ir::{Const, ConstExpr, Constant, GlobalId, InlineAsm, InstFlags, Opcode, Type, TypeKind};

use super::keywords;
use super::lexer::Kind;
use super::numbers::{BigInt, float_bits};
use super::parser::{Parser, Result, fault};
use super::symbols::Name;

/// A splat of more lanes than this is not written out.
const MAX_EXPANDED_SPLAT: u32 = 256;

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Result<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub fn constant(&mut self, ty: Type) -> Result<Const> {
        if self.token.kind == Kind::Int
            && self.token.number != u64::MAX
            && let Some(bits @ ..=64) = self.types.int_bits(ty)
        {
            let token = self.take();
            let value = if token.text[0] == b'-' { token.number.wrapping_neg() } else { token.number };
            return Ok(self.pool.push(ty, Constant::Int(value & (u64::MAX >> (64 - bits)))));
        }
        let offset = self.token.offset;
        let constant = self.nested(|parser| parser.other_constant(ty))?;
        match self.pool_of(constant).ty(constant) {
            found if found == ty => Ok(constant),
            found => Err(self.mismatch(offset, found, ty)),
        }
    }

    /// A constant that should have type `ty`, but may have one of its own.
    fn other_constant(&mut self, ty: Type) -> Result<Const> {
        match self.token.kind {
            Kind::Global | Kind::GlobalId => self.global().map(|global| self.symbols.address(global)),
            Kind::Punct(b'[' | b'{' | b'<') => self.aggregate(ty),
            Kind::Int | Kind::Float => self.number(ty),
            _ => match keywords::opcode(self.token.word()) {
                Some(opcode) => self.expression(opcode),
                None => self.word_constant(ty),
            },
        }
    }

    pub fn global(&mut self) -> Result<GlobalId> {
        if !matches!(self.token.kind, Kind::Global | Kind::GlobalId) {
            return Err(self.expected("the name of a global"));
        }
        let token = self.take();
        self.symbols.globals.get(&Name::of(&token)).copied().ok_or_else(|| self.undefined("global", &token))
    }

    fn word_constant(&mut self, ty: Type) -> Result<Const> {
        let is_value = !matches!(ty, Type::VOID | Type::LABEL | Type::METADATA) && self.types.as_function(ty).is_none();
        let (suits, constant) = match self.token.word() {
            b"true" => (ty == Type::I1, Some(Constant::Int(1))),
            b"false" => (ty == Type::I1, None),
            b"null" => (self.types.is_pointer(ty), None),
            b"none" => (ty == Type::TOKEN, None),
            b"zeroinitializer" => (is_value, None),
            b"undef" => (is_value, Some(Constant::Undef)),
            b"poison" => (is_value, Some(Constant::Poison)),
            b"c" => return self.byte_string(ty),
            b"splat" => return self.splat(ty),
            b"blockaddress" | b"dso_local_equivalent" | b"no_cfi" => return self.function_constant(),
            b"ptrauth" => return self.signed_pointer(ty),
            [b'u' | b's' | b'f', b'0', b'x', ..] => return self.number(ty),
            _ => return Err(self.expected("a value")),
        };
        if !suits {
            return Err(self.unsuited(ty));
        }
        self.advance();
        Ok(match constant {
            Some(constant) => self.pool.push(ty, constant),
            None => self.pool.push_zero(self.types, ty),
        })
    }

    fn number(&mut self, ty: Type) -> Result<Const> {
        let token = self.token;
        if self.types.int_bits(ty).is_some()
            && let Some(integer) = self.big_int()?
        {
            return Ok(self.pool.push_words(self.types, ty, &integer.words, integer.negative));
        }
        self.advance();
        let mut payload = None;
        if token.text.ends_with(b"nan") && self.eat(b'(') {
            payload = Some(self.take().text);
            self.expect(b')')?;
        }
        let lacks_exponent =
            token.text.contains(&b'.') && !token.text.last().is_some_and(|it| b"0123456789.".contains(it));
        let is_hexadecimal = token.text.contains(&b'x');
        let kind = self.types.float_kind(ty).filter(|_| !lacks_exponent || is_hexadecimal);
        Ok(match kind.and_then(|kind| Some((kind.bits(), float_bits(kind, token.text, payload)?))) {
            Some((..=64, bits)) => self.pool.push(ty, Constant::Float(bits as u64)),
            Some((_, bits)) => self.pool.push(ty, Constant::WideFloat(bits)),
            None => {
                self.jump(token.offset);
                return Err(self.unsuited(ty));
            }
        })
    }

    /// Reads an integer literal of any size, if one is next.
    pub fn big_int(&mut self) -> Result<Option<BigInt>> {
        let integer = BigInt::parse(&self.token).map_err(|message| fault(self.token.offset, message))?;
        Ok(integer.inspect(|_| self.advance()))
    }

    fn byte_string(&mut self, ty: Type) -> Result<Const> {
        let offset = self.take().offset;
        let bytes = self.string()?;
        let len = bytes.len() as u64;
        if *self.types.kind(ty) != (TypeKind::Array { element: Type::I8, len }) {
            let found = self.types.array(Type::I8, len).map_err(|invalid| fault(offset, invalid))?;
            return Err(self.mismatch(offset, found, ty));
        }
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        Ok(self.pool.push(ty, if is_zero { Constant::Zero } else { Constant::Data(&bytes) }))
    }

    fn splat(&mut self, ty: Type) -> Result<Const> {
        let TypeKind::Vector { element, len, scalable } = *self.types.kind(ty) else { return Err(self.unsuited(ty)) };
        self.advance();
        self.expect(b'(')?;
        let lane = self.member(element)?;
        self.expect(b')')?;
        if scalable || len > MAX_EXPANDED_SPLAT {
            return Ok(self.pool.push(ty, Constant::Splat(lane)));
        }
        let start = self.members.len();
        self.members.resize(start + len as usize, lane);
        Ok(self.finish_aggregate(ty, start, self.pool.len()))
    }

    /// A typed constant whose type must be `expected`.
    fn member(&mut self, expected: Type) -> Result<Const> {
        let offset = self.token.offset;
        match self.ty()? {
            ty if ty == expected => self.constant(ty),
            ty => Err(self.mismatch(offset, ty, expected)),
        }
    }

    fn aggregate(&mut self, ty: Type) -> Result<Const> {
        let (offset, types) = (self.token.offset, self.types);
        let (open, close, packed) = match types.kind(ty) {
            TypeKind::Array { .. } => (b'[', b']', false),
            TypeKind::Vector { scalable: false, .. } => (b'<', b'>', false),
            TypeKind::Struct(structure) if !structure.opaque => (b'{', b'}', structure.packed),
            _ => return Err(self.unsuited(ty)),
        };
        if packed {
            self.expect(b'<')?;
        }
        let (start, first_own, count) = (self.members.len(), self.pool.len(), types.member_count(ty));
        let miscounted = || fault(offset, format!("this constant's type has {count} members"));
        self.list(open, close, |parser| {
            let index = (parser.members.len() - start) as u64;
            let lane = || (index < count).then(|| types.scalar(ty));
            let member = parser.member(types.member(ty, index).map(|at| at.0).or_else(lane).ok_or_else(miscounted)?)?;
            parser.members.push(member);
            Ok(())
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if (self.members.len() - start) as u64 != count {
            return Err(miscounted());
        }
        Ok(self.finish_aggregate(ty, start, first_own))
    }

    /// Pops the members from `start` on into one constant. The pool's entries from `first_own` on were made for them.
    fn finish_aggregate(&mut self, ty: Type, start: usize, first_own: usize) -> Const {
        let members = &self.members[start..];
        let values = || members.iter().map(|&member| self.pool_of(member).get(member));
        let mut bytes = Vec::new();
        let compact = if values().all(fold::is_zero) {
            Some(Constant::Zero)
        } else if let Some(uniform) =
            [Constant::Undef, Constant::Poison].into_iter().find(|&u| values().all(|v| v == u))
        {
            Some(uniform)
        } else if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } = *self.types.kind(ty)
            && let bits @ (8 | 16 | 32 | 64) = self.types.bits(element)
            && values().all(|value| matches!(value, Constant::Int(_) | Constant::Float(_)))
        {
            for value in values() {
                if let Constant::Int(word) | Constant::Float(word) = value {
                    bytes.extend_from_slice(&word.to_le_bytes()[..bits as usize / 8]);
                }
            }
            Some(Constant::Data(&bytes))
        } else {
            None
        };
        if compact.is_some() {
            self.pool.truncate(first_own);
        }
        let constant = self.pool.push(ty, compact.unwrap_or(Constant::Aggregate(members)));
        self.members.truncate(start);
        constant
    }

    /// `blockaddress`, `dso_local_equivalent` or `no_cfi`.
    fn function_constant(&mut self) -> Result<Const> {
        let keyword = self.take().text;
        let has_block = keyword == b"blockaddress";
        if has_block {
            self.expect(b'(')?;
        }
        let function = self.global()?;
        let constant = if has_block {
            self.expect(b',')?;
            if !matches!(self.token.kind, Kind::Local | Kind::LocalId) {
                return Err(self.expected("the name of a block"));
            }
            let label = self.take();
            self.expect(b')')?;
            let block = self.symbols.block(self.input, function, &Name::of(&label));
            Constant::BlockAddress(function, block.ok_or_else(|| self.undefined("block", &label))?)
        } else if keyword == b"no_cfi" {
            Constant::NoCfi(function)
        } else {
            Constant::DsoLocalEquivalent(function)
        };
        let address = self.symbols.address(function);
        Ok(self.pool.push(self.pool_of(address).ty(address), constant))
    }

    fn signed_pointer(&mut self, ty: Type) -> Result<Const> {
        let offset = self.take().offset;
        let mut operands = Vec::new();
        self.list(b'(', b')', |parser| parser.typed_constant().map(|operand| operands.push(operand)))?;
        if !(2..=5).contains(&operands.len()) || !self.types.is_pointer(ty) {
            return Err(fault(offset, "'ptrauth' makes a pointer from two to five operands"));
        }
        Ok(self.pool.push(ty, Constant::PtrAuth(&operands)))
    }

    /// What follows the `asm` of a callee.
    pub fn inline_asm(&mut self) -> Result<Const> {
        let [side_effects, align_stack, intel_syntax, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?.into();
        self.expect(b',')?;
        let constraints = self.string()?.into();
        let asm = InlineAsm { text, constraints, side_effects, align_stack, intel_syntax, can_unwind };
        Ok(self.pool.push(Type::PTR, Constant::InlineAsm(&asm)))
    }

    pub fn expression(&mut self, opcode: Opcode) -> Result<Const> {
        if !opcode.is_pure() || opcode == Opcode::Freeze {
            return Err(self.expected("a value"));
        }
        let offset = self.take().offset;
        let flags = self.flags(opcode)?;
        let detail = self.predicate(opcode)?;
        self.skip_inrange()?;
        self.expect(b'(')?;
        let mut source_type = Type::VOID;
        if opcode == Opcode::GetElementPtr {
            source_type = self.ty()?;
            self.expect(b',')?;
        }
        let start = self.members.len();
        while self.members.len() == start || self.eat(b',') {
            self.skip_inrange()?;
            let is_index = self.token.kind == Kind::Int && matches!(opcode, Opcode::ExtractValue | Opcode::InsertValue);
            let operand = if is_index { self.constant(Type::I32) } else { self.typed_constant() }?;
            self.members.push(operand);
        }
        let ty = if opcode.is_cast() { self.cast_target()? } else { self.expression_type(opcode, start, offset)? };
        self.expect(b')')?;
        self.finish_expression(ty, (opcode, flags, detail, source_type), start, offset)
    }

    /// `inrange` only restricts what the optimizer may assume, so it is dropped.
    fn skip_inrange(&mut self) -> Result<()> {
        if self.eat_word("inrange") && self.at(b'(') {
            self.list(b'(', b')', |parser| parser.signed().map(drop))?;
        }
        Ok(())
    }

    fn expression_type(&mut self, opcode: Opcode, start: usize, offset: usize) -> Result<Type> {
        let operands = &self.members[start..];
        let types: smallvec::SmallVec<[Type; 8]> = operands.iter().map(|&each| self.pool_of(each).ty(each)).collect();
        if opcode != Opcode::ExtractValue {
            return self.result_type(opcode, &types);
        }
        let step = |ty, &index: &Const| Some(self.types.member(ty, self.pool_of(index).as_int(index)?)?.0);
        operands[1..].iter().try_fold(types[0], step).ok_or_else(|| fault(offset, "the aggregate has no such member"))
    }

    fn finish_expression(
        &mut self,
        ty: Type,
        (opcode, flags, detail, source_type): (Opcode, InstFlags, u8, Type),
        start: usize,
        offset: usize,
    ) -> Result<Const> {
        let expr = ConstExpr { opcode, flags, detail, source_type, operands: &self.members[start..] };
        let operand = |constant| (self.pool_of(constant).ty(constant), self.pool_of(constant).get(constant));
        limpid_ir::verify::expression(self.types, ty, &expr, &operand).map_err(|invalid| fault(offset, invalid))?;
        let constant = match fold::expression(self.types, ty, &expr, &operand) {
            Some(Folded::Operand(operand)) => operand,
            Some(Folded::Zero) => self.pool.push_zero(self.types, ty),
            Some(Folded::New(constant)) => self.pool.push(ty, constant),
            None => self.pool.push(ty, Constant::Expr(expr)),
        };
        self.members.truncate(start);
        Ok(constant)
    }
}
