//! Register allocation and the passes around it, on generated functions.

#[test]
fn tangles_give_the_interpreted_results() {
    conformance::tangles::check(0..60, &[&["-O2"], &["-O2", "-frame-pointer=all"], &["-O0", "-fast-isel=false"]]);
}
