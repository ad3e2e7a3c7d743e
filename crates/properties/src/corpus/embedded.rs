//! The modules in one file: itself, or those that an ELF file embeds.

use object::{Object, ObjectSection};

use super::Failure;

pub(super) const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// Where `-fembed-bitcode` and rustc put bitcode, and where `-ffat-lto-objects` does.
const SECTIONS: [&str; 2] = [".llvmbc", ".llvm.lto"];

pub(super) fn modules(file: &[u8]) -> Result<Vec<&[u8]>, Failure> {
    if !file.starts_with(b"\x7fELF") {
        return Ok(vec![file]);
    }
    let damaged = |error| Failure::new(format_args!("the ELF file is damaged: {error}"));
    let elf = object::File::parse(file).map_err(damaged)?;
    let section = SECTIONS.iter().find_map(|name| elf.section_by_name(name));
    let mut rest = section.map_or(Ok(&[][..]), |section| section.data()).map_err(damaged)?;
    let mut modules = Vec::new();
    // A linker joins the sections of its inputs, maybe with zeros between them.
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        let (module, after) = rest[start..].split_at(module_len(&rest[start..]));
        modules.push(module);
        rest = after;
    }
    if modules.is_empty() {
        return Err(Failure::new(
            "the ELF file has no embedded bitcode; compile it with -fembed-bitcode or -ffat-lto-objects",
        ));
    }
    Ok(modules)
}

/// The length of the bitcode that `bytes` start with. After its magic number come blocks, each with a word that starts
/// with the bits 01, and then its length in words.
fn module_len(bytes: &[u8]) -> usize {
    if !bytes.starts_with(BITCODE_MAGIC) {
        return bytes.len();
    }
    let mut end = BITCODE_MAGIC.len();
    while let Some(&[first, _, _, _, a, b, c, d]) = bytes.get(end..end + 8)
        && first & 3 == 1
    {
        end += 8 + 4 * u32::from_le_bytes([a, b, c, d]) as usize;
    }
    end.min(bytes.len())
}
