//! Hindsight: a second look at a block, in bounded windows, that knows both sides of every step.
//!
//! It fits its own models to each window and teaches the network nothing.

mod analogues;
mod detect;
mod fill;
mod gaps;
mod model;
mod outage;
mod scan;
mod self_test;
mod spikes;
mod timeline;
mod track;
mod verdicts;

use std::ops::Range;

use rayon::prelude::*;
use sensemble_core::{Random, kernels};

use self::{
    detect::Comparison,
    fill::Smoothed,
    timeline::Timeline,
    track::Track,
    verdicts::{Hearing, Verdicts},
};
use super::{
    Checked, CheckedChannel, Episode, Flag, Network,
    estimate::{DesignMatrix, Shape},
    faults::WILD,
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
        checked
    }

    fn look_back(&self, block: &Block, first: Time, causal: Checked, go_on: &GoOn) -> Checked {
        let Checked { mut channels, episodes, upsets, .. } = causal;
        let remembered =
            if block.times.len() < NEEDS_CONTEXT { self.times.partition_point(|&t| t < first) } else { 0 };
        let timeline = Timeline::new(self.clock, &self.times[..remembered], block.times);

        // Hindsight cannot see how a fault from an earlier block began, so the causal verdict on it stands.
        let mut found: Vec<Found> = channels.iter().map(|_| Found::default()).collect();
        for episode in
            episodes.into_iter().chain(self.open_episodes()).filter(|episode| episode.start < first)
        {
            let found = &mut found[episode.channel];
            found.frozen = timeline.times.partition_point(|&time| episode.end.is_none_or(|end| time <= end));
            found.episodes.push((0..found.frozen, episode));
        }

        for (seen, settled) in timeline.windows(channels.len()).take_while(|_| go_on()) {
            let track = |(channel, checked): (usize, &CheckedChannel)| {
                let mut readings = timeline.gather(block.columns[channel], seen.clone(), f64::NAN);
                if seen.start < remembered {
                    readings[..remembered].copy_from_slice(&self.agents[channel].trusted()[..remembered]);
                }
                let flags = timeline.gather(&checked.flags, seen.clone(), Flag::NotJudged);
                Track::new(readings, &flags, &self.identities[channel].channel)
            };
            let tracks = channels.par_iter().enumerate().map(track).collect();
            let review = self.review(&timeline.times[seen.clone()], tracks);
            channels.par_iter_mut().zip(&mut found).enumerate().for_each(|(channel, (checked, found))| {
                let verdicts = review.verdicts(channel, settled.start - seen.start);
                found.take(verdicts, &timeline, seen.start, settled.clone(), checked);
            });
        }

        let admit = |(channel, checked)| self.admit(channel, block.times, block.columns[channel], checked);
        channels.par_iter_mut().enumerate().for_each(admit);

        let mut episodes: Vec<Episode> =
            found.into_iter().flat_map(|found| found.episodes).map(|(_, e)| e).collect();
        episodes.sort_by_key(|episode| (episode.start, episode.channel));
        let (links, groups) = self.present_groups();
        let fusions = groups.par_iter().filter_map(|group| group.fusion(&links, &self.identities));
        let fused = fusions.map(|fusion| fusion.series(block, &channels)).collect();
        Checked { channels, episodes, fused, upsets }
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
        let comparisons = detect::detect(&mut tracks, &links, &mut design);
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
    fn verdicts(&self, channel: usize, settles_from: usize) -> Verdicts {
        let (track, comparison) = (&self.tracks[channel], &self.comparisons[channel]);
        Hearing { channel, times: self.times, settles_from, track, comparison }
            .verdicts(self.smoothed[channel].as_ref())
    }
}

/// One channel's episodes so far, each with its steps.
#[derive(Default)]
struct Found {
    episodes: Vec<(Range<usize>, Episode)>,
    /// The causal results stand for the steps before this one.
    frozen: usize,
}

impl Found {
    /// Writes the `settled` steps of a window that begins at step `origin`.
    fn take(
        &mut self,
        verdicts: Verdicts,
        timeline: &Timeline,
        origin: usize,
        settled: Range<usize>,
        out: &mut CheckedChannel,
    ) {
        let Verdicts { checked, episodes, recalibrated } = verdicts;
        let settled = self.frozen.clamp(settled.start, settled.end)..settled.end;
        for (steps, rows) in timeline.rows(settled.clone()) {
            out.flags[rows].copy_from_slice(&checked.flags[steps.start - origin..steps.end - origin]);
        }
        let mut from = settled.start;
        for kept in recalibrated
            .iter()
            .map(|rows| origin + rows.start..origin + rows.end)
            .chain(std::iter::once(settled.end..settled.end))
        {
            for (steps, rows) in timeline.rows(from..kept.start.clamp(from, settled.end.max(from))) {
                let steps = steps.start - origin..steps.end - origin;
                out.estimates[rows.clone()].copy_from_slice(&checked.estimates[steps.clone()]);
                out.below[rows.clone()].copy_from_slice(&checked.below[steps.clone()]);
                out.above[rows].copy_from_slice(&checked.above[steps]);
            }
            from = from.max(kept.end);
        }

        for (rows, episode) in episodes {
            let steps = settled.start.max(origin + rows.start)..settled.end.min(origin + rows.end);
            if steps.is_empty() {
                continue;
            }
            let (start, last) = (timeline.times[steps.start], timeline.times[steps.end - 1]);
            let end = (episode.end.is_some() || settled.end < timeline.times.len()).then_some(last);
            match self.episodes.last_mut() {
                // The same fault, seen by the window before.
                Some((earlier, begun)) if earlier.end == steps.start && steps.start == settled.start => {
                    (earlier.end, begun.end) = (steps.end, end);
                }
                _ => self
                    .episodes
                    .push((steps, Episode { start, end, detected: episode.detected.max(start), ..episode })),
            }
        }
    }
}
