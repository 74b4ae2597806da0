//! The experiments of "Multi-agent Negotiation Mechanisms for Statistical Target Classification in Wireless
//! Multimedia Sensor Networks", on a simulated field of microphones. The paper's recordings are not used.

mod page;
mod results;

use std::path::Path;

use rayon::prelude::*;
pub use results::{Results, Trial};
use sensemble_core::stats::mean;
use sensemble_io::results::Folder;
use sensemble_learn::{
    Random,
    classes::gaussian::{GaussianProcess, Kernel, Tuning},
};
use sensemble_mesh::{
    Ballot, Config, Energy, Method, Tally, Weighting,
    auction::{Bid, Rules},
};

use self::results::TABLE_1;
use crate::Error;
use sensemble::{
    Progress,
    events::NodeLearner,
    publish,
    simulate::{
        FaultKind, FaultSpec, Figures, History, LearnerKind, Scenario, WorldKind, accuracy, play,
        worlds::{self, Signal, World},
    },
};

/// The paper teaches 158 frames of two labels.
const EXAMPLES: usize = 79;
/// The events on which accuracy is measured.
const EVENTS: usize = 2000;
/// Enough for asking everyone to last some hundreds of events.
const BATTERY: f64 = 10_000.0;

/// Runs the experiments with the labelled recordings of a `catalog`, or else with simulated engines, and writes
/// `report.html` and `summary.json` to `out`.
pub fn run(
    catalog: Option<&Path>,
    out: &Path,
    seed: u64,
    progress: &mut dyn FnMut(Progress),
) -> Result<Results, Error> {
    let scenarios = scenarios(catalog, seed);
    let world = &*worlds::make(&scenarios[0].1)?;
    let folder = Folder::open(out, scenarios[0].1.recordings.as_slice())?;
    progress(Progress { stage: "Simulating", done: None });
    let history: Vec<History> =
        scenarios.par_iter().with_max_len(1).map(|trial| play(&trial.1, world)).collect();
    let [everyone, .., drained, auctioned] = &history[..] else { unreachable!("there are more than three") };
    let (kernels, components) = kernels(world, seed);
    let trial = |(&(name, _), history): (&(_, _), _)| Trial { name, figures: Figures::new(history) };
    let results = Results {
        recorded: catalog.is_some(),
        table_1: table_1(),
        kernels,
        components,
        trials: scenarios.iter().zip(&history[..history.len() - 2]).map(trial).collect(),
        lives: [drained, auctioned].map(|history| history.events.len()),
        accuracy_for_life: [&everyone.events[..auctioned.events.len().min(EVENTS)], &auctioned.events]
            .map(accuracy),
    };
    publish(folder, &results, page::page(&results, drained, auctioned, world))?;
    Ok(results)
}

/// Asking everyone comes first, and last come it and the auction on batteries.
fn scenarios(catalog: Option<&Path>, seed: u64) -> Vec<(&'static str, Scenario)> {
    let with = |method, weighting, auction| Scenario {
        world: WorldKind::Microphones,
        recordings: catalog.map(Path::to_owned),
        learner: LearnerKind::Gaussian,
        examples: EXAMPLES,
        events: EVENTS,
        seed,
        // The paper's nodes have no explorers.
        mesh: Config { method, weighting, auction, radius: 0, ..Config::default() },
        ..Scenario::default()
    };
    let election = |weighting| with(Method::Election, weighting, Rules::default());
    let auction = |rules| with(Method::Auction, Weighting::Plain, rules);
    let liar = FaultSpec { kind: FaultKind::Lie, nodes: vec![4], event: Some(1), ..FaultSpec::default() };
    let lying = |rules| Scenario { faults: vec![liar.clone()], ..auction(rules) };
    let limited = |scenario| Scenario {
        energy: Energy { battery: BATTERY, ..Energy::default() },
        events: 10 * EVENTS,
        ..scenario
    };
    vec![
        ("Everyone", election(Weighting::Plain)),
        ("Everyone, weighted by strength", election(Weighting::Stimulus)),
        ("Default auction", auction(Rules::default())),
        ("The paper's auction", auction(Rules::PAPER)),
        ("Auction for one", auction(Rules { winners: 1, ..Rules::default() })),
        ("Default auction, one liar", lying(Rules::default())),
        ("The paper's auction, one liar", lying(Rules::PAPER)),
        ("", limited(election(Weighting::Plain))),
        ("", limited(auction(Rules::default()))),
    ]
}

fn table_1() -> f64 {
    let member = |(node, (_, decision, accuracy, strength))| {
        let ballot = Ballot { scores: vec![(0, decision), (1, 1.0 - decision)], weight: 1.0, novelty: 0.0 };
        Some(Rules::PAPER.weigh(&Bid { accuracy, energy: 1.0, strength }, Tally::of(node, ballot)?))
    };
    let members: Vec<Tally> = (0..).zip(TABLE_1).filter_map(member).collect();
    Tally::sum(&members).map_or(f64::NAN, |committee| committee.scores[0].1.into())
}

/// One classifier, with the paper's first kernel and with the best, on what the nearest microphone hears.
fn kernels(world: &dyn World, seed: u64) -> ([f64; 2], usize) {
    let (mut random, labels) = (Random::new(seed), world.labels().len());
    let mut frames = |count, teaching| -> Vec<(Vec<f64>, usize)> {
        let frame = |index| match worlds::loudest(world.sense(Some(index % labels), teaching, &mut random))
            .features
        {
            Signal::Private(bands) => Some((bands, index % labels)),
            Signal::Levels(_) => None,
        };
        (0..count).filter_map(frame).collect()
    };
    let (taught, tested) = (frames(EXAMPLES * labels, true), frames(EVENTS, false));
    let [fixed, optimised] =
        [Tuning::Fixed(Kernel { variance: 1.0, length: 1.0 }), Tuning::Optimised].map(|tuning| {
            let mut learner = NodeLearner::Gaussian(GaussianProcess::new(tuning));
            let pca = learner.refit(&taught, true);
            let best = |row| learner.predict(pca.as_ref(), row).best().map(|best| best.0);
            let accuracy = mean(tested.iter().map(|(row, label)| f64::from(best(row) == Some(*label))));
            (accuracy, pca.map_or(0, |pca| pca.variances().len()))
        });
    ([fixed.0, optimised.0], fixed.1)
}
