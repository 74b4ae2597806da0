//! The Rust examples and paths that the docs of version 0.1.0 show. Programs that use them must go on compiling.

use sensemble::control::{Actions, ControlOptions, Controller};
use sensemble::events::{Deciding, Network, Recording, Trace};
use sensemble::learn::classes::gaussian::{GaussianProcess, Kernel, Tuning};
use sensemble::learn::classes::tree::{DecisionTree, Growth, IncrementalTree, Rule};
use sensemble::learn::classes::{Batch, Refitted, Samples};
use sensemble::learn::overmind::{Overmind, Plan, Rows};
use sensemble::learn::{Classifier, Learner, Pca, Regressor};
#[expect(unused_imports, reason = "that they resolve is the test")]
use sensemble::{
    Block, Clock, Engine, Settings, TargetSettings, Time, calibrate,
    control::Amoeba,
    demo,
    events::{Design, Member},
    inspect,
    io::{
        hush_caught_panics,
        read::waves::{read_catalog, read_layout, read_recording},
    },
    learn::signal::{Matcher, Trigger, envelope_code},
    mesh::{Endpoint, Expert, Interface, Node, Simulator},
    simulate,
};

use crate::support::Desk;

#[test]
fn a_job_is_a_function() {
    let desk = Desk::new();
    let mut options = sensemble::RunOptions::new([desk.path("plant.csv")], desk.path("results"));
    options.learning.targets.push("yield".into());
    let summary = sensemble::run(&options, &mut |_progress| {}).unwrap();
    assert!(summary.targets[0].verdict().contains("last"));
    options.reading.stop.request();
    assert!(sensemble::run(&options, &mut |_progress| {}).is_err());
}

#[test]
fn a_controller_proposes_and_learns() {
    let mut heater = Controller::new(Actions::within([0.0..=4.0]), &ControlOptions::default()).unwrap();
    let (proposal, ticket) = heater.propose(&[19.0, 5.0]);
    assert!((0.0..=4.0).contains(&proposal.action.settings[0]));
    heater.settle(ticket, 1.0);
    heater.observe(&[19.0, 5.0], &proposal.action, 1.0).unwrap();
    assert!(heater.expect(&[19.0, 5.0], &proposal.action).is_ok());
    assert!(heater.region(&[19.0, 5.0], &proposal.action).is_ok());
    assert_eq!(Actions::one_of(3), Actions { choices: 3, ranges: Vec::new() });
}

#[test]
fn learners_of_classes_fit_rows_and_streams() {
    let rows = [([18.0], 0), ([19.0], 0), ([25.0], 1), ([26.0], 1)];
    let samples: Samples = rows.into_iter().collect();
    let tree = DecisionTree::new(Rule::Inn).fit(&samples);
    assert!(tree.table().rules(&["heat"], &["idle", "running"]).starts_with("if heat <= 22: idle 100% of 2"));
    let fixed = GaussianProcess::new(Tuning::Fixed(Kernel { variance: 1.0, length: 2.0 })).fit(&samples);
    assert_eq!(fixed.predict(&[25.5]).best().unwrap().0, 1);
    let [mut default, mut paper] =
        [Growth::Default, Growth::Paper].map(|growth| IncrementalTree::new(growth, 1 << 20));
    let mut refitted = Refitted::new(GaussianProcess::default(), 1 << 20, 0);
    let learners: [&mut dyn Learner<Label = usize, Answer = sensemble::learn::Opinion>; 3] =
        [&mut default, &mut paper, &mut refitted];
    for learner in learners {
        rows.iter().for_each(|(row, class)| learner.learn(row, *class));
        assert_eq!(learner.predict(&[25.5]).probabilities.len(), 2);
    }
    assert_eq!(Pca::fit(&[[1.0, 2.0], [2.0, 4.1], [3.0, 5.9]], 0.98).project(&[2.0, 4.0]).len(), 1);
}

#[test]
fn committees_take_late_labels() {
    let (mut numbers, mut classes) = (Regressor::default(), Classifier::default());
    let ((_, number), (_, class)) = (numbers.issue(&[1.0]), classes.issue(&[1.0]));
    numbers.settle(number, 7.0);
    classes.settle(class, 0);
    assert_eq!((numbers.predict(&[1.0]).value, classes.predict(&[1.0]).best()), (7.0, Some((0, 1.0))));
}

#[test]
fn specialists_work_on_a_table() {
    let rows: Rows = (0..200).map(|step| ([f64::from(step % 2)], f64::from(step % 2 * 50))).collect();
    let mut overmind = Overmind::fit(rows.clone(), Plan::default()).unwrap();
    assert!(overmind.learn(&rows).is_empty() && (overmind.predict(&[1.0]) - 50.0).abs() < 1.0);
    assert_eq!(overmind.regimes().len(), overmind.web().similarity.len());
    assert!(overmind.set_present(overmind.route(&[1.0]), false));
}

#[test]
fn a_network_classifies_recordings_in_memory() {
    let hum = |pitch: f64| {
        let samples = (0..2000).map(|at| (pitch * f64::from(at)).sin()).collect();
        Recording::from(vec![Trace::new("pump", 1000.0, samples)])
    };
    let mut network = Network::default();
    network.learn([("idle", hum(0.2)), ("loaded", hum(0.9))]).unwrap();
    assert_eq!(network.classify([("today", hum(0.89))], &Deciding::default()).unwrap()[0].label, "loaded");
    assert_eq!(sensemble::mesh::auction::Rules::PAPER.winners, 3);
}
