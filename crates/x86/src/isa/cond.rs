//! Condition codes.

/// A test of the flags, numbered as the hardware and LLVM number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

use Cond::{A, Ae, B, Be, E, G, Ge, L, Le, Ne, No, Np, Ns, O, P, S};

const ALL: [Cond; 16] = [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G];

/// Each condition's usual name, then its synonyms.
const NAMES: [&[&str]; 16] = [
    &["o"],
    &["no"],
    &["b", "c", "nae"],
    &["ae", "nb", "nc"],
    &["e", "z"],
    &["ne", "nz"],
    &["be", "na"],
    &["a", "nbe"],
    &["s"],
    &["ns"],
    &["p", "pe"],
    &["np", "po"],
    &["l", "nge"],
    &["ge", "nl"],
    &["le", "ng"],
    &["g", "nle"],
];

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

    /// The condition that holds after comparing the same operands in the other order, if there is one.
    #[inline]
    pub const fn swapped(self) -> Option<Cond> {
        Some(match self {
            E | Ne => self,
            B => A,
            A => B,
            Ae => Be,
            Be => Ae,
            L => G,
            G => L,
            Ge => Le,
            Le => Ge,
            O | No | S | Ns | P | Np => return None,
        })
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize][0]
    }

    pub fn parse(name: &[u8]) -> Option<Cond> {
        ALL.into_iter().find(|&cond| NAMES[cond as usize].iter().any(|known| known.as_bytes() == name))
    }
}
