//! Reads a triple. Each component but the vendor must be in a table here, which has every name that LLVM knows.
//!
//! As in LLVM, components come in any order, and each means the longest name that it starts with. `target-lexicon` does
//! not serve, since it has no place for the API level in `android29`, which decides how thread-locals work.

use std::fmt;

use crate::{Arch, ObjectFormat};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Os {
    /// Bare ELF: the processor's ABI and nothing more.
    #[default]
    None,
    DragonFly,
    FreeBsd,
    Fuchsia,
    Haiku,
    Hermit,
    Hurd,
    KFreeBsd,
    Linux,
    LiteOs,
    Managarm,
    NetBsd,
    OpenBsd,
    Redox,
    Rtems,
    Serenity,
    Solaris,
}

/// The C library, where it matters to the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Environment {
    /// The system's own, or one of which only standard C is assumed.
    #[default]
    Other,
    Android,
    Gnu,
    Musl,
    OpenHarmony,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentKind {
    Os,
    Environment,
    ObjectFormat,
}

impl ComponentKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Os => "operating system",
            Self::Environment => "environment",
            Self::ObjectFormat => "object format",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Os(Os),
    Environment(Environment),
    ObjectFormat(ObjectFormat),
    /// With what the name stands for.
    Refused(&'static str),
}

/// Each row has a meaning, and the names that share it with blanks between them.
type Table = &'static [(Meaning, &'static str)];

const SYSTEMS: Table = &[
    (Meaning::Os(Os::DragonFly), "dragonfly"),
    (Meaning::Os(Os::FreeBsd), "freebsd"),
    (Meaning::Os(Os::Fuchsia), "fuchsia"),
    (Meaning::Os(Os::Haiku), "haiku"),
    (Meaning::Os(Os::Hermit), "hermit"),
    (Meaning::Os(Os::Hurd), "hurd"),
    (Meaning::Os(Os::KFreeBsd), "kfreebsd"),
    (Meaning::Os(Os::Linux), "linux"),
    (Meaning::Os(Os::LiteOs), "liteos"),
    (Meaning::Os(Os::Managarm), "managarm"),
    (Meaning::Os(Os::NetBsd), "netbsd"),
    (Meaning::Os(Os::OpenBsd), "openbsd"),
    (Meaning::Os(Os::Redox), "redox"),
    (Meaning::Os(Os::Rtems), "rtems"),
    (Meaning::Os(Os::Serenity), "serenity"),
    (Meaning::Os(Os::Solaris), "solaris"),
    (Meaning::Refused("Apple's systems, which use Mach-O"), "bridgeos darwin driverkit ios macos tvos watchos xros"),
    (Meaning::Refused("Windows or UEFI, which use COFF"), "cygwin mingw msys uefi win32 windows"),
    (Meaning::Refused("PlayStation, which has an ABI of its own"), "lv2 ps4 ps5"),
    (
        Meaning::Refused("another architecture"),
        "aix amdhsa amdpal cheriotrtos cuda elfiamcu emscripten mesa3d nvcl shadermodel vulkan wasi wasip1 wasip2 \
         wasip3 zos",
    ),
];

const ENVIRONMENTS: Table = &[
    (Meaning::Environment(Environment::Android), "android"),
    (
        Meaning::Environment(Environment::Gnu),
        "gnu gnuabi64 gnuabin32 gnueabi gnueabihf gnueabihft64 gnueabit64 gnuf32 gnuf64 gnusf gnut64",
    ),
    (Meaning::Environment(Environment::Musl), "musl muslabi64 muslabin32 musleabi musleabihf muslf32 muslsf muslwali"),
    (Meaning::Environment(Environment::OpenHarmony), "ohos"),
    (Meaning::Environment(Environment::Other), "eabi eabihf llvm mlibc uclibc"),
    (Meaning::Refused("an ABI with 16-bit code or 32-bit pointers"), "code16 gnu_ilp32 gnux32 muslx32"),
    (Meaning::Refused("Windows or Apple's systems"), "coreclr cygnus itanium macabi msvc simulator"),
    (Meaning::Refused("pointer authentication"), "pauthtest"),
    (
        Meaning::Refused("another architecture"),
        "amplification anyhit callable closesthit compute domain geometry hull intersection library mesh miss mtia \
         opencl pixel raygeneration rootsignature vertex",
    ),
];

const OBJECT_FORMATS: Table = &[
    (Meaning::ObjectFormat(ObjectFormat::Elf), "elf"),
    (Meaning::Refused("another object format"), "coff dxcontainer goff macho spirv wasm xcoff"),
];

/// A name that may follow the architecture and the vendor.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub kind: ComponentKind,
    pub name: &'static str,
    meaning: Meaning,
}

impl Component {
    pub fn all() -> impl Iterator<Item = Self> {
        let tables = [
            (ComponentKind::Os, SYSTEMS),
            (ComponentKind::Environment, ENVIRONMENTS),
            (ComponentKind::ObjectFormat, OBJECT_FORMATS),
        ];
        let rows = tables.into_iter().flat_map(|(kind, table)| table.iter().map(move |row| (kind, row)));
        rows.flat_map(|(kind, &(meaning, names))| names.split(' ').map(move |name| Self { kind, name, meaning }))
    }

    /// The text of each component of `triple` that says something about the system, and its row if it has one.
    pub fn of_triple(triple: &str) -> impl Iterator<Item = (&str, Option<Self>)> {
        let mut texts = triple.split('-').skip(1).map(|text| (text, Self::find(text))).collect::<Vec<_>>();
        // A vendor may have any name. It is told from a misspelt system by what follows it.
        if let [(_, first), (second_text, second), ..] = texts[..]
            && first.is_none_or(|it| it.kind != ComponentKind::Os)
            && (says_nothing(second_text) || second.is_some_and(|it| it.kind != ComponentKind::Environment))
        {
            texts.remove(0);
        }
        texts.into_iter().filter(|(text, _)| !says_nothing(text))
    }

    fn find(text: &str) -> Option<Self> {
        Self::all().filter(|it| text.starts_with(it.name)).max_by_key(|it| it.name.len())
    }

    /// If it is refused, what it stands for.
    pub fn refusal(&self) -> Option<&'static str> {
        if let Meaning::Refused(source) = self.meaning { Some(source) } else { None }
    }
}

fn says_nothing(text: &str) -> bool {
    matches!(text, "" | "none" | "pc" | "unknown")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsupportedTriple {
    triple: String,
    /// A component that no table has.
    unknown: Option<String>,
}

impl fmt::Display for UnsupportedTriple {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the target {:?} is not supported: ", self.triple)?;
        match &self.unknown {
            Some(text) => write!(
                f,
                "limpid knows no system or environment {text:?}. \
                 For the plain ELF ABI, name none, as in -mtriple=x86_64-unknown-none-elf"
            ),
            None => f.write_str(
                "limpid writes 64-bit ELF for x86-64 and AArch64. \
                 Build the IR for one of those, such as with clang's --target=x86_64-linux-gnu",
            ),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Triple {
    pub arch: Arch,
    pub os: Os,
    pub environment: Environment,
    /// The major version, or 0.
    pub environment_version: u32,
    pub object_format: ObjectFormat,
}

pub(crate) fn parse(text: &str, arch: Option<Arch>) -> Result<Triple, UnsupportedTriple> {
    let unsupported =
        |unknown: Option<&str>| UnsupportedTriple { triple: text.into(), unknown: unknown.map(Into::into) };
    let arch = arch.or_else(|| Arch::from_triple(text)).ok_or_else(|| unsupported(None))?;
    let mut triple = Triple { arch, ..Triple::default() };
    for (text, component) in Component::of_triple(text) {
        let component = component.ok_or_else(|| unsupported(Some(text)))?;
        match component.meaning {
            Meaning::Os(os) => triple.os = os,
            Meaning::Environment(environment) => {
                let major = text[component.name.len()..].split('.').next();
                triple.environment = environment;
                triple.environment_version = major.and_then(|digits| digits.parse().ok()).unwrap_or(0);
            }
            Meaning::ObjectFormat(format) => triple.object_format = format,
            Meaning::Refused(_) => return Err(unsupported(None)),
        }
    }
    Ok(triple)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendor_may_be_missing_or_have_any_name() {
        for (text, os, environment) in [
            ("x86_64-linux-gnu", Os::Linux, Environment::Gnu),
            ("x86_64-alpine-linux-musl", Os::Linux, Environment::Musl),
            ("x86_64-mission-linux-gnu", Os::Linux, Environment::Gnu),
            ("x86_64-redhat-linux", Os::Linux, Environment::Other),
            ("x86_64-linux-none", Os::Linux, Environment::Other),
            ("amd64-portbld-freebsd14.1", Os::FreeBsd, Environment::Other),
            ("x86_64--netbsd", Os::NetBsd, Environment::Other),
            ("aarch64-none-linux-android29", Os::Linux, Environment::Android),
            ("aarch64-acme-none-elf", Os::None, Environment::Other),
            ("x86_64-elf", Os::None, Environment::Other),
            ("arm64", Os::None, Environment::Other),
        ] {
            let triple = parse(text, None).unwrap();
            assert_eq!((triple.os, triple.environment), (os, environment), "{text}");
        }
    }

    #[test]
    fn a_name_that_is_not_listed_is_refused() {
        for (text, unknown) in [
            ("x86_64-lnux-gnu", "lnux"),
            ("x86_64-unknown-plan9", "plan9"),
            ("x86_64-myos", "myos"),
            ("aarch64-linux-andriod30", "andriod30"),
        ] {
            assert_eq!(parse(text, None).unwrap_err().unknown.as_deref(), Some(unknown));
        }
    }
}
