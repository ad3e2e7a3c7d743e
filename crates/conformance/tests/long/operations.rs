//! The whole of the operation test, of which `cargo test` runs a slice.

use conformance::{Run, root, tool};

#[test]
fn every_operation_at_every_type() {
    let arguments = ["test", "--profile", "quick", "--package", "limpid", "--test", "operations"];
    tool(env!("CARGO")).current_dir(root()).args(arguments).env("OPERATIONS_PERCENT", "100").succeeds();
}
