//! The explorer's page in a real browser. The tests themselves are in `crates/explorer/web/tests`.

use conformance::{Run, limpid_path, root, tool};

#[test]
fn every_view_works_in_chromium() {
    if !root().join("crates/explorer/web/node_modules").exists() {
        tool("npm").arg("ci").current_dir(root().join("crates/explorer/web")).succeeds();
    }
    let mut npm = tool("npm");
    let outcome =
        npm.arg("test").current_dir(root().join("crates/explorer/web")).env("LIMPID", limpid_path()).outcome();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&[outcome.stdout, outcome.stderr].concat()));
}
