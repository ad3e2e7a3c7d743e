//! No text makes the reader panic, recurse without bound, or take time out of proportion.

use fastrand::Rng;
use limpid_ir::limits::MAX_NESTING;

use crate::{LANGUAGE, printed, reprint};

/// Ways to nest: what comes before, what is repeated on each side, and what is in the middle.
const NESTS: &[[&str; 4]] = &[
    ["@a = external global ", "[1 x ", "i8", "]"],
    ["@a = external global ", "{", "i8", "}"],
    ["@a = external global ", "void (", "i8", ")*"],
    ["@a = global ptr ", "getelementptr (i8, ptr ", "@a", ", i64 1)"],
    ["!0 = ", "!{", "null", "}"],
    ["!0 = ", "!DISubroutineType(types: ", "null", ")"],
];

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for [start, open, middle, close] in NESTS {
        let nest =
            |depth: u32| format!("{start}{}{middle}{}", open.repeat(depth as usize), close.repeat(depth as usize));
        printed(nest(MAX_NESTING - 2));
        let error = reprint(nest(200_000)).unwrap_err();
        assert!(error.message().contains(&format!("limit of {MAX_NESTING}")), "{start}{open}: {}", error.message());
    }
}

#[test]
fn long_chains_of_definitions_do_not_recurse() {
    let chain = |link: fn(usize) -> String, end: &str| (0..20_000).map(link).collect::<String>() + end;
    let error = reprint(chain(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1), "%t20000 = type {}")).unwrap_err();
    assert!(error.message().contains("limit"), "{error}");
    let nodes = printed(chain(|n| format!("!{n} = !{{!{}}}\n", n + 1), "!20000 = distinct !{}  !list = !{!0}"));
    assert!(nodes.ends_with("!20000 = distinct !{}\n"));
}

#[test]
fn numbers_are_not_trusted_as_sizes() {
    printed("!4000000000 = !{}  define i8 @4000000000(i8 %3999999999) #4000000000 { ret i8 %3999999999 }");
    assert_eq!(printed("@a = global i8388608 -1"), "@a = global i8388608 -1\n");
    assert!(reprint("@a = global [4000000000000 x i8] [i8 1]").is_err());
    assert!(reprint(format!("@a = global i8388608 {}", "9".repeat(1 << 20))).unwrap_err().message().contains("limit"));
}

/// Deletes, repeats or replaces a word, or changes one byte.
fn mutate(rng: &mut Rng, words: &[&str]) -> Vec<u8> {
    let mut mutant = words.to_vec();
    let (at, other) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
    match rng.u8(..5) {
        0 => mutant[at] = "",
        1 => mutant.insert(at, other),
        2 | 3 => mutant[at] = other,
        _ => {
            let mut bytes = words.concat().into_bytes();
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
            return bytes;
        }
    }
    mutant.concat().into_bytes()
}

/// `LIMPID_SEEDS=N` tries more.
#[test]
fn a_mutant_is_refused_or_prints_as_valid_text() {
    let words: Vec<&str> = LANGUAGE.split_inclusive([' ', '\n', '(', ',']).collect();
    let count = std::env::var("LIMPID_SEEDS").map_or(1500, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..count {
        if let Ok(text) = reprint(mutate(&mut Rng::with_seed(seed), &words)) {
            reprint(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            accepted += 1;
        }
    }
    assert!(accepted > 0 && accepted < count / 2, "{accepted} mutants were accepted");
}
