//! The data agent: all that is known of one channel.

use sensemble_core::{Channel, kernels};
use serde::{Deserialize, Serialize};

use super::{
    case::Case,
    fill::Backtest,
    history::History,
    model::{ChannelModel, Prepared, TrainingWindow},
    screen::Screen,
    watch::Watch,
};
use crate::network::{
    Episode,
    estimate::{FEWEST_READINGS, KalmanState, NINETY_PERCENT, Profile, RandomWalk, Regressors, Shape},
    faults::{POLICY, Test, Trust, agents::residual::WILD},
};

/// After a refit, the Kalman filter is run over this many of the latest residuals.
const WARM_UP: usize = 128;

/// One channel's model, state and history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
    pub(super) model: ChannelModel,
    pub(super) history: History,
    /// The tests of its own record, and the fault that they have called.
    pub(super) screen: Screen,
    pub(super) alarm: Option<Box<Case>>,
    /// The same for the tests against its peers.
    pub(super) watch: Watch,
    pub trust: Trust,
    pub(super) walk: RandomWalk,
    pub(super) state: KalmanState,
    /// The last step's score, read or estimated.
    pub(super) score: f32,
    /// The last step's reading as a score, or zero for none: what the regressions were first given.
    pub(super) raw_score: f32,
    /// The last sound reading's score, and the steps since.
    pub(super) last_sound: f32,
    pub(super) silence: u32,
    /// The variance that has built up while it and its witnesses were absent together.
    pub(super) outage_variance: f32,
    /// The recent size of its errors.
    pub(super) recent_error: f32,
    /// The adaptive conformal interval's half-width, in standard deviations.
    pub(super) multiplier: f32,
    pub(super) backtest: Backtest,
    pub(super) has_read: bool,
}

impl Agent {
    /// An agent that has missed the `steps` in the network's window.
    pub fn new(steps: usize) -> Self {
        Self {
            model: ChannelModel::UNKNOWN,
            history: History::blank(steps),
            screen: Screen::default(),
            alarm: None,
            watch: Watch::default(),
            trust: Trust::default(),
            walk: RandomWalk::default(),
            state: KalmanState::default(),
            score: 0.0,
            raw_score: 0.0,
            last_sound: 0.0,
            silence: 0,
            outage_variance: 0.0,
            recent_error: 1.0,
            multiplier: NINETY_PERCENT,
            backtest: Backtest::default(),
            has_read: false,
        }
    }

    /// The faults in progress.
    pub fn open_episodes(&self, channel: usize) -> impl Iterator<Item = Episode> {
        let departure = self.watch.departure.iter().filter(|departure| departure.is_reported());
        let shown = departure.map(move |departure| departure.case.episode(channel, Some(&self.model), false));
        shown.chain(self.alarm.iter().map(move |alarm| alarm.episode(channel, None, false)))
    }

    pub fn profile(&self) -> &Profile {
        &self.model.profile
    }

    /// The trusted readings in the network's window, and NaN elsewhere.
    pub fn trusted(&self) -> Vec<f64> {
        self.history.trusted()
    }

    /// Whether its readings are kept from its neighbours.
    #[inline(always)]
    pub(super) fn withholds(&self) -> bool {
        self.watch.departure.as_ref().is_some_and(|departure| departure.withholds(self.model.standing))
    }

    /// Deals with a departure that lasts. A proved offset or gain stays a fault, and the model goes on learning from
    /// its corrected readings. Any other becomes the new normal, and its readings replace all that went before.
    pub(super) fn settle(&mut self, channel: usize, steps: u64) -> Option<Episode> {
        let departure = self.watch.departure.as_ref()?;
        let (tally, first) = (departure.case.tally, departure.case.since.step);
        let is_proved = departure.is_proved && !departure.is_excused && departure.case.test == Test::Residual;
        if let Some(correction) =
            self.screen.baseline.and_then(|b| tally.correction(&b)).filter(|_| is_proved)
        {
            if departure.readings >= POLICY.settling {
                self.history.adopt(first, steps, |reading| correction.apply(reading));
            }
            return None;
        }
        let departure =
            self.watch.departure.take_if(|departure| departure.has_settled(self.model.standing))?;
        self.watch.close(&departure);
        self.watch.accepted = if departure.is_excused { 0.0 } else { tally.error() };
        self.history.begin_again(first, steps);
        self.model.copies.clear();
        departure.is_reported().then(|| departure.case.episode(channel, Some(&self.model), true))
    }

    pub(super) fn prepare(&self, channel: &Channel) -> Prepared {
        let mut readings = self.history.trusted();
        let mut profile = Profile::of(&readings, channel);
        // A sensor that has been stuck for the whole window is still judged as it was before.
        if profile.shape == Shape::Unknown
            && (self.withholds() || self.alarm.as_ref().is_some_and(|alarm| alarm.test != Test::Silence))
        {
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
    pub(super) fn refit(
        &mut self,
        channel: usize,
        training: &TrainingWindow,
        regressors: &Regressors,
        recency: &[f32],
    ) {
        let Prepared { readings, scores, profile } = &training.channels[channel];
        if !profile.shape.is_linear() {
            if self.model.profile.shape != profile.shape {
                self.walk = RandomWalk::on(profile.circle);
                readings.iter().for_each(|&reading| self.walk.observe(profile.shape, reading));
            }
            (self.model, self.watch) =
                (ChannelModel { profile: *profile, ..ChannelModel::UNKNOWN }, Watch::default());
            return;
        }
        if kernels::total(scores).1 < FEWEST_READINGS {
            // Its witnesses' scores have changed their meaning, and there is nothing to learn the new one from.
            self.model = ChannelModel { profile: *profile, ..ChannelModel::UNKNOWN };
            return;
        }
        let mut weights = recency.to_vec();
        kernels::update(&mut weights, &self.history.trust, |recency, trust| {
            recency * f32::from(trust) / 255.0
        });
        let (model, residuals) = self.model.refitted(channel, training, regressors, &weights);

        self.score = training.design.channels[channel].at(0)[scores.len() - 1];
        self.raw_score = self.score;
        let last = scores.iter().rev().zip(0..).find(|(score, _)| !score.is_nan());
        (self.last_sound, self.silence) = last.map_or((0.0, u32::MAX), |(&score, silence)| (score, silence));
        self.recent_error =
            if self.model.profile.shape.is_linear() { self.recent_error } else { model.norms.step };
        self.state = model.kalman.prior(0.0);
        for &residual in &residuals[residuals.len().saturating_sub(WARM_UP)..] {
            model.kalman.predict(&mut self.state);
            if !residual.is_nan() {
                model.kalman.update(&mut self.state, residual, 1.0);
            }
        }
        self.backtest.interrupt();
        self.model = model;
    }

    /// Bytes held.
    pub fn footprint(&self) -> usize {
        let ChannelModel { regression, peers, relatives, copies, .. } = &self.model;
        let lists = size_of_val(&regression.terms[..])
            + size_of_val(&peers[..])
            + size_of_val(&relatives[..])
            + size_of_val(&copies[..]);
        size_of::<Self>() + lists + self.history.footprint()
    }
}
