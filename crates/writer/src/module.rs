//! The whole file.
//!
//! A function numbers its values and metadata on from the module's, so a survey finds those first. Types, attributes
//! and kinds of attachment are numbered as records name them, and their tables are put in front at the end.

use crate::abbreviations::{self, BodyFormats};
use crate::attributes::AttributeTable;
use crate::body::{self, BodyWriter};
use crate::constants::{ConstantTable, Refusal, Slot};
use crate::globals;
use crate::metadata::MetadataTable;
use crate::numbering::Numbering;
use crate::stream::{Bits, Block, BlockFormat};
use crate::types::TypeTable;
use limpid_ir::{Constants, Function, GlobalId, Invalid, Md, Module, Scope};
use limpid_reader::format::{MAGIC, TOP_ID_WIDTH, block_id, metadata_code, module_code, small_code};
use rustc_hash::FxHashMap;

const PRODUCER: &str = concat!("limpid", env!("CARGO_PKG_VERSION"));
/// Operands are relative, and names are in the string table.
const MODULE_VERSION: u64 = 2;

/// The numbers of all that a record can name.
pub struct Tables<'a> {
    pub module: &'a Module,
    pub types: TypeTable<'a>,
    pub attributes: AttributeTable<'a>,
    pub constants: ConstantTable<'a>,
    pub metadata: MetadataTable<'a>,
    pub bundle_tags: Numbering<&'a [u8]>,
    attachment_kinds: Numbering<u32>,
    /// For a function, the others that take the address of one of its blocks. A lazy reader loads them with it.
    pub block_address_users: FxHashMap<GlobalId, Vec<GlobalId>>,
    pub layout_names_alloca_space: bool,
}

impl<'a> Tables<'a> {
    fn new(module: &'a Module, globals: &[GlobalId]) -> Self {
        Tables {
            module,
            types: TypeTable::new(&module.types),
            attributes: AttributeTable::new(&module.attributes),
            constants: ConstantTable::new(module, globals),
            metadata: MetadataTable::new(module),
            bundle_tags: Numbering::default(),
            attachment_kinds: Numbering::default(),
            block_address_users: FxHashMap::default(),
            layout_names_alloca_space: module.text(module.data_layout).contains(&b'A'),
        }
    }

    #[inline]
    pub fn add_metadata(&mut self, root: Md) -> Result<(), Refusal> {
        self.metadata.add(root, &mut self.constants)
    }

    pub fn attachment(&mut self, kind: u32, node: Md) -> [u64; 2] {
        [self.attachment_kinds.number(kind).into(), self.metadata.number(node)]
    }

    fn survey_global(&mut self, id: GlobalId) -> Result<(), Refusal> {
        let module = self.module;
        for constant in globals::constants_of(&module[id]) {
            self.constants.add(Constants::of_module(module), constant)?;
        }
        module.attachments_of(id).try_for_each(|attachment| {
            self.attachment_kinds.number(attachment.kind);
            self.add_metadata(attachment.node)
        })
    }

    fn refusal(&self, user: GlobalId, refusal: &Refusal) -> Invalid {
        Invalid::new(format!("@{}: {}", self.module.name(user).escape_ascii(), refusal.explain(self.module)))
    }

    fn survey(&mut self, globals: &[GlobalId], bodies: &[&'a Function]) -> Result<(), Invalid> {
        let module = self.module;
        for &node in module.metadata.named.iter().flat_map(|named| &named.nodes) {
            self.add_metadata(node).map_err(|refusal| refusal.explain(module))?;
        }
        for &id in globals {
            self.survey_global(id).map_err(|refusal| self.refusal(id, &refusal))?;
        }
        for &function in bodies {
            body::survey(Scope::new(module, function), self).map_err(|refusal| self.refusal(function.id, &refusal))?;
        }
        Ok(())
    }

    fn write_metadata(&mut self, globals: &[GlobalId], outer: &mut Block, format: &BlockFormat) {
        let mut block = outer.enter(format);
        self.metadata.write(&self.constants, &mut self.types, &mut block);
        let mut record = Vec::new();
        for (number, &id) in (0..).zip(globals) {
            record.clear();
            record.push(number);
            record.extend(self.module.attachments_of(id).flat_map(|each| self.attachment(each.kind, each.node)));
            if record.len() > 1 {
                block.record(metadata_code::GLOBAL_ATTACHMENT, &record);
            }
        }
        block.end();
    }

    /// The names of the kinds of attachment, of bundles and of synchronization scopes.
    fn write_names(&self, outer: &mut Block) {
        let format = BlockFormat::plain(block_id::METADATA_KINDS);
        let mut block = outer.enter(&format);
        for (number, &kind) in (0..).zip(&self.attachment_kinds.order) {
            block.text(small_code::METADATA_KIND, &[number], self.module.metadata.kind_name(kind));
        }
        block.end();

        let format = BlockFormat::plain(block_id::BUNDLE_TAGS);
        let mut block = outer.enter(&format);
        self.bundle_tags.order.iter().for_each(|tag| block.text(small_code::BUNDLE_TAG, &[], tag));
        block.end();

        let format = BlockFormat::plain(block_id::SYNC_SCOPES);
        let mut block = outer.enter(&format);
        self.module.sync_scopes.iter().for_each(|name| block.text(small_code::SYNC_SCOPE, &[], name));
        block.end();
    }

    /// Writes the module's records and blocks from its triple on, and gives the string table.
    fn write_contents(
        &mut self,
        globals: &[GlobalId],
        constants: &[Slot],
        formats: &BodyFormats,
        block: &mut Block,
    ) -> Vec<u8> {
        let module = self.module;
        let target = [
            (module_code::TRIPLE, module.text(module.triple)),
            (module_code::DATA_LAYOUT, module.text(module.data_layout)),
            (module_code::ASM, &module.asm),
        ];
        for (code, text) in target.into_iter().filter(|(_, text)| !text.is_empty()) {
            block.text(code, &[], text);
        }
        block.text(module_code::SOURCE_FILENAME, &[], module.text(module.source_filename));
        let strings = globals::write(globals, self, block);
        self.constants.write(constants, &mut self.types, block, &formats.constants);
        self.write_metadata(globals, block, &formats.metadata);
        strings
    }
}

/// `globals` and `bodies` are in the file's order.
pub fn write<'a>(module: &'a Module, globals: &[GlobalId], bodies: &[&'a Function]) -> Result<Vec<u8>, Invalid> {
    let mut tables = Tables::new(module, globals);
    tables.survey(globals, bodies)?;
    let formats = BodyFormats::new(tables.types.count());
    let constants = tables.constants.close_module_block(&mut tables.types);

    let module_format = BlockFormat::plain(block_id::MODULE);
    let mut contents = Bits::default();
    let mut block = contents.resume(&module_format);
    let strings = tables.write_contents(globals, &constants, &formats, &mut block);
    let mut writer = BodyWriter::new(&formats);
    for &function in bodies {
        let written = writer.write(Scope::new(module, function), &mut tables, &mut block);
        written.map_err(|refusal| tables.refusal(function.id, &refusal))?;
    }
    let groups = tables.attributes.group_records(&mut tables.types)?;

    let mut file = Bits::default();
    file.aligned_bytes(MAGIC);
    identification(&mut file);
    let mut block = file.enter(TOP_ID_WIDTH, &module_format);
    block.record(module_code::VERSION, &[MODULE_VERSION]);
    block.share(&formats.all());
    tables.types.write(&mut block);
    tables.attributes.write(&groups, &mut block);
    tables.write_names(&mut block);
    block.append(contents);
    block.end();

    let format = abbreviations::string_table();
    let mut block = file.enter(TOP_ID_WIDTH, &format);
    block.blob(small_code::STRING_TABLE, &[], &strings);
    block.end();
    Ok(file.into_bytes())
}

fn identification(file: &mut Bits) {
    let format = BlockFormat::plain(block_id::IDENTIFICATION);
    let mut block = file.enter(TOP_ID_WIDTH, &format);
    block.text(small_code::PRODUCER, &[], PRODUCER.as_bytes());
    block.record(small_code::EPOCH, &[0]);
    block.end();
}
