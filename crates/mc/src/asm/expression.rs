//! Expressions, with GNU's precedence. The distance between two labels of one section is a number.

use super::symbols::SymbolId;
use super::{AsmError, Assembler, Cursor, limits, quoted};

/// `symbol - origin + number`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub(super) symbol: Option<SymbolId>,
    pub(super) origin: Option<SymbolId>,
    pub number: i64,
    /// From `Dialect::modifier`, or 0.
    pub modifier: u8,
}

impl Value {
    pub fn of(number: i64) -> Value {
        Value { number, ..Value::default() }
    }

    pub fn constant(self) -> Option<i64> {
        (self.symbol.is_none() && self.origin.is_none()).then_some(self.number)
    }

    pub fn negated(self) -> Value {
        Value { symbol: self.origin, origin: self.symbol, number: self.number.wrapping_neg(), ..self }
    }

    /// The value as a number, or the fault that it is none.
    pub fn require_constant(self) -> Result<i64, AsmError> {
        self.constant().ok_or_else(|| "the value is not a constant".into())
    }
}

/// Each operator before any that is a prefix of it, with its precedence.
const OPERATORS: [(&str, u8); 20] = [
    ("||", 1),
    ("&&", 2),
    ("<<", 6),
    (">>", 6),
    ("==", 3),
    ("!=", 3),
    ("<>", 3),
    ("<=", 3),
    (">=", 3),
    ("<", 3),
    (">", 3),
    ("+", 4),
    ("-", 4),
    ("|", 5),
    ("&", 5),
    ("^", 5),
    ("!", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

impl Assembler<'_> {
    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<Value, AsmError> {
        self.binary(cursor, 1, 0)
    }

    /// An expression with no `+` or `-` outside parentheses.
    pub fn term(&mut self, cursor: &mut Cursor) -> Result<Value, AsmError> {
        self.binary(cursor, 5, 0)
    }

    pub fn constant(&mut self, cursor: &mut Cursor) -> Result<i64, AsmError> {
        self.expression(cursor)?.require_constant()
    }

    /// A number, a symbol or a parenthesis, with its signs.
    pub fn factor(&mut self, cursor: &mut Cursor) -> Result<Value, AsmError> {
        self.unary(cursor, 0)
    }

    pub fn sum(&mut self, left: Value, right: Value) -> Result<Value, AsmError> {
        let mut symbols = [left.symbol, right.symbol];
        let mut origins = [left.origin, right.origin];
        let mut number = left.number.wrapping_add(right.number);
        let modifier = left.modifier.max(right.modifier);
        for (symbol, origin) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if let (Some(to), Some(from), 0) = (symbols[symbol], origins[origin], modifier)
                && let Some(distance) = self.distance(from, to)
            {
                symbols[symbol] = None;
                origins[origin] = None;
                number = number.wrapping_add(distance);
            }
        }
        match (symbols, origins) {
            ([Some(_), Some(_)], _) | (_, [Some(_), Some(_)]) => Err("two addresses cannot be added".into()),
            _ => Ok(Value { symbol: symbols[0].or(symbols[1]), origin: origins[0].or(origins[1]), number, modifier }),
        }
    }

    fn binary(&mut self, cursor: &mut Cursor, weakest: u8, depth: usize) -> Result<Value, AsmError> {
        let mut left = self.unary(cursor, depth)?;
        let operator = |ahead: &mut Cursor| {
            OPERATORS.into_iter().find(|(text, _)| ahead.eat(text)).filter(|&(_, precedence)| precedence >= weakest)
        };
        while let Some((text, precedence)) = cursor.attempt(operator) {
            let right = self.binary(cursor, precedence + 1, depth + 1)?;
            left = match text {
                "+" => self.sum(left, right)?,
                "-" => self.sum(left, right.negated())?,
                _ => Value::of(apply(text, left.require_constant()?, right.require_constant()?)?),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor, depth: usize) -> Result<Value, AsmError> {
        if depth > limits::NESTING {
            return Err(format!("the expression nests more than {} deep", limits::NESTING));
        }
        let mut value = match ["-", "+", "~", "!", "(", "'"].into_iter().find(|sign| cursor.eat(sign)) {
            Some("-") => self.unary(cursor, depth + 1)?.negated(),
            Some("+") => self.unary(cursor, depth + 1)?,
            Some("~") => Value::of(!self.unary(cursor, depth + 1)?.require_constant()?),
            Some("!") => Value::of((self.unary(cursor, depth + 1)?.require_constant()? == 0).into()),
            Some("(") => self.binary(cursor, 1, depth + 1).and_then(|value| cursor.expect(")").map(|()| value))?,
            Some(_) => {
                let character = cursor.character().ok_or("a quote is followed by no character")?;
                cursor.eat("'");
                Value::of(character.into())
            }
            None => self.primary(cursor)?,
        };
        if cursor.eat("@") {
            let name = cursor.word();
            value.modifier =
                (self.dialect.modifier)(name).ok_or_else(|| format!("unknown modifier {}", quoted(name)))?;
        }
        Ok(value)
    }

    fn primary(&mut self, cursor: &mut Cursor) -> Result<Value, AsmError> {
        if !cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let name = cursor.name().map_err(|_| cursor.expected("an expression"))?;
            let symbol =
                if matches!(&*name, b"." | b"$") { self.current_location() } else { self.symbols.named(&name) };
            return Ok(self.symbols.value(symbol));
        }
        match cursor.word() {
            [digits @ .., direction @ (b'b' | b'f')] if digits.iter().all(u8::is_ascii_digit) => {
                let symbol = self.symbols.numbered(digits, *direction == b'f');
                Ok(self.symbols.value(symbol))
            }
            word => {
                let number = integer(word).and_then(|number| u64::try_from(number).ok());
                number
                    .map(|number| Value::of(number as i64))
                    .ok_or_else(|| format!("{} is no 64-bit number", quoted(word)))
            }
        }
    }
}

pub(super) fn integer(word: &[u8]) -> Option<u128> {
    let word = str::from_utf8(word).ok()?.to_ascii_lowercase();
    // C's suffixes reach assembly through macros.
    let (digits, radix) = match word.trim_end_matches(['u', 'l']).as_bytes() {
        [b'0', b'x', digits @ ..] | [digits @ .., b'h'] => (digits, 16),
        [b'0', b'b', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    u128::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64, AsmError> {
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    Ok(match operator {
        "/" | "%" if right == 0 => return Err("division by zero".into()),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "<<" => left.unbounded_shl(count),
        ">>" => (left as u64).unbounded_shr(count) as i64,
        "|" => left | right,
        "&" => left & right,
        "^" => left ^ right,
        "!" => left | !right,
        "&&" => i64::from(left != 0 && right != 0),
        "||" => i64::from(left != 0 || right != 0),
        // A comparison that holds is all ones.
        "==" => -i64::from(left == right),
        "<" => -i64::from(left < right),
        ">" => -i64::from(left > right),
        "<=" => -i64::from(left <= right),
        ">=" => -i64::from(left >= right),
        _ => -i64::from(left != right),
    })
}
