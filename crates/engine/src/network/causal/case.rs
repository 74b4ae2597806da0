//! One fault in progress.

use serde::{Deserialize, Serialize};

use super::model::ChannelModel;
use crate::{
    Time,
    network::{
        Episode,
        faults::{Moment, POLICY, Standing, Tally, Test},
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub test: Test,
    pub since: Moment,
    pub detected: Time,
    /// The last step that spoke for the fault.
    pub last: Time,
    /// Whether a reading has failed. A weaker test then no longer names the fault.
    pub has_failed: bool,
    pub tally: Tally,
}

impl Case {
    pub fn open(test: Test, since: Moment, now: Moment) -> Self {
        Self { test, since, detected: now.time, last: now.time, has_failed: false, tally: Tally::default() }
    }

    /// Whether a `reading` is back at what was `expected`. A leap that never returns was a change of level.
    pub fn has_returned(&self, reading: f64, expected: f64) -> bool {
        (reading - expected) / self.tally.error() < POLICY.sharp
    }

    /// Its episode. Only a fault that peers showed has a `model`.
    pub fn episode(&self, channel: usize, model: Option<&ChannelModel>, ended: bool) -> Episode {
        let (kind, size) =
            self.tally.diagnose(self.test, model.is_some_and(|m| m.standing == Standing::Paired));
        let witnesses = model.iter().flat_map(|model| &model.peers).map(|&(peer, _)| peer as usize).collect();
        let (start, end) = (self.since.time, ended.then_some(self.last));
        Episode { channel, kind, test: self.test, start, end, detected: self.detected, size, witnesses }
    }
}
