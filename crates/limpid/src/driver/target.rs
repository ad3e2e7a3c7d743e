//! Chooses the target, and settles the options that depend on the module.

use limpid_codegen::{Backend, Options, ReturnSigning};
use limpid_ir::Module;
use limpid_object::Machine;

use super::Job;
use crate::{Error, ErrorKind};

/// Parts of a triple that mean another object format, calling convention or pointer size.
const FOREIGN: [&str; 12] = [
    "apple",
    "darwin",
    "macos",
    "ios",
    "windows",
    "win32",
    "mingw",
    "cygwin",
    "uefi",
    "gnux32",
    "muslx32",
    "gnu_ilp32",
];

pub fn backend(options: &Options) -> Result<Box<dyn Backend + '_>, Error> {
    match options.machine {
        Machine::X86_64 => Ok(limpid_x86::backend(options)),
        Machine::AArch64 => Ok(limpid_aarch64::backend(options)),
    }
}

pub fn resolve(job: &Job, module: &Module, warnings: &mut Vec<String>) -> Result<Options, Error> {
    let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
    let own_triple = String::from_utf8_lossy(module.text(module.triple));
    let triple = job.triple.as_deref().unwrap_or(&own_triple);
    let Some(machine) = machine_of(triple, job.machine) else {
        return unsupported(format!(
            "the target {triple:?} is not supported: limpid writes 64-bit ELF for x86-64 and AArch64. \
             Build the IR for one of those, such as with clang's --target=x86_64-linux-gnu"
        ));
    };

    let flag = |name| module.int_flag(name).unwrap_or(0) != 0;
    // A value of 2 says that each function has its own attribute.
    let return_signing = match module.int_flag("sign-return-address") {
        Some(1) if flag("sign-return-address-all") => ReturnSigning::Always,
        Some(1) => ReturnSigning::WhereSaved,
        _ => ReturnSigning::Never,
    };
    let mut options = Options {
        machine,
        executable: flag("PIE Level"),
        libcalls_through_got: flag("RtLibUseGOT"),
        branch_protection: flag("cf-protection-branch") || flag("branch-target-enforcement"),
        return_signing,
        ..job.codegen.clone()
    };
    super::addressing::resolve(job, module, triple, &mut options)?;
    if job.abort_on_miss > 0 && !options.uses_fast_isel(false) {
        return Err(Error::option("-fast-isel-abort needs the fast selector: add -O0 or -fast-isel"));
    }
    let knows_cpu = match machine {
        Machine::X86_64 => limpid_x86::isa::Features::of_cpu(options.cpu.as_bytes()).is_some(),
        Machine::AArch64 => limpid_aarch64::isa::Features::of_cpu(options.cpu.as_bytes()).is_some(),
    };
    if !knows_cpu {
        warnings.push(format!("{:?} is not a recognized processor for this target (ignoring processor)", options.cpu));
    }
    super::demands::check(module, &options, warnings)?;
    Ok(options)
}

fn machine_of(triple: &str, march: Option<Machine>) -> Option<Machine> {
    let mut parts = triple.split('-');
    let architecture = parts.next().filter(|name| !matches!(*name, "" | "unknown"));
    if parts.any(|part| FOREIGN.iter().any(|name| part.starts_with(name))) {
        return None;
    }
    march.or(match architecture.unwrap_or(std::env::consts::ARCH) {
        "x86_64" | "amd64" => Some(Machine::X86_64),
        "aarch64" | "arm64" => Some(Machine::AArch64),
        _ => None,
    })
}
