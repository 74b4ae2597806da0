//! Random meshes under random faults.

use proptest::{prelude::*, test_runner::RngSeed};
use sensemble_core::Random;
use sensemble_mesh::{Config, Delivery, Fault, Method, Quotas, Radio, Run, Simulator, Topology};

use crate::support::{Parrot, all, mesh, sample};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

fn scattered(nodes: u32, random: &mut Random) -> Topology {
    let mut position = |_| (random.uniform() < 0.9).then(|| [3.0 * random.uniform(), random.uniform()]);
    Topology::new(&(0..nodes).map(&mut position).collect::<Vec<_>>())
}

fn any_config(nodes: u32, random: &mut Random) -> Config {
    let node = random.below(nodes as usize) as u32;
    let ways =
        [None, None, Some(Delivery::Peer(node)), Some(Delivery::Sink(node)), Some(Delivery::Broadcast)];
    let tight = Quotas { hops: random.below(12) as u8, agents: random.below(20), tuples: random.below(20) };
    Config {
        method: [Method::Election, Method::Auction][random.below(2)],
        radius: random.below(3) as u8,
        feedback: [None, Some(0.3)][random.below(2)],
        deliver: ways[random.below(if nodes < 30 { 5 } else { 4 })],
        quotas: if random.below(4) == 0 { tight } else { Quotas::default() },
        ..Config::default()
    }
}

fn any_fault(topology: &Topology, random: &mut Random) -> Fault {
    let node = random.below(topology.nodes().len()) as u32;
    match random.below(8) {
        0..3 => Fault::Crash(node),
        3 => Fault::Restart(node),
        4 => Fault::Cut(node, topology.neighbours(node).first().copied().unwrap_or(node)),
        5 => Fault::Partition((0..node).collect()),
        6 => Fault::Lie(node),
        _ => Fault::Heal,
    }
}

/// A lesson, an election and an election with a late label, each with faults of its own.
fn ordeal(nodes: u32, seed: u64) -> (Config, Simulator<Parrot>, Vec<Run>) {
    let random = &mut Random::new(seed);
    let config = any_config(nodes, random);
    let mut mesh = mesh(scattered(nodes, random), config.clone(), seed);
    // Some delays are far longer than the timeouts allow for.
    let delay = [0, [8, 30, 400][random.below(3)]];
    mesh.radio = Radio { delay, loss: 0.6 * random.uniform(), duplication: 0.5 * random.uniform() };
    let mut play = |kind| {
        for _ in 0..random.below(12) {
            mesh.inject_during(random.below(4000) as u64, any_fault(mesh.topology(), random));
        }
        let samples: Vec<_> =
            (0..nodes).map(|node| (node, sample(4.0 * random.uniform() as f32, node % 3))).collect();
        match kind {
            0 => mesh.learn(1, samples),
            1 => mesh.classify(samples),
            _ => mesh.classify_then_learn(2, samples),
        }
    };
    let runs = (0..3).map(&mut play).collect();
    (config, mesh, runs)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_protocol_ends_and_leaves_nothing_behind(nodes in 1..70u32, seed: u64) {
        let (config, mesh, runs) = ordeal(nodes, seed);
        prop_assert_eq!(mesh.residue(), 0);
        for run in runs {
            prop_assert!(run.lasted <= 6 * config.lifetime(), "{} ms", run.lasted);
            // The worst links cost hundreds a node. Agents that multiply cost many thousands.
            let storm = run.messages > 1000 * u64::from(nodes);
            prop_assert!(!storm, "{:?} {config:?} {:?}", run.bytes_by_role, mesh.radio);
            let voters = run.decision.map_or(Vec::new(), |decision| decision.tally.voters);
            prop_assert!(voters.is_sorted_by(|a, b| a < b));
            prop_assert!(voters.iter().all(|&voter| run.votes.iter().any(|vote| vote.node == voter)));
        }
    }

    /// With equal weights, the result must be what counting the listed voters by hand gives.
    #[test]
    fn no_vote_counts_twice(nodes in 1..150u32, loss in 0.0..0.5, seed: u64) {
        let random = &mut Random::new(seed);
        let mut mesh = mesh(scattered(nodes, random), Config::default(), seed);
        mesh.radio = Radio { delay: [0, 40], loss, duplication: 0.3 };
        for _ in 0..random.below(8) {
            mesh.inject_during(random.below(1500) as u64, any_fault(mesh.topology(), random));
        }
        let Some(decision) = mesh.classify(all(nodes, |node| node % 3)).decision else { return Ok(()) };
        let voters = decision.tally.voters;
        prop_assert!(voters.is_sorted_by(|a, b| a < b));
        for (label, score) in decision.tally.scores {
            let by_hand = voters.iter().filter(|&voter| voter % 3 == label).count() as f32;
            prop_assert!((score * decision.tally.log_weight.exp() - by_hand).abs() < 0.02);
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn equal_seeds_give_equal_runs(nodes in 1..40u32, seed: u64) {
        prop_assert!(ordeal(nodes, seed).2 == ordeal(nodes, seed).2);
    }

    #[test]
    fn every_living_node_is_counted_with_a_fifth_of_messages_and_of_nodes_lost(seed: u64) {
        let (random, mut mesh) = (&mut Random::new(seed), mesh(Topology::grid(15, 12), Config::default(), seed));
        mesh.radio.loss = 0.2;
        while mesh.able() > 144 {
            mesh.inject(Fault::Crash(random.below(180) as u32));
        }
        prop_assert_eq!(mesh.classify(all(180, |_| 1)).decision.unwrap().tally.voters.len(), 144);
    }
}
