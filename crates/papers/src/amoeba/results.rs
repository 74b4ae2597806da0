//! What the experiment reports.

use serde::Serialize;

use super::trials::{Earnings, Exploration};

/// Both rules after one kind of exploration.
#[derive(Clone, Debug, Serialize)]
pub struct Setting {
    /// Who steered first.
    pub exploration: Exploration,
    /// The paper's utility while exploring and while exploiting, in a unit of its own.
    pub published: [f64; 2],
    /// The paper's context agents and selection rule, as we ran them.
    pub stalest_first: Earnings,
    /// Our controller.
    pub default: Earnings,
}

/// The regret on the contextual task after every hundredth round, as a mean over the seeds.
#[derive(Clone, Debug, Serialize)]
pub struct Regrets {
    /// Our controller's.
    pub default: Vec<f64>,
    /// That of actions drawn by lot.
    pub chance: Vec<f64>,
}

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Amoeba {
    /// The first of the seeds.
    pub seed: u64,
    /// The utility a step of a pilot that knows the best block.
    pub oracle: f64,
    /// The arena.
    pub settings: Vec<Setting>,
    /// The contextual task.
    pub regrets: Regrets,
}
