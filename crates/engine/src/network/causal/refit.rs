//! Learning: at fixed step counts, links, groups and every agent's model are renewed from the recent past.

use rayon::prelude::*;
use sensemble_learn::Random;
use serde::{Deserialize, Serialize};

use super::{Agent, agent::Model, step::audiences};
use crate::network::{
    Episode, Network,
    estimate::{Profile, Regression, Series, Shape, Sheet, Solo, Testimony, Wander, choose_witnesses},
    faults::{Habit, Norms, Standing},
    groups::{self, Conversion, Links, Window},
    kernels,
};

/// How many steps the models are fitted to.
const WINDOW: usize = 2048;
/// The age at which a step counts half.
const HALF_LIFE: f32 = 700.0;
/// The most steps between two refits.
const LONGEST_PERIOD: u64 = 1024;
/// How many steps a link's strength is averaged over, so that groups outlast a season.
const LINK_MEMORY: u64 = 16_384;

/// When to refit: often while any channel is young, then at a steady period.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    steps: u64,
    due: u64,
    surveyed: u64,
}

impl Schedule {
    pub const START: Self = Self { steps: 0, due: 16, surveyed: 0 };

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Makes time for a channel that has just appeared.
    pub(super) fn hasten(&mut self, step: u64) {
        self.due = self.due.min(step + 64);
    }

    /// The steps left until the next refit.
    pub(super) fn left(&self) -> usize {
        (self.due - self.steps) as usize
    }

    pub(super) fn pass(&mut self, steps: usize) {
        self.steps += steps as u64;
    }
}

/// One channel's window, ready for fitting.
struct Prepared {
    readings: Vec<f64>,
    profile: Profile,
    /// The scores of the trusted readings, and NaN elsewhere.
    scores: Vec<f32>,
    count: usize,
}

impl Network {
    pub(super) fn refit(&mut self, episodes: &mut Vec<Episode>) {
        let steps = self.schedule.steps;
        for (channel, agent) in self.agents.iter_mut().enumerate() {
            if let Some(episode) = agent.watch.settle(&agent.model) {
                episodes.push(Episode { channel, ..episode });
                *agent = Agent { born: Some(steps), ..Agent::new(self.times.len()) };
            }
        }
        let witnesses = self.agents.iter().zip(&self.identities).filter(|(_, identity)| identity.testifies);
        let age = steps - witnesses.filter_map(|(agent, _)| agent.born).max().unwrap_or(0);
        let period = (age.max(steps.min(256)) / 4).clamp(8, LONGEST_PERIOD.min(steps / 8).max(512));
        self.schedule.due = steps + period;
        self.times.drain(..self.times.len().saturating_sub(WINDOW));
        self.agents.iter_mut().for_each(|agent| agent.history.slide(WINDOW, period as usize));

        let prepared = self.prepare();
        if steps - self.schedule.surveyed >= (age / 3).max(steps / 16).min(WINDOW as u64) {
            (self.links, self.schedule.surveyed) = (self.survey(&prepared), steps);
            let readings: Vec<&[f64]> = prepared.iter().map(|channel| &channel.readings[..]).collect();
            let groups = groups::form(&self.links, &self.identities, &readings, 256);
            self.pools =
                groups.iter().filter_map(|group| group.pool(&self.links, &self.identities)).collect();
        }

        let series = |(agent, channel): (&Agent, &Prepared)| {
            Series::bridging(&channel.profile.scores(&agent.history.values))
        };
        let sheet =
            Sheet::new(self.clock, &self.times, self.agents.par_iter().zip(&prepared).map(series).collect());
        self.cyclic = sheet.daily.len() > 1;
        let counts: Vec<usize> = prepared.iter().map(|channel| channel.count).collect();
        let (links, identities) = (&self.links, &self.identities);
        let allowed =
            |channel, witness: usize| identities[witness].testifies && !links.are_copies(channel, witness);
        let testimonies = choose_witnesses(&sheet, links, &counts, allowed);
        let recency: Vec<f32> =
            (0..sheet.rows()).rev().map(|age| (-(age as f32) / HALF_LIFE).exp2()).collect();
        self.agents.par_iter_mut().zip(testimonies).enumerate().for_each(|(channel, (agent, testimony))| {
            agent.refit(channel, &sheet, &prepared, &testimony, links, &recency);
        });
        self.audiences = audiences(&self.agents);
    }

    fn prepare(&self) -> Vec<Prepared> {
        let prepare = |(channel, agent): (usize, &Agent)| {
            let readings = agent.history.trusted();
            let mut profile = Profile::of(&readings, self.identities[channel].compass);
            // A sensor that has been stuck for the whole window is still judged as it was before.
            if profile.shape == Shape::Unknown && agent.watch.withholds(&agent.model) {
                profile = agent.model.profile;
            }
            let scores = profile.scores(&readings);
            let count = if profile.shape.is_linear() { kernels::total(&scores).1 } else { 0 };
            Prepared { readings, profile, scores, count }
        };
        self.agents.par_iter().enumerate().map(prepare).collect()
    }

    fn survey(&self, prepared: &[Prepared]) -> Links {
        let Schedule { steps, surveyed, .. } = self.schedule;
        let scores =
            prepared.iter().map(|channel| (channel.count > 0).then_some(&channel.scores[..])).collect();
        let window = Window { clock: self.clock, times: &self.times, scores };
        let new = if steps <= WINDOW as u64 { steps } else { steps - surveyed };
        let rate = new.max(1) as f32 / steps.clamp(1, LINK_MEMORY) as f32;
        self.links.surveyed(&window, &self.identities, rate, Random::new(self.seed.wrapping_add(steps)))
    }

    /// The links and groups as they would be after a survey now.
    pub(in crate::network) fn present_groups(&self) -> (Links, Vec<groups::Formed>) {
        let prepared = self.prepare();
        let links = self.survey(&prepared);
        let readings: Vec<&[f64]> = prepared.iter().map(|channel| &channel.readings[..]).collect();
        let groups = groups::form(&links, &self.identities, &readings, WINDOW);
        (links, groups)
    }
}

impl Agent {
    fn refit(
        &mut self,
        channel: usize,
        sheet: &Sheet,
        all: &[Prepared],
        testimony: &Testimony,
        links: &Links,
        recency: &[f32],
    ) {
        let Prepared { readings, profile, scores, count } = &all[channel];
        if !profile.shape.is_linear() {
            if self.model.profile.shape.is_linear() || self.model.profile.shape != profile.shape {
                self.solo = Solo::default();
                readings.iter().for_each(|&reading| self.solo.observe(profile.shape, reading));
            }
            (self.model, self.watch) = (Model { profile: *profile, ..Model::UNKNOWN }, Default::default());
            return;
        }
        if *count < 8 {
            // Its witnesses' scores have changed their meaning, and there is nothing to learn the new one from.
            self.model = Model { profile: *profile, habit: self.model.habit, ..Model::UNKNOWN };
            return;
        }
        let mut weights = recency.to_vec();
        kernels::update(&mut weights, &self.history.trust, |recency, trust| {
            recency * f32::from(trust) / 255.0
        });
        let regression = Regression::fit(sheet, channel, testimony, &[-1], &weights);
        let residuals =
            kernels::zip(scores, &regression.predict(sheet), move |score, expected| score - expected);
        let peers: Vec<u32> = links.peers(channel).iter().map(|peer| peer.other).collect();
        let (wander, norms) = (Wander::fit(&residuals), Norms::of(&residuals, peers.len()));
        let judged = profile.shape == Shape::Level && *count >= 48 && !regression.terms.is_empty();
        let standing = if judged { Standing::of(links, channel) } else { Standing::Alone };
        let twin = |other: u32| {
            // An exact function does not need fitting again for as long as it holds.
            let holds = |conversion: &Conversion| {
                let pairs = all[other as usize].readings.iter().zip(readings).rev().take(64);
                pairs
                    .map(|(&from, &to)| profile.score(conversion.apply(from)) - profile.score(to))
                    .all(|e| e.is_nan() || e.abs() < 0.002)
            };
            if let Some(known) = self.model.twins.iter().find(|twin| twin.0 == other && holds(&twin.1)) {
                return Some(*known);
            }
            let conversion = Conversion::fit(&all[other as usize].readings, readings, None, 256)?;
            (conversion.correlation.abs() > 0.9995).then_some((other, conversion))
        };
        let twins = links
            .of(channel)
            .iter()
            .filter(|link| link.copy)
            .take(3)
            .filter_map(|link| twin(link.other))
            .collect();
        let first_fit = !self.model.profile.shape.is_linear();
        self.model = Model {
            profile: *profile,
            regression,
            wander,
            norms,
            habit: Habit::of(readings, profile),
            standing,
            peers,
            twins,
            step_variance: kernels::step_variance(scores).min(profile.variance),
        };

        self.score = sheet.channels[channel].at(0)[scores.len() - 1];
        self.heard = self.score;
        self.surprise = if first_fit { norms.step } else { self.surprise };
        self.belief = wander.prior(0.0);
        for &residual in &residuals[residuals.len().saturating_sub(128)..] {
            wander.advance(&mut self.belief);
            if !residual.is_nan() {
                wander.observe(&mut self.belief, residual, 1.0);
            }
        }
    }
}
