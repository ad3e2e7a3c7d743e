//! A module under construction: its tables, its first error, and the ways out of it.

use std::cell::RefCell;
use std::panic::Location;

use limpid_ir as ir;
use limpid_ir::print::ModulePrinter;
use limpid_ir::{Invalid, verify};

use crate::constants::ConstantCache;
use crate::debug::DebugTables;
use crate::globals::Symbols;
use crate::handles::{Outcome, Owner, Stamp};
use crate::metadata::NodeCache;
use crate::names::Names;
use crate::{Caller, Checked, Error, Global, Metadata, Type, Value};

/// A module of IR: types, constants, globals, metadata and functions.
///
/// Its methods take `&self` and return no errors, so that calls nest. The first mistake is kept, and is the result of
/// [`verify`](Self::verify) and of everything else that reads the module.
pub struct Module(pub(crate) Box<RefCell<Tables>>);

pub(crate) struct Tables {
    pub stamp: Stamp,
    pub ir: ir::Module,
    /// In the order in which they were finished. Each has passed the verifier.
    pub bodies: Vec<ir::Function>,
    pub error: Option<Error>,
    /// Of the call that is being served.
    pub caller: Caller,
    pub builders_started: u32,
    /// The `blockaddress` constants whose functions are not finished.
    pub open_block_addresses: usize,
    pub struct_names: Names,
    pub constants: ConstantCache,
    pub symbols: Symbols,
    pub nodes: NodeCache,
    pub debug: DebugTables,
    pub verifier: verify::Verifier,
}

impl Module {
    /// An empty module for the host. `name` becomes its `source_filename`.
    #[track_caller]
    pub fn new(name: &str) -> Module {
        let mut module = ir::Module::default();
        module.source_filename = module.add_text(name.as_bytes());
        Module(Box::new(RefCell::new(Tables {
            stamp: Stamp::new(),
            ir: module,
            bodies: Vec::new(),
            error: None,
            caller: Location::caller(),
            builders_started: 0,
            open_block_addresses: 0,
            struct_names: Names::default(),
            constants: ConstantCache::default(),
            symbols: Symbols::default(),
            nodes: NodeCache::default(),
            debug: DebugTables::default(),
            verifier: verify::Verifier::default(),
        })))
    }

    /// Does some work on the tables, and keeps its error if that is the first.
    #[track_caller]
    #[inline]
    pub(crate) fn edit<T: Outcome>(&self, work: impl FnOnce(&mut Tables) -> Checked<T>) -> T {
        let tables = &mut *self.0.borrow_mut();
        tables.caller = Location::caller();
        work(tables).unwrap_or_else(|cause| {
            tables.error.get_or_insert(Error::new(cause, Some(tables.caller)));
            T::FAILED
        })
    }

    /// Sets the target, such as `aarch64-unknown-linux-gnu`. Types have the same layout on all of limpid's.
    pub fn set_triple(&self, triple: &str) {
        let module = &mut self.0.borrow_mut().ir;
        module.triple = module.add_text(triple.as_bytes());
    }

    /// Adds lines of assembly outside any function.
    pub fn append_assembly(&self, text: &str) {
        let asm = &mut self.0.borrow_mut().ir.asm;
        asm.extend(text.lines().flat_map(|line| line.bytes().chain([b'\n'])));
    }

    /// Checks the module as it stands. Each body was checked when it was finished.
    pub fn verify(&self) -> Result<(), Error> {
        self.0.borrow_mut().settle()
    }

    /// The module as LLVM 22's textual IR.
    pub fn to_text(&self) -> Result<String, Error> {
        let tables = &mut *self.0.borrow_mut();
        tables.settle()?;
        let (mut printer, mut bodies) = (ModulePrinter::new(&tables.ir), tables.bodies.iter());
        while printer.next_definition().is_some() {
            printer.definition(bodies.next().expect("each definition has a body"));
        }
        Ok(printer.finish())
    }

    /// The module as LLVM 22's bitcode.
    pub fn to_bitcode(&self) -> Result<Vec<u8>, Error> {
        let tables = &mut *self.0.borrow_mut();
        tables.settle()?;
        limpid_writer::part(&tables.ir, &|_| true, &tables.bodies).map_err(|cause| Error::new(cause, None))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let module = &self.0.borrow().ir;
        f.debug_tuple("Module").field(&String::from_utf8_lossy(module.text(module.source_filename))).finish()
    }
}

/// The verified tables and bodies, for the driver. This is not part of `limpid::ir`.
pub fn into_parts(module: Module) -> Result<(ir::Module, Vec<ir::Function>), Error> {
    let mut tables = module.0.into_inner();
    tables.settle()?;
    Ok((tables.ir, tables.bodies))
}

impl Tables {
    /// Writes out what was being collected, and checks the tables. Building may go on afterwards.
    fn settle(&mut self) -> Result<(), Error> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        if self.open_block_addresses > 0 {
            return Err(Error::new(Invalid::new("a 'blockaddress' names a function that was not finished"), None));
        }
        self.bodies.sort_unstable_by_key(|body| body.id);
        self.write_special_lists().and_then(|()| self.write_debug_units()).map_err(|cause| Error::new(cause, None))?;
        self.move_attachments_to_bodies();
        self.ir.finish();
        verify::module(&self.ir).map_err(|(global, cause)| {
            let message = format!("@{}: {cause}", String::from_utf8_lossy(self.ir.name(global)).escape_debug());
            Error::new(Invalid::new(message), Some(self.symbols.declared_at(global)))
        })?;
        verify::named_metadata(&self.ir).map_err(|(_, cause)| Error::new(cause, None))
    }

    fn move_attachments_to_bodies(&mut self) {
        let bodies = &mut self.bodies;
        self.ir.attachments.retain(|attachment| {
            let Ok(index) = bodies.binary_search_by_key(&attachment.global, |body| body.id) else { return true };
            bodies[index].own_attachments.push((attachment.kind, attachment.node));
            false
        });
    }

    #[inline]
    pub fn ty(&self, ty: Type) -> Checked<ir::Type> {
        require!(ty.module == self.stamp || ty.module == Stamp::EVERY, "this type belongs to another module");
        Ok(ty.raw)
    }

    #[inline]
    pub fn type_handle(&self, raw: ir::Type) -> Type {
        Type::new(self.stamp, raw)
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Checked<ir::Const> {
        require!(value.owner.module == self.stamp, "this value belongs to another module");
        require!(value.is_constant(), "a constant is needed here, not an instruction or an argument");
        Ok(value.raw.to_const())
    }

    #[inline]
    pub fn constant_handle(&self, raw: ir::Const) -> Value {
        Value { owner: Owner { module: self.stamp, body: 0 }, raw: raw.into(), ty: self.ir.constants.ty(raw) }
    }

    #[inline]
    pub fn global(&self, global: Global) -> Checked<ir::GlobalId> {
        require!(global.address.owner.module == self.stamp, "this function or global belongs to another module");
        Ok(global.id)
    }

    pub fn global_handle(&self, id: ir::GlobalId) -> Global {
        Global { id, address: self.constant_handle(self.ir[id].address) }
    }

    pub fn metadata(&self, metadata: Metadata) -> Checked<ir::Md> {
        require!(metadata.module == self.stamp, "this metadata belongs to another module");
        Ok(metadata.raw)
    }

    pub fn metadata_handle(&self, raw: ir::Md) -> Metadata {
        Metadata { module: self.stamp, raw }
    }

    pub fn spell(&self, ty: ir::Type) -> String {
        ir::print::ty(&self.ir.types, ty)
    }
}
