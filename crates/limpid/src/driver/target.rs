//! Chooses the target, and settles the options that depend on the module.

use std::borrow::Cow;

use limpid_codegen::Backend;
use limpid_ir::Module;
use limpid_object::Machine;
use limpid_target::{Options, ReturnSigning};

use super::Job;
use super::platform::Platform;
use crate::{Error, ErrorKind};

pub fn backend(options: &Options) -> Result<Box<dyn Backend + '_>, Error> {
    match options.machine {
        Machine::X86_64 => Ok(limpid_x86::backend(options)),
        Machine::AArch64 => Ok(limpid_aarch64::backend(options)),
    }
}

pub fn resolve(job: &Job, module: &Module, warnings: &mut Vec<String>) -> Result<Options, Error> {
    let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
    let triple = &*triple(job, module);
    let platform = Platform::of(triple);
    let Some(machine) = machine_of(triple, job.machine).filter(|_| platform.is_supported()) else {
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
        stack_guard: platform.stack_guard(machine, module),
        probes_stack: module.metadata.module_flag("probe-stack").is_some(),
        stack_probe_size: module.int_flag("stack-probe-size"),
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

pub fn triple<'a>(job: &'a Job, module: &'a Module) -> Cow<'a, str> {
    job.triple.as_deref().map_or_else(|| String::from_utf8_lossy(module.text(module.triple)), Cow::Borrowed)
}

pub fn machine_of(triple: &str, march: Option<Machine>) -> Option<Machine> {
    let architecture = triple.split('-').next().filter(|name| !matches!(*name, "" | "unknown"));
    march.or(match architecture.unwrap_or(std::env::consts::ARCH) {
        "x86_64" | "amd64" => Some(Machine::X86_64),
        "aarch64" | "arm64" => Some(Machine::AArch64),
        _ => None,
    })
}
