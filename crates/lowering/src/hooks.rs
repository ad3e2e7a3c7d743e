//! The calls that `-pg` and `-finstrument-functions-after-inlining` leave to the back end.

use limpid_ir::AttrSet;
use limpid_platform::Arch;
use limpid_target::Error;

const ENTRY: &str = "instrument-function-entry-inlined";
const EXIT: &str = "instrument-function-exit-inlined";

/// A function to call on entering or on leaving another.
#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    pub takes_function: bool,
    pub takes_return_address: bool,
}

impl Hook {
    pub fn is_wanted(attrs: &AttrSet) -> bool {
        attrs.string(ENTRY).or(attrs.string(EXIT)).is_some()
    }

    /// Those for the entry and for the exits.
    pub fn of(attrs: &AttrSet, arch: Arch) -> Result<[Option<Hook>; 2], Error> {
        let named = |key| attrs.string(key).filter(|name| !name.is_empty()).map(|name| Hook::named(name, arch));
        Ok([named(ENTRY).transpose()?, named(EXIT).transpose()?])
    }

    fn named(name: &[u8], arch: Arch) -> Result<Hook, Error> {
        let wanted = name.strip_prefix(b"\x01").unwrap_or(name);
        let among = |names: &[&'static str]| names.iter().copied().find(|name| name.as_bytes() == wanted);
        if let Some(name) = among(&["__cyg_profile_func_enter", "__cyg_profile_func_exit"]) {
            return Ok(Hook { name, takes_function: true, takes_return_address: true });
        }
        let name = among(&["mcount", "_mcount", "__mcount", ".mcount", "__cyg_profile_func_enter_bare"])
            .ok_or_else(|| Error::unsupported(format!("the profiling function {}", wanted.escape_ascii())))?;
        // On x86 it finds that address through the frame pointer.
        Ok(Hook { name, takes_function: false, takes_return_address: arch == Arch::AArch64 })
    }
}
