use sensemble_mesh::{Config, Topology};

use crate::support::{all, grid, mesh};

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
