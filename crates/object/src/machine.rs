//! The few facts about a machine that an object file needs, from each one's ELF and DWARF supplements.

use object::elf;

/// The machines that objects are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Machine {
    #[default]
    X86_64,
    AArch64,
}

/// What an unwinder assumes at a function's entry.
pub(crate) struct EntryState {
    pub return_address: u8,
    pub data_alignment: i32,
    /// Call frame instructions.
    pub rules: &'static [u8],
}

impl Machine {
    pub(crate) fn elf_number(self) -> u16 {
        match self {
            Self::X86_64 => elf::EM_X86_64,
            Self::AArch64 => elf::EM_AARCH64,
        }
    }

    /// The relocation that stores an address in `size` bytes.
    pub fn absolute(self, size: u64) -> Option<u32> {
        Some(match (self, size) {
            (Self::X86_64, 8) => elf::R_X86_64_64,
            (Self::X86_64, 4) => elf::R_X86_64_32,
            (Self::X86_64, 2) => elf::R_X86_64_16,
            (Self::X86_64, 1) => elf::R_X86_64_8,
            (Self::AArch64, 8) => elf::R_AARCH64_ABS64,
            (Self::AArch64, 4) => elf::R_AARCH64_ABS32,
            (Self::AArch64, 2) => elf::R_AARCH64_ABS16,
            _ => return None,
        })
    }

    /// The relocation that stores, in `size` bytes, the distance from them to an address.
    pub fn relative(self, size: u64) -> Option<u32> {
        Some(match (self, size) {
            (Self::X86_64, 8) => elf::R_X86_64_PC64,
            (Self::X86_64, 4) => elf::R_X86_64_PC32,
            (Self::X86_64, 2) => elf::R_X86_64_PC16,
            (Self::X86_64, 1) => elf::R_X86_64_PC8,
            (Self::AArch64, 8) => elf::R_AARCH64_PREL64,
            (Self::AArch64, 4) => elf::R_AARCH64_PREL32,
            (Self::AArch64, 2) => elf::R_AARCH64_PREL16,
            _ => return None,
        })
    }

    /// The relocation that stores, in four bytes, the distance from them to a function or its PLT entry.
    pub(crate) fn relative_to_plt(self) -> u32 {
        match self {
            Self::X86_64 => elf::R_X86_64_PLT32,
            Self::AArch64 => R_AARCH64_PLT32,
        }
    }

    /// Whether a relocation depends on nothing but its symbol's address, as those of the GOT and TLS do not.
    #[inline]
    pub(crate) fn needs_only_address(self, kind: u32) -> bool {
        match self {
            Self::X86_64 => matches!(
                kind,
                elf::R_X86_64_64 | elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 | elf::R_X86_64_32
                    ..=elf::R_X86_64_PC8 | elf::R_X86_64_PC64 | elf::R_X86_64_GOTOFF64
            ),
            Self::AArch64 => {
                matches!(kind, elf::R_AARCH64_ABS64..=elf::R_AARCH64_LDST128_ABS_LO12_NC | R_AARCH64_PLT32)
            }
        }
    }

    /// A byte that traps, however many of it are run.
    pub(crate) fn trap_fill(self) -> u8 {
        match self {
            Self::X86_64 => 0xcc,
            Self::AArch64 => 0,
        }
    }

    pub(crate) fn shortest_instruction(self) -> u64 {
        match self {
            Self::X86_64 => 1,
            Self::AArch64 => 4,
        }
    }

    pub(crate) fn comment_start(self) -> &'static str {
        match self {
            Self::X86_64 => "#",
            Self::AArch64 => "//",
        }
    }

    pub(crate) fn unwind_section_kind(self) -> u32 {
        match self {
            Self::X86_64 => elf::SHT_X86_64_UNWIND,
            Self::AArch64 => elf::SHT_PROGBITS,
        }
    }

    pub(crate) fn entry_state(self) -> EntryState {
        match self {
            // def_cfa rsp, 8; offset rip, -8
            Self::X86_64 => EntryState { return_address: 16, data_alignment: -8, rules: &[0x0c, 7, 8, 0x90, 1] },
            // def_cfa sp, 0
            Self::AArch64 => EntryState { return_address: 30, data_alignment: -4, rules: &[0x0c, 31, 0] },
        }
    }
}

/// Newer than the `object` crate's list.
pub(crate) const R_AARCH64_PLT32: u32 = 314;
