//! After any sequence of inlinings, every property equals a fresh analysis of the printed module.

use fastrand::Rng;
use limpid_properties::{Inliner, Set, Thresholds};

use crate::{fresh, generate, open};

/// Low, so that every bucket is used.
const THRESHOLDS: Thresholds = Thresholds { big_block: 30, medium_block: 4, many_arguments: 2 };

fn assert_exact(inliner: &mut Inliner, context: &dyn Fn() -> String) {
    let (updated, expected) = (inliner.rows(Set::Extended), fresh(&inliner.to_text(), &THRESHOLDS));
    for ((name, updated), (_, expected)) in updated.iter().zip(expected.iter()) {
        for property in Set::Extended.properties() {
            let (index, name) = (property.index(), name.escape_ascii());
            assert_eq!(updated[index], expected[index], "{} of @{name}, {}", property.name(), context());
        }
    }
}

/// Reading the properties refreshes the loops, so some runs also go several steps without.
fn inline_at_random(seed: u64, check_every: usize) -> usize {
    let mut rng = Rng::with_seed(seed);
    let text = generate::module(&mut rng);
    let (mut inliner, mut inlined) = (open(&text, THRESHOLDS), 0);
    for step in 1..=12 {
        let sites: Vec<_> = inliner.module().definitions().flat_map(|caller| inliner.call_sites(caller)).collect();
        let sites: Vec<_> =
            sites.into_iter().filter(|&site| inliner.size(site.callee) < 80 && inliner.check(site).is_ok()).collect();
        let Some(&site) = rng.choice(&sites) else { break };
        inliner.inline(site).expect("the check allowed it");
        inlined += 1;
        if step % check_every == 0 {
            assert_exact(&mut inliner, &|| format!("seed {seed}, step {step}, {site:?}\n{text}"));
        }
    }
    inlined
}

/// `LIMPID_SEEDS=N` tries more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LIMPID_SEEDS").map_or(150, |count| count.parse().expect("a number"))
}

#[test]
fn the_updater_is_exact_at_every_step() {
    let inlined: usize = seeds().map(|seed| inline_at_random(seed, 1)).sum();
    assert!(inlined as u64 > 8 * seeds().end, "only {inlined} calls were inlined");
}

#[test]
fn the_updater_is_exact_when_it_is_seldom_read() {
    let inlined: usize = seeds().map(|seed| inline_at_random(!seed, 6)).sum();
    assert!(inlined as u64 > 8 * seeds().end, "only {inlined} calls were inlined");
}
