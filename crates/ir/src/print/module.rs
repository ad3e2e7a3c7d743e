//! A whole module. Which types need a definition is known only at the end, so those lines are put in front then.

use cranelift_entity::SecondaryMap;

use super::words;
use super::writer::{Printer, Slots, Writer};
use crate::{
    Constants, Function, Global, GlobalId, GlobalKind, Linkage, Module, Scope, Span, TlsModel, TypeKind, Variable,
    Visibility,
};

/// Variables, aliases, ifuncs and then functions.
pub(super) fn in_print_order(module: &Module) -> std::vec::IntoIter<GlobalId> {
    let mut globals: Vec<GlobalId> = module.globals.keys().collect();
    globals.sort_by_key(|&id| match module[id].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    });
    globals.into_iter()
}

/// Prints a module whose bodies the caller supplies, one for each answer of [`next_definition`](Self::next_definition).
pub struct ModulePrinter<'a> {
    module: &'a Module,
    writer: Writer,
    globals: std::vec::IntoIter<GlobalId>,
    slots: Slots,
    /// The labels of each function's blocks, for `blockaddress`.
    labels: SecondaryMap<GlobalId, Vec<String>>,
}

impl<'a> ModulePrinter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let writer = Writer { is_module: true, ..Writer::default() };
        ModulePrinter {
            module,
            writer,
            globals: in_print_order(module),
            slots: Slots::default(),
            labels: SecondaryMap::new(),
        }
    }

    fn printer(&mut self) -> Printer<'_> {
        Printer { writer: &mut self.writer, constants: Constants::of_module(self.module), body: None }
    }

    /// Prints up to the next function that has a body, and names it.
    pub fn next_definition(&mut self) -> Option<GlobalId> {
        loop {
            let id = self.globals.next()?;
            match self.module[id].as_function() {
                Some(decl) if decl.has_body => return Some(id),
                Some(_) => self.printer().declaration(id),
                None => self.printer().variable_or_alias(id),
            }
        }
    }

    pub fn definition(&mut self, function: &Function) {
        let scope = Scope::new(self.module, function);
        self.slots.number(function);
        let mut printer =
            Printer { writer: &mut self.writer, constants: scope.constants(), body: Some((function, &self.slots)) };
        printer.put("\n");
        printer.definition(scope);
        let end = printer.out.len();
        for block in function.blocks() {
            printer.value(block.into());
            self.labels[function.id].push(printer.out[end..].into());
            printer.out.truncate(end);
        }
    }

    pub fn finish(mut self) -> String {
        self.printer().closing_tables();
        let rest = std::mem::take(&mut self.writer.out);
        self.printer().opening_tables();
        let Writer { mut out, missing_labels, .. } = self.writer;
        let mut copied = 0;
        for (offset, function, block) in missing_labels {
            out.push_str(&rest[copied..offset]);
            out.push_str(self.labels[function].get(block.0 as usize).map_or("<unknown>", |label| label));
            copied = offset;
        }
        out + &rest[copied..]
    }
}

impl Printer<'_> {
    /// A word after a space, unless it is empty.
    pub fn optional_word(&mut self, word: &str) {
        if !word.is_empty() {
            put!(self, " {word}");
        }
    }

    pub fn optional_string(&mut self, before: &str, keyword: &str, text: Span) {
        if !text.is_empty() {
            put!(self, "{before}{keyword} ");
            self.writer.string(self.constants.module.text(text));
        }
    }

    pub fn linkage(&mut self, global: &Global) {
        if global.linkage != Linkage::External || (global.as_variable().is_some() && global.is_declaration()) {
            self.optional_word(global.linkage.spelling());
        }
        let is_hidden = global.visibility != Visibility::Default;
        let is_implied = global.linkage.is_local() || (is_hidden && global.linkage != Linkage::ExternWeak);
        self.optional_word(if global.dso_local && !is_implied { "dso_local" } else { "" });
        self.optional_word(if is_hidden { global.visibility.spelling() } else { "" });
        self.optional_word(global.dll_storage.spelling());
    }

    /// The section, partition, comdat and alignment, each after `before`.
    pub fn placement(&mut self, before: &str, global: &Global) {
        let module = self.constants.module;
        self.optional_string(before, "section", global.section);
        self.optional_string(before, "partition", global.partition);
        if let Some(name) = global.comdat.map(|comdat| module.text(module.comdats[comdat].name)) {
            put!(self, "{before}comdat");
            if name != module.text(global.name) {
                self.name("($", name);
                self.put(")");
            }
        }
        if let Some(align) = global.align {
            put!(self, "{before}align {}", align.bytes());
        }
    }

    fn global_attachments(&mut self, before: &str, id: GlobalId) {
        self.attachments(before, self.constants.module.attachments_of(id).map(|each| (each.kind, each.node)));
    }

    fn declaration(&mut self, id: GlobalId) {
        self.put("\ndeclare");
        self.global_attachments(" ", id);
        self.header(id);
        self.put("\n");
    }

    fn variable_or_alias(&mut self, id: GlobalId) {
        let global = &self.constants.module[id];
        self.global(id);
        self.put(" =");
        self.linkage(global);
        match global.tls {
            Some(TlsModel::GeneralDynamic) => self.put(" thread_local"),
            Some(model) => put!(self, " thread_local({})", model.spelling()),
            None => {}
        }
        self.optional_word(global.unnamed_addr.spelling());
        match global.kind {
            GlobalKind::Variable(ref variable) => self.variable(id, global, variable),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.put(if matches!(global.kind, GlobalKind::Alias(_)) { " alias " } else { " ifunc " });
                self.ty(global.value_type);
                self.put(", ");
                // LLVM takes these expressions only without their type.
                let is_bare = matches!(self.constants.get(target), crate::Constant::Expr(_));
                if is_bare {
                    self.constant(target)
                } else {
                    self.typed_value(target.into())
                }
                self.optional_string(", ", "partition", global.partition);
            }
            GlobalKind::Function(_) => {}
        }
        self.put("\n");
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) {
        self.address_space(" ", self.constants.ty(global.address));
        self.optional_word(if variable.externally_initialized { "externally_initialized" } else { "" });
        self.put(if variable.is_constant { " constant " } else { " global " });
        match variable.initializer {
            Some(initializer) => self.typed_value(initializer.into()),
            None => self.ty(global.value_type),
        }
        if variable.code_model != 0 {
            put!(self, ", code_model \"{}\"", words::word(words::CODE_MODELS, variable.code_model.into()));
        }
        words::cover(words::SANITIZER_BITS, variable.sanitizer_bits.into())
            .iter()
            .for_each(|word| put!(self, ", {word}"));
        self.placement(", ", global);
        self.global_attachments(", ", id);
        self.attribute_group(variable.attrs);
    }

    /// Starts a new paragraph, if it will have anything in it.
    fn paragraph(&mut self, is_empty: bool) {
        if !is_empty && !self.out.is_empty() {
            self.put("\n");
        }
    }

    /// Attribute groups and metadata.
    fn closing_tables(&mut self) {
        let module = self.constants.module;
        self.paragraph(self.groups.order.is_empty());
        for (number, set) in self.groups.order.clone().into_iter().enumerate() {
            put!(self, "attributes #{number} = {{");
            self.attributes(module.attributes.set(set), true);
            self.put(" }\n");
        }
        self.paragraph(module.metadata.named.is_empty());
        for named in &module.metadata.named {
            self.metadata_name(&named.name);
            self.put(" = !{");
            for (index, &node) in named.nodes.iter().enumerate() {
                self.separate(index);
                let number = self.nodes.number(node);
                put!(self, "!{number}");
            }
            self.put("}\n");
        }
        self.paragraph(self.nodes.order.is_empty());
        let mut number = 0;
        while let Some(&node) = self.nodes.order.get(number) {
            put!(self, "!{number} = ");
            self.node_definition(module.metadata.node(node));
            self.put("\n");
            number += 1;
        }
    }

    /// The target, module assembly, types and comdats.
    fn opening_tables(&mut self) {
        let module = self.constants.module;
        let names = ["source_filename =", "target datalayout =", "target triple ="];
        for (name, text) in names.into_iter().zip([module.source_filename, module.data_layout, module.triple]) {
            self.optional_string("", name, text);
            self.put(if text.is_empty() { "" } else { "\n" });
        }
        self.paragraph(module.asm.is_empty());
        for line in module.asm.split_inclusive(|&byte| byte == b'\n') {
            self.put("module asm ");
            self.string(line.strip_suffix(b"\n").unwrap_or(line));
            self.put("\n");
        }
        self.type_definitions();
        self.paragraph(module.comdats.is_empty());
        let mut is_printed = vec![false; module.comdats.len()];
        for comdat in in_print_order(module).filter_map(|id| module[id].comdat) {
            if !std::mem::replace(&mut is_printed[comdat.0 as usize], true) {
                self.name("$", module.text(module.comdats[comdat].name));
                put!(self, " = comdat {}\n", module.comdats[comdat].kind.spelling());
            }
        }
        self.paragraph(module.globals.values().all(|global| global.as_function().is_some()));
    }

    /// Defines each structure that was used, and those that these use in turn.
    fn type_definitions(&mut self) {
        let types = &self.constants.module.types;
        self.paragraph(self.numbered_structs.order.is_empty() && self.named_structs.order.is_empty());
        let mut done = [0, 0];
        loop {
            let next = [self.numbered_structs.order.get(done[0]), self.named_structs.order.get(done[1])];
            let Some((list, &ty)) = (0..2).find_map(|list| Some((list, next[list]?))) else { return };
            done[list] += 1;
            if let TypeKind::Struct(structure) = types.kind(ty) {
                self.ty(ty);
                self.put(" = type ");
                self.struct_body(types, structure);
                self.put("\n");
            }
        }
    }
}
