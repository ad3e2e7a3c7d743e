//! Random functions give the same results through the DAG as through the fast selector, which combines nothing.

use std::path::Path;
use std::process::Command;

use crate::{llc, programs, run, scratch};

const FUNCTIONS: usize = 300;

/// Prints, for each function, a hash of its results and of the memory after it.
const DRIVER: &str = r#"
#include <stdint.h>
#include <stdio.h>
extern uint64_t (*const table[])(uint64_t, uint64_t, void *);
static const uint64_t edges[] = {0, 1, 2, 5, 13, -1, -2, 0x7f, 0x80, 0xff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff,
                                 1ull << 63, -1ull >> 1, 0x9e3779b97f4a7c15, 0x0123456789abcdef};
int main(void) {
    enum { EDGES = sizeof edges / sizeof *edges };
    for (int f = 0; table[f]; f++) {
        uint64_t hash = 0, memory[8];
        for (int i = 0; i < EDGES * EDGES; i++) {
            for (int word = 0; word < 8; word++) memory[word] = edges[(i + word * 5) % EDGES] * (i % 3 ? 1 : edges[16]);
            hash = (hash ^ hash >> 29) * 31 + table[f](edges[i / EDGES], edges[i % EDGES], memory);
            for (int word = 0; word < 8; word++) hash = (hash ^ hash >> 29) * 31 + memory[word];
        }
        printf("%llx\n", (unsigned long long)hash);
    }
}
"#;

fn hashes(source: &Path, driver: &Path, flags: &[&str]) -> Vec<String> {
    let (object, program) = (source.with_extension("o"), source.with_extension("exe"));
    std::fs::write(&object, llc(source, flags).stdout).unwrap();
    run(Command::new("cc").arg(driver).arg(&object).arg("-o").arg(&program));
    String::from_utf8(run(&mut Command::new(program)).stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn optimized_code_computes_what_unoptimized_code_does() {
    let seeds = std::env::var("LIMPID_SEED_RANGE").unwrap_or_else(|_| "0..3".to_owned());
    let (first, end) = seeds.split_once("..").expect("LIMPID_SEED_RANGE is a range");
    let (source, driver) = (scratch("combines.ll"), scratch("driver.c"));
    std::fs::write(&driver, DRIVER).unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let functions = programs::functions(seed, FUNCTIONS);
        let entries: String = (0..FUNCTIONS).map(|index| format!("ptr @f{index}, ")).collect();
        let table = format!("@table = constant [{} x ptr] [{entries}ptr null]\n", FUNCTIONS + 1);
        std::fs::write(&source, functions.concat() + &table).unwrap();
        let expected = hashes(&source, &driver, &["-O0"]);
        assert_eq!(expected.len(), FUNCTIONS);
        for flags in [["-O2", "-fast-isel=false"], ["-O0", "-fast-isel=false"]] {
            let found = hashes(&source, &driver, &[flags[0], flags[1], "-verify-machineinstrs"]);
            let wrong = (0..FUNCTIONS).filter(|&index| found[index] != expected[index]).map(|index| &functions[index]);
            if let Some(shortest) = wrong.min_by_key(|text| text.len()) {
                panic!("seed {seed}, {flags:?}: this function computes something else:\n{shortest}");
            }
        }
    }
}
