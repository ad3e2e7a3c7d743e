//! ELF's relocation type for each [`RelocKind`], from each architecture's supplement to the ABI.

use limpid_platform::Arch;
use object::elf::*;

use crate::RelocKind;

macro_rules! relocation_types {
    ($($arch:ident { $($kind:ident $name:ident,)* })*) => {
        /// `None` if the architecture has no such relocation.
        #[inline(always)]
        pub(super) fn relocation_type(arch: Arch, kind: RelocKind) -> Option<u32> {
            match arch {
                $(Arch::$arch => match kind {
                    $(RelocKind::$kind => Some($name),)*
                    _ => None,
                },)*
            }
        }

        fn names(arch: Arch) -> &'static [(RelocKind, &'static str)] {
            match arch {
                $(Arch::$arch => &[$((RelocKind::$kind, stringify!($name))),*],)*
            }
        }
    };
}

// Where two kinds share a type, `.reloc` means the first.
relocation_types! {
    X86_64 {
        None R_X86_64_NONE,
        Abs8 R_X86_64_8,
        Abs16 R_X86_64_16,
        Abs32 R_X86_64_32,
        Abs32Signed R_X86_64_32S,
        Abs64 R_X86_64_64,
        PcRel8 R_X86_64_PC8,
        PcRel16 R_X86_64_PC16,
        PcRel32 R_X86_64_PC32,
        PcRel64 R_X86_64_PC64,
        PltPcRel32 R_X86_64_PLT32,
        SectionOffset32 R_X86_64_32,
        Size32 R_X86_64_SIZE32,
        Size64 R_X86_64_SIZE64,
        GotPcRel32 R_X86_64_GOTPCREL,
        GotPcRel64 R_X86_64_GOTPCREL64,
        GotEntryOffset32 R_X86_64_GOT32,
        GotEntryOffset64 R_X86_64_GOT64,
        GotBasePcRel32 R_X86_64_GOTPC32,
        GotBasePcRel64 R_X86_64_GOTPC64,
        GotBaseRel64 R_X86_64_GOTOFF64,
        PltGotBaseRel64 R_X86_64_PLTOFF64,
        TpRel32 R_X86_64_TPOFF32,
        TpRel64 R_X86_64_TPOFF64,
        DtpRel32 R_X86_64_DTPOFF32,
        DtpRel64 R_X86_64_DTPOFF64,
        TlsDescCall R_X86_64_TLSDESC_CALL,
        X86RelaxableGot R_X86_64_GOTPCRELX,
        X86RelaxableGotRex R_X86_64_REX_GOTPCRELX,
        X86TlsGeneralDynamic R_X86_64_TLSGD,
        X86TlsLocalDynamic R_X86_64_TLSLD,
        X86GotTpRel R_X86_64_GOTTPOFF,
        X86TlsDesc R_X86_64_GOTPC32_TLSDESC,
    }
    AArch64 {
        None R_AARCH64_NONE,
        Abs16 R_AARCH64_ABS16,
        Abs32 R_AARCH64_ABS32,
        Abs64 R_AARCH64_ABS64,
        PcRel16 R_AARCH64_PREL16,
        PcRel32 R_AARCH64_PREL32,
        PcRel64 R_AARCH64_PREL64,
        PltPcRel32 R_AARCH64_PLT32,
        SectionOffset32 R_AARCH64_ABS32,
        TlsDescCall R_AARCH64_TLSDESC_CALL,
        AArch64Call26 R_AARCH64_CALL26,
        AArch64Jump26 R_AARCH64_JUMP26,
        AArch64Branch19 R_AARCH64_CONDBR19,
        AArch64Branch14 R_AARCH64_TSTBR14,
        AArch64Literal19 R_AARCH64_LD_PREL_LO19,
        AArch64Adr21 R_AARCH64_ADR_PREL_LO21,
        AArch64Page21 R_AARCH64_ADR_PREL_PG_HI21,
        AArch64AddLo12 R_AARCH64_ADD_ABS_LO12_NC,
        AArch64Mem8Lo12 R_AARCH64_LDST8_ABS_LO12_NC,
        AArch64Mem16Lo12 R_AARCH64_LDST16_ABS_LO12_NC,
        AArch64Mem32Lo12 R_AARCH64_LDST32_ABS_LO12_NC,
        AArch64Mem64Lo12 R_AARCH64_LDST64_ABS_LO12_NC,
        AArch64Mem128Lo12 R_AARCH64_LDST128_ABS_LO12_NC,
        AArch64GotPage21 R_AARCH64_ADR_GOT_PAGE,
        AArch64GotLo12 R_AARCH64_LD64_GOT_LO12_NC,
        AArch64GotTpRelPage21 R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        AArch64GotTpRelLo12 R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        AArch64TpRelHi12 R_AARCH64_TLSLE_ADD_TPREL_HI12,
        AArch64TpRelLo12 R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        AArch64TpRel12 R_AARCH64_TLSLE_ADD_TPREL_LO12,
        AArch64TlsDescPage21 R_AARCH64_TLSDESC_ADR_PAGE21,
        AArch64TlsDescLoadLo12 R_AARCH64_TLSDESC_LD64_LO12,
        AArch64TlsDescAddLo12 R_AARCH64_TLSDESC_ADD_LO12,
    }
}

/// The kind that `.reloc` means by `name`.
pub fn relocation_named(arch: Arch, name: &[u8]) -> Option<RelocKind> {
    let kind = match name {
        b"BFD_RELOC_NONE" => RelocKind::None,
        b"BFD_RELOC_8" => RelocKind::Abs8,
        b"BFD_RELOC_16" => RelocKind::Abs16,
        b"BFD_RELOC_32" => RelocKind::Abs32,
        b"BFD_RELOC_64" => RelocKind::Abs64,
        _ => names(arch).iter().find(|row| row.1.as_bytes() == name)?.0,
    };
    relocation_type(arch, kind).map(|_| kind)
}

pub(super) fn relocation_kind(arch: Arch, number: u32) -> Option<RelocKind> {
    names(arch).iter().map(|row| row.0).find(|&kind| relocation_type(arch, kind) == Some(number))
}

pub(crate) fn relocation_name(arch: Arch, kind: RelocKind) -> Option<&'static str> {
    names(arch).iter().find(|row| row.0 == kind).map(|row| row.1)
}
