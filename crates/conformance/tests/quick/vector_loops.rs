//! The vectorizers, on generated loops.

#[test]
fn vectorized_loops_give_the_scalar_results() {
    conformance::vector_loops::check(0..3, 80);
}
