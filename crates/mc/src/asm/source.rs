//! The stream of statements: comments and separators, then macros, repetitions and conditions.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cursor::is_name_byte;
use super::{AsmError, Assembler, Cursor, Treatment, limits, quoted};

#[derive(Clone, Debug)]
pub(super) struct Statement {
    /// The included file that it is from.
    pub file: Option<Rc<str>>,
    pub line: u32,
    pub text: Rc<[u8]>,
}

type Body = Rc<[Statement]>;

/// What a statement counts towards the limit on expansion, besides its text.
const STATEMENT_COST: usize = 8;

/// Splits `text` at line ends and semicolons, and drops its comments.
pub(super) fn split(text: &[u8], comment: Option<u8>, file: Option<Rc<str>>) -> Body {
    let mut statements = Vec::new();
    let mut current = Vec::new();
    let mut line = 1;
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    loop {
        let to_line_end = || rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        let (length, keep) = match rest {
            [] | [b'\n' | b';', ..] => {
                if !current.is_empty() {
                    statements.push(Statement { file: file.clone(), line, text: current.trim_ascii_end().into() });
                    current.clear();
                }
                if rest.is_empty() {
                    return statements.into();
                }
                (1, false)
            }
            [b'/', b'*', after @ ..] => {
                current.extend((!current.is_empty()).then_some(b' '));
                (after.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 4), false)
            }
            [b'/', b'/', ..] => (to_line_end(), false),
            &[byte, ..] if Some(byte) == comment || byte == b'#' && current.is_empty() => (to_line_end(), false),
            [b'"', ..] => (string_length(rest), true),
            [b'\'', _, b'\'', ..] => (3, true),
            [b'\'', b'\\', _, b'\'', ..] => (4, true),
            [byte, ..] => (1, !current.is_empty() || !byte.is_ascii_whitespace()),
        };
        let (piece, after) = rest.split_at(length);
        line += piece.iter().filter(|&&byte| byte == b'\n').count() as u32;
        current.extend_from_slice(if keep { piece } else { &[] });
        rest = after;
    }
}

/// The length of the string that starts `text`, with its quotes.
fn string_length(text: &[u8]) -> usize {
    let mut cursor = Cursor::new(text);
    if cursor.string().is_ok() { text.len() - cursor.remaining() } else { text.len() }
}

pub(super) type Macros = FxHashMap<Vec<u8>, Rc<Macro>>;

#[derive(Debug)]
pub(super) struct Macro {
    /// Names and defaults.
    parameters: Vec<(Vec<u8>, Vec<u8>)>,
    variadic: bool,
    body: Body,
}

#[derive(Debug)]
struct Frame {
    body: Body,
    next: usize,
    repeats: u64,
    /// For a macro, how many conditions were open when it was called.
    macro_conditions: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Condition {
    Taking,
    Seeking,
    Done,
}

#[derive(Debug, Default)]
pub(super) struct Source {
    frames: Vec<Frame>,
    conditions: Vec<Condition>,
    /// Shared with the context until the text changes them.
    pub macros: Rc<Macros>,
    expansions: u32,
    bytes_read: usize,
    too_deep: bool,
}

impl Source {
    pub fn new(body: Body, macros: Rc<Macros>) -> Source {
        Source {
            frames: vec![Frame { body, next: 0, repeats: 1, macro_conditions: None }],
            macros,
            ..Source::default()
        }
    }

    pub fn next(&mut self) -> Option<Statement> {
        loop {
            let frame = self.frames.last_mut()?;
            if let Some(statement) = frame.body.get(frame.next) {
                frame.next += 1;
                self.bytes_read += statement.text.len() + STATEMENT_COST;
                return Some(statement.clone());
            }
            frame.next = 0;
            frame.repeats -= 1;
            if frame.repeats == 0 {
                self.frames.pop();
            }
        }
    }

    pub fn exceeded_limit(&self) -> Option<String> {
        if self.too_deep {
            return Some(format!("macros and included files nest more than {} deep", limits::NESTING));
        }
        let limit = limits::EXPANDED_BYTES;
        (self.bytes_read > limit).then(|| format!("it expands to more than {} MiB of text", limit >> 20))
    }

    pub fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|&condition| condition != Condition::Taking)
    }

    pub fn has_open_condition(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Reads the statements of a file next. All of its `size` counts as read, comments too.
    pub fn include(&mut self, body: Body, size: usize) {
        self.bytes_read += size;
        self.push(body, 1, false);
    }

    pub fn stop(&mut self) -> Result<(), AsmError> {
        self.frames.clear();
        self.conditions.clear();
        Ok(())
    }

    fn push(&mut self, body: Body, repeats: u64, is_macro: bool) {
        self.too_deep |= self.frames.len() > limits::NESTING;
        // Refuse at once what is sure to pass the limit. Only `.exitm` ends a repetition early.
        let may_exit = || body.iter().any(|it| it.text.windows(6).any(|word| word.eq_ignore_ascii_case(b".exitm")));
        let least = (body.len() as u64 * STATEMENT_COST as u64).saturating_mul(repeats);
        if least > limits::EXPANDED_BYTES as u64 && !may_exit() {
            self.bytes_read += limits::EXPANDED_BYTES;
        } else if repeats > 0 && !body.is_empty() {
            let macro_conditions = is_macro.then_some(self.conditions.len());
            self.frames.push(Frame { body, next: 0, repeats, macro_conditions });
        }
    }

    /// Takes the statements up to the `end` that matches the directive just read.
    fn block(&mut self, openers: &[&str], end: &str) -> Result<Body, AsmError> {
        let frame = self.frames.last_mut().expect("a statement was just read");
        let mut depth = 1;
        for (count, statement) in frame.body[frame.next..].iter().enumerate() {
            self.bytes_read += STATEMENT_COST;
            let mut cursor = Cursor::new(&statement.text);
            while cursor.attempt(|ahead| (ahead.name().is_ok() && ahead.eat(":")).then_some(())).is_some() {}
            depth += i32::from(openers.iter().any(|opener| cursor.eat_word(opener)));
            depth -= i32::from(cursor.eat_word(end) || end == ".endm" && cursor.eat_word(".endmacro"));
            if depth == 0 {
                let body = frame.body[frame.next..][..count].into();
                frame.next += count + 1;
                return Ok(body);
            }
        }
        Err(format!("there is no `{end}`"))
    }

    /// Appends `body` with each `\name` replaced.
    fn substitute(&mut self, body: &[Statement], values: &[(&[u8], &[u8])], out: &mut Vec<Statement>) {
        for statement in body {
            let mut text = Vec::with_capacity(statement.text.len());
            let mut rest = &statement.text[..];
            while let Some(&byte) = rest.split_off_first() {
                let name = || &rest[..rest.iter().take_while(|&&byte| is_name_byte(byte)).count()];
                if byte != b'\\' {
                    text.push(byte);
                } else if let Some(after) = rest.strip_prefix(b"()") {
                    rest = after;
                } else if let Some(after) = rest.strip_prefix(b"@") {
                    text.extend_from_slice(self.expansions.to_string().as_bytes());
                    rest = after;
                } else if let Some((name, value)) = values.iter().find(|entry| entry.0 == name()) {
                    text.extend_from_slice(value);
                    rest = &rest[name.len()..];
                } else {
                    text.push(byte);
                }
                if self.bytes_read + text.len() > limits::EXPANDED_BYTES {
                    break;
                }
            }
            self.bytes_read += text.len() + STATEMENT_COST;
            if self.bytes_read > limits::EXPANDED_BYTES {
                return;
            }
            if text == *statement.text {
                out.push(statement.clone());
            } else {
                out.extend(
                    split(&text, None, statement.file.clone())
                        .iter()
                        .map(|part| Statement { line: statement.line, ..part.clone() }),
                );
            }
        }
    }

    pub fn define_macro(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let body = self.block(&[".macro"], ".endm")?;
        let name = cursor.name()?.into_owned();
        let mut definition = Macro { parameters: Vec::new(), variadic: false, body };
        while cursor.eat(",") || !cursor.at_end() {
            let name = cursor.name()?.into_owned();
            definition.variadic = cursor.eat(":") && cursor.word() == b"vararg";
            let default = if cursor.eat("=") { argument(cursor) } else { b"" };
            definition.parameters.push((name, default.to_vec()));
        }
        if definition.parameters.len() > limits::NESTING {
            return Err(format!("a macro has more than {} parameters", limits::NESTING));
        }
        Rc::make_mut(&mut self.macros).insert(name, Rc::new(definition));
        Ok(())
    }

    pub fn purge_macro(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let name = cursor.name()?;
        Rc::make_mut(&mut self.macros).remove(&*name);
        Ok(())
    }

    pub fn exit_macro(&mut self) -> Result<(), AsmError> {
        let mut frames = self.frames.iter().enumerate().rev();
        let call = frames.find_map(|(depth, frame)| Some((depth, frame.macro_conditions?)));
        let (depth, conditions) = call.ok_or("`.exitm` is outside any macro")?;
        self.frames.truncate(depth);
        self.conditions.truncate(conditions);
        Ok(())
    }

    /// Expands the macro `name`. False if there is none.
    pub fn call_macro(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool, AsmError> {
        let Some(called) = self.macros.get(name).cloned() else { return Ok(false) };
        let mut values: Vec<_> = called.parameters.iter().map(|(name, default)| (&name[..], &default[..])).collect();
        let mut position = 0;
        while !cursor.at_end() {
            let named = cursor.attempt(|ahead| {
                let name = ahead.word();
                values.iter().position(|entry| entry.0 == name).filter(|_| !ahead.eat("==") && ahead.eat("="))
            });
            position = named.unwrap_or(position);
            let takes_rest = called.variadic && position + 1 == values.len();
            let value = if takes_rest { cursor.take_rest() } else { argument(cursor) };
            let entry = values.get_mut(position).ok_or_else(|| format!("too many arguments for {}", quoted(name)))?;
            entry.1 = if value.is_empty() { entry.1 } else { value };
            cursor.eat(",");
            position += 1;
        }
        let mut body = Vec::new();
        self.substitute(&called.body, &values, &mut body);
        self.expansions += 1;
        self.push(body.into(), 1, true);
        Ok(true)
    }

    pub fn repeat_for_each(&mut self, cursor: &mut Cursor, by_character: bool) -> Result<(), AsmError> {
        let body = self.block(REPETITIONS, ".endr")?;
        let name = cursor.name()?;
        let mut values = Vec::new();
        while cursor.eat(",") || !cursor.at_end() {
            let value = argument(cursor);
            if by_character { values.extend(value.chunks(1)) } else { values.push(value) }
        }
        let mut expanded = Vec::new();
        for value in values {
            self.substitute(&body, &[(&name, value)], &mut expanded);
        }
        self.push(expanded.into(), 1, false);
        Ok(())
    }
}

const REPETITIONS: &[&str] = &[".rept", ".rep", ".irp", ".irpc"];

/// One argument of a macro: up to a comma, or to a blank that is not beside an operator.
fn argument<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let text = cursor.rest();
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/&|^<>=".contains(byte));
    let mut end = 0;
    let mut depth = 0;
    while let Some(&byte) = text.get(end) {
        end += match byte {
            b'"' => string_length(&text[end..]),
            b',' if depth <= 0 => break,
            b' ' | b'\t' if depth <= 0 => {
                let after = text[end..].trim_ascii_start();
                if !is_operator(text[..end].last()) && !is_operator(after.first()) {
                    break;
                }
                text.len() - end - after.len()
            }
            _ => {
                depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
                1
            }
        };
    }
    *cursor = Cursor::new(&text[end..]);
    let value = text[..end].trim_ascii_end();
    value.strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")).unwrap_or(value)
}

impl Assembler<'_> {
    /// Carries out `.if` and its relatives, which count even where statements are skipped. False for any other.
    pub(super) fn conditional(&mut self, treatment: Treatment, cursor: &mut Cursor) -> Result<bool, AsmError> {
        const UNOPENED: &str = "it has no `.if`";
        let (state, test) = match treatment {
            Treatment::EndIf => return Ok(self.source.conditions.pop().map(|_| true).ok_or(UNOPENED)?),
            Treatment::Else(test) => (self.source.conditions.pop().ok_or(UNOPENED)?, test),
            Treatment::If(test) if self.source.is_skipping() => (Condition::Done, test),
            Treatment::If(test) => (Condition::Seeking, test),
            _ => return Ok(false),
        };
        let holds = if state == Condition::Seeking { test(self, cursor) } else { Ok(false) };
        self.source.conditions.push(match (state, &holds) {
            (Condition::Seeking, Ok(true)) => Condition::Taking,
            (Condition::Seeking, _) => Condition::Seeking,
            _ => Condition::Done,
        });
        holds.map(|_| true)
    }

    pub(super) fn repeat(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let body = self.source.block(REPETITIONS, ".endr")?;
        let count = u64::try_from(self.constant(cursor)?).map_err(|_| "the count is negative")?;
        self.source.push(body, count, false);
        Ok(())
    }
}
