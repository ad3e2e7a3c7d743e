//! Compiles the instruction table in `table/` and the selection rules in `rules/` to Rust.

mod operand;
mod row;
mod variant;

use std::path::{Path, PathBuf};
use std::{env, fs};

use limpid_rulegen::table::{self, Pool};
use row::Row;
use variant::Variant;

fn main() {
    println!("cargo::rerun-if-changed=table");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut rows = Vec::new();
    table::read(Path::new("table"), "each", |line| {
        let variants = if line.columns[0].contains(['%', '^', '#']) { line.variants } else { &["W"] };
        variants.iter().try_for_each(|name| Row::parse(&line, &Variant::named(name)?).map(|row| rows.push(row)))
    });
    let opcodes = table::opcode_constants(rows.iter().map(|row| row.name.as_str()));
    fs::write(out.join("opcodes.rs"), opcodes).expect("OUT_DIR is writable");
    fs::write(out.join("table.rs"), tables(&rows)).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=rules");
    let rules = limpid_rulegen::compile_directory(Path::new("rules")).unwrap_or_else(|error| panic!("{error}"));
    fs::write(out.join("rules.rs"), rules).expect("OUT_DIR is writable");
}

fn tables(rows: &[Row]) -> String {
    let (mut mnemonics, mut forms) = (Pool::default(), Pool::default());
    let encodings = rows.iter().map(|row| row.to_rust(&mut mnemonics, &mut forms)).collect();
    let intrinsics = rows.iter().filter_map(|row| Some((row.attributes.values("int").next()?, row.name.as_str())));
    table::statics([
        ("DESCS", "InstrDesc", rows.iter().map(Row::description).collect()),
        ("ROWS", "Row", encodings),
        ("MNEMONICS", "&str", mnemonics.into_items()),
        ("FORMS", "&[Form]", forms.into_items()),
        ("INTRINSICS", "(&str, Opcode)", table::intrinsic_items(intrinsics)),
    ])
}
