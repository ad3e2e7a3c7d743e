//! Types and attributes.

use limpid_ir::print::float_name;
use limpid_ir::{AttrForm, AttrKind};

use super::Printer;
use crate::ir::{Attribute, AttributeData, Position, Type, TypeKind, Value};

impl Printer {
    pub fn ty(&mut self, ty: Type) {
        match ty.kind {
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::X86Amx => self.put("x86_amx"),
            TypeKind::Int(bits) => put!(self, "i{bits}"),
            TypeKind::Float(kind) => self.put(float_name(kind)),
            TypeKind::Pointer(_) => {
                self.put("ptr");
                self.address_space(" ", ty);
            }
            TypeKind::Vector { len, scalable } => {
                self.types(&format!("<{}{len} x ", if scalable { "vscale x " } else { "" }), ty.members(), ">")
            }
            TypeKind::Array(len) => self.types(&format!("[{len} x "), ty.members(), "]"),
            TypeKind::Struct { .. } => self.struct_body(ty),
            TypeKind::Identified if !ty.name.is_empty() => self.name("%", &ty.name),
            TypeKind::Identified => match self.slots.unnamed_struct(ty) {
                Some(number) => put!(self, "%{number}"),
                None => put!(self, "%\"type {:p}\"", ty.0),
            },
            TypeKind::Function { variadic } => {
                self.ty(ty.result());
                self.types(" (", ty.params(), "");
                self.writer.ellipsis(variadic, ty.params().len());
                self.put(")");
            }
            TypeKind::Target => {
                self.put("target(");
                self.string(&ty.name);
                self.types(if ty.members().is_empty() { "" } else { ", " }, ty.members(), "");
                ty.integers.iter().for_each(|integer| put!(self, ", {integer}"));
                self.put(")");
            }
        }
    }

    fn types(&mut self, open: &str, types: &[Type], close: &str) {
        self.list(open, types.iter().copied(), close, Self::ty);
    }

    /// `addrspace(N)` after `before`, unless the pointer type is in space 0.
    pub fn address_space(&mut self, before: &str, pointer: Type) {
        if let Some(space @ 1..) = pointer.address_space() {
            put!(self, "{before}addrspace({space})");
        }
    }

    fn struct_body(&mut self, ty: Type) {
        let (open, close) = struct_brackets(ty);
        if ty.is_opaque() { self.put("opaque") } else { self.types(open, ty.members(), close) }
    }

    pub fn type_definition(&mut self, ty: Type) {
        self.ty(ty);
        self.put(" = type ");
        self.struct_body(ty);
    }

    /// Each attribute, after a space.
    pub fn attributes(&mut self, attributes: &[Attribute], in_group: bool) {
        for attribute in attributes {
            self.put(" ");
            self.put(attribute.kind().map_or("", AttrKind::spelling));
            match **attribute {
                AttributeData::Enum(AttrKind::Alignment | AttrKind::StackAlignment, bytes) if in_group => {
                    put!(self, "={bytes}")
                }
                AttributeData::Enum(kind, value) if kind.form() == AttrForm::Int => {
                    self.writer.attribute_number(kind, value)
                }
                AttributeData::Enum(..) => {}
                AttributeData::Unknown(_) => self.put("none"),
                AttributeData::Type(_, ty) => self.types("(", &[ty], ")"),
                AttributeData::Ranges(kind, bits, ref words) => self.writer.ranges(kind, bits, words),
                AttributeData::String(ref key, ref value) => {
                    self.string(key);
                    if !value.is_empty() {
                        self.put("=");
                        self.string(value);
                    }
                }
            }
        }
    }

    /// A reference to the group of a global's or a call's own attributes.
    pub fn attribute_group(&mut self, owner: Value) {
        if let Some(set) = owner.attribute_set(Position::FUNCTION) {
            put!(self, " #{}", self.slots.group(set).map_or(-1, |number| number as i64));
        }
    }
}

pub fn struct_brackets(ty: Type) -> (&'static str, &'static str) {
    match (ty.is_packed(), ty.members().is_empty()) {
        (false, false) => ("{ ", " }"),
        (false, true) => ("{", "}"),
        (true, false) => ("<{ ", " }>"),
        (true, true) => ("<{", "}>"),
    }
}
