//! The analyses against their definitions, on seeded random graphs.

use super::{Cfg, Dominators, Loops};

fn analyse(graph: &[Vec<u32>], (cfg, dominators, loops): &mut (Cfg, Dominators, Loops)) {
    cfg.compute(graph.len(), |node, out| out.extend(&graph[node as usize]));
    dominators.compute(cfg);
    loops.compute(cfg, dominators);
}

/// Which nodes a path from `start` reaches without entering `avoid`.
fn reach(graph: &[Vec<u32>], start: u32, avoid: u32) -> Vec<bool> {
    let mut seen = vec![false; graph.len()];
    let mut work = vec![start];
    while let Some(node) = work.pop() {
        if node != avoid && !std::mem::replace(&mut seen[node as usize], true) {
            work.extend(&graph[node as usize]);
        }
    }
    seen
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut analyses = Default::default();
    for _ in 0..2000 {
        let len = rng.u32(1..14);
        let graph: Vec<Vec<u32>> = (0..len).map(|_| (0..rng.u32(0..4)).map(|_| rng.u32(0..len)).collect()).collect();
        analyse(&graph, &mut analyses);
        let (cfg, dominators, loops) = &analyses;
        let returns = |node: u32| graph[node as usize].iter().any(|&next| reach(&graph, next, u32::MAX)[node as usize]);
        assert_eq!(cfg.has_cycles(), (0..len).any(|node| cfg.is_reachable(node) && returns(node)), "{graph:?}");
        for node in (0..len).filter(|&node| cfg.is_reachable(node)) {
            let children = cfg.reverse_postorder().iter().filter(|&&child| dominators.idom(child) == Some(node));
            assert!(dominators.children(node).eq(children.copied()), "{graph:?}");
            let strict = (0..len).filter(|&other| other != node && dominators.dominates(other, node));
            assert_eq!(dominators.depth(node) as usize, strict.count(), "{graph:?}");
        }
        let mut depths = vec![0; graph.len()];
        for header in 0..len {
            let without = reach(&graph, 0, header);
            for node in 0..len {
                assert_eq!(dominators.dominates(header, node), !without[node as usize], "{graph:?}");
            }
            let is_latch = |&from: &u32| cfg.is_reachable(from) && !without[from as usize];
            let latches: Vec<u32> = cfg.predecessors(header).iter().copied().filter(is_latch).collect();
            assert_eq!(loops.is_header(header), !latches.is_empty(), "{graph:?}");
            let Some(found) = loops.innermost(header).filter(|_| !latches.is_empty()) else { continue };
            assert_eq!(loops.nodes(found)[0], header);
            for node in (0..len).filter(|&node| cfg.is_reachable(node)) {
                let reached = reach(&graph, node, header);
                let inside = node == header || latches.iter().any(|&latch| reached[latch as usize]);
                assert_eq!(loops.contains(found, node), inside, "{graph:?}");
                assert_eq!(loops.nodes(found).contains(&node), inside, "{graph:?}");
                depths[node as usize] += u32::from(inside);
            }
        }
        assert_eq!((0..len).map(|node| loops.node_depth(node)).collect::<Vec<_>>(), depths, "{graph:?}");
    }
}

#[test]
fn deep_nests_do_not_recurse() {
    let depth = 100_000;
    let graph: Vec<Vec<u32>> = (0..2 * depth)
        .map(|node| if node < depth { vec![node + 1] } else { vec![2 * depth - 1 - node, node + 1] })
        .chain([vec![]])
        .collect();
    let mut analyses = Default::default();
    analyse(&graph, &mut analyses);
    assert_eq!(analyses.2.node_depth(depth), depth);
}
