//! Types. Recursion is bounded by the limit on their nesting.

use super::writer::Writer;
use crate::{FloatKind, StructType, Type, TypeKind, Types};

impl Writer {
    pub fn ty(&mut self, types: &Types, ty: Type) {
        match types.kind(ty) {
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::X86Amx => self.put("x86_amx"),
            TypeKind::Int(bits) => put!(self, "i{bits}"),
            TypeKind::Float(kind) => self.put(float_name(*kind)),
            TypeKind::Pointer { address_space: 0 } => self.put("ptr"),
            TypeKind::Pointer { address_space } => put!(self, "ptr addrspace({address_space})"),
            &TypeKind::Vector { element, len, scalable } => {
                put!(self, "<{}{len} x ", if scalable { "vscale x " } else { "" });
                self.ty(types, element);
                self.put(">");
            }
            &TypeKind::Array { element, len } => {
                put!(self, "[{len} x ");
                self.ty(types, element);
                self.put("]");
            }
            TypeKind::Struct(structure) => match structure.name.as_deref() {
                None => self.struct_body(types, structure),
                Some([]) => {
                    let number = self.numbered_structs.number(ty);
                    put!(self, "%{number}");
                }
                Some(name) => {
                    self.named_structs.number(ty);
                    self.name("%", name);
                }
            },
            TypeKind::Function(function) => {
                self.ty(types, function.result);
                self.put(" (");
                self.types(types, &function.params);
                self.ellipsis(function.variadic, function.params.len());
                self.put(")");
            }
            TypeKind::Target(target) => {
                self.put("target(");
                self.string(&target.name);
                self.separate(target.types.len());
                self.types(types, &target.types);
                target.integers.iter().for_each(|integer| put!(self, ", {integer}"));
                self.put(")");
            }
        }
    }

    /// The `...` after `count` parameters.
    pub fn ellipsis(&mut self, variadic: bool, count: usize) {
        if variadic {
            self.separate(count);
            self.put("...");
        }
    }

    fn types(&mut self, types: &Types, list: &[Type]) {
        for (index, &ty) in list.iter().enumerate() {
            self.separate(index);
            self.ty(types, ty);
        }
    }

    pub fn struct_body(&mut self, types: &Types, structure: &StructType) {
        if structure.opaque {
            return self.put("opaque");
        }
        let (open, close) = struct_brackets(structure);
        self.put(open);
        self.types(types, &structure.fields);
        self.put(close);
    }
}

pub(super) fn struct_brackets(structure: &StructType) -> (&'static str, &'static str) {
    match (structure.packed, structure.fields.is_empty()) {
        (false, false) => ("{ ", " }"),
        (false, true) => ("{", "}"),
        (true, false) => ("<{ ", " }>"),
        (true, true) => ("<{", "}>"),
    }
}

pub fn float_name(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "half",
        FloatKind::BFloat => "bfloat",
        FloatKind::Float => "float",
        FloatKind::Double => "double",
        FloatKind::X86Fp80 => "x86_fp80",
        FloatKind::Fp128 => "fp128",
        FloatKind::PpcFp128 => "ppc_fp128",
    }
}
