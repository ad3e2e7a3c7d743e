//! Turning an inline assembly template into text: `$0`, `${0:k}`, `$$`, `${:uid}` and `$(att$|intel$)`.

use std::io::Write;

use limpid_target::Error;

use super::quoted;
use crate::code::Referent;

/// A stand-in for `${:uid}`. Labels that contain it are private to their statement, so one number serves for all.
pub(super) const UNIQUE_ID: &[u8] = b"2147480009";

/// Assembly text, and what the names that were made up for its symbolic operands stand for.
#[derive(Debug, Default)]
pub struct Template {
    pub text: Vec<u8>,
    pub(super) referents: Vec<(Vec<u8>, Referent)>,
}

impl Template {
    pub fn push(&mut self, text: impl std::fmt::Display) {
        write!(self.text, "{text}").expect("writing to memory succeeds");
    }

    /// Appends a name that stands for `referent`, and `offset` unless it is 0.
    pub fn push_referent(&mut self, referent: Referent, suffix: &str, offset: i64) {
        let name = format!(".Loperand.{}", self.referents.len());
        self.push(format_args!("{name}{suffix}"));
        if offset != 0 {
            self.push(format_args!("{offset:+}"));
        }
        self.referents.push((name.into_bytes(), referent));
    }
}

/// Expands `template`, keeping alternative number `variant` of each choice. `print` appends an operand under a
/// modifier letter, and returns false if the letter does not suit it.
pub fn expand<Operand>(
    template: &[u8],
    operands: &[Operand],
    variant: usize,
    print: impl Fn(&Operand, Option<u8>, &mut Template) -> bool,
) -> Result<Template, Error> {
    let invalid = |cause: &str| Error::invalid(format!("inline assembly {}: {cause}", quoted(template)));
    let mut out = Template::default();
    let mut rest = template;
    let mut alternative = None;
    while let Some(&byte) = rest.split_off_first() {
        let keep = alternative.is_none_or(|number| number == variant);
        let literal = match (byte, rest) {
            (b'$', [b'{' | b'0'..=b'9', ..]) => {
                let (number, modifier) = reference(&mut rest).ok_or_else(|| invalid("a `${` is not closed"))?;
                match (number, modifier) {
                    (b"", b"uid") => UNIQUE_ID,
                    (b"", b"private") => b".L",
                    (b"", b"comment") => b"//",
                    (_, [] | [_]) => {
                        let index = str::from_utf8(number).ok().and_then(|number| number.parse::<usize>().ok());
                        let operand = index.and_then(|index| operands.get(index));
                        let operand =
                            operand.ok_or_else(|| invalid(&format!("there is no operand {}", quoted(number))))?;
                        if keep && !print(operand, modifier.first().copied(), &mut out) {
                            return Err(invalid(&format!(
                                "operand {} cannot be printed as {}",
                                quoted(number),
                                quoted(modifier)
                            )));
                        }
                        b""
                    }
                    _ => return Err(invalid(&format!("unknown modifier {}", quoted(modifier)))),
                }
            }
            (b'$', &[escaped, ref after @ ..]) => {
                rest = after;
                let (literal, next): (&[u8], _) = match (escaped, alternative) {
                    // In Intel's syntax `$$` marks an immediate, which needs no mark.
                    (b'$', _) if variant == 1 && after.first().is_some_and(|&b| b.is_ascii_digit() || b == b'-') => {
                        (b"", alternative)
                    }
                    (b'$', _) => (b"$", alternative),
                    (b'(', None) => (b"", Some(0)),
                    (b'|', Some(number)) => (b"", Some(number + 1)),
                    (b')', Some(_)) => (b"", None),
                    (b'|', None) => (b"|", None),
                    (b')', None) => (b"}", None),
                    _ => return Err(invalid("a `$` is followed by neither an operand nor `$`")),
                };
                alternative = next;
                literal
            }
            (b'$', []) => return Err(invalid("it ends with a `$`")),
            _ => std::slice::from_ref(&byte),
        };
        if keep {
            out.text.extend_from_slice(literal);
        }
    }
    Ok(out)
}

/// The operand number and the modifier that follow a `$`.
fn reference<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    if rest.first() != Some(&b'{') {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        return Some((rest.split_off(..digits)?, b""));
    }
    let end = rest.iter().position(|&byte| byte == b'}')?;
    let mut parts = rest.split_off(..=end)?[1..end].splitn(2, |&byte| byte == b':');
    Some((parts.next()?, parts.next().unwrap_or_default()))
}
