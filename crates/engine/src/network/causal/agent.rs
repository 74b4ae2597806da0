//! The data agent: all that is known of one channel.

use serde::{Deserialize, Serialize};

use super::{history::History, watch::Watch};
use crate::network::{
    Episode,
    estimate::{Belief, NINETY_PERCENT, Profile, Regression, Solo, Wander},
    faults::{Habit, Norms, Standing},
    groups::Conversion,
};

/// What an agent learned at the last refit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub profile: Profile,
    pub regression: Regression,
    pub wander: Wander,
    pub norms: Norms,
    pub habit: Habit,
    pub standing: Standing,
    /// The channels that judge it.
    pub peers: Vec<u32>,
    /// Channels that it is an exact function of, which stand in when it has no reading.
    pub twins: Vec<(u32, Conversion)>,
    /// The variance of its score's change in one step.
    pub step_variance: f32,
}

impl Model {
    pub const UNKNOWN: Self = Self {
        profile: Profile::UNKNOWN,
        regression: Regression { terms: Vec::new(), daily: [0.0; _] },
        wander: Wander::UNKNOWN,
        norms: Norms::UNKNOWN,
        habit: Habit::UNKNOWN,
        standing: Standing::Alone,
        peers: Vec::new(),
        twins: Vec::new(),
        step_variance: 1.0,
    };
}

/// One channel's model, state and history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    pub(super) model: Model,
    pub(super) history: History,
    pub(super) watch: Watch,
    pub(super) solo: Solo,
    pub(super) belief: Belief,
    /// The last step's score, read or estimated.
    pub(super) score: f32,
    /// The same as the others first heard it: the reading's score, or zero for none.
    pub(super) heard: f32,
    /// The variance that has built up while it and its witnesses were absent together.
    pub(super) blindness: f32,
    /// The recent size of its errors.
    pub(super) surprise: f32,
    /// How many standard deviations the interval must reach to hold nine readings in ten.
    pub(super) stretch: f32,
    /// The network's step count at its first reading, or the first since it was recalibrated.
    pub(super) born: Option<u64>,
}

impl Agent {
    /// An agent that has missed the `steps` in the network's window.
    pub fn new(steps: usize) -> Self {
        Self {
            model: Model::UNKNOWN,
            history: History::blank(steps),
            watch: Watch::default(),
            solo: Solo::default(),
            belief: Belief::default(),
            score: 0.0,
            heard: 0.0,
            blindness: 0.0,
            surprise: 1.0,
            stretch: NINETY_PERCENT,
            born: None,
        }
    }

    /// The fault in progress, if there is one.
    pub fn open_episode(&self, channel: usize) -> Option<Episode> {
        self.watch.episode(channel, &self.model)
    }

    /// The trusted readings in the network's window, and NaN elsewhere.
    pub fn trusted(&self) -> Vec<f64> {
        self.history.trusted()
    }

    /// Bytes held.
    pub fn footprint(&self) -> usize {
        let Model { regression, peers, twins, .. } = &self.model;
        let lists = size_of_val(&regression.terms[..]) + size_of_val(&peers[..]) + size_of_val(&twins[..]);
        size_of::<Self>() + lists + size_of_val(&self.history.values[..]) + self.history.trust.len()
    }
}
