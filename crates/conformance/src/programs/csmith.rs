//! Random programs from Csmith, each of which prints a checksum of its state.
//!
//! Generating a program and building it with LLVM cost ten times what limpid's side does. So sources, bitcode and
//! expected output are kept in `target/csmith`, for every platform and level and for later runs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Compiler, Platform, Verdict};
use crate::{Run, Scratch, limpid_path, parallel_map, tool};

/// Some programs never end. One that LLVM's build has not finished by then is left out.
const REFERENCE_SECONDS: u32 = 1;
const SECONDS: u32 = 30;

/// Each seed's program must print the same with `compiler` as with `llc-22`.
pub fn run(platform: Platform, compiler: Compiler, seeds: Range<u64>, level: u8) -> Vec<Verdict> {
    parallel_map(&seeds.collect::<Vec<_>>(), |&seed| {
        let Some((bitcode, expected)) = reference(platform, compiler, seed, level) else { return Verdict::NoReference };
        let scratch = Scratch::default();
        match platform.run_module(compiler, &scratch.write("program.bc", bitcode), level, SECONDS) {
            Ok(printed) if printed == expected => Verdict::Passed,
            Ok(_) => Verdict::Failed(format!("seed {seed} at -O{level}: another checksum")),
            Err(why) => Verdict::Failed(format!("seed {seed} at -O{level}: {why}")),
        }
    })
}

/// A program's bitcode for `compiler` and what LLVM's build of it prints, unless that does not end.
fn reference(platform: Platform, compiler: Compiler, seed: u64, level: u8) -> Option<(Vec<u8>, Vec<u8>)> {
    let folder = limpid_path().ancestors().nth(2).expect("it is in TARGET/PROFILE").join(format!("csmith/{seed}"));
    std::fs::create_dir_all(&folder).expect("the target folder is writable");
    let endless = folder.join("endless");
    if endless.exists() {
        return None;
    }
    let scratch = Scratch::default();
    let source = kept(folder.join("program.c"), |path| {
        tool("csmith").current_dir(scratch.folder()).args(["--seed", &seed.to_string(), "-o"]).arg(path).succeeds();
        Some(())
    })?;
    let stage = compiler.front_end_flags();
    let bitcode = kept(folder.join(format!("{}-O{level}{}.bc", platform.triple, stage.concat())), |path| {
        let flags = [&["-I/usr/include/csmith"], stage].concat();
        platform.front_end(&source, level, &flags, path).expect("Csmith writes valid C");
        Some(())
    })?;
    let module = std::fs::read(&bitcode).expect("it was just kept");
    let printed = kept(bitcode.with_extension("txt"), |path| {
        let printed =
            platform.run_module(Compiler::Llc, &scratch.write("program.bc", &module), level, REFERENCE_SECONDS);
        let place = if printed.is_ok() { path } else { &endless };
        std::fs::write(place, printed.as_deref().unwrap_or_default()).expect("the target folder is writable");
        printed.ok().map(drop)
    })?;
    Some((module, std::fs::read(printed).expect("it was just kept")))
}

/// The file at `path`. If it is not there, `make` writes it under another name, so no other test sees half of it.
fn kept(path: PathBuf, make: impl FnOnce(&Path) -> Option<()>) -> Option<PathBuf> {
    if !path.exists() {
        let draft = tempfile::NamedTempFile::new_in(path.parent()?).expect("the target folder is writable");
        make(draft.path())?;
        draft.persist(&path).expect("the draft can be renamed");
    }
    Some(path)
}
