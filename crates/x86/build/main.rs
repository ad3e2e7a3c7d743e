//! Compiles the instruction table in `table/` and the selection rules in `rules/` to Rust.

mod derive;
#[path = "../src/isa/kind.rs"]
mod kind;
mod row;
mod write;

use std::path::{Path, PathBuf};
use std::{env, fs};

use limpid_rulegen::table;
use row::Row;

/// By its name.
type FixedRegister = &'static str;

fn main() {
    println!("cargo::rerun-if-changed=table");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut rows = Vec::new();
    table::read(Path::new("table"), "sizes", |line| add_family(&line, &mut rows));
    derive::link_folds(&mut rows);
    fs::write(out.join("opcodes.rs"), table::opcode_constants(rows.iter().map(|row| row.name.as_str())))
        .expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=rules");
    let rules = limpid_rulegen::compile_directory(Path::new("rules")).unwrap_or_else(|error| panic!("{error}"));
    fs::write(out.join("rules.rs"), rules).expect("OUT_DIR is writable");
    fs::write(out.join("table.rs"), write::tables(&rows)).expect("OUT_DIR is writable");
}

/// Adds a row for each size, and for the register and the memory form.
fn add_family(line: &table::Line, rows: &mut Vec<Row>) -> Result<(), String> {
    let sizes = if line.columns.iter().any(|column| column.contains('%')) { line.variants } else { &["0"] };
    let forms: &[bool] = if line.columns[0].contains('*') { &[false, true] } else { &[false] };
    for size in sizes {
        let size = size.parse().map_err(|_| format!("bad size {size}"))?;
        for &memory in forms {
            derive::add_with_twins(Row::parse(&line.columns, size, memory)?, line.features, rows);
        }
    }
    Ok(())
}
