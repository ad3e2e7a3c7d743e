//! Every x86 intrinsic through AVX2 that computes something gives what it gives under `llc`.
//!
//! The list and the signatures are read from LLVM's own definitions, so that none is forgotten.

#[path = "../../../limpid/tests/common/trials.rs"]
mod trials;

use std::process::ExitCode;

use conformance::{Run, Scratch, limpid, tool};
use libtest_mimic::Trial;
use serde_json::Value;

use trials::{Trials, host_has};

const DEFINITIONS: &str = "#define TEST_INTRINSICS_SUPPRESS_DEFS
include \"llvm/IR/Intrinsics.td\"
include \"llvm/IR/IntrinsicsX86.td\"
";

/// How the names start, and the feature that the processor needs for them. Those before AVX also run without it.
const FAMILIES: [(&str, &str); 18] = [
    ("sse.", "sse"),
    ("sse2.", "sse2"),
    ("sse3.", "sse3"),
    ("ssse3.", "ssse3"),
    ("sse41.", "sse4.1"),
    ("sse42.", "sse4.2"),
    ("addcarry.", "sse2"),
    ("subborrow.", "sse2"),
    ("aesni.", "aes"),
    ("pclmulqdq", "pclmul"),
    ("sha", "sha"),
    ("vgf2p8", "gfni"),
    ("avx.", "avx"),
    ("avx2.", "avx2"),
    ("fma.", "fma"),
    ("vcvtps2ph.", "f16c"),
    ("bmi.bextr", "bmi"),
    ("bmi.", "bmi2"),
];
const BEFORE_AVX: usize = 12;
/// The features that give some of them a 256-bit form.
const WIDE_FORMS: [&str; 2] = ["vaes", "vpclmulqdq"];
/// These wait, change the modes that the other cases run in, or belong to extensions after AVX2.
const LEFT_OUT: [&str; 4] = ["sse3.monitor", "sse3.mwait", "sse.ldmxcsr", "avx2.vpdp"];

struct Intrinsic {
    name: String,
    results: Vec<String>,
    parameters: Vec<String>,
    immediates: Vec<usize>,
}

/// The IR's spelling of a type of the definitions; `None` for MMX and 512-bit types.
fn ir_type(reference: &Value) -> Option<String> {
    let name = reference["def"].as_str()?.strip_prefix("llvm_")?.strip_suffix("_ty")?;
    let Some(vector) = name.strip_prefix('v') else { return (name != "x86mmx").then(|| name.to_owned()) };
    let (lanes, element) = vector.split_at(vector.find(['i', 'f'])?);
    let bits = lanes.parse::<u32>().ok()? * element[1..].parse::<u32>().ok()?;
    (bits <= 256).then(|| format!("<{lanes} x {}>", element.replace("f32", "float").replace("f64", "double")))
}

fn intrinsics(scratch: &Scratch) -> Vec<Intrinsic> {
    let source = scratch.write("x86.td", DEFINITIONS);
    let text = tool("llvm-tblgen-22").args(["-I/usr/include/llvm-22", "--dump-json"]).arg(source).stdout_text();
    let records: Value = serde_json::from_str(&text).expect("JSON");
    let read = |key: &Value| {
        let (key, list) = (key.as_str()?, |field: &Value| field.as_array().cloned().unwrap_or_default());
        let types = |field| list(&records[key][field]).iter().map(ir_type).collect::<Option<Vec<_>>>();
        let immediate = |property: &Value| {
            let property = &records[property["def"].as_str()?];
            list(&property["!superclasses"]).contains(&"ImmArg".into()).then(|| property["ArgNo"].as_u64())?
        };
        Some(Intrinsic {
            name: key.strip_prefix("int_x86_")?.replace('_', "."),
            results: types("RetTypes")?,
            parameters: types("ParamTypes")?,
            immediates: list(&records[key]["IntrProperties"])
                .iter()
                .filter_map(immediate)
                .map(|n| n as usize - 1)
                .collect(),
        })
    };
    records["!instanceof"]["Intrinsic"].as_array().expect("a list of names").iter().filter_map(read).collect()
}

impl Intrinsic {
    fn immediate_values(&self) -> Vec<u8> {
        match &self.name {
            name if name.contains("gather") => vec![1, 2, 4, 8],
            name if name.contains("avx.cmp") => (0..32).collect(),
            name if name.contains(".cmp") || name.contains("vcvtps2ph") => (0..8).collect(),
            name if name.contains(".round") => vec![0, 1, 2, 3, 4, 9, 12],
            _ if self.immediates.is_empty() => vec![0],
            _ => vec![0, 1, 0x0c, 0x11, 0x32, 0x4d, 0x73, 0xfe],
        }
    }

    /// The body of a function that calls it on what `%in` holds, and stores the results from `%out` on.
    fn case(&self, immediate: u8) -> String {
        let (mut body, mut arguments) = (String::new(), Vec::new());
        for (index, ty) in self.parameters.iter().enumerate() {
            body += &format!("  %p{index} = getelementptr i8, ptr %in, i64 {}\n", index * 64);
            body += &if ty == "ptr" {
                format!("  %a{index} = getelementptr i8, ptr %out, i64 256\n")
            } else if self.name.contains("gather") && index == 2 {
                let (element, shift) = if ty.contains("i32") { ("i32", 28) } else { ("i64", 60) };
                format!("  %far = load {ty}, ptr %p2\n  %a2 = ashr {ty} %far, splat ({element} {shift})\n")
            } else {
                format!("  %a{index} = load {ty}, ptr %p{index}\n")
            };
            let is_immediate = self.immediates.contains(&index);
            arguments.push(if is_immediate { format!("{ty} {}", immediate as i8) } else { format!("{ty} %a{index}") });
        }
        let call = format!("@llvm.x86.{}({})", self.name, arguments.join(", "));
        body + &match &self.results[..] {
            [] => format!("  call void {call}\n"),
            [ty] => format!("  %r = call {ty} {call}\n  store {ty} %r, ptr %out\n"),
            types => {
                let all = format!("{{ {} }}", types.join(", "));
                let field = |(index, ty)| {
                    let place = format!("  %q{index} = getelementptr i64, ptr %out, i64 {index}\n");
                    format!(
                        "{place}  %r{index} = extractvalue {all} %r, {index}\n  store {ty} %r{index}, ptr %q{index}\n"
                    )
                };
                format!("  %r = call {all} {call}\n") + &types.iter().enumerate().map(field).collect::<String>()
            }
        }
    }
}

/// What the kernel calls one of LLVM's features.
fn kernel_name(feature: &str) -> String {
    match feature {
        "sse3" => "pni".to_owned(),
        "pclmul" => "pclmulqdq".to_owned(),
        "sha" => "sha_ni".to_owned(),
        "bmi" => "bmi1".to_owned(),
        other => other.replace('.', "_"),
    }
}

fn processor_has(feature: &str) -> bool {
    host_has(&kernel_name(feature))
}

fn check(families: &[(&str, &str)], wide_forms: &[&str]) {
    let scratch = Scratch::default();
    let families: Vec<_> = families.iter().filter(|(_, feature)| processor_has(feature)).collect();
    let wide_forms: Vec<_> = wide_forms.iter().copied().filter(|feature| processor_has(feature)).collect();
    let has_family = |name: &str| families.iter().any(|(start, _)| name.starts_with(start));
    let has_wide_form = |name: &str| {
        !name.ends_with(".256") || name.starts_with(['a', 'f']) && !name.starts_with("aes") || wide_forms.len() == 2
    };
    let (mut module, mut titles) = (String::from("target triple = \"x86_64-unknown-linux-gnu\"\n"), Vec::new());
    for intrinsic in intrinsics(&scratch) {
        if has_family(&intrinsic.name)
            && has_wide_form(&intrinsic.name)
            && !LEFT_OUT.iter().any(|start| intrinsic.name.starts_with(start))
        {
            for immediate in intrinsic.immediate_values() {
                module += &format!(
                    "define void @case{}(ptr %in, ptr %out) {{\n{}  ret void\n}}\n",
                    titles.len(),
                    intrinsic.case(immediate)
                );
                titles.push(format!("{} {immediate}", intrinsic.name));
            }
        }
    }
    assert!(titles.len() > 100, "only {} cases", titles.len());
    let pointers: Vec<_> = (0..titles.len()).map(|index| format!("ptr @case{index}")).collect();
    module += &format!(
        "@cases = constant [{0} x ptr] [{1}]\n@case_count = constant i32 {0}\n",
        titles.len(),
        pointers.join(", ")
    );
    let (source, driver) = (scratch.write("cases.ll", module), scratch.write("driver.c", include_str!("driver.c")));
    let features: Vec<_> =
        families.iter().map(|(_, feature)| feature).chain(&wide_forms).map(|feature| format!("+{feature}")).collect();
    let hashes = |compiler: &mut std::process::Command| {
        let flags = ["-relocation-model=pic", "-filetype=obj", &format!("-mattr={},+crc32", features.join(",")), "-o"];
        compiler.args(flags).arg(scratch.path("cases.o")).arg(&source).succeeds();
        tool("cc").current_dir(scratch.folder()).arg(&driver).args(["-O1", "cases.o", "-o", "cases"]).succeeds();
        tool(scratch.path("cases")).stdout_text()
    };
    let expected = hashes(tool("llc-22").arg("-O2"));
    for level in ["-O0", "-O2"] {
        let actual = hashes(limpid().args(["llc", level]));
        let pairs = expected.lines().zip(actual.lines()).zip(&titles);
        let different: Vec<_> =
            pairs.filter(|((expected, actual), _)| expected != actual).map(|(_, title)| title).collect();
        assert!(different.is_empty(), "at {level}: {different:?}");
    }
}

/// The families that this processor has run together. Each of the others is a test that is skipped.
fn main() -> ExitCode {
    let trial = |name: &str, families: &'static [(&str, &str)], wide_forms: &'static [&str]| {
        Trial::test(name, move || {
            check(families, wide_forms);
            Ok(())
        })
    };
    let mut trials = Trials::default();
    trials.extend([trial("without_avx", &FAMILIES[..BEFORE_AVX], &[])]);
    trials.add(trial("with_avx", &FAMILIES, &WIDE_FORMS), &["avx"]);
    for feature in FAMILIES.iter().map(|family| family.1).chain(WIDE_FORMS).filter(|feature| !processor_has(feature)) {
        trials.skip(feature, &kernel_name(feature));
    }
    trials.run()
}
