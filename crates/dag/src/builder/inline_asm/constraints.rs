//! Parses the constraint string of inline assembly, such as `=&r,=*m,0,ir,~{memory}`.

use limpid_target::Error;

use crate::builder::Result;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Output,
    Input,
    Clobber,
    Label,
}

/// The codes that an operand may choose among: letters, numbers of tied outputs, and `{names}`.
pub type Codes<'a> = Vec<&'a str>;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Constraint<'a> {
    pub role: Role,
    /// The call's argument is the operand's address.
    pub is_indirect: bool,
    pub is_early_clobber: bool,
    /// The parts between `|`s. All operands take the same one.
    pub alternatives: Vec<Codes<'a>>,
}

impl<'a> Constraint<'a> {
    /// The codes of an alternative; an operand with fewer alternatives repeats its last.
    pub fn codes(&self, alternative: usize) -> &[&'a str] {
        &self.alternatives[alternative.min(self.alternatives.len() - 1)]
    }

    /// The output that this input shares a register with.
    pub fn tie(&self, alternative: usize) -> Option<usize> {
        self.codes(alternative).iter().find_map(|code| code.parse().ok())
    }
}

pub fn parse(text: &[u8]) -> Result<Vec<Constraint<'_>>> {
    let malformed =
        || Error::invalid(format!("the inline assembly constraints \"{}\" are malformed", text.escape_ascii()));
    let text = str::from_utf8(text).ok().filter(|text| text.is_ascii()).ok_or_else(malformed)?;
    text.split(',').filter(|_| !text.is_empty()).map(|one| parse_one(one).ok_or_else(malformed)).collect()
}

fn parse_one(text: &str) -> Option<Constraint<'_>> {
    let (role, mut rest) = match text.split_at_checked(1)? {
        ("=", rest) => (Role::Output, rest),
        ("~", rest) => (Role::Clobber, rest),
        ("!", rest) => (Role::Label, rest),
        _ => (Role::Input, text),
    };
    let mut constraint = Constraint { role, is_indirect: false, is_early_clobber: false, alternatives: Vec::new() };
    let mut codes = Codes::new();
    while let Some(first) = rest.bytes().next() {
        // The bytes to skip, and the length of the code after them.
        let (skipped, length) = match first {
            b'*' | b'&' | b'%' | b'|' => (1, 0),
            b'{' => (0, rest.find('}')? + 1),
            b'^' => (1, 2),
            b'@' => (2, rest.get(1..2)?.parse().ok()?),
            b'0'..=b'9' => (0, rest.bytes().take_while(u8::is_ascii_digit).count()),
            _ => (0, 1),
        };
        match first {
            b'*' => constraint.is_indirect = true,
            b'&' => constraint.is_early_clobber = true,
            b'|' => constraint.alternatives.push(std::mem::take(&mut codes)),
            b'%' => {}
            _ => codes.push(rest.get(skipped..skipped + length)?),
        }
        rest = &rest[skipped + length..];
    }
    constraint.alternatives.push(codes);
    Some(constraint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_modifiers_and_alternatives_are_told_apart() {
        let parsed = parse(b"=&*r|m,12^Yz,~{st(1)},!i").unwrap();
        assert!(parsed[0].is_indirect && parsed[0].is_early_clobber && parsed[0].role == Role::Output);
        assert_eq!((parsed[0].codes(0), parsed[0].codes(1)), (&["r"][..], &["m"][..]));
        assert_eq!((parsed[1].codes(1), parsed[1].tie(0)), (&["12", "Yz"][..], Some(12)));
        assert_eq!((parsed[2].role, parsed[2].codes(0)), (Role::Clobber, &["{st(1)}"][..]));
        assert_eq!(parsed[3].role, Role::Label);
    }

    #[test]
    fn malformed_constraints_are_refused() {
        for text in ["r,,r", "{eax", "^Y", "@9a"] {
            assert!(parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
