//! The explorer in every browser setting, with real samples, and on the registers of whole programs.

use std::collections::HashMap;

use conformance::explorer::{Build, browser_tests};
use conformance::{Run, benchmark_module, limpid, parallel_map};

const PROGRAMS: [&str; 7] = ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"];

#[test]
fn every_view_works_in_every_setting() {
    browser_tests(true);
}

#[test]
fn perf_s_samples_are_read_for_any_kind_of_program() {
    for (kind, recording) in [("-pie", "-g"), ("-no-pie", "-q"), ("-shared", "-q")] {
        let build = Build::new(kind);
        build.run("perf", &["record", recording, "--no-buildid-cache", "--output=perf.data", "./hot", "longer"]);
        build.finds_the_loop("perf.data");
        build.scratch.write("samples.txt", build.run("perf", &["script", "--input=perf.data"]));
        build.finds_the_loop("samples.txt");
        build.link(kind, "-O0");
        let (share, _, notices) = build.explain("perf.data", "-O0");
        assert!(share == 0.0 && notices.contains("has changed since"), "{share}, {notices}");
    }
}

/// Whether a register of a class such as `gr32` can hold a whole value of an IR type.
fn can_hold(class: &str, ty: &str) -> bool {
    let (bank, bits) = class.split_at(class.find(|it: char| it.is_ascii_digit()).unwrap());
    let bits: u32 = bits.parse().unwrap();
    match ty {
        "ptr" => class == "gr64",
        "float" => bank != "gr" && bits >= 32,
        "double" => bank != "gr" && bits >= 64,
        _ if ty.starts_with('<') => bank != "gr" || ty.starts_with("<1 x"),
        _ => ty.strip_prefix('i').is_some_and(|width| bank == "gr" && width.parse::<u32>().unwrap() <= bits),
    }
}

#[test]
fn every_spilled_register_names_a_value_of_its_own_type() {
    parallel_map(&PROGRAMS, |program| {
        let flags = ["llc", "-O2", "-relocation-model=pic", "-filetype=null", "-debug-only=regalloc,reg-values"];
        let trace = limpid().args(flags).arg(benchmark_module(program, 2, false)).stderr_text();
        let mut roles: HashMap<&str, usize> = HashMap::new();
        for function in trace.split("Register values of ").skip(1) {
            let mut described = HashMap::new();
            let mut webs = HashMap::new();
            for line in function.lines().map(str::trim) {
                if let Some((register, members)) = line.split_once(" stands for ") {
                    webs.insert(register, members.split(' ').next().unwrap());
                } else if let Some((register, rest)) = line.split_once(" is a ") {
                    let (class, held) = rest.split_once(" with ").unwrap();
                    let (held, _) = held.split_once(", from ").unwrap();
                    let role = held.split(' ').next().unwrap();
                    let ty = held.split_once(", ").map_or("", |(_, ty)| ty);
                    assert!(role != "value" || can_hold(class, ty), "{program}: {line}\nin {function:.200}");
                    assert!(!["part", "induction"].contains(&role) || ty != "void", "{program}: {line}");
                    described.insert(register, role);
                } else if let ["spill" | "reload", register, ..] = Vec::from_iter(line.split(' '))[..] {
                    let role = described.get(webs.get(register).unwrap_or(&register));
                    *roles.entry(role.unwrap_or_else(|| panic!("{program}: {line} is of no value"))).or_default() += 1;
                }
            }
        }
        println!("{program}: {roles:?}");
        let unnamed = roles.get("temporary").copied().unwrap_or(0);
        assert!(roles["value"] > 0 && 10 * unnamed < roles.values().sum(), "{program}: {roles:?}");
    });
}
