//! The whole of the operation test, of which `cargo test` runs a slice.

use conformance::{Run, root, tool};

fn every_operation_at_every_type(target: &str) {
    let arguments = ["test", "--profile", "quick", "--package", "limpid", "--test", "operations"];
    let settings = [("OPERATIONS_PERCENT", "100"), ("LIMPID_TEST_TARGET", target)];
    tool(env!("CARGO")).current_dir(root()).args(arguments).envs(settings).succeeds();
}

#[test]
fn on_x86() {
    every_operation_at_every_type("x86_64");
}

#[test]
fn on_aarch64() {
    every_operation_at_every_type("aarch64");
}
