//! A node that works as the papers' nodes do.

use std::borrow::Cow;

use sensemble_learn::classes::gaussian::{GaussianProcess, Tuning};
use sensemble_learn::classes::tree::{DecisionTree, Growth, IncrementalTree, Rule};
use sensemble_learn::saved::{Revision, Sealed, Unsound, require};
use sensemble_learn::signal::{BANDS, Clip, MOST_EXAMPLES, Trigger, band_powers, code_levels, envelope_code};
use sensemble_learn::{Learner as _, Opinion, Pca};
use sensemble_mesh::{Finding, NodeId, Record};
use serde::{Deserialize, Serialize, Serializer};

use super::{Design, Features, Learner, NodeLearner};

/// The symbols that are kept of a code, which is half a minute.
const SYMBOLS: usize = 48;
const PAPER_NODE: Revision = Revision { learner: "paper node", number: 1 };

/// The numbers of each channel, and the code that neighbours get.
#[derive(Clone, Debug)]
pub struct Extract {
    channels: Vec<Option<Vec<f64>>>,
    pub code: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedPaper")]
pub struct Paper {
    features: Features,
    learner: Learner,
    /// What each stretch of a row holds. New channels and neighbours are added at the end.
    parts: Vec<Part>,
    model: NodeLearner,
    /// The latest rows, and how many of them a learner that is fitted to all at once has yet to see.
    rows: Vec<(Vec<f64>, usize)>,
    unfitted: usize,
    pca: Option<Pca>,
    pub record: Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Part {
    Channel(usize),
    Neighbour(NodeId),
}

impl Paper {
    pub fn new(features: Features, learner: Learner) -> Self {
        let model = match learner {
            Learner::I2nn => {
                NodeLearner::Incremental(IncrementalTree::new(Growth::Default, NodeLearner::MEMORY))
            }
            Learner::Inn => NodeLearner::Tree(DecisionTree::new(Rule::Inn)),
            Learner::Id3 => NodeLearner::Tree(DecisionTree::new(Rule::Id3)),
            Learner::C45 => NodeLearner::Tree(DecisionTree::new(Rule::C45)),
            Learner::Gp => NodeLearner::Gaussian(GaussianProcess::new(Tuning::Optimised)),
        };
        let (parts, rows, unfitted, pca, record) = Default::default();
        Self { features, learner, parts, model, rows, unfitted, pca, record }
    }

    pub fn design(&self) -> Design {
        Design::Paper(self.features, self.learner)
    }

    /// The class of each row that it keeps, and the last one that its learner knows.
    pub fn classes(&self) -> impl Iterator<Item = usize> {
        self.rows
            .iter()
            .map(|row| row.1)
            .chain(self.model.predict(self.pca.as_ref(), &[]).probabilities.len().checked_sub(1))
    }

    /// The features of an event, and its strength in units of the trigger.
    pub fn extract(&self, clips: &[Option<Clip>]) -> (Extract, f32) {
        let mut shared = String::new();
        let mut numbers = |clip: &Clip| match self.features {
            Features::Bands => band_powers(&clip.samples).into(),
            Features::Code => {
                shared = envelope_code(&clip.samples, clip.sampling.rate, None);
                shared.truncate(SYMBOLS);
                code_levels(&shared, SYMBOLS)
            }
        };
        let channels = clips.iter().map(|clip| clip.as_ref().map(&mut numbers)).collect();
        let strength = |clip: &Clip| {
            let trigger = Trigger::new(clip.sampling.length / 64, clip.sampling.length);
            let bursts = trigger.bursts(&clip.samples);
            bursts
                .iter()
                .map(|burst| (burst.strength / trigger.on).sqrt().min(1e6) as f32)
                .fold(0.0, f32::max)
        };
        (Extract { channels, code: shared }, clips.iter().flatten().map(strength).fold(0.0, f32::max))
    }

    pub fn learn(&mut self, own: &Extract, around: &[Finding], class: usize) {
        if let Some((guess, _)) = self.judge(own, around).best() {
            self.record.hits += f32::from(guess == class);
            self.record.trials += 1.0;
        }
        let neighbours =
            around.iter().filter(|found| !found.digest.is_empty()).map(|found| Part::Neighbour(found.node));
        for part in (0..own.channels.len()).map(Part::Channel).chain(neighbours) {
            if !self.parts.contains(&part) {
                self.parts.push(part);
            }
        }
        let row = self.row(own, around);
        self.rows.drain(..(self.rows.len() + 1).saturating_sub(MOST_EXAMPLES));
        self.rows.push((row, class));
        if let NodeLearner::Incremental(tree) = &mut self.model {
            return tree.learn(&self.rows[self.rows.len() - 1].0, class);
        }
        self.unfitted += 1;
        // Refitting on the way gives the node a record to bid with.
        if 4 * self.unfitted >= self.rows.len() {
            self.refit();
        }
    }

    pub fn refit(&mut self) {
        if std::mem::take(&mut self.unfitted) > 0 {
            self.pca = self.model.refit(&self.rows, self.features == Features::Bands);
        }
    }

    pub fn judge(&self, own: &Extract, around: &[Finding]) -> Opinion {
        self.model.predict(self.pca.as_ref(), &self.row(own, around))
    }

    fn row(&self, own: &Extract, around: &[Finding]) -> Vec<f64> {
        let numbers = |part: &Part| match *part {
            Part::Channel(channel) => own.channels.get(channel)?.clone(),
            Part::Neighbour(node) => {
                let code = &around.iter().find(|found| found.node == node)?.digest;
                Some(code_levels(&String::from_utf8_lossy(code), SYMBOLS))
            }
        };
        let width = if self.features == Features::Code { SYMBOLS } else { BANDS };
        self.parts.iter().flat_map(|part| numbers(part).unwrap_or_else(|| vec![f64::NAN; width])).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct SavedPaper<'a> {
    features: Features,
    learner: Learner,
    parts: Cow<'a, [Part]>,
    rows: Cow<'a, [(Vec<f64>, usize)]>,
    record: Record,
    /// The model, the PCA, and the count of rows that they have not seen.
    weights: Sealed,
}

impl Serialize for Paper {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { features, learner, ref parts, ref model, ref rows, unfitted, ref pca, record } = *self;
        let weights = Sealed::new(PAPER_NODE, &(model, pca, unfitted));
        SavedPaper { features, learner, parts: parts.into(), rows: rows.into(), record, weights }
            .serialize(serializer)
    }
}

impl TryFrom<SavedPaper<'_>> for Paper {
    type Error = Unsound;

    fn try_from(
        SavedPaper { features, learner, parts, rows, record, weights }: SavedPaper,
    ) -> Result<Self, Unsound> {
        let mut paper =
            Self { parts: parts.into(), rows: rows.into(), record, ..Self::new(features, learner) };
        require(paper.rows.iter().all(|row| row.1 <= usize::from(u16::MAX)), "an example has no such label")?;
        match (weights.open(PAPER_NODE)?, &mut paper.model) {
            (Some(weights), _) => (paper.model, paper.pca, paper.unfitted) = weights,
            (None, NodeLearner::Incremental(tree)) => {
                paper.rows.iter().for_each(|(row, class)| tree.learn(row, *class))
            }
            (None, _) => {
                paper.unfitted = paper.rows.len();
                paper.refit();
            }
        }
        Ok(paper)
    }
}
