//! First estimates for channels whose peers are missing too, from the relatives that are left.

use rayon::prelude::*;

use super::{detect::Comparison, track::Track};
use crate::network::{
    estimate::{Series, Sheet, follow, gaps},
    groups::Links,
    identity::Identity,
};

/// With this share of its peers' testimony absent, a channel follows its relatives instead.
const BLIND: f32 = 0.6;
/// An estimate that leaves no more of the variance unknown is passed on like a reading.
const TELLING: f32 = 0.1;

pub struct Outage<'a> {
    pub tracks: &'a [Track],
    pub comparisons: &'a [Comparison],
}

impl Outage<'_> {
    /// Improves the estimates in `sheet`, over up to so many `hops` from a reading.
    ///
    /// Gives, for each step of each channel's gaps, the share of its variance that is still unknown.
    pub fn mend(
        &self,
        sheet: &mut Sheet,
        links: &Links,
        identities: &[Identity],
        hops: usize,
    ) -> Vec<Vec<f32>> {
        let (channels, relatives) = (0..self.tracks.len(), relatives(links, identities));
        let mut unknown: Vec<Vec<f32>> = Vec::new();
        for _ in 0..hops {
            let told: Vec<Vec<f32>> =
                unknown.par_iter().enumerate().map(|(c, unknown)| self.told(c, unknown, sheet)).collect();
            let known: Vec<&[f32]> =
                channels.clone().map(|c| &told.get(c).unwrap_or(&self.tracks[c].trusted)[..]).collect();
            let mended =
                channels.clone().into_par_iter().map(|c| self.followed(c, &relatives[c], &known, sheet));
            (sheet.channels, unknown) = mended.unzip();
        }
        unknown
    }

    /// The trusted scores and the telling estimates, and NaN elsewhere.
    fn told(&self, channel: usize, unknown: &[f32], sheet: &Sheet) -> Vec<f32> {
        let trusted = &self.tracks[channel].trusted;
        let mut told = trusted.clone();
        for (row, _) in gaps(trusted).flatten().zip(unknown).filter(|&(_, &unknown)| unknown < TELLING) {
            told[row] = sheet.channels[channel].at(0)[row];
        }
        told
    }

    /// Across each gap, the channel strays from a straight line as far as its `known` relatives do.
    fn followed(
        &self,
        channel: usize,
        relatives: &[(u32, f32)],
        known: &[&[f32]],
        sheet: &Sheet,
    ) -> (Series, Vec<f32>) {
        let (mut scores, mut unknown) = (sheet.channels[channel].at(0).to_vec(), Vec::new());
        for gap in gaps(&self.tracks[channel].trusted) {
            let ends = [gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < scores.len())];
            let [from, to] = [ends[0].or(ends[1]), ends[1].or(ends[0])].map(|end| end.unwrap_or(0));
            for row in gap.clone() {
                let share = (row + 1 - gap.start) as f32 / (gap.len() + 1) as f32;
                let line = |channel: usize| {
                    let scores = sheet.channels[channel].at(0);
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
            if theirs.len() < 48 && theirs.iter().all(|relative| relative.0 != channel as u32) {
                theirs.push((channel as u32, level));
            }
        }
    }
    all
}
