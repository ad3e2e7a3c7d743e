//! A module, its globals and their blocks.

use limpid_ir::print::words;
use limpid_ir::{CallingConv, Linkage, TlsModel, Visibility};

use super::Printer;
use super::slots::{Numbering, Slots};
use crate::ir::{AttributeData, Kind, Module, Position, Value, intrinsics};

/// Where the comment on a block's label starts.
const COMMENT_COLUMN: usize = 50;

impl Printer {
    pub fn module(&mut self, module: Module) {
        let identifier = String::from_utf8_lossy(&module.identifier.borrow()).into_owned();
        if !identifier.is_empty() && !identifier.contains('\n') {
            put!(self, "; ModuleID = '{identifier}'\n");
        }
        self.optional_string("source_filename = ", &module.source_filename.borrow(), "\n");
        self.optional_string("target datalayout = ", &module.layout.borrow().text, "\n");
        self.optional_string("target triple = ", &module.triple.borrow(), "\n");
        self.paragraph(module.asm.borrow().split_inclusive(|&byte| byte == b'\n'), |printer, line| {
            printer.put("module asm ");
            printer.string(line.strip_suffix(b"\n").unwrap_or(line));
        });
        let structs = Slots::structs(module);
        self.paragraph(structs.unnamed.order.iter().chain(&structs.named).copied(), Self::type_definition);
        let comdats: Numbering<_> =
            module.functions.iter().chain(module.variables.iter()).filter_map(|it| it.global().comdat).collect();
        for comdat in comdats.order {
            self.name("\n$", &comdat.name.borrow());
            put!(self, " = comdat {}\n", comdat.kind.get().spelling());
        }
        self.paragraph(module.variables.iter(), Self::variable_or_alias);
        for list in [&module.aliases, &module.ifuncs] {
            self.put_if(!list.is_empty(), "\n");
            list.iter().for_each(|global| self.variable_or_alias(global));
        }
        for function in module.functions.iter() {
            self.put("\n");
            self.function(function);
        }
        let tables = Slots::everything(module);
        self.paragraph(tables.groups.order.iter().enumerate(), |printer, (number, set)| {
            put!(printer, "attributes #{number} = {{");
            printer.attributes(set, true);
            printer.put(" }");
        });
        self.paragraph(module.named_metadata.borrow().iter(), |printer, named| {
            printer.writer.metadata_name(&named.name.borrow());
            printer.list(" = !{", named.nodes().into_iter().map(Some), "}", Self::metadata);
        });
        self.paragraph(tables.nodes.order.iter().copied(), Self::metadata_alone);
    }

    /// A line for each item, after an empty line if there is any.
    fn paragraph<T>(&mut self, items: impl Iterator<Item = T>, print: impl Fn(&mut Self, T)) {
        for (index, item) in items.enumerate() {
            self.put_if(index == 0, "\n");
            print(self, item);
            self.put("\n");
        }
    }

    fn optional_string(&mut self, before: &str, text: &[u8], after: &str) {
        if !text.is_empty() {
            self.list(before, [text], after, Self::string);
        }
    }

    /// A word after a space, unless it is empty.
    pub fn word(&mut self, word: &str) {
        self.put_if(!word.is_empty(), " ");
        self.put(word);
    }

    pub fn calling_conv(&mut self, convention: CallingConv) {
        match CallingConv::KEYWORDS.iter().chain(words::FOREIGN_CONVENTIONS).find(|entry| entry.0 == convention.0) {
            _ if convention == CallingConv::C => {}
            Some((_, keyword)) => self.word(keyword),
            None => put!(self, " cc{}", convention.0),
        }
    }

    fn linkage(&mut self, value: Value) {
        let global = value.global();
        if global.linkage != Linkage::External || (value.kind() == Kind::Variable && value.is_declaration()) {
            self.word(global.linkage.spelling());
        }
        self.put_if(global.dso_local && !global.is_implicitly_dso_local(), " dso_local");
        if global.visibility != Visibility::Default {
            self.word(global.visibility.spelling());
        }
        self.word(global.dll_storage.spelling());
    }

    /// The section and all up to the alignment, each after `comma` and a space.
    fn placement(&mut self, value: Value, comma: &str) {
        let global = value.global();
        self.optional_string(&format!("{comma} section "), &global.section, "");
        self.optional_string(&format!("{comma} partition "), &global.partition, "");
        if let Some((_, model)) = words::CODE_MODELS.iter().find(|entry| entry.0 == u64::from(global.code_model)) {
            put!(self, ", code_model \"{model}\"");
        }
        for (_, word) in words::SANITIZER_BITS.iter().filter(|entry| entry.0 & u64::from(global.sanitizer_bits) != 0) {
            put!(self, ", {word}");
        }
        if let Some(comdat) = global.comdat {
            put!(self, "{comma} comdat");
            if **comdat.name.borrow() != *value.name() {
                self.name("($", &comdat.name.borrow());
                self.put(")");
            }
        }
        global.align.inspect(|align| put!(self, "{comma} align {}", align.bytes()));
    }

    pub fn variable_or_alias(&mut self, value: Value) {
        let global = value.global();
        self.operand(Some(value));
        self.put(" =");
        self.linkage(value);
        match global.tls {
            Some(TlsModel::GeneralDynamic) => self.put(" thread_local"),
            Some(model) => put!(self, " thread_local({})", model.spelling()),
            None => {}
        }
        self.word(global.unnamed_addr.spelling());
        if value.kind() != Kind::Variable {
            self.put(if value.kind() == Kind::Alias { " alias " } else { " ifunc " });
            self.ty(value.source_type());
            self.put(", ");
            let is_bare = value.operand(0).is_some_and(|target| target.kind() == Kind::Expr);
            if is_bare {
                self.operand(value.operand(0))
            } else {
                self.typed(value.operand(0))
            }
            self.optional_string(", partition ", &global.partition, "");
            self.attachments(", ", value);
            return self.put("\n");
        }
        self.address_space(" ", value.ty());
        self.put_if(global.externally_initialized, " externally_initialized");
        self.put(if global.is_constant { " constant " } else { " global " });
        self.ty(value.source_type());
        if !value.is_declaration() {
            self.list(" ", value.operands(), "", Self::operand);
        }
        self.placement(value, ",");
        self.attachments(", ", value);
        self.attribute_group(value);
    }

    pub fn function(&mut self, function: Value) {
        let (global, ty) = (function.global(), function.source_type());
        let own = function.attributes_at(Position::FUNCTION);
        let keywords = &own[..own.partition_point(|attribute| !matches!(**attribute, AttributeData::String(..)))];
        if !keywords.is_empty() {
            self.put("; Function Attrs:");
            self.attributes(keywords, false);
            self.put("\n");
        }
        self.put_if(is_unknown_intrinsic(&function.name()), "; Unknown intrinsic\n");
        self.put(if function.is_declaration() { "declare" } else { "define" });
        if function.is_declaration() {
            self.attachments(" ", function);
        }
        self.linkage(function);
        self.calling_conv(function.op().calling_conv);
        self.attributes(function.attributes_at(Position::RESULT), false);
        self.put(" ");
        self.ty(ty.result());
        self.put(" ");
        self.operand(Some(function));
        self.list("(", function.args().iter(), "", |printer, arg| {
            printer.ty(arg.ty());
            printer.attributes(function.attributes_at(Position::param(arg.arg_index())), false);
            if !function.is_declaration() {
                printer.reference(" %", *arg);
            }
        });
        self.writer.ellipsis(ty.is_variadic(), ty.params().len());
        self.put(")");
        self.word(global.unnamed_addr.spelling());
        self.address_space(" ", function.ty());
        self.attribute_group(function);
        self.placement(function, "");
        self.optional_string(" gc ", &global.gc, "");
        for (word, index) in
            [(" prefix ", Value::PREFIX), (" prologue ", Value::PROLOGUE), (" personality ", Value::PERSONALITY)]
        {
            function.operand(index).inspect(|&operand| self.typed_list(word, [Some(operand)], ""));
        }
        if !function.is_declaration() {
            self.attachments(" ", function);
            self.put(" {");
            function.children.iter().for_each(|block| self.block(block));
            self.put("}");
        }
        self.put("\n");
    }

    pub fn block(&mut self, block: Value) {
        let is_entry = block.parent().is_some() && block.previous().is_none();
        let start = self.writer.out.len() + 1;
        if block.has_name() || !is_entry {
            self.put("\n");
            self.reference("", block);
            self.put(":");
        }
        if !is_entry {
            let padding = COMMENT_COLUMN.saturating_sub(self.writer.out.len() - start).max(1);
            put!(self, "{:padding$};", "");
            let mut predecessors =
                block.users().filter(|user| user.opcode().is_terminator()).map(Value::parent).peekable();
            match predecessors.peek() {
                Some(_) => self.list(" preds = ", predecessors, "", Self::operand),
                None => self.put(" No predecessors!"),
            }
        }
        self.put("\n");
        for inst in block.children.iter() {
            for record in inst.records() {
                self.list("    ", [record], "\n", Self::record);
            }
            self.instruction(inst);
            self.put("\n");
        }
    }
}

/// Our table does not have every intrinsic of our targets, so none of theirs is called unknown.
fn is_unknown_intrinsic(name: &[u8]) -> bool {
    name.starts_with(b"llvm.")
        && !name.starts_with(b"llvm.x86.")
        && !name.starts_with(b"llvm.aarch64.")
        && intrinsics::lookup(name).is_none()
}
