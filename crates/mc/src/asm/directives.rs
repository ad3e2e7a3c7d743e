//! Directives about symbols.

use limpid_object::image::{Binding, SymbolType};
use limpid_object::{AsmRole, AsmSection, AsmSymbol};

use super::symbols::Symbol;
use super::{AsmError, Assembler, Cursor, quoted};
use crate::code::Padding;

impl Assembler<'_> {
    /// Applies `describe` to each symbol of a list.
    pub(super) fn describe_each(&mut self, cursor: &mut Cursor, describe: fn(&mut Symbol)) -> Result<(), AsmError> {
        self.each(cursor, |this, cursor| this.symbol(cursor).map(describe))
    }

    pub fn mark_variant_pcs(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        self.symbol(cursor).map(|symbol| symbol.has_variant_pcs = true)
    }

    fn symbol(&mut self, cursor: &mut Cursor) -> Result<&mut Symbol, AsmError> {
        let id = self.symbols.named(&cursor.name()?);
        Ok(self.symbols.get(id))
    }

    pub(super) fn set(&mut self, cursor: &mut Cursor, may_redefine: bool) -> Result<(), AsmError> {
        let name = cursor.name()?;
        cursor.expect(",")?;
        if *name == *b"." {
            return self.advance_to(cursor);
        }
        if !may_redefine && self.symbols.is_defined(&name) {
            return Err(format!("{} is already defined", quoted(&name)));
        }
        let value = self.expression(cursor)?;
        self.equate(&name, value)
    }

    pub(super) fn symbol_type(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let symbol = self.symbol(cursor)?;
        cursor.take_while(|byte| b",@%# \t".contains(&byte));
        let ty = match &*cursor.name()? {
            b"function" | b"STT_FUNC" => SymbolType::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolType::Object,
            b"gnu_unique_object" => {
                symbol.binding = Some(Binding::Unique);
                SymbolType::Object
            }
            b"tls_object" | b"STT_TLS" => SymbolType::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolType::IFunc,
            b"notype" | b"STT_NOTYPE" => return Ok(()),
            other => return Err(format!("unknown symbol type {}", quoted(other))),
        };
        symbol.ty = symbol.ty.max(Some(ty));
        Ok(())
    }

    pub(super) fn symbol_size(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let id = self.symbols.named(&cursor.name()?);
        cursor.expect(",")?;
        let value = self.expression(cursor)?;
        // Among a function's code, where jumps may yet grow, the size is that of the text on its own.
        let places = value.symbol.zip(value.origin).and_then(|(to, from)| self.trial_distance(from, to));
        let size = value.constant().or(places.map(|distance| distance.wrapping_add(value.number)));
        self.symbols.get(id).size = size.map(|size| size as u64);
        // A statement may give its own function's size, which is set anyway.
        if size.is_some() || self.is_inline { Ok(()) } else { Err("the size is not a constant".into()) }
    }

    /// Zeroed storage: the linker's to allocate if it is shared, and otherwise in `.bss`.
    pub(super) fn common(&mut self, cursor: &mut Cursor, is_shared: bool) -> Result<(), AsmError> {
        let name = cursor.name()?;
        cursor.expect(",")?;
        let size = u64::try_from(self.constant(cursor)?).map_err(|_| "the size is negative")?;
        // Like GNU as, and unlike LLVM, which does not align it at all.
        let natural = 1 << size.clamp(1, 16).ilog2();
        let align = self.optional(cursor)?.unwrap_or(natural).max(1);
        let id = self.symbols.named(&name);
        let symbol = self.symbols.get(id);
        symbol.ty = symbol.ty.max(Some(SymbolType::Object));
        if is_shared && symbol.binding != Some(Binding::Local) {
            let align_log2 = (align as u64).is_power_of_two().then(|| align.ilog2() as u8);
            symbol.role = AsmRole::Common { align_log2: align_log2.ok_or("the alignment is not a power of two")? };
            symbol.size = symbol.size.max(Some(size));
            symbol.export();
            return Ok(());
        }
        symbol.size = Some(size);
        let zeros = self.sections.number(AsmSection::named(".bss"), None)?;
        self.in_section(zeros, |this| {
            this.align_to(align, false, u32::MAX, Padding::Byte(0))?;
            this.define_label(&name)?;
            this.reserve(size as i64).map(|bytes| bytes.fill(0))
        })
    }

    /// `.symver name, other@VERSION`. What it does depends on whether the module defines `name`, which only the object
    /// writer knows.
    pub(super) fn version(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let original = cursor.name()?;
        cursor.expect(",")?;
        let versioned = match cursor.peek() {
            Some(b'"') => cursor.name()?,
            _ => cursor.take_while(|byte| byte != b',' && byte > b' ').into(),
        };
        if !versioned.contains(&b'@') {
            return Err("the new name has no `@`".into());
        }
        let replaces = cursor.eat(",");
        if replaces && !cursor.eat_word("remove") {
            return Err(cursor.expected("`remove`"));
        }
        self.relate(&versioned, AsmRole::Version { replaces }, &original);
        Ok(())
    }

    /// `.weakref alias, target`
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let alias = cursor.name()?;
        cursor.expect(",")?;
        self.relate(&alias, AsmRole::WeakReference, &cursor.name()?);
        Ok(())
    }

    fn relate(&mut self, name: &[u8], role: AsmRole, other: &[u8]) {
        let code = &mut self.main.code;
        let value = Some((code.external(other), 0));
        let symbol = AsmSymbol { value, role, ..AsmSymbol::new(code.add_name(name)) };
        code.symbols.push(symbol);
    }
}
