//! The vectorizers, on many generated loops.

#[test]
fn many_vectorized_loops_give_the_scalar_results() {
    conformance::vector_loops::check(100..300, 200);
}
