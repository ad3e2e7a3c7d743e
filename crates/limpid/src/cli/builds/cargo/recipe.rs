//! How one crate's bitcode is compiled. As text, this travels from the rustc wrapper to the linker and to later crates.

use std::ffi::OsString;

use limpid_ir::Module;

use crate::Error;
use crate::cli::builds::flags;

pub struct Recipe {
    /// The package's own `opt-level`, from 0 to 3.
    pub level: u8,
    /// From `-Cllvm-args`.
    pub llvm_options: Vec<String>,
}

impl Recipe {
    /// The flags of `limpid llc` for one of the crate's modules.
    pub fn flags(&self, module: &Module) -> Result<Vec<OsString>, Error> {
        let mut llc_flags = ["-filetype=obj", "-function-sections", "-data-sections"].map(OsString::from).to_vec();
        llc_flags.push(format!("-O{}", self.level).into());
        if module.int_flag("PIC Level").unwrap_or(0) != 0 {
            llc_flags.push("-relocation-model=pic".into());
        }
        let options: Vec<OsString> = self.llvm_options.iter().flat_map(|it| ["-mllvm".into(), it.into()]).collect();
        llc_flags.extend(flags::translate(&options, module).map_err(|error| error.in_file("-Cllvm-args"))?);
        Ok(llc_flags)
    }

    pub fn to_text(&self) -> String {
        format!("{} {}", self.level, self.llvm_options.join(" "))
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let level = words.next()?.parse().ok()?;
        Some(Self { level, llvm_options: words.map(str::to_owned).collect() })
    }
}
