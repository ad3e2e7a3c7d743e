//! The parser's state and its steps over tokens. The other files add the grammar, one topic each.
//!
//! The parser looks one token ahead. After an error its scratch stacks may hold leftovers, which `seek` drops.

use std::borrow::Cow;
use std::fmt::Display;

use limpid_ir::metadata::{Metadata, Operand};
use limpid_ir::{Attr, AttrListId, AttrSetId, Attributes, Const, ConstPool, Type, Types, limits, print};
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token};
use super::outline;
use super::symbols::Symbols;
use crate::Error;

/// An error whose line is not worked out yet: an offset and a cause.
#[derive(Debug)]
pub(super) struct Fault(Box<(usize, String)>);

pub(super) type Result<T> = std::result::Result<T, Fault>;

#[cold]
pub(super) fn fault(offset: usize, message: impl Display) -> Fault {
    Fault(Box::new((offset, message.to_string())))
}

impl Fault {
    pub fn in_text(self, input: &[u8]) -> Error {
        let (offset, message) = *self.0;
        Error::at(input, offset, message)
    }
}

/// What the parser adds constants and metadata to.
pub(super) enum Stage<'a> {
    /// The module's tables. The parser's pool is the module's.
    Tables(&'a mut Metadata),
    /// A body, beside the module's frozen metadata and constants. The parser's pool is the function's.
    Body(&'a Metadata, &'a ConstPool),
}

pub(super) struct Parser<'a> {
    pub input: &'a [u8],
    pub token: Token<'a>,
    lexer: Lexer<'a>,
    depth: u32,
    pub symbols: &'a Symbols<'a>,
    pub types: &'a Types,
    pub attributes: &'a Attributes,
    pub stage: Stage<'a>,
    pub pool: ConstPool,
    /// Named types that were met before their definition was read.
    pub unresolved_types: Vec<u32>,

    // Stacks of the parts of whatever is being read, so that nothing is allocated for it.
    pub type_key: Vec<u32>,
    pub members: Vec<Const>,
    pub node_operands: Vec<Operand>,
    pub attrs: Vec<Attr>,

    // What this thread has already interned.
    pub type_cache: FxHashMap<Box<[u32]>, Type>,
    pub set_cache: FxHashMap<Vec<Attr>, AttrSetId>,
    /// By the text of an argument's attributes, up to the `%` of its value.
    pub spelled_sets: FxHashMap<&'a [u8], AttrSetId>,
    pub list_cache: FxHashMap<Box<[AttrSetId]>, AttrListId>,
    pub kind_cache: FxHashMap<&'a [u8], u32>,
}

impl<'a> Parser<'a> {
    pub fn new(
        input: &'a [u8],
        symbols: &'a Symbols<'a>,
        (types, attributes): (&'a Types, &'a Attributes),
        stage: Stage<'a>,
        pool: ConstPool,
    ) -> Self {
        let mut lexer = Lexer::new(input, input.len());
        Parser {
            input,
            token: lexer.next_token(),
            lexer,
            depth: 0,
            symbols,
            types,
            attributes,
            stage,
            pool,
            unresolved_types: Vec::new(),
            type_key: Vec::new(),
            members: Vec::new(),
            node_operands: Vec::new(),
            attrs: Vec::new(),
            type_cache: FxHashMap::default(),
            set_cache: FxHashMap::default(),
            spelled_sets: FxHashMap::default(),
            list_cache: FxHashMap::default(),
            kind_cache: FxHashMap::default(),
        }
    }

    /// Starts afresh at `offset`.
    pub fn seek(&mut self, offset: usize) {
        self.type_key.clear();
        self.members.clear();
        self.node_operands.clear();
        self.jump(offset);
    }

    /// Goes on at `offset`.
    pub fn jump(&mut self, offset: usize) {
        self.lexer = Lexer::new(self.input, offset);
        self.advance();
    }

    /// The offset just past the current token.
    #[inline]
    pub fn position(&self) -> usize {
        self.lexer.position()
    }

    /// Goes on at a token that `lexer` has just made.
    #[inline]
    pub fn resume(&mut self, token: Token<'a>, lexer: Lexer<'a>) {
        self.token = token;
        self.lexer = lexer;
    }

    #[inline]
    pub fn pool_of(&self, constant: Const) -> &ConstPool {
        match self.stage {
            Stage::Body(_, shared) if !constant.is_local() => shared,
            _ => &self.pool,
        }
    }

    pub fn advance(&mut self) {
        self.token = self.lexer.next_token();
    }

    #[inline]
    pub fn take(&mut self) -> Token<'a> {
        let token = self.token;
        self.advance();
        token
    }

    /// The token after the current one.
    pub fn peek(&self) -> Token<'a> {
        self.lexer.clone().next_token()
    }

    #[inline]
    pub fn at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    #[inline]
    pub fn eat(&mut self, punct: u8) -> bool {
        self.at(punct).then(|| self.advance()).is_some()
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.token.word() == word.as_bytes()).then(|| self.advance()).is_some()
    }

    /// Eats a comma, unless metadata attachments start with it.
    #[inline]
    pub fn eat_list_comma(&mut self) -> bool {
        self.at(b',') && !self.lexer.is_before_metadata_name() && self.eat(b',')
    }

    #[inline]
    pub fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected(format_args!("'{}'", char::from(punct)))) }
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("'{word}'"))) }
    }

    /// Eats a word that `lookup` knows.
    #[inline]
    pub fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        (self.token.kind == Kind::Word).then(|| lookup(self.token.text)).flatten().inspect(|_| self.advance())
    }

    #[inline]
    pub fn keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.expected(what))
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.token.kind == Kind::String { Ok(self.take().unescaped()) } else { Err(self.expected("a string")) }
    }

    /// The value of an integer of at most 64 bits and a sign.
    #[inline]
    fn integer(&self) -> Option<i128> {
        match (self.token.kind, self.token.text) {
            (Kind::Int, text) if self.token.number == u64::MAX => str::from_utf8(text).ok()?.parse().ok(),
            (Kind::Int, [b'-', ..]) => Some(-i128::from(self.token.number)),
            (Kind::Int, _) => Some(self.token.number.into()),
            (Kind::Word, [b'u', b'0', b'x', digits @ ..]) => {
                i128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
            }
            _ => None,
        }
    }

    #[inline]
    pub fn unsigned<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let value = self.integer().and_then(|value| T::try_from(value).ok()).inspect(|_| self.advance());
        value.ok_or_else(|| self.expected(format_args!("an unsigned integer of at most {} bits", 8 * size_of::<T>())))
    }

    pub fn signed(&mut self) -> Result<i64> {
        let value = self.integer().and_then(|value| value.try_into().ok()).inspect(|_| self.advance());
        value.ok_or_else(|| self.expected("an integer of at most 64 bits"))
    }

    /// Runs `parse` one level deeper. Every cycle in the grammar goes through here.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// `( item )`.
    pub fn bracketed<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = item(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Any number of items between brackets, with commas between them.
    #[inline]
    pub fn list(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut has_more = self.start_list(open, close)?;
        while has_more {
            item(self)?;
            has_more = self.continue_list(close)?;
        }
        Ok(())
    }

    /// Eats the opening bracket, and says whether an item follows. If none does, it eats the closing one too.
    #[inline]
    pub fn start_list(&mut self, open: u8, close: u8) -> Result<bool> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Eats a comma or the closing bracket, and says whether an item follows.
    #[inline]
    pub fn continue_list(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            return Ok(true);
        }
        if self.eat(close) { Ok(false) } else { Err(self.expected(format_args!("',' or '{}'", char::from(close)))) }
    }

    /// A list in round brackets. Says whether it ends with `...`.
    pub fn variadic_list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.list(b'(', b')', |parser| {
            if variadic {
                return Err(parser.expected("nothing after '...'"));
            }
            variadic = parser.token.kind == Kind::Ellipsis;
            if !variadic {
                return item(parser);
            }
            parser.advance();
            Ok(())
        })?;
        Ok(variadic)
    }

    /// Steps over the bracket that is next, with all that it holds.
    pub fn skip_group(&mut self) -> Result<()> {
        outline::group_end(self.input, self.token.offset, |_| {}).map(|end| self.jump(end))
    }

    /// The current token as it is written, cut short, for a message.
    fn found(&self) -> String {
        match (self.token.kind, self.token.text) {
            (Kind::End, _) => "the end of the file".into(),
            (Kind::Invalid, b"\"") => "a string that is never closed".into(),
            (Kind::Invalid, b"\x1b") => "a terminal's colour code; save the text without colours".into(),
            (Kind::Invalid, [0x80..=0xff]) => {
                let character =
                    self.input[self.token.offset..].utf8_chunks().next().and_then(|it| it.valid().chars().next());
                let what =
                    character.map_or("a byte past ASCII".into(), |it| format!("the character U+{:04X}", u32::from(it)));
                format!("{what}, which can stand only in a string or a comment")
            }
            _ => quote(&self.input[self.token.offset..self.lexer.position()]),
        }
    }

    #[cold]
    pub fn expected(&self, what: impl Display) -> Fault {
        fault(self.token.offset, format_args!("expected {what}, found {}", self.found()))
    }

    #[cold]
    pub fn unsuited(&self, ty: Type) -> Fault {
        let ty = print::ty(self.types, ty);
        fault(self.token.offset, format_args!("{} is not a constant of type '{ty}'", self.found()))
    }

    #[cold]
    pub fn mismatch(&self, offset: usize, found: Type, expected: Type) -> Fault {
        let (found, expected) = (print::ty(self.types, found), print::ty(self.types, expected));
        fault(offset, format_args!("expected type '{expected}', but this has type '{found}'"))
    }

    #[cold]
    pub fn undefined(&self, what: &str, name: &Token<'_>) -> Fault {
        fault(name.offset, format_args!("the {what} {} is not defined", quote_token(self.input, name.offset)))
    }

    #[cold]
    fn too_deep(&self) -> Fault {
        fault(self.token.offset, format_args!("this nests deeper than the limit of {}", limits::MAX_NESTING))
    }
}

#[cold]
pub(super) fn redefined(input: &[u8], offset: usize) -> Fault {
    fault(offset, format_args!("{} is defined twice", quote_token(input, offset)))
}

fn quote_token(input: &[u8], offset: usize) -> String {
    let mut lexer = Lexer::new(input, offset);
    lexer.next_token();
    quote(&input[offset..lexer.position()])
}

fn quote(text: &[u8]) -> String {
    const SHOWN: usize = 60;
    let shown = text[..text.len().min(SHOWN)].escape_ascii().to_string().replace("\\\"", "\"");
    format!("'{shown}{}'", if text.len() > SHOWN { "…" } else { "" })
}
