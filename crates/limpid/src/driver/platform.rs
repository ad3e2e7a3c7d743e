//! What a triple says beyond its architecture: whether limpid makes code for that system, and where its stack guard is.

use limpid_ir::Module;
use limpid_object::Machine;
use limpid_target::StackGuard;
use limpid_target::demands::{ENVIRONMENTS, OBJECT_FORMATS, SYSTEMS, Table, Verdict};

/// Where glibc, musl and Bionic keep the guard, from the thread pointer.
const USUAL_GUARD_OFFSET: i32 = 0x28;

/// The parts of a triple that LLVM knows, each as its table has it.
pub struct Platform(Vec<(&'static Table, &'static str, Verdict)>);

impl Platform {
    /// No triple at all means the host's system.
    pub fn of(triple: &str) -> Platform {
        let triple = if triple.is_empty() { "unknown-linux" } else { triple };
        let known = |part: &str| {
            let tables = [&SYSTEMS, &ENVIRONMENTS, &OBJECT_FORMATS].into_iter();
            let entries = tables.flat_map(|table| table.entries().map(move |(name, verdict)| (table, name, verdict)));
            entries.filter(|entry| part.starts_with(entry.1)).max_by_key(|entry| entry.1.len())
        };
        Platform(triple.split('-').skip(1).filter_map(known).collect())
    }

    pub fn parts(&self) -> impl Iterator<Item = (&'static Table, &'static str, Verdict)> {
        self.0.iter().copied()
    }

    pub fn is_supported(&self) -> bool {
        self.parts().all(|(_, _, verdict)| verdict.refusal(b"").is_none())
    }

    fn is(&self, name: &str) -> bool {
        self.parts().any(|part| part.1.starts_with(name))
    }

    /// The system's guard, unless the module's flags ask for another.
    pub fn stack_guard(&self, machine: Machine, module: &Module) -> StackGuard {
        let is_x86 = machine == Machine::X86_64;
        let own_offset = match machine {
            Machine::X86_64 if self.is("fuchsia") => Some(0x10),
            Machine::AArch64 if self.is("fuchsia") => Some(-0x10),
            Machine::X86_64 if ["linux", "hurd", "kfreebsd", "liteos", "musl"].iter().any(|it| self.is(it)) => {
                Some(USUAL_GUARD_OFFSET)
            }
            _ => self.is("android").then_some(USUAL_GUARD_OFFSET),
        };
        let offset = match module.metadata.module_flag("stack-protector-guard").and_then(|it| it.as_string()) {
            Some(b"global") => None,
            Some(b"tls") if is_x86 => own_offset.or(Some(USUAL_GUARD_OFFSET)),
            _ => own_offset,
        };
        let asked = module.int_flag("stack-protector-guard-offset").filter(|_| is_x86).map(|it| it as i32);
        match offset {
            Some(offset) => StackGuard::ThreadLocal(asked.unwrap_or(offset)),
            None if self.is("openbsd") => StackGuard::OpenBsd,
            None => StackGuard::Global,
        }
    }
}
