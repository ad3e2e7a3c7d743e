//! Random programs give the results that LangRef demands, and a wrong result is noticed and reduced.

use std::os::unix::fs::PermissionsExt;

use conformance::stress::check;
use conformance::{Run, Scratch, limpid_path, tool};
use limpid_stress::{Case, Configuration, Failure, Target};

#[test]
fn random_programs_give_the_interpreted_results() {
    for (first, target) in (0..).step_by(40).zip(Target::ALL) {
        assert!(check(first..first + 40, &[target], &[&["-O0"], &["-O2"]]) >= 40);
    }
}

#[test]
fn optimized_random_programs_give_the_interpreted_results() {
    for (first, target) in (200..).step_by(20).zip(Target::ALL) {
        assert!(check(first..first + 20, &[target], &[&["-O2", "-optimize", "-verify-each"]]) >= 20);
    }
}

#[test]
fn llvm_takes_the_programs_for_valid() {
    let scratch = Scratch::default();
    for seed in 0..20 {
        let source = scratch.write("case.ll", Case::new(seed).module(seed));
        tool("opt-22").args(["-passes=verify", "-disable-output"]).arg(source).succeeds();
    }
}

#[test]
fn a_wrong_result_is_found_and_reduced() {
    let scratch = Scratch::default();
    let script = "#!/bin/sh\nfor word; do case $word in *.ll) sed -i 's/= sext /= zext /' \"$word\";; esac; done\n";
    let compiler = scratch.write("faulty", format!("{script}exec '{}' \"$@\"\n", limpid_path().display()));
    std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    let configurations = [Configuration { compiler, target: Target::X86_64, flags: vec!["-O0".to_owned()] }];
    let mut findings = Vec::new();
    limpid_stress::check(0..6, &configurations, |finding| {
        findings.push(finding);
        Ok(())
    })
    .unwrap();
    assert!(matches!(findings[0].failure, Failure::Running(_)));
    let reduced = findings[0].reduce().unwrap();
    let (program, _driver) = reduced.split_once("%case = type").unwrap();
    let instructions = program.lines().filter(|line| line.starts_with("  "));
    assert!(program.contains("= sext ") && instructions.count() < 20, "{program}");
}
