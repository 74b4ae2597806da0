//! The contract net's one-shot auction of a classification, and the committee of its winners.

use serde::{Deserialize, Serialize};

use crate::{Millis, NodeId, Tally};

/// What a node offers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bid {
    /// The share of its answers that are right.
    #[serde(with = "crate::quantise::share")]
    pub accuracy: f32,
    /// The share of its battery that is left.
    #[serde(with = "crate::quantise::share")]
    pub energy: f32,
    /// The strength of its stimulus.
    pub strength: f32,
}

impl Bid {
    /// Its worth to an auctioneer whose strongest bid has the strength `strongest`.
    pub fn utility(&self, strongest: f32) -> f32 {
        self.accuracy.powi(2) * self.energy * (self.strength / strongest).powi(2)
    }
}

/// The terms of an auction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The milliseconds for which bids are taken.
    pub window: Millis,
    /// The size of the committee.
    pub winners: usize,
    /// The next best bidders that join it when its members disagree.
    pub reinforcements: usize,
    /// The power of a member's accuracy in its weight.
    pub accuracy_exponent: f32,
    /// The power of a member's strength in its weight.
    pub strength_exponent: f32,
    /// Whether bids are checked against each bidder's record.
    pub vet: bool,
}

/// Strength has chosen the members already. Counted again in their weights, it lets the nearest decide alone.
impl Default for Rules {
    fn default() -> Self {
        Self { reinforcements: 2, strength_exponent: 0.0, vet: true, ..Self::PAPER }
    }
}

impl Rules {
    /// As published.
    pub const PAPER: Self = Self {
        window: 300,
        winners: 3,
        reinforcements: 0,
        accuracy_exponent: 1.0,
        strength_exponent: 1.0,
        vet: false,
    };

    /// Puts the best bids first.
    pub fn rank(bids: &mut [(NodeId, Bid)]) {
        let strongest = bids.iter().map(|bid| bid.1.strength).fold(f32::MIN_POSITIVE, f32::max);
        bids.sort_by(|a, b| b.1.utility(strongest).total_cmp(&a.1.utility(strongest)).then(a.0.cmp(&b.0)));
    }

    /// A member's ballot with the weight that its bid earns. Dividing by the committee's greatest strength
    /// cancels in the mean, and leaving it out lets the committees of several clusters be summed.
    pub fn weigh(&self, bid: &Bid, ballot: Tally) -> Tally {
        ballot.weighed(bid.accuracy, self.accuracy_exponent).weighed(bid.strength, self.strength_exponent)
    }
}
