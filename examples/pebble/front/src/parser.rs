//! Parses one entry, and resolves its names as it goes.

use std::collections::HashMap;

use crate::lexer::Token;
use crate::{Callee, Error, Expr, Function, Operator, Place};

/// This bounds the depth of what recurses over an entry.
const MAX_TOKENS: usize = 1000;
const KEYWORDS: [&str; 5] = ["fn", "let", "if", "else", "while"];
/// From the loosest to the tightest.
const OPERATORS: [&[(&str, Operator)]; 3] = [
    &[("<", Operator::Less), (">", Operator::Greater), ("==", Operator::Equal)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)],
];

/// What earlier entries have defined.
#[derive(Default)]
pub struct Globals {
    pub variables: HashMap<String, u64>,
    /// With the number of parameters.
    pub functions: HashMap<String, (Callee, usize)>,
}

/// What to do with an entry's function.
pub enum Entry<'a> {
    Define(&'a str),
    /// Run it, and give its result to this global variable.
    Let(&'a str),
    Show,
}

struct Parser<'a, 'g> {
    tokens: &'a [Token<'a>],
    globals: &'g Globals,
    /// The function that is being defined, which may call itself.
    own: Option<(&'a str, (Callee, usize))>,
    /// The variables that can be seen, innermost last.
    visible: Vec<(&'a str, usize)>,
    locals: usize,
}

/// `free_slot` is where the address of a new function will be.
pub fn parse<'a>(
    tokens: &'a [Token<'a>],
    globals: &Globals,
    free_slot: u64,
    serial: usize,
) -> Result<(Entry<'a>, Function), Error> {
    if let Some(&token) = tokens.get(MAX_TOKENS) {
        return fail(token, format!("an entry has at most {MAX_TOKENS} tokens"));
    }
    let mut parser = Parser { tokens, globals, own: None, visible: Vec::new(), locals: 0 };
    let entry = if parser.eat("fn") {
        Entry::Define(parser.header(free_slot)?)
    } else if parser.eat("let") {
        Entry::Let(parser.binding()?)
    } else {
        Entry::Show
    };
    let (name, params) = parser.own.map_or(("entry", 0), |(name, (_, params))| (name, params));
    let body = if parser.own.is_some() { parser.block()? } else { parser.expression()? };
    parser.eat(";");
    if !parser.tokens[0].text.is_empty() {
        return parser.expected("the end of the entry");
    }
    Ok((entry, Function { symbol: format!("{name}.{serial}"), params, locals: parser.locals, body }))
}

fn fail<T>(token: Token<'_>, message: String) -> Result<T, Error> {
    Err(Error { offset: token.offset, message })
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.tokens[0].text == text;
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expected<T>(&self, what: &str) -> Result<T, Error> {
        fail(self.tokens[0], format!("expected {what}"))
    }

    fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self, what: &str) -> Result<Token<'a>, Error> {
        let token = self.tokens[0];
        if !token.text.starts_with(char::is_alphabetic) || KEYWORDS.contains(&token.text) {
            return self.expected(what);
        }
        self.expect(token.text).map(|()| token)
    }

    /// Items with `separator` between them, up to `close`.
    fn list<T>(
        &mut self,
        (separator, close): (&str, &str),
        item: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(separator) && self.tokens[0].text != close {
                return self.expected(&format!("`{separator}` or `{close}`"));
            }
        }
        Ok(items)
    }

    fn declare(&mut self, name: &'a str) -> Place {
        self.visible.push((name, self.locals));
        self.locals += 1;
        Place::Local(self.locals - 1)
    }

    /// What is between `fn` and the body.
    fn header(&mut self, free_slot: u64) -> Result<&'a str, Error> {
        let name = self.name("a name")?;
        self.expect("(")?;
        let params = self.list((",", ")"), |parser| parser.name("a name").map(|it| parser.declare(it.text)))?.len();
        let callee = match self.globals.functions.get(name.text) {
            None => Callee::Slot(free_slot),
            Some((Callee::Host(_), _)) => return fail(name, format!("`{}` is built in", name.text)),
            Some(&(slot, count)) if count == params => slot,
            Some((_, count)) => return fail(name, format!("`{}` must keep its {count} parameter(s)", name.text)),
        };
        self.own = Some((name.text, (callee, params)));
        Ok(name.text)
    }

    /// What is between `let` and the value.
    fn binding(&mut self) -> Result<&'a str, Error> {
        let name = self.name("a name")?;
        self.expect("=").map(|()| name.text)
    }

    fn block(&mut self) -> Result<Expr, Error> {
        let outer = self.visible.len();
        self.expect("{")?;
        let statements = self.list((";", "}"), |parser| {
            if !parser.eat("let") {
                return parser.expression();
            }
            let (name, value) = (parser.binding()?, parser.expression()?);
            Ok(Expr::Set(parser.declare(name), value.into()))
        })?;
        self.visible.truncate(outer);
        Ok(Expr::Block(statements))
    }

    fn expression(&mut self) -> Result<Expr, Error> {
        let (left, sign) = (self.binary(0)?, self.tokens[0]);
        match left {
            _ if !self.eat("=") => Ok(left),
            Expr::Get(place) => Ok(Expr::Set(place, self.expression()?.into())),
            _ => fail(sign, "only a variable can be assigned".to_owned()),
        }
    }

    fn binary(&mut self, level: usize) -> Result<Expr, Error> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            left = Expr::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn primary(&mut self) -> Result<Expr, Error> {
        let text = self.tokens[0].text;
        if text.starts_with(|it: char| it.is_ascii_digit()) {
            let Ok(number) = text.parse() else { return self.expected("a number") };
            self.expect(text).map(|()| Expr::Number(number))
        } else if self.eat("-") {
            Ok(Expr::Binary(Operator::Subtract, Expr::Number(0.0).into(), self.primary()?.into()))
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("if") {
            let (condition, then) = (self.expression()?, self.block()?);
            let otherwise = if self.eat("else") { self.primary()? } else { Expr::Number(0.0) };
            Ok(Expr::If(condition.into(), then.into(), otherwise.into()))
        } else if self.eat("while") {
            Ok(Expr::While(self.expression()?.into(), self.block()?.into()))
        } else if text == "{" {
            self.block()
        } else {
            let name = self.name("an expression")?;
            if self.eat("(") { self.call(name) } else { self.variable(name) }
        }
    }

    fn variable(&self, name: Token<'_>) -> Result<Expr, Error> {
        let local = self.visible.iter().rfind(|it| it.0 == name.text).map(|it| Place::Local(it.1));
        match local.or_else(|| self.globals.variables.get(name.text).copied().map(Place::Global)) {
            Some(place) => Ok(Expr::Get(place)),
            None => fail(name, format!("there is no variable `{}`", name.text)),
        }
    }

    fn call(&mut self, name: Token<'_>) -> Result<Expr, Error> {
        let own = self.own.filter(|own| own.0 == name.text).map(|own| own.1);
        let Some((callee, params)) = own.or_else(|| self.globals.functions.get(name.text).copied()) else {
            return fail(name, format!("there is no function `{}`", name.text));
        };
        let args = self.list((",", ")"), Self::expression)?;
        if args.len() != params {
            return fail(name, format!("`{}` takes {params} argument(s), not {}", name.text, args.len()));
        }
        Ok(Expr::Call(callee, args))
    }
}
