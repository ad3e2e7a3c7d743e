//! Takes one line of machine IR apart. Blanks between tokens mean nothing, and a `;` starts a comment.

use std::str::FromStr;

use limpid_target::Error;

/// What is wrong with a line.
pub type Parsed<T> = Result<T, String>;

pub fn at_line(line: usize, problem: String) -> Error {
    Error::invalid(format!("line {line}: {problem}"))
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// Never starts with a blank.
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Cursor { rest: line.trim() }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.is_at_end() { Ok(()) } else { self.expected("the end of the line") }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.rest.split_whitespace().next().filter(|_| !self.is_at_end()) {
            Some(found) => Err(format!("expected {what}, not `{found:.40}`")),
            None => Err(format!("expected {what} before the end of the line")),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        token
    }

    fn take_while(&mut self, what: &str, is_part: impl Fn(char) -> bool) -> Parsed<&'a str> {
        match self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len()) {
            0 => self.expected(what),
            length => Ok(self.take(length)),
        }
    }

    /// Whether `token` comes next. One that ends in a letter must end its word.
    pub fn sees(&self, token: &str) -> bool {
        let runs_on = |rest: &str| token.ends_with(is_word_part) && rest.starts_with(is_word_part);
        self.rest.strip_prefix(token).is_some_and(|rest| !runs_on(rest))
    }

    pub fn sees_number(&self) -> bool {
        self.rest.strip_prefix('-').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn sees_register(&self) -> bool {
        self.sees("$") || self.rest.strip_prefix('%').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.sees(token);
        if is_there {
            self.take(token.len());
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        self.take_while("a word", is_word_part)
    }

    /// The value of whichever word comes next.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        match choices.iter().find(|(word, _)| self.eat(word)) {
            Some(&(_, value)) => Ok(value),
            None => self.expected(&choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or ")),
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let digits = self.take_while("a number", |c| c.is_ascii_digit() || c == '-')?;
        digits.parse().map_err(|_| format!("{digits:.40} is out of range here"))
    }

    /// A frequency or a weight.
    pub fn real(&mut self) -> Parsed<f32> {
        let text = self.take_while("a number", |c| is_word_part(c) || c == '.')?;
        text.parse().ok().filter(|&value: &f32| value >= 0.0).ok_or_else(|| format!("{text:.40} is no frequency"))
    }

    /// A power of two, as its logarithm.
    pub fn alignment(&mut self) -> Parsed<u8> {
        match self.number::<u64>()? {
            bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(bytes.ilog2() as u8),
            bytes => Err(format!("{bytes} is no alignment")),
        }
    }

    /// A number below `count`, which is how many there are of `what`.
    pub fn index(&mut self, what: &str, count: usize) -> Parsed<u32> {
        match self.number::<u32>()? {
            index if (index as usize) < count => Ok(index),
            index => Err(format!("there is no {what}{index}")),
        }
    }

    /// A name that may be in quotes, as it is spelt.
    fn spelling(&mut self) -> Parsed<&'a str> {
        match self.rest.strip_prefix('"').map(|inner| inner.find('"')) {
            Some(Some(length)) => Ok(self.take(length + 2)),
            Some(None) => Err("a quote is not closed".to_owned()),
            None => self.take_while("a name", |c| is_word_part(c) || matches!(c, '.' | '$')),
        }
    }

    /// A global's name as it is spelt, with the `@`.
    pub fn global(&mut self) -> Parsed<&'a str> {
        let start = self.rest;
        self.expect("@")?;
        self.spelling()?;
        Ok(start[..start.len() - self.rest.len()].trim_end())
    }

    /// The bytes of a name, or of text in quotes with `\XX` for a byte.
    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let mut pieces = self.spelling()?.trim_matches('"').split('\\');
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            let (digits, plain) = piece.split_at_checked(2).unwrap_or(("", piece));
            bytes.push(u8::from_str_radix(digits, 16).map_err(|_| "two hexadecimal digits must follow a backslash")?);
            bytes.extend_from_slice(plain.as_bytes());
        }
        Ok(bytes)
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets.
    pub fn enclosed<T>(&mut self, ends: [&str; 2], item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(ends[0])?;
        let items = if self.sees(ends[1]) { Vec::new() } else { self.list(item)? };
        self.expect(ends[1]).map(|()| items)
    }
}
