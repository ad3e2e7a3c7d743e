//! Targets, and the settings that LLVM keeps in a target machine.

use std::ffi::CStr;
use std::sync::{Mutex, PoisonError};

use limpid::driver::{self, CodeModel, Job, Loading};
use limpid_platform::{Arch, Platform};
use limpid_target::{OptLevel, RelocationModel};

use crate::ir::DataLayout;

pub struct Target {
    pub name: &'static CStr,
    pub description: &'static CStr,
    /// `None` for one that has a name and no code generator.
    pub arch: Option<Arch>,
}

pub static TARGETS: [Target; 4] = [
    Target { name: c"x86-64", description: c"64-bit X86: EM64T and AMD64", arch: Some(Arch::X86_64) },
    Target { name: c"x86", description: c"32-bit X86: not supported", arch: None },
    Target { name: c"aarch64", description: c"AArch64 (little endian)", arch: Some(Arch::AArch64) },
    Target { name: c"arm64", description: c"ARM64 (little endian)", arch: Some(Arch::AArch64) },
];

/// Flags of `limpid llc` that apply to every job.
pub static FLAGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl Target {
    pub fn of_triple(triple: &str) -> Result<&'static Target, String> {
        let arch = Arch::from_triple(triple).filter(|_| !triple.is_empty() && !triple.starts_with("unknown"));
        let found = TARGETS.iter().find(|target| arch.is_some() && target.arch == arch);
        found.ok_or_else(|| format!("No available targets are compatible with triple \"{triple}\""))
    }
}

/// What a client may choose. A choice that limpid lacks is an error only when code is asked for.
#[derive(Clone)]
pub struct Settings {
    pub cpu: String,
    pub features: String,
    pub abi: String,
    pub level: OptLevel,
    pub relocation_model: Result<RelocationModel, &'static str>,
    pub code_model: Result<Option<CodeModel>, &'static str>,
    pub fast_isel: Option<bool>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            cpu: String::new(),
            features: String::new(),
            abi: String::new(),
            level: OptLevel::O2,
            relocation_model: Ok(RelocationModel::Static),
            code_model: Ok(None),
            fast_isel: None,
        }
    }
}

#[derive(Clone)]
pub struct Machine {
    pub target: &'static Target,
    pub triple: String,
    pub settings: Settings,
}

impl Machine {
    /// This machine, with all that its processor has.
    pub fn host() -> Machine {
        let (cpu, features) = driver::host_processor();
        let settings = Settings { cpu: cpu.to_owned(), features, ..Settings::default() };
        let target = Target::of_triple(driver::HOST_TRIPLE).expect("the library is built only for its own targets");
        Machine { target, triple: driver::HOST_TRIPLE.to_owned(), settings }
    }

    pub fn data_layout(&self) -> DataLayout {
        let has = |words: &[&str]| words.iter().any(|word| self.triple.contains(word));
        let is_mach_o = has(&["-darwin", "-macos", "-ios"]);
        let mangling = if is_mach_o {
            'o'
        } else if has(&["-windows", "-mingw", "-win32"]) {
            'w'
        } else {
            'e'
        };
        let rest = match (self.target.arch, mangling) {
            (Some(Arch::AArch64), 'o') => "i64:64-i128:128-n32:64-S128-Fn32",
            (Some(Arch::AArch64), 'w') => "p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32",
            (Some(Arch::AArch64), _) => "i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            _ => "i64:64-i128:128-f80:128-n8:16:32:64-S128",
        };
        let text = format!("e-m:{mangling}-p270:32:32-p271:32:32-p272:64:64-{rest}");
        DataLayout::parse(text.as_bytes()).expect("it is well formed")
    }

    /// All that bears on the optimizer too.
    pub fn common_job(machine: Option<&Machine>) -> Job {
        let mut job = Job::default();
        if let Some(Machine { target, triple, settings }) = machine {
            job.triple = Some(triple.clone());
            job.arch = target.arch;
            job.codegen.cpu.clone_from(&settings.cpu);
            job.codegen.features.clone_from(&settings.features);
            job.codegen.level = settings.level;
            job.codegen.fast_isel = settings.fast_isel;
        }
        for flag in &*FLAGS.lock().unwrap_or_else(PoisonError::into_inner) {
            driver::apply_flag(&mut job, flag).expect("it was tried when it was given");
        }
        job
    }

    fn codegen_job(&self) -> Result<Job, String> {
        let mut job = Machine::common_job(Some(self));
        driver::apply_flag(&mut job, &format!("-target-abi={}", self.settings.abi))
            .map_err(|error| error.to_string())?;
        Ok(job)
    }

    pub fn object_job(&self) -> Result<Job, String> {
        let refusal = |what| format!("{what} is not supported");
        let mut job = self.codegen_job()?;
        job.codegen.relocation_model = self.settings.relocation_model.map_err(refusal)?;
        job.code_model = self.settings.code_model.map_err(refusal)?.or(job.code_model);
        Ok(job)
    }

    /// JIT code reaches any address, so neither model matters.
    pub fn jit_job_for_host(&self) -> Result<Job, String> {
        let platform = Platform::from_triple(&self.triple, None).map_err(|error| error.to_string())?;
        driver::check_platform(&platform, &self.triple).map_err(|error| error.to_string())?;
        let mut job = self.codegen_job()?;
        let cpu = job.codegen.cpu.clone();
        job.set_loading(Loading::Whole);
        job.codegen.cpu = cpu;
        Ok(job)
    }
}
