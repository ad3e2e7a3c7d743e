//! How one crate's bitcode is compiled. As text, this travels from the rustc wrapper to the linker and to later crates.

use std::ffi::OsString;

use limpid_ir::Module;

use crate::Error;
use crate::cli::builds::flags;

pub struct Recipe {
    /// The package's own `opt-level`, from 0 to 3.
    pub level: u8,
    /// The flags of `limpid llc` that run our optimizer. There are none if rustc has run LLVM's passes.
    pub optimizer_flags: Vec<String>,
    /// From `-Cllvm-args`.
    pub llvm_options: Vec<String>,
}

impl Recipe {
    /// Whether the bitcode is from before any pass.
    pub fn optimizes(&self) -> bool {
        !self.optimizer_flags.is_empty()
    }

    /// `-Cllvm-args`, as clang would spell them.
    pub fn llvm_flags(&self) -> Vec<OsString> {
        self.llvm_options.iter().flat_map(|it| ["-mllvm".into(), it.into()]).collect()
    }

    /// The flags of `limpid llc` for one of the crate's modules.
    pub fn flags(&self, module: &Module) -> Result<Vec<OsString>, Error> {
        let mut llc_flags = ["-filetype=obj", "-function-sections", "-data-sections"].map(OsString::from).to_vec();
        llc_flags.push(format!("-O{}", self.level).into());
        if module.int_flag("PIC Level").unwrap_or(0) != 0 {
            llc_flags.push("-relocation-model=pic".into());
        }
        llc_flags.extend(self.optimizer_flags.iter().map(OsString::from));
        let translated = flags::translate(&self.llvm_flags(), module, self.optimizes());
        llc_flags.extend(translated.map_err(|error| error.in_file("-Cllvm-args"))?);
        Ok(llc_flags)
    }

    pub fn to_text(&self) -> String {
        serde_json::json!([self.level, self.optimizer_flags, self.llvm_options]).to_string()
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let (level, optimizer_flags, llvm_options) = serde_json::from_str(text).ok()?;
        Some(Self { level, optimizer_flags, llvm_options })
    }
}
