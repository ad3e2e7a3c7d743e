//! Register allocation and the passes around it, on many generated functions.

#[test]
fn many_tangles_give_the_interpreted_results() {
    for first in (1000..5000).step_by(200) {
        conformance::tangles::check(first..first + 200, &[&["-O2"], &["-O0", "-fast-isel=false"]]);
    }
}
