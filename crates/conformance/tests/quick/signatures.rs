//! The tables of the targets' intrinsics, beside LLVM's.

use conformance::intrinsics::samples;
use conformance::{Run, Scratch, tool};
use limpid::{ErrorKind, Options};

#[test]
fn llvm_has_each_listed_intrinsic_with_that_signature() {
    let (scratch, samples) = (Scratch::default(), samples(None));
    let module: String = samples.iter().map(|sample| &*sample.function).collect();
    // The parser checks signatures. The verifier would also want attributes on some calls.
    let printed =
        tool("opt-22").args(["-disable-verify", "-S", "-o", "-"]).arg(scratch.write("calls.ll", module)).stdout_text();
    let declarations: Vec<_> = printed.lines().filter(|line| line.starts_with("declare")).collect();
    for sample in samples {
        // LLVM adds the types of pointers to a name, and gives attributes to each intrinsic that it knows.
        let has_name = |line: &&&str| line.replace(".p0", "").contains(&format!("@{}(", sample.name));
        let line = declarations.iter().find(has_name).unwrap_or_else(|| panic!("LLVM renames {}", sample.name));
        let params = line.split_once(" @").unwrap().1.replace("address, ", "");
        let immediates = params.split(", ").map(|param| param.contains("immarg")).take(sample.immediates.len());
        assert!(line.contains(") #") && immediates.eq(sample.immediates), "{line}");
    }
}

#[test]
fn each_listed_intrinsic_compiles_or_is_refused() {
    let mut compiled = 0;
    for sample in samples(None) {
        let options = Options::new().flag(&format!("-mtriple={}-linux-gnu", sample.architecture)).unwrap();
        match limpid::compile(sample.function.as_bytes(), &options) {
            Ok(_) => compiled += 1,
            Err(error) => assert!(error.kind() != ErrorKind::Internal && error.line().is_none(), "{error}"),
        }
    }
    assert!(compiled > 400, "{compiled}");
}

#[test]
fn no_choice_of_overloaded_types_is_a_bug() {
    let (rng, options) = (&mut fastrand::Rng::with_seed(0), Options::new().flag("-mtriple=aarch64-linux-gnu").unwrap());
    let samples = (0..8).flat_map(|_| samples(Some(rng)));
    let errors = samples.filter_map(|it| Some((limpid::compile(it.function.as_bytes(), &options).err()?, it.name)));
    let bugs: Vec<_> = errors
        .filter(|it| it.0.kind() == ErrorKind::Internal)
        .map(|(error, name)| format!("{name}: {}", error.message()))
        .collect();
    assert!(bugs.is_empty(), "{}", bugs.join("\n"));
}
