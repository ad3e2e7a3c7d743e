//! Checks the claim of `front_end.txt` against LLVM itself.

use conformance::clang_flags::{ClangFlag, listed_by_clang, table};
use conformance::{Run, Scratch, parallel_map, tool};

const SOURCE: &str = "\
int zero = 0, table[99] = {1};
_Thread_local int own;
extern _Thread_local int other;
void use(char *, const char *, double);
__attribute__((constructor)) static void early(void) { own = other; }
void work(int n, double x) { char buffer[99]; for (int i = 0; i < n; i++) use(buffer, \"text\", x * table[i] + zero); }
";

/// With each such flag that takes no value, clang makes the same object as from its own IR without the flag.
#[test]
fn the_front_ends_flags_travel_in_the_ir() {
    let table = table();
    let is_theirs = |flag: &ClangFlag| flag.kind == "Flag" && !table.iter().any(|pattern| flag.fits(pattern));
    let mut flags = Vec::from_iter(listed_by_clang().into_iter().filter(is_theirs).map(|flag| flag.name));
    flags.retain(|flag| ["-f", "-g", "-m"].iter().any(|start| flag.starts_with(start)));
    let verdicts = parallel_map(&flags, |flag| {
        let scratch = Scratch::default();
        scratch.write("a.c", SOURCE);
        let cc1 = |words: &[&str], output: &str| {
            let mut clang = tool("clang-22");
            clang.current_dir(scratch.folder()).args(["-cc1", "-O1", "-pic-level", "2", "-debug-info-kind=limited"]);
            clang.args(["-o", output]).args(words).outcome();
            std::fs::read(scratch.path(output)).ok().filter(|bytes| !bytes.is_empty())
        };
        let direct = cc1(&["-emit-obj", "a.c", flag], "direct.o").filter(|bytes| bytes.starts_with(b"\x7fELF"))?;
        cc1(&["-emit-llvm-bc", "-emit-llvm-uselists", "a.c", flag], "a.bc")?;
        Some(cc1(&["-emit-obj", "-disable-llvm-passes", "a.bc"], "through.o")? == direct)
    });
    let differing = flags.iter().zip(&verdicts).filter(|(_, verdict)| **verdict == Some(false)).map(|(flag, _)| flag);
    assert_eq!(Vec::from_iter(differing), [""; 0]);
    assert!(verdicts.iter().flatten().count() > 300);
}
