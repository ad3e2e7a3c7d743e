//! Compiles the instruction table in `table/` and the selection rules in `rules/` to Rust.

mod derive;
mod expand;
mod row;
mod write;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=table");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut rows = Vec::new();
    for file in files_in(Path::new("table"), "tbl") {
        let text = fs::read_to_string(&file).expect("the table is readable");
        expand::rows_of(&file.display().to_string(), &text, &mut rows);
    }
    derive::link_folds(&mut rows);
    fs::write(out.join("opcodes.rs"), write::opcodes(&rows)).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=rules");
    let rules = limpid_rulegen::compile_directory(Path::new("rules")).unwrap_or_else(|error| panic!("{error}"));
    fs::write(out.join("rules.rs"), rules).expect("OUT_DIR is writable");
    fs::write(out.join("table.rs"), write::tables(&rows)).expect("OUT_DIR is writable");
}

fn files_in(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).expect("the directory is readable");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("the entry is readable").path()).collect();
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    files
}
