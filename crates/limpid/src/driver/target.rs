//! Chooses the target, and settles the options that depend on the module.

use std::borrow::Cow;
use std::sync::{LazyLock, Mutex, PoisonError};

use limpid_codegen::Backend;
use limpid_ir::Module;
use limpid_machine::PassTable;
use limpid_platform::{Arch, Environment, Os, Platform, StackGuard};
use limpid_target::{Options, ReturnSigning};

use super::Job;
use crate::{Error, ErrorKind};

pub const HOST_TRIPLE: &str = env!("HOST_TRIPLE");

pub fn backend(options: &Options) -> Result<Box<dyn Backend + '_>, Error> {
    match options.platform.arch {
        Arch::X86_64 => Ok(limpid_x86::backend(options)),
        Arch::AArch64 => Ok(limpid_aarch64::backend(options)),
    }
}

pub fn passes(arch: Arch) -> PassTable {
    PassTable::new(match arch {
        Arch::X86_64 => &limpid_x86::machine::PASSES,
        Arch::AArch64 => &limpid_aarch64::machine::PASSES,
    })
}

/// The passes over machine IR of any target.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for arch in Arch::ALL {
        let added: Vec<_> = passes(arch).names().filter(|name| !names.contains(name)).collect();
        names.extend(added);
    }
    names
}

pub fn resolve(job: &Job, module: &Module, warnings: &mut Vec<String>) -> Result<Options, Error> {
    let platform = platform(job, module)?;
    if job.loading.is_some() {
        super::loading::check_job(job, &platform, module)?;
    }
    let flag = |name| module.int_flag(name).unwrap_or(0) != 0;
    // A value of 2 says that each function has its own attribute.
    let return_signing = match module.int_flag("sign-return-address") {
        Some(1) if flag("sign-return-address-all") => ReturnSigning::Always,
        Some(1) => ReturnSigning::WhereSaved,
        _ => ReturnSigning::Never,
    };
    let mut options = Options {
        platform,
        executable: flag("PIE Level"),
        libcalls_through_got: flag("RtLibUseGOT"),
        branch_protection: flag("cf-protection-branch") || flag("branch-target-enforcement"),
        return_signing,
        probes_stack: module.metadata.module_flag("probe-stack").is_some(),
        stack_probe_size: module.int_flag("stack-probe-size"),
        ..job.codegen.clone()
    };
    super::addressing::resolve(job, module, &mut options)?;
    if job.abort_on_miss > 0 && !options.uses_fast_isel(false) {
        return Err(Error::option("-fast-isel-abort needs the fast selector: add -O0 or -fast-isel"));
    }
    let knows_cpu = match platform.arch {
        Arch::X86_64 => limpid_x86::isa::Features::of_cpu(options.cpu.as_bytes()).is_some(),
        Arch::AArch64 => limpid_aarch64::isa::Features::of_cpu(options.cpu.as_bytes()).is_some(),
    };
    if !knows_cpu {
        warnings.push(format!("{:?} is not a recognized processor for this target (ignoring processor)", options.cpu));
    }
    super::demands::check(module, &options, warnings)?;
    Ok(options)
}

/// A module without a triple is for the host.
pub fn triple<'a>(job: &'a Job, module: &'a Module) -> Cow<'a, str> {
    let named =
        job.triple.as_deref().map_or_else(|| String::from_utf8_lossy(module.text(module.triple)), Cow::Borrowed);
    if named.is_empty() { env!("HOST_TRIPLE").into() } else { named }
}

/// The architecture alone, even where the rest of the triple is refused.
pub fn arch(job: &Job, module: &Module) -> Option<Arch> {
    job.arch.or_else(|| Arch::from_triple(&triple(job, module)))
}

/// Remembers its last answer: a JIT asks the same for each module, and parsing would be an eighth of a small one's time.
fn parse_triple(triple: &str, arch: Option<Arch>) -> Result<Platform, Error> {
    static LAST: Mutex<Option<(String, Option<Arch>, Platform)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, _, platform)) = last.as_ref().filter(|last| last.0 == triple && last.1 == arch) {
        return Ok(*platform);
    }
    let platform = Platform::from_triple(triple, arch).map_err(|cause| Error::new(ErrorKind::Unsupported, cause))?;
    *last = Some((triple.to_owned(), arch, platform));
    Ok(platform)
}

/// The triple's platform, with what the flags and the module change.
pub fn platform(job: &Job, module: &Module) -> Result<Platform, Error> {
    let platform = parse_triple(&triple(job, module), job.arch)?;
    Ok(Platform {
        emulated_tls: job.emulated_tls.unwrap_or(platform.emulated_tls),
        tls_descriptors: job.tls_descriptors.unwrap_or(platform.tls_descriptors),
        stack_guard: stack_guard(&platform, module),
        ..platform
    })
}

/// A name that this machine's processor lives up to, and those of its features that code can use.
pub fn host_processor() -> (&'static str, String) {
    if !cfg!(target_arch = "x86_64") {
        return ("generic", "+fp-armv8,+neon".to_owned());
    }
    let features = |cpu: &str| limpid_x86::isa::Features::of_cpu(cpu.as_bytes()).unwrap_or_default();
    let own = features("native");
    let level = ["x86-64-v4", "x86-64-v3", "x86-64-v2"].into_iter().find(|level| own.contains(features(level)));
    (level.unwrap_or("x86-64"), own.names().map(|name| format!("+{name}")).collect::<Vec<_>>().join(","))
}

pub fn host_platform() -> Result<Platform, Error> {
    Platform::from_triple(env!("HOST_TRIPLE"), None).map_err(|cause| Error::new(ErrorKind::Unsupported, cause))
}

/// Whether code for `platform` can use this system's C library, whatever the architecture.
pub fn is_for_host_system(platform: &Platform) -> bool {
    static HOST: LazyLock<Option<Platform>> =
        LazyLock::new(|| Platform::from_triple(env!("HOST_TRIPLE"), Some(Arch::X86_64)).ok());
    let system = |it: &Platform| (it.os, it.environment == Environment::Android);
    platform.os == Os::None || HOST.is_some_and(|host| system(&host) == system(platform))
}

/// The system's guard, unless the module's flags ask for another. As in LLVM, only x86 lets them choose a slot.
fn stack_guard(platform: &Platform, module: &Module) -> StackGuard {
    let is_x86 = platform.arch == Arch::X86_64;
    let asked = module.metadata.module_flag("stack-protector-guard").and_then(|it| it.as_string());
    let guard = match (asked, platform.stack_guard) {
        (Some(b"global"), StackGuard::ThreadLocal(_)) => StackGuard::Global,
        (Some(b"tls"), StackGuard::Global | StackGuard::OpenBsd) if is_x86 => StackGuard::USUAL_TLS_SLOT,
        (_, guard) => guard,
    };
    match (guard, module.int_flag("stack-protector-guard-offset")) {
        (StackGuard::ThreadLocal(_), Some(offset)) if is_x86 => StackGuard::ThreadLocal(offset as i32),
        _ => guard,
    }
}
