//! A beta reputation with forgetting: how often a node has been right.

use serde::{Deserialize, Serialize};

/// The share of a record that outlasts each new entry, so that it spans about fifty.
const KEPT: f32 = 0.98;
/// The share that outlasts each bid that it bars, so that a mended node gets another chance.
const PARDON: f32 = 0.998;
/// The entries that a claim is worth.
const CLAIM: f32 = 4.0;

/// Right answers among recent ones. A node keeps its own, and an auctioneer one for each bidder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Those that were right.
    pub hits: f32,
    /// All of them.
    pub trials: f32,
}

impl Record {
    /// The chance that the next answer is right. With no entries it is a half.
    pub fn accuracy(&self) -> f32 {
        (self.hits + 1.0) / (self.trials + 2.0)
    }

    pub(crate) fn enter(&mut self, right: bool) {
        self.hits = KEPT * self.hits + f32::from(right);
        self.trials = KEPT * self.trials + 1.0;
    }

    /// The accuracy to grant a bidder that claims `claim`, or none if the record shows the claim to be false.
    /// A liar can inflate its strength and energy as well, so marking down its accuracy would not stop it.
    pub(crate) fn vet(&mut self, claim: f32) -> Option<f32> {
        // Two misses are luck, and a fifth more than promised is a hard stretch of events.
        if claim * self.trials - self.hits > 2.0 + 0.2 * self.trials {
            self.hits *= PARDON;
            self.trials *= PARDON;
            return None;
        }
        Some(claim.min((self.hits + CLAIM * claim) / (self.trials + CLAIM)))
    }
}
