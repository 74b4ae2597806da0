//! One channel within one window.

use std::borrow::Cow;

use sensemble_core::{Channel, kernels};

use crate::network::{
    Flag,
    estimate::Profile,
    faults::{Finding, Standing, Test},
};

pub struct Track {
    /// NaN is missing, or has failed on the whole record.
    pub readings: Vec<f64>,
    pub profile: Profile,
    pub scores: Vec<f32>,
    /// The scores that are not suspect on the whole record, and NaN elsewhere.
    screened: Vec<f32>,
    /// Those of them that the peers have nothing against either.
    pub trusted: Vec<f32>,
    pub standing: Standing,
    /// What the peers have against it.
    pub findings: Vec<Finding>,
}

impl Track {
    /// Leaves out the readings that `flags` fail, and distrusts the suspect ones.
    pub fn new(mut readings: Vec<f64>, flags: &[Flag], channel: &Channel) -> Self {
        let unless =
            |reading: f64, hidden: bool| if hidden || !reading.is_finite() { f64::NAN } else { reading };
        readings
            .iter_mut()
            .zip(flags)
            .for_each(|(reading, &flag)| *reading = unless(*reading, flag == Flag::Failed));
        let believed: Vec<f64> =
            readings.iter().zip(flags).map(|(&r, &flag)| unless(r, flag == Flag::Suspect)).collect();
        let profile = Profile::of(&believed, channel);
        let (scores, screened) = (profile.scores(&readings), profile.scores(&believed));
        Self {
            readings,
            profile,
            scores,
            trusted: screened.clone(),
            screened,
            standing: Standing::Alone,
            findings: Vec::new(),
        }
    }

    /// Has the first round do without what the causal pass `flags`, so that a fault does not loosen its own links.
    /// If that is much of the window, the causal pass may have mistaken which part is the sound one.
    pub fn distrust_at_first(&mut self, flags: &[Flag]) {
        let is_flagged = |flag: Flag| matches!(flag, Flag::Suspect | Flag::Failed);
        if 3 * flags.iter().filter(|&&flag| is_flagged(flag)).count() < self.count() {
            kernels::update(
                &mut self.trusted,
                flags,
                move |score, flag| if is_flagged(flag) { f32::NAN } else { score },
            );
        }
    }

    /// Distrusts the readings within `findings`, in place of those within the earlier ones.
    pub fn conclude(&mut self, findings: Vec<Finding>) {
        self.trusted.copy_from_slice(&self.screened);
        findings.iter().for_each(|finding| self.trusted[finding.rows.clone()].fill(f32::NAN));
        self.findings = findings;
    }

    /// The scores that its peers see: the trusted ones, except that partners who disagree go on seeing each other.
    pub fn shown(&self) -> Cow<'_, [f32]> {
        if self.standing != Standing::Paired {
            return Cow::Borrowed(&self.trusted);
        }
        let mut shown = self.screened.clone();
        let evident = self.findings.iter().filter(|finding| finding.test() != Test::Residual);
        evident.for_each(|finding| shown[finding.rows.clone()].fill(f32::NAN));
        Cow::Owned(shown)
    }

    /// The trusted scores, if the channel can have and be a witness.
    pub fn comparable(&self) -> Option<&[f32]> {
        self.profile.shape.is_linear().then_some(&self.trusted)
    }

    /// The trusted scores less the `expected` ones.
    pub fn residuals(&self, expected: &[f32]) -> Vec<f32> {
        kernels::zip(&self.trusted, expected, |score, expected| score - expected)
    }

    /// How many trusted readings a regression could use.
    pub fn count(&self) -> usize {
        self.comparable().map_or(0, |scores| kernels::total(scores).1)
    }
}
