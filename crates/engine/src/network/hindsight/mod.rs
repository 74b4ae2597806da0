//! Hindsight: a second look at a block, that knows both sides of every step.
//!
//! It goes from coarse to fine. The whole [`Record`] is screened first. Then, in bounded windows, what is left is
//! regressed on its peers, and filled. It teaches the network nothing.

mod analogues;
mod detect;
mod fill;
mod gaps;
mod model;
mod outage;
mod process;
mod record;
mod ruling;
mod self_test;
mod stations;
mod teach;
mod timeline;
mod track;
mod verdicts;

use rayon::prelude::*;
use sensemble_core::{Random, kernels};

pub use self::teach::Mark;
use self::{
    detect::Comparison,
    fill::Smoothed,
    record::Record,
    ruling::Ruling,
    timeline::Timeline,
    track::Track,
    verdicts::{Hearing, Verdicts},
};
use super::{
    Checked, CheckedChannel, Episode, Network,
    estimate::{DesignMatrix, Shape},
    faults::agents::residual::WILD,
    groups::{Links, Window},
};
use crate::{Block, Time};

/// A block shorter than this is looked at together with what the network remembers from before it.
const NEEDS_CONTEXT: usize = 2048;

type GoOn<'a> = dyn Fn() -> bool + Sync + 'a;

impl Network {
    /// Judges and estimates the block just advanced again, knowing what came after each step.
    ///
    /// The result has all of the block's episodes, including those that have not ended.
    pub fn hindsight(&self, block: &Block, causal: Checked) -> Checked {
        self.hindsight_while(block, causal, &|| true)
    }

    /// The same, but it asks before each window whether to `go_on`. If not, the result is of no use.
    pub fn hindsight_while(&self, block: &Block, mut causal: Checked, go_on: &GoOn) -> Checked {
        let Some(&first) = block.times.first() else { return causal };
        let mask = super::ClassMask::new(&self.identities, block);
        mask.hide_flags(&mut causal);
        let mut checked = rayon::scope(|_| self.look_back(&mask.hide(block), first, causal, go_on));
        mask.restore(block, &mut checked);
        super::spatial::interpolate(&self.identities, &mut self.heard.clone(), block, &mut checked);
        checked
    }

    fn look_back(&self, block: &Block, first: Time, causal: Checked, go_on: &GoOn) -> Checked {
        let Checked { mut channels, episodes, upsets, .. } = causal;
        let remembered =
            if block.times.len() < NEEDS_CONTEXT { self.times.partition_point(|&t| t < first) } else { 0 };
        let timeline = Timeline::new(self.clock, &self.times[..remembered], block.times);

        let record = Record::new(self, &timeline, block);
        let earlier =
            episodes.into_iter().chain(self.open_episodes()).filter(|episode| episode.start < first);
        let rulings = self.rule(&record, &timeline, earlier.collect(), &mut channels, go_on);
        let rulings = rulings.into_par_iter().zip(&mut channels);
        let mut episodes: Vec<Episode> =
            rulings.flat_map_iter(|(ruling, checked)| ruling.pronounce(checked)).collect();
        let admit = |(channel, checked)| self.admit(channel, block.times, block.columns[channel], checked);
        channels.par_iter_mut().enumerate().for_each(admit);
        episodes.sort_by_key(|episode| (episode.start, episode.channel));
        let (links, groups) = self.present_groups();
        let fusions = groups.par_iter().filter_map(|group| group.fusion(&links, &self.identities));
        let fused = fusions.map(|fusion| fusion.series(block, &channels)).collect();
        Checked { channels, episodes, fused, upsets }
    }

    /// Goes through the windows, and writes their estimates. The `earlier` episodes began before the block.
    fn rule<'a>(
        &self,
        record: &'a Record,
        timeline: &'a Timeline,
        earlier: Vec<Episode>,
        channels: &mut [CheckedChannel],
        go_on: &GoOn,
    ) -> Vec<Ruling<'a>> {
        let mut rulings: Vec<_> = (0..channels.len())
            .into_par_iter()
            .map(|channel| Ruling::new(record, timeline, channel))
            .collect();
        earlier.into_iter().for_each(|episode| rulings[episode.channel].uphold(episode));
        for (seen, settled) in timeline.windows(channels.len()).take_while(|_| go_on()) {
            let track =
                |(ruling, causal): (&Ruling, &CheckedChannel)| ruling.track(seen.clone(), &causal.flags);
            let tracks = rulings.par_iter().zip(&*channels).map(track).collect();
            let review = self.review(&timeline.times[seen.clone()], tracks);
            channels.par_iter_mut().zip(&mut rulings).enumerate().for_each(|(channel, (checked, ruling))| {
                ruling.take(review.verdicts(channel), seen.start, settled.clone(), checked);
            });
        }
        rulings
    }

    fn review<'a>(&self, times: &'a [Time], mut tracks: Vec<Track>) -> Review<'a> {
        let tame = |track: &Track| {
            let limit = if track.profile.shape == Shape::Level { WILD } else { f32::MAX };
            track.comparable().map(|scores| {
                kernels::map(scores, move |score| if score.abs() > limit { f32::NAN } else { score })
            })
        };
        let scores: Vec<_> = tracks.par_iter().map(tame).collect();
        let scores = scores.iter().map(Option::as_deref).collect();
        let local = &self.local_times(times);
        let window = Window { clock: self.clock, times: local, scores };
        let links: Links = self.links.surveyed(&window, &self.identities, 1.0, Random::new(self.seed));
        let mut design = DesignMatrix::new(self.clock, local, Vec::new());
        let trusts: Vec<_> = self.agents.iter().map(|agent| agent.trust).collect();
        let comparisons = detect::detect(&mut tracks, &trusts, &links, &mut design);
        let smoothed =
            fill::fill((self.clock, times), design, &tracks, &comparisons, &links, &self.identities);
        Review { times, tracks, comparisons, smoothed }
    }
}

/// One window with its faults found and its models fitted.
struct Review<'a> {
    times: &'a [Time],
    tracks: Vec<Track>,
    comparisons: Vec<Comparison>,
    smoothed: Vec<Option<Smoothed>>,
}

impl Review<'_> {
    fn verdicts(&self, channel: usize) -> Verdicts {
        let (track, comparison) = (&self.tracks[channel], &self.comparisons[channel]);
        Hearing { times: self.times, track, comparison }.verdicts(self.smoothed[channel].as_ref())
    }
}
