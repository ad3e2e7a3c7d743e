//! The first pass: where each top-level entity starts and what it is called.
//!
//! Tokens are made only outside brackets. Bodies, initializers and metadata nodes, which are nearly all of a file, are
//! stepped over sixteen bytes at a time.

use std::ops::Range;

use memchr::memchr;

use super::lexer::{Kind, Lexer, Token, comment_end};
use super::parser::{Result, fault};

/// In the order in which entities are read, and in which globals are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntityKind {
    Type,
    /// The triple, the data layout, module assembly, or text that starts no entity.
    Directive,
    AttributeGroup,
    Comdat,
    Variable,
    Function,
    Alias,
    IFunc,
    NamedMetadata,
    /// A summary entry or a use-list order, neither of which affects code.
    Ignored,
}

pub(super) struct Entity<'a> {
    pub kind: EntityKind,
    /// From its first token to the next entity's.
    pub range: Range<usize>,
    /// The token that names it, or else its first.
    pub name: Token<'a>,
    /// The address space of a global's address.
    pub address_space: u64,
    /// A function's last braces.
    pub body: Range<usize>,
}

/// A numbered metadata node. There may be millions.
pub(super) struct NodeEntity {
    pub number: u64,
    pub range: Range<u32>,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub entities: Vec<Entity<'a>>,
    pub nodes: Vec<NodeEntity>,
    /// The offsets in bodies of each `@llvm.`.
    pub intrinsic_uses: Vec<usize>,
    /// The offsets in bodies of each `!{` that is not `!{}`.
    pub body_tuples: Vec<usize>,
    /// The offsets in bodies of the string in each `syncscope("…")`.
    pub sync_scopes: Vec<usize>,
}

struct Scanner<'a> {
    input: &'a [u8],
    lexer: Lexer<'a>,
    token: Token<'a>,
    outline: Outline<'a>,
}

pub(super) fn scan(input: &[u8]) -> Result<Outline<'_>> {
    let mut lexer = Lexer::new(input, 0);
    let mut scanner = Scanner { input, token: lexer.next_token(), lexer, outline: Outline::default() };
    while scanner.token.kind != Kind::End {
        scanner.entity()?;
    }
    Ok(scanner.outline)
}

impl<'a> Scanner<'a> {
    fn entity(&mut self) -> Result<()> {
        let first = self.token;
        let kind = match (first.kind, first.word()) {
            (Kind::Local | Kind::LocalId, _) => EntityKind::Type,
            (Kind::Global | Kind::GlobalId, _) => EntityKind::Variable,
            (Kind::Comdat, _) => EntityKind::Comdat,
            (Kind::MetaName | Kind::MetaId, _) => EntityKind::NamedMetadata,
            (Kind::SummaryId, _) | (_, b"uselistorder" | b"uselistorder_bb") => EntityKind::Ignored,
            (_, b"define" | b"declare") => EntityKind::Function,
            (_, b"attributes") => EntityKind::AttributeGroup,
            _ => EntityKind::Directive,
        };
        let kind = if self.starts_entity() { kind } else { EntityKind::Directive };
        let mut entity = Entity { kind, range: first.offset..0, name: first, address_space: 0, body: 0..0 };
        // Whether an `addrspace` here would be that of the global itself.
        let mut owns_address_space = kind == EntityKind::Variable;
        self.step(&mut entity)?;
        while !self.starts_entity() {
            let is_unnamed = entity.name.kind == Kind::Word;
            match (entity.kind, self.token.kind, self.token.word()) {
                (EntityKind::Function, Kind::Global | Kind::GlobalId, _)
                | (EntityKind::AttributeGroup, Kind::AttributeGroup, _)
                    if is_unnamed =>
                {
                    entity.name = self.token;
                    owns_address_space = true;
                }
                (EntityKind::Variable, _, b"alias") => {
                    entity.kind = EntityKind::Alias;
                    owns_address_space = false;
                }
                (EntityKind::Variable, _, b"ifunc") => {
                    entity.kind = EntityKind::IFunc;
                    owns_address_space = false;
                }
                (EntityKind::Alias, Kind::Punct(b','), _) => owns_address_space = true,
                (_, _, b"global" | b"constant" | b"prefix" | b"prologue" | b"personality") => {
                    owns_address_space = false
                }
                (_, _, b"addrspace") if owns_address_space => {
                    let mut lexer = self.lexer.clone();
                    entity.address_space = [lexer.next_token(), lexer.next_token()][1].number;
                }
                _ => {}
            }
            self.step(&mut entity)?;
        }
        entity.range.end = self.token.offset;
        if first.kind == Kind::MetaId && kind == EntityKind::NamedMetadata {
            let range = entity.range.start as u32..entity.range.end as u32;
            self.outline.nodes.push(NodeEntity { number: first.number, range });
        } else {
            self.outline.entities.push(entity);
        }
        Ok(())
    }

    /// Whether the current token is the first of an entity, or the end.
    fn starts_entity(&self) -> bool {
        let next = || self.lexer.clone().next_token();
        match self.token.kind {
            Kind::End => true,
            Kind::Local | Kind::LocalId | Kind::Global | Kind::GlobalId | Kind::Comdat => {
                next().kind == Kind::Punct(b'=')
            }
            Kind::MetaName | Kind::MetaId | Kind::SummaryId => next().kind == Kind::Punct(b'='),
            _ => match self.token.word() {
                b"define" | b"declare" | b"attributes" | b"module" | b"source_filename" => true,
                b"uselistorder" | b"uselistorder_bb" => true,
                b"target" => next().kind == Kind::Word,
                _ => false,
            },
        }
    }

    /// Moves past one token, or a whole bracket.
    fn step(&mut self, entity: &mut Entity<'a>) -> Result<()> {
        if let Kind::Punct(open @ (b'(' | b'[' | b'{')) = self.token.kind {
            let (input, start, outline) = (self.input, self.token.offset, &mut self.outline);
            let may_be_body = open == b'{' && entity.kind == EntityKind::Function && entity.name.kind != Kind::Word;
            let end = group_end(input, start, |at| {
                if may_be_body {
                    outline.note(input, at);
                }
            })?;
            if may_be_body {
                entity.body = start..end;
            }
            self.lexer = Lexer::new(input, end);
        }
        self.token = self.lexer.next_token();
        Ok(())
    }
}

impl Outline<'_> {
    /// Records what a body has at `at`, if the tables must provide for it.
    #[inline]
    fn note(&mut self, input: &[u8], at: usize) {
        let (before, after) = input.split_at(at);
        if after.starts_with(b"@llvm.") {
            self.intrinsic_uses.push(at);
        } else if before.ends_with(b"!") && after.starts_with(b"{") && !after.starts_with(b"{}") {
            self.body_tuples.push(at - 1);
        } else if after.starts_with(b"\"")
            && let Some(before) = before.trim_ascii_end().strip_suffix(b"(")
            && before.trim_ascii_end().ends_with(b"syncscope")
        {
            self.sync_scopes.push(at);
        }
    }
}

/// The offset just past the bracket that closes the one at `start`. `visit` is given the offset of each `@`, string and
/// like bracket on the way.
pub(super) fn group_end(input: &[u8], start: usize, mut visit: impl FnMut(usize)) -> Result<usize> {
    let open = input[start];
    let close = if open == b'(' { b')' } else { open + 2 };
    let unclosed = || fault(start, format_args!("this '{}' is never closed", char::from(open)));
    let (mut at, mut depth) = (start + 1, 1usize);
    loop {
        at += find_structural(&input[at..], open, close).ok_or_else(unclosed)?;
        match input[at] {
            byte if byte == close => depth -= 1,
            b'/' if input.get(at + 1) != Some(&b'*') => {}
            b'/' | b';' => at = comment_end(input, at).ok_or_else(|| fault(at, "this comment is never closed"))? - 1,
            b'"' => {
                visit(at);
                at += memchr(b'"', &input[at + 1..]).ok_or_else(|| fault(at, "this string is never closed"))? + 1;
            }
            byte => {
                visit(at);
                depth += usize::from(byte == open);
            }
        }
        at += 1;
        if depth == 0 {
            return Ok(at);
        }
    }
}

/// The index of the first byte that matters to [`group_end`].
#[inline]
fn find_structural(bytes: &[u8], open: u8, close: u8) -> Option<usize> {
    // Without branches, so that a whole chunk is tested in a few vector instructions.
    let matters = |b: u8| (b == open) | (b == close) | (b == b'@') | (b == b'"') | (b == b';') | (b == b'/');
    let (chunks, rest) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut marks = *chunk;
        for mark in &mut marks {
            *mark = u8::from(matters(*mark)).wrapping_neg();
        }
        let marks = u128::from_le_bytes(marks);
        if marks != 0 {
            return Some(16 * index + marks.trailing_zeros() as usize / 8);
        }
    }
    rest.iter().position(|&byte| matters(byte)).map(|index| 16 * chunks.len() + index)
}
