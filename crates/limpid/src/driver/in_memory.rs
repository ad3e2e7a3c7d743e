//! Bodies that were built rather than read, and so need no decoding.

use limpid_ir::{Bodies, BodyDecoder, Detail, Function, GlobalId, Module};
use limpid_reader::Error;

/// Sorted by global.
pub struct InMemory(Vec<Function>);

impl InMemory {
    pub fn new(mut functions: Vec<Function>) -> Self {
        functions.sort_unstable_by_key(|function| function.id);
        Self(functions)
    }

    fn body(&self, id: GlobalId) -> &Function {
        &self.0[self.0.binary_search_by_key(&id, |function| function.id).expect("each definition has a body")]
    }
}

impl Bodies for InMemory {
    type Error = Error;

    fn decoder<'a>(&'a self, _: &'a Module, _: Detail) -> Box<dyn BodyDecoder<Error = Error> + 'a> {
        Box::new(self)
    }

    fn size(&self, function: GlobalId) -> usize {
        self.body(function).insts.len() * 8
    }
}

impl BodyDecoder for &InMemory {
    type Error = Error;

    fn decode(&mut self, function: GlobalId, into: &mut Function) -> Result<(), Error> {
        into.clone_from(self.body(function));
        Ok(())
    }
}
