//! The architectures, and the few facts about each that are needed outside its own crate.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    #[default]
    X86_64,
    AArch64,
}

impl Arch {
    pub const ALL: [Self; 2] = [Self::X86_64, Self::AArch64];

    /// The architecture that a triple starts with. One that names none means the host's.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let name = triple.split('-').next().filter(|name| !matches!(*name, "" | "unknown"));
        match name.unwrap_or(std::env::consts::ARCH) {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::AArch64),
            _ => None,
        }
    }

    /// As triples, cross compilers and qemu spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::AArch64 => "aarch64",
        }
    }

    /// A byte that traps, however many of it are run.
    pub fn trap_fill(self) -> u8 {
        match self {
            Self::X86_64 => 0xcc,
            Self::AArch64 => 0,
        }
    }

    pub fn min_instruction_size(self) -> u64 {
        match self {
            Self::X86_64 => 1,
            Self::AArch64 => 4,
        }
    }
}
