//! The directives for sections, symbols and unwind rules.

use rustc_hash::FxHashSet;

use super::names::{is_identifier, push_string};
use super::{Printer, put};
use crate::image::{
    Binding, Definition, GroupId, SectionFlags, SectionId, SectionName, SectionType, SymbolId, SymbolType, Visibility,
};
use crate::{CfiOp, elf};

impl Printer<'_> {
    /// Prints `before`, a symbol's name, `after` and a newline.
    pub(super) fn around(&mut self, before: &str, symbol: SymbolId, after: std::fmt::Arguments) {
        self.out.extend_from_slice(before.as_bytes());
        self.out.extend_from_slice(self.names.get(symbol));
        put!(self.out, "{after}\n");
    }

    pub(super) fn file(&mut self) {
        if !self.image.source_name.is_empty() {
            put!(self.out, "\t.file\t");
            push_string(&mut self.out, self.image.source_name);
            self.out.push(b'\n');
        }
    }

    /// Prints `.comment` as the directives that make it. Returns false for any other section.
    pub(super) fn comment_section(&mut self, id: SectionId) -> bool {
        let section = &self.image.sections[id];
        if !matches!(&section.name, SectionName::Plain(name) if **name == *b".comment") {
            return false;
        }
        for text in section.bytes.split(|&byte| byte == 0).filter(|text| !text.is_empty()) {
            put!(self.out, "\t.ident\t");
            push_string(&mut self.out, text);
            self.out.push(b'\n');
        }
        true
    }

    /// `seen` holds the names and groups of the sections so far. The assembler would join one that repeats them.
    pub(super) fn section_header(&mut self, id: SectionId, seen: &mut FxHashSet<(Vec<u8>, Option<GroupId>)>) {
        let image = self.image;
        let out = &mut self.out;
        let section = &image.sections[id];
        let spec = image.sections[id].spec;
        let name = match &section.name {
            SectionName::Plain(name) => name.to_vec(),
            &SectionName::PerSymbol(prefix, symbol) => {
                let symbol = &image.symbols[symbol];
                [prefix.as_bytes(), b".", image.name_prefix(symbol).as_bytes(), &symbol.name].concat()
            }
        };
        put!(*out, "\n\t.section\t");
        if name.split(|&byte| byte == b'-').all(is_identifier) {
            out.extend_from_slice(&name)
        } else {
            push_string(out, &name)
        }
        out.extend_from_slice(b",\"");
        let spec = if spec.linked_to.is_some() { spec.plus(SectionFlags::LINK_ORDER) } else { spec };
        out.extend(elf::SECTION_FLAG_LETTERS.iter().filter(|(flag, _)| spec.has(*flag)).map(|&(_, letter)| letter));
        out.extend(spec.group.map(|_| b'G'));
        // Not every assembler has names for these.
        let is_numbered =
            matches!(spec.ty, SectionType::Unwind | SectionType::LinkerOptions | SectionType::DependentLibraries);
        match elf::SECTION_TYPE_NAMES.iter().find(|row| row.0 == spec.ty && !is_numbered) {
            Some((_, name)) => put!(*out, "\",@{name}"),
            None => put!(*out, "\",@{:#x}", elf::section_type(spec.ty)),
        }
        if spec.has(SectionFlags::MERGE) {
            put!(*out, ",{}", spec.entry_size);
        }
        let group = spec.group.map(|group| image.groups[group]);
        let linked_to = spec.linked_to.filter(|&symbol| matches!(image.symbols[symbol].definition, Definition::At(..)));
        if spec.has(SectionFlags::LINK_ORDER) && linked_to.is_none() {
            put!(*out, ",0");
        }
        for symbol in linked_to.into_iter().chain(group.map(|group| group.signature)) {
            out.push(b',');
            out.extend_from_slice(self.names.get(symbol));
        }
        if group.is_some_and(|group| group.is_comdat) {
            put!(*out, ",comdat");
        }
        if !seen.insert((name, spec.group)) {
            put!(*out, ",unique,{}", id.as_u32());
        }
        out.push(b'\n');
        if section.align_log2 != 0 {
            put!(*out, "\t.p2align\t{}\n", section.align_log2);
        }
    }

    /// Defines a symbol at `distance` from here.
    pub(super) fn label(&mut self, id: SymbolId, distance: i64) {
        self.attributes(id);
        match distance {
            0 => self.around("", id, format_args!(":")),
            _ => self.around("\t.set\t", id, format_args!(", .{distance:+}")),
        }
    }

    /// Prints a symbol if it is in no section.
    pub(super) fn placeless_symbol(&mut self, id: SymbolId, used: bool) {
        let symbol = &self.image.symbols[id];
        match symbol.definition {
            Definition::Undefined if used || symbol.is_kept => self.attributes(id),
            Definition::Absolute(value) => {
                self.attributes(id);
                self.around("\t.set\t", id, format_args!(", {value}"));
            }
            Definition::Common { align_log2 } => {
                self.attributes(id);
                self.around("\t.comm\t", id, format_args!(",{},{}", symbol.size, 1_u64 << align_log2));
            }
            _ => {}
        }
    }

    fn attributes(&mut self, id: SymbolId) {
        let symbol = &self.image.symbols[id];
        let placed = matches!(symbol.definition, Definition::At(..) | Definition::Absolute(_));
        if placed && symbol.ty == SymbolType::Function && !symbol.name.is_empty() {
            self.out.push(b'\n');
        }
        let binding = match symbol.binding {
            Binding::Temporary if symbol.ty != SymbolType::IFunc => return,
            Binding::Global if placed || symbol.is_kept => Some("\t.globl\t"),
            Binding::Weak => Some("\t.weak\t"),
            _ => None,
        };
        let visibility = match symbol.visibility {
            Visibility::Internal => Some("\t.internal\t"),
            Visibility::Hidden => Some("\t.hidden\t"),
            Visibility::Protected => Some("\t.protected\t"),
            Visibility::Default => None,
        };
        let variant = symbol.has_variant_pcs.then_some("\t.variant_pcs\t");
        for directive in [binding, visibility, variant].into_iter().flatten() {
            self.around(directive, id, format_args!(""));
        }
        let kind = match symbol.ty {
            SymbolType::Function => Some("function"),
            _ if symbol.binding == Binding::Unique => Some("gnu_unique_object"),
            SymbolType::Object => Some("object"),
            SymbolType::ThreadLocal => Some("tls_object"),
            SymbolType::IFunc => Some("gnu_indirect_function"),
            SymbolType::Unknown => None,
        };
        if let Some(kind) = kind {
            self.around("\t.type\t", id, format_args!(",@{kind}"));
        }
        if placed && symbol.size != 0 {
            self.around("\t.size\t", id, format_args!(", {}", symbol.size));
        }
    }

    pub(super) fn cfi(&mut self, op: CfiOp) {
        let out = &mut self.out;
        match op {
            CfiOp::DefCfa { register, offset } => put!(*out, "\t.cfi_def_cfa {register}, {offset}\n"),
            CfiOp::DefCfaRegister(register) => put!(*out, "\t.cfi_def_cfa_register {register}\n"),
            CfiOp::DefCfaOffset(offset) => put!(*out, "\t.cfi_def_cfa_offset {offset}\n"),
            CfiOp::Offset { register, offset } => put!(*out, "\t.cfi_offset {register}, {offset}\n"),
            CfiOp::Register { register, holder } => put!(*out, "\t.cfi_register {register}, {holder}\n"),
            CfiOp::Restore(register) => put!(*out, "\t.cfi_restore {register}\n"),
            CfiOp::SameValue(register) => put!(*out, "\t.cfi_same_value {register}\n"),
            CfiOp::Undefined(register) => put!(*out, "\t.cfi_undefined {register}\n"),
            CfiOp::RememberState => put!(*out, "\t.cfi_remember_state\n"),
            CfiOp::RestoreState => put!(*out, "\t.cfi_restore_state\n"),
            CfiOp::NegateRaState => put!(*out, "\t.cfi_negate_ra_state\n"),
            CfiOp::Escape(byte) => put!(*out, "\t.cfi_escape {byte:#04x}\n"),
        }
    }
}
