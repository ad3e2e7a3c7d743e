//! Bitcode as it really comes, and damaged inputs of every form. `tests/long` has more of both.

use conformance::mutation::{self, Form};
use conformance::producers::{self, C, CXX, Product, front_end};
use conformance::{Run, Scratch, limpid, root, tool};

#[test]
fn the_oldest_and_the_usual_clang_are_read() {
    for clang in ["clang-14", "clang-22"] {
        producers::check(clang, C);
        producers::check(clang, CXX);
    }
}

#[test]
fn the_whole_language_reads_the_same_from_bitcode_and_text() {
    let scratch = Scratch::default();
    let (bitcode, text) = (scratch.path("language.bc"), scratch.path("language.ll"));
    // The module is meant for readers, and has more than LLVM's verifier allows.
    let unchecked = "--disable-auto-upgrade-debug-info";
    tool("llvm-as-22")
        .args([unchecked, "--disable-verify"])
        .arg(root().join("crates/reader/tests/text/language.ll"))
        .arg("-o")
        .arg(&bitcode)
        .succeeds();
    tool("llvm-dis-22").arg(unchecked).arg(&bitcode).succeeds();
    let [from_bitcode, from_text] = [bitcode, text].map(|path| limpid().arg("dis").arg(path).stdout_text());
    assert_eq!(from_bitcode.lines().zip(from_text.lines()).find(|(first, second)| first != second), None);
    assert_eq!(from_bitcode.len(), from_text.len());
}

fn bitcode(scratch: &Scratch) -> Vec<u8> {
    let output = scratch.path("features.bc");
    front_end("clang-22".as_ref(), &scratch.write(C.0, C.1), Product::Bitcode, &output).succeeds();
    std::fs::read(output).unwrap()
}

#[test]
fn wrapped_and_padded_bitcode_gives_the_same_object() {
    let scratch = Scratch::default();
    let plain = bitcode(&scratch);
    let header = [0x0b17_c0de, 0, 20, plain.len() as u32, 0].map(u32::to_le_bytes).concat();
    let compile = |bytes: &[u8]| limpid::compile(bytes, &limpid::Options::new()).unwrap().bytes;
    assert!(compile(&[&header, &plain[..], b"trailer"].concat()) == compile(&plain));
    assert!(compile(&[&plain[..], &[0; 64]].concat()) == compile(&plain));
}

#[test]
fn bitcode_that_cannot_be_read_is_refused_with_the_cause() {
    let scratch = Scratch::default();
    let whole = bitcode(&scratch);
    let refusal = |bytes: &[u8]| limpid::compile(bytes, &limpid::Options::new()).unwrap_err().to_string();
    for length in [4, 40, whole.len() / 2, whole.len() - 4] {
        assert!(refusal(&whole[..length]).contains("cut short"), "{length}: {}", refusal(&whole[..length]));
    }
    assert!(refusal(&[&whole, &whole[4..]].concat()).contains("llvm-link"));

    // The first record of the module block, which is its version, gets a code that no LLVM has.
    let mut future = whole.clone();
    let module = 12 + 4 * usize::from(whole[8]) + 8;
    assert_eq!(future[module], 3 | 1 << 3, "an unabbreviated record with code 1");
    future[module] = 3 | 31 << 3;
    let message = refusal(&future);
    assert!(message.contains("unknown module record (31)") && message.contains("produced by LLVM22."), "{message}");
}

#[test]
fn an_intrinsic_of_the_wrong_type_in_bitcode_is_refused() {
    let scratch = Scratch::default();
    // LLVM writes no such thing, so the function gets its name afterwards.
    let text = "declare <4 x i32> @llvx.masked.load.v4i32.p0(ptr, <4 x float>, <4 x i32>)
        define <4 x i32> @f(ptr %p, <4 x float> %mask) {
          %r = call <4 x i32> @llvx.masked.load.v4i32.p0(ptr %p, <4 x float> %mask, <4 x i32> zeroinitializer)
          ret <4 x i32> %r
        }";
    let mut bytes = tool("llvm-as-22").arg(scratch.write("in.ll", text)).args(["-o", "-"]).succeeds().stdout;
    let name = bytes.windows(5).position(|word| word == b"llvx.").unwrap();
    bytes[name + 3] = b'm';
    let error = limpid::compile(&bytes, &limpid::Options::new()).unwrap_err();
    assert!(
        error.kind() == limpid::ErrorKind::InvalidInput && error.message().contains("cannot have this type"),
        "{error}"
    );
}

#[test]
fn damaged_bitcode_ends_well() {
    mutation::run(Form::Bitcode, 0..600);
}

#[test]
fn damaged_text_ends_well() {
    mutation::run(Form::Text, 0..600);
}

#[test]
fn damaged_assembly_ends_well() {
    mutation::run(Form::Assembly, 0..600);
}
