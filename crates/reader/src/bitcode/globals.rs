//! The records that declare variables, functions, aliases, ifuncs and comdats.
//!
//! They come before the constants that they name, so each such constant is held as its number in the file until
//! [`Globals::link`].

use super::fault::{OrMalformed, Result, ensure, unknown};
use super::fields::{Fields, alignment};
use super::format::LINKAGES;
use super::tables::{Tables, Typed};
use limpid_ir::{
    CallingConv, Comdat, ComdatId, ComdatKind, Const, Constant, DllStorage, FunctionDecl, Global, GlobalKind, Linkage,
    Module, Span, TlsModel, TypeKind, UnnamedAddr, Variable, Visibility,
};

#[derive(Default)]
pub struct Globals {
    /// The string table, in the module's text.
    pub strings: Span,
    pub sections: Vec<Span>,
    pub collectors: Vec<Span>,
}

fn linkage(code: u64) -> Result<Linkage> {
    LINKAGES.iter().find(|row| row.0 == code).map_or_else(|| unknown("linkage", code), |row| Ok(row.1))
}

fn visibility(code: u64) -> Result<Visibility> {
    Visibility::from_code(code).or_malformed("no such visibility")
}

fn dll_storage(code: u64) -> Result<DllStorage> {
    DllStorage::from_code(code).or_malformed("no such storage class")
}

fn unnamed_addr(code: u64) -> Result<UnnamedAddr> {
    UnnamedAddr::from_code(code).or_malformed("no such kind of unnamed address")
}

fn tls(code: u64) -> Result<Option<TlsModel>> {
    (code != 0).then(|| TlsModel::from_code(code).or_malformed("no such thread-local model")).transpose()
}

fn numbered(number: u64) -> Const {
    Const(number.min((u32::MAX - 1).into()) as u32)
}

/// Decodes one more than a value's number, or zero for none.
fn optional(number: u64) -> Option<Const> {
    number.checked_sub(1).map(numbered)
}

fn listed(list: &[Span], number: u64) -> Result<Span> {
    let Some(index) = number.checked_sub(1) else { return Ok(Span::EMPTY) };
    list.get(index as usize).copied().or_malformed("no such section or collector")
}

fn comdat(module: &Module, number: u64) -> Result<Option<ComdatId>> {
    ensure(number <= module.comdats.len() as u64, "no such comdat")?;
    Ok(number.checked_sub(1).map(|index| ComdatId(index as u32)))
}

fn add(module: &mut Module, global: Global, address_space: u64) -> Result<Typed> {
    let ty = module.types.pointer(address_space.min(u32::MAX.into()) as u32)?;
    let id = module.add_global(global, ty);
    Ok(Typed { value: module[id].address.into(), ty })
}

impl Globals {
    fn name(&self, fields: &mut Fields) -> Result<Span> {
        let (start, len) = (fields.or_zero(), fields.or_zero());
        if len == 0 {
            return Ok(Span::EMPTY);
        }
        let fits = start.saturating_add(len) <= self.strings.len.into();
        ensure(fits, "a name is outside the string table, so the file may have been cut short")?;
        Ok(Span { start: self.strings.start + start as u32, len: len as u32 })
    }

    pub fn comdat(&self, module: &mut Module, mut fields: Fields) -> Result<()> {
        let name = self.name(&mut fields)?;
        let kind = ComdatKind::from_code(fields.next()?).or_malformed("no such kind of comdat")?;
        module.comdats.push(Comdat { name, kind });
        Ok(())
    }

    pub fn variable(&self, module: &mut Module, tables: &Tables, mut fields: Fields) -> Result<Typed> {
        let name = self.name(&mut fields)?;
        let [ty, bits, initializer, linkage_code, align, section] = fields.array()?;
        let ty = tables.ty(ty)?;
        let holds_data = !matches!(
            module.types.kind(ty),
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function(_)
        );
        ensure(bits & 2 != 0 && holds_data, "a variable has a type that no variable can have")?;
        let mut variable =
            Variable { initializer: optional(initializer), is_constant: bits & 1 != 0, ..Variable::default() };
        let mut global = Global::new(name, ty, GlobalKind::Alias(Const(0)));
        global.linkage = linkage(linkage_code)?;
        global.align = alignment(align)?;
        global.section = listed(&self.sections, section)?;
        global.visibility = visibility(fields.or_zero())?;
        global.tls = tls(fields.or_zero())?;
        global.unnamed_addr = unnamed_addr(fields.or_zero())?;
        variable.externally_initialized = fields.or_zero() != 0;
        global.dll_storage = dll_storage(fields.or_zero())?;
        global.comdat = comdat(module, fields.or_zero())?;
        variable.attrs = module.attributes.list(tables.attribute_list(fields.or_zero())?).function_id();
        global.dso_local = fields.or_zero() != 0;
        global.partition = self.name(&mut fields)?;
        variable.sanitizer_bits = fields.or_zero() as u8 & 0xf;
        let code_model = fields.or_zero();
        ensure(code_model <= 5, "no such code model")?;
        variable.code_model = code_model as u8;
        global.kind = GlobalKind::Variable(variable);
        add(module, global, bits >> 2)
    }

    pub fn function(&self, module: &mut Module, tables: &Tables, mut fields: Fields) -> Result<Typed> {
        let name = self.name(&mut fields)?;
        let [ty, convention, is_declaration, linkage_code, attrs, align, section, visibility_code] = fields.array()?;
        let [collector, unnamed, prologue, storage, group, prefix, personality, dso_local] = fields.array()?;
        let ty = tables.ty(ty)?;
        ensure(module.types.as_function(ty).is_some(), "a function has no function type")?;
        ensure(convention < 1024, "no such calling convention")?;
        let function = FunctionDecl {
            has_body: is_declaration == 0,
            calling_conv: CallingConv(convention as u16),
            attrs: tables.attribute_list(attrs)?,
            personality: optional(personality),
            prefix: optional(prefix),
            prologue: optional(prologue),
            gc: listed(&self.collectors, collector)?,
            ..FunctionDecl::default()
        };
        let mut global = Global::new(name, ty, GlobalKind::Function(function));
        global.linkage = linkage(linkage_code)?;
        global.section = listed(&self.sections, section)?;
        global.visibility = visibility(visibility_code)?;
        global.unnamed_addr = unnamed_addr(unnamed)?;
        global.dll_storage = dll_storage(storage)?;
        global.comdat = comdat(module, group)?;
        global.dso_local = dso_local != 0;
        let address_space = fields.or_zero();
        global.partition = self.name(&mut fields)?;
        // LLVM 23 adds an alignment that is preferred but not needed.
        global.align = alignment(align)?.max(alignment(fields.or_zero())?);
        add(module, global, address_space)
    }

    pub fn alias(&self, module: &mut Module, tables: &Tables, mut fields: Fields, is_ifunc: bool) -> Result<Typed> {
        let name = self.name(&mut fields)?;
        let [ty, address_space, target, linkage_code] = fields.array()?;
        let kind = if is_ifunc { GlobalKind::IFunc(numbered(target)) } else { GlobalKind::Alias(numbered(target)) };
        let mut global = Global::new(name, tables.ty(ty)?, kind);
        global.linkage = linkage(linkage_code)?;
        global.visibility = visibility(fields.or_zero())?;
        if !is_ifunc {
            global.dll_storage = dll_storage(fields.or_zero())?;
            global.tls = tls(fields.or_zero())?;
            global.unnamed_addr = unnamed_addr(fields.or_zero())?;
        }
        global.dso_local = fields.or_zero() != 0;
        global.partition = self.name(&mut fields)?;
        add(module, global, address_space)
    }

    /// Replaces each number that a global holds with the constant that has it.
    pub fn link(module: &mut Module, values: &[Typed]) -> Result<()> {
        let Module { globals, constants, types, .. } = module;
        let link = |constant: &mut Const| {
            let target = values.get(constant.0 as usize).or_malformed("a global names no constant")?;
            *constant = target.value.to_const();
            ensure(!matches!(constants.get(*constant), Constant::InlineAsm(_)), "a global names inline assembly")?;
            Ok::<_, crate::Error>(target.ty)
        };
        for global in globals.values_mut() {
            match &mut global.kind {
                GlobalKind::Function(function) => {
                    for constant in [&mut function.personality, &mut function.prefix, &mut function.prologue] {
                        constant.as_mut().map(link).transpose()?;
                    }
                }
                GlobalKind::Variable(Variable { initializer: Some(initializer), .. }) => {
                    ensure(link(initializer)? == global.value_type, "an initializer is not of its variable's type")?;
                }
                GlobalKind::Variable(_) => {}
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                    ensure(types.is_pointer(link(target)?), "an alias or ifunc names no pointer")?;
                }
            }
        }
        Ok(())
    }
}
