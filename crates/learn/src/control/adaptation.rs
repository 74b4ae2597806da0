//! The adaptation mechanism, a reward model: what an action would earn, and how far that is to be believed.

use sensemble_core::{Random, stats::RunningMean};
use serde::{Deserialize, Serialize};

use super::landmarks::{Landmarks, Query};
use super::options::ControlOptions;
use crate::agents::Agent;
use crate::agents::regression::{NumberAgent, NumberSpec};
use crate::committee::{Member, Proposals, Trust};
use crate::models::Scratch;

const TRUST_MEMORY: f32 = 500.0;
const TRUST_PRIOR: f32 = 40.0;
const ERROR_MEMORY: f32 = 200.0;
/// How far a member may pass the rewards seen, as a share of their range. A search finds every wild guess.
const REACH: f32 = 0.1;
/// In mean errors. Gaussian noise goes this far once in 15,000 trials.
const OUTLIER_ERRORS: f32 = 5.0;

/// The committee that learns the rewards of one discrete choice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RewardModel {
    pub members: Vec<Member>,
    pub landmarks: Landmarks,
    trust: Trust,
    error: RunningMean,
    /// The least and the greatest reward that it has had, with the origin between them.
    seen: (f32, f32),
}

/// What a reward model says of one action in one context.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Estimate {
    proposals: Proposals,
    pub reward: f32,
    /// The reward model's mean error.
    pub error: f32,
    /// How far its members are from agreeing here.
    pub disagreement: f32,
    /// Near zero where trials are many and fresh, and one where there are none or only stale ones.
    pub uncertainty: f32,
}

impl RewardModel {
    /// Finding the best of continuous settings takes more detail than comparing a few choices does.
    pub fn new(bytes: usize, has_settings: bool, random: &mut Random) -> Self {
        let (populations, batch_every, landmarks) = if has_settings { (2, 12, 512) } else { (1, 24, 64) };
        // Trials are not a time series, so these see no history. The landmarks propose after them.
        let members = [
            ("contexts", NumberSpec::Contexts { populations, birth_rows: 48, span: 8192 }),
            ("linear", NumberSpec::Linear { memory: 2000, prior_rows: 1 }),
            ("quick linear", NumberSpec::Linear { memory: 50, prior_rows: 1 }),
            ("neural", NumberSpec::Neural { batch_every }),
        ];
        let shares: usize = members.iter().map(|(_, spec)| NumberAgent::memory_shares(*spec)).sum();
        let share = (bytes - ControlOptions::LEAST_MEMORY / 2) / shares;
        let member = |(name, spec)| {
            Member::new(
                name,
                NumberAgent::build(spec, share * NumberAgent::memory_shares(spec), false, random.bits()),
            )
        };
        Self {
            members: members.map(member).into(),
            landmarks: Landmarks::new(landmarks),
            trust: Trust::new(members.len() + 1, TRUST_MEMORY, TRUST_PRIOR),
            // Rewards come in units near one, so that is the error of knowing nothing.
            error: RunningMean { mean: 1.0, count: 1.0 },
            seen: (0.0, 0.0),
        }
    }

    /// Shows it the new `features`, which come after those that it has.
    pub fn offer(&mut self, features: std::ops::Range<usize>) {
        self.members.iter_mut().for_each(|member| member.offer(features.clone()));
        self.landmarks.widen(features.end);
    }

    pub fn estimate(&self, query: Query, scratch: &mut Scratch) -> Estimate {
        let mut proposals = Proposals::default();
        let reach = REACH * (self.seen.1 - self.seen.0);
        for (proposal, member) in proposals.iter_mut().zip(&self.members) {
            *proposal =
                member.propose(query.features, scratch).max(self.seen.0 - reach).min(self.seen.1 + reach);
        }
        let (recalled, uncertainty) = self.landmarks.recall(query);
        proposals[self.members.len()] = recalled.unwrap_or(proposals[0]);
        let reward = self.trust.combine(&proposals);
        let disagreement = self.trust.disagreement(&proposals);
        Estimate { proposals, reward, disagreement, error: self.error.mean, uncertainty }
    }

    /// Learns the `reward` of a trial. Trust goes by the `estimate` as it was given, however long ago.
    pub fn learn(&mut self, query: Query, estimate: &Estimate, reward: f32, scratch: &mut Scratch) {
        self.seen = (self.seen.0.min(reward), self.seen.1.max(reward));
        self.trust.learn(&estimate.proposals, reward);
        self.landmarks.note(query, reward, OUTLIER_ERRORS * self.error.mean);
        self.error.add((reward - estimate.reward).abs(), ERROR_MEMORY);
        self.members.iter_mut().for_each(|member| member.learn(query.features, reward, scratch));
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>()
            + self.landmarks.footprint()
            + self.members.iter().map(Member::footprint).sum::<usize>()
    }
}
