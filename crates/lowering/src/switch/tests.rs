use super::*;

const DEFAULT: Block = Block(0);

fn look_up(clusters: &Clusters, value: i64) -> Block {
    let Some(cluster) = clusters.clusters.iter().find(|cluster| (cluster.low..=cluster.high).contains(&value)) else {
        return DEFAULT;
    };
    let index = value.wrapping_sub(cluster.low) as usize;
    match cluster.kind {
        ClusterKind::Range(target) => target,
        ClusterKind::Table(entries) => clusters.table_entries[entries.range()][index],
        ClusterKind::Bits(tests) => {
            let passed = clusters.bit_tests[tests.range()].iter().find(|test| test.mask >> index & 1 != 0);
            passed.map_or(DEFAULT, |test| test.target)
        }
    }
}

#[test]
fn clusters_send_every_value_where_its_case_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut clusters = Clusters::default();
    for _ in 0..500 {
        let spread = 1 << random.u32(1..10);
        let targets = random.u32(2..8);
        let mut cases = std::collections::BTreeMap::new();
        for _ in 0..random.usize(0..60) {
            let centre = [i64::MIN, -40, 0, 1000, i64::MAX][random.usize(..5)];
            cases.insert(centre.wrapping_add(random.i64(-spread..spread)), Block(random.u32(..targets)));
        }
        let strategy = Strategy { jump_tables: random.bool(), bit_tests: random.bool() };
        clusters.build(cases.iter().map(|(&value, &target)| Case { value, target, weight: 1 }), DEFAULT, strategy);
        assert!(clusters.clusters.is_sorted_by(|left, right| left.high < right.low));
        for value in cases.keys().flat_map(|value| [value.wrapping_sub(1), *value, value.wrapping_add(1)]) {
            assert_eq!(look_up(&clusters, value), cases.get(&value).copied().unwrap_or(DEFAULT));
        }
    }
}

#[test]
fn a_dense_run_beside_an_outlier_becomes_a_table() {
    let values = (0..20).chain([1 << 40]);
    let cases = values.enumerate().map(|(index, value)| Case { value, target: Block(index as u32 + 1), weight: 1 });
    let mut clusters = Clusters::default();
    clusters.build(cases, DEFAULT, Strategy { jump_tables: true, bit_tests: true });
    let kinds: Vec<_> = clusters.clusters.iter().map(|cluster| cluster.kind).collect();
    assert_eq!(kinds, [ClusterKind::Table(Span { start: 0, len: 20 }), ClusterKind::Range(Block(21))]);
}
