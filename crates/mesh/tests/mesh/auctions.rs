use sensemble_mesh::{
    Ballot, Config, Expert, Fault, Finding, Label, Method, NodeId, Payload, Record, Refusal, Run, Sample,
    Simulator, Tier, Topology, auction::Rules,
};

use crate::support::{Parrot, grid, sample};

fn auction() -> Config {
    Config { method: Method::Auction, radius: 0, ..Config::default() }
}

/// One cluster, whose auctioneer is node 12.
fn cluster(config: Config) -> Simulator<Parrot> {
    let mut mesh = grid(5, 5, config);
    mesh.tracing = true;
    mesh
}

/// The higher a node's number, the stronger its stimulus.
fn rising(label: Label) -> impl Iterator<Item = (NodeId, Sample<Label>)> {
    (0..25).map(move |node| (node, sample(10.0 + node as f32, label)))
}

fn committee(run: &Run) -> &[NodeId] {
    run.decision.as_ref().map_or(&[], |decision| &decision.tally.voters)
}

/// Its features are the probability that it gives to label 0.
struct Member;

impl Expert for Member {
    type Features = f32;

    fn digest(&self, _: &f32) -> Vec<u8> {
        Vec::new()
    }

    fn learn(&mut self, _: &f32, _: &[Finding], _: Label) {}

    fn judge(&self, own: &f32, _: &[Finding]) -> Option<Ballot> {
        Some(Ballot { scores: vec![(0, *own), (1, 1.0 - own)], weight: 1.0, novelty: 0.0 })
    }
}

/// The committee's decision on the members of the paper's Table 1, through the agents and the wire.
fn table_1(rules: Rules) -> f32 {
    let members = [(1, 0.3911, 0.9204, 1.0), (2, 0.6750, 0.9746, 0.9824), (3, 0.8837, 0.9440, 0.7310)];
    let config = Config { auction: rules, ..auction() };
    let mut mesh = Simulator::new(Topology::grid(2, 2), config, (0..4).map(|_| Member), 0);
    for (node, _, accuracy, _) in members {
        mesh.nodes_mut()[node as usize].beliefs.record = Record { hits: accuracy * 1e6, trials: 1e6 };
    }
    let sample = |(node, decision, _, strength): (_, _, _, f32)| {
        (node, Sample { strength: 800.0 * strength, features: decision })
    };
    mesh.classify(members.map(sample)).decision.unwrap().tally.scores[0].1
}

#[test]
fn table_1_of_the_paper() {
    assert_eq!(format!("{:.4}", table_1(Rules::PAPER)), "0.6293");
}

#[test]
fn exponents_move_the_committee_between_the_mean_and_the_strongest() {
    let with = |accuracy_exponent, strength_exponent| {
        table_1(Rules { accuracy_exponent, strength_exponent, ..Rules::default() })
    };
    assert!((with(0.0, 0.0) - (0.3911 + 0.6750 + 0.8837) / 3.0).abs() < 1e-4);
    assert!((with(0.0, 20.0) - 0.5085).abs() < 1e-3);
}

#[test]
fn the_three_best_bids_win_and_nobody_else_classifies() {
    let mut mesh = cluster(auction());
    mesh.nodes_mut()[0].beliefs.record = Record { hits: 50.0, trials: 50.0 };
    mesh.nodes_mut()[24].beliefs.record = Record { hits: 10.0, trials: 50.0 };
    let samples = rising(1).map(|(node, weak)| (node, if node == 0 { sample(20.0, 1) } else { weak }));
    let run = mesh.classify(samples);
    assert_eq!((committee(&run), run.votes.len()), (&[0, 22, 23][..], 3));
}

#[test]
fn winners_take_turns_until_all_are_down_to_their_reserve() {
    let mut mesh = cluster(auction());
    mesh.energy.battery = 500.0;
    let runs: Vec<Run> =
        (0..200).map_while(|_| (mesh.able() >= 3).then(|| mesh.classify(rising(1)))).collect();
    assert!((50..200).contains(&runs.len()));
    let refusal = |payload: &Payload| matches!(payload, Payload::Refuse { reason: Refusal::Spent, .. });
    assert!(runs.last().unwrap().hops.iter().any(|hop| refusal(&hop.agent.payload)));
    assert!(mesh.spent(24) < 500.0 && runs.iter().any(|run| committee(run).contains(&0)));
}

#[test]
fn a_late_bid_is_dropped() {
    let mut mesh = cluster(Config { auction: Rules { window: 25, ..Rules::default() }, ..auction() });
    mesh.radio.delay = [10, 10];
    assert_eq!(committee(&mesh.classify(rising(1))), [11, 13, 17]);
}

#[test]
fn an_auctioneer_that_dies_at_any_moment_is_replaced() {
    for moment in (0..800).step_by(20) {
        let mut mesh = cluster(auction());
        mesh.inject_during(moment, Fault::Crash(12));
        let run = mesh.classify(rising(1));
        assert_eq!(committee(&run), [22, 23, 24], "at {moment} ms");
        assert!(moment > 300 || run.replacements.iter().any(|replacement| replacement.1 == Tier::Cluster));
    }
}

#[test]
fn a_winner_that_dies_gives_its_seat_to_the_next() {
    let mut mesh = cluster(auction());
    mesh.inject_during(200, Fault::Crash(24));
    assert_eq!(committee(&mesh.classify(rising(1))), [21, 22, 23]);
}

#[test]
fn a_network_of_one_auctions_to_itself() {
    assert_eq!(grid(1, 1, auction()).classify([(0, sample(2.0, 3))]).label(), Some(3));
}

#[test]
fn a_split_committee_is_reinforced() {
    let samples = rising(1).map(|(node, sound)| (node, if node == 24 { sample(34.0, 0) } else { sound }));
    assert_eq!(committee(&cluster(auction()).classify(samples)), [20, 21, 22, 23, 24]);
}

#[test]
fn two_liars_win_every_auction_unless_bids_are_checked() {
    let wrong = |vet| {
        let rules = Rules { vet, reinforcements: 2, ..Rules::PAPER };
        let mut mesh = cluster(Config { auction: rules, ..auction() });
        [3, 4].map(Fault::Lie).into_iter().for_each(|lie| mesh.inject(lie));
        (0..100).filter(|_| mesh.classify(rising(1)).label() != Some(1)).count()
    };
    assert_eq!(wrong(false), 100);
    assert!(wrong(true) <= 5);
}

#[test]
fn true_labels_expose_liars_who_fill_the_committee() {
    let mut mesh = cluster(auction());
    (0..3).for_each(|node| mesh.inject(Fault::Lie(node)));
    let labels: Vec<_> = (0..40).map(|_| mesh.classify_then_learn(1, rising(1)).label()).collect();
    assert_eq!(labels[0], Some(0));
    assert!(labels[20..].iter().filter(|&&label| label == Some(1)).count() >= 18, "{labels:?}");
}

#[test]
fn the_trace_is_a_contract_net_in_fipa_acl() {
    let mut mesh = cluster(auction());
    let run = mesh.classify(rising(1).skip(1));
    let lines: Vec<_> =
        run.hops.iter().map(|hop| hop.agent.to_acl(hop.from, hop.to, mesh.topology())).collect();
    for act in ["cfp", "propose", "refuse", "accept-proposal", "reject-proposal", "inform"] {
        assert!(lines.iter().any(|line| line.starts_with(&format!("({act} "))), "{act}");
    }
    assert_eq!(
        lines.iter().find(|line| line.starts_with("(cfp")).unwrap(),
        "(cfp :sender (agent-identifier :name n12) :receiver (set (agent-identifier :name n13)) \
         :content \"(classify :round 0)\" :ontology sensemble :protocol fipa-contract-net \
         :conversation-id event-0 :X-role auctioneer :X-origin n12)"
    );
}
