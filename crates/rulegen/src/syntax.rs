//! The syntax tree of one rule, and its parser. Families are already expanded here.

/// `name: pattern => statements if features`
pub struct Rule {
    pub name: String,
    pub pattern: Pattern,
    pub statements: Vec<Statement>,
    /// Each feature, and whether it must be present or absent.
    pub features: Vec<(String, bool)>,
    /// Added to the size of the pattern, by which rules are ranked.
    pub bonus: i32,
}

/// `binding:qualifier@(node)`, of which any part may be missing, or an integer.
#[derive(Clone, Default, PartialEq)]
pub struct Pattern {
    pub binding: Option<String>,
    /// Types, immediate ranges and matchers.
    pub qualifiers: Vec<String>,
    pub integer: Option<i64>,
    pub node: Option<Node>,
}

/// `(op<detail>:type operands…)`
#[derive(Clone, PartialEq)]
pub struct Node {
    pub op: String,
    pub detail: Option<String>,
    pub ty: Option<String>,
    /// Written `op*`: the node may have other users, which then compute it again.
    pub shared: bool,
    pub operands: Vec<Pattern>,
}

pub enum Statement {
    /// `$REG = argument`
    SetRegister(String, Argument),
    /// `name = OPCODE arguments…`
    Let(String, Instruction),
    Instruction(Instruction),
    /// The results of the node, when they are not those of the last instruction.
    Yield(Vec<Argument>),
}

pub struct Instruction {
    pub opcode: String,
    /// The type of the result, if it is not that of the root.
    pub ty: Option<String>,
    pub arguments: Vec<Argument>,
}

pub enum Argument {
    Name(String),
    Integer(i64),
    Register(String),
    Instruction(Instruction),
}

pub fn parse_integer(text: &str) -> Option<i64> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if negative { magnitude.wrapping_neg() } else { magnitude })
}

pub fn parse_rule(line: &str) -> Result<Rule, String> {
    let (name, rest) = line.split_once(": ").ok_or("expected `name: pattern => instructions`")?;
    let spaced = rest.replace('(', " ( ").replace(')', " ) ").replace(';', " ; ");
    let mut parser = Parser { tokens: spaced.split_whitespace().collect(), position: 0 };
    let pattern = parser.pattern()?;
    parser.expect("=>")?;
    let mut statements = vec![parser.statement()?];
    while parser.eat(";") {
        statements.push(parser.statement()?);
    }
    let mut rule = Rule { name: name.trim().to_owned(), pattern, statements, features: Vec::new(), bonus: 0 };
    if parser.eat("if") {
        while !matches!(parser.peek(), None | Some("rank")) {
            let feature = parser.next()?;
            rule.features.push((feature.trim_start_matches('!').to_owned(), !feature.starts_with('!')));
        }
    }
    if parser.eat("rank") {
        rule.bonus = parser.next()?.parse().map_err(|_| "`rank` needs a number")?;
    }
    parser.peek().map_or(Ok(rule), |token| Err(format!("unexpected `{token}`")))
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    position: usize,
}

fn split_type(word: &str) -> (&str, Option<String>) {
    word.split_once(':').map_or((word, None), |(head, ty)| (head, Some(ty.to_owned())))
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.tokens.get(self.position).copied()
    }

    fn next(&mut self) -> Result<&'a str, String> {
        let token = self.peek().ok_or("the rule ends too early")?;
        self.position += 1;
        Ok(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == Some(token);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        match self.next()? {
            found if found == token => Ok(()),
            found => Err(format!("expected `{token}`, found `{found}`")),
        }
    }

    fn pattern(&mut self) -> Result<Pattern, String> {
        let mut pattern = Pattern::default();
        if self.peek() != Some("(") {
            let word = self.next()?;
            if let Some(integer) = parse_integer(word) {
                return Ok(Pattern { integer: Some(integer), ..pattern });
            }
            if !word.starts_with(|first: char| first.is_ascii_lowercase() || first == '_') {
                return Err(format!("expected an operand, found `{word}`"));
            }
            let mut parts = word.trim_end_matches('@').split(':').map(str::to_owned);
            pattern.binding = parts.next().filter(|name| name != "_");
            pattern.qualifiers = parts.filter(|qualifier| !qualifier.is_empty()).collect();
            if !word.ends_with('@') {
                return Ok(pattern);
            }
        }
        self.expect("(")?;
        let (head, ty) = split_type(self.next()?);
        let (head, shared) = head.strip_suffix('*').map_or((head, false), |head| (head, true));
        let (op, detail) = match head.split_once('<') {
            Some((op, detail)) => (op, Some(detail.strip_suffix('>').ok_or("`<` is never closed")?.to_owned())),
            None => (head, None),
        };
        let mut operands = Vec::new();
        while !self.eat(")") {
            operands.push(self.pattern()?);
        }
        pattern.node = Some(Node { op: op.to_owned(), detail, ty, shared, operands });
        Ok(pattern)
    }

    fn statement(&mut self) -> Result<Statement, String> {
        let first = self.peek().ok_or("the rule ends too early")?;
        if self.tokens.get(self.position + 1) == Some(&"=") {
            self.position += 2;
            return Ok(match first.strip_prefix('$') {
                Some(register) => Statement::SetRegister(register.to_owned(), self.argument()?),
                None => Statement::Let(first.to_owned(), self.instruction()?),
            });
        }
        if first.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Ok(Statement::Instruction(self.instruction()?));
        }
        Ok(Statement::Yield(self.arguments()?))
    }

    fn instruction(&mut self) -> Result<Instruction, String> {
        let (opcode, ty) = split_type(self.next()?);
        Ok(Instruction { opcode: opcode.to_owned(), ty, arguments: self.arguments()? })
    }

    fn arguments(&mut self) -> Result<Vec<Argument>, String> {
        let mut arguments = Vec::new();
        while !matches!(self.peek(), None | Some(")" | ";" | "if" | "rank")) {
            arguments.push(self.argument()?);
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<Argument, String> {
        let word = self.next()?;
        if word == "(" {
            let instruction = self.instruction()?;
            self.expect(")")?;
            return Ok(Argument::Instruction(instruction));
        }
        Ok(match (word.strip_prefix('$'), parse_integer(word)) {
            (Some(register), _) => Argument::Register(register.to_owned()),
            (_, Some(integer)) => Argument::Integer(integer),
            _ => Argument::Name(word.to_owned()),
        })
    }
}
