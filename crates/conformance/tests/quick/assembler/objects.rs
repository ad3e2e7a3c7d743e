//! What a linker sees of an object, in a form that does not depend on the order of its tables.

use std::path::Path;

use conformance::{Run, tool};
use serde_json::Value;

/// Sections that each producer lays out in its own way.
const INCIDENTAL: [&str; 7] = ["", ".strtab", ".shstrtab", ".symtab", ".comment", ".note.GNU-stack", ".eh_frame"];
const SHF_MERGE: u64 = 0x10;

fn items<'a>(list: &'a Value, wrapper: &'a str) -> Vec<&'a Value> {
    list.as_array().into_iter().flatten().map(|item| &item[wrapper]).collect()
}

fn name(item: &Value) -> &str {
    item["Name"]["Name"].as_str().unwrap()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| value.as_i64().unwrap() as u64)
}

/// A sorted line for each section, relocation and symbol.
pub fn describe(object: &Path) -> Vec<String> {
    let mut reader = tool("llvm-readobj-22");
    reader.args([
        "--elf-output-style=JSON",
        "--sections",
        "--section-data",
        "--symbols",
        "--relocs",
        "--section-groups",
    ]);
    let file = &serde_json::from_str::<Value>(&reader.arg(object).stdout_text()).unwrap()[0];
    let (sections, symbols) = (items(&file["Sections"], "Section"), items(&file["Symbols"], "Symbol"));
    let groups = items(&file["Groups"], "Group");
    let section_name = |index: &Value| sections.get(number(index) as usize).map_or("special", |it| name(it));
    let mut lines = Vec::new();
    for section in &sections {
        let kind = section["Type"]["Name"].as_str().unwrap();
        let is_standard = [".text", ".data", ".bss"].contains(&name(section));
        if INCIDENTAL.contains(&name(section))
            || ["SHT_RELA", "SHT_GROUP"].contains(&kind)
            || is_standard && section["Size"] == 0
        {
            continue;
        }
        let holds = |group: &&&Value| {
            group["GroupSections"].as_array().unwrap().iter().any(|it| it["Index"] == section["Index"])
        };
        let group = groups.iter().find(holds).map(|group| format!("{} {}", group["Signature"], group["Type"]["Value"]));
        // LLVM aligns `.text` to 4 whatever it holds.
        let align = number(&section["AddressAlignment"]).max(if name(section) == ".text" { 4 } else { 1 });
        lines.push(format!(
            "section {} {kind} flags {} entry {} align {align} link {} group {group:?} size {} {}",
            name(section),
            section["Flags"]["Value"],
            section["EntrySize"],
            section_name(&section["Link"]),
            section["Size"],
            section["SectionData"]["Bytes"],
        ));
    }
    for table in file["Relocations"].as_array().unwrap() {
        let owner = section_name(&sections[number(&table["SectionIndex"]) as usize]["Info"]);
        for relocation in items(&table["Relocs"], "Relocation").into_iter().filter(|_| !INCIDENTAL.contains(&owner)) {
            let (symbol, addend) =
                (symbols[number(&relocation["Symbol"]["Value"]) as usize], number(&relocation["Addend"]));
            let (home, value) = (&symbol["Section"]["Value"], number(&symbol["Value"]));
            let merges =
                sections.get(number(home) as usize).is_some_and(|it| number(&it["Flags"]["Value"]) & SHF_MERGE != 0);
            let target = match (symbol["Binding"]["Name"].as_str().unwrap(), symbol["Type"]["Name"].as_str().unwrap()) {
                ("Local", kind) if merges && kind != "Section" && addend != 0 => format!("entry {value} {addend}"),
                ("Local", _) => format!("{} {}", section_name(home), value.wrapping_add(addend)),
                _ => format!("{} {addend}", name(symbol)),
            };
            lines.push(format!("relocation {owner} {} {} {target}", relocation["Offset"], relocation["Type"]["Name"]));
        }
    }
    for symbol in &symbols {
        let kind = symbol["Type"]["Name"].as_str().unwrap();
        let home = symbol["Section"]["Name"].as_str().unwrap();
        let is_mark = ["$x", "$d", ".L", "_GLOBAL_OFFSET_TABLE_"].iter().any(|start| name(symbol).starts_with(start));
        if !name(symbol).is_empty() && !is_mark && !["File", "Section"].contains(&kind) && home != ".group" {
            let [binding, other] = [&symbol["Binding"]["Name"], &symbol["Other"]["Value"]];
            lines.push(format!(
                "symbol {} {kind} {binding} {other} {home} {} {}",
                name(symbol),
                symbol["Value"],
                symbol["Size"]
            ));
        }
    }
    lines.sort();
    lines
}
