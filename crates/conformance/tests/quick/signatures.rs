//! The tables of the targets' intrinsics, beside LLVM's.

use conformance::intrinsics::{Sample, samples, samples_with};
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

#[track_caller]
fn assert_no_bugs(samples: impl Iterator<Item = Sample>) {
    let bug = |sample: Sample| {
        let options = Options::new().flag(&format!("-mtriple={}-linux-gnu", sample.architecture)).unwrap();
        let error = limpid::compile(sample.function.as_bytes(), &options).err()?;
        (error.kind() == ErrorKind::Internal).then(|| format!("{}: {}", sample.name, error.message()))
    };
    let bugs: Vec<_> = samples.filter_map(bug).collect();
    assert!(bugs.is_empty(), "{}", bugs.join("\n"));
}

#[test]
fn no_choice_of_overloaded_types_is_a_bug() {
    let rng = &mut fastrand::Rng::with_seed(0);
    assert_no_bugs((0..8).flat_map(|_| samples(Some(rng))));
}

#[test]
fn no_constant_argument_is_a_bug() {
    let rng = &mut fastrand::Rng::with_seed(0);
    let constants = [i32::MIN, -1, 0, 2, 3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 127, 255, 256, 65_536];
    let samples = constants.into_iter().flat_map(|it| [samples_with(None, it), samples_with(Some(rng), it)]);
    assert_no_bugs(samples.flatten().filter(|sample| sample.immediates.contains(&true)));
}

#[test]
fn a_shift_that_no_instruction_has_is_refused() {
    let sample = samples_with(None, 0).into_iter().find(|sample| sample.name.contains("vcvtfxs2fp")).unwrap();
    let options = Options::new().flag("-mtriple=aarch64-linux-gnu").unwrap();
    let error = limpid::compile(sample.function.as_bytes(), &options).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidInput && error.message().contains("out of range"), "{error}");
}
