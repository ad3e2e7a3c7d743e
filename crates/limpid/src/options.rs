//! The public face of a [`Job`].

use limpid_target::RelocationModel;

use crate::Error;
use crate::driver::Job;

/// How hard the code generator works. `O0` compiles fastest, and the other levels share one optimizing pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
}

/// What [`compile`](crate::compile) writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A relocatable ELF file.
    #[default]
    Object,
    /// Text for the GNU assembler.
    Assembly,
    /// No bytes: only counters and errors.
    Nothing,
}

/// How to compile. The default is an object file at `O2`, not position-independent, for the module's own target.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) job: Job,
}

impl Options {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn opt_level(mut self, level: OptLevel) -> Self {
        self.job.codegen.level = match level {
            OptLevel::O0 => limpid_target::OptLevel::O0,
            OptLevel::O1 => limpid_target::OptLevel::O1,
            OptLevel::O2 => limpid_target::OptLevel::O2,
            OptLevel::O3 => limpid_target::OptLevel::O3,
        };
        self
    }

    /// Whether the optimizer runs first, at the same level. Without it, the IR is compiled as it stands.
    ///
    /// ```
    /// let ir = "define i32 @one() {\n %p = alloca i32\n store i32 1, ptr %p\n %x = load i32, ptr %p\n ret i32 %x\n}";
    /// let output = limpid::compile(ir.as_bytes(), &limpid::Options::new().optimize(true))?;
    /// assert_eq!(output.counters["sroa.NumPromoted"], 1);
    /// # Ok::<(), limpid::Error>(())
    /// ```
    pub fn optimize(mut self, on: bool) -> Self {
        self.job.optimizer.is_enabled = on;
        self
    }

    pub fn format(mut self, format: Format) -> Self {
        self.job.format = format;
        self
    }

    /// Whether the code may be linked into a shared library or a position-independent executable.
    pub fn position_independent(mut self, on: bool) -> Self {
        self.job.codegen.relocation_model = if on { RelocationModel::Pic } else { RelocationModel::Static };
        self
    }

    /// Overrides the module's target triple.
    pub fn triple(mut self, triple: &str) -> Self {
        self.job.triple = Some(triple.to_owned());
        self
    }

    /// The most threads to use. With 0, the default, the module's size and the number of cores decide.
    pub fn threads(mut self, count: usize) -> Self {
        self.job.threads = count;
        self
    }

    /// Applies one of `limpid llc`'s flags that bear on the code, such as `-mcpu=skylake` or `-function-sections`.
    ///
    /// ```
    /// let options = limpid::Options::new().flag("-mattr=+avx2")?.flag("-data-sections")?;
    /// assert!(options.flag("-data-section").unwrap_err().message().contains("did you mean -data-sections"));
    /// # Ok::<(), limpid::Error>(())
    /// ```
    pub fn flag(mut self, flag: &str) -> Result<Self, Error> {
        crate::flags::apply_one(&mut self.job, flag)?;
        Ok(self)
    }
}
