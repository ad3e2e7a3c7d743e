//! Many random programs give the results that LangRef demands.

use conformance::parallel_map;
use conformance::stress::check;
use limpid_stress::Target;

#[test]
fn a_hundred_thousand_functions_are_right_on_every_target() {
    let starts: Vec<u64> = (0..45_000).step_by(1000).collect();
    let counts = parallel_map(&starts, |&first| check(first..first + 1000, &Target::ALL, &[&["-O0"], &["-O2"]]));
    assert!(counts.iter().sum::<usize>() >= 100_000);
}

#[test]
fn optimized_functions_are_right_on_every_target() {
    for (level, seeds) in [("-O2", 60_000..80_000), ("-O1", 80_000..82_000), ("-O3", 82_000..86_000)] {
        let starts: Vec<u64> = seeds.step_by(1000).collect();
        parallel_map(&starts, |&first| {
            assert!(check(first..first + 1000, &Target::ALL, &[&[level, "-optimize", "-verify-each"]]) >= 1000);
        });
    }
}

#[test]
fn the_rarer_modes_are_right() {
    let modes: [&[&str]; 4] =
        [&["-O0", "-fast-isel=false"], &["-O0", "-fast-isel-skip=all"], &["-O1"], &["-O3", "-enable-post-misched"]];
    check(50_000..52_000, &Target::ALL, &modes);
}
