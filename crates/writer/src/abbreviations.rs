//! The abbreviations of each kind of block. Of two for one code, the shorter comes first.

use crate::fields::node_code;
use crate::stream::{Abbreviation, BlockFormat};
use limpid_ir::metadata::NodeKind;
use limpid_reader::format::Scalar::{self, Char6, Fixed, Literal, Vbr};
use limpid_reader::format::{Tail, block_id, constant_code, function_code, metadata_code, small_code, type_code};

const NUMBER: Scalar = Vbr(6);

fn scalars(code: u32, scalars: &[Scalar]) -> Abbreviation {
    Abbreviation::new(code, scalars, Tail::None)
}

fn array(code: u32, head: &[Scalar], element: Scalar) -> Abbreviation {
    Abbreviation::new(code, head, Tail::Array(element))
}

/// One for each width of character.
fn text(code: u32, head: &[Scalar]) -> [Abbreviation; 3] {
    [Char6, Fixed(7), Fixed(8)].map(|character| array(code, head, character))
}

/// A field that holds any number below `count`.
fn below(count: usize) -> Scalar {
    Fixed(count.max(1).ilog2() as u8 + 1)
}

/// The blocks that each function has.
pub struct BodyFormats {
    pub function: BlockFormat,
    pub constants: BlockFormat,
    pub metadata: BlockFormat,
    pub names: BlockFormat,
    pub attachments: BlockFormat,
}

impl BodyFormats {
    /// The types of instructions have numbers below `type_count`.
    pub fn new(type_count: usize) -> Self {
        let names = [small_code::VALUE_NAME, small_code::BLOCK_NAME].into_iter().flat_map(|code| text(code, &[Vbr(8)]));
        let attachments = vec![array(small_code::ATTACHMENT, &[], NUMBER)];
        BodyFormats {
            function: function(below(type_count)),
            constants: constants(),
            metadata: metadata(),
            names: BlockFormat::shared(block_id::NAMES, names.collect()),
            attachments: BlockFormat::shared(block_id::ATTACHMENTS, attachments),
        }
    }

    pub fn all(&self) -> [&BlockFormat; 5] {
        [&self.function, &self.constants, &self.metadata, &self.names, &self.attachments]
    }
}

/// These have LLVM's shapes, since the reader has shortcuts for exactly those.
fn function(ty: Scalar) -> BlockFormat {
    use function_code::*;
    let abbreviations = vec![
        scalars(LOAD, &[NUMBER, ty, Vbr(4), Fixed(1)]),
        scalars(STORE, &[NUMBER, NUMBER, Vbr(4), Fixed(1)]),
        array(GEP, &[Fixed(3), ty], NUMBER),
        scalars(BINARY, &[NUMBER, NUMBER, Fixed(4)]),
        scalars(BINARY, &[NUMBER, NUMBER, Fixed(4), Fixed(8)]),
        scalars(CAST, &[NUMBER, ty, Fixed(4)]),
        scalars(CAST, &[NUMBER, ty, Fixed(4), Fixed(8)]),
        scalars(COMPARE, &[NUMBER, NUMBER, Fixed(6)]),
        scalars(COMPARE, &[NUMBER, NUMBER, Fixed(6), Fixed(8)]),
        scalars(BR, &[NUMBER]),
        scalars(BR, &[NUMBER, NUMBER, NUMBER]),
        scalars(RET, &[]),
        scalars(RET, &[NUMBER]),
        scalars(UNREACHABLE, &[]),
        scalars(LOCATION, &[NUMBER, Vbr(8), NUMBER, NUMBER, Fixed(1), NUMBER, Vbr(3)]),
        scalars(DEBUG_BARE_VALUE, &[Vbr(7); 4]),
    ];
    BlockFormat::shared(block_id::FUNCTION, abbreviations)
}

fn constants() -> BlockFormat {
    use constant_code::*;
    let mut abbreviations = vec![
        scalars(SET_TYPE, &[NUMBER]),
        scalars(NULL, &[]),
        scalars(POISON, &[]),
        scalars(INTEGER, &[Vbr(8)]),
        array(AGGREGATE, &[], Vbr(8)),
        array(STRING, &[], Fixed(7)),
        array(STRING, &[], Fixed(8)),
    ];
    abbreviations.extend(text(C_STRING, &[]));
    BlockFormat::shared(block_id::CONSTANTS, abbreviations)
}

fn metadata() -> BlockFormat {
    let location = [Fixed(1), NUMBER, Vbr(8), NUMBER, NUMBER, Literal(0), Literal(0), Literal(0)];
    let mut abbreviations = vec![
        Abbreviation::new(metadata_code::STRINGS, &[NUMBER, NUMBER], Tail::Blob),
        scalars(metadata_code::VALUE, &[NUMBER, NUMBER]),
        array(metadata_code::TUPLE, &[], NUMBER),
        array(metadata_code::NAME, &[], Fixed(8)),
        scalars(node_code(NodeKind::Location), &location),
    ];
    let common = [NodeKind::LocalVariable, NodeKind::DerivedType, NodeKind::LexicalBlock];
    abbreviations.extend(common.map(|kind| array(node_code(kind), &[Fixed(2)], NUMBER)));
    BlockFormat::shared(block_id::METADATA, abbreviations)
}

pub fn types(count: usize) -> BlockFormat {
    use type_code::*;
    let lists = [FUNCTION, LITERAL_STRUCT, NAMED_STRUCT].map(|code| array(code, &[Fixed(1)], below(count)));
    let abbreviations = lists.into_iter().chain(text(NAME, &[])).chain([scalars(ARRAY, &[Vbr(8), below(count)])]);
    BlockFormat::new(block_id::TYPES, abbreviations.collect())
}

pub fn attribute_groups() -> BlockFormat {
    BlockFormat::new(block_id::ATTRIBUTE_GROUPS, vec![array(small_code::ATTRIBUTE_GROUP, &[NUMBER, NUMBER], Vbr(8))])
}

pub fn string_table() -> BlockFormat {
    BlockFormat::new(block_id::STRING_TABLE, vec![Abbreviation::new(small_code::STRING_TABLE, &[], Tail::Blob)])
}
