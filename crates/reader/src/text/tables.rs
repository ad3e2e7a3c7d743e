//! The second pass: everything but the bodies, read in an order in which nothing is used before it is known.

use std::mem::take;

use limpid_ir::{
    Attributes, Comdat, ComdatId, ComdatKind, ConstPool, FunctionDecl, Global, GlobalId, GlobalKind, Module, Span,
    Type, Types, verify,
};
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token};
use super::outline::{self, Entity, EntityKind, Outline};
use super::parser::{Parser, Result, Stage, fault, redefined};
use super::symbols::{DefinitionSpan, Name, Symbols};

pub(super) fn read(input: &[u8]) -> Result<(Module, Symbols<'_>)> {
    let mut outline = outline::scan(input)?;
    outline.entities.sort_by_key(|entity| entity.kind);
    outline.nodes.sort_by_key(|node| node.number);
    let mut module = Module::default();
    let mut symbols = Symbols::default();
    declare_entities(input, &outline, &mut module, &mut symbols)?;
    let implicit = declare_body_needs(input, &outline, &mut module, &mut symbols)?;

    // The parser borrows these parts of the module while the rest is filled in.
    let (types, attributes): (Types, Attributes) = (take(&mut module.types), take(&mut module.attributes));
    let mut metadata = take(&mut module.metadata);
    let pool = std::mem::replace(&mut module.constants, ConstPool::for_module());
    let mut parser = Parser::new(input, &symbols, (&types, &attributes), Stage::Tables(&mut metadata), pool);
    parser.named_types(&outline.entities[..symbols.types.len()])?;
    for entity in &outline.entities[symbols.types.len()..] {
        parser.entity(entity, &mut module)?;
    }
    for &global in &implicit {
        module.globals[global].value_type = parser.implied_signature(symbols.places[global.0 as usize].start)?;
    }
    let overloads = parser.further_signatures(&outline.intrinsic_uses, &implicit, &module);
    parser.numbered_nodes(&outline.nodes)?;
    let body_tuples = parser.body_tuples(&outline.body_tuples)?;
    module.constants = parser.pool;
    module.types = types;
    module.attributes = attributes;
    module.metadata = metadata;
    symbols.body_tuples = body_tuples;
    for (first, ty, offset) in overloads {
        symbols.overloads.entry((module[first].address.into(), ty)).or_insert_with(|| {
            let name = [module.name(first), format!(".{}", module.globals.len()).as_bytes()].concat();
            let global = Global::new(module.add_text(&name), ty, GlobalKind::Function(FunctionDecl::default()));
            let id = module.add_global(global, Type::PTR);
            symbols.places.push(DefinitionSpan::new(offset, 0..0));
            module[id].address.into()
        });
    }

    Ok((module, symbols))
}

/// Gives every named entity its number.
fn declare_entities<'a>(
    input: &'a [u8],
    outline: &Outline<'a>,
    module: &mut Module,
    symbols: &mut Symbols<'a>,
) -> Result<()> {
    for entity in &outline.entities {
        let name = &entity.name;
        let is_new = match entity.kind {
            EntityKind::Type => {
                symbols.types.push(Default::default());
                symbols.type_names.insert(Name::of(name), symbols.types.len() as u32 - 1).is_none()
            }
            // As in LLVM, a group may be defined again.
            EntityKind::AttributeGroup => {
                symbols.attribute_groups.insert(name.number, (entity.range.start, Default::default()));
                true
            }
            EntityKind::Comdat => {
                symbols.comdats.insert(name.unescaped(), ComdatId(symbols.comdats.len() as u32)).is_none()
            }
            EntityKind::Variable | EntityKind::Function | EntityKind::Alias | EntityKind::IFunc => {
                if name.kind == Kind::Word {
                    return Err(fault(name.offset, "this function has no name that starts with '@'"));
                }
                let space = u32::try_from(entity.address_space).unwrap_or(u32::MAX);
                let pointer = module.types.pointer(space).map_err(|invalid| fault(name.offset, invalid))?;
                declare_global(
                    module,
                    symbols,
                    name,
                    pointer,
                    DefinitionSpan::new(entity.range.start, entity.body.clone()),
                )
            }
            EntityKind::Directive | EntityKind::NamedMetadata | EntityKind::Ignored => true,
        };
        if !is_new {
            return Err(redefined(input, name.offset));
        }
    }
    if let Some(pair) = outline.nodes.windows(2).find(|pair| pair[0].number == pair[1].number) {
        return Err(redefined(input, pair[1].range.start as usize));
    }
    symbols.node_numbers = outline.nodes.iter().map(|node| node.number).collect();
    for _ in &outline.nodes {
        module.metadata.reserve();
    }
    Ok(())
}

/// Adds a global that stands for now as a bare function. Says whether its name is new.
fn declare_global<'a>(
    module: &mut Module,
    symbols: &mut Symbols<'a>,
    name: &Token<'a>,
    pointer: Type,
    place: DefinitionSpan,
) -> bool {
    let name = Name::of(name);
    let global = Global::new(module.add_text(name.text()), Type::VOID, GlobalKind::Function(FunctionDecl::default()));
    let id = module.add_global(global, pointer);
    debug_assert_eq!(symbols.address(id), module[id].address);
    symbols.places.push(place);
    symbols.globals.insert(name, id).is_none()
}

/// Declares the synchronization scopes that bodies name, and the intrinsics that they call without a declaration.
/// Returns those intrinsics.
fn declare_body_needs<'a>(
    input: &'a [u8],
    outline: &Outline<'a>,
    module: &mut Module,
    symbols: &mut Symbols<'a>,
) -> Result<Vec<GlobalId>> {
    for &offset in &outline.sync_scopes {
        let name = Lexer::new(input, offset).next_token().unescaped();
        if !module.sync_scopes.iter().any(|scope| **scope == *name) {
            if module.sync_scopes.len() > usize::from(u8::MAX) {
                return Err(fault(offset, "there are more synchronization scopes than the limit of 256"));
            }
            module.sync_scopes.push(name.into());
        }
    }
    let mut implicit = Vec::new();
    for &offset in &outline.intrinsic_uses {
        let name = Lexer::new(input, offset).next_token();
        if !symbols.globals.contains_key(&Name::of(&name)) {
            implicit.push(module.globals.next_key());
            declare_global(module, symbols, &name, Type::PTR, DefinitionSpan::new(offset, 0..0));
        }
    }
    Ok(implicit)
}

impl Parser<'_> {
    /// Checks that an entity's text is used up.
    pub fn end_entity(&self, end: usize) -> Result<()> {
        if self.token.offset == end { Ok(()) } else { Err(self.expected("a top-level entity, such as 'define'")) }
    }

    /// Reads each definition after those that it holds by value. None is read more than twice.
    fn named_types(&mut self, definitions: &[Entity<'_>]) -> Result<()> {
        let mut is_waiting = vec![false; definitions.len()];
        let mut work: Vec<u32> = (0..definitions.len() as u32).rev().collect();
        while let Some(index) = work.pop() {
            let (entity, slot) = (&definitions[index as usize], &self.symbols.types[index as usize]);
            if slot.get().is_some() {
                continue;
            }
            self.seek(entity.range.start);
            self.advance();
            self.expect(b'=')?;
            self.expect_word("type")?;
            if let Some(ty) = self.type_definition(Name::of(&entity.name).text())? {
                self.end_entity(entity.range.end)?;
                slot.get_or_init(|| ty);
            } else if std::mem::replace(&mut is_waiting[index as usize], true) {
                return Err(fault(entity.range.start, "this type contains itself"));
            } else {
                work.push(index);
                work.append(&mut self.unresolved_types);
            }
        }
        Ok(())
    }

    fn entity(&mut self, entity: &Entity<'_>, module: &mut Module) -> Result<()> {
        self.seek(entity.range.start);
        match entity.kind {
            EntityKind::Type | EntityKind::Ignored => return Ok(()),
            EntityKind::Directive => self.directive(module)?,
            EntityKind::AttributeGroup => {
                self.advance();
                if self.take().kind != Kind::AttributeGroup {
                    return Err(fault(entity.range.start, "expected a number such as '#0' after 'attributes'"));
                }
                self.expect(b'=')?;
                let set = self.attribute_group()?;
                let (last, group) = &self.symbols.attribute_groups[&entity.name.number];
                if *last == entity.range.start {
                    group.get_or_init(|| set);
                }
            }
            EntityKind::Comdat => {
                let name = module.add_text(&self.take().unescaped());
                self.expect(b'=')?;
                self.expect_word("comdat")?;
                module
                    .comdats
                    .push(Comdat { name, kind: self.keyword("a kind of comdat", ComdatKind::from_spelling)? });
            }
            EntityKind::NamedMetadata => self.named_metadata()?,
            EntityKind::Function => self.function(entity, module)?,
            EntityKind::Variable | EntityKind::Alias | EntityKind::IFunc => self.variable_or_alias(entity, module)?,
        }
        self.end_entity(entity.range.end)
    }

    fn directive(&mut self, module: &mut Module) -> Result<()> {
        if self.eat_word("source_filename") {
            module.source_filename = self.assigned_string(module)?;
        } else if self.eat_word("target") {
            if self.eat_word("triple") {
                module.triple = self.assigned_string(module)?;
            } else if self.eat_word("datalayout") {
                let offset = self.token.offset;
                module.data_layout = self.assigned_string(module)?;
                verify::data_layout(module.text(module.data_layout)).map_err(|invalid| fault(offset, invalid))?;
            } else {
                return Err(self.expected("'triple' or 'datalayout'"));
            }
        } else if self.eat_word("module") {
            self.expect_word("asm")?;
            // LLVM 23 notes the processor that the assembly was written for, and lists several lines.
            if self.at(b'(') {
                self.skip_group()?;
            }
            loop {
                module.asm.extend_from_slice(&self.string()?);
                if module.asm.last().is_some_and(|&last| last != b'\n') {
                    module.asm.push(b'\n');
                }
                if self.token.kind != Kind::String {
                    break;
                }
            }
        }
        Ok(())
    }

    fn assigned_string(&mut self, module: &mut Module) -> Result<Span> {
        self.expect(b'=')?;
        Ok(module.add_text(&self.string()?))
    }

    /// The type of the undeclared intrinsic whose name is at `offset`, from the call that it is in.
    fn implied_signature(&mut self, offset: usize) -> Result<Type> {
        let not_called = || fault(offset, "an intrinsic that is not declared can only be called");
        let near = offset.saturating_sub(1024);
        let keyword = |word: &[u8]| memchr::memmem::rfind(&self.input[near..offset], word);
        self.seek(near + keyword(b"call").max(keyword(b"invoke")).ok_or_else(not_called)?);
        self.advance();
        self.flags(limpid_ir::Opcode::Call)?;
        self.calling_conv()?;
        self.value_attributes()?;
        let result = self.ty().ok().filter(|_| self.token.offset == offset).ok_or_else(not_called)?;
        if self.types.as_function(result).is_some() {
            return Ok(result);
        }
        self.advance();
        let mut params = Vec::new();
        self.list(b'(', b')', |parser| {
            params.push(parser.ty()?);
            let mut angles = 0i64;
            while !(matches!(parser.token.kind, Kind::End | Kind::Punct(b')')) || parser.at(b',') && angles == 0) {
                angles += i64::from(parser.at(b'<')) - i64::from(parser.at(b'>'));
                match parser.token.kind {
                    Kind::Punct(b'(' | b'[' | b'{') => parser.skip_group()?,
                    _ => parser.advance(),
                }
            }
            Ok(())
        })?;
        self.function_type(result, &params, false, offset)
    }

    /// The calls, among `uses`, that give one of the sorted `implicit` intrinsics another type than its first call did.
    /// An overloaded intrinsic's name may leave out its types.
    fn further_signatures(
        &mut self,
        uses: &[usize],
        implicit: &[GlobalId],
        module: &Module,
    ) -> Vec<(GlobalId, Type, usize)> {
        let differing = |&offset: &usize| {
            let global = *self.symbols.globals.get(&Name::of(&Lexer::new(self.input, offset).next_token()))?;
            implicit.binary_search(&global).ok()?;
            // The body's parser reports what is wrong with a call.
            let ty = self.implied_signature(offset).ok()?;
            (ty != module[global].value_type).then_some((global, ty, offset))
        };
        uses.iter().take_while(|_| !implicit.is_empty()).filter_map(differing).collect()
    }

    fn body_tuples(&mut self, offsets: &[usize]) -> Result<FxHashMap<usize, (limpid_ir::Md, usize)>> {
        let (mut tuples, mut end) = (FxHashMap::default(), 0);
        for &offset in offsets {
            // A tuple inside another was read with it.
            if offset >= end {
                self.seek(offset);
                let tuple = self.node()?;
                end = self.token.offset;
                tuples.insert(offset, (tuple, end));
            }
        }
        Ok(tuples)
    }
}
