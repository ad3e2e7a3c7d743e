//! The passes over the text, and what each statement is.

use std::rc::Rc;

use limpid_object::FunctionCode;

use super::sections::Sections;
use super::source::{Source, Statement, split};
use super::symbols::Symbols;
use super::unwind::Procedure;
use super::{Cursor, Dialect, Fault, InstructionSet, Template, limits, quoted};
use crate::Error;
use crate::code::CodeBuffer;

const MOST_PASSES: usize = 16;

/// The state of one piece of assembly. A target uses it to evaluate expressions and to reach the current section.
pub struct Assembler<'a> {
    pub(super) dialect: &'static Dialect,
    /// Section 0. During trial passes it holds a scratch buffer.
    pub(super) main: &'a mut CodeBuffer,
    pub(super) is_inline: bool,
    pub(super) is_final: bool,
    pub(super) source: Source,
    pub(super) symbols: Symbols,
    pub(super) sections: Sections,
    pub(super) procedure: Option<Procedure>,
    /// The frame address's offset from its register, and the remembered ones.
    pub(super) frame_offsets: (i32, Vec<i32>),
    /// Bytes that fills and alignment asked for.
    pub(super) reserved: usize,
}

/// Assembles an expanded template at the end of a function's code. Labels among its operands may be bound later.
pub fn assemble_inline(
    template: &Template,
    dialect: &'static Dialect,
    target: &mut dyn InstructionSet,
    buffer: &mut CodeBuffer,
) -> Result<(), Error> {
    let mut assembler = Assembler::new(dialect, buffer, true);
    for (name, referent) in &template.referents {
        assembler.symbols.add_operand(name, *referent);
    }
    assembler.assemble(&template.text, target)
}

/// Assembles a module's own text. The bytes of `code` are `.text`.
pub fn assemble_module(
    text: &[u8],
    dialect: &'static Dialect,
    target: &mut dyn InstructionSet,
    code: &mut FunctionCode,
) -> Result<(), Error> {
    let mut buffer = CodeBuffer::new();
    Assembler::new(dialect, &mut buffer, false).assemble(text, target)?;
    buffer.relax();
    buffer.finish(code).map_err(|error| Error::invalid(format!("module-level assembly: {error}")))
}

impl<'a> Assembler<'a> {
    fn new(dialect: &'static Dialect, main: &'a mut CodeBuffer, is_inline: bool) -> Self {
        let (source, symbols, sections, frame_offsets) = Default::default();
        let (is_final, procedure, reserved) = (false, None, 0);
        Assembler { dialect, main, is_inline, is_final, source, symbols, sections, procedure, frame_offsets, reserved }
    }

    /// The current section's code.
    pub fn buffer(&mut self) -> &mut CodeBuffer {
        match self.sections.current {
            0 => self.main,
            number => &mut self.sections.others[number - 1].buffer,
        }
    }

    fn describe(&self, statement: Option<&Statement>, cause: &str) -> String {
        let what = if self.is_inline { "inline assembly" } else { "module-level assembly" };
        match statement {
            Some(Statement { line, text }) => format!("{what}, line {line}, {}: {cause}", quoted(text)),
            None => format!("{what}: {cause}"),
        }
    }

    fn assemble(mut self, text: &[u8], target: &mut dyn InstructionSet) -> Result<(), Error> {
        let statements = split(text, self.dialect.comment);
        let mut settled = true;
        if text.iter().any(|byte| b":=.".contains(byte)) {
            let real = std::mem::take(self.main);
            let trials = self.settle(&statements, target);
            *self.main = real;
            settled = trials?;
        }
        self.is_final = true;
        let first_reloc = self.main.code.relocs.len();
        self.pass(statements, target)?;
        self.main.assembled = self.reserved;
        let result = match () {
            () if self.source.has_open_condition() => Err("an `.if` has no `.endif`".into()),
            () if self.procedure.is_some() => Err("a `.cfi_startproc` has no `.cfi_endproc`".into()),
            () if !settled => Err("the values of its symbols depend on each other, and never settle".into()),
            () => self.export_sections(first_reloc),
        };
        result.map_err(|cause| Error::invalid(self.describe(None, &cause)))
    }

    /// Runs trial passes until one finds what the last found. False if none does.
    fn settle(&mut self, statements: &Rc<[Statement]>, target: &mut dyn InstructionSet) -> Result<bool, Error> {
        for _ in 0..MOST_PASSES {
            self.main.clear();
            self.pass(statements.clone(), target)?;
            self.main.relax();
            self.sections.others.iter_mut().for_each(|section| section.buffer.relax());
            if self.settle_symbols() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn pass(&mut self, statements: Rc<[Statement]>, target: &mut dyn InstructionSet) -> Result<(), Error> {
        (self.procedure, self.reserved) = (None, self.main.assembled);
        self.frame_offsets = (self.dialect.entry_frame.1, Vec::new());
        if statements.iter().any(|statement| statement.text.starts_with(b".cfi")) {
            (0..self.main.code.cfi.len()).for_each(|index| self.track_frame(self.main.code.cfi[index].op));
        }
        self.source = Source::new(statements);
        self.sections.restart();
        target.restart();
        while let Some(statement) = self.source.next() {
            match (self.statement(&statement.text, target), self.source.exceeded_limit()) {
                (_, Some(cause)) => return Err(Error::limit(self.describe(Some(&statement), &cause))),
                (Err(cause), _) if self.reserved > limits::OUTPUT_BYTES => {
                    return Err(Error::limit(self.describe(Some(&statement), &cause)));
                }
                (Err(cause), _) if self.is_final => {
                    return Err(Error::invalid(self.describe(Some(&statement), &cause)));
                }
                // In a trial, a statement may fail for want of a symbol that is defined further on.
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self, text: &[u8], target: &mut dyn InstructionSet) -> Result<(), Fault> {
        let cursor = &mut Cursor::new(text);
        while let Some(name) = cursor.attempt(|ahead| ahead.name().ok().filter(|_| ahead.eat(":"))) {
            if !self.source.is_skipping() {
                self.define_label(&name)?;
            }
        }
        let mut start = *cursor;
        let word = cursor.word();
        let name = &word.to_ascii_lowercase()[..];
        if self.conditional(name, cursor)? || self.source.is_skipping() || start.at_end() {
            return Ok(());
        }
        if !word.is_empty() && cursor.eat("=") {
            let value = self.expression(cursor)?;
            self.equate(word, value)?;
        } else if self.source.call_macro(name, cursor)? {
        } else if name.starts_with(b".") {
            self.directive(name, cursor, target)?;
        } else {
            *cursor = start;
            target.instruction(self, cursor)?;
        }
        if cursor.at_end() { Ok(()) } else { Err(format!("unexpected {}", quoted(cursor.rest()))) }
    }

    fn directive(&mut self, name: &[u8], cursor: &mut Cursor, target: &mut dyn InstructionSet) -> Result<(), Fault> {
        let known = target.directive(self, name, cursor)?
            || self.data_directive(name, cursor)?
            || self.section_directive(name, cursor)?
            || self.symbol_directive(name, cursor)?
            || self.expansion(name, cursor)?;
        match name.strip_prefix(b".cfi_") {
            _ if known => Ok(()),
            Some(name) => self.unwind_directive(name, cursor),
            None => Err("unknown directive".into()),
        }
    }
}
