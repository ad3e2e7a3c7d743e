//! Operands that assembly spells as words: barriers, prefetch hints, system registers and cache operations.

/// A set of such words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Barrier,
    Prefetch,
    /// The value is the register's encoding, without the top bit of `op0`, which is always set.
    SystemRegister,
    DataCache,
    InstructionCache,
    BranchTarget,
}

const fn system(op1: u32, crn: u32, crm: u32, op2: u32) -> u32 {
    op1 << 11 | crn << 7 | crm << 3 | op2
}

const fn register(op1: u32, crn: u32, crm: u32, op2: u32) -> u32 {
    1 << 14 | system(op1, crn, crm, op2)
}

#[rustfmt::skip]
const BARRIERS: &[(&str, u32)] = &[
    ("oshld", 1), ("oshst", 2), ("osh", 3), ("nshld", 5), ("nshst", 6), ("nsh", 7),
    ("ishld", 9), ("ishst", 10), ("ish", 11), ("ld", 13), ("st", 14), ("sy", 15),
];

#[rustfmt::skip]
const PREFETCHES: &[(&str, u32)] = &[
    ("pldl1keep", 0), ("pldl1strm", 1), ("pldl2keep", 2), ("pldl2strm", 3), ("pldl3keep", 4), ("pldl3strm", 5),
    ("plil1keep", 8), ("plil1strm", 9), ("plil2keep", 10), ("plil2strm", 11), ("plil3keep", 12), ("plil3strm", 13),
    ("pstl1keep", 16), ("pstl1strm", 17), ("pstl2keep", 18), ("pstl2strm", 19), ("pstl3keep", 20), ("pstl3strm", 21),
];

const REGISTERS: &[(&str, u32)] = &[
    ("nzcv", register(3, 4, 2, 0)),
    ("daif", register(3, 4, 2, 1)),
    ("fpcr", register(3, 4, 4, 0)),
    ("fpsr", register(3, 4, 4, 1)),
    ("tpidr_el0", register(3, 13, 0, 2)),
    ("tpidrro_el0", register(3, 13, 0, 3)),
    ("ctr_el0", register(3, 0, 0, 1)),
    ("dczid_el0", register(3, 0, 0, 7)),
    ("cntfrq_el0", register(3, 14, 0, 0)),
    ("cntpct_el0", register(3, 14, 0, 1)),
    ("cntvct_el0", register(3, 14, 0, 2)),
    ("pmccntr_el0", register(3, 9, 13, 0)),
    ("midr_el1", register(0, 0, 0, 0)),
    ("mpidr_el1", register(0, 0, 0, 5)),
    ("id_aa64pfr0_el1", register(0, 0, 4, 0)),
    ("id_aa64pfr1_el1", register(0, 0, 4, 1)),
    ("id_aa64isar0_el1", register(0, 0, 6, 0)),
    ("id_aa64isar1_el1", register(0, 0, 6, 1)),
    ("revidr_el1", register(0, 0, 0, 6)),
    ("currentel", register(0, 4, 2, 2)),
    ("dit", register(3, 4, 2, 5)),
    ("ssbs", register(3, 4, 2, 6)),
    ("rndr", register(3, 2, 4, 0)),
    ("rndrrs", register(3, 2, 4, 1)),
    ("id_aa64dfr0_el1", register(0, 0, 5, 0)),
    ("id_aa64dfr1_el1", register(0, 0, 5, 1)),
    ("id_aa64isar2_el1", register(0, 0, 6, 2)),
    ("id_aa64mmfr0_el1", register(0, 0, 7, 0)),
    ("id_aa64mmfr1_el1", register(0, 0, 7, 1)),
    ("id_aa64mmfr2_el1", register(0, 0, 7, 2)),
];

const DATA_CACHE: &[(&str, u32)] = &[
    ("zva", system(3, 7, 4, 1)),
    ("cvac", system(3, 7, 10, 1)),
    ("cvau", system(3, 7, 11, 1)),
    ("civac", system(3, 7, 14, 1)),
];

impl Names {
    pub fn words(self) -> &'static [(&'static str, u32)] {
        match self {
            Names::Barrier => BARRIERS,
            Names::Prefetch => PREFETCHES,
            Names::SystemRegister => REGISTERS,
            Names::DataCache => DATA_CACHE,
            Names::InstructionCache => const { &[("ivau", system(3, 7, 5, 1))] },
            Names::BranchTarget => &[("c", 1), ("j", 2), ("jc", 3)],
        }
    }

    /// Whether a number may stand for a word.
    pub fn takes_numbers(self) -> bool {
        matches!(self, Names::Barrier | Names::Prefetch)
    }

    pub fn spell(self, value: u32) -> Option<String> {
        match self.words().iter().find(|entry| entry.1 == value) {
            Some(entry) => Some(entry.0.into()),
            None if self == Names::SystemRegister => {
                let [op0, op1, crn, crm, op2] =
                    [2 + (value >> 14), value >> 11 & 7, value >> 7 & 15, value >> 3 & 15, value & 7];
                Some(format!("s{op0}_{op1}_c{crn}_c{crm}_{op2}"))
            }
            None => self.takes_numbers().then(|| format!("#{value}")),
        }
    }

    pub fn parse(self, word: &[u8]) -> Option<u32> {
        let word = str::from_utf8(word).ok()?.to_ascii_lowercase();
        let known = self.words().iter().find(|entry| entry.0 == word).map(|entry| entry.1);
        known.or_else(|| {
            let parts = word.strip_prefix('s').filter(|_| self == Names::SystemRegister)?.split('_');
            let numbers: Option<Vec<u32>> = parts.map(|part| part.trim_start_matches('c').parse().ok()).collect();
            let [op0 @ 2..4, op1 @ 0..8, crn @ 0..16, crm @ 0..16, op2 @ 0..8] = numbers?[..] else { return None };
            Some((op0 - 2) << 14 | system(op1, crn, crm, op2))
        })
    }
}
