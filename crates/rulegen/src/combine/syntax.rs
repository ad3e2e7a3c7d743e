//! Parses one rule, `pattern => result if guard`, into a list of terms. Families are already expanded here.

use super::operations::{self, OPERATIONS};

pub enum Form {
    /// A name in lower case, where it first stands.
    Any,
    /// A name in upper case, where it first stands.
    Constant,
    /// `i8::MIN` and `i8::MAX` stand for the signed limits of any width.
    Literal(i8),
    /// The name of an earlier term.
    Same(usize),
    /// `[Rust]`
    Computed(String),
    Operation {
        op: usize,
        flags: Vec<String>,
        is_one_use: bool,
        operands: Vec<usize>,
    },
}

pub struct Term {
    pub form: Form,
    /// `i1` or `int`.
    pub annotation: Option<String>,
}

#[derive(Default)]
pub struct Rule {
    /// The pattern's and then the result's, each in preorder.
    pub terms: Vec<Term>,
    /// Where the result's start.
    pub result: usize,
    pub names: Vec<(String, usize)>,
    pub guard: Option<String>,
}

impl Rule {
    pub fn operands(&self, term: usize) -> &[usize] {
        if let Form::Operation { operands, .. } = &self.terms[term].form { operands } else { &[] }
    }

    /// How many of these terms name `term` again.
    pub fn repeats(&self, term: usize, among: std::ops::Range<usize>) -> usize {
        self.terms[among].iter().filter(|other| matches!(other.form, Form::Same(named) if named == term)).count()
    }
}

pub fn parse(line: &str) -> Result<Rule, String> {
    let (pattern, rest) = line.split_once(" => ").ok_or("expected `pattern => result`")?;
    let (result, guard) = rest.split_once(" if ").map_or((rest, None), |(result, guard)| (result, Some(guard)));
    let rule = Rule { guard: guard.map(str::to_owned), ..Rule::default() };
    let mut parser = Parser { rest: pattern, rule, is_result: false };
    parser.whole()?;
    parser.rule.result = parser.rule.terms.len();
    parser.rest = result;
    parser.is_result = true;
    parser.whole()?;
    let rule = parser.rule;
    if rule.operands(0).is_empty() {
        return Err("a pattern is an operation".to_owned());
    }
    for (name, term) in rule.names.iter().filter(|name| !matches!(rule.terms[name.1].form, Form::Constant)) {
        if rule.repeats(*term, rule.result..rule.terms.len()) > 1 + rule.repeats(*term, 0..rule.result) {
            return Err(format!("`{name}` may be undef, so the result must not use it more often than the pattern"));
        }
    }
    Ok(rule)
}

struct Parser<'a> {
    rest: &'a str,
    rule: Rule,
    is_result: bool,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<(), String> {
        self.term()?;
        if self.rest.trim().is_empty() { Ok(()) } else { Err(format!("unexpected `{}`", self.rest.trim())) }
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find([' ', '(', ')', '@']).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn push(&mut self, form: Form, annotation: Option<&str>) -> usize {
        self.rule.terms.push(Term { form, annotation: annotation.map(str::to_owned) });
        self.rule.terms.len() - 1
    }

    fn term(&mut self) -> Result<usize, String> {
        if self.eat('(') {
            return self.operation();
        }
        if self.is_result && self.eat('[') {
            let (code, rest) = self.rest.split_once(']').ok_or("`[` is never closed")?;
            self.rest = rest;
            return Ok(self.push(Form::Computed(code.to_owned()), None));
        }
        let word = self.word();
        self.leaf(word)
    }

    fn leaf(&mut self, word: &str) -> Result<usize, String> {
        let (name, annotation) = split_annotation(word);
        let limit = [("min", i8::MIN), ("max", i8::MAX)].into_iter().find(|limit| limit.0 == name);
        let number = name.parse().ok().filter(|number| (i8::MIN + 1..i8::MAX).contains(number));
        if let Some(literal) = number.or(limit.map(|limit| limit.1)) {
            return Ok(self.push(Form::Literal(literal), annotation));
        }
        if let Ok(truth) = name.parse::<bool>() {
            return Ok(self.push(Form::Literal(truth.into()), Some("i1")));
        }
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || name == "w" {
            return Err(format!("expected an operand, found `{word}`"));
        }
        if let Some(&(_, term)) = self.rule.names.iter().find(|known| known.0 == name) {
            return Ok(self.push(Form::Same(term), annotation));
        }
        if self.is_result {
            return Err(format!("`{name}` is not bound"));
        }
        self.rule.names.extend((name != "_").then(|| (name.to_owned(), self.rule.terms.len())));
        if self.eat('@') {
            return self.term();
        }
        Ok(self.push(if name.starts_with(char::is_uppercase) { Form::Constant } else { Form::Any }, annotation))
    }

    fn operation(&mut self) -> Result<usize, String> {
        let (head, annotation) = split_annotation(self.word());
        let (head, is_one_use) = head.strip_suffix('!').map_or((head, false), |head| (head, true));
        let mut parts = head.split('.');
        let written = parts.next().unwrap_or_default();
        // Shorthands: the operation, and the literal operand that is left out, with its place.
        let (name, implied) = match written {
            "not" => ("xor", Some((1, "-1"))),
            "neg" => ("sub", Some((0, "0"))),
            "land" => ("select", Some((2, "false"))),
            "lor" => ("select", Some((1, "true"))),
            other => (other, None),
        };
        let op = operations::find(name).ok_or_else(|| format!("there is no operation `{name}`"))?;
        let term = self.push(Form::Any, annotation);
        let mut operands = Vec::new();
        loop {
            match implied {
                Some((place, literal)) if place == operands.len() => operands.push(self.leaf(literal)?),
                _ if self.eat(')') => break,
                _ => operands.push(self.term()?),
            }
        }
        if operands.len() != OPERATIONS[op].arity {
            return Err(format!("`{written}` takes {} operands", OPERATIONS[op].arity - implied.iter().len()));
        }
        self.rule.terms[term].form =
            Form::Operation { op, flags: parts.map(str::to_owned).collect(), is_one_use, operands };
        Ok(term)
    }
}

fn split_annotation(word: &str) -> (&str, Option<&str>) {
    word.split_once(':').map_or((word, None), |(head, annotation)| (head, Some(annotation)))
}
