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

    /// Whether a relocation's symbol must be a thread-local.
    pub(crate) fn names_thread_local(self, kind: u32) -> bool {
        match self {
            Self::X86_64 => matches!(
                kind,
                elf::R_X86_64_DTPMOD64..=elf::R_X86_64_TPOFF32 | elf::R_X86_64_GOTPC32_TLSDESC..=elf::R_X86_64_TLSDESC
            ),
            Self::AArch64 => {
                matches!(kind, elf::R_AARCH64_TLSGD_ADR_PREL21..=elf::R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC)
            }
        }
    }

    /// The relocation type that `.reloc` means by `name`.
    pub fn relocation_named(self, name: &[u8]) -> Option<u32> {
        match name {
            b"BFD_RELOC_NONE" => Some(0),
            b"BFD_RELOC_8" => self.absolute(1),
            b"BFD_RELOC_16" => self.absolute(2),
            b"BFD_RELOC_32" => self.absolute(4),
            b"BFD_RELOC_64" => self.absolute(8),
            _ => self.relocation_names().iter().find(|row| row.1.as_bytes() == name).map(|row| row.0),
        }
    }

    pub(crate) fn relocation_name(self, kind: u32) -> Option<&'static str> {
        self.relocation_names().iter().find(|row| row.0 == kind).map(|row| row.1)
    }

    fn relocation_names(self) -> &'static [(u32, &'static str)] {
        use elf::*;
        macro_rules! named {
            ($($name:ident)*) => { &[$(($name, stringify!($name))),*] };
        }
        match self {
            Self::X86_64 => named!(
                R_X86_64_NONE R_X86_64_64 R_X86_64_PC32 R_X86_64_GOT32 R_X86_64_PLT32 R_X86_64_GOTPCREL R_X86_64_32
                R_X86_64_32S R_X86_64_16 R_X86_64_PC16 R_X86_64_8 R_X86_64_PC8 R_X86_64_DTPOFF64 R_X86_64_TPOFF64
                R_X86_64_TLSGD R_X86_64_TLSLD R_X86_64_DTPOFF32 R_X86_64_GOTTPOFF R_X86_64_TPOFF32 R_X86_64_PC64
                R_X86_64_GOTOFF64 R_X86_64_GOTPC32 R_X86_64_GOT64 R_X86_64_GOTPCREL64 R_X86_64_GOTPC64 R_X86_64_PLTOFF64
                R_X86_64_SIZE32 R_X86_64_SIZE64 R_X86_64_GOTPC32_TLSDESC R_X86_64_TLSDESC_CALL R_X86_64_GOTPCRELX
                R_X86_64_REX_GOTPCRELX
            ),
            Self::AArch64 => named!(
                R_AARCH64_NONE R_AARCH64_ABS64 R_AARCH64_ABS32 R_AARCH64_ABS16 R_AARCH64_PREL16 R_AARCH64_PREL64 R_AARCH64_PREL32 R_AARCH64_PLT32
                R_AARCH64_LD_PREL_LO19 R_AARCH64_ADR_PREL_LO21 R_AARCH64_ADR_PREL_PG_HI21 R_AARCH64_ADD_ABS_LO12_NC
                R_AARCH64_LDST8_ABS_LO12_NC R_AARCH64_LDST16_ABS_LO12_NC R_AARCH64_LDST32_ABS_LO12_NC
                R_AARCH64_LDST64_ABS_LO12_NC R_AARCH64_LDST128_ABS_LO12_NC R_AARCH64_TSTBR14 R_AARCH64_CONDBR19
                R_AARCH64_JUMP26 R_AARCH64_CALL26 R_AARCH64_ADR_GOT_PAGE R_AARCH64_LD64_GOT_LO12_NC
                R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC R_AARCH64_TLSLE_ADD_TPREL_HI12
                R_AARCH64_TLSLE_ADD_TPREL_LO12 R_AARCH64_TLSLE_ADD_TPREL_LO12_NC R_AARCH64_TLSDESC_ADR_PAGE21
                R_AARCH64_TLSDESC_LD64_LO12 R_AARCH64_TLSDESC_ADD_LO12 R_AARCH64_TLSDESC_CALL
            ),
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
