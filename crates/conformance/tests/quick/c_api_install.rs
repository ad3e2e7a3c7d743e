//! `cargo xtask install`: a program builds against the prefix alone, however it asks where that is.

use conformance::c_api::{INSTALLED_OUTPUT, install};
use conformance::{Run, Scratch, limpid, root, tool};

#[test]
fn clients_build_with_llvm_config_and_pkg_config() {
    let scratch = Scratch::default();
    let prefix = install(&scratch);
    let ask = |words: &str| tool(prefix.join("bin/llvm-config")).args(words.split(' ')).stdout_text();
    let pkg_config = |words: &str| {
        tool("pkg-config").env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).args(words.split(' ')).stdout_text()
    };
    assert_eq!([ask("--version"), pkg_config("--modversion limpid-llvm")], ["22.1.8\n"; 2]);
    assert_eq!(ask("--libnames --link-static --prefix"), format!("{}\nliblimpid_llvm.a\n", prefix.display()));

    for (flags, is_shared) in [
        (ask("--cflags --system-libs --libs --ldflags core mcjit native"), true),
        (ask("--cflags --system-libs --libs --ldflags --link-static"), false),
        (pkg_config("--cflags --libs limpid-llvm"), true),
    ] {
        let (source, program) = (root().join("crates/conformance/src/c_api/installed.c"), scratch.path("client"));
        tool("cc").arg(source).args(flags.split_whitespace()).arg("-o").arg(&program).succeeds();
        let path = is_shared.then(|| ("LD_LIBRARY_PATH", prefix.join("lib")));
        assert_eq!(tool(program).env_clear().envs(path).stdout_text(), INSTALLED_OUTPUT, "{flags}");
    }

    // Any other name could clash with the standard library of a client in Rust.
    let globals =
        tool("nm").args(["-g", "--defined-only", "-j"]).arg(prefix.join("lib/liblimpid_llvm.a")).stdout_text();
    assert_eq!(globals.lines().find(|name| !name.starts_with("LLVM")), None);
}

#[test]
fn llvm_config_refuses_what_it_cannot_answer() {
    for (question, words) in [("--libs", "cargo xtask install"), ("--lib", "no option"), ("core", "needs a question")] {
        let output = limpid().args(["llvm-config", question]).outcome();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty() && message.contains(words), "{message}");
    }
}
