//! The reader of textual IR, as LLVM 14 to 23 write it and as people do.
//!
//! It works in three steps:
//! 1. [`outline`] finds each top-level entity and its name, stepping over brackets without making tokens.
//! 2. [`tables`] parses everything but bodies. All names are known by then, so nothing is patched afterwards.
//! 3. [`body`] parses one function when it is asked for, on any thread.
//!
//! The parser checks only what it needs to build the IR. The rest is left to the verifier, which always runs on text.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod keywords;
mod lexer;
mod metadata;
mod numbers;
mod outline;
mod parser;
mod shortcuts;
mod symbols;
mod tables;
mod types;

use limpid_ir::{Bodies, BodyDecoder, Detail, GlobalId, Module, verify};

use crate::upgrade::{self, Upgrades};
use crate::{Error, Parsed};

pub(crate) fn read(bytes: &[u8]) -> Result<Parsed<'_>, Error> {
    let input = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let (mut module, symbols) = tables::read(input).map_err(|fault| fault.in_text(input))?;
    let upgrades = upgrade::module(&mut module)?;
    module.finish();
    verify::module(&module)
        .map_err(|(global, invalid)| Error::at(input, symbols.places[global.0 as usize].start, invalid.message))?;
    verify::named_metadata(&module)
        .map_err(|(node, invalid)| Error::at(input, symbols.node_place(input, node), invalid.message))?;
    Ok(Parsed { module, bodies: Box::new(TextBodies { input, symbols, upgrades }) })
}

struct TextBodies<'a> {
    input: &'a [u8],
    symbols: symbols::Symbols<'a>,
    upgrades: Upgrades,
}

impl Bodies for TextBodies<'_> {
    type Error = Error;

    fn decoder<'a>(&'a self, module: &'a Module, detail: Detail) -> Box<dyn BodyDecoder<Error = Error> + 'a> {
        Box::new(body::BodyParser::new(self, module, detail))
    }

    fn size(&self, function: GlobalId) -> usize {
        self.symbols.places[function.0 as usize].body.len()
    }
}
