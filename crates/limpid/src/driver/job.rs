//! Everything that decides what one compilation does and records.

use std::path::PathBuf;

use limpid_object::{Compression, SplitDwarf};
use limpid_observe::{Interest, Topic};
use limpid_platform::Arch;
use limpid_target::Options;

use super::diagnostics::WarningPolicy;
use super::{Loading, Optimizer, Source};
use crate::Format;

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub codegen: Options,
    pub optimizer: Optimizer,
    pub format: Format,
    /// `-mtriple`.
    pub triple: Option<String>,
    /// `-march`, which overrides the triple's architecture.
    pub arch: Option<Arch>,
    pub data_sections: bool,
    pub no_zeros_in_bss: bool,
    pub debug_compression: Option<Compression>,
    /// `-split-dwarf-file`, or empty.
    pub split_dwarf_file: Vec<u8>,
    /// `-split-dwarf-output`, which only the commands can write.
    pub split_dwarf_output: Option<PathBuf>,
    /// `-emulated-tls` and `-enable-tlsdesc`. `None` leaves each to the triple.
    pub emulated_tls: Option<bool>,
    pub tls_descriptors: Option<bool>,
    /// `-code-model` and `-large-data-threshold`. `None` leaves each to the module's flags.
    pub code_model: Option<CodeModel>,
    pub large_data_threshold: Option<u64>,
    /// `-x86-relax-relocations=false`.
    pub forbids_relaxation: bool,
    /// Only for code that the JIT loads. [`Job::set_loading`] sets it.
    pub loading: Option<Loading>,
    /// 0 leaves it to the module's size and the number of cores.
    pub threads: usize,
    /// `None` verifies text, and trusts bitcode until something goes wrong.
    pub verify: Option<bool>,
    /// `-fast-isel-abort`.
    pub abort_on_miss: u32,
    pub warnings: WarningPolicy,
    pub watch: Watch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeModel {
    Small,
    Medium,
}

/// What is recorded about each function. None of it changes the code.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub interest: Interest,
    /// `-filter-print-funcs`: the functions that `interest`'s topics apply to. Empty means all.
    pub functions: Vec<String>,
    /// Topics that apply to every function, whatever the filter.
    pub unfiltered: Topic,
    /// Whether each function gets a report, even one without events.
    pub every_function: bool,
    /// `-stack-usage-file`.
    pub stack_usage: bool,
}

impl Job {
    pub(super) fn verifies(&self, source: &Source) -> bool {
        self.verify.unwrap_or(source.is_text)
    }

    /// Where the `.dwo` sections go, if not with the others. Assembly text always holds them all.
    pub fn dwo_output(&self) -> Option<&PathBuf> {
        self.split_dwarf_output.as_ref().filter(|_| self.format == Format::Object)
    }

    pub(super) fn split_dwarf(&self) -> Option<SplitDwarf> {
        let is_separate = self.dwo_output().is_some();
        (!self.split_dwarf_file.is_empty()).then(|| SplitDwarf { file: self.split_dwarf_file.clone(), is_separate })
    }

    /// Whether functions are reported one by one.
    pub(super) fn reports(&self) -> bool {
        self.watch.every_function || !(self.watch.interest.topics | self.watch.unfiltered).is_empty()
    }

    pub(super) fn topics_for(&self, function: &[u8]) -> Topic {
        let Watch { interest, functions, unfiltered, .. } = &self.watch;
        let chosen = functions.is_empty() || functions.iter().any(|name| name.as_bytes() == function);
        let aborts = if self.abort_on_miss > 0 { Topic::MISSES } else { Topic::empty() };
        *unfiltered | aborts | if chosen { interest.topics } else { Topic::empty() }
    }
}
