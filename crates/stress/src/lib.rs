//! Tests a compiler on random IR whose results are known.
//!
//! `generate` makes a program from a seed, `interpret` rids it of undefined behaviour and finds its results, `print` writes
//! many into one module that checks itself, `compiler` builds and runs that, and `reduce` shrinks what fails. Nothing here
//! shares code with limpid.

mod compiler;
mod generate;
mod interpret;
mod print;
mod program;
mod reduce;
mod value;

use std::io;
use std::ops::Range;

pub use compiler::{Configuration, Failure, Target};
use program::Program;

/// How many programs share a module.
const MODULE_SIZE: usize = 250;

/// A program whose behaviour is defined, with its results.
pub struct Case {
    program: Program,
    expected: Vec<Option<u8>>,
    function_count: usize,
}

impl Case {
    pub fn new(seed: u64) -> Case {
        Case::of(generate::program(seed))
    }

    fn of(mut program: Program) -> Case {
        let run = interpret::settle(&mut program, false);
        Case { program, expected: run.expected, function_count: run.function_count }
    }

    /// A module whose `main` returns 0 if the results are right.
    pub fn module(&self, seed: u64) -> String {
        print::module(&[(seed, &print::case(self, seed))])
    }
}

/// A seed that fails in one configuration.
pub struct Finding<'a> {
    pub seed: u64,
    pub configuration: &'a Configuration,
    pub failure: Failure,
}

impl Finding<'_> {
    /// A small module that fails in the same way, which opens with how to compile it.
    pub fn reduce(&self) -> io::Result<String> {
        let case = reduce::reduce(&Case::new(self.seed), self.configuration, &self.failure)?;
        let failures = self.configuration.failures(&[(self.seed, &print::case(&case, self.seed))])?;
        let outcome = failures.first().map_or("fails only among others".to_owned(), |it| it.1.to_string());
        Ok(format!("; {}\n; {outcome}\n{}", self.configuration.arguments().join(" "), case.module(self.seed)))
    }
}

impl std::fmt::Display for Finding<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Configuration { target, flags, .. } = self.configuration;
        write!(out, "seed {} for {} with {} {}", self.seed, target.name(), flags.join(" "), self.failure)
    }
}

/// Runs each seed's program in each configuration, and reports each failure. Returns how many random functions the
/// programs run.
pub fn check<'a>(
    seeds: Range<u64>,
    configurations: &'a [Configuration],
    mut report: impl FnMut(Finding<'a>) -> io::Result<()>,
) -> io::Result<usize> {
    let mut function_count = 0;
    for first in seeds.clone().step_by(MODULE_SIZE) {
        let mut texts = Vec::new();
        for seed in (first..seeds.end).take(MODULE_SIZE) {
            let case = Case::new(seed);
            function_count += case.function_count;
            texts.push(print::case(&case, seed));
        }
        let cases: Vec<(u64, &str)> = (first..).zip(texts.iter().map(String::as_str)).collect();
        for configuration in configurations {
            for (seed, failure) in configuration.failures(&cases)? {
                report(Finding { seed, configuration, failure })?;
            }
        }
    }
    Ok(function_count)
}
