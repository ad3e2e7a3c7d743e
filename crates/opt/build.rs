//! Compiles `rules/` into the tables that `simplify::rules` interprets.

use std::path::Path;
use std::{env, fs, process};

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let tables = limpid_rulegen::combine::compile_directory(Path::new("rules")).unwrap_or_else(|error| {
        eprintln!("{error}");
        process::exit(1)
    });
    let directory = env::var_os("OUT_DIR").expect("Cargo names the directory");
    fs::write(Path::new(&directory).join("rules.rs"), tables).expect("the directory is writable");
}
