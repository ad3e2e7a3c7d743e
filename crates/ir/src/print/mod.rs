//! The printer of textual IR, in the syntax of LLVM 22.
//!
//! Types, attribute groups and metadata are numbered in the order of their first use, and constants are printed by
//! their value and not by how they are stored. So a module prints the same whether it was read from text or bitcode.
//! The output is ASCII.

/// Appends formatted text to a writer.
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let _infallible = std::fmt::Write::write_fmt(&mut $writer.out, format_args!($($format)*));
    }};
}

mod attributes;
mod constants;
mod function;
mod instructions;
mod metadata;
mod module;
mod types;
pub mod words;
mod writer;

pub use module::ModulePrinter;
pub use types::float_name;
pub use writer::Writer;

use crate::{Block, BodyDecoder, Const, Constants, Function, Inst, Module, Scope, Type, Types, Value};
use writer::{Printer, Slots};

/// A whole module. `decoder` should decode [`Detail::ALL`](crate::Detail::ALL).
pub fn module<E>(module: &Module, decoder: &mut dyn BodyDecoder<Error = E>) -> Result<String, E> {
    let (mut printer, mut function) = (ModulePrinter::new(module), Function::default());
    while let Some(id) = printer.next_definition() {
        decoder.decode(id, &mut function)?;
        printer.definition(&function);
    }
    Ok(printer.finish())
}

/// A type, such as `<4 x i32>`.
pub fn ty(types: &Types, ty: Type) -> String {
    let mut writer = Writer::default();
    writer.ty(types, ty);
    writer.out
}

/// A constant without its type.
pub fn constant(constants: Constants<'_>, constant: Const) -> String {
    let mut writer = Writer::default();
    Printer { writer: &mut writer, constants, body: None }.constant(constant);
    writer.out
}

/// How each global is spelt, such as `@f`, `@"a b"` or `@0`.
pub fn global_names(module: &Module) -> Vec<String> {
    let mut writer = Writer::default();
    let name = |global| {
        Printer { writer: &mut writer, constants: Constants::of_module(module), body: None }.global(global);
        std::mem::take(&mut writer.out)
    };
    module.globals.keys().map(name).collect()
}

/// One instruction, as [`FunctionPrinter::instruction`] gives it. This numbers the whole function each time.
pub fn instruction(scope: Scope<'_>, inst: Inst) -> String {
    FunctionPrinter::new(scope).instruction(inst)
}

/// Prints pieces of one function for messages and dumps, without metadata attachments or attribute groups.
pub struct FunctionPrinter<'a> {
    scope: Scope<'a>,
    slots: Slots,
}

impl<'a> FunctionPrinter<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let mut slots = Slots::default();
        slots.number(scope.function);
        FunctionPrinter { scope, slots }
    }

    fn piece(&self, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut writer = Writer::default();
        let body = Some((self.scope.function, &self.slots));
        print(&mut Printer { writer: &mut writer, constants: self.scope.constants(), body });
        writer.out
    }

    /// An instruction on one line and without indentation, such as `%5 = add i32 %x, 1`.
    pub fn instruction(&self, inst: Inst) -> String {
        self.piece(|printer| printer.instruction(self.scope, inst))
    }

    /// An operand without its type, such as `%5`, `@f` or `null`.
    pub fn value(&self, value: Value) -> String {
        self.piece(|printer| printer.value(value))
    }

    /// An operand with its type, such as `i32 %5`.
    pub fn typed_value(&self, value: Value) -> String {
        self.piece(|printer| printer.typed_value(value))
    }

    /// A block's label, without `%` or `:`.
    pub fn label(&self, block: Block) -> String {
        self.value(block.into()).split_off(1)
    }

    /// The whole definition.
    pub fn function(&self) -> String {
        self.piece(|printer| printer.definition(self.scope))
    }
}
