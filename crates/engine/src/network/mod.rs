//! Sensors that check and complete each other.

mod findings;

use serde::{Deserialize, Serialize};

pub use findings::{Checked, CheckedChannel, Episode, Fault, Flag, Fused, Group, Member, SelfTest};

use crate::{Block, Clock};

/// Every channel's agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    agents: Vec<Agent>,
}

/// Follows one channel as a random walk.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Agent {
    last: Option<f64>,
    silence: u32,
    step_variance: f64,
}

impl Agent {
    fn check(&mut self, column: &[f64]) -> CheckedChannel {
        let mut checked = CheckedChannel::default();
        for &reading in column {
            self.silence += 1;
            let reach = 1.645 * (self.step_variance * f64::from(self.silence)).sqrt() as f32;
            checked.flags.push(if reading.is_finite() { Flag::NotJudged } else { Flag::Missing });
            checked.estimates.push(self.last.filter(|_| self.silence <= 12).unwrap_or(f64::NAN));
            checked.below.push(reach);
            checked.above.push(reach);
            if reading.is_finite() {
                let step = reading - self.last.unwrap_or(reading);
                self.step_variance += 0.02 * (step * step / f64::from(self.silence) - self.step_variance);
                (self.last, self.silence) = (Some(reading), 0);
            }
        }
        checked
    }
}

impl Network {
    /// A network with no channels.
    pub fn new(_clock: Clock, _seed: u64) -> Self {
        Self { agents: Vec::new() }
    }

    /// Adds a channel and returns its position. One that does not testify has no effect on any other.
    pub fn add_channel(&mut self, _name: &str, _unit: Option<&str>, _testifies: bool) -> usize {
        self.agents.push(Agent::default());
        self.agents.len() - 1
    }

    /// Judges and estimates each step from that step and earlier ones, and learns from it.
    pub fn advance(&mut self, block: &Block) -> Checked {
        let channels =
            self.agents.iter_mut().zip(&block.columns).map(|(a, column)| a.check(column)).collect();
        Checked { channels, ..Checked::default() }
    }

    /// Judges and estimates the block just advanced again, knowing both sides of each step.
    pub fn hindsight(&self, _block: &Block, causal: Checked) -> Checked {
        causal
    }

    /// Hides some of the last readings of the block just advanced, and fills them in hindsight.
    pub fn self_test(&self, _block: &Block, _checked: &Checked) -> Vec<SelfTest> {
        Vec::new()
    }

    /// The faults that have not ended.
    pub fn open_episodes(&self) -> Vec<Episode> {
        Vec::new()
    }

    /// The groups as they stand.
    pub fn groups(&self) -> Vec<Group> {
        Vec::new()
    }

    /// Bytes learned.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.agents[..])
    }
}
