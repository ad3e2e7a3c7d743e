//! The records that declare comdats, variables, functions, aliases and ifuncs, and the string table with their names.

use crate::fields::alignment;
use crate::module::Tables;
use crate::numbering::Numbering;
use crate::stream::Block;
use limpid_ir::{ComdatId, Const, FunctionDecl, Global, GlobalId, GlobalKind, Module, Span, Variable};
use limpid_reader::format::{LINKAGES, module_code as code};

/// Variables, functions, aliases and then ifuncs. A global's index here is its number as a value.
pub fn in_file_order(module: &Module, keeps: &dyn Fn(GlobalId) -> bool) -> Vec<GlobalId> {
    let mut globals: Vec<GlobalId> = module.globals.keys().filter(|&id| keeps(id)).collect();
    globals.sort_by_key(|&id| match module[id].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Function(_) => 1,
        GlobalKind::Alias(_) => 2,
        GlobalKind::IFunc(_) => 3,
    });
    globals
}

/// The constants that a global's record names.
pub fn constants_of(global: &Global) -> impl Iterator<Item = Const> + use<> {
    let constants = match global.kind {
        GlobalKind::Function(ref function) => [function.prologue, function.prefix, function.personality],
        GlobalKind::Variable(ref variable) => [variable.initializer, None, None],
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
    };
    constants.into_iter().flatten()
}

/// Writes the records, and gives the string table.
pub fn write(globals: &[GlobalId], tables: &mut Tables, block: &mut Block) -> Vec<u8> {
    let module = tables.module;
    let mut writer = GlobalWriter {
        tables,
        block,
        strings: Vec::with_capacity(globals.iter().map(|&id| module.name(id).len()).sum()),
        sections: Numbering::default(),
        collectors: Numbering::default(),
        comdats: Numbering::default(),
    };
    globals.iter().for_each(|&id| writer.global(&module[id]));
    writer.strings
}

/// A section, collector or comdat gets its record just before that of its first user.
struct GlobalWriter<'w, 'a, 'b> {
    tables: &'w mut Tables<'a>,
    block: &'w mut Block<'b>,
    strings: Vec<u8>,
    sections: Numbering<&'a [u8]>,
    collectors: Numbering<&'a [u8]>,
    comdats: Numbering<ComdatId>,
}

/// One more than the number of a section's or collector's name, or zero for none.
fn listed<'a>(names: &mut Numbering<&'a [u8]>, name: &'a [u8], code: u32, block: &mut Block) -> u64 {
    if name.is_empty() {
        return 0;
    }
    let count = names.order.len() as u32;
    let number = names.number(name);
    if number == count {
        block.text(code, &[], name);
    }
    u64::from(number) + 1
}

/// The fields that several kinds of global have, encoded.
struct Common {
    name: [u64; 2],
    value_type: u64,
    address_space: u64,
    linkage: u64,
    align: u64,
    section: u64,
    comdat: u64,
    tls: u64,
    partition: [u64; 2],
}

impl GlobalWriter<'_, '_, '_> {
    /// An offset in the string table, and a length.
    fn name(&mut self, name: Span) -> [u64; 2] {
        let added = Span::push(&mut self.strings, self.tables.module.text(name));
        if name.is_empty() { [0, 0] } else { [added.start.into(), added.len.into()] }
    }

    fn comdat(&mut self, global: &Global, global_name: [u64; 2]) -> u64 {
        let (module, Some(id)) = (self.tables.module, global.comdat) else { return 0 };
        let count = self.comdats.order.len() as u32;
        let number = self.comdats.number(id);
        if number == count {
            let comdat = &module.comdats[id];
            let is_namesake = module.text(comdat.name) == module.text(global.name);
            let [offset, length] = if is_namesake { global_name } else { self.name(comdat.name) };
            self.block.record(code::COMDAT, &[offset, length, comdat.kind as u64 + 1]);
        }
        u64::from(number) + 1
    }

    fn optional(&self, constant: Option<Const>) -> u64 {
        constant.map_or(0, |constant| u64::from(self.tables.constants.number_of(constant)) + 1)
    }

    fn global(&mut self, global: &Global) {
        let module = self.tables.module;
        let name = self.name(global.name);
        let common = Common {
            name,
            value_type: self.tables.types.number(global.value_type),
            address_space: module.types.address_space(module.constants.ty(global.address)).unwrap_or(0).into(),
            linkage: LINKAGES.iter().find(|row| row.1 == global.linkage).expect("every linkage is listed").0,
            align: global.align.map_or(0, alignment),
            section: listed(&mut self.sections, module.text(global.section), code::SECTION, self.block),
            comdat: self.comdat(global, name),
            tls: global.tls.map_or(0, |model| model as u64 + 1),
            partition: self.name(global.partition),
        };
        match global.kind {
            GlobalKind::Variable(ref variable) => self.variable(global, variable, &common),
            GlobalKind::Function(ref function) => self.function(global, function, &common),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => self.alias(global, target, &common),
        }
    }

    /// Leaves out the zeros at the end of a record, as far as readers allow.
    fn trimmed(&mut self, code: u32, record: &[u64], shortest: usize) {
        let used = record.iter().rposition(|&field| field != 0).map_or(0, |last| last + 1);
        self.block.record(code, &record[..used.max(shortest)]);
    }

    fn variable(&mut self, global: &Global, variable: &Variable, common: &Common) {
        const HAS_VALUE_TYPE: u64 = 2;
        let record = [
            common.name[0],
            common.name[1],
            common.value_type,
            common.address_space << 2 | HAS_VALUE_TYPE | u64::from(variable.is_constant),
            self.optional(variable.initializer),
            common.linkage,
            common.align,
            common.section,
            global.visibility as u64,
            common.tls,
            global.unnamed_addr as u64,
            variable.externally_initialized.into(),
            global.dll_storage as u64,
            common.comdat,
            self.tables.attributes.of_variable(variable.attrs),
            global.dso_local.into(),
            common.partition[0],
            common.partition[1],
            variable.sanitizer_bits.into(),
            variable.code_model.into(),
        ];
        self.trimmed(code::VARIABLE, &record, 8);
    }

    fn function(&mut self, global: &Global, function: &FunctionDecl, common: &Common) {
        let collector = self.tables.module.text(function.gc);
        let record = [
            common.name[0],
            common.name[1],
            common.value_type,
            function.calling_conv.0.into(),
            (!function.has_body).into(),
            common.linkage,
            self.tables.attributes.list(function.attrs),
            common.align,
            common.section,
            global.visibility as u64,
            listed(&mut self.collectors, collector, code::COLLECTOR, self.block),
            global.unnamed_addr as u64,
            self.optional(function.prologue),
            global.dll_storage as u64,
            common.comdat,
            self.optional(function.prefix),
            self.optional(function.personality),
            global.dso_local.into(),
            common.address_space,
            common.partition[0],
            common.partition[1],
        ];
        self.trimmed(code::FUNCTION, &record, 19);
    }

    fn alias(&mut self, global: &Global, target: Const, common: &Common) {
        let is_alias = matches!(global.kind, GlobalKind::Alias(_));
        let target = self.tables.constants.number_of(target).into();
        let mut record = common.name.to_vec();
        record.extend([common.value_type, common.address_space, target, common.linkage, global.visibility as u64]);
        if is_alias {
            record.extend([global.dll_storage as u64, common.tls, global.unnamed_addr as u64]);
        }
        record.push(global.dso_local.into());
        record.extend(common.partition);
        self.block.record(if is_alias { code::ALIAS } else { code::IFUNC }, &record);
    }
}
