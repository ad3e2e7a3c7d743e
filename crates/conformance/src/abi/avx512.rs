//! With AVX-512, which few machines can run, calls are compared as machine IR: their registers, and their stack's size.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::types;
use crate::programs::Verdict;
use crate::{Run, Scratch, limpid, parallel_map, tool};

/// Function attributes that between them decide whether there are 512-bit registers, and 64-lane masks.
const ATTRIBUTES: [&str; 8] = [
    r#""target-cpu"="x86-64-v4""#,
    r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="256""#,
    r#""target-cpu"="x86-64-v4" "min-legal-vector-width"="512""#,
    r#""target-cpu"="skx" "min-legal-vector-width"="0" "tune-cpu"="generic""#,
    r#""target-cpu"="skx" "min-legal-vector-width"="0" "prefer-vector-width"="512""#,
    r#""target-cpu"="znver4" "min-legal-vector-width"="0" "prefer-vector-width"="256""#,
    r#""target-features"="+avx512f,+prefer-256-bit" "min-legal-vector-width"="0""#,
    r#""target-features"="+avx512vl,+prefer-256-bit" "min-legal-vector-width"="0""#,
];

/// Each convention, and whether limpid takes 512-bit results in it.
const CONVENTIONS: [(&str, bool); 4] = [("ccc", true), ("fastcc", true), ("preserve_mostcc", true), ("win64cc", false)];

/// The name of the whole register. limpid holds a `zmm` as two, which are eight apart.
fn whole_registers(name: &str) -> Vec<String> {
    match (name.get(..3), name.get(3..).and_then(|number| number.parse::<u8>().ok())) {
        (Some("zmm"), Some(number)) => vec![format!("xmm{number}"), format!("xmm{}", number + 8)],
        (Some("xmm" | "ymm"), Some(number)) => vec![format!("xmm{number}")],
        _ if name.ends_with("sp") || name.starts_with("fp") => vec![],
        _ if name.contains(['8', '9']) => vec![name[..2].to_owned()],
        _ => {
            let stem = name.trim_start_matches(['r', 'e']).trim_end_matches(['x', 'l']);
            vec![stem.to_owned()]
        }
    }
}

/// For each call in printed machine IR: the bytes of stack, and the registers that it reads and writes.
fn calls(text: &str) -> Vec<String> {
    let (mut found, mut stack) = (Vec::new(), "0");
    for line in text.lines().map(str::trim) {
        let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        if let ["CALL_FRAME_SETUP" | "ADJCALLSTACKDOWN64", bytes, ..] = words[..] {
            stack = bytes;
        } else if line.starts_with("CALL64") && line.contains("@callee") {
            let registers = |role: &str| -> BTreeSet<String> {
                let named =
                    words.windows(2).filter(|pair| pair[0] == role).filter_map(|pair| pair[1].strip_prefix('$'));
                named.flat_map(whole_registers).collect()
            };
            // LLVM rounds the size up to the strictest alignment in it, which no callee can tell.
            let bytes = std::mem::replace(&mut stack, "0").parse::<u32>().expect("a size").next_multiple_of(64);
            found.push(format!("{bytes} bytes, {:?} to {:?}", registers("implicit"), registers("implicit-def")));
        }
    }
    found
}

/// Compares one in `stride` of the cases.
pub fn compare(stride: usize) -> Vec<Verdict> {
    let mut types = types::all(false);
    types.retain(|ty| ty.text.starts_with('<') && (ty.bytes() > 32 || ty.text.ends_with("i1>")));
    // limpid leaves unset the registers that hold only padding.
    types.retain(|ty| !ty.text.contains("i129"));
    let numbered: Vec<_> = ATTRIBUTES.into_iter().enumerate().collect();
    let verdicts = parallel_map(&numbered, |&(first, attributes)| {
        let all = types.iter().flat_map(|ty| CONVENTIONS.map(|conv| (&ty.text, conv)));
        let cases: Vec<_> = all.skip(first % stride).step_by(stride).collect();
        let mut text = format!("target triple = \"x86_64-linux-gnu\"\nattributes #0 = {{ {attributes} }}\n");
        for (number, &(ty, (conv, has_result))) in cases.iter().enumerate() {
            let (head, copies) = (if has_result { ty } else { "void" }, if conv == "ccc" { 9 } else { 1 });
            // Poison would leave out the registers.
            let arguments = format!("{ty} zeroinitializer, ").repeat(copies) + "i64 0, double 0.0";
            let _ = writeln!(
                text,
                "declare {conv} {head} @callee{number}({}i64, double)",
                format!("{ty}, ").repeat(copies)
            );
            let _ = writeln!(
                text,
                "define void @caller{number}() #0 {{\n  call {conv} {head} @callee{number}({arguments})"
            );
            text += "  ret void\n}\n";
        }
        let scratch = Scratch::default();
        let source = scratch.write("calls.ll", text);
        let theirs = tool("llc-22").args(["-O1", "-stop-after=finalize-isel", "-o", "-"]).arg(&source).stdout_text();
        let ours = limpid().args(["llc", "-O1", "-print-after=isel", "-o", "-"]).arg(&source).stderr_text();
        let (theirs, ours) = (calls(&theirs), calls(&ours));
        assert_eq!([theirs.len(), ours.len()], [cases.len(); 2]);
        let verdict = |((ty, (conv, _)), (theirs, ours))| match theirs == ours {
            true => Verdict::Passed,
            false => Verdict::Failed(format!("{attributes}: {conv} {ty}: llc has {theirs}, but limpid {ours}")),
        };
        cases.into_iter().zip(theirs.into_iter().zip(ours)).map(verdict).collect::<Vec<_>>()
    });
    verdicts.into_iter().flatten().collect()
}
