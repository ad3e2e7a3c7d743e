//! Directives about symbols, and those that change nothing in an object of ours.

use limpid_object::{AsmBinding, AsmSection, AsmSymbolKind, AsmVisibility};

use super::symbols::Symbol;
use super::{Assembler, Cursor, Fault, quoted};
use crate::code::Padding;

impl Assembler<'_> {
    /// Carries out a directive about symbols. False if `name` is none.
    pub(super) fn symbol_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault> {
        let describe: fn(&mut Symbol) = match name {
            b".globl" | b".global" => |symbol| {
                symbol.binding = symbol.binding.filter(|&had| had == AsmBinding::Weak).or(Some(AsmBinding::Global));
            },
            b".weak" => |symbol| symbol.binding = Some(AsmBinding::Weak),
            b".local" => |symbol| symbol.binding = Some(AsmBinding::Local),
            b".hidden" => |symbol| symbol.visibility = Some(AsmVisibility::Hidden),
            b".protected" => |symbol| symbol.visibility = Some(AsmVisibility::Protected),
            b".internal" => |symbol| symbol.visibility = Some(AsmVisibility::Internal),
            b".variant_pcs" => |symbol| symbol.has_variant_pcs = true,
            _ => return self.other_directive(name, cursor),
        };
        self.each(cursor, |this, cursor| this.symbol(cursor).map(describe))?;
        Ok(true)
    }

    fn symbol(&mut self, cursor: &mut Cursor) -> Result<&mut Symbol, Fault> {
        let id = self.symbols.named(&cursor.name()?);
        Ok(self.symbols.get(id))
    }

    fn other_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, Fault> {
        match name {
            b".set" | b".equ" | b".equiv" | b".eqv" => {
                let name = cursor.name()?;
                cursor.expect(",")?;
                let value = self.expression(cursor)?;
                self.equate(&name, value)?;
            }
            b".type" => {
                let symbol = self.symbol(cursor)?;
                cursor.take_while(|byte| b",@%# \t".contains(&byte));
                symbol.kind = match &*cursor.name()? {
                    b"function" | b"STT_FUNC" => Some(AsmSymbolKind::Function),
                    b"object" | b"STT_OBJECT" | b"gnu_unique_object" => Some(AsmSymbolKind::Object),
                    b"tls_object" | b"STT_TLS" => Some(AsmSymbolKind::ThreadLocal),
                    b"gnu_indirect_function" | b"STT_GNU_IFUNC" => Some(AsmSymbolKind::Indirect),
                    b"notype" | b"STT_NOTYPE" => None,
                    other => return Err(format!("unknown symbol type {}", quoted(other))),
                };
            }
            b".size" => {
                let id = self.symbols.named(&cursor.name()?);
                cursor.expect(",")?;
                self.symbols.get(id).size = self.expression(cursor)?.constant().map(|size| size as u64);
            }
            b".comm" | b".lcomm" => self.common(cursor, name == b".comm")?,
            b".symver" => self.version(cursor)?,
            b".err" | b".error" | b".abort" => return Err("the text reports an error".into()),
            b".file" | b".loc" | b".ident" | b".extern" | b".addrsig" | b".addrsig_sym" | b".warning" | b".print"
            | b".func" | b".endfunc" | b".noaltmacro" | b".arch" | b".cfi_sections" => drop(cursor.take_rest()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Zeroed storage. A weak definition merges with others as a common symbol would.
    fn common(&mut self, cursor: &mut Cursor, shared: bool) -> Result<(), Fault> {
        let name = cursor.name()?;
        cursor.expect(",")?;
        let (size, align) = (self.constant(cursor)?, self.optional(cursor)?.unwrap_or(16));
        let id = self.symbols.named(&name);
        let symbol = self.symbols.get(id);
        (symbol.kind, symbol.size) = (Some(AsmSymbolKind::Object), Some(size as u64));
        if shared && symbol.binding != Some(AsmBinding::Local) {
            symbol.binding = Some(AsmBinding::Weak);
        }
        self.in_section(AsmSection { name: b".bss".into(), ..AsmSection::default() }, |this| {
            this.align_to(align, false, u32::MAX, Padding::Byte(0))?;
            this.define_label(&name)?;
            this.reserve(size).map(|bytes| bytes.fill(0))
        })
    }

    /// `.symver name, name@VERSION` for a symbol defined here is a global alias. One that is only used would have to be
    /// renamed in every function of the module.
    fn version(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let id = self.symbols.named(&cursor.name()?);
        cursor.expect(",")?;
        let versioned = cursor.take_while(|byte| byte != b',' && byte > b' ');
        cursor.take_rest();
        let value = self.symbols.value(id);
        let alias = self.symbols.named(versioned);
        self.symbols.get(alias).binding = Some(AsmBinding::Global);
        self.equate(versioned, value)
    }

    /// Runs `emit` in another section.
    pub(super) fn in_section(
        &mut self,
        header: AsmSection,
        emit: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (number, current) = (self.sections.number(header), self.sections.current);
        self.sections.current = number;
        let result = emit(self);
        self.sections.current = current;
        result
    }
}
