//! First estimates for channels whose peers are missing too, from the relatives that are left.

use rayon::prelude::*;

use super::{detect::Comparison, track::Track};
use crate::network::{
    estimate::{DesignMatrix, Series, follow, gaps},
    groups::Links,
    identity::Identity,
};

/// With this share of its peers' weight absent, a channel follows its relatives instead.
const BLIND: f32 = 0.6;
/// An estimate that leaves no more of the variance unknown is passed on like a reading.
const RELIABLE: f32 = 0.1;

const MOST_RELATIVES: usize = 48;

pub struct Outage<'a> {
    pub tracks: &'a [Track],
    pub comparisons: &'a [Comparison],
}

impl Outage<'_> {
    /// Improves the estimates in `design`, over up to so many `hops` from a reading.
    ///
    /// Gives, for each step of each channel's gaps, the share of its variance that is still unknown.
    pub fn complete(
        &self,
        design: &mut DesignMatrix,
        links: &Links,
        identities: &[Identity],
        hops: usize,
    ) -> Vec<Vec<f32>> {
        let (channels, relatives) = (0..self.tracks.len(), relatives(links, identities));
        let mut unknown: Vec<Vec<f32>> = Vec::new();
        for _ in 0..hops {
            let known_scores: Vec<Vec<f32>> = unknown
                .par_iter()
                .enumerate()
                .map(|(c, unknown)| self.known_scores(c, unknown, design))
                .collect();
            let known: Vec<&[f32]> = channels
                .clone()
                .map(|c| &known_scores.get(c).unwrap_or(&self.tracks[c].trusted)[..])
                .collect();
            let mended =
                channels.clone().into_par_iter().map(|c| self.followed(c, &relatives[c], &known, design));
            (design.channels, unknown) = mended.unzip();
        }
        unknown
    }

    /// The trusted scores and the reliable estimates, and NaN elsewhere.
    fn known_scores(&self, channel: usize, unknown: &[f32], design: &DesignMatrix) -> Vec<f32> {
        let trusted = &self.tracks[channel].trusted;
        let mut known_scores = trusted.clone();
        for (row, _) in gaps(trusted).flatten().zip(unknown).filter(|&(_, &unknown)| unknown < RELIABLE) {
            known_scores[row] = design.channels[channel].at(0)[row];
        }
        known_scores
    }

    /// Across each gap, the channel strays from a straight line as far as its `known` relatives do.
    fn followed(
        &self,
        channel: usize,
        relatives: &[(u32, f32)],
        known: &[&[f32]],
        design: &DesignMatrix,
    ) -> (Series, Vec<f32>) {
        let (mut scores, mut unknown) = (design.channels[channel].at(0).to_vec(), Vec::new());
        for gap in gaps(&self.tracks[channel].trusted) {
            let ends = [gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < scores.len())];
            let [from, to] = [ends[0].or(ends[1]), ends[1].or(ends[0])].map(|end| end.unwrap_or(0));
            for row in gap.clone() {
                let share = (row + 1 - gap.start) as f32 / (gap.len() + 1) as f32;
                let line = |channel: usize| {
                    let scores = design.channels[channel].at(0);
                    scores[from] + share * (scores[to] - scores[from])
                };
                let strayed = |other: usize| {
                    if known[other][row].is_nan() { f32::NAN } else { known[other][row] - line(other) }
                };
                let (moved, left) = follow(relatives, strayed);
                if self.comparisons[channel].blind[row] > BLIND && left < 1.0 {
                    scores[row] = line(channel) + moved;
                }
                unknown.push(left);
            }
        }
        (Series::bridging(&scores), unknown)
    }
}

/// Each channel's relatives, with those that count it among theirs.
///
/// Channels that are missing together look the most alike, so a survivor seldom makes another's own list.
fn relatives(links: &Links, identities: &[Identity]) -> Vec<Vec<(u32, f32)>> {
    let mut all: Vec<_> = (0..identities.len()).map(|channel| links.relatives(channel)).collect();
    for channel in (0..identities.len()).filter(|&channel| identities[channel].testifies) {
        for (other, level) in links.relatives(channel) {
            let theirs = &mut all[other as usize];
            if theirs.len() < MOST_RELATIVES && theirs.iter().all(|relative| relative.0 != channel as u32) {
                theirs.push((channel as u32, level));
            }
        }
    }
    all
}
