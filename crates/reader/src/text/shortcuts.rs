//! The commonest instructions, read straight from their bytes when they are spaced as LLVM prints them.
//!
//! A shortcut gives exactly what the grammar would, or else gives up having changed nothing. It reports no errors.

use limpid_ir::{Access, Align, Constant, Inst, InstData, InstFlags, IntPredicate, Opcode, Type, Value};

use super::body::BodyParser;
use super::lexer::{Kind, Lexer, Token};
use super::symbols::Name;

/// The most operands that a shortcut reads.
const MOST: usize = 3;

/// An operand that has left no trace in the function yet.
#[derive(Clone, Copy)]
enum Operand {
    Known(Value),
    Int(Type, u64),
    /// Where its `%` is.
    Block(usize),
}

/// An instruction that is being read.
struct Line<'p, 'a> {
    body: &'p BodyParser<'a>,
    at: usize,
    operands: [Operand; MOST],
    count: usize,
}

impl BodyParser<'_> {
    /// Reads and appends the instruction that starts at the current token, with its name, if it is a usual one.
    #[inline]
    pub fn shortcut(&mut self) -> Option<Inst> {
        let (first, input) = (self.parser.token, self.parser.input);
        let mut line = Line { body: self, at: self.parser.position(), operands: [Operand::Block(0); MOST], count: 0 };
        let data = match (first.kind, first.text) {
            (Kind::Local | Kind::LocalId, _) => line.with_result()?,
            (Kind::Word, b"store") => line.store()?,
            (Kind::Word, b"br") => line.branch()?,
            _ => return None,
        };
        let Line { at, operands, count, .. } = line;
        // Only attachments may follow, on this line or on the next.
        let mut lexer = Lexer::new(input, at);
        let next = lexer.next_token();
        if next.kind == Kind::Punct(b',') && !lexer.is_before_metadata_name() {
            return None;
        }
        self.parser.resume(next, lexer);
        let start = self.function.operand_pool.len();
        for &operand in &operands[..count] {
            let value = match operand {
                Operand::Known(value) => value,
                Operand::Int(ty, value) => self.parser.pool.push(ty, Constant::Int(value)).into(),
                Operand::Block(at) => self.placeholder(Lexer::new(input, at).local(), Type::LABEL),
            };
            self.push(value);
        }
        Some(self.function.push_with_operands_since(data, start))
    }
}

impl<'a> Line<'_, 'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.body.parser.input[self.at..]
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        (self.rest().first_chunk() == Some(text)).then(|| self.at += N)
    }

    #[inline(always)]
    fn with_result(&mut self) -> Option<InstData> {
        self.eat(b" = ")?;
        if self.eat(b"load ").is_some() {
            let ty = self.ty()?;
            return self.access(InstData::new(Opcode::Load, ty));
        }
        if self.eat(b"getelementptr ").is_some() {
            return self.getelementptr();
        }
        if self.eat(b"alloca ").is_some() {
            let ty = self.any_type()?;
            self.add(Operand::Int(Type::I32, 1))?;
            return Some(InstData::new(Opcode::Alloca, Type::PTR).with_source_type(ty).with_access(self.alignment()?));
        }
        self.eat(b"icmp ")?;
        let word = self.rest().split(|&byte| byte == b' ').next()?;
        let predicate = IntPredicate::from_spelling(word)?;
        self.at += word.len();
        let ty = self.eat(b" ").and_then(|()| self.typed_value())?;
        self.eat(b", ").and_then(|()| self.value(ty))?;
        Some(InstData::new(Opcode::ICmp, Type::I1).with_detail(predicate as u8))
    }

    #[inline(always)]
    fn store(&mut self) -> Option<InstData> {
        self.eat(b" ").and_then(|()| self.typed_value())?;
        self.access(InstData::new(Opcode::Store, Type::VOID))
    }

    /// The address and the alignment.
    #[inline(always)]
    fn access(&mut self, data: InstData) -> Option<InstData> {
        self.eat(b", ptr ").and_then(|()| self.value(Type::PTR))?;
        Some(data.with_access(self.alignment()?))
    }

    #[inline(always)]
    fn alignment(&mut self) -> Option<Access> {
        self.eat(b", align ")?;
        Align::from_bytes(self.number()?).map(Access::plain)
    }

    fn branch(&mut self) -> Option<InstData> {
        if self.eat(b" i1 ").is_some() {
            self.value(Type::I1).and_then(|()| self.eat(b","))?;
            self.label().and_then(|()| self.eat(b","))?;
        }
        self.label().map(|()| InstData::new(Opcode::Br, Type::VOID))
    }

    fn getelementptr(&mut self) -> Option<InstData> {
        let mut flags = InstFlags::empty();
        flags.set(InstFlags::INBOUNDS | InstFlags::NUSW, self.eat(b"inbounds ").is_some());
        flags.set(InstFlags::NUW, self.eat(b"nuw ").is_some());
        let source_type = self.any_type()?;
        self.eat(b", ptr ").and_then(|()| self.value(Type::PTR))?;
        while self.rest().starts_with(b", i") {
            self.eat(b", ").and_then(|()| self.typed_value())?;
        }
        Some(InstData::new(Opcode::GetElementPtr, Type::PTR).with_flags(flags).with_source_type(source_type))
    }

    /// One of the usual scalar types. The caller's next step fails if more of a word or of a type follows.
    #[inline(always)]
    fn ty(&mut self) -> Option<Type> {
        let (ty, len) = match self.rest() {
            [b'p', b't', b'r', ..] => (Type::PTR, 3),
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'i', b'1', b'6', ..] => (Type::I16, 3),
            [b'i', b'1', ..] => (Type::I1, 2),
            [b'd', b'o', b'u', b'b', b'l', b'e', ..] => (Type::DOUBLE, 6),
            [b'f', b'l', b'o', b'a', b't', ..] => (Type::FLOAT, 5),
            _ => return None,
        };
        self.at += len;
        Some(ty)
    }

    /// The same, or a named type.
    fn any_type(&mut self) -> Option<Type> {
        let Some(name) = self.local() else { return self.ty() };
        let symbols = self.body.parser.symbols;
        symbols.types[*symbols.type_names.get(&Name::of(&name))? as usize].get().copied()
    }

    #[inline(always)]
    fn typed_value(&mut self) -> Option<Type> {
        let ty = self.ty()?;
        self.eat(b" ").and_then(|()| self.value(ty)).map(|()| ty)
    }

    /// A value that is defined already, or an integer without a sign.
    #[inline(always)]
    fn value(&mut self, ty: Type) -> Option<()> {
        let operand = match self.local() {
            Some(name) => Operand::Known(self.body.defined(&name).filter(|&value| self.body.type_of(value) == ty)?),
            None => {
                let value = self.number()?;
                Operand::Int(ty, value & (u64::MAX >> (64 - self.body.parser.types.int_bits(ty)?)))
            }
        };
        self.add(operand)
    }

    fn label(&mut self) -> Option<()> {
        self.eat(b" label ")?;
        self.add(Operand::Block(self.at))?;
        self.local().map(drop)
    }

    #[inline(always)]
    fn local(&mut self) -> Option<Token<'a>> {
        self.rest().starts_with(b"%").then_some(())?;
        let mut lexer = Lexer::new(self.body.parser.input, self.at);
        let token = Some(lexer.local()).filter(|token| token.kind != Kind::Invalid)?;
        self.at = lexer.position();
        Some(token)
    }

    /// Digits that end at a comma or with the line.
    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let (value, end) = Lexer::new(self.body.parser.input, self.at).digits(self.at);
        let has_digits = std::mem::replace(&mut self.at, end) < end;
        (has_digits && value != u64::MAX && matches!(self.rest(), [b',' | b'\n' | b'\r', ..])).then_some(value)
    }

    #[inline(always)]
    fn add(&mut self, operand: Operand) -> Option<()> {
        *self.operands.get_mut(self.count)? = operand;
        self.count += 1;
        Some(())
    }
}
