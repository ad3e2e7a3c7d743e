//! The passes over the text, and what each statement is.

use std::rc::Rc;

use limpid_object::FunctionCode;
use limpid_target::{AsmSyntax, Error};

use super::literals::Literal;
use super::sections::Sections;
use super::source::{Source, Statement, split};
use super::symbols::Symbols;
use super::unwind::{FrameOffsets, Procedure};
use super::{AsmError, Context, Cursor, Dialect, Template, Treatment, limits, quoted};
use crate::code::CodeBuffer;

const MOST_PASSES: usize = 16;

/// The state of one piece of assembly. A target uses it to evaluate expressions and to reach the current section.
pub struct Assembler<'a> {
    pub(super) dialect: &'static Dialect,
    /// Section 0. During trial passes it holds a scratch buffer.
    pub(super) main: &'a mut CodeBuffer,
    pub(super) context: &'a mut Context,
    /// The syntax of the next instruction, on a target that has several.
    pub syntax: AsmSyntax,
    first_syntax: AsmSyntax,
    pub(super) is_inline: bool,
    pub(super) is_final: bool,
    pub(super) source: Source,
    pub(super) symbols: Symbols,
    pub(super) sections: Sections,
    pub(super) literals: Vec<Literal>,
    pub(super) procedure: Option<Procedure>,
    /// Worked out when a directive first needs them.
    pub(super) frame_offsets: Option<FrameOffsets>,
    /// Bytes that fills, files and alignment asked for.
    pub(super) reserved: usize,
}

/// Assembles an expanded template at the end of a function's code. Labels among its operands may be bound later.
pub fn assemble_inline(
    template: &Template,
    dialect: &'static Dialect,
    syntax: AsmSyntax,
    context: &mut Context,
    buffer: &mut CodeBuffer,
) -> Result<(), Error> {
    let mut assembler = Assembler::new(dialect, buffer, context, syntax, true);
    for (name, referent) in &template.referents {
        assembler.symbols.add_operand(name, *referent);
    }
    assembler.assemble(&template.text)
}

/// Assembles a module's own text. The bytes of `code` are `.text`.
pub fn assemble_module(
    text: &[u8],
    dialect: &'static Dialect,
    context: &mut Context,
    code: &mut FunctionCode,
) -> Result<(), Error> {
    let mut buffer = CodeBuffer::new();
    let syntax = context.module_syntax;
    Assembler::new(dialect, &mut buffer, context, syntax, false).assemble(text)?;
    buffer.relax();
    buffer.finish(code).map_err(|error| Error::invalid(format!("module-level assembly: {error}")))
}

impl<'a> Assembler<'a> {
    fn new(
        dialect: &'static Dialect,
        main: &'a mut CodeBuffer,
        context: &'a mut Context,
        syntax: AsmSyntax,
        is_inline: bool,
    ) -> Self {
        Assembler {
            dialect,
            main,
            symbols: Symbols::inheriting(std::mem::take(&mut context.symbols)),
            context,
            syntax,
            first_syntax: syntax,
            is_inline,
            is_final: false,
            source: Source::default(),
            sections: Sections::default(),
            literals: Vec::new(),
            procedure: None,
            frame_offsets: None,
            reserved: 0,
        }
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
            Some(Statement { file: Some(file), line, text }) => {
                format!("{what}, {file}:{line}, {}: {cause}", quoted(text))
            }
            Some(Statement { line, text, .. }) => format!("{what}, line {line}, {}: {cause}", quoted(text)),
            None => format!("{what}: {cause}"),
        }
    }

    pub(super) fn warn(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let message = if cursor.at_end() { b"the text gives a warning".to_vec() } else { cursor.string()? };
        let warning = self.describe(None, &String::from_utf8_lossy(&message).replace(char::is_control, " "));
        self.main.code.warnings.push(warning);
        Ok(())
    }

    fn assemble(mut self, text: &[u8]) -> Result<(), Error> {
        let statements = split(text, self.dialect.comment, None);
        let mut settled = true;
        if text.iter().any(|byte| b":=.".contains(byte)) || !self.context.macros.is_empty() {
            let real = std::mem::take(self.main);
            let trials = self.settle(&statements);
            *self.main = real;
            settled = trials?;
        }
        self.is_final = true;
        let first_reloc = self.main.code.relocs.len();
        self.pass(statements)?;
        self.main.assembled = self.reserved;
        let result = match () {
            () if self.source.has_open_condition() => Err("an `.if` has no `.endif`".into()),
            () if self.procedure.is_some() => Err("a `.cfi_startproc` has no `.cfi_endproc`".into()),
            () if !settled => Err("the values of its symbols depend on each other, and never settle".into()),
            () if self.is_inline && self.sections.current != 0 => {
                Err("it ends in another section than its function's; use `.pushsection` and `.popsection`".into())
            }
            () => self.export_sections(first_reloc),
        };
        result.map_err(|cause| Error::invalid(self.describe(None, &cause)))?;
        self.hand_down_definitions();
        Ok(())
    }

    /// Leaves the macros and symbols of this text to later ones.
    fn hand_down_definitions(mut self) {
        let symbols = self.definitions();
        let changed_macros = !Rc::ptr_eq(&self.source.macros, &self.context.macros);
        self.main.code.defines_for_assembler |= changed_macros || !symbols.is_empty();
        self.context.symbols = self.symbols.into_inherited();
        if !self.context.is_tentative {
            self.context.symbols.extend(symbols);
            self.context.macros = self.source.macros;
        }
    }

    /// Runs trial passes until one finds what the last found. False if none does.
    fn settle(&mut self, statements: &Rc<[Statement]>) -> Result<bool, Error> {
        for _ in 0..MOST_PASSES {
            self.main.clear();
            self.pass(statements.clone())?;
            self.main.relax();
            self.sections.others.iter_mut().for_each(|section| section.buffer.relax());
            if self.settle_symbols() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn pass(&mut self, statements: Rc<[Statement]>) -> Result<(), Error> {
        self.procedure = None;
        self.frame_offsets = None;
        self.reserved = self.main.assembled;
        self.syntax = self.first_syntax;
        self.source = Source::new(statements, self.context.macros.clone());
        self.sections.restart();
        while let Some(statement) = self.source.next() {
            match (self.statement(&statement.text), self.source.exceeded_limit()) {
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
        match self.place_remaining_literals() {
            Err(cause) if self.is_final => Err(Error::invalid(self.describe(None, &cause))),
            _ => Ok(()),
        }
    }

    fn statement(&mut self, text: &[u8]) -> Result<(), AsmError> {
        let cursor = &mut Cursor::new(text);
        while let Some(name) = cursor.attempt(|ahead| ahead.name().ok().filter(|_| ahead.eat(":"))) {
            if !self.source.is_skipping() {
                self.define_label(&name)?;
            }
        }
        let mut start = *cursor;
        let word = cursor.word();
        let is_directive = word.starts_with(b".");
        let treatment = if is_directive { self.dialect.treatment(&word.to_ascii_lowercase()) } else { None };
        if treatment.map_or(Ok(false), |it| self.conditional(it, cursor))?
            || self.source.is_skipping()
            || start.at_end()
        {
            return Ok(());
        }
        if word == b"." && cursor.eat("=") {
            self.advance_to(cursor)?;
        } else if !word.is_empty() && cursor.eat("=") {
            let value = self.expression(cursor)?;
            self.equate(word, value)?;
        } else if self.source.call_macro(word, cursor)? {
        } else if is_directive {
            match treatment.ok_or("unknown directive")? {
                Treatment::Honoured(handler) => handler(self, cursor)?,
                Treatment::Ignored(_) => drop(cursor.take_rest()),
                Treatment::Refused(cause) => return Err(cause.into()),
                Treatment::If(_) | Treatment::Else(_) | Treatment::EndIf => unreachable!("conditionals come first"),
            }
        } else {
            *cursor = start;
            (self.dialect.instruction)(self, cursor)?;
        }
        if cursor.at_end() { Ok(()) } else { Err(format!("unexpected {}", quoted(cursor.rest()))) }
    }
}
