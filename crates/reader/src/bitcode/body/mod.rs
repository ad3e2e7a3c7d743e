//! Decodes one function block into a [`Function`].
//!
//! A quarter of a compile at `-O0` is spent here. The records that LLVM abbreviates are unpacked straight from
//! one load of the stream (`shortcuts`); the rest pass through a buffer (`instructions`). Both meet in `build`, which
//! checks types and appends the instruction.

mod build;
mod calls;
mod details;
mod instructions;
mod operands;
mod shortcuts;

use super::bit_instructions::with_bit_instructions;
use super::constants::{ConstantReader, Extent, Pools};
use super::cursor::Cursor;
use super::fault::{Result, ensure};
use super::fields::Fields;
use super::stream::{Block, BlockInfo, Entry, Header, Record};
use super::tables::{BodyPlace, Tables, Typed};
use super::{block_id, with_producer};
use crate::Error;
use crate::upgrade::Upgrades;
use limpid_ir::{Bodies, BodyDecoder, Const, Detail, Function, GlobalId, Module, Type, Types, limits};
use shortcuts::Shortcuts;

pub struct FileBodies<'a> {
    pub bytes: &'a [u8],
    pub tables: Tables,
    pub info: BlockInfo,
    /// The module's values, by number.
    pub values: Vec<Typed>,
    pub extents: Vec<Extent>,
    pub upgrades: Upgrades,
    pub producer: String,
}

impl Bodies for FileBodies<'_> {
    type Error = Error;

    fn decoder<'a>(&'a self, module: &'a Module, detail: Detail) -> Box<dyn BodyDecoder<Error = Error> + 'a> {
        let body = Body {
            module,
            types: &module.types,
            tables: &self.tables,
            detail,
            place: BodyPlace::default(),
            result: Type::VOID,
            values: self.values.clone(),
            forward: Vec::new(),
            forward_wrappers: Vec::new(),
            first_bundle: 0,
        };
        let shortcuts = Shortcuts::new(self.info.of(block_id::FUNCTION));
        Box::new(Decoder { file: self, shortcuts, body, record: Record::default(), constants: Default::default() })
    }

    fn size(&self, function: GlobalId) -> usize {
        let header = self.tables.bodies[function.0 as usize].header;
        (header.end - header.start) / 8
    }
}

struct Decoder<'a> {
    file: &'a FileBodies<'a>,
    shortcuts: Shortcuts,
    body: Body<'a>,
    record: Record<'a>,
    constants: ConstantReader,
}

/// What is known of the body being decoded.
struct Body<'a> {
    module: &'a Module,
    types: &'a Types,
    tables: &'a Tables,
    detail: Detail,
    place: BodyPlace,
    result: Type,
    /// By number: the module's values, then the arguments, the constants, and the instructions that have a result.
    values: Vec<Typed>,
    /// The number of each value that was used ahead of its definition, and the type that it must have, if any.
    forward: Vec<(u32, Option<Type>)>,
    /// The metadata operands that wrap such values.
    forward_wrappers: Vec<Const>,
    /// The first bundle that awaits its call.
    first_bundle: usize,
}

impl BodyDecoder for Decoder<'_> {
    type Error = Error;

    fn decode(&mut self, function: GlobalId, into: &mut Function) -> Result<()> {
        self.read(function, into).map_err(|error| {
            let name = String::from_utf8_lossy(self.body.module.name(function));
            with_producer(Error::new(format!("in function '{}': {error}", name.escape_debug())), &self.file.producer)
        })
    }
}

impl Decoder<'_> {
    fn read(&mut self, id: GlobalId, function: &mut Function) -> Result<()> {
        self.start(id, function)?;
        let header = self.body.place.header;
        let mut block = Block::new(header, &self.file.info);
        let mut cursor = Cursor::new(self.file.bytes, header.start);
        loop {
            let Self { file, shortcuts, body, record, .. } = self;
            let position = cursor.position();
            cursor.seek(with_bit_instructions(
                #[inline(always)]
                |instructions| shortcuts.run(body, function, file.bytes, position, record, instructions),
            )?);
            match block.next(&mut cursor, &mut self.record)? {
                Entry::Record(code) => self.body.record(function, code, Fields(self.record.operands()))?,
                Entry::Block(inner) => {
                    self.inner_block(function, inner)?;
                    cursor.seek(inner.end);
                }
                Entry::End => break,
            }
        }
        let blocks = function.block_ends.len();
        let is_whole = function.block_ends.last() == Some(&(function.insts.len() as u32));
        ensure(is_whole && blocks == self.body.place.block_count as usize, "the blocks are not those declared")?;
        ensure(self.body.first_bundle == function.bundles.len(), "an operand bundle belongs to no call")?;
        if !self.body.forward.is_empty() {
            self.body.resolve_forward(function)?;
        }
        self.file.upgrades.body(self.body.module, function)?;
        self.file.upgrades.expand_constants(self.body.module, function);
        Ok(())
    }

    fn start(&mut self, id: GlobalId, function: &mut Function) -> Result<()> {
        let body = &mut self.body;
        let signature = body.module.function_type(id);
        function.reset(id, &signature.params);
        body.place = body.tables.bodies[id.0 as usize];
        body.result = signature.result;
        body.forward.clear();
        body.forward_wrappers.clear();
        body.first_bundle = 0;
        body.values.truncate(self.file.values.len());
        body.values.extend(function.args().zip(&signature.params).map(|(arg, &ty)| Typed { value: arg.into(), ty }));
        self.constants.clear();
        for &ty in &signature.params {
            body.check_value_type(ty)?;
        }
        // No instruction takes fewer than three bits.
        let most = (body.place.header.end - body.place.header.start) / 3 + signature.params.len();
        ensure(most < limits::MAX_ENTITIES as usize, "the body is larger than the limit")
    }

    fn inner_block(&mut self, function: &mut Function, header: Header) -> Result<()> {
        let Self { file, body, record, .. } = self;
        let (block, cursor) = (Block::new(header, &file.info), &mut Cursor::new(file.bytes, header.start));
        match header.id {
            block_id::CONSTANTS => {
                let pools = Pools { module: body.module, own: &mut function.constants, outer_extents: &file.extents };
                self.constants.read(pools, body.tables, &mut body.values, block, cursor, record)?;
                self.constants.check_block_addresses(body.tables)
            }
            block_id::NAMES if body.detail.names => body.names(function, block, cursor, record),
            block_id::ATTACHMENTS => body.attachments(function, block, cursor, record),
            _ => Ok(()),
        }
    }
}
