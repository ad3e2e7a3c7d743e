//! Random programs whose results are known, from the `stress` crate.

use std::ops::Range;

use limpid_stress::{Configuration, Target};

/// Runs the programs of `seeds` on each target with each list of flags. Returns how many functions that were.
pub fn check(seeds: Range<u64>, targets: &[Target], flag_lists: &[&[&str]]) -> usize {
    let configuration = |target, flags: &[&str]| Configuration {
        compiler: crate::limpid_path(),
        target,
        flags: flags.iter().map(|&flag| flag.to_owned()).collect(),
    };
    let configurations: Vec<Configuration> =
        targets.iter().flat_map(|&target| flag_lists.iter().map(move |flags| configuration(target, flags))).collect();
    let checked = limpid_stress::check(seeds, &configurations, |finding| {
        panic!("{finding}\n\n{}", finding.reduce()?);
    });
    checked.expect("the tools start; `cargo xtask test` installs them")
}
