//! The definitions of variables and aliases, and the headers of functions.

use limpid_ir::print::words;
use limpid_ir::{
    AttrKind, ComdatId, Const, DllStorage, FunctionDecl, Global, GlobalAttachment, GlobalId, GlobalKind, Linkage, Md,
    Module, Span, TlsModel, UnnamedAddr, Variable, Visibility,
};

use super::lexer::{Kind, Token};
use super::outline::{Entity, EntityKind};
use super::parser::{Parser, Result, fault};
use super::symbols::Name;

/// What a body needs from its function's header. Headers are parsed again for it, which is cheaper than keeping this.
#[derive(Default)]
pub(super) struct Header<'a> {
    /// For each parameter, the token that names it or else follows it.
    pub params: Vec<Token<'a>>,
    pub attachments: Vec<(u32, Md)>,
}

impl<'a> Parser<'a> {
    /// Linkage, preemption, visibility and DLL storage. Says whether the linkage was written.
    fn linkage_words(&mut self, global: &mut Global) -> bool {
        let linkage = self.eat_keyword(|word| Linkage::SPELLINGS.iter().find(|entry| entry.1.as_bytes() == word));
        global.linkage = linkage.map_or(Linkage::External, |entry| entry.0);
        global.dso_local = self.eat_word("dso_local");
        if !global.dso_local {
            self.eat_word("dso_preemptable");
        }
        global.visibility = self.eat_keyword(Visibility::from_spelling).unwrap_or(Visibility::Default);
        global.dll_storage = self.eat_keyword(DllStorage::from_spelling).unwrap_or(DllStorage::Default);
        linkage.is_some()
    }

    fn unnamed_addr(&mut self) -> UnnamedAddr {
        self.eat_keyword(UnnamedAddr::from_spelling).unwrap_or(UnnamedAddr::None)
    }

    fn text_span(&mut self, module: &mut Module) -> Result<Span> {
        Ok(module.add_text(&self.string()?))
    }

    /// Reads a section, partition, comdat or alignment, if one is next.
    fn placement(&mut self, global: &mut Global, module: &mut Module) -> Result<bool> {
        if self.eat_word("section") {
            global.section = self.text_span(module)?;
        } else if self.eat_word("partition") {
            global.partition = self.text_span(module)?;
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.token.word() == b"comdat" {
            global.comdat = Some(self.comdat(module.text(global.name))?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat(&mut self, own_name: &[u8]) -> Result<ComdatId> {
        let offset = self.take().offset;
        if !self.at(b'(') {
            let comdat = self.symbols.comdats.get(own_name).copied();
            return comdat.ok_or_else(|| fault(offset, "no comdat has this global's name"));
        }
        self.bracketed(|parser| {
            if parser.token.kind != Kind::Comdat {
                return Err(parser.expected("the name of a comdat"));
            }
            let name = parser.take();
            parser.symbols.comdats.get(&name.unescaped()).copied().ok_or_else(|| parser.undefined("comdat", &name))
        })
    }

    fn global_attachment(&mut self, global: GlobalId, module: &mut Module) -> Result<()> {
        self.attachment().map(|(kind, node)| module.attachments.push(GlobalAttachment { global, kind, node }))
    }

    pub fn variable_or_alias(&mut self, entity: &Entity<'_>, module: &mut Module) -> Result<()> {
        let id = self.global()?;
        let mut global = module[id].clone();
        self.expect(b'=')?;
        let is_declared =
            self.linkage_words(&mut global) && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.keyword("a thread-local model", TlsModel::from_spelling);
            global.tls = Some(if self.at(b'(') { self.bracketed(model)? } else { TlsModel::GeneralDynamic });
        }
        global.unnamed_addr = self.unnamed_addr();
        if entity.kind == EntityKind::Variable {
            self.variable(id, &mut global, is_declared, module)?;
        } else {
            self.expect_word(if entity.kind == EntityKind::Alias { "alias" } else { "ifunc" })?;
            global.value_type = self.ty()?;
            self.expect(b',')?;
            let target = self.aliasee()?;
            global.kind =
                if entity.kind == EntityKind::Alias { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
            while self.eat(b',') {
                if self.token.kind == Kind::MetaName {
                    self.global_attachment(id, module)?;
                } else {
                    self.expect_word("partition")?;
                    global.partition = self.text_span(module)?;
                }
            }
        }
        module.globals[id] = global;
        Ok(())
    }

    /// An alias may leave out the type before an expression.
    fn aliasee(&mut self) -> Result<Const> {
        match super::keywords::opcode(self.token.word()) {
            Some(opcode) => self.expression(opcode),
            None => self.typed_constant(),
        }
    }

    fn variable(&mut self, id: GlobalId, global: &mut Global, is_declared: bool, module: &mut Module) -> Result<()> {
        let mut variable = Variable::default();
        self.address_space()?;
        variable.externally_initialized = self.eat_word("externally_initialized");
        variable.is_constant = self.eat_word("constant");
        if !variable.is_constant && !self.eat_word("global") {
            return Err(self.expected("'global' or 'constant'"));
        }
        global.value_type = self.ty()?;
        if !is_declared {
            variable.initializer = Some(self.constant(global.value_type)?);
        }
        while self.eat(b',') {
            if self.token.kind == Kind::MetaName {
                self.global_attachment(id, module)?;
            } else if self.eat_word("code_model") {
                let offset = self.token.offset;
                let model = words::value(words::CODE_MODELS, &self.string()?);
                variable.code_model = model.ok_or_else(|| fault(offset, "no such code model"))? as u8;
            } else if let Some(bit) = self.eat_keyword(|word| words::value(words::SANITIZER_BITS, word)) {
                variable.sanitizer_bits |= bit as u8;
            } else if !self.placement(global, module)? {
                return Err(self.expected("a property of a variable, such as 'align'"));
            }
        }
        variable.attrs = self.function_attributes()?;
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    pub fn function(&mut self, entity: &Entity<'_>, module: &mut Module) -> Result<()> {
        let id = self.symbols.globals[&Name::of(&entity.name)];
        let has_body = self.take().text == b"define";
        while !has_body && self.token.kind == Kind::MetaName {
            self.global_attachment(id, module)?;
        }
        let (mut global, mut decl) = (module[id].clone(), FunctionDecl { has_body, ..FunctionDecl::default() });
        self.signature(&mut global, &mut decl)?;
        self.function_properties(&mut global, &mut decl, module)?;
        if decl.has_body {
            // A definition's attachments belong to its body.
            while self.token.kind == Kind::MetaName {
                self.attachment()?;
            }
            if !self.at(b'{') {
                return Err(self.expected("'{' to start the body"));
            }
            if self.token.offset == entity.body.start { self.jump(entity.body.end) } else { self.skip_group()? }
        }
        module.globals[id] = Global { kind: GlobalKind::Function(decl), ..global };
        Ok(())
    }

    /// A header from its linkage to its attributes.
    fn signature(&mut self, global: &mut Global, decl: &mut FunctionDecl) -> Result<()> {
        self.linkage_words(global);
        decl.calling_conv = self.calling_conv()?;
        let mut sets = smallvec::SmallVec::<[_; 12]>::from_slice(&[Default::default(), self.value_attributes()?]);
        let offset = self.token.offset;
        let result = self.ty()?;
        self.global()?;
        let mut params = smallvec::SmallVec::<[_; 12]>::new();
        let variadic = self.variadic_list(|parser| {
            params.push(parser.ty()?);
            sets.push(parser.value_attributes()?);
            if matches!(parser.token.kind, Kind::Local | Kind::LocalId) {
                parser.advance();
            }
            Ok(())
        })?;
        global.value_type = self.function_type(result, &params, variadic, offset)?;
        global.unnamed_addr = self.unnamed_addr();
        self.address_space()?;
        sets[0] = self.function_attributes()?;
        // `align` may also stand among the attributes.
        while self.eat_word("align") {
            global.align = Some(self.alignment()?);
            let more = self.function_attributes()?;
            let attrs = [sets[0], more].into_iter().flat_map(|set| self.attributes.set(set).attrs()).cloned();
            sets[0] = self.attributes.intern_set(attrs.collect());
        }
        let attrs = self.attributes.set(sets[0]);
        if let Some(align) = attrs.align() {
            global.align = Some(align);
            let rest = attrs.attrs().iter().filter(|attr| attr.kind() != Some(AttrKind::Alignment));
            sets[0] = self.attributes.intern_set(rest.cloned().collect());
        }
        decl.attrs = self.intern_attribute_list(&sets);
        Ok(())
    }

    fn function_properties(&mut self, global: &mut Global, decl: &mut FunctionDecl, module: &mut Module) -> Result<()> {
        loop {
            if self.eat_word("gc") {
                decl.gc = self.text_span(module)?;
            } else if self.eat_word("prefix") {
                decl.prefix = Some(self.typed_constant()?);
            } else if self.eat_word("prologue") {
                decl.prologue = Some(self.typed_constant()?);
            } else if self.eat_word("personality") {
                decl.personality = Some(self.typed_constant()?);
            } else if self.eat_word("prefalign") {
                // LLVM 23's preferred alignment: nothing may rely on it.
                self.bracketed(Self::alignment)?;
            } else if !self.placement(global, module)? {
                return Ok(());
            }
        }
    }

    /// Reads the parameters' names and the attachments from a definition's header, which is known to be well formed,
    /// and stops at `body`.
    pub fn revisit_header(&mut self, body: usize, header: &mut Header<'a>) -> Result<()> {
        header.params.clear();
        header.attachments.clear();
        self.skip_to(body, |kind| matches!(kind, Kind::Global | Kind::GlobalId));
        self.advance();
        self.variadic_list(|parser| {
            parser.ty()?;
            parser.value_attributes()?;
            header.params.push(parser.token);
            if matches!(parser.token.kind, Kind::Local | Kind::LocalId) {
                parser.advance();
            }
            Ok(())
        })?;
        self.skip_to(body, |kind| kind == Kind::MetaName);
        while self.token.kind == Kind::MetaName {
            header.attachments.push(self.attachment()?);
        }
        Ok(())
    }

    fn skip_to(&mut self, limit: usize, is_wanted: impl Fn(Kind) -> bool) {
        while self.token.offset < limit && !is_wanted(self.token.kind) {
            self.advance();
        }
    }
}
