//! The registers. The low five bits of a number are the hardware's.

use limpid_mc::PhysReg;

pub const fn x(number: u8) -> PhysReg {
    PhysReg(number)
}

pub const fn v(number: u8) -> PhysReg {
    PhysReg(32 + number)
}

pub const X0: PhysReg = x(0);
pub const X1: PhysReg = x(1);
pub const X8: PhysReg = x(8);
/// Any call may destroy these two on its way. The encoder uses the first for addresses that are out of reach.
pub const X16: PhysReg = x(16);
pub const X17: PhysReg = x(17);
pub const X18: PhysReg = x(18);
pub const FP: PhysReg = x(29);
pub const LR: PhysReg = x(30);
pub const SP: PhysReg = x(31);
pub const V0: PhysReg = v(0);
pub const NZCV: PhysReg = PhysReg(64);
/// `xzr` and `wzr`. Which of this and [`SP`] an operand takes is up to the instruction.
pub const ZR: PhysReg = PhysReg(95);

pub const fn is_gpr(register: PhysReg) -> bool {
    register.0 < 32 || register.0 == ZR.0
}

pub const fn is_vector(register: PhysReg) -> bool {
    register.0 >> 5 == 1
}

/// The number that unwind and debug information use for a general or vector register.
pub const fn dwarf_number(register: PhysReg) -> u16 {
    register.0 as u16 + if is_vector(register) { 32 } else { 0 }
}

macro_rules! numbered {
    ($($letter:literal)*) => {
        [$(numbered!(@ $letter 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)),*]
    };
    (@ $letter:literal $($number:literal)*) => { [$(concat!($letter, $number)),*] };
}

static NAMES: [[&str; 32]; 7] = numbered!("b" "h" "s" "d" "q" "w" "x");

/// The name of the low `size` bytes of `register`.
pub fn name(register: PhysReg, size: u8) -> &'static str {
    let wide = usize::from(size > 4);
    match register {
        SP => ["wsp", "sp"][wide],
        ZR => ["wzr", "xzr"][wide],
        _ if is_gpr(register) => NAMES[5 + wide][register.index()],
        _ if is_vector(register) => {
            NAMES[size.clamp(1, 16).next_power_of_two().ilog2() as usize][register.index() & 31]
        }
        _ => "nzcv",
    }
}

/// The register and its size in bytes, for a name in either case. `v0` has size 0.
pub fn parse(name: &[u8]) -> Option<(PhysReg, u8)> {
    let name = name.to_ascii_lowercase();
    let special = [("sp", SP, 8), ("wsp", SP, 4), ("xzr", ZR, 8), ("wzr", ZR, 4), ("fp", FP, 8), ("lr", LR, 8)];
    if let Some(&(_, register, size)) = special.iter().find(|entry| entry.0.as_bytes() == name) {
        return Some((register, size));
    }
    let (letter, digits) = name.split_first()?;
    let number = NAMES[0].iter().position(|known| &known.as_bytes()[1..] == digits)? as u8;
    match letter {
        b'w' | b'x' => (number < 31).then_some((x(number), if *letter == b'x' { 8 } else { 4 })),
        b'v' => Some((v(number), 0)),
        _ => b"bhsdq".iter().position(|known| known == letter).map(|log2| (v(number), 1 << log2)),
    }
}
