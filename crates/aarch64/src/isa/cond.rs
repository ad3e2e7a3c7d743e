//! Condition codes.

/// A test of NZCV, numbered as the hardware and LLVM number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    Al,
    Nv,
}

const ALL: [Cond; 16] = {
    use Cond::*;
    [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Al, Nv]
};
const NAMES: [&str; 16] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"];

impl Cond {
    /// The condition in the low four bits of `code`.
    #[inline]
    pub const fn from_code(code: u8) -> Cond {
        ALL[code as usize & 15]
    }

    #[inline]
    pub const fn inverted(self) -> Cond {
        Cond::from_code(self as u8 ^ 1)
    }

    /// The condition that holds after comparing the same integers in the other order, if there is one.
    #[inline]
    pub const fn swapped(self) -> Option<Cond> {
        use Cond::*;
        Some(match self {
            Eq | Ne | Al | Nv => self,
            Hs => Ls,
            Ls => Hs,
            Lo => Hi,
            Hi => Lo,
            Ge => Le,
            Le => Ge,
            Lt => Gt,
            Gt => Lt,
            Mi | Pl | Vs | Vc => return None,
        })
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub fn parse(name: &[u8]) -> Option<Cond> {
        let mut known = ALL.into_iter().map(|cond| (cond.name(), cond)).chain([("cs", Cond::Hs), ("cc", Cond::Lo)]);
        known.find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name)).map(|(_, cond)| cond)
    }
}
