//! perf's map: a text file with the address, size and name of each function. Lines are only ever added.

use std::fmt::Write;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;

use limpid_object::image::{Definition, Image, SymbolType};

use super::SectionAddresses;
use crate::Error;

pub fn open_map() -> Result<File, Error> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone can guess the name, and could put a link there.
    let file = File::options().append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.map_err(|cause| Error::System(format!("cannot write {path}: {cause}")))
}

pub fn lines(image: &Image, addresses: SectionAddresses) -> String {
    let mut text = String::new();
    for symbol in image.symbols.values().filter(|symbol| symbol.ty == SymbolType::Function) {
        if let Definition::At(section, offset) = symbol.definition
            && let Some(start) = addresses(section)
        {
            let name = String::from_utf8_lossy(&symbol.name).replace(char::is_control, "?");
            let _ = writeln!(text, "{:x} {:x} {name}", start + offset as usize, symbol.size);
        }
    }
    text
}
