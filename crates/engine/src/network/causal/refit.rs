//! Learning: links, groups and every agent's model are renewed from the recent past.

use std::collections::VecDeque;

use rayon::prelude::*;
use sensemble_core::Random;

use super::{
    Agent,
    model::{Prepared, TrainingWindow},
    schedule::WINDOW,
    step::dependents,
};
use crate::network::{
    Episode, Network,
    estimate::{DesignMatrix, Series, select_regressors},
    groups::{self, FittedGroup, Links, Window},
};

/// The age in steps at which a reading counts half.
const HALF_LIFE: f32 = 500.0;

/// The same for what a channel's departures add to its margin, and for the extremes of earlier windows.
const MARGIN_HALF_LIFE: f32 = 4096.0;
const EXTREMES_KEPT: f64 = 0.9;

/// Fusion needs no more precise conversions than this many steps give.
const FUSION_ROWS: usize = 384;

impl Network {
    pub(super) fn refit(&mut self, episodes: &mut Vec<Episode>) {
        let (surveys, steps) = (self.schedule.renew(), self.schedule.steps());
        for (channel, agent) in self.agents.iter_mut().enumerate() {
            agent.watch.cusum.forget((-(self.schedule.left() as f32) / MARGIN_HALF_LIFE).exp2());
            episodes.extend(agent.settle(channel, steps));
            if agent.watch.departure.is_none() {
                agent.history.doubted = VecDeque::new();
            }
        }
        self.slide();

        let channels = self.prepare();
        let per_day = self.steps_per_day();
        self.agents.par_iter_mut().zip(&channels).zip(&self.identities).for_each(
            |((agent, channel), identity)| {
                // What a young window held is still in this one, unless it has proved faulty.
                let is_young = steps < WINDOW as u64;
                if surveys || is_young || agent.screen.baseline.is_none() {
                    let kept = if is_young { 0.0 } else { EXTREMES_KEPT };
                    agent.screen.learn(&channel.readings, &identity.nature, per_day, kept);
                }
            },
        );
        if surveys {
            let (links, groups) = self.survey(&channels, FUSION_ROWS);
            self.fusions = groups.iter().filter_map(|group| group.fusion(&links, &self.identities)).collect();
            (self.links, self.groups) = (links, groups);
            self.schedule.note_survey();
        }

        let series = |(agent, channel): (&mut Agent, &Prepared)| {
            if !agent.model.profile.shape.is_linear() {
                agent.history.keep_only(&channel.readings);
            }
            Series::bridging(&channel.profile.scores(&agent.history.values))
        };
        let design = DesignMatrix::new(
            self.clock,
            &self.local_times(&self.times),
            self.agents.par_iter_mut().zip(&channels).map(series).collect(),
        );
        let (links, identities) = (&self.links, &self.identities);
        let allowed =
            |channel, witness: usize| identities[witness].testifies && !links.are_copies(channel, witness);
        let selections = select_regressors(&design, links, &comparable(&channels), allowed);
        let recency: Vec<f32> =
            (0..design.rows()).rev().map(|age| (-(age as f32) / HALF_LIFE).exp2()).collect();
        let training = TrainingWindow {
            clock: self.clock,
            times: &self.times,
            channels: &channels,
            design: &design,
            links,
        };
        let agents = self.agents.par_iter_mut().zip(&selections).enumerate();
        agents
            .for_each(|(channel, (agent, regressors))| agent.refit(channel, &training, regressors, &recency));
        (self.dependents, self.cyclic) = (dependents(&self.agents), design.daily.len() > 1);
    }

    /// The links and groups as they would be after a survey now.
    pub(in crate::network) fn present_groups(&self) -> (Links, Vec<FittedGroup>) {
        self.survey(&self.prepare(), WINDOW)
    }

    fn prepare(&self) -> Vec<Prepared> {
        self.agents
            .par_iter()
            .zip(&self.identities)
            .map(|(agent, identity)| agent.prepare(&identity.channel))
            .collect()
    }

    /// New links, and their groups with conversions from `max_rows` steps.
    fn survey(&self, channels: &[Prepared], max_rows: usize) -> (Links, Vec<FittedGroup>) {
        let window =
            Window { clock: self.clock, times: &self.local_times(&self.times), scores: comparable(channels) };
        let random = Random::new(self.seed.wrapping_add(self.schedule.steps()));
        let links = self.links.surveyed(&window, &self.identities, self.schedule.survey_weight(), random);
        let readings: Vec<&[f64]> = channels.iter().map(|channel| &channel.readings[..]).collect();
        let groups = groups::form(&links, &self.identities, &readings, &self.groups, max_rows);
        (links, groups)
    }
}

fn comparable(channels: &[Prepared]) -> Vec<Option<&[f32]>> {
    channels.iter().map(|channel| channel.profile.shape.is_linear().then_some(&channel.scores[..])).collect()
}
