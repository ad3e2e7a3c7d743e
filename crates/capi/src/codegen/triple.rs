//! The spelling of triples.

use limpid_platform::{Component, ComponentKind};

const VENDORS: [&str; 12] = ["amd", "apple", "fsl", "ibm", "img", "mesa", "mti", "nvidia", "oe", "pc", "scei", "suse"];

/// Puts each component in its place, and fills the gaps with `unknown`. The architecture is taken to be first.
pub fn normalize(triple: &str) -> String {
    let place_of = |text: &str| {
        let rows = Component::all().filter(|row| text.starts_with(row.name) && !matches!(row.name, "none" | "unknown"));
        match rows.max_by_key(|row| row.name.len()).map(|row| row.kind) {
            _ if VENDORS.contains(&text) => 1,
            Some(ComponentKind::Os) => 2,
            Some(ComponentKind::Environment | ComponentKind::ObjectFormat) => 3,
            None => 0,
        }
    };
    let mut parts: Vec<&str> = Vec::new();
    for text in triple.split('-') {
        let place = if parts.is_empty() { 0 } else { place_of(text).max(parts.len()) };
        parts.resize(place, "");
        parts.push(text);
    }
    match parts[..] {
        [arch, "none", "", environment] => parts = vec![arch, "", "none", environment],
        [arch, vendor, "windows" | "win32"] => parts = vec![arch, vendor, "windows", "msvc"],
        [arch, vendor, "mingw32", ..] => parts = vec![arch, vendor, "windows", "gnu"],
        _ => {}
    }
    parts.iter().map(|&part| if part.is_empty() { "unknown" } else { part }).collect::<Vec<_>>().join("-")
}
