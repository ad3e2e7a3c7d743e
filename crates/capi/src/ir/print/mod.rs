//! Prints the text that LLVM 22 prints, byte for byte, also for what is unfinished or invalid.
//!
//! [`limpid_ir::print`] gives the spellings. It cannot print these modules itself: it needs valid bodies, and numbers
//! and orders things in its own way.

/// Appends formatted text to a printer.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $printer.put(&text)
    }};
}

mod constants;
mod globals;
mod instructions;
mod metadata;
mod slots;
mod types;

use std::fmt;

use limpid_ir::print::Writer;

use super::{Kind, Module, Record, Type, TypeKind, Value};
use slots::Slots;

pub(super) use slots::SlotCache;

struct Printer {
    writer: Writer,
    slots: Slots,
}

impl Printer {
    fn print(slots: Slots, print: impl FnOnce(&mut Printer)) -> String {
        let mut printer = Printer { writer: Writer::default(), slots };
        print(&mut printer);
        printer.writer.out
    }

    fn put(&mut self, text: &str) {
        self.writer.put(text);
    }

    fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    fn string(&mut self, bytes: &[u8]) {
        self.put("\"");
        for (index, piece) in bytes.split(|&byte| byte == b'\\').enumerate() {
            self.put_if(index > 0, "\\\\");
            self.writer.escape(piece, |byte| matches!(byte, b' '..=b'~') && byte != b'"');
        }
        self.put("\"");
    }

    /// A name after its sigil, in quotes if it needs them.
    fn name(&mut self, sigil: &str, name: &[u8]) {
        if name.contains(&b'\\') {
            self.put(sigil);
            self.string(name);
        } else {
            self.writer.name(sigil, name);
        }
    }

    /// The items between two brackets, with commas.
    fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.into_iter().enumerate() {
            self.writer.separate(index);
            print(self, item);
        }
        self.put(close);
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Printer::print(Slots::of_module(*self), |printer| printer.module(*self)))
    }
}

/// An identified structure is printed with its definition.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let print = if self.kind == TypeKind::Identified { Printer::type_definition } else { Printer::ty };
        formatter.write_str(&Printer::print(Slots::default(), |printer| print(printer, *self)))
    }
}

/// All that defines a value, or a constant with its type.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = *self;
        formatter.write_str(&Printer::print(Slots::around(value), |printer| match value.kind() {
            Kind::Instruction => printer.instruction(value),
            Kind::Block => printer.block(value),
            Kind::Function => printer.function(value),
            Kind::Variable | Kind::Alias | Kind::IFunc => printer.variable_or_alias(value),
            Kind::Metadata => printer.metadata_alone(value.as_metadata()),
            _ => printer.typed(Some(value)),
        }))
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Printer::print(Slots::around(self.get().holder).with_all_nodes(), |printer| {
            printer.record(*self)
        }))
    }
}

impl Value {
    /// As an operand without its type, such as `%5` or `@f`.
    pub fn as_operand(self) -> String {
        Printer::print(Slots::around(self), |printer| printer.operand(Some(self)))
    }
}
