//! [`Platform`]: all that a triple decides, from the architecture to the names in the C library.
//!
//! No other crate of the back end reads a triple. The answers are LLVM's, and a conformance test compares the objects
//! for every listed system with `llc`'s.
//!
//! Internal to limpid: this interface changes without notice.

mod arch;
mod triple;

use limpid_ir::CallingConv;

pub use arch::Arch;
pub use triple::{Component, ComponentKind, Environment, Os, UnsupportedTriple};

/// The first API level at which Android's loader has ELF's thread-locals.
const ANDROID_WITH_NATIVE_TLS: u32 = 29;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ObjectFormat {
    #[default]
    Elf,
}

impl ObjectFormat {
    /// What starts the name of a symbol that stays out of the symbol table.
    pub const fn private_prefix(self) -> &'static str {
        match self {
            Self::Elf => ".L",
        }
    }

    /// The symbol for a name of the IR. A name that starts with the byte 1 is taken as it is on every platform.
    #[inline]
    pub fn mangle(self, name: &[u8]) -> std::borrow::Cow<'_, [u8]> {
        match (name, self) {
            ([1, verbatim @ ..], _) => verbatim.into(),
            (_, Self::Elf) => name.into(),
        }
    }
}

/// Where the stack protector's reference value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackGuard {
    /// In `__stack_chk_guard`.
    #[default]
    Global,
    /// At this offset from the thread pointer.
    ThreadLocal(i32),
    /// In `__guard_local`. A failure calls `__stack_smash_handler` with the function's name.
    OpenBsd,
}

impl StackGuard {
    /// The slot of glibc and musl on x86-64, and of Bionic on both targets.
    pub const USUAL_TLS_SLOT: Self = Self::ThreadLocal(0x28);
}

/// The format of C's `long double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongDouble {
    X87,
    Quad,
}

/// An architecture and a system. The default is bare ELF on x86-64.
///
/// The triple gives every field. Flags and module flags may then change the last three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Platform {
    pub arch: Arch,
    pub os: Os,
    pub environment: Environment,
    pub object_format: ObjectFormat,
    /// Thread-locals are found by `__emutls_get_address`.
    pub emulated_tls: bool,
    /// Dynamic thread-locals are found through descriptors. AArch64 has no other way, and does not read this.
    pub tls_descriptors: bool,
    pub stack_guard: StackGuard,
}

impl Platform {
    /// `arch` stands in for the triple's own architecture.
    pub fn from_triple(triple: &str, arch: Option<Arch>) -> Result<Self, UnsupportedTriple> {
        let triple::Triple { arch, os, environment, environment_version, object_format } = triple::parse(triple, arch)?;
        let emulated_tls = match (os, environment) {
            (_, Environment::Android) => environment_version < ANDROID_WITH_NATIVE_TLS,
            (Os::OpenBsd | Os::LiteOs, _) | (_, Environment::OpenHarmony) => true,
            _ => false,
        };
        let tls_descriptors = arch == Arch::AArch64 || os == Os::Fuchsia;
        let stack_guard = stack_guard(arch, os, environment);
        Ok(Self { arch, os, environment, object_format, emulated_tls, tls_descriptors, stack_guard })
    }

    /// The convention that `conv` stands for. On x86-64, C's is the system's choice of two that have names.
    #[inline]
    pub fn calling_conv(&self, conv: CallingConv) -> CallingConv {
        match (conv, self.arch) {
            (CallingConv::C, Arch::X86_64) => CallingConv::X86_64_SYSV,
            _ => conv,
        }
    }

    /// The C library's functions that end in `l` take this format.
    pub fn long_double(&self) -> LongDouble {
        match (self.arch, self.environment) {
            (Arch::AArch64, _) | (Arch::X86_64, Environment::Android | Environment::OpenHarmony) => LongDouble::Quad,
            (Arch::X86_64, _) => LongDouble::X87,
        }
    }

    /// Whether the C library is known to have `sincos`.
    pub fn has_sincos(&self) -> bool {
        matches!(self.environment, Environment::Gnu | Environment::Android) || self.os == Os::Fuchsia
    }
}

fn stack_guard(arch: Arch, os: Os, environment: Environment) -> StackGuard {
    match (arch, os, environment) {
        (Arch::X86_64, Os::Fuchsia, _) => StackGuard::ThreadLocal(0x10),
        (Arch::AArch64, Os::Fuchsia, _) => StackGuard::ThreadLocal(-0x10),
        (_, _, Environment::Android)
        | (Arch::X86_64, Os::Linux | Os::Hurd | Os::KFreeBsd | Os::LiteOs, _)
        | (Arch::X86_64, _, Environment::Musl | Environment::OpenHarmony) => StackGuard::USUAL_TLS_SLOT,
        (_, Os::OpenBsd, _) => StackGuard::OpenBsd,
        _ => StackGuard::Global,
    }
}
