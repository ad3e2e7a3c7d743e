//! The module block: reads each table in turn, and steps over the bodies.

use super::body::FileBodies;
use super::constants::{ConstantReader, Pools};
use super::cursor::Cursor;
use super::fault::{OrMalformed, Result, ensure, unknown};
use super::fields::Fields;
use super::format::{function_code, module_code};
use super::globals::Globals;
use super::metadata::MetadataReader;
use super::stream::{Block, BlockInfo, Entry, Header, Record};
use super::tables::{BodyPlace, MetadataIds, Tables, Typed};
use super::{File, attributes, block_id, types};
use crate::Parsed;
use limpid_ir::{AttrListId, ConstPool, GlobalId, Module, Text};

/// Kinds of attachment are numbered densely, and a real module has under a hundred.
const MAX_METADATA_KINDS: u64 = 1 << 16;

struct ModuleReader<'a> {
    bytes: &'a [u8],
    module: Module,
    tables: Tables,
    info: BlockInfo,
    values: Vec<Typed>,
    globals: Globals,
    constants: ConstantReader,
    record: Record<'a>,
    /// These come before the types that they may name.
    attribute_blocks: Vec<Header>,
    metadata_blocks: Vec<Header>,
    function_blocks: Vec<Header>,
}

pub fn read<'a>(file: &File<'a>, lasting: &'static [u8]) -> Result<Parsed<'a>> {
    let header = file.module.unwrap_or_default();
    let mut module = Module::default();
    module.text = Text::over(lasting);
    module.metadata.text = Text::over(lasting);
    let strings = module.add_text(file.strings);
    let mut reader = ModuleReader {
        bytes: file.bytes,
        module,
        tables: Tables { attribute_lists: vec![AttrListId::default()], ..Tables::default() },
        info: BlockInfo::default(),
        values: Vec::new(),
        globals: Globals { strings, ..Globals::default() },
        constants: ConstantReader::default(),
        record: Record::default(),
        attribute_blocks: Vec::new(),
        metadata_blocks: Vec::new(),
        function_blocks: Vec::new(),
    };
    let no_info = BlockInfo::default();
    let (mut block, mut cursor) = (Block::new(header, &no_info), Cursor::new(file.bytes, header.start));
    loop {
        match block.next(&mut cursor, &mut reader.record)? {
            Entry::End => break,
            Entry::Record(code) => reader.read_record(code)?,
            Entry::Block(inner) => {
                reader.read_block(inner)?;
                cursor.seek(inner.end);
            }
        }
    }
    Globals::link(&mut reader.module, &reader.values)?;
    reader.read_metadata_and_find_bodies()?;
    let ModuleReader { bytes, mut module, tables, info, values, constants, .. } = reader;
    constants.check_block_addresses(&tables)?;
    let upgrades = crate::upgrade::module(&mut module)?;
    module.finish();
    let extents = constants.into_extents();
    let producer = file.producer.clone();
    Ok(Parsed { module, bodies: Box::new(FileBodies { bytes, tables, info, values, extents, upgrades, producer }) })
}

impl ModuleReader<'_> {
    fn read_record(&mut self, code: u32) -> Result<()> {
        let Self { module, tables, values, globals, record, .. } = self;
        let mut fields = Fields(record.operands());
        match code {
            module_code::VERSION => match fields.next()? {
                ..2 => return Err(super::too_old()),
                2 => {}
                version => return unknown("module version", version),
            },
            module_code::TRIPLE => module.triple = module.add_text(&record.bytes(0)),
            module_code::DATA_LAYOUT => module.data_layout = module.add_text(&record.bytes(0)),
            module_code::ASM => {
                module.asm.extend(record.bytes(0));
                if module.asm.last().is_some_and(|&last| last != b'\n') {
                    module.asm.push(b'\n');
                }
            }
            module_code::SECTION => globals.sections.push(module.add_text(&record.bytes(0))),
            module_code::VARIABLE => values.push(globals.variable(module, tables, fields)?),
            module_code::FUNCTION => values.push(globals.function(module, tables, fields)?),
            module_code::COLLECTOR => globals.collectors.push(module.add_text(&record.bytes(0))),
            module_code::COMDAT => globals.comdat(module, fields)?,
            module_code::ALIAS | module_code::IFUNC => {
                values.push(globals.alias(module, tables, fields, code == module_code::IFUNC)?)
            }
            module_code::SOURCE_FILENAME => module.source_filename = module.add_text(&record.bytes(0)),
            // Libraries, the offset of an index, hashes, and the subtarget that module-level assembly is for.
            6 | 13 | 17 | 19 | 20 => {}
            _ => return unknown("module record", code.into()),
        }
        Ok(())
    }

    fn read_block(&mut self, header: Header) -> Result<()> {
        let Self { module, tables, record, .. } = self;
        let cursor = &mut Cursor::new(self.bytes, header.start);
        let mut block = Block::new(header, &self.info);
        match header.id {
            block_id::FUNCTION => self.function_blocks.push(header),
            block_id::METADATA => self.metadata_blocks.push(header),
            block_id::INFO => self.info = BlockInfo::read(cursor, header)?,
            block_id::ATTRIBUTE_GROUPS | block_id::ATTRIBUTE_LISTS => {
                self.attribute_blocks.push(header);
                self.read_attributes()?;
            }
            block_id::TYPES => {
                ensure(tables.types.is_empty(), "there are two type tables")?;
                tables.types = types::read(&module.types, block, cursor, record)?;
                module.types.settle();
                self.read_attributes()?;
            }
            block_id::CONSTANTS => {
                let mut own = std::mem::replace(&mut module.constants, ConstPool::for_module());
                let pools = Pools { module, own: &mut own, outer_extents: &[] };
                self.constants.read(pools, tables, &mut self.values, block, cursor, record)?;
                module.constants = own;
            }
            block_id::METADATA_KINDS => {
                while block.next_record(cursor, record)?.is_some() {
                    let number = Fields(record.operands()).next()?;
                    ensure(number < MAX_METADATA_KINDS, "a kind of metadata has an impossible number")?;
                    let kinds = &mut tables.metadata_kinds;
                    kinds.resize(kinds.len().max(number as usize + 1), None);
                    kinds[number as usize] = Some(module.metadata.kind(&record.bytes(1)));
                }
            }
            block_id::BUNDLE_TAGS => {
                while block.next_record(cursor, record)?.is_some() {
                    tables.bundle_tags.push(record.bytes(0));
                }
            }
            block_id::SYNC_SCOPES => {
                let mut names = Vec::new();
                while block.next_record(cursor, record)?.is_some() {
                    names.push(record.bytes(0).into());
                }
                ensure(names.starts_with(&module.sync_scopes[..2]), "the synchronization scopes are out of order")?;
                module.sync_scopes = names;
            }
            // Indices, summaries and use-list orders.
            _ => {}
        }
        Ok(())
    }

    /// Does nothing until the types, the groups and the lists have all been seen, which LLVM has ordered in two ways.
    fn read_attributes(&mut self) -> Result<()> {
        let find = |id| self.attribute_blocks.iter().copied().find(|header| header.id == id);
        let found = (find(block_id::ATTRIBUTE_GROUPS), find(block_id::ATTRIBUTE_LISTS));
        let ((Some(groups), Some(lists)), false) = (found, self.tables.types.is_empty()) else { return Ok(()) };
        self.attribute_blocks.clear();
        let Self { module, tables, record, info, bytes, .. } = self;
        let cursor = &mut Cursor::new(bytes, groups.start);
        let groups = attributes::read_groups(&module.attributes, tables, Block::new(groups, info), cursor, record)?;
        cursor.seek(lists.start);
        tables.attribute_lists =
            attributes::read_lists(&mut module.attributes, &groups, Block::new(lists, info), cursor, record)?;
        Ok(())
    }

    /// Metadata that only one function uses is in that function's block, ahead of the instructions. It all goes into
    /// the module's store now, so that every later stage sees one graph.
    fn read_metadata_and_find_bodies(&mut self) -> Result<()> {
        let Self { module, tables, values, record, info, bytes, .. } = self;
        let definitions: Vec<GlobalId> = module.definitions().collect();
        ensure(definitions.len() == self.function_blocks.len(), "the functions and their bodies differ in number")?;
        let mut bodies = vec![BodyPlace::default(); module.globals.len()];
        let mut metadata = MetadataReader::new(module, tables, values);
        for &header in &self.metadata_blocks {
            let cursor = &mut Cursor::new(bytes, header.start);
            metadata.read(None, Block::new(header, info), cursor, record)?;
        }
        let shared = metadata.count();
        for (&header, function) in self.function_blocks.iter().zip(definitions) {
            let place = &mut bodies[function.0 as usize];
            *place = BodyPlace { header, block_count: 0, metadata: MetadataIds { shared, shift: 0, end: shared } };
            let (mut block, cursor) = (Block::new(header, info), &mut Cursor::new(bytes, header.start));
            loop {
                match block.next(cursor, record)? {
                    Entry::Record(function_code::DECLARE_BLOCKS) => {
                        let count = Fields(record.operands()).next()?;
                        let fits = count > 0 && count < (header.end - header.start) as u64;
                        place.block_count = u32::try_from(count)
                            .ok()
                            .filter(|_| fits)
                            .or_malformed("a body has an impossible number of blocks")?;
                    }
                    Entry::Block(inner) if inner.id == block_id::METADATA => {
                        place.metadata = metadata.read(Some(shared), Block::new(inner, info), cursor, record)?;
                        break;
                    }
                    Entry::Block(inner) => cursor.seek(inner.end),
                    Entry::Record(_) | Entry::End => break,
                }
            }
        }
        tables.bodies = bodies;
        tables.tracks_assignments = module.int_flag("debug-info-assignment-tracking").is_some();
        Ok(())
    }
}
