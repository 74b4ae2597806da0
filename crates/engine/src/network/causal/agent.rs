//! The data agent: all that is known of one channel.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use super::{
    history::History,
    model::{Lesson, Model, Prepared},
    watch::Watch,
};
use crate::network::{
    Episode,
    estimate::{Belief, NINETY_PERCENT, Profile, Shape, Solo, Testimony},
    faults::WILD,
};

/// One channel's model, state and history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    pub(super) model: Model,
    pub(super) history: History,
    pub(super) watch: Watch,
    pub(super) solo: Solo,
    pub(super) belief: Belief,
    /// The last step's score, read or estimated.
    pub(super) score: f32,
    /// The same as the others first heard it: the reading's score, or zero for none.
    pub(super) heard: f32,
    /// The last sound reading's score, and the steps since.
    pub(super) last_sound: f32,
    pub(super) silence: u32,
    /// The variance that has built up while it and its witnesses were absent together.
    pub(super) blindness: f32,
    /// The recent size of its errors.
    pub(super) surprise: f32,
    /// How many standard deviations the interval must reach to hold nine readings in ten.
    pub(super) stretch: f32,
    /// Whether it has had a reading.
    pub(super) born: bool,
}

impl Agent {
    /// An agent that has missed the `steps` in the network's window.
    pub fn new(steps: usize) -> Self {
        Self {
            model: Model::UNKNOWN,
            history: History::blank(steps),
            watch: Watch::default(),
            solo: Solo::default(),
            belief: Belief::default(),
            score: 0.0,
            heard: 0.0,
            last_sound: 0.0,
            silence: 0,
            blindness: 0.0,
            surprise: 1.0,
            stretch: NINETY_PERCENT,
            born: false,
        }
    }

    /// The fault in progress, if there is one.
    pub fn open_episode(&self, channel: usize) -> Option<Episode> {
        let case = self.watch.case.as_ref().filter(|case| self.watch.reports(case))?;
        Some(case.episode(channel, &self.model, false))
    }

    /// The trusted readings in the network's window, and NaN elsewhere.
    pub fn trusted(&self) -> Vec<f64> {
        self.history.trusted()
    }

    /// Whether its readings are kept from its neighbours.
    #[inline(always)]
    pub(super) fn withholds(&self) -> bool {
        self.watch.case.as_ref().is_some_and(|case| case.withholds(self.model.standing))
    }

    /// Ends a case that has become the sensor's new normal. Its readings replace all that went before.
    pub(super) fn settle(&mut self, channel: usize, steps: u64) -> Option<Episode> {
        let case = self.watch.case.take_if(|case| case.has_settled(self.model.standing))?;
        self.watch.close(&case);
        self.history.begin_again(case.trail.first_step, steps);
        self.model.twins.clear();
        Some(case.episode(channel, &self.model, true))
    }

    pub(super) fn prepare(&self, called_compass: bool) -> Prepared {
        let mut readings = self.history.trusted();
        let mut profile = Profile::of(&readings, called_compass);
        // A sensor that has been stuck for the whole window is still judged as it was before.
        if profile.shape == Shape::Unknown && self.withholds() {
            profile = self.model.profile;
        }
        let mut scores = profile.scores(&readings);
        // Readings from before it had a model were never checked.
        if profile.shape == Shape::Level && !self.model.profile.shape.is_linear() {
            let wild = readings.iter_mut().zip(&mut scores).filter(|(_, score)| score.abs() > WILD);
            wild.for_each(|(reading, score)| (*reading, *score) = (f64::NAN, f32::NAN));
        }
        Prepared { readings, scores, profile }
    }

    /// Renews the model. `recency` is the weight of each step in the window.
    pub(super) fn refit(&mut self, channel: usize, lesson: &Lesson, testimony: &Testimony, recency: &[f32]) {
        let Prepared { readings, scores, profile } = &lesson.channels[channel];
        if !profile.shape.is_linear() {
            if self.model.profile.shape != profile.shape {
                self.solo = Solo::default();
                readings.iter().for_each(|&reading| self.solo.observe(profile.shape, reading));
            }
            (self.model, self.watch) = (Model { profile: *profile, ..Model::UNKNOWN }, Watch::default());
            return;
        }
        if kernels::total(scores).1 < 8 {
            // Its witnesses' scores have changed their meaning, and there is nothing to learn the new one from.
            self.model = Model { profile: *profile, habit: self.model.habit, ..Model::UNKNOWN };
            return;
        }
        let mut weights = recency.to_vec();
        kernels::update(&mut weights, &self.history.trust, |recency, trust| {
            recency * f32::from(trust) / 255.0
        });
        let (model, residuals) = self.model.refitted(channel, lesson, testimony, &weights);

        self.score = lesson.sheet.channels[channel].at(0)[scores.len() - 1];
        self.heard = self.score;
        let last = scores.iter().rev().zip(0..).find(|(score, _)| !score.is_nan());
        (self.last_sound, self.silence) = last.map_or((0.0, u32::MAX), |(&score, silence)| (score, silence));
        self.surprise = if self.model.profile.shape.is_linear() { self.surprise } else { model.norms.step };
        self.belief = model.wander.prior(0.0);
        for &residual in &residuals[residuals.len().saturating_sub(128)..] {
            model.wander.advance(&mut self.belief);
            if !residual.is_nan() {
                model.wander.observe(&mut self.belief, residual, 1.0);
            }
        }
        self.model = model;
    }

    /// Bytes held.
    pub fn footprint(&self) -> usize {
        let Model { regression, peers, relatives, twins, .. } = &self.model;
        let lists = size_of_val(&regression.terms[..])
            + size_of_val(&peers[..])
            + size_of_val(&relatives[..])
            + size_of_val(&twins[..]);
        size_of::<Self>() + lists + self.history.footprint()
    }
}
