//! The adaptation mechanism: what an action would earn, and how far that is to be believed.

use sensemble_core::{Random, stats::RunningMean};
use serde::{Deserialize, Serialize};

use super::ControlOptions;
use super::landmarks::{Landmarks, Site};
use crate::committee::{Proposals, Row, Seat, Sitter, Trust};
use crate::members::{Design, Member};

const TRUST_MEMORY: f32 = 500.0;
const TRUST_PATIENCE: f32 = 40.0;
const ERROR_MEMORY: f32 = 200.0;
/// How far a member may pass the rewards seen, as a share of their range. A search finds every wild guess.
const REACH: f32 = 0.1;
/// In mean errors. Gaussian noise goes this far once in 15,000 trials.
const SURPRISE: f32 = 5.0;

/// The committee that learns the rewards of one discrete choice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adviser {
    pub seats: Vec<Seat>,
    pub landmarks: Landmarks,
    trust: Trust,
    error: RunningMean,
    /// The least and the greatest reward that it has had, with the origin between them.
    seen: (f32, f32),
}

/// What an adviser says of one action in one context.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Advice {
    proposals: Proposals,
    pub reward: f32,
    /// The adviser's mean error.
    pub error: f32,
    /// How far its members are from agreeing here.
    pub dissent: f32,
    /// Near zero where trials are many and fresh, and one where there are none or only stale ones.
    pub doubt: f32,
}

impl Adviser {
    /// Finding the best of continuous settings takes more detail than comparing a few choices does.
    pub fn new(bytes: usize, has_settings: bool, random: &mut Random) -> Self {
        let (populations, pace, landmarks) = if has_settings { (2, 12, 512) } else { (1, 24, 64) };
        // Trials are not a time series, so these see no history. The landmarks take the seat after them.
        let members = [
            ("contexts", Design::Contexts { populations, litter: 48, span: 8192 }),
            ("linear", Design::Linear { memory: 2000, caution: 1 }),
            ("quick linear", Design::Linear { memory: 50, caution: 1 }),
            ("neural", Design::Neural { pace }),
        ];
        let appetite: usize = members.iter().map(|(_, design)| Member::appetite(*design)).sum();
        let portion = (bytes - ControlOptions::LEAST_MEMORY / 2) / appetite;
        let seat = |(name, design): (&str, Design)| {
            Seat::new(name, Member::build(design, portion * Member::appetite(design), false, random.bits()))
        };
        Self {
            seats: members.map(seat).into(),
            landmarks: Landmarks::new(landmarks),
            trust: Trust::new(members.len() + 1, TRUST_MEMORY, TRUST_PATIENCE),
            // Rewards come in units near one, so that is the error of knowing nothing.
            error: RunningMean { mean: 1.0, count: 1.0 },
            seen: (0.0, 0.0),
        }
    }

    /// Shows it the new `features`, which come after those that it has.
    pub fn offer(&mut self, features: std::ops::Range<usize>) {
        self.seats.iter_mut().for_each(|seat| seat.offer(features.clone()));
        self.landmarks.widen(features.end);
    }

    pub fn advise(&self, site: Site, space: &mut Row) -> Advice {
        let mut proposals = Proposals::default();
        let reach = REACH * (self.seen.1 - self.seen.0);
        for (proposal, seat) in proposals.iter_mut().zip(&self.seats) {
            *proposal = seat.propose(site.features, space).max(self.seen.0 - reach).min(self.seen.1 + reach);
        }
        let (recalled, doubt) = self.landmarks.recall(site);
        proposals[self.seats.len()] = recalled.unwrap_or(proposals[0]);
        let reward = self.trust.combine(&proposals);
        let dissent = self.trust.dissent(&proposals);
        Advice { proposals, reward, dissent, error: self.error.mean, doubt }
    }

    /// Learns the `reward` of a trial. Trust goes by the `advice` as it was given, however long ago.
    pub fn learn(&mut self, site: Site, advice: &Advice, reward: f32, space: &mut Row) {
        self.seen = (self.seen.0.min(reward), self.seen.1.max(reward));
        self.trust.learn(&advice.proposals, reward);
        self.landmarks.note(site, reward, SURPRISE * self.error.mean);
        self.error.add((reward - advice.reward).abs(), ERROR_MEMORY);
        self.seats.iter_mut().for_each(|seat| seat.learn(site.features, reward, space));
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.landmarks.footprint() + self.seats.iter().map(Seat::footprint).sum::<usize>()
    }
}
