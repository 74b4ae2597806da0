//! The experiments of Bosse, "Unified Distributed Sensor and Environmental Information Processing with
//! Multi-Agent Systems" (2018), chapter 10: DINN on a strain plate, and DI²NN on 180 seismic stations. Both
//! are simulated, as the chapter's data is not public.

mod page;
mod results;

use std::path::Path;

use rayon::prelude::*;
pub use results::{Experiment, Results, Trial};
use sensemble_io::results::Folder;
use sensemble_mesh::{Config, Radio, Weighting};

use crate::Error;
use sensemble::{
    Progress, publish,
    simulate::{FaultSpec, Figures, History, LearnerKind, Scenario, WorldKind, play, worlds},
};

/// The confidence from which the winner is learned, in the trial of feedback.
const SURE: f32 = 0.8;

/// Runs an experiment, and writes `report.html` and `summary.json` to `out`.
pub fn run(
    experiment: Experiment,
    out: &Path,
    seed: u64,
    progress: &mut dyn FnMut(Progress),
) -> Result<Results, Error> {
    let folder = Folder::open(out, &[])?;
    progress(Progress { stage: "Simulating", done: None });
    let scenarios = scenarios(experiment, seed);
    let world = &*worlds::make(&scenarios[0].1)?;
    let history: Vec<History> =
        scenarios.par_iter().with_max_len(1).map(|trial| play(&trial.1, world)).collect();
    let trial = |(&(setting, ref scenario), history): (&(_, Scenario), &History)| Trial {
        learner: scenario.learner,
        setting,
        learning_seconds: history.learning.as_secs_f64(),
        figures: Figures::new(history),
    };
    let results = Results {
        experiment,
        published_bytes: if experiment == Experiment::Dinn { [0.5e6, 1e6] } else { [3e6, 5e6] },
        trials: scenarios.iter().zip(&history).map(trial).collect(),
    };
    publish(folder, &results, page::page(&results, &history, world))?;
    Ok(results)
}

/// The first is the default.
fn scenarios(experiment: Experiment, seed: u64) -> Vec<(&'static str, Scenario)> {
    // Rebuilding 180 trees after every example takes time by the square of the examples, so the stations get few.
    let (world, examples, events, [ours, papers]) = match experiment {
        Experiment::Dinn => (WorldKind::Plate, 5, 400, [LearnerKind::Inn, LearnerKind::PaperInn]),
        Experiment::Di2nn => (WorldKind::Earthquakes, 2, 100, [LearnerKind::I2nn, LearnerKind::PaperI2nn]),
    };
    let with =
        |learner, mesh| Scenario { world, examples, events, seed, learner, mesh, ..Scenario::default() };
    let plain = |learner| with(learner, Config::default());
    let weighted = |learner| with(learner, Config { weighting: Weighting::Stimulus, ..Config::default() });
    let hard = Scenario {
        radio: Radio { loss: 0.2, ..Radio::default() },
        faults: vec![FaultSpec { share: 0.2, event: Some(1), ..FaultSpec::default() }],
        ..plain(ours)
    };
    let mut trials = vec![
        ("plain votes", plain(ours)),
        ("weighted votes", weighted(ours)),
        ("20% lost, 20% dead", hard),
        ("plain votes", plain(papers)),
        ("weighted votes", weighted(papers)),
    ];
    if experiment == Experiment::Di2nn {
        let fed_back = |least| with(ours, Config { feedback: Some(least), ..Config::default() });
        trials.extend([
            ("plain votes", plain(LearnerKind::Inn)),
            ("plain votes", plain(LearnerKind::PaperInn)),
            ("every winner fed back", fed_back(0.0)),
            ("sure winners fed back", fed_back(SURE)),
        ]);
    }
    trials
}
