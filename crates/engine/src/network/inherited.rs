//! The faults that were open when a network was rebuilt from a saved state.
//!
//! One that the new network has found too goes on under its old start. Any other ends with the last saved step.

use serde::{Deserialize, Serialize};

use super::Episode;
use crate::Time;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inherited {
    episodes: Vec<Episode>,
    /// The last step before the rebuild.
    until: Option<Time>,
}

impl Inherited {
    pub fn adopt(&mut self, episodes: Vec<Episode>, until: Option<Time>) {
        *self = Self { episodes, until };
    }

    pub fn is_empty(&self) -> bool {
        self.episodes.is_empty()
    }

    /// Gives the one of `own` that goes on from `earlier` its start, and says whether there is one.
    fn backdate(earlier: &Episode, until: Option<Time>, own: &mut [Episode]) -> bool {
        let same = own.iter_mut().find(|own| own.channel == earlier.channel && Some(own.start) <= until);
        same.map(|own| (own.start, own.detected) = (earlier.start, earlier.detected)).is_some()
    }

    /// The network's `own` open faults together with these, in the order of their channels.
    pub fn with(&self, mut own: Vec<Episode>) -> Vec<Episode> {
        for earlier in &self.episodes {
            if !Self::backdate(earlier, self.until, &mut own) {
                own.insert(own.partition_point(|own| own.channel < earlier.channel), earlier.clone());
            }
        }
        own
    }

    /// After some steps, moves those that are no longer `open` to the ones that have `ended`.
    pub fn close(&mut self, mut open: Vec<Episode>, ended: &mut Vec<Episode>) {
        let (until, mut unseen) = (self.until, Vec::new());
        self.episodes.retain(|earlier| {
            if Self::backdate(earlier, until, ended) {
                return false;
            }
            let goes_on = Self::backdate(earlier, until, &mut open);
            unseen.extend((!goes_on).then(|| Episode { end: until, ..earlier.clone() }));
            goes_on
        });
        ended.splice(..0, unseen);
    }
}
