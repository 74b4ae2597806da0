//! One node of a network: its sensors, its model, and how its opinion becomes a ballot.

use sensemble_learn::signal::{Digest, EventFeatures, Matcher, Sampling, Trace, View};
use sensemble_mesh::{Ballot, Expert, Finding, Label, Record, Sample, Tally, Verdict};
use serde::{Deserialize, Serialize};

use super::Design;
use super::paper::{Extract, Paper};

/// A ballot gives each label the logarithm of its probability, plus this. So the mean of ballots multiplies the
/// nodes' evidence, as a central model would, and no one node can veto a label by more than this.
const DEPTH: f32 = 12.0;
/// The same for the papers' learners, whose probabilities are coarser.
const PAPER_DEPTH: f32 = 4.0;
/// A node that learns one event at a time refits when this share of its examples is new.
const STALE: f32 = 0.125;

/// The samples a second that a sensor can have.
pub(super) const RATES: std::ops::RangeInclusive<f64> = 1e-9..=1e12;

/// One node, which is the [`Expert`] of a mesh.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    name: String,
    channels: Vec<(String, Sampling)>,
    model: Recogniser,
    /// The labels of the whole network, some of which it may have missed.
    pub(super) labels: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Recogniser {
    Views(Box<Matcher>),
    Paper(Box<Paper>),
}

/// What a [`Member`] extracts from its own signal.
#[derive(Clone, Debug)]
pub struct Sensed(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Views(EventFeatures),
    Paper(Extract),
}

impl Member {
    pub(super) fn new(name: String, design: Design) -> Self {
        let model = match design {
            Design::Views => Recogniser::Views(Box::default()),
            Design::Paper(features, learner) => Recogniser::Paper(Box::new(Paper::new(features, learner))),
        };
        Self { name, channels: Vec::new(), model, labels: Vec::new() }
    }

    /// As the recordings call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its stimulus and features, from those of `traces` that are its own. A node whose sensors are absent or
    /// still has none.
    pub fn sense<'a>(&self, traces: impl IntoIterator<Item = &'a Trace>) -> Option<Sample<Sensed>> {
        let own: Vec<&Trace> = traces.into_iter().filter(|trace| trace.node == self.name).collect();
        let clip = |(name, sampling): &(String, Sampling)| {
            sampling.clip(&own.iter().copied().filter(|trace| trace.channel == *name).collect::<Vec<_>>())
        };
        let clips: Vec<_> = self.channels.iter().map(clip).collect();
        clips.iter().flatten().next()?;
        Some(match &self.model {
            Recogniser::Views(matcher) => {
                let features = EventFeatures::of(&clips);
                Sample { strength: matcher.stimulus(&features), features: Sensed(Kind::Views(features)) }
            }
            Recogniser::Paper(paper) => {
                let (extract, strength) = paper.extract(&clips);
                Sample { strength, features: Sensed(Kind::Paper(extract)) }
            }
        })
    }

    /// How it fared on examples that it had not learned, which is what it bids with.
    pub fn record(&self) -> Record {
        match &self.model {
            Recogniser::Views(matcher) => {
                Record { hits: matcher.record()[0] as f32, trials: matcher.record()[1] as f32 }
            }
            Recogniser::Paper(paper) => paper.record,
        }
    }

    /// The share of its trust that each of [`View::ALL`] has, if it works with views.
    pub fn trust(&self) -> Option<[f32; View::ALL.len()]> {
        self.matcher()?.trust()
    }

    /// Whether one that was loaded belongs in a network of this `design` with so many `labels`.
    pub(super) fn is_sound(&self, design: Design, labels: usize) -> bool {
        let is_of_design = match &self.model {
            Recogniser::Views(matcher) => {
                design == Design::Views && matcher.classes().all(|class| class < labels)
            }
            Recogniser::Paper(paper) => {
                design == paper.design() && paper.classes().all(|class| class < labels)
            }
        };
        is_of_design
            && self.labels.iter().all(|&label| (label as usize) < labels)
            && self.channels.iter().all(|(_, sampling)| RATES.contains(&sampling.rate))
    }

    pub(super) fn matcher(&self) -> Option<&Matcher> {
        if let Recogniser::Views(matcher) = &self.model { Some(matcher) } else { None }
    }

    pub(super) fn add_channel(&mut self, name: &str, sampling: Sampling) {
        if self.channels.iter().all(|channel| channel.0 != name) {
            self.channels.push((name.into(), sampling));
        }
    }

    /// Learns one of many events, after the last of which it must [`settle`](Self::settle).
    pub(super) fn absorb(&mut self, own: Sensed, around: &[Finding], label: Label) {
        match (&mut self.model, own.0) {
            (Recogniser::Views(matcher), Kind::Views(own)) => {
                matcher.learn(own, &digests(around), label as usize)
            }
            (Recogniser::Paper(paper), Kind::Paper(own)) => paper.learn(&own, around, label as usize),
            _ => {}
        }
    }

    pub(super) fn unlearn(&mut self, own: &Sensed, label: Label) {
        if let (Recogniser::Views(matcher), Kind::Views(own)) = (&mut self.model, &own.0) {
            matcher.unlearn(own, label as usize);
        }
    }

    /// Refits, if more than this share of its examples is new.
    pub(super) fn settle(&mut self, stale: f32) {
        match &mut self.model {
            Recogniser::Views(matcher) if matcher.unfitted_share() > stale => matcher.refit(),
            Recogniser::Paper(paper) if stale == 0.0 => paper.refit(),
            _ => {}
        }
    }
}

impl Expert for Member {
    type Features = Sensed;

    fn digest(&self, own: &Sensed) -> Vec<u8> {
        match &own.0 {
            Kind::Views(own) => [own.digest().level, own.digest().arrival].map(f32::to_le_bytes).concat(),
            Kind::Paper(own) => own.code.clone().into_bytes(),
        }
    }

    fn learn(&mut self, own: &Sensed, around: &[Finding], label: Label) {
        self.absorb(own.clone(), around, label);
        self.settle(STALE);
    }

    fn judge(&self, own: &Sensed, around: &[Finding]) -> Option<Ballot> {
        let (probabilities, depth, novelty) = match (&self.model, &own.0) {
            (Recogniser::Views(matcher), Kind::Views(own)) => {
                let mut found = matcher.classify(own, &digests(around))?;
                // It has no evidence either way on a label whose events it missed.
                let is_missed =
                    |label: &usize| found.probabilities.binary_search_by_key(label, |known| known.0).is_err();
                let missed: Vec<usize> =
                    self.labels.iter().map(|&label| label as usize).filter(is_missed).collect();
                let even = 1.0 / found.probabilities.len() as f32;
                found.probabilities.extend(missed.into_iter().map(|label| (label, even)));
                (found.probabilities, DEPTH, found.novelty)
            }
            (Recogniser::Paper(paper), Kind::Paper(own)) => {
                let opinion = paper.judge(own, around);
                let probabilities = opinion.probabilities.iter().map(|&probability| probability as f32);
                (probabilities.enumerate().collect(), PAPER_DEPTH, opinion.novel.into())
            }
            _ => return None,
        };
        let depth = depth.max((2.0 * probabilities.len() as f32).ln());
        let score =
            |(label, probability): (usize, f32)| (label as Label, (depth + probability.ln()).max(0.0));
        Some(Ballot { scores: probabilities.into_iter().map(score).collect(), weight: 1.0, novelty })
    }

    /// Nodes see the same event and err together, so the confidence comes from their mean evidence, not the sum.
    fn conclude(tally: &Tally) -> Option<Verdict> {
        let (label, _) = tally.leader()?;
        let best = tally.scores.iter().map(|score| score.1).fold(0.0, f32::max);
        let odds: f32 = tally.scores.iter().map(|score| (score.1 - best).exp()).sum();
        // An unknown kind of event can be far nearer to one label than to the others, and still not be it.
        let is_known = 1.0 / (1.0 + (20.0 * (tally.novelty - 0.5)).exp());
        Some(Verdict { label, confidence: is_known / odds, novel: tally.novelty > 0.5 })
    }
}

fn digests(around: &[Finding]) -> Vec<(u32, Digest)> {
    let read = |found: &Finding| match found.digest.as_chunks() {
        (&[level, arrival], []) => Some((
            found.node,
            Digest { level: f32::from_le_bytes(level), arrival: f32::from_le_bytes(arrival) },
        )),
        _ => None,
    };
    around.iter().filter_map(read).collect()
}
