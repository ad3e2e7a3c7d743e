//! Bitcode is trusted until something goes wrong. Then the blame must go to the input, not to limpid.

use conformance::{Run, Scratch, limpid, tool};

#[test]
fn an_invalid_function_is_never_called_a_bug() {
    let scratch = Scratch::default();
    let use_before_definition = "define i32 @broken(i1 %c, i32 %x) {\n  br i1 %c, label %a, label %b\n\
                                 a:\n  ret i32 %late\nb:\n  %late = add i32 %x, %late\n  ret i32 %late\n}\n";
    let (text, module) = (scratch.write("broken.ll", use_before_definition), scratch.path("broken.bc"));
    tool("llvm-as-22").arg("-disable-verify").arg(text).arg("-o").arg(&module).succeeds();
    for flags in [["-O0", "-verify"], ["-O0", "-verify=false"], ["-O2", "-verify-machineinstrs"]] {
        let outcome = limpid().args(["llc", "-filetype=null"]).args(flags).arg(&module).outcome();
        let message = String::from_utf8_lossy(&outcome.stderr);
        assert_eq!(outcome.status.code(), Some(1), "{flags:?}: {message}");
        assert!(message.contains("in function @broken") && !message.contains("panic"), "{message}");
    }
}
