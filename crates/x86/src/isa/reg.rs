//! The registers. The low four bits of a number are the hardware's.

use limpid_mc::PhysReg;

macro_rules! registers {
    ($($name:ident = $number:literal),* $(,)?) => { $(pub const $name: PhysReg = PhysReg($number);)* };
}

registers! {
    RAX = 0, RCX = 1, RDX = 2, RBX = 3, RSP = 4, RBP = 5, RSI = 6, RDI = 7,
    R8 = 8, R9 = 9, R10 = 10, R11 = 11, R12 = 12, R13 = 13, R14 = 14, R15 = 15,
    XMM0 = 16, XMM1 = 17, XMM2 = 18, XMM3 = 19, XMM4 = 20, XMM5 = 21, XMM6 = 22, XMM7 = 23,
    XMM8 = 24, XMM9 = 25, XMM10 = 26, XMM11 = 27, XMM12 = 28, XMM13 = 29, XMM14 = 30, XMM15 = 31,
    EFLAGS = 32,
}

// These are known to the encoder alone. The high bytes cannot be used in an instruction that needs a REX prefix.
registers! {
    RIP = 33, AH = 36, CH = 37, DH = 38, BH = 39,
    ST0 = 48, ST1 = 49,
    ES = 64, CS = 65, SS = 66, DS = 67, FS = 68, GS = 69,
}

pub const fn xmm(number: u8) -> PhysReg {
    PhysReg(XMM0.0 + number)
}

pub const fn st(number: u8) -> PhysReg {
    PhysReg(ST0.0 + number)
}

pub const fn is_gpr(register: PhysReg) -> bool {
    register.0 < 16
}

pub const fn is_vector(register: PhysReg) -> bool {
    register.0 >> 4 == 1
}

pub const fn is_high_byte(register: PhysReg) -> bool {
    register.0 >= AH.0 && register.0 <= BH.0
}

/// The number that unwind and debug information use for a general or vector register.
pub const fn dwarf_number(register: PhysReg) -> u16 {
    match register.0 {
        0..8 => [0, 2, 1, 3, 7, 6, 4, 5][register.index()],
        8..16 => register.0 as u16,
        _ => register.0 as u16 + 1,
    }
}

#[rustfmt::skip]
const GPR_NAMES: [[&str; 16]; 4] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi",
        "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"],
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"],
];

#[rustfmt::skip]
const VECTOR_NAMES: [[&str; 16]; 2] = [
    ["xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
        "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"],
    ["ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7",
        "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15"],
];

/// The name of the low `size` bytes of `register`, without a `%`.
pub fn name(register: PhysReg, size: u8) -> &'static str {
    let number = register.index() & 15;
    match register.0 {
        0..16 => GPR_NAMES[size.clamp(1, 8).next_power_of_two().ilog2() as usize][number],
        16..32 => VECTOR_NAMES[usize::from(size > 16)][number],
        32 => "eflags",
        33 => "rip",
        36..40 => ["ah", "ch", "dh", "bh"][number - 4],
        48..56 => ["st(0)", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"][number],
        64..70 => ["es", "cs", "ss", "ds", "fs", "gs"][number],
        _ => "noreg",
    }
}

/// The register and its size in bytes, for a name in either case and without a `%`.
pub fn parse(name: &[u8]) -> Option<(PhysReg, u8)> {
    if !(2..=5).contains(&name.len()) {
        return None;
    }
    if name.eq_ignore_ascii_case(b"st") {
        return Some((ST0, 10));
    }
    let groups = [(0..16, 8), (0..16, 4), (0..16, 2), (0..16, 1), (16..32, 16), (16..32, 32)];
    let others = [(33..34, 8), (36..40, 1), (48..56, 10), (64..70, 2)];
    let mut all = groups.into_iter().chain(others).flat_map(|(numbers, size)| numbers.map(move |n| (PhysReg(n), size)));
    all.find(|&(register, size)| self::name(register, size).as_bytes().eq_ignore_ascii_case(name))
}
