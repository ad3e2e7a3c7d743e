//! A function's header and its blocks.

use super::writer::Printer;
use crate::metadata::{DebugRecord, RecordKind};
use crate::{Block, CallingConv, GlobalId, Inst, Scope};

impl Printer<'_> {
    /// A header from its linkage on. Parameters are named if there is a body.
    pub fn header(&mut self, id: GlobalId) {
        let module = self.constants.module;
        let (global, decl, signature) = (&module[id], module.function(id), module.function_type(id));
        let attrs = module.attributes.list(decl.attrs);
        self.linkage(global);
        if decl.calling_conv != CallingConv::C {
            put!(self, " {}", decl.calling_conv);
        }
        self.attributes(attrs.result(), false);
        self.put(" ");
        self.ty(signature.result);
        self.put(" ");
        self.global(id);
        self.put("(");
        for (index, &param) in signature.params.iter().enumerate() {
            self.separate(index);
            self.ty(param);
            self.attributes(attrs.param(index), false);
            if self.body.is_some() {
                self.local(" %", Inst(index as u32).into());
            }
        }
        self.ellipsis(signature.variadic, signature.params.len());
        self.put(")");
        self.optional_word(global.unnamed_addr.spelling());
        self.address_space(" ", module.constants.ty(global.address));
        self.attribute_group(attrs.function_id());
        self.placement(" ", global);
        self.optional_string(" ", "gc", decl.gc);
        for (word, constant) in
            [("prefix", decl.prefix), ("prologue", decl.prologue), ("personality", decl.personality)]
        {
            if let Some(constant) = constant {
                put!(self, " {word} ");
                self.typed_value(constant.into());
            }
        }
    }

    pub fn definition(&mut self, scope: Scope<'_>) {
        let function = scope.function;
        self.put("define");
        self.header(function.id);
        self.attachments(" ", function.own_attachments.iter().copied());
        self.put(" {\n");
        let mut records = function.debug.records.iter().peekable();
        for block in function.blocks() {
            if block != Block::ENTRY || !function.block_name(block).is_empty() {
                self.local(if block == Block::ENTRY { "" } else { "\n" }, block.into());
                self.put(":\n");
            }
            for inst in function.block_insts(block) {
                while let Some(record) = records.next_if(|record| self.is_module && record.before <= inst) {
                    self.debug_record(scope, record);
                }
                self.put("  ");
                self.instruction(scope, inst);
                if let Some(location) = function.debug.location(inst).filter(|_| self.is_module) {
                    self.put(", !dbg ");
                    self.location(location);
                }
                self.attachments(", ", function.attachments_of(inst).iter().map(|each| (each.kind, each.node)));
                self.put("\n");
            }
        }
        self.put("}\n");
    }

    fn debug_record(&mut self, scope: Scope<'_>, record: &DebugRecord) {
        self.put(match record.kind {
            RecordKind::Declare => "    #dbg_declare(",
            RecordKind::DeclareValue => "    #dbg_declare_value(",
            RecordKind::Value => "    #dbg_value(",
            RecordKind::Label => "    #dbg_label(",
        });
        if record.kind != RecordKind::Label {
            let values = scope.function.debug.values_of(record);
            self.put(if record.is_list {
                "!DIArgList("
            } else if values.is_empty() {
                "!{}"
            } else {
                ""
            });
            self.typed_values(values.iter().copied());
            self.put(if record.is_list { "), " } else { ", " });
        }
        for node in std::iter::once(record.variable).chain(record.expression.expand()) {
            self.metadata(node);
            self.put(", ");
        }
        self.location(record.location);
        self.put(")\n");
    }
}
