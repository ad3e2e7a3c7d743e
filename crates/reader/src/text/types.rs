//! Types. A typed pointer, `T*`, reads as `ptr`.

use limpid_ir::{StructType, TargetType, Type, TypeKind};

use super::lexer::Kind;
use super::parser::{Parser, Result, fault};
use super::symbols::Name;

/// The first word of a key in the type cache. The type's parts follow.
#[derive(Clone, Copy)]
enum Shape {
    Vector,
    ScalableVector,
    Array,
    Struct,
    PackedStruct,
    Function,
    VariadicFunction,
}

#[inline]
pub(super) fn primitive(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"ptr" => Type::PTR,
        b"i32" => Type::I32,
        b"i64" => Type::I64,
        b"i8" => Type::I8,
        b"i1" => Type::I1,
        b"i16" => Type::I16,
        b"void" => Type::VOID,
        b"label" => Type::LABEL,
        b"float" => Type::FLOAT,
        b"double" => Type::DOUBLE,
        b"metadata" => Type::METADATA,
        b"half" => Type::HALF,
        b"bfloat" => Type::BFLOAT,
        b"x86_fp80" => Type::X86_FP80,
        b"fp128" => Type::FP128,
        b"ppc_fp128" => Type::PPC_FP128,
        b"token" => Type::TOKEN,
        b"x86_amx" => Type::X86_AMX,
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let (offset, unresolved) = (self.token.offset, self.unresolved_types.len());
        let ty = match primitive(self.token.word()) {
            Some(ty) => {
                self.advance();
                ty
            }
            None => self.nested(Self::compound_type)?,
        };
        if matches!(self.token.kind, Kind::Punct(b'*' | b'(')) || self.token.word() == b"addrspace" {
            return self.type_suffixes(ty, offset, unresolved);
        }
        Ok(ty)
    }

    /// Applies `*`, `addrspace(N)` and parameter lists to `ty`. A pointer needs no definition of its pointee, so the
    /// unresolved types past the first `unresolved` are dropped.
    fn type_suffixes(&mut self, mut ty: Type, offset: usize, unresolved: usize) -> Result<Type> {
        let mut is_opaque_pointer = ty == Type::PTR && self.input[offset..].starts_with(b"ptr");
        loop {
            if self.at(b'(') {
                ty = self.nested(|parser| parser.parameter_list(ty, offset))?;
            } else if self.at(b'*') || self.token.word() == b"addrspace" {
                let address_space = self.address_space()?;
                if !is_opaque_pointer || address_space.is_none() {
                    if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                        return Err(fault(offset, "a pointer cannot point to this type; use 'ptr'"));
                    }
                    self.expect(b'*')?;
                }
                ty = self.types.pointer(address_space.unwrap_or(0)).map_err(|invalid| fault(offset, invalid))?;
                self.unresolved_types.truncate(unresolved);
            } else {
                return Ok(ty);
            }
            is_opaque_pointer = false;
        }
    }

    /// An optional `addrspace(N)`. The names of the data layout's spaces all stand for 0 on our targets.
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let is_symbolic = self.token.kind == Kind::String && matches!(self.token.text, b"A" | b"G" | b"P");
        let space = if is_symbolic { self.string().map(|_| 0) } else { self.unsigned() }?;
        self.expect(b')')?;
        Ok(Some(space))
    }

    fn compound_type(&mut self) -> Result<Type> {
        let offset = self.token.offset;
        match self.token.kind {
            Kind::Local | Kind::LocalId => self.named_type(),
            Kind::Punct(b'[') => self.array_type(offset),
            Kind::Punct(b'<') if self.peek().kind != Kind::Punct(b'{') => self.vector_type(offset),
            Kind::Punct(b'{' | b'<') => {
                let start = self.type_key.len();
                self.struct_key()?;
                self.intern_key(start, offset)
            }
            _ => self.word_type(offset),
        }
    }

    fn word_type(&mut self, offset: usize) -> Result<Type> {
        let interned = match self.token.word() {
            // LLVM 23's byte types are integers to a back end.
            [b'i' | b'b', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                let append = |bits: u32, digit: &u8| bits.saturating_mul(10).saturating_add((digit - b'0').into());
                self.types.int(digits.iter().fold(0, append))
            }
            b"x86_mmx" => self.types.vector(Type::I64, 1),
            b"target" => return self.target_type(offset),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        interned.map_err(|invalid| fault(offset, invalid))
    }

    fn named_type(&mut self) -> Result<Type> {
        let token = self.take();
        let Some(&index) = self.symbols.type_names.get(&Name::of(&token)) else {
            return Err(self.undefined("type", &token));
        };
        Ok(self.symbols.types[index as usize].get().copied().unwrap_or_else(|| {
            self.unresolved_types.push(index);
            Type::I8
        }))
    }

    fn array_type(&mut self, offset: usize) -> Result<Type> {
        self.advance();
        let len: u64 = self.unsigned()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(b']')?;
        self.intern_parts(&[Shape::Array as u32, element.0, len as u32, (len >> 32) as u32], offset)
    }

    fn vector_type(&mut self, offset: usize) -> Result<Type> {
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.unsigned()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(b'>')?;
        self.vector_of(element, len, scalable, offset)
    }

    fn vector_of(&mut self, element: Type, len: u32, scalable: bool, offset: usize) -> Result<Type> {
        let shape = if scalable { Shape::ScalableVector } else { Shape::Vector };
        self.intern_parts(&[shape as u32, element.0, len], offset)
    }

    /// `element`, or a vector of it with the shape of `ty` if that is a vector.
    pub fn shaped_like(&mut self, ty: Type, element: Type) -> Result<Type> {
        match *self.types.kind(ty) {
            TypeKind::Vector { len, scalable, .. } => self.vector_of(element, len, scalable, self.token.offset),
            _ => Ok(element),
        }
    }

    pub fn pair_type(&mut self, first: Type, second: Type, offset: usize) -> Result<Type> {
        self.intern_parts(&[Shape::Struct as u32, first.0, second.0], offset)
    }

    pub fn function_type(&mut self, result: Type, params: &[Type], variadic: bool, offset: usize) -> Result<Type> {
        let start = self.type_key.len();
        let shape = if variadic { Shape::VariadicFunction } else { Shape::Function };
        self.type_key.extend([shape as u32, result.0]);
        self.type_key.extend(params.iter().map(|param| param.0));
        self.intern_key(start, offset)
    }

    /// Reads `{ … }` or `<{ … }>` onto the key, and says whether it is packed.
    fn struct_key(&mut self) -> Result<bool> {
        let packed = self.eat(b'<');
        self.type_key.push(if packed { Shape::PackedStruct } else { Shape::Struct } as u32);
        self.list(b'{', b'}', |parser| parser.ty().map(|field| parser.type_key.push(field.0)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(packed)
    }

    fn parameter_list(&mut self, result: Type, offset: usize) -> Result<Type> {
        let start = self.type_key.len();
        self.type_key.extend([Shape::Function as u32, result.0]);
        if self.variadic_list(|parser| parser.ty().map(|param| parser.type_key.push(param.0)))? {
            self.type_key[start] = Shape::VariadicFunction as u32;
        }
        self.intern_key(start, offset)
    }

    fn target_type(&mut self, offset: usize) -> Result<Type> {
        self.advance();
        self.expect(b'(')?;
        let name = self.string()?.into();
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.token.kind == Kind::Int || !integers.is_empty() {
                integers.push(self.unsigned()?);
            } else {
                types.push(self.ty()?);
            }
        }
        self.expect(b')')?;
        let target = TargetType { name, types: types.into(), integers: integers.into() };
        self.types.intern(TypeKind::Target(Box::new(target))).map_err(|invalid| fault(offset, invalid))
    }

    /// What follows `%name = type`; `None` if it holds types that are not defined yet, which are then in
    /// `unresolved_types`.
    pub fn type_definition(&mut self, name: &[u8]) -> Result<Option<Type>> {
        let (offset, start) = (self.token.offset, self.type_key.len());
        let opaque = self.eat_word("opaque");
        let is_struct = self.at(b'{') || (self.at(b'<') && self.peek().kind == Kind::Punct(b'{'));
        if !opaque && !is_struct {
            let alias = self.ty()?;
            return Ok(self.unresolved_types.is_empty().then_some(alias));
        }
        let packed = !opaque && self.struct_key()?;
        let fields = self.type_key.drain(start..).skip(1).map(Type).collect();
        if !self.unresolved_types.is_empty() {
            return Ok(None);
        }
        let kind = TypeKind::Struct(StructType { name: Some(name.into()), fields, packed, opaque });
        self.types.intern(kind).map(Some).map_err(|invalid| fault(offset, invalid))
    }

    fn intern_parts(&mut self, key: &[u32], offset: usize) -> Result<Type> {
        let start = self.type_key.len();
        self.type_key.extend_from_slice(key);
        self.intern_key(start, offset)
    }

    /// Pops the key from `start` on, and gives its type. The cache spares the table's lock and allocations.
    fn intern_key(&mut self, start: usize, offset: usize) -> Result<Type> {
        let key = &self.type_key[start..];
        let ty = match self.type_cache.get(key) {
            Some(&ty) => ty,
            None => {
                let is = |shape: Shape| key[0] == shape as u32;
                let parts: Vec<Type> = key[1..].iter().copied().map(Type).collect();
                let interned = if is(Shape::Array) {
                    self.types.array(parts[0], u64::from(key[2]) | u64::from(key[3]) << 32)
                } else if is(Shape::Struct) || is(Shape::PackedStruct) {
                    self.types.literal_struct(&parts, is(Shape::PackedStruct))
                } else if is(Shape::Function) || is(Shape::VariadicFunction) {
                    self.types.function(parts[0], &parts[1..], is(Shape::VariadicFunction))
                } else {
                    let scalable = is(Shape::ScalableVector);
                    self.types.intern(TypeKind::Vector { element: parts[0], len: key[2], scalable })
                };
                let ty = interned.map_err(|invalid| fault(offset, invalid))?;
                self.type_cache.insert(key.into(), ty);
                ty
            }
        };
        self.type_key.truncate(start);
        Ok(ty)
    }
}
