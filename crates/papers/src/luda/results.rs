//! What the experiment reports.

use serde::Serialize;

use super::{
    trials::{Curve, Formed},
    world::Noise,
};

/// Complete groups and well-placed data at each of [`CHECKS`](super::CHECKS), in percent.
pub type Published = [[f64; 4]; 2];

/// Both rules in one setting.
#[derive(Clone, Debug, Serialize)]
pub struct Setting {
    /// The number of sensors.
    pub data: usize,
    /// How they err.
    pub noise: Noise,
    /// What the paper reports.
    pub published: Option<Published>,
    /// The paper's rule, as we ran it.
    pub worst_three: Formed,
    /// Our rule.
    pub default: Formed,
}

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Luda {
    /// The seed of the first simulated world.
    pub seed: u64,
    /// Groups, gains and fused values.
    pub settings: Vec<Setting>,
    /// Conversions beside linear and tree regression, under two kinds of noise.
    pub conversions: Vec<(Noise, Vec<Curve>)>,
}
