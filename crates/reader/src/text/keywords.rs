//! Keywords that instructions, constant expressions and function headers share, and the types that opcodes yield.

use limpid_ir::print::words;
use limpid_ir::{Align, CallingConv, FloatPredicate, InstFlags, IntPredicate, Opcode, Type};

use super::parser::{Parser, Result, fault};

macro_rules! define_lookup {
    ($($name:ident $spelling:literal,)*) => {
        pub(super) fn opcode(word: &[u8]) -> Option<Opcode> {
            match word {
                $(_ if word == const { $spelling.as_bytes() } => Some(Opcode::$name),)*
                _ => None,
            }
        }
    };
}

limpid_ir::for_each_opcode!(define_lookup);

impl Parser<'_> {
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Result<InstFlags> {
        let mut flags = InstFlags::empty();
        while let Some(flag) = words::flag(self.token.word()) {
            if !InstFlags::allowed_on(opcode).contains(flag) {
                return Err(fault(self.token.offset, format!("'{}' does not take this flag", opcode.spelling())));
            }
            let may_repeat = opcode == Opcode::GetElementPtr || InstFlags::FAST.contains(flag);
            if flags.contains(flag) && !may_repeat {
                return Err(fault(self.token.offset, "this flag is given twice"));
            }
            flags |= flag;
            self.advance();
        }
        if flags.contains(InstFlags::INBOUNDS) {
            flags |= InstFlags::NUSW;
        }
        Ok(flags)
    }

    /// The predicate of a compare, as an instruction's `detail`. Other opcodes have none.
    pub fn predicate(&mut self, opcode: Opcode) -> Result<u8> {
        match opcode {
            Opcode::ICmp => self.keyword("an integer predicate", IntPredicate::from_spelling).map(|found| found as u8),
            Opcode::FCmp => self.keyword("a float predicate", FloatPredicate::from_spelling).map(|found| found as u8),
            _ => Ok(0),
        }
    }

    /// The `to T` of a cast.
    pub fn cast_target(&mut self) -> Result<Type> {
        self.expect_word("to")?;
        self.ty()
    }

    /// The type that an operation yields from operands of these types, of which there is at least one. Not for casts
    /// and `extractvalue`.
    pub fn result_type(&mut self, opcode: Opcode, operands: &[Type]) -> Result<Type> {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match opcode {
            Opcode::ICmp | Opcode::FCmp => self.shaped_like(first, Type::I1),
            Opcode::Select => Ok(last),
            Opcode::ExtractElement => Ok(self.types.scalar(first)),
            Opcode::ShuffleVector => self.shaped_like(last, self.types.scalar(first)),
            Opcode::GetElementPtr => match operands.iter().find(|&&ty| self.types.is_vector(ty)) {
                Some(&vector) => self.shaped_like(vector, self.types.scalar(first)),
                None => Ok(first),
            },
            _ => Ok(first),
        }
    }

    pub fn calling_conv(&mut self) -> Result<CallingConv> {
        let word = self.token.word();
        // `i32`, `ptr` and `void`, which are far more common here, are shorter than all but `ccc`, `ghccc` and `cc N`.
        if word.len() < 6 && !word.starts_with(b"cc") && word != b"ghccc" {
            return Ok(CallingConv::C);
        }
        let mut known = CallingConv::KEYWORDS.iter().chain(words::FOREIGN_CONVENTIONS);
        let offset = self.token.offset;
        let number = if let Some(&(number, _)) = known.find(|entry| entry.1.as_bytes() == word) {
            self.advance();
            Some(number)
        } else if self.eat_word("cc") {
            Some(self.unsigned()?)
        } else if let Some(digits) = word.strip_prefix(b"cc") {
            self.advance();
            str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok())
        } else {
            Some(0)
        };
        number.filter(|&number| number <= 1023).map(CallingConv).ok_or_else(|| fault(offset, "no such convention"))
    }

    /// The number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let offset = self.token.offset;
        Align::from_bytes(self.unsigned()?).ok_or_else(|| fault(offset, "an alignment is a power of two up to 2^32"))
    }
}
