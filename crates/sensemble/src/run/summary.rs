//! What a run found, as `summary.json` holds it. A number that is not known is `null`.

use std::collections::BTreeMap;

use sensemble_core::{Place, Quantity};
use sensemble_engine::network::{CheckedChannel, Flag};
use sensemble_engine::targets::{ClassScore, Score};
use sensemble_io::read::Account;
use sensemble_pipeline::Cleaning;
use serde::Serialize;

use super::{BetweenSamples, Explained, Learning};

/// What a run found.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The release that made it.
    pub version: &'static str,
    /// The options that shaped the model.
    pub options: Learning,
    /// Whether flags and fills were made without hindsight.
    pub causal: bool,
    /// Which readings gave way to estimates, and which gaps were filled.
    #[serde(flatten)]
    pub cleaning: Cleaning,
    /// The first step of the results.
    pub start: Option<String>,
    /// The last.
    pub end: Option<String>,
    /// How many steps the results have.
    pub steps: u64,
    /// Steps of the input that the state had learned already, and the results leave out.
    pub skipped: u64,
    /// Steps that the state had passed, but that the results have because the input adds or corrects readings there.
    pub revised: u64,
    /// Every channel, in the order of the result tables.
    pub channels: Vec<ChannelSummary>,
    /// Channels that measure the same kind of quantity.
    pub groups: Vec<GroupSummary>,
    /// The columns of the fused table.
    pub fused: Vec<FusedSummary>,
    /// How many faults of each kind there were.
    pub faults: BTreeMap<&'static str, u64>,
    /// How many times the process itself changed.
    pub upsets: u64,
    /// The channels that were predicted.
    pub targets: Vec<TargetSummary>,
    /// The notes that were obeyed, the state's too.
    pub reviews: Vec<NoteSummary>,
    /// How the files were read.
    pub reading: Account,
    /// A sentence for each source whose clock seems off, with the option that corrects it.
    pub clock_offsets: Vec<String>,
    /// The short of the reading, in sentences.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// The names of the files written.
    #[serde(skip)]
    pub files: Vec<String>,
}

/// A row of `--notes`, with its times as the results write them.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs, reason = "the fields are the columns")]
pub struct NoteSummary {
    pub channel: String,
    pub start: Option<String>,
    pub end: Option<String>,
    pub action: &'static str,
    pub value: Option<f64>,
    pub comment: String,
}

/// One channel.
#[derive(Clone, Debug, Serialize)]
pub struct ChannelSummary {
    /// Its name.
    pub name: String,
    /// The station or file that its name begins with, if any.
    pub source: Option<String>,
    /// Its unit, if the file gave one.
    pub unit: Option<String>,
    /// What its values stand for.
    pub kind: &'static str,
    /// What it measures, if that is known.
    pub quantity: Option<Quantity>,
    /// Where it is, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Its classes in the order of their numbers, if it holds classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<String>>,
    /// What became of its steps.
    #[serde(flatten)]
    pub tally: Tally,
    /// How well its gaps are filled.
    pub self_test: Option<SelfTest>,
    /// Only for a channel that is read more rarely than the step, as a laboratory's is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub between_samples: Option<BetweenSamples>,
}

impl ChannelSummary {
    /// The steps whose reading was due, and is missing or failed.
    pub fn gaps(&self) -> u64 {
        self.tally.missing + self.tally.failed - self.between_samples.unwrap_or_default().steps
    }

    /// Those of them that got an estimate.
    pub fn fills(&self) -> u64 {
        self.tally.filled.saturating_sub(self.between_samples.unwrap_or_default().estimated)
    }
}

/// How many steps got each flag.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// Checked and sound.
    pub good: u64,
    /// With nothing to check them against.
    pub not_judged: u64,
    /// Doubtful, but kept.
    pub suspect: u64,
    /// Wrong, and taken out.
    pub failed: u64,
    /// Without a reading.
    pub missing: u64,
    /// Of the failed and missing, those that got an estimate.
    pub filled: u64,
}

impl Tally {
    pub(super) fn add(&mut self, checked: &CheckedChannel) {
        // Counting in bytes lets each pass use the widest vectors.
        let in_chunk =
            |chunk: &[Flag], flag| u64::from(chunk.iter().map(|&f| u8::from(f == flag)).sum::<u8>());
        let count = |flag| checked.flags.chunks(224).map(|chunk| in_chunk(chunk, flag)).sum::<u64>();
        self.good += count(Flag::Good);
        self.not_judged += count(Flag::NotJudged);
        self.suspect += count(Flag::Suspect);
        self.failed += count(Flag::Failed);
        self.missing += count(Flag::Missing);
        let gaps = checked.flags.iter().zip(&checked.estimates).filter(|(flag, _)| !flag.is_usable());
        self.filled += gaps.filter(|(_, estimate)| estimate.is_finite()).count() as u64;
    }
}

/// Readings hidden on purpose and filled in again.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SelfTest {
    /// How many.
    pub hidden: usize,
    /// The mean absolute error of our fills.
    pub error: f64,
    /// The same for a straight line across each gap.
    pub interpolation_error: f64,
    /// The share of them inside their 90% interval.
    pub coverage: f64,
}

/// Channels that measure the same kind of quantity.
#[derive(Clone, Debug, Serialize)]
pub struct GroupSummary {
    /// The words that most of its members' names share, or else its first member's name.
    pub name: String,
    /// Its channels.
    pub members: Vec<MemberSummary>,
}

/// A channel's place in its group: `first member = gain * channel + offset`.
#[derive(Clone, Debug, Serialize)]
pub struct MemberSummary {
    /// The channel.
    pub channel: String,
    /// The conversion's slope.
    pub gain: f64,
    /// Its intercept.
    pub offset: f64,
    /// The channel's correlation with the first member.
    pub correlation: f64,
    /// The standard deviation of its own noise, in the first member's unit.
    pub noise: f64,
    /// The member of which it is an exact function.
    pub copy_of: Option<String>,
    /// The conversion's name, if it is a known one.
    pub conversion: Option<&'static str>,
    /// Where a line will not do, a cubic's coefficients, the constant first.
    pub curve: Option<[f64; 4]>,
}

/// The joint reading of interchangeable channels.
#[derive(Clone, Debug, Serialize)]
pub struct FusedSummary {
    /// The member whose name and unit its column has.
    pub column: String,
    /// Each member's weight at the end of the run.
    pub weights: BTreeMap<String, f64>,
}

/// One predicted channel.
#[derive(Clone, Debug, Serialize)]
pub struct TargetSummary {
    /// The channel.
    pub target: String,
    /// Its record over the model's whole life, once a prediction has met its label.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    /// The same for a target of classes.
    #[serde(flatten)]
    pub class_errors: Option<ClassErrors>,
    /// The predictions asked about, and then the last one.
    pub explanations: Vec<Explained>,
    /// Its regimes, and what became of new inputs, once it has a few dozen labels.
    pub specialists: Option<sensemble_learn::Regimes<String>>,
}

/// The errors of predictions as they were issued, beside those of repeating the last known label.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    /// The errors.
    #[serde(flatten)]
    pub score: Score,
    /// Whether the model was clearly better than the last label.
    pub beats_naive: bool,
}

/// How often predicted classes were right, beside repeating the last known label.
#[derive(Clone, Debug, Serialize)]
pub struct ClassErrors {
    /// The classes, in the order of the confusion matrix.
    pub classes: Vec<String>,
    /// The record.
    #[serde(flatten)]
    pub score: ClassScore,
    /// Whether the model was clearly better than the last label.
    pub beats_naive: bool,
}
