use sensemble_mesh::{
    Agent, Config, Endpoint, Expert, Fault, Interface, Payload, Route, Run, Tally, Tier, Topology, Weighting,
    wire::Frame,
};

use crate::support::{Parrot, all, grid, mesh, sample};

fn voters(run: &Run) -> usize {
    run.decision.as_ref().map_or(0, |decision| decision.tally.voters.len())
}

#[test]
fn the_majority_wins_and_every_vote_counts() {
    let mut mesh = grid(20, 17, Config::default());
    let run = mesh.classify(all(340, |node| if node % 4 == 0 { 7 } else { 3 }));
    let decision = run.decision.unwrap();
    assert_eq!((decision.verdict.label, decision.tally.voters.len()), (3, 340));
    assert!((decision.verdict.confidence - 0.75).abs() < 1e-4);
    assert_eq!((run.replacements.len(), mesh.residue()), (0, 0));
}

#[test]
fn a_lesson_is_learned_once_with_the_region_of_interest() {
    let mut mesh = grid(4, 4, Config::default());
    let run = mesh.learn(9, all(16, |_| 0));
    assert_eq!((run.learned.len(), run.decision), (16, None));
    assert_eq!(mesh.nodes()[5].expert.lessons, [(9, vec![0, 1, 2, 4, 6, 8, 9, 10])]);
    assert_eq!(mesh.nodes()[0].expert.lessons, [(9, vec![1, 4, 5])]);
}

#[test]
fn a_network_of_one_decides_alone() {
    for position in [None, Some([3.0, 4.0])] {
        let mut mesh = mesh(Topology::new(&[position]), Config::default(), 1);
        assert_eq!(mesh.learn(2, all(1, |_| 2)).learned, [(0, 2)]);
        assert_eq!(mesh.classify(all(1, |_| 2)).label(), Some(2));
    }
}

#[test]
fn a_strong_stimulus_outweighs_a_majority_only_when_votes_are_weighted() {
    let samples = || [(0, sample(9.0, 1)), (1, sample(1.5, 2)), (2, sample(1.5, 2))];
    let winner =
        |weighting| grid(3, 1, Config { weighting, ..Config::default() }).classify(samples()).label();
    assert_eq!([Weighting::Plain, Weighting::Stimulus].map(winner), [Some(2), Some(1)]);
}

#[test]
fn only_a_confident_winner_is_learned() {
    let mut mesh = grid(10, 10, Config { feedback: Some(0.8), ..Config::default() });
    assert!(mesh.classify(all(100, |node| u32::from(node < 70))).learned.is_empty());
    let run = mesh.classify(all(100, |node| u32::from(node < 90)));
    assert!(run.learned.len() == 100 && run.learned.iter().all(|&(_, label)| label == 1));
}

#[test]
fn a_true_label_after_the_election_corrects_it() {
    let mut mesh = grid(2, 2, Config { feedback: Some(0.5), ..Config::default() });
    assert_eq!(mesh.classify_then_learn(4, all(4, |_| 4)).learned.len(), 4);
    let run = mesh.classify_then_learn(5, all(4, |_| 4));
    assert_eq!((run.label(), mesh.nodes()[0].expert.lessons.last().unwrap().0), (Some(4), 5));
}

#[test]
fn a_broken_sensor_among_sound_neighbours_starts_no_election() {
    for broken in 0..36 {
        let mut mesh = grid(6, 6, Config::default());
        mesh.radio.loss = 0.2;
        let run =
            mesh.classify((0..36).map(|node| (node, sample(if node == broken { 50.0 } else { 0.1 }, 0))));
        assert_eq!((run.lone, run.votes.len(), run.decision), (vec![broken], 0, None));
    }
}

#[test]
fn a_node_votes_if_no_witness_can_deny_it() {
    assert_eq!(grid(3, 3, Config::default()).classify([(4, sample(2.0, 6))]).label(), Some(6));
    let positions = [Some([0.0, 0.0]), None, Some([1.0, 0.0]), Some([0.0, 1.0])];
    let samples = (0..4).map(|node| (node, sample(if node == 1 { 2.0 } else { 0.0 }, 6)));
    assert_eq!(mesh(Topology::new(&positions), Config::default(), 1).classify(samples).label(), Some(6));
}

#[test]
fn an_election_node_that_dies_at_any_moment_is_replaced_and_no_vote_is_lost() {
    for tier in [Tier::Cluster, Tier::Region] {
        for moment in (0..1300).step_by(50) {
            let mut mesh = grid(10, 10, Config::default());
            let head = mesh.topology().head(tier, 0);
            mesh.inject_during(moment, Fault::Crash(head));
            let run = mesh.classify(all(100, |_| 1).into_iter().filter(|sample| sample.0 != head));
            assert_eq!(voters(&run), 99, "{tier:?} at {moment} ms");
            assert!(moment > 300 || run.replacements.iter().any(|replacement| replacement.1 == tier));
        }
    }
}

#[test]
fn both_sides_of_a_partition_are_counted() {
    let mut mesh = grid(9, 9, Config::default());
    mesh.inject(Fault::Partition((0..81).filter(|node| node % 9 < 2).collect()));
    let run = mesh.classify(all(81, |_| 1));
    assert_eq!(voters(&run), 81);
    assert!(!run.replacements.is_empty());
    mesh.inject(Fault::Heal);
    assert!(mesh.classify(all(81, |_| 1)).replacements.is_empty());
}

#[test]
fn a_lesson_reaches_a_region_whose_head_is_dead() {
    let mut mesh = grid(4, 4, Config::default());
    let head = mesh.topology().head(Tier::Region, 0);
    mesh.inject(Fault::Crash(head));
    assert_eq!(mesh.learn(1, all(16, |_| 1)).learned.len(), 15);
    mesh.inject(Fault::Restart(head));
    assert_eq!(mesh.learn(1, all(16, |_| 1)).learned.len(), 16);
}

#[test]
fn a_vote_that_comes_after_its_event_is_over_decides_nothing() {
    let mut interface =
        Interface::new(Topology::grid(2, 2).into(), Config::default().into(), Parrot::conclude);
    let mut now = 0;
    for (voters, label) in [(vec![0, 1, 2], 5), (vec![3], 6)] {
        let tally = Tally { voters, scores: vec![(label, 1.0)], novelty: 0.0, log_weight: 0.0 };
        let payload = Payload::Vote { tally, copy: false };
        let agent = Agent { event: 0, origin: 0, hops: 1, route: Route::Next, payload };
        let frame = Frame { from: 0, serial: label as u16, agent: Some(agent) };
        interface.handle_datagram(now, &frame.encode()).unwrap();
        while let Some(due) = interface.poll_timeout() {
            now = due;
            interface.handle_timeout(now);
        }
    }
    let labels = std::iter::from_fn(|| interface.poll_decision()).map(|decision| decision.verdict.label);
    assert_eq!(labels.collect::<Vec<_>>(), [5]);
}
