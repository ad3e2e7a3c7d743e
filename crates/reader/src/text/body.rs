//! One function's body: its blocks, its local names, and its debug records.
//!
//! A use of a name that is not defined yet stands as a placeholder, and one sweep at the end replaces them all. Every
//! use is written with its type, so nothing waits for a definition.

use std::mem::swap;

use limpid_ir::metadata::{Assignment, DebugLoc, DebugRecord, NodeKind, RecordKind, kinds};
use limpid_ir::verify::Verifier;
use limpid_ir::{
    Attachment, Block, BodyDecoder, Const, ConstPool, Constant, Detail, Function, GlobalId, Inst, Module, Opcode,
    Scope, Span, TailKind, Type, Value, limits,
};
use rustc_hash::FxHashMap;

use super::TextBodies;
use super::globals::Header;
use super::keywords;
use super::lexer::{Kind, Token};
use super::parser::{Parser, Result, Stage, fault, redefined};
use super::symbols::Name;
use crate::Error;
use crate::upgrade::Upgrades;

/// Placeholders are instructions numbered from here.
const FIRST_PLACEHOLDER: u32 = limits::MAX_ENTITIES + 1;

pub(super) struct BodyParser<'a> {
    pub parser: Parser<'a>,
    pub module: &'a Module,
    /// The function being read. The parser holds its constants meanwhile.
    pub function: Function,
    upgrades: &'a Upgrades,
    detail: Detail,
    header: Header<'a>,
    named: FxHashMap<Name<'a>, Value>,
    /// The numbered values, ascending. Numbers may be skipped.
    numbered: Vec<(u64, Value)>,
    /// What each placeholder stands for.
    forward: Vec<(Token<'a>, Type)>,
    /// The metadata operands that wrap a value.
    pub wrappers: Vec<Const>,
    /// Where each argument and instruction is written.
    offsets: Vec<usize>,
    verifier: Verifier,
}

impl BodyDecoder for BodyParser<'_> {
    type Error = Error;

    fn decode(&mut self, id: GlobalId, into: &mut Function) -> std::result::Result<(), Error> {
        swap(&mut self.function, into);
        self.function.reset(id, &self.module.function_type(id).params);
        swap(&mut self.function.constants, &mut self.parser.pool);
        let parsed = self.body(id);
        swap(&mut self.function.constants, &mut self.parser.pool);
        swap(&mut self.function, into);
        parsed.map_err(|fault| fault.in_text(self.parser.input))?;
        self.upgrades.body(self.module, into)?;
        let checked = self.verifier.function(Scope::new(self.module, into));
        checked
            .map_err(|(inst, invalid)| Error::at(self.parser.input, self.offsets[inst.0 as usize], invalid.message))?;
        if !self.detail.attachments {
            into.attachments.clear();
        }
        self.upgrades.expand_constants(self.module, into);
        Ok(())
    }
}

impl<'a> BodyParser<'a> {
    pub fn new(bodies: &'a TextBodies<'a>, module: &'a Module, detail: Detail) -> Self {
        let TextBodies { input, symbols, upgrades } = bodies;
        let stage = Stage::Body(&module.metadata, &module.constants);
        BodyParser {
            parser: Parser::new(input, symbols, (&module.types, &module.attributes), stage, ConstPool::for_function()),
            module,
            upgrades,
            function: Function::default(),
            detail,
            header: Header::default(),
            named: FxHashMap::default(),
            numbered: Vec::new(),
            forward: Vec::new(),
            wrappers: Vec::new(),
            offsets: Vec::new(),
            verifier: Verifier::default(),
        }
    }

    fn body(&mut self, id: GlobalId) -> Result<()> {
        // Clearing a table costs its capacity, which one huge function must not make every later one pay.
        let used = self.named.len();
        self.named.clear();
        self.named.shrink_to(4 * used + 64);
        self.numbered.clear();
        self.forward.clear();
        self.wrappers.clear();
        self.offsets.clear();

        let place = &self.parser.symbols.places[id.0 as usize];
        self.parser.seek(place.start);
        self.parser.revisit_header(place.body.start, &mut self.header)?;
        self.function.own_attachments.extend(&self.header.attachments);
        for arg in self.function.args() {
            let name = self.header.params[arg.0 as usize];
            self.offsets.push(name.offset);
            self.define(matches!(name.kind, Kind::Local | Kind::LocalId).then_some(name), arg.into())?;
        }
        self.parser.expect(b'{')?;
        self.block()?;
        while !self.parser.at(b'}') && self.parser.token.word() != b"uselistorder" {
            self.block()?;
        }
        self.resolve_placeholders()
    }

    fn block(&mut self) -> Result<()> {
        let label = matches!(self.parser.token.kind, Kind::Label | Kind::LabelId).then(|| self.parser.take());
        self.define(label, Block(self.function.block_count() as u32).into())?;
        loop {
            while self.parser.token.kind == Kind::Record {
                self.debug_record()?;
            }
            let offset = self.parser.token.offset;
            let name = matches!(self.parser.token.kind, Kind::Local | Kind::LocalId).then_some(self.parser.token);
            let Some(inst) = self.shortcut().map_or_else(|| self.instruction(), |inst| Ok(Some(inst)))? else {
                continue;
            };
            self.offsets.push(offset);
            match (self.function[inst].ty, name) {
                (Type::VOID, Some(name)) => return Err(fault(name.offset, "this instruction has no result to name")),
                (Type::VOID, None) => {}
                _ => self.define(name, inst.into())?,
            }
            while self.parser.eat(b',') {
                self.attachment(inst)?;
            }
            if self.function[inst].opcode.is_terminator() {
                return Ok(());
            }
        }
    }

    /// Appends the next instruction, unless it is a call that stands for a debug record.
    fn instruction(&mut self) -> Result<Option<Inst>> {
        if matches!(self.parser.token.kind, Kind::Local | Kind::LocalId) {
            self.parser.advance();
            self.parser.expect(b'=')?;
        }
        let Some(opcode) = self.parser.eat_keyword(keywords::opcode) else {
            let ends_block = matches!(self.parser.token.kind, Kind::Label | Kind::LabelId | Kind::Punct(b'}'));
            let what =
                if ends_block { "a terminator, such as 'br' or 'ret', to end the block" } else { "an instruction" };
            let tail = self.parser.keyword(what, TailKind::from_spelling)?;
            self.parser.expect_word("call")?;
            return self.call(Opcode::Call, tail);
        };
        if opcode.is_call() {
            return self.call(opcode, TailKind::None);
        }
        let start = self.function.operand_pool.len();
        let data = self.operation(opcode)?;
        Ok(Some(self.function.push_with_operands_since(data, start)))
    }

    /// Gives a value its name, or else the next number.
    #[inline]
    fn define(&mut self, name: Option<Token<'a>>, value: Value) -> Result<()> {
        let next = self.numbered.last().map_or(0, |last| last.0 + 1);
        let number = match name {
            Some(token) if matches!(token.kind, Kind::LocalId | Kind::LabelId) => {
                if token.number < next || token.number > u32::MAX.into() {
                    let message = format_args!("numbers must ascend and fit 32 bits; the next free one is {next}");
                    return Err(fault(token.offset, message));
                }
                token.number
            }
            Some(token) if !token.text.is_empty() => return self.define_named(&token, value),
            _ => next,
        };
        self.numbered.push((number, value));
        Ok(())
    }

    fn define_named(&mut self, token: &Token<'a>, value: Value) -> Result<()> {
        let name = Name::of(token);
        match value.as_inst() {
            Some(inst) if self.detail.names => self.function.set_inst_name(inst, name.text()),
            None if self.detail.names => self.function.set_block_name(value.to_block(), name.text()),
            _ => {}
        }
        match self.named.insert(name, value) {
            Some(_) => Err(redefined(self.parser.input, token.offset)),
            None => Ok(()),
        }
    }

    /// The value of a local name, if it is defined yet.
    #[inline]
    pub fn defined(&self, name: &Token<'a>) -> Option<Value> {
        if name.kind == Kind::LocalId {
            let direct = self.numbered.get(name.number as usize).filter(|entry| entry.0 == name.number);
            let search = || self.numbered.binary_search_by_key(&name.number, |entry| entry.0).ok();
            direct.or_else(|| Some(&self.numbered[search()?])).map(|entry| entry.1)
        } else {
            self.named.get(&Name::of(name)).copied()
        }
    }

    /// The type of what a local name stands for.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        value.as_inst().map_or(Type::LABEL, |inst| self.function[inst].ty)
    }

    /// As [`Self::defined`], after checking its type.
    #[inline]
    fn lookup(&self, name: &Token<'a>, ty: Type) -> Result<Option<Value>> {
        let found = self.defined(name);
        match found.map(|value| self.type_of(value)) {
            Some(actual) if actual != ty => Err(self.parser.mismatch(name.offset, actual, ty)),
            _ => Ok(found),
        }
    }

    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if !matches!(self.parser.token.kind, Kind::Local | Kind::LocalId) {
            return self.parser.constant(ty).map(Value::constant);
        }
        let name = self.parser.take();
        // Most branches go forward, so looking for a block now would be wasted.
        if ty != Type::LABEL
            && let Some(value) = self.lookup(&name, ty)?
        {
            return Ok(value);
        }
        Ok(self.placeholder(name, ty))
    }

    #[inline]
    pub fn placeholder(&mut self, name: Token<'a>, ty: Type) -> Value {
        self.forward.push((name, ty));
        Inst(FIRST_PLACEHOLDER + self.forward.len() as u32 - 1).into()
    }

    /// A type and a value of it, which is not a block.
    #[inline]
    pub fn typed_value(&mut self) -> Result<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// Any type but `label`.
    #[inline]
    pub fn value_type(&mut self) -> Result<Type> {
        let offset = self.parser.token.offset;
        match self.parser.ty()? {
            Type::LABEL => Err(fault(offset, "a block cannot be used as a value here")),
            ty => Ok(ty),
        }
    }

    fn resolve_placeholders(&mut self) -> Result<()> {
        if self.forward.is_empty() {
            return Ok(());
        }
        // The operands go behind the pool for a moment, which saves a vector of their own.
        let len = self.function.operand_pool.len();
        for (name, ty) in &self.forward {
            let what = if *ty == Type::LABEL { "block" } else { "value" };
            let value = self.lookup(name, *ty)?.ok_or_else(|| self.parser.undefined(what, name))?;
            self.function.operand_pool.push(value);
        }
        let (operands, resolved) = self.function.operand_pool.split_at_mut(len);
        let resolve = |value: Value| match value.as_inst() {
            Some(Inst(index @ FIRST_PLACEHOLDER..)) => resolved[(index - FIRST_PLACEHOLDER) as usize],
            _ => value,
        };
        for value in operands.iter_mut().chain(&mut self.function.debug.values) {
            *value = resolve(*value);
        }
        for &wrapper in &self.wrappers {
            if let Constant::LocalMetadata(value) = self.parser.pool.get(wrapper) {
                self.parser.pool.replace(wrapper, Type::METADATA, Constant::LocalMetadata(resolve(value)));
            }
        }
        self.function.operand_pool.truncate(len);
        Ok(())
    }

    #[inline]
    fn attachment(&mut self, inst: Inst) -> Result<()> {
        if self.parser.token.kind != Kind::MetaName {
            return Err(self.parser.expected("a metadata attachment, such as '!dbg !1'"));
        }
        match self.parser.attachment()? {
            (kinds::DBG, node) if self.detail.debug => {
                // LLVM too drops debug info that is malformed.
                if let Some(location) = DebugLoc::of(self.module.metadata.node(node)) {
                    self.function.debug.set_location(inst, location);
                }
            }
            (kinds::DBG, _) => {}
            (kind, node) => self.function.attachments.push(Attachment { inst, kind, node }),
        }
        Ok(())
    }

    /// `#dbg_value(…)` and its like.
    fn debug_record(&mut self) -> Result<()> {
        let name = self.parser.token.text;
        let kind = match name {
            b"dbg_declare" => RecordKind::Declare,
            b"dbg_declare_value" => RecordKind::DeclareValue,
            b"dbg_value" | b"dbg_assign" => RecordKind::Value,
            b"dbg_label" => RecordKind::Label,
            _ => return Err(self.parser.expected("a debug record, such as '#dbg_value'")),
        };
        self.parser.advance();
        self.parser.expect(b'(')?;
        self.rest_of_record(kind, name == b"dbg_assign", false)?;
        self.parser.expect(b')')
    }

    /// The operands of a debug record, or of the call that stands for one, whose location is attached after them.
    pub fn rest_of_record(&mut self, kind: RecordKind, is_assign: bool, is_call: bool) -> Result<()> {
        let start = self.function.debug.values.len();
        let next = |this: &mut Self| {
            this.parser.expect(b',')?;
            if is_call { this.parser.expect_word("metadata") } else { Ok(()) }
        };
        let (mut is_list, mut expression) = (false, None);
        if kind != RecordKind::Label {
            is_list = self.record_values()?;
            next(self)?;
        }
        let variable = self.parser.node()?;
        if kind != RecordKind::Label {
            next(self)?;
            expression = Some(self.parser.node()?);
        }
        let values = Span::since(&self.function.debug.values, start);
        let mut assignment = None;
        if is_assign {
            let id = next(self).and_then(|()| self.parser.node())?;
            next(self).and_then(|()| self.record_values())?;
            let expression = next(self).and_then(|()| self.parser.node())?;
            let (record, address) = (self.function.debug.records.len() as u32, values.range().end as u32);
            let has_address = self.function.debug.values.len() > values.range().end;
            assignment = has_address.then_some(Assignment { record, id, address, expression });
        }
        let location =
            if is_call { self.call_location()? } else { Some(next(self).and_then(|()| self.parser.node())?) };
        let location =
            location.filter(|_| self.detail.debug).and_then(|id| DebugLoc::of(self.module.metadata.node(id)));
        if location.is_none() {
            self.function.debug.values.truncate(start);
        }
        if let Some(location) = location {
            self.function.debug.assignments.extend(assignment);
            let (before, expression) = (Inst(self.function.insts.len() as u32), expression.into());
            self.function.debug.records.push(DebugRecord {
                before,
                kind,
                is_list,
                location,
                variable,
                expression,
                values,
            });
        }
        Ok(())
    }

    fn call_location(&mut self) -> Result<Option<limpid_ir::Md>> {
        self.parser.expect(b')')?;
        self.parser.function_attributes()?;
        let mut location = None;
        while self.parser.at(b',') && self.parser.peek().kind == Kind::MetaName {
            self.parser.advance();
            location =
                Some(self.parser.attachment()?).filter(|found| found.0 == kinds::DBG).map(|found| found.1).or(location);
        }
        Ok(location)
    }

    /// A value, a `!DIArgList` of them, or a node that stands for none. Says whether it was a list.
    fn record_values(&mut self) -> Result<bool> {
        let token = self.parser.token;
        let is_list = token.kind == Kind::MetaName && token.text == NodeKind::ArgList.name().as_bytes();
        let mut has_more = !self.parser.at_metadata();
        if is_list {
            self.parser.advance();
            has_more = self.parser.start_list(b'(', b')')?;
        } else if !has_more {
            self.parser.metadata()?;
        }
        while has_more {
            let (_, value) = self.typed_value()?;
            self.function.debug.values.push(value);
            has_more = is_list && self.parser.continue_list(b')')?;
        }
        Ok(is_list)
    }
}
